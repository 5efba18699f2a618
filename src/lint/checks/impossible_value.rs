//! A condition on a field with a fixed set of values, which matches none of them.

use super::probe::is_match;
use crate::event::EventKind;
use crate::rule::{Condition, Diagnostic, DiagnosticCode, Field, Rule, quote_value};

const FIELD_VALUES: [(Field, &[&str]); 2] = [
    (
        Field::FileStatus,
        &[
            "missing",
            "clean",
            "modified",
            "untracked",
            "ignored",
            "unversioned",
        ],
    ),
    (Field::Location, &["project", "temporary", "outside"]),
];

/// Reports the first item of `condition` that matches no value.
pub fn check_condition(rule: &Rule, condition: &Condition) -> Option<Diagnostic> {
    let (_, values) = FIELD_VALUES
        .iter()
        .find(|(field, _)| *field == condition.field)?;
    // The name may be an input key of the tools that the rule names.
    if rule.names_tools() && rule.covers_kind(EventKind::OtherTool) && rule.is_event_all {
        return None;
    }
    let mut matchers = condition.get_matchers().iter();
    let matcher = matchers.find(|matcher| !values.iter().any(|value| is_match(matcher, value)))?;
    Some(Diagnostic::new(
        DiagnosticCode::ImpossibleValue,
        condition.span,
        format!(
            "{} matches no value of {}",
            quote_value(matcher.get_source()),
            quote_value(&condition.key)
        ),
        format!(
            "use one of {}, or join several with | in a regex",
            values.join(", ")
        ),
    ))
}
