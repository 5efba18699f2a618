//! Codex's tools. It has none that reads text: a read is a shell command.

use crate::host::tool_mapping::ToolTable;

/// The tools as hooks see them. A namespace is prepended to a name without a separator.
pub(super) const TOOLS: ToolTable = ToolTable {
    names: &[
        ("view_image", "Read"),
        ("update_plan", "TodoWrite"),
        ("request_user_input", "AskUserQuestion"),
        ("request_user_input_async", "AskUserQuestion"),
        ("spawn_agent", "Agent"),
        ("collaborationspawn_agent", "Agent"),
        ("collaborationfollowup_task", "Agent"),
        ("collaborationwait_agent", "Agent"),
        ("collaborationsend_message", "SendMessage"),
        ("list_mcp_resources", "ListMcpResourcesTool"),
        ("read_mcp_resource", "ReadMcpResourceTool"),
        ("web_search", "WebSearch"),
        // The native names of the shell tool, in case a client does not rename it.
        ("exec_command", "Bash"),
        ("shell", "Bash"),
        ("shell_command", "Bash"),
    ],
    path_keys: &["path", "file_path"],
    new_text_keys: &["content", "new_string"],
    old_text_keys: &["old_string"],
    name_filter_key: "glob",
};
