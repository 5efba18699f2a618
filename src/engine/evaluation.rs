//! Evaluates a set of rules: each within its own timeout, and the transcript read once for all.

use std::cmp::Reverse;
use std::rc::Rc;

use super::context::{EvaluationContext, HistorySource};
use super::history::{HistoryMatcher, RuleHistory, read_history};
use super::rule::{RuleOutcome, evaluate_rule, is_rule_applicable};
use super::trace::{RuleTrace, SubjectTrace};
use crate::base::{Deadline, EVENT_TIMEOUT, EvaluationError, MIN_RULE_TIMEOUT, RULE_TIMEOUT};
use crate::event::{Phase, SequenceKey};
use crate::rule::Rule;

/// A rule that matches an event.
pub struct RuleMatch<'r> {
    /// The rule.
    pub rule: &'r Rule,
    /// The followed script that the match comes from, such as `package.json (ship)`.
    pub script: Option<Rc<str>>,
    /// For a rule that reads the history, the newest edit in its scope.
    pub last_edit: Option<SequenceKey>,
}

/// What a set of rules says about an event. Each list is in the order of the rules.
#[derive(Default)]
pub struct Evaluation<'r> {
    /// The rules that match.
    pub matched_rules: Vec<RuleMatch<'r>>,
    /// The rules whose outcome is unknown, each with the cause.
    pub errors: Vec<(&'r Rule, EvaluationError)>,
    /// The rules whose outcome depends on a transcript that does not exist.
    pub unchecked_rules: Vec<&'r Rule>,
}

/// Evaluates `rules`, whatever their status.
pub fn evaluate_event<'r>(rules: &[&'r Rule], context: &EvaluationContext) -> Evaluation<'r> {
    let mut evaluation = Evaluation::default();
    let mut outcomes = Vec::new();
    for &rule in rules
        .iter()
        .filter(|rule| is_rule_applicable(rule, context))
    {
        outcomes.push((outcomes.len(), rule, Ok(RuleOutcome::NeedsHistory)));
    }
    if outcomes.is_empty() {
        return evaluation;
    }
    // The strongest rules go first, so that slow warnings cannot shorten their timeout.
    outcomes.sort_by_key(|(_, rule, _)| Reverse(rule.action));
    let event_deadline = Deadline::after(EVENT_TIMEOUT);
    let mut waiting_rules = Vec::new();
    for (_, rule, outcome) in &mut outcomes {
        *outcome = evaluate_in_time(rule, context, None, event_deadline, None);
        if matches!(outcome, Ok(RuleOutcome::NeedsHistory)) {
            waiting_rules.push(*rule);
        }
    }
    let mut storage = None;
    let matcher = load_history(&waiting_rules, context, &mut storage);
    let event_deadline = Deadline::after(EVENT_TIMEOUT);
    outcomes.sort_by_key(|(index, ..)| *index);
    for (_, rule, mut outcome) in outcomes {
        let mut last_edit = None;
        if matches!(outcome, Ok(RuleOutcome::NeedsHistory)) {
            match matcher
                .as_ref()
                .map(|matcher| matcher.and_then(|matcher| matcher.find_history(rule)))
            {
                Ok(Some(history)) => {
                    last_edit = history.get_last_edit_key();
                    outcome = evaluate_in_time(rule, context, Some(history), event_deadline, None);
                }
                Ok(None) => {}
                Err(error) => outcome = Err(error.clone()),
            }
        }
        match outcome {
            Ok(RuleOutcome::Match(script)) => evaluation.matched_rules.push(RuleMatch {
                rule,
                script,
                last_edit,
            }),
            Ok(RuleOutcome::NeedsHistory) => evaluation.unchecked_rules.push(rule),
            Ok(RuleOutcome::NoMatch) => {}
            Err(error) => evaluation.errors.push((rule, error)),
        }
    }
    evaluation
}

/// Evaluates `rule` as [`evaluate_event`] does, and records every condition.
pub fn trace_rule<'r>(rule: &'r Rule, context: &EvaluationContext) -> RuleTrace<'r> {
    let mut trace = RuleTrace::default();
    if !is_rule_applicable(rule, context) {
        return trace;
    }
    let mut storage = None;
    let matcher = load_history(&[rule], context, &mut storage).ok().flatten();
    let history = matcher.and_then(|matcher| matcher.find_history(rule));
    let outcome = evaluate_in_time(
        rule,
        context,
        history,
        Deadline::after(EVENT_TIMEOUT),
        Some(&mut trace.subjects),
    );
    trace.is_match = matches!(outcome, Ok(RuleOutcome::Match(_)));
    trace
}

fn evaluate_in_time<'r>(
    rule: &'r Rule,
    context: &EvaluationContext,
    history: Option<&RuleHistory>,
    event_deadline: Deadline,
    traces: Option<&mut Vec<SubjectTrace<'r>>>,
) -> Result<RuleOutcome, EvaluationError> {
    // The analysis is shared, so it does not count against the first rule that needs it.
    let command = context.get_command(rule.follow_scripts);
    let timeout = event_deadline
        .get_remaining_time()
        .clamp(MIN_RULE_TIMEOUT, RULE_TIMEOUT);
    evaluate_rule(
        rule,
        context,
        history,
        command,
        Deadline::after(timeout),
        traces,
    )
}

/// Returns the history of `rules`, or `None` if there is no transcript. At a prompt, that is normal
/// and means an empty history.
fn load_history<'a, 'r: 'a>(
    rules: &[&'r Rule],
    context: &'a EvaluationContext,
    storage: &'a mut Option<HistoryMatcher<'r>>,
) -> Result<Option<&'a HistoryMatcher<'a>>, EvaluationError> {
    let is_missing = match context.history {
        HistorySource::Recorded(matcher) => return Ok(Some(matcher)),
        HistorySource::Transcript(source) if !rules.is_empty() => {
            *storage = read_history(rules, source, &context.event.cwd, &context.resolver)?;
            storage.is_none()
        }
        HistorySource::None => true,
        _ => false,
    };
    if is_missing && context.event.phase != Phase::Prompt {
        return Ok(None);
    }
    Ok(Some(
        storage.get_or_insert_with(|| HistoryMatcher::new(rules)),
    ))
}
