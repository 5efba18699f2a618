//! A regex that matches every text, unless that is evidently intended.

use super::probe::{get_only_regex, is_match};
use crate::event::EventKindSet;
use crate::pattern::Matcher;
use crate::rule::{Action, Condition, Diagnostic, DiagnosticCode, Rule};

/// Texts with nothing in common. A regex that matches them all matches anything.
const UNRELATED_TEXTS: [&str; 3] = ["ls", "Why 42?", "x = [0]"];
/// The regexes, without anchors, that authors write to match always.
const UNIVERSAL_REGEXES: [&str; 5] = [".*", ".+", ".", "", r"[\s\S]*"];

/// Reports `condition` if it matches everything by accident, or blocks every call.
pub fn check_condition(rule: &Rule, condition: &Condition) -> Option<Diagnostic> {
    let matcher = get_only_regex(condition)?;
    let has_left_context = matches!(matcher, Matcher::Regex(regex) if regex.has_left_context());
    if has_left_context || !UNRELATED_TEXTS.iter().all(|text| is_match(matcher, text)) {
        return None;
    }
    let source = matcher.get_source();
    let blocks_every_call = rule.action == Action::Block
        && !condition.is_negated
        && rule.get_conditions().count() == 1
        && rule.tool_patterns.is_empty()
        && !(EventKindSet::STOP | EventKindSet::SUBAGENT_STOP).contains(rule.kinds);
    let (message, help) =
        if source.ends_with('|') || source.starts_with('|') || source.contains("||") {
            (
                "an empty alternative makes this match everything",
                r"remove the extra |, or write \| for a literal one",
            )
        } else if !UNIVERSAL_REGEXES.contains(&source.trim_start_matches('^').trim_end_matches('$'))
        {
            (
                "this matches everything",
                "make some part of it required, or write `.*` if that is intended",
            )
        } else if blocks_every_call {
            (
                "this blocks everything",
                "narrow the pattern, or name the tools in `tool_matcher`",
            )
        } else {
            return None;
        };
    Some(Diagnostic::new(
        DiagnosticCode::MatchesEverything,
        condition.span,
        message,
        help,
    ))
}
