//! Evaluates one rule on every operation, invocation and file operation of an event.

use std::ops::ControlFlow;
use std::rc::Rc;

use super::call_trace::trace_invocation;
use super::command::{AnalyzedCommand, get_access_kind};
use super::context::EvaluationContext;
use super::fields::{FieldReader, Target};
use super::history::{RuleHistory, needs_package_edit};
use super::path_resolution::is_in_rule_scope;
use super::subject::{Performer, Subject};
use super::target::{TargetEvaluator, TargetOutcome};
use super::trace::SubjectTrace;
use crate::base::{AbsolutePath, Deadline, EvaluationError};
use crate::event::{EventKind, Phase};
use crate::rule::{Field, FieldScope, Rule};
use crate::shell::git;

/// The number of subjects that a trace records, besides the one that matches.
const MAX_TRACED_SUBJECT_COUNT: usize = 50;

/// What a rule says about an event.
#[derive(Clone)]
pub(super) enum RuleOutcome {
    NoMatch,
    /// All other conditions hold, so the transcript is worth reading.
    NeedsHistory,
    /// With the followed script that the match comes from.
    Match(Option<Rc<str>>),
}

/// Returns whether `rule` is evaluated in the event's phase and on its tool.
pub(super) fn is_rule_applicable(rule: &Rule, context: &EvaluationContext) -> bool {
    let event = context.event;
    rule.runs_in_phase(event.phase)
        && match &event.tool {
            Some(tool) => {
                let mut other_names = tool
                    .native_name
                    .as_deref()
                    .into_iter()
                    .chain(tool.aliases.iter().copied());
                rule.admits_tool(&tool.name) || other_names.any(|name| rule.admits_tool(name))
            }
            None => event.phase != Phase::Prompt || !rule.names_tools(),
        }
}

/// Evaluates `rule`. With `traces`, it also records every condition.
pub(super) fn evaluate_rule<'r>(
    rule: &'r Rule,
    context: &EvaluationContext,
    history: Option<&RuleHistory>,
    command: Option<&AnalyzedCommand>,
    deadline: Deadline,
    traces: Option<&mut Vec<SubjectTrace<'r>>>,
) -> Result<RuleOutcome, EvaluationError> {
    if context.event.phase.is_stop() && needs_package_edit(rule) {
        match history {
            None => return Ok(RuleOutcome::NeedsHistory),
            Some(history) if !history.has_package_edit => return Ok(RuleOutcome::NoMatch),
            Some(_) => {}
        }
    }
    let reader = FieldReader {
        context,
        rule,
        command,
        deadline,
    };
    let targets = TargetEvaluator::new(&reader, rule.get_conditions(), history);
    let mut evaluator = RuleEvaluator {
        reader: &reader,
        targets,
        traces,
        pending_error: None,
    };
    match evaluator.evaluate_subjects() {
        ControlFlow::Break(outcome) => outcome,
        ControlFlow::Continue(()) => evaluator
            .pending_error
            .map_or(Ok(RuleOutcome::NoMatch), Err),
    }
}

/// Ends the evaluation with the rule's outcome.
type Flow = ControlFlow<Result<RuleOutcome, EvaluationError>>;

struct RuleEvaluator<'a, 'r, 't> {
    reader: &'a FieldReader<'a>,
    targets: TargetEvaluator<'a, 'r>,
    traces: Option<&'t mut Vec<SubjectTrace<'r>>>,
    /// Why some target is undecided. A match on another one makes it irrelevant.
    pending_error: Option<EvaluationError>,
}

impl RuleEvaluator<'_, '_, '_> {
    fn evaluate_subjects(&mut self) -> Flow {
        let FieldReader {
            context,
            rule,
            command,
            ..
        } = *self.reader;
        for subject in context
            .get_subjects()
            .iter()
            .filter(|subject| rule.covers_kind(subject.kind))
        {
            let candidates = self.targets.find_candidates(subject);
            if candidates.is_empty() {
                self.evaluate_target(Target {
                    subject,
                    invocation: None,
                })?;
            }
            for id in candidates {
                self.evaluate_target(Target {
                    subject,
                    invocation: Some(id),
                })?;
            }
        }
        if rule.kinds.has_kind(EventKind::Read)
            && rule.reads_field(Field::FilePath)
            && let Some(error) = &context.get_event_subjects().error
        {
            self.pending_error = Some(error.clone());
        }
        let Some(command) = command else {
            return Flow::Continue(());
        };
        for kind in rule.kinds.iter_kinds() {
            for subject in command.get_subjects(kind, &context.resolver) {
                self.evaluate_target(Target {
                    subject,
                    invocation: subject.get_invocation(),
                })?;
            }
            self.check_file_limits(command, kind);
            if kind == EventKind::Delete {
                self.evaluate_discards(command)?;
            }
        }
        Flow::Continue(())
    }

    /// Records an error if a limit hides file operations of `kind` that the rule could match.
    fn check_file_limits(&mut self, command: &AnalyzedCommand, kind: EventKind) {
        let FieldReader { context, rule, .. } = *self.reader;
        if let Some(access_kind) = get_access_kind(kind)
            && let Some(error) = command
                .get_accesses(access_kind, &context.resolver)
                .error
                .as_ref()
                .or(command.analysis.get_error())
            && (!rule.kinds.has_kind(EventKind::Bash)
                || rule.get_conditions().any(|condition| {
                    condition.field.get_spec().scope == FieldScope::File
                        && !condition.key.is_empty()
                }))
            && !self.targets.excludes_file_operations(&Subject::new(
                kind,
                None,
                Performer::Operation(0),
            ))
        {
            self.pending_error = Some(error.clone());
        }
    }

    /// Evaluates the files whose uncommitted content a git command would discard.
    fn evaluate_discards(&mut self, command: &AnalyzedCommand) -> Flow {
        for (id, invocation) in command.analysis.iter_invocations() {
            let create_subject =
                |path| Subject::new(EventKind::Delete, path, Performer::Invocation(id));
            if !git::may_discard_files(invocation)
                || self.targets.excludes_file_operations(&create_subject(None))
            {
                continue;
            }
            let files = self
                .reader
                .context
                .find_discarded_files(command, id, self.reader.deadline)
                .unwrap_or_else(|error| {
                    self.pending_error = Some(error);
                    Vec::new()
                });
            for (path, status) in files {
                let subject = create_subject(Some(path));
                subject.status.get_or_init(|| status);
                self.evaluate_target(Target {
                    subject: &subject,
                    invocation: Some(id),
                })?;
            }
        }
        Flow::Continue(())
    }

    fn evaluate_target(&mut self, target: Target) -> Flow {
        let reader = self.reader;
        let scope_path = target
            .subject
            .path
            .as_ref()
            .unwrap_or_else(|| reader.get_directory(target));
        if !reader.context.event.phase.is_stop() && !is_in_rule_scope(reader.rule, scope_path) {
            return Flow::Continue(());
        }
        let mut conditions = Vec::new();
        let mut outcome = self
            .targets
            .evaluate(target, self.traces.as_ref().map(|_| &mut conditions));
        if outcome != Ok(TargetOutcome::NoMatch) && self.is_own_file(target.subject) {
            outcome = Ok(TargetOutcome::NoMatch);
        }
        let is_match = outcome == Ok(TargetOutcome::Match);
        let mut invocation = target.invocation;
        if is_match || self.traces.is_some() {
            invocation = invocation.or_else(|| self.targets.find_first_match(target.subject));
        }
        if self
            .traces
            .as_ref()
            .is_some_and(|traces| is_match || traces.len() < MAX_TRACED_SUBJECT_COUNT)
        {
            let (kind, path) = (target.subject.kind, target.subject.path.clone());
            let invocation = reader
                .command
                .zip(invocation)
                .map(|(command, id)| trace_invocation(reader.context, command, id, path.as_ref()));
            let unexpanded_word = target.subject.unexpanded_word.clone();
            for trace in &mut conditions {
                if let (Ok(result), Some(_)) = (&mut trace.result, &unexpanded_word) {
                    result.evidence = None;
                }
            }
            if let Some(traces) = &mut self.traces {
                traces.push(SubjectTrace {
                    kind,
                    path,
                    unexpanded_word,
                    invocation,
                    is_match,
                    conditions,
                });
            }
        }
        match outcome {
            Ok(TargetOutcome::Match) => {
                let script = reader
                    .command
                    .zip(invocation)
                    .and_then(|(command, id)| command.analysis[id].script.clone());
                return Flow::Break(Ok(RuleOutcome::Match(script)));
            }
            Ok(TargetOutcome::NeedsHistory) => return Flow::Break(Ok(RuleOutcome::NeedsHistory)),
            Ok(TargetOutcome::NoMatch) => {}
            Err(error) => self.pending_error = Some(error),
        }
        match reader.deadline.check() {
            Err(error) if target.invocation.is_some() => {
                Flow::Break(Err(self.pending_error.take().unwrap_or(error)))
            }
            _ => Flow::Continue(()),
        }
    }

    /// A rule's file contains its pattern and its examples, so the rule would match every edit of it.
    fn is_own_file(&self, subject: &Subject) -> bool {
        let FieldReader {
            context,
            rule,
            command,
            ..
        } = *self.reader;
        let resolver = &context.resolver;
        let is_own_path = |path: &AbsolutePath| {
            *path == rule.origin.path
                || resolver.resolve_path(path) == resolver.resolve_path(&rule.origin.path)
        };
        match (subject.kind, command) {
            (EventKind::File, _) => subject.path.as_ref().is_some_and(is_own_path),
            (EventKind::Bash, Some(command)) => {
                command.analysis.is_single_pipeline()
                    && command.analysis.get_source().contains(".md")
                    && command.get_subjects(EventKind::Read, resolver).is_empty()
                    && command.get_subjects(EventKind::Delete, resolver).is_empty()
                    && matches!(command.get_subjects(EventKind::File, resolver), [only] if self.is_own_file(only))
            }
            _ => false,
        }
    }
}
