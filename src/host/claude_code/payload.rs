//! Builds events from Claude Code's payloads. An unknown key, tool or shape is no error.

use super::tools::{build_operation, create_tool_call};
use crate::event::{Event, LazyText, Operation, Phase, ToolOutput};
use crate::host::adapter::EventName;
use crate::host::payload::{
    add_prompt, get_items, get_lazy_text, get_nonempty_str, has_string, parse_common_keys,
};
use crate::json::{JsonObject, RawJson};

/// The event of a skill's inline command.
const SKILL_COMMAND_EVENT: &str = "PreSkillShellCommand";

/// Returns the event `name` that `payload` describes.
pub(super) fn parse_event<'a>(name: EventName, payload: &JsonObject<'a>) -> Event<'a> {
    let mut event = parse_common_keys(name.phase, payload);
    event.session.turn_id = payload.get_str("prompt_id");
    match name.phase {
        Phase::SessionStart => {}
        Phase::Prompt => {
            let prompt = payload.get_first(&["prompt", "user_prompt"]);
            add_prompt(&mut event, prompt.map(RawJson::to_text).unwrap_or_default());
        }
        // The client's internal agents, such as the one that compacts, have an empty type.
        Phase::SubagentStop if has_string(payload, "agent_type", "") => {}
        Phase::Stop | Phase::SubagentStop => {
            let message = get_lazy_text(payload, &["last_assistant_message", "reason"]);
            event.operations.push(Operation::Stop(message));
            let tasks = get_items(payload, "background_tasks");
            event.session.has_background_agents = tasks.into_iter().any(is_running_agent);
        }
        Phase::BeforeCall if name.text == SKILL_COMMAND_EVENT => {
            event.session.is_unrecorded_call = true;
            if !is_hookify_skill(payload) {
                add_tool_call(&mut event, payload, "Bash");
            }
        }
        Phase::BeforeCall | Phase::AfterSuccess | Phase::AfterFailure => {
            add_tool_call(&mut event, payload, "");
        }
    }
    event
}

fn is_running_agent(task: RawJson) -> bool {
    let task = task.to_object();
    let has_ended = ["completed", "failed", "killed", "stopped"]
        .iter()
        .any(|status| has_string(&task, "status", status));
    !has_ended && (has_string(&task, "type", "subagent") || has_string(&task, "type", "workflow"))
}

/// A rule must not break the commands with which the user lists and changes rules.
fn is_hookify_skill(payload: &JsonObject) -> bool {
    let name = payload.get_str("command_name").unwrap_or_default();
    name.trim_start_matches('/').split(':').next() == Some("hookify")
}

fn add_tool_call<'a>(event: &mut Event<'a>, payload: &JsonObject<'a>, default_name: &'a str) {
    let name = payload.get_str("tool_name").unwrap_or(default_name.into());
    let mut tool = create_tool_call(name, payload.get("tool_input"));
    tool.id = payload.get_str("tool_use_id");
    let mut operation = build_operation(&tool, &event.cwd);
    if event.phase.is_after_call() {
        let result = payload.get_first(&["error", "tool_response"]);
        let details = result.map(RawJson::to_object).unwrap_or_default();
        let persisted_path = get_nonempty_str(&details, "persistedOutputPath");
        tool.output = Some(ToolOutput {
            text: result.map(LazyText::JsonStrings).unwrap_or_default(),
            // An MCP server chooses its own keys, and must not make hookify read a file.
            persisted_path: persisted_path
                .filter(|_| !tool.name.starts_with("mcp__"))
                .map(|path| event.cwd.join(&path)),
        });
        if let Operation::WriteFile(edit) = &mut operation
            && edit.replaces_file
        {
            edit.previous_content = details.get("originalFile").map(LazyText::Json);
        }
    }
    event.tool = Some(tool);
    event.operations.push(operation);
}
