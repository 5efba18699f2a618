//! Assignments, concatenations, calls and literals.

use std::rc::Rc;

use super::{Scanner, get_member};
use crate::base::{EvaluationError, MAX_NESTING_DEPTH};
use crate::shell::inline::evaluator::get_environment_variable;
use crate::shell::inline::functions::{Behavior, find_behavior};
use crate::shell::inline::lexer::{Token, TokenKind, contains_word};
use crate::shell::inline::literal::{StringLiteral, StringPart};
use crate::shell::inline::operation::InlineLanguage::{Awk, JavaScript, Perl, Python, Ruby};
use crate::shell::inline::value::{Items, Value};

/// The keywords that precede an operand and leave its value unchanged.
const PREFIX_KEYWORDS: &str = "await new my our local const let var";
/// The names of the table of environment variables.
const ENVIRONMENT_NAMES: &str = "environ env ENV $ENV ENVIRON";

impl<'a> Scanner<'a> {
    pub(super) fn scan_expression(&mut self) -> Value<'a> {
        if self.depth == MAX_NESTING_DEPTH {
            self.evaluator.scan.error = Some(EvaluationError::LimitExceeded {
                subject: "the nesting of an inline program",
                limit: MAX_NESTING_DEPTH,
                unit: "levels",
            });
        }
        if self.evaluator.scan.error.is_some() {
            self.tokens.clear();
            return Value::Unknown;
        }
        while contains_word(PREFIX_KEYWORDS, self.peek_text(0)) && self.peek_text(1) != "=" {
            self.tokens.pop();
        }
        self.depth += 1;
        let value = if self.is_at_name() && matches!(self.peek_text(1), "=" | "+=" | ".=") {
            self.scan_assignment()
        } else {
            self.scan_concatenation()
        };
        if let Value::Group(pattern) = &value
            && self.skip_token("=")
        {
            let source = self.scan_expression();
            self.bind_pattern(pattern, &source);
        }
        self.depth -= 1;
        value
    }

    fn scan_assignment(&mut self) -> Value<'a> {
        let name = self.take_text();
        let operator = self.take_text();
        let mut value = self.scan_expression();
        if operator != "=" {
            let previous = self.variables.remove(name).unwrap_or_default();
            value = self.evaluator.concatenate(&[previous, value], "");
        }
        self.variables.insert(name, value.clone());
        value
    }

    /// Binds the names of `{ NAME, KEY: NAME } = module`.
    fn bind_pattern(&mut self, pattern: &Items<'a>, module: &Value<'a>) {
        let positional = pattern.positional.iter().map(|target| (None, target));
        let named = pattern
            .named
            .iter()
            .map(|(key, target)| (Some(*key), target));
        for (key, target) in positional.chain(named) {
            if self.evaluator.reserve_string(0)
                && let Value::Name { name, .. } = target
            {
                self.variables
                    .insert(name, get_member(module, key.unwrap_or(name)));
            }
        }
    }

    /// Scans operands that are concatenated, joined as a path, or formatted.
    fn scan_concatenation(&mut self) -> Value<'a> {
        let token_count = self.tokens.len();
        let mut parts = vec![self.scan_operand()];
        while self.tokens.len() < token_count {
            let is_at_string = matches!(
                self.tokens.last(),
                Some(Token {
                    kind: TokenKind::String(_),
                    ..
                })
            );
            match (self.language, self.peek_text(0)) {
                (Python | JavaScript | Ruby, "+") | (Perl, ".") => _ = self.tokens.pop(),
                (Python | Ruby, operator @ ("/" | "%")) => {
                    self.tokens.pop();
                    let left = self.evaluator.concatenate(&parts, "");
                    let right = self.scan_operand();
                    parts = vec![match operator {
                        "/" => self.evaluator.join_path(&[left, right]),
                        _ => self.evaluator.format_template(&left),
                    }];
                    continue;
                }
                (Python, _)
                    if is_at_string
                        && matches!(parts.last(), Some(Value::Text(_)))
                        && (self.group_depth > 1 || !self.is_at_line_start()) => {}
                (Awk, _) if self.is_at_operand() => {}
                _ => break,
            }
            parts.push(self.scan_operand());
        }
        match parts.as_slice() {
            [value] => value.clone(),
            [Value::Group(_), ..] => self.evaluator.concatenate_lists(&parts),
            _ => self.evaluator.concatenate(&parts, ""),
        }
    }

    /// Scans a primary expression with its member accesses, subscripts and calls.
    fn scan_operand(&mut self) -> Value<'a> {
        let token_count = self.tokens.len();
        let mut value = self.scan_primary();
        let mut receiver = None;
        while self.tokens.len() < token_count {
            let next = if self.is_at_line_start() {
                "\n"
            } else {
                self.peek_text(0)
            };
            let is_member_access = match self.peek_text(0) {
                "." | "?." => !matches!(self.language, Perl | Awk),
                operator => matches!(operator, "::" | "->"),
            };
            let is_environment =
                matches!(value, Value::Name { name, .. } if contains_word(ENVIRONMENT_NAMES, name));
            let behavior = self.find_call_behavior(&value, next);
            if next == "(" || behavior.is_some() {
                let mut arguments = self.scan_arguments();
                arguments.positional.splice(..0, receiver.take());
                value = match behavior {
                    Some(Behavior::Import) => self.import_module(arguments.get_argument(0, "name")),
                    Some(behavior) => self.evaluator.call_function(behavior, &arguments),
                    None => Value::Unknown,
                };
            } else if is_member_access {
                self.tokens.pop();
                let name = if self.is_at_name() {
                    self.take_text()
                } else {
                    ""
                };
                let member = get_member(&value, name);
                let owner = std::mem::replace(&mut value, member);
                receiver = matches!(owner, Value::Text(_) | Value::OutputFile(_)).then_some(owner);
            } else if next == "[" || next == "{" && is_environment {
                self.tokens.pop();
                value = match self.scan_items().get_argument(0, "") {
                    _ if !is_environment => Value::Unknown,
                    Value::Name { name, .. } => get_environment_variable(Some(name)),
                    key => get_environment_variable(key.get_text()),
                };
            } else {
                break;
            }
        }
        value
    }

    /// Returns the behavior of `callee` if it is well known and is called here, before `next`.
    fn find_call_behavior(&self, callee: &Value, next: &str) -> Option<Behavior> {
        let Value::Name { module, name } = callee else {
            return None;
        };
        let is_call = match self.language {
            Ruby | Perl => next != "::" && (next != "." || !module.is_empty()),
            JavaScript if *name == "$" => self.is_at_operand(),
            _ => next == "(",
        };
        if !is_call {
            return None;
        }
        find_behavior(self.language, module, name)
    }

    /// Scans the arguments of a call, with or without parentheses.
    fn scan_arguments(&mut self) -> Items<'a> {
        if !self.is_at_line_start() && self.skip_token("(") {
            return self.scan_items();
        }
        let mut arguments = Items::default();
        if self.is_at_operand() || self.peek_text(0) == "[" {
            self.scan_item(&mut arguments, Self::scan_expression);
            while self.skip_token(",") {
                self.scan_item(&mut arguments, Self::scan_expression);
            }
        }
        arguments
    }

    /// Scans a name, a literal or a bracketed group. It consumes no other token.
    pub(super) fn scan_primary(&mut self) -> Value<'a> {
        let starts_operand = |token: &mut Token| match token.kind {
            TokenKind::Punctuation(text) => matches!(text, "(" | "[" | "{"),
            _ => true,
        };
        match self.tokens.pop_if(starts_operand).map(|token| token.kind) {
            Some(TokenKind::Name(name)) => match self.variables.get(name) {
                Some(Value::Unknown) | None => Value::from_name(name),
                Some(value) => value.clone(),
            },
            Some(TokenKind::Punctuation(bracket)) => {
                let items = self.scan_items();
                match items.positional.as_slice() {
                    [value] if bracket == "(" => value.clone(),
                    _ => Value::Group(Rc::new(items)),
                }
            }
            Some(TokenKind::String(literal)) => self.evaluate_literal(literal),
            Some(TokenKind::Command(literal)) => {
                let script = self.evaluate_literal(literal);
                self.evaluator.record_command(&[script], &Value::Unknown);
                Value::Unknown
            }
            Some(TokenKind::Words(StringLiteral { span, .. })) => {
                let mut list = Items::default();
                for word in self.source[span.clone()].split_whitespace() {
                    list.positional.push(Value::from_text(word, span.clone()));
                }
                Value::Group(Rc::new(list))
            }
            Some(TokenKind::Regex) | None => Value::Unknown,
        }
    }

    fn evaluate_literal(&mut self, literal: StringLiteral) -> Value<'a> {
        let mut parts = Vec::new();
        for part in literal.parts {
            parts.push(match part {
                StringPart::Text(text) => Value::from_text(text, literal.span.clone()),
                StringPart::Expression(range) => self.scan_source(range),
            });
        }
        match parts.as_slice() {
            [value] => value.clone(),
            _ => self.evaluator.concatenate(&parts, ""),
        }
    }
}
