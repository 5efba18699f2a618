//! Integration tests that run the binary, as a hook and as a command-line tool.
#![allow(clippy::unwrap_used)]

mod cache;
mod cli;
mod conditions;
mod discovery;
mod docs;
mod enforcement;
#[cfg(unix)]
mod fault_injection;
mod file_operations;
mod files;
mod frontmatter;
mod git;
mod history;
mod hook;
mod hosts;
mod inline_programs;
mod interpreter;
mod invocations;
#[cfg(unix)]
mod launcher;
mod layers;
mod library;
mod limits;
mod lints;
mod packages;
mod powershell;
mod programs;
mod protection;
mod rule_files;
mod scripts;
mod shell;
mod stops;
mod support;
mod transcripts;
mod upgrade;
#[cfg(windows)]
mod windows;
