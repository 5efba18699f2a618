//! The history of the conversation that an event belongs to.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind};
use std::time::Duration;

use memchr::memmem;

use super::files::{FORMAT, find_subagent_files, get_subagent_directory};
use super::history::{HistoryReceiver, HistoryScan};
use super::row::{Row, RowType, peek_row_type};
use crate::base::AbsolutePath;
use crate::event::{Event, Phase, TranscriptFilter, TranscriptSource, TranscriptVisitor};
use crate::host::claude_code::tools::{ToolRole, get_tool_role};
use crate::host::transcript::{BackwardReader, find_last_row, get_agent_id, wait_for_flush};
use crate::json::{JsonObject, RawJson, decode_bytes};

/// How many of a file's latest calls are checked for a missing result.
const MAX_PARALLEL_CALL_COUNT: usize = 64;
/// The longest that a command runs in the foreground. An older subagent runs none.
const MAX_CALL_DURATION: Duration = Duration::from_mins(10);

/// A conversation with its subagents, or one subagent.
pub struct ClaudeTranscript {
    path: AbsolutePath,
    /// The subagent that makes the event's call.
    agent_id: Option<String>,
    /// The call of the current event.
    call_id: Option<String>,
    /// Whether the client may not have written the event's call yet.
    awaits_call: bool,
}

impl ClaudeTranscript {
    /// Returns the history of `event`, or `None` if the payload names no transcript.
    pub fn new(event: &Event) -> Option<Self> {
        let session = &event.session;
        let agent_id = session.agent_id.as_deref();
        let path = match (event.phase, &session.agent_transcript_path) {
            (Phase::SubagentStop, Some(path)) => path.clone(),
            (Phase::SubagentStop, None) => {
                locate_subagent_file(session.transcript_path.as_ref()?, agent_id?)
            }
            _ => session.transcript_path.clone()?,
        };
        let call_id = event.tool.as_ref().and_then(|tool| tool.id.as_deref());
        Some(Self {
            path,
            agent_id: agent_id.map(String::from),
            call_id: call_id.map(String::from),
            awaits_call: event.phase == Phase::BeforeCall && !session.is_unrecorded_call,
        })
    }

    /// Once the event's call is in its file, so are the results of all earlier replies.
    fn wait_for_current_call(&self) {
        let (true, Some(call_id)) = (self.awaits_call, &self.call_id) else {
            return;
        };
        let path = match &self.agent_id {
            Some(agent_id) => locate_subagent_file(&self.path, agent_id),
            None => self.path.clone(),
        };
        let finder = memmem::Finder::new(call_id);
        wait_for_flush(&path, |row| {
            finder.find(row).is_some()
                && matches!(peek_row_type(row), None | Some(RowType::Assistant))
        });
    }

    fn has_running_call_in(&self, path: &AbsolutePath) -> io::Result<bool> {
        let mut reader = BackwardReader::open(path)?;
        let mut finished_call_ids = BTreeSet::from_iter(self.call_id.clone());
        while finished_call_ids.len() <= MAX_PARALLEL_CALL_COUNT
            && let Some(location) = reader.move_to_previous_row()?
        {
            let Some(row) = reader.get_loaded_row(location).and_then(Row::parse) else {
                continue;
            };
            if row.is_typed_prompt() {
                break;
            }
            for block in &row.blocks {
                let call_id = decode_bytes(block.call_id);
                match (row.row_type, block.block_type) {
                    (RowType::User, b"tool_result") => {
                        finished_call_ids.insert(call_id.into());
                    }
                    (RowType::Assistant, b"tool_use")
                        if !finished_call_ids.contains(&*call_id)
                            && get_tool_role(&decode_bytes(block.name)) != ToolRole::Delegate =>
                    {
                        return Ok(true);
                    }
                    _ => {}
                }
            }
        }
        Ok(false)
    }

    /// Returns the `additionalWorkingDirectories` of the latest `environment` attachment.
    fn read_added_directories(&self) -> Option<Vec<AbsolutePath>> {
        const KEY: &str = "additionalWorkingDirectories";
        let finder = memmem::Finder::new(KEY);
        find_last_row(&self.path, usize::MAX, |row| {
            finder.find(row)?;
            let text = decode_bytes(row);
            let list = JsonObject::parse(&text).get_path(&format!("attachment.snapshot.{KEY}"))?;
            let paths = list.to_items().into_iter().filter_map(RawJson::to_str);
            Some(paths.map(|path| AbsolutePath::from_text(&path)).collect())
        })
    }
}

impl TranscriptSource for ClaudeTranscript {
    fn read_history(
        &self,
        filter: TranscriptFilter,
        visit: &mut TranscriptVisitor,
    ) -> io::Result<()> {
        self.wait_for_current_call();
        let mut receiver = HistoryReceiver {
            filter,
            visit,
            cutoff: None,
            is_stopped: false,
        };
        let subagent_files = find_subagent_files(&self.path);
        let needs_file = |file| receiver.needs_file(file).unwrap_or(true);
        if !needs_file(&self.path) && !subagent_files.iter().any(needs_file) {
            return Ok(());
        }
        let mut main_scan = HistoryScan::new(None);
        main_scan.scan_file(&self.path, &mut receiver)?;
        for file in subagent_files {
            if receiver.is_stopped {
                break;
            }
            let get_start_time = || FORMAT.read_first_entry(&file).0.time;
            if main_scan.rewinds.is_rewound(get_start_time) {
                continue;
            }
            match HistoryScan::new(Some(get_agent_id(&file))).scan_file(&file, &mut receiver) {
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }

    fn has_other_running_call(&self) -> bool {
        self.wait_for_current_call();
        let mut files = find_subagent_files(&self.path);
        files.retain(is_recently_modified);
        files.push(self.path.clone());
        files
            .iter()
            .any(|file| self.has_running_call_in(file).unwrap_or(false))
    }

    fn find_added_directories(&self) -> Vec<AbsolutePath> {
        if let Some(directories) = self.read_added_directories() {
            return directories;
        }
        self.wait_for_current_call();
        self.read_added_directories().unwrap_or_default()
    }
}

/// Returns the transcript of the subagent `agent_id`, which need not exist yet.
fn locate_subagent_file(transcript: &AbsolutePath, agent_id: &str) -> AbsolutePath {
    let mut files = find_subagent_files(transcript).into_iter();
    match files.find(|file| get_agent_id(file) == agent_id) {
        Some(file) => file,
        None => get_subagent_directory(transcript).join(&format!("agent-{agent_id}.jsonl")),
    }
}

fn is_recently_modified(path: &AbsolutePath) -> bool {
    let modified_time = path.as_path().metadata().and_then(|file| file.modified());
    modified_time.is_ok_and(|time| time.elapsed().unwrap_or_default() < MAX_CALL_DURATION)
}
