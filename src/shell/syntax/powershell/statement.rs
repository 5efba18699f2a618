//! Keywords, assignments and blocks.

use super::{Parser, create_pipeline, is_name_byte};
use crate::shell::syntax::ast::{
    Assignment, Clause, CommandKind, CommandList, Redirect, Word, WordPart,
};

/// The length of the longest keyword, `function`.
const MAX_KEYWORD_LENGTH: usize = 8;

impl Parser<'_> {
    /// Returns the next word in lower case, if it could be a keyword.
    fn peek_keyword(&self) -> String {
        let rest = self.get_rest();
        let letters = rest
            .bytes()
            .take(MAX_KEYWORD_LENGTH)
            .take_while(u8::is_ascii_alphabetic);
        let (keyword, tail) = rest.split_at(letters.count());
        if tail.is_empty() || tail.starts_with([' ', '\t', '\r', '\n', '(', '{']) {
            return keyword.to_ascii_lowercase();
        }
        String::new()
    }

    /// Consumes `keyword` if it is the next word on this or a later line.
    fn consume_keyword(&mut self, keyword: &str) -> bool {
        let (offset, comment_count, continuation_count) = (
            self.offset,
            self.script.comments.len(),
            self.script.continuations.len(),
        );
        self.skip_blank_lines();
        if self.peek_keyword() == keyword {
            self.offset += keyword.len();
            return true;
        }
        self.offset = offset;
        self.script.comments.truncate(comment_count);
        self.script.continuations.truncate(continuation_count);
        false
    }

    /// Parses the first stage of a pipeline.
    pub(super) fn parse_statement(&mut self, redirects: &mut Vec<Redirect>) -> CommandKind {
        if self.consume_keyword("return") || self.consume_keyword("throw") {
            self.skip_blanks();
        }
        let keyword = self.peek_keyword();
        let parse_rest: fn(&mut Self) -> CommandKind = match keyword.as_str() {
            "if" => Self::parse_if,
            "while" | "for" | "switch" => Self::parse_loop,
            "foreach" => Self::parse_foreach,
            "do" => Self::parse_do,
            "try" | "finally" | "begin" | "process" | "end" => Self::parse_group,
            "catch" | "trap" => Self::parse_handler,
            "function" | "filter" => Self::parse_function,
            "param" => Self::parse_parameter_declaration,
            _ => return self.parse_simple_statement(redirects),
        };
        self.offset += keyword.len();
        parse_rest(self)
    }

    fn parse_simple_statement(&mut self, redirects: &mut Vec<Redirect>) -> CommandKind {
        if let Some(assignment) = self.parse_assignment() {
            return CommandKind::Simple {
                assignments: vec![assignment],
                words: Vec::new(),
            };
        }
        let is_number = self
            .get_rest()
            .bytes()
            .find(|byte| !byte.is_ascii_digit())
            .is_none_or(|byte| !is_name_byte(byte));
        match self.peek_byte() {
            Some(b'$' | b'\'' | b'"' | b'(' | b'[' | b'@' | b'-' | b'+' | b'!' | b',') => {
                self.parse_expression(redirects)
            }
            Some(b'0'..=b'9') if is_number => self.parse_expression(redirects),
            _ => self.parse_command(redirects),
        }
    }

    /// Parses the list between `opener` and `terminator`, if `opener` is next.
    fn parse_delimited_list(&mut self, opener: &str, terminator: u8) -> CommandList {
        self.skip_blank_lines();
        if !self.consume_text(opener) {
            self.script.has_syntax_error = true;
            return CommandList::new();
        }
        self.parse_list(Some(terminator))
    }

    fn parse_block(&mut self) -> CommandList {
        self.parse_delimited_list("{", b'}')
    }

    fn parse_group(&mut self) -> CommandKind {
        CommandKind::Group(self.parse_block())
    }

    fn parse_clause(&mut self) -> Clause {
        let condition = self.parse_delimited_list("(", b')');
        Clause {
            condition,
            body: self.parse_block(),
        }
    }

    fn parse_if(&mut self) -> CommandKind {
        let mut clauses = vec![self.parse_clause()];
        while self.consume_keyword("elseif") {
            clauses.push(self.parse_clause());
        }
        if self.consume_keyword("else") {
            clauses.push(Clause {
                condition: CommandList::new(),
                body: self.parse_block(),
            });
        }
        CommandKind::If(clauses)
    }

    /// Parses the rest of `while`, `for` or `switch`, whose bodies run any number of times.
    fn parse_loop(&mut self) -> CommandKind {
        self.consume_while(|byte| byte.is_ascii_alphabetic() || matches!(byte, b' ' | b'-'));
        CommandKind::While(self.parse_clause())
    }

    fn parse_do(&mut self) -> CommandKind {
        let mut body = self.parse_block();
        if self.consume_keyword("while") || self.consume_keyword("until") {
            body.append(&mut self.parse_delimited_list("(", b')'));
        }
        CommandKind::Group(body)
    }

    /// Parses the rest of `catch [TYPE] { … }`, whose body may run.
    fn parse_handler(&mut self) -> CommandKind {
        self.consume_while(|byte| is_name_byte(byte) || b" [].,".contains(&byte));
        CommandKind::Case {
            words: Vec::new(),
            arms: vec![self.parse_block()],
        }
    }

    /// Parses the rest of `foreach ($NAME in VALUES) { … }`.
    fn parse_foreach(&mut self) -> CommandKind {
        self.consume_while(|byte| matches!(byte, b' ' | b'('));
        let Some(reference) = self.parse_variable_reference() else {
            self.script.has_syntax_error = true;
            return CommandKind::default();
        };
        self.consume_keyword("in");
        let start = self.offset;
        let list = self.parse_list(Some(b')'));
        let words = Some(self.convert_to_values(list, start..self.offset));
        let variable = self.define_variable(&reference, false);
        CommandKind::For {
            variable,
            words,
            body: self.parse_block(),
        }
    }

    fn parse_function(&mut self) -> CommandKind {
        self.skip_blanks();
        let name = self.consume_while(|byte| is_name_byte(byte) || matches!(byte, b'-' | b':'));
        self.skip_blanks();
        let body = self.add_command(|parser, _| {
            let mut body = CommandList::new();
            if parser.peek_byte() == Some(b'(') {
                body.push(create_pipeline(
                    parser.add_command(|parser, _| parser.parse_parameter_declaration()),
                ));
            }
            body.append(&mut parser.parse_block());
            CommandKind::Group(body)
        });
        CommandKind::Function { name, body }
    }

    /// Parses `($NAME = DEFAULT, …)`, which gives each parameter an unknown value.
    fn parse_parameter_declaration(&mut self) -> CommandKind {
        let mut assignments = Vec::new();
        let mut parenthesis_depth = 0;
        loop {
            self.skip_blank_lines();
            if let Some(reference) = self.parse_variable_reference() {
                let span = reference.span.clone();
                let value = Word {
                    span: span.clone(),
                    parts: vec![WordPart::Expression(span, Vec::new())],
                };
                assignments.push(Assignment {
                    name: self.define_variable(&reference, false),
                    is_append: false,
                    value,
                });
                continue;
            }
            let character = self.consume_character();
            match self.get_text(&character) {
                "(" => parenthesis_depth += 1,
                ")" => parenthesis_depth -= 1,
                quote @ ("'" | "\"") => _ = self.consume_until(quote),
                _ => {}
            }
            if parenthesis_depth <= 0 || character.is_empty() {
                return CommandKind::Simple {
                    assignments,
                    words: Vec::new(),
                };
            }
        }
    }

    /// Parses `$NAME = VALUE` or `$NAME += VALUE`. It consumes nothing if neither is next.
    fn parse_assignment(&mut self) -> Option<Assignment> {
        let start = self.offset;
        self.consume_type_name();
        let reference = self.parse_variable_reference();
        self.consume_while(|byte| matches!(byte, b' ' | b'\t'));
        let is_append = self.consume_text("+=");
        let Some(reference) = reference.filter(|_| is_append || self.consume_text("=")) else {
            self.offset = start;
            return None;
        };
        self.skip_blank_lines();
        let value_start = self.offset;
        let starts_array = self.get_rest().starts_with("@(");
        let mut values = self.parse_statement_values();
        let is_array =
            starts_array || values.len() != 1 || is_append && self.is_array_variable(&reference);
        let span = value_start..self.offset;
        let value = if is_array {
            Word {
                span,
                parts: vec![WordPart::Array(values)],
            }
        } else {
            values.remove(0)
        };
        Some(Assignment {
            name: self.define_variable(&reference, is_array),
            is_append,
            value,
        })
    }

    /// Parses the pipeline to the right of `=`, and returns its values.
    pub(super) fn parse_statement_values(&mut self) -> Vec<Word> {
        let start = self.offset;
        let pipeline = self.parse_nested(Self::parse_pipeline);
        self.convert_to_values(vec![pipeline], start..self.offset)
    }
}
