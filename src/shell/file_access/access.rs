//! One operation of an invocation on one path.

use std::rc::Rc;

use crate::base::{AbsolutePath, EvaluationError};
use crate::pattern::Haystack;
use crate::shell::analysis::InvocationId;

/// What an invocation does to a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AccessKind {
    /// It outputs, copies or uploads the content: a `read` event.
    Read,
    /// It edits the file, or copies or moves another to it: a `file` event.
    Write,
    /// It replaces the file by a program's output or a link. Only self-protection counts this.
    Overwrite,
    /// It deletes the file or directory, or moves it away: a `delete` event.
    Delete,
}

/// One operation of an invocation on one path.
#[derive(Clone, Debug)]
pub struct FileAccess {
    /// What is done.
    pub kind: AccessKind,
    /// The file or directory, with links unresolved. It contains `UNKNOWN_VALUE` for each unknown
    /// part, and a wildcard or name filter that represents no existing file is a literal name.
    pub path: AbsolutePath,
    /// The word as typed, if `path` contains a value from the environment. Display this instead.
    pub unexpanded_word: Option<Rc<str>>,
    /// The invocation that performs the access.
    pub invocation: InvocationId,
    /// The written text, if the line spells it out, with environment variables as they were typed.
    pub text: Option<Haystack>,
    /// Whether a write keeps the file's content.
    pub is_append: bool,
    /// Whether a delete loses no content: it is the source of a move, or `rmdir`.
    pub is_lossless: bool,
}

/// The accesses of one kind.
#[derive(Clone, Debug, Default)]
pub struct FileAccessList {
    /// The accesses in execution order.
    pub accesses: Vec<FileAccess>,
    /// The first limit that was exceeded, in which case `accesses` may be incomplete.
    pub error: Option<EvaluationError>,
}
