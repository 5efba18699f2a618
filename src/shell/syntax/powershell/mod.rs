//! The parser of PowerShell. It yields the same syntax tree as the POSIX parser, so one interpreter
//! serves both. It never fails: on unexpected input it records a syntax error and continues.
//!
//! This file parses lists, pipelines and commands.

mod expression;
mod names;
mod statement;
mod variable;
mod word;

use std::collections::HashMap;

pub use names::resolve_cmdlet_name;

use super::ast::{
    Command, CommandId, CommandKind, CommandList, ListOperator, Pipeline, Redirect, RedirectKind,
    Script, Span, Word, WordPart,
};
use super::source_map::MappedString;
use crate::base::MAX_NESTING_DEPTH;
use variable::Variable;

/// The word between two elements of an array that is an argument of a cmdlet.
pub const ARRAY_SEPARATOR: &str = ",";

struct Parser<'a> {
    source: &'a MappedString,
    script: Script,
    offset: usize,
    depth: usize,
    /// What is known about each variable so far, by its lower-case name.
    variables: HashMap<String, Variable>,
}

/// Parses `source`, which is nested in `depth` levels of other commands.
pub fn parse_powershell_script(source: MappedString, depth: usize) -> Script {
    let mut parser = Parser {
        source: &source,
        script: Script::default(),
        offset: 0,
        depth,
        variables: HashMap::new(),
    };
    let body = parser.parse_list(None);
    let script = parser.script;
    Script {
        source,
        body,
        ..script
    }
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

fn create_pipeline(command: CommandId) -> Pipeline {
    Pipeline {
        stages: vec![command],
        ..Pipeline::default()
    }
}

impl<'a> Parser<'a> {
    fn get_rest(&self) -> &'a str {
        &self.source.as_str()[self.offset..]
    }

    fn get_text(&self, span: &Span) -> &'a str {
        &self.source.as_str()[span.clone()]
    }

    fn peek_byte(&self) -> Option<u8> {
        self.get_rest().bytes().next()
    }

    fn consume_text(&mut self, text: &str) -> bool {
        let is_found = self.get_rest().starts_with(text);
        if is_found {
            self.offset += text.len();
        }
        is_found
    }

    /// Consumes the longest prefix of accepted bytes. `is_accepted` treats all non-ASCII bytes alike.
    fn consume_while(&mut self, is_accepted: impl Fn(u8) -> bool) -> Span {
        let start = self.offset;
        self.offset += self
            .get_rest()
            .bytes()
            .take_while(|byte| is_accepted(*byte))
            .count();
        start..self.offset
    }

    /// Consumes everything up to and including `terminator`, and returns what precedes it.
    fn consume_until(&mut self, terminator: &str) -> Span {
        let start = self.offset;
        let rest = self.get_rest();
        self.offset += rest.find(terminator).unwrap_or(rest.len());
        let span = start..self.offset;
        self.script.has_syntax_error |= !self.consume_text(terminator);
        span
    }

    fn consume_character(&mut self) -> Span {
        let start = self.offset;
        self.offset += self.get_rest().ceil_char_boundary(1);
        start..self.offset
    }

    /// Skips blanks, comments and line continuations.
    fn skip_blanks(&mut self) {
        loop {
            self.consume_while(|byte| matches!(byte, b' ' | b'\t' | b'\r'));
            let start = self.offset;
            if self.consume_text("`\n") {
                self.script.continuations.push(start);
            } else if self.consume_text("<#") {
                self.consume_until("#>");
                self.script.comments.push(start..self.offset);
            } else if self.peek_byte() == Some(b'#') {
                let comment = self.consume_while(|byte| byte != b'\n');
                self.script.comments.push(comment);
            } else if !self.consume_text("`\r\n") {
                return;
            }
        }
    }

    fn skip_blank_lines(&mut self) {
        self.skip_blanks();
        while self.consume_text("\n") {
            self.skip_blanks();
        }
    }

    /// Skips blanks, and returns whether the command ends there.
    fn is_at_command_end(&mut self) -> bool {
        self.skip_blanks();
        matches!(
            self.peek_byte(),
            None | Some(b'\n' | b';' | b'|' | b'&' | b')' | b'}')
        )
    }

    /// Runs `parse` one level deeper. At the nesting limit, the rest of the source is skipped.
    fn parse_nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        if self.depth > MAX_NESTING_DEPTH {
            self.script.is_too_deep = true;
            self.offset = self.source.len();
        }
        let result = parse(self);
        self.depth -= 1;
        result
    }

    /// Returns a part that has the value `text`, which the source does not contain.
    fn create_generated_part(&self, text: &str, span: Span) -> WordPart {
        let value = MappedString::new_generated(text, self.source.get_origin(span.start));
        WordPart::Decoded(span, Box::new(value))
    }

    fn create_generated_word(&self, text: &str, offset: usize) -> Word {
        Word {
            span: offset..offset,
            parts: vec![self.create_generated_part(text, offset..offset)],
        }
    }

    /// Adds a command, before any that `parse` adds while it fills in its kind and redirections.
    fn add_command(
        &mut self,
        parse: impl FnOnce(&mut Self, &mut Vec<Redirect>) -> CommandKind,
    ) -> CommandId {
        let id = CommandId(self.script.commands.len());
        self.script.commands.push(Command::default());
        let start = self.offset;
        let mut redirects = Vec::new();
        let kind = parse(self, &mut redirects);
        let length = self.get_text(&(start..self.offset)).trim_end().len();
        self.script.commands[id.0] = Command {
            span: start..start + length,
            kind,
            redirects,
        };
        id
    }

    /// Parses statements up to and including `terminator`, or to the end of the source.
    fn parse_list(&mut self, terminator: Option<u8>) -> CommandList {
        self.parse_nested(|parser| {
            let mut list = CommandList::new();
            let mut operator = ListOperator::Sequence;
            loop {
                parser.skip_blank_lines();
                if parser.consume_text("&&") {
                    operator = ListOperator::And;
                } else if parser.consume_text("||") {
                    operator = ListOperator::Or;
                } else if parser.peek_byte() == terminator || parser.peek_byte().is_none() {
                    parser.script.has_syntax_error |= parser.peek_byte() != terminator;
                    parser.consume_character();
                    return list;
                } else if matches!(parser.peek_byte(), Some(b';' | b'|' | b')' | b'}')) {
                    parser.script.has_syntax_error |= parser.peek_byte() != Some(b';');
                    parser.consume_character();
                } else {
                    let mut pipeline = parser.parse_pipeline();
                    pipeline.operator = std::mem::take(&mut operator);
                    list.push(pipeline);
                }
            }
        })
    }

    fn parse_pipeline(&mut self) -> Pipeline {
        let mut pipeline = create_pipeline(self.add_command(Self::parse_statement));
        loop {
            self.skip_blanks();
            if self.get_rest().starts_with("||") || self.get_rest().starts_with("&&") {
                return pipeline;
            }
            // A line may also start with the `|` that continues the previous one.
            let continuation = self.get_rest().trim_start();
            if continuation.starts_with('|') {
                self.offset = self.source.len() - continuation.len() + 1;
                self.skip_blank_lines();
                pipeline.stages.push(self.add_command(Self::parse_command));
            } else {
                pipeline.is_background = self.consume_text("&");
                return pipeline;
            }
        }
    }

    /// Parses a command with its arguments, which the call operator `&` or `.` may precede.
    fn parse_command(&mut self, redirects: &mut Vec<Redirect>) -> CommandKind {
        let is_dot_sourced = matches!(
            self.get_rest().as_bytes(),
            [b'.', b' ' | b'{' | b'$' | b'"' | b'\'', ..]
        );
        if is_dot_sourced || self.peek_byte() == Some(b'&') {
            self.consume_character();
            self.skip_blanks();
        }
        if self.consume_text("{") {
            let body = self.parse_list(Some(b'}'));
            self.parse_arguments(false, redirects);
            return CommandKind::Group(body);
        }
        let mut words = Vec::new();
        if !self.is_at_command_end() {
            let name = self.parse_command_name();
            let is_cmdlet =
                resolve_cmdlet_name(self.get_text(&name.span).trim_matches(['"', '\''])).is_some();
            words.push(name);
            words.append(&mut self.parse_arguments(is_cmdlet, redirects));
        }
        CommandKind::Simple {
            assignments: Vec::new(),
            words,
        }
    }

    /// Parses arguments and redirections. A cmdlet gets [`ARRAY_SEPARATOR`] between the elements of
    /// an array, and `-Name:` as a word of its own. A program gets `a,b` as one word.
    fn parse_arguments(&mut self, is_cmdlet: bool, redirects: &mut Vec<Redirect>) -> Vec<Word> {
        let mut words = Vec::new();
        while !self.is_at_command_end() {
            if self.parse_redirect(redirects) || self.consume_text("--% ") {
                continue;
            }
            if self.consume_text(",") {
                if is_cmdlet {
                    words.push(self.create_generated_word(ARRAY_SEPARATOR, self.offset - 1));
                }
                self.skip_blank_lines();
                continue;
            }
            for (index, element) in self.parse_argument(is_cmdlet).into_iter().enumerate() {
                if is_cmdlet && index > 0 {
                    words.push(self.create_generated_word(ARRAY_SEPARATOR, element.span.start));
                }
                words.push(element);
            }
        }
        words
    }

    /// Parses `>`, `>>`, `2>`, `*>` or `2>&1` with its target, and returns whether there was one.
    fn parse_redirect(&mut self, redirects: &mut Vec<Redirect>) -> bool {
        let (prefix_length, is_standard_output) = match self.get_rest().as_bytes() {
            [b'>', ..] => (1, true),
            [stream @ (b'1'..=b'6' | b'*'), b'>', ..] => (2, matches!(stream, b'1' | b'*')),
            _ => return false,
        };
        self.offset += prefix_length;
        let is_append = self.consume_text(">");
        if self.consume_text("&") {
            let span = self.consume_while(|byte| byte.is_ascii_digit());
            let word = Word {
                span: span.clone(),
                parts: vec![WordPart::Literal(span)],
            };
            redirects.push(Redirect {
                kind: RedirectKind::Duplicate,
                word,
            });
        } else if self.is_at_command_end() {
            self.script.has_syntax_error = true;
        } else if let Some(mut word) = self.parse_argument(false).pop() {
            if self.get_text(&word.span).eq_ignore_ascii_case("$null") {
                word.parts = vec![self.create_generated_part("/dev/null", word.span.clone())];
            }
            redirects.push(Redirect {
                kind: RedirectKind::Output {
                    is_append,
                    is_standard_output,
                },
                word,
            });
        }
        true
    }
}
