//! One line of a rule file, and its division into list marker, key and value.

use crate::rule::SourceSpan;

/// The rest of a line from some column on, without surrounding whitespace.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// The line number, from 1.
    pub number: usize,
    /// The byte offset of `text` in the line.
    pub indent: usize,
    /// The text.
    pub text: &'a str,
}

/// Whitespace, and the invisible characters that editors and web pages insert.
fn is_space(character: char) -> bool {
    !character.is_ascii_graphic()
        && (character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}'))
}

impl<'a> Line<'a> {
    /// Returns line `number`, whose whole content is `text`.
    pub fn new(number: usize, text: &'a str) -> Self {
        Self {
            number,
            indent: 0,
            text,
        }
        .skip_bytes(0)
    }

    /// Returns what follows the first `count` bytes.
    pub fn skip_bytes(self, count: usize) -> Self {
        let text = self.text[count..].trim_start_matches(is_space);
        Self {
            number: self.number,
            indent: self.indent + self.text.len() - text.len(),
            text: text.trim_end_matches(is_space),
        }
    }

    /// Returns the first `length` bytes.
    pub fn truncate(self, length: usize) -> Self {
        Self {
            text: &self.text[..length],
            ..self
        }
        .skip_bytes(0)
    }

    /// Returns what precedes a `#` that starts the text or follows whitespace.
    pub fn strip_comment(self) -> Self {
        for (offset, _) in self.text.match_indices('#') {
            if offset == 0 || self.text[..offset].ends_with([' ', '\t']) {
                return self.truncate(offset);
            }
        }
        self
    }

    /// Returns the location of `text`.
    pub fn get_span(self) -> SourceSpan {
        SourceSpan {
            line: self.number,
            column: self.indent,
            length: self.text.len(),
        }
    }

    /// Returns whether the line is empty or a comment.
    pub fn is_blank(self) -> bool {
        self.text.is_empty() || self.text.starts_with('#')
    }

    /// Returns what follows the dash, if the line is a list item.
    pub fn parse_item(self) -> Option<Self> {
        let rest = self.text.strip_prefix('-')?;
        if !rest.is_empty() && !rest.starts_with(is_space) {
            return None;
        }
        Some(self.skip_bytes(1))
    }

    /// Returns whether the line is a list item.
    pub fn is_item(self) -> bool {
        self.parse_item().is_some()
    }

    /// Returns the key and the value, if the line starts with a word, quoted or not, and a colon.
    pub fn parse_entry(self) -> Option<(Self, Self)> {
        let is_quoted = self.text.starts_with(['"', '\'']);
        let key_start = usize::from(is_quoted);
        let rest = &self.text[key_start..];
        let key_length = rest.find(|character: char| {
            !character.is_alphanumeric() && !matches!(character, '_' | '-' | '.')
        })?;
        let has_closing_quote = is_quoted && rest[key_length..].starts_with(['"', '\'']);
        let after_key = self.skip_bytes(key_start + key_length + usize::from(has_closing_quote));
        if key_length == 0 || !after_key.text.starts_with(':') {
            return None;
        }
        let key = Self {
            number: self.number,
            indent: self.indent + key_start,
            text: &rest[..key_length],
        };
        Some((key, after_key.skip_bytes(1)))
    }
}
