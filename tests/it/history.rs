//! Conditions on the earlier events of a session.

use serde_json::json;

use crate::support::*;

fn create_test_requiring_project() -> Project {
    create_blocking_project("stop", "commands_since_edit", "not_runs", "npm test")
}

#[track_caller]
fn assert_stop_outcome(project: &Project, expected_outcome: Outcome) {
    project.assert_outcome(expected_outcome, [create_stop_event("Done.")]);
}

#[test]
fn requires_successful_test_after_last_edit() {
    let project = create_test_requiring_project();
    assert_stop_outcome(&project, Notice);
    assert_stop_outcome(project.append_tool_call("ls"), Pass);
    assert_stop_outcome(
        project
            .append_tool_call("npm test")
            .append_tool_call(create_edit_call("a.js", "a", "b")),
        Block,
    );
    assert_stop_outcome(
        project.append_tool_call(create_bash_call("npm test").with_error("1 failing")),
        Block,
    );
    assert_stop_outcome(
        project.append_tool_call(
            create_bash_call("npm test")
                .with_error("no")
                .with_field("toolDenialKind", "permission-rule"),
        ),
        Block,
    );
    assert_stop_outcome(
        project.append_tool_call(
            create_bash_call("npm test")
                .with_field("toolUseResult", json!({"backgroundTaskId": "b1"})),
        ),
        Block,
    );
    assert_stop_outcome(project.append_tool_call("echo npm test"), Block);
    assert_stop_outcome(project.append_tool_call("cd web && npm test"), Pass);
    assert_stop_outcome(
        project.append_tool_call(
            create_edit_call("a.js", "a", "b").with_error("<tool_use_error>not found"),
        ),
        Pass,
    );
    assert_stop_outcome(
        project.append_tool_call("npm test && sed -i s/a/b/ a.js"),
        Block,
    );
    assert_stop_outcome(
        project.append_tool_call("sed -i s/a/b/ a.js && npm test"),
        Pass,
    );
}

#[test]
fn merges_subagent_calls_in_timestamp_order() {
    let project = create_test_requiring_project();
    let subagent_transcript_path = project
        .get_transcript_path()
        .with_extension("")
        .join("subagents/agent-a1.jsonl");
    assert_stop_outcome(
        project
            .append_tool_call("npm test")
            .append_tool_call_to(&subagent_transcript_path, create_write_call("a.js", "")),
        Block,
    );
    assert_stop_outcome(project.append_tool_call("npm test"), Pass);
}

#[test]
fn ignores_truncated_last_line() {
    let project = create_test_requiring_project();
    project
        .append_tool_call(create_write_call("a.js", ""))
        .append_text(
            &project.get_transcript_path(),
            r#"{"type":"assistant","message":{"content":[{"type":"tool_use""#,
        );
    assert_stop_outcome(&project, Block);
}

#[test]
fn transcript_excludes_injected_rows_and_denied_calls() {
    for (operator, pattern) in [
        ("not_contains", "pytest|npm test"),
        ("not_regex_match", r"NPM\s+test"),
    ] {
        let project = create_blocking_project("stop", "transcript", operator, pattern);
        let mut injected_row = project.create_transcript_row("user", json!("Run npm test."));
        injected_row["isMeta"] = true.into();
        project
            .append_transcript_row(injected_row)
            .append_transcript_row(
                json!({"type": "attachment", "attachment": {"content": "npm test"}}),
            );
        project.append_transcript_row(
            json!({"type": "api-request-blob", "message": {"role": "user", "content": "npm test"}}),
        );
        assert_stop_outcome(
            project.append_tool_call(
                create_bash_call("npm test")
                    .with_error("denied")
                    .with_field("toolDenialKind", "hook"),
            ),
            Block,
        );
        assert_stop_outcome(project.append_tool_call("npm test"), Pass);
    }
}

#[test]
fn counts_commands_chained_before_matched_invocation() {
    let conditions = format_condition("conditions", "edited_files", "glob", "src/**")
        + "  - field: commands_since_edit\n    operator: not_contains\n    pattern: lint";
    let project =
        Project::new().with_rule(&format!("runs: git commit\naction: block\n{conditions}"));
    let assert_commit_outcome = |commands: &[&str], expected_outcome| {
        project.append_pending_call();
        project.assert_outcome(expected_outcome, commands.iter().copied());
    };
    project.append_tool_call(create_write_call("README.md", ""));
    assert_commit_outcome(&["git commit"], Pass);
    project.append_tool_call(create_write_call("src/a.js", ""));
    assert_commit_outcome(
        &[
            "git commit",
            "lint; git commit",
            "lint || git commit",
            "git commit && lint",
        ],
        Block,
    );
    assert_commit_outcome(&["lint && git add . && git commit", "ls"], Pass);
    project.append_tool_call("lint");
    assert_commit_outcome(&["echo 1 > src/a.js; git commit"], Block);
    assert_commit_outcome(
        &[
            "git commit; echo 1 > src/a.js",
            "echo 1 > src/a.js; lint && git commit",
        ],
        Pass,
    );
}

#[test]
fn waits_for_transcript_flush_before_tool_call() {
    let project = create_blocking_project("bash", "commands_run", "not_runs", "lint");
    project.append_tool_call("ls");
    let mut child = project.create_command(&["PreToolUse"]).spawn().unwrap();
    std::io::Write::write_all(
        child.stdin.as_mut().unwrap(),
        project
            .build_payload(&create_bash_call("git commit"))
            .as_bytes(),
    )
    .unwrap();
    std::thread::sleep(std::time::Duration::from_millis(50));
    project.append_tool_call("lint").append_pending_call();
    HookResponse::parse("PreToolUse", &child.wait_with_output().unwrap()).assert_outcome(Pass);
}

#[test]
fn opens_transcript_only_if_other_conditions_hold() {
    let project = Project::new().with_rule(&format!(
        "runs: git commit\naction: block\n{}",
        format_condition("unless", "commands_run", "runs", "lint")
    ));
    std::fs::create_dir_all(project.get_transcript_path()).unwrap();
    project.send_event("ls").assert_outcome(Pass);
    project
        .send_event("git commit")
        .assert_outcome(Ask)
        .assert_user_text_contains("the transcript cannot be read");
}

#[test]
fn temporary_file_write_is_not_an_edit() {
    assert_stop_outcome(
        create_test_requiring_project()
            .append_tool_call(create_write_call("a.js", ""))
            .append_tool_call("npm test")
            .append_tool_call(create_write_call("/tmp/pr-body.md", "")),
        if cfg!(unix) { Pass } else { Block },
    );
}

#[test]
fn each_matched_invocation_has_its_own_history() {
    let project = Project::new().with_rule(&format!(
        "event: bash\npattern: git push\n{}",
        format_condition("unless", "commands_run", "runs", "lint")
    ));
    project.append_pending_call();
    project
        .assert_outcome(Pass, ["lint && git push && git push --tags"])
        .assert_outcome(Warn, ["lint && git push; git push --tags"]);
}

#[test]
fn regex_may_span_commands_and_messages() {
    for field in ["commands_run", "commands_since_edit", "transcript"] {
        let project = create_blocking_project(
            "stop",
            field,
            "not_regex_match",
            r"(?s)cargo fmt.*cargo test",
        );
        assert_stop_outcome(
            project
                .append_tool_call(create_write_call("a.rs", ""))
                .append_tool_call("cargo test")
                .append_tool_call("cargo fmt"),
            Block,
        );
        assert_stop_outcome(project.append_tool_call("cargo test"), Pass);
        assert_stop_outcome(
            project.append_tool_call(create_write_call("a.rs", "")),
            if field == "commands_since_edit" {
                Block
            } else {
                Pass
            },
        );
    }
}

#[test]
fn only_edit_in_scope_resets_commands_since_edit() {
    let project = Project::new().with_rule(&format!(
        "event: stop\naction: block\n{}{}",
        format_condition("conditions", "commands_since_edit", "not_runs", "go test"),
        format_condition("any", "edited_files", "glob", "\"*.go\"")
    ));
    project
        .append_tool_call(create_write_call("a.go", ""))
        .append_tool_call("go test ./...");
    assert_stop_outcome(
        project.append_tool_call(create_write_call("TODO.md", "")),
        Pass,
    );
    assert_stop_outcome(
        project.append_tool_call("go test && echo x >> TODO.md"),
        Pass,
    );
    assert_stop_outcome(project.append_tool_call("go test && echo x >> b.go"), Block);
}

#[test]
fn hidden_exit_status_is_decided_by_output() {
    let (failure, success) = (
        "Tests:       2 failed, 3 passed, 5 total",
        "Tests:       5 passed, 5 total",
    );
    for command in ["npm test | tail", "npm test; echo $?", "npm test || true"] {
        let project = create_test_requiring_project();
        project.append_tool_call(create_write_call("a.js", ""));
        assert_stop_outcome(
            project.append_tool_call(create_bash_call(command).with_output(failure)),
            Block,
        );
        assert_stop_outcome(
            project.append_tool_call(create_bash_call(command).with_output(success)),
            Pass,
        );
    }
    let project = create_test_requiring_project();
    project.append_tool_call(create_write_call("a.js", ""));
    let failed_prerequisite =
        create_bash_call("cd nosuch && npm test | tail").with_error("Exit code 1");
    assert_stop_outcome(project.append_tool_call(failed_prerequisite), Block);
    assert_stop_outcome(
        project.append_tool_call(create_bash_call("npm test").with_output(failure)),
        Pass,
    );
}

/// The fixtures are the output of each tool on a passing and on a failing project. Most tests in
/// them have "failed", "failing" or "failure" in their names.
#[test]
fn recognizes_failure_summary_in_real_output() {
    let paths: Vec<_> = glob::glob(&format!("{REPOSITORY}/tests/fixtures/tool-output/*.txt"))
        .unwrap()
        .flatten()
        .collect();
    assert_eq!(paths.len(), 70);
    for path in paths {
        let output = std::fs::read_to_string(&path).unwrap();
        let is_failure = path.to_string_lossy().ends_with(".fail.txt");
        let lines: Vec<_> = output.lines().collect();
        let tail = lines[lines.len().saturating_sub(30)..].join("\n");
        for text in [&output, &tail] {
            assert_eq!(
                hookify::engine::has_failure_summary(text),
                is_failure,
                "{path:?}"
            );
        }
    }
}

#[test]
fn recognizes_failure_summary_by_count_and_behind_prefix() {
    for (line, is_failure) in [
        (
            "Failed!  - Failed:     1, Passed:     4, Skipped:     0, Total:     5",
            true,
        ),
        (
            "Passed!  - Failed:     0, Passed:     5, Skipped:     0, Total:     5",
            false,
        ),
        ("web:test: Tests:       10 failed, 10 total", true),
        ("[test] --- FAIL: TestTotal (0.00s)", true),
        ("10 passed, 0 failed in 0.2s", false),
        ("==== 10 passed, 1 xfailed in 0.2s ====", false),
        ("Found 3 errors (3 fixed, 0 remaining).", false),
        ("2 failed, 7 passed", true),
        ("======== FAILURES ========", true),
        ("tests/test_cart.py::test_total FAILED   [ 50%]", true),
        ("tests/test_cart.py::test_total[2 failed] PASSED", false),
        ("2 failed logins are stored in sessions", false),
        ("apps/web test: Tests  2 failed (2)", true),
        ("Tests run: 4, Failures: 0, Errors: 2, Skipped: 0", true),
        ("Tests run: 4, Failures: 0, Errors: 0, Skipped: 0", false),
        ("cart.c:3:9: error: expected expression", true),
        ("2027-01-07 10:11:12: error: connection refused", false),
        ("2 errors, 0 warnings, 0 informations", true),
        ("0 errors, 2 warnings, 0 informations", false),
        ("1 doctest, 4 tests, 2 failures", true),
        ("1 doctest, 4 tests, 0 failures", false),
        ("bash: line 1: pytest: command not found", true),
    ] {
        assert_eq!(
            hookify::engine::has_failure_summary(line),
            is_failure,
            "{line}"
        );
    }
}

#[test]
fn mention_is_not_a_past_command() {
    let project = create_blocking_project("stop", "commands_run", "not_contains", "npm test");
    assert_stop_outcome(
        project.append_tool_call("git commit -m 'Fix npm test'"),
        Block,
    );
    assert_stop_outcome(project.append_tool_call("npm test"), Pass);
}

#[test]
fn spanning_regex_reports_history_beyond_its_window() {
    let project = create_blocking_project("stop", "transcript", "regex_match", r"first[\s\S]*last");
    let append_reply = |text: &str| {
        project.append_transcript_row(
            project.create_transcript_row("assistant", json!([{"type": "text", "text": text}])),
        );
    };
    append_reply("first");
    for _ in 0..5 {
        append_reply(&"x".repeat(1 << 20));
    }
    append_reply("last");
    project
        .send_event(create_stop_event("Done."))
        .assert_outcome(Notice)
        .assert_user_text_contains("4 MiB");
}

#[test]
fn background_job_counts_only_if_the_line_waits_for_it() {
    let project = create_test_requiring_project();
    project.append_tool_call(create_write_call("a.js", ""));
    for command in ["npm test &", "wait; nohup sh -c 'npm test' & echo started"] {
        assert_stop_outcome(project.append_tool_call(command), Block);
    }
    assert_stop_outcome(project.append_tool_call("npm test & tsc & wait"), Pass);
}

#[test]
fn output_decides_after_setup_commands_and_in_loops() {
    let create_failed_call =
        |command, output| create_bash_call(command).with_error(&format!("Exit code 1\n{output}"));
    let create_loop_call =
        |output| create_bash_call("for a in 1 2; do npm test $a; done").with_output(output);
    for (call, expected_outcome) in [
        (
            create_failed_call("cd web && npm test | tail; grep TODO a", "5 passing"),
            Pass,
        ),
        (
            create_failed_call(". bin/activate && npm test; grep TODO a", "5 passing"),
            Pass,
        ),
        (
            create_failed_call(
                ". bin/activate && npm test | tail",
                "bash: line 1: bin/activate: No such file or directory",
            ),
            Block,
        ),
        (
            create_failed_call("make && npm test | tail", "5 passing"),
            Block,
        ),
        (create_loop_call("1 failing\n5 passing"), Block),
        (create_loop_call("5 passing\n5 passing"), Pass),
    ] {
        let project = create_test_requiring_project();
        project.write_file("web/a.js", "");
        project.append_tool_call(create_write_call("web/a.js", ""));
        assert_stop_outcome(project.append_tool_call(call), expected_outcome);
    }
}
