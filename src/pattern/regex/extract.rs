//! Derives regexes from parts of another regex.

use super::ast::{Assertion, Ast, LookaroundKind};

/// Returns the alternatives of `ast` that end in `$`, or `None` if there are none.
///
/// Returns all of `ast` if it has a group reference, because removing an alternative would renumber
/// the groups.
pub fn extract_dollar_alternatives(ast: &Ast) -> Option<Ast> {
    let alternatives = filter_dollar_alternatives(ast)?;
    if ast.has_group_reference() {
        return Some(ast.clone());
    }
    Some(alternatives)
}

fn filter_dollar_alternatives(ast: &Ast) -> Option<Ast> {
    match ast {
        _ if is_end_assertion(ast) => Some(ast.clone()),
        Ast::Concat(children) => {
            let (last_child, other_children) = children.split_last()?;
            let last_child = filter_dollar_alternatives(last_child)?;
            let mut children = other_children.to_vec();
            children.push(last_child);
            Some(Ast::Concat(children))
        }
        Ast::Alternation(branches) => {
            let branches = Vec::from_iter(branches.iter().filter_map(filter_dollar_alternatives));
            if branches.is_empty() {
                return None;
            }
            Some(Ast::Alternation(branches))
        }
        Ast::Capture(child) => filter_dollar_alternatives(child),
        _ => None,
    }
}

fn is_end_assertion(ast: &Ast) -> bool {
    matches!(
        ast,
        Ast::Assertion(Assertion::Dollar | Assertion::LineEnd | Assertion::TextEnd)
    )
}

/// Returns a regex that matches at the start of a text if one of the negative look-aheads that open
/// `ast` fails there. Returns `None` if there is none, or if a group reference depends on it.
pub fn extract_leading_negative_lookahead(ast: &Ast) -> Option<Ast> {
    let mut bodies = Vec::new();
    collect_leading_lookaheads(ast, &mut bodies);
    if bodies.is_empty() || bodies.iter().any(Ast::has_group_reference) {
        return None;
    }
    let text_start = Ast::Assertion(Assertion::TextStart);
    Some(Ast::Concat(vec![text_start, Ast::Alternation(bodies)]))
}

/// Appends the body of each negative look-ahead that every match tests before it consumes text.
fn collect_leading_lookaheads(ast: &Ast, bodies: &mut Vec<Ast>) {
    match ast {
        Ast::Lookaround(body, LookaroundKind::NegativeAhead) => bodies.push((**body).clone()),
        Ast::Capture(child) | Ast::Atomic(child) => collect_leading_lookaheads(child, bodies),
        Ast::Repetition(child, quantifier) if quantifier.min > 0 => {
            collect_leading_lookaheads(child, bodies);
        }
        Ast::Concat(children) => {
            for (index, child) in children.iter().enumerate() {
                // In `^((?!x).)*$`, a non-empty text needs at least one iteration.
                if let Ast::Repetition(repeated, _) = child
                    && children.get(index + 1).is_some_and(is_end_assertion)
                    && index > 0
                {
                    collect_leading_lookaheads(repeated, bodies);
                } else {
                    collect_leading_lookaheads(child, bodies);
                }
                if !child.is_zero_width() {
                    break;
                }
            }
        }
        _ => {}
    }
}
