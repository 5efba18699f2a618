//! Applies well-known functions to values, and records the resulting operations.

use std::ops::Range;

use super::functions::Behavior;
use super::operation::{InlineAccess, InlineOperation, InlineScan, InlineString};
use super::value::{Items, Value};
use crate::base::EvaluationError;
use crate::shell::unknown_value::UNKNOWN_VALUE;

/// The total size of the strings that one inline program may compute, in bytes.
pub const MAX_INLINE_STRING_SIZE: usize = 64 << 20;

/// The operations so far, and the state that they depend on.
#[derive(Default)]
pub(super) struct Evaluator {
    pub scan: InlineScan,
    /// The argument of the last `chdir`.
    directory: Option<String>,
    string_size: usize,
}

impl Evaluator {
    /// Counts a string of `length` bytes, and returns whether the total is within the limit.
    pub fn reserve_string(&mut self, length: usize) -> bool {
        self.string_size += length + size_of::<InlineOperation>();
        if self.string_size > MAX_INLINE_STRING_SIZE {
            self.scan.error = Some(EvaluationError::LimitExceeded {
                subject: "the text that an inline program computes",
                limit: MAX_INLINE_STRING_SIZE >> 20,
                unit: "MiB",
            });
        }
        self.scan.error.is_none()
    }

    /// Returns the concatenation of `values`. Only one of them contributes several alternatives.
    pub fn concatenate<'a>(&mut self, values: &[Value], separator: &str) -> Value<'a> {
        let spans = values
            .iter()
            .filter_map(|value| value.get_strings().first());
        let Some(span) = spans
            .map(|string| string.span.clone())
            .max_by_key(Range::len)
        else {
            return Value::Unknown;
        };
        let varying_index = values
            .iter()
            .position(|value| value.get_strings().len() > 1);
        let alternative_count = varying_index.map_or(1, |index| values[index].get_strings().len());
        let mut alternatives = Vec::new();
        for alternative in 0..alternative_count {
            let mut text = String::new();
            for (index, value) in values.iter().enumerate() {
                let part = if Some(index) == varying_index {
                    Some(value.get_strings()[alternative].text.as_str())
                } else {
                    value.get_text()
                };
                if !self.reserve_string(part.map_or(0, str::len)) {
                    return Value::Unknown;
                }
                if index > 0 {
                    text.push_str(separator);
                }
                match part {
                    Some(part) => text.push_str(part),
                    None => text.push(UNKNOWN_VALUE),
                }
            }
            let span = span.clone();
            alternatives.push(InlineString { text, span });
        }
        Value::Text(alternatives.into())
    }

    /// Returns the list that has the elements of all `lists`.
    pub fn concatenate_lists<'a>(&mut self, lists: &[Value<'a>]) -> Value<'a> {
        let mut items = Items::default();
        for list in lists {
            if self.reserve_string(size_of_val(list.get_elements())) {
                items.positional.extend_from_slice(list.get_elements());
            }
        }
        Value::Group(items.into())
    }

    /// Joins `components` with `/`, starting at the last absolute one.
    pub fn join_path<'a>(&mut self, components: &[Value]) -> Value<'a> {
        let is_absolute = |value: &Value| value.get_text().is_some_and(is_absolute_path);
        let start = components.iter().rposition(is_absolute).unwrap_or(0);
        self.concatenate(&components[start..], "/")
    }

    /// Returns a string whose alternatives are the strings in `list`.
    pub fn collect_alternatives<'a>(&mut self, list: &Value) -> Value<'a> {
        let Value::Group(items) = list else {
            return Value::Unknown;
        };
        let mut alternatives = Vec::new();
        for element in &items.positional {
            alternatives.extend(self.copy_strings(element));
        }
        Value::Text(alternatives.into())
    }

    fn copy_strings(&mut self, value: &Value) -> Vec<InlineString> {
        let strings = value.get_strings();
        let length = strings
            .iter()
            .map(|string| string.text.len() + size_of_val(string));
        if !self.reserve_string(length.sum()) {
            return Vec::new();
        }
        strings.to_vec()
    }

    /// Returns `template` with each `%s` or `{…}` placeholder unknown.
    pub fn format_template<'a>(&mut self, template: &Value) -> Value<'a> {
        let mut strings = self.copy_strings(template);
        for string in &mut strings {
            let mut text = String::new();
            let mut characters = string.text.chars();
            while let Some(character) = characters.next() {
                match character {
                    '%' => _ = characters.find(|next| next.is_alphabetic() || *next == '%'),
                    '{' => _ = characters.find(|next| *next == '}'),
                    _ => {
                        text.push(character);
                        continue;
                    }
                }
                text.push(UNKNOWN_VALUE);
            }
            string.text = text;
        }
        Value::Text(strings.into())
    }

    /// Records the operations of a call, and returns its value.
    pub fn call_function<'a>(&mut self, behavior: Behavior, arguments: &Items<'a>) -> Value<'a> {
        let first = arguments.get_argument(0, "file");
        let second = arguments.get_argument(1, "dst");
        let directory = arguments.get_option("cwd");
        match behavior {
            Behavior::Access(access) => {
                let start = self.scan.operations.len();
                self.record_files(access, first);
                self.append_text(start..self.scan.operations.len(), second);
            }
            Behavior::DeleteEach => {
                for path in &arguments.positional {
                    self.record_files(InlineAccess::Delete, path);
                }
            }
            Behavior::Open => {
                let mode = arguments.get_argument(1, "mode").get_text();
                return self.open_file(first, mode.unwrap_or("r"));
            }
            Behavior::OpenHandle => self.open_perl_handle(&arguments.positional),
            Behavior::WriteHandle => {
                if let Value::OutputFile(operations) = first {
                    self.append_text(operations.clone(), second);
                }
            }
            Behavior::Copy => {
                self.record_files(InlineAccess::Read, first);
                self.record_files(InlineAccess::Write, second);
            }
            Behavior::Move => {
                self.record_files(InlineAccess::MoveSource, first);
                self.record_files(InlineAccess::Write, second);
            }
            Behavior::Run => {
                self.record_command(arguments.get_argument(0, "args").get_elements(), directory);
            }
            Behavior::RunWords => {
                let words = match arguments.positional.as_slice() {
                    [list] => list.get_elements(),
                    words => words,
                };
                self.record_command(words, arguments.get_option("chdir"));
            }
            Behavior::Spawn => {
                let mut words = first.get_elements().to_vec();
                if let Value::Group(list) = second {
                    words.extend_from_slice(&list.positional);
                }
                if let Value::Group(list) = arguments.get_option("args") {
                    words.extend_from_slice(&list.positional);
                }
                self.record_command(&words, directory);
            }
            Behavior::ChangeDirectory => self.directory = self.resolve_directory(first),
            Behavior::JoinPath => return self.join_path(&arguments.positional),
            Behavior::Identity => return first.clone(),
            Behavior::Format => return self.format_template(first),
            Behavior::Constant(path) => return Value::from_text(path, 0..0),
            Behavior::GetVariable => return get_environment_variable(first.get_text()),
            Behavior::Import => {}
        }
        Value::Unknown
    }

    fn open_file<'a>(&mut self, path: &Value, mode: &str) -> Value<'a> {
        // An encoding or a compression follows a colon.
        let flags: String = mode
            .chars()
            .take(4)
            .take_while(|flag| *flag != ':')
            .collect();
        if !flags.contains(['w', 'x', 'a']) {
            self.record_files(InlineAccess::Read, path);
        }
        let start = self.scan.operations.len();
        if flags.contains('a') {
            self.record_files(InlineAccess::Append, path);
        } else if flags.contains(['w', 'x', '+']) {
            self.record_files(InlineAccess::Write, path);
        }
        Value::OutputFile(start..self.scan.operations.len())
    }

    fn open_perl_handle(&mut self, arguments: &[Value]) {
        let [_, specification, operands @ ..] = arguments else {
            return;
        };
        for InlineString { text, span } in self.copy_strings(specification) {
            let text = text.trim();
            let target = text.trim_matches(['<', '>', '+', '|', ' ']);
            let target = [Value::from_text(target, span)];
            let operands = if operands.is_empty() {
                &target
            } else {
                operands
            };
            if text.starts_with('|') || text.ends_with('|') {
                self.record_command(operands, &Value::Unknown);
                continue;
            }
            let mode = match text.as_bytes() {
                [b'>', b'>', ..] => "a",
                [b'>', ..] => "w",
                [b'+', ..] => "r+",
                _ => "r",
            };
            self.open_file(&operands[0], mode);
        }
    }

    /// Records an `access` of each known path in `paths`, which is a string or a list.
    pub fn record_files(&mut self, access: InlineAccess, paths: &Value) {
        for element in paths.get_elements() {
            for mut path in self.copy_strings(element) {
                let Some(text) = self.resolve_path(&path.text) else {
                    continue;
                };
                path.text = text;
                let text = None;
                self.scan
                    .operations
                    .push(InlineOperation::File { access, path, text });
            }
        }
    }

    /// Adds `content` to the text of the writes among `operations`.
    fn append_text(&mut self, operations: Range<usize>, content: &Value) {
        let Some(content) = content.get_text() else {
            return;
        };
        for index in operations {
            if self.reserve_string(content.len())
                && let InlineOperation::File { access, text, .. } = &mut self.scan.operations[index]
                && matches!(access, InlineAccess::Write | InlineAccess::Append)
            {
                text.get_or_insert_default().push_str(content);
            }
        }
    }

    /// Records a command line if `words` has one element, and otherwise an argument vector.
    pub fn record_command(&mut self, words: &[Value], directory: &Value) {
        let directory = self.resolve_directory(directory);
        let directory_length = directory.as_ref().map_or(0, String::len);
        let Some((program, operands)) = words.split_first() else {
            return;
        };
        for first in self.copy_strings(program) {
            if !self.reserve_string(directory_length) {
                return;
            }
            let directory = directory.clone();
            if operands.is_empty() {
                let script = first;
                self.scan
                    .operations
                    .push(InlineOperation::Script { script, directory });
                continue;
            }
            let mut arguments = vec![first];
            for operand in operands {
                // Each alternative of a loop variable becomes an operand.
                let mut strings = self.copy_strings(operand);
                if strings.is_empty() {
                    let (text, span) = (UNKNOWN_VALUE.into(), arguments[0].span.clone());
                    strings.push(InlineString { text, span });
                }
                arguments.append(&mut strings);
            }
            self.scan.operations.push(InlineOperation::Program {
                arguments,
                directory,
            });
        }
    }

    /// Returns the directory that `value` names, or the current one if `value` is unknown.
    fn resolve_directory(&mut self, value: &Value) -> Option<String> {
        let known_text = value
            .get_text()
            .filter(|text| !text.contains(UNKNOWN_VALUE));
        let resolved = known_text.and_then(|text| self.resolve_path(text));
        resolved.or_else(|| self.resolve_path(".").and(self.directory.clone()))
    }

    /// Applies the last `chdir` to `path`. It returns `None` unless the start of `path` is known.
    fn resolve_path(&mut self, path: &str) -> Option<String> {
        if !self.reserve_string(path.len() + self.directory.as_ref().map_or(0, String::len))
            || path.is_empty()
            || path.starts_with(UNKNOWN_VALUE)
            || path.contains('\n')
            || path.starts_with("/dev/std")
        {
            return None;
        }
        Some(match &self.directory {
            Some(directory) if !is_absolute_path(path) => format!("{directory}/{path}"),
            _ => path.into(),
        })
    }
}

/// Returns the value of the environment variable `name`. Only the home directory is known.
pub(super) fn get_environment_variable<'a>(name: Option<&str>) -> Value<'a> {
    match name {
        Some("HOME" | "USERPROFILE") => Value::from_text("~", 0..0),
        _ => Value::Unknown,
    }
}

fn is_absolute_path(path: &str) -> bool {
    matches!(
        path.as_bytes(),
        [b'/', ..] | [b'~'] | [b'~', b'/', ..] | [_, b':', b'/' | b'\\', ..]
    )
}
