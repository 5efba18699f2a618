//! The builtins that change the shell's state. They are named here, and not in the table of
//! specifications, because they are part of the shell's language.

use super::expansion::DECLARATION_BUILTINS;
use super::input_arguments::split_input;
use super::state::{DirectorySet, MAX_POSSIBLE_VALUE_COUNT, ShellOptions, Value};
use super::{Frame, Interpreter, Outcome};
use crate::base::EvaluationError;
use crate::shell::analysis::{Argument, InvocationId};
use crate::shell::syntax::parse_assignment_prefix;

/// The longest working directory, in bytes. It keeps a line of many `cd NAME` linear.
const MAX_DIRECTORY_LENGTH: usize = 1024;

/// The letter and the name of each option of `set` that the analysis follows.
const SHELL_OPTIONS: [(Option<char>, &str, ShellOptions); 4] = [
    (Some('e'), "errexit", ShellOptions::EXIT_ON_ERROR),
    (Some('u'), "nounset", ShellOptions::NO_UNSET),
    (Some('a'), "allexport", ShellOptions::EXPORT_ALL),
    (None, "pipefail", ShellOptions::PIPE_FAILURE),
];

/// The programs that prepare a later command and that nobody uses as a test, with their subcommands.
/// What follows them after `&&` is assumed to run, so `mkdir x && cd x` leaves one possible directory.
const PREPARATIONS: [(&str, &[&str]); 16] = [
    ("mkdir", &[]),
    ("mktemp", &[]),
    ("touch", &[]),
    ("rm", &[]),
    ("cp", &[]),
    ("mv", &[]),
    ("ln", &[]),
    ("chmod", &[]),
    ("cat", &[]),
    ("echo", &[]),
    ("printf", &[]),
    ("pwd", &[]),
    ("git", &["clone"]),
    ("git", &["init"]),
    ("git", &["worktree"]),
    ("git", &["rev-parse"]),
];

type Builtin = fn(&mut Interpreter, &Frame, &[Argument]);

impl Interpreter<'_> {
    /// Interprets the invocation `id` if it is a builtin that prints nothing.
    pub(super) fn run_builtin(&mut self, frame: &Frame, id: InvocationId) -> Option<Outcome> {
        let (program, arguments) = self.analysis[id].arguments.split_first()?;
        let mut outcome = Outcome::Success;
        let run: Builtin = match program.as_str() {
            ":" | "true" => return Some(Outcome::Success),
            "exit" => return Some(Outcome::Exit),
            "false" | "break" | "continue" | "return" => return Some(Outcome::Unknown),
            "[" | "test" => {
                outcome = Outcome::Unknown;
                |interpreter, _, arguments| interpreter.guard_tested_variables(arguments)
            }
            "cd" => |interpreter, frame, arguments| interpreter.run_cd(frame, arguments),
            "pushd" => |interpreter, frame, arguments| interpreter.run_pushd(frame, arguments),
            "popd" => |interpreter, _, _| interpreter.run_popd(),
            "set" => |interpreter, _, arguments| interpreter.run_set(arguments),
            "shift" => |interpreter, _, arguments| interpreter.run_shift(arguments),
            "unset" => |interpreter, _, arguments| interpreter.run_unset(arguments),
            "let" => {
                outcome = Outcome::Unknown;
                |interpreter, _, arguments| {
                    for expression in arguments {
                        interpreter.assign_arithmetic_targets(expression.as_str());
                    }
                }
            }
            "printf"
                if arguments
                    .first()
                    .is_some_and(|first| first.as_str() == "-v") =>
            {
                |interpreter, _, arguments| interpreter.run_printf_assignment(&arguments[1..])
            }
            "read" | "mapfile" | "readarray" | "getopts" => {
                outcome = Outcome::Unknown;
                |interpreter, frame, arguments| interpreter.run_read(frame, arguments)
            }
            name if DECLARATION_BUILTINS.contains(&name) => {
                let (is_export, arguments) = (name == "export", arguments.to_vec());
                self.run_declaration(&arguments, is_export);
                return Some(outcome);
            }
            _ => return None,
        };
        let arguments = arguments.to_vec();
        run(self, frame, &arguments);
        Some(outcome)
    }

    /// Returns whether all invocations from `first_index` on are assumed to succeed.
    pub(super) fn is_assumed_to_succeed_since(&self, first_index: usize) -> bool {
        self.analysis.invocations[first_index..]
            .iter()
            .all(|invocation| {
                let call = &invocation.call;
                PREPARATIONS.iter().any(|(program, subcommands)| {
                    call.program == *program && call.has_subcommands(subcommands)
                })
            })
    }

    pub(super) fn run_cd(&mut self, frame: &Frame, arguments: &[Argument]) {
        let targets = match iter_operands(arguments).next() {
            Some(operand) if operand.as_str() == "-" => {
                self.state.context.previous_directories.clone()
            }
            Some(operand) => self.resolve_directory(frame, operand),
            None => {
                let home = self.get_variable("HOME", 0);
                home.and_then(|home| self.resolve_directory(frame, home.first()?))
            }
        };
        self.change_directory(targets);
    }

    pub(super) fn run_pushd(&mut self, frame: &Frame, arguments: &[Argument]) {
        let targets = match iter_operands(arguments).next() {
            Some(operand) => self.resolve_directory(frame, operand),
            None => self.state.pop_directory(),
        };
        self.state.push_directory();
        self.change_directory(targets);
    }

    pub(super) fn run_popd(&mut self) {
        let targets = self.state.pop_directory();
        self.change_directory(targets);
    }

    /// Changes to `targets`. If they are unknown, the last known directories stand in.
    fn change_directory(&mut self, targets: Option<DirectorySet>) {
        let context = &mut self.state.context;
        context.previous_directories = Some(context.directories.clone());
        if let Some(targets) = targets {
            context.directories = targets;
        }
    }

    fn resolve_directory(&mut self, frame: &Frame, operand: &Argument) -> Option<DirectorySet> {
        if !operand.is_known() || operand.found_by.is_some() {
            return None;
        }

        let matches = self.find_wildcard_matches(frame, operand);
        let names = matches.as_deref().unwrap_or(std::slice::from_ref(operand));
        let names = names.iter().take(MAX_POSSIBLE_VALUE_COUNT + 1);
        let targets: DirectorySet = names
            .map(|name| frame.join_path(self.state.get_directory(), name.as_str()))
            .collect();
        if targets
            .iter()
            .any(|target| target.as_str().len() > MAX_DIRECTORY_LENGTH)
        {
            self.record_error(EvaluationError::LimitExceeded {
                subject: "the command's working directory",
                limit: MAX_DIRECTORY_LENGTH,
                unit: "bytes",
            });
            return None;
        }
        Some(targets)
    }

    fn run_set(&mut self, arguments: &[Argument]) {
        let option_count = self.apply_shell_options(arguments);
        let parameters = &arguments[option_count..];
        match parameters.first().map(Argument::as_str) {
            Some("--") => self.set_positional_parameters(Some(&parameters[1..])),
            Some(_) => self.set_positional_parameters(Some(parameters)),
            None => {}
        }
    }

    /// Applies the options of `set` or of a shell that start `arguments`, and returns their count.
    pub(super) fn apply_shell_options(&mut self, arguments: &[Argument]) -> usize {
        let mut index = 0;
        while let Some(word) = arguments.get(index).map(Argument::as_str)
            && word != "--"
            && let Some(letters) = word.strip_prefix(['-', '+'])
        {
            index += 1;
            if letters.starts_with('-') {
                continue;
            }
            let name = arguments
                .get(index)
                .filter(|_| letters.contains('o'))
                .map(Argument::as_str);
            index += usize::from(name.is_some());
            for (letter, option_name, option) in SHELL_OPTIONS {
                if letter.is_some_and(|letter| letters.contains(letter))
                    || name == Some(option_name)
                {
                    self.state
                        .context
                        .options
                        .set(option, word.starts_with('-'));
                }
            }
        }
        index
    }

    fn run_shift(&mut self, arguments: &[Argument]) {
        let count = arguments
            .first()
            .map_or(Some(1), |count| count.as_str().parse::<usize>().ok());
        let parameters = self
            .get_positional_parameters()
            .filter(|parameters| self.charge_value(parameters));
        let remaining = parameters
            .as_ref()
            .zip(count)
            .map(|(parameters, count)| parameters.get(count..).unwrap_or(parameters));
        self.set_positional_parameters(remaining);
    }

    fn run_unset(&mut self, arguments: &[Argument]) {
        for name in iter_operands(arguments) {
            self.state
                .assign_variable(name.as_str(), Value::default(), false);
        }
    }

    fn run_printf_assignment(&mut self, arguments: &[Argument]) {
        let Some((name, arguments)) = arguments.split_first() else {
            return;
        };
        match self.evaluate_printf(arguments).get_text() {
            Some(text) => {
                self.state
                    .assign_variable(name.as_str(), [text.clone().into()].into(), false)
            }
            None => self.assign_unknown_value(name.as_str()),
        }
    }

    /// Makes the named variables unknown. A single one gets each known line of the input as a possible value.
    fn run_read(&mut self, frame: &Frame, arguments: &[Argument]) {
        for name in iter_operands(arguments) {
            self.assign_unknown_value(name.as_str());
        }
        let mut names = iter_operands(arguments).filter(|name| !name.value.is_empty());
        let has_array_option = arguments
            .iter()
            .any(|word| word.as_str().starts_with('-') && word.as_str().contains(['a', 't']));
        if let (Some(name), None, false) = (names.next(), names.next(), has_array_option)
            && self.charge_bytes(frame.input.get_text().map_or(0, |text| text.len()))
            && let Some(lines) = split_input(&frame.input, "\n\0", 0)
            && (1..=MAX_POSSIBLE_VALUE_COUNT).contains(&lines.len())
        {
            let values = lines.into_iter().map(|line| Some([line].into()));
            self.state
                .assign_alternatives(name.as_str(), values.collect(), false);
        }
    }

    /// Interprets `export`, `local` and the like. Inside a function, all but `export` declare a local variable.
    fn run_declaration(&mut self, arguments: &[Argument], is_export: bool) {
        let has_option = |letter| {
            arguments
                .iter()
                .any(|word| word.as_str().starts_with('-') && word.as_str().contains(letter))
        };
        if has_option('f') {
            return;
        }
        let (is_exported, is_local) =
            (is_export || has_option('x'), !is_export && !has_option('g'));
        // The elements of an array are the arguments that come from one word.
        let is_same_array = |first: &Argument, next: &Argument| {
            first.word_index == next.word_index && parse_assignment_prefix(next.as_str()).is_none()
        };
        for elements in arguments.chunk_by(is_same_array) {
            let first = &elements[0];
            if !first.is_known() && parse_assignment_prefix(first.as_str()).is_none() {
                self.state.context.options |= ShellOptions::HAS_UNKNOWN_VARIABLES;
                continue;
            }
            let assignment = parse_assignment_prefix(first.as_str());
            let name = assignment.map_or(first.as_str(), |(name, _)| name);
            if is_local && let Some(scope) = self.shadowed_variables.last_mut() {
                scope.push((name.into(), self.state.get_binding(name).cloned()));
            }
            if let Some((_, value_offset)) = assignment {
                let mut value = elements.to_vec();
                value[0].value = first.value.slice(value_offset..first.value.len());
                value[0].wildcard = first
                    .wildcard
                    .as_ref()
                    .and_then(|pattern| Some(pattern.split_once('=')?.1.into()));
                self.state.assign_variable(name, value.into(), is_exported);
            } else if is_exported && let Some(binding) = self.state.get_binding(name) {
                self.state
                    .assign_alternatives(name, binding.values.clone(), true);
            }
        }
    }
}

/// Iterates over the arguments that are no options. `-` is an operand.
fn iter_operands(arguments: &[Argument]) -> impl Iterator<Item = &Argument> {
    arguments
        .iter()
        .filter(|argument| argument.as_str() == "-" || !argument.as_str().starts_with('-'))
}
