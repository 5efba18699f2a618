//! Parses a transcript from its first row, for `replay`.

use super::call::{ResultParser, build_call};
use super::row::{Block, Row, RowType, create_entry, get_text_entry, peek_row_type};
use crate::event::{CallOutcome, EntryKind, SequenceKey, TranscriptEntry};
use crate::host::transcript::{CallRequest, EntrySink, OpenCalls, RowParser};
use crate::json::decode_bytes;

/// Pairs each result and each completion with its call.
pub(super) struct ReplayParser {
    result_parser: ResultParser,
    requested_calls: OpenCalls,
    background_calls: OpenCalls,
}

impl ReplayParser {
    /// Returns a parser that is before the first row.
    pub fn new() -> Self {
        Self {
            result_parser: ResultParser::new(),
            requested_calls: OpenCalls::default(),
            background_calls: OpenCalls::default(),
        }
    }

    fn parse_request(&mut self, row: &Row, block: &Block, key: SequenceKey, emit: &mut EntrySink) {
        let request = CallRequest {
            id: decode_bytes(block.call_id).into(),
            name: decode_bytes(block.name).into(),
            input: decode_bytes(block.value).into(),
            cwd: row.get_cwd(),
            key,
        };
        let cwd = request.cwd.as_ref();
        let call = build_call(&request.id, &request.name, &request.input, cwd, None);
        emit(create_entry(EntryKind::Request(call), row, key));
        self.requested_calls.insert(request);
    }

    fn parse_result(&mut self, row: &Row, block: &Block, key: SequenceKey, emit: &mut EntrySink) {
        let Some(request) = self.requested_calls.remove(&decode_bytes(block.call_id)) else {
            return;
        };
        let (name, input) = (&request.name, request.input.as_bytes());
        let Some(result) = self.result_parser.parse_result(row, block, name, input) else {
            return;
        };
        let (cwd, output) = (request.cwd.as_ref(), Some(result.get_output()));
        let call = build_call(&request.id, &request.name, &request.input, cwd, output);
        emit(TranscriptEntry {
            cwd: request.cwd.clone(),
            ..create_entry(EntryKind::Result(call, result.outcome), row, key)
        });
        if result.outcome == CallOutcome::Started {
            self.background_calls.insert(CallRequest { key, ..request });
        }
    }

    fn parse_text(&mut self, row: &Row, block: &Block, key: SequenceKey, emit: &mut EntrySink) {
        if let Some(kind) = get_text_entry(row, block) {
            emit(create_entry(kind, row, key));
        }
        for completion in self.result_parser.parse_completions(row, block) {
            let Some(request) = self.background_calls.remove(&completion.call_id) else {
                continue;
            };
            let (cwd, output) = (request.cwd.as_ref(), Some(completion.get_output()));
            let call = build_call(&request.id, &request.name, &request.input, cwd, output);
            emit(TranscriptEntry {
                cwd: request.cwd.clone(),
                ..create_entry(EntryKind::Completion(call), row, request.key)
            });
        }
    }
}

impl RowParser for ReplayParser {
    fn parse_row(&mut self, bytes: &[u8], offset: u64, emit: &mut EntrySink) {
        if peek_row_type(bytes) == Some(RowType::Other) {
            return;
        }
        let Some(row) = Row::parse(bytes) else {
            return;
        };
        if row.is_compaction {
            let key = row.get_key(offset, 0);
            emit(create_entry(EntryKind::Compaction, &row, key));
        }
        for (block_index, block) in row.blocks.iter().enumerate() {
            let key = row.get_key(offset, block_index);
            match (row.row_type, block.block_type) {
                (RowType::System | RowType::Other, _) => {}
                (RowType::Assistant, b"tool_use") => self.parse_request(&row, block, key, emit),
                (RowType::User, b"tool_result") => self.parse_result(&row, block, key, emit),
                _ => self.parse_text(&row, block, key, emit),
            }
        }
    }
}
