//! Google's Gemini CLI.

mod adapter;
mod settings;
mod tools;
mod transcript;

pub(super) use adapter::Gemini;
