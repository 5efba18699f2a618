//! Claude Code's built-in tools. Their names are the ones that rules use on every host.

use std::borrow::Cow;

use crate::base::{AbsolutePath, Dialect};
use crate::event::{EventKind, FileEdit, FileRead, LazyText, Operation, ToolCall};
use crate::host::payload::{get_items, get_lazy_text, get_nonempty_str, resolve_tool_path};
use crate::json::{JsonObject, RawJson};

/// What a tool does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToolRole {
    /// It runs a command line.
    Shell(Dialect),
    /// It replaces a whole file.
    Write,
    /// It changes part of a file.
    Edit,
    /// It reads one file.
    Read,
    /// It searches the content of files.
    Search,
    /// It lists file names.
    List,
    /// It only records plans or asks the user.
    Plan,
    /// It starts subagents, whose calls have events of their own.
    Delegate,
    /// Anything else.
    Other,
}

/// One built-in tool.
#[derive(Debug)]
pub struct ToolSpec {
    /// The name in payloads and in `tool_matcher`.
    pub name: &'static str,
    /// What the tool does.
    pub role: ToolRole,
}

const fn define_tool(name: &'static str, role: ToolRole) -> ToolSpec {
    ToolSpec { name, role }
}

/// The built-in tools, including those of older clients. The first of each role is its usual tool.
pub const BUILTIN_TOOLS: &[ToolSpec] = &[
    define_tool("Bash", ToolRole::Shell(Dialect::Posix)),
    define_tool("Read", ToolRole::Read),
    define_tool("Edit", ToolRole::Edit),
    define_tool("Write", ToolRole::Write),
    define_tool("Grep", ToolRole::Search),
    define_tool("Glob", ToolRole::List),
    define_tool("PowerShell", ToolRole::Shell(Dialect::PowerShell)),
    define_tool("Monitor", ToolRole::Shell(Dialect::Posix)),
    define_tool("MultiEdit", ToolRole::Edit),
    define_tool("Update", ToolRole::Edit),
    define_tool("NotebookEdit", ToolRole::Edit),
    define_tool("LS", ToolRole::List),
    define_tool("Agent", ToolRole::Delegate),
    define_tool("Task", ToolRole::Delegate),
    define_tool("Workflow", ToolRole::Delegate),
    define_tool("TodoWrite", ToolRole::Plan),
    define_tool("TaskCreate", ToolRole::Plan),
    define_tool("TaskGet", ToolRole::Plan),
    define_tool("TaskList", ToolRole::Plan),
    define_tool("TaskOutput", ToolRole::Plan),
    define_tool("TaskStop", ToolRole::Plan),
    define_tool("TaskUpdate", ToolRole::Plan),
    define_tool("AskUserQuestion", ToolRole::Plan),
    define_tool("EnterPlanMode", ToolRole::Plan),
    define_tool("ExitPlanMode", ToolRole::Plan),
    define_tool("Skill", ToolRole::Plan),
    define_tool("BashOutput", ToolRole::Other),
    define_tool("CronCreate", ToolRole::Other),
    define_tool("CronDelete", ToolRole::Other),
    define_tool("CronList", ToolRole::Other),
    define_tool("EnterWorktree", ToolRole::Other),
    define_tool("ExitWorktree", ToolRole::Other),
    define_tool("KillShell", ToolRole::Other),
    define_tool("ListMcpResourcesTool", ToolRole::Other),
    define_tool("LSP", ToolRole::Other),
    define_tool("NotebookRead", ToolRole::Other),
    define_tool("ReadMcpResourceTool", ToolRole::Other),
    define_tool("ScheduleWakeup", ToolRole::Other),
    define_tool("SendMessage", ToolRole::Other),
    define_tool("SlashCommand", ToolRole::Other),
    define_tool("ToolSearch", ToolRole::Other),
    define_tool("WebFetch", ToolRole::Other),
    define_tool("WebSearch", ToolRole::Other),
];

/// The input key of a shell tool's command line.
pub const COMMAND_KEY: &str = "command";
/// The input keys of a path. Only tools that read use the last.
pub const PATH_KEYS: &[&str] = &["file_path", "notebook_path", "path"];
/// The input keys of the text that is written.
pub const NEW_TEXT_KEYS: &[&str] = &["content", "new_string", "new_text", "new_source"];
/// The input keys of the text that an edit replaces.
pub const OLD_TEXT_KEYS: &[&str] = &["old_string", "old_text"];

impl ToolRole {
    /// Returns the kind of event that a call is.
    pub fn get_kind(self) -> EventKind {
        match self {
            Self::Shell(_) => EventKind::Bash,
            Self::Write | Self::Edit => EventKind::File,
            Self::Read | Self::Search | Self::List => EventKind::Read,
            Self::Plan | Self::Delegate | Self::Other => EventKind::OtherTool,
        }
    }
}

/// Returns the role of the tool `name`, which is [`ToolRole::Other`] if it is not built in.
pub fn get_tool_role(name: &str) -> ToolRole {
    match BUILTIN_TOOLS.iter().find(|tool| tool.name == name) {
        Some(tool) => tool.role,
        None => ToolRole::Other,
    }
}

/// Returns the kind of event that a call of the tool `name` is.
pub fn get_tool_kind(name: &str) -> EventKind {
    get_tool_role(name).get_kind()
}

/// Returns a call of the tool `name`, marked as planning or delegating according to its role.
pub fn create_tool_call<'a>(name: Cow<'a, str>, raw_input: Option<RawJson<'a>>) -> ToolCall<'a> {
    let role = get_tool_role(&name);
    ToolCall {
        is_planning: matches!(role, ToolRole::Plan | ToolRole::Delegate),
        is_delegating: role == ToolRole::Delegate,
        ..ToolCall::new(name, raw_input)
    }
}

/// Returns what `call` does, given an input with Claude Code's keys. A missing key is empty.
pub fn build_operation<'a>(call: &ToolCall<'a>, cwd: &AbsolutePath) -> Operation<'a> {
    let input = &call.input;
    let get_path = |keys| Some(resolve_tool_path(cwd, &input.get_first(keys)?.to_str()?));
    match get_tool_role(&call.name) {
        ToolRole::Shell(dialect) => Operation::Shell {
            dialect,
            command: get_lazy_text(input, &[COMMAND_KEY]),
        },
        role @ (ToolRole::Write | ToolRole::Edit) => Operation::WriteFile(FileEdit {
            path: get_path(&PATH_KEYS[..2]),
            new_text: get_edited_text(input, NEW_TEXT_KEYS),
            old_text: get_edited_text(input, OLD_TEXT_KEYS),
            replaces_file: role == ToolRole::Write,
            previous_content: None,
        }),
        role @ (ToolRole::Read | ToolRole::Search | ToolRole::List) => {
            Operation::ReadFile(FileRead {
                path: get_path(PATH_KEYS),
                is_file: role == ToolRole::Read,
                name_filter: get_nonempty_str(input, "glob").filter(|_| role == ToolRole::Search),
                requires_existence: false,
            })
        }
        ToolRole::Plan | ToolRole::Delegate | ToolRole::Other => Operation::OtherTool,
    }
}

/// Returns the first of `keys` in `input`, or else in each item of its `edits`.
fn get_edited_text<'a>(input: &JsonObject<'a>, keys: &[&str]) -> LazyText<'a> {
    if let Some(text) = input.get_first(keys) {
        return LazyText::Json(text);
    }
    let edits = get_items(input, "edits").into_iter();
    let texts = edits.filter_map(|edit| edit.to_object().get_first(keys));
    LazyText::Lines(texts.map(LazyText::Json).collect())
}
