//! One program that a command line runs, with its arguments, input and output.

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use super::script::CommandReference;
use crate::base::{AbsolutePath, Dialect};
use crate::shell::inline::InlineAccess;
use crate::shell::programs::{InvocationKind, ProgramCall, UNKNOWN_VALUE};
use crate::shell::syntax::{ExpansionStatus, MappedString};

/// The text that represents each path that `find` or `fd` reports. See [`Argument::found_by`].
pub const FOUND_PATH_PLACEHOLDER: &str = "{}";

/// An index into the invocations of an analysis. They are in execution order, with a wrapper before
/// what it wraps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InvocationId(pub usize);

/// An index into the prerequisites of an analysis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PrerequisiteId(pub usize);

/// A pipeline that must have succeeded before an invocation runs: a node of a linked list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prerequisite {
    /// The indexes of all invocations of the pipeline.
    pub invocations: Range<usize>,
    /// The pipeline that must have succeeded before this one. Its id is smaller.
    pub previous: Option<PrerequisiteId>,
}

/// One program that a command line runs. A command whose directory or variables have several
/// possible values yields one invocation for each combination.
#[derive(Clone, Debug)]
pub struct Invocation {
    /// `arguments`, parsed by the program's specification.
    pub call: ProgramCall,
    /// The program and its arguments. It is empty for redirections that belong to no program, as
    /// in `> file` and `{ …; } > file`.
    pub arguments: Vec<Argument>,
    /// The `NAME=VALUE` words that precede the program or its wrappers.
    pub assignments: Vec<Argument>,
    /// The files that the shell opens. The innermost local invocation of a command has them.
    pub redirects: Vec<FileRedirect>,
    /// What the program reads from standard input.
    pub input: Stream,
    /// The file operations of the inline program that it interprets.
    pub inline_operations: Vec<InlineFileOperation>,
    /// The working directory, after `cd` and after the program's own options such as `git -C`.
    pub directory: AbsolutePath,
    /// The directory before the program's own options, in which the wildcards are expanded.
    pub start_directory: AbsolutePath,
    /// How the invocation is reached.
    pub kind: InvocationKind,
    /// The dialect of the script that contains it.
    pub dialect: Dialect,
    /// The wrapper, shell or interpreter that starts it.
    pub parent: Option<InvocationId>,
    /// The command in the typed line, with its assignments, wrappers and redirections. Inside a
    /// followed script, it is the span of the command that starts the script.
    pub span: Range<usize>,
    /// The name of the followed script that contains it, such as `package.json (ship)`.
    pub script: Option<Rc<str>>,
    /// The last of the pipelines that must have succeeded for it to run.
    pub runs_after: Option<PrerequisiteId>,
    /// Whether the line can succeed although it fails, as before `| tail`, `; echo`, `|| true`, `&`.
    pub is_status_hidden: bool,
    /// Whether it is part of a job that `&` starts.
    pub is_background: bool,
    /// The command of the syntax tree that it comes from.
    pub command: CommandReference,
    /// Like `span`, as origins: inside a followed script, they refer to the script's text.
    pub origin_span: Range<usize>,
}

/// A word after all expansions except that of wildcards.
#[derive(Clone, Debug, Default)]
pub struct Argument {
    /// The text without quotes, with `UNKNOWN_VALUE` for each unknown part.
    pub value: MappedString,
    /// If the word has an unquoted wildcard, `value` as a glob: a quoted `*`, `?` or `[` is written
    /// as `[*]`, `[?]` or `[[]`. Braces are not special in it.
    pub wildcard: Option<String>,
    /// The `find` or `fd` invocation whose every result replaces [`FOUND_PATH_PLACEHOLDER`] in `value`.
    pub found_by: Option<InvocationId>,
    /// The index of the word of the simple command that it was expanded from.
    pub word_index: Option<usize>,
}

impl Argument {
    /// Returns the text. It may contain the value of an environment variable.
    pub fn as_str(&self) -> &str {
        self.value.as_str()
    }

    /// Returns whether no part of the text is unknown.
    pub fn is_known(&self) -> bool {
        !self.as_str().contains(UNKNOWN_VALUE)
    }

    /// Returns the text with `~`, `$HOME` and every other value that comes from outside the line
    /// spelled as it was typed. It is safe to display.
    pub fn get_unexpanded_text(&self) -> Cow<'_, str> {
        if self.value.iter_expansions().next().is_none() {
            return self.as_str().into();
        }
        let mut text = MappedString::default();
        text.append_unexpanded(&self.value, 0..self.value.len());
        text.into_parts().0.into()
    }

    /// Returns the argument as it is if the variables that nothing sets are empty. Returns `None`
    /// if it has no such variable, or has another unknown part.
    pub fn remove_unset_variables(&self) -> Option<Self> {
        let mut value = MappedString::default();
        let mut start = 0;
        for (range, status) in self.value.iter_expansions() {
            if status == ExpansionStatus::Unset {
                value.append_range(&self.value, start..range.start);
                start = range.end;
            }
        }
        if start == 0 {
            return None;
        }
        value.append_range(&self.value, start..self.value.len());
        let wildcard = self
            .wildcard
            .as_ref()
            .map(|pattern| pattern.replace(UNKNOWN_VALUE, ""));
        Some(Self {
            value,
            wildcard,
            ..*self
        })
        .filter(Self::is_known)
    }
}

impl From<MappedString> for Argument {
    fn from(value: MappedString) -> Self {
        Self {
            value,
            ..Self::default()
        }
    }
}

impl AsRef<str> for Argument {
    fn as_ref(&self) -> &str {
        self.as_str()
    }
}

/// What is known about the data in a pipe, a heredoc or a redirection.
#[derive(Clone, Debug, Default)]
pub enum Stream {
    /// The output of an arbitrary program, or the input of the line.
    #[default]
    Unknown,
    /// Literal text of the line, with `UNKNOWN_VALUE` for each unknown part.
    Text(Rc<MappedString>),
    /// Data that is copied or edited rather than generated, such as the output of `sed`. Writing it
    /// to a file is a `file` event, as writing `Text` is.
    Edited,
    /// Like `Edited`: the content of the file that this word names, as from `cat FILE` or `< FILE`.
    File(Rc<Argument>),
    /// The paths that this `find` or `fd` invocation prints.
    FoundPaths(InvocationId),
    /// Like `Text`, with the words that it is made of, some of which have wildcards or found
    /// paths, as in `echo *.log`.
    Words(Rc<MappedString>, Rc<[Argument]>),
    /// A program's output that is known at least in part, such as that of `pwd`.
    Generated(Rc<MappedString>),
}

impl Stream {
    /// Returns the text, if the line determines it.
    pub fn get_text(&self) -> Option<&MappedString> {
        match self {
            Self::Text(text) | Self::Words(text, _) | Self::Generated(text) => Some(text),
            _ => None,
        }
    }

    /// Returns whether the data is a list of paths.
    pub fn has_paths(&self) -> bool {
        matches!(self, Self::FoundPaths(_) | Self::Words(..))
    }

    /// Returns whether writing the data to a file is an edit, as opposed to a program's output.
    pub fn is_edit(&self) -> bool {
        matches!(
            self,
            Self::Text(_) | Self::Edited | Self::File(_) | Self::Words(..)
        )
    }
}

/// A redirection from or to a file.
#[derive(Clone, Debug)]
pub struct FileRedirect {
    /// The file.
    pub target: Argument,
    /// The shell's directory, which a relative `target` is resolved against.
    pub directory: AbsolutePath,
    /// Whether the file is read or written.
    pub mode: RedirectMode,
}

/// What a redirection does to its file.
#[derive(Clone, Debug)]
pub enum RedirectMode {
    /// `<`.
    Read,
    /// `>` or `>>`.
    Write {
        /// Whether the file keeps its content.
        is_append: bool,
        /// What is written. It is unknown for every descriptor but standard output.
        content: Stream,
    },
}

/// An operation of an inline program on a file.
#[derive(Clone, Debug)]
pub struct InlineFileOperation {
    /// The kind of the operation.
    pub access: InlineAccess,
    /// The file.
    pub path: AbsolutePath,
    /// The text that is written, if it is known.
    pub text: Option<String>,
}
