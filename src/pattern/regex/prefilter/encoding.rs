//! The encoding of a boolean expression over literals as one string.
//!
//! Every rule's prefilter is evaluated on every call, directly in the bytes of the cache. A node is
//! a tag, a length of two 7-bit digits and a payload: a literal, or the nodes of the operands.

bitflags::bitflags! {
    /// The ends of a literal or subexpression that are never between two word characters.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct WordEdges: u8 {
        const START = 1;
        const END = 2;
    }
}

/// The tag of a conjunction.
pub const ALL_TAG: u8 = b'&';
/// The tag of a disjunction.
pub const ANY_TAG: u8 = b'|';
const DIGIT_BASE: usize = 128;

/// Returns the node with `tag` and `payload`, or `None` if the payload is too long. The tag of a
/// literal is the bits of its [`WordEdges`].
pub fn encode_node(tag: u8, payload: &str) -> Option<String> {
    let length = payload.len();
    if length >= DIGIT_BASE * DIGIT_BASE {
        return None;
    }
    let header = [
        tag,
        (length / DIGIT_BASE) as u8,
        (length % DIGIT_BASE) as u8,
    ];
    let mut node = String::with_capacity(header.len() + length);
    node.extend(header.map(char::from));
    node.push_str(payload);
    Some(node)
}

/// Returns whether `expressions` is empty or one of its nodes is true. `contains` gives the value
/// of a literal.
pub fn evaluate_expressions(
    expressions: &str,
    contains: &dyn Fn(&[u8], WordEdges) -> bool,
) -> bool {
    expressions.is_empty() || evaluate_node(ANY_TAG, expressions.as_bytes(), contains)
}

fn evaluate_node(tag: u8, payload: &[u8], contains: &dyn Fn(&[u8], WordEdges) -> bool) -> bool {
    let evaluate_operand = |(tag, payload)| evaluate_node(tag, payload, contains);
    match tag {
        ALL_TAG => decode_nodes(payload).all(evaluate_operand),
        ANY_TAG => decode_nodes(payload).any(evaluate_operand),
        _ => contains(payload, WordEdges::from_bits_truncate(tag)),
    }
}

/// Returns the tag and the payload of each of the consecutive nodes in `bytes`.
fn decode_nodes(mut bytes: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    std::iter::from_fn(move || {
        let (&[tag, high_digit, low_digit], rest) = bytes.split_first_chunk()?;
        let length = usize::from(high_digit) * DIGIT_BASE + usize::from(low_digit);
        let (payload, rest) = rest.split_at_checked(length)?;
        bytes = rest;
        Some((tag, payload))
    })
}
