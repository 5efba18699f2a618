//! The files that the invocations of a command line read, write and delete.
//!
//! Accesses are computed on demand and for one kind at a time, so a wildcard is expanded only if a
//! rule is about that kind.

mod access;
mod collector;
mod find_expression;
mod found_paths;
mod name_filter;
mod walker;

pub use access::{AccessKind, FileAccess, FileAccessList};
pub use name_filter::expand_name_filters;
pub use walker::{MAX_DIRECTORY_ENTRY_COUNT, expand_wildcard};

use super::analysis::{AnalysisEnvironment, ShellAnalysis};
use collector::AccessCollector;

/// Returns a stored result of [`find_file_accesses`], for a query that runs once for each invocation.
pub type AccessLookup<'a> = &'a dyn Fn(AccessKind) -> &'a FileAccessList;

/// Returns the accesses of `kind`, in execution order. Invocations in a container or on another
/// machine have none. Files whose uncommitted content git discards are not included.
pub fn find_file_accesses(
    analysis: &ShellAnalysis,
    kind: AccessKind,
    environment: &AnalysisEnvironment,
) -> FileAccessList {
    AccessCollector::new(analysis, kind, environment).collect_accesses()
}
