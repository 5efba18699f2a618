//! Builds the response to one event from its evaluation.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::delivery::{defer_context, route_messages};
use super::diagnostics::{DiagnosticReport, WrittenFile};
use super::messages;
use super::stops::{StopOutcome, decide_stop_blocks, is_stop_deferred, track_turn};
use crate::engine::{Evaluation, EvaluationContext, RuleMatch};
use crate::event::{Decision, Event, HostCapabilities, Message, Phase, Response};
use crate::protection::{RetainedRules, RuleChange, Threats, record_approval};
use crate::rule::{Action, Rule};
use crate::state::{SessionState, compute_key};
use crate::system::Project;

/// Everything that a response depends on, apart from the session's state.
pub struct PolicyInput<'a, 'c, 'r> {
    /// The event and its environment.
    pub context: &'a EvaluationContext<'c>,
    /// The result of the rules on the event.
    pub evaluation: &'a Evaluation<'r>,
    /// What the host does with a response in this phase.
    pub capabilities: HostCapabilities,
    /// Whether the user sees the whole reason if this call is denied.
    pub is_denial_displayed: bool,
    /// What the call would do to the rules, or to hookify.
    pub threats: Threats<'r>,
    /// The previous versions of rules that were evaluated along with the current ones.
    pub retained_rules: Option<&'a RetainedRules>,
    /// The rules whose previous versions were retained on this event.
    pub rule_changes: &'a [RuleChange],
    /// The loaded rules, whose diagnostics are reported.
    pub rules: &'a [Rule],
    /// The digests of those diagnostics. If there is none, `rules` is not read.
    pub diagnostics_digests: &'a [u64],
    /// The rule files that the call has written.
    pub written_files: &'a [WrittenFile<'a>],
}

impl<'a, 'c, 'r> PolicyInput<'a, 'c, 'r> {
    /// Returns an input without threats, retained rules or diagnostics.
    pub fn new(
        context: &'a EvaluationContext<'c>,
        evaluation: &'a Evaluation<'r>,
        capabilities: HostCapabilities,
    ) -> Self {
        Self {
            context,
            evaluation,
            capabilities,
            is_denial_displayed: false,
            threats: Threats::default(),
            retained_rules: None,
            rule_changes: &[],
            rules: &[],
            diagnostics_digests: &[],
            written_files: &[],
        }
    }

    /// Returns whether there is a match, an error, a threat or a changed rule to report.
    fn has_findings(&self) -> bool {
        let (evaluation, threats) = (self.evaluation, &self.threats);
        !evaluation.matched_rules.is_empty()
            || !evaluation.errors.is_empty()
            || !evaluation.unchecked_rules.is_empty()
            || !threats.rules.is_empty()
            || threats.error.is_some()
            || threats.disables_hookify
            || !self.rule_changes.is_empty()
    }
}

/// A response, and the matches that it is made of.
#[derive(Default)]
pub struct PolicyOutcome<'r> {
    /// What the host receives.
    pub response: Response<'r>,
    /// The matches whose message the user sees, after `once` and the stop policy, each with the
    /// action that it took.
    pub reported_rules: Vec<(&'r Rule, Action)>,
}

/// Decides the outcome of an event and who is told what, and records that in `state`.
pub fn build_response<'r>(
    input: &PolicyInput<'_, '_, 'r>,
    state: &mut SessionState,
) -> PolicyOutcome<'r> {
    let event = input.context.event;
    if event.session.is_compacted {
        state.update(|record| record.reported_keys.clear());
    }
    track_turn(event, state);

    let mut outcome = PolicyOutcome::default();
    if input.has_findings() {
        outcome = report_findings(input, state);
    }
    defer_context(&mut outcome.response, event, input.capabilities, state);
    let report = DiagnosticReport {
        event,
        project: input.context.project,
        rules: input.rules,
        digests: input.diagnostics_digests,
        written_files: input.written_files,
    };
    report.add_to_response(&mut outcome.response, input.capabilities, state);
    outcome
}

// Most events have no finding, and inlining this would spread their code over more pages.
#[inline(never)]
fn report_findings<'r>(
    input: &PolicyInput<'_, '_, 'r>,
    state: &mut SessionState,
) -> PolicyOutcome<'r> {
    let event = input.context.event;
    let mut builder = ResponseBuilder {
        input,
        event,
        project: input.context.project,
        messages: Vec::new(),
        user_notices: Vec::new(),
        reported_rules: Vec::new(),
    };
    if !is_stop_deferred(event) {
        builder.add_matches(state);
        builder.add_errors();
        builder.add_unchecked_rules(state);
    }
    builder.add_threats();
    builder.add_rule_changes();

    let mut response = route_messages(
        builder.messages,
        event.phase,
        input.capabilities,
        input.is_denial_displayed,
    );
    response.user_messages.extend(builder.user_notices);
    if response.decision == Some(Decision::Ask) {
        record_approval(event, &input.threats.rules, state);
    }
    PolicyOutcome {
        response,
        reported_rules: builder.reported_rules,
    }
}

struct ResponseBuilder<'a, 'c, 'r> {
    input: &'a PolicyInput<'a, 'c, 'r>,
    event: &'a Event<'a>,
    project: &'a Project,
    /// Each message with the action that it represents.
    messages: Vec<(Action, Message<'r>)>,
    /// Messages that must not reach the model, even in the reason of a blocked stop.
    user_notices: Vec<Message<'r>>,
    reported_rules: Vec<(&'r Rule, Action)>,
}

impl<'a, 'r> ResponseBuilder<'a, '_, 'r> {
    fn add_matches(&mut self, state: &mut SessionState) {
        let mut matches = self.select_matches();
        if matches.is_empty() {
            return;
        }
        if self.event.phase.is_stop() {
            self.apply_stop_policy(&mut matches, state);
        }
        self.remove_repeated_warnings(&mut matches, state);
        for (rule_match, action) in matches {
            let rule = rule_match.rule;
            self.reported_rules.push((rule, action));
            let mut add_message = |message| self.messages.push((action, message));
            add_message(messages::format_rule_message(rule));
            if let Some(script) = &rule_match.script {
                add_message(messages::describe_script_match(rule, script));
            }
            if let Some(reason) = self
                .input
                .retained_rules
                .and_then(|retained| retained.get_reason(rule))
            {
                let message = messages::describe_retained_match(rule, reason, self.project);
                add_message(message);
            } else if action == Action::Block && self.event.phase == Phase::Prompt {
                add_message(messages::describe_blocked_prompt(rule, self.project));
            } else if action == Action::Block && self.input.is_denial_displayed {
                let notice = messages::describe_blocked_call(rule, self.project);
                self.user_notices.push(notice);
            }
        }
    }

    /// Returns the matches with their actions. A retained version asks instead of blocking a call,
    /// and is omitted if the file's current version is at least as strict.
    fn select_matches(&self) -> Vec<(&'a RuleMatch<'r>, Action)> {
        let is_retained = |rule: &Rule| {
            let retained_rules = self.input.retained_rules;
            retained_rules.is_some_and(|retained| retained.get_reason(rule).is_some())
        };
        let matches = &self.input.evaluation.matched_rules;
        let mut selected = Vec::with_capacity(matches.len());
        let mut enforced_paths = BTreeSet::new();
        for rule_match in matches
            .iter()
            .filter(|rule_match| !is_retained(rule_match.rule))
        {
            let rule = rule_match.rule;
            if rule.is_enforcing() && matches.len() > 1 {
                enforced_paths.insert((&rule.origin.path, rule.get_action(self.event)));
            }
            selected.push((rule_match, rule.get_action(self.event)));
        }
        for rule_match in matches
            .iter()
            .filter(|rule_match| is_retained(rule_match.rule))
        {
            let path = &rule_match.rule.origin.path;
            let mut action = rule_match.rule.get_action(self.event);
            if self.event.phase == Phase::BeforeCall {
                action = action.min(Action::Ask);
            }
            let mut stricter_versions =
                enforced_paths.range((path, action)..=(path, Action::Block));
            if stricter_versions.next().is_none() {
                enforced_paths.insert((path, action));
                selected.push((rule_match, action));
            }
        }
        selected
    }

    fn apply_stop_policy(
        &mut self,
        matches: &mut Vec<(&RuleMatch, Action)>,
        state: &mut SessionState,
    ) {
        let blocking = matches
            .iter()
            .filter(|(_, action)| *action == Action::Block);
        let blocking: Vec<_> = blocking.map(|(rule_match, _)| *rule_match).collect();
        let outcomes = decide_stop_blocks(&blocking, self.input.context, state);
        let mut released_rules = BTreeSet::new();
        for (rule_match, outcome) in blocking.iter().zip(outcomes) {
            if outcome == StopOutcome::Exhausted {
                let notice = messages::describe_exhausted_stop_rule(rule_match.rule);
                self.user_notices.push(notice);
            }
            if outcome != StopOutcome::Block {
                released_rules.insert(rule_match.rule.id);
            }
        }
        matches.retain(|(rule_match, _)| !released_rules.contains(&rule_match.rule.id));
    }

    /// Removes the `once` warnings that this agent has received. A blocked prompt does not reach
    /// the model, so its warnings do not count.
    fn remove_repeated_warnings(
        &self,
        matches: &mut Vec<(&RuleMatch, Action)>,
        state: &mut SessionState,
    ) {
        let is_blocked = matches.iter().any(|(_, action)| *action == Action::Block);
        if is_blocked && self.event.phase == Phase::Prompt {
            return;
        }
        let rules = matches.iter().map(|(rule_match, _)| rule_match.rule);
        let once_rules: Vec<_> = rules.filter(|rule| rule.warns_once()).collect();
        let agent_id = self.event.session.agent_id.as_deref().unwrap_or_default();
        let first_rules = select_first_reports(&once_rules, &["once", agent_id], state);
        let first_ids: BTreeSet<_> = first_rules.iter().map(|rule| rule.id).collect();
        matches.retain(|(it, _)| !it.rule.warns_once() || first_ids.contains(&it.rule.id));
    }

    /// Adds one message for each cause. It asks if a match of one of its rules would have stopped
    /// the call.
    fn add_errors(&mut self) {
        let mut rules_by_cause = BTreeMap::<String, Vec<&Rule>>::new();
        for (rule, error) in &self.input.evaluation.errors {
            rules_by_cause
                .entry(error.to_string())
                .or_default()
                .push(rule);
        }
        for (cause, mut rules) in rules_by_cause {
            // The list is truncated, so the rules that ask come first.
            rules.sort_by_key(|rule| Reverse(rule.get_action(self.event)));
            let mut action = Action::Warn;
            if self.event.phase == Phase::BeforeCall {
                action = rules[0].get_action(self.event).min(Action::Ask);
            }
            let message = messages::describe_evaluation_error(&rules, &cause, self.project);
            self.messages.push((action, message));
        }
    }

    fn add_unchecked_rules(&mut self, state: &mut SessionState) {
        let rules = &self.input.evaluation.unchecked_rules;
        for rule in select_first_reports(rules, &["unchecked"], state) {
            let message = messages::describe_unchecked_rule(rule, self.project);
            self.messages.push((Action::Warn, message));
        }
    }

    fn add_threats(&mut self) {
        let threats = &self.input.threats;
        let mut add_ask = |message| self.messages.push((Action::Ask, message));
        if !threats.rules.is_empty() {
            add_ask(messages::describe_modified_rules(
                &threats.rules,
                self.project,
            ));
        }
        if let Some(error) = &threats.error {
            add_ask(messages::describe_unknown_changes(error));
        }
        if threats.disables_hookify {
            add_ask(messages::describe_disabling_call());
        }
    }

    fn add_rule_changes(&mut self) {
        if !self.input.rule_changes.is_empty() {
            let message = messages::describe_rule_changes(self.input.rule_changes, self.project);
            self.messages.push((Action::Warn, message));
        }
    }
}

/// Returns those of `rules` that have not been reported under `topic`, and marks them. If the state
/// cannot be stored, it returns all.
fn select_first_reports<'r>(
    rules: &[&'r Rule],
    topic: &[&str],
    state: &mut SessionState,
) -> Vec<&'r Rule> {
    if rules.is_empty() {
        return Vec::new();
    }
    let topic_key = compute_key(topic);
    let first_rules = state.update(|record| {
        let mut first_rules = Vec::new();
        for &rule in rules {
            if record.mark_reported(topic_key ^ compute_key(&[rule.origin.path.as_str()])) {
                first_rules.push(rule);
            }
        }
        first_rules
    });
    first_rules.unwrap_or_else(|| rules.to_vec())
}
