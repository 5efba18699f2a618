//! Derives what a parsed call executes: wrapped commands, scripts, inline programs and tasks.

use std::ops::Range;

use super::arguments::{ParsedArguments, is_inline_script_option};
use super::call::{ArgumentValue, NestedCommand, NestedTarget, ProgramCall};
use super::name::normalize_program_name;
use super::options::OptionRole;
use super::spec::{Execution, InvocationKind, TaskRunner, Traits, Wrapper};
use super::table::find_program_spec;
use crate::base::Dialect;
use crate::shell::inline::InlineLanguage;

/// Returns what the call that was parsed from `words` executes.
pub(super) fn find_nested_commands(parsed: &ParsedArguments, words: &[&str]) -> Vec<NestedCommand> {
    let call = &parsed.call;
    if call.has_role(OptionRole::NoExec) {
        return Vec::new();
    }
    let mut collector = Collector {
        parsed,
        call,
        words,
        commands: Vec::new(),
    };
    collector.add_option_commands();
    if collector.commands.is_empty() {
        collector.add_operand_commands();
    }
    if call.spec.is_none() {
        collector.add_command_after_separator();
    }
    let passes_text = Traits::PRINTER | Traits::SEARCHER | Traits::PINNED_SUBCOMMAND;
    if call.active_spec.execution == Execution::None && !call.has_trait(passes_text) {
        collector.add_embedded_shell();
    }
    collector.commands
}

fn is_shell_program(word: &str) -> bool {
    find_program_spec(&normalize_program_name(word))
        .is_some_and(|spec| spec.execution == Execution::Shell)
}

struct Collector<'a> {
    parsed: &'a ParsedArguments,
    call: &'a ProgramCall,
    words: &'a [&'a str],
    commands: Vec<NestedCommand>,
}

impl Collector<'_> {
    fn add(&mut self, target: NestedTarget, kind: InvocationKind) {
        let is_interpreted_file = matches!(target, NestedTarget::ScriptFile { dialect: None, .. });
        self.commands.push(NestedCommand {
            target,
            kind,
            is_recommendable: is_interpreted_file || self.call.has_trait(Traits::RECOMMENDABLE),
        });
    }

    fn get_dialect(&self) -> Dialect {
        if self.call.has_trait(Traits::POWERSHELL) {
            Dialect::PowerShell
        } else {
            Dialect::Posix
        }
    }

    fn get_remaining_words(&self, start: usize) -> Range<usize> {
        start..self.words.len()
    }

    fn add_arguments(&mut self, words: Range<usize>, kind: InvocationKind) {
        let program = None;
        self.add(NestedTarget::Arguments { program, words }, kind);
    }

    fn add_script(&mut self, words: Range<usize>, offset: usize, kind: InvocationKind) {
        let target = NestedTarget::Script {
            words,
            offset,
            parameters: 0..0,
            dialect: self.get_dialect(),
        };
        self.add(target, kind);
    }

    fn add_script_value(&mut self, value: &ArgumentValue, kind: InvocationKind) {
        self.add_script(value.word_index..value.word_index + 1, value.offset, kind);
    }

    fn add_input_script(&mut self, parameters: Range<usize>, kind: InvocationKind) {
        let target = NestedTarget::StandardInputScript {
            parameters,
            dialect: self.get_dialect(),
        };
        self.add(target, kind);
    }

    fn add_script_file(&mut self, start: usize, dialect: Option<Dialect>) {
        let words = self.get_remaining_words(start);
        let target = NestedTarget::ScriptFile { words, dialect };
        self.add(target, InvocationKind::Launched);
    }

    fn add_option_commands(&mut self) {
        let (parsed, call) = (self.parsed, self.call);
        let script_kind = match call.active_spec.execution {
            Execution::Wrapper(wrapper) if !wrapper.kind.is_local() => wrapper.kind,
            _ if call.has_trait(Traits::RECOMMENDABLE) => InvocationKind::Launched,
            _ => InvocationKind::Direct,
        };
        let scripts = call.get_role_values(OptionRole::Script);
        for script in scripts.chain(&parsed.alias_script) {
            self.add_script_value(script, script_kind);
        }
        for start in call.get_role_values(OptionRole::ScriptStart) {
            let words = self.get_remaining_words(start.word_index);
            self.add_script(words, start.offset, script_kind);
        }
        for start in call.get_role_values(OptionRole::CommandStart) {
            let words = self.get_remaining_words(start.word_index);
            self.add_arguments(words, InvocationKind::Launched);
        }
        for name in call.get_role_values(OptionRole::PackageScript) {
            self.add_package_script(&name.text, name.word_index);
        }
        for words in &parsed.exec_ranges {
            self.add_arguments(words.clone(), InvocationKind::Launched);
        }
    }

    fn add_operand_commands(&mut self) {
        let call = self.call;
        let start = self.parsed.command_start;
        match (call.active_spec.execution, start) {
            (Execution::Wrapper(wrapper), _) => self.add_wrapped_command(wrapper),
            (Execution::Shell, _) => self.add_shell_script(),
            (Execution::SourceFile, Some(start)) => {
                self.add_script_file(start, Some(self.get_dialect()));
            }
            (Execution::ScriptOperand, _) => {
                if let Some(script) = call.operands.first() {
                    self.add_script_value(script, InvocationKind::Direct);
                }
            }
            (Execution::ScriptOperands, _) => {
                for script in &call.operands {
                    match script.text.split_once(':') {
                        Some(("npm" | "pnpm" | "yarn" | "bun", name)) => self.add_named_task(name),
                        _ => self.add_script_value(script, InvocationKind::Launched),
                    }
                }
            }
            (Execution::PackageScripts, _) => {
                for script in &call.operands {
                    self.add_named_task(&script.text);
                }
            }
            (Execution::Interpreter(language), _) => self.add_interpreted_program(language),
            (Execution::ProgramOperand(language), _) => {
                if !self.add_program_options(Some(language))
                    && !call.has_role(OptionRole::PatternFile)
                    && let Some(program) = call.operands.first()
                {
                    let parts = vec![program.clone()];
                    let target = NestedTarget::InlineProgram { language, parts };
                    self.add(target, InvocationKind::Launched);
                }
            }
            (Execution::Task(runner), _) => self.add_operand_tasks(runner),
            (Execution::NamedTask, _) => {
                if let Some(subcommand) = call.subcommands.last() {
                    self.add_package_script(&subcommand.name, subcommand.word.word_index);
                }
            }
            (Execution::Lifecycle(names), _)
                if call.operands.is_empty() && !call.has_option("ignore-scripts") =>
            {
                for name in names.split(' ') {
                    self.add_named_task(name);
                }
            }
            (Execution::TaskOrCommand, _) => {
                if !self.add_program_options(Some(InlineLanguage::JavaScript))
                    && let Some(start) = start
                {
                    self.add_arguments(self.get_remaining_words(start), InvocationKind::Launched);
                    self.add_package_script(self.words[start], start);
                }
            }
            (Execution::FlakeProgram, _) => self.add_flake_program(),
            (Execution::Parallel, Some(start)) => self.add_parallel_commands(start),
            _ => {}
        }
    }

    fn add_wrapped_command(&mut self, wrapper: Wrapper) {
        let start = self.parsed.command_start.unwrap_or(self.words.len());
        let words = self.get_remaining_words(start);
        let is_login = wrapper.joins_arguments && !wrapper.kind.is_local();
        let starts_interactive_shell = match &self.words[start..] {
            [] => true,
            [program, options @ ..] => {
                options.iter().all(|option| *option == "-s") && is_shell_program(program)
            }
        };
        // As in `devbox run 'make && make test'`. An unknown program's word may be a prompt.
        let is_quoted_script = self.call.spec.is_some()
            && self.call.has_trait(Traits::RECOMMENDABLE)
            && match self.words[start..] {
                [word] => word.contains(' '),
                // The wrapper's own options may follow, as in `heroku run 'rake db:seed' -a app`.
                [word, ..] => word.contains(' ') && wrapper.kind == InvocationKind::Remote,
                [] => false,
            };
        let entrypoint = self.call.get_role_values(OptionRole::Entrypoint).last();
        if let Some(program) = entrypoint.filter(|program| !program.text.is_empty()) {
            let program = Some(program.clone());
            self.add(NestedTarget::Arguments { program, words }, wrapper.kind);
        } else if self.words.get(start) == Some(&"-") && self.call.has_trait(Traits::PYTHON_INPUT) {
            let language = InlineLanguage::Python;
            self.add(
                NestedTarget::StandardInputProgram { language },
                wrapper.kind,
            );
        } else if is_login && starts_interactive_shell {
            self.add_input_script(0..0, wrapper.kind);
        } else if !words.is_empty() && (wrapper.joins_arguments || is_quoted_script) {
            self.add_script(words, 0, wrapper.kind);
        } else if !words.is_empty() {
            self.add_arguments(words, wrapper.kind);
        }
    }

    fn add_flake_program(&mut self) {
        let Some(operand) = self.call.operands.first() else {
            return;
        };
        let Some((flake, name)) = operand.text.split_once('#') else {
            return;
        };
        let program = Some(ArgumentValue {
            text: name.into(),
            word_index: operand.word_index,
            offset: flake.len() + 1,
        });
        let last_wrapper_index = operand
            .word_index
            .max(self.call.separator_index.unwrap_or(0));
        let words = self.get_remaining_words(last_wrapper_index + 1);
        self.add(
            NestedTarget::Arguments { program, words },
            InvocationKind::Launched,
        );
    }

    fn add_shell_script(&mut self) {
        let is_inline = self.call.has_role(OptionRole::InlineScript);
        match self.parsed.command_start {
            Some(start) if is_inline => {
                let target = NestedTarget::Script {
                    words: start..start + 1,
                    offset: 0,
                    parameters: self.get_remaining_words(start + 1),
                    dialect: self.get_dialect(),
                };
                self.add(target, InvocationKind::Direct);
            }
            Some(start) if !self.call.has_role(OptionRole::StandardInput) => {
                self.add_script_file(start, Some(self.get_dialect()));
            }
            start => {
                let parameters = start.map_or(0..0, |start| self.get_remaining_words(start));
                self.add_input_script(parameters, InvocationKind::Direct);
            }
        }
    }

    /// Adds the program text that options give, and returns whether there is any.
    fn add_program_options(&mut self, language: Option<InlineLanguage>) -> bool {
        let values = self.call.get_role_values(OptionRole::Program);
        let parts: Vec<_> = values.cloned().collect();
        if parts.is_empty() {
            return false;
        }
        if let Some(language) = language {
            let target = NestedTarget::InlineProgram { language, parts };
            self.add(target, InvocationKind::Launched);
        }
        true
    }

    fn add_interpreted_program(&mut self, language: Option<InlineLanguage>) {
        if self.add_program_options(language) {
            return;
        }
        let start = self.parsed.command_start;
        let file = start.filter(|start| !matches!(self.words[*start], "-" | "/dev/stdin"));
        match (file, language) {
            (Some(_), Some(language)) if self.call.has_role(OptionRole::InlineScript) => {
                let parts = self.call.forwarded_operands[..1].to_vec();
                let target = NestedTarget::InlineProgram { language, parts };
                self.add(target, InvocationKind::Launched);
            }
            (Some(start), _) => self.add_script_file(start, None),
            (None, Some(language)) => {
                let target = NestedTarget::StandardInputProgram { language };
                self.add(target, InvocationKind::Launched);
            }
            (None, None) => {}
        }
    }

    fn add_operand_tasks(&mut self, runner: TaskRunner) {
        let operands = &self.call.operands;
        if runner != TaskRunner::PackageJson {
            let start = self.parsed.command_start.unwrap_or(self.words.len());
            let operand_texts = operands.iter().map(|operand| operand.text.as_str());
            let texts = operand_texts
                .chain(self.words[start..].iter().copied())
                .map(str::to_owned);
            return self.add_task(runner, texts.collect(), 0..0);
        }
        let subcommand_index = self
            .call
            .subcommands
            .last()
            .map(|last| last.word.word_index);
        let follows_subcommand =
            |operand: &&ArgumentValue| Some(operand.word_index) > subcommand_index;
        let Some(name) = operands.iter().find(follows_subcommand) else {
            return;
        };
        self.add_package_script(&name.text, name.word_index);
        // `bun run` also accepts a file, and both it and `yarn run` accept a package's program.
        // A name without an extension and without operands is taken to be a script.
        let has_operand = operands
            .iter()
            .any(|operand| operand.word_index > name.word_index);
        let is_program = name.text.contains('.') || has_operand;
        if is_program && self.call.has_trait(Traits::RUNS_PACKAGE_PROGRAMS) {
            self.add_script_file(name.word_index, None);
        }
    }

    /// Adds a package script that gets no arguments.
    fn add_named_task(&mut self, name: &str) {
        self.add_task(TaskRunner::PackageJson, vec![name.to_owned()], 0..0);
    }

    fn add_package_script(&mut self, name: &str, word_index: usize) {
        let separator_index = self.call.separator_index.unwrap_or_default();
        let arguments = self.get_remaining_words(word_index.max(separator_index) + 1);
        self.add_task(TaskRunner::PackageJson, vec![name.to_owned()], arguments);
    }

    fn add_task(&mut self, runner: TaskRunner, operands: Vec<String>, arguments: Range<usize>) {
        let get_text = |role| Some(self.call.get_role_values(role).last()?.text.clone());
        let options = self.call.options.iter();
        let selectors = options
            .filter(|option| option.role == Some(OptionRole::Workspace))
            .map(|option| option.get_text().unwrap_or("*"));
        let mut workspaces: Vec<_> = selectors
            .chain(self.parsed.workspace.as_deref())
            .map(str::to_owned)
            .collect();
        // Beside a name, as in `pnpm -r --filter api`, a flag selects no further package.
        if workspaces.iter().any(|selector| selector != "*") {
            workspaces.retain(|selector| selector != "*");
        }
        let target = NestedTarget::Task {
            runner,
            operands,
            arguments,
            file: get_text(OptionRole::TaskFile),
            workspaces,
        };
        self.add(target, InvocationKind::Launched);
    }

    /// GNU parallel runs its template through a shell. Without a template, each input is a command.
    fn add_parallel_commands(&mut self, start: usize) {
        let is_separator = |index: &usize| self.words[*index].starts_with(":::");
        let end = self.get_remaining_words(start).find(is_separator);
        let end = end.unwrap_or(self.words.len());
        if start == end {
            for index in self.get_remaining_words(start + 1) {
                self.add_script(index..index + 1, 0, InvocationKind::Launched);
            }
        } else if self.words[start].contains(char::is_whitespace) {
            self.add_script(start..end, 0, InvocationKind::Launched);
        } else {
            self.add_arguments(start..end, InvocationKind::Launched);
        }
    }

    /// A program without a specification may be a wrapper for the words after its `--`.
    fn add_command_after_separator(&mut self) {
        if let Some(index) = self.call.separator_index
            && index + 1 < self.words.len()
            && self.parsed.command_start != Some(index + 1)
        {
            self.add_inferred_command(index + 1, true);
        }
    }

    /// A program with `sh -c` among its arguments is a wrapper of some kind.
    fn add_embedded_shell(&mut self) {
        if !self.commands.is_empty() {
            return;
        }
        let mut pairs = self.words.array_windows().enumerate().skip(1);
        let is_shell_call = |[shell, option]: &[&str; 2]| {
            is_inline_script_option(option) && is_shell_program(shell)
        };
        if let Some((start, _)) = pairs.find(|(_, pair)| is_shell_call(pair)) {
            self.add_inferred_command(start, false);
        }
    }

    fn add_inferred_command(&mut self, start: usize, is_recommendable: bool) {
        let words = self.get_remaining_words(start);
        self.commands.push(NestedCommand {
            target: NestedTarget::Arguments {
                program: None,
                words,
            },
            kind: InvocationKind::Launched,
            is_recommendable,
        });
    }
}
