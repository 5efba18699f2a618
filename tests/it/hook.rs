//! The hook protocol: the decision and the messages for each event.

use std::io::Write;

use serde_json::json;

use crate::support::*;

#[test]
fn block_sends_reason_to_agent_and_user_without_input() {
    let project = Project::new().with_rule("event: bash\npattern: rm\\s+-rf\naction: block");
    let expected_text = format!("[r1]\n{MESSAGE}");
    project
        .send_event("rm -rf hunter2")
        .assert_outcome(Block)
        .assert_agent_text_contains(&expected_text)
        .assert_user_text_contains(&expected_text)
        .assert_omits("hunter2");
    project.assert_outcome(
        Pass,
        [
            create_bash_call("ls"),
            create_bash_call("rm -rf x").with_output(""),
            create_write_call("a", "rm -rf x"),
        ],
    );
}

#[test]
fn message_of_a_denied_edit_is_displayed_once() {
    let project = Project::new().with_rule("event: file\npattern: TODO\naction: block");
    // The client displays the whole reason of these calls.
    for call in [
        create_write_call("a.txt", "TODO"),
        create_edit_call("a.txt", "old", "TODO"),
    ] {
        let response = project.send_event(call).assert_outcome(Block);
        assert_eq!(
            response.assert_agent_text_contains(MESSAGE).json["systemMessage"],
            "[hookify]\n.claude/hookify.r1.local.md blocked this call."
        );
    }
    // It collapses these.
    for call in [
        create_bash_call("echo TODO > a.txt"),
        create_write_call("a.txt", "TODO").with_field("agent_id", "agent-1"),
        create_write_call(&project.get_path_text("~/.claude/memory/a.md"), "TODO"),
    ] {
        project
            .send_event(call)
            .assert_outcome(Block)
            .assert_user_text_contains(MESSAGE);
    }
}

#[test]
fn shared_evaluation_error_is_reported_once() {
    let command = format!("{}ls{}", "echo $(".repeat(100), ")".repeat(100));
    let response = Project::new()
        .with_rule("runs: make\naction: ask")
        .with_rule("runs: dd\naction: block")
        .send_event(command.as_str())
        .assert_outcome(Ask)
        .assert_user_text_contains("2 rules could not be checked")
        .assert_user_text_contains(
            "\n- r2 (.claude/hookify.r2.local.md)\n- r1 (.claude/hookify.r1.local.md)",
        );
    assert_eq!(
        response.user_text.matches("could not be checked").count(),
        1
    );
}

#[test]
fn warning_adds_context_without_permission_decision() {
    Project::new()
        .with_rule("runs: make")
        .send_event("make")
        .assert_outcome(Warn)
        .assert_agent_text_contains(MESSAGE)
        .assert_omits("permissionDecision");
}

#[test]
fn ask_sends_reason_to_user_and_agent() {
    let response = Project::new()
        .with_rule("runs: make\naction: ask")
        .send_event("make")
        .assert_outcome(Ask)
        .assert_agent_text_contains(MESSAGE);
    assert_eq!(
        response.json["hookSpecificOutput"]["permissionDecisionReason"],
        format!("[r1]\n{MESSAGE}")
    );
}

#[test]
fn strongest_action_decides_and_user_rules_come_first() {
    let project = Project::new()
        .with_rule_and_message("runs: make", "One.")
        .with_rule_and_message("runs: make\naction: block", "Two.")
        .with_file(
            "~/.claude/hookify.z.local.md",
            "---\nruns: make\naction: deny\n---\nMine.",
        );
    project
        .send_event("make")
        .assert_outcome(Block)
        .assert_agent_text_contains("[z]\nMine.\n\n[r2]\nTwo.")
        .assert_agent_text_contains("[r1]\nOne.");
}

#[test]
fn truncates_long_messages_and_keeps_every_name() {
    let long_text = "🙂".repeat(6000);
    let mut project = Project::new();
    for _ in 0..4 {
        project = project.with_rule_and_message("runs: make\naction: block", &long_text);
    }
    let response = project
        .send_event("make")
        .assert_agent_text_contains("[r1]")
        .assert_agent_text_contains("[r4]\n🙂");
    assert!((9_900..=10_000).contains(&response.user_text.encode_utf16().count()));
}

#[test]
fn blocked_prompt_names_rule_file_and_is_not_echoed() {
    let project = Project::new().with_rule("event: prompt\npattern: sk-\\w+\naction: block");
    let response = project
        .send_event(create_prompt_event("use sk-hunter2"))
        .assert_outcome(Block)
        .assert_omits("hunter2");
    let reason = response.json["reason"].as_str().unwrap();
    assert!(
        reason.contains("hookify.r1.local.md") && !reason.contains("warn"),
        "{reason}"
    );
    let skipped_prompts = [
        "/hookify never say sk-x",
        "/hookify:add sk-x",
        "<task-notification>sk-x</task-notification>",
    ];
    project
        .assert_outcome(Pass, skipped_prompts.map(create_prompt_event))
        .assert_outcome(Block, [create_prompt_event("/hookifyish sk-x")]);
}

#[test]
fn ask_only_warns_on_prompts_and_stops() {
    let project = Project::new().with_rule("event: prompt, stop\npattern: ship\naction: ask");
    project
        .send_event(create_prompt_event("ship it"))
        .assert_outcome(Warn)
        .assert_agent_text_contains(MESSAGE);
    assert_eq!(
        project
            .send_event(create_stop_event("We ship."))
            .assert_outcome(Warn)
            .agent_text,
        ""
    );
}

#[test]
fn every_action_is_context_after_tool_call() {
    let output_rule = format!(
        "event: bash\naction: block\n{}",
        format_condition("conditions", "tool_output", "contains", "EADDRINUSE")
    );
    let project = Project::new()
        .with_rule(&output_rule)
        .with_rule("paths: '*.prisma'\nwhen: after");
    project
        .send_event(create_bash_call("npm start").with_error("listen EADDRINUSE"))
        .assert_outcome(Warn)
        .assert_agent_text_contains(MESSAGE);
    project.assert_outcome(
        Warn,
        [
            create_bash_call("npm start").with_output("EADDRINUSE"),
            create_edit_call("db/a.prisma", "a", "b").with_output(""),
        ],
    );
    project.assert_outcome(
        Pass,
        [
            create_bash_call("echo EADDRINUSE"),
            create_bash_call("npm start").with_output("ready"),
            create_edit_call("db/a.prisma", "a", "b"),
        ],
    );
}

#[test]
fn once_is_per_session_and_subagent_and_does_not_limit_block() {
    let project = Project::new()
        .with_rule("runs: make\nwarn_once: true")
        .with_rule("runs: rm\nonce: true\naction: block");
    let calls = [
        create_bash_call("make"),
        create_bash_call("make").with_field("agent_id", "a1"),
        create_bash_call("make").with_field("session_id", "other"),
    ];
    assert_eq!(
        calls.clone().map(|call| project.send_event(call).outcome),
        [Warn; 3]
    );
    assert_eq!(
        calls.map(|call| project.send_event(call).outcome),
        [Pass; 3]
    );
    assert_eq!(
        [(); 2].map(|()| project.send_event("rm x").outcome),
        [Block; 2]
    );
}

#[test]
fn reports_invalid_rule_once_and_evaluates_other_rules() {
    let project = Project::new()
        .with_rule("event: bash\npattern: rm (-rf")
        .with_rule("runs: rm\naction: block")
        .with_warm_cache();
    let set_new_session = |call: HookEvent| call.with_field("session_id", "new");
    assert_eq!(
        project
            .send_event(set_new_session(create_stop_event("Done.")))
            .assert_outcome(Notice)
            .assert_user_text_contains("r1.local.md:3:")
            .agent_text,
        ""
    );
    project
        .send_event(set_new_session(create_bash_call("rm x")))
        .assert_outcome(Block)
        .assert_agent_text_contains("r1.local.md:3:")
        .assert_agent_text_contains("Fix:");
    project
        .send_event(set_new_session(create_bash_call("ls")))
        .assert_outcome(Pass);
}

#[test]
fn event_names_ignore_case_and_separators() {
    let project = Project::new().with_rule("runs: rm\naction: block");
    for name in ["pretooluse", "pre-tool-use", "PRE_TOOL_USE"] {
        project
            .run_cli_with_stdin(&[name], project.build_payload(&create_bash_call("rm x")))
            .assert_exit_code(0)
            .assert_stdout_contains("deny");
    }
}

#[test]
fn invalid_input_exits_with_one_line_error() {
    let project = Project::new();
    let long_text = format!(r#"{{"a": "{}", "b": hunter2}}"#, "x".repeat(9000));
    for payload in [
        "",
        "hunter2",
        "[1]",
        "\"hunter2\"",
        r#"{"a": hunter2}"#,
        r#"{"a": "hunter2"#,
        &long_text,
    ] {
        let output = project
            .run_cli_with_stdin(&["PreToolUse"], payload)
            .assert_error_contains("not a JSON object");
        assert!(output.stdout.is_empty() && !output.stderr.contains("hunter2"));
    }
    project
        .run_cli(&["PreTooluze"])
        .assert_error_contains("PreToolUse");
    project
        .run_cli(&["Stop", "now"])
        .assert_error_contains("no arguments");
    project
        .run_cli(&["--nonsense"])
        .assert_error_contains("--nonsense");
}

#[test]
fn accepts_unknown_keys_tools_and_value_types() {
    let project = Project::new().with_rule("pattern: secret\naction: block");
    project.assert_outcome(
        Pass,
        [
            create_tool_call("Novel", json!(null)),
            create_tool_call("Bash", json!("text")),
            create_bash_call("ls").with_field("novel", json!([{}])),
        ],
    );
    project
        .run_cli_with_stdin(&["PreToolUse"], "\u{feff} {} trailing")
        .assert_exit_code(0);
}

#[test]
fn responds_before_standard_input_closes() {
    let project = Project::new().with_rule("runs: rm\naction: block");
    let mut child = project.create_command(&["PreToolUse"]).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    stdin
        .write_all(
            project
                .build_payload(&create_bash_call(r#"rm "}\" {""#))
                .as_bytes(),
        )
        .unwrap();
    HookResponse::parse("PreToolUse", &child.wait_with_output().unwrap()).assert_outcome(Block);
}

#[test]
fn state_files_contain_no_user_text() {
    let project = Project::new()
        .with_rule("pattern: hunter\\d\nonce: true")
        .with_rule("event: stop\npattern: .*\naction: block");
    for call in [
        create_bash_call("echo hunter2"),
        create_prompt_event("hunter2"),
        create_write_call("hunter2", "hunter2"),
        create_stop_event("hunter2"),
    ] {
        project.send_event(call);
    }
    assert!(project.list_state_files().len() >= 3);
    for file in project.list_state_files() {
        assert!(
            !String::from_utf8_lossy(&std::fs::read(&file).unwrap()).contains("hunter2"),
            "{file:?}"
        );
        #[cfg(unix)]
        assert_eq!(
            std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o77,
            0,
            "{file:?}"
        );
    }
}

#[test]
fn removes_expired_session_files() {
    let project = Project::new().with_rule("runs: make\nonce: true");
    project.send_event("make").assert_outcome(Warn);
    for file in project.list_state_files() {
        let file = std::fs::File::options().write(true).open(file).unwrap();
        file.set_modified(std::time::SystemTime::now() - std::time::Duration::from_hours(24 * 15))
            .unwrap();
    }
    project.send_event(create_bash_call("make").with_field("session_id", "later"));
    project.send_event("make").assert_outcome(Warn);
}

#[test]
fn blocked_prompt_suggests_warning_unless_rule_is_about_secrets() {
    Project::new()
        .with_rule("event: prompt\npattern: deploy\naction: block")
        .send_event(create_prompt_event("deploy it"))
        .assert_user_text_contains("`action: warn`")
        .assert_omits("systemMessage");
}

#[test]
fn compaction_resets_once_and_reports() {
    let project = Project::new()
        .with_rule("runs: make\nonce: true")
        .with_rule("pattern: (");
    for (source, is_reset) in [("startup", true), ("resume", false), ("compact", true)] {
        project.send_event(create_session_start_event().with_field("source", source));
        let text = project.send_event("make").agent_text;
        assert_eq!(text.contains("[r1]"), is_reset, "{source}: {text}");
        assert_eq!(text.contains("r2.local.md"), is_reset, "{source}: {text}");
    }
}

#[test]
fn response_names_followed_script() {
    Project::new()
        .with_rule("runs: git push -f\naction: block\nfollow_scripts: true")
        .with_file("package.json", r#"{"scripts": {"ship": "git push -f"}}"#)
        .send_event("npm run ship")
        .assert_outcome(Block)
        .assert_agent_text_contains("package.json (ship)");
}

#[test]
fn text_is_bounded_with_thousands_of_rules() {
    let project = Project::new();
    for index in 0..1500 {
        let get_path = |prefix| format!(".claude/hookify/{prefix}{index}.md");
        project.write_file(&get_path("invalid"), "---\npattern: (\n---\n");
        project.write_file(&get_path("match"), "---\nruns: make\n---\nA warning.");
    }
    project.write_file(
        ".claude/hookify/z.md",
        "---\nruns: make\naction: block\n---\nNo.",
    );
    project
        .send_event("ls")
        .assert_user_text_contains("1480 more rule files");
    project.send_event("ls").assert_outcome(Pass);
    let response = project
        .send_event("make")
        .assert_outcome(Block)
        .assert_user_text_contains("[z]");
    assert!(response.user_text.chars().count() <= 10_000);
}

#[test]
fn log_is_rotated_when_full() {
    let project = Project::new().with_rule("runs: make");
    project.send_event("make");
    let files = project.list_state_files();
    let log_path = files
        .iter()
        .find(|path| path.ends_with("log.jsonl"))
        .unwrap();
    project.append_text(log_path, &"\n".repeat(256 << 10));
    for _ in 0..2 {
        project.send_event("make");
    }
    assert!(log_path.metadata().unwrap().len() < 1024);
    assert_eq!(
        project.run_cli(&["list", "--json"]).parse_json()[0]["fired"],
        3
    );
}

#[test]
fn launcher_notice_reaches_user() {
    Project::new()
        .with_env("HOOKIFY_BUILT", Some("Built in 60 s."))
        .send_event(create_prompt_event("Hello."))
        .assert_user_text_contains("Built in 60 s.");
}
