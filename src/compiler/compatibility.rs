//! The one pass in which a rule's name or message changes what it matches. Both effects keep rules
//! working as their authors intended under the Python plugin.

use super::frontmatter::Fence;
use crate::event::EventKindSet;
use crate::rule::{Field, Rule};

/// Applies both effects to `rule`, whose name, message, conditions and events are compiled.
pub fn apply_name_and_message(rule: &mut Rule) {
    // The Python plugin evaluated `file` rules on Read too, and rules named for reads rely on that.
    let mut name_words = rule
        .name
        .split(|character: char| !character.is_alphabetic());
    if rule.kinds.contains(EventKindSet::FILE)
        && name_words.any(|word| word.eq_ignore_ascii_case("read"))
    {
        rule.kinds |= EventKindSet::READ;
    }
    // The engine does not look through a wrapper or a prefix that the message recommends.
    if rule.reads_field(Field::Command)
        || rule.uses_pattern() && rule.kinds.contains(EventKindSet::BASH)
    {
        rule.recommended_commands = list_code_fragments(&rule.message)
            .into_iter()
            .map(String::from)
            .collect();
    }
}

/// Returns each code span of `markdown`, and each line of its code blocks, as slices of it.
pub fn list_code_fragments(markdown: &str) -> Vec<&str> {
    let mut fragments = Vec::new();
    let mut is_fenced = false;
    for line in markdown.lines() {
        if Fence::parse(line).is_some() {
            is_fenced = !is_fenced;
        } else if is_fenced || line.starts_with("    ") && !line.contains('`') {
            fragments.push(line.trim().trim_start_matches("$ "));
        } else {
            let parts = line.split('`').filter(|part| !part.is_empty());
            let first_span_index = usize::from(!line.starts_with('`'));
            fragments.extend(parts.skip(first_span_index).step_by(2).map(str::trim));
        }
    }
    fragments.retain(|fragment| !fragment.is_empty());
    fragments
}
