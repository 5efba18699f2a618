//! The literals that every match of a pattern contains. Most haystacks lack them, and then neither
//! the rule is loaded nor its regex run.

mod encoding;
mod requirement;

use memchr::memmem;
use serde::{Deserialize, Serialize};

use self::encoding::{WordEdges, evaluate_expressions};
use self::requirement::Requirement;
use super::ast::Ast;
use super::class::is_word_byte;
use crate::pattern::haystack::Haystack;

/// A cheap test that a haystack must pass for a pattern to match in it, or in one of its lines. The
/// default accepts every haystack.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Prefilter {
    /// The encoded expression, or empty if nothing is required.
    expression: String,
    min_length: usize,
}

impl Prefilter {
    pub(super) fn from_ast(ast: &Ast) -> Self {
        Self {
            expression: Requirement::from_ast(ast).unwrap_or_default().expression,
            min_length: ast.get_min_length(),
        }
    }

    /// Returns a prefilter that requires one spelling of each word, as a substring in any order and
    /// letter case.
    pub fn from_words<'a>(words: impl IntoIterator<Item = Vec<&'a str>>) -> Self {
        Self {
            expression: Requirement::from_words(words)
                .unwrap_or_default()
                .expression,
            min_length: 0,
        }
    }

    /// Returns `false` only if the pattern matches nowhere in `haystack`.
    pub fn may_match(&self, haystack: &Haystack) -> bool {
        let contains = |literal: &[u8], edges| contains_literal(haystack, literal, edges);
        haystack.len() >= self.min_length
            && (evaluate_expressions(&self.expression, &contains)
                || haystack.has_ascii_case_variant())
    }

    /// Encodes the disjunction of `prefilters` for [`Prefilter::may_match_packed`]. An empty result
    /// accepts every haystack; it is also the result for no prefilters.
    pub fn pack(prefilters: &[Self]) -> String {
        let expressions = prefilters.iter().map(|filter| filter.expression.as_str());
        if expressions.clone().any(str::is_empty) {
            return String::new();
        }
        expressions.collect()
    }

    /// Returns `false` only if none of the patterns in `packed` matches in `haystack`.
    ///
    /// The first call indexes a short haystack, so that testing many rules against it is cheap.
    pub fn may_match_packed(packed: &str, haystack: &Haystack) -> bool {
        let bigrams = haystack.get_bigram_set();
        let contains = |literal: &[u8], edges| {
            bigrams.is_none_or(|bigrams| bigrams.may_contain(literal))
                && contains_literal(haystack, literal, edges)
        };
        evaluate_expressions(packed, &contains) || haystack.has_ascii_case_variant()
    }

    /// Returns `false` only if the pattern matches in no string of `lowercase_json`, which is JSON
    /// text with its ASCII letters in lower case.
    pub fn may_match_json(&self, lowercase_json: &[u8]) -> bool {
        let contains = |literal: &[u8], _| may_json_contain(lowercase_json, literal);
        evaluate_expressions(&self.expression, &contains)
    }
}

/// Returns whether `json` contains the longest part of `literal` that JSON does not escape.
pub fn may_json_contain(json: &[u8], literal: &[u8]) -> bool {
    let may_be_escaped = |byte: &u8| !matches!(byte, b' '..=b'~') || matches!(byte, b'"' | b'\\');
    let longest_part = literal.split(may_be_escaped).max_by_key(|part| part.len());
    longest_part.is_none_or(|part| memmem::find(json, part).is_some())
}

/// Returns whether the lower-case `literal` occurs in `haystack` without splitting a word at
/// `edges`.
fn contains_literal(haystack: &Haystack, literal: &[u8], edges: WordEdges) -> bool {
    let text = haystack.as_bytes();
    let is_inside_word = |offset: usize| {
        (1..text.len()).contains(&offset)
            && is_word_byte(text[offset - 1])
            && is_word_byte(text[offset])
    };
    haystack.has_lowercase_literal(literal, &|start| {
        let splits_word = (edges.contains(WordEdges::START) && is_inside_word(start))
            || (edges.contains(WordEdges::END) && is_inside_word(start + literal.len()));
        !splits_word
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pattern::Regex;

    fn may_match(source: &str, text: &str) -> bool {
        let regex = Regex::new(source, true).unwrap();
        let packed = Prefilter::pack(std::slice::from_ref(regex.get_prefilter()));
        Prefilter::may_match_packed(&packed, &text.into())
    }

    #[test]
    fn requires_all_literals_of_one_alternative() {
        let source = r"git\s+(push|reset)|npm\s+publish";
        assert!(may_match(source, "GIT reset"));
        assert!(!may_match(source, "git publish"));
    }

    #[test]
    fn respects_word_edges() {
        assert!(may_match(r"(^|\s)env\b", "venv env"));
        assert!(!may_match(r"(^|\s)env\b", "venv environment"));
    }

    #[test]
    fn packed_disjunction_accepts_any_member() {
        let prefilter = Prefilter::from_words([vec!["rm"], vec!["-r", "--recursive"]]);
        let packed = Prefilter::pack(&[prefilter.clone(), Prefilter::from_words([vec!["dd"]])]);
        for (text, is_expected) in [("x -R rm", true), ("dd", true), ("rm x", false)] {
            let is_accepted = Prefilter::may_match_packed(&packed, &text.into());
            assert_eq!(is_accepted, is_expected, "{text}");
        }
        assert_eq!(Prefilter::pack(&[prefilter, Prefilter::default()]), "");
    }

    #[test]
    fn accepts_everything_if_expression_is_too_long() {
        let words: Vec<_> = (0..5000).map(|index| format!("word{index}")).collect();
        assert!(may_match(&words.join("|"), "other"));
    }
}
