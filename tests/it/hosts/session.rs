//! Sends a host's payloads to the binary, and returns its raw responses.

use serde_json::{Value, json};

use crate::support::{CliOutput, Project, run_process};

/// A session of a host other than Claude Code.
pub struct Session<'a> {
    pub project: &'a Project,
    /// The keys that the host adds to every payload, besides `session_id` and `cwd`.
    pub common_keys: Value,
}

impl Session<'_> {
    /// Runs the hook `event_name`, and returns each line of its output.
    #[track_caller]
    pub fn send_for_lines(&self, event_name: &str, keys: Value) -> Vec<Value> {
        let mut payload = json!({"session_id": "s1", "cwd": self.project.directory});
        for (key, value) in [&self.common_keys, &keys]
            .map(|object| object.as_object().unwrap())
            .into_iter()
            .flatten()
        {
            payload[key] = value.clone();
        }
        let mut command = self.project.create_command(&[event_name]);
        let output = run_process(
            command.env_remove("CLAUDE_PROJECT_DIR"),
            payload.to_string(),
        );
        let stdout = CliOutput::from(output).assert_exit_code(0).stdout;
        stdout
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    /// Runs the hook `event_name`, and returns its response, which is null if there is none.
    #[track_caller]
    pub fn send_event(&self, event_name: &str, keys: Value) -> Value {
        self.send_for_lines(event_name, keys)
            .pop()
            .unwrap_or_default()
    }

    /// Returns the reason for which the hook `event_name` denies a call, if it does.
    #[track_caller]
    pub fn get_denial(&self, event_name: &str, tool_name: &str, input: Value) -> Option<String> {
        let response = self.send_event(
            event_name,
            json!({"tool_name": tool_name, "tool_input": input}),
        );
        let specific = &response["hookSpecificOutput"];
        let reason = match event_name {
            "BeforeTool" if response["decision"] == "block" => &response["reason"],
            "PreToolUse" if specific["permissionDecision"] == "deny" => {
                &specific["permissionDecisionReason"]
            }
            _ => return None,
        };
        Some(reason.as_str().unwrap().into())
    }
}

/// Returns `rows` as JSON Lines.
pub fn format_rows(rows: &[Value]) -> String {
    rows.iter().map(|row| format!("{row}\n")).collect()
}

/// Returns the level and the text of each finding of `doctor` under `topic`.
pub fn list_findings(project: &Project, topic: &str) -> String {
    let report = project.run_cli(&["doctor", "--json"]).parse_json();
    let findings = report["findings"].as_array().unwrap().iter();
    let describe = |it: &Value| {
        format!(
            "{}: {}\n",
            it["level"].as_str().unwrap(),
            it["text"].as_str().unwrap()
        )
    };
    findings
        .filter(|finding| finding["topic"] == topic)
        .map(describe)
        .collect()
}

/// Returns a project that blocks a stop unless `pytest` has passed since the last edit.
pub fn create_tests_before_stop_project() -> Project {
    crate::support::create_blocking_project("stop", "commands_since_edit", "not_runs", "pytest")
}
