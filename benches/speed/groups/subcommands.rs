//! The command line.

use anyhow::Result;

use crate::fixture::Bench;
use crate::options::Options;
use crate::timing::Row;
use crate::transcript::{EditFrequency, TranscriptWriter};

const SUBCOMMANDS: [&[&str]; 7] = [
    &["list"],
    &["check"],
    &["check", "--upgrade"],
    &["test", "git push --force"],
    &["add"],
    &["log"],
    &["doctor"],
];

/// Returns a row for each subcommand.
pub fn build_rows(bench: &Bench, options: &Options) -> Result<Vec<Row>> {
    let (fixture, library) = (
        bench.create_fixture(&options.load_rules()?)?,
        bench.create_library_fixture(None)?,
    );
    let mut rows = Vec::new();
    for arguments in SUBCOMMANDS {
        rows.push(Row::new(
            arguments.join(" "),
            None,
            [fixture.create_cli_job(arguments)?],
        ));
    }
    let jobs = library
        .create_cli_job(&["check"])?
        .require_output("no problems")?;
    rows.push(Row::new("the library, check with its examples", None, jobs));
    let size = 200 * options.scale;
    for (label, fixture) in [("35 rules", fixture), ("the library", library)] {
        let mut transcript = TranscriptWriter::new(&fixture)?;
        transcript.append_turns(size * 1_000_000, EditFrequency::EveryTurn)?;
        transcript.finish()?;
        let job =
            fixture.create_cli_job(&["replay", &fixture.transcript_path.display().to_string()])?;
        rows.push(Row::new(
            format!("{label}, replay of {size} MB"),
            None,
            job.require_output("Replayed 1")?,
        ));
    }
    Ok(rows)
}
