//! `pattern: foo # why`, which also requires the comment to match.

use crate::rule::{Condition, Diagnostic, DiagnosticCode, Rule};

/// Reports `condition` if one of its texts contains ` # `.
pub fn check_condition(_rule: &Rule, condition: &Condition) -> Option<Diagnostic> {
    if !condition
        .get_matchers()
        .iter()
        .any(|matcher| matcher.get_source().contains(" # "))
    {
        return None;
    }
    Some(Diagnostic::new(
        DiagnosticCode::CommentInPattern,
        condition.span,
        "the text after # is part of the pattern",
        "put a comment on a line of its own, or write `[#]`",
    ))
}
