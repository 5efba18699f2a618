//! The patterns that rules match with: regexes in Python's dialect, literals, globs and wildcards.

mod braces;
mod case_folding;
mod error;
mod glob;
mod haystack;
mod matcher;
mod ngram_set;
mod regex;
mod search;
mod wildcard;

pub use braces::{MAX_BRACE_EXPANSION_COUNT, expand_braces, split_outside_braces};
pub use error::SyntaxError;
pub use glob::{GlobCandidate, GlobSet};
pub use haystack::Haystack;
pub use matcher::{MatchAnchor, Matcher};
pub use regex::{Prefilter, Regex};
pub use search::{MatchVisitor, SearchResult};
pub use wildcard::matches_wildcard;
