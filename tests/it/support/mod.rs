//! The test fixture: a temporary home directory and project, event builders and assertions.

mod event;
mod git;
mod process;
mod project;
mod response;
mod transcript;

pub use event::{
    HookEvent, create_bash_call, create_edit_call, create_powershell_call, create_prompt_event,
    create_read_call, create_session_start_event, create_stop_event, create_tool_call,
    create_write_call,
};
pub use process::run_process;
pub use project::{MESSAGE, Project};
pub use response::Outcome::{Ask, Block, Notice, Pass, Warn};
pub use response::{CliOutput, HookResponse, Outcome};

/// The root directory of hookify's own source.
pub const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

/// Returns the frontmatter of one condition under `key` (`conditions`, `any` or `unless`).
pub fn format_condition(key: &str, field: &str, operator: &str, pattern: &str) -> String {
    format!("{key}:\n  - field: {field}\n    operator: {operator}\n    pattern: {pattern}\n")
}

/// Returns a project with one rule, which blocks `event` on one condition.
pub fn create_blocking_project(event: &str, field: &str, operator: &str, pattern: &str) -> Project {
    let condition = format_condition("conditions", field, operator, pattern);
    Project::new().with_rule(&format!("event: {event}\naction: block\n{condition}"))
}
