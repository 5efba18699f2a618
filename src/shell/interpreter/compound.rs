//! Interprets compound commands and function calls.

use std::rc::Rc;

use super::state::{POSITIONAL_PARAMETERS, ShellOptions, Snapshot};
use super::{Frame, Function, Interpreter, Outcome, create_unknown_string};
use crate::base::Dialect;
use crate::shell::analysis::{Argument, Invocation, InvocationId};
use crate::shell::file_access::expand_wildcard;
use crate::shell::syntax::ast::{Clause, CommandId, CommandKind, Pipeline, Word};
use crate::shell::syntax::{ExpansionStatus, MappedString};

/// The most directory entries that the wildcard of a `for` or a `cd` is compared with. Beyond
/// that, the wildcard stays unexpanded, and is expanded where a file operation uses it.
const MAX_LOOP_ENTRY_COUNT: usize = 2_000;
/// The most paths that the wildcard of a `for` is replaced by. Beyond that, it stays unexpanded too.
const MAX_LOOP_PATH_COUNT: usize = 200;
/// The builtins that can run code that the analysis does not see, or export a function to it.
const INDIRECT_CALLERS: [&str; 7] = [
    ".", "declare", "eval", "export", "source", "trap", "typeset",
];

/// Returns whether `invocation` may lead to a call of a function that the analysis cannot name.
fn may_call_unknown_function(invocation: &Invocation) -> bool {
    let program = invocation.arguments.first();
    program.is_some_and(|word| !word.is_known() || INDIRECT_CALLERS.contains(&word.as_str()))
}

impl Interpreter<'_> {
    /// Interprets the body of a compound command, without its redirections.
    pub(super) fn run_compound_command(&mut self, frame: &Frame, command: CommandId) -> Outcome {
        let body_frame = frame.descend();
        match &frame.tree[command].kind {
            CommandKind::Group(body) => self.run_list(&body_frame, body).outcome,
            CommandKind::Subshell(body) => {
                self.run_in_subshell(|interpreter| interpreter.run_list(&body_frame, body).outcome)
            }
            CommandKind::If(clauses) => self.run_clauses(&body_frame, clauses),
            CommandKind::While(clause) => {
                self.run_clauses(&body_frame, std::slice::from_ref(clause))
            }
            CommandKind::For {
                variable,
                words,
                body,
            } => {
                let items = self.expand_loop_items(frame, command, words.as_deref());
                self.run_loop(&body_frame, frame.tree.get_text(variable), items, body)
            }
            CommandKind::Case { words, arms } => {
                self.expand_words(frame, command, words);
                let branches = arms
                    .iter()
                    .filter_map(|arm| self.run_branch(&body_frame, arm));
                let mut branches: Vec<_> = branches.collect();
                let has_default_arm = words
                    .iter()
                    .any(|word| frame.tree.get_text(&word.span) == "*");
                if !has_default_arm {
                    branches.extend(self.run_branch(&body_frame, &[]));
                }
                self.state.merge_branches(branches);
                Outcome::Unknown
            }
            CommandKind::Function { name, body } => {
                self.state
                    .functions
                    .insert(frame.tree.get_text(name).into(), self.functions.len());
                self.functions.push(Function {
                    frame: body_frame,
                    body: *body,
                    directory: self.state.get_directory().clone(),
                    is_called: false,
                    is_running: false,
                });
                Outcome::Success
            }
            CommandKind::Test(words) | CommandKind::Simple { words, .. } => {
                let operands = self.expand_words(frame, command, words);
                self.guard_tested_variables(&operands);
                Outcome::Unknown
            }
        }
    }

    /// Interprets `list` and undoes its changes. Returns its final state, unless it ends the shell.
    fn run_branch(&mut self, frame: &Frame, list: &[Pipeline]) -> Option<Snapshot> {
        let checkpoint = self.state.create_checkpoint();
        let outcome = self.run_list(frame, list).outcome;
        let snapshot = self.state.take_branch(checkpoint);
        if outcome == Outcome::Exit {
            None
        } else {
            Some(snapshot)
        }
    }

    /// Interprets the clauses of `if`, or one iteration of `while`. The effects of a condition apply
    /// to all branches.
    fn run_clauses(&mut self, frame: &Frame, clauses: &[Clause]) -> Outcome {
        let condition_frame = Frame {
            is_status_hidden: true,
            ..frame.clone()
        };
        let mut branches = Vec::new();
        for clause in clauses {
            let runs_after = self.run_list(&condition_frame, &clause.condition).succeeded;
            branches.extend(self.run_branch(
                &Frame {
                    runs_after,
                    ..frame.clone()
                },
                &clause.body,
            ));
        }
        if clauses
            .last()
            .is_some_and(|last| !last.condition.is_empty())
        {
            branches.extend(self.run_branch(frame, &[]));
        }
        self.state.merge_branches(branches);
        Outcome::Unknown
    }

    fn expand_loop_items(
        &mut self,
        frame: &Frame,
        command: CommandId,
        words: Option<&[Word]>,
    ) -> Vec<Argument> {
        let Some(words) = words else {
            return self
                .get_positional_parameters()
                .map_or_else(Vec::new, |parameters| parameters.to_vec());
        };
        let mut items = Vec::new();
        self.run_alternatives(frame, words.iter(), |interpreter| {
            for item in interpreter.expand_words(frame, command, words) {
                match interpreter.find_wildcard_matches(frame, &item) {
                    Some(paths) if paths.len() <= MAX_LOOP_PATH_COUNT => items.extend(paths),
                    _ => items.push(item),
                }
            }
            Outcome::Unknown
        });
        items
    }

    /// Returns the paths that the wildcard of `argument` matches, if there are any to be found.
    pub(super) fn find_wildcard_matches(
        &mut self,
        frame: &Frame,
        argument: &Argument,
    ) -> Option<Vec<Argument>> {
        let pattern = argument.wildcard.as_ref()?;
        let is_expandable =
            frame.kind.is_local() && argument.is_known() && argument.found_by.is_none();
        if !is_expandable || self.environment.is_history || !self.budget.try_charge_listing() {
            return None;
        }
        let directory = self.state.get_directory();
        let paths = expand_wildcard(
            self.environment.file_system,
            directory,
            pattern,
            MAX_LOOP_ENTRY_COUNT,
        )
        .ok()?;
        let origin = argument.value.get_origin(0);
        let spelling = argument.get_unexpanded_text();
        let create_argument = |path: &String| {
            if spelling == argument.as_str() {
                MappedString::new_generated(path, origin).into()
            } else {
                MappedString::new_expansion(path, &spelling, ExpansionStatus::External, origin)
                    .into()
            }
        };
        if paths.is_empty() {
            None
        } else {
            Some(paths.iter().map(create_argument).collect())
        }
    }

    fn run_loop(
        &mut self,
        frame: &Frame,
        variable: &str,
        mut items: Vec<Argument>,
        body: &[Pipeline],
    ) -> Outcome {
        if items.is_empty() {
            items.push(create_unknown_string(0).into());
        }
        let item_count = items.len();
        let mut iteration_frame = frame.clone();
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 && !self.charge_bytes(0) {
                break;
            }
            // The status of the last iteration says nothing about the others.
            let is_status_kept =
                item_count == 1 || self.state.has_option(ShellOptions::EXIT_ON_ERROR);
            iteration_frame.is_status_hidden = frame.is_status_hidden || !is_status_kept;
            self.state.assign_variable(variable, [item].into(), false);
            self.run_list(&iteration_frame, body);
        }
        Outcome::Unknown
    }

    /// Interprets the function at `index` with the positional `parameters`. A recursive call is skipped.
    pub(super) fn call_function(
        &mut self,
        frame: &Frame,
        index: usize,
        parameters: Option<&[Argument]>,
    ) -> Outcome {
        if self.functions[index].is_running || !self.can_enter(frame) {
            return Outcome::Unknown;
        }
        let function = &mut self.functions[index];
        (function.is_called, function.is_running) = (true, true);
        let body = function.body;
        let body_frame = Frame {
            tree: function.frame.tree.clone(),
            script: function.frame.script,
            followed: function.frame.followed.clone(),
            ..frame.clone()
        };
        let name: Rc<str> = POSITIONAL_PARAMETERS.into();
        let outer_parameters = self.state.get_binding(&name).cloned();
        self.shadowed_variables.push(vec![(name, outer_parameters)]);
        self.set_positional_parameters(parameters);
        let outcome = self.run_command(&body_frame, body);
        for (name, binding) in self.shadowed_variables.pop().into_iter().flatten().rev() {
            self.state.set_binding(name, binding);
        }
        self.functions[index].is_running = false;
        outcome
    }

    /// Interprets each function of the typed line that no command is known to call, since a
    /// command with an unknown name may do so. Its effects on the state are discarded.
    pub(super) fn run_uncalled_functions(&mut self) {
        let invocations = self.analysis.get_invocations();
        let is_posix = |function: &Function| function.frame.dialect == Dialect::Posix;
        if !self.functions.is_empty()
            && self.functions.iter().all(is_posix)
            && !invocations.iter().any(may_call_unknown_function)
        {
            self.analysis.first_unreachable_id = Some(InvocationId(invocations.len()));
        }
        let mut index = 0;
        while let Some(function) = self.functions.get(index) {
            if !function.is_called && function.frame.followed.is_none() {
                let (frame, directory) =
                    (function.frame.descend_hidden(), function.directory.clone());
                self.run_in_subshell(|interpreter| {
                    interpreter.state.set_directory(directory);
                    interpreter.state.context.options |= ShellOptions::HAS_UNKNOWN_VARIABLES;
                    interpreter.call_function(&frame, index, None)
                });
            }
            index += 1;
        }
    }
}
