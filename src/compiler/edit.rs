//! Sets `enabled` in the bytes of a rule file, in any encoding and with any line ends. Enabling
//! exactly reverts the edit of disabling.

use std::ops::Range;

use encoding_rs::{Encoding, UTF_8, UTF_16BE};

use super::frontmatter::Entry;
use super::keywords::{BOOLEANS, Key};
use super::rule_file::RuleFile;
use crate::rule::{RuleOrigin, RuleStatus};
use crate::system::os::decode_text;

/// The line that disabling adds to a file without an `enabled` key.
const ADDED_LINE: &str = "enabled: false # added by hookify disable";
/// What disabling inserts before a value that has no opposite, such as an empty one.
const ADDED_VALUE: &str = " false # before hookify disable:";

/// The replacement of a range of the decoded text.
struct TextEdit {
    range: Range<usize>,
    replacement: String,
}

/// Returns the file's `bytes` with the rule enabled or disabled, or `None` if no edit of the
/// `enabled` key achieves that.
pub fn set_enabled(bytes: &[u8], origin: &RuleOrigin, is_enabled: bool) -> Option<Vec<u8>> {
    let parse = |bytes: &[u8]| RuleFile::parse(decode_text(bytes), origin.clone());
    let has_expected_status =
        |file: &RuleFile| (file.rule.status != RuleStatus::Disabled) == is_enabled;
    let file = parse(bytes);
    if has_expected_status(&file) {
        return Some(bytes.into());
    }
    let edit = match file.get_entry(Key::Enabled) {
        Some(entry) => edit_entry(&file, entry, is_enabled)?,
        None => add_entry(&file)?,
    };
    let edited = apply_edit(bytes, &file.text, &edit);
    has_expected_status(&parse(&edited)).then_some(edited)
}

fn get_line_range(file: &RuleFile, number: usize) -> Option<Range<usize>> {
    file.text
        .substr_range(file.get_line(number)?)
        .map(Range::from)
}

/// Inserts [`ADDED_LINE`] above the first key, with that key's indentation and the file's line end.
fn add_entry(file: &RuleFile) -> Option<TextEdit> {
    let first_key = file.get_entries().first()?.key.span;
    let start = get_line_range(file, first_key.line)?.start;
    let (before, after) = file.text.split_at(start);
    let line_end = ["\r\n", "\n", "\r"]
        .into_iter()
        .find(|line_end| before.ends_with(line_end))?;
    let indent = after.get(..first_key.column)?.trim_end_matches(['"', '\'']);
    Some(TextEdit {
        range: start..start,
        replacement: format!("{indent}{ADDED_LINE}{line_end}"),
    })
}

fn edit_entry(file: &RuleFile, entry: &Entry, is_enabled: bool) -> Option<TextEdit> {
    let text = &file.text;
    let line = get_line_range(file, entry.key.span.line)?;
    let value_start = line.start + text[line.clone()].find(':')? + 1;
    let remove = |range| {
        Some(TextEdit {
            range,
            replacement: String::new(),
        })
    };
    if text[line.clone()].trim() == ADDED_LINE {
        return remove(line.start..get_line_range(file, entry.key.span.line + 1)?.start);
    }
    if text[value_start..].starts_with(ADDED_VALUE) {
        return remove(value_start..value_start + ADDED_VALUE.len());
    }
    let word = entry.value.as_text().unwrap_or_default().trim();
    let value = text[value_start..]
        .trim_start()
        .trim_start_matches(['"', '\'']);
    if let Some(opposite) = negate_keyword(word)
        && value.starts_with(word)
        && (is_enabled || negate_keyword(&opposite).is_some_and(|restored| restored == word))
    {
        let start = text.len() - value.len();
        return Some(TextEdit {
            range: start..start + word.len(),
            replacement: opposite,
        });
    }
    Some(TextEdit {
        range: value_start..value_start,
        replacement: ADDED_VALUE.into(),
    })
}

/// Returns the opposite of the boolean `word` in the same style: `no` for `yes`, `False` for
/// `True`.
fn negate_keyword(word: &str) -> Option<String> {
    let index = BOOLEANS
        .0
        .iter()
        .position(|(keyword, _)| keyword.eq_ignore_ascii_case(word))?;
    let mut opposite = String::from(BOOLEANS.0[index ^ 1].0);
    if !word.contains(char::is_lowercase) {
        opposite.make_ascii_uppercase();
    } else if word.starts_with(char::is_uppercase) {
        opposite[..1].make_ascii_uppercase();
    }
    Some(opposite)
}

/// Applies `edit` to the `bytes` that `text` was decoded from.
fn apply_edit(bytes: &[u8], text: &str, edit: &TextEdit) -> Vec<u8> {
    let (encoding, bom_length) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    let get_byte_offset = |text_offset: usize| {
        if encoding == UTF_8 {
            return bom_length + find_utf8_offset(&bytes[bom_length..], text_offset);
        }
        bom_length + 2 * text[..text_offset].encode_utf16().count()
    };
    let mut edited = bytes[..get_byte_offset(edit.range.start)].to_vec();
    if encoding == UTF_8 {
        edited.extend(edit.replacement.bytes());
    } else {
        let encode_unit = if encoding == UTF_16BE {
            u16::to_be_bytes
        } else {
            u16::to_le_bytes
        };
        edited.extend(edit.replacement.encode_utf16().flat_map(encode_unit));
    }
    edited.extend(&bytes[get_byte_offset(edit.range.end)..]);
    edited
}

/// Maps an offset of the decoded text to one of `bytes`. Each invalid sequence was decoded as one
/// replacement character.
fn find_utf8_offset(bytes: &[u8], mut text_offset: usize) -> usize {
    let mut byte_offset = 0;
    for chunk in bytes.utf8_chunks() {
        let decoded_length = chunk.valid().len() + char::REPLACEMENT_CHARACTER.len_utf8();
        if text_offset < decoded_length {
            break;
        }
        text_offset -= decoded_length;
        byte_offset += chunk.valid().len() + chunk.invalid().len();
    }
    byte_offset + text_offset
}
