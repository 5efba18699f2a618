//! A regex for an option such as `git branch -D`, which ignores case and so matches `-d` too.

use super::probe::{get_command_regex, is_match};
use crate::pattern::{Matcher, Regex};
use crate::rule::{Condition, Diagnostic, DiagnosticCode, Rule};

/// Commands whose option has a different meaning in lower case.
const UPPER_CASE_OPTIONS: [&str; 12] = [
    "git branch -D",
    "git branch -M",
    "git branch -C",
    "git checkout -B",
    "git switch -C",
    "git worktree add -B",
    "git commit -S",
    "curl -F",
    "curl -T",
    "docker run -P",
    "ssh -L",
    "ssh-add -D",
];

/// Reports `condition` if it matches the lower-case command only because case is ignored.
pub fn check_condition(rule: &Rule, condition: &Condition) -> Option<Diagnostic> {
    let matcher = get_command_regex(rule, condition)?;
    let case_sensitive = Matcher::Regex(Regex::new(matcher.get_source(), false).ok()?);
    let command = UPPER_CASE_OPTIONS.iter().find(|command| {
        let upper_case = format!("{command} name");
        let lower_case = upper_case.to_lowercase();
        is_match(&case_sensitive, &upper_case)
            && !is_match(&case_sensitive, &lower_case)
            && is_match(matcher, &lower_case)
    })?;
    Some(Diagnostic::new(
        DiagnosticCode::CaseInsensitiveOption,
        condition.span,
        format!(
            "a regex ignores letter case, so this also matches `{}`",
            command.to_lowercase()
        ),
        format!("use `runs: {command}`, or add `ignore_case: false`"),
    ))
}
