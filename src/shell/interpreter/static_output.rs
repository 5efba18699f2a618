//! The output of the few programs for which the line determines it.
//!
//! These programs are named here, and not in the table of specifications, because each computes
//! its output in a way of its own.

use std::rc::Rc;

use super::{Frame, Interpreter};
use crate::shell::analysis::{Argument, FileWrite, Invocation, InvocationId, Stream};
use crate::shell::programs::{FileOperands, OptionRole, Traits};
use crate::shell::syntax::{ExpansionStatus, MappedString, decode_escape_sequence};
use crate::system::Repository;

impl Interpreter<'_> {
    /// Writes the output of the invocation `id`, which wraps no other, and records what `tee` writes.
    pub(super) fn write_program_output(&mut self, frame: &Frame, id: InvocationId) {
        if self.analysis[id].call.get_file_operands() == FileOperands::Tee {
            self.record_tee_writes(frame, id);
            self.write_output(frame.input.clone());
        } else if self.output.is_some() {
            let output = self.evaluate_static_output(frame, id);
            self.write_output(output);
        }
    }

    fn record_tee_writes(&mut self, frame: &Frame, id: InvocationId) {
        let invocation = &self.analysis[id];
        let (is_append, directory) = (
            invocation.call.has_role(OptionRole::Append),
            invocation.directory.clone(),
        );
        for target in get_operands(invocation) {
            let write = FileWrite {
                invocation: id,
                is_append,
                content: frame.input.clone(),
            };
            self.record_write(frame, &directory, &target, write);
        }
    }

    fn evaluate_static_output(&mut self, frame: &Frame, id: InvocationId) -> Stream {
        let invocation = &self.analysis[id];
        let call = &invocation.call;
        let arguments = &invocation.arguments[1..];
        match call.program.as_str() {
            "echo" => evaluate_echo(arguments),
            "printf" => {
                let arguments = arguments.to_vec();
                self.evaluate_printf(&arguments)
            }
            "cat" => self.evaluate_cat(frame, &get_operands(invocation)),
            "sort" | "uniq" | "head" | "tail"
                if call.operands.is_empty() && matches!(frame.input, Stream::FoundPaths(_)) =>
            {
                frame.input.clone()
            }
            _ if call.get_file_operands() == FileOperands::Find => Stream::FoundPaths(id),
            _ if call.has_trait(Traits::TEXT_FILTER) => Stream::Edited,
            _ => match self.evaluate_path_program(id) {
                Some(mut path) => {
                    path.push_separator("\n");
                    Stream::Generated(Rc::new(path))
                }
                None => Stream::Unknown,
            },
        }
    }

    pub(super) fn evaluate_cat(&mut self, frame: &Frame, files: &[Argument]) -> Stream {
        let mut read = |file: &Argument| match file.as_str() {
            "-" => frame.input.clone(),
            _ => self.read_file(frame, file),
        };
        match files {
            [] => frame.input.clone(),
            [file] => read(file),
            _ => {
                let streams: Vec<_> = files.iter().map(read).collect();
                self.concatenate_streams(&streams)
            }
        }
    }

    /// Returns the path that a program such as `pwd` or `dirname` prints.
    fn evaluate_path_program(&self, id: InvocationId) -> Option<MappedString> {
        let invocation = &self.analysis[id];
        let create_path = |path: &str, spelling: &str| {
            MappedString::new_expansion(
                path,
                spelling,
                ExpansionStatus::External,
                invocation.origin_span.start,
            )
        };
        let call = &invocation.call;
        let arguments = &invocation.arguments[1..];
        match call.program.as_str() {
            "pwd" if invocation.kind.is_local() => {
                Some(create_path(invocation.directory.as_str(), "$(pwd)"))
            }
            "mktemp" => {
                let is_path_template =
                    |word: &&Argument| word.as_str().contains("XXX") && word.as_str().contains('/');
                Some(match arguments.iter().find(is_path_template) {
                    Some(template) => template.value.clone(),
                    None => {
                        let directory = call
                            .get_option_value("tmpdir")
                            .or(call.get_option_value("p"))
                            .unwrap_or("/tmp");
                        create_path(&format!("{directory}/tmp.{}", id.0), "$(mktemp)")
                    }
                })
            }
            "git" if call.has_subcommands(&["rev-parse"]) && call.has_option("show-toplevel") => {
                let repository =
                    Repository::discover(self.environment.file_system, &invocation.directory)?;
                Some(create_path(
                    repository.root.as_str(),
                    "$(git rev-parse --show-toplevel)",
                ))
            }
            program @ ("dirname" | "basename" | "realpath") => {
                let operands = get_operands(invocation);
                let path = operands
                    .first()
                    .filter(|path| path.is_known() && path.found_by.is_none())?;
                let text = path.as_str().trim_end_matches('/');
                let name_start = text.rfind('/').map_or(0, |slash| slash + 1);
                Some(match program {
                    "realpath" => {
                        let spelling = format!("$(realpath {})", path.get_unexpanded_text());
                        create_path(invocation.directory.join(path.as_str()).as_str(), &spelling)
                    }
                    "dirname" if name_start == 0 => {
                        MappedString::new_generated(".", invocation.origin_span.start)
                    }
                    "dirname" => path.value.slice(0..name_start.max(2) - 1),
                    _ => {
                        let suffix = operands.get(1).map_or("", Argument::as_str);
                        let name = &text[name_start..];
                        path.value.slice(
                            name_start
                                ..name_start + name.strip_suffix(suffix).unwrap_or(name).len(),
                        )
                    }
                })
            }
            _ => None,
        }
    }

    /// Returns the output of `printf ARGUMENTS`.
    pub(super) fn evaluate_printf(&mut self, arguments: &[Argument]) -> Stream {
        let separator_count = arguments
            .iter()
            .take_while(|argument| argument.as_str() == "--")
            .count();
        let Some((template, values)) = arguments[separator_count..].split_first() else {
            return Stream::Edited;
        };
        // bash rejects a format that is spelled like an option, and zsh prints it.
        let name = template.as_str().trim_start_matches('-');
        if separator_count == 0
            && name.len() < template.as_str().len()
            && name.bytes().all(|byte| byte.is_ascii_alphabetic())
        {
            return Stream::Edited;
        }
        let mut text = MappedString::default();
        let mut remaining_values = values.iter();
        loop {
            let remaining_count = remaining_values.len();
            append_formatted(&mut text, &template.value, Some(&mut remaining_values));
            let is_finished =
                remaining_values.len() == 0 || remaining_values.len() == remaining_count;
            if is_finished || !self.charge_bytes(template.value.get_allocation_size()) {
                return create_text_stream(text, values);
            }
        }
    }
}

fn get_operands(invocation: &Invocation) -> Vec<Argument> {
    let operands = invocation.call.operands.iter();
    operands
        .map(|operand| invocation.arguments[operand.word_index].clone())
        .collect()
}

fn create_text_stream(text: MappedString, words: &[Argument]) -> Stream {
    if words
        .iter()
        .any(|word| word.wildcard.is_some() || word.found_by.is_some())
    {
        return Stream::Words(Rc::new(text), words.into());
    }
    Stream::Text(Rc::new(text))
}

fn evaluate_echo(arguments: &[Argument]) -> Stream {
    let is_option = |argument: &&Argument| {
        let letters = argument.as_str().strip_prefix('-').unwrap_or_default();
        !letters.is_empty() && letters.trim_matches(['n', 'e', 'E']).is_empty()
    };
    let (options, words) = arguments.split_at(arguments.iter().take_while(is_option).count());
    let has_option = |letter| {
        options
            .iter()
            .any(|option| option.as_str().contains(letter))
    };
    let mut text = MappedString::join(words.iter().map(|word| &word.value));
    if has_option('e') {
        let template = std::mem::take(&mut text);
        append_formatted(&mut text, &template, None);
    }
    if !has_option('n') {
        text.push_separator("\n");
    }
    create_text_stream(text, words)
}

/// Appends `template` with its backslash escapes decoded and, given `values`, its `%s` and the like replaced.
fn append_formatted(
    text: &mut MappedString,
    template: &MappedString,
    mut values: Option<&mut std::slice::Iter<Argument>>,
) {
    let mut offset = 0;
    while let Some(distance) = template.as_str()[offset..].find(['\\', '%']) {
        let marker_offset = offset + distance;
        text.append_range(template, offset..marker_offset);
        offset = marker_offset + 1;
        let (marker, rest) = template.as_str()[marker_offset..].split_at(1);
        let width_length = rest
            .bytes()
            .take_while(|byte| matches!(byte, b'0'..=b'9' | b'-' | b'.'))
            .count();
        if marker == "\\"
            && let Some((character, length)) = decode_escape_sequence(rest)
        {
            text.push_generated(
                character.encode_utf8(&mut [0; 4]),
                template.get_origin(marker_offset),
            );
            offset += length;
        } else if marker == "%"
            && rest[width_length..].starts_with(['s', 'b', 'd', 'q'])
            && let Some(values) = &mut values
        {
            if let Some(value) = values.next() {
                text.append(&value.value);
            }
            offset += width_length + 1;
        } else {
            text.append_range(template, marker_offset..offset);
            offset += usize::from(values.is_some() && marker == "%" && rest.starts_with('%'));
        }
    }
    text.append_range(template, offset..template.len());
}
