//! The frontmatter of one file, and the body that follows it.

use std::borrow::Cow;

use super::examples::parse_examples;
use super::lexer::{Fence, is_merge_marker, split_lines, split_sections};
use super::line::Line;
use super::node::{Entry, Node};
use super::parser::parse_entries;
use crate::compiler::keywords::{Key, RULE_KEYS};
use crate::rule::{Diagnostic, DiagnosticCode};

/// The parsed frontmatter of a file.
pub struct Frontmatter {
    /// The entries in the file's order, with unknown and duplicate keys.
    pub entries: Vec<Entry>,
    /// The syntax errors.
    pub diagnostics: Vec<Diagnostic>,
    /// Whether headings, HTML comments or a code fence precede the frontmatter.
    pub has_preamble: bool,
    /// The byte offset of the body, which is the file's length if the frontmatter is unclosed.
    pub body_offset: usize,
    /// The number of lines before the body.
    pub line_count: usize,
    /// The marker of the code fence that the preamble opens.
    fence_marker: Option<String>,
    /// The meaning of each entry's key.
    keys: Vec<Option<Key>>,
}

impl Frontmatter {
    /// Returns `None` if `text` has no opening `---` after its preamble.
    pub fn parse(text: &str) -> Option<Self> {
        let sections = split_sections(text)?;
        let (entries, mut diagnostics) = parse_entries(&sections.lines);
        if sections.closing.is_none() {
            diagnostics = vec![Diagnostic::new(
                DiagnosticCode::UnclosedFrontmatter,
                sections.opening_line.get_span(),
                "the frontmatter has no closing ---",
                "add a line with only --- before the message",
            )];
        }
        if let Some(&marker) = sections.lines.iter().find(|&&line| is_merge_marker(line)) {
            diagnostics = vec![Self::create_conflict_error(marker)];
        }
        Some(Self {
            keys: entries
                .iter()
                .map(|entry| RULE_KEYS.get(&entry.key.text))
                .collect(),
            entries,
            diagnostics,
            has_preamble: sections.has_preamble,
            body_offset: sections.closing.map_or(text.len(), |(_, offset)| offset),
            line_count: sections.opening_line.number + sections.lines.len() + 1,
            fence_marker: sections.fence.map(|fence| fence.marker.into()),
        })
    }

    /// Returns the diagnostic for the merge `marker`.
    pub fn create_conflict_error(marker: Line) -> Diagnostic {
        Diagnostic::new(
            DiagnosticCode::MergeConflict,
            marker.get_span(),
            "the frontmatter has an unresolved merge conflict",
            "keep one side, and delete the merge markers",
        )
    }

    /// Returns the last entry of `key`.
    pub fn get_entry(&self, key: Key) -> Option<&Entry> {
        let index = self.keys.iter().rposition(|&known| known == Some(key))?;
        Some(&self.entries[index])
    }

    /// Returns the value of `key`, if it is a text that is not empty.
    pub fn get_text(&self, key: Key) -> Option<&str> {
        self.get_entry(key)?
            .value
            .as_text()
            .filter(|text| !text.is_empty())
    }

    /// Returns whether `key` has an entry.
    pub fn has_key(&self, key: Key) -> bool {
        self.keys.contains(&Some(key))
    }

    /// Returns the body of the file's `text`, without the line that closes the preamble's fence.
    pub fn get_body<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let body = &text[self.body_offset..];
        let Some(marker) = &self.fence_marker else {
            return body.into();
        };
        let mut fence_ranges = Vec::new();
        let mut start = 0;
        for (line, end) in split_lines(body) {
            if Fence::parse(line.text).is_some_and(|fence| fence.marker.starts_with(marker)) {
                fence_ranges.push(start..end);
            }
            start = end;
        }
        // The message's own code blocks have two fences each.
        if fence_ranges.len() % 2 == 0 {
            return body.into();
        }
        let first = &fence_ranges[0];
        let encloses_only_frontmatter = body[..first.end].trim() == marker;
        let closing = if encloses_only_frontmatter {
            first
        } else {
            &fence_ranges[fence_ranges.len() - 1]
        };
        [&body[..closing.start], &body[closing.end..]]
            .concat()
            .into()
    }

    /// Parses the value of `examples` from the file's `text`. It is parsed apart from the other
    /// keys, so that an error in it never invalidates the rule.
    pub fn parse_examples(&self, text: &str) -> Result<Option<Node>, Diagnostic> {
        let (Some(entry), Some(sections)) = (self.get_entry(Key::Examples), split_sections(text))
        else {
            return Ok(None);
        };
        let start = sections
            .lines
            .partition_point(|line| line.number < entry.key.span.line);
        let lines = &sections.lines[start..];
        let Some((key_line, following)) = lines.split_first() else {
            return Ok(None);
        };
        let is_nested =
            |line: &&Line| line.is_blank() || line.indent > key_line.indent || line.is_item();
        parse_examples(&lines[..=following.iter().take_while(is_nested).count()])
    }
}
