//! Reads transcripts from their first row, for `replay` and for the history of the other hosts.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::ops::{ControlFlow, Range};

use super::reader::read_rows;
use crate::base::AbsolutePath;
use crate::event::{
    EntryKind, Event, SequenceKey, TranscriptEntry, TranscriptFilter, TranscriptSource,
    TranscriptVisitor, Visit,
};

/// The number of calls that may await their result at once. Beyond it the oldest is forgotten.
const MAX_OPEN_CALL_COUNT: usize = 1024;

/// Receives the entries of a row.
pub type EntrySink<'a> = dyn FnMut(TranscriptEntry) + 'a;

/// Waits until the host has flushed the transcript at a path.
type FlushWaiter = dyn Fn(&AbsolutePath);

/// Receives a past conversation in chronological order.
pub trait ReplayVisitor {
    /// Receives one entry. A subagent's entries have its `agent_id`, and are consecutive if it has
    /// a transcript of its own. They include its replies, but not its task.
    fn visit_entry(&mut self, entry: &TranscriptEntry);

    /// Reports that `byte_count` more bytes of the conversation's files have been read.
    fn report_progress(&mut self, byte_count: u64);
}

/// Turns the rows of one file, in order, into entries.
pub trait RowParser {
    /// Emits the entries of `row`, which starts at `offset`. An unknown or truncated row has none.
    fn parse_row(&mut self, row: &[u8], offset: u64, emit: &mut EntrySink);

    /// Returns the number of calls without a result so far, except those that delegate.
    fn count_running_calls(&self) -> usize {
        0
    }
}

/// The functions that read one host's transcripts.
pub struct ForwardFormat {
    /// Returns the parser for the file at a path.
    pub create_parser: fn(&AbsolutePath) -> Box<dyn RowParser>,
    /// Returns the subagents' files of a main transcript.
    pub find_subagent_files: fn(&AbsolutePath) -> Vec<AbsolutePath>,
    /// Returns the byte ranges of a file's rewound rows, sorted and disjoint.
    pub find_rewound_ranges: fn(&AbsolutePath) -> Vec<Range<u64>>,
}

/// A copy of a call that awaits its result.
pub struct CallRequest {
    /// The identifier that the result refers to.
    pub id: String,
    /// The tool's name.
    pub name: String,
    /// The tool's input as JSON, or nothing.
    pub input: String,
    /// The directory that the call started in.
    pub cwd: Option<AbsolutePath>,
    /// The key of the request, or of the result that says that it runs in the background.
    pub key: SequenceKey,
}

/// The most recent calls that await a result.
#[derive(Default)]
pub struct OpenCalls(VecDeque<CallRequest>);

impl OpenCalls {
    /// Adds `call`.
    pub fn insert(&mut self, call: CallRequest) {
        if self.0.len() == MAX_OPEN_CALL_COUNT {
            self.0.pop_front();
        }
        self.0.push_back(call);
    }

    /// Removes and returns the call `id`.
    pub fn remove(&mut self, id: &str) -> Option<CallRequest> {
        let index = self.0.iter().rposition(|call| call.id == id)?;
        self.0.remove(index)
    }

    /// Iterates from the oldest call to the newest.
    pub fn iter(&self) -> impl Iterator<Item = &CallRequest> {
        self.0.iter()
    }
}

/// The history of a host whose transcripts are read forward.
pub struct ForwardTranscript {
    /// How to read the files.
    format: &'static ForwardFormat,
    /// The main transcript.
    path: AbsolutePath,
    /// Restricts the history to the entries that have this `agent_id`.
    pub agent_id: Option<String>,
    /// The number of running calls that belong to the current event.
    current_call_count: usize,
    /// Runs before each read, for a host that writes its transcript late.
    pub wait_for_flush: Option<Box<FlushWaiter>>,
}

impl ForwardTranscript {
    /// Returns the history of the whole conversation in `path`.
    pub fn new(format: &'static ForwardFormat, path: AbsolutePath) -> Self {
        Self {
            format,
            path,
            agent_id: None,
            current_call_count: 0,
            wait_for_flush: None,
        }
    }

    /// Records that the transcript lists the call of `event`, if it has one, as running.
    pub fn set_current_call(&mut self, event: &Event) {
        let has_call = event.tool.as_ref().is_some_and(|tool| !tool.is_delegating);
        self.current_call_count = usize::from(has_call);
    }

    /// Visits the live entries of all files, and returns the number of running calls.
    fn read_files(&self, visit: &mut TranscriptVisitor) -> io::Result<usize> {
        if let Some(wait_for_flush) = &self.wait_for_flush {
            wait_for_flush(&self.path);
        }
        let mut files = vec![self.path.clone()];
        files.extend((self.format.find_subagent_files)(&self.path));
        let mut running_call_count = 0;
        let mut flow = ControlFlow::Continue(());
        for (file_index, file) in files.iter().enumerate() {
            let mut parser = (self.format.create_parser)(file);
            let rewound_ranges = (self.format.find_rewound_ranges)(file);
            let subagent_id = match file_index {
                0 => None,
                _ => Some(get_agent_id(file)),
            };
            let result = read_rows(file, |row, offset| {
                parser.parse_row(row, offset, &mut |entry| {
                    let agent_id = entry.agent_id.or(subagent_id);
                    let entry = TranscriptEntry { agent_id, ..entry };
                    let is_live = !is_in_ranges(&rewound_ranges, offset);
                    if is_live && flow.is_continue() && visit(&entry) == Visit::Stop {
                        flow = ControlFlow::Break(());
                    }
                });
                flow
            });
            match result {
                Err(error) if file_index == 0 || error.kind() != ErrorKind::NotFound => {
                    return Err(error);
                }
                _ if flow.is_break() => break,
                _ => running_call_count += parser.count_running_calls(),
            }
        }
        Ok(running_call_count)
    }

    fn is_history_entry(&self, entry: &TranscriptEntry, filter: TranscriptFilter) -> bool {
        let is_same_agent = entry.agent_id == self.agent_id.as_deref();
        match entry.kind {
            EntryKind::Request(_) | EntryKind::Compaction => false,
            EntryKind::Prompt(_) | EntryKind::Reply(_) => {
                is_same_agent && filter.may_contain_text.is_some()
            }
            EntryKind::Result(..) | EntryKind::Completion(_) => {
                is_same_agent || self.agent_id.is_none()
            }
        }
    }
}

impl TranscriptSource for ForwardTranscript {
    fn read_history(
        &self,
        filter: TranscriptFilter,
        visit: &mut TranscriptVisitor,
    ) -> io::Result<()> {
        self.read_files(&mut |entry| {
            if !self.is_history_entry(entry, filter) {
                return Visit::Continue;
            }
            visit(entry)
        })?;
        Ok(())
    }

    fn has_other_running_call(&self) -> bool {
        let running_call_count = self.read_files(&mut |_| Visit::Continue);
        running_call_count.is_ok_and(|count| count > self.current_call_count)
    }
}

fn is_in_ranges(sorted_ranges: &[Range<u64>], offset: u64) -> bool {
    let index = sorted_ranges.partition_point(|range| range.end <= offset);
    sorted_ranges
        .get(index)
        .is_some_and(|range| range.contains(&offset))
}

/// Returns the identifier of the subagent whose transcript is `file`.
pub fn get_agent_id(file: &AbsolutePath) -> &str {
    let name = file.file_name().trim_end_matches(".jsonl");
    name.strip_prefix("agent-").unwrap_or(name)
}

impl ForwardFormat {
    /// Returns the key and the directory of the first entry of `file`.
    pub fn read_first_entry(&self, file: &AbsolutePath) -> (SequenceKey, Option<AbsolutePath>) {
        let mut parser = (self.create_parser)(file);
        let mut first_entry = None;
        // An unreadable file has no entry; `replay_conversation` reports the error.
        let _ = read_rows(file, |row, offset| {
            parser.parse_row(row, offset, &mut |entry| {
                first_entry.get_or_insert((entry.key, entry.cwd));
            });
            match first_entry {
                Some(_) => ControlFlow::Break(()),
                None => ControlFlow::Continue(()),
            }
        });
        first_entry.unwrap_or_default()
    }

    /// Returns whether the conversation in `file` started at or below one of `directories`.
    pub fn is_started_in(&self, file: &AbsolutePath, directories: &[AbsolutePath]) -> bool {
        let (_, cwd) = self.read_first_entry(file);
        cwd.is_some_and(|cwd| directories.iter().any(|root| cwd.starts_with(root)))
    }

    /// Visits the conversation in `path`. Each subagent is visited whole, at the time of its start.
    pub fn replay_conversation(
        &self,
        path: &AbsolutePath,
        visitor: &mut dyn ReplayVisitor,
    ) -> io::Result<()> {
        let mut subagents = Vec::new();
        for file in (self.find_subagent_files)(path) {
            subagents.push((self.read_first_entry(&file).0.time, file));
        }
        subagents.sort_by_key(|(start_time, _)| std::cmp::Reverse(*start_time));

        let mut subagent_result = Ok(());
        self.replay_file(path, visitor, &mut |entry, visitor| {
            while subagent_result.is_ok()
                && let Some((_, file)) = subagents.pop_if(|(time, _)| *time < entry.key.time)
            {
                subagent_result = self.replay_subagent(&file, visitor);
            }
            visitor.visit_entry(&entry);
        })?;
        subagent_result?;
        while let Some((_, file)) = subagents.pop() {
            self.replay_subagent(&file, visitor)?;
        }
        Ok(())
    }

    fn replay_subagent(
        &self,
        file: &AbsolutePath,
        visitor: &mut dyn ReplayVisitor,
    ) -> io::Result<()> {
        self.replay_file(file, visitor, &mut |entry, visitor| {
            if !matches!(entry.kind, EntryKind::Prompt(_) | EntryKind::Compaction) {
                let agent_id = Some(get_agent_id(file));
                visitor.visit_entry(&TranscriptEntry { agent_id, ..entry });
            }
        })
    }

    fn replay_file(
        &self,
        file: &AbsolutePath,
        visitor: &mut dyn ReplayVisitor,
        emit: &mut dyn FnMut(TranscriptEntry, &mut dyn ReplayVisitor),
    ) -> io::Result<()> {
        let mut parser = (self.create_parser)(file);
        read_rows(file, |row, offset| {
            parser.parse_row(row, offset, &mut |entry| emit(entry, visitor));
            visitor.report_progress(row.len() as u64);
            ControlFlow::Continue(())
        })
    }
}
