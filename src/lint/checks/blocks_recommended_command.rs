//! A rule that blocks a command which its own message tells the agent to run.

use crate::compiler::{RuleFile, list_code_fragments};
use crate::event::EventKind;
use crate::lint::synthetic_event::SyntheticEvent;
use crate::rule::{Action, Diagnostic, DiagnosticCode, Field, SourceSpan, Timing, quote_value};
use crate::system::Project;

/// The number of recommended commands of one message that are evaluated.
const MAX_COMMAND_COUNT: usize = 32;
/// The number of bytes before and after a code fragment in which its sentence is looked for.
const MAX_CONTEXT_LENGTH: usize = 300;
/// The verbs that recommend the code which follows them.
const RECOMMENDING_VERBS: [&str; 4] = ["use", "run", "try", "prefer"];
/// The words that may surround such a verb in an imperative clause.
const FILLER_WORDS: [&str; 9] = [
    "please", "instead", "then", "or", "and", "always", "just", "this", "these",
];
/// Words that show that a sentence forbids a command, or leaves it to the user.
const EXCLUDING_WORDS: [&str; 17] = [
    "user",
    "yourself",
    "manually",
    "terminal",
    "outside",
    "approval",
    "approved",
    "confirm",
    "confirmed",
    "confirmation",
    "permission",
    "after",
    "once",
    "only",
    "bad",
    "wrong",
    "blocked",
];

/// Reports the first recommended command that the rule of `file` blocks in any context.
pub fn check_file(file: &RuleFile, project: &Project) -> Option<Diagnostic> {
    let rule = &file.rule;
    let depends_only_on_command = rule.get_conditions().all(|condition| {
        matches!(
            condition.field,
            Field::Main | Field::Command | Field::View(_) | Field::FilePath
        )
    });
    if rule.action != Action::Block || rule.timing != Timing::Before || !depends_only_on_command {
        return None;
    }
    let mut event = SyntheticEvent::new(EventKind::Bash, rule.origin.base_directory.clone());
    let fragments = list_code_fragments(&rule.message).into_iter();
    for command in fragments
        .filter(|fragment| is_recommended(&rule.message, fragment))
        .take(MAX_COMMAND_COUNT)
    {
        event.set_main_text(command);
        if event.matches_rule(rule, project) == Ok(true) {
            let first_condition = rule.get_conditions().next();
            return Some(Diagnostic::new(
                DiagnosticCode::BlocksRecommendedCommand,
                first_condition.map_or(SourceSpan::FIRST_LINE, |condition| condition.span),
                format!(
                    "this also blocks {}, which the message recommends",
                    quote_value(command)
                ),
                "use `runs`, which matches whole words and takes `!word` exceptions, or add an `unless` condition",
            ));
        }
    }
    None
}

/// Returns whether the code `fragment`, a slice of `message`, is the object of an imperative such
/// as "use", or is a code line that such an imperative introduces, in prose or in a comment.
fn is_recommended(message: &str, fragment: &str) -> bool {
    let Some(range) = message.substr_range(fragment) else {
        return false;
    };
    let context_start = message.floor_char_boundary(range.start.saturating_sub(MAX_CONTEXT_LENGTH));
    let context_end = message.floor_char_boundary(range.end + MAX_CONTEXT_LENGTH);
    let mut introduction = message[context_start..range.start].trim_end_matches([' ', '$']);
    let mut is_comment = false;
    if let Some(previous_lines) = introduction.strip_suffix('\n') {
        let (earlier_lines, previous_line) = previous_lines
            .rsplit_once('\n')
            .unwrap_or(("", previous_lines));
        is_comment = previous_line.trim_start().starts_with('#');
        if previous_line.contains("```") {
            introduction = earlier_lines;
        }
    }
    let is_markup = |character: char| character.is_whitespace() || "`*:-".contains(character);
    let line_start = introduction
        .trim_end_matches(is_markup)
        .rsplit('\n')
        .next()
        .unwrap_or_default();
    let line_end = message[range.end..context_end]
        .split('\n')
        .next()
        .unwrap_or_default();
    let sentence_start = line_start.rsplit(". ").next().unwrap_or_default();
    let sentence_end = line_end.split(". ").next().unwrap_or_default();
    let mut sentence_words = split_words(sentence_start).chain(split_words(sentence_end));
    if fragment.starts_with('#')
        || sentence_words.any(|word| EXCLUDING_WORDS.contains(&word.as_str()))
    {
        return false;
    }
    let clause = sentence_start
        .rsplit([',', ';', ':', '!', '—'])
        .next()
        .unwrap_or_default();
    let mut words = split_words(clause).filter(|word| !FILLER_WORDS.contains(&word.as_str()));
    let is_imperative = words
        .next()
        .is_some_and(|word| RECOMMENDING_VERBS.contains(&word.as_str()));
    is_imperative && (is_comment || words.next().is_none())
}

fn split_words(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|character: char| !character.is_alphabetic());
    words.filter(|word| !word.is_empty()).map(str::to_lowercase)
}
