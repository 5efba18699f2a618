//! Specializes a regex for one haystack, by removing the parts that need a literal or a character
//! that the haystack lacks. The result has the same matches in that haystack, is cheaper to
//! compile, and often has no look-around left.

use super::ast::Ast;
use crate::pattern::haystack::Haystack;

/// Returns `ast` specialized for `haystack`, or `None` if it cannot match there.
pub fn prune_ast(ast: Ast, haystack: &Haystack) -> Option<Ast> {
    // Removing a group would renumber the others.
    if ast.has_group_reference() {
        return Some(ast);
    }
    prune_node(ast, haystack)
}

fn prune_node(node: Ast, haystack: &Haystack) -> Option<Ast> {
    let prune_child = |child: Ast| prune_node(child, haystack);
    match node {
        Ast::Literal(ref text, case_folding) if !haystack.may_contain(text, case_folding) => None,
        Ast::Class(ref class) => match haystack.get_ascii_bitset() {
            Some(bitset) if bitset & class.get_ascii_bitset() == 0 => None,
            _ => Some(node),
        },
        Ast::Concat(children) => {
            let children: Option<_> = children.into_iter().map(prune_child).collect();
            children.map(Ast::Concat)
        }
        Ast::Alternation(branches) => {
            let branches: Vec<_> = branches.into_iter().filter_map(prune_child).collect();
            if branches.is_empty() {
                return None;
            }
            Some(Ast::Alternation(branches))
        }
        Ast::Repetition(child, quantifier) => match prune_child(*child) {
            Some(child) => Some(Ast::Repetition(Box::new(child), quantifier)),
            None if quantifier.min == 0 => Some(Ast::EMPTY),
            None => None,
        },
        Ast::Lookaround(body, kind) => match prune_child(*body) {
            Some(body) => Some(Ast::Lookaround(Box::new(body), kind)),
            None if kind.is_negative() => Some(Ast::EMPTY),
            None => None,
        },
        Ast::Capture(child) => prune_child(*child),
        Ast::Atomic(child) => Some(Ast::Atomic(Box::new(prune_child(*child)?))),
        Ast::Literal(..) | Ast::Assertion(_) | Ast::Backreference(..) | Ast::Conditional(..) => {
            Some(node)
        }
    }
}
