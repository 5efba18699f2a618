//! The parser of POSIX shell syntax. It never fails and never backtracks: on unexpected input it
//! records a syntax error and continues, so that later commands are still found.
//!
//! This file parses lists, pipelines and simple commands.

mod compound;
mod parameter;
mod redirect;
mod word;

use super::ast::{
    Assignment, Command, CommandId, CommandKind, CommandList, ListOperator, Pipeline, Script, Word,
    WordPart,
};
use super::source_map::MappedString;
use crate::base::MAX_NESTING_DEPTH;

/// The keywords that continue or end a compound command, and cannot start a command.
const CONTINUATION_KEYWORDS: [&str; 8] = ["then", "do", "else", "elif", "}", "fi", "done", "esac"];
/// The length of the longest keyword, `function`.
const MAX_KEYWORD_LENGTH: usize = 8;

struct Parser<'a> {
    source: &'a MappedString,
    script: Script,
    offset: usize,
    /// The end of the source, or of the heredoc body that is being parsed.
    end: usize,
    depth: usize,
    /// The heredocs whose bodies start after the next newline.
    pending_heredocs: Vec<PendingHeredoc>,
}

struct PendingHeredoc {
    command: CommandId,
    redirect_index: usize,
    strips_tabs: bool,
}

/// Parses `source`, which is nested in `depth` levels of other commands.
pub fn parse_posix_script(source: MappedString, depth: usize) -> Script {
    let mut parser = Parser {
        source: &source,
        script: Script::default(),
        offset: 0,
        end: source.len(),
        depth,
        pending_heredocs: Vec::new(),
    };
    parser.check_depth();
    let (body, _) = parser.parse_list(&[]);
    let script = parser.script;
    Script {
        source,
        body,
        ..script
    }
}

/// If `text` starts with `NAME=`, `NAME+=` or `NAME[…]=`, returns the name and the offset of the value.
pub fn parse_assignment_prefix(text: &str) -> Option<(&str, usize)> {
    let (name, mut rest) = text.split_at(get_name_length(text));
    if rest.starts_with('[') {
        rest = rest.split_once(']')?.1;
    }
    let value = rest.strip_prefix('+').unwrap_or(rest).strip_prefix('=')?;
    if name.is_empty() {
        None
    } else {
        Some((name, text.len() - value.len()))
    }
}

/// Returns the length of the variable name that starts `text`, which may be 0.
fn get_name_length(text: &str) -> usize {
    if text.starts_with(|first: char| first.is_ascii_digit()) {
        return 0;
    }
    text.bytes()
        .take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
        .count()
}

fn is_word_terminator(byte: u8) -> bool {
    matches!(
        byte,
        b' ' | b'\t' | b'\r' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>'
    )
}

impl<'a> Parser<'a> {
    fn get_rest(&self) -> &'a str {
        &self.source.as_str()[self.offset..self.end]
    }

    fn peek_byte(&self) -> Option<u8> {
        self.source.as_str().as_bytes()[..self.end]
            .get(self.offset)
            .copied()
    }

    /// Returns the next word if it is short enough to be a keyword, or else an empty string.
    fn peek_keyword(&self) -> &'a str {
        let rest = self.get_rest();
        let terminator = rest
            .bytes()
            .take(MAX_KEYWORD_LENGTH + 1)
            .position(is_word_terminator);
        let length = terminator.unwrap_or(rest.len());
        if length <= MAX_KEYWORD_LENGTH {
            &rest[..length]
        } else {
            ""
        }
    }

    fn consume_text(&mut self, text: &str) -> bool {
        let is_found = self.get_rest().starts_with(text);
        if is_found {
            self.offset += text.len();
        }
        is_found
    }

    fn consume_keyword(&mut self, keyword: &str) -> bool {
        self.peek_keyword() == keyword && self.consume_text(keyword)
    }

    fn consume_continuation(&mut self) -> bool {
        let offset = self.offset;
        let is_found = self.consume_text("\\\n");
        if is_found {
            self.script.continuations.push(offset);
        }
        is_found
    }

    fn record_syntax_error(&mut self) {
        self.script.has_syntax_error = true;
    }

    /// Returns whether the depth is within the limit. If it is not, skips the rest of the input.
    fn check_depth(&mut self) -> bool {
        if self.depth > MAX_NESTING_DEPTH {
            self.script.is_too_deep = true;
            self.record_syntax_error();
            self.offset = self.end;
        }
        self.depth <= MAX_NESTING_DEPTH
    }

    /// Runs `parse` one level deeper. Past the nesting limit, the result is the default value.
    fn parse_nested<T: Default>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        let result = if self.check_depth() {
            parse(self)
        } else {
            T::default()
        };
        self.depth -= 1;
        result
    }

    /// Skips spaces, line continuations and a comment, but no newline.
    fn skip_blanks(&mut self) {
        loop {
            match self.peek_byte() {
                Some(b' ' | b'\t' | b'\r') => self.offset += 1,
                Some(b'\\') if self.consume_continuation() => {}
                Some(b'#') => {
                    let rest = self.get_rest();
                    let end = self.offset + rest.find('\n').unwrap_or(rest.len());
                    self.script.comments.push(self.offset..end);
                    self.offset = end;
                }
                _ => return,
            }
        }
    }

    /// Skips blanks and newlines, and parses the bodies of pending heredocs.
    fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.consume_text("\n") {
            self.parse_heredoc_bodies();
            self.skip_blanks();
        }
    }

    /// Consumes one of `terminators`. `;;` represents all operators that end an arm of `case`.
    fn consume_terminator(&mut self, terminators: &[&'static str]) -> Option<&'static str> {
        for &terminator in terminators {
            let is_found = match terminator {
                ")" => self.consume_text(")"),
                ";;" => {
                    self.consume_text(";;&") || self.consume_text(";;") || self.consume_text(";&")
                }
                keyword => self.consume_keyword(keyword),
            };
            if is_found {
                return Some(terminator);
            }
        }
        None
    }

    /// Parses pipelines up to and including one of `terminators`, which it returns with them.
    fn parse_list(&mut self, terminators: &[&'static str]) -> (CommandList, Option<&'static str>) {
        let mut list = CommandList::new();
        let mut next = Pipeline::default();
        loop {
            self.skip_lines();
            if self.offset == self.end {
                if !terminators.is_empty() || !self.pending_heredocs.is_empty() {
                    self.record_syntax_error();
                }
                return (list, None);
            }
            if let Some(terminator) = self.consume_terminator(terminators) {
                return (list, Some(terminator));
            }
            let keyword = self.peek_keyword();
            if self.consume_text("&&") {
                next.operator = ListOperator::And;
            } else if self.consume_text("||") {
                next.operator = ListOperator::Or;
            } else if self.consume_text(";") {
                next.operator = ListOperator::Sequence;
            } else if !self.get_rest().starts_with("&>") && self.consume_text("&") {
                next.operator = ListOperator::Sequence;
                if let Some(last) = list.last_mut() {
                    last.is_background = true;
                }
            } else if self.consume_text(")") || self.consume_text("|") {
                self.record_syntax_error();
            } else if matches!(keyword, "!" | "coproc") {
                self.offset += keyword.len();
                next.is_negated ^= keyword == "!";
            } else if CONTINUATION_KEYWORDS.contains(&keyword) {
                self.offset += keyword.len();
                self.record_syntax_error();
            } else {
                next.stages = self.parse_stages();
                list.push(std::mem::take(&mut next));
            }
        }
    }

    fn parse_stages(&mut self) -> Vec<CommandId> {
        let mut stages = vec![self.parse_command()];
        while !self.get_rest().starts_with("||")
            && (self.consume_text("|&") || self.consume_text("|"))
        {
            self.skip_lines();
            stages.push(self.parse_command());
        }
        stages
    }

    fn parse_command(&mut self) -> CommandId {
        let id = CommandId(self.script.commands.len());
        let start = self.offset;
        self.script.commands.push(Command {
            span: start..start,
            ..Command::default()
        });
        let mut compound = self.parse_compound_command();
        let (mut assignments, mut words) = (Vec::new(), Vec::<Word>::new());
        loop {
            self.script.commands[id.0].span.end = self.offset;
            self.skip_blanks();
            if self.parse_redirect(id) {
                continue;
            }
            if compound.is_some()
                || matches!(
                    self.peek_byte(),
                    None | Some(b'\n' | b';' | b'&' | b'|' | b')')
                )
            {
                break;
            }
            if let [word] = words.as_slice() {
                compound = self.parse_compound_after_word(word);
                if compound.is_some() {
                    continue;
                }
            }
            if self.peek_byte() == Some(b'(') {
                // The enclosing list parses the parenthesis as a subshell.
                self.record_syntax_error();
                break;
            }
            let word = self.parse_word();
            if !words.is_empty() {
                words.push(word);
                continue;
            }
            match self.split_assignment(word) {
                Ok(assignment) => assignments.push(assignment),
                Err(word) => words.push(word),
            }
        }
        self.script.commands[id.0].kind =
            compound.unwrap_or(CommandKind::Simple { assignments, words });
        id
    }

    /// Converts `word` to an assignment, or returns it unchanged.
    fn split_assignment(&self, mut word: Word) -> Result<Assignment, Word> {
        let text = &self.source.as_str()[word.span.clone()];
        let Some((name, value_offset)) = parse_assignment_prefix(text) else {
            return Err(word);
        };
        let start = word.span.start;
        let value_start = start + value_offset;
        let prefix_end = word
            .parts
            .iter()
            .enumerate()
            .find_map(|(index, part)| match part {
                WordPart::Literal(span) if span.contains(&(value_start - 1)) => {
                    Some((index, span.end))
                }
                _ => None,
            });
        let Some((index, literal_end)) = prefix_end else {
            return Err(word);
        };
        word.parts[index] = WordPart::Literal(value_start..literal_end);
        // The parts of a subscript are kept, since they may contain substitutions.
        let subscript: Vec<_> = word.parts.drain(..index).collect();
        if value_start == literal_end {
            word.parts.remove(0);
        }
        if !subscript.is_empty() {
            word.parts
                .push(WordPart::Expression(start..value_start, subscript));
        }
        word.span.start = value_start;
        Ok(Assignment {
            name: start..start + name.len(),
            is_append: value_offset > name.len() + 1,
            value: word,
        })
    }
}
