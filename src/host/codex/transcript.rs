//! Codex's transcripts: `sessions/YYYY/MM/DD/rollout-TIME-THREAD.jsonl`, one for each thread.
//!
//! An `item_completed` row holds a call together with its result. A denied call leaves none.

use std::ops::{ControlFlow, Range};

use memchr::memmem;

use super::tools::TOOLS;
use crate::base::AbsolutePath;
use crate::event::{
    CallOutcome, EntryKind, Operation, RecordedCall, SequenceKey, ToolCall, TranscriptEntry,
};
use crate::host::patch::{ChangeKind, FileChange, set_patch_tool_name};
use crate::host::payload::{get_items, get_object, has_string, is_generated_prompt};
use crate::host::tool_mapping::create_output;
use crate::host::transcript::{
    EntrySink, ForwardFormat, JsonCursor, RowParser, list_directories, list_transcripts,
    parse_time, read_first_row, read_rows,
};
use crate::json::{JsonObject, RawJson, decode_bytes};

/// The format of a thread's transcript.
pub(super) const FORMAT: ForwardFormat = ForwardFormat {
    create_parser: |_| Box::new(CodexParser::default()),
    find_subagent_files,
    find_rewound_ranges,
};

#[derive(Default)]
struct CodexParser {
    /// The directory that the thread started in.
    cwd: Option<AbsolutePath>,
    branch: Option<String>,
}

impl RowParser for CodexParser {
    fn parse_row(&mut self, row: &[u8], offset: u64, emit: &mut EntrySink) {
        let cursor = JsonCursor::new(row);
        let is_header =
            self.cwd.is_none() && cursor.find_string(&["type"]) == Some(b"session_meta");
        if !is_header && get_payload_type(row) != Some(b"item_completed") {
            return;
        }
        let text = decode_bytes(row);
        let payload = get_object(&JsonObject::parse(&text), "payload");
        if is_header {
            self.cwd = payload.get_str("cwd").map(|cwd| parse_directory(&cwd));
            self.branch = get_object(&payload, "git")
                .get_str("branch")
                .map(String::from);
            return;
        }
        let item = get_object(&payload, "item");
        let item_type = item.get_str("type").unwrap_or_default();
        let mut time = parse_time(cursor.find_string(&["timestamp"]).unwrap_or_default());
        // A command may outlast later edits, which it has not tested.
        if item_type == "CommandExecution"
            && let Some(start_time) = payload.get("started_at_ms")
        {
            time = start_time.as_raw().parse().unwrap_or(time);
        }
        let item_cwd = item.get_str("cwd").map(|cwd| parse_directory(&cwd));
        let cwd = item_cwd.or_else(|| self.cwd.clone());
        let mut emit_entry = |kind: EntryKind| {
            emit(TranscriptEntry {
                kind,
                key: SequenceKey { time, offset },
                cwd: cwd.clone(),
                branch: self.branch.as_deref().map(Into::into),
                agent_id: None,
            });
        };
        match &*item_type {
            "UserMessage" => {
                let prompt = join_texts(&item);
                if !is_generated_prompt(&prompt) {
                    emit_entry(EntryKind::Prompt(prompt.into()));
                }
            }
            "AgentMessage" => emit_entry(EntryKind::Reply(join_texts(&item).into())),
            "ContextCompaction" => emit_entry(EntryKind::Compaction),
            _ => {
                let directory = cwd.clone().unwrap_or_else(|| AbsolutePath::from_text("/"));
                emit_call(&item_type, &item, &directory, &mut emit_entry);
            }
        }
    }
}

fn get_payload_type(row: &[u8]) -> Option<&[u8]> {
    JsonCursor::new(row).find_string(&["payload", "type"])
}

/// Emits the request and the result of `item`, if it is a call.
fn emit_call(
    item_type: &str,
    item: &JsonObject,
    cwd: &AbsolutePath,
    emit: &mut dyn FnMut(EntryKind),
) {
    let input;
    let call = match item_type {
        "CommandExecution" => {
            input = serde_json::json!({"command": get_command_line(item)}).to_string();
            TOOLS.map_call("Bash".into(), Some(RawJson::new(&input)), cwd)
        }
        "ImageView" => {
            let path = parse_directory(&item.get_str("path").unwrap_or_default());
            input = serde_json::json!({"path": path.as_str()}).to_string();
            TOOLS.map_call("view_image".into(), Some(RawJson::new(&input)), cwd)
        }
        "McpToolCall" => {
            let [server, tool] =
                ["server", "tool"].map(|key| item.get_str(key).unwrap_or_default());
            let name = format!("mcp__{server}__{tool}");
            TOOLS.map_call(name.into(), item.get("arguments"), cwd)
        }
        "FileChange" => Ok(build_patch_call(item.get("changes"), cwd)),
        _ => return,
    };
    let Ok(mut call) = call else {
        return;
    };
    call.tool.id = item.get_str("id");
    emit(EntryKind::Request(call.clone()));
    if has_string(item, "status", "declined") {
        return;
    }
    let has_succeeded = match item.get("exit_code") {
        Some(exit_code) => exit_code.as_raw() == "0",
        None => !has_string(item, "status", "failed"),
    };
    let outcome = if has_succeeded {
        CallOutcome::Succeeded
    } else {
        CallOutcome::Failed
    };
    let output = item.get_first(&["aggregated_output", "result", "error", "stdout"]);
    call.tool.output = Some(create_output(output));
    emit(EntryKind::Result(call, outcome));
}

/// Returns the script that Codex passed to its shell, or else the quoted argument vector.
fn get_command_line(item: &JsonObject) -> String {
    let words = Vec::from_iter(get_items(item, "command").into_iter().map(RawJson::to_text));
    if let [_, .., option, script] = words.as_slice()
        && ["-lc", "-c", "-Command"].contains(&&**option)
    {
        return script.to_string();
    }
    let is_plain = |next: char| next.is_alphanumeric() || "-_./=:".contains(next);
    let mut quoted_words = Vec::new();
    for word in words {
        if !word.is_empty() && word.chars().all(is_plain) {
            quoted_words.push(word);
        } else {
            quoted_words.push(format!("'{}'", word.replace('\'', r"'\''")).into());
        }
    }
    quoted_words.join(" ")
}

/// Builds the call of a patch from `changes`, which maps each path to its change.
fn build_patch_call<'a>(changes: Option<RawJson<'a>>, cwd: &AbsolutePath) -> RecordedCall<'a> {
    let mut operations: Vec<Operation> = Vec::new();
    let mut cursor = JsonCursor::new(changes.map_or("", RawJson::as_raw).as_bytes());
    cursor.enter_container(b'{');
    while let (Some(path), Some(details)) = (cursor.read_value(), cursor.read_value()) {
        let (path, details) = (decode_bytes(path), decode_bytes(details));
        let details = JsonObject::parse(&details);
        let kind = match details.get_str("type").as_deref() {
            Some("add") => ChangeKind::Add,
            Some("delete") => ChangeKind::Delete,
            _ => ChangeKind::Update,
        };
        let mut change = FileChange::new(kind, cwd.join(&RawJson::new(&path).to_text()));
        change.move_target = details.get_str("move_path").map(|path| cwd.join(&path));
        if kind == ChangeKind::Add {
            change.added_text = details.get_str("content").unwrap_or_default().into();
        }
        for line in details.get_str("unified_diff").unwrap_or_default().lines() {
            change.add_diff_line(line);
        }
        change.append_operations(&mut operations);
    }
    let mut tool = ToolCall::new("".into(), changes);
    set_patch_tool_name(&mut tool, &operations);
    RecordedCall { tool, operations }
}

fn join_texts(message: &JsonObject) -> String {
    let parts = get_items(message, "content").into_iter();
    let texts = Vec::from_iter(parts.filter_map(|part| part.to_object().get_str("text")));
    texts.join("\n")
}

/// Parses a path or a `file:` URL.
fn parse_directory(text: &str) -> AbsolutePath {
    let Some(encoded_path) = text.strip_prefix("file://") else {
        return AbsolutePath::from_text(text);
    };
    let path = percent_encoding::percent_decode_str(encoded_path).decode_utf8_lossy();
    match path.as_bytes() {
        [b'/', _, b':', ..] => AbsolutePath::from_text(&path[1..]),
        _ => AbsolutePath::from_text(&path),
    }
}

/// A `thread_rolled_back` row abandons the last `num_turns` live prompts and all that follows them.
fn find_rewound_ranges(path: &AbsolutePath) -> Vec<Range<u64>> {
    let mut prompt_offsets = Vec::new();
    let mut ranges: Vec<Range<u64>> = Vec::new();
    let prompt_type = memmem::Finder::new("\"UserMessage\"");
    // The read of the entries that follows reports an error.
    let _ = read_rows(path, |row, offset| {
        match get_payload_type(row) {
            Some(b"item_completed") if prompt_type.find(row).is_some() => {
                prompt_offsets.push(offset);
            }
            Some(b"thread_rolled_back") => {
                let text = decode_bytes(row);
                let turn_count = JsonObject::parse(&text).get_path("payload.num_turns");
                let turn_count = turn_count.and_then(|count| count.as_raw().parse().ok());
                let kept_count = prompt_offsets.len().saturating_sub(turn_count.unwrap_or(0));
                if let Some(start) = prompt_offsets.drain(kept_count..).next() {
                    ranges.truncate(ranges.partition_point(|range| range.start < start));
                    ranges.push(start..offset);
                }
            }
            _ => {}
        }
        ControlFlow::Continue(())
    });
    ranges
}

/// What the first row says about a thread.
struct ThreadHeader {
    thread_id: String,
    /// The thread that the user started, which differs for a subagent.
    root_thread_id: String,
    is_subagent: bool,
    cwd: AbsolutePath,
}

fn read_header(path: &AbsolutePath) -> Option<ThreadHeader> {
    let row = read_first_row(path).ok()?;
    let payload = get_object(&JsonObject::parse(&row), "payload");
    Some(ThreadHeader {
        thread_id: payload.get_str("id")?.into(),
        root_thread_id: payload.get_first(&["session_id", "id"])?.to_text().into(),
        is_subagent: payload.get_path("source.subagent").is_some(),
        cwd: parse_directory(&payload.get_str("cwd")?),
    })
}

/// Returns the transcripts below `sessions_directory` whose paths do not sort before `oldest_path`.
fn list_session_files(sessions_directory: &AbsolutePath, oldest_path: &str) -> Vec<AbsolutePath> {
    let mut directories = vec![sessions_directory.clone()];
    for _level in ["year", "month", "day"] {
        directories = directories.iter().flat_map(list_directories).collect();
        directories.retain(|directory| {
            directory.as_str() > oldest_path || oldest_path.starts_with(directory.as_str())
        });
    }
    directories.iter().flat_map(list_transcripts).collect()
}

/// Returns the transcripts of the threads that started on the day of `transcript` or later.
fn list_newer_files(transcript: &AbsolutePath) -> Vec<AbsolutePath> {
    match transcript.ancestors().nth(4) {
        Some(directory) if directory.file_name() == "sessions" => {
            list_session_files(&directory, transcript.as_str())
        }
        _ => Vec::new(),
    }
}

fn find_subagent_files(transcript: &AbsolutePath) -> Vec<AbsolutePath> {
    let Some(root) = read_header(transcript).filter(|header| !header.is_subagent) else {
        return Vec::new();
    };
    let mut files = list_newer_files(transcript);
    files.retain(|file| {
        read_header(file)
            .is_some_and(|header| header.is_subagent && header.root_thread_id == root.thread_id)
    });
    files
}

/// Returns the transcript of the thread `root_thread_id`, given that of one of its subagents.
pub(super) fn find_root_transcript(
    transcript: &AbsolutePath,
    root_thread_id: &str,
) -> AbsolutePath {
    let suffix = format!("{root_thread_id}.jsonl");
    let is_root = |file: &AbsolutePath| file.as_str().ends_with(&suffix);
    let find_in_all_days = || {
        let files = list_session_files(&transcript.ancestors().nth(4)?, "");
        files.into_iter().find(is_root)
    };
    let root = list_newer_files(transcript).into_iter().find(is_root);
    root.or_else(find_in_all_days)
        .unwrap_or_else(|| transcript.clone())
}

/// Returns the conversations in `codex_directory` that started at or below one of `directories`.
pub(super) fn find_transcripts(
    codex_directory: &AbsolutePath,
    directories: &[AbsolutePath],
) -> Vec<AbsolutePath> {
    let mut files = list_session_files(&codex_directory.join("sessions"), "");
    files.retain(|file| {
        read_header(file).is_some_and(|header| {
            !header.is_subagent && directories.iter().any(|root| header.cwd.starts_with(root))
        })
    });
    files
}
