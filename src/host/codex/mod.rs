//! OpenAI's Codex CLI.

mod adapter;
mod settings;
mod tools;
mod transcript;

pub(super) use adapter::Codex;
