//! Decides whether quoted text that an unknown program is given reads as prose or as a command.

use crate::shell::programs::{is_assignment, is_known_program};

/// How far from a match the ends of its statement are searched, in bytes.
const MAX_STATEMENT_LENGTH: usize = 512;

/// The characters at which a command could start.
const STATEMENT_SEPARATORS: [char; 7] = ['\n', ';', '&', '|', '(', '`', '#'];

/// Words that are common in English sentences, and rare as the arguments of a command.
#[rustfmt::skip]
const PLAIN_WORDS: &[&str] = &[
    "the", "an", "to", "not", "no", "never", "always", "later", "with", "without", "of", "for",
    "from", "into", "because", "instead", "but", "and", "or", "is", "are", "was", "were", "be",
    "been", "has", "have", "had", "does", "did", "don't", "doesn't", "can't", "won't", "isn't",
    "should", "must", "would", "could", "will", "cannot", "this", "that", "these", "those", "it",
    "its", "we", "you", "they", "our", "your", "why", "how", "what", "when", "where", "which",
    "about", "after", "before", "again", "please", "avoid", "using", "used", "uses", "than", "by",
    "on", "in", "as",
];

/// Returns whether the match at `offset` of the quoted `text` is in the middle of a sentence.
pub(super) fn is_in_prose(text: &str, offset: usize) -> bool {
    let offset = text.floor_char_boundary(offset);
    let before =
        &text[text.floor_char_boundary(offset.saturating_sub(MAX_STATEMENT_LENGTH))..offset];
    let after = &text[offset..text.floor_char_boundary(offset + MAX_STATEMENT_LENGTH)];
    let before = before.rsplit(STATEMENT_SEPARATORS).next().unwrap_or(before);
    let before = before.rsplit("\\n").next().unwrap_or(before);
    let after = after.split(STATEMENT_SEPARATORS).next().unwrap_or(after);
    // A command can start right after a nested quote, or as the value of an assignment.
    let clause = before.rsplit(['"', '\'']).next().unwrap_or(before);
    if clause.split_whitespace().all(precedes_program) || before.ends_with('=') {
        return false;
    }
    if has_label(text) {
        return true;
    }
    let statement = &text[offset - before.len()..offset + after.len()];
    let Some(first_word) = statement
        .split_whitespace()
        .find(|word| !precedes_program(word))
    else {
        return false;
    };
    is_capitalized(first_word) || !is_known_program(first_word) && has_plain_word(statement)
}

/// Returns whether `word` is an assignment or a keyword, after which a command can start.
fn precedes_program(word: &str) -> bool {
    is_assignment(word)
        || matches!(
            word,
            "if" | "then" | "elif" | "else" | "while" | "until" | "do" | "!" | "{"
        )
}

/// Returns whether `text` starts with `word:` or `word(scope):` and a space.
fn has_label(text: &str) -> bool {
    let text = &text[..text.floor_char_boundary(MAX_STATEMENT_LENGTH)];
    let Some((label, _)) = text.trim_start().split_once(": ") else {
        return false;
    };
    label.starts_with(char::is_alphabetic)
        && label
            .chars()
            .all(|character| character.is_alphanumeric() || "-_/()!".contains(character))
}

/// Returns whether `word` is like `Avoid`, as opposed to `AVOID` and `Remove-Item`.
fn is_capitalized(word: &str) -> bool {
    let mut characters = word.trim_end_matches([',', ':', '.', '!']).chars();
    characters.next().is_some_and(char::is_uppercase)
        && characters.all(|character| character.is_lowercase() || matches!(character, '\'' | '-'))
}

/// Returns whether `statement` has one of [`PLAIN_WORDS`] outside nested quotes.
fn has_plain_word(statement: &str) -> bool {
    let mut open_quote = None;
    for word in statement.split_whitespace() {
        let bare_word = word.trim_end_matches([',', '.', ':', '!', '?']);
        if open_quote.is_none() && PLAIN_WORDS.contains(&bare_word) {
            return true;
        }
        for quote in word
            .chars()
            .filter(|character| matches!(character, '"' | '\''))
        {
            match open_quote {
                None => open_quote = Some(quote),
                Some(opener) if opener == quote => open_quote = None,
                Some(_) => {}
            }
        }
    }
    false
}
