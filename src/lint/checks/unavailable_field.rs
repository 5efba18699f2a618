//! A condition on a field that none of the rule's events has.

use crate::compiler::is_builtin_input_key;
use crate::event::EventKind;
use crate::host::claude_code::tools::get_tool_kind;
use crate::rule::{Condition, Diagnostic, DiagnosticCode, Field, Rule, quote_value};

/// Reports `condition` if it can never hold for that reason.
pub fn check_condition(rule: &Rule, condition: &Condition) -> Option<Diagnostic> {
    let tool_kinds = rule
        .tool_patterns
        .iter()
        .map(|pattern| get_tool_kind(pattern));
    let mut kinds = rule
        .kinds
        .iter_kinds()
        .chain(tool_kinds.filter(|&kind| rule.covers_kind(kind)));
    if kinds.any(|kind| has_field(kind, condition)) {
        return None;
    }
    let event_names = rule.get_event_names().join(", ");
    Some(Diagnostic::new(
        DiagnosticCode::UnavailableField,
        condition.field_span,
        format!(
            "`{event_names}` events have no field {}, so this never holds",
            quote_value(&condition.key)
        ),
        "choose another field, or another event",
    ))
}

fn has_field(kind: EventKind, condition: &Condition) -> bool {
    if kind == EventKind::OtherTool {
        return true;
    }
    if condition.field != Field::Input {
        return condition.field.get_spec().kinds.has_kind(kind);
    }
    is_builtin_input_key(kind, &condition.key)
}
