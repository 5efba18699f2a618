//! What is timed, and the goals.

mod calls;
mod history;
mod large_inputs;
mod repositories;
mod subcommands;

use anyhow::Result;

use crate::fixture::Bench;
use crate::options::Options;
use crate::timing::Row;

type BuildRows = fn(&Bench, &Options) -> Result<Vec<Row>>;

/// The title of each group, and the function that sets up its rows.
pub const GROUPS: [(&str, BuildRows); 9] = [
    ("Bash calls", calls::build_headline_rows),
    ("Safety pack", calls::build_safety_rows),
    ("Events", calls::build_event_rows),
    ("Features", calls::build_feature_rows),
    ("Large texts", large_inputs::build_text_rows),
    ("Large commands", large_inputs::build_command_rows),
    ("Repositories", repositories::build_rows),
    ("History", history::build_rows),
    ("Subcommands", subcommands::build_rows),
];
