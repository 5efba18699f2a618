//! Combines the compiler's diagnostics, the checks and the examples of one file.

use super::examples::run_examples;
use super::registry::run_checks;
use crate::compiler::RuleFile;
use crate::rule::{Diagnostic, RuleStatus, Severity};
use crate::system::Project;

/// The outcome of checking one file.
pub struct LintResult {
    /// The file.
    pub file: RuleFile,
    /// Every diagnostic, the compiler's included, in the order of their lines.
    pub diagnostics: Vec<Diagnostic>,
    /// The number of examples that were run.
    pub example_count: usize,
}

/// Checks `file`. The checks and the examples run only if it compiles. In a disabled rule, only a
/// failed example is an error.
pub fn lint_rule_file(file: RuleFile, project: &Project) -> LintResult {
    let mut diagnostics = file.rule.diagnostics.clone();
    let mut example_count = 0;
    if !file.rule.has_error() {
        run_checks(&file, project, &mut diagnostics);
        example_count = run_examples(&file, project, &mut diagnostics);
    }
    if file.rule.status == RuleStatus::Disabled {
        for diagnostic in &mut diagnostics {
            if diagnostic.severity.is_reported_by_hook() {
                diagnostic.severity = Severity::Warning;
            }
        }
    }
    diagnostics.sort_by_key(|diagnostic| diagnostic.span.line);
    LintResult {
        file,
        diagnostics,
        example_count,
    }
}
