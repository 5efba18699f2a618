//! The host-neutral model: what happened, what happened before, and what hookify responds.

mod hook_event;
mod kind;
mod operation;
mod response;
mod text;
mod transcript;

pub use hook_event::{Event, SessionInfo};
pub use kind::{EventKind, EventKindSet, Phase};
pub use operation::{FileEdit, FileRead, Operation, ToolCall, ToolOutput};
pub use response::{Decision, HostCapabilities, Message, Response};
pub use text::LazyText;
pub use transcript::{
    CallOutcome, EntryKind, RecordedCall, SequenceKey, TranscriptEntry, TranscriptFilter,
    TranscriptSource, TranscriptVisitor, Visit,
};
