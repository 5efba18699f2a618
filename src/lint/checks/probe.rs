//! Selects the regex of a condition, and tries patterns on sample texts.

use crate::base::{Deadline, RULE_TIMEOUT};
use crate::event::EventKindSet;
use crate::pattern::{Haystack, Matcher};
use crate::rule::{Condition, Field, Rule};

/// Returns whether `matcher` matches `text`. A timeout counts as no match.
pub fn is_match(matcher: &Matcher, text: &str) -> bool {
    matches!(
        matcher.find(&Haystack::from(text), Deadline::after(RULE_TIMEOUT)),
        Ok(Some(_))
    )
}

/// Returns the matcher of a `condition` that consists of one regex.
pub fn get_only_regex(condition: &Condition) -> Option<&Matcher> {
    match condition.get_matchers() {
        [matcher @ Matcher::Regex(_)] => Some(matcher),
        _ => None,
    }
}

/// Returns the matcher of a positive `condition` that is one regex on the shell command.
pub fn get_command_regex<'a>(rule: &Rule, condition: &'a Condition) -> Option<&'a Matcher> {
    let reads_command = condition.field == Field::Command
        || condition.field == Field::Main && rule.kinds.contains(EventKindSet::BASH);
    get_only_regex(condition).filter(|_| reads_command && !condition.is_negated)
}
