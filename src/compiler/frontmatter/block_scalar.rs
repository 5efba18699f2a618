//! YAML block scalars, which `|` and `>` open.

use super::line::Line;
use super::node::Scalar;
use super::yaml_fallback::parse_yaml;
use crate::rule::Diagnostic;

/// Parses the block scalar that `header` opens, and removes its lines from `following`. Returns
/// `None` if `header` is no block indicator, or no line deeper than `indent` follows.
pub fn parse_block_scalar(
    header: Line,
    indent: usize,
    following: &mut &[Line],
) -> Option<Result<Scalar, Diagnostic>> {
    if !header.text.starts_with(['|', '>']) {
        return None;
    }
    let indicator = header.text.split(" #").next()?.trim_end();
    let is_modifier = |byte| matches!(byte, b'+' | b'-' | b'1'..=b'9');
    if indicator.len() > 3 || !indicator[1..].bytes().all(is_modifier) {
        return None;
    }
    let is_inside = |line: &&Line| line.text.is_empty() || line.indent > indent;
    let (lines, rest) = following.split_at(following.iter().take_while(is_inside).count());
    let first_line = lines.iter().find(|line| !line.text.is_empty())?;
    *following = rest;
    let mut yaml = format!("text: {indicator}\n");
    for line in lines {
        yaml.extend([
            &" ".repeat(line.indent.saturating_sub(indent)),
            line.text,
            "\n",
        ]);
    }
    Some(parse_yaml(&yaml, header.number, Vec::new()).map(|entries| {
        let text = entries
            .first()
            .and_then(|entry| entry.value.as_text())
            .unwrap_or_default();
        Scalar::new(text.trim_end_matches('\n'), first_line.get_span())
    }))
}
