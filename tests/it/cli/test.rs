//! The `test` subcommand.

use crate::support::*;

#[test]
fn shows_verdict_text_and_match() {
    let project = Project::new()
        .with_rule("event: bash\npattern: rm\\s+-rf\naction: block")
        .with_rule("runs: make");
    let output = project
        .run_cli(&["test", "ls && rm -rf x"])
        .assert_exit_code(0)
        .assert_stdout_contains("Verdict: block")
        .assert_stdout_contains(MESSAGE);
    output
        .assert_stdout_contains("       ls && rm -rf x\n             ^^^^^^\n")
        .assert_stdout_contains("Nothing matched in: r2");
    project
        .run_cli(&["test", "git commit -m 'rm -rf x'"])
        .assert_stdout_contains("Verdict: pass")
        .assert_stdout_contains("set aside as a mention");
    project
        .run_cli(&["test", "ls", "--verbose"])
        .assert_stdout_contains("no   command runs make");
}

#[test]
fn verdict_equals_hook_for_every_event_kind() {
    let project = Project::new()
        .with_rule("pattern: prod\naction: block")
        .with_rule("paths: '*.sql'\nwhen: after");
    project.write_file(
        "call.json",
        project.build_payload(&create_bash_call("deploy prod")),
    );
    let cases: [(&[&str], &str); 10] = [
        (&["--write", "a.txt", "prod"], "block"),
        (&["--write", "a.txt"], "pass"),
        (&["--write", "a.sql", "--after"], "warn"),
        (&["--read", "prod/a"], "block"),
        (&["--prompt", "prod"], "warn"),
        (&["--stop", "prod"], "warn"),
        (&["--stop"], "pass"),
        (&["--tool", "mcp__a__b", "--set", "env=prod"], "block"),
        (&["--payload", "call.json"], "block"),
        (&["rm .claude/hookify.r1.local.md"], "ask"),
    ];
    for (arguments, expected_verdict) in cases {
        assert_eq!(
            project
                .run_cli(&[&["test", "--json"], arguments].concat())
                .parse_json()["verdict"],
            expected_verdict,
            "{arguments:?}"
        );
    }
}

#[test]
fn reads_fields_from_disk_unless_set() {
    let project = create_blocking_project("bash", "branch", "equals", "main");
    project
        .run_cli(&["test", "ls"])
        .assert_stdout_contains("Verdict: block");
    project
        .run_cli(&["test", "ls", "--set", "branch=topic"])
        .assert_stdout_contains("Verdict: pass");
    let project = create_blocking_project("stop", "commands_since_edit", "not_runs", "make");
    project
        .run_cli(&["test", "--stop", "--set", "edited_files=a.c"])
        .assert_stdout_contains("Verdict: block");
    project
        .append_tool_call(create_write_call("a.c", ""))
        .run_cli_with_stdin(
            &["test", "--payload", "-"],
            project.build_payload(&create_stop_event("")),
        )
        .assert_stdout_contains("Verdict: block");
}

#[test]
fn evaluates_draft_alone_and_reports_disabled_match() {
    let project = Project::new()
        .with_rule("runs: make\naction: block\nenabled: false")
        .with_file("draft.md", "---\nruns: make\n---\nDraft.");
    project
        .run_cli(&["test", "make"])
        .assert_stdout_contains("Verdict: pass")
        .assert_stdout_contains("would fire, but is switched off");
    project
        .run_cli(&["test", "--rule", "draft.md", "make"])
        .assert_stdout_contains("Verdict: warn")
        .assert_stdout_contains("Draft.");
    project
        .run_cli(&["test", "--rule", "r1", "make"])
        .assert_stdout_contains("Verdict: block");
    project
        .run_cli_with_stdin(&["test", "--rule", "-", "make"], "---\npattern: (\n---\n")
        .assert_exit_code(1)
        .assert_stdout_contains("--> draft:2:");
}

#[test]
fn reports_invalid_arguments() {
    let project = Project::new();
    project
        .run_cli(&["test", "git", "push"])
        .assert_error_contains("in quotes");
    project
        .run_cli(&["test", "ls", "--set", "brnach=a"])
        .assert_error_contains("`branch`");
    project.run_cli(&["test"]).assert_error_contains("COMMAND");
    project
        .run_cli(&["test", "--payload", "none.json"])
        .assert_error_contains("none.json cannot be read");
    project
        .run_cli(&["test", "ls", "--set", "branch"])
        .assert_error_contains("expected FIELD=VALUE");
}

#[test]
fn underlines_the_matching_commit_and_not_the_exempt_one() {
    let unless = format_condition("unless", "commands_run", "runs", "make lint");
    let project = Project::new().with_rule(&format!("runs: git commit\naction: block\n{unless}"));
    let command = "make lint && git commit -m a; git commit -m b";
    let output = project
        .run_cli(&["test", "--verbose", command])
        .assert_stdout_contains("Verdict: block");
    let caret_lines: Vec<_> = output
        .stdout
        .lines()
        .filter(|line| line.contains('^'))
        .collect();
    let expected_column = "       ".len() + command.rfind("git").unwrap();
    assert_eq!(caret_lines.len(), 1, "{}", output.stdout);
    assert_eq!(caret_lines[0].find('^'), Some(expected_column));
}

#[test]
#[cfg_attr(wine, ignore = "Wine has no git")]
fn set_accepts_the_fields_of_files_commits_and_sessions() {
    let cases: [(&str, &str, &str, &[&str]); 8] = [
        ("delete", "file_status", "modified", &["--delete", "a.txt"]),
        ("delete", "location", "outside", &["rm a.txt"]),
        ("file", "removed_text", "assert", &["--write", "a.txt", "x"]),
        ("bash", "commit_message", "wip", &["git commit"]),
        ("bash", "staged_files", ".env", &["git commit -m a"]),
        ("bash", "permission_mode", "plan", &["ls"]),
        ("bash", "agent_type", "reviewer", &["ls"]),
        (
            "subagent_stop",
            "agent_type",
            "reviewer",
            &["--subagent-stop", "Done."],
        ),
    ];
    for (event, field, value, arguments) in cases {
        let project =
            create_blocking_project(event, field, "contains", value).with_git_repository();
        let arguments = [&["test"], arguments].concat();
        project
            .run_cli(&arguments)
            .assert_stdout_contains("Verdict: pass");
        let assignment = format!("{field}={value}");
        project
            .run_cli(&[&arguments[..], &["--set", &assignment]].concat())
            .assert_stdout_contains("Verdict: block");
    }
}

#[test]
#[cfg_attr(wine, ignore = "Wine has no git")]
fn lists_the_files_that_git_would_discard() {
    let project = Project::new()
        .with_file("a.txt", "old")
        .with_file("b.txt", "old")
        .with_git_repository();
    project.write_file("a.txt", "new");
    project
        .run_cli(&["test", "git reset --hard"])
        .assert_stdout_contains("deletes a.txt")
        .assert_omits("b.txt");
}

#[test]
fn never_prints_the_value_of_an_environment_variable() {
    let project = Project::new()
        .with_rule("runs: cat")
        .with_rule("event: read\npaths: '**'")
        .with_env("TOKEN", Some("hunter2"));
    for command in [
        "cat $TOKEN",
        "echo $TOKEN > $TOKEN.txt",
        "cd $TOKEN && cat a",
        "cd data/$TOKEN/logs && cd .. && cat a",
        "env --chdir=./$TOKEN/b cat a",
    ] {
        for format_flag in ["--verbose", "--json"] {
            project
                .run_cli(&["test", format_flag, command])
                .assert_exit_code(0)
                .assert_omits("hunter2");
        }
    }
}
