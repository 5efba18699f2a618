//! The arguments that `xargs`, `parallel`, `find -exec` and `fd -x` add to the command that they run.

use std::ops::Range;

use super::expansion::create_found_path;
use super::fields::{DEFAULT_SEPARATORS, Fields};
use super::{Frame, Interpreter};
use crate::shell::analysis::{Argument, FOUND_PATH_PLACEHOLDER, Invocation, InvocationId, Stream};
use crate::shell::programs::{FileOperands, OptionRole, Traits, UNKNOWN_VALUE};
use crate::shell::syntax::{ExpansionStatus, MappedString};

/// The word of `parallel` that precedes its input items.
const ITEM_SEPARATOR: &str = ":::";

impl Interpreter<'_> {
    /// Returns each argument vector that the invocation `id` runs for its `words`.
    pub(super) fn build_wrapped_arguments(
        &mut self,
        frame: &Frame,
        id: InvocationId,
        words: Range<usize>,
    ) -> Vec<Vec<Argument>> {
        let invocation = &self.analysis[id];
        let template = invocation.arguments[words.clone()].to_vec();
        let origin = invocation.origin_span.start;
        let has_default_placeholder = template
            .iter()
            .any(|word| word.as_str().contains(FOUND_PATH_PLACEHOLDER));
        let call = &invocation.call;
        let is_parallel = call.program == "parallel";
        let (items, placeholder) = if call.get_file_operands() == FileOperands::Find {
            (
                Some(vec![create_found_path(id, origin)]),
                has_default_placeholder.then_some(FOUND_PATH_PLACEHOLDER),
            )
        } else if call.has_trait(Traits::INPUT_ARGUMENTS) {
            let mut placeholder = None;
            if call.has_role(OptionRole::Placeholder) || is_parallel && has_default_placeholder {
                let value = call.get_role_values(OptionRole::Placeholder).last();
                placeholder =
                    Some(value.map_or(FOUND_PATH_PLACEHOLDER, |value| value.text.as_str()));
            }
            let separators = if placeholder.is_some() || is_parallel {
                "\n\0"
            } else {
                " \t\n\0"
            };
            (
                get_input_items(frame, invocation, &words, separators),
                placeholder,
            )
        } else {
            return vec![template];
        };
        let placeholder = placeholder.filter(|text| !text.is_empty());
        let Some(placeholder) = placeholder.map(String::from) else {
            // Unlike fd, find appends nothing.
            let items = items.filter(|_| call.program != "find").unwrap_or_default();
            let batch_size = call
                .get_option_value("max-args")
                .and_then(|count| count.parse().ok());
            let default_size = if is_parallel { 1 } else { usize::MAX };
            return self.append_items(template, &items, batch_size.unwrap_or(default_size));
        };
        let items = items.filter(|items| !items.is_empty()).unwrap_or_else(|| {
            let unknown = UNKNOWN_VALUE.to_string();
            vec![
                MappedString::new_expansion(
                    &unknown,
                    &placeholder,
                    ExpansionStatus::External,
                    origin,
                )
                .into(),
            ]
        });
        let placeholder_count: usize = template
            .iter()
            .map(|word| word.as_str().matches(&placeholder).count())
            .sum();
        let mut vectors = Vec::new();
        for item in &items {
            self.budget.charge_command();
            if !self.charge_bytes(placeholder_count.saturating_mul(item.value.len()))
                || !self.charge_value(&template)
            {
                break;
            }
            vectors.push(
                template
                    .iter()
                    .map(|word| replace_placeholder(word, &placeholder, item))
                    .collect(),
            );
        }
        vectors
    }

    /// Returns a copy of `template` for each `batch_size` of `items`, with those appended.
    fn append_items(
        &mut self,
        template: Vec<Argument>,
        items: &[Argument],
        batch_size: usize,
    ) -> Vec<Vec<Argument>> {
        if items.is_empty() {
            return vec![template];
        }
        let mut vectors = Vec::new();
        for batch in items.chunks(batch_size.max(1)) {
            self.budget.charge_command();
            if !self.charge_value(&template) {
                break;
            }
            vectors.push([&template, batch].concat());
        }
        vectors
    }
}

/// Returns the items after `:::`, or else those of standard input.
fn get_input_items(
    frame: &Frame,
    invocation: &Invocation,
    words: &Range<usize>,
    separators: &str,
) -> Option<Vec<Argument>> {
    let is_separator = |word: &Argument| word.as_str().starts_with(ITEM_SEPARATOR);
    if !invocation.arguments.iter().any(is_separator) {
        return split_input(&frame.input, separators, invocation.origin_span.start);
    }
    let (first, items) = invocation.arguments[words.end..].split_first()?;
    if first.as_str() != ITEM_SEPARATOR {
        return None;
    }
    Some(
        items
            .iter()
            .filter(|item| !is_separator(item))
            .cloned()
            .collect(),
    )
}

/// Splits `input` at `separators`, if it is known. Found paths get `origin`.
pub(super) fn split_input(
    input: &Stream,
    separators: &str,
    origin: usize,
) -> Option<Vec<Argument>> {
    let text = match input {
        Stream::FoundPaths(find) => return Some(vec![create_found_path(*find, origin)]),
        Stream::Words(_, words) => {
            return Some(
                words
                    .iter()
                    .map(|word| Argument {
                        word_index: None,
                        ..word.clone()
                    })
                    .collect(),
            );
        }
        _ => input.get_text()?,
    };
    let mut items = Vec::new();
    let mut start = 0;
    for item in text
        .as_str()
        .split(|character| separators.contains(character))
    {
        let content = item.trim_start_matches(|character| DEFAULT_SEPARATORS.contains(character));
        let end = start + item.len();
        if !content.is_empty() {
            items.push(text.slice(end - content.len()..end).into());
        }
        start = end + 1;
    }
    Some(items)
}

fn replace_placeholder(word: &Argument, placeholder: &str, item: &Argument) -> Argument {
    if !word.as_str().contains(placeholder) {
        return word.clone();
    }
    let mut fields = Fields::default();
    let mut start = 0;
    for (offset, _) in word.as_str().match_indices(placeholder) {
        fields.append_text(&word.value, start..offset, true);
        fields.append_value(item);
        start = offset + placeholder.len();
    }
    fields.append_text(&word.value, start..word.value.len(), true);
    Argument {
        word_index: word.word_index,
        ..std::mem::take(fields.start_field())
    }
}
