//! Walks the tokens of an inline program once. It knows assignments, imports, calls and
//! concatenation, and skips all other syntax.

mod expression;
mod statement;

use std::collections::HashMap;

use super::evaluator::{Evaluator, get_environment_variable};
use super::functions::{FILE_RECEIVER, TEXT_RECEIVER};
use super::lexer::{Token, TokenKind, contains_word, tokenize};
use super::operation::InlineLanguage::{self, Awk, JavaScript, Perl, Python, Ruby};
use super::operation::InlineScan;
use super::value::{Items, Value};

/// The words that end the arguments of a call without parentheses, or an awk concatenation.
const STATEMENT_KEYWORDS: &str = "if unless else or and do end for while in print printf getline";

/// Returns the operations of the program `text`, in time linear in its length.
pub fn scan_inline_program(language: InlineLanguage, text: &str) -> InlineScan {
    let mut scanner = Scanner {
        language,
        source: text,
        tokens: Vec::new(),
        variables: HashMap::new(),
        evaluator: Evaluator::default(),
        depth: 0,
        group_depth: 0,
    };
    scanner.scan_source(0..text.len());
    scanner.evaluator.scan
}

struct Scanner<'a> {
    language: InlineLanguage,
    source: &'a str,
    /// The remaining tokens, in reverse order.
    tokens: Vec<Token<'a>>,
    variables: HashMap<&'a str, Value<'a>>,
    evaluator: Evaluator,
    /// The number of enclosing expressions.
    depth: usize,
    /// The number of enclosing item lists. The whole program is the first.
    group_depth: usize,
}

impl<'a> Scanner<'a> {
    /// Returns the text of the token `distance` after the next one.
    fn peek_text(&self, distance: usize) -> &'a str {
        let token = self.tokens.iter().nth_back(distance);
        token.map_or("", Token::get_text)
    }

    fn take_text(&mut self) -> &'a str {
        self.tokens.pop().map_or("", |token| token.get_text())
    }

    fn skip_token(&mut self, text: &str) -> bool {
        self.tokens
            .pop_if(|token| token.get_text() == text)
            .is_some()
    }

    fn is_at_name(&self) -> bool {
        matches!(
            self.tokens.last(),
            Some(Token {
                kind: TokenKind::Name(_),
                ..
            })
        )
    }

    fn is_at_line_start(&self) -> bool {
        self.tokens.last().is_none_or(|token| token.starts_line)
    }

    /// Returns whether a name or a literal follows on the same line.
    fn is_at_operand(&self) -> bool {
        !self.is_at_line_start()
            && match self.tokens.last().map(|token| &token.kind) {
                Some(TokenKind::Name(name)) => !contains_word(STATEMENT_KEYWORDS, name),
                Some(TokenKind::Punctuation(_)) | None => false,
                Some(_) => true,
            }
    }

    /// Scans a range of the source, and returns its value if it is one expression.
    fn scan_source(&mut self, range: std::ops::Range<usize>) -> Value<'a> {
        let mut tokens = tokenize(self.language, &self.source[..range.end], range.start);
        tokens.reverse();
        let outer_tokens = std::mem::replace(&mut self.tokens, tokens);
        let mut value = Value::Unknown;
        while !self.tokens.is_empty() {
            value = self.scan_items().positional.pop().unwrap_or_default();
        }
        self.tokens = outer_tokens;
        value
    }

    /// Scans up to and including the next unmatched closing bracket.
    fn scan_items(&mut self) -> Items<'a> {
        let mut items = Items::default();
        self.group_depth += 1;
        while !self.tokens.is_empty() {
            if matches!(self.peek_text(0), ")" | "]" | "}") {
                self.tokens.pop();
                break;
            }
            self.scan_item(&mut items, Self::scan_statements);
            if !self.skip_token(",") {
                continue;
            }
            // The value of a multiple assignment is not that of its last target.
            if self.group_depth == 1 && self.language != JavaScript && self.peek_text(1) == "=" {
                let target = self.take_text();
                self.variables.remove(target);
            }
        }
        self.group_depth -= 1;
        items
    }

    /// Adds one positional or named item to `items`.
    fn scan_item(&mut self, items: &mut Items<'a>, scan_value: fn(&mut Self) -> Value<'a>) {
        let key_separator = match self.language {
            Python => "=",
            JavaScript | Ruby => ":",
            Perl | Awk => "=>",
        };
        if self.group_depth > 1 && self.is_at_name() && self.peek_text(1) == key_separator {
            let key = self.take_text();
            self.tokens.pop();
            items.named.push((key, scan_value(self)));
        } else {
            items.positional.push(scan_value(self));
        }
    }

    /// Scans up to a comma or a closing bracket, and returns the value if that is one expression.
    fn scan_statements(&mut self) -> Value<'a> {
        let mut value = Value::Unknown;
        let mut statement_count = 0;
        while !self.tokens.is_empty() && !matches!(self.peek_text(0), "," | ")" | "]" | "}") {
            value = self.scan_statement(value);
            statement_count += 1;
            if self.evaluator.scan.error.is_some() {
                self.tokens.clear();
            }
        }
        if statement_count == 1 {
            value
        } else {
            Value::Unknown
        }
    }
}

/// Returns the member `name` of `owner`.
fn get_member<'a>(owner: &Value<'a>, name: &'a str) -> Value<'a> {
    let module = match owner {
        Value::Name { name: "env", .. } => return get_environment_variable(Some(name)),
        Value::Name { name, .. } => name,
        Value::Text(_) => TEXT_RECEIVER,
        Value::OutputFile(_) => FILE_RECEIVER,
        Value::Unknown | Value::Group(_) => "<unknown>",
    };
    Value::Name { module, name }
}
