//! A small DFA for ASCII text that is stored in the rule cache, so that a cached call neither
//! parses nor compiles a regex.
//!
//! `regex-automata`'s lazy DFA computes the states. This module only copies the first of them into
//! a table, which unlike the library's own formats may be incomplete and needs no validation.

use std::ops::Range;

use regex_automata::Anchored;
use regex_automata::hybrid::{self, LazyStateID};
use regex_automata::util::start;
use serde::{Deserialize, Serialize};

use super::ast::Ast;
use super::class::{Class, WORD_BITSET};
use super::engine::compile_nfa;
use super::translate::expand_dollar_assertions;
use crate::pattern::haystack::{Alphabet, Haystack};

/// The largest number of states in a table. It bounds the build time and the size in the cache.
const MAX_DFA_STATE_COUNT: usize = 64;
/// The largest estimated number of NFA states of a regex that gets a table.
const MAX_NFA_STATE_COUNT: usize = 2000;
/// The length in bytes of the longest haystack for which a table is faster than compiling.
const MAX_HAYSTACK_LENGTH: usize = 32 << 10;
/// The number of transitions after which a search is left to an engine. Trying each start offset in
/// turn can take quadratic time.
const MAX_TRANSITION_COUNT: usize = 4 * MAX_HAYSTACK_LENGTH;

/// The state from which no match is reachable.
const DEAD_STATE: u8 = 0x7f;
/// A state that is not in the table.
const OMITTED_STATE: u8 = 0x7e;

/// The result of a search with a [`Dfa`].
#[derive(Debug, PartialEq, Eq)]
pub enum DfaResult {
    Match(Range<usize>),
    NoMatch,
    /// An engine must decide.
    Unknown,
}

/// An anchored DFA with leftmost-first semantics.
///
/// Its tables are strings of bytes below 128, because `serde` decodes a string with one copy.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dfa {
    /// The equivalence class of each ASCII byte.
    byte_classes: String,
    class_count: usize,
    /// The next state, at `state * class_count + class`.
    transitions: String,
    /// The start state after a byte of each class, followed by that at the start of the text.
    start_states: String,
    /// One bit for each state that is entered on the byte after the end of a match.
    match_states: u64,
    /// One bit for each state that matches at the end of the text.
    end_match_states: u64,
    /// If `false`, the DFA accepts more than the regex does, and can only rule a match out.
    is_exact: bool,
}

impl Dfa {
    /// Returns the DFA of `ast`, or `None` if `ast` is too large or has a group reference.
    pub fn build(mut ast: Ast) -> Option<Self> {
        if ast.estimate_state_count() > MAX_NFA_STATE_COUNT || ast.has_group_reference() {
            return None;
        }
        expand_dollar_assertions(&mut ast, true);
        let is_exact = !ast.needs_backtracking();
        let ast = remove_backtracking(ast);
        let nfa = compile_nfa(&ast, &Alphabet::Listed(Vec::new())).ok()?;
        // Clearing the cache would invalidate the state identifiers.
        let config = hybrid::dfa::Config::new().minimum_cache_clear_count(Some(0));
        let lazy_dfa = hybrid::dfa::Builder::new()
            .configure(config)
            .build_from_nfa(nfa)
            .ok()?;
        let mut classes = vec![WORD_BITSET, 1 << b'\n', !WORD_BITSET & !(1 << b'\n')];
        refine_byte_classes(&ast, &mut classes);
        Self::copy_states(&lazy_dfa, &classes, is_exact)
    }

    /// Copies the states of `lazy_dfa` in breadth-first order. `classes` partitions ASCII.
    fn copy_states(lazy_dfa: &hybrid::dfa::DFA, classes: &[u128], is_exact: bool) -> Option<Self> {
        let mut dfa = Self {
            byte_classes: String::new(),
            class_count: classes.len(),
            transitions: String::new(),
            start_states: String::new(),
            match_states: 0,
            end_match_states: 0,
            is_exact,
        };
        for byte in 0..128 {
            let class = classes.iter().position(|bitset| bitset >> byte & 1 == 1)?;
            dfa.byte_classes.push(char::from(class as u8));
        }
        let sample_bytes = classes.iter().map(|bitset| bitset.trailing_zeros() as u8);
        let mut cache = lazy_dfa.create_cache();
        let mut states = Vec::new();
        for previous_byte in sample_bytes.clone().map(Some).chain([None]) {
            let config = start::Config::new()
                .anchored(Anchored::Yes)
                .look_behind(previous_byte);
            let state = lazy_dfa.start_state(&mut cache, &config).ok()?;
            dfa.start_states.push(intern_state(&mut states, state));
        }
        for index in 0..MAX_DFA_STATE_COUNT {
            let Some(&state) = states.get(index) else {
                break;
            };
            let end_state = lazy_dfa.next_eoi_state(&mut cache, state).ok()?;
            dfa.match_states |= u64::from(state.is_match()) << index;
            dfa.end_match_states |= u64::from(end_state.is_match()) << index;
            for byte in sample_bytes.clone() {
                let next_state = lazy_dfa.next_state(&mut cache, state, byte).ok()?;
                dfa.transitions.push(intern_state(&mut states, next_state));
            }
        }
        Some(dfa)
    }

    /// Returns whether [`Dfa::find_at`] may be called with `haystack`.
    pub fn supports_haystack(haystack: &Haystack) -> bool {
        haystack.len() <= MAX_HAYSTACK_LENGTH && haystack.is_ascii()
    }

    /// Returns the first match in the ASCII `text` that starts at `min_start` or later.
    pub fn find_at(&self, text: &[u8], min_start: usize) -> DfaResult {
        let get_class = |byte: u8| usize::from(self.byte_classes.as_bytes()[usize::from(byte)]);
        let mut transition_count = 0;
        for start in min_start..=text.len() {
            let previous_class = match start {
                0 => self.class_count,
                _ => get_class(text[start - 1]),
            };
            let mut state = self.start_states.as_bytes()[previous_class];
            let mut offset = start;
            let mut match_end = None;
            while state < OMITTED_STATE {
                if self.match_states >> state & 1 == 1 {
                    match_end = Some(offset - 1);
                }
                let Some(&byte) = text.get(offset) else {
                    if self.end_match_states >> state & 1 == 1 {
                        match_end = Some(offset);
                    }
                    break;
                };
                let index = usize::from(state) * self.class_count + get_class(byte);
                state = self.transitions.as_bytes()[index];
                offset += 1;
            }
            transition_count += offset - start;
            if state == OMITTED_STATE || transition_count > MAX_TRANSITION_COUNT {
                return DfaResult::Unknown;
            }
            match match_end {
                Some(end) if self.is_exact => return DfaResult::Match(start..end),
                Some(_) => return DfaResult::Unknown,
                None => {}
            }
        }
        DfaResult::NoMatch
    }
}

/// Returns the table's number for `state`, and appends it to `states` if it is new and fits.
fn intern_state(states: &mut Vec<LazyStateID>, state: LazyStateID) -> char {
    let number = if state.is_dead() {
        DEAD_STATE
    } else if let Some(index) = states.iter().position(|&known| known == state) {
        index as u8
    } else if states.len() == MAX_DFA_STATE_COUNT {
        OMITTED_STATE
    } else {
        states.push(state);
        states.len() as u8 - 1
    };
    char::from(number)
}

/// Returns `node` without look-arounds and atomic groups. It matches wherever `node` does.
fn remove_backtracking(node: Ast) -> Ast {
    let convert_all = |nodes: Vec<Ast>| nodes.into_iter().map(remove_backtracking).collect();
    match node {
        Ast::Lookaround(..) => Ast::EMPTY,
        Ast::Atomic(child) | Ast::Capture(child) => remove_backtracking(*child),
        Ast::Concat(children) => Ast::Concat(convert_all(children)),
        Ast::Alternation(branches) => Ast::Alternation(convert_all(branches)),
        Ast::Repetition(child, quantifier) => {
            Ast::Repetition(Box::new(remove_backtracking(*child)), quantifier)
        }
        _ => node,
    }
}

/// Splits the bitsets in `classes` until no part of `node` distinguishes two bytes of one class.
///
/// The library's own classes are contiguous ranges, of which there are about three times as many.
fn refine_byte_classes(node: &Ast, classes: &mut Vec<u128>) {
    match node {
        Ast::Literal(text, case_folding) => {
            for character in text.chars() {
                split_classes(classes, &Class::from_character(character, *case_folding));
            }
        }
        Ast::Class(class) => split_classes(classes, class),
        _ => {
            for child in node.get_children() {
                refine_byte_classes(child, classes);
            }
        }
    }
}

fn split_classes(classes: &mut Vec<u128>, separator: &Class) {
    let members = separator.get_ascii_bitset();
    for index in 0..classes.len() {
        let (inside, outside) = (classes[index] & members, classes[index] & !members);
        if inside != 0 && outside != 0 {
            classes[index] = inside;
            classes.push(outside);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pattern::regex::parser::parse_regex;

    fn find_first(source: &str, text: &str) -> DfaResult {
        let dfa = Dfa::build(parse_regex(source, true).unwrap()).unwrap();
        dfa.find_at(text.as_bytes(), 0)
    }

    #[test]
    fn finds_leftmost_first_match() {
        assert_eq!(find_first(r"\b(a|ab)c?", "xab AB"), DfaResult::Match(4..5));
        assert_eq!(find_first(r"(?m)^b+$", "ab\nbb"), DfaResult::Match(3..5));
        assert_eq!(find_first(r"x*", ""), DfaResult::Match(0..0));
        assert_eq!(find_first(r"^b", "ab"), DfaResult::NoMatch);
    }

    #[test]
    fn only_rules_out_match_with_lookaround() {
        assert_eq!(find_first(r"a(?!b)\d", "a b"), DfaResult::NoMatch);
        assert_eq!(find_first(r"a(?!b)", "ab"), DfaResult::Unknown);
    }

    #[test]
    fn defers_to_engine_past_its_limits() {
        assert_eq!(find_first("a{100}", &"a".repeat(20)), DfaResult::NoMatch);
        assert_eq!(find_first("a{100}", &"a".repeat(100)), DfaResult::Unknown);
        assert_eq!(find_first("a.*b", &"a".repeat(1000)), DfaResult::Unknown);
    }
}
