//! Splits a transcript row into undecoded members, in one pass over as little of it as possible.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem;

use crate::base::AbsolutePath;
use crate::event::{EntryKind, SequenceKey, TranscriptEntry};
use crate::host::payload::is_generated_prompt;
use crate::host::transcript::{JsonCursor, get_plain_string, parse_time};
use crate::json::{RawJson, decode_bytes};

/// Finds the members that follow the message of a reply. What lies between, the token counts and a
/// copy of each tool input, is most of such a row.
static REPLY_TRAILER: LazyLock<memmem::Finder> =
    LazyLock::new(|| memmem::Finder::new(r#""type":"assistant","uuid":"#));

/// The `type` of a row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum RowType {
    /// A prompt, or the result of a call.
    User,
    /// A reply, or a call.
    Assistant,
    /// Context that the client added, or text that was queued in mid-turn.
    Attachment,
    /// A notice, such as the boundary of a compaction.
    System,
    #[default]
    Other,
}

/// One item of a message's `content`. Each member is JSON text, or empty if it is absent.
#[derive(Clone, Copy, Default)]
pub(super) struct Block<'a> {
    /// The undecoded `type`.
    pub block_type: &'a [u8],
    /// The undecoded `id` of a call, or `tool_use_id` of a result.
    pub call_id: &'a [u8],
    /// The undecoded tool name.
    pub name: &'a [u8],
    /// The `text`, the `input` of a call, or the `content` of a result.
    pub value: &'a [u8],
    pub is_error: bool,
}

/// The members of a row that hookify reads. Each is JSON text, or empty if it is absent.
#[derive(Default)]
pub(super) struct Row<'a> {
    pub row_type: RowType,
    /// The message's content, or the text of a queued prompt.
    pub blocks: Vec<Block<'a>>,
    pub uuid: &'a [u8],
    pub parent_uuid: &'a [u8],
    /// Whether the row belongs to a subagent.
    pub is_sidechain: bool,
    pub is_compaction: bool,
    /// Whether the client wrote the text, and not the user or the model.
    is_injected: bool,
    has_denial_kind: bool,
    timestamp: &'a [u8],
    cwd: &'a [u8],
    branch: &'a [u8],
    /// The value of `toolUseResult`, and all that follows it.
    details: &'a [u8],
}

impl RowType {
    fn parse(json: &[u8]) -> Self {
        match json {
            b"\"user\"" => Self::User,
            b"\"assistant\"" => Self::Assistant,
            b"\"attachment\"" => Self::Attachment,
            b"\"system\"" => Self::System,
            _ => Self::Other,
        }
    }
}

/// Returns the type of the row in `bytes` if it precedes the message. [`RowType::Other`] then also
/// represents an attachment that is no queued prompt.
pub(super) fn peek_row_type(bytes: &[u8]) -> Option<RowType> {
    let mut cursor = JsonCursor::new(bytes);
    if !cursor.enter_container(b'{') {
        return Some(RowType::Other);
    }
    while let Some(key) = cursor.read_key() {
        match key {
            b"message" => return None,
            b"attachment" if is_queued_command(cursor) => return Some(RowType::Attachment),
            b"attachment" => return Some(RowType::Other),
            b"type" => return Some(RowType::parse(cursor.read_value()?)),
            _ => cursor.read_value(),
        };
    }
    Some(RowType::Other)
}

fn is_queued_command(attachment: JsonCursor) -> bool {
    attachment.find_string(&["type"]) == Some(b"queued_command")
}

impl<'a> Row<'a> {
    /// Parses the row in `bytes`, or returns `None` if it is truncated or is not an object.
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        Self::parse_if_needed(bytes, |_| true)
    }

    /// Like [`Self::parse`], but reads nothing after a message that consists of calls which
    /// `is_call_needed` rejects.
    pub fn parse_if_needed(
        bytes: &'a [u8],
        is_call_needed: impl Fn(&Block) -> bool,
    ) -> Option<Self> {
        let mut cursor = JsonCursor::new(bytes.trim_ascii_end());
        if !cursor.enter_container(b'{') {
            return None;
        }
        let mut row = Self::default();
        while cursor.get_remaining_bytes().trim_ascii_start() != b"}" {
            let key = cursor.read_key()?;
            match key {
                b"message" if cursor.enter_container(b'{') => {
                    if !cursor.seek_key(b"content") {
                        continue;
                    }
                    row.read_content(&mut cursor);
                    let is_skipped =
                        |block: &Block| block.block_type == b"tool_use" && !is_call_needed(block);
                    if !row.blocks.is_empty() && row.blocks.iter().all(is_skipped) {
                        row.row_type = RowType::Assistant;
                        return Some(row);
                    }
                    row.leave_message(&mut cursor);
                }
                b"attachment" if is_queued_command(cursor) => row.read_queued_command(&mut cursor),
                b"toolUseResult" => {
                    row.details = cursor.get_remaining_bytes();
                    // The details repeat the output, and the client writes all that matters first.
                    if row.row_type == RowType::User
                        && !row.timestamp.is_empty()
                        && !row.blocks.is_empty()
                    {
                        return row.details.ends_with(b"}").then_some(row);
                    }
                    cursor.read_value()?;
                }
                _ => row.set_member(key, cursor.read_value()?),
            }
        }
        Some(row)
    }

    fn set_member(&mut self, key: &[u8], value: &'a [u8]) {
        match key {
            b"type" => self.row_type = RowType::parse(value),
            b"uuid" => self.uuid = value,
            b"parentUuid" => self.parent_uuid = value,
            b"timestamp" => self.timestamp = value,
            b"cwd" => self.cwd = value,
            b"gitBranch" => self.branch = value,
            b"isSidechain" => self.is_sidechain = value == b"true",
            b"isMeta" | b"isCompactSummary" => self.is_injected |= value == b"true",
            b"subtype" => self.is_compaction = value == b"\"compact_boundary\"",
            b"toolDenialKind" => self.has_denial_kind = value != b"null",
            _ => {}
        }
    }

    /// Moves `cursor`, which is inside the message, to a later member of the row.
    fn leave_message(&self, cursor: &mut JsonCursor<'a>) {
        let rest = cursor.get_remaining_bytes();
        if self.row_type == RowType::Other
            && let Some(offset) = REPLY_TRAILER.find(rest)
        {
            *cursor = JsonCursor::new(&rest[offset..]);
            return;
        }
        while cursor.read_value().is_some() {}
    }

    /// Reads a text, or a list of blocks.
    fn read_content(&mut self, cursor: &mut JsonCursor<'a>) {
        if !cursor.enter_container(b'[') {
            self.blocks
                .extend(cursor.read_value().map(create_text_block));
            return;
        }
        while let Some(block) = read_block(cursor) {
            self.blocks.push(block);
        }
    }

    fn read_queued_command(&mut self, cursor: &mut JsonCursor<'a>) {
        cursor.enter_container(b'{');
        while let Some(key) = cursor.read_key() {
            if key == b"prompt" {
                self.read_content(cursor);
                continue;
            }
            let value = cursor.read_value().unwrap_or_default();
            match key {
                b"commandMode" => self.is_injected |= value != b"\"prompt\"",
                b"isMeta" => self.is_injected |= value == b"true",
                _ => {}
            }
        }
    }

    /// Returns the key of the block at `block_index`, given the row's `offset`.
    pub fn get_key(&self, offset: u64, block_index: usize) -> SequenceKey {
        SequenceKey {
            time: parse_time(get_plain_string(self.timestamp).unwrap_or_default()),
            offset: offset + block_index as u64,
        }
    }

    /// Returns the directory of the agent's shell.
    pub fn get_cwd(&self) -> Option<AbsolutePath> {
        Some(AbsolutePath::from_text(&decode_string(self.cwd)?))
    }

    /// Returns the branch, unless `HEAD` was detached.
    pub fn get_branch(&self) -> Option<Cow<'a, str>> {
        decode_string(self.branch).filter(|branch| !branch.is_empty() && branch != "HEAD")
    }

    /// Returns the text of `block` if the user typed it or the model wrote it.
    fn get_authored_text(&self, block: &Block<'a>) -> Option<Cow<'a, str>> {
        if self.is_injected || block.block_type != b"text" {
            return None;
        }
        let text = decode_string(block.value)?;
        (self.row_type == RowType::Assistant || !is_generated_prompt(&text)).then_some(text)
    }

    /// Returns whether the row has text in the user's role and no result, as when a turn starts.
    pub fn is_user_text(&self) -> bool {
        let is_result = |block: &Block| block.block_type == b"tool_result";
        self.row_type == RowType::User && !self.blocks.iter().any(is_result)
    }

    /// Returns whether the user started a turn with this row.
    pub fn is_typed_prompt(&self) -> bool {
        let is_typed = |block| self.get_authored_text(block).is_some();
        self.is_user_text() && self.blocks.iter().any(is_typed)
    }

    /// Returns whether the row says that the user or a hook refused the call.
    pub fn is_denial(&self) -> bool {
        self.has_denial_kind || memmem::find(self.details, b"\"toolDenialKind\":").is_some()
    }

    /// Returns the string at `key` in `toolUseResult`.
    pub fn find_detail(&self, key: &memmem::Finder) -> Option<Cow<'a, str>> {
        key.find(self.details)?;
        let mut cursor = JsonCursor::new(self.details);
        if !cursor.enter_container(b'{') || !cursor.seek_key(key.needle()) {
            return None;
        }
        decode_string(cursor.read_value()?)
    }
}

fn create_text_block(text: &[u8]) -> Block<'_> {
    Block {
        block_type: b"text",
        value: text,
        ..Block::default()
    }
}

/// Reads the next item of a list of blocks, or returns `None` at its end.
fn read_block<'a>(cursor: &mut JsonCursor<'a>) -> Option<Block<'a>> {
    if !cursor.enter_container(b'{') {
        return cursor.read_value().map(create_text_block);
    }
    let mut block = Block::default();
    while let Some(key) = cursor.read_key() {
        let value = cursor.read_value()?;
        let plain_string = get_plain_string(value).unwrap_or_default();
        match key {
            b"type" => block.block_type = plain_string,
            b"id" | b"tool_use_id" => block.call_id = plain_string,
            b"name" => block.name = plain_string,
            b"text" | b"input" | b"content" => block.value = value,
            b"is_error" => block.is_error = value == b"true",
            _ => {}
        }
    }
    Some(block)
}

/// Decodes the string `json`, or returns `None` for any other value.
pub(super) fn decode_string(json: &[u8]) -> Option<Cow<'_, str>> {
    match decode_bytes(json) {
        Cow::Borrowed(json) => RawJson::new(json).to_str(),
        Cow::Owned(json) => Some(RawJson::new(&json).to_str()?.into_owned().into()),
    }
}

/// Returns the prompt or the reply that `block` of `row` is.
pub(super) fn get_text_entry<'a>(row: &Row<'a>, block: &Block<'a>) -> Option<EntryKind<'a>> {
    let text = row.get_authored_text(block)?;
    Some(match row.row_type {
        RowType::Assistant => EntryKind::Reply(text),
        _ => EntryKind::Prompt(text),
    })
}

/// Returns an entry with the directory and the branch of `row`.
pub(super) fn create_entry<'a>(
    kind: EntryKind<'a>,
    row: &Row<'a>,
    key: SequenceKey,
) -> TranscriptEntry<'a> {
    TranscriptEntry {
        kind,
        key,
        cwd: row.get_cwd(),
        branch: row.get_branch(),
        agent_id: None,
    }
}
