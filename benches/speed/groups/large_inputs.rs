//! Calls with large texts, long command lines and many rules. `--scale` multiplies each size.

use anyhow::Result;
use serde_json::json;

use crate::fixture::Bench;
use crate::inputs::{self, format_condition, format_rule};
use crate::options::Options;
use crate::timing::Row;
use crate::transcript::TranscriptWriter;

/// Returns the rows for large payloads.
pub fn build_text_rows(bench: &Bench, options: &Options) -> Result<Vec<Row>> {
    let size = options.scale;
    let text = inputs::generate_code(size * 1_000_000, &mut fastrand::Rng::with_seed(2));
    let (fixture, library) = (
        bench.create_fixture(&options.load_rules()?)?,
        bench.create_library_fixture(None)?,
    );
    let mut rows = Vec::new();
    for (label, goal, fixture) in [
        ("35 rules", None, &fixture),
        ("the library", Some(12.0 * size as f64), &library),
    ] {
        let input = json!({"file_path": fixture.project.join("src/app.ts"), "content": text});
        let job = fixture.create_hook_job(
            "PreToolUse",
            json!({"tool_name": "Write", "tool_input": input}),
        )?;
        rows.push(Row::new(
            format!("{label}, a Write of {size} MB"),
            goal,
            job.require_complete_evaluation()?,
        ));
    }
    let result = json!({"tool_name": "Bash", "tool_input": {"command": "npm run build"}, "tool_response": {"stdout": text}});
    let jobs = fixture
        .create_hook_job("PostToolUse", result)?
        .require_complete_evaluation()?;
    rows.push(Row::new(
        format!("35 rules, {size} MB of output"),
        None,
        jobs,
    ));
    Ok(rows)
}

/// Returns the rows for long command lines and for many rules.
pub fn build_command_rows(bench: &Bench, options: &Options) -> Result<Vec<Row>> {
    let scale = options.scale;
    let repeat = |count: usize, separator: &str, format_item: &dyn Fn(usize) -> String| {
        (0..count)
            .map(format_item)
            .collect::<Vec<_>>()
            .join(separator)
    };
    let mut rows = Vec::new();

    let fixture = bench.create_fixture(&options.load_rules()?)?;
    let command = repeat(5000 * scale, " && ", &|index| {
        format!("touch out/{index}.txt")
    });
    let jobs = fixture
        .create_bash_job(&command)?
        .require_complete_evaluation()?;
    rows.push(Row::new(
        format!("a line of {} commands", 5000 * scale),
        None,
        jobs,
    ));

    let condition = format_condition("file_text", "contains", "@generated");
    let fixture = bench.create_fixture(&[format_rule(&format!(
        "event: file\naction: block\n{condition}"
    ))])?;
    fixture.write_file("app.log", &"a row of the log\n".repeat(60_000))?;
    let command = repeat(100 * scale, "; ", &|_| "echo row >> app.log".into());
    let jobs = fixture
        .create_bash_job(&command)?
        .require_complete_evaluation()?;
    rows.push(Row::new(
        format!("{} appends to a 1 MB file, file_text", 100 * scale),
        None,
        jobs,
    ));

    let condition = format_condition("commands_since_edit", "not_runs", "npm run lint");
    let fixture = bench.create_fixture(&[format_rule(&format!(
        "runs: git commit\naction: block\n{condition}"
    ))])?;
    let mut transcript = TranscriptWriter::new(&fixture)?;
    transcript.append_edit("src/app.ts")?;
    transcript.finish()?;
    for count in [30 * scale, 300 * scale] {
        let command = repeat(count, " && ", &|index| {
            format!("npm run lint && git commit -m {index}")
        });
        let jobs = fixture
            .create_bash_job(&command)?
            .require_complete_evaluation()?;
        rows.push(Row::new(
            format!("{count} times npm run lint && git commit"),
            None,
            jobs,
        ));
    }

    let fixture = bench.create_fixture(&[format_rule(
        "event: read, delete\npaths: .env\naction: block",
    )])?;
    let words = repeat(1000 * scale, " ", &|index| {
        format!("{index}{}", "{a,b}".repeat(10))
    });
    let jobs = fixture
        .create_bash_job(&format!("cat {words}"))?
        .require_output("exceeds the limit")?;
    rows.push(Row::new(
        format!("{} words of ten brace pairs", 1000 * scale),
        None,
        jobs,
    ));
    let directories = repeat(3000 * scale, " ", &|index| format!("dir{index}"));
    let names = repeat(3000 * scale, " -o ", &|index| {
        format!("-name 'file{index}.*'")
    });
    let job = fixture.create_bash_job(&format!("find {directories} {names} -delete"))?;
    rows.push(Row::new(
        format!("find with {} directories and names", 3000 * scale),
        None,
        [job],
    ));

    for (label, frontmatter) in [
        ("invalid", "pattern: (git\naction: block"),
        ("matching", "runs: git status"),
    ] {
        let fixture = bench.create_fixture(&vec![format_rule(frontmatter); 3500 * scale])?;
        let jobs = fixture
            .create_bash_job("git status")?
            .require_output("systemMessage")?;
        rows.push(Row::new(
            format!("{} {label} rules", 3500 * scale),
            None,
            jobs,
        ));
    }
    Ok(rows)
}
