//! Parses escape sequences and bracketed character classes.

use regex_syntax::ast::ClassAsciiKind;

use super::{Atom, ParseResult, Parser};
use crate::pattern::error::SyntaxError;
use crate::pattern::regex::ast::{Assertion, Ast};
use crate::pattern::regex::class::{Class, PerlClass};

impl<'a> Parser<'a> {
    /// Parses the rest of the escape sequence whose backslash is at `start`, outside a class.
    pub(super) fn parse_escape(&mut self, start: usize) -> ParseResult<Atom> {
        let case_folding = self.flags.get_case_folding();
        let assertion = match self.peek_byte() {
            Some(b'A') => Assertion::TextStart,
            Some(b'Z' | b'z') => Assertion::TextEnd,
            Some(letter @ (b'b' | b'B')) => Assertion::WordBoundary {
                is_negated: letter == b'B',
                is_ascii: self.flags.is_ascii,
            },
            // Three octal digits are a character code.
            Some(b'1'..=b'9') if self.peek_digits(3, 8).len() < 3 => {
                let digits = self.peek_digits(2, 10);
                self.offset += digits.len();
                let group_number = self.resolve_group_reference(start, digits)?;
                return Ok(Atom::Node(Ast::Backreference(group_number, case_folding)));
            }
            _ => {
                let mut class = Class::new(case_folding);
                return Ok(match self.parse_class_escape(start, &mut class)? {
                    Some(character) => Atom::Character(character),
                    None => Atom::Node(Ast::Class(class)),
                });
            }
        };
        self.offset += 1;
        Ok(Atom::Node(Ast::Assertion(assertion)))
    }

    fn peek_digits(&self, max_count: usize, radix: u32) -> &'a str {
        let text = self.get_remaining_text();
        let digits = text.chars().take_while(|digit| digit.is_digit(radix));
        &text[..digits.take(max_count).count()]
    }

    /// Parses what follows the backslash at `start`. Returns the character that it stands for, or
    /// adds the set that it stands for to `class` and returns `None`.
    fn parse_class_escape(&mut self, start: usize, class: &mut Class) -> ParseResult<Option<char>> {
        let Some(letter) = self.consume_character() else {
            let help = r"write `\\` for a literal backslash";
            return Err(SyntaxError::new(start, "trailing backslash", help));
        };
        let perl_class = match letter.to_ascii_lowercase() {
            'd' => Some(PerlClass::Digit),
            's' => Some(PerlClass::Space),
            'w' => Some(PerlClass::Word),
            _ => None,
        };
        if let Some(perl_class) = perl_class {
            class.add_perl_class(perl_class, letter.is_ascii_uppercase(), self.flags.is_ascii);
            return Ok(None);
        }
        if matches!(letter, 'p' | 'P') {
            self.consume_until('}');
            if class.try_add_named_class(self.get_text_since(start)) {
                return Ok(None);
            }
        }
        let character = match letter {
            'a' => Some('\x07'),
            'b' => Some('\x08'),
            't' => Some('\t'),
            'n' => Some('\n'),
            'v' => Some('\x0b'),
            'f' => Some('\x0c'),
            'r' => Some('\r'),
            'x' => self.parse_character_code(2, 16),
            'u' => self.parse_character_code(4, 16),
            'U' => self.parse_character_code(8, 16),
            '0'..='7' => {
                self.offset -= 1;
                self.parse_character_code(self.peek_digits(3, 8).len(), 8)
            }
            _ if letter.is_ascii_alphanumeric() => None,
            _ => Some(letter),
        };
        if character.is_none() {
            let message = format!("invalid escape sequence `{}`", self.get_text_since(start));
            let help = r"remove the backslash, or write `\\` for a literal backslash";
            return Err(SyntaxError::new(start, message, help));
        }
        Ok(character)
    }

    fn parse_character_code(&mut self, digit_count: usize, radix: u32) -> Option<char> {
        let digits = self.peek_digits(digit_count, radix);
        self.offset += digits.len();
        let code = u32::from_str_radix(digits, radix).ok()?;
        if digits.len() < digit_count || code > char::MAX.into() {
            return None;
        }
        // A lone surrogate in a payload is decoded to the replacement character.
        Some(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    /// Parses the rest of the class whose `[` is at `start`.
    pub(super) fn parse_class(&mut self, start: usize) -> ParseResult<Class> {
        let mut class = Class::new(self.flags.get_case_folding());
        class.is_negated = self.consume_prefix("^");
        let first_item_offset = self.offset;
        while self.offset == first_item_offset || !self.consume_prefix("]") {
            let range_start = self.offset;
            let Some(first) = self.parse_class_item(start, &mut class)? else {
                continue;
            };
            class.add_range(first, first);
            if self.get_remaining_text().starts_with("-]") || !self.consume_prefix("-") {
                continue;
            }
            match self.parse_class_item(start, &mut class)? {
                Some(last) if last >= first => class.add_range(first, last),
                None => class.add_range('-', '-'),
                Some(_) => {
                    let range = self.get_text_since(range_start);
                    return Err(SyntaxError::new(
                        range_start,
                        format!("invalid character range `{range}`: its start exceeds its end"),
                        "put a literal `-` last in the brackets",
                    ));
                }
            }
        }
        Ok(class)
    }

    /// Returns the next character of the class that starts at `class_start`, or adds the next set
    /// to `class` and returns `None`.
    fn parse_class_item(
        &mut self,
        class_start: usize,
        class: &mut Class,
    ) -> ParseResult<Option<char>> {
        let item_start = self.offset;
        if let Some(text) = self.get_remaining_text().strip_prefix("[:") {
            let name_length = text.bytes().take_while(u8::is_ascii_lowercase).count();
            let (name, rest) = text.split_at(name_length);
            if rest.starts_with(":]")
                && ClassAsciiKind::from_name(name).is_some()
                && class.try_add_named_class(&format!("[[:{name}:]]"))
            {
                self.offset += "[:".len() + name_length + ":]".len();
                return Ok(None);
            }
        }
        match self.consume_character() {
            Some('\\') => self.parse_class_escape(item_start, class),
            Some(character) => Ok(Some(character)),
            None => {
                let help = r"add `]`, or write `\[` for a literal bracket";
                Err(SyntaxError::new(class_start, "unclosed `[`", help))
            }
        }
    }
}
