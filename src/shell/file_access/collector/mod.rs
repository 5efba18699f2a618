//! Collects the accesses of one kind from the redirections, inline programs and arguments of each
//! invocation.

mod deletes;
mod operands;
mod resolution;
mod transfer;

use std::collections::HashMap;
use std::rc::Rc;

use super::access::{AccessKind, FileAccess, FileAccessList};
use super::walker::{MAX_DIRECTORY_ENTRY_COUNT, SpelledPath, Walker};
use crate::base::AbsolutePath;
use crate::pattern::Haystack;
use crate::shell::analysis::{
    AnalysisEnvironment, FileRedirect, InlineFileOperation, Invocation, InvocationId, RedirectMode,
    ShellAnalysis, Stream,
};
use crate::shell::inline::InlineAccess;
use crate::shell::programs::OptionRole;
use crate::shell::syntax::MappedString;

/// The devices that are no files of the user.
const STREAM_DEVICES: [&str; 5] = [
    "/dev/null",
    "/dev/stdin",
    "/dev/stdout",
    "/dev/stderr",
    "/dev/tty",
];

/// A path that an argument names.
#[derive(Clone)]
struct ResolvedPath {
    path: AbsolutePath,
    /// See [`FileAccess::unexpanded_word`].
    unexpanded_word: Option<Rc<str>>,
}

impl ResolvedPath {
    fn join(&self, name: &str) -> Self {
        Self {
            path: self.path.join(name),
            unexpanded_word: self.unexpanded_word.clone(),
        }
    }
}

/// What an access has besides its kind and its path.
#[derive(Clone, Default)]
struct AccessDetails {
    text: Option<Haystack>,
    is_append: bool,
    is_lossless: bool,
}

/// The state of one call of `find_file_accesses`.
pub(super) struct AccessCollector<'a> {
    analysis: &'a ShellAnalysis,
    environment: &'a AnalysisEnvironment<'a>,
    kind: AccessKind,
    walker: Walker<'a>,
    /// The invocation whose accesses are being collected.
    current_id: InvocationId,
    /// The result of each `find` command, so that it is walked once.
    found_paths: HashMap<InvocationId, Rc<[SpelledPath]>>,
    /// The text of each stream by its address, so that all files that receive it share one copy.
    stream_texts: HashMap<*const MappedString, Haystack>,
    accesses: Vec<FileAccess>,
}

impl<'a> AccessCollector<'a> {
    pub fn new(
        analysis: &'a ShellAnalysis,
        kind: AccessKind,
        environment: &'a AnalysisEnvironment<'a>,
    ) -> Self {
        Self {
            analysis,
            environment,
            kind,
            walker: Walker::new(environment.file_system, MAX_DIRECTORY_ENTRY_COUNT),
            current_id: InvocationId(0),
            found_paths: HashMap::new(),
            stream_texts: HashMap::new(),
            accesses: Vec::new(),
        }
    }

    pub fn collect_accesses(mut self) -> FileAccessList {
        for (id, invocation) in self.analysis.iter_invocations() {
            if self.analysis.first_unreachable_id == Some(id) {
                break;
            }
            if !invocation.kind.is_local() {
                continue;
            }
            self.current_id = id;
            for redirect in &invocation.redirects {
                self.add_redirect(redirect);
            }
            for operation in &invocation.inline_operations {
                self.add_inline_operation(operation);
            }
            self.add_argument_accesses();
        }
        FileAccessList {
            accesses: self.accesses,
            error: self.walker.error,
        }
    }

    fn get_invocation(&self) -> &'a Invocation {
        &self.analysis[self.current_id]
    }

    fn add_redirect(&mut self, redirect: &FileRedirect) {
        let details = match &redirect.mode {
            // As in `grep -q KEY < FILE`.
            RedirectMode::Read if self.get_invocation().call.has_role(OptionRole::NoContent) => {
                None
            }
            RedirectMode::Read if self.kind == AccessKind::Read => Some(AccessDetails::default()),
            RedirectMode::Read => None,
            RedirectMode::Write { is_append, content } => self.describe_output(content, *is_append),
        };
        if let Some(details) = details {
            let paths = self.resolve_argument(&redirect.target, &redirect.directory);
            self.add_paths(paths, &details);
        }
    }

    /// Returns the details of writing `content`, or `None` if that is an access of another kind.
    fn describe_output(&mut self, content: &Stream, is_append: bool) -> Option<AccessDetails> {
        let kind = if content.is_edit() {
            AccessKind::Write
        } else {
            AccessKind::Overwrite
        };
        if kind != self.kind {
            return None;
        }
        let mut details = AccessDetails {
            is_append,
            ..AccessDetails::default()
        };
        if let Some(text) = content.get_text() {
            let shared_text = self.stream_texts.entry(text).or_insert_with(|| {
                let mut unexpanded = MappedString::default();
                unexpanded.append_unexpanded(text, 0..text.len());
                unexpanded.as_str().into()
            });
            details.text = Some(shared_text.clone());
        }
        Some(details)
    }

    fn add_inline_operation(&mut self, operation: &InlineFileOperation) {
        let kind = match operation.access {
            InlineAccess::Read => AccessKind::Read,
            InlineAccess::Write | InlineAccess::Append => AccessKind::Write,
            InlineAccess::Delete | InlineAccess::MoveSource => AccessKind::Delete,
        };
        if kind != self.kind {
            return;
        }
        let details = AccessDetails {
            text: operation.text.as_deref().map(Haystack::from),
            is_append: operation.access == InlineAccess::Append,
            is_lossless: operation.access == InlineAccess::MoveSource,
        };
        let path = ResolvedPath {
            path: operation.path.clone(),
            unexpanded_word: None,
        };
        self.add_paths([path], &details);
    }

    fn add_paths(
        &mut self,
        paths: impl IntoIterator<Item = ResolvedPath>,
        details: &AccessDetails,
    ) {
        for ResolvedPath {
            path,
            unexpanded_word,
        } in paths
        {
            if self.kind != AccessKind::Delete && STREAM_DEVICES.contains(&path.as_str()) {
                continue;
            }
            self.accesses.push(FileAccess {
                kind: self.kind,
                path,
                unexpanded_word,
                invocation: self.current_id,
                text: details.text.clone(),
                is_append: details.is_append,
                is_lossless: details.is_lossless,
            });
        }
    }
}
