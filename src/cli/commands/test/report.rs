//! The result of `hookify test`, which serializes to its JSON output.

use serde::Serialize;

use super::redaction::Redaction;
use crate::base::AbsolutePath;
use crate::cli::output::text::truncate_text;
use crate::engine::{
    ConditionGroup, ConditionTrace, Evaluation, EvaluationContext, Evidence, InvocationTrace,
    MatchStatus, SubjectTrace, evaluate_event, trace_call, trace_rule,
};
use crate::event::{Decision, HostCapabilities, Phase, Response};
use crate::host::{EventName, format_messages, registry};
use crate::policy::{PolicyInput, build_response};
use crate::protection::find_threats;
use crate::rule::{Action, Field, Rule, RuleStatus};
use crate::state::SessionState;

/// The width of the longest `matched` text, in columns.
const MAX_MATCHED_WIDTH: usize = 1000;

/// The verdict on one event, and its reasons.
#[derive(Serialize)]
pub struct Report<'r> {
    /// The name of `action`, or `pass`.
    pub verdict: &'static str,
    /// The strongest action that is taken.
    #[serde(skip)]
    pub action: Option<Action>,
    event: &'static str,
    /// The text that the model would receive.
    #[serde(rename = "for_claude")]
    pub agent_text: Option<String>,
    /// The text that the user would see.
    #[serde(rename = "for_user")]
    pub user_text: Option<String>,
    /// What a shell command runs.
    pub invocations: Vec<InvocationReport>,
    /// What the call does to files.
    pub file_operations: Vec<FileOperationReport>,
    /// The rules that apply to the event, those that fire first.
    pub rules: Vec<RuleReport<'r>>,
}

/// One program of a command line.
#[derive(Clone, PartialEq, Serialize)]
pub struct InvocationReport {
    /// Its words.
    pub command: String,
    /// Its working directory.
    pub directory: String,
    /// The branches that it may act on.
    pub branches: Vec<String>,
    /// The followed script that contains it.
    pub script: Option<String>,
}

/// One read, write or delete.
#[derive(Serialize)]
pub struct FileOperationReport {
    /// The value of `event` that selects it.
    pub event: &'static str,
    /// Its path, or the typed word if that has a value from the environment.
    pub path: String,
    /// The index of the invocation that performs it, or `None` for a tool.
    #[serde(rename = "invocation")]
    pub invocation_index: Option<usize>,
}

/// The outcome of one rule.
#[derive(Serialize)]
pub struct RuleReport<'r> {
    /// The rule's name.
    pub name: &'r str,
    /// Its file.
    #[serde(rename = "file")]
    pub path: &'r str,
    /// What a match on this event does.
    pub action: Action,
    /// A rule that is not enabled is reported only if it would fire.
    #[serde(rename = "enabled")]
    pub is_enabled: bool,
    /// Whether it is enabled and matches.
    pub fires: bool,
    /// Why its outcome is unknown.
    pub error: Option<String>,
    /// Its conditions on the subject that it matches, or else on every subject.
    pub conditions: Vec<ConditionReport<'r>>,
}

/// The result of one condition on one invocation or operation.
#[derive(Serialize)]
pub struct ConditionReport<'r> {
    /// The key that the condition is listed under.
    #[serde(rename = "under")]
    pub group: &'static str,
    /// Its field as typed, or `pattern`.
    pub field: &'r str,
    /// Its operator.
    pub operator: &'static str,
    /// Its pattern.
    pub pattern: String,
    /// Whether it holds.
    pub result: ConditionOutcome,
    /// The file that it was evaluated on.
    pub path: Option<String>,
    /// The invocation that it was evaluated on.
    pub invocation: Option<InvocationReport>,
    matched: Option<String>,
    /// The match, with the text around it.
    #[serde(skip)]
    pub evidence: Option<Evidence>,
    /// Equal for the conditions of one subject.
    #[serde(skip)]
    pub subject_index: usize,
}

/// The value of [`ConditionReport::result`].
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
pub enum ConditionOutcome {
    /// The condition is true.
    #[serde(rename = "holds")]
    Match,
    /// The condition is false.
    #[serde(rename = "fails")]
    NoMatch,
    /// The pattern matches only in text that nothing runs.
    #[serde(rename = "mention")]
    MentionOnly,
    /// The event has no such field.
    #[serde(rename = "absent")]
    FieldMissing,
    /// The evaluation failed.
    #[serde(rename = "unfinished")]
    Error,
}

impl<'r> Report<'r> {
    /// Evaluates `rules` as the hook does in a new session. Self-protection applies only if they
    /// `are_installed`. Without `event_name`, that of the event's phase is reported.
    pub fn new(
        rules: &'r [Rule],
        are_installed: bool,
        context: &EvaluationContext,
        event_name: Option<EventName>,
        capabilities: HostCapabilities,
    ) -> Self {
        let phase = context.event.phase;
        let enabled_rules: Vec<_> = rules
            .iter()
            .filter(|rule| rule.status == RuleStatus::Enabled)
            .collect();
        let evaluation = evaluate_event(&enabled_rules, context);
        let mut input = PolicyInput::new(context, &evaluation, capabilities);
        if are_installed {
            input.threats = find_threats(rules, context);
        }
        input.rules = rules;
        // A new session has seen no digest, so any one makes the policy report the diagnostics.
        input.diagnostics_digests = &[1];
        let outcome = build_response(&input, &mut SessionState::in_memory());
        let action = match outcome.response.decision {
            Some(Decision::Block) => Some(Action::Block),
            Some(Decision::Ask) => Some(Action::Ask),
            None if outcome.reported_rules.is_empty() => None,
            None => Some(Action::Warn),
        };
        let (agent_text, user_text) = format_response(&outcome.response, phase, capabilities);

        let redaction = Redaction::new(context.get_shell_analysis());
        let call_trace = trace_call(
            context,
            enabled_rules.iter().any(|rule| rule.follow_scripts),
        );
        let mut file_operations = Vec::new();
        for operation in &call_trace.file_operations {
            file_operations.push(FileOperationReport {
                event: operation.kind.get_name(),
                path: redaction.redact_path(
                    operation
                        .unexpanded_word
                        .as_deref()
                        .unwrap_or(operation.path.as_str()),
                ),
                invocation_index: operation.invocation.map(|id| id.0),
            });
        }
        let mut rule_reports: Vec<_> = rules
            .iter()
            .filter_map(|rule| RuleReport::new(rule, &evaluation, context, &redaction))
            .collect();
        rule_reports.sort_by_key(|report| !report.fires);
        let phase_name = registry::EVENT_NAMES
            .iter()
            .find(|name| name.phase == phase)
            .copied();
        Self {
            verdict: action.map_or("pass", Action::get_name),
            action,
            event: event_name.or(phase_name).map_or("", |name| name.text),
            agent_text,
            user_text,
            invocations: call_trace
                .invocations
                .iter()
                .map(|trace| InvocationReport::new(trace, &redaction))
                .collect(),
            file_operations,
            rules: rule_reports,
        }
    }
}

/// Returns the text for the model and the text for the user.
fn format_response(
    response: &Response,
    phase: Phase,
    capabilities: HostCapabilities,
) -> (Option<String>, Option<String>) {
    // The reason of a blocked prompt reaches only the user.
    let agent_reason = if phase == Phase::Prompt {
        &[]
    } else {
        &response.reason[..]
    };
    let user_reason = if capabilities.displays_reason {
        &response.reason[..]
    } else {
        &[]
    };
    (
        format_messages(&[agent_reason, &response.agent_messages].concat()),
        format_messages(&[user_reason, &response.user_messages].concat()),
    )
}

impl InvocationReport {
    fn new(trace: &InvocationTrace, redaction: &Redaction) -> Self {
        Self {
            command: trace.text.clone(),
            directory: redaction.redact_path(trace.directory.as_str()),
            branches: trace.branches.clone(),
            script: trace.script.as_deref().map(String::from),
        }
    }
}

impl<'r> RuleReport<'r> {
    /// Returns `None` if `rule` has no bearing on the event.
    fn new(
        rule: &'r Rule,
        evaluation: &Evaluation,
        context: &EvaluationContext,
        redaction: &Redaction,
    ) -> Option<Self> {
        if rule.status == RuleStatus::Invalid {
            return None;
        }
        let is_enabled = rule.status == RuleStatus::Enabled;
        let trace = trace_rule(rule, context);
        let failure = evaluation
            .errors
            .iter()
            .find(|(failed_rule, _)| failed_rule.id == rule.id);
        let mut error = failure.map(|(_, error)| error.to_string());
        if evaluation
            .unchecked_rules
            .iter()
            .any(|unchecked_rule| unchecked_rule.id == rule.id)
        {
            error = Some("there is no transcript".into());
        }
        let is_applicable = !trace.subjects.is_empty() || error.is_some();
        if !(trace.is_match || is_enabled && is_applicable) {
            return None;
        }
        let mut conditions = Vec::new();
        for (subject_index, subject) in trace.subjects.iter().enumerate() {
            if subject.is_match == trace.is_match {
                let create_report =
                    |condition| ConditionReport::new(condition, subject, subject_index, redaction);
                conditions.extend(subject.conditions.iter().map(create_report));
            }
        }
        Some(Self {
            name: &rule.name,
            path: rule.origin.path.as_str(),
            action: rule.get_action(context.event),
            is_enabled,
            fires: evaluation
                .matched_rules
                .iter()
                .any(|rule_match| rule_match.rule.id == rule.id),
            error,
            conditions,
        })
    }
}

impl<'r> ConditionReport<'r> {
    fn new(
        trace: &ConditionTrace<'r>,
        subject: &SubjectTrace,
        subject_index: usize,
        redaction: &Redaction,
    ) -> Self {
        let condition = trace.condition;
        let mut evidence = trace
            .result
            .as_ref()
            .ok()
            .and_then(|result| result.evidence.clone());
        evidence
            .take_if(|evidence| redaction.redact_path(&evidence.haystack) != *evidence.haystack);
        let path = subject.path.as_ref().map(AbsolutePath::as_str);
        Self {
            group: match trace.group {
                ConditionGroup::All => "conditions",
                ConditionGroup::Any => "any",
                ConditionGroup::Unless => "unless",
            },
            field: if condition.field == Field::Main {
                "pattern"
            } else {
                &condition.key
            },
            operator: condition.get_operator_name(),
            pattern: condition.format_pattern(),
            result: match trace.result.as_ref().map(|result| result.status) {
                Ok(MatchStatus::Match) => ConditionOutcome::Match,
                Ok(MatchStatus::NoMatch) => ConditionOutcome::NoMatch,
                Ok(MatchStatus::MentionOnly) => ConditionOutcome::MentionOnly,
                Ok(MatchStatus::FieldMissing) => ConditionOutcome::FieldMissing,
                Err(_) => ConditionOutcome::Error,
            },
            path: subject
                .unexpanded_word
                .as_deref()
                .or(path)
                .map(|path| redaction.redact_path(path)),
            invocation: subject
                .invocation
                .as_ref()
                .map(|trace| InvocationReport::new(trace, redaction)),
            matched: evidence.as_ref().map(|evidence| {
                truncate_text(
                    &evidence.haystack[evidence.range.clone()],
                    MAX_MATCHED_WIDTH,
                )
            }),
            evidence,
            subject_index,
        }
    }
}
