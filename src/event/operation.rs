//! A tool call, and the operations that a call, a prompt or a stop consists of.

use std::borrow::Cow;

use super::kind::EventKind;
use super::text::LazyText;
use crate::base::{AbsolutePath, Dialect};
use crate::json::{JsonObject, RawJson};

/// One thing that an event does. A patch has one operation for each file.
#[derive(Clone, Debug)]
pub enum Operation<'a> {
    /// A command line runs in the event's `cwd`. An event has at most one.
    Shell {
        /// The language of `command`.
        dialect: Dialect,
        /// The command line.
        command: LazyText<'a>,
    },
    /// A file is created or changed.
    WriteFile(FileEdit<'a>),
    /// A file is deleted.
    DeleteFile {
        /// The file.
        path: AbsolutePath,
        /// Whether its content moves to another path, so that nothing is lost.
        is_move_source: bool,
    },
    /// A file or directory is read, by a tool or because a prompt mentions it.
    ReadFile(FileRead<'a>),
    /// The user submits this prompt. A prompt that the host generated, and a `/hookify` command,
    /// have no such operation.
    Prompt(LazyText<'a>),
    /// The agent or a subagent stops, with this last message.
    Stop(LazyText<'a>),
    /// Any other tool is called.
    OtherTool,
}

/// A write to one file by a tool.
#[derive(Clone, Debug)]
pub struct FileEdit<'a> {
    /// The file, or `None` if the payload names none.
    pub path: Option<AbsolutePath>,
    /// The text that is written.
    pub new_text: LazyText<'a>,
    /// The text that an edit replaces. It is empty if `replaces_file`.
    pub old_text: LazyText<'a>,
    /// Whether `new_text` becomes the whole content of the file.
    pub replaces_file: bool,
    /// After a call that `replaces_file`, the previous content, if the host reports it.
    pub previous_content: Option<LazyText<'a>>,
}

/// A read of one path by a tool or a prompt.
#[derive(Clone, Debug)]
pub struct FileRead<'a> {
    /// The file or directory, or `None` for a search of the event's `cwd` that names no path.
    pub path: Option<AbsolutePath>,
    /// Whether `path` is certainly a file and not a directory.
    pub is_file: bool,
    /// The glob that restricts a content search to some file names.
    pub name_filter: Option<Cow<'a, str>>,
    /// Whether the read happens only if `path` exists, as for `@path` in a prompt.
    pub requires_existence: bool,
}

/// The tool of a call, with its raw input and its output.
#[derive(Clone, Debug)]
pub struct ToolCall<'a> {
    /// The name that `tool_matcher` and `tool_name` match. It is the same on every host.
    pub name: Cow<'a, str>,
    /// The host's native name for the tool, if it differs. `tool_matcher` matches it too.
    pub native_name: Option<Cow<'a, str>>,
    /// Further names that `tool_matcher` matches: a patch can be both an edit and a write.
    pub aliases: &'static [&'static str],
    /// The host's identifier of the call.
    pub id: Option<Cow<'a, str>>,
    /// The input as the host sent it.
    pub raw_input: Option<RawJson<'a>>,
    /// The members of `raw_input`, for conditions on input keys.
    pub input: JsonObject<'a>,
    /// The result or the error, once the call has run.
    pub output: Option<ToolOutput<'a>>,
    /// Whether the tool only records plans, asks the user or delegates.
    pub is_planning: bool,
    /// Whether the tool runs other tool calls, which have events of their own.
    pub is_delegating: bool,
}

/// What a tool call returned.
#[derive(Clone, Debug, Default)]
pub struct ToolOutput<'a> {
    /// The output that the payload contains.
    pub text: LazyText<'a>,
    /// The file with the whole output, if `text` is truncated.
    pub persisted_path: Option<AbsolutePath>,
}

impl<'a> ToolCall<'a> {
    /// Returns a call of the tool `name` that has not run, has no identifier and is not a planning
    /// or delegating call.
    pub fn new(name: Cow<'a, str>, raw_input: Option<RawJson<'a>>) -> Self {
        Self {
            name,
            native_name: None,
            aliases: &[],
            id: None,
            raw_input,
            input: raw_input.map(RawJson::to_object).unwrap_or_default(),
            output: None,
            is_planning: false,
            is_delegating: false,
        }
    }
}

impl Operation<'_> {
    /// Returns the operation's kind. That of a subagent's stop is [`EventKind::Stop`] too.
    pub fn get_kind(&self) -> EventKind {
        match self {
            Self::Shell { .. } => EventKind::Bash,
            Self::WriteFile(_) => EventKind::File,
            Self::DeleteFile { .. } => EventKind::Delete,
            Self::ReadFile(_) => EventKind::Read,
            Self::Prompt(_) => EventKind::Prompt,
            Self::Stop(_) => EventKind::Stop,
            Self::OtherTool => EventKind::OtherTool,
        }
    }

    /// Returns the path of a file operation.
    pub fn get_path(&self) -> Option<&AbsolutePath> {
        match self {
            Self::WriteFile(edit) => edit.path.as_ref(),
            Self::DeleteFile { path, .. } => Some(path),
            Self::ReadFile(read) => read.path.as_ref(),
            _ => None,
        }
    }
}
