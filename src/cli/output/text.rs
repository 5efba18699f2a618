//! Measures and truncates text by its width in terminal columns, once it is escaped.

use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use crate::base::escape_control_characters;

/// The most bytes that a truncated text keeps for each column, which bounds zero-width characters.
const MAX_BYTES_PER_COLUMN: usize = 8;

/// The line in which a span starts, truncated around the span.
pub struct Excerpt {
    /// The text before the span.
    pub prefix: String,
    /// The part of the span that is on this line.
    pub matched: String,
    /// The text after the span.
    pub suffix: String,
}

impl Excerpt {
    /// Returns at most `max_width` columns of `text` around the byte range `span`.
    pub fn new(text: &str, span: Range<usize>, max_width: usize) -> Self {
        let end = text.ceil_char_boundary(span.end);
        let start = text.floor_char_boundary(span.start).min(end);
        let start = end - text[start..end].trim_start_matches('\n').len();
        let line_prefix = text[..start].rsplit('\n').next().unwrap_or_default();
        let line_rest = text[start..].lines().next().unwrap_or_default();
        let (matched, suffix) = line_rest.split_at((end - start).min(line_rest.len()));

        let reserved_width = get_width(&truncate_text(line_rest, max_width * 2 / 3));
        let prefix_width = max_width.saturating_sub(reserved_width);
        let reversed_prefix = truncate_characters(line_prefix.chars().rev(), prefix_width);
        let prefix: String = reversed_prefix.chars().rev().collect();
        let remaining_width = max_width.saturating_sub(get_width(&prefix));
        let matched = truncate_text(matched, remaining_width);
        let suffix = truncate_text(suffix, remaining_width.saturating_sub(get_width(&matched)));
        Self {
            prefix,
            matched,
            suffix,
        }
    }
}

/// Returns `1 rule` or `2 rules`.
pub fn format_count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Returns the number of columns that `text` occupies.
pub fn get_width(text: &str) -> usize {
    escape_control_characters(text).width()
}

/// Returns the width of the widest of `texts`, or 0 if there are none.
pub fn get_max_width(texts: impl IntoIterator<Item = impl AsRef<str>>) -> usize {
    let widths = texts.into_iter().map(|text| get_width(text.as_ref()));
    widths.max().unwrap_or(0)
}

/// Returns at most `max_width` columns of `text`. A truncated text ends in an ellipsis.
pub fn truncate_text(text: &str, max_width: usize) -> String {
    truncate_characters(text.chars(), max_width)
}

fn truncate_characters(characters: impl Iterator<Item = char>, max_width: usize) -> String {
    let mut result = String::new();
    let mut width = 0;
    let mut ellipsis_offset = 0;
    for character in characters {
        width += get_width(character.encode_utf8(&mut [0; 4]));
        if width > max_width || result.len() > MAX_BYTES_PER_COLUMN * max_width {
            result.truncate(ellipsis_offset);
            if max_width > 0 {
                result.push('…');
            }
            break;
        }
        result.push(character);
        if width < max_width {
            ellipsis_offset = result.len();
        }
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn truncation_counts_columns_of_escaped_text() {
        assert_eq!(truncate_text("abcd", 4), "abcd");
        assert_eq!(truncate_text("abcde", 4), "abc…");
        assert_eq!(truncate_text("日本語", 4), "日…");
        assert_eq!(truncate_text("a\nbc", 4), "a\n…");
        assert_eq!(truncate_text("a", 0), "");
    }

    #[test]
    fn an_excerpt_keeps_the_span_of_a_long_line() {
        let text = format!("first\n{}needle{}\nlast", "a".repeat(500), "b".repeat(500));
        let excerpt = Excerpt::new(&text, 506..512, 15);
        let parts = [excerpt.prefix, excerpt.matched, excerpt.suffix];
        assert_eq!(parts, ["…aaaa", "needle", "bbb…"]);
    }
}
