//! GitHub's Copilot CLI, with hooks that are registered under Claude Code's event names.

mod adapter;
mod settings;
mod tools;
mod transcript;

pub(super) use adapter::Copilot;
