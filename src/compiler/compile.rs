//! The sequence of passes that turns frontmatter into a rule.

use super::compatibility::apply_name_and_message;
use super::conditions::compile_conditions;
use super::events::{compile_events, compile_tool_matcher};
use super::frontmatter::Frontmatter;
use super::keys::{check_keys, parse_keyword, suggest_key_fix};
use super::keywords::{BOOLEANS, Key, RULE_KEYS};
use super::misspellings::check_names;
use super::stray_keys::{check_action_synonyms, check_body, find_declared_action};
use crate::rule::{
    ACTIONS, Action, Diagnostic, DiagnosticCode, Rule, RuleStatus, SourceSpan, quote_value,
};

/// The length in bytes at which a rule's name is truncated.
const MAX_NAME_LENGTH: usize = 200;

/// Fills the new `rule` from the `frontmatter` of the file's `text`, and records every diagnostic.
pub fn compile_rule(frontmatter: &Frontmatter, text: &str, rule: &mut Rule) {
    rule.diagnostics.clone_from(&frontmatter.diagnostics);
    check_keys(&frontmatter.entries, &RULE_KEYS, &mut rule.diagnostics);
    compile_name_and_message(frontmatter, text, rule);
    let action = parse_keyword(
        Key::Action,
        frontmatter.get_entry(Key::Action),
        &ACTIONS,
        &mut rule.diagnostics,
    );
    rule.action = action.unwrap_or(Action::Warn);
    let mut parse_flag = |key| {
        parse_keyword(
            key,
            frontmatter.get_entry(key),
            &BOOLEANS,
            &mut rule.diagnostics,
        )
    };
    let is_enabled = parse_flag(Key::Enabled).unwrap_or(true);
    rule.once = parse_flag(Key::Once).unwrap_or(false);
    rule.follow_scripts = parse_flag(Key::FollowScripts).unwrap_or(false);
    compile_tool_matcher(frontmatter, rule);
    compile_conditions(frontmatter, rule);
    compile_events(frontmatter, rule);
    apply_name_and_message(rule);

    check_names(frontmatter, rule);
    check_action_synonyms(frontmatter, rule);
    check_body(frontmatter, text, rule);
    check_has_condition(frontmatter, rule);

    // In a conflict, `enabled: false` and every other fault may belong to only one side.
    let is_conflict = |diagnostic: &Diagnostic| diagnostic.code == DiagnosticCode::MergeConflict;
    let has_conflict = frontmatter.diagnostics.iter().any(is_conflict);
    if has_conflict {
        rule.diagnostics.retain(is_conflict);
    }
    if !is_enabled && !has_conflict {
        rule.status = RuleStatus::Disabled;
    } else if !rule.has_error() {
        rule.status = RuleStatus::Enabled;
    } else {
        rule.status = RuleStatus::Invalid;
        let end = if action.is_some() {
            frontmatter.body_offset
        } else {
            text.len()
        };
        rule.action = rule.action.max(find_declared_action(&text[..end]));
    }
}

fn compile_name_and_message(frontmatter: &Frontmatter, text: &str, rule: &mut Rule) {
    if let Some(name) = frontmatter.get_text(Key::Name) {
        rule.name = name.into();
    }
    rule.name
        .truncate(rule.name.floor_char_boundary(MAX_NAME_LENGTH));
    let body = frontmatter.get_body(text);
    let mut message = body.trim();
    if message.is_empty() {
        let fallback = frontmatter
            .get_text(Key::Message)
            .or(frontmatter.get_text(Key::Description));
        message = fallback.unwrap_or_default();
    }
    rule.message = normalize_line_ends(message);
}

/// Returns `text` with LF line ends, and without trailing whitespace on any line.
fn normalize_line_ends(text: &str) -> String {
    let needs_change =
        |end: usize| text.as_bytes()[end] == b'\r' || text[..end].ends_with([' ', '\t']);
    if !memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).any(needs_change) {
        return text.into();
    }
    let lines: Vec<_> = text
        .lines()
        .flat_map(|line| line.split('\r'))
        .map(str::trim_end)
        .collect();
    lines.join("\n")
}

/// A `tool_matcher` alone matches every call of its tools, unless the file shows that its author
/// meant to add a condition.
fn check_has_condition(frontmatter: &Frontmatter, rule: &mut Rule) {
    if rule.get_conditions().next().is_some() || rule.has_error() {
        return;
    }
    let mut keys = frontmatter.entries.iter().map(|entry| &entry.key);
    let unknown_key = keys.find(|key| RULE_KEYS.get(&key.text).is_none());
    let has_empty_list = frontmatter.has_key(Key::Conditions) || frontmatter.has_key(Key::Any);
    if !rule.tool_patterns.is_empty() && unknown_key.is_none() && !has_empty_list {
        return;
    }
    let mut span = SourceSpan::FIRST_LINE;
    let mut message = String::from("the rule has nothing to match on");
    let mut help = String::from(
        "add `pattern`, `runs`, `paths` or `conditions`; `pattern: .*` matches always",
    );
    if let Some(key) = unknown_key {
        span = key.span;
        message.push_str(&format!(
            ", and the key {} is unknown",
            quote_value(&key.text)
        ));
        help = suggest_key_fix(&key.text, &RULE_KEYS).unwrap_or(help);
        rule.diagnostics
            .retain(|diagnostic| diagnostic.span != span);
    }
    rule.diagnostics.push(Diagnostic::new(
        DiagnosticCode::NoCondition,
        span,
        message,
        help,
    ));
}
