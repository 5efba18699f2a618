//! The benchmark's command line.

use std::path::PathBuf;

use anyhow::Result;

use crate::inputs;

/// Times whole processes against an empty static Rust program.
#[derive(clap::Parser)]
pub struct Options {
    /// A directory of rule files to use instead of the 35 built-in rules
    #[arg(long, value_name = "DIRECTORY")]
    rules: Option<PathBuf>,
    /// A JSON Lines file whose rows have a `command`, to use instead of the built-in commands
    #[arg(long, value_name = "FILE")]
    commands: Option<PathBuf>,
    /// The hookify binary to time, instead of a new release build
    #[arg(long, value_name = "FILE")]
    pub binary: Option<PathBuf>,
    /// Another hookify binary to time on the headline rows, in the same run
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Run only the groups whose title contains this text
    #[arg(long, default_value = "")]
    pub only: String,
    /// Multiply the sizes of the large inputs
    #[arg(long, default_value_t = 1)]
    pub scale: usize,
    /// Leave the projects and payloads in this directory, for a profiler
    #[arg(long, value_name = "DIRECTORY")]
    pub keep: Option<PathBuf>,
    /// Run a sample of the jobs once under this command, such as a profiler, instead of timing it
    #[arg(long, value_delimiter = ' ', allow_hyphen_values = true)]
    pub under: Vec<String>,
    /// Run this command, and print its peak memory
    #[arg(long, hide = true, num_args = 1.., allow_hyphen_values = true)]
    pub peak: Vec<String>,
    #[arg(long, hide = true)]
    bench: bool,
}

impl Options {
    /// Returns the rule files of the headline rows.
    pub fn load_rules(&self) -> Result<Vec<String>> {
        match &self.rules {
            Some(directory) => inputs::read_rules(directory),
            None => Ok(inputs::generate_regex_rules(35)),
        }
    }

    /// Returns the commands of the headline rows, in a seeded random order.
    pub fn load_commands(&self) -> Result<Vec<String>> {
        let mut commands = match &self.commands {
            Some(path) => inputs::read_commands(path)?,
            None => inputs::COMMANDS.iter().map(ToString::to_string).collect(),
        };
        fastrand::Rng::with_seed(3).shuffle(&mut commands);
        Ok(commands)
    }
}
