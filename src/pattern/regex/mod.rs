//! Regexes in Python's dialect.
//!
//! A regex is validated when its rule is read. A search tries three stages, each only if the
//! previous one cannot decide: the prefilter, the DFA from the rule cache, and a library engine
//! that is compiled on demand and never awaited past the deadline.

mod ast;
mod automaton;
mod cancellation;
mod class;
mod dfa;
mod engine;
mod extract;
mod parser;
mod prefilter;
mod prune;
mod translate;

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use self::ast::Ast;
use self::dfa::{Dfa, DfaResult};
use self::engine::{Engine, EngineStrategy, Searcher};
pub use self::prefilter::Prefilter;
pub(super) use self::prefilter::may_json_contain;
use super::error::SyntaxError;
use super::haystack::{Alphabet, Haystack};
use super::search::{MatchVisitor, SearchResult, find_accepted_match, visit_matches};
use crate::base::{Deadline, EvaluationError};

/// The largest estimated number of NFA states in a regex.
const MAX_REGEX_STATE_COUNT: usize = 250_000;
/// The number of cached engines above which one for all of Unicode is cheaper than more small ones.
const MAX_ENGINE_COUNT: usize = 4;
/// The number of searches that get an engine pruned for their haystack, before one is shared.
const MAX_PRUNED_SEARCH_COUNT: u8 = 2;

/// A valid regex.
///
/// Serializing it also builds a DFA, which takes up to about a millisecond, and which makes the
/// searches of the deserialized regex cheap.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Regex {
    source: String,
    ignore_case: bool,
    /// The parts that were extracted from `source`, in order.
    extractions: Vec<Extraction>,
    state_count: usize,
    has_left_context: bool,
    spans_lines: bool,
    has_dollar_alternative: bool,
    prefilter: Prefilter,
    /// Present only in a deserialized regex.
    dfa: Option<Dfa>,
    #[serde(skip)]
    search_count: Cell<u8>,
    #[serde(skip)]
    engines: RefCell<Vec<Arc<Engine>>>,
}

impl Serialize for Regex {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let dfa = self.dfa.clone().or_else(|| Dfa::build(self.parse_ast()));
        // `remote = "Self"` derives this inherent function instead of the trait.
        Self::serialize(
            &Self {
                dfa,
                ..self.clone()
            },
            serializer,
        )
    }
}

impl<'de> Deserialize<'de> for Regex {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::deserialize(deserializer)
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum Extraction {
    DollarAlternatives,
    LeadingNegativeLookahead,
}

impl Extraction {
    fn apply_to(self, ast: &Ast) -> Option<Ast> {
        match self {
            Self::DollarAlternatives => extract::extract_dollar_alternatives(ast),
            Self::LeadingNegativeLookahead => extract::extract_leading_negative_lookahead(ast),
        }
    }
}

impl Regex {
    /// Parses `source`. Fails on a syntax error, or if the regex exceeds the size limit.
    pub fn new(source: &str, ignore_case: bool) -> Result<Self, SyntaxError> {
        let ast = parser::parse_regex(source, ignore_case)?;
        let regex = Self::from_ast(source, ignore_case, &ast);
        if regex.state_count > MAX_REGEX_STATE_COUNT {
            return Err(SyntaxError::new(
                0,
                format!("the regex exceeds the size limit of {MAX_REGEX_STATE_COUNT} states"),
                "use smaller repetition counts in `{…}`, or split the rule",
            ));
        }
        Ok(regex)
    }

    fn from_ast(source: &str, ignore_case: bool, ast: &Ast) -> Self {
        Self {
            source: source.into(),
            ignore_case,
            extractions: Vec::new(),
            state_count: ast.estimate_state_count(),
            has_left_context: ast.has_left_context(),
            spans_lines: ast.spans_lines(),
            has_dollar_alternative: extract::extract_dollar_alternatives(ast).is_some(),
            prefilter: Prefilter::from_ast(ast),
            dfa: None,
            search_count: Cell::default(),
            engines: RefCell::default(),
        }
    }

    /// Returns the regex as its author wrote it. An extracted regex keeps the whole source.
    pub fn get_source(&self) -> &str {
        &self.source
    }

    /// Returns a prefilter that accepts every haystack in which the regex matches.
    pub fn get_prefilter(&self) -> &Prefilter {
        &self.prefilter
    }

    /// Returns whether the regex constrains the text before its match, with a look-behind or an
    /// opening negative look-ahead.
    pub fn has_left_context(&self) -> bool {
        self.has_left_context
    }

    /// Returns whether the regex can skip any text including newlines, as `[\s\S]*` does.
    pub fn spans_lines(&self) -> bool {
        self.spans_lines
    }

    /// Returns a regex of the alternatives that end in `$` or `\Z`. Returns `None`, without
    /// parsing, if there are none.
    pub fn extract_dollar_alternatives(&self) -> Option<Self> {
        if !self.has_dollar_alternative {
            return None;
        }
        self.extract_part(Extraction::DollarAlternatives)
    }

    /// Returns a regex that matches a haystack if a negative look-ahead that opens this regex fails
    /// at the start of that haystack: `^(?:a|b)` for `^(?!a)(?!b)c`. Returns `None` if no negative
    /// look-ahead opens every match; without parsing, unless [`Regex::has_left_context`].
    pub fn extract_leading_negative_lookahead(&self) -> Option<Self> {
        if !self.has_left_context {
            return None;
        }
        self.extract_part(Extraction::LeadingNegativeLookahead)
    }

    fn extract_part(&self, extraction: Extraction) -> Option<Self> {
        let ast = extraction.apply_to(&self.parse_ast())?;
        Some(Self {
            extractions: [&self.extractions[..], &[extraction]].concat(),
            ..Self::from_ast(&self.source, self.ignore_case, &ast)
        })
    }

    /// Returns the same regex without the prefilter, the DFA and pruning, as a reference for
    /// testing them.
    pub fn disable_optimizations(self) -> Self {
        Self {
            prefilter: Prefilter::default(),
            dfa: None,
            search_count: MAX_PRUNED_SEARCH_COUNT.into(),
            ..self
        }
    }

    /// Returns `false` only if the regex matches nowhere in `haystack`, nor in any of its lines. It
    /// compiles nothing.
    pub fn may_match(&self, haystack: &Haystack) -> bool {
        self.prefilter.may_match(haystack)
    }

    /// Returns the byte range of the first match. Fails if `deadline` passes during the search.
    pub fn find(&self, haystack: &Haystack, deadline: Deadline) -> SearchResult {
        self.find_where(haystack, deadline, &mut |_| true)
    }

    /// Returns the byte range of the first match for which `accept` returns `true`. Fails if
    /// `deadline` passes during the search.
    ///
    /// After a rejected match, the search resumes one character past that match's start, so that a
    /// greedy match cannot hide another.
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
        if !self.may_match(haystack) {
            return Ok(());
        }
        let dfa = self
            .dfa
            .as_ref()
            .filter(|_| Dfa::supports_haystack(haystack));
        let mut searcher = None;
        let mut find_at = |start| {
            if let (Some(dfa), None) = (dfa, &searcher) {
                match dfa.find_at(haystack.as_bytes(), start) {
                    DfaResult::Match(range) => return Ok(Some(range)),
                    DfaResult::NoMatch => return Ok(None),
                    DfaResult::Unknown => {}
                }
            }
            self.find_with_engine(&mut searcher, haystack, start, deadline)
        };
        visit_matches(haystack, deadline, &mut find_at, visit)
    }

    /// Returns the first match at `start` or later. `searcher` is the state of one `find_each`.
    fn find_with_engine(
        &self,
        searcher: &mut Option<Searcher>,
        haystack: &Haystack,
        start: usize,
        deadline: Deadline,
    ) -> SearchResult {
        let searcher = match searcher {
            Some(searcher) => searcher,
            None => match self.select_engine(haystack) {
                Some(engine) => searcher.insert(Searcher::new(engine, haystack.clone())?),
                None => return Ok(None),
            },
        };
        let result = searcher.find_at(start, deadline);
        if result.is_ok() || matches!(searcher, Searcher::Threaded { .. }) {
            return result;
        }
        // The search exceeded the bounds of `FastCompile`.
        let engine = self.get_shared_engine(haystack, EngineStrategy::FastSearch);
        *searcher = Searcher::new(engine, haystack.clone())?;
        searcher.find_at(start, deadline)
    }

    /// Returns an engine for `haystack`, or `None` if pruning shows that the regex cannot match.
    fn select_engine(&self, haystack: &Haystack) -> Option<Arc<Engine>> {
        if self.search_count.get() >= MAX_PRUNED_SEARCH_COUNT {
            let strategy = EngineStrategy::select(self.state_count, haystack.len());
            return Some(self.get_shared_engine(haystack, strategy));
        }
        self.search_count.update(|count| count + 1);
        let ast = prune::prune_ast(self.parse_ast(), haystack)?;
        let strategy = EngineStrategy::select(ast.estimate_state_count(), haystack.len());
        Some(Engine::new(ast, haystack.get_alphabet().clone(), strategy))
    }

    fn parse_ast(&self) -> Ast {
        let mut ast = parser::parse_regex(&self.source, self.ignore_case)
            .expect("`Regex::new` validated the source");
        for extraction in &self.extractions {
            ast = extraction
                .apply_to(&ast)
                .expect("`extract_part` validated the extraction");
        }
        ast
    }

    /// Returns a cached engine for all haystacks that have the alphabet of `haystack`.
    fn get_shared_engine(&self, haystack: &Haystack, strategy: EngineStrategy) -> Arc<Engine> {
        let mut engines = self.engines.borrow_mut();
        let mut alphabet = haystack.get_alphabet();
        if engines.len() >= MAX_ENGINE_COUNT && !alphabet.is_ascii() {
            alphabet = &Alphabet::Unicode;
        }
        for engine in engines.iter() {
            if engine.strategy == strategy && engine.alphabet == *alphabet {
                return Arc::clone(engine);
            }
        }
        let engine = Engine::new(self.parse_ast(), alphabet.clone(), strategy);
        engines.push(Arc::clone(&engine));
        engine
    }
}

#[cfg(test)]
mod tests;
