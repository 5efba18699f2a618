//! Interprets the commands and records the file operations of programs that are given as text.

use super::command::CallRequest;
use super::nested::Launcher;
use super::{Frame, Interpreter, Outcome};
use crate::base::{AbsolutePath, Dialect};
use crate::shell::analysis::{Argument, InlineFileOperation, ScriptKind, Stream};
use crate::shell::inline::{InlineLanguage, InlineOperation, InlineString, scan_inline_program};
use crate::shell::programs::ArgumentValue;
use crate::shell::syntax::MappedString;

impl Interpreter<'_> {
    /// Interprets the program whose lines are the `parts` of the launcher's arguments.
    pub(super) fn run_inline_arguments(
        &mut self,
        launcher: Launcher,
        language: InlineLanguage,
        parts: &[ArgumentValue],
    ) {
        let mut text = MappedString::default();
        for part in parts {
            let word = &self.analysis[launcher.id].arguments[part.word_index].value;
            text.append_range(word, part.offset..word.len());
            text.push_separator("\n");
        }
        self.run_inline_program(launcher, language, &text);
    }

    /// Interprets the program `text`.
    pub(super) fn run_inline_program(
        &mut self,
        launcher: Launcher,
        language: InlineLanguage,
        text: &MappedString,
    ) {
        if !self.charge_bytes(text.len()) {
            return;
        }
        let scan = scan_inline_program(language, text.as_str());
        if let Some(error) = scan.error {
            self.record_error(error);
        }
        let frame = Frame {
            dialect: Dialect::Posix,
            input: Stream::Unknown,
            is_status_hidden: true,
            ..launcher.frame.clone()
        };
        for operation in scan.operations {
            match operation {
                InlineOperation::Script { script, directory } => {
                    let (launcher, source) = (
                        Launcher {
                            frame: &frame,
                            ..launcher
                        },
                        map_string(text, &script),
                    );
                    self.run_in_directory(directory, |interpreter| {
                        interpreter.run_shell(launcher, source, ScriptKind::Inline, None, &[])
                    });
                }
                InlineOperation::Program {
                    arguments,
                    directory,
                } => {
                    let arguments = arguments
                        .iter()
                        .map(|argument| Argument::from(map_string(text, argument)));
                    let request = CallRequest::new(launcher.command, arguments.collect());
                    self.budget.charge_command();
                    if self.can_enter(&frame) {
                        self.run_in_directory(directory, |interpreter| {
                            interpreter.run_call(&frame, request)
                        });
                    }
                }
                InlineOperation::File { access, path, text } => {
                    let operation = InlineFileOperation {
                        access,
                        path: self.resolve_inline_path(&path.text),
                        text,
                    };
                    self.analysis.invocations[launcher.id.0]
                        .inline_operations
                        .push(operation);
                }
            }
        }
    }

    fn run_in_directory(
        &mut self,
        directory: Option<String>,
        run: impl FnOnce(&mut Self) -> Outcome,
    ) {
        self.run_in_subshell(|interpreter| {
            if let Some(directory) = directory {
                interpreter
                    .state
                    .set_directory(interpreter.resolve_inline_path(&directory));
            }
            run(interpreter)
        });
    }

    fn resolve_inline_path(&self, path: &str) -> AbsolutePath {
        let (first, rest) = path.split_once('/').unwrap_or((path, ""));
        match self.environment.home {
            Some(home) if first == "~" => home.join(rest),
            _ => self.state.get_directory().join(path),
        }
    }
}

/// Returns the value of `string`, with its origins in `program`.
fn map_string(program: &MappedString, string: &InlineString) -> MappedString {
    if program.as_str().get(string.span.clone()) == Some(&string.text) {
        return program.slice(string.span.clone());
    }
    MappedString::new_generated(&string.text, program.get_origin(string.span.start))
}
