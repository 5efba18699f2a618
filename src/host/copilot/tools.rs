//! Copilot CLI's tools. Hooks get Claude Code's names for most, and transcripts the native ones.

use crate::host::tool_mapping::ToolTable;

/// The tools under their native names.
pub(super) const TOOLS: ToolTable = ToolTable {
    names: &[
        ("bash", "Bash"),
        ("powershell", "PowerShell"),
        ("create", "Write"),
        ("edit", "Edit"),
        ("view", "Read"),
        ("grep", "Grep"),
        ("rg", "Grep"),
        ("glob", "Glob"),
        ("task", "Agent"),
        ("skill", "Skill"),
        ("ask_user", "AskUserQuestion"),
        ("update_todo", "TodoWrite"),
        ("exit_plan_mode", "ExitPlanMode"),
        ("web_fetch", "WebFetch"),
        ("web_search", "WebSearch"),
    ],
    path_keys: &["path", "paths", "file_path"],
    new_text_keys: &["file_text", "new_str", "content", "new_string"],
    old_text_keys: &["old_str", "old_string"],
    name_filter_key: "glob",
};

/// Splits `SERVER-TOOL`, the name of an MCP tool; no built-in tool has a dash. Both parts may have
/// dashes too, so then the longest of the names from `list_servers` that fits decides.
pub(super) fn split_mcp_name(
    name: &str,
    list_servers: impl FnOnce() -> Vec<String>,
) -> Option<(&str, &str)> {
    let (first_split, last_split) = (name.split_once('-')?, name.rsplit_once('-')?);
    if name.starts_with("mcp__") {
        return None;
    }
    if first_split == last_split {
        return Some(first_split);
    }
    let servers = list_servers();
    let get_tool = |server: &String| name.strip_prefix(server.as_str())?.strip_prefix('-');
    match servers
        .iter()
        .filter_map(get_tool)
        .min_by_key(|tool| tool.len())
    {
        Some(tool) => Some((&name[..name.len() - tool.len() - 1], tool)),
        // A tool with an underscore is unlikely to have a dash as well.
        None if last_split.1.contains('_') => Some(last_split),
        None => Some(first_split),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_mcp_names() {
        let split = |name| split_mcp_name(name, || vec!["my".into(), "my-docs".into()]);
        assert_eq!(split("read_bash"), None);
        assert_eq!(split("db-query"), Some(("db", "query")));
        assert_eq!(split("my-docs-get-page"), Some(("my-docs", "get-page")));
        assert_eq!(
            split("issue-server-get_issue"),
            Some(("issue-server", "get_issue"))
        );
        assert_eq!(split("docs-get-page"), Some(("docs", "get-page")));
    }
}
