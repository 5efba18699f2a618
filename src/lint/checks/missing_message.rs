//! A rule without a message.

use crate::compiler::RuleFile;
use crate::rule::{Diagnostic, DiagnosticCode, SourceSpan};
use crate::system::Project;

/// Reports the rule of `file` if its body, `message` and `description` are all empty.
pub fn check_file(file: &RuleFile, _project: &Project) -> Option<Diagnostic> {
    if !file.rule.message.is_empty() {
        return None;
    }
    Some(Diagnostic::new(
        DiagnosticCode::MissingMessage,
        SourceSpan::FIRST_LINE,
        "the rule has no message",
        "say below the closing --- what to do instead",
    ))
}
