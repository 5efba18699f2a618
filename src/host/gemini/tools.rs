//! Gemini CLI's tools, and the text that it adds to prompts.

use std::borrow::Cow;

use anyhow::Result;

use crate::base::AbsolutePath;
use crate::event::RecordedCall;
use crate::host::payload::{get_nonempty_str, resolve_tool_path};
use crate::host::tool_mapping::{ToolTable, set_mcp_tool_name};
use crate::json::{JsonObject, RawJson};

/// The native name of the shell tool.
pub(super) const SHELL_TOOL: &str = "run_shell_command";

const TOOLS: ToolTable = ToolTable {
    names: &[
        (SHELL_TOOL, "Bash"),
        ("write_file", "Write"),
        ("replace", "Edit"),
        ("read_file", "Read"),
        ("read_many_files", "Read"),
        ("grep_search", "Grep"),
        ("search_file_content", "Grep"),
        ("glob", "Glob"),
        ("list_directory", "LS"),
        ("invoke_agent", "Agent"),
        ("activate_skill", "Skill"),
        ("ask_user", "AskUserQuestion"),
        ("write_todos", "TodoWrite"),
        ("update_topic", "TodoWrite"),
        ("enter_plan_mode", "EnterPlanMode"),
        ("exit_plan_mode", "ExitPlanMode"),
        ("web_fetch", "WebFetch"),
        ("google_web_search", "WebSearch"),
    ],
    path_keys: &["file_path", "dir_path", "include"],
    new_text_keys: &["content", "new_string"],
    old_text_keys: &["old_string"],
    name_filter_key: "include_pattern",
};

/// Maps a call of the tool `name` in a session whose directory is `cwd`, and returns it with the
/// directory that it starts in. `mcp_context` is empty unless the payload describes an MCP tool.
pub(super) fn map_call<'a>(
    name: Cow<'a, str>,
    input: Option<RawJson<'a>>,
    mcp_context: &JsonObject,
    cwd: &AbsolutePath,
) -> Result<(RecordedCall<'a>, AbsolutePath)> {
    let mut call = TOOLS.map_call(name.clone(), input, cwd)?;
    let names = ["server_name", "tool_name"].map(|key| mcp_context.get_str(key));
    if let [Some(server), Some(tool)] = names {
        set_mcp_tool_name(&mut call, &server, &tool);
    } else if let Some((server, tool)) = name
        .strip_prefix("mcp_")
        .and_then(|suffix| suffix.split_once('_'))
    {
        set_mcp_tool_name(&mut call, server, tool);
    }
    let directory = match get_nonempty_str(&call.tool.input, "dir_path") {
        Some(directory) if name == SHELL_TOOL => resolve_tool_path(cwd, &directory),
        _ => cwd.clone(),
    };
    Ok((call, directory))
}

/// Returns what the user typed, without the context of hooks and the content of mentioned files.
pub(super) fn extract_typed_text(prompt: &str) -> &str {
    let mut text = prompt;
    while let Some(rest) = text.trim_start().strip_prefix("<hook_context>")
        && let Some((_, rest)) = rest.split_once("</hook_context>")
    {
        text = rest.trim_start();
    }
    match text.split_once("\n--- Content from referenced files ---") {
        Some((typed_text, _)) => typed_text,
        None => text,
    }
}
