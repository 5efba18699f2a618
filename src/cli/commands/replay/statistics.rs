//! The counts and samples that a replay collects. Their size does not depend on the transcripts'.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Serialize;

use crate::cli::output::text::Excerpt;
use crate::engine::{EvaluationContext, MatchStatus, SubjectTrace, trace_rule};
use crate::event::{Event, Operation};
use crate::rule::{Action, Cost, Rule, RuleId};

/// The width of the text of a sample, in columns.
const MAX_SAMPLE_WIDTH: usize = 70;

/// The totals of a replay.
pub struct Statistics<'r> {
    /// One item for each rule.
    pub rules: Vec<RuleStatistics<'r>>,
    /// The number of tool calls.
    pub call_count: usize,
    /// The number of typed prompts.
    pub prompt_count: usize,
    /// The number of stops of the main agent.
    pub stop_count: usize,
    max_sample_count: usize,
}

/// One item of `rules` in `replay --json`.
#[derive(Serialize)]
pub struct RuleStatistics<'r> {
    #[serde(skip)]
    id: RuleId,
    /// The rule's name.
    pub name: &'r str,
    #[serde(rename = "file")]
    path: &'r str,
    /// The strongest action that was taken, or the declared one if the rule never fired.
    action: Action,
    /// How often each action was taken.
    #[serde(rename = "actions")]
    pub action_counts: BTreeMap<Action, usize>,
    /// The sum of `action_counts`.
    #[serde(rename = "fired")]
    pub match_count: usize,
    /// How often its evaluation failed.
    #[serde(rename = "unfinished")]
    pub error_count: usize,
    /// Whether a condition reads git's status or index, which a replay does not have.
    #[serde(skip)]
    pub reads_git_state: bool,
    /// The first distinct matches.
    pub samples: Vec<Sample>,
}

/// One thing that a rule fired on.
#[derive(Serialize)]
pub struct Sample {
    /// The tool, and the path or the text around the match.
    #[serde(rename = "on")]
    pub description: String,
    /// How often it occurred.
    #[serde(rename = "times")]
    pub count: usize,
}

impl<'r> Statistics<'r> {
    /// Returns zero counts for `rules`, each of which keeps up to `max_sample_count` samples.
    pub fn new(rules: &'r [Rule], max_sample_count: usize) -> Self {
        let create_item = |rule: &'r Rule| RuleStatistics {
            id: rule.id,
            name: &rule.name,
            path: rule.origin.path.as_str(),
            action: rule.action,
            action_counts: BTreeMap::new(),
            match_count: 0,
            error_count: 0,
            reads_git_state: rule
                .get_conditions()
                .any(|condition| condition.field.get_spec().cost == Cost::Git),
            samples: Vec::new(),
        };
        Self {
            rules: rules.iter().map(create_item).collect(),
            call_count: 0,
            prompt_count: 0,
            stop_count: 0,
            max_sample_count,
        }
    }

    /// Counts a failed evaluation of `rule`.
    pub fn record_error(&mut self, rule: &Rule) {
        if let Some(item) = self.rules.iter_mut().find(|item| item.id == rule.id) {
            item.error_count += 1;
        }
    }

    /// Counts that `rule` took `action` on the event of `context`.
    pub fn record_match(&mut self, rule: &Rule, action: Action, context: &EvaluationContext) {
        let Some(item) = self.rules.iter_mut().find(|item| item.id == rule.id) else {
            return;
        };
        item.action = if item.match_count == 0 {
            action
        } else {
            item.action.max(action)
        };
        item.match_count += 1;
        *item.action_counts.entry(action).or_default() += 1;
        let description = format!(
            "{}: {}",
            context.event.get_label(),
            describe_match(rule, context)
        );
        if let Some(sample) = item
            .samples
            .iter_mut()
            .find(|sample| sample.description == description)
        {
            sample.count += 1;
        } else if item.samples.len() < self.max_sample_count {
            item.samples.push(Sample {
                description,
                count: 1,
            });
        }
    }
}

/// Describes a file by its path, because its text may be the secret that the rule matches, and
/// anything else by the text around the match.
fn describe_match(rule: &Rule, context: &EvaluationContext) -> String {
    let find_matched_subject = || {
        trace_rule(rule, context)
            .subjects
            .into_iter()
            .find(|subject| subject.is_match)
    };
    let event = context.event;
    if let Some(first_path) = event.operations.first().and_then(Operation::get_path) {
        let matched_path = find_matched_subject().and_then(|subject| subject.path);
        return context
            .project
            .shorten_path(matched_path.as_ref().unwrap_or(first_path));
    }
    let text = get_event_text(event);
    let mut span = 0..0;
    if (text.len() > MAX_SAMPLE_WIDTH || text.contains('\n'))
        && let Some(subject) = find_matched_subject()
    {
        span = find_match_span(&subject, &text).unwrap_or(span);
    }
    let Excerpt {
        prefix,
        matched,
        suffix,
    } = Excerpt::new(&text, span, MAX_SAMPLE_WIDTH);
    [prefix, matched, suffix].concat().trim().into()
}

/// Returns the command, the prompt, the last message or another tool's input.
fn get_event_text<'a>(event: &'a Event) -> Cow<'a, str> {
    match event.operations.first() {
        Some(
            Operation::Shell { command: text, .. }
            | Operation::Prompt(text)
            | Operation::Stop(text),
        ) => text.decode(),
        _ => {
            let input = event.tool.as_ref().and_then(|tool| tool.raw_input);
            input.map_or("", |input| input.as_raw()).into()
        }
    }
}

/// Returns the first match in `text` itself, or else the span of the matched invocation.
fn find_match_span(subject: &SubjectTrace, text: &str) -> Option<std::ops::Range<usize>> {
    for condition in &subject.conditions {
        if let Ok(result) = &condition.result
            && result.status == MatchStatus::Match
            && let Some(evidence) = &result.evidence
            && *evidence.haystack == *text
        {
            return Some(evidence.range.clone());
        }
    }
    Some(subject.invocation.as_ref()?.span.clone())
}
