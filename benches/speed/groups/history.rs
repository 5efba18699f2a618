//! Stops whose rules read a long conversation.

use anyhow::Result;
use serde_json::json;

use crate::fixture::{Bench, Fixture};
use crate::inputs::{format_condition, format_rule};
use crate::options::Options;
use crate::timing::{Job, Row};
use crate::transcript::{EditFrequency, TranscriptWriter};

fn create_stop_fixture<'a>(
    bench: &'a Bench,
    field: &str,
    operator: &str,
    pattern: &str,
) -> Result<Fixture<'a>> {
    bench.create_fixture(&[format_rule(&format!(
        "event: stop\n{}",
        format_condition(field, operator, pattern)
    ))])
}

fn create_stop_job(fixture: &Fixture) -> Result<[Job; 1]> {
    let job = fixture.create_hook_job("Stop", json!({"last_assistant_message": "Done."}))?;
    job.require_output("Use the alternative.")
}

/// Returns the rows for each history field, and for past wildcards.
pub fn build_rows(bench: &Bench, options: &Options) -> Result<Vec<Row>> {
    let size = 50 * options.scale;
    let conditions = [
        (
            "transcript",
            "not_contains",
            "npm test|pytest|cargo test",
            EditFrequency::EveryTurn,
        ),
        (
            "transcript",
            "not_regex_match",
            r"(npm|cargo)\s+test|pytest",
            EditFrequency::EveryTurn,
        ),
        (
            "commands_since_edit",
            "not_runs",
            "npm test",
            EditFrequency::EveryTurn,
        ),
        (
            "commands_since_edit",
            "not_runs",
            "npm test",
            EditFrequency::FirstTurn,
        ),
    ];
    let mut rows = Vec::new();
    for (field, operator, pattern, edits) in conditions {
        let fixture = create_stop_fixture(bench, field, operator, pattern)?;
        let mut transcript = TranscriptWriter::new(&fixture)?;
        transcript.append_turns(size * 1_000_000, edits)?;
        transcript.finish()?;
        let detail = if edits == EditFrequency::FirstTurn {
            ", one early edit"
        } else {
            ""
        };
        let label = format!("{size} MB, {field} {operator}{detail}");
        rows.push(Row::new(
            label,
            40.0 * options.scale as f64,
            create_stop_job(&fixture)?,
        ));
    }
    let fixture = create_stop_fixture(bench, "commands_since_edit", "not_runs", "npm test")?;
    for index in 0..10_000 {
        fixture.write_file(&format!("src/module{}/file{index}.ts", index / 100), "")?;
    }
    let mut transcript = TranscriptWriter::new(&fixture)?;
    transcript.append_edit("src/app.ts")?;
    for index in 0..60 * options.scale {
        transcript.append_call(
            "Bash",
            json!({"command": format!("grep -n name{index} src/*/*.ts")}),
            500,
        )?;
    }
    transcript.finish()?;
    let label = format!("{} past wildcards over 10,000 files", 60 * options.scale);
    rows.push(Row::new(
        label,
        20.0 * options.scale as f64,
        create_stop_job(&fixture)?,
    ));
    Ok(rows)
}
