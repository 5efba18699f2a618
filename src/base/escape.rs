//! Escapes the characters that a terminal would interpret.

use std::borrow::Cow;

/// Returns whether `character` is a control character, or reorders or breaks a displayed line.
pub fn is_control_character(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
        )
}

/// Returns `text` as one printable line: a tab becomes a space, and every other control character
/// an escape sequence such as `\n` or `\u{1b}`.
pub fn escape_control_characters(text: &str) -> Cow<'_, str> {
    escape_characters(text, is_control_character)
}

/// Like [`escape_control_characters`], but keeps newlines and tabs.
pub fn escape_multiline_text(text: &str) -> Cow<'_, str> {
    escape_characters(text, |character| {
        !matches!(character, '\n' | '\t') && is_control_character(character)
    })
}

fn escape_characters(text: &str, needs_escape: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&needs_escape) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len() + 8);
    for character in text.chars() {
        match character {
            _ if !needs_escape(character) => escaped.push(character),
            '\t' => escaped.push(' '),
            _ => escaped.extend(character.escape_default()),
        }
    }
    escaped.into()
}
