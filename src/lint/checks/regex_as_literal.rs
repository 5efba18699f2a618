//! A regex under an operator that matches literal text.

use crate::pattern::Matcher;
use crate::rule::{Condition, Diagnostic, DiagnosticCode, Rule};

const REGEX_TOKENS: [&str; 11] = [
    ".*", ".+", r"\s", r"\b", r"\d", r"\w", r"\.", r"\(", "(?", "[^", "]+",
];

/// Reports `condition` if one of its literals looks like a regex.
pub fn check_condition(_rule: &Rule, condition: &Condition) -> Option<Diagnostic> {
    let is_regex_literal = |matcher: &Matcher| {
        matches!(matcher, Matcher::Literal { .. }) && is_regex_like(matcher.get_source())
    };
    if !condition.get_matchers().iter().any(is_regex_literal) {
        return None;
    }
    let operator = if condition.is_negated {
        "not_regex_match"
    } else {
        "regex_match"
    };
    Some(Diagnostic::new(
        DiagnosticCode::RegexAsLiteral,
        condition.span,
        format!(
            "this looks like a regex, but `{}` matches it as literal text",
            condition.get_operator_name()
        ),
        format!("use `operator: {operator}`"),
    ))
}

fn is_regex_like(text: &str) -> bool {
    let is_alternation = text.contains('|')
        && text
            .split('|')
            .all(|part| !part.is_empty() && part.trim() == part);
    is_alternation || text.starts_with('^') || REGEX_TOKENS.iter().any(|token| text.contains(token))
}
