//! A compiled condition: a field, and a predicate on its value.

use serde::{Deserialize, Serialize};

use super::diagnostic::SourceSpan;
use super::field::Field;
use super::keywords::KeywordTable;
use crate::pattern::{GlobSet, MatchAnchor, Matcher};
use crate::shell::CommandPattern;

/// One entry of `conditions`, `any` or `unless`, or one of the keys `pattern`, `runs` and `paths`.
#[derive(Serialize, Deserialize)]
pub struct Condition {
    /// What the condition reads.
    pub field: Field,
    /// The field's name as typed, which is also its key in a tool's input. Empty for `pattern`.
    pub key: String,
    /// Whether the operator starts with `not_`.
    pub is_negated: bool,
    /// The positive form of the test.
    pub predicate: Predicate,
    /// The location of the pattern.
    pub span: SourceSpan,
    /// The location of the field's name, or else of the pattern.
    pub field_span: SourceSpan,
}

/// A test of a field's value. It holds if any of its items matches.
#[derive(Serialize, Deserialize)]
pub enum Predicate {
    /// Regexes or literal texts.
    Text(Vec<Matcher>),
    /// Globs on a path.
    Glob(GlobSet),
    /// Patterns for an invocation.
    Runs(Vec<CommandPattern>),
}

/// The positive form of a condition's `operator`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// `regex_match`.
    Regex,
    /// `contains`, `equals`, `starts_with` or `ends_with`.
    Literal(MatchAnchor),
    /// `glob`.
    Glob,
    /// `runs`.
    Runs,
}

/// The values of `operator`, each with whether it is negated.
pub const OPERATORS: KeywordTable<(Operator, bool)> = KeywordTable(&[
    ("regex_match", (Operator::Regex, false)),
    ("not_regex_match", (Operator::Regex, true)),
    (
        "contains",
        (Operator::Literal(MatchAnchor::Anywhere), false),
    ),
    (
        "not_contains",
        (Operator::Literal(MatchAnchor::Anywhere), true),
    ),
    ("equals", (Operator::Literal(MatchAnchor::Whole), false)),
    ("not_equals", (Operator::Literal(MatchAnchor::Whole), true)),
    (
        "starts_with",
        (Operator::Literal(MatchAnchor::Start), false),
    ),
    ("ends_with", (Operator::Literal(MatchAnchor::End), false)),
    ("glob", (Operator::Glob, false)),
    ("not_glob", (Operator::Glob, true)),
    ("runs", (Operator::Runs, false)),
    ("not_runs", (Operator::Runs, true)),
    ("matches", (Operator::Regex, false)),
    ("regex", (Operator::Regex, false)),
    ("regex_not_match", (Operator::Regex, true)),
]);

impl Condition {
    /// Returns the matchers of a text predicate, and none for any other.
    pub fn get_matchers(&self) -> &[Matcher] {
        match &self.predicate {
            Predicate::Text(matchers) => matchers,
            _ => &[],
        }
    }

    /// Returns the positive form of the operator.
    pub fn get_operator(&self) -> Operator {
        match (&self.predicate, self.get_matchers().first()) {
            (Predicate::Glob(_), _) => Operator::Glob,
            (Predicate::Runs(_), _) => Operator::Runs,
            (_, Some(Matcher::Literal { anchor, .. })) => Operator::Literal(*anchor),
            _ => Operator::Regex,
        }
    }

    /// Returns the canonical name of the operator.
    pub fn get_operator_name(&self) -> &'static str {
        OPERATORS.get_name((self.get_operator(), self.is_negated))
    }

    /// Returns the pattern for display, with its items joined.
    pub fn format_pattern(&self) -> String {
        match &self.predicate {
            Predicate::Text(matchers) => {
                let sources: Vec<_> = matchers.iter().map(Matcher::get_source).collect();
                sources.join("|")
            }
            Predicate::Runs(patterns) => {
                let sources: Vec<_> = patterns.iter().map(CommandPattern::get_source).collect();
                sources.join(", ")
            }
            Predicate::Glob(globs) => globs.get_source().into(),
        }
    }
}
