//! Unit tests of the queries, extractions and error messages of regexes.

use super::*;
use crate::base::EVENT_TIMEOUT;

fn create_regex(source: &str) -> Regex {
    Regex::new(source, true).unwrap()
}

fn is_match(regex: &Regex, text: &str) -> bool {
    let deadline = Deadline::after(EVENT_TIMEOUT);
    regex.find(&text.into(), deadline).unwrap().is_some()
}

#[test]
fn extracts_leading_negative_lookaheads() {
    for source in [
        r"^(?!.*/old/)(?!tmp).*\.md$",
        r"(?!.*/old/|tmp)\w",
        r"(^(?!.*/old/|tmp).+)",
        r"^((?!.*/old/|tmp).)*$",
    ] {
        let regex = create_regex(source);
        let lookahead = regex.extract_leading_negative_lookahead().unwrap();
        assert!(is_match(&lookahead, "/OLD/a.md"), "{source}");
        assert!(is_match(&lookahead, "tmp/a.md"), "{source}");
        assert!(!is_match(&lookahead, "old/tmp/a.md"), "{source}");
    }
}

#[test]
fn extracts_no_optional_or_later_lookahead() {
    for source in [
        r"^(?!a)b|c",
        r"a(?!b)",
        r"^(?:(?!a).)*a",
        r"(?<!a)b",
        r"(?=a)",
    ] {
        let lookahead = create_regex(source).extract_leading_negative_lookahead();
        assert!(lookahead.is_none(), "{source}");
    }
}

#[test]
fn extracts_dollar_alternatives() {
    let regex = create_regex(r"secret|\.(env$|bak)");
    let alternatives = regex.extract_dollar_alternatives().unwrap();
    assert!(is_match(&alternatives, "a/.env"));
    assert!(!is_match(&alternatives, "secret.bak"));
    assert!(create_regex(r"a\$").extract_dollar_alternatives().is_none());
}

#[test]
fn detects_left_context_and_line_spanning() {
    assert!(create_regex(r"^\s*(?!a)b").has_left_context());
    assert!(create_regex(r"b(?<!ab)").has_left_context());
    assert!(!create_regex(r"a(?!b)").has_left_context());
    assert!(create_regex(r"a[\s\S]*b").spans_lines());
    assert!(create_regex(r"a(.|\n)+b").spans_lines());
    assert!(!create_regex(r"a.*b").spans_lines());
}

#[test]
fn names_invalid_syntax_and_its_offset() {
    for (source, expected_offset, expected_message) in [
        (
            "a{3,1}",
            1,
            "invalid repetition `{3,1}`: minimum 3 exceeds maximum 1",
        ),
        ("*.ts", 0, "quantifier `*` has nothing to repeat"),
        ("a(b", 1, "unclosed `(`"),
        ("a)", 1, "unmatched `)`"),
        ("a[b", 1, "unclosed `[`"),
        (
            "[z-a]",
            1,
            "invalid character range `z-a`: its start exceeds its end",
        ),
        (r"C:\Users", 2, r"invalid escape sequence `\U`"),
        (r"a\", 1, "trailing backslash"),
        (r"(a)\2", 3, "reference to undefined group `2`"),
        ("(?<n>a)(?<n>b)", 7, "duplicate group name `n`"),
        ("(?z)", 0, "unknown group syntax `(?z`"),
    ] {
        let error = Regex::new(source, false).unwrap_err();
        assert_eq!(error.message, expected_message);
        assert_eq!(error.offset, expected_offset, "{source}");
    }
}
