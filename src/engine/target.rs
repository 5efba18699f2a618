//! Evaluates all conditions of one rule on one target, the cheap ones first.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use super::command_matching::SearchExtent;
use super::condition::ConditionEvaluator;
use super::evaluation_state::EvaluationState;
use super::exemption::Exemption;
use super::fields::{FieldReader, Target, resolve_field};
use super::history::{LineHistory, RuleHistory};
use super::result::{ConditionResult, MatchStatus};
use super::subject::Subject;
use super::trace::{ConditionGroup, ConditionTrace};
use crate::base::{AbsolutePath, EvaluationError};
use crate::event::EventKind;
use crate::rule::{Condition, Cost, Field, FieldScope, Predicate, RuleScope};
use crate::shell::InvocationId;

type Outcome = Result<ConditionResult, EvaluationError>;

/// What a rule's conditions say about one target.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TargetOutcome {
    NoMatch,
    /// All other conditions hold, so the transcript is worth reading.
    NeedsHistory,
    Match,
}

/// Identifies the targets on which a condition has the same result.
#[derive(PartialEq)]
enum ResultKey {
    /// All subjects of this kind.
    Kind(EventKind),
    /// All operations on this file.
    Path(AbsolutePath),
}

/// One condition of the rule, with the values that are cached for it.
struct ConditionSlot<'r> {
    /// The index in `Rule::get_conditions`.
    index: usize,
    group: ConditionGroup,
    condition: &'r Condition,
    cost: Cost,
    last_result: RefCell<Option<(ResultKey, Outcome)>>,
    invocations: OnceCell<BTreeSet<InvocationId>>,
    exemption: OnceCell<Exemption>,
}

/// Evaluates the conditions of one rule on the targets of one event.
pub(super) struct TargetEvaluator<'a, 'r> {
    reader: &'a FieldReader<'a>,
    /// Sorted by cost.
    slots: Vec<ConditionSlot<'r>>,
    /// Whether the outcome can differ between the invocations of one command line.
    is_per_invocation: bool,
    history: Option<&'a RuleHistory<'a>>,
    line_history: OnceCell<Result<LineHistory<'a>, EvaluationError>>,
}

impl<'a, 'r> TargetEvaluator<'a, 'r> {
    /// `conditions` are those of the reader's rule. Without `history`, a target that needs it has
    /// the outcome [`TargetOutcome::NeedsHistory`].
    pub fn new(
        reader: &'a FieldReader<'a>,
        conditions: impl Iterator<Item = &'r Condition>,
        history: Option<&'a RuleHistory<'a>>,
    ) -> Self {
        let rule = reader.rule;
        let mut is_per_invocation =
            rule.origin.scope == RuleScope::Package || !rule.overridden_directories.is_empty();
        let mut slots = Vec::new();
        for (index, condition) in conditions.enumerate() {
            let group = match index {
                _ if index < rule.all.len() => ConditionGroup::All,
                _ if index < rule.all.len() + rule.any.len() => ConditionGroup::Any,
                _ => ConditionGroup::Unless,
            };
            let spec = condition.field.get_spec();
            is_per_invocation |= match condition.field {
                Field::Command => group == ConditionGroup::Unless,
                _ => matches!(spec.scope, FieldScope::Invocation | FieldScope::History),
            };
            let (last_result, invocations, exemption) = Default::default();
            slots.push(ConditionSlot {
                index,
                group,
                condition,
                cost: spec.cost,
                last_result,
                invocations,
                exemption,
            });
        }
        slots.sort_by_key(|slot| slot.cost);
        Self {
            reader,
            slots,
            is_per_invocation,
            history,
            line_history: OnceCell::new(),
        }
    }

    /// Evaluates the rule on `target`. With `traces`, it evaluates and records every condition.
    pub fn evaluate(
        &self,
        target: Target,
        mut traces: Option<&mut Vec<ConditionTrace<'r>>>,
    ) -> Result<TargetOutcome, EvaluationError> {
        let mut state = EvaluationState::new(self.reader.rule);
        let mut indexed_traces = Vec::new();
        let mut needs_history = false;
        for slot in &self.slots {
            if slot.cost > Cost::Long {
                state.finish_command_conditions();
            }
            let is_needed = state.needs_condition(slot.group);
            if slot.cost == Cost::History && self.history.is_none() {
                needs_history |= is_needed;
            } else if is_needed || traces.is_some() {
                let mut result = self.evaluate_condition(slot, target);
                if is_needed {
                    state.add_result(slot.group, &result);
                }
                if traces.is_some() {
                    if let Ok(result) = &mut result {
                        select_evidence(result, target.invocation);
                    }
                    let trace = ConditionTrace {
                        group: slot.group,
                        condition: slot.condition,
                        result,
                    };
                    indexed_traces.push((slot.index, trace));
                }
            }
        }
        if let Some(traces) = &mut traces {
            indexed_traces.sort_by_key(|(index, _)| *index);
            traces.extend(indexed_traces.into_iter().map(|(_, trace)| trace));
        }
        state.finish_command_conditions();
        if needs_history {
            return Ok(TargetOutcome::NeedsHistory);
        }
        Ok(if state.compute_outcome()? {
            TargetOutcome::Match
        } else {
            TargetOutcome::NoMatch
        })
    }

    /// Returns whether a cheap condition that reads no file rules out every file operation of the
    /// subject's kind and performer. The subject needs no path.
    pub fn excludes_file_operations(&self, subject: &Subject) -> bool {
        let target = Target {
            subject,
            invocation: subject.get_invocation(),
        };
        self.slots.iter().any(|slot| {
            let is_known = match slot.condition.field.get_spec().scope {
                FieldScope::Event => true,
                FieldScope::Invocation => slot.cost <= Cost::Long && target.invocation.is_some(),
                FieldScope::File | FieldScope::History => false,
            };
            is_known && self.is_failing(slot, target)
        })
    }

    fn is_failing(&self, slot: &ConditionSlot, target: Target) -> bool {
        slot.group == ConditionGroup::All
            && self
                .get_result(slot, target)
                .is_ok_and(|result| result.status < MatchStatus::MentionOnly)
    }

    /// Returns the invocations to evaluate the rule on, for the command line `subject`. It is empty
    /// if the rule is evaluated once, on the line.
    pub fn find_candidates(&self, subject: &Subject) -> Vec<InvocationId> {
        let Some(command) = self
            .reader
            .command
            .filter(|_| self.is_per_invocation && subject.kind == EventKind::Bash)
        else {
            return Vec::new();
        };
        let target = Target {
            subject,
            invocation: None,
        };
        if self
            .get_command_slots(subject)
            .any(|slot| self.is_failing(slot, target))
        {
            return Vec::new();
        }
        if let Some(anchors) = self.find_anchors(subject) {
            return anchors;
        }
        let is_command_only = self
            .get_command_slots(subject)
            .filter(|slot| slot.group == ConditionGroup::Any)
            .count()
            == self.reader.rule.any.len();
        if is_command_only && !self.reader.rule.any.is_empty() {
            return self.find_alternative_matches(subject);
        }
        command
            .analysis
            .iter_invocations()
            .map(|(id, _)| id)
            .collect()
    }

    /// Returns the first invocation that a positive condition on the command matches.
    pub fn find_first_match(&self, subject: &Subject) -> Option<InvocationId> {
        let slots = self
            .get_command_slots(subject)
            .filter(|slot| slot.group != ConditionGroup::Unless);
        slots
            .filter_map(|slot| self.get_invocations(slot, subject).last().copied())
            .next()
    }

    /// Iterates over the positive conditions that read the command of `subject`.
    fn get_command_slots(&self, subject: &Subject) -> impl Iterator<Item = &ConditionSlot<'r>> {
        self.slots
            .iter()
            .filter(|slot| self.is_command_slot(slot, subject))
    }

    fn is_command_slot(&self, slot: &ConditionSlot, subject: &Subject) -> bool {
        !slot.condition.is_negated
            && self.reader.command.is_some()
            && resolve_field(slot.condition, subject.kind, self.reader.context) == Field::Command
    }

    fn get_invocations<'s>(
        &self,
        slot: &'s ConditionSlot,
        subject: &Subject,
    ) -> &'s BTreeSet<InvocationId> {
        slot.invocations.get_or_init(|| {
            let result = self.get_result(
                slot,
                Target {
                    subject,
                    invocation: None,
                },
            );
            result
                .iter()
                .flat_map(ConditionResult::get_invocations)
                .collect()
        })
    }

    /// Returns the invocations that the `conditions` on the command match: those that all of them
    /// match, or else those of the first, with `runs` before the others.
    fn find_anchors(&self, subject: &Subject) -> Option<Vec<InvocationId>> {
        let mut slots: Vec<_> = self
            .get_command_slots(subject)
            .filter(|slot| slot.group == ConditionGroup::All)
            .collect();
        slots.retain(|slot| !self.get_invocations(slot, subject).is_empty());
        slots.sort_by_key(|slot| !matches!(slot.condition.predicate, Predicate::Runs(_)));
        let (first, others) = slots.split_first()?;
        let all: Vec<_> = self
            .get_invocations(first, subject)
            .iter()
            .copied()
            .collect();
        let mut common = all.clone();
        common.retain(|id| {
            others
                .iter()
                .all(|slot| self.get_invocations(slot, subject).contains(id))
        });
        Some(if common.is_empty() { all } else { common })
    }

    /// Returns the invocations that the `any` conditions on the command match.
    fn find_alternative_matches(&self, subject: &Subject) -> Vec<InvocationId> {
        let slots = self
            .get_command_slots(subject)
            .filter(|slot| slot.group == ConditionGroup::Any);
        let ids: BTreeSet<_> = slots
            .flat_map(|slot| self.get_invocations(slot, subject))
            .collect();
        ids.into_iter().copied().collect()
    }

    fn evaluate_condition(&self, slot: &ConditionSlot, target: Target) -> Outcome {
        if let (Cost::History, Some(history)) = (slot.cost, self.history) {
            let reader = self.reader;
            let build = || LineHistory::new(history, reader.command, &reader.context.resolver);
            let line_history = self
                .line_history
                .get_or_init(build)
                .as_ref()
                .map_err(Clone::clone)?;
            return line_history.evaluate(slot.index, target.invocation, reader.deadline);
        }
        let result = self.get_result(slot, target)?;
        if let Some(id) = target.invocation
            && !result.command_matches.is_empty()
            && !self.applies_to_invocation(slot, &result, target.subject, id)
        {
            return Ok(ConditionResult::default());
        }
        Ok(result)
    }

    /// Returns whether the matches in `result` count for the invocation `id`.
    fn applies_to_invocation(
        &self,
        slot: &ConditionSlot,
        result: &ConditionResult,
        subject: &Subject,
        id: InvocationId,
    ) -> bool {
        let is_line = subject.kind == EventKind::Bash;
        match (slot.group, self.reader.command) {
            (ConditionGroup::Any, _) if is_line => {
                let has_anchor = self.get_command_slots(subject).any(|other| {
                    other.group == ConditionGroup::All
                        && !self.get_invocations(other, subject).is_empty()
                });
                let invocations = self.get_invocations(slot, subject);
                has_anchor || invocations.is_empty() || invocations.contains(&id)
            }
            (ConditionGroup::Unless, Some(command))
                if is_line || !slot.condition.get_matchers().is_empty() =>
            {
                let build = || {
                    Exemption::new(
                        &command.analysis,
                        result,
                        &self.find_matched_invocations(subject),
                    )
                };
                slot.exemption.get_or_init(build).covers(id)
            }
            _ => true,
        }
    }

    /// Returns the invocations that the rule is about, before `unless` is applied.
    fn find_matched_invocations(&self, subject: &Subject) -> Vec<InvocationId> {
        let reader = self.reader;
        if subject.kind == EventKind::Bash {
            return self
                .find_anchors(subject)
                .unwrap_or_else(|| self.find_alternative_matches(subject));
        }
        let mut ids = Vec::from_iter(subject.get_invocation());
        for kind in reader.rule.kinds.iter_kinds() {
            let operations = reader
                .command
                .map(|command| command.get_subjects(kind, &reader.context.resolver));
            for subject in operations.unwrap_or_default() {
                let target = Target {
                    subject,
                    invocation: subject.get_invocation(),
                };
                if !self
                    .slots
                    .iter()
                    .any(|slot| slot.cost < Cost::Git && self.is_failing(slot, target))
                {
                    ids.extend(target.invocation);
                }
            }
        }
        ids
    }

    /// Evaluates a condition that is not a history condition, or reuses its last result.
    fn get_result(&self, slot: &ConditionSlot, target: Target) -> Outcome {
        let (reader, subject) = (self.reader, target.subject);
        let field = resolve_field(slot.condition, subject.kind, reader.context);
        let key = match (field, &subject.path) {
            (Field::FileText, Some(path)) => Some(ResultKey::Path(path.clone())),
            (Field::Command, _)
                if subject.kind == EventKind::Bash || !slot.condition.get_matchers().is_empty() =>
            {
                Some(ResultKey::Kind(subject.kind))
            }
            _ if field.get_spec().scope == FieldScope::Event => Some(ResultKey::Kind(subject.kind)),
            _ => None,
        };
        if let Some((last_key, result)) = &*slot.last_result.borrow()
            && Some(last_key) == key.as_ref()
        {
            return result.clone();
        }
        let extent = if self.is_per_invocation {
            SearchExtent::All
        } else {
            SearchExtent::First
        };
        let result = ConditionEvaluator {
            reader,
            condition: slot.condition,
            group: slot.group,
            extent,
        }
        .evaluate(target);
        if let Some(key) = key {
            slot.last_result.replace(Some((key, result.clone())));
        }
        result
    }
}

/// Makes the match in `invocation` the evidence of `result`.
fn select_evidence(result: &mut ConditionResult, invocation: Option<InvocationId>) {
    let matches = Rc::clone(&result.command_matches);
    if let Some(found) = matches
        .iter()
        .find(|found| invocation.is_some_and(|id| found.invocations.contains(&id)))
    {
        result.evidence = Some(found.evidence.clone());
    }
}
