//! Builders of hook events in Claude Code's format.

use serde_json::{Value, json};

/// The event-specific part of a payload. A string converts to a Bash call.
///
/// A relative `tool_input.file_path` is made absolute when the event is sent.
#[derive(Clone, Debug)]
pub struct HookEvent(pub Value);

/// Returns a PreToolUse event whose `tool_use_id` is `toolu_now`.
pub fn create_tool_call(tool_name: &str, tool_input: Value) -> HookEvent {
    HookEvent(json!({
        "hook_event_name": "PreToolUse",
        "tool_name": tool_name,
        "tool_input": tool_input,
        "tool_use_id": "toolu_now",
    }))
}

/// Returns a PreToolUse event of the Bash tool.
pub fn create_bash_call(command: &str) -> HookEvent {
    create_tool_call("Bash", json!({"command": command}))
}

/// Returns a PreToolUse event of the PowerShell tool.
pub fn create_powershell_call(command: &str) -> HookEvent {
    create_tool_call("PowerShell", json!({"command": command}))
}

/// Returns a PreToolUse event of the Write tool.
pub fn create_write_call(path: &str, content: &str) -> HookEvent {
    create_tool_call("Write", json!({"file_path": path, "content": content}))
}

/// Returns a PreToolUse event of the Edit tool.
pub fn create_edit_call(path: &str, old_text: &str, new_text: &str) -> HookEvent {
    let input = json!({"file_path": path, "old_string": old_text, "new_string": new_text});
    create_tool_call("Edit", input)
}

/// Returns a PreToolUse event of the Read tool.
pub fn create_read_call(path: &str) -> HookEvent {
    create_tool_call("Read", json!({"file_path": path}))
}

/// Returns a UserPromptSubmit event.
pub fn create_prompt_event(prompt: &str) -> HookEvent {
    HookEvent(json!({"hook_event_name": "UserPromptSubmit", "prompt": prompt}))
}

/// Returns the first Stop event of a turn.
pub fn create_stop_event(last_message: &str) -> HookEvent {
    HookEvent(json!({
        "hook_event_name": "Stop",
        "last_assistant_message": last_message,
        "stop_hook_active": false,
    }))
}

/// Returns the SessionStart event of a new session.
pub fn create_session_start_event() -> HookEvent {
    HookEvent(json!({"hook_event_name": "SessionStart", "source": "startup"}))
}

impl HookEvent {
    /// Sets a top-level member of the payload.
    pub fn with_field(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.0[key] = value.into();
        self
    }

    /// Converts a tool call to its PostToolUse event.
    pub fn with_output(self, stdout: &str) -> Self {
        self.with_field("hook_event_name", "PostToolUse")
            .with_field("tool_response", json!({"stdout": stdout, "stderr": ""}))
    }

    /// Converts a tool call to its PostToolUseFailure event.
    pub fn with_error(self, error: &str) -> Self {
        self.with_field("hook_event_name", "PostToolUseFailure")
            .with_field("error", error)
    }

    /// Returns `hook_event_name`.
    pub fn get_name(&self) -> &str {
        self.0["hook_event_name"].as_str().unwrap()
    }
}

impl From<&str> for HookEvent {
    fn from(command: &str) -> Self {
        create_bash_call(command)
    }
}

impl From<String> for HookEvent {
    fn from(command: String) -> Self {
        create_bash_call(&command)
    }
}
