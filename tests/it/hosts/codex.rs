//! Codex's payloads, responses, transcripts and trust.

use serde_json::{Value, json};

use super::session::{Session, create_tests_before_stop_project, format_rows, list_findings};
use crate::support::*;

const TRANSCRIPT: &str = "~/.codex/sessions/2026/01/01/rollout-2026-01-01T00-00-00-s1.jsonl";
const SUBAGENT_TRANSCRIPT: &str =
    "~/.codex/sessions/2026/01/02/rollout-2026-01-02T00-00-00-s2.jsonl";

fn start_session(project: &Project) -> Session<'_> {
    let common_keys = json!({"turn_id": "t1", "transcript_path": project.get_path(TRANSCRIPT)});
    Session {
        project,
        common_keys,
    }
}

fn get_patch_denial(project: &Project, sections: &str) -> Option<String> {
    let input = json!({"command": format!("*** Begin Patch\n{sections}\n*** End Patch\n")});
    start_session(project).get_denial("PreToolUse", "apply_patch", input)
}

#[test]
fn each_file_of_a_patch_is_evaluated() {
    let project = Project::new()
        .with_rule("event: file\npaths: '*.js'\npattern: debugger\naction: block")
        .with_rule("event: delete\npaths: keep.txt\naction: block")
        .with_rule("event: bash\npattern: rm -rf\naction: block");
    for sections in [
        "*** Add File: a.md\n+text\n*** Add File: b.js\n+debugger",
        "*** Update File: a.md\n*** Move to: b.js\n@@\n+debugger",
        "*** Delete File: keep.txt",
        "*** Update File: keep.txt\n*** Move to: other.txt",
    ] {
        assert!(get_patch_denial(&project, sections).is_some(), "{sections}");
    }
    for sections in [
        "*** Add File: a.md\n+debugger rm -rf\n*** Add File: b.js\n+text",
        "*** Update File: b.js\n@@\n debugger\n-debugger\n+text",
    ] {
        assert_eq!(get_patch_denial(&project, sections), None);
    }
}

#[test]
fn tool_matcher_accepts_claude_codes_names() {
    let (add, update) = ("*** Add File: a\n+x", "*** Update File: b\n@@\n+x");
    let both = format!("{add}\n{update}");
    for (matcher, expected) in [
        ("Write", [true, false, true]),
        ("Edit", [false, true, true]),
        ("apply_patch", [true; 3]),
    ] {
        let project = Project::new().with_rule(&format!(
            "event: file\ntool_matcher: {matcher}\npattern: x\naction: block"
        ));
        let actual = [add, update, &both].map(|patch| get_patch_denial(&project, patch).is_some());
        assert_eq!(actual, expected, "{matcher}");
    }
}

#[test]
fn unrecognized_input_is_denied_without_being_quoted() {
    let project = Project::new().with_rule("runs: sudo\naction: block");
    for (tool_name, input) in [
        ("Bash", json!({"script": "hunter2"})),
        ("apply_patch", json!({"command": "hunter2"})),
    ] {
        let reason = start_session(&project)
            .get_denial("PreToolUse", tool_name, input)
            .unwrap();
        assert!(
            reason.contains(tool_name) && !reason.contains("hunter2"),
            "{reason}"
        );
    }
}

#[test]
fn ask_denies_and_responses_have_only_known_keys() {
    let project = Project::new()
        .with_rule("runs: sudo\naction: ask")
        .with_rule("event: prompt\npattern: token\naction: block");
    let session = start_session(&project);
    let reason = session
        .get_denial("PreToolUse", "Bash", json!({"command": "sudo ls"}))
        .unwrap();
    assert!(
        reason.contains(MESSAGE) && reason.to_lowercase().contains("ask"),
        "{reason}"
    );
    let response = session.send_event("UserPromptSubmit", json!({"prompt": "token"}));
    assert!(response["decision"] == "block" && response["hookSpecificOutput"].is_null());
}

fn create_header(project: &Project, thread_id: &str, source: Value) -> Value {
    let payload =
        json!({"id": thread_id, "session_id": "s1", "cwd": project.directory, "source": source});
    json!({"type": "session_meta", "payload": payload})
}

fn create_item_row(second: u32, item: Value) -> Value {
    let payload = json!({"type": "item_completed", "item": item});
    json!({"timestamp": format!("2026-01-02T00:00:{second:02}Z"), "type": "event_msg", "payload": payload})
}

fn create_edit_row(project: &Project, second: u32) -> Value {
    let changes =
        json!({project.get_path_text("a.py"): {"type": "update", "unified_diff": "@@\n+x\n"}});
    create_item_row(
        second,
        json!({"type": "FileChange", "changes": changes, "status": "completed"}),
    )
}

fn create_test_row(second: u32, exit_code: i32) -> Value {
    let command = ["/bin/bash", "-lc", "pytest -q"];
    create_item_row(
        second,
        json!({"type": "CommandExecution", "command": command, "exit_code": exit_code}),
    )
}

#[test]
fn history_has_exit_codes_subagents_and_rollbacks() {
    let project = create_tests_before_stop_project();
    let is_blocked = |rows: &[Value]| {
        let header = create_header(&project, "s1", "cli".into());
        project.write_file(TRANSCRIPT, format_rows(&[&[header], rows].concat()));
        let keys =
            json!({"session_id": fastrand::u64(..).to_string(), "last_assistant_message": "Done."});
        start_session(&project).send_event("Stop", keys)["decision"] == "block"
    };
    let edit = create_edit_row(&project, 1);
    assert!(is_blocked(&[edit.clone(), create_test_row(2, 1)]));
    assert!(!is_blocked(&[edit.clone(), create_test_row(2, 0)]));

    let prompt = create_item_row(
        2,
        json!({"type": "UserMessage", "content": [{"text": "Test."}]}),
    );
    let rollback =
        json!({"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": 1}});
    assert!(is_blocked(&[
        edit.clone(),
        prompt,
        create_test_row(3, 0),
        rollback
    ]));

    let subagent_rows = [
        create_header(&project, "s2", json!({"subagent": {}})),
        create_edit_row(&project, 3),
    ];
    project.write_file(SUBAGENT_TRANSCRIPT, format_rows(&subagent_rows));
    assert!(is_blocked(&[edit, create_test_row(2, 0)]));
    let report = project.run_cli(&["replay", "--json"]).parse_json();
    assert_eq!(
        (&report["conversations"], &report["calls"]),
        (&json!(1), &json!(3))
    );
}

#[test]
fn doctor_checks_the_trust_of_each_hook() {
    let project = Project::new();
    assert_eq!(list_findings(&project, "codex"), "");
    let hooks = json!({"hooks": {"PreToolUse": [{"hooks": [{"command": "hookify PreToolUse"}]}]}});
    let plugin_file = "~/.codex/plugins/cache/acme/hookify/1.0.0/hooks/hooks.json";
    project.write_file(plugin_file, hooks.to_string());
    assert!(list_findings(&project, "codex").starts_with("note: Codex is installed"));

    let plugin = "[plugins.\"hookify@acme\"]\nenabled = true\n";
    let approval =
        "[hooks.state.\"hookify@acme:hooks/hooks.json:pre_tool_use:0:0\"]\ntrusted_hash = \"x\"\n";
    for (config, expected) in [
        (plugin.to_owned(), "not trusted and enabled: PreToolUse"),
        (
            format!("{plugin}{approval}enabled = false"),
            "not trusted and enabled",
        ),
        (
            format!("features.hooks = false\n{plugin}{approval}"),
            "sets `features.hooks`",
        ),
        (format!("{plugin}{approval}"), "its hooks are trusted"),
    ] {
        project.write_file("~/.codex/config.toml", config);
        let findings = list_findings(&project, "codex");
        assert!(findings.contains(expected), "{findings}");
    }

    let file = std::fs::File::options()
        .write(true)
        .open(project.get_path(plugin_file));
    let later_time = std::time::SystemTime::now() + std::time::Duration::from_mins(1);
    file.unwrap().set_modified(later_time).unwrap();
    assert!(list_findings(&project, "codex").contains("has changed since it was trusted"));
}
