//! The lines that one text has and another lacks, for `added_text` and `removed_text`.

use std::collections::HashMap;

use crate::pattern::Haystack;

/// Returns the lines of `text` that `other` lacks. A second copy of a line that `other` has once is
/// among them.
pub(super) fn subtract_lines(text: &Haystack, other: &str) -> Haystack {
    if text.is_empty() || other.is_empty() {
        return text.clone();
    }
    let mut line_counts = HashMap::<_, usize>::new();
    for line in other.lines() {
        *line_counts.entry(line).or_default() += 1;
    }
    let mut difference = Vec::new();
    for line in text.lines() {
        match line_counts.get_mut(line) {
            Some(count @ 1..) => *count -= 1,
            _ => difference.push(line),
        }
    }
    difference.join("\n").into()
}
