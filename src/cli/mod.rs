//! The command line: its arguments, its subcommands and their output. No subcommand changes the
//! hook's state.

mod arguments;
mod commands;
mod exit_status;
mod output;
mod rule_selection;
mod rule_writer;
mod worktrees;

use std::io::{self, Write};

use anyhow::Result;
use clap::{CommandFactory, Parser};

use crate::base::escape_control_characters;
use crate::host::registry;
use crate::system::{OsFileSystem, platform};
use arguments::{Arguments, describe_usage_error};
use exit_status::ExitStatus;
use output::{OutputWriter, ignore_broken_pipe};

/// Runs the subcommand that the process's arguments name, and returns the exit code.
///
/// The code is never 2. A misspelt event in a hook's settings ends up here, and a host reads 2 as a
/// decision to block.
pub fn run_cli() -> u8 {
    platform::ignore_write_signals();
    let result = match Arguments::try_parse() {
        Ok(arguments) => run_arguments(arguments),
        Err(error) if error.use_stderr() => Err(describe_usage_error(&error)),
        Err(help) => ignore_broken_pipe(help.print()).map(|()| ExitStatus::Success),
    };
    let status = result.unwrap_or_else(|error| {
        let message = format!("{error:#}");
        let _ = writeln!(
            io::stderr(),
            "hookify: {}",
            escape_control_characters(&message)
        );
        ExitStatus::Failure
    });
    status as u8
}

fn run_arguments(arguments: Arguments) -> Result<ExitStatus> {
    let Some(command) = arguments.command else {
        ignore_broken_pipe(Arguments::command().print_help())?;
        return Ok(ExitStatus::Failure);
    };
    let project = registry::discover_terminal_project(&OsFileSystem);
    let mut output = OutputWriter::new(arguments.json);
    let result = commands::run_command(&command, &project, &mut output);
    output.flush()?;
    result
}
