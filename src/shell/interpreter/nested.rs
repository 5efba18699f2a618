//! Interprets what a program runs: the command that it wraps, or the script that it is given.

use std::ops::Range;

use super::command::CallRequest;
use super::expansion::join_arguments;
use super::state::ShellOptions;
use super::{Frame, Interpreter, Outcome};
use crate::shell::analysis::{Argument, InvocationId, InvocationKind, ScriptKind, Stream};
use crate::shell::programs::{NestedCommand, NestedTarget, Traits, UNKNOWN_VALUE};
use crate::shell::syntax::ast::CommandId;
use crate::shell::syntax::{MappedString, parse_assignment_prefix};

/// An invocation that runs something else.
#[derive(Clone, Copy)]
pub(super) struct Launcher<'a> {
    /// The frame of what it runs.
    pub frame: &'a Frame,
    /// The command that it comes from.
    pub command: CommandId,
    /// The invocation.
    pub id: InvocationId,
}

impl Interpreter<'_> {
    /// Interprets everything that the invocation `id` runs. Returns an outcome if that also
    /// accounts for the invocation's output, as it does for a wrapper.
    pub(super) fn run_nested_commands(
        &mut self,
        frame: &Frame,
        command: CommandId,
        id: InvocationId,
    ) -> Option<Outcome> {
        let mut outcome = None;
        for nested in self.analysis[id].call.nested_commands.clone() {
            let nested_frame = Frame {
                kind: frame.kind.max(nested.kind),
                is_in_container: frame.is_in_container || nested.kind == InvocationKind::Container,
                parent: Some(id),
                ..frame.descend()
            };
            self.budget.charge_command();
            if !self.can_enter(&nested_frame) {
                break;
            }
            let launcher = Launcher {
                frame: &nested_frame,
                command,
                id,
            };
            let is_forwarded = nested.kind.is_local()
                && match nested.target {
                    NestedTarget::Arguments { .. } | NestedTarget::Script { .. } => true,
                    NestedTarget::StandardInputScript { .. } => frame.input.get_text().is_some(),
                    _ => false,
                };
            if is_forwarded {
                outcome = Some(self.run_nested_command(launcher, &nested));
            } else {
                self.discard_output(|interpreter| {
                    interpreter.run_nested_command(launcher, &nested);
                });
            }
        }
        outcome
    }

    fn run_nested_command(&mut self, launcher: Launcher, nested: &NestedCommand) -> Outcome {
        let invocation = &self.analysis[launcher.id];
        let call = &invocation.call;
        let assignments: Vec<Argument> = call
            .get_assignments()
            .map(|operand| invocation.arguments[operand.word_index].clone())
            .collect();
        let keeps_environment =
            assignments.is_empty() && invocation.directory == invocation.start_directory;
        // `command cd`, `builtin cd` and `time cd` act on the current shell, as `eval` does.
        if call.has_trait(Traits::CURRENT_SHELL) || call.is_direct_wrapper() && keeps_environment {
            return self.run_target(launcher, nested, assignments);
        }
        let directory = invocation.directory.clone();
        self.run_in_subshell(|interpreter| {
            interpreter.state.set_directory(directory);
            for assignment in &assignments {
                if let Some((name, offset)) = parse_assignment_prefix(assignment.as_str()) {
                    let value = assignment.value.slice(offset..assignment.value.len());
                    interpreter
                        .state
                        .assign_variable(name, [value.into()].into(), true);
                }
            }
            interpreter.run_target(launcher, nested, assignments)
        })
    }

    fn run_target(
        &mut self,
        launcher: Launcher,
        nested: &NestedCommand,
        assignments: Vec<Argument>,
    ) -> Outcome {
        let frame = launcher.frame;
        match &nested.target {
            NestedTarget::Arguments { program, words } => {
                let mut outcome = Outcome::Unknown;
                let mut all_assignments = self.analysis[launcher.id].assignments.clone();
                all_assignments.extend(assignments);
                let wrapped_frame = self.get_wrapped_frame(launcher);
                for mut arguments in self.build_wrapped_arguments(frame, launcher.id, words.clone())
                {
                    if let Some(program) = program {
                        let word = &self.analysis[launcher.id].arguments[program.word_index].value;
                        arguments.insert(0, word.slice(program.offset..word.len()).into());
                    }
                    self.charge_value(&arguments);
                    self.charge_value(&all_assignments);
                    let request = CallRequest {
                        command: launcher.command,
                        arguments,
                        assignments: all_assignments.clone(),
                    };
                    outcome = self.run_call(&wrapped_frame, request);
                }
                return outcome;
            }
            NestedTarget::Script {
                words,
                offset,
                parameters,
                dialect,
            } => {
                let frame = Frame {
                    dialect: *dialect,
                    ..frame.clone()
                };
                let is_login = nested.kind == InvocationKind::Remote;
                return self.run_script_words(
                    Launcher {
                        frame: &frame,
                        ..launcher
                    },
                    words,
                    *offset,
                    parameters,
                    is_login,
                );
            }
            NestedTarget::StandardInputScript {
                parameters,
                dialect,
            } => {
                if let Some(text) = frame.input.get_text() {
                    let kind = if nested.kind == InvocationKind::Remote {
                        ScriptKind::Login
                    } else {
                        ScriptKind::Shell
                    };
                    let parameters =
                        self.analysis[launcher.id].arguments[parameters.clone()].to_vec();
                    let frame = Frame {
                        dialect: *dialect,
                        input: Stream::Unknown,
                        ..frame.clone()
                    };
                    self.run_shell(
                        Launcher {
                            frame: &frame,
                            ..launcher
                        },
                        text.clone(),
                        kind,
                        None,
                        &parameters,
                    );
                } else if let Stream::File(file) = &frame.input {
                    self.run_input_file(launcher, file, parameters.clone(), *dialect);
                }
            }
            NestedTarget::ScriptFile { words, dialect } => {
                self.run_script_file(launcher, words.clone(), *dialect);
            }
            NestedTarget::InlineProgram { language, parts } => {
                self.run_inline_arguments(launcher, *language, parts)
            }
            NestedTarget::StandardInputProgram { language } => {
                if let Some(text) = frame.input.get_text() {
                    self.run_inline_program(launcher, *language, text);
                }
            }
            NestedTarget::Task { .. } => self.run_task(launcher, &nested.target),
        }
        Outcome::Unknown
    }

    /// Returns the frame of a wrapped command. It does not get the input that `xargs` consumes.
    fn get_wrapped_frame(&self, launcher: Launcher) -> Frame {
        let mut frame = launcher.frame.clone();
        if self.analysis[launcher.id]
            .call
            .has_trait(Traits::INPUT_ARGUMENTS)
        {
            frame.input = Stream::Unknown;
        }
        frame
    }

    /// Interprets the script in the launcher's `words`, from `offset` in the first.
    fn run_script_words(
        &mut self,
        launcher: Launcher,
        words: &Range<usize>,
        offset: usize,
        parameters: &Range<usize>,
        is_login: bool,
    ) -> Outcome {
        let parameters = self.analysis[launcher.id].arguments[parameters.clone()].to_vec();
        let (name, parameters) = (parameters.first(), parameters.get(1..).unwrap_or_default());
        let kind = if is_login {
            ScriptKind::Login
        } else {
            ScriptKind::Shell
        };
        let mut frame = self.get_wrapped_frame(launcher);
        let mut outcome = Outcome::Unknown;
        for arguments in self.build_wrapped_arguments(launcher.frame, launcher.id, words.clone()) {
            let script = join_arguments(arguments);
            frame.found_by = script.found_by.or(frame.found_by);
            let mut source = script
                .value
                .slice(script.as_str().floor_char_boundary(offset)..script.value.len());
            if self.analysis[launcher.id]
                .call
                .has_trait(Traits::BACKSLASH_PATHS)
            {
                source.replace_backslashes();
            }
            outcome = self.run_shell(
                Launcher {
                    frame: &frame,
                    ..launcher
                },
                source,
                kind,
                name,
                parameters,
            );
        }
        outcome
    }

    /// Interprets `source` in the shell that the launcher starts, with `name` as `$0`. For `eval`
    /// and `source`, that is the current shell.
    pub(super) fn run_shell(
        &mut self,
        launcher: Launcher,
        source: MappedString,
        kind: ScriptKind,
        name: Option<&Argument>,
        parameters: &[Argument],
    ) -> Outcome {
        let Launcher { frame, command, id } = launcher;
        let invocation = &self.analysis[id];
        if invocation.call.has_trait(Traits::CURRENT_SHELL) {
            if source.as_str().starts_with(UNKNOWN_VALUE) {
                self.state.context.options |= ShellOptions::HAS_UNKNOWN_VARIABLES;
            }
            if parameters.is_empty() {
                return self.run_script(frame, command, source, kind);
            }
            let outer_parameters = self.get_positional_parameters();
            self.set_positional_parameters(Some(parameters));
            let outcome = self.run_script(frame, command, source, kind);
            self.set_positional_parameters(outer_parameters.as_deref());
            return outcome;
        }
        // A trap runs in the current shell, but later, when more variables may be set.
        let is_trap = invocation.call.program == "trap";
        let options = if invocation.call.is_shell() {
            invocation.arguments[1..].to_vec()
        } else {
            Vec::new()
        };
        self.run_in_subshell(|interpreter| {
            if is_trap || kind == ScriptKind::Followed {
                interpreter.state.context.options |= ShellOptions::HAS_UNKNOWN_VARIABLES;
            }
            if !is_trap {
                interpreter.state.enter_shell(frame.kind.is_local());
                interpreter.apply_shell_options(&options);
                interpreter.set_positional_parameters(Some(parameters));
            }
            if let Some(name) = name {
                interpreter
                    .state
                    .assign_variable("0", [name.clone()].into(), false);
            }
            interpreter.run_script(frame, command, source, kind)
        })
    }
}
