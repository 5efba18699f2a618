//! Interprets one command: once for each combination of the possible values that it uses.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use super::parameters::get_binding_name;
use super::state::{Binding, MAX_POSSIBLE_VALUE_COUNT, POSSIBLE_VALUE_ERROR};
use super::{Frame, Interpreter, Outcome};
use crate::base::{AbsolutePath, Dialect, EvaluationError};
use crate::shell::analysis::{Argument, Invocation, InvocationId};
use crate::shell::programs::{Traits, UNKNOWN_VALUE};
use crate::shell::syntax::ast::{
    Assignment, Command, CommandId, CommandKind, Script, Word, WordPart,
};
use crate::shell::syntax::{ExpansionStatus, parse_script};

/// The most combinations of possible values that one command is interpreted with.
const MAX_COMBINATION_COUNT: usize = 256;
/// The most nonexistent directories that stay possible after a `cd` from several directories.
const MAX_MISSING_DIRECTORY_COUNT: usize = 4;

/// A program and its arguments, before they are parsed and recorded.
pub(super) struct CallRequest {
    /// The command that the words come from.
    pub command: CommandId,
    /// The program and its arguments.
    pub arguments: Vec<Argument>,
    /// The assignments before the program and its wrappers.
    pub assignments: Vec<Argument>,
}

impl CallRequest {
    /// Returns a request without assignments.
    pub fn new(command: CommandId, arguments: Vec<Argument>) -> Self {
        Self {
            command,
            arguments,
            assignments: Vec::new(),
        }
    }
}

impl Interpreter<'_> {
    /// Interprets a simple or compound command, with its redirections.
    pub(super) fn run_command(&mut self, frame: &Frame, id: CommandId) -> Outcome {
        self.budget.charge_command();
        let command = &frame.tree[id];
        if let CommandKind::Simple { assignments, words } = &command.kind {
            return self.run_alternatives(frame, command.iter_words(), |interpreter| {
                interpreter.run_simple_command(frame, id, assignments, words)
            });
        }
        self.run_redirected(frame, id, |interpreter, frame| {
            (interpreter.run_compound_command(frame, id), None)
        })
    }

    /// Calls `run` for each combination of the possible directories and of the possible values of
    /// the variables in `words`, with only that combination possible. Then merges the results.
    pub(super) fn run_alternatives<'w>(
        &mut self,
        frame: &Frame,
        words: impl Iterator<Item = &'w Word>,
        mut run: impl FnMut(&mut Self) -> Outcome,
    ) -> Outcome {
        let mut variables = BTreeMap::new();
        if self.state.has_alternatives {
            for word in words {
                self.collect_ambiguous_variables(&frame.tree, word, &mut variables);
            }
        }
        if variables.is_empty() && self.state.context.directories.len() == 1 {
            return run(self);
        }
        let directories = self.state.context.directories.clone();
        let value_counts = variables.values().map(|binding| binding.values.len());
        let all_count = value_counts
            .clone()
            .fold(directories.len(), usize::saturating_mul);
        // A script on disk often has more conditionals than a typed line may. Each of its values
        // is then tried once, and not in every combination.
        let is_sampled = frame.followed.is_some() && all_count > MAX_POSSIBLE_VALUE_COUNT;
        let combination_count = if is_sampled {
            value_counts.fold(directories.len(), usize::max)
        } else {
            self.limit_combinations(directories.len(), all_count)
        };
        let mut branches = Vec::new();
        let mut outcome = Outcome::Unknown;
        for combination in 0..combination_count {
            if combination > 0 && !self.charge_bytes(0) {
                break;
            }
            self.budget.charge_command();
            let checkpoint = self.state.create_checkpoint();
            self.state
                .set_directory(directories[combination % directories.len()].clone());
            let mut digits = combination / directories.len();
            for (name, binding) in &variables {
                let index = if is_sampled { combination } else { digits };
                let values = [binding.values[index % binding.values.len()].clone()].into();
                digits /= binding.values.len();
                self.state
                    .set_binding(name.clone(), Some(Binding { values, ..*binding }));
            }
            outcome = run(self);
            branches.push(self.state.take_branch(checkpoint));
        }
        self.state.merge_branches(branches);
        if directories.len() > 1
            && self.state.context.directories != directories
            && frame.kind.is_local()
        {
            self.remove_missing_directories();
        }
        outcome
    }

    /// Returns how many of `combination_count` are interpreted, and records an exceeded limit.
    fn limit_combinations(&mut self, directory_count: usize, combination_count: usize) -> usize {
        if directory_count > MAX_POSSIBLE_VALUE_COUNT {
            self.record_error(POSSIBLE_VALUE_ERROR);
        }
        if combination_count > MAX_COMBINATION_COUNT {
            self.record_error(EvaluationError::LimitExceeded {
                subject: "a command after the line's conditionals",
                limit: MAX_COMBINATION_COUNT,
                unit: "combinations of possible values",
            });
        }
        combination_count.min(MAX_COMBINATION_COUNT)
    }

    /// Adds the variables with several possible values that `word` or its substitutions use.
    fn collect_ambiguous_variables(
        &self,
        tree: &Script,
        word: &Word,
        variables: &mut BTreeMap<Rc<str>, Binding>,
    ) {
        word.visit_parts(&mut |part| match part {
            WordPart::Parameter(parameter) => {
                let name = get_binding_name(tree.get_text(&parameter.name));
                if let Some(binding) = self.state.get_binding(name)
                    && binding.values.len() > 1
                {
                    variables.insert(name.into(), binding.clone());
                }
            }
            WordPart::Backticks(_, source) => {
                let script = parse_script((**source).clone(), Dialect::Posix, 0);
                for word in script.commands.iter().flat_map(Command::iter_words) {
                    self.collect_ambiguous_variables(&script, word, variables);
                }
            }
            WordPart::CommandSubstitution(_, body) => {
                let stages = body.iter().flat_map(|pipeline| &pipeline.stages);
                for word in stages.flat_map(|&stage| tree[stage].iter_words()) {
                    self.collect_ambiguous_variables(tree, word, variables);
                }
            }
            _ => {}
        });
    }

    /// After a `cd` from several directories, drops the targets that do not exist. Without this,
    /// each `cd DIRECTORY && make && cd ..` would double the number of possible directories.
    fn remove_missing_directories(&mut self) {
        let directories = &self.state.context.directories;
        let is_present =
            |directory: &&AbsolutePath| self.environment.file_system.is_directory(directory);
        let mut remaining: Vec<_> = directories.iter().filter(is_present).cloned().collect();
        if remaining.is_empty() {
            remaining.extend(
                directories
                    .iter()
                    .take(MAX_MISSING_DIRECTORY_COUNT)
                    .cloned(),
            );
        }
        self.state.context.directories = remaining.into();
    }

    fn run_simple_command(
        &mut self,
        frame: &Frame,
        command: CommandId,
        assignments: &[Assignment],
        words: &[Word],
    ) -> Outcome {
        let first_index = self.analysis.invocations.len();
        let mut request =
            CallRequest::new(command, self.expand_command_words(frame, command, words));
        if request.arguments.is_empty() {
            for assignment in assignments {
                self.run_assignment(frame, command, assignment, false);
            }
            let has_substitution = self.analysis.invocations.len() > first_index;
            let outcome = if has_substitution
                && words.is_empty()
                && !self.is_assumed_to_succeed_since(first_index)
            {
                Outcome::Unknown
            } else {
                Outcome::Success
            };
            return self.run_redirected(frame, command, |_, _| (outcome, None));
        }
        self.run_redirected(frame, command, |interpreter, frame| {
            let mut shadowed = Vec::new();
            for assignment in assignments {
                let name = frame.tree.get_text(&assignment.name);
                shadowed.push((Rc::from(name), interpreter.state.get_binding(name).cloned()));
                let value =
                    interpreter.run_assignment(&frame.descend_hidden(), command, assignment, true);
                let mut word = frame.tree.source.slice(assignment.name.clone());
                word.push_separator("=");
                if let Some(first) = value.first() {
                    word.append(&first.value);
                }
                request.assignments.push(word.into());
            }
            let id = InvocationId(interpreter.analysis.invocations.len());
            let outcome = interpreter.run_call(frame, request);
            for (name, binding) in shadowed.into_iter().rev() {
                interpreter.state.set_binding(name, binding);
            }
            (outcome, Some(id))
        })
    }

    /// Records the invocation of `request`, and interprets what it does and what it starts.
    pub(super) fn run_call(&mut self, frame: &Frame, request: CallRequest) -> Outcome {
        let command = request.command;
        let id = self.record_invocation(frame, request);
        let invocation = &self.analysis[id];
        let program = invocation.arguments.first().map_or("", Argument::as_str);
        let is_wrapped = invocation
            .parent
            .is_some_and(|parent| self.analysis[parent].command == invocation.command);
        if !is_wrapped && let Some(&function_index) = self.state.functions.get(program) {
            let parameters = invocation.arguments[1..].to_vec();
            let function_frame = Frame {
                parent: Some(id),
                ..frame.descend()
            };
            return self.call_function(&function_frame, function_index, Some(&parameters));
        }
        if let Some(outcome) = self.run_cmdlet(frame, command, id) {
            return outcome;
        }
        if let Some(outcome) = self.run_builtin(frame, id) {
            return outcome;
        }
        self.run_executable_file(frame, command, id);
        if let Some(outcome) = self.run_nested_commands(frame, command, id) {
            return outcome;
        }
        self.write_program_output(frame, id);
        if self.is_assumed_to_succeed_since(id.0) {
            Outcome::Success
        } else {
            Outcome::Unknown
        }
    }

    /// Parses the arguments of `request`, and adds its invocation to the analysis.
    pub(super) fn record_invocation(
        &mut self,
        frame: &Frame,
        request: CallRequest,
    ) -> InvocationId {
        let CallRequest {
            command,
            mut arguments,
            assignments,
        } = request;
        let call = self.bind_arguments(frame, command, &mut arguments);
        let start_directory = self.state.get_directory().clone();
        let mut directory = start_directory.clone();
        for value in call.get_directories() {
            if !value.text.contains(UNKNOWN_VALUE) && arguments[value.word_index].found_by.is_none()
            {
                directory = frame.join_path(&directory, &value.text);
            }
        }
        if self.state.has_alternatives && !call.has_trait(Traits::PRINTER) {
            self.check_truncation(frame, &arguments);
        }
        let origin_span = self.get_origin_span(frame, command);
        let (script, span) = match &frame.followed {
            Some((name, starter_span)) => (Some(name.clone()), starter_span.clone()),
            None => (None, self.clamp_to_line(origin_span.clone())),
        };
        self.analysis.invocations.push(Invocation {
            call,
            arguments,
            assignments,
            redirects: Vec::new(),
            input: frame.input.clone(),
            inline_operations: Vec::new(),
            directory,
            start_directory,
            kind: frame.kind,
            dialect: frame.dialect,
            parent: frame.parent,
            span,
            script,
            runs_after: frame.runs_after,
            is_status_hidden: frame.is_status_hidden,
            is_background: frame.is_background,
            command: frame.get_reference(command),
            origin_span,
        });
        InvocationId(self.analysis.invocations.len() - 1)
    }

    /// Records an error if any of `arguments` represents values that were dropped at a limit. In a
    /// followed script, such values are merely unknown.
    pub(super) fn check_truncation(&mut self, frame: &Frame, arguments: &[Argument]) {
        if frame.followed.is_some() {
            return;
        }
        let mut expansions = arguments
            .iter()
            .flat_map(|argument| argument.value.iter_expansions());
        if expansions.any(|(_, status)| status == ExpansionStatus::Truncated) {
            self.record_error(POSSIBLE_VALUE_ERROR);
        }
    }

    /// Returns the origins of `command`. One that was assembled from distant texts, or from
    /// generated text, gets those of the invocation that starts it.
    fn get_origin_span(&self, frame: &Frame, command: CommandId) -> Range<usize> {
        let span = &frame.tree[command].span;
        let origins =
            frame.get_origin(span.start)..frame.get_origin(span.end.max(span.start + 1) - 1) + 1;
        match frame.parent {
            Some(parent) if origins.len() <= 1 && span.len() > 1 => {
                self.analysis[parent].origin_span.clone()
            }
            _ => origins,
        }
    }

    fn clamp_to_line(&self, origins: Range<usize>) -> Range<usize> {
        let line = self.analysis.get_source();
        let start = line.floor_char_boundary(origins.start);
        start..line.ceil_char_boundary(origins.end.clamp(start, line.len()))
    }
}
