//! Parses compound commands and function definitions.

use super::{Parser, is_word_terminator};
use crate::shell::syntax::ast::{Clause, CommandKind, CommandList, Span, Word};

impl Parser<'_> {
    /// Parses the compound command that starts here, if there is one.
    pub(super) fn parse_compound_command(&mut self) -> Option<CommandKind> {
        if let Some(expression) = self.parse_arithmetic_word() {
            return Some(CommandKind::Test(vec![expression]));
        }
        let opener = if self.peek_byte() == Some(b'(') {
            "("
        } else {
            self.peek_keyword()
        };
        let parse: fn(&mut Self) -> CommandKind = match opener {
            "(" => |parser| CommandKind::Subshell(parser.parse_list(&[")"]).0),
            "{" => |parser| CommandKind::Group(parser.parse_list(&["}"]).0),
            "[[" => |parser| CommandKind::Test(parser.parse_words_until("]]")),
            "if" => Self::parse_if,
            "while" | "until" => Self::parse_while,
            "for" | "select" => Self::parse_for,
            "case" => Self::parse_case,
            "function" => Self::parse_function,
            _ => return None,
        };
        self.offset += opener.len();
        Some(self.parse_nested(parse))
    }

    /// Parses the compound command after the keyword `time`, or the function whose name is `word`.
    pub(super) fn parse_compound_after_word(&mut self, word: &Word) -> Option<CommandKind> {
        if self.consume_empty_parentheses() {
            return Some(self.parse_nested(|parser| parser.parse_function_body(word.span.clone())));
        }
        if &self.source.as_str()[word.span.clone()] == "time" {
            return self.parse_compound_command();
        }
        None
    }

    fn consume_empty_parentheses(&mut self) -> bool {
        self.consume_text("()") || self.consume_text("( )")
    }

    fn parse_function(&mut self) -> CommandKind {
        self.skip_blanks();
        let name = self.parse_word().span;
        self.skip_blanks();
        self.consume_empty_parentheses();
        self.parse_function_body(name)
    }

    fn parse_function_body(&mut self, name: Span) -> CommandKind {
        self.skip_lines();
        CommandKind::Function {
            name,
            body: self.parse_command(),
        }
    }

    fn parse_if(&mut self) -> CommandKind {
        let mut clauses = Vec::new();
        let mut terminator = Some("elif");
        while matches!(terminator, Some("elif" | "else")) {
            let mut clause = Clause::default();
            if terminator == Some("elif") {
                (clause.condition, terminator) = self.parse_list(&["then", "fi"]);
            }
            if terminator == Some("fi") {
                self.record_syntax_error();
            } else {
                (clause.body, terminator) = self.parse_list(&["elif", "else", "fi"]);
            }
            clauses.push(clause);
        }
        CommandKind::If(clauses)
    }

    fn parse_while(&mut self) -> CommandKind {
        let (condition, terminator) = self.parse_list(&["do", "done"]);
        let mut body = CommandList::new();
        if terminator == Some("do") {
            body = self.parse_list(&["done"]).0;
        } else {
            self.record_syntax_error();
        }
        CommandKind::While(Clause { condition, body })
    }

    fn parse_for(&mut self) -> CommandKind {
        self.skip_blanks();
        let mut variable = self.offset..self.offset;
        let mut words = self
            .parse_arithmetic_word()
            .map(|expression| vec![expression]);
        if words.is_none() {
            variable = self.parse_word().span;
            self.skip_lines();
            if self.consume_keyword("in") {
                words = Some(self.parse_loop_words());
            }
        }
        self.consume_text(";");
        self.skip_lines();
        let terminator = if self.consume_keyword("{") {
            "}"
        } else {
            if !self.consume_keyword("do") {
                self.record_syntax_error();
            }
            "done"
        };
        let (body, _) = self.parse_list(&[terminator]);
        CommandKind::For {
            variable,
            words,
            body,
        }
    }

    fn parse_loop_words(&mut self) -> Vec<Word> {
        let mut words = Vec::new();
        self.skip_blanks();
        while self
            .peek_byte()
            .is_some_and(|byte| !is_word_terminator(byte))
        {
            words.push(self.parse_word());
            self.skip_blanks();
        }
        words
    }

    fn parse_case(&mut self) -> CommandKind {
        let mut words = self.parse_words_until("in");
        let mut arms = Vec::new();
        loop {
            self.skip_lines();
            if self.consume_keyword("esac") {
                break;
            }
            words.extend(self.parse_words_until(")"));
            let (arm, terminator) = self.parse_list(&[";;", "esac"]);
            arms.push(arm);
            if terminator != Some(";;") {
                break;
            }
        }
        CommandKind::Case { words, arms }
    }

    /// Parses words up to and including `terminator`, and skips the operators between them.
    pub(super) fn parse_words_until(&mut self, terminator: &'static str) -> Vec<Word> {
        let mut words = Vec::new();
        loop {
            self.skip_lines();
            if self.consume_terminator(&[terminator]).is_some() {
                return words;
            }
            match self.peek_byte() {
                None | Some(b';') => {
                    self.record_syntax_error();
                    return words;
                }
                Some(byte) if is_word_terminator(byte) => self.offset += 1,
                Some(_) => words.push(self.parse_word()),
            }
        }
    }
}
