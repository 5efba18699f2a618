//! The earlier part of a conversation, as a stream of host-neutral entries.

use std::borrow::Cow;
use std::io;

use serde::{Deserialize, Serialize};

use super::operation::{Operation, ToolCall};
use crate::base::AbsolutePath;

/// Orders the entries of a conversation and of its subagents. An entry keeps its key when the
/// transcript grows, and in both reading directions.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct SequenceKey {
    /// The row's timestamp, in any unit that increases with time; 0 if it has none.
    pub time: u64,
    /// The entry's byte offset in its file, or any other number that increases within a file.
    pub offset: u64,
}

/// How a call that ran has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallOutcome {
    /// It reported success. For a command, the line's exit code was 0.
    Succeeded,
    /// It reported a failure.
    Failed,
    /// It was started in the background. [`EntryKind::Completion`] reports its success.
    Started,
}

/// A tool call of the past.
#[derive(Clone, Debug)]
pub struct RecordedCall<'a> {
    /// The tool, with its output in a result.
    pub tool: ToolCall<'a>,
    /// What the call does.
    pub operations: Vec<Operation<'a>>,
}

/// What one entry records.
#[derive(Clone, Debug)]
pub enum EntryKind<'a> {
    /// The user typed this prompt, also in mid-turn.
    Prompt(Cow<'a, str>),
    /// The main agent wrote this text.
    Reply(Cow<'a, str>),
    /// The agent requested a call, which may then have been denied. Only `replay` receives these.
    Request(RecordedCall<'a>),
    /// A call ran. Denied calls have no result.
    Result(RecordedCall<'a>, CallOutcome),
    /// A background call exited with code 0. The key is that of the call's start, because an edit
    /// after the start was not tested.
    Completion(RecordedCall<'a>),
    /// The conversation was compacted. Only `replay` receives these.
    Compaction,
}

/// One entry of a transcript.
#[derive(Clone, Debug)]
pub struct TranscriptEntry<'a> {
    /// What happened.
    pub kind: EntryKind<'a>,
    /// When it happened.
    pub key: SequenceKey,
    /// The directory that a call started in, if the transcript records it.
    pub cwd: Option<AbsolutePath>,
    /// The branch at that time, if the transcript records it.
    pub branch: Option<Cow<'a, str>>,
    /// The subagent that the entry comes from.
    pub agent_id: Option<&'a str>,
}

/// Tells from raw JSON whether a needed string may be in it.
type TextFilter<'a> = dyn Fn(&[u8]) -> bool + 'a;

/// Selects the entries that a reader needs. A source may deliver more.
#[derive(Clone, Copy)]
pub struct TranscriptFilter<'a> {
    /// Whether the results and completions of all shell commands are needed.
    pub needs_commands: bool,
    /// Whether the results of all tools that write or delete files are needed.
    pub needs_edits: bool,
    /// Whether the results of all tools are needed.
    pub needs_all_calls: bool,
    /// Receives raw JSON, one row or a block of rows, and returns `false` only if no string in it
    /// is needed. A call is needed if its own row or that of its result is. `None` needs no text.
    pub may_contain_text: Option<&'a TextFilter<'a>>,
}

/// What a reader needs after an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visit {
    /// All remaining entries.
    Continue,
    /// Only entries whose key is greater than this one, in any file. A source may deliver more.
    SkipOlder(SequenceKey),
    /// Nothing.
    Stop,
}

/// Receives the entries of a transcript.
pub type TranscriptVisitor<'a> = dyn FnMut(&TranscriptEntry) -> Visit + 'a;

/// The transcript of one conversation with its subagents, or of one subagent.
pub trait TranscriptSource {
    /// Visits the live conversation's entries that `filter` selects, without rewound turns, in any
    /// order: newest first makes [`Visit::SkipOlder`] effective. Before a call, it first waits
    /// briefly for the host to flush the transcript. A missing transcript is an error of kind
    /// [`io::ErrorKind::NotFound`].
    fn read_history(
        &self,
        filter: TranscriptFilter,
        visit: &mut TranscriptVisitor,
    ) -> io::Result<()>;

    /// Returns whether a call other than the current one has been requested and has no result yet.
    fn has_other_running_call(&self) -> bool;

    /// Returns the working directories that the user added to the session. It reads the transcript.
    fn find_added_directories(&self) -> Vec<AbsolutePath> {
        Vec::new()
    }
}
