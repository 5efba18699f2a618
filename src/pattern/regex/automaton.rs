//! The search of a long haystack with regex-automata's finite automata.
//!
//! Its lazy DFA cannot evaluate a Unicode word boundary beside a non-ASCII character, and the engine
//! that takes over is about 30 times slower. So a regex without the boundaries finds candidates,
//! and the exact one runs only there.

use std::ops::Range;

use regex_automata::nfa::thompson::WhichCaptures;
use regex_automata::{Anchored, Input, meta};
use regex_syntax::hir::Hir;

use super::ast::{Assertion, Ast};
use super::translate::{anchor_long_repetition, translate_to_hir};
use crate::pattern::haystack::Alphabet;

/// The size of the largest NFA, in bytes.
const MAX_NFA_SIZE: usize = 128 << 20;
/// The capacity of the lazy DFA's cache, in bytes.
const LAZY_DFA_CACHE_CAPACITY: usize = 32 << 20;
/// The fixed cost of a rejected candidate, in bytes that the exact regex searches in the same time.
const CANDIDATE_COST: usize = 16;

/// A compiled regex without look-around or references.
#[derive(Debug)]
pub struct Automaton {
    exact_regex: meta::Regex,
    /// The regex without its word boundaries, if it has Unicode ones.
    candidate_regex: Option<meta::Regex>,
}

impl Automaton {
    /// Compiles `ast` for the haystacks of `alphabet`. Fails if it exceeds the size limit.
    pub fn new(mut ast: Ast, alphabet: &Alphabet) -> Result<Self, Box<meta::BuildError>> {
        anchor_long_repetition(&mut ast);
        let hir = translate_to_hir(&ast, alphabet);
        let mut candidate_regex = None;
        if hir.properties().look_set().contains_word_unicode() {
            remove_word_boundaries(&mut ast);
            candidate_regex = Some(compile_hir(&translate_to_hir(&ast, alphabet))?);
        }
        Ok(Self {
            exact_regex: compile_hir(&hir)?,
            candidate_regex,
        })
    }

    /// Returns the first match that starts at `start` or later.
    pub fn find_at(&self, text: &str, mut start: usize) -> Option<Range<usize>> {
        let create_input = |start| Input::new(text).range(start..);
        // Candidates are tried until they have cost as much as the exact search would.
        let mut budget = text.len() - start;
        while let Some(candidate_regex) = &self.candidate_regex
            && budget > 0
        {
            let candidate = candidate_regex.find(create_input(start))?;
            let input = create_input(candidate.start()).anchored(Anchored::Yes);
            if let Some(found) = self.exact_regex.find(input) {
                return Some(found.range());
            }
            start = candidate.start() + text[candidate.start()..].chars().next()?.len_utf8();
            budget = budget.saturating_sub(candidate.len() + CANDIDATE_COST);
        }
        Some(self.exact_regex.find(create_input(start))?.range())
    }
}

fn compile_hir(hir: &Hir) -> Result<meta::Regex, Box<meta::BuildError>> {
    let config = meta::Config::new()
        .which_captures(WhichCaptures::Implicit)
        .nfa_size_limit(Some(MAX_NFA_SIZE))
        .hybrid_cache_capacity(LAZY_DFA_CACHE_CAPACITY);
    Ok(meta::Builder::new().configure(config).build_from_hir(hir)?)
}

fn remove_word_boundaries(node: &mut Ast) {
    match node {
        Ast::Assertion(Assertion::WordBoundary { .. }) => *node = Ast::EMPTY,
        Ast::Concat(children) | Ast::Alternation(children) => {
            children.iter_mut().for_each(remove_word_boundaries);
        }
        Ast::Repetition(child, _) | Ast::Capture(child) => remove_word_boundaries(child),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pattern::regex::parser::parse_regex;

    #[test]
    fn candidates_change_no_match() {
        let mut random = fastrand::Rng::with_seed(1);
        let pieces = ["env", "é", "名", " ", "→", "\n", "a", "."];
        for source in [
            r"\benv\b",
            r"\Benv|a\b",
            r"(\b\w+\b ){2}",
            r"\b",
            r"é\b.*?\ba",
            r"(?m)^a?\b\.|\b名",
        ] {
            let automaton =
                Automaton::new(parse_regex(source, true).unwrap(), &Alphabet::Unicode).unwrap();
            assert!(automaton.candidate_regex.is_some());
            for _ in 0..100 {
                let piece_count = random.usize(..80);
                let text: String = (0..piece_count)
                    .filter_map(|_| random.choice(pieces))
                    .collect();
                for (start, _) in text.char_indices() {
                    let expected = automaton.exact_regex.find(Input::new(&text).range(start..));
                    assert_eq!(
                        automaton.find_at(&text, start),
                        expected.map(|found| found.range()),
                        "{source} on {text:?} at {start}"
                    );
                }
            }
        }
    }
}
