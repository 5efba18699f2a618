//! The result of interpreting a command line: its invocations, and the scripts that they come from.

mod cache;
mod invocation;
mod script;

use std::collections::BTreeMap;
use std::ops::Index;

pub use super::programs::InvocationKind;
pub use cache::{CommandVariant, MappedHaystack};
pub(super) use cache::{InvocationRegion, MentionIndex, TextRegion};
pub use invocation::{
    Argument, FOUND_PATH_PLACEHOLDER, FileRedirect, InlineFileOperation, Invocation, InvocationId,
    Prerequisite, PrerequisiteId, RedirectMode, Stream,
};
pub use script::{AnalyzedScript, CommandReference, ScriptId, ScriptKind};

use super::syntax::MappedString;
use crate::base::{AbsolutePath, Dialect, EvaluationError};
use crate::system::FileSystem;

/// The machine that a command line is analyzed for.
#[derive(Clone, Copy)]
pub struct AnalysisEnvironment<'a> {
    /// The source of files and of environment variables.
    pub file_system: &'a dyn FileSystem,
    /// The directory in which the line starts.
    pub cwd: &'a AbsolutePath,
    /// The value of `~` and `$HOME`.
    pub home: Option<&'a AbsolutePath>,
    /// The value of `$CLAUDE_PROJECT_DIR`.
    pub project_directory: &'a AbsolutePath,
    /// Whether the scripts that the line starts from disk are analyzed too.
    pub follow_scripts: bool,
    /// Whether the line has already run. The wildcards of its `for` loops are then not expanded:
    /// the loop variable represents the wildcard.
    pub is_history: bool,
}

/// One write of standard output or of `tee` to a file.
#[derive(Debug)]
pub(super) struct FileWrite {
    pub invocation: InvocationId,
    pub is_append: bool,
    pub content: Stream,
}

/// What a command line runs. It is never modified after `analyze_command` returns it.
#[derive(Debug, Default)]
pub struct ShellAnalysis {
    /// The typed line, and then each nested script after the script that runs it.
    pub(super) scripts: Vec<AnalyzedScript>,
    pub(super) invocations: Vec<Invocation>,
    pub(super) prerequisites: Vec<Prerequisite>,
    /// The writes to each file, in execution order.
    pub(super) file_writes: BTreeMap<AbsolutePath, Vec<FileWrite>>,
    pub(super) error: Option<EvaluationError>,
    pub(super) starts_scripts: bool,
    /// The first invocation in the functions that the line defines and cannot call. All later ones
    /// are in such functions too.
    pub(super) first_unreachable_id: Option<InvocationId>,
    pub(super) cache: cache::QueryCache,
}

impl ShellAnalysis {
    /// Returns the command line as it was received.
    pub fn get_source(&self) -> &str {
        self.scripts[0].tree.source.as_str()
    }

    /// Returns the dialect of the command line.
    pub fn get_dialect(&self) -> Dialect {
        self.scripts[0].dialect
    }

    /// Returns the invocations in execution order. An [`InvocationId`] is an index into them.
    pub fn get_invocations(&self) -> &[Invocation] {
        &self.invocations
    }

    /// Iterates over the invocations in execution order, with their ids.
    pub fn iter_invocations(&self) -> impl DoubleEndedIterator<Item = (InvocationId, &Invocation)> {
        let invocations = self.invocations.iter().enumerate();
        invocations.map(|(index, invocation)| (InvocationId(index), invocation))
    }

    /// Returns the nodes of all [`Invocation::runs_after`] lists. A [`PrerequisiteId`] is an index into them.
    pub fn get_prerequisites(&self) -> &[Prerequisite] {
        &self.prerequisites
    }

    /// Returns the first limit that the line exceeds, in which case invocations may be missing.
    pub fn get_error(&self) -> Option<&EvaluationError> {
        self.error.as_ref()
    }

    /// Returns whether the line starts something that [`AnalysisEnvironment::follow_scripts`] would read.
    pub fn starts_scripts(&self) -> bool {
        self.starts_scripts
    }

    /// Returns whether the line is a single simple pipeline, with nothing nested in it.
    pub fn is_single_pipeline(&self) -> bool {
        let tree = &self.scripts[0].tree;
        self.scripts.len() == 1
            && matches!(tree.body.as_slice(), [pipeline] if pipeline.stages.len() == tree.commands.len())
    }

    /// Returns the text that the invocations before `reader` have written to `path`, if the line
    /// spells it out. Of a file that they only append to, it is the appended text.
    pub fn get_written_text(
        &self,
        path: &AbsolutePath,
        reader: InvocationId,
    ) -> Option<MappedString> {
        let writes = self.file_writes.get(path)?;
        let writes = &writes[..writes.partition_point(|write| write.invocation < reader)];
        let first_index = writes
            .iter()
            .rposition(|write| !write.is_append)
            .unwrap_or(0);
        let mut written_text = None;
        for text in writes[first_index..]
            .iter()
            .filter_map(|write| write.content.get_text())
        {
            written_text
                .get_or_insert_with(MappedString::default)
                .append(text);
        }
        written_text
    }
}

impl Index<InvocationId> for ShellAnalysis {
    type Output = Invocation;

    fn index(&self, id: InvocationId) -> &Invocation {
        &self.invocations[id.0]
    }
}
