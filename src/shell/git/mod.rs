//! What the git invocations of a command line do: their branch, their commit, and the uncommitted
//! content that they discard.

mod branch;
mod branch_change;
mod commit_message;
mod conditional;
mod discard;
mod invocation;
mod pathspec;
mod staged_files;
mod working_tree;

pub use branch::BranchHistory;
pub use commit_message::get_commit_message;
pub use discard::{find_discarded_files, may_discard_files};
pub use staged_files::get_staged_files;
