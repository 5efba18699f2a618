//! Gemini CLI's payloads, responses, transcripts and settings.

use serde_json::{Value, json};

use super::session::{Session, create_tests_before_stop_project, format_rows, list_findings};
use crate::support::*;

const TRANSCRIPT: &str = "~/.gemini/tmp/project/chats/session-1.jsonl";

fn start_session(project: &Project) -> Session<'_> {
    let common_keys = json!({"timestamp": "2026-01-01T00:00:00Z", "transcript_path": project.get_path(TRANSCRIPT)});
    Session {
        project,
        common_keys,
    }
}

#[test]
fn tools_map_to_operations() {
    let project = Project::new()
        .with_rule("event: file\ntool_matcher: Write|Edit\npaths: src/**\naction: block")
        .with_rule("event: read\npaths: src/.env\naction: block")
        .with_rule("tool_matcher: mcp__db__run_query\npattern: drop\naction: block")
        .with_rule("runs: sudo\naction: ask");
    let get_denial =
        |tool_name, input| start_session(&project).get_denial("BeforeTool", tool_name, input);
    for (tool_name, input) in [
        (
            "write_file",
            json!({"file_path": "src/a.js", "content": ""}),
        ),
        (
            "replace",
            json!({"file_path": "src/a.js", "old_string": "a", "new_string": "b"}),
        ),
        ("read_file", json!({"file_path": "src/.env"})),
        ("read_many_files", json!({"include": ["a.js", "src/.env"]})),
        (
            "grep_search",
            json!({"pattern": "KEY", "dir_path": "src", "include_pattern": ".env"}),
        ),
        (
            "run_shell_command",
            json!({"command": "cat .env", "dir_path": "src"}),
        ),
        ("run_shell_command", json!({"command": "sudo ls"})),
        ("mcp_db_run_query", json!({"sql": "drop table a"})),
    ] {
        assert!(
            get_denial(tool_name, input).is_some_and(|reason| reason.contains(MESSAGE)),
            "{tool_name}"
        );
    }
    assert_eq!(
        get_denial("run_shell_command", json!({"command": "cat .env"})),
        None
    );
    assert!(
        get_denial("replace", json!({"file_path": "a.js"}))
            .unwrap()
            .contains("not recognized")
    );
}

#[test]
fn warning_reaches_the_model_after_the_call() {
    let project = Project::new().with_rule("runs: make\nonce: true");
    let session = start_session(&project);
    let mut keys = json!({"tool_name": "run_shell_command", "tool_input": {"command": "make"}});
    assert!(session.send_event("BeforeTool", keys.clone())["decision"].is_null());
    keys["tool_response"] = json!({"llmContent": "Output: ok"});
    let expected =
        json!({"hookEventName": "AfterTool", "additionalContext": format!("[r1]\n{MESSAGE}")});
    assert_eq!(
        session.send_event("AfterTool", keys)["hookSpecificOutput"],
        expected
    );
}

#[test]
fn only_the_typed_text_is_the_prompt() {
    let project = Project::new().with_rule("event: prompt\npattern: ^deploy|token\naction: block");
    let send_prompt =
        |prompt| start_session(&project).send_event("BeforeAgent", json!({"prompt": prompt}));
    assert_eq!(
        send_prompt("<hook_context>x</hook_context>\n\ndeploy")["decision"],
        "block"
    );
    assert!(
        send_prompt(
            "<hook_context>token</hook_context>\n\n@a\n--- Content from referenced files ---\ntoken"
        )
        .is_null()
    );
}

#[test]
fn unconditional_stop_rule_does_not_loop() {
    let project = Project::new().with_rule("event: stop\npattern: .*\naction: block");
    let session = start_session(&project);
    for _turn in 0..2 {
        session.send_event("BeforeAgent", json!({"prompt": "Work."}));
        let response = session.send_event("AfterAgent", json!({"prompt_response": "Done."}));
        assert_eq!(response["decision"], "block");
        session.send_event("BeforeAgent", json!({"prompt": response["reason"]}));
        let keys = json!({"prompt_response": "Done.", "stop_hook_active": true});
        assert!(session.send_event("AfterAgent", keys)["decision"].is_null());
    }
}

/// Returns the two versions of a message with one call.
fn create_call_rows(message_id: &str, name: &str, args: Value, output: &str) -> Vec<Value> {
    let result = json!([{"functionResponse": {"response": {"output": output}}}]);
    let create_row = |status| {
        let call =
            json!({"id": "c1", "name": name, "args": args, "status": status, "result": result});
        json!({"id": message_id, "type": "gemini", "content": "", "toolCalls": [call]})
    };
    vec![create_row("scheduled"), create_row("success")]
}

#[test]
fn history_has_exit_codes_and_rewinds() {
    let project = create_tests_before_stop_project();
    project.write_file(
        "~/.gemini/tmp/project/.project_root",
        project.directory.to_str().unwrap(),
    );
    let header = json!({"sessionId": "s1", "projectHash": "h"});
    let edit = create_call_rows(
        "m1",
        "write_file",
        json!({"file_path": "a.py", "content": ""}),
        "",
    );
    let is_blocked = |output, later_rows: &[Value]| {
        let test_run = create_call_rows(
            "m2",
            "run_shell_command",
            json!({"command": "pytest"}),
            output,
        );
        let rows = [std::slice::from_ref(&header), &edit, &test_run, later_rows].concat();
        project.write_file(TRANSCRIPT, format_rows(&rows));
        let keys = json!({"session_id": fastrand::u64(..).to_string(), "prompt_response": "Done."});
        start_session(&project).send_event("AfterAgent", keys)["decision"] == "block"
    };
    assert!(!is_blocked("Output: ok\nProcess Group PGID: 1", &[]));
    assert!(is_blocked(
        "Output: no\nExit Code: 1\nProcess Group PGID: 1",
        &[]
    ));
    assert!(is_blocked("Command moved to background (PID: 1).", &[]));
    assert!(is_blocked("Output: ok", &[json!({"$rewindTo": "m2"})]));
    assert_eq!(
        project.run_cli(&["replay", "--json"]).parse_json()["calls"],
        2
    );
}

#[test]
fn doctor_reports_missing_events_and_timeouts_in_seconds() {
    let hook = json!([{"hooks": [{"command": "hookify BeforeTool", "timeout": 30}]}]);
    let settings = json!({"hooks": {"BeforeTool": hook}, "hooksConfig": {"enabled": false}});
    let project = Project::new().with_file("~/.gemini/settings.json", settings.to_string());
    let findings = list_findings(&project, "gemini");
    for expected in [
        "no AfterAgent hook",
        "30 milliseconds",
        "`hooksConfig.enabled`",
    ] {
        assert!(findings.contains(expected), "{findings}");
    }
}
