//! Gemini CLI's transcripts: `tmp/PROJECT/chats/session-*.jsonl`, and `chats/SESSION/*.jsonl` for
//! subagents. A message is appended again, under the same `id`, whenever one of its calls changes.

use std::collections::{BTreeMap, HashMap};
use std::ops::{ControlFlow, Range};

use super::tools::{SHELL_TOOL, extract_typed_text, map_call};
use crate::base::AbsolutePath;
use crate::event::{CallOutcome, EntryKind, SequenceKey, TranscriptEntry};
use crate::host::payload::{get_items, has_string, is_generated_prompt, is_key_true};
use crate::host::tool_mapping::create_output;
use crate::host::transcript::{
    EntrySink, ForwardFormat, JsonCursor, RowParser, find_last_row, list_directories,
    list_transcripts, parse_time, read_first_row, read_rows,
};
use crate::json::{JsonObject, RawJson, decode_bytes};
use crate::system::os;

/// The size of the largest `.project_root` file, which holds one path, in bytes.
const MAX_PROJECT_ROOT_SIZE: u64 = 1 << 20;
/// The beginnings of the errors of calls that a hook, a policy or the user refused.
const REFUSAL_PREFIXES: [&str; 3] = [
    "Tool execution blocked",
    "Tool execution denied",
    "[Operation Cancelled]",
];
/// The beginnings of the lines that end the output of a command that did not succeed.
const FAILURE_LINE_PREFIXES: [&str; 2] = ["Exit Code: ", "Signal: "];
/// The beginnings of the output of a command that did not run to its end.
const UNFINISHED_PREFIXES: [&str; 3] = ["Command was ", "Command injection", "Command failed"];
/// The beginnings of the output of a command that is still running.
const BACKGROUND_PREFIXES: [&str; 2] = ["Command moved to background", "Command is running in"];

/// The format of a session's transcript.
pub(super) const FORMAT: ForwardFormat = ForwardFormat {
    create_parser: |path| Box::new(GeminiParser::new(path)),
    find_subagent_files,
    find_rewound_ranges,
};

/// How much of a call has been emitted.
#[derive(Clone, Copy, PartialEq, Eq)]
enum CallState {
    Running,
    Delegating,
    Finished,
}

struct GeminiParser {
    /// The project's directory, which no row records.
    cwd: Option<AbsolutePath>,
    /// The latest message of the model, which may be repeated.
    message_id: String,
    /// The calls of that message.
    call_states: BTreeMap<String, CallState>,
}

impl GeminiParser {
    fn new(path: &AbsolutePath) -> Self {
        // A subagent's transcript is one level deeper.
        let mut directories = path.ancestors().skip(2).take(2);
        Self {
            cwd: directories.find_map(|directory| read_project_root(&directory)),
            message_id: String::new(),
            call_states: BTreeMap::new(),
        }
    }

    fn parse_call(&mut self, details: &JsonObject, key: SequenceKey, emit: &mut EntrySink) {
        let call_id = details.get_str("id").unwrap_or_default();
        let previous_state = self.call_states.get(&*call_id).copied();
        if previous_state == Some(CallState::Finished) {
            return;
        }
        let name = details.get_str("name").unwrap_or_default();
        let cwd = self.cwd.clone().unwrap_or_else(os::get_working_directory);
        let input = details.get("args");
        let Ok((mut call, cwd)) = map_call(name, input, &JsonObject::default(), &cwd) else {
            return;
        };
        call.tool.id = Some(call_id.clone());
        let mut state = if call.tool.is_delegating {
            CallState::Delegating
        } else {
            CallState::Running
        };
        if previous_state.is_none() {
            emit(create_entry(
                EntryKind::Request(call.clone()),
                key,
                Some(cwd.clone()),
            ));
        }
        if let Some("success" | "error" | "cancelled") = details.get_str("status").as_deref() {
            state = CallState::Finished;
            let response = details.get_path("result.0.functionResponse.response");
            if let Some(outcome) = get_outcome(details, response) {
                call.tool.output = Some(create_output(response));
                emit(create_entry(
                    EntryKind::Result(call, outcome),
                    key,
                    Some(cwd),
                ));
            }
        }
        self.call_states.insert(call_id.into(), state);
    }
}

impl RowParser for GeminiParser {
    fn parse_row(&mut self, bytes: &[u8], offset: u64, emit: &mut EntrySink) {
        let text = decode_bytes(bytes);
        let row = JsonObject::parse(&text);
        let get_key = |object: &JsonObject, index: usize| {
            let timestamp = object.get_str("timestamp").or(row.get_str("timestamp"));
            SequenceKey {
                time: parse_time(timestamp.unwrap_or_default().as_bytes()),
                offset: offset + index as u64,
            }
        };
        if has_string(&row, "type", "user") {
            let content = get_content(&row);
            let prompt = extract_typed_text(&content);
            let is_context = prompt.starts_with("<session_context>");
            if !prompt.is_empty() && !is_context && !is_generated_prompt(prompt) {
                let kind = EntryKind::Prompt(prompt.into());
                emit(create_entry(kind, get_key(&row, 0), self.cwd.clone()));
            }
        } else if has_string(&row, "type", "gemini") {
            let message_id = row.get_str("id").unwrap_or_default();
            if message_id != self.message_id || message_id.is_empty() {
                self.message_id = message_id.into();
                self.call_states.clear();
                let reply = get_content(&row);
                if !reply.is_empty() {
                    let kind = EntryKind::Reply(reply.into());
                    emit(create_entry(kind, get_key(&row, 0), self.cwd.clone()));
                }
            }
            for (call_index, call) in get_items(&row, "toolCalls").into_iter().enumerate() {
                let details = call.to_object();
                self.parse_call(&details, get_key(&details, call_index + 1), emit);
            }
        }
    }

    fn count_running_calls(&self) -> usize {
        let states = self.call_states.values();
        states.filter(|&&state| state == CallState::Running).count()
    }
}

fn create_entry(kind: EntryKind, key: SequenceKey, cwd: Option<AbsolutePath>) -> TranscriptEntry {
    TranscriptEntry {
        kind,
        key,
        cwd,
        branch: None,
        agent_id: None,
    }
}

/// Returns the text of a message, whose `content` is a string or a list of parts.
fn get_content(row: &JsonObject) -> String {
    if let Some(text) = row.get_str("content") {
        return text.into();
    }
    let parts = get_items(row, "content")
        .into_iter()
        .map(RawJson::to_object);
    let spoken_parts = parts.filter(|part| !is_key_true(part, "thought"));
    spoken_parts
        .filter_map(|part| part.get_str("text"))
        .collect()
}

/// Returns how a finished call ended, or `None` if it never ran. A failing command has the status
/// `success` too, and only its output tells.
fn get_outcome(call: &JsonObject, response: Option<RawJson>) -> Option<CallOutcome> {
    let starts_with_any =
        |text: &str, prefixes: &[&str]| prefixes.iter().any(|prefix| text.starts_with(prefix));
    let get_text = || response.map(RawJson::join_strings).unwrap_or_default();
    if !has_string(call, "status", "success") {
        let has_run =
            has_string(call, "status", "error") && !starts_with_any(&get_text(), &REFUSAL_PREFIXES);
        return has_run.then_some(CallOutcome::Failed);
    }
    if !has_string(call, "name", SHELL_TOOL) {
        return Some(CallOutcome::Succeeded);
    }
    let text = get_text();
    let output = text.trim_start_matches("<untrusted_context>\n");
    // The client appends the context of after-call hooks.
    let output = output
        .rsplit_once("<hook_context>")
        .map_or(output, |(output, _)| output);
    let mut last_lines = output.trim_end().lines().rev().take(5);
    Some(if starts_with_any(output, &BACKGROUND_PREFIXES) {
        CallOutcome::Started
    } else if starts_with_any(output, &UNFINISHED_PREFIXES)
        || last_lines
            .any(|line| starts_with_any(line, &FAILURE_LINE_PREFIXES) && line != "Exit Code: 0")
    {
        CallOutcome::Failed
    } else {
        CallOutcome::Succeeded
    })
}

/// A `$rewindTo` row abandons the message that it names and all that follows it.
fn find_rewound_ranges(path: &AbsolutePath) -> Vec<Range<u64>> {
    let mut message_offsets = HashMap::new();
    let mut ranges: Vec<Range<u64>> = Vec::new();
    // The read of the entries that follows reports an error.
    let _ = read_rows(path, |row, offset| {
        let cursor = JsonCursor::new(row);
        if let Some(message_id) = cursor.find_string(&["id"]) {
            message_offsets.entry(message_id.to_vec()).or_insert(offset);
        } else if let Some(message_id) = cursor.find_string(&["$rewindTo"])
            && let Some(&start) = message_offsets.get(message_id)
        {
            ranges.truncate(ranges.partition_point(|range| range.start < start));
            ranges.push(start..offset);
        }
        ControlFlow::Continue(())
    });
    ranges
}

/// Returns the model's last message, unless it has no text.
pub(super) fn read_last_reply(path: &AbsolutePath) -> Option<String> {
    let reply = find_last_row(path, usize::MAX, |bytes| {
        let text = decode_bytes(bytes);
        let row = JsonObject::parse(&text);
        if !has_string(&row, "type", "gemini") {
            return None;
        }
        Some(get_content(&row))
    });
    reply.filter(|reply| !reply.trim().is_empty())
}

fn find_subagent_files(transcript: &AbsolutePath) -> Vec<AbsolutePath> {
    let header = read_first_row(transcript).unwrap_or_default();
    match (
        transcript.parent(),
        JsonObject::parse(&header).get_str("sessionId"),
    ) {
        (Some(directory), Some(session_id)) if !session_id.is_empty() => {
            list_transcripts(&directory.join(&session_id))
        }
        _ => Vec::new(),
    }
}

/// Returns the project whose sessions are kept in `directory`.
fn read_project_root(directory: &AbsolutePath) -> Option<AbsolutePath> {
    let root = os::read_text(
        directory.join(".project_root").as_path(),
        MAX_PROJECT_ROOT_SIZE,
    )
    .ok()?;
    Some(AbsolutePath::from_text(root.trim_end_matches('\n')))
}

/// Returns the sessions in `gemini_directory` that started at or below one of `directories`.
pub(super) fn find_transcripts(
    gemini_directory: &AbsolutePath,
    directories: &[AbsolutePath],
) -> Vec<AbsolutePath> {
    let mut files = Vec::new();
    for directory in list_directories(&gemini_directory.join("tmp")) {
        if let Some(project_root) = read_project_root(&directory)
            && directories
                .iter()
                .any(|root| project_root.starts_with(root))
        {
            files.append(&mut list_transcripts(&directory.join("chats")));
        }
    }
    files
}
