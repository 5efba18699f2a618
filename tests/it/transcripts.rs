//! The parsing of Claude Code's transcripts, for the history fields and for `replay`.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::*;

/// Writes a transcript whose rows are chained, and have the client's order of keys.
struct TranscriptWriter<'a> {
    project: &'a Project,
    path: PathBuf,
    last_uuid: Value,
}

impl<'a> TranscriptWriter<'a> {
    fn new(project: &'a Project, path: &Path) -> Self {
        let mut writer = Self {
            project,
            path: path.into(),
            last_uuid: Value::Null,
        };
        writer.append_message("user", "Start.".into(), Value::Null);
        writer
    }

    /// Appends a row with the JSON `members`, followed by `details` as its `toolUseResult`.
    fn append_row(&mut self, members: &str, details: Value) -> Value {
        let timestamp = &self.project.create_transcript_row("", Value::Null)["timestamp"];
        let (parent, uuid) = (&self.last_uuid, json!(format!("{:x}", fastrand::u64(..))));
        let cwd = json!(self.project.directory);
        let row = format!(
            r#"{{"parentUuid":{parent},{members},"uuid":{uuid},"timestamp":{timestamp},"toolUseResult":{details},"cwd":{cwd}}}"#
        );
        self.project.append_text(&self.path, &(row + "\n"));
        self.last_uuid = uuid.clone();
        uuid
    }

    fn append_message(&mut self, role: &str, content: Value, details: Value) -> Value {
        let message = format!(r#""message":{{"content":{content},"usage":{{"tokens":1}}}}"#);
        let members = match role {
            "assistant" => format!(r#"{message},"type":"{role}""#),
            _ => format!(r#""type":"{role}",{message}"#),
        };
        self.append_row(&members, details)
    }

    fn append_prompt(&mut self, text: &str) -> Value {
        self.append_message("user", text.into(), Value::Null)
    }

    fn append_attachment(&mut self, attachment: Value) -> Value {
        self.append_row(
            &format!(r#""attachment":{attachment},"type":"attachment""#),
            Value::Null,
        )
    }

    /// Appends a call, and returns its row's `uuid`.
    fn append_request(&mut self, id: &str, name: &str, input: Value) -> Value {
        let content = json!([{"type": "tool_use", "id": id, "name": name, "input": input}]);
        self.append_message("assistant", content, Value::Null)
    }

    fn append_result(&mut self, id: &str, output: &str, details: Value) -> Value {
        let content = json!([{"type": "tool_result", "tool_use_id": id, "content": output}]);
        self.append_message("user", content, details)
    }

    fn append_edit(&mut self) -> Value {
        self.append_request(
            "edit",
            "Write",
            json!({"file_path": self.project.get_path("a.py")}),
        );
        self.append_result("edit", "Written.", Value::Null)
    }

    fn append_test_run(&mut self, tool_name: &str, details: Value) -> Value {
        self.append_request("test", tool_name, json!({"command": "pytest"}));
        self.append_result("test", "", details)
    }
}

/// Asserts the outcome of a stop, which needs `pytest` to have passed since the last edit, after
/// the rows that `write_rows` appends to a first edit.
#[track_caller]
fn assert_stop_outcome(expected: Outcome, write_rows: impl FnOnce(&mut TranscriptWriter)) {
    let project = create_blocking_project("stop", "commands_since_edit", "not_runs", "pytest");
    let mut writer = TranscriptWriter::new(&project, &project.get_transcript_path());
    writer.append_edit();
    write_rows(&mut writer);
    project
        .send_event(create_stop_event("Done."))
        .assert_outcome(expected);
}

fn format_notification(status: &str, summary: &str) -> String {
    format!(
        "<task-notification>\n<tool-use-id>test</tool-use-id>\n<status>{status}</status>\n\
         <summary>{summary}</summary>\n</task-notification>"
    )
}

fn get_subagent_path(project: &Project, relative_path: &str) -> PathBuf {
    let directory = project.get_transcript_path().with_extension("");
    directory.join("subagents").join(relative_path)
}

#[test]
fn background_call_counts_when_it_completes_with_exit_code_0() {
    let cases = [
        (
            "Bash",
            "completed",
            "Background command \"exit code 1\" completed (exit code 0)",
            Pass,
        ),
        (
            "Bash",
            "completed",
            "Background command \"a\" completed (exit code 1: no match)",
            Block,
        ),
        (
            "Bash",
            "failed",
            "Background command \"a\" failed with exit code 1",
            Block,
        ),
        ("Bash", "running", "", Block),
        ("Monitor", "completed", "Monitor \"a\" stream ended", Pass),
        (
            "Monitor",
            "failed",
            "Monitor \"a\" script failed (exit 2)",
            Block,
        ),
    ];
    for (tool_name, status, summary, expected) in cases {
        let notification = format_notification(status, summary);
        let key = if tool_name == "Bash" {
            "backgroundTaskId"
        } else {
            "taskId"
        };
        assert_stop_outcome(expected, |writer| {
            writer.append_test_run(tool_name, json!({key: "b1"}));
            writer.append_prompt(&notification);
        });
        assert_stop_outcome(expected, |writer| {
            writer.append_test_run(tool_name, json!({key: "b1"}));
            let mode = "task-notification";
            writer.append_attachment(
                json!({"type": "queued_command", "prompt": notification, "commandMode": mode}),
            );
        });
    }
}

#[test]
fn background_start_is_recognized_without_details() {
    for (is_requested, output) in [
        (true, ""),
        (false, "Command running in background with ID: b1."),
    ] {
        assert_stop_outcome(Block, |writer| {
            let input = json!({"command": "pytest", "run_in_background": is_requested});
            writer.append_request("test", "Bash", input);
            writer.append_result("test", output, Value::Null);
        });
    }
}

#[test]
fn background_run_does_not_cover_an_edit_after_its_start() {
    assert_stop_outcome(Block, |writer| {
        writer.append_test_run("Bash", json!({"backgroundTaskId": "b1"}));
        writer.append_edit();
        writer.append_prompt(&format_notification("completed", "(exit code 0)"));
    });
}

#[test]
fn rewound_turn_and_its_subagents_do_not_count() {
    assert_stop_outcome(Block, |writer| {
        let rewind_target = writer.last_uuid.clone();
        writer.append_prompt("Test it.");
        writer.append_test_run("Bash", Value::Null);
        let path = get_subagent_path(writer.project, "agent-a1.jsonl");
        TranscriptWriter::new(writer.project, &path).append_test_run("Bash", Value::Null);
        writer.last_uuid = rewind_target;
        writer.append_attachment(json!({"type": "date"}));
        writer.append_prompt("Something else.");
    });
}

#[test]
fn rewind_to_the_first_prompt_leaves_no_history() {
    assert_stop_outcome(Pass, |writer| {
        writer.last_uuid = Value::Null;
        writer.append_prompt("Start again.");
        writer.append_message("assistant", "Hello.".into(), Value::Null);
    });
}

#[test]
fn parallel_call_off_the_parent_chain_counts() {
    assert_stop_outcome(Pass, |writer| {
        let first_call = writer.append_request("list", "Bash", json!({"command": "ls"}));
        writer.append_test_run("Bash", Value::Null);
        writer.last_uuid = first_call;
        writer.append_result("list", "", Value::Null);
        writer.append_prompt("Continue.");
    });
}

#[test]
fn history_survives_a_compaction_and_a_missing_parent() {
    assert_stop_outcome(Block, |writer| {
        writer.last_uuid = Value::Null;
        writer.append_row(
            r#""type":"system","subtype":"compact_boundary""#,
            Value::Null,
        );
        writer.append_prompt("After the compaction.");
        writer.last_uuid = "unknown".into();
        writer.append_prompt("After the gap.");
    });
}

#[test]
fn edit_by_a_workflow_subagent_counts() {
    assert_stop_outcome(Block, |writer| {
        writer.append_test_run("Bash", Value::Null);
        let path = get_subagent_path(writer.project, "workflows/wf_1/agent-a1.jsonl");
        TranscriptWriter::new(writer.project, &path).append_edit();
    });
}

#[test]
fn unknown_invalid_and_truncated_rows_are_skipped() {
    assert_stop_outcome(Pass, |writer| {
        writer.append_request("test", "Bash", json!({"command": "pytest"}));
        let edit = json!([{"type": "tool_use", "id": "test", "name": "Write", "input": {"file_path": "b.py"}}]);
        writer.append_message("api-request-blob", edit, Value::Null);
        writer.append_attachment(json!({"type": "file", "content": "x".repeat(1 << 20)}));
        writer.project.append_text(
            &writer.path,
            "\nnot JSON\n[1]\n{\"type\":\"user\",\"message\":7}\n",
        );
        writer.append_result("test", &"\"".repeat(300_000), Value::Null);
        writer.project.append_text(
            &writer.path,
            r#"{"type":"assistant","message":{"content":[{"#,
        );
    });
}

#[test]
fn prompt_in_mid_turn_is_part_of_the_transcript() {
    let project = create_blocking_project("stop", "transcript", "contains", "hotfix");
    let mut writer = TranscriptWriter::new(&project, &project.get_transcript_path());
    let queue =
        |mode| json!({"type": "queued_command", "prompt": "A hotfix.", "commandMode": mode});
    writer.append_attachment(queue("task-notification"));
    project.assert_outcome(Pass, [create_stop_event("")]);
    writer.append_attachment(queue("prompt"));
    project.assert_outcome(Block, [create_stop_event("")]);
    assert_eq!(
        project.run_cli(&["replay", "--json"]).parse_json()["prompts"],
        2
    );
}

#[test]
fn subagent_stop_reads_only_that_subagents_history() {
    let project = create_blocking_project("subagent_stop", "commands_run", "not_runs", "pytest");
    for (agent_id, tool_name, expected) in [("a1", "Bash", Pass), ("a2", "Read", Block)] {
        let path = get_subagent_path(&project, &format!("agent-{agent_id}.jsonl"));
        TranscriptWriter::new(&project, &path).append_test_run(tool_name, Value::Null);
        let stop = create_stop_event("")
            .with_field("hook_event_name", "SubagentStop")
            .with_field("agent_id", agent_id);
        project
            .append_tool_call("pytest")
            .send_event(stop)
            .assert_outcome(expected);
    }
}

#[test]
#[cfg_attr(wine, ignore = "Wine has no git")]
fn replay_finds_the_sessions_of_worktrees_but_not_of_siblings() {
    let project = Project::new().with_rule("runs: make").with_git_repository();
    project.run_git(&["worktree", "add", "../feature"]);
    let parent = project.directory.parent().unwrap();
    for directory in [
        "project",
        "feature",
        "project/.claude/worktrees/removed",
        "project-old",
    ] {
        let cwd = parent.join(directory);
        let name = cwd
            .to_str()
            .unwrap()
            .replace(|it: char| !it.is_ascii_alphanumeric(), "-");
        let row = json!({"type": "user", "cwd": cwd, "message": {"content": "Hello."}});
        project.write_file(
            &format!("~/.claude/projects/{name}/session.jsonl"),
            row.to_string(),
        );
    }
    assert_eq!(
        project.run_cli(&["replay", "--json"]).parse_json()["conversations"],
        3
    );
}
