//! Assembles arguments from the values of a word's parts: word splitting, and which wildcards are active.

use std::ops::Range;

use crate::shell::analysis::Argument;
use crate::shell::syntax::MappedString;

/// The characters that split the result of an unquoted expansion, unless `IFS` is assigned.
pub(super) const DEFAULT_SEPARATORS: &str = " \t\n";

/// The arguments that words have been expanded to so far.
#[derive(Default)]
pub(super) struct Fields {
    finished: Vec<Argument>,
    /// The argument that the next text is appended to, once it has any text or quotes.
    current: Option<Argument>,
}

impl Fields {
    /// Returns empty fields with room for `count` arguments.
    pub fn with_capacity(count: usize) -> Self {
        Self {
            finished: Vec::with_capacity(count),
            current: None,
        }
    }

    /// Starts an argument if none is in progress, as a pair of empty quotes does.
    pub fn start_field(&mut self) -> &mut Argument {
        self.current.get_or_insert_default()
    }

    /// Ends the argument in progress, if there is one.
    pub fn finish_field(&mut self) {
        self.finished.extend(self.current.take());
    }

    /// Ends the argument in progress, and returns all arguments.
    pub fn get_arguments(&mut self) -> &mut Vec<Argument> {
        self.finish_field();
        &mut self.finished
    }

    /// Appends `range` of `source`. Its wildcards are active unless it `is_quoted`.
    pub fn append_text(&mut self, source: &MappedString, range: Range<usize>, is_quoted: bool) {
        let text = &source.as_str()[range.clone()];
        let pattern = Some(text).filter(|text| !is_quoted && has_wildcard(text));
        append_to_argument(self.start_field(), source, range, pattern);
    }

    /// Appends a variable's `value` without splitting it. It keeps the wildcard that it represents.
    pub fn append_value(&mut self, value: &Argument) {
        let field = self.start_field();
        append_to_argument(
            field,
            &value.value,
            0..value.value.len(),
            value.wildcard.as_deref(),
        );
        field.found_by = field.found_by.or(value.found_by);
    }

    /// Appends the result of an unquoted expansion, which is split at `separators`.
    pub fn append_split_value(&mut self, value: &Argument, separators: &str) {
        if value.wildcard.is_some() || value.found_by.is_some() {
            return self.append_value(value);
        }
        let mut start = 0;
        let boundaries = value
            .as_str()
            .match_indices(|character| separators.contains(character));
        for (end, separator) in boundaries.chain([(value.value.len(), "")]) {
            if start < end {
                self.append_text(&value.value, start..end, false);
            }
            if !separator.is_empty() {
                self.finish_field();
            }
            start = end + separator.len();
        }
    }
}

/// Appends `range` of `source`, whose form as a glob is `pattern` if it has an active wildcard.
fn append_to_argument(
    argument: &mut Argument,
    source: &MappedString,
    range: Range<usize>,
    pattern: Option<&str>,
) {
    if pattern.is_some() && argument.wildcard.is_none() {
        argument.wildcard = Some(escape_wildcards(argument.as_str()));
    }
    if let Some(wildcard) = &mut argument.wildcard {
        match pattern {
            Some(pattern) => wildcard.push_str(pattern),
            None => wildcard.push_str(&escape_wildcards(&source.as_str()[range.clone()])),
        }
    }
    argument.value.append_range(source, range);
}

fn has_wildcard(text: &str) -> bool {
    let mut has_open_bracket = false;
    for byte in text.bytes() {
        match byte {
            b'*' | b'?' => return true,
            b']' if has_open_bracket => return true,
            b'[' => has_open_bracket = true,
            _ => {}
        }
    }
    false
}

fn escape_wildcards(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if matches!(character, '*' | '?' | '[') {
            escaped.extend(['[', character, ']']);
        } else {
            escaped.push(character);
        }
    }
    escaped
}
