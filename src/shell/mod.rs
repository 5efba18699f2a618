//! Parses and interprets a command line, and answers what it runs, what it only mentions and
//! which files it accesses.
//!
//! A submodule imports only from earlier ones in this order:
//! `syntax < programs, inline, scripts < analysis < file_access < interpreter < git, query`.

pub mod analysis;
pub mod file_access;
pub mod git;
pub mod inline;
pub mod interpreter;
pub mod programs;
pub mod query;
pub mod scripts;
pub mod syntax;
mod unknown_value;

pub use analysis::{
    AnalysisEnvironment, Argument, CommandVariant, Invocation, InvocationId, InvocationKind,
    MappedHaystack, Prerequisite, PrerequisiteId, ShellAnalysis,
};
pub use file_access::{AccessKind, FileAccess, FileAccessList, find_file_accesses};
pub use interpreter::analyze_command;
pub use query::{CommandPattern, View};
