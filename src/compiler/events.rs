//! Compiles the keys that select events: `tool_matcher`, `event` and `when`.

use super::frontmatter::Frontmatter;
use super::keys::{diagnose_invalid_value, parse_keyword};
use super::keywords::{EVENTS, Key, TIMINGS};
use crate::event::{EventKind, EventKindSet};
use crate::host::claude_code::tools::get_tool_kind;
use crate::pattern::expand_braces;
use crate::rule::{Diagnostic, DiagnosticCode, Field, Rule, SourceSpan, Timing, quote_value};

/// The keys that imply an event if `event` is absent.
const IMPLIED_KINDS: [(Key, EventKindSet); 2] = [
    (Key::Runs, EventKindSet::BASH),
    (Key::Paths, EventKindSet::FILE),
];

/// Sets `tool_patterns` of `rule`. Names are joined by `|` or commas, or written as a regex such as
/// `^mcp__(a|b)__.*$`.
pub fn compile_tool_matcher(frontmatter: &Frontmatter, rule: &mut Rule) {
    let Some(entry) = frontmatter.get_entry(Key::ToolMatcher) else {
        return;
    };
    for item in entry.value.split_items() {
        if let Some((tool_name, _)) = item.text.split_once('(')
            && get_tool_kind(tool_name) != EventKind::OtherTool
        {
            let message = format!(
                "{} is a permission rule, not a tool name",
                quote_value(&item.text)
            );
            report_tool_matcher(
                rule,
                item.span,
                message,
                "use `runs` or `paths` for the part in parentheses",
            );
        }
        let Some(names) = expand_braces(&convert_regex_to_braces(&item.text)) else {
            let message = format!("{} has too many alternatives", quote_value(&item.text));
            report_tool_matcher(rule, item.span, message, "use * as a wildcard");
            continue;
        };
        let names = names.iter().flat_map(|name| name.split_whitespace());
        rule.tool_patterns.extend(names.map(String::from));
    }
    if let Some(name) = rule
        .tool_patterns
        .iter()
        .find(|name| name.contains(['{', '}', '[', '?', '+']))
    {
        let message = format!("invalid tool name {}", quote_value(name));
        report_tool_matcher(
            rule,
            entry.value.get_span(),
            message,
            "join names with |, and use * as a wildcard",
        );
    }
}

fn convert_regex_to_braces(regex: &str) -> String {
    let wildcards = regex
        .replace("(?:", "(")
        .replace(".*", "*")
        .replace(".+", "*");
    let mut braces = String::from("{");
    for character in wildcards.chars() {
        match character {
            '^' | '$' | '\\' | '"' | '\'' | '`' => {}
            '(' => braces.push('{'),
            ')' => braces.push('}'),
            '|' => braces.push(','),
            _ => braces.push(character),
        }
    }
    braces + "}"
}

fn report_tool_matcher(rule: &mut Rule, span: SourceSpan, message: String, help: &str) {
    rule.diagnostics.push(Diagnostic::new(
        DiagnosticCode::InvalidToolMatcher,
        span,
        message,
        help,
    ));
}

/// Sets `kinds`, `is_event_all` and `timing` of `rule`, whose conditions and tools are compiled.
pub fn compile_events(frontmatter: &Frontmatter, rule: &mut Rule) {
    let event_timing = compile_kinds(frontmatter, rule);
    rule.is_event_all = rule.kinds.contains(EventKindSet::EVENT_ALL);
    let when = parse_keyword(
        Key::When,
        frontmatter.get_entry(Key::When),
        &TIMINGS,
        &mut rule.diagnostics,
    );
    rule.timing = match event_timing {
        Some(Timing::AfterFailure) => Timing::AfterFailure,
        _ if rule.reads_field(Field::ToolOutput) => Timing::After,
        None | Some(Timing::Before) => when.unwrap_or(Timing::Before),
        Some(timing) => timing,
    };
    restrict_to_tool_calls(frontmatter, rule);
}

/// Sets `kinds` of `rule`, and returns the timing that the event names imply.
fn compile_kinds(frontmatter: &Frontmatter, rule: &mut Rule) -> Option<Timing> {
    let entry = frontmatter.get_entry(Key::Event);
    let items = entry
        .map(|entry| entry.value.split_items())
        .unwrap_or_default();
    if items.is_empty() {
        for (key, kinds) in IMPLIED_KINDS {
            if frontmatter.has_key(key) {
                rule.kinds |= kinds;
            }
        }
        if rule.kinds.is_empty() {
            rule.kinds = EventKindSet::EVENT_ALL;
        }
    }
    let mut timing = None;
    for item in &items {
        for word in item
            .text
            .split(['|', ' ', '/'])
            .filter(|word| !word.is_empty())
        {
            let event = EVENTS
                .get(word)
                .or_else(|| EVENTS.get(&word.replace(['_', '-'], "")));
            let Some((kinds, implied_timing)) = event else {
                rule.diagnostics.push(diagnose_invalid_value(
                    Key::Event,
                    "event",
                    word,
                    item.span,
                    &EVENTS,
                ));
                continue;
            };
            rule.kinds |= kinds;
            timing = match (timing, implied_timing) {
                (Some(Timing::AfterSuccess), Some(Timing::AfterFailure))
                | (Some(Timing::AfterFailure), Some(Timing::AfterSuccess)) => Some(Timing::After),
                _ => timing.or(implied_timing),
            };
        }
    }
    timing
}

/// Removes prompts and stops from a rule that names tools, has only a `tool_matcher`, or runs after
/// the call under `event: all`.
fn restrict_to_tool_calls(frontmatter: &Frontmatter, rule: &mut Rule) {
    let is_about_tools = rule.tool_patterns.iter().any(|pattern| pattern != "*")
        || rule.get_conditions().next().is_none()
        || rule.is_event_all && rule.timing != Timing::Before;
    if !is_about_tools {
        return;
    }
    let tool_kinds = rule.kinds & (EventKindSet::TOOLS | EventKindSet::DELETE);
    if !tool_kinds.is_empty() {
        rule.kinds = tool_kinds;
    } else if let Some(entry) = frontmatter.get_entry(Key::ToolMatcher)
        && !rule.has_error()
    {
        let message = "prompts and stops have no tool to match".into();
        report_tool_matcher(
            rule,
            entry.key.span,
            message,
            "delete `tool_matcher`, or change `event`",
        );
    }
}
