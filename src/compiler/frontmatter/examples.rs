//! Parses the value of `examples`, whose items are commands and code that contain `: ` and ` #`.

use super::block_scalar::parse_block_scalar;
use super::line::Line;
use super::node::{Node, Scalar};
use super::yaml_fallback::YamlBuilder;
use crate::rule::{Diagnostic, SourceSpan};

const ENCLOSING_PAIRS: [(char, char); 4] = [('"', '"'), ('\'', '\''), ('[', ']'), ('{', '}')];

/// Parses `lines`, the first of which has the `examples` key.
pub fn parse_examples(mut lines: &[Line]) -> Result<Option<Node>, Diagnostic> {
    let mut yaml = YamlBuilder::new(lines.first().map_or(1, |line| line.number));
    while let Some(&line) = lines.split_off_first() {
        if line.is_blank() {
            continue;
        }
        yaml.start_line(line.number, line.indent);
        let mut value = line;
        let mut parent_indent = line.indent;
        if let Some(item) = line.parse_item() {
            yaml.push_source("-");
            yaml.push_source(&" ".repeat(item.indent - line.indent - 1));
            value = item;
        }
        if let Some((key, rest)) = parse_example_entry(value, line.is_item()) {
            yaml.push_key(Scalar::from_line(key));
            value = rest;
            parent_indent = key.indent;
        }
        if let Some(scalar) = parse_block_scalar(value, parent_indent, &mut lines) {
            yaml.push_node(Node::Scalar(scalar?));
        } else if !value.is_blank() {
            let node = parse_flow_value(value);
            yaml.push_node(
                node.unwrap_or_else(|| Node::Scalar(Scalar::new(value.text, value.get_span()))),
            );
        }
    }
    Ok(yaml.parse()?.pop().map(|entry| entry.value))
}

/// A key is unquoted, and its colon precedes a space. In a list item it starts in lower case, so
/// `Error: no such file` is a text.
fn parse_example_entry(content: Line, is_item: bool) -> Option<(Line, Line)> {
    let (key, value) = content.parse_entry()?;
    let has_space = value.text.is_empty() || value.indent > key.indent + key.text.len() + 1;
    let is_key = has_space
        && key.indent == content.indent
        && (!is_item || key.text.starts_with(char::is_lowercase));
    is_key.then_some((key, value))
}

/// Parses a value in quotes or brackets as YAML. Returns `None` for any other, or on an error.
fn parse_flow_value(value: Line) -> Option<Node> {
    let encloses =
        |&(open, close): &(char, char)| value.text.starts_with(open) && value.text.ends_with(close);
    if !ENCLOSING_PAIRS.iter().any(encloses) {
        return None;
    }
    let mut yaml = YamlBuilder::new(value.number);
    yaml.push_key(Scalar::new("value", value.get_span()));
    yaml.push_source(value.text);
    let mut node = yaml.parse().ok()?.pop()?.value;
    locate_node(&mut node, &mut Some(value));
    Some(node)
}

/// Narrows the spans in `node` to the occurrences of its texts in `remaining`, in order. A text
/// with escapes is not found, and ends the search.
fn locate_node(node: &mut Node, remaining: &mut Option<Line>) {
    match node {
        Node::Scalar(scalar) => locate_scalar(scalar, remaining),
        Node::List(items) => {
            for item in items {
                locate_node(item, remaining);
            }
        }
        Node::Map(entries) => {
            for entry in entries {
                locate_scalar(&mut entry.key, remaining);
                locate_node(&mut entry.value, remaining);
            }
        }
    }
}

fn locate_scalar(scalar: &mut Scalar, remaining: &mut Option<Line>) {
    if let Some(line) = remaining.take()
        && let Some(offset) = line.text.find(&scalar.text)
    {
        scalar.span = SourceSpan {
            line: line.number,
            column: line.indent + offset,
            length: scalar.text.len(),
        };
        *remaining = Some(line.skip_bytes(offset + scalar.text.len()));
    }
}
