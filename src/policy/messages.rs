//! The texts that hookify sends in its own name. None is hard-wrapped, and those of an ask address
//! the user, who reads them.

use std::fmt::Write;

use crate::base::EvaluationError;
use crate::event::{EventKind, Message};
use crate::protection::RuleChange;
use crate::rule::Rule;
use crate::state::RetentionReason;
use crate::system::Project;

/// The number of rule files that one message lists.
pub(super) const MAX_LISTED_FILE_COUNT: usize = 20;

/// Returns the message of `rule`, as written.
pub(super) fn format_rule_message(rule: &Rule) -> Message<'_> {
    Message {
        name: rule.name.as_str().into(),
        body: rule.message.as_str().into(),
    }
}

/// Names the followed `script` in which `rule` matched.
pub(super) fn describe_script_match(rule: &Rule, script: &str) -> Message<'static> {
    Message::from_hookify(format!(
        "The rule {} matched a command in {script}.",
        rule.name
    ))
}

/// Names the file that blocked a prompt. A warning would send the prompt to the model, so it is
/// not suggested for a rule about secrets.
pub(super) fn describe_blocked_prompt(rule: &Rule, project: &Project) -> Message<'static> {
    let path = project.shorten_path(&rule.origin.path);
    let mut body = format!("{path} blocked this prompt, so it was not sent.");
    if !rule.is_about_secrets() && rule.kinds.has_kind(EventKind::Prompt) {
        body += " With `action: warn`, the prompt would be sent together with the rule's message.";
    }
    Message::from_hookify(body)
}

/// Names the file that blocked a call, for a user who sees the rule's message in the reason.
pub(super) fn describe_blocked_call(rule: &Rule, project: &Project) -> Message<'static> {
    let path = project.shorten_path(&rule.origin.path);
    Message::from_hookify(format!("{path} blocked this call."))
}

/// Says that `rule` does not block a stop although it matches.
pub(super) fn describe_exhausted_stop_rule(rule: &Rule) -> Message<'static> {
    Message::from_hookify(format!(
        "The rule {} still matches, but it has already blocked in this turn, so the stop is allowed.",
        rule.name
    ))
}

/// Says that the evaluation of each of `rules` failed because of `cause`.
pub(super) fn describe_evaluation_error(
    rules: &[&Rule],
    cause: &str,
    project: &Project,
) -> Message<'static> {
    if let [rule] = rules {
        let rule = format_rule_reference(rule, project);
        return Message::from_hookify(format!("The rule {rule} could not be checked: {cause}."));
    }
    let lines = rules
        .iter()
        .map(|rule| format_rule_reference(rule, project));
    let title = format!("{} rules could not be checked: {cause}.", rules.len());
    Message::from_hookify(format_list(&title, lines))
}

/// Says that the history conditions of `rule` have no transcript to read.
pub(super) fn describe_unchecked_rule(rule: &Rule, project: &Project) -> Message<'static> {
    let rule = format_rule_reference(rule, project);
    Message::from_hookify(format!(
        "The rule {rule} was not checked: it reads the conversation's history, and this session has no transcript."
    ))
}

/// Asks the user about a call that changes `rules`.
pub(super) fn describe_modified_rules(rules: &[&Rule], project: &Project) -> Message<'static> {
    let lines = rules
        .iter()
        .map(|rule| format_rule_reference(rule, project));
    let title = "This call would change, disable or delete a rule that blocks or asks. Allow it only if you want that:";
    Message::from_hookify(format_list(title, lines))
}

/// Asks the user about a call whose changes to files are not all known because of `error`.
pub(super) fn describe_unknown_changes(error: &EvaluationError) -> Message<'static> {
    Message::from_hookify(format!(
        "This call may change a rule that blocks or asks, which could not be checked: {error}. Allow it only if you know that it does not."
    ))
}

/// Asks the user about a call that switches hookify off.
pub(super) fn describe_disabling_call() -> Message<'static> {
    Message::from_hookify(
        "This call would switch hookify off, or move or disable its rules, including rules that block or ask. Allow it only if you want that.".into(),
    )
}

/// Tells the model that an ask became a denial.
pub(super) fn describe_unsupported_ask() -> Message<'static> {
    Message::from_hookify(
        "This call needs the user's approval, and this host cannot ask for it, so it was denied. Do not work around the denial. Ask the user, who can perform the action or change the rule.".into(),
    )
}

/// Announces the rules whose previous versions have just been retained.
pub(super) fn describe_rule_changes(changes: &[RuleChange], project: &Project) -> Message<'static> {
    let lines = changes.iter().map(|change| {
        let path = project.shorten_path(&change.path);
        format!("{path} {}", describe_reason(change.reason))
    });
    let title = "A rule that blocks or asks is no longer in its file. Its previous version stays in force for this session, until the file is restored or the user edits it:";
    Message::from_hookify(format_list(title, lines))
}

/// Says why the previous version `rule` still applies.
pub(super) fn describe_retained_match(
    rule: &Rule,
    reason: RetentionReason,
    project: &Project,
) -> Message<'static> {
    Message::from_hookify(format!(
        "This matches the previous version of the rule {}, whose file {}. That version stays in force for this session, until you restore or edit the file.",
        format_rule_reference(rule, project),
        describe_reason(reason),
    ))
}

fn describe_reason(reason: RetentionReason) -> &'static str {
    match reason {
        RetentionReason::Removed => "was removed during a tool call",
        RetentionReason::Disabled => "was disabled during a tool call",
        RetentionReason::Changed => "was changed during a tool call",
        RetentionReason::Invalid => "has become invalid",
    }
}

fn format_rule_reference(rule: &Rule, project: &Project) -> String {
    let path = project.shorten_path(&rule.origin.path);
    format!("{} ({path})", rule.name)
}

fn format_list(title: &str, lines: impl ExactSizeIterator<Item = String>) -> String {
    let omitted_count = lines.len().saturating_sub(MAX_LISTED_FILE_COUNT);
    let mut text = title.to_owned();
    for line in lines.take(MAX_LISTED_FILE_COUNT) {
        let _ = write!(text, "\n- {line}");
    }
    if omitted_count > 0 {
        let _ = write!(text, "\n- and {omitted_count} more");
    }
    text
}
