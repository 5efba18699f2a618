//! Maps another host's tool calls to Claude Code's tool names and to operations.

use std::borrow::Cow;

use anyhow::{Context, Result, anyhow};

use super::claude_code::tools::{ToolRole, create_tool_call, get_tool_role};
use super::patch::{parse_patch, set_patch_tool_name};
use super::payload::{get_nonempty_str, resolve_tool_path};
use crate::base::{AbsolutePath, Dialect};
use crate::event::{Event, FileEdit, FileRead, LazyText, Operation, RecordedCall, ToolOutput};
use crate::json::{JsonObject, RawJson};

/// One host's tools. Each list of keys is tried in order.
pub(super) struct ToolTable {
    /// Pairs of a native name and Claude Code's name. Any other name is kept.
    pub names: &'static [(&'static str, &'static str)],
    /// The keys of a path, or of a list of paths.
    pub path_keys: &'static [&'static str],
    pub new_text_keys: &'static [&'static str],
    pub old_text_keys: &'static [&'static str],
    /// The key of the glob that restricts a search.
    pub name_filter_key: &'static str,
}

impl ToolTable {
    /// Maps a call of `native_name` that starts in `cwd`. The input of a tool that runs a command,
    /// edits a file or reads one must have the expected shape.
    pub fn map_call<'a>(
        &self,
        native_name: Cow<'a, str>,
        raw_input: Option<RawJson<'a>>,
        cwd: &AbsolutePath,
    ) -> Result<RecordedCall<'a>> {
        let mut names = self.names.iter();
        let mut tool = match names.find(|(native, _)| *native == native_name) {
            Some(&(_, name)) => create_tool_call(name.into(), raw_input),
            None => create_tool_call(native_name.clone(), raw_input),
        };
        let role = get_tool_role(&tool.name);
        let is_patch = native_name == "apply_patch"
            || role == ToolRole::Edit && raw_input.is_some_and(is_string);
        let operations = if is_patch {
            build_patch_operations(raw_input, &tool.input, cwd)
        } else {
            self.build_operations(role, &tool.input, cwd)
        };
        let operations = operations
            .with_context(|| format!("the input of the tool `{native_name}` is not recognized"))?;
        if is_patch {
            set_patch_tool_name(&mut tool, &operations);
        } else if tool.name != native_name {
            tool.native_name = Some(native_name);
        }
        Ok(RecordedCall { tool, operations })
    }

    fn build_operations<'a>(
        &self,
        role: ToolRole,
        input: &JsonObject<'a>,
        cwd: &AbsolutePath,
    ) -> Result<Vec<Operation<'a>>> {
        let get_required_path = || -> Result<_> {
            let path = get_required_string(input, self.path_keys)?;
            Ok(Some(resolve_tool_path(cwd, &path.to_text())))
        };
        let operation = match role {
            // These hosts run commands in the platform's native shell.
            ToolRole::Shell(dialect) => Operation::Shell {
                dialect: if cfg!(windows) {
                    Dialect::PowerShell
                } else {
                    dialect
                },
                command: LazyText::Json(get_required_string(input, &["command"])?),
            },
            ToolRole::Write | ToolRole::Edit => {
                let old_text = input.get_first(self.old_text_keys).map(LazyText::Json);
                Operation::WriteFile(FileEdit {
                    path: get_required_path()?,
                    new_text: LazyText::Json(get_required_string(input, self.new_text_keys)?),
                    old_text: old_text.unwrap_or_default(),
                    replaces_file: role == ToolRole::Write,
                    previous_content: None,
                })
            }
            ToolRole::Read if !input.get_first(self.path_keys).is_some_and(is_array) => {
                Operation::ReadFile(FileRead {
                    path: get_required_path()?,
                    is_file: true,
                    name_filter: None,
                    requires_existence: false,
                })
            }
            ToolRole::Read | ToolRole::Search | ToolRole::List => {
                return Ok(self.build_searches(role, input, cwd));
            }
            ToolRole::Plan | ToolRole::Delegate | ToolRole::Other => Operation::OtherTool,
        };
        Ok(vec![operation])
    }

    /// Returns one read for each path, or one of the working directory if there is none.
    fn build_searches<'a>(
        &self,
        role: ToolRole,
        input: &JsonObject<'a>,
        cwd: &AbsolutePath,
    ) -> Vec<Operation<'a>> {
        let name_filter =
            get_nonempty_str(input, self.name_filter_key).filter(|_| role == ToolRole::Search);
        let paths = match input.get_first(self.path_keys) {
            Some(paths) if is_array(paths) => paths.to_items(),
            path => Vec::from_iter(path),
        };
        if paths.is_empty() {
            return vec![create_search(None, name_filter)];
        }
        let mut operations = Vec::new();
        for path in paths {
            let path = resolve_tool_path(cwd, &path.to_text());
            operations.push(create_search(Some(path), name_filter.clone()));
        }
        operations
    }
}

fn create_search(path: Option<AbsolutePath>, name_filter: Option<Cow<'_, str>>) -> Operation<'_> {
    Operation::ReadFile(FileRead {
        path,
        is_file: false,
        name_filter,
        requires_existence: false,
    })
}

fn build_patch_operations(
    raw_input: Option<RawJson>,
    input: &JsonObject,
    cwd: &AbsolutePath,
) -> Result<Vec<Operation<'static>>> {
    let patch = match raw_input {
        Some(patch) if is_string(patch) => patch,
        _ => get_required_string(input, &["command", "input", "patch"])?,
    };
    parse_patch(&patch.to_text(), cwd)
}

fn get_required_string<'a>(input: &JsonObject<'a>, keys: &[&str]) -> Result<RawJson<'a>> {
    let value = input.get_first(keys).filter(|&value| is_string(value));
    value.ok_or_else(|| anyhow!("expected a string at `{}`", keys.join("` or `")))
}

fn is_string(value: RawJson) -> bool {
    value.as_raw().starts_with('"')
}

fn is_array(value: RawJson) -> bool {
    value.as_raw().starts_with('[')
}

/// Gives `call` Claude Code's name for `tool` of the MCP server `server`.
pub(super) fn set_mcp_tool_name(call: &mut RecordedCall, server: &str, tool: &str) {
    let name = format!("mcp__{server}__{tool}");
    call.tool.native_name = Some(std::mem::replace(&mut call.tool.name, name.into()));
}

/// Returns all strings in `result` as the output of a call.
pub(super) fn create_output(result: Option<RawJson<'_>>) -> ToolOutput<'_> {
    ToolOutput {
        text: result.map(LazyText::JsonStrings).unwrap_or_default(),
        persisted_path: None,
    }
}

/// Makes `call` the subject of `event`. `result` is its output if it has run.
pub(super) fn add_call<'a>(
    event: &mut Event<'a>,
    mut call: RecordedCall<'a>,
    result: Option<RawJson<'a>>,
) {
    if event.phase.is_after_call() {
        call.tool.output = Some(create_output(result));
    }
    event.tool = Some(call.tool);
    event.operations = call.operations;
}
