//! Claude Code, the first host.

mod adapter;
mod environment;
mod payload;
mod settings;
pub mod tools;
mod transcript;

pub(super) use adapter::ClaudeCode;
pub(super) use environment::{get_config_directory, get_session_project};
