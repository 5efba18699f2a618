//! Interprets PowerShell's cmdlets: their paths, their pipeline input, and their output.

use std::rc::Rc;

use super::input_arguments::split_input;
use super::{Frame, Interpreter, Outcome};
use crate::base::Dialect;
use crate::shell::analysis::{Argument, InvocationId, ScriptKind, Stream};
use crate::shell::programs::{
    FileOperands, OptionRole, ProgramCall, Traits, UNKNOWN_VALUE, parse_call, parse_cmdlet_call,
};
use crate::shell::syntax::ast::CommandId;
use crate::shell::syntax::{ARRAY_SEPARATOR, ExpansionStatus, MappedString};

const PATH_SEPARATORS: [char; 2] = ['/', '\\'];

impl Interpreter<'_> {
    /// Parses `arguments` as a program's or, in PowerShell, a cmdlet's. For a cmdlet, it adds the
    /// paths from the pipeline, and rewrites each path to what the cmdlet makes of it.
    pub(super) fn bind_arguments(
        &mut self,
        frame: &Frame,
        command: CommandId,
        arguments: &mut Vec<Argument>,
    ) -> ProgramCall {
        let is_wrapped = |parent| self.analysis[parent].command == frame.get_reference(command);
        if frame.dialect != Dialect::PowerShell || frame.parent.is_some_and(is_wrapped) {
            return parse_call(arguments);
        }
        let Some(call) = parse_cmdlet_call(arguments) else {
            return parse_call(arguments);
        };
        let origin = arguments[0].value.get_origin(0);
        if !arguments[0].as_str().contains('-') {
            let alias = arguments[0].as_str();
            arguments[0].value = MappedString::new_expansion(
                &call.program,
                alias,
                ExpansionStatus::External,
                origin,
            );
        }
        if call.get_file_operands() != FileOperands::None
            || call.program.ends_with("-location")
            || call.program == "get-item"
        {
            for operand in &call.operands {
                self.expand_provider_path(
                    &mut arguments[operand.word_index],
                    !call.has_option("literalpath"),
                );
            }
        }
        add_pipeline_paths(&frame.input, &call, arguments, origin);
        if call.get_file_operands() == FileOperands::Find {
            convert_wildcard_to_filter(&call, arguments, origin);
        }
        let joined_path = join_item_name(&call, arguments);
        let mut call = parse_cmdlet_call(arguments).unwrap_or(call);
        if joined_path && call.program == "new-item" {
            call.operands.drain(..call.operands.len().saturating_sub(1));
        }
        call
    }

    /// Expands a leading `~` and marks wildcards. A cmdlet does both, even to quoted text.
    fn expand_provider_path(&mut self, path: &mut Argument, allows_wildcards: bool) {
        if path.as_str().split(PATH_SEPARATORS).next() == Some("~")
            && let Some(home) = self.get_variable("HOME", path.value.get_origin(0))
            && let Some(home) = home.first()
        {
            let mut value = MappedString::new_expansion(
                home.as_str(),
                "~",
                ExpansionStatus::External,
                path.value.get_origin(0),
            );
            value.append_range(&path.value, 1..path.value.len());
            path.value = value;
        }
        path.wildcard = None;
        if allows_wildcards && path.as_str().contains(['*', '?', '[']) {
            path.wildcard = Some(path.as_str().replace('\\', "/"));
        }
    }

    /// Interprets the invocation `id` if it is a cmdlet that changes the location, runs a command,
    /// or has known output.
    pub(super) fn run_cmdlet(
        &mut self,
        frame: &Frame,
        command: CommandId,
        id: InvocationId,
    ) -> Option<Outcome> {
        let invocation = &self.analysis[id];
        let call = &invocation.call;
        if !call.has_trait(Traits::POWERSHELL) || call.is_dry_run() {
            return None;
        }
        let get_values = |name: &str| -> Vec<Argument> {
            let values = call
                .find_options(name)
                .filter_map(|option| option.value.as_ref());
            values
                .map(|value| invocation.arguments[value.word_index].clone())
                .collect()
        };
        let operands: Vec<_> = call
            .operands
            .iter()
            .map(|operand| invocation.arguments[operand.word_index].clone())
            .collect();
        match call.program.as_str() {
            "set-location" => self.run_cd(frame, &operands),
            "push-location" => self.run_pushd(frame, &operands),
            "pop-location" => self.run_popd(),
            "get-location" => {
                let path = MappedString::new_expansion(
                    invocation.directory.as_str(),
                    "$PWD",
                    ExpansionStatus::External,
                    invocation.origin_span.start,
                );
                self.write_output(Stream::Generated(Rc::new(path)));
            }
            "write-output" => self.write_output(Stream::Text(join_lines(
                &[get_values("inputobject"), operands].concat(),
            ))),
            "get-item" => self.write_output(Stream::Words(join_lines(&operands), operands.into())),
            "sort-object" | "select-object" if frame.input.has_paths() => {
                self.write_output(frame.input.clone());
            }
            "where-object" if frame.input.has_paths() => {
                self.write_output(self.select_unknown_subset(&frame.input));
            }
            "get-content" => {
                let content = self.evaluate_cat(frame, &operands);
                self.write_output(content);
            }
            "invoke-expression" => {
                let script = get_values("command").pop().map(|script| script.value);
                let script = script.or_else(|| frame.input.get_text().cloned())?;
                return Some(self.run_nested_text(frame, command, id, script));
            }
            "start-process" => {
                let words = [get_values("filepath"), get_values("argumentlist")].concat();
                let script = MappedString::join(words.iter().map(|word| &word.value));
                let directory = invocation.directory.clone();
                return Some(self.run_in_subshell(|interpreter| {
                    interpreter.state.set_directory(directory);
                    interpreter.run_nested_text(frame, command, id, script)
                }));
            }
            "set-content" | "add-content" | "new-item" if !call.has_role(OptionRole::NoContent) => {
                let values = get_values("value");
                let input = match &frame.input {
                    _ if !values.is_empty() => Stream::Text(join_lines(&values)),
                    input if input.is_edit() => input.clone(),
                    _ => Stream::Edited,
                };
                self.analysis.invocations[id.0].input = input.clone();
                self.discard_output(|interpreter| {
                    interpreter.write_program_output(
                        &Frame {
                            input,
                            ..frame.clone()
                        },
                        id,
                    )
                });
            }
            _ => return None,
        }
        Some(Outcome::Success)
    }

    /// Returns the paths of `input` that a test of unknown result selects. As with `find -mtime`, a
    /// listing without a name filter becomes one file of unknown name in each of its directories.
    fn select_unknown_subset(&self, input: &Stream) -> Stream {
        let Stream::FoundPaths(id) = *input else {
            return input.clone();
        };
        let listing = &self.analysis[id];
        if listing.call.has_option("filter") || listing.call.has_option("include") {
            return input.clone();
        }
        let operands = listing.call.operands.iter();
        let mut paths: Vec<_> = operands
            .map(|operand| listing.arguments[operand.word_index].value.clone())
            .collect();
        if paths.is_empty() {
            paths.push(MappedString::new_generated(".", listing.origin_span.start));
        }
        let mut words = Vec::new();
        for mut path in paths {
            path.push_separator("/");
            path.push_separator(&UNKNOWN_VALUE.to_string());
            words.push(Argument::from(path));
        }
        Stream::Words(join_lines(&words), words.into())
    }

    fn run_nested_text(
        &mut self,
        frame: &Frame,
        command: CommandId,
        id: InvocationId,
        script: MappedString,
    ) -> Outcome {
        let frame = Frame {
            parent: Some(id),
            input: Stream::Unknown,
            ..frame.descend()
        };
        self.run_script(&frame, command, script, ScriptKind::Shell)
    }
}

fn create_argument(text: &str, origin: usize) -> Argument {
    MappedString::new_generated(text, origin).into()
}

fn join_lines(values: &[Argument]) -> Rc<MappedString> {
    let mut text = MappedString::default();
    for value in values {
        text.append(&value.value);
        text.push_separator("\n");
    }
    Rc::new(text)
}

/// Appends the items of `input` as `-Path`, if `call` takes its paths from the pipeline.
fn add_pipeline_paths(
    input: &Stream,
    call: &ProgramCall,
    arguments: &mut Vec<Argument>,
    origin: usize,
) {
    let takes_paths = match call.get_file_operands() {
        FileOperands::Delete => true,
        FileOperands::Read | FileOperands::Copy | FileOperands::Move => input.has_paths(),
        _ => false,
    };
    if !takes_paths || call.has_option("path") || call.has_option("literalpath") {
        return;
    }
    for (index, item) in split_input(input, "\n", origin)
        .into_iter()
        .flatten()
        .enumerate()
    {
        arguments.push(create_argument(
            if index == 0 { "-Path" } else { ARRAY_SEPARATOR },
            origin,
        ));
        arguments.push(item);
    }
}

/// Rewrites the only path `DIRECTORY/PATTERN` of a listing to `DIRECTORY -Filter PATTERN`.
fn convert_wildcard_to_filter(call: &ProgramCall, arguments: &mut Vec<Argument>, origin: usize) {
    let [operand] = call.operands.as_slice() else {
        return;
    };
    let path = &mut arguments[operand.word_index];
    let name_start = path
        .as_str()
        .rfind(PATH_SEPARATORS)
        .map_or(0, |index| index + 1);
    let name = path.value.slice(name_start..path.value.len());
    if path.wildcard.is_none() || !name.as_str().contains(['*', '?']) {
        return;
    }
    path.value = path.value.slice(0..name_start);
    path.value.push_separator(".");
    path.wildcard =
        Some(path.as_str().replace('\\', "/")).filter(|directory| directory.contains(['*', '?']));
    if name.as_str() != "*" {
        arguments.extend([create_argument("-Filter", origin), name.into()]);
    }
}

/// Prefixes `-Name` with the directory that it is in: the path of `New-Item`, or the parent of the
/// path of `Rename-Item`. Returns whether `call` has both.
fn join_item_name(call: &ProgramCall, arguments: &mut [Argument]) -> bool {
    let [path, name] = call.operands.as_slice() else {
        return false;
    };
    let mut joined = arguments[path.word_index].value.clone();
    if call.program == "new-item" && call.has_option("name") {
        joined.push_separator("/");
    } else if call.has_option("newname") && !name.text.contains(PATH_SEPARATORS) {
        joined = joined.slice(
            0..joined
                .as_str()
                .rfind(PATH_SEPARATORS)
                .map_or(0, |index| index + 1),
        );
    } else {
        return false;
    }
    joined.append(&arguments[name.word_index].value);
    arguments[name.word_index].value = joined;
    true
}
