//! Hook calls of ordinary size.

use anyhow::Result;
use serde_json::json;

use crate::fixture::{Bench, Fixture, find_program};
use crate::inputs::{self, COMMANDS, HEREDOC_COMMIT, format_condition, format_rule};
use crate::options::Options;
use crate::timing::{Job, Row};
use crate::transcript::{EditFrequency, TranscriptWriter};

/// The number of commands in a row of the headline.
const MAX_SAMPLE_SIZE: usize = 200;
/// How often a headline row with one command runs it in each round. That group has few rounds.
const REPETITION_COUNT: usize = 10;

/// Returns jobs for a sample of the commands that no rule matches, and of those that one does.
fn partition_commands(fixture: &Fixture, commands: &[String]) -> Result<(Vec<Job>, Vec<Job>)> {
    let mut transcript = TranscriptWriter::new(fixture)?;
    transcript.append_turns(1, EditFrequency::EveryTurn)?;
    transcript.finish()?;
    let (mut unmatched, mut matched) = (Vec::new(), Vec::new());
    for command in commands {
        let job = fixture.create_bash_job(command)?;
        let jobs = if job.capture_output()?.is_empty() {
            &mut unmatched
        } else {
            &mut matched
        };
        if jobs.len() < MAX_SAMPLE_SIZE {
            jobs.push(job);
        }
    }
    Ok((unmatched, matched))
}

/// Returns the rows of the headline, with the peer and the baseline on the same commands.
pub fn build_headline_rows(bench: &Bench, options: &Options) -> Result<Vec<Row>> {
    let (rules, commands) = (options.load_rules()?, options.load_commands()?);
    let few_commands = &commands[..commands.len().min(40)];
    let mut rows = build_rule_set_rows(bench, &rules, &commands)?;
    let replace_program = |jobs: &[Job], arguments: &[&str]| -> Vec<Job> {
        let arguments: Vec<_> = arguments.iter().map(ToString::to_string).collect();
        jobs.iter()
            .map(|job| Job {
                arguments: arguments.clone(),
                ..job.clone()
            })
            .collect()
    };
    if let Some(path) = &options.baseline {
        let baseline = bench.install_program(path, "baseline")?;
        for row in build_rule_set_rows(bench, &rules, &commands)? {
            let jobs = replace_program(&row.jobs, &[&baseline, "PreToolUse"]);
            rows.push(Row::new(format!("baseline: {}", row.label), None, jobs));
        }
    }
    let mut fixture = bench.create_fixture(&rules)?;
    fixture
        .environment
        .push(("HOOKIFY_NO_CACHE".into(), "1".into()));
    let uncached_jobs = partition_commands(&fixture, few_commands)?.0;
    match find_program("rippy") {
        Some(path) => {
            let rippy = bench.install_program(&path, "rippy")?;
            rows.push(Row::new(
                "rippy",
                None,
                replace_program(&uncached_jobs, &[&rippy, "--mode", "claude"]),
            ));
        }
        None => eprintln!("rippy is not on the PATH; `cargo install rippy-cli` adds its row"),
    }
    rows.push(Row::new(
        format!("{} rules, HOOKIFY_NO_CACHE=1", rules.len()),
        None,
        uncached_jobs,
    ));
    let library = bench.create_library_fixture(None)?;
    let job = library.create_bash_job("cd web && npm run build")?;
    let [job] = job.require_complete_evaluation()?;
    rows.push(Row::new(
        "the library, cd web && npm run build",
        1.6,
        vec![job; REPETITION_COUNT],
    ));
    Ok(rows)
}

fn build_rule_set_rows(bench: &Bench, rules: &[String], commands: &[String]) -> Result<Vec<Row>> {
    let few_commands = &commands[..commands.len().min(40)];
    let count = rules.len();
    let fixture = bench.create_fixture(rules)?;
    let (unmatched, matched) = partition_commands(&fixture, commands)?;
    let heredoc_jobs = fixture
        .create_bash_job(HEREDOC_COMMIT)?
        .require_complete_evaluation()?;
    let many_rules: Vec<_> = rules.iter().cycle().take(10 * count).cloned().collect();
    let many_rule_jobs = partition_commands(&bench.create_fixture(&many_rules)?, few_commands)?.0;
    Ok(vec![
        Row::new(
            "no rules",
            1.1,
            partition_commands(&bench.create_fixture(&[])?, few_commands)?.0,
        ),
        Row::new(format!("{count} rules, no match"), 1.4, unmatched),
        Row::new(format!("{count} rules, a match"), 1.7, matched),
        Row::new(
            format!("{count} rules, a 15-line heredoc commit"),
            2.2,
            vec![heredoc_jobs[0].clone(); REPETITION_COUNT],
        ),
        Row::new(
            format!("{} rules, no match", 10 * count),
            3.0,
            many_rule_jobs,
        ),
    ])
}

/// Returns one row with the safety pack on every command.
pub fn build_safety_rows(bench: &Bench, options: &Options) -> Result<Vec<Row>> {
    let fixture = bench.create_library_fixture(Some("safety"))?;
    fixture.write_file(
        "package.json",
        r#"{"scripts": {"build": "tsc", "test": "vitest run"}}"#,
    )?;
    fixture.run_git(&["add", "package.json"])?;
    fixture.run_git(&["commit", "--quiet", "--message=Start"])?;
    let mut transcript = TranscriptWriter::new(&fixture)?;
    transcript.append_turns(100_000, EditFrequency::EveryTurn)?;
    transcript.finish()?;
    let commands = options.load_commands()?;
    let jobs: Result<Vec<_>> = commands
        .iter()
        .map(|command| fixture.create_bash_job(command))
        .collect();
    Ok(vec![Row::new("the safety pack, every command", 1.5, jobs?)])
}

/// Returns a row for each event other than a Bash call.
pub fn build_event_rows(bench: &Bench, options: &Options) -> Result<Vec<Row>> {
    let fixture = bench.create_fixture(&options.load_rules()?)?;
    let mut transcript = TranscriptWriter::new(&fixture)?;
    transcript.append_turns(100_000, EditFrequency::EveryTurn)?;
    transcript.finish()?;
    let path = fixture.project.join("src/app.ts");
    let text = inputs::generate_code(2000, &mut fastrand::Rng::with_seed(1));
    let create_call = |name, input| json!({"tool_name": name, "tool_input": input});
    let create_result = |key: &str, output| json!({"tool_name": "Bash", "tool_input": {"command": "npm run build"}, key: output});
    let events = [
        (
            "PreToolUse",
            ": Write of 2 kB",
            create_call("Write", json!({"file_path": path, "content": text})),
        ),
        (
            "PreToolUse",
            ": Edit",
            create_call(
                "Edit",
                json!({"file_path": path, "old_string": "a = 1", "new_string": "a = 2"}),
            ),
        ),
        (
            "PreToolUse",
            ": Read",
            create_call("Read", json!({"file_path": path})),
        ),
        (
            "PreToolUse",
            ": an MCP tool",
            create_call("mcp__tracker__search", json!({"query": "open bugs"})),
        ),
        (
            "PostToolUse",
            "",
            create_result("tool_response", json!({"stdout": text, "stderr": ""})),
        ),
        (
            "PostToolUseFailure",
            "",
            create_result("error", json!("Exit code 1")),
        ),
        (
            "Stop",
            "",
            json!({"last_assistant_message": "The importer is fixed.", "stop_hook_active": false}),
        ),
        (
            "UserPromptSubmit",
            "",
            json!({"prompt": "Please fix the failing test in the importer."}),
        ),
    ];
    let mut rows = Vec::new();
    for (event, detail, payload) in events {
        let jobs = fixture
            .create_hook_job(event, payload)?
            .require_complete_evaluation()?;
        rows.push(Row::new(format!("{event}{detail}"), None, jobs));
    }
    Ok(rows)
}

/// Returns a row for each feature of the shell analysis, with one rule that matches through it.
pub fn build_feature_rows(bench: &Bench, _: &Options) -> Result<Vec<Row>> {
    let with_condition = |keys: &str, field, pattern| {
        format!(
            "{keys}\n{}",
            format_condition(field, "regex_match", pattern)
        )
    };
    let force_push = String::from("runs: git push --force");
    let features = [
        (
            "runs, behind a wrapper",
            force_push.clone(),
            "mise exec -- git push -f",
        ),
        (
            "variables and a loop",
            "event: read\npaths: .env".into(),
            "for f in a.txt .env; do cat \"$f\"; done",
        ),
        (
            "an inline program",
            force_push.clone(),
            "python3 -c \"import os; os.system('git push -f')\"",
        ),
        (
            "follow_scripts",
            format!("{force_push}\nfollow_scripts: true"),
            "npm run ship",
        ),
        (
            "branch",
            with_condition("runs: git commit", "branch", "^main$"),
            "git switch -c main && git commit -m Fix",
        ),
        (
            "commit_message",
            with_condition("runs: git commit", "commit_message", "importer"),
            HEREDOC_COMMIT,
        ),
        (
            "location",
            with_condition("event: delete", "location", "outside"),
            "rm -rf ~/Documents",
        ),
        (
            "file_status",
            with_condition("event: delete", "file_status", "untracked"),
            "rm package.json",
        ),
        (
            "staged_files",
            with_condition("runs: git commit", "staged_files", "json$"),
            "git add . && git commit -m Fix",
        ),
    ];
    let mut rows = Vec::new();
    for (label, frontmatter, command) in features {
        let fixture =
            bench.create_fixture(&[format_rule(&format!("action: block\n{frontmatter}"))])?;
        fixture.write_file(
            "package.json",
            r#"{"scripts": {"ship": "tsc && git push -f"}}"#,
        )?;
        rows.push(Row::new(
            label,
            None,
            fixture.create_bash_job(command)?.require_output("deny")?,
        ));
    }
    let fixture = bench.create_fixture(&[format_rule(&format!("action: block\n{force_push}"))])?;
    let call = json!({"tool_name": "PowerShell", "tool_input": {"command": "cd web; git push -f"}});
    rows.push(Row::new(
        "PowerShell",
        None,
        fixture
            .create_hook_job("PreToolUse", call)?
            .require_output("deny")?,
    ));
    rows.push(Row::new(
        "one enforcing rule, no match",
        None,
        [fixture.create_bash_job(COMMANDS[0])?],
    ));
    Ok(rows)
}
