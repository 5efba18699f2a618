//! Checks a rule file beyond what the compiler does: runs its examples, and finds common mistakes.

mod checks;
mod examples;
mod files;
mod migration;
mod registry;
mod result;
mod synthetic_event;
mod unloaded_files;

pub use files::{lint_requested_file, lint_written_files};
pub use migration::list_migration_notes;
pub use result::{LintResult, lint_rule_file};
pub use synthetic_event::SyntheticEvent;
pub use unloaded_files::find_unloaded_files;
