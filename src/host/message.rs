//! Formats the messages of a response as plain text, within the length that hosts accept.

use std::borrow::Cow;
use std::collections::BTreeSet;

use crate::base::{escape_control_characters, escape_multiline_text};
use crate::event::Message;

/// The longest text of a response, in UTF-16 code units. Claude Code truncates a longer one.
pub const MAX_TEXT_LENGTH: usize = 10_000;
/// The longest displayed rule name, in UTF-16 code units.
const MAX_NAME_LENGTH: usize = 200;
/// The length that a message needs besides its name and body.
const FRAME_LENGTH: usize = "[]\n\n\n".len();
/// The length that is kept free for the count of omitted messages.
const OMISSION_NOTE_LENGTH: usize = 80;
/// The length that each body keeps if there are so many messages that some are omitted.
const MIN_BODY_LENGTH: usize = 80;

/// A message with its control characters escaped.
struct EscapedMessage<'a> {
    name: Cow<'a, str>,
    body: Cow<'a, str>,
    /// The length of the name and the frame.
    header_length: usize,
    body_length: usize,
}

/// Joins distinct `messages`, each as `[name]`, a newline and the body, or returns `None` if there
/// are none. The result has at most 10,000 UTF-16 code units: the longest bodies are truncated
/// first, and if even the names do not fit, the last messages are replaced by their count.
pub fn format_messages(messages: &[Message]) -> Option<String> {
    if messages.is_empty() {
        return None;
    }
    let mut messages = escape_distinct_messages(messages);
    let mut available_length = MAX_TEXT_LENGTH;
    let mut omitted_count = 0;
    if sum_header_lengths(&messages) > available_length {
        available_length -= OMISSION_NOTE_LENGTH;
        let kept_count = count_fitting_messages(&messages, available_length);
        omitted_count = messages.len() - kept_count;
        messages.truncate(kept_count);
    }
    available_length -= sum_header_lengths(&messages);
    let max_body_length = compute_max_body_length(&messages, available_length);

    let mut text = String::new();
    for message in &messages {
        if !text.is_empty() {
            text.push_str("\n\n");
        }
        let body = truncate_text(&message.body, max_body_length);
        text.extend(["[", &message.name, "]\n", &body]);
    }
    if omitted_count > 0 {
        text += &format!("\n\n[hookify]\n{omitted_count} more messages were omitted.");
    }
    Some(text)
}

fn escape_distinct_messages<'a>(messages: &'a [Message]) -> Vec<EscapedMessage<'a>> {
    let mut seen_messages = BTreeSet::new();
    let mut escaped_messages = Vec::with_capacity(messages.len());
    for message in messages {
        if messages.len() > 1 && !seen_messages.insert((&message.name, &message.body)) {
            continue;
        }
        let mut name = escape_control_characters(&message.name);
        if name.len() > MAX_NAME_LENGTH {
            name = truncate_text(&name, MAX_NAME_LENGTH).into_owned().into();
        }
        let body = escape_multiline_text(&message.body);
        escaped_messages.push(EscapedMessage {
            header_length: count_code_units(&name) + FRAME_LENGTH,
            body_length: count_code_units(&body),
            name,
            body,
        });
    }
    escaped_messages
}

fn sum_header_lengths(messages: &[EscapedMessage]) -> usize {
    messages.iter().map(|message| message.header_length).sum()
}

/// Returns how many of the first `messages` fit in `max_length` with the start of their bodies.
fn count_fitting_messages(messages: &[EscapedMessage], max_length: usize) -> usize {
    let mut total_length = 0;
    for (index, message) in messages.iter().enumerate() {
        total_length += message.header_length + message.body_length.min(MIN_BODY_LENGTH);
        if total_length > max_length {
            return index;
        }
    }
    messages.len()
}

/// Returns the largest length to which the bodies can be truncated to fit in `available_length`.
fn compute_max_body_length(messages: &[EscapedMessage], mut available_length: usize) -> usize {
    let mut lengths: Vec<_> = messages.iter().map(|message| message.body_length).collect();
    lengths.sort_unstable();
    for (index, &length) in lengths.iter().enumerate() {
        let remaining_count = lengths.len() - index;
        if length * remaining_count > available_length {
            return available_length / remaining_count;
        }
        available_length -= length;
    }
    usize::MAX
}

fn count_code_units(text: &str) -> usize {
    if text.is_ascii() {
        return text.len();
    }
    text.encode_utf16().count()
}

/// Returns `text` within `max_length` UTF-16 code units, ending in `…` if it was truncated.
fn truncate_text(text: &str, max_length: usize) -> Cow<'_, str> {
    if text.len() <= max_length || count_code_units(text) <= max_length {
        return text.into();
    }
    let mut truncated = String::new();
    let mut length = 0;
    for character in text.chars() {
        length += character.len_utf16();
        if length >= max_length {
            break;
        }
        truncated.push(character);
    }
    if max_length > 0 {
        truncated.push('…');
    }
    truncated.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_message(name: &str, body: &str) -> Message<'static> {
        Message {
            name: name.to_owned().into(),
            body: body.to_owned().into(),
        }
    }

    #[test]
    fn formats_distinct_messages_with_escapes() {
        let first = create_message("a\nb", "one\ntwo \u{1b}[2J \u{202e}");
        let messages = [first.clone(), create_message("c", "*three*"), first];
        let expected = "[a\\nb]\none\ntwo \\u{1b}[2J \\u{202e}\n\n[c]\n*three*";
        assert_eq!(format_messages(&messages).unwrap(), expected);
        assert_eq!(format_messages(&[]), None);
    }

    #[test]
    fn truncates_the_longest_bodies_first() {
        let messages = [
            create_message("emoji", &"😀".repeat(9000)),
            create_message("short", "intact"),
            create_message("escapes", &"\u{1b}".repeat(9000)),
        ];
        let text = format_messages(&messages).unwrap();
        assert!((9900..=MAX_TEXT_LENGTH).contains(&count_code_units(&text)));
        assert!(text.contains("😀…\n\n[short]\nintact\n\n[escapes]\n"));
    }

    #[test]
    fn length_is_capped_for_any_message_count() {
        for message_count in [1, 600, 700, 800, 3500] {
            let messages: Vec<_> = (0..message_count)
                .map(|index| create_message(&format!("rule-{index}"), &"text ".repeat(40)))
                .collect();
            let text = format_messages(&messages).unwrap();
            assert!(count_code_units(&text) <= MAX_TEXT_LENGTH);
            let omitted_count = message_count - text.matches("[rule-").count();
            let note = format!("\n{omitted_count} more messages were omitted.");
            assert_eq!(text.ends_with(&note), message_count >= 800);
        }
        let text = format_messages(&[create_message(&"n".repeat(20_000), "body")]).unwrap();
        assert!(text.ends_with("n…]\nbody"));
    }
}
