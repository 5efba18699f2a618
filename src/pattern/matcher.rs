//! One search interface for the regexes and the literals of conditions.

use std::ops::Range;

use memchr::memmem;
use serde::{Deserialize, Serialize};

use super::error::SyntaxError;
use super::haystack::Haystack;
use super::regex::{Prefilter, Regex, may_json_contain};
use super::search::{MatchVisitor, SearchResult, find_accepted_match, visit_matches};
use crate::base::{Deadline, EvaluationError};

/// Where in the haystack a literal must match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MatchAnchor {
    /// At any offset.
    Anywhere,
    /// At the start.
    Start,
    /// At the end.
    End,
    /// From the start to the end.
    Whole,
}

/// A regex or a literal to search for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Matcher {
    /// A regex in Python's dialect.
    Regex(Regex),
    /// A literal. Build it with [`Matcher::new_literal`].
    Literal {
        /// The text to find.
        text: String,
        /// Where `text` must match.
        anchor: MatchAnchor,
        /// The equivalent regex, if case is ignored.
        case_insensitive_regex: Option<Regex>,
    },
}

impl Matcher {
    /// Returns a matcher for `text`. Fails if case is ignored and `text` exceeds the size limit of
    /// a regex.
    pub fn new_literal(
        text: &str,
        anchor: MatchAnchor,
        ignore_case: bool,
    ) -> Result<Self, SyntaxError> {
        let mut case_insensitive_regex = None;
        if ignore_case {
            let (prefix, suffix) = match anchor {
                MatchAnchor::Anywhere => ("", ""),
                MatchAnchor::Start => (r"\A", ""),
                MatchAnchor::End => ("", r"\Z"),
                MatchAnchor::Whole => (r"\A", r"\Z"),
            };
            let source = [prefix, &regex_syntax::escape(text), suffix].concat();
            case_insensitive_regex = Some(Regex::new(&source, true)?);
        }
        Ok(Self::Literal {
            text: text.into(),
            anchor,
            case_insensitive_regex,
        })
    }

    /// Returns the pattern as its author wrote it.
    pub fn get_source(&self) -> &str {
        match self {
            Self::Regex(regex) => regex.get_source(),
            Self::Literal { text, .. } => text,
        }
    }

    /// Returns a prefilter that accepts every haystack in which this matches.
    pub fn get_prefilter(&self) -> Prefilter {
        match self {
            Self::Regex(regex) => regex.get_prefilter().clone(),
            Self::Literal { text, .. } => Prefilter::from_words([vec![text.as_str()]]),
        }
    }

    /// Returns the byte range of the first match. Fails if `deadline` passes during the search.
    pub fn find(&self, haystack: &Haystack, deadline: Deadline) -> SearchResult {
        self.find_where(haystack, deadline, &mut |_| true)
    }

    /// Returns the byte range of the first match for which `accept` returns `true`. Fails if
    /// `deadline` passes during the search.
    pub fn find_where(
        &self,
        haystack: &Haystack,
        deadline: Deadline,
        accept: &mut dyn FnMut(Range<usize>) -> bool,
    ) -> SearchResult {
        find_accepted_match(accept, |visit| self.find_each(haystack, deadline, visit))
    }

    /// Calls `visit` with each match, in ascending order of start. Fails if `deadline` passes
    /// during the search.
    pub fn find_each(
        &self,
        haystack: &Haystack,
        deadline: Deadline,
        visit: &mut MatchVisitor,
    ) -> Result<(), EvaluationError> {
        match self.get_strategy() {
            SearchStrategy::Regex(regex) => regex.find_each(haystack, deadline, visit),
            SearchStrategy::Substring(literal, anchor) => {
                let mut find_at = |start| Ok(find_literal(haystack, literal, anchor, start));
                visit_matches(haystack, deadline, &mut find_at, visit)
            }
        }
    }

    /// Returns `false` only if this matches nowhere in `haystack`, nor in any of its lines. It
    /// compiles no regex.
    pub fn may_match(&self, haystack: &Haystack) -> bool {
        match self.get_strategy() {
            SearchStrategy::Regex(regex) => regex.may_match(haystack),
            SearchStrategy::Substring(text, _) => {
                memmem::find(haystack.as_bytes(), text.as_bytes()).is_some()
            }
        }
    }

    /// Returns whether [`Matcher::may_match_json`] reads its `lowercase_json` parameter.
    pub fn needs_lowercase_json(&self) -> bool {
        matches!(self.get_strategy(), SearchStrategy::Regex(_))
    }

    /// Returns `false` only if this matches in no string of `json`. `lowercase_json` is `json` with
    /// its ASCII letters in lower case; it may be empty unless [`Matcher::needs_lowercase_json`].
    pub fn may_match_json(&self, json: &[u8], lowercase_json: &[u8]) -> bool {
        match self.get_strategy() {
            SearchStrategy::Regex(regex) => regex.get_prefilter().may_match_json(lowercase_json),
            SearchStrategy::Substring(text, _) => may_json_contain(json, text.as_bytes()),
        }
    }

    fn get_strategy(&self) -> SearchStrategy<'_> {
        match self {
            Self::Regex(regex)
            | Self::Literal {
                case_insensitive_regex: Some(regex),
                ..
            } => SearchStrategy::Regex(regex),
            Self::Literal { text, anchor, .. } => SearchStrategy::Substring(text, *anchor),
        }
    }
}

/// Returns the first match of `literal` in `text` that starts at `min_start` or later.
fn find_literal(
    text: &str,
    literal: &str,
    anchor: MatchAnchor,
    min_start: usize,
) -> Option<Range<usize>> {
    let rest = &text[min_start..];
    let offset = match anchor {
        MatchAnchor::Anywhere => memmem::find(rest.as_bytes(), literal.as_bytes())?,
        MatchAnchor::End => rest.strip_suffix(literal)?.len(),
        MatchAnchor::Start if min_start == 0 && text.starts_with(literal) => 0,
        MatchAnchor::Whole if min_start == 0 && text == literal => 0,
        MatchAnchor::Start | MatchAnchor::Whole => return None,
    };
    let start = min_start + offset;
    Some(start..start + literal.len())
}

enum SearchStrategy<'a> {
    Regex(&'a Regex),
    Substring(&'a str, MatchAnchor),
}

#[cfg(test)]
mod tests {
    use std::ops::ControlFlow;

    use super::*;
    use crate::base::EVENT_TIMEOUT;

    fn collect_starts(matcher: &Matcher, text: &str, skips_match: bool) -> Vec<usize> {
        let mut starts = Vec::new();
        let mut visit = |range: Range<usize>| {
            starts.push(range.start);
            ControlFlow::Continue(if skips_match { range.end } else { 0 })
        };
        let deadline = Deadline::after(EVENT_TIMEOUT);
        matcher
            .find_each(&text.into(), deadline, &mut visit)
            .unwrap();
        starts
    }

    #[test]
    fn resumes_at_offset_that_visitor_returns() {
        for ignore_case in [false, true] {
            let matcher = Matcher::new_literal("éé", MatchAnchor::Anywhere, ignore_case).unwrap();
            assert_eq!(collect_starts(&matcher, "éééé", false), [0, 2, 4]);
            assert_eq!(collect_starts(&matcher, "éééé", true), [0, 4]);
            let long_text = "éééé".to_owned() + &"x".repeat(10_000);
            assert_eq!(collect_starts(&matcher, &long_text, true), [0, 4]);
        }
    }

    #[test]
    fn anchored_literal_matches_at_most_once() {
        for (anchor, expected_starts) in [
            (MatchAnchor::Start, &[0][..]),
            (MatchAnchor::End, &[1]),
            (MatchAnchor::Whole, &[]),
        ] {
            for ignore_case in [false, true] {
                let matcher = Matcher::new_literal("a", anchor, ignore_case).unwrap();
                assert_eq!(collect_starts(&matcher, "aa", false), expected_starts);
            }
        }
    }
}
