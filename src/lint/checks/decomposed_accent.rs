//! An accented letter in decomposed form (NFD), as text copied from a macOS file name has it.

use crate::rule::{Condition, Diagnostic, DiagnosticCode, Rule};

/// Reports `condition` if a combining accent follows a letter. Matching does not normalize text.
pub fn check_condition(_rule: &Rule, condition: &Condition) -> Option<Diagnostic> {
    let pattern = condition.format_pattern();
    let mut accents =
        pattern.match_indices(|character| ('\u{300}'..='\u{36f}').contains(&character));
    if !accents
        .any(|(offset, _)| pattern[..offset].ends_with(|letter: char| letter.is_ascii_alphabetic()))
    {
        return None;
    }
    Some(Diagnostic::new(
        DiagnosticCode::DecomposedAccent,
        condition.span,
        "an accent here is a separate character, so this does not match the letter as it is typed",
        "type the accented letter again, or use a wildcard for it",
    ))
}
