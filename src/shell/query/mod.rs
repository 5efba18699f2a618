//! The questions that conditions ask about an analyzed command line. Each submodule adds methods
//! to [`ShellAnalysis`](super::ShellAnalysis), and computes nothing until it is asked.

mod command_pattern;
mod locations;
mod mentions;
mod variants;
mod views;

pub use command_pattern::CommandPattern;
pub use views::View;
