//! Finds the rows that a rewind has abandoned.
//!
//! Parallel calls branch the chain of `parentUuid`, so live rows are off it too. But a rewind always
//! continues with a prompt, so only the rows between a prompt and its ancestors are rewound.

use std::io;
use std::ops::Range;

use memchr::memmem;

use super::row::{Row, RowType, peek_row_type};
use crate::host::transcript::{BackwardReader, RowLocation};

/// Skips rewound turns during a backward scan of one file.
#[derive(Default)]
pub(super) struct RewindTracker {
    /// The periods whose rows were rewound, in milliseconds since the epoch.
    rewound_periods: Vec<Range<u64>>,
    /// Whether a row has had a parent. Until then, a missing parent means nothing.
    is_chained: bool,
    /// Whether a parent was not found, so that the chain proves nothing.
    is_chain_broken: bool,
}

/// A prompt whose parent is to be found.
pub(super) struct ChainLink {
    parent_uuid: Vec<u8>,
    offset: u64,
    time: u64,
}

impl RewindTracker {
    /// Returns the link to follow if `row`, which is live and starts at `offset`, starts a turn.
    pub fn observe_row(&mut self, row: &Row, offset: u64) -> Option<ChainLink> {
        let has_parent = row.parent_uuid.starts_with(b"\"");
        let is_root = row.parent_uuid == b"null" && self.is_chained && row.is_typed_prompt();
        self.is_chained |= has_parent;
        let starts_turn = row.is_user_text() && !row.is_sidechain;
        if self.is_chain_broken || !starts_turn || !(has_parent || is_root) {
            return None;
        }
        Some(ChainLink {
            parent_uuid: row.parent_uuid.into(),
            offset,
            time: row.get_key(offset, 0).time,
        })
    }

    /// Moves `reader`, which is at the row of `link`, to the nearest ancestor that has a message,
    /// and returns it. After `None`, the scan continues with whatever row the reader gives next.
    pub fn follow_link(
        &mut self,
        reader: &mut BackwardReader,
        link: ChainLink,
    ) -> io::Result<Option<RowLocation>> {
        let mut parent_uuid = link.parent_uuid;
        let mut child_offset = link.offset;
        let mut has_skipped_reply = false;
        while parent_uuid.starts_with(b"\"") {
            let Some(location) = find_row(reader, &parent_uuid, &mut has_skipped_reply)? else {
                self.is_chain_broken = true;
                reader.seek_before(child_offset);
                return Ok(None);
            };
            let Some(row) = reader.get_loaded_row(location).and_then(Row::parse) else {
                return Ok(None);
            };
            let has_message = !row.blocks.is_empty() && row.row_type != RowType::Other;
            if has_message || row.is_compaction || row.parent_uuid.is_empty() {
                if has_skipped_reply {
                    let time = row.get_key(location.offset, 0).time;
                    self.rewound_periods.push(time + 1..link.time);
                }
                return Ok(Some(location));
            }
            parent_uuid = row.parent_uuid.into();
            child_offset = location.offset;
        }
        // The live conversation starts here. No row has the empty identifier.
        find_row(reader, b"\"\"", &mut has_skipped_reply)?;
        if has_skipped_reply {
            self.rewound_periods.push(0..link.time);
        }
        Ok(None)
    }

    /// Returns whether a subagent belongs to a rewound turn, given the time of its start.
    pub fn is_rewound(&self, get_start_time: impl FnOnce() -> u64) -> bool {
        if self.rewound_periods.is_empty() {
            return false;
        }
        let time = get_start_time();
        let mut periods = self.rewound_periods.iter();
        time > 0 && periods.any(|period| period.contains(&time))
    }
}

/// Moves `reader` back to the row whose `uuid` is the JSON string `uuid`, and sets
/// `has_skipped_reply` if it passes a row of the model.
fn find_row(
    reader: &mut BackwardReader,
    uuid: &[u8],
    has_skipped_reply: &mut bool,
) -> io::Result<Option<RowLocation>> {
    let finder = memmem::Finder::new(uuid);
    while let Some(location) = reader.move_to_previous_row()? {
        let bytes = reader.get_loaded_row(location).unwrap_or_default();
        let may_be_first_reply =
            !*has_skipped_reply && matches!(peek_row_type(bytes), None | Some(RowType::Assistant));
        if (may_be_first_reply || finder.find(bytes).is_some())
            && let Some(row) = Row::parse(bytes)
        {
            if row.uuid == uuid {
                return Ok(Some(location));
            }
            *has_skipped_reply |= row.row_type == RowType::Assistant;
        }
    }
    Ok(None)
}
