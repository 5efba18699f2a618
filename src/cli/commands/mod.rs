//! One module for each subcommand, and the dispatch to them.

mod add;
mod check;
mod doctor;
mod enable_disable;
mod list;
mod log;
mod replay;
mod test;

use anyhow::Result;
use clap::CommandFactory;

use super::arguments::{Arguments, Command};
use super::exit_status::ExitStatus;
use super::output::OutputWriter;
use crate::system::Project;

/// Runs `command` in `project`. What it wrote to `output` is valid even if it returns an error.
pub fn run_command(
    command: &Command,
    project: &Project,
    output: &mut OutputWriter,
) -> Result<ExitStatus> {
    match command {
        Command::List => list::run_list(project, output),
        Command::Check(options) => check::run_check(options, project, output),
        Command::Test(options) => test::run_test(options, project, output),
        Command::Replay(options) => replay::run_replay(options, project, output),
        Command::Enable(operands) => {
            enable_disable::set_rules_enabled(operands, true, project, output)
        }
        Command::Disable(operands) => {
            enable_disable::set_rules_enabled(operands, false, project, output)
        }
        Command::Add(options) => add::run_add(options, project, output),
        Command::Log(options) => log::run_log(options, project, output),
        Command::Doctor => doctor::run_doctor(project, output),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Arguments::command(), "hookify", &mut script);
            output.write_verbatim(&String::from_utf8_lossy(&script));
            Ok(ExitStatus::Success)
        }
    }
}
