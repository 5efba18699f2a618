//! Interprets lists and pipelines: which commands are conditional, which must have succeeded
//! before another, and whose exit status is hidden.

use super::state::{Checkpoint, DirectorySet, ShellOptions, Snapshot};
use super::{Frame, Interpreter, Outcome};
use crate::shell::analysis::{Prerequisite, PrerequisiteId};
use crate::shell::syntax::ast::{CommandKind, ListOperator, Pipeline, Script};

/// How a list ends.
pub(super) struct ListResult {
    /// The outcome of its last command, or [`Outcome::Exit`] if any command ends the shell.
    pub outcome: Outcome,
    /// The pipelines that have succeeded if the list succeeds.
    pub succeeded: Option<PrerequisiteId>,
}

/// A command that ends the shell or the function.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FinalCommand {
    /// `exit`, `exit $?` or their like with `return`.
    ExitWithLastStatus,
    /// `exit N` or `return N`, where N is not 0.
    ExitWithFailure,
    Other,
}

impl Interpreter<'_> {
    /// Interprets the pipelines of `list` in order.
    pub(super) fn run_list(&mut self, frame: &Frame, list: &[Pipeline]) -> ListResult {
        let mut result = ListResult {
            outcome: Outcome::Success,
            succeeded: frame.runs_after,
        };
        let mut chain_frame = frame.clone();
        let mut chains = list
            .chunk_by(|_, next| next.operator != ListOperator::Sequence)
            .peekable();
        while let Some(chain) = chains.next() {
            let is_background = chain.last().is_some_and(|last| last.is_background);
            let is_status_kept = chains.peek().is_none_or(|next| {
                matches!(next, [only] if !is_group(&frame.tree, only)
                    && get_final_command(&frame.tree, only) == FinalCommand::ExitWithLastStatus)
            });
            let exits_on_failure = self.exits_on_failure(frame, chain);
            chain_frame.is_status_hidden = frame.is_status_hidden || is_background;
            chain_frame.is_background = frame.is_background || is_background;
            let checkpoint = self.state.create_checkpoint();
            let chain_result = self.run_chain(&chain_frame, chain, is_status_kept);
            if is_background {
                self.state.roll_back(checkpoint);
                result.succeeded = chain_frame.runs_after;
                continue;
            }
            if exits_on_failure {
                chain_frame.runs_after = chain_result.succeeded;
            }
            result.succeeded = chain_result.succeeded;
            if result.outcome != Outcome::Exit {
                result.outcome = chain_result.outcome;
            }
        }
        result
    }

    /// Returns whether the shell goes on after `chain` only if the chain's commands succeed.
    fn exits_on_failure(&self, frame: &Frame, chain: &[Pipeline]) -> bool {
        has_exit_handler(&frame.tree, chain)
            || chain.len() == 1 && self.state.has_option(ShellOptions::EXIT_ON_ERROR)
    }

    /// Interprets pipelines that are joined by `&&` and `||`. `is_status_kept` tells whether the
    /// status of the chain becomes that of its list.
    fn run_chain(&mut self, frame: &Frame, chain: &[Pipeline], is_status_kept: bool) -> ListResult {
        let has_exit_handler = has_exit_handler(&frame.tree, chain);
        let guarded_length = chain.len() - usize::from(has_exit_handler);
        let last_or_index = chain[..guarded_length]
            .iter()
            .rposition(|pipeline| pipeline.operator == ListOperator::Or);
        let mut pipeline_frame = frame.clone();
        let mut result = ListResult {
            outcome: Outcome::Success,
            succeeded: frame.runs_after,
        };
        // The states in which the chain may have stopped early.
        let mut stops: Vec<Snapshot> = Vec::new();
        let mut last_stop: Option<Checkpoint> = None;
        for (index, pipeline) in chain[..guarded_length].iter().enumerate() {
            let is_or = index > 0 && pipeline.operator == ListOperator::Or;
            if is_or || result.outcome != Outcome::Success {
                stops.extend(
                    last_stop
                        .take()
                        .map(|checkpoint| self.state.get_snapshot(checkpoint)),
                );
                if is_or {
                    self.widen_state(&mut stops);
                    result.succeeded = frame.runs_after;
                }
                last_stop = Some(self.state.create_checkpoint());
            }
            let ends_shell =
                index + 1 == chain.len() && self.state.has_option(ShellOptions::EXIT_ON_ERROR);
            pipeline_frame.runs_after = result.succeeded;
            pipeline_frame.is_status_hidden = frame.is_status_hidden
                || pipeline.is_negated
                || last_or_index.is_some_and(|or_index| index < or_index)
                || !(is_status_kept || has_exit_handler || ends_shell);
            let first_index = self.analysis.invocations.len();
            let previous_directories = self.state.context.directories.clone();
            result.outcome = self.run_pipeline(&pipeline_frame, pipeline);
            // After a failure, the next command runs with `cd build || true`, but not with `|| exit`.
            let tolerates_failure =
                last_or_index == Some(index + 1) && !is_jump(&frame.tree, &chain[index + 1]);
            if tolerates_failure && frame.kind.is_local() {
                self.allow_failed_directory_change(&previous_directories);
            }
            if result.outcome == Outcome::Exit
                && let Some(checkpoint) = last_stop.take()
            {
                self.state.roll_back(checkpoint);
                result.outcome = Outcome::Unknown;
            }
            if !is_or && !pipeline.is_negated {
                result.succeeded = self.add_prerequisite(first_index, result.succeeded);
            }
        }
        if has_exit_handler {
            self.run_in_subshell(|interpreter| {
                interpreter.run_pipeline(frame, &chain[guarded_length])
            });
            result.outcome = Outcome::Success;
            return result;
        }
        stops.extend(last_stop.map(|checkpoint| self.state.get_snapshot(checkpoint)));
        if !stops.is_empty() {
            self.widen_state(&mut stops);
            result.outcome = Outcome::Unknown;
        }
        result
    }

    /// Keeps the `previous` directories possible after `cd MISSING || …`.
    fn allow_failed_directory_change(&mut self, previous: &DirectorySet) {
        let directories = &mut self.state.context.directories;
        let file_system = self.environment.file_system;
        if directories != previous
            && !directories
                .iter()
                .any(|directory| file_system.is_directory(directory))
        {
            *directories = directories.iter().chain(previous.iter()).cloned().collect();
        }
    }

    fn widen_state(&mut self, stops: &mut Vec<Snapshot>) {
        for snapshot in stops.drain(..) {
            self.state.widen(snapshot);
        }
    }

    /// Appends the invocations from `first_index` on to the list `previous`.
    fn add_prerequisite(
        &mut self,
        first_index: usize,
        previous: Option<PrerequisiteId>,
    ) -> Option<PrerequisiteId> {
        let invocations = first_index..self.analysis.invocations.len();
        if invocations.is_empty() {
            return previous;
        }
        self.analysis.prerequisites.push(Prerequisite {
            invocations,
            previous,
        });
        Some(PrerequisiteId(self.analysis.prerequisites.len() - 1))
    }

    fn run_pipeline(&mut self, frame: &Frame, pipeline: &Pipeline) -> Outcome {
        let Some((&last_stage, earlier_stages)) = pipeline.stages.split_last() else {
            return Outcome::Success;
        };
        if earlier_stages.is_empty() {
            let outcome = self.run_command(frame, last_stage);
            return if pipeline.is_negated {
                Outcome::Unknown
            } else {
                outcome
            };
        }
        let mut stage_frame = frame.clone();
        stage_frame.is_status_hidden |= !self.state.has_option(ShellOptions::PIPE_FAILURE);
        for &stage in earlier_stages {
            stage_frame.input = self.capture_output(|interpreter| {
                interpreter
                    .run_in_subshell(|interpreter| interpreter.run_command(&stage_frame, stage));
            });
        }
        stage_frame.is_status_hidden = frame.is_status_hidden;
        self.run_in_subshell(|interpreter| interpreter.run_command(&stage_frame, last_stage));
        Outcome::Unknown
    }
}

/// Returns whether `chain` ends in `|| exit 1`, `|| { …; exit 1; }` or the like.
fn has_exit_handler(tree: &Script, chain: &[Pipeline]) -> bool {
    matches!(chain, [_, .., last] if last.operator == ListOperator::Or
        && get_final_command(tree, last) != FinalCommand::Other)
}

/// Returns whether `pipeline` leaves the shell, the function or the iteration, or is a group that may.
fn is_jump(tree: &Script, pipeline: &Pipeline) -> bool {
    let program = tree[pipeline.stages[0]].get_simple_words().first();
    program.is_none_or(|word| {
        matches!(
            tree.get_text(&word.span),
            "exit" | "return" | "continue" | "break"
        )
    })
}

fn is_group(tree: &Script, pipeline: &Pipeline) -> bool {
    matches!(tree[pipeline.stages[0]].kind, CommandKind::Group(_))
}

/// Classifies the command that `pipeline` consists of, or the last command of its group.
fn get_final_command(tree: &Script, pipeline: &Pipeline) -> FinalCommand {
    let [stage] = pipeline.stages[..] else {
        return FinalCommand::Other;
    };
    if let CommandKind::Group(body) = &tree[stage].kind {
        let last = body
            .last()
            .filter(|last| last.operator == ListOperator::Sequence);
        return last.map_or(FinalCommand::Other, |last| get_final_command(tree, last));
    }
    let mut words = tree[stage]
        .get_simple_words()
        .iter()
        .map(|word| tree.get_text(&word.span));
    match (words.next(), words.next()) {
        (Some("exit" | "return"), None | Some("$?")) => FinalCommand::ExitWithLastStatus,
        (Some("exit" | "return"), Some(status)) if status != "0" => FinalCommand::ExitWithFailure,
        _ => FinalCommand::Other,
    }
}
