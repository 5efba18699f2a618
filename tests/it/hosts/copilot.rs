//! Copilot CLI's payloads, responses, transcripts and settings.

use serde_json::{Value, json};

use super::session::{Session, create_tests_before_stop_project, format_rows, list_findings};
use crate::support::*;

const TIMESTAMP: &str = "2026-01-01T00:00:00.000Z";

fn start_session(project: &Project) -> Session<'_> {
    let common_keys = json!({"timestamp": TIMESTAMP});
    Session {
        project,
        common_keys,
    }
}

fn create_row(row_type: &str, data: Value) -> Value {
    json!({"type": row_type, "data": data, "timestamp": TIMESTAMP})
}

fn create_call_rows(tool_name: &str, arguments: Value, mut result: Value) -> Vec<Value> {
    let request = json!({"toolCallId": "c1", "toolName": tool_name, "arguments": arguments});
    result["toolCallId"] = "c1".into();
    vec![
        create_row("tool.execution_start", request),
        create_row("tool.execution_complete", result),
    ]
}

/// Writes `rows` as the transcript of a new session, and returns the response to its stop.
fn send_stop(project: &Project, rows: &[Value]) -> Value {
    let session_id = fastrand::u64(..).to_string();
    let first_row = create_row(
        "session.start",
        json!({"context": {"cwd": project.directory}}),
    );
    let rows = [&[first_row], rows, &[create_row("hook.start", json!({}))]].concat();
    project.write_file(
        &format!("~/.copilot/session-state/{session_id}/events.jsonl"),
        format_rows(&rows),
    );
    start_session(project).send_event("Stop", json!({"session_id": session_id}))
}

#[test]
fn tools_map_to_operations() {
    let project = Project::new()
        .with_rule("event: file\npattern: debugger\naction: block")
        .with_rule("event: read\npaths: .env\naction: block")
        .with_rule("tool_matcher: mcp__my-db__run-query\npattern: drop\naction: block")
        .with_file(
            "~/.copilot/mcp-config.json",
            r#"{"mcpServers": {"my-db": {}}}"#,
        );
    let get_denial =
        |tool_name, input| start_session(&project).get_denial("PreToolUse", tool_name, input);
    for (tool_name, input) in [
        ("Write", json!({"path": "a.js", "file_text": "debugger"})),
        (
            "Edit",
            json!({"path": "a.js", "old_str": "x", "new_str": "debugger"}),
        ),
        (
            "Edit",
            json!("*** Begin Patch\n*** Add File: a.js\n+debugger\n*** End Patch\n"),
        ),
        ("Read", json!({"path": ".env"})),
        ("Grep", json!({"pattern": "KEY", "paths": ["src", ".env"]})),
        (
            "Grep",
            json!({"pattern": "KEY", "paths": ".", "glob": ".env"}),
        ),
        ("my-db-run-query", json!({"sql": "drop table a"})),
    ] {
        assert!(
            get_denial(tool_name, input).is_some_and(|reason| reason.contains(MESSAGE)),
            "{tool_name}"
        );
    }
    assert_eq!(
        get_denial(
            "Edit",
            json!({"path": "a.js", "old_str": "debugger", "new_str": ""})
        ),
        None
    );
    assert!(
        get_denial("Write", json!({"target": "a.js"}))
            .unwrap()
            .contains("not recognized")
    );
}

#[test]
fn warning_is_a_progress_line_and_top_level_context() {
    let project = create_blocking_project("bash", "tool_output", "contains", "EADDRINUSE");
    let keys = json!({
        "tool_name": "Bash", "tool_input": {"command": "serve"},
        "tool_result": {"text_result_for_llm": "EADDRINUSE"},
    });
    let lines = start_session(&project).send_for_lines("PostToolUse", keys);
    let expected = format!("[r1]\n{MESSAGE}");
    assert_eq!(lines[0], json!({"type": "progress", "message": expected}));
    assert_eq!(lines[1]["additionalContext"], expected);
}

#[test]
fn stop_reason_and_subagent_task_are_not_prompts() {
    let project =
        Project::new().with_rule("event: stop, prompt\npattern: alternative\naction: block");
    let reply = create_row("assistant.message", json!({"content": "An alternative."}));
    let reason = &send_stop(&project, &[reply])["reason"];
    let session = start_session(&project);
    assert!(reason.as_str().unwrap().contains(MESSAGE));
    assert!(
        session
            .send_event("UserPromptSubmit", json!({"prompt": reason}))
            .is_null()
    );
    assert!(
        session
            .send_event(
                "UserPromptSubmit",
                json!({"prompt": MESSAGE, "agent_id": "a1"})
            )
            .is_null()
    );
    assert!(
        session
            .send_event(
                "Stop",
                json!({"agent_id": "a1", "last_assistant_message": MESSAGE})
            )
            .is_null()
    );
    assert_eq!(
        session.send_event("UserPromptSubmit", json!({"prompt": MESSAGE}))["decision"],
        "block"
    );
}

#[test]
fn history_has_exit_codes_denials_and_background_commands() {
    let project = create_tests_before_stop_project();
    let edit = create_call_rows(
        "create",
        json!({"path": "a.py", "file_text": ""}),
        json!({"success": true}),
    );
    let is_blocked = |result: Value, later_rows: &[Value]| {
        let test_run = create_call_rows("bash", json!({"command": "pytest"}), result);
        send_stop(&project, &[&edit, &test_run, later_rows].concat())["decision"] == "block"
    };
    assert!(!is_blocked(
        json!({"success": true, "shellExecution": {"exitCode": 0}}),
        &[]
    ));
    assert!(is_blocked(
        json!({"success": true, "shellExecution": {"exitCode": 1}}),
        &[]
    ));
    assert!(is_blocked(
        json!({"success": false, "error": {"code": "denied"}}),
        &[]
    ));

    let started = json!({"success": true, "result": {"content": "<command started in background with shellId: 3>"}});
    let notify = |exit_code| {
        create_row(
            "system.notification",
            json!({"kind": {"shellId": "3", "exitCode": exit_code}}),
        )
    };
    assert!(is_blocked(started.clone(), &[notify(1)]));
    assert!(!is_blocked(started, &[notify(0)]));
    assert_eq!(
        project.run_cli(&["replay", "--json"]).parse_json()["calls"],
        10
    );
}

#[test]
fn doctor_checks_the_plugin_and_the_directorys_trust() {
    let plugin = r#"{"enabledPlugins": {"hookify@hookify": true}}"#;
    let project = Project::new()
        .with_file("~/.copilot/config.json", "// Managed automatically.\n{}")
        .with_file(".claude/settings.json", plugin);
    assert!(list_findings(&project, "copilot").contains("not trusted"));
    project.write_file(
        "~/.copilot/config.json",
        json!({"trustedFolders": [project.directory]}).to_string(),
    );
    assert_eq!(
        list_findings(&project, "copilot"),
        "ok: .claude/settings.json enables hookify@hookify\n"
    );
}
