//! Interprets the results of calls, and the notifications about background calls.

use std::borrow::Cow;

use memchr::memmem::Finder;

use super::row::{Block, Row, RowType, decode_string};
use crate::base::AbsolutePath;
use crate::event::{CallOutcome, LazyText, RecordedCall, ToolOutput};
use crate::host::claude_code::tools::{ToolRole, build_operation, create_tool_call, get_tool_role};
use crate::host::transcript::JsonCursor;
use crate::json::{RawJson, decode_bytes};

const NOTIFICATION_TAG: &str = "<task-notification>";

/// What a `tool_result` block says about a call that ran.
pub(super) struct CallResult<'a> {
    pub outcome: CallOutcome,
    /// The block's `content` as JSON.
    content: Cow<'a, str>,
    persisted_path: Option<AbsolutePath>,
}

/// A background call that exited with code 0.
pub(super) struct Completion {
    pub call_id: String,
    output_path: Option<AbsolutePath>,
}

/// The searchers for the keys and tags of results, built once for a file.
pub(super) struct ResultParser {
    background_key: Finder<'static>,
    persisted_key: Finder<'static>,
    notification_tag: Finder<'static>,
}

impl ResultParser {
    /// Builds the searchers.
    pub fn new() -> Self {
        Self {
            background_key: Finder::new("backgroundTaskId"),
            persisted_key: Finder::new("persistedOutputPath"),
            notification_tag: Finder::new(NOTIFICATION_TAG),
        }
    }

    /// Interprets the result `block` of a call of `tool_name`. It is `None` if the call never ran.
    pub fn parse_result<'a>(
        &self,
        row: &Row<'a>,
        block: &Block<'a>,
        tool_name: &str,
        tool_input: &[u8],
    ) -> Option<CallResult<'a>> {
        let content = decode_bytes(block.value);
        let is_shell = matches!(get_tool_role(tool_name), ToolRole::Shell(_));
        let outcome = if block.is_error {
            if row.is_denial() || is_rejected_input(&content) {
                return None;
            }
            CallOutcome::Failed
        } else if tool_name == "Monitor"
            || is_shell && self.is_in_background(row, &content, tool_input)
        {
            CallOutcome::Started
        } else {
            CallOutcome::Succeeded
        };
        let mut persisted_path = None;
        if content.starts_with("\"<persisted-output>") {
            let path = row.find_detail(&self.persisted_key);
            persisted_path = path.map(|path| AbsolutePath::from_text(&path));
        }
        Some(CallResult {
            outcome,
            content,
            persisted_path,
        })
    }

    /// A command is sent to the background on request, by the user, or after its timeout.
    fn is_in_background(&self, row: &Row, content: &str, tool_input: &[u8]) -> bool {
        let mut input = JsonCursor::new(tool_input);
        let is_requested = input.enter_container(b'{')
            && input.seek_key(b"run_in_background")
            && input.read_value() == Some(b"true");
        is_requested
            || content.starts_with("\"Command running in background")
            || row.find_detail(&self.background_key).is_some()
    }

    /// Returns the successes that the notifications in the text `block` of `row` report.
    pub fn parse_completions(&self, row: &Row, block: &Block) -> Vec<Completion> {
        if row.row_type == RowType::Assistant
            || block.block_type != b"text"
            || self.notification_tag.find(block.value).is_none()
        {
            return Vec::new();
        }
        let text = decode_string(block.value).unwrap_or_default();
        let Some(notifications) = text.trim_start().strip_prefix(NOTIFICATION_TAG) else {
            return Vec::new();
        };
        let notifications = notifications.split(NOTIFICATION_TAG);
        notifications.filter_map(parse_completion).collect()
    }
}

fn is_rejected_input(content: &str) -> bool {
    const TAG: &str = "<tool_use_error>";
    content.contains(TAG) && RawJson::new(content).join_strings().starts_with(TAG)
}

/// A Monitor reports only its status. A command also reports its exit code, and counts as
/// `completed` with a code that the client considers benign, such as 1 from `grep`.
fn parse_completion(notification: &str) -> Option<Completion> {
    let summary = get_element(notification, "summary").unwrap_or_default();
    let (_, text_after_description) = summary.rsplit_once('"').unwrap_or(("", summary));
    let has_failed = match text_after_description.split_once("exit code ") {
        Some((_, code)) => !code.starts_with('0'),
        None => false,
    };
    if has_failed || get_element(notification, "status")? != "completed" {
        return None;
    }
    Some(Completion {
        call_id: get_element(notification, "tool-use-id")?.into(),
        output_path: get_element(notification, "output-file").map(AbsolutePath::from_text),
    })
}

fn get_element<'a>(xml: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = xml.split_once(&format!("<{tag}>"))?;
    Some(rest.split_once(&format!("</{tag}>"))?.0.trim())
}

impl CallResult<'_> {
    /// Returns the output, without decoding it.
    pub fn get_output(&self) -> ToolOutput<'_> {
        ToolOutput {
            text: LazyText::JsonStrings(RawJson::new(&self.content)),
            persisted_path: self.persisted_path.clone(),
        }
    }
}

impl Completion {
    /// Returns the output, all of which is in a file.
    pub fn get_output(&self) -> ToolOutput<'static> {
        ToolOutput {
            text: LazyText::default(),
            persisted_path: self.output_path.clone(),
        }
    }
}

/// Builds the call `id` of the tool `name`. `input` is JSON or empty.
pub(super) fn build_call<'a>(
    id: &'a str,
    name: &'a str,
    input: &'a str,
    cwd: Option<&AbsolutePath>,
    output: Option<ToolOutput<'a>>,
) -> RecordedCall<'a> {
    let raw_input = if input.is_empty() {
        None
    } else {
        Some(RawJson::new(input))
    };
    let mut tool = create_tool_call(name.into(), raw_input);
    tool.id = Some(id.into());
    tool.output = output;
    let operation = match cwd {
        Some(cwd) => build_operation(&tool, cwd),
        None => build_operation(&tool, &crate::system::os::get_working_directory()),
    };
    RecordedCall {
        tool,
        operations: vec![operation],
    }
}
