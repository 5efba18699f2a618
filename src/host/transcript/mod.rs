//! What the transcripts of all hosts share: reading JSON Lines in both directions, waiting for the
//! host to flush them, and merging a conversation with its subagents.

mod cursor;
mod forward;
mod listing;
mod reader;

pub(super) use cursor::{JsonCursor, get_plain_string};
pub use forward::ReplayVisitor;
pub(super) use forward::{
    CallRequest, EntrySink, ForwardFormat, ForwardTranscript, OpenCalls, RowParser, get_agent_id,
};
pub(super) use listing::{list_directories, list_transcripts};
pub(super) use reader::{
    BackwardReader, RowLocation, find_last_row, parse_time, read_first_row, read_rows,
    wait_for_flush,
};
