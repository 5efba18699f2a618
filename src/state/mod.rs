//! What hookify stores between calls, in the user's private directories: session state, rule
//! snapshots and the audit log. None of it contains a command, a prompt or the text of any file
//! other than a rule.

pub mod audit_log;
mod directories;
mod record;
mod session;
mod snapshot;

pub use directories::{EncodeError, get_cache_directory, get_state_directory, write_cache_file};
pub use record::{
    Approval, Baseline, DeferredMessage, Package, RetainedRule, RetentionReason, SessionRecord,
    StopBlock, compute_key,
};
pub use session::SessionState;
pub use snapshot::{RuleSnapshot, SnapshotEntry};
