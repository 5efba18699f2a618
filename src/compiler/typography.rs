//! Finds the characters that word processors, chat windows and encodings put into a pattern.

use super::frontmatter::Scalar;
use crate::rule::{Diagnostic, DiagnosticCode, Field, Operator, SourceSpan, quote_value};

/// Typographic quotes, both opening and closing.
pub const CURLY_QUOTES: [char; 8] = ['“', '”', '‘', '’', '„', '‚', '«', '»'];
const TYPOGRAPHIC_DASHES: [char; 6] = ['\u{2010}', '\u{2011}', '\u{2012}', '–', '—', '\u{2212}'];
const NO_BREAK_SPACE: char = '\u{a0}';
const INVISIBLE_CHARACTERS: [char; 6] = [
    '\u{1b}',
    NO_BREAK_SPACE,
    '\u{ad}',
    '\u{200b}',
    '\u{2060}',
    '\u{feff}',
];

/// Returns the first defect of one `item` of a pattern that `operator` matches against `field`.
pub fn check_typography(item: &Scalar, field: Field, operator: Operator) -> Option<Diagnostic> {
    let text = item.text.as_str();
    let is_word_list = matches!(operator, Operator::Runs | Operator::Glob);
    let diagnose = |code, fault: &str, help: &str| {
        Some(Diagnostic::new(
            code,
            item.span,
            format!("{} {fault}", quote_value(text)),
            help,
        ))
    };
    if is_word_list && text.starts_with('`') {
        let message = format!(
            "{} is in backticks, which do not quote a value",
            quote_value(text.trim_matches('`'))
        );
        return Some(Diagnostic::new(
            DiagnosticCode::BacktickedValue,
            item.span,
            message,
            "delete them",
        ));
    }
    if let Some(character) = find_invisible_character(text, operator) {
        let fault = format!(
            "contains the invisible character U+{:04X}",
            u32::from(character)
        );
        return diagnose(
            DiagnosticCode::InvisibleCharacter,
            &fault,
            "type the value again, or use a regex escape",
        );
    }
    if text.is_ascii() {
        return None;
    }
    if text.contains(char::REPLACEMENT_CHARACTER) {
        return diagnose(
            DiagnosticCode::UndecodableByte,
            "contains a byte that is not valid UTF-8",
            "save the file as UTF-8",
        );
    }
    let has_curly_quotes = match operator {
        Operator::Runs => text.split(' ').any(|word| word.starts_with(CURLY_QUOTES)),
        Operator::Glob => text.trim_start_matches('!').starts_with(CURLY_QUOTES),
        _ => !item.is_quoted && is_phrase_in_curly_quotes(text),
    };
    if has_curly_quotes {
        return Some(diagnose_curly_quotes(text, item.span));
    }
    let has_dash = match operator {
        Operator::Runs => text.contains(TYPOGRAPHIC_DASHES),
        _ => field == Field::Command && has_option_with_dash(text),
    };
    if has_dash {
        return diagnose(
            DiagnosticCode::TypographicDash,
            "has a typographic dash, which matches no hyphen",
            "write - or --",
        );
    }
    None
}

/// Returns the diagnostic for a `value` in typographic quotes.
pub fn diagnose_curly_quotes(value: &str, span: SourceSpan) -> Diagnostic {
    let message = format!(
        "the curly quotes in {} are part of the value",
        quote_value(value)
    );
    Diagnostic::new(DiagnosticCode::CurlyQuotes, span, message, "delete them")
}

/// A text pattern may be meant to find such a character, but not in the middle of a phrase.
fn find_invisible_character(text: &str, operator: Operator) -> Option<char> {
    for (offset, character) in text.char_indices() {
        let is_accidental = match (character, operator) {
            ('\0', _) => true,
            // `runs` splits words at any whitespace, and a file name may contain a no-break space.
            (NO_BREAK_SPACE, Operator::Runs | Operator::Glob) => false,
            _ if !INVISIBLE_CHARACTERS.contains(&character) => false,
            (_, Operator::Runs | Operator::Glob) => true,
            _ => {
                let is_in_word =
                    |neighbor: char| neighbor.is_ascii_alphanumeric() || neighbor == '-';
                let before = text[..offset].trim_end_matches('-');
                before.ends_with(is_in_word)
                    && text[offset + character.len_utf8()..].starts_with(is_in_word)
            }
        };
        if is_accidental {
            return Some(character);
        }
    }
    None
}

/// A pattern without a word, such as `“|”` or `“.*”`, is meant to match the quotes themselves.
fn is_phrase_in_curly_quotes(text: &str) -> bool {
    let Some(content) = text.strip_prefix(CURLY_QUOTES) else {
        return false;
    };
    let is_closed = content.ends_with(CURLY_QUOTES) || content.ends_with(['"', '\'']);
    let mut words = content.split(|character: char| !character.is_alphanumeric());
    is_closed && !content.starts_with('|') && words.any(|word| word.len() > 1)
}

/// Returns whether `text` has a space, a typographic dash and a letter in a row, as in `rm –rf`.
fn has_option_with_dash(text: &str) -> bool {
    text.match_indices(TYPOGRAPHIC_DASHES)
        .any(|(offset, dash)| {
            let follows_space = [" ", r"\s+", r"\s*"]
                .iter()
                .any(|space| text[..offset].ends_with(space));
            follows_space
                && text[offset + dash.len()..].starts_with(|next: char| next.is_ascii_alphabetic())
        })
}
