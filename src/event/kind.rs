//! The two classifications of an event: when it happens, and what a rule's `event` key selects.

use serde::{Deserialize, Serialize};

/// The point of a session at which a hook runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phase {
    /// A session starts, resumes or was compacted.
    SessionStart,
    /// A prompt was submitted.
    Prompt,
    /// A tool call is about to run.
    BeforeCall,
    /// A tool call has succeeded.
    AfterSuccess,
    /// A tool call has failed.
    AfterFailure,
    /// The main agent ends its turn.
    Stop,
    /// A subagent ends its task.
    SubagentStop,
}

impl Phase {
    /// Every phase.
    pub const ALL: [Self; 7] = [
        Self::SessionStart,
        Self::Prompt,
        Self::BeforeCall,
        Self::AfterSuccess,
        Self::AfterFailure,
        Self::Stop,
        Self::SubagentStop,
    ];

    /// Returns whether a tool call has run.
    pub fn is_after_call(self) -> bool {
        matches!(self, Self::AfterSuccess | Self::AfterFailure)
    }

    /// Returns whether the main agent or a subagent is stopping.
    pub fn is_stop(self) -> bool {
        matches!(self, Self::Stop | Self::SubagentStop)
    }
}

/// A value of a rule's `event` key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum EventKind {
    /// A shell command.
    Bash,
    /// A write to a file.
    File,
    /// A read or a search of a file or directory.
    Read,
    /// The deletion of a file or directory.
    Delete,
    /// A call of any other tool.
    OtherTool,
    /// A prompt that the user typed.
    Prompt,
    /// The main agent's stop.
    Stop,
    /// A subagent's stop.
    SubagentStop,
}

impl EventKind {
    /// Every kind.
    pub const ALL: [Self; 8] = [
        Self::Bash,
        Self::File,
        Self::Read,
        Self::Delete,
        Self::OtherTool,
        Self::Prompt,
        Self::Stop,
        Self::SubagentStop,
    ];

    /// Returns the name that `list` and the log display.
    pub fn get_name(self) -> &'static str {
        match self {
            Self::Bash => "bash",
            Self::File => "file",
            Self::Read => "read",
            Self::Delete => "delete",
            Self::OtherTool => "other tools",
            Self::Prompt => "prompt",
            Self::Stop => "stop",
            Self::SubagentStop => "subagent_stop",
        }
    }
}

bitflags::bitflags! {
    /// A set of [`EventKind`]s.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct EventKindSet: u8 {
        /// [`EventKind::Bash`].
        const BASH = 1 << EventKind::Bash as u8;
        /// [`EventKind::File`].
        const FILE = 1 << EventKind::File as u8;
        /// [`EventKind::Read`].
        const READ = 1 << EventKind::Read as u8;
        /// [`EventKind::Delete`].
        const DELETE = 1 << EventKind::Delete as u8;
        /// [`EventKind::OtherTool`].
        const OTHER_TOOL = 1 << EventKind::OtherTool as u8;
        /// [`EventKind::Prompt`].
        const PROMPT = 1 << EventKind::Prompt as u8;
        /// [`EventKind::Stop`].
        const STOP = 1 << EventKind::Stop as u8;
        /// [`EventKind::SubagentStop`].
        const SUBAGENT_STOP = 1 << EventKind::SubagentStop as u8;
    }
}

impl EventKindSet {
    /// The kinds that have a path.
    pub const FILE_OPERATIONS: Self = Self::FILE.union(Self::READ).union(Self::DELETE);
    /// The tool calls that `event: all` selects. Deletes are not among them.
    pub const TOOLS: Self = Self::BASH
        .union(Self::FILE)
        .union(Self::READ)
        .union(Self::OTHER_TOOL);
    /// What `event: all` selects.
    pub const EVENT_ALL: Self = Self::TOOLS.union(Self::PROMPT).union(Self::STOP);

    /// Returns the set that contains only `kind`.
    pub const fn from_kind(kind: EventKind) -> Self {
        Self::from_bits_retain(1 << kind as u8)
    }

    /// Returns whether the set contains `kind`.
    pub fn has_kind(self, kind: EventKind) -> bool {
        self.contains(Self::from_kind(kind))
    }

    /// Iterates over the members, in the order of [`EventKind::ALL`].
    pub fn iter_kinds(self) -> impl Iterator<Item = EventKind> {
        EventKind::ALL
            .into_iter()
            .filter(move |&kind| self.has_kind(kind))
    }
}
