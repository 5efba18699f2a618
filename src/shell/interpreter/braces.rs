//! Brace expansion. The number of results is known before any is built.

use crate::base::MAX_NESTING_DEPTH;
use crate::shell::syntax::ast::{Script, Span, Word, WordPart};

/// A piece of one result of a brace expansion.
#[derive(Clone)]
pub(super) enum Piece<'a> {
    /// A part of the word other than unquoted text.
    Part(&'a WordPart),
    /// Unquoted text.
    Literal(Span),
    /// An element of the sequence expression at this offset.
    Element(String, usize),
}

enum Node<'a> {
    Piece(Piece<'a>),
    /// `{a,b}`.
    Alternatives(Vec<Vec<Node<'a>>>),
    /// `{1..9}`.
    Sequence(Sequence),
}

struct Sequence {
    first: i64,
    step: i64,
    count: usize,
    /// The width that numbers are padded to with zeros, or `None` for letters.
    width: Option<usize>,
    offset: usize,
}

/// A `{` whose `}` has not been read yet.
struct OpenBrace<'a> {
    offset: usize,
    comma_offsets: Vec<usize>,
    /// The nodes that precede the `{`.
    preceding_nodes: Vec<Node<'a>>,
    alternatives: Vec<Vec<Node<'a>>>,
}

/// A word with at least one brace expression.
pub(super) struct BraceWord<'a>(Vec<Node<'a>>);

impl<'a> BraceWord<'a> {
    /// Returns the structure of `word`, or `None` if it has no brace expression.
    pub fn parse(tree: &Script, word: &'a Word) -> Option<Self> {
        let has_brace = |part: &WordPart| matches!(part, WordPart::Literal(span) if tree.get_text(span).contains('{'));
        if !word.parts.iter().any(has_brace) {
            return None;
        }
        let mut parser = BraceParser {
            tree,
            nodes: Vec::new(),
            open_braces: Vec::new(),
        };
        for part in &word.parts {
            match part {
                WordPart::Literal(span) => parser.parse_literal(span),
                _ => parser.nodes.push(Node::Piece(Piece::Part(part))),
            }
        }
        while let Some(brace) = parser.open_braces.pop() {
            parser.restore_as_literal(brace);
        }
        let has_expression = parser
            .nodes
            .iter()
            .any(|node| !matches!(node, Node::Piece(_)));
        if has_expression {
            Some(Self(parser.nodes))
        } else {
            None
        }
    }

    /// Returns the number of results, at most `usize::MAX`.
    pub fn count_results(&self) -> usize {
        count_results(&self.0)
    }

    /// Returns the pieces of the result at `index`, in the shell's order.
    pub fn get_result(&self, index: usize) -> Vec<Piece<'a>> {
        let mut pieces = Vec::new();
        collect_reversed_pieces(&self.0, index, &mut pieces);
        pieces.reverse();
        pieces
    }
}

struct BraceParser<'t, 'a> {
    tree: &'t Script,
    /// The nodes since the last `{` or comma.
    nodes: Vec<Node<'a>>,
    open_braces: Vec<OpenBrace<'a>>,
}

impl<'a> BraceParser<'_, 'a> {
    fn parse_literal(&mut self, span: &Span) {
        let mut start = span.start;
        for (index, delimiter) in self.tree.get_text(span).match_indices(['{', ',', '}']) {
            let offset = span.start + index;
            let is_active = match delimiter {
                "{" => self.open_braces.len() < MAX_NESTING_DEPTH,
                _ => !self.open_braces.is_empty(),
            };
            if !is_active {
                continue;
            }
            self.push_literal(start..offset);
            start = offset + 1;
            match (delimiter, self.open_braces.last_mut()) {
                (",", Some(brace)) => {
                    brace.comma_offsets.push(offset);
                    brace.alternatives.push(std::mem::take(&mut self.nodes));
                }
                ("}", _) => self.close_brace(offset),
                _ => self.open_braces.push(OpenBrace {
                    offset,
                    comma_offsets: Vec::new(),
                    preceding_nodes: std::mem::take(&mut self.nodes),
                    alternatives: Vec::new(),
                }),
            }
        }
        self.push_literal(start..span.end);
    }

    fn push_literal(&mut self, span: Span) {
        if !span.is_empty() {
            self.nodes.push(Node::Piece(Piece::Literal(span)));
        }
    }

    fn close_brace(&mut self, offset: usize) {
        let Some(mut brace) = self.open_braces.pop() else {
            return;
        };
        if !brace.alternatives.is_empty() {
            brace
                .alternatives
                .push(std::mem::replace(&mut self.nodes, brace.preceding_nodes));
            self.nodes.push(Node::Alternatives(brace.alternatives));
        } else if let [Node::Piece(Piece::Literal(content))] = &self.nodes[..]
            && let Some(sequence) = Sequence::parse(self.tree.get_text(content), brace.offset)
        {
            self.nodes = brace.preceding_nodes;
            self.nodes.push(Node::Sequence(sequence));
        } else {
            self.restore_as_literal(brace);
            self.push_literal(offset..offset + 1);
        }
    }

    /// Turns a `{` that opens no expression, and its commas, back into text.
    fn restore_as_literal(&mut self, brace: OpenBrace<'a>) {
        let last_nodes = std::mem::replace(&mut self.nodes, brace.preceding_nodes);
        self.push_literal(brace.offset..brace.offset + 1);
        for (nodes, comma_offset) in brace.alternatives.into_iter().zip(brace.comma_offsets) {
            self.nodes.extend(nodes);
            self.push_literal(comma_offset..comma_offset + 1);
        }
        self.nodes.extend(last_nodes);
    }
}

impl Sequence {
    /// Parses `FIRST..LAST` or `FIRST..LAST..STEP`, of numbers or of letters.
    fn parse(text: &str, offset: usize) -> Option<Self> {
        let mut terms = text.splitn(3, "..");
        let (first_text, last_text) = (terms.next()?, terms.next()?);
        let step = terms
            .next()
            .map_or(Some(1), |step| step.parse::<i32>().ok())?
            .unsigned_abs()
            .max(1);
        let (first, last, width) = match (first_text.as_bytes(), last_text.as_bytes()) {
            (&[first], &[last]) if first.is_ascii_alphabetic() && last.is_ascii_alphabetic() => {
                (first.into(), last.into(), None)
            }
            _ => {
                let is_padded = [first_text, last_text]
                    .iter()
                    .any(|term| term.len() > 1 && term.starts_with('0'));
                let width = if is_padded {
                    first_text.len().max(last_text.len())
                } else {
                    0
                };
                (
                    first_text.parse::<i32>().ok()?,
                    last_text.parse().ok()?,
                    Some(width.min(u8::MAX.into())),
                )
            }
        };
        Some(Self {
            first: first.into(),
            step: if last < first {
                -i64::from(step)
            } else {
                step.into()
            },
            count: ((first.abs_diff(last) / step) as usize).saturating_add(1),
            width,
            offset,
        })
    }

    fn get_element(&self, index: usize) -> String {
        let value = self.first + self.step * index as i64;
        match self.width {
            Some(width) => format!("{value:0width$}"),
            None => char::from(value as u8).into(),
        }
    }
}

impl Node<'_> {
    fn count_results(&self) -> usize {
        match self {
            Self::Piece(_) => 1,
            Self::Alternatives(alternatives) => alternatives
                .iter()
                .map(|nodes| count_results(nodes))
                .fold(0, usize::saturating_add),
            Self::Sequence(sequence) => sequence.count,
        }
    }
}

fn count_results(nodes: &[Node]) -> usize {
    nodes
        .iter()
        .map(Node::count_results)
        .fold(1, usize::saturating_mul)
}

/// Reads `index` as a number with one digit for each of `nodes`, the last being the least significant.
fn collect_reversed_pieces<'a>(nodes: &[Node<'a>], mut index: usize, pieces: &mut Vec<Piece<'a>>) {
    for node in nodes.iter().rev() {
        let result_count = node.count_results();
        let mut digit = index % result_count;
        index /= result_count;
        match node {
            Node::Piece(piece) => pieces.push(piece.clone()),
            Node::Sequence(sequence) => {
                pieces.push(Piece::Element(sequence.get_element(digit), sequence.offset))
            }
            Node::Alternatives(alternatives) => {
                for nodes in alternatives {
                    match digit.checked_sub(count_results(nodes)) {
                        Some(later_digit) => digit = later_digit,
                        None => {
                            collect_reversed_pieces(nodes, digit, pieces);
                            break;
                        }
                    }
                }
            }
        }
    }
}
