//! The few bytes of a rule that tell that it cannot match an event, so that it is never decoded.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::command::get_access_kind;
use super::context::EvaluationContext;
use super::subject::{EventSubjects, Subject};
use crate::event::{EventKind, EventKindSet, Phase};
use crate::pattern::Prefilter;
use crate::rule::{Condition, Field, Predicate, Rule};
use crate::shell::git;

/// A necessary condition for a rule to match or to fail with an error.
#[derive(Serialize, Deserialize)]
pub struct RuleSummary<'a> {
    /// A bit for each phase that the rule runs in.
    phases: u8,
    /// The kinds of the event's own operations that it covers.
    operation_kinds: EventKindSet,
    /// The kinds of a command's file operations that it covers.
    file_kinds: EventKindSet,
    follow_scripts: bool,
    /// Packed prefilters, one of which a shell command must pass. If empty, every command passes.
    #[serde(borrow)]
    command_filter: Cow<'a, str>,
    /// The same for the path of a file operation.
    #[serde(borrow)]
    path_filter: Cow<'a, str>,
}

impl RuleSummary<'_> {
    /// Summarizes `rule`.
    pub fn new(rule: &Rule) -> Self {
        let phases = Phase::ALL
            .into_iter()
            .filter(|&phase| rule.runs_in_phase(phase));
        let kinds = EventKind::ALL
            .into_iter()
            .filter(|&kind| rule.covers_kind(kind));
        Self {
            phases: phases.map(|phase| 1 << phase as u8).sum(),
            operation_kinds: kinds.map(EventKindSet::from_kind).collect(),
            file_kinds: rule.kinds & EventKindSet::FILE_OPERATIONS,
            follow_scripts: rule.follow_scripts,
            command_filter: build_filter(rule, &[Field::Main, Field::Command]).into(),
            path_filter: build_filter(rule, &[Field::FilePath]).into(),
        }
    }

    /// Returns whether the rule is evaluated in `phase`.
    pub fn runs_in_phase(&self, phase: Phase) -> bool {
        self.phases >> phase as u8 & 1 == 1
    }
}

impl EvaluationContext<'_> {
    /// Returns `false` only if the summarized rule neither matches this event nor fails on it.
    pub fn may_match(&self, summary: &RuleSummary) -> bool {
        if !summary.runs_in_phase(self.event.phase) {
            return false;
        }
        let may_match_path = |subject: &Subject| {
            summary.path_filter.is_empty()
                || Prefilter::may_match_packed(
                    &summary.path_filter,
                    subject.get_prefilter_haystack(&self.resolver),
                )
        };
        let Some(command) = self.get_command(summary.follow_scripts) else {
            let EventSubjects { subjects, error } = self.get_event_subjects();
            let mut subjects = subjects
                .iter()
                .filter(|subject| summary.operation_kinds.has_kind(subject.kind));
            return error.is_some() || subjects.any(may_match_path);
        };
        let analysis = &command.analysis;
        if analysis.get_error().is_some() || self.event.operations.len() > 1 {
            return true;
        }
        if summary.operation_kinds.has_kind(EventKind::Bash)
            && (summary.command_filter.is_empty()
                || Prefilter::may_match_packed(
                    &summary.command_filter,
                    analysis.get_prefilter_haystack(),
                ))
        {
            return true;
        }
        summary.file_kinds.iter_kinds().any(|kind| {
            let has_error = |access_kind| {
                command
                    .get_accesses(access_kind, &self.resolver)
                    .error
                    .is_some()
            };
            command
                .get_subjects(kind, &self.resolver)
                .iter()
                .any(may_match_path)
                || get_access_kind(kind).is_some_and(has_error)
                || kind == EventKind::Delete
                    && analysis
                        .get_invocations()
                        .iter()
                        .any(git::may_discard_files)
        })
    }
}

/// Packs the prefilters of a condition on one of `fields` that must hold, or of all under `any`.
fn build_filter(rule: &Rule, fields: &[Field]) -> String {
    let build = |condition| build_prefilters(condition, fields);
    let prefilters = rule.all.iter().find_map(build).or_else(|| {
        let alternatives: Option<Vec<_>> = rule.any.iter().map(build).collect();
        Some(alternatives?.concat())
    });
    Prefilter::pack(&prefilters.unwrap_or_default())
}

fn build_prefilters(condition: &Condition, fields: &[Field]) -> Option<Vec<Prefilter>> {
    if condition.is_negated || !fields.contains(&condition.field) {
        return None;
    }
    match &condition.predicate {
        Predicate::Text(matchers) => Some(
            matchers
                .iter()
                .map(|matcher| matcher.get_prefilter())
                .collect(),
        ),
        Predicate::Runs(patterns) => Some(
            patterns
                .iter()
                .map(|pattern| Prefilter::from_words(pattern.get_required_literals()))
                .collect(),
        ),
        Predicate::Glob(_) => None,
    }
}
