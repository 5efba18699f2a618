//! The syntax tree of a regex, and queries about its structure.

use super::class::Class;
use crate::pattern::case_folding::CaseFolding;

/// A node of a parsed regex.
#[derive(Clone, Debug)]
pub enum Ast {
    Literal(String, CaseFolding),
    Class(Class),
    Assertion(Assertion),
    Concat(Vec<Ast>),
    Alternation(Vec<Ast>),
    Repetition(Box<Ast>, Quantifier),
    Capture(Box<Ast>),
    Atomic(Box<Ast>),
    Lookaround(Box<Ast>, LookaroundKind),
    /// A reference to the capture group with this number.
    Backreference(usize, CaseFolding),
    /// The first branch if the capture group with this number has matched, else the second.
    Conditional(usize, Box<[Ast; 2]>),
}

/// The bounds of a repetition.
#[derive(Clone, Copy, Debug)]
pub struct Quantifier {
    pub min: u32,
    /// `None` if unbounded.
    pub max: Option<u32>,
    pub is_lazy: bool,
}

impl Quantifier {
    /// Returns a greedy quantifier.
    pub const fn new(min: u32, max: Option<u32>) -> Self {
        Self {
            min,
            max,
            is_lazy: false,
        }
    }
}

/// The direction and polarity of a look-around.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LookaroundKind {
    Ahead,
    NegativeAhead,
    Behind,
    NegativeBehind,
}

impl LookaroundKind {
    /// All four kinds.
    pub const ALL: [Self; 4] = [
        Self::Ahead,
        Self::NegativeAhead,
        Self::Behind,
        Self::NegativeBehind,
    ];

    /// Returns the syntax that follows `(?`.
    pub fn get_syntax(self) -> &'static str {
        match self {
            Self::Ahead => "=",
            Self::NegativeAhead => "!",
            Self::Behind => "<=",
            Self::NegativeBehind => "<!",
        }
    }

    /// Returns whether the body must not match.
    pub fn is_negative(self) -> bool {
        matches!(self, Self::NegativeAhead | Self::NegativeBehind)
    }

    /// Returns whether the body ends, rather than starts, at the current position.
    pub fn is_behind(self) -> bool {
        matches!(self, Self::Behind | Self::NegativeBehind)
    }
}

/// A zero-width assertion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assertion {
    TextStart,
    TextEnd,
    LineStart,
    LineEnd,
    /// Python's `$`: at the end, or before a final newline.
    Dollar,
    WordBoundary {
        is_negated: bool,
        is_ascii: bool,
    },
}

impl Ast {
    /// The regex that matches the empty string.
    pub const EMPTY: Self = Self::Concat(Vec::new());

    /// Returns the direct children of this node.
    pub fn get_children(&self) -> &[Ast] {
        match self {
            Self::Concat(children) | Self::Alternation(children) => children,
            Self::Repetition(child, _)
            | Self::Capture(child)
            | Self::Atomic(child)
            | Self::Lookaround(child, _) => std::slice::from_ref(child),
            Self::Conditional(_, branches) => &**branches,
            Self::Literal(..) | Self::Class(_) | Self::Assertion(_) | Self::Backreference(..) => {
                &[]
            }
        }
    }

    /// Returns whether `predicate` holds for this node or a descendant.
    pub fn contains_node(&self, predicate: &dyn Fn(&Ast) -> bool) -> bool {
        let mut children = self.get_children().iter();
        predicate(self) || children.any(|child| child.contains_node(predicate))
    }

    /// Returns whether the numbers of the capture groups are significant.
    pub fn has_group_reference(&self) -> bool {
        self.contains_node(&|node| matches!(node, Self::Backreference(..) | Self::Conditional(..)))
    }

    /// Returns whether a finite automaton cannot run this regex.
    pub fn needs_backtracking(&self) -> bool {
        self.has_group_reference()
            || self.contains_node(&|node| matches!(node, Self::Lookaround(..) | Self::Atomic(_)))
    }

    /// Returns whether every match is empty.
    pub fn is_zero_width(&self) -> bool {
        match self {
            Self::Assertion(_) | Self::Lookaround(..) => true,
            Self::Repetition(_, quantifier) if quantifier.max == Some(0) => true,
            Self::Literal(..) | Self::Class(_) | Self::Backreference(..) => false,
            _ => self.get_children().iter().all(Self::is_zero_width),
        }
    }

    /// Returns the approximate number of NFA states that this compiles to.
    pub fn estimate_state_count(&self) -> usize {
        let state_count = match self {
            Self::Literal(text, _) => text.len(),
            Self::Repetition(child, quantifier) => {
                let copy_count = quantifier.max.unwrap_or(quantifier.min).max(1);
                (child.estimate_state_count() + 1).saturating_mul(copy_count as usize)
            }
            _ => {
                let child_counts = self.get_children().iter().map(Self::estimate_state_count);
                child_counts.fold(1, usize::saturating_add)
            }
        };
        state_count.min(usize::MAX / 2)
    }

    /// Returns a lower bound on the length of a match, in bytes.
    pub fn get_min_length(&self) -> usize {
        let child_lengths = self.get_children().iter().map(Self::get_min_length);
        match self {
            Self::Literal(text, _) => text.chars().count(),
            Self::Class(_) => 1,
            Self::Assertion(_) | Self::Lookaround(..) | Self::Backreference(..) => 0,
            Self::Repetition(child, quantifier) => {
                let child_length = child.get_min_length();
                child_length.saturating_mul(quantifier.min as usize)
            }
            Self::Alternation(_) | Self::Conditional(..) => child_lengths.min().unwrap_or(0),
            _ => child_lengths.fold(0, usize::saturating_add),
        }
    }

    /// Returns whether this has a look-behind, or may test a negative look-ahead before it has
    /// consumed any text.
    pub fn has_left_context(&self) -> bool {
        let is_lookbehind =
            |node: &Ast| matches!(node, Self::Lookaround(_, kind) if kind.is_behind());
        self.may_start_with_negative_lookahead() || self.contains_node(&is_lookbehind)
    }

    fn may_start_with_negative_lookahead(&self) -> bool {
        if let Self::Lookaround(_, kind) = self {
            return *kind == LookaroundKind::NegativeAhead;
        }
        for child in self.get_children() {
            if child.may_start_with_negative_lookahead() {
                return true;
            }
            if matches!(self, Self::Concat(_)) && child.get_min_length() > 0 {
                break;
            }
        }
        false
    }

    /// Returns whether this has an unbounded repetition of any character, including newline.
    pub fn spans_lines(&self) -> bool {
        let is_negated_class = |node: &Ast| matches!(node, Self::Class(class) if class.is_negated);
        let matches_any_character = |node: &Ast| match node {
            Self::Class(class) => class.get_ascii_bitset() == u128::MAX,
            Self::Alternation(branches) => branches.iter().any(is_negated_class),
            _ => false,
        };
        self.contains_node(&|node| match node {
            Self::Repetition(child, Quantifier { max: None, .. }) => {
                child.contains_node(&matches_any_character)
            }
            _ => false,
        })
    }
}
