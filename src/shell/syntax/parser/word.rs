//! Parses words: their quotes, escapes and substitutions.

use super::{Parser, is_word_terminator, parse_assignment_prefix};
use crate::shell::syntax::ast::{CommandList, Span, Word, WordPart};
use crate::shell::syntax::escape::decode_escape_sequence;
use crate::shell::syntax::source_map::MappedString;

/// How far the end of `((…))` is searched. A longer one is parsed as two subshells.
const MAX_ARITHMETIC_LENGTH: usize = 512;

/// Returns whether `byte` starts an escape, a quoted string or an expansion.
fn is_special_byte(byte: u8) -> bool {
    matches!(byte, b'\\' | b'\'' | b'"' | b'$' | b'`')
}

impl Parser<'_> {
    /// Parses the word that starts here, which may be empty.
    pub(super) fn parse_word(&mut self) -> Word {
        let start = self.offset;
        let mut parts = Vec::new();
        while let Some(byte) = self.peek_byte() {
            let part_start = self.offset;
            let prefix = &self.source.as_str()[start..part_start];
            match byte {
                b'<' if self.consume_text("<(") => {
                    let body = self.parse_substitution_body();
                    parts.push(WordPart::InputSubstitution(part_start..self.offset, body));
                }
                b'>' if self.consume_text(">(") => {
                    let body = self.parse_substitution_body();
                    parts.push(WordPart::OutputSubstitution(part_start..self.offset, body));
                }
                b'(' if prefix.ends_with('=') => {
                    self.offset += 1;
                    parts.push(WordPart::Array(
                        self.parse_nested(|parser| parser.parse_words_until(")")),
                    ));
                }
                // An extended glob.
                b'(' if prefix.ends_with(['?', '*', '+', '@', '!']) => {
                    parts.extend(self.parse_bracketed_parts(*b"()", 0));
                }
                b'~' if self.is_home_tilde(prefix) => {
                    self.offset += 1;
                    parts.push(WordPart::Tilde(part_start..self.offset));
                }
                _ if is_word_terminator(byte) => break,
                _ if is_special_byte(byte) => parts.extend(self.parse_special_part()),
                _ => {
                    // Only the first literal can be the prefix of an assignment that `~` follows.
                    let stops_at_tilde = parts.is_empty();
                    let span = self.consume_until(|byte| {
                        is_word_terminator(byte)
                            || is_special_byte(byte)
                            || stops_at_tilde && byte == b'~'
                    });
                    parts.push(WordPart::Literal(span));
                }
            }
        }
        Word {
            span: start..self.offset,
            parts,
        }
    }

    /// Returns whether the `~` that follows the `prefix` of a word represents the home directory.
    fn is_home_tilde(&self, prefix: &str) -> bool {
        let next_byte = self.get_rest().as_bytes().get(1).copied();
        next_byte.is_none_or(|byte| byte == b'/' || is_word_terminator(byte))
            && (prefix.is_empty()
                || parse_assignment_prefix(prefix).is_some_and(|(_, end)| end == prefix.len()))
    }

    /// Consumes the next character, and all that follow up to the first byte that `is_stop`.
    fn consume_until(&mut self, is_stop: impl Fn(u8) -> bool) -> Span {
        let (start, rest) = (self.offset, self.get_rest());
        self.offset += rest
            .bytes()
            .skip(1)
            .position(is_stop)
            .map_or(rest.len(), |index| index + 1);
        start..self.offset
    }

    /// Parses an escape, a quoted string or an expansion. A quote that is never closed is skipped,
    /// so that the commands after it are still found.
    fn parse_special_part(&mut self) -> Option<WordPart> {
        if self.consume_continuation() {
            None
        } else if self.consume_text("\\") {
            Some(self.parse_escaped_character())
        } else if self.consume_text("'") {
            let start = self.offset;
            let end = start + self.find_closing_quote('\'')?;
            self.offset = end + 1;
            Some(WordPart::SingleQuoted(start..end))
        } else if self.consume_text("$'") {
            Some(self.parse_decoded_string())
        } else if self.consume_text("\"") || self.consume_text("$\"") {
            self.find_closing_quote('"')?;
            let start = self.offset;
            let parts = self.parse_expanded_text(Some(b'"'));
            let span = start..self.offset;
            self.expect_text("\"");
            Some(WordPart::DoubleQuoted(span, parts))
        } else {
            self.parse_expansion(false)
        }
    }

    fn find_closing_quote(&mut self, quote: char) -> Option<usize> {
        let distance = self.get_rest().find(quote);
        if distance.is_none() {
            self.record_syntax_error();
        }
        distance
    }

    fn expect_text(&mut self, text: &str) {
        if !self.consume_text(text) {
            self.record_syntax_error();
        }
    }

    fn parse_escaped_character(&mut self) -> WordPart {
        let start = self.offset;
        self.offset += self.get_rest().ceil_char_boundary(1);
        WordPart::Escaped(start..self.offset)
    }

    /// Parses the rest of `$'…'`.
    fn parse_decoded_string(&mut self) -> WordPart {
        let start = self.offset;
        let mut value = MappedString::default();
        while self.peek_byte().is_some_and(|byte| byte != b'\'') {
            let escape = self
                .get_rest()
                .strip_prefix('\\')
                .and_then(decode_escape_sequence);
            if let Some((character, length)) = escape {
                value.push_verbatim(
                    character.encode_utf8(&mut [0; 4]),
                    self.source.get_origin(self.offset),
                );
                self.offset += 1 + length;
            } else {
                let span = self.consume_until(|byte| matches!(byte, b'\\' | b'\''));
                value.append_range(self.source, span);
            }
        }
        let span = start..self.offset;
        self.expect_text("'");
        WordPart::Decoded(span, Box::new(value))
    }

    /// Parses a double-quoted string up to its `closer`, or a heredoc's body up to its end.
    pub(super) fn parse_expanded_text(&mut self, closer: Option<u8>) -> Vec<WordPart> {
        let mut parts = Vec::new();
        while let Some(byte) = self.peek_byte().filter(|&byte| Some(byte) != closer) {
            let next_byte = self.get_rest().as_bytes().get(1).copied();
            match (byte, next_byte) {
                (b'\\', _) if self.consume_continuation() => {}
                (b'\\', Some(escaped)) if b"$`\\".contains(&escaped) || next_byte == closer => {
                    self.offset += 1;
                    parts.push(self.parse_escaped_character());
                }
                (b'`' | b'$', _) => parts.extend(self.parse_expansion(true)),
                _ => {
                    let span = self.consume_until(|byte| {
                        matches!(byte, b'\\' | b'$' | b'`') || Some(byte) == closer
                    });
                    parts.push(WordPart::Literal(span));
                }
            }
        }
        parts
    }

    /// Parses what starts with `$` or a backtick.
    fn parse_expansion(&mut self, is_quoted: bool) -> Option<WordPart> {
        let start = self.offset;
        if self.consume_text("`") {
            return self.parse_backticks(start);
        }
        self.offset += 1;
        if let Some(parts) = self.parse_arithmetic_parts() {
            return Some(WordPart::Expression(start..self.offset, parts));
        }
        if self.consume_text("(") {
            let body = self.parse_substitution_body();
            return Some(WordPart::CommandSubstitution(start..self.offset, body));
        }
        Some(self.parse_parameter(start, is_quoted))
    }

    fn parse_substitution_body(&mut self) -> CommandList {
        let outer_heredocs = std::mem::take(&mut self.pending_heredocs);
        let body = self.parse_nested(|parser| parser.parse_list(&[")"]).0);
        let inner_heredocs = std::mem::replace(&mut self.pending_heredocs, outer_heredocs);
        self.pending_heredocs.extend(inner_heredocs);
        body
    }

    fn parse_backticks(&mut self, start: usize) -> Option<WordPart> {
        self.find_closing_quote('`')?;
        let mut script = MappedString::default();
        while self.peek_byte().is_some_and(|byte| byte != b'`') {
            if let [b'\\', b'`' | b'\\' | b'$', ..] = self.get_rest().as_bytes() {
                self.offset += 1;
            }
            let span = self.consume_until(|byte| matches!(byte, b'\\' | b'`'));
            script.append_range(self.source, span);
        }
        self.expect_text("`");
        Some(WordPart::Backticks(start..self.offset, Box::new(script)))
    }

    /// Parses the command `((…))` as a word, if it starts here.
    pub(super) fn parse_arithmetic_word(&mut self) -> Option<Word> {
        let start = self.offset;
        let parts = self.parse_arithmetic_parts()?;
        let span = start..self.offset;
        Some(Word {
            span: span.clone(),
            parts: vec![WordPart::Expression(span, parts)],
        })
    }

    /// Parses `((…))`, if it starts here. As in bash, `((a) | b)` is two subshells instead.
    fn parse_arithmetic_parts(&mut self) -> Option<Vec<WordPart>> {
        let content = self.get_rest().strip_prefix("((")?;
        let mut depth = 1;
        for (index, byte) in content.bytes().enumerate().take(MAX_ARITHMETIC_LENGTH) {
            depth += i32::from(byte == b'(') - i32::from(byte == b')');
            if depth == 0 && content[index..].starts_with("))") {
                return Some(self.parse_bracketed_parts(*b"()", 0));
            } else if depth == 0 {
                break;
            }
        }
        None
    }

    /// Parses parts until all brackets are closed, of which `open_count` are open already. The
    /// bracket that closes one of those is consumed, but belongs to no part.
    pub(super) fn parse_bracketed_parts(
        &mut self,
        [open, close]: [u8; 2],
        open_count: usize,
    ) -> Vec<WordPart> {
        self.parse_nested(|parser| {
            let mut parts = Vec::new();
            let mut depth = open_count;
            while let Some(byte) = parser.peek_byte() {
                if is_special_byte(byte) {
                    parts.extend(parser.parse_special_part());
                    continue;
                }
                depth =
                    (depth + usize::from(byte == open)).saturating_sub(usize::from(byte == close));
                if depth == 0 {
                    parser.offset += 1;
                    if open_count == 0 {
                        parts.push(WordPart::Literal(parser.offset - 1..parser.offset));
                    }
                    return parts;
                }
                let span = parser
                    .consume_until(|byte| is_special_byte(byte) || byte == open || byte == close);
                parts.push(WordPart::Literal(span));
            }
            parser.record_syntax_error();
            parts
        })
    }
}
