//! hookify checks a coding agent's tool calls, prompts and stops against rules written in markdown.
//!
//! The library exists for the binary, its tests and its fuzzers. It is not a stable interface.

pub mod base;
pub mod cli;
pub mod compiler;
pub mod engine;
pub mod event;
pub mod hook;
pub mod host;
pub mod json;
pub mod lint;
pub mod loader;
pub mod pattern;
pub mod policy;
pub mod protection;
pub mod rule;
pub mod shell;
pub mod state;
pub mod system;

/// Runs the hook or the subcommand that the process's arguments name, and returns the exit code.
pub fn main() -> u8 {
    // A hook call never reaches the argument parser, which would cost more than the call itself.
    let mut arguments = std::env::args_os().skip(1);
    let first_argument = arguments.next();
    match first_argument.and_then(|name| host::registry::parse_event_name(name.to_str()?)) {
        Some(name) if arguments.next().is_none() => hook::run_hook(name),
        _ => cli::run_cli(),
    }
}
