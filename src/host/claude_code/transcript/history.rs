//! Scans one transcript file from its last row, for the history fields.
//!
//! A result precedes its call in this direction, so only its location is noted. It is parsed when
//! the call turns out to be needed.

use std::collections::BTreeMap;
use std::io;

use memchr::memmem::Finder;

use super::call::{Completion, ResultParser, build_call};
use super::rewind::{ChainLink, RewindTracker};
use super::row::{Block, Row, RowType, create_entry, get_text_entry, peek_row_type};
use crate::base::AbsolutePath;
use crate::event::{
    EntryKind, EventKind, SequenceKey, TranscriptEntry, TranscriptFilter, TranscriptVisitor, Visit,
};
use crate::host::claude_code::tools::{ToolRole, get_tool_kind, get_tool_role};
use crate::host::transcript::{BackwardReader, JsonCursor, RowLocation, get_plain_string};
use crate::json::decode_bytes;

/// The number of results, and of completions, that may await their call at once.
const MAX_PENDING_RESULT_COUNT: usize = 4096;

/// A result whose call has not been reached yet.
struct PendingResult {
    location: RowLocation,
    /// Whether the filter needs text in its row.
    has_needed_text: bool,
}

/// The visitor, and what it still needs. It outlives the scan of one file.
pub(super) struct HistoryReceiver<'a, 'v> {
    pub filter: TranscriptFilter<'a>,
    pub visit: &'a mut TranscriptVisitor<'v>,
    /// Only entries with a greater key are needed.
    pub cutoff: Option<SequenceKey>,
    pub is_stopped: bool,
}

impl HistoryReceiver<'_, '_> {
    fn deliver_entry(&mut self, entry: &TranscriptEntry) {
        if self.is_stopped {
            return;
        }
        match (self.visit)(entry) {
            Visit::Continue => {}
            Visit::SkipOlder(key) => self.cutoff = self.cutoff.max(Some(key)),
            Visit::Stop => self.is_stopped = true,
        }
    }

    fn needs_text_in(&self, row: &[u8]) -> bool {
        self.filter
            .may_contain_text
            .is_some_and(|may_contain_text| may_contain_text(row))
    }

    /// Returns whether the filter may need an entry of the file at `path`. A search for text tests
    /// whole blocks, which is several times faster than following calls and rewinds.
    pub fn needs_file(&self, path: &AbsolutePath) -> io::Result<bool> {
        let filter = &self.filter;
        if filter.needs_commands || filter.needs_edits || filter.needs_all_calls {
            return Ok(true);
        }
        let is_needed_row = |row: &[u8]| {
            !matches!(peek_row_type(row), Some(RowType::Other | RowType::System))
                && self.needs_text_in(row)
        };
        let mut reader = BackwardReader::open(path)?;
        while let Some(block) = reader.move_to_previous_block()? {
            if self.needs_text_in(block) && block.split(|&byte| byte == b'\n').any(is_needed_row) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn needs_tool(&self, name: &str) -> bool {
        match get_tool_kind(name) {
            _ if self.filter.needs_all_calls => true,
            // A command may edit files.
            EventKind::Bash => self.filter.needs_commands || self.filter.needs_edits,
            EventKind::File => self.filter.needs_edits,
            _ => false,
        }
    }
}

/// The state of the scan of one file.
pub(super) struct HistoryScan<'a> {
    /// The subagent that the file belongs to, if its prompts and replies are not history.
    subagent_id: Option<&'a str>,
    pub rewinds: RewindTracker,
    result_parser: ResultParser,
    call_id_key: Finder<'static>,
    details_key: Finder<'static>,
    pending_results: BTreeMap<Vec<u8>, PendingResult>,
    pending_completions: BTreeMap<Vec<u8>, Completion>,
    spare_buffer: Vec<u8>,
    /// Whether all earlier rows are older than the receiver's cutoff.
    is_exhausted: bool,
}

impl<'a> HistoryScan<'a> {
    /// Starts the scan of a main transcript, or of the subagent `subagent_id`.
    pub fn new(subagent_id: Option<&'a str>) -> Self {
        Self {
            subagent_id,
            rewinds: RewindTracker::default(),
            result_parser: ResultParser::new(),
            call_id_key: Finder::new("\"tool_use_id\""),
            details_key: Finder::new("\"toolUseResult\":"),
            pending_results: BTreeMap::new(),
            pending_completions: BTreeMap::new(),
            spare_buffer: Vec::new(),
            is_exhausted: false,
        }
    }

    /// Delivers the needed entries of the file at `path` to `receiver`, newest first.
    pub fn scan_file(
        &mut self,
        path: &AbsolutePath,
        receiver: &mut HistoryReceiver,
    ) -> io::Result<()> {
        let mut reader = BackwardReader::open(path)?;
        let mut ancestor = None;
        while !receiver.is_stopped && !self.is_exhausted {
            let location = match ancestor.take() {
                Some(location) => location,
                None => match reader.move_to_previous_row()? {
                    Some(location) => location,
                    None => break,
                },
            };
            if let Some(link) = self.scan_row(&reader, location, receiver)? {
                ancestor = self.rewinds.follow_link(&mut reader, link)?;
            }
        }
        Ok(())
    }

    fn scan_row(
        &mut self,
        reader: &BackwardReader,
        location: RowLocation,
        receiver: &mut HistoryReceiver,
    ) -> io::Result<Option<ChainLink>> {
        let bytes = reader.get_loaded_row(location).unwrap_or_default();
        match peek_row_type(bytes) {
            Some(RowType::Other | RowType::System) => return Ok(None),
            Some(RowType::User) if self.record_raw_results(bytes, location, receiver) => {
                return Ok(None);
            }
            _ => {}
        }
        let has_needed_text = receiver.needs_text_in(bytes);
        // With a cutoff, the time of every call is needed.
        let is_call_needed = |call: &Block| {
            let result = self.pending_results.get(call.call_id);
            has_needed_text
                || receiver.cutoff.is_some()
                || result.is_some_and(|result| result.has_needed_text)
                || receiver.needs_tool(&decode_bytes(call.name))
        };
        let Some(row) = Row::parse_if_needed(bytes, is_call_needed) else {
            return Ok(None);
        };
        if matches!(row.row_type, RowType::Other | RowType::System) || row.blocks.is_empty() {
            return Ok(None);
        }
        for (block_index, block) in row.blocks.iter().enumerate().rev() {
            match (row.row_type, block.block_type) {
                (RowType::Assistant, b"tool_use") => {
                    self.scan_call(reader, &row, block, has_needed_text, receiver)?;
                }
                (RowType::User, b"tool_result") => {
                    self.record_result(block.call_id, location, has_needed_text);
                }
                _ => {
                    self.record_completions(&row, block);
                    if has_needed_text
                        && self.subagent_id.is_none()
                        && let Some(kind) = get_text_entry(&row, block)
                    {
                        let key = row.get_key(location.offset, block_index);
                        receiver.deliver_entry(&create_entry(kind, &row, key));
                    }
                }
            }
        }
        // Only the model's rows are in chronological order: a queued prompt has an earlier time.
        self.is_exhausted = row.row_type == RowType::Assistant
            && self.pending_results.is_empty()
            && receiver
                .cutoff
                .is_some_and(|cutoff| row.get_key(location.offset, 0) <= cutoff);
        Ok(self.rewinds.observe_row(&row, location.offset))
    }

    /// Notes the results in a `user` row without parsing it, and returns whether it has any.
    fn record_raw_results(
        &mut self,
        bytes: &[u8],
        location: RowLocation,
        receiver: &HistoryReceiver,
    ) -> bool {
        let mut has_needed_text = None;
        // The details repeat the output, and may name the calls that a server made.
        let message = &bytes[..self.details_key.find(bytes).unwrap_or(bytes.len())];
        let mut rest = message;
        while let Some(key_offset) = self.call_id_key.find(rest) {
            rest = &rest[key_offset + self.call_id_key.needle().len()..];
            if rest.trim_ascii_start().starts_with(b":")
                && let Some(id) = JsonCursor::new(rest)
                    .read_value()
                    .and_then(get_plain_string)
            {
                let is_needed =
                    has_needed_text.get_or_insert_with(|| receiver.needs_text_in(message));
                self.record_result(id, location, *is_needed);
            }
        }
        has_needed_text.is_some()
    }

    fn record_result(&mut self, call_id: &[u8], location: RowLocation, has_needed_text: bool) {
        // No reply has this many parallel calls, so these results have no call in the file.
        if self.pending_results.len() == MAX_PENDING_RESULT_COUNT {
            self.pending_results.clear();
        }
        let result = PendingResult {
            location,
            has_needed_text,
        };
        self.pending_results.insert(call_id.into(), result);
    }

    fn record_completions(&mut self, row: &Row, block: &Block) {
        for completion in self.result_parser.parse_completions(row, block) {
            if self.pending_completions.len() < MAX_PENDING_RESULT_COUNT {
                let call_id = completion.call_id.as_bytes().into();
                self.pending_completions.insert(call_id, completion);
            }
        }
    }

    /// Delivers the result and the completion of the call in `block`, if they are needed.
    fn scan_call(
        &mut self,
        reader: &BackwardReader,
        row: &Row,
        block: &Block,
        has_needed_text: bool,
        receiver: &mut HistoryReceiver,
    ) -> io::Result<()> {
        let completion = self.pending_completions.remove(block.call_id);
        let Some(pending) = self.pending_results.remove(block.call_id) else {
            return Ok(());
        };
        let name = decode_bytes(block.name);
        if !has_needed_text && !pending.has_needed_text && !receiver.needs_tool(&name) {
            return Ok(());
        }
        let result_bytes = reader.read_row(pending.location, &mut self.spare_buffer)?;
        let Some(result_row) = Row::parse(result_bytes) else {
            return Ok(());
        };
        let mut result_blocks = result_row.blocks.iter().enumerate();
        let Some((block_index, result_block)) =
            result_blocks.find(|(_, result)| result.call_id == block.call_id)
        else {
            return Ok(());
        };
        let parser = &self.result_parser;
        let Some(result) = parser.parse_result(&result_row, result_block, &name, block.value)
        else {
            return Ok(());
        };

        let key = result_row.get_key(pending.location.offset, block_index);
        let (id, input) = (decode_bytes(block.call_id), decode_bytes(block.value));
        let cwd = row.get_cwd();
        let mut deliver = |kind| {
            receiver.deliver_entry(&TranscriptEntry {
                kind,
                key,
                cwd: cwd.clone(),
                branch: row.get_branch(),
                agent_id: self.subagent_id,
            });
        };
        let build = |output| build_call(&id, &name, &input, cwd.as_ref(), Some(output));
        deliver(EntryKind::Result(
            build(result.get_output()),
            result.outcome,
        ));
        if let Some(completion) = completion
            && matches!(get_tool_role(&name), ToolRole::Shell(_))
        {
            deliver(EntryKind::Completion(build(completion.get_output())));
        }
        Ok(())
    }
}
