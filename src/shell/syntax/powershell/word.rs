//! Arguments and strings.

use super::{Parser, is_name_byte};
use crate::shell::syntax::ast::{Word, WordPart};

/// Returns whether `byte` ends a word that is not in quotes.
fn is_word_terminator(byte: u8) -> bool {
    b" \t\r\n;|&(){}".contains(&byte)
}

impl Parser<'_> {
    pub(super) fn parse_command_name(&mut self) -> Word {
        let start = self.offset;
        if matches!(self.peek_byte(), Some(b'(' | b'\'' | b'"')) {
            return self.parse_operand().pop().unwrap_or(Word {
                span: start..self.offset,
                parts: Vec::new(),
            });
        }
        self.parse_bare_word(b"{")
    }

    /// Parses one argument, which yields a word for each element if it is an array.
    pub(super) fn parse_argument(&mut self, is_cmdlet: bool) -> Vec<Word> {
        let start = self.offset;
        let is_expression = match self.get_rest().as_bytes() {
            [b'(' | b'{' | b'\'' | b'"', ..]
            | [b'@', b'(' | b'{' | b'\'' | b'"', ..]
            | [b'$', b'(', ..] => true,
            // A variable starts a longer word unless a member access or an index follows it.
            [b'$', ..] => {
                let is_expression = self.parse_variable_reference().is_some()
                    && self
                        .peek_byte()
                        .is_none_or(|byte| is_word_terminator(byte) || b".[,".contains(&byte));
                self.offset = start;
                is_expression
            }
            [b'@', first, ..] if is_cmdlet && is_name_byte(*first) => {
                self.offset += 1;
                let span = start..self.consume_while(is_name_byte).end;
                return vec![Word {
                    span: span.clone(),
                    parts: vec![WordPart::Expression(span, Vec::new())],
                }];
            }
            [b'-', first, ..] if is_cmdlet && first.is_ascii_alphabetic() => {
                self.consume_while(|byte| is_name_byte(byte) || byte == b'-');
                if self.consume_text(":") {
                    return vec![Word {
                        span: start..self.offset,
                        parts: vec![WordPart::Literal(start..self.offset)],
                    }];
                }
                self.offset = start;
                false
            }
            _ => false,
        };
        if is_expression {
            return self.parse_operand();
        }
        vec![self.parse_bare_word(if is_cmdlet { b"," } else { b"" })]
    }

    /// Parses at least one character, up to a word terminator or one of `extra_terminators`.
    fn parse_bare_word(&mut self, extra_terminators: &[u8]) -> Word {
        let start = self.offset;
        let is_plain = |byte| {
            !is_word_terminator(byte)
                && !b"`$'\"".contains(&byte)
                && !extra_terminators.contains(&byte)
        };
        let mut parts = Vec::new();
        if let [b'~']
        | [
            b'~',
            b'/' | b'\\' | b' ' | b';' | b'\r' | b'\n' | b',' | b')',
            ..,
        ] = self.get_rest().as_bytes()
        {
            parts.push(WordPart::Tilde(self.consume_character()));
        }
        while let Some(byte) = self.peek_byte() {
            let part_start = self.offset;
            match byte {
                b'`' if self.get_rest()[1..].starts_with(['\r', '\n']) && part_start > start => {
                    break;
                }
                b'`' => parts.push(self.parse_escape()),
                b'$' => parts.append(&mut self.parse_expansion()),
                b'\'' | b'"' => parts.append(&mut self.parse_string()),
                // Braces inside a word are meant literally, as in `stash@{0}`.
                b'{' if !extra_terminators.contains(&byte) => {
                    self.consume_character();
                    self.consume_while(|byte| !is_word_terminator(byte));
                    self.consume_text("}");
                    parts.push(WordPart::Escaped(part_start..self.offset));
                }
                _ if is_plain(byte) => parts.push(WordPart::Literal(self.consume_while(is_plain))),
                _ if part_start == start => parts.push(WordPart::Escaped(self.consume_character())),
                _ => break,
            }
        }
        Word {
            span: start..self.offset,
            parts,
        }
    }

    /// Parses a backtick and the character after it.
    fn parse_escape(&mut self) -> WordPart {
        let start = self.consume_character().start;
        let character = self.consume_character();
        match self.get_text(&character) {
            "n" => self.create_generated_part("\n", start..character.end),
            "r" => self.create_generated_part("\r", start..character.end),
            "t" => self.create_generated_part("\t", start..character.end),
            _ => WordPart::Escaped(character),
        }
    }

    /// Parses what a `$` starts inside a word or a string.
    fn parse_expansion(&mut self) -> Vec<WordPart> {
        let start = self.offset;
        if self.consume_text("$(") {
            let values = self.parse_subexpression(start);
            return self.merge_values(values, start).parts;
        }
        match self.parse_variable_reference() {
            Some(reference) => vec![self.create_variable_part(&reference)],
            None => vec![WordPart::Escaped(self.consume_character())],
        }
    }

    /// Parses a string in quotes, or a here-string.
    pub(super) fn parse_string(&mut self) -> Vec<WordPart> {
        let is_here_string = self.consume_text("@");
        let is_expandable = self.peek_byte() == Some(b'"');
        self.consume_character();
        if is_here_string {
            self.consume_while(|byte| matches!(byte, b' ' | b'\r'));
            self.consume_text("\n");
        }
        match (is_here_string, is_expandable) {
            (true, true) => vec![self.parse_expandable_content("\n\"@")],
            (true, false) => vec![WordPart::SingleQuoted(self.consume_until("\n'@"))],
            (false, true) => vec![self.parse_expandable_content("\"")],
            (false, false) => {
                let mut parts = vec![WordPart::SingleQuoted(self.consume_until("'"))];
                while self.peek_byte() == Some(b'\'') {
                    parts.push(WordPart::Escaped(self.consume_character()));
                    parts.push(WordPart::SingleQuoted(self.consume_until("'")));
                }
                parts
            }
        }
    }

    fn parse_expandable_content(&mut self, terminator: &str) -> WordPart {
        let start = self.offset;
        let mut parts = Vec::new();
        loop {
            let end = self.offset;
            match self.peek_byte() {
                Some(b'`') => parts.push(self.parse_escape()),
                Some(b'$') => parts.append(&mut self.parse_expansion()),
                Some(_) if terminator == "\"" && self.consume_text("\"\"") => {
                    parts.push(WordPart::Escaped(end..end + 1))
                }
                Some(_) if self.consume_text(terminator) => {
                    return WordPart::DoubleQuoted(start..end, parts);
                }
                Some(_) => {
                    self.consume_character();
                    let text = self.consume_while(|byte| !b"`$\"\n".contains(&byte));
                    parts.push(WordPart::Literal(end..text.end));
                }
                None => {
                    self.script.has_syntax_error = true;
                    return WordPart::DoubleQuoted(start..end, parts);
                }
            }
        }
    }
}
