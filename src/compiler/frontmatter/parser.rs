//! Parses the frontmatter's lines into entries.

use std::borrow::Cow;

use super::block_scalar::parse_block_scalar;
use super::line::Line;
use super::node::{Entry, Node, Scalar};
use super::yaml_fallback::{YamlBuilder, create_yaml_error};
use crate::compiler::keywords::{CONDITION_KEYS, Key, RULE_KEYS};
use crate::rule::{Diagnostic, DiagnosticCode, KeywordTable, quote_value};

/// A value that starts with one of these is not a plain YAML scalar.
const YAML_INDICATORS: [char; 9] = ['[', '{', '"', '\'', '|', '>', '&', '*', '!'];

struct Parser<'a> {
    remaining_lines: &'a [Line<'a>],
    /// The indentation of the rule's own keys.
    margin: usize,
    entries: Vec<Entry>,
    /// The entries that are left to YAML, in one text because of aliases. Few files have any.
    yaml: Option<YamlBuilder>,
    diagnostics: Vec<Diagnostic>,
}

/// Returns the entries of `lines` in their order, and the syntax errors.
pub fn parse_entries(lines: &[Line]) -> (Vec<Entry>, Vec<Diagnostic>) {
    let first_line = lines.iter().find(|line| !line.is_blank());
    let mut parser = Parser {
        remaining_lines: lines,
        margin: first_line.map_or(0, |line| line.indent),
        entries: Vec::with_capacity(lines.len().min(8)),
        yaml: None,
        diagnostics: Vec::new(),
    };
    while let Some(line) = parser.take_line_if(|_| true) {
        parser.parse_rule_line(line);
    }
    match parser.yaml.map(YamlBuilder::parse) {
        Some(Ok(entries)) => {
            parser.entries.extend(entries);
            parser.entries.sort_by_key(|entry| entry.key.span.line);
        }
        Some(Err(diagnostic)) => parser.diagnostics.push(diagnostic),
        None => {}
    }
    (parser.entries, parser.diagnostics)
}

fn has_key(line: Line, keys: &KeywordTable<Key>) -> bool {
    line.parse_entry()
        .is_some_and(|(key, _)| keys.get(key.text).is_some())
}

impl<'a> Parser<'a> {
    /// Consumes the next line that is not blank, if it satisfies `predicate`.
    fn take_line_if(&mut self, predicate: impl Fn(Line) -> bool) -> Option<Line<'a>> {
        let index = self
            .remaining_lines
            .iter()
            .position(|line| !line.is_blank())?;
        let line = self.remaining_lines[index];
        if !predicate(line) {
            return None;
        }
        self.remaining_lines = &self.remaining_lines[index + 1..];
        Some(line)
    }

    /// Consumes the next line if it belongs to the preceding key. A rule's key that is indented by
    /// mistake does not.
    fn take_nested_line(&mut self) -> Option<Line<'a>> {
        let margin = self.margin;
        self.take_line_if(|line| {
            let is_rule_key = || has_key(line, &RULE_KEYS) && !has_key(line, &CONDITION_KEYS);
            line.is_item()
                || line.text.starts_with([']', '}'])
                || line.indent > margin && !is_rule_key()
        })
    }

    fn parse_rule_line(&mut self, line: Line<'a>) {
        let Some((key, value)) = line.parse_entry() else {
            // The Python plugin skips such a line, so the rule stays active.
            self.diagnostics.push(Diagnostic::new(
                DiagnosticCode::IgnoredLine,
                line.get_span(),
                "this line belongs to no key, and is ignored",
                "write it as `key: value`, or move it below the closing ---",
            ));
            return;
        };
        let uncommented = value.strip_comment();
        let value = match RULE_KEYS.get(key.text) {
            Some(
                Key::Name
                | Key::Description
                | Key::Message
                | Key::Pattern
                | Key::Runs
                | Key::Paths
                | Key::ToolMatcher,
            ) => self.parse_text_value(key, value),
            Some(Key::Conditions | Key::Any | Key::Unless) if uncommented.text.is_empty() => {
                self.parse_conditions()
            }
            None | Some(Key::Examples | Key::Owner | Key::Url) => {
                self.skip_nested_lines(value);
                Node::Scalar(Scalar::from_line(uncommented))
            }
            Some(known_key) if self.needs_yaml(known_key, uncommented.text) => {
                self.defer_to_yaml(key, value);
                return;
            }
            Some(_) => Node::Scalar(Scalar::from_line(uncommented)),
        };
        self.entries.push(Entry {
            key: Scalar::from_line(key),
            value,
        });
    }

    /// A syntax error invalidates the rule, which a bad value of an optional key must not do. So
    /// such a key is left to YAML only in the forms that can yield a keyword.
    fn needs_yaml(&self, key: Key, value: &str) -> bool {
        if value.is_empty() {
            return true;
        }
        if !key.has_default_on_error() {
            return value.starts_with(YAML_INDICATORS);
        }
        matches!(value.trim_end_matches(['+', '-']), "|" | ">")
            || value.starts_with("!!")
            || value.starts_with('&') && value.contains(' ')
            || value.starts_with('*') && self.yaml.is_some()
    }

    /// Consumes the lines of a value that the compiler does not read.
    fn skip_nested_lines(&mut self, value: Line) {
        let margin = self.margin;
        let opens_block = value.is_blank() || value.text.starts_with(['|', '>']);
        let is_nested = |line: Line| {
            line.is_item() || line.indent > margin && (opens_block || !has_key(line, &RULE_KEYS))
        };
        while self.take_line_if(is_nested).is_some() {}
    }

    fn defer_to_yaml(&mut self, key: Line, value: Line) {
        let mut yaml = self
            .yaml
            .take()
            .unwrap_or_else(|| YamlBuilder::new(key.number));
        yaml.start_line(key.number, 0);
        yaml.push_key(Scalar::from_line(key));
        yaml.push_source(value.text);
        let is_complete = value.text.ends_with(['"', '\'', ']', '}']);
        while !is_complete && let Some(line) = self.take_nested_line() {
            yaml.start_line(line.number, line.indent + 1);
            yaml.push_source(line.text);
        }
        self.yaml = Some(yaml);
    }

    /// Parses a block scalar, a list of texts, or a text that may continue on deeper lines.
    fn parse_text_value(&mut self, key: Line, value: Line) -> Node {
        match parse_block_scalar(value, key.indent, &mut self.remaining_lines) {
            Some(Ok(scalar)) => return Node::Scalar(scalar),
            Some(Err(diagnostic)) => {
                self.diagnostics.push(diagnostic);
                return Node::Scalar(Scalar::from_line(value));
            }
            None => {}
        }
        if value.is_blank() {
            let items = self.parse_text_items(key);
            if !items.is_empty() {
                return Node::List(items);
            }
        }
        let is_continuation = |line: Line| {
            let is_key = || has_key(line, &RULE_KEYS) || has_key(line, &CONDITION_KEYS);
            line.indent > key.indent && !is_key() && !line.is_item() || line.text == "]"
        };
        let mut text = Cow::Borrowed(value.text);
        while let Some(line) = self.take_line_if(is_continuation) {
            let separator = if text.is_empty() { "" } else { " " };
            text.to_mut().extend([separator, line.text]);
        }
        Node::Scalar(Scalar::unquote(&text, value.get_span()))
    }

    fn parse_text_items(&mut self, key: Line) -> Vec<Node> {
        let starts_condition = |item: Line| {
            let brace_length = usize::from(item.text.starts_with('{'));
            has_key(item.skip_bytes(brace_length), &CONDITION_KEYS)
        };
        let is_text_item = |line: Line| {
            line.indent >= key.indent
                && line
                    .parse_item()
                    .is_some_and(|item| !starts_condition(item))
        };
        let mut items = Vec::new();
        while let Some(item) = self.take_line_if(is_text_item).and_then(Line::parse_item) {
            items.push(Node::Scalar(Scalar::from_line(item)));
        }
        items
    }

    /// Parses a list of conditions, whose keys may be on one line or on several.
    fn parse_conditions(&mut self) -> Node {
        let mut conditions = Vec::new();
        let mut entries = Vec::new();
        while let Some(line) = self.take_nested_line() {
            if line.is_item() && !entries.is_empty() {
                conditions.push(Node::Map(std::mem::take(&mut entries)));
            }
            let content = line.parse_item().unwrap_or(line);
            let braced_content = strip_braces(content);
            let pairs = split_inline_entries(braced_content.unwrap_or(content));
            if pairs.is_empty() && !content.text.is_empty() {
                let cause = format!("expected `key: value`, found {}", quote_value(content.text));
                let help = "write the condition as `field:`, `operator:` and `pattern:`";
                self.diagnostics
                    .push(create_yaml_error(content.number, &cause, help));
            }
            let is_only_entry = pairs.len() == 1 && braced_content.is_none();
            for (key, value) in pairs {
                let value = match CONDITION_KEYS.get(key.text) {
                    Some(Key::Pattern) if is_only_entry => self.parse_text_value(key, value),
                    Some(Key::Pattern) => Node::Scalar(Scalar::from_line(value)),
                    _ => Node::Scalar(Scalar::from_line(value.strip_comment())),
                };
                entries.push(Entry {
                    key: Scalar::from_line(key),
                    value,
                });
            }
        }
        if !entries.is_empty() {
            conditions.push(Node::Map(entries));
        }
        Node::List(conditions)
    }
}

/// Returns the content of `{…}`, which a comment may follow.
fn strip_braces(line: Line) -> Option<Line> {
    if !line.text.starts_with('{') {
        return None;
    }
    let end = match line.text.strip_suffix('}') {
        Some(before_brace) => before_brace.len(),
        None => line.text.rfind("} #")?,
    };
    Some(line.truncate(end).skip_bytes(1))
}

/// Splits `field: a, pattern: b{1,2}` only at the commas that precede a condition's key.
fn split_inline_entries(line: Line) -> Vec<(Line, Line)> {
    let mut pairs = Vec::new();
    let mut rest = line;
    while let Some((key, value)) = rest.parse_entry() {
        let mut commas = value.text.match_indices(',').map(|(offset, _)| offset);
        let Some(end) =
            commas.find(|&offset| has_key(value.skip_bytes(offset + 1), &CONDITION_KEYS))
        else {
            pairs.push((key, value));
            break;
        };
        pairs.push((key, value.truncate(end)));
        rest = value.skip_bytes(end + 1);
    }
    pairs
}
