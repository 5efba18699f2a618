//! The scripts of a command line: the line itself, and each text that it passes to a shell.

use std::rc::Rc;

use crate::base::Dialect;
use crate::shell::syntax::ast::{CommandId, Script};

/// An index into the scripts of an analysis. The typed line has index 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ScriptId(pub usize);

/// A command of one of the scripts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CommandReference {
    /// The script that contains the command.
    pub script: ScriptId,
    /// The command in that script.
    pub command: CommandId,
}

/// Where the text of a script comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScriptKind {
    /// The typed line.
    Line,
    /// The backticks that start at this offset of the parent's script.
    Backticks(usize),
    /// Text that is given to a shell, as by `sh -c`, `eval` or a pipe.
    Shell,
    /// The text that `ssh` gives to the remote login shell.
    Login,
    /// A string literal of an inline program.
    Inline,
    /// A script on disk.
    Followed,
}

/// A parsed script, and how the line reaches it.
#[derive(Debug)]
pub struct AnalyzedScript {
    /// The syntax tree.
    pub tree: Rc<Script>,
    /// The language of the text.
    pub dialect: Dialect,
    /// Where the text comes from.
    pub kind: ScriptKind,
    /// The command that runs the script. The typed line has none.
    pub parent: Option<CommandReference>,
    /// Whether the script runs in a container.
    pub is_in_container: bool,
    /// The name of the followed script that it is, or is nested in.
    pub followed_name: Option<Rc<str>>,
}
