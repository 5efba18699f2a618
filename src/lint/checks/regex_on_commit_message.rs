//! A regex that looks for a commit's message in the command line. Agents pass most messages in a
//! heredoc, where the text follows neither `-m "` nor the first line.

use super::probe::get_command_regex;
use crate::rule::{Condition, Diagnostic, DiagnosticCode, Rule};

/// Fragments that show that the regex handles several lines.
const MULTILINE_FRAGMENTS: [&str; 7] = ["(?s", "(?is", r"[\s\S]", r"[\S\s]", r"\n", "<<", "EOF"];
/// Regex syntax that may precede the first literal of what is looked for.
const SYNTAX_PREFIXES: [&str; 13] = [
    ".*", ".+", "?", "(?:", "(?!", "(?=", "(", ")", r"\s", r"\b", "+", "*", " ",
];
/// Starts of a text that is an option, an operator, another command or a branch, and no message.
const NON_MESSAGE_PREFIXES: [&str; 12] = [
    "-", r"\-", "[-", "&", ";", "[;", "[&", r"\|", "git", "push", "main", "master",
];

/// Reports `condition` if it continues after `commit` into the message.
pub fn check_condition(rule: &Rule, condition: &Condition) -> Option<Diagnostic> {
    let source = get_command_regex(rule, condition)?.get_source();
    if !source.contains("git")
        || MULTILINE_FRAGMENTS
            .iter()
            .any(|fragment| source.contains(fragment))
    {
        return None;
    }
    if !source.split("commit").skip(1).any(continues_into_message) {
        return None;
    }
    Some(Diagnostic::new(
        DiagnosticCode::RegexOnCommitMessage,
        condition.span,
        "this regex cannot match a commit message that is in a heredoc or a file",
        "use `runs: git commit` with a condition on `field: commit_message`",
    ))
}

/// Returns whether `regex`, which follows `commit`, skips to a text that can only be the message.
fn continues_into_message(regex: &str) -> bool {
    let mut rest = regex;
    let mut has_skipped_text = false;
    loop {
        if let Some(prefix) = SYNTAX_PREFIXES
            .iter()
            .find(|prefix| rest.starts_with(**prefix))
        {
            has_skipped_text |= prefix.starts_with('.');
            rest = &rest[prefix.len()..];
        } else if let Some(after_option) = rest.strip_prefix("-m") {
            has_skipped_text = true;
            rest = after_option;
        } else {
            break;
        }
    }
    let has_ended = rest.is_empty() || rest.starts_with(['|', '$']);
    has_skipped_text
        && !has_ended
        && !NON_MESSAGE_PREFIXES
            .iter()
            .any(|prefix| rest.starts_with(prefix))
}
