//! Conditions on the conversation so far.

mod buffer;
mod call;
mod failure_summary;
mod line_history;
mod matcher;
mod reader;
mod rule_history;

pub use failure_summary::has_failure_summary;
pub(super) use line_history::LineHistory;
pub use matcher::HistoryMatcher;
pub(super) use reader::{find_edited_paths, find_last_call_key, read_history};
pub(super) use rule_history::{RuleHistory, needs_package_edit};
