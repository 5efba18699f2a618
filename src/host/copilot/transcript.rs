//! Copilot CLI's transcripts: `session-state/SESSION/events.jsonl`, subagents included.

use super::tools::TOOLS;
use crate::base::AbsolutePath;
use crate::event::{CallOutcome, EntryKind, RecordedCall, SequenceKey, TranscriptEntry};
use crate::host::payload::{get_nonempty_str, get_object, has_string, is_generated_prompt};
use crate::host::tool_mapping::create_output;
use crate::host::transcript::{
    CallRequest, EntrySink, ForwardFormat, JsonCursor, OpenCalls, RowParser, find_last_row,
    list_directories, parse_time, wait_for_flush,
};
use crate::json::{JsonObject, RawJson, decode_bytes};

const SESSIONS_DIRECTORY: &str = "session-state";
const TRANSCRIPT_NAME: &str = "events.jsonl";
/// The types of the rows that are parsed.
const ROW_TYPES: [&[u8]; 9] = [
    b"session.start",
    b"session.resume",
    b"session.context_changed",
    b"session.compaction_complete",
    b"user.message",
    b"assistant.message",
    b"tool.execution_start",
    b"tool.execution_complete",
    b"system.notification",
];

/// The format of a session's transcript. A rewind truncates the file.
pub(super) const FORMAT: ForwardFormat = ForwardFormat {
    create_parser: |_| Box::new(CopilotParser::default()),
    find_subagent_files: |_| Vec::new(),
    find_rewound_ranges: |_| Vec::new(),
};

#[derive(Default)]
struct CopilotParser {
    cwd: Option<AbsolutePath>,
    branch: Option<String>,
    requested_calls: OpenCalls,
    /// The commands that are still running, by the identifier of their shell.
    background_calls: OpenCalls,
}

/// Receives what a row records, and its key.
type KindSink<'a> = dyn FnMut(EntryKind, SequenceKey) + 'a;

impl RowParser for CopilotParser {
    fn parse_row(&mut self, bytes: &[u8], offset: u64, emit: &mut EntrySink) {
        let row_type = JsonCursor::new(bytes)
            .find_string(&["type"])
            .unwrap_or_default();
        if !ROW_TYPES.contains(&row_type) {
            return;
        }
        let text = decode_bytes(bytes);
        let row = JsonObject::parse(&text);
        let data = get_object(&row, "data");
        let time = parse_time(row.get_str("timestamp").unwrap_or_default().as_bytes());
        let key = SequenceKey { time, offset };
        let agent_id = row.get_str("agentId");
        let (cwd, branch) = (self.cwd.clone(), self.branch.clone());
        let emit_entry: &mut KindSink = &mut |kind, key| {
            emit(TranscriptEntry {
                kind,
                key,
                cwd: cwd.clone(),
                branch: branch.as_deref().map(Into::into),
                agent_id: agent_id.as_deref(),
            });
        };
        match (row_type, get_nonempty_str(&data, "content")) {
            (b"user.message", Some(prompt)) => {
                if agent_id.is_none() && !is_generated_prompt(&prompt) {
                    emit_entry(EntryKind::Prompt(prompt), key);
                }
            }
            (b"assistant.message", Some(reply)) => emit_entry(EntryKind::Reply(reply), key),
            (b"tool.execution_start", _) => self.parse_request(&data, key, emit_entry),
            (b"tool.execution_complete", _) => self.parse_result(&data, key, emit_entry),
            (b"system.notification", _) => {
                let details = get_object(&data, "kind");
                if details.get("exitCode").is_some_and(is_zero) {
                    let shell_id = details.get_str("shellId").unwrap_or_default();
                    self.complete_background_call(&shell_id, None, emit_entry);
                }
            }
            (b"session.compaction_complete", _) => emit_entry(EntryKind::Compaction, key),
            (b"session.context_changed", _) => self.set_context(&data),
            _ => self.set_context(&get_object(&data, "context")),
        }
    }

    fn count_running_calls(&self) -> usize {
        let calls = self.requested_calls.iter().filter_map(build_call);
        calls.filter(|call| !call.tool.is_delegating).count()
    }
}

impl CopilotParser {
    fn set_context(&mut self, context: &JsonObject) {
        if let Some(cwd) = context.get_str("cwd") {
            self.cwd = Some(AbsolutePath::from_text(&cwd));
            self.branch = context.get_str("branch").map(String::from);
        }
    }

    fn parse_request(&mut self, data: &JsonObject, key: SequenceKey, emit: &mut KindSink) {
        let name = match (data.get_str("mcpServerName"), data.get_str("mcpToolName")) {
            (Some(server), Some(tool)) => format!("mcp__{server}__{tool}"),
            _ => data.get_str("toolName").unwrap_or_default().into(),
        };
        let request = CallRequest {
            id: data.get_str("toolCallId").unwrap_or_default().into(),
            name,
            input: data.get("arguments").map_or("{}", RawJson::as_raw).into(),
            cwd: self.cwd.clone(),
            key,
        };
        if let Some(call) = build_call(&request) {
            emit(EntryKind::Request(call), key);
        }
        self.requested_calls.insert(request);
    }

    fn parse_result(&mut self, data: &JsonObject, key: SequenceKey, emit: &mut KindSink) {
        let call_id = data.get_str("toolCallId").unwrap_or_default();
        let Some(request) = self.requested_calls.remove(&call_id) else {
            return;
        };
        let error = get_object(data, "error");
        let was_refused =
            has_string(&error, "code", "denied") || has_string(&error, "code", "rejected");
        let Some(mut call) = build_call(&request).filter(|_| !was_refused) else {
            return;
        };
        let output = error
            .get("message")
            .or_else(|| data.get_path("result.content"));
        call.tool.output = Some(create_output(output));
        let is_shell = matches!(&*call.tool.name, "Bash" | "PowerShell");
        let mut shell_status = None;
        if is_shell || request.name.starts_with("read_") {
            shell_status = output.and_then(parse_shell_status);
        }
        let has_failed = data
            .get("success")
            .is_some_and(|success| !success.is_true());
        let outcome = match (data.get_path("shellExecution.exitCode"), &shell_status) {
            _ if has_failed => CallOutcome::Failed,
            (Some(exit_code), _) if !is_zero(exit_code) => CallOutcome::Failed,
            (None, Some(status)) if is_shell => status.outcome,
            _ => CallOutcome::Succeeded,
        };
        emit(EntryKind::Result(call, outcome), key);
        match shell_status {
            Some(ShellStatus { shell_id: id, .. }) if outcome == CallOutcome::Started => {
                self.background_calls.remove(&id);
                self.background_calls
                    .insert(CallRequest { id, key, ..request });
            }
            Some(status) if !is_shell && status.outcome == CallOutcome::Succeeded => {
                self.complete_background_call(&status.shell_id, output, emit);
            }
            _ => {}
        }
    }

    fn complete_background_call(
        &mut self,
        shell_id: &str,
        output: Option<RawJson>,
        emit: &mut KindSink,
    ) {
        if let Some(request) = self.background_calls.remove(shell_id)
            && let Some(mut call) = build_call(&request)
        {
            call.tool.output = Some(create_output(output));
            emit(EntryKind::Completion(call), request.key);
        }
    }
}

/// What the last line of a shell tool's output says, such as `<shellId: 3 completed with exit code 0>`.
struct ShellStatus {
    shell_id: String,
    outcome: CallOutcome,
}

fn parse_shell_status(output: RawJson) -> Option<ShellStatus> {
    let (_, status) = output.as_raw().rsplit_once("shellId: ")?;
    let shell_id = status.split([' ', '>']).next()?;
    let outcome = match status.split_once("completed with exit code ") {
        Some((_, exit_code)) if exit_code.starts_with("0>") => CallOutcome::Succeeded,
        Some(_) => CallOutcome::Failed,
        None => CallOutcome::Started,
    };
    Some(ShellStatus {
        shell_id: shell_id.into(),
        outcome,
    })
}

fn is_zero(value: RawJson) -> bool {
    value.as_raw() == "0"
}

/// Returns `None` for an input that the hook has refused as unrecognized.
fn build_call(request: &CallRequest) -> Option<RecordedCall<'_>> {
    let cwd = request
        .cwd
        .clone()
        .unwrap_or_else(crate::system::os::get_working_directory);
    let input = Some(RawJson::new(&request.input));
    let mut call = TOOLS
        .map_call(request.name.as_str().into(), input, &cwd)
        .ok()?;
    call.tool.id = Some(request.id.as_str().into());
    Some(call)
}

/// Returns the transcript of the session `session_id`.
pub(super) fn get_transcript_path(
    copilot_directory: &AbsolutePath,
    session_id: &str,
) -> AbsolutePath {
    copilot_directory.join(&format!(
        "{SESSIONS_DIRECTORY}/{session_id}/{TRANSCRIPT_NAME}"
    ))
}

/// Waits for the row that records the start of the hook at `time`. The client writes in batches.
pub(super) fn wait_for_event(path: &AbsolutePath, time: Option<u64>) {
    let Some(time) = time else {
        return;
    };
    wait_for_flush(path, |row| {
        let cursor = JsonCursor::new(row);
        cursor.find_string(&["type"]) == Some(b"hook.start")
            && parse_time(cursor.find_string(&["timestamp"]).unwrap_or_default()) >= time
    });
}

/// Returns the main agent's last message.
pub(super) fn read_last_reply(path: &AbsolutePath) -> Option<String> {
    find_last_row(path, usize::MAX, |bytes| {
        if JsonCursor::new(bytes).find_string(&["type"])? != b"assistant.message" {
            return None;
        }
        let text = decode_bytes(bytes);
        let row = JsonObject::parse(&text);
        let content = row.get_path("data.content")?;
        if row.get("agentId").is_some() {
            return None;
        }
        Some(content.to_text().into())
    })
}

/// Returns the sessions in `copilot_directory` that started at or below one of `directories`.
pub(super) fn find_transcripts(
    copilot_directory: &AbsolutePath,
    directories: &[AbsolutePath],
) -> Vec<AbsolutePath> {
    let sessions = list_directories(&copilot_directory.join(SESSIONS_DIRECTORY));
    let mut files = Vec::from_iter(sessions.iter().map(|session| session.join(TRANSCRIPT_NAME)));
    files.retain(|file| FORMAT.is_started_in(file, directories));
    files
}
