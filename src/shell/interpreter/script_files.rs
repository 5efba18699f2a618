//! Interprets the files that a line runs: those that it has written itself, and with
//! `follow_scripts` those on disk.

use std::ops::Range;

use super::command::CallRequest;
use super::nested::Launcher;
use super::state::ShellOptions;
use super::{Frame, Interpreter, Outcome};
use crate::base::{AbsolutePath, Dialect};
use crate::shell::analysis::{Argument, InvocationId, InvocationKind, ScriptKind, Stream};
use crate::shell::inline::InlineLanguage;
use crate::shell::programs::{NestedTarget, TaskRunner, Traits, strip_system_directory};
use crate::shell::scripts::ScriptRequest;
use crate::shell::syntax::MappedString;
use crate::shell::syntax::ast::CommandId;

/// The languages of the files that a line writes and then gives to an interpreter, by extension.
const LANGUAGES: [(&str, InlineLanguage); 7] = [
    (".py", InlineLanguage::Python),
    (".js", InlineLanguage::JavaScript),
    (".cjs", InlineLanguage::JavaScript),
    (".mjs", InlineLanguage::JavaScript),
    (".ts", InlineLanguage::JavaScript),
    (".rb", InlineLanguage::Ruby),
    (".pl", InlineLanguage::Perl),
];

/// What runs a file.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FileRunner {
    /// The operating system, by the file's `#!` line.
    System,
    Shell(Dialect),
    Interpreter,
}

impl Interpreter<'_> {
    /// Interprets the program of the invocation `id`, if it is a script that a path names.
    pub(super) fn run_executable_file(
        &mut self,
        frame: &Frame,
        command: CommandId,
        id: InvocationId,
    ) {
        let invocation = &self.analysis[id];
        let program = invocation.arguments[0].as_str();
        // A launcher such as `uv run` accepts a file in the working directory without `./`.
        let is_launched_file = invocation.kind == InvocationKind::Launched && program.contains('.');
        if !strip_system_directory(program).contains('/') && !is_launched_file {
            return;
        }
        let words = invocation.arguments.clone();
        let kind = frame.kind.max(InvocationKind::Launched);
        let frame = Frame {
            parent: Some(id),
            kind,
            ..frame.descend()
        };
        self.discard_output(|interpreter| {
            interpreter.run_file(
                Launcher {
                    frame: &frame,
                    command,
                    id,
                },
                &words,
                FileRunner::System,
            );
        });
    }

    /// Interprets the file in the launcher's `words`, which a shell of `dialect` or an interpreter runs.
    pub(super) fn run_script_file(
        &mut self,
        launcher: Launcher,
        words: Range<usize>,
        dialect: Option<Dialect>,
    ) {
        let invocation = &self.analysis[launcher.id];
        let words = invocation.arguments[words].to_vec();
        if invocation.call.has_trait(Traits::CURRENT_SHELL) {
            self.state.context.options |= ShellOptions::HAS_UNKNOWN_VARIABLES;
        } else {
            let assignments = invocation.assignments.clone();
            let request = CallRequest {
                command: launcher.command,
                arguments: words.clone(),
                assignments,
            };
            let id = self.record_invocation(launcher.frame, request);
            self.run_nested_commands(launcher.frame, launcher.command, id);
        }
        self.run_file(
            launcher,
            &words,
            dialect.map_or(FileRunner::Interpreter, FileRunner::Shell),
        );
    }

    /// Interprets `file`, which a shell of `dialect` reads from standard input. `parameters` are the
    /// launcher's words that become `$1` and so on.
    pub(super) fn run_input_file(
        &mut self,
        launcher: Launcher,
        file: &Argument,
        parameters: Range<usize>,
        dialect: Dialect,
    ) {
        let mut words = vec![file.clone()];
        words.extend_from_slice(&self.analysis[launcher.id].arguments[parameters]);
        let frame = Frame {
            input: Stream::Unknown,
            ..launcher.frame.clone()
        };
        let launcher = Launcher {
            frame: &frame,
            ..launcher
        };
        self.run_file(launcher, &words, FileRunner::Shell(dialect));
    }

    fn run_file(&mut self, launcher: Launcher, words: &[Argument], runner: FileRunner) {
        let Some((file, parameters)) = words.split_first() else {
            return;
        };
        if let Some((path, text)) = self.find_written_file(launcher.frame, file) {
            return self.run_written_file(launcher, path, text, words, runner);
        }
        let request = match runner {
            _ if !file.is_known() => return,
            FileRunner::System => ScriptRequest::Executable(file.as_str()),
            FileRunner::Shell(Dialect::Posix) => ScriptRequest::ShellFile(file.as_str()),
            FileRunner::Shell(Dialect::PowerShell) | FileRunner::Interpreter => return,
        };
        let directory = self.state.get_directory().clone();
        self.follow_scripts(launcher, &directory, request, Some(file), parameters);
    }

    /// Finds the text that the line has written to `file`, or else to a file of the same name, of
    /// which `file` may be a copy.
    fn find_written_file(
        &mut self,
        frame: &Frame,
        file: &Argument,
    ) -> Option<(AbsolutePath, MappedString)> {
        if self.written_paths.is_empty() {
            return None;
        }
        let mut path = frame.join_path(self.state.get_directory(), file.as_str());
        if !self.analysis.file_writes.contains_key(&path) {
            path = self.written_paths.get(path.file_name())?.clone();
        }
        let text = self.get_written_text(&path)?;
        Some((path, text))
    }

    fn run_written_file(
        &mut self,
        launcher: Launcher,
        path: AbsolutePath,
        text: MappedString,
        words: &[Argument],
        runner: FileRunner,
    ) {
        let language = LANGUAGES
            .iter()
            .find(|(extension, _)| path.as_str().ends_with(extension));
        let shebang = text
            .as_str()
            .lines()
            .next()
            .filter(|line| line.starts_with("#!"));
        let is_shell_script = shebang.map_or(language.is_none(), |line| line.contains("sh"));
        let dialect = match (runner, language) {
            (FileRunner::Shell(dialect), _) => dialect,
            (FileRunner::System, _) if is_shell_script => Dialect::Posix,
            (_, Some(&(_, language))) => return self.run_inline_program(launcher, language, &text),
            (_, None) => return,
        };
        let frame = Frame {
            dialect,
            ..launcher.frame.clone()
        };
        self.run_unless_active((path, "".into()), |interpreter| {
            interpreter.run_shell(
                Launcher {
                    frame: &frame,
                    ..launcher
                },
                text,
                ScriptKind::Shell,
                words.first(),
                &words[1..],
            );
        });
    }

    /// Calls `run`, unless the script with this path and name is running already.
    fn run_unless_active(
        &mut self,
        script: (AbsolutePath, std::rc::Rc<str>),
        run: impl FnOnce(&mut Self),
    ) {
        if !self.active_scripts.contains(&script) {
            self.active_scripts.push(script);
            run(self);
            self.active_scripts.pop();
        }
    }

    /// Follows the package script, the targets or the recipes of `task`.
    pub(super) fn run_task(&mut self, launcher: Launcher, task: &NestedTarget) {
        let NestedTarget::Task {
            runner,
            operands,
            arguments,
            file,
            workspaces,
        } = task
        else {
            return;
        };
        if !self.should_follow_scripts(launcher.frame) {
            return;
        }
        let directory = self.state.get_directory().clone();
        let arguments = self.analysis[launcher.id].arguments[arguments.clone()].to_vec();
        let arguments: Vec<_> = arguments
            .iter()
            .map(Argument::get_unexpanded_text)
            .collect();
        let arguments: Vec<&str> = arguments.iter().map(AsRef::as_ref).collect();
        let operands: Vec<&str> = operands.iter().map(String::as_str).collect();
        let file = file.as_deref();
        let request = match runner {
            TaskRunner::PackageJson => ScriptRequest::PackageScript {
                name: operands.first().unwrap_or(&""),
                arguments: &arguments,
                workspaces,
            },
            TaskRunner::Make => ScriptRequest::Make {
                file,
                operands: &operands,
            },
            TaskRunner::Just => ScriptRequest::Just {
                file,
                operands: &operands,
            },
        };
        self.follow_scripts(launcher, &directory, request, None, &[]);
    }

    /// Notes that the line starts something from disk, and returns whether that is to be read.
    fn should_follow_scripts(&mut self, frame: &Frame) -> bool {
        self.analysis.starts_scripts |= frame.kind.is_local();
        frame.kind.is_local() && self.environment.follow_scripts
    }

    fn follow_scripts(
        &mut self,
        launcher: Launcher,
        directory: &AbsolutePath,
        request: ScriptRequest,
        name: Option<&Argument>,
        parameters: &[Argument],
    ) {
        if !self.should_follow_scripts(launcher.frame) {
            return;
        }
        let scripts =
            match self
                .script_loader
                .load_scripts(self.environment.file_system, directory, request)
            {
                Ok(scripts) => scripts,
                Err(error) => return self.record_error(error),
            };
        let starter_span = self.analysis[launcher.id].span.clone();
        let is_sourced = self.analysis[launcher.id]
            .call
            .has_trait(Traits::CURRENT_SHELL);
        for script in scripts {
            let frame = Frame {
                dialect: Dialect::Posix,
                followed: Some((script.name.clone(), starter_span.clone())),
                ..launcher.frame.clone()
            };
            let source = MappedString::new(script.text, self.next_origin);
            self.next_origin += source.len() + 1;
            let launcher = Launcher {
                frame: &frame,
                ..launcher
            };
            let run = |interpreter: &mut Self| -> Outcome {
                interpreter.state.set_directory(script.directory);
                interpreter.run_shell(launcher, source, ScriptKind::Followed, name, parameters)
            };
            self.run_unless_active((script.path, script.name), |interpreter| {
                if is_sourced {
                    run(interpreter);
                } else {
                    interpreter.run_in_subshell(run);
                }
            });
        }
    }
}
