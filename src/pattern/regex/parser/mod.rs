//! Parses a regex as Python's `re` does.
//!
//! Syntax that Python rejects but that has one obvious meaning is accepted too: POSIX classes,
//! `\p{…}`, `\z`, `(?<name>…)`, flags in mid-pattern and look-behinds of variable width.

mod escape;
mod group;

use super::ast::{Assertion, Ast, Quantifier};
use super::class::Class;
use crate::pattern::case_folding::CaseFolding;
use crate::pattern::error::SyntaxError;

type ParseResult<T> = Result<T, SyntaxError>;

/// Parses `source`. `ignore_case` is the initial value of the `(?i)` flag.
pub fn parse_regex(source: &str, ignore_case: bool) -> ParseResult<Ast> {
    let mut parser = Parser {
        source,
        offset: 0,
        flags: Flags {
            ignore_case,
            ..Flags::default()
        },
        group_names: Vec::new(),
        depth: 0,
    };
    let ast = parser.parse_alternation()?;
    if parser.offset < source.len() {
        let help = r"write `\)` for a literal parenthesis";
        return Err(SyntaxError::new(parser.offset, "unmatched `)`", help));
    }
    Ok(ast)
}

#[derive(Clone, Copy, Default)]
struct Flags {
    ignore_case: bool,
    is_multiline: bool,
    is_dot_all: bool,
    is_verbose: bool,
    is_ascii: bool,
}

impl Flags {
    fn get_case_folding(self) -> CaseFolding {
        match (self.ignore_case, self.is_ascii) {
            (false, _) => CaseFolding::None,
            (true, true) => CaseFolding::Ascii,
            (true, false) => CaseFolding::Unicode,
        }
    }
}

/// The operand of a quantifier.
enum Atom {
    Character(char),
    Node(Ast),
}

struct Parser<'a> {
    source: &'a str,
    offset: usize,
    flags: Flags,
    /// The name of each capture group that has been opened; empty for an unnamed group.
    group_names: Vec<&'a str>,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn get_remaining_text(&self) -> &'a str {
        &self.source[self.offset..]
    }

    /// Returns the source from `start` to the current offset.
    fn get_text_since(&self, start: usize) -> &'a str {
        &self.source[start..self.offset]
    }

    fn peek_byte(&self) -> Option<u8> {
        self.source.as_bytes().get(self.offset).copied()
    }

    fn consume_character(&mut self) -> Option<char> {
        let character = self.get_remaining_text().chars().next()?;
        self.offset += character.len_utf8();
        Some(character)
    }

    fn consume_prefix(&mut self, prefix: &str) -> bool {
        let has_prefix = self.get_remaining_text().starts_with(prefix);
        if has_prefix {
            self.offset += prefix.len();
        }
        has_prefix
    }

    /// Consumes up to and including `delimiter`, and returns the text before it.
    fn consume_until(&mut self, delimiter: char) -> Option<&'a str> {
        let (text, _) = self.get_remaining_text().split_once(delimiter)?;
        self.offset += text.len() + delimiter.len_utf8();
        Some(text)
    }

    fn parse_alternation(&mut self) -> ParseResult<Ast> {
        let first_branch = self.parse_concat()?;
        if self.peek_byte() != Some(b'|') {
            return Ok(first_branch);
        }
        let mut branches = Vec::with_capacity(4);
        branches.push(first_branch);
        while self.consume_prefix("|") {
            branches.push(self.parse_concat()?);
        }
        Ok(Ast::Alternation(branches))
    }

    fn parse_concat(&mut self) -> ParseResult<Ast> {
        let mut nodes = Vec::new();
        loop {
            let literal = self.consume_literal_run();
            self.append_literal(&mut nodes, literal);
            self.skip_comments();
            self.reject_quantifier()?;
            if matches!(self.peek_byte(), None | Some(b'|' | b')')) {
                break;
            }
            let Some(atom) = self.parse_atom()? else {
                continue;
            };
            self.skip_comments();
            match (atom, self.parse_quantifier()?) {
                (Atom::Character(character), None) => {
                    self.append_literal(&mut nodes, character.encode_utf8(&mut [0; 4]));
                }
                (Atom::Node(node), None) => nodes.push(node),
                (atom, Some(quantifier)) => nodes.push(self.parse_repetition(atom, quantifier)),
            }
        }
        if nodes.len() == 1 {
            return Ok(nodes.remove(0));
        }
        Ok(Ast::Concat(nodes))
    }

    /// Appends `text` to `nodes`, merging it into a preceding literal with the same case folding.
    fn append_literal(&self, nodes: &mut Vec<Ast>, text: &str) {
        let case_folding = self.flags.get_case_folding();
        match nodes.last_mut() {
            _ if text.is_empty() => {}
            Some(Ast::Literal(previous_text, previous_folding))
                if *previous_folding == case_folding =>
            {
                previous_text.push_str(text);
            }
            _ => nodes.push(Ast::Literal(text.into(), case_folding)),
        }
    }

    /// Consumes a run of letters, digits, `-` and `_`, except a last one that may be quantified.
    fn consume_literal_run(&mut self) -> &'a str {
        let text = self.get_remaining_text();
        let is_literal = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
        let mut length = text.bytes().take_while(is_literal).count();
        let next_byte = text.as_bytes().get(length);
        if !matches!(next_byte, None | Some(b'|' | b')' | b'\\' | b'[')) {
            length = length.saturating_sub(1);
        }
        self.offset += length;
        &text[..length]
    }

    fn skip_comments(&mut self) {
        loop {
            let text = self.get_remaining_text();
            match self.peek_byte() {
                Some(b'(') if text.starts_with("(?#") => {
                    if self.consume_until(')').is_none() {
                        return;
                    }
                }
                Some(b'#') if self.flags.is_verbose => {
                    self.offset += text.find('\n').unwrap_or(text.len());
                }
                Some(b' ' | b'\t'..=b'\r') if self.flags.is_verbose => self.offset += 1,
                _ => return,
            }
        }
    }

    /// Fails if a quantifier follows, at a position that has no operand for it.
    fn reject_quantifier(&mut self) -> ParseResult<()> {
        let start = self.offset;
        if self.parse_quantifier()?.is_none() {
            return Ok(());
        }
        let quantifier = self.get_text_since(start);
        Err(SyntaxError::new(
            start,
            format!("quantifier `{quantifier}` has nothing to repeat"),
            format!(
                r"write `.{quantifier}` to repeat any character, or `\{quantifier}` for a literal"
            ),
        ))
    }

    /// Parses the bounds of a quantifier. A `{` that starts none is a literal, and is not consumed.
    fn parse_quantifier(&mut self) -> ParseResult<Option<Quantifier>> {
        let start = self.offset;
        let (quantifier, length) = match self.peek_byte() {
            Some(b'*') => (Quantifier::new(0, None), 1),
            Some(b'+') => (Quantifier::new(1, None), 1),
            Some(b'?') => (Quantifier::new(0, Some(1)), 1),
            Some(b'{') => match parse_counted_quantifier(self.get_remaining_text()) {
                Some(result) => result,
                None => return Ok(None),
            },
            _ => return Ok(None),
        };
        self.offset += length;
        let min = quantifier.min;
        if let Some(max) = quantifier.max
            && max < min
        {
            let text = self.get_text_since(start);
            return Err(SyntaxError::new(
                start,
                format!("invalid repetition `{text}`: minimum {min} exceeds maximum {max}"),
                format!("write `{{{max},{min}}}`"),
            ));
        }
        Ok(Some(quantifier))
    }

    /// Applies `quantifier` to `atom`, with the possessive `+` or lazy `?` that may follow.
    fn parse_repetition(&mut self, atom: Atom, mut quantifier: Quantifier) -> Ast {
        let operand = Box::new(match atom {
            Atom::Character(character) => {
                Ast::Literal(character.into(), self.flags.get_case_folding())
            }
            Atom::Node(node) => node,
        });
        if self.consume_prefix("+") {
            return Ast::Atomic(Box::new(Ast::Repetition(operand, quantifier)));
        }
        quantifier.is_lazy = self.consume_prefix("?");
        Ast::Repetition(operand, quantifier)
    }

    /// Returns `None` for a group that only sets flags.
    fn parse_atom(&mut self) -> ParseResult<Option<Atom>> {
        let start = self.offset;
        let node = match self.consume_character() {
            Some('(') => return Ok(self.parse_group(start)?.map(Atom::Node)),
            Some('\\') => return self.parse_escape(start).map(Some),
            Some('[') => Ast::Class(self.parse_class(start)?),
            Some('.') => Ast::Class(Class::new_dot(self.flags.is_dot_all)),
            Some('^') if self.flags.is_multiline => Ast::Assertion(Assertion::LineStart),
            Some('^') => Ast::Assertion(Assertion::TextStart),
            Some('$') if self.flags.is_multiline => Ast::Assertion(Assertion::LineEnd),
            Some('$') => Ast::Assertion(Assertion::Dollar),
            character => return Ok(character.map(Atom::Character)),
        };
        Ok(Some(Atom::Node(node)))
    }
}

/// Parses `{n}`, `{n,}`, `{,m}` or `{n,m}` at the start of `text`, and returns it with its length.
fn parse_counted_quantifier(text: &str) -> Option<(Quantifier, usize)> {
    let is_bounds_byte = |byte: &u8| matches!(byte, b'0'..=b'9' | b',');
    let text = text.strip_prefix('{')?;
    let (bounds, rest) = text.split_at(text.bytes().take_while(is_bounds_byte).count());
    let (min_digits, max_digits) = bounds.split_once(',').unwrap_or((bounds, bounds));
    if bounds.is_empty() || max_digits.contains(',') || !rest.starts_with('}') {
        return None;
    }
    let parse_bound = |digits: &str| match digits {
        "" => None,
        _ => Some(digits.parse().unwrap_or(u32::MAX)),
    };
    let min = parse_bound(min_digits).unwrap_or(0);
    let quantifier = Quantifier::new(min, parse_bound(max_digits));
    Some((quantifier, bounds.len() + 2))
}
