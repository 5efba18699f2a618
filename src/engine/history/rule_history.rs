//! The state of one rule's history conditions. Each keeps only the position of its newest match,
//! so memory is constant and the order of the entries does not matter.

use super::buffer::{HistoryBuffer, HistoryPosition};
use super::call::PastCall;
use crate::base::{AbsolutePath, Deadline, Dialect, EvaluationError, RULE_TIMEOUT};
use crate::engine::command::CommandLine;
use crate::engine::command_matching::{SearchExtent, TextSearch, find_invocations};
use crate::engine::path_matching::{
    PathRole, PathSpelling, find_in_text, match_globs_on_text, match_path,
};
use crate::engine::path_resolution::{PathResolver, is_in_rule_scope};
use crate::engine::result::{ConditionResult, MatchStatus};
use crate::event::{CallOutcome, EventKindSet, SequenceKey, Visit};
use crate::pattern::{Haystack, Matcher};
use crate::rule::{Condition, Field, Predicate, Rule, RuleScope};
use crate::shell::{InvocationId, ShellAnalysis};

/// One history condition, and what has matched it.
pub struct HistoryConditionState<'r> {
    pub condition: &'r Condition,
    /// The condition's index in [`Rule::get_conditions`].
    pub index: usize,
    /// Whether it is a positive `edited_files` condition of `conditions` or `any`.
    defines_scope: bool,
    pub buffer: Option<HistoryBuffer>,
    pub last_match: Result<Option<HistoryPosition>, EvaluationError>,
}

/// What the conversation so far means for one rule.
pub struct RuleHistory<'r> {
    pub rule: &'r Rule,
    pub(super) states: Vec<HistoryConditionState<'r>>,
    /// The newest edit in the rule's scope.
    pub(super) last_edit: Option<HistoryPosition>,
    /// Whether any file of the rule's package was edited.
    pub has_package_edit: bool,
}

/// Returns whether `rule` is a stop rule that applies only after an edit in its package.
pub fn needs_package_edit(rule: &Rule) -> bool {
    rule.origin.scope == RuleScope::Package
        && rule
            .kinds
            .intersects(EventKindSet::STOP | EventKindSet::SUBAGENT_STOP)
}

impl<'r> RuleHistory<'r> {
    pub fn new(rule: &'r Rule) -> Self {
        let mut states = Vec::new();
        for (index, condition) in rule.get_conditions().enumerate() {
            if !condition.field.is_history() {
                continue;
            }
            let spans_entries = |matcher: &Matcher| {
                matches!(matcher, Matcher::Regex(regex) if regex.spans_lines())
                    || condition.field != Field::Transcript && matcher.get_source().contains(r"\n")
            };
            states.push(HistoryConditionState {
                condition,
                index,
                defines_scope: condition.field == Field::EditedFiles
                    && !condition.is_negated
                    && index < rule.all.len() + rule.any.len(),
                buffer: condition
                    .get_matchers()
                    .iter()
                    .any(spans_entries)
                    .then(HistoryBuffer::default),
                last_match: Ok(None),
            });
        }
        Self {
            rule,
            states,
            last_edit: None,
            has_package_edit: false,
        }
    }

    /// Returns the key of the newest edit in the rule's scope.
    pub fn get_last_edit_key(&self) -> Option<SequenceKey> {
        Some(self.last_edit?.key)
    }

    pub(super) fn is_open(&self, field: Field) -> bool {
        self.states
            .iter()
            .any(|state| state.condition.field == field && state.is_open())
    }

    pub(super) fn needs_calls(&self) -> bool {
        needs_package_edit(self.rule)
            || self
                .states
                .iter()
                .any(|state| state.condition.field != Field::Transcript)
    }

    /// Returns the entries that can still change the rule's outcome.
    pub(super) fn get_interest(&self) -> Visit {
        let any_range = self.rule.all.len()..self.rule.all.len() + self.rule.any.len();
        let is_any_satisfied = self.states.iter().any(|state| {
            any_range.contains(&state.index) && !state.condition.is_negated && !state.is_open()
        });
        let needs_all_entries = self.states.iter().any(|state| {
            state.is_open()
                && state.condition.field != Field::CommandsSinceEdit
                && !(is_any_satisfied && any_range.contains(&state.index))
        });
        let needs_last_edit = needs_package_edit(self.rule)
            || self.rule.reads_field(Field::EditedFiles)
            || self.rule.reads_field(Field::CommandsSinceEdit);
        match self.last_edit {
            _ if needs_all_entries => Visit::Continue,
            _ if !needs_last_edit => Visit::Stop,
            Some(position) => Visit::SkipOlder(position.key),
            None => Visit::Continue,
        }
    }

    pub(super) fn add_text(&mut self, key: SequenceKey, text: &Haystack, resolver: &PathResolver) {
        let position = HistoryPosition { key, index: 0 };
        for state in &mut self.states {
            if state.condition.field == Field::Transcript && state.is_open() {
                state.add_to_buffer(position, text);
                let result = match_text(&state.condition.predicate, text, resolver);
                state.record(result.map(|is_match| is_match.then_some(position)));
            }
        }
    }

    pub(super) fn add_call(&mut self, key: SequenceKey, call: &PastCall, resolver: &PathResolver) {
        let rule = self.rule;
        for (index, path) in call.find_edits(rule.follow_scripts, resolver) {
            if !is_in_rule_scope(rule, &path) {
                continue;
            }
            self.has_package_edit = true;
            let position = HistoryPosition { key, index };
            let spelling = PathSpelling::new(resolver, &path, &rule.origin.base_directory);
            let mut matched_indexes = Vec::new();
            for state in &mut self.states {
                if state.condition.field == Field::EditedFiles {
                    state.add_to_buffer(position, spelling.get_shortest());
                    let result = match_edit(state.condition, &spelling, resolver);
                    if result != Ok(false) {
                        matched_indexes.push(state.index);
                    }
                    state.record(result.map(|is_match| is_match.then_some(position)));
                }
            }
            if self.is_in_edit_scope(|state| matched_indexes.contains(&state.index)) {
                self.last_edit = self.last_edit.max(Some(position));
            }
        }
        if let Some(line) = &call.line {
            self.add_command(
                key,
                call,
                &line.select(rule.follow_scripts, resolver).analysis,
                resolver,
            );
        }
    }

    /// Returns whether an edit resets `commands_since_edit`, given the conditions that it matches.
    pub(super) fn is_in_edit_scope(
        &self,
        is_match: impl Fn(&HistoryConditionState) -> bool,
    ) -> bool {
        let mut scope_states = self
            .states
            .iter()
            .filter(|state| state.defines_scope)
            .peekable();
        scope_states.peek().is_none() || scope_states.any(is_match)
    }

    fn add_command(
        &mut self,
        key: SequenceKey,
        call: &PastCall,
        analysis: &ShellAnalysis,
        resolver: &PathResolver,
    ) {
        let (rule, last_edit) = (self.rule, self.last_edit);
        let end_position = HistoryPosition {
            key,
            index: usize::MAX,
        };
        for state in &mut self.states {
            let needs_success = match state.condition.field {
                Field::CommandsRun if state.is_open() => false,
                Field::CommandsSinceEdit if Some(end_position) > last_edit => true,
                _ => continue,
            };
            if state.buffer.is_some() && (!needs_success || call.outcome == CallOutcome::Succeeded)
            {
                let edit_in_line = last_edit.filter(|edit| needs_success && edit.key == key);
                let edit = edit_in_line.and_then(|edit| analysis.get_invocations().get(edit.index));
                let rest = analysis
                    .get_source()
                    .get(edit.map_or(0, |edit| edit.span.end)..);
                state.add_to_buffer(end_position, &rest.unwrap_or_default().into());
            }
            let result =
                find_command_matches(rule, state.condition, analysis, resolver).map(|mut ids| {
                    if needs_success {
                        call.retain_successes(&mut ids, analysis, resolver);
                    }
                    ids.iter()
                        .map(|id| HistoryPosition { key, index: id.0 })
                        .max()
                });
            state.record(result);
        }
    }
}

impl HistoryConditionState<'_> {
    /// Returns whether another match would change the state.
    fn is_open(&self) -> bool {
        self.last_match.as_ref().is_ok_and(|last_match| {
            last_match.is_none() || self.condition.field == Field::CommandsSinceEdit
        })
    }

    fn add_to_buffer(&mut self, position: HistoryPosition, text: &Haystack) {
        if let Some(buffer) = &mut self.buffer {
            buffer.add(position, text);
        }
    }

    fn record(&mut self, result: Result<Option<HistoryPosition>, EvaluationError>) {
        if let Ok(last_match) = self.last_match {
            self.last_match = result.map(|position| position.max(last_match));
        }
    }
}

/// Returns whether the positive form of an `edited_files` condition matches a file.
pub(super) fn match_edit(
    condition: &Condition,
    spelling: &PathSpelling,
    resolver: &PathResolver,
) -> Result<bool, EvaluationError> {
    let deadline = Deadline::after(RULE_TIMEOUT);
    let result = match_path(
        &condition.predicate,
        spelling,
        PathRole::File,
        resolver,
        deadline,
    )?;
    Ok(result.status == MatchStatus::Match)
}

/// Returns the invocations that the positive form of `condition` matches. A package rule sees those
/// that run in its directory, below it or above it.
pub(super) fn find_command_matches(
    rule: &Rule,
    condition: &Condition,
    analysis: &ShellAnalysis,
    resolver: &PathResolver,
) -> Result<Vec<InvocationId>, EvaluationError> {
    let mut ids: Vec<_> = match &condition.predicate {
        Predicate::Runs(patterns) => {
            find_invocations(patterns, analysis, SearchExtent::All, |_| true)
                .get_invocations()
                .collect()
        }
        Predicate::Text(matchers) => {
            let search =
                TextSearch::new(analysis, SearchExtent::All, Deadline::after(RULE_TIMEOUT));
            search.run(matchers, || true)?.get_invocations().collect()
        }
        Predicate::Glob(globs) => {
            let result = match_globs_on_text(globs, &analysis.get_typed_text().text, resolver);
            let ids = analysis.iter_invocations().map(|(id, _)| id);
            ids.filter(|_| result.status == MatchStatus::Match)
                .collect()
        }
    };
    let is_visible = |directory: &AbsolutePath| {
        is_in_rule_scope(rule, directory) || rule.origin.base_directory.starts_with(directory)
    };
    ids.retain(|&id| is_visible(&analysis[id].directory));
    Ok(ids)
}

fn match_text(
    predicate: &Predicate,
    text: &Haystack,
    resolver: &PathResolver,
) -> Result<bool, EvaluationError> {
    let result: ConditionResult = match predicate {
        Predicate::Text(matchers) => find_in_text(matchers, text, Deadline::after(RULE_TIMEOUT))?,
        Predicate::Glob(globs) => match_globs_on_text(globs, text, resolver),
        Predicate::Runs(patterns) => {
            let line = CommandLine::new(
                text,
                Dialect::Posix,
                &resolver.project.directory,
                resolver,
                true,
            );
            find_invocations(patterns, &line.typed.analysis, SearchExtent::First, |_| {
                true
            })
        }
    };
    Ok(result.status == MatchStatus::Match)
}
