//! Writes a session's transcript in Claude Code's format.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::event::HookEvent;
use super::project::Project;

impl Project {
    /// Returns the path at which Claude Code stores the default session's transcript.
    pub fn get_transcript_path(&self) -> PathBuf {
        let is_replaced = |character: char| !character.is_ascii_alphanumeric();
        let directory_name = self
            .directory
            .display()
            .to_string()
            .replace(is_replaced, "-");
        let projects_directory = self.get_path("~/.claude/projects");
        projects_directory
            .join(directory_name)
            .join("session.jsonl")
    }

    /// Returns a row for a message, with a timestamp later than that of all earlier rows.
    pub fn create_transcript_row(&self, role: &str, content: Value) -> Value {
        let seconds = self.allocate_sequence_number() as f64 / 1000.0;
        json!({
            "type": role,
            "timestamp": format!("2026-01-01T00:00:{seconds:06.3}Z"),
            "cwd": self.directory,
            "gitBranch": "main",
            "message": {"role": role, "content": content},
        })
    }

    /// Appends `row` to the default session's transcript.
    pub fn append_transcript_row(&self, row: Value) -> &Self {
        self.append_text(&self.get_transcript_path(), &format!("{row}\n"))
    }

    /// Appends the row of the call that is about to be sent, which the hook waits for.
    pub fn append_pending_call(&self) -> &Self {
        let content = json!([{"type": "tool_use", "id": "toolu_now", "name": "Bash", "input": {}}]);
        self.append_transcript_row(self.create_transcript_row("assistant", content))
    }

    /// Appends a tool call and its result to the default session's transcript.
    pub fn append_tool_call(&self, call: impl Into<HookEvent>) -> &Self {
        self.append_tool_call_to(&self.get_transcript_path(), call)
    }

    /// Appends a tool call and its result to the transcript at `path`. The members
    /// `toolDenialKind` and `toolUseResult` of `call` are copied to the result's row.
    pub fn append_tool_call_to(&self, path: &Path, call: impl Into<HookEvent>) -> &Self {
        let call = self.resolve_file_path(&call.into());
        let tool_use_id = self.generate_id();
        let tool_use = json!([{
            "type": "tool_use",
            "id": tool_use_id,
            "name": call["tool_name"],
            "input": call["tool_input"],
        }]);
        let error = call["error"].as_str();
        let stdout = call["tool_response"]["stdout"].as_str();
        let tool_result = json!([{
            "type": "tool_result",
            "tool_use_id": tool_use_id,
            "content": error.or(stdout).unwrap_or("ok"),
            "is_error": error.is_some(),
        }]);
        let call_row = self.create_transcript_row("assistant", tool_use);
        let mut result_row = self.create_transcript_row("user", tool_result);
        for key in ["toolDenialKind", "toolUseResult"] {
            if !call[key].is_null() {
                result_row[key] = call[key].clone();
            }
        }
        self.append_text(path, &format!("{call_row}\n{result_row}\n"))
    }
}
