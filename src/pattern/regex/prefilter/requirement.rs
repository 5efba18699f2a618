//! Derives the required literals from a regex or a list of words.

use std::cmp::Reverse;

use super::encoding::{ALL_TAG, ANY_TAG, WordEdges, encode_node};
use crate::pattern::case_folding::{CaseFolding, has_case};
use crate::pattern::regex::ast::{Assertion, Ast};
use crate::pattern::regex::class::{WORD_BITSET, is_word_byte};

/// The number of operands that a conjunction keeps: the most selective ones.
const MAX_CONJUNCT_COUNT: usize = 4;
/// The number of siblings that are inspected on each side of a literal to find a word edge.
const MAX_NEIGHBOR_COUNT: usize = 4;
/// The length in bytes to which a required literal is truncated.
const MAX_LITERAL_LENGTH: usize = 256;

/// A condition on the literals of a haystack. A constructor returns `None` if nothing is required.
#[derive(Default)]
pub struct Requirement {
    /// One encoded node.
    pub expression: String,
    /// How unlikely the condition is, in about the unit of bytes of a literal.
    selectivity: usize,
}

impl Requirement {
    /// Returns what every match of `ast` requires.
    pub fn from_ast(ast: &Ast) -> Option<Self> {
        Self::from_node(ast, WordEdges::empty())
    }

    /// Returns the requirement of one spelling of each word.
    pub fn from_words<'a>(words: impl IntoIterator<Item = Vec<&'a str>>) -> Option<Self> {
        let require_spelling =
            |text| Self::from_text(text, CaseFolding::Unicode, WordEdges::empty());
        let require_word = |word: Vec<_>| Self::require_any(word.into_iter().map(require_spelling));
        Self::require_all(words.into_iter().map(require_word))
    }

    /// `edges` are the word edges of `node` that its context guarantees.
    fn from_node(node: &Ast, edges: WordEdges) -> Option<Self> {
        match node {
            Ast::Literal(text, case_folding) => Self::from_text(text, *case_folding, edges),
            Ast::Concat(children) => {
                let indexes = 0..children.len();
                Self::require_all(indexes.map(|index| Self::from_child(children, index, edges)))
            }
            Ast::Alternation(branches) => {
                Self::require_any(branches.iter().map(|branch| Self::from_node(branch, edges)))
            }
            Ast::Capture(child) | Ast::Atomic(child) => Self::from_node(child, edges),
            Ast::Repetition(child, quantifier) if quantifier.min > 0 => {
                Self::from_node(child, edges & WordEdges::START)
            }
            Ast::Lookaround(body, kind) if !kind.is_negative() => Self::from_ast(body),
            _ => None,
        }
    }

    /// Returns the requirement of `children[index]` in a concatenation that has `outer_edges`.
    fn from_child(children: &[Ast], index: usize, outer_edges: WordEdges) -> Option<Self> {
        let child = &children[index];
        if matches!(child, Ast::Class(_) | Ast::Assertion(_)) {
            return None;
        }
        let start_edge = find_edge(
            children[..index].iter().rev(),
            WordEdges::START,
            outer_edges,
        );
        let end_edge = find_edge(children[index + 1..].iter(), WordEdges::END, outer_edges);
        Self::from_node(child, start_edge | end_edge)
    }

    /// Requires the parts of `text` that a search in ASCII lower case finds.
    fn from_text(text: &str, case_folding: CaseFolding, edges: WordEdges) -> Option<Self> {
        let has_non_ascii_variant = |character: char| {
            case_folding == CaseFolding::Unicode && !character.is_ascii() && has_case(character)
        };
        let require_part = |part: &str| {
            if part.is_empty() {
                return None;
            }
            let is_whole_text = part.len() == text.len();
            let edges = if is_whole_text {
                edges
            } else {
                WordEdges::empty()
            };
            Some(Self {
                expression: encode_node(edges.bits(), &part.to_ascii_lowercase())?,
                selectivity: part.len() + edges.iter().count(),
            })
        };
        let prefix = &text[..text.floor_char_boundary(MAX_LITERAL_LENGTH)];
        Self::require_all(prefix.split(has_non_ascii_variant).map(require_part))
    }

    fn require_all(operands: impl Iterator<Item = Option<Self>>) -> Option<Self> {
        let mut operands: Vec<_> = operands.flatten().collect();
        operands.sort_by_key(|operand| Reverse(operand.selectivity));
        operands.truncate(MAX_CONJUNCT_COUNT);
        let selectivity = operands.first()?.selectivity;
        Self::combine_operands(ALL_TAG, operands, selectivity)
    }

    fn require_any(operands: impl Iterator<Item = Option<Self>>) -> Option<Self> {
        let operands: Vec<_> = operands.collect::<Option<_>>()?;
        let selectivity = operands.iter().map(|operand| operand.selectivity).min()?;
        Self::combine_operands(ANY_TAG, operands, selectivity)
    }

    fn combine_operands(tag: u8, mut operands: Vec<Self>, selectivity: usize) -> Option<Self> {
        if operands.len() == 1 {
            return operands.pop();
        }
        let payload = String::from_iter(operands.iter().map(|operand| &*operand.expression));
        Some(Self {
            expression: encode_node(tag, &payload)?,
            selectivity,
        })
    }
}

/// Returns `side` if that side of a node is a word edge, given its `neighbors` there from the
/// nearest one outward, and the `outer_edges` of the concatenation.
fn find_edge<'a>(
    mut neighbors: impl Iterator<Item = &'a Ast>,
    side: WordEdges,
    outer_edges: WordEdges,
) -> WordEdges {
    for _ in 0..MAX_NEIGHBOR_COUNT {
        let Some(neighbor) = neighbors.next() else {
            return outer_edges & side;
        };
        if guarantees_edge(neighbor, side, false) {
            return side;
        }
        if !guarantees_edge(neighbor, side, true) {
            break;
        }
    }
    WordEdges::empty()
}

/// Returns whether there is a word edge just after `node` (if `side` is `START`) or just before it
/// (if `END`). `has_outer_edge` is whether there is one at its other end.
fn guarantees_edge(node: &Ast, side: WordEdges, has_outer_edge: bool) -> bool {
    let is_start = side == WordEdges::START;
    let mut children = node.get_children().iter();
    let apply_child = |has_edge, child| guarantees_edge(child, side, has_edge);
    match node {
        Ast::Literal(text, _) => {
            let bytes = text.as_bytes();
            let adjacent_byte = if is_start {
                bytes.last()
            } else {
                bytes.first()
            };
            adjacent_byte.is_some_and(|&byte| byte.is_ascii() && !is_word_byte(byte))
        }
        Ast::Class(class) => class.get_ascii_bitset() & WORD_BITSET == 0,
        Ast::Assertion(Assertion::WordBoundary { is_negated, .. }) => !is_negated || has_outer_edge,
        Ast::Assertion(_) => true,
        Ast::Lookaround(..) => has_outer_edge,
        Ast::Concat(_) if is_start => children.fold(has_outer_edge, apply_child),
        Ast::Concat(_) => children.rfold(has_outer_edge, apply_child),
        Ast::Repetition(child, quantifier) => {
            (quantifier.min > 0 || has_outer_edge) && guarantees_edge(child, side, false)
        }
        Ast::Backreference(..) => false,
        _ => children.all(|child| apply_child(has_outer_edge, child)),
    }
}
