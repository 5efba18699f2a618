//! Claude Code's transcripts: one JSON Lines file for a conversation, and one for each subagent.

mod call;
mod files;
mod history;
mod replay;
mod rewind;
mod row;
mod source;

pub(super) use files::{FORMAT, find_transcripts};
pub(super) use source::ClaudeTranscript;
