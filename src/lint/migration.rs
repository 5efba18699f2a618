//! Describes how a rule behaves differently than under the Python plugin.

use crate::compiler::{Entry, Key, Node, RuleFile};
use crate::event::EventKindSet;
use crate::pattern::Matcher;
use crate::rule::{Action, Condition, Field, Rule, RuleScope, RuleStatus};

const PYTHON_EVENTS: [&str; 5] = ["bash", "file", "prompt", "stop", "all"];
const PYTHON_OPERATORS: [&str; 6] = [
    "regex_match",
    "contains",
    "equals",
    "not_contains",
    "starts_with",
    "ends_with",
];
const PYTHON_FIELDS: [Field; 9] = [
    Field::Main,
    Field::Command,
    Field::FilePath,
    Field::NewText,
    Field::OldText,
    Field::Transcript,
    Field::Input,
    Field::Prompt,
    Field::LastMessage,
];

/// Returns one clause for each difference, to follow the rule's name.
pub fn list_migration_notes(file: &RuleFile) -> Vec<String> {
    match file.rule.status {
        RuleStatus::Disabled => {
            let is_bare_false = file
                .get_text(Key::Enabled)
                .is_some_and(|word| word.eq_ignore_ascii_case("false"))
                && !has_comment(file, Key::Enabled);
            if is_bare_false {
                return Vec::new();
            }
            vec!["was on, since only a bare `false` switched a rule off, and is now off".into()]
        }
        RuleStatus::Invalid => vec!["failed in silence, and is now reported as broken".into()],
        RuleStatus::Enabled | RuleStatus::Overridden(_) => {
            match find_unsupported_syntax(file).or_else(|| find_unmatchable_condition(file)) {
                Some(cause) => vec![format!("was dead and now fires: {cause}")],
                None => list_behavior_changes(file),
            }
        }
    }
}

fn has_comment(file: &RuleFile, key: Key) -> bool {
    let line = file
        .get_entry(key)
        .and_then(|entry| file.get_line(entry.key.span.line));
    line.is_some_and(|line| line.contains(" #"))
}

/// Iterates over the entries of each item of `conditions`.
fn get_condition_entries(file: &RuleFile) -> impl Iterator<Item = &Entry> {
    let items = file
        .get_entry(Key::Conditions)
        .map_or(&[][..], |entry| entry.value.get_items());
    items.iter().flat_map(Node::get_entries)
}

/// Returns why the Python plugin did not load or understand the file.
fn find_unsupported_syntax(file: &RuleFile) -> Option<String> {
    let rule = &file.rule;
    let name = rule.origin.get_file_name();
    if rule.origin.scope != RuleScope::Project
        || !name.starts_with("hookify.")
        || !name.ends_with(".local.md")
    {
        return Some("only a project's `.claude/hookify.NAME.local.md` was loaded".into());
    }
    if !file.text.starts_with("---") {
        return Some("the file had to start with ---".into());
    }
    let event = file
        .get_entry(Key::Event)
        .map_or(Some("all"), |entry| entry.value.as_text());
    if has_comment(file, Key::Event) || event.is_none_or(|event| !PYTHON_EVENTS.contains(&event)) {
        return Some("its `event` was not understood".into());
    }
    if !rule.uses_pattern() && get_condition_entries(file).next().is_none() {
        return Some("a rule needed `pattern` or `conditions`".into());
    }
    let operator_entries = get_condition_entries(file).filter(|entry| entry.key.text == "operator");
    let mut operators = operator_entries.filter_map(|entry| entry.value.as_text());
    if let Some(operator) = operators.find(|operator| !PYTHON_OPERATORS.contains(operator)) {
        return Some(format!("there was no operator `{operator}`"));
    }
    if get_condition_entries(file).any(|entry| entry.key.text == "value") {
        return Some("`value` was not read".into());
    }
    let condition = rule
        .all
        .iter()
        .find(|condition| !PYTHON_FIELDS.contains(&condition.field))?;
    Some(format!("there was no field `{}`", condition.key))
}

/// Returns why a condition that the Python plugin understood never held there.
fn find_unmatchable_condition(file: &RuleFile) -> Option<String> {
    let rule = &file.rule;
    let requires_main_text = |field| {
        rule.all
            .iter()
            .any(|condition| [Field::Main, field].contains(&condition.field))
    };
    let mut pattern_entries = file
        .get_entry(Key::Pattern)
        .into_iter()
        .chain(get_condition_entries(file));
    let has_escapes = |entry: &Entry| matches!(&entry.value, Node::Scalar(scalar) if scalar.undecoded_text.is_some());
    let causes = [
        (
            rule.kinds == EventKindSet::PROMPT && requires_main_text(Field::Prompt),
            "the prompt was never read",
        ),
        (
            rule.kinds == EventKindSet::STOP && requires_main_text(Field::LastMessage),
            "a stop had no text to match",
        ),
        (
            rule.all.iter().any(matches_relative_path),
            "paths were only matched as absolute",
        ),
        (
            rule.all
                .iter()
                .flat_map(Condition::get_matchers)
                .any(uses_extended_regex_syntax),
            "Python could not read its regex as meant",
        ),
        (
            pattern_entries.any(has_escapes),
            "the escapes in its quoted pattern were taken literally",
        ),
    ];
    causes
        .into_iter()
        .find(|(applies, _)| *applies)
        .map(|(_, cause)| cause.into())
}

fn matches_relative_path(condition: &Condition) -> bool {
    let is_relative = |matcher: &Matcher| {
        let anchored = matcher.get_source().strip_prefix('^');
        anchored
            .is_some_and(|rest| rest.starts_with(char::is_alphabetic) || rest.starts_with(r"\."))
    };
    condition.field == Field::FilePath && condition.get_matchers().iter().any(is_relative)
}

/// Returns whether `matcher` has a flag in mid-pattern or a POSIX class.
fn uses_extended_regex_syntax(matcher: &Matcher) -> bool {
    let source = matcher.get_source();
    matches!(matcher, Matcher::Regex(_))
        && (source.rfind("(?i)").is_some_and(|offset| offset > 0) || source.contains("[[:"))
}

fn has_pattern(rule: &Rule, predicate: fn(&str) -> bool) -> bool {
    rule.get_conditions()
        .any(|condition| predicate(&condition.format_pattern()))
}

fn list_behavior_changes(file: &RuleFile) -> Vec<String> {
    let rule = &file.rule;
    let covers_writes = rule.kinds.contains(EventKindSet::FILE);
    let is_file_rule = covers_writes && !rule.is_event_all;
    let reads_text = [Field::Main, Field::NewText, Field::OldText]
        .into_iter()
        .any(|field| rule.reads_field(field));
    let reads_edit_key = rule
        .get_conditions()
        .any(|condition| matches!(condition.key.as_str(), "new_text" | "new_string"));
    let is_bare_block =
        file.get_text(Key::Action) == Some("block") && !has_comment(file, Key::Action);
    let changes = [
        (
            rule.action != Action::Warn && !is_bare_block,
            "only warned, and now does what its `action` says",
        ),
        (
            is_file_rule && (rule.uses_pattern() || reads_edit_key),
            "now covers Write, not only Edit",
        ),
        (
            is_file_rule && !rule.kinds.contains(EventKindSet::READ) && !reads_text,
            "no longer fires on Read; write `event: file, read` to keep that",
        ),
        (
            covers_writes && rule.reads_field(Field::FilePath) && !reads_text,
            "now also sees files that a shell command reaches",
        ),
        (
            covers_writes
                && rule.uses_pattern()
                && has_pattern(rule, |pattern| pattern.ends_with('$')),
            "now also fires on the file's path",
        ),
        (
            rule.is_event_all && rule.uses_pattern(),
            "now reads each event's main text, commands included, not only the text of a file",
        ),
        (
            rule.kinds == EventKindSet::BASH
                && has_pattern(rule, |pattern| {
                    pattern.trim_start_matches('(').starts_with('^')
                }),
            "`^` now means the start of any command in the line",
        ),
        (
            rule.reads_field(Field::Transcript),
            "now reads only what was said and run, not injected context or denied calls, and only on its own event",
        ),
        (
            rule.kinds == EventKindSet::STOP && rule.action == Action::Block,
            "can no longer block a stop without end",
        ),
        (rule.warns_once(), "now warns once per conversation"),
    ];
    changes
        .into_iter()
        .filter(|(applies, _)| *applies)
        .map(|(_, change)| change.into())
        .collect()
}
