//! Translates a syntax tree to the input of the regex libraries, preserving Python's semantics.

use regex_syntax::hir::{self, Hir, Look, Repetition};

use super::ast::{Assertion, Ast, LookaroundKind, Quantifier};
use super::class::Class;
use crate::pattern::case_folding::CaseFolding;
use crate::pattern::haystack::Alphabet;

/// The smallest minimum count of a repetition that [`anchor_long_repetition`] rewrites.
const MIN_LONG_REPETITION_COUNT: u32 = 200;
const ASCII_WORD_BOUNDARY: &str =
    "(?:(?<=[0-9A-Z_a-z])(?![0-9A-Z_a-z])|(?<![0-9A-Z_a-z])(?=[0-9A-Z_a-z]))";

/// Rewrites Python's `$` as `(?=\n?\z)`. If `is_last`, nothing follows `node`, so a final `$` may
/// consume the newline and needs no look-ahead.
pub fn expand_dollar_assertions(node: &mut Ast, is_last: bool) {
    match node {
        Ast::Assertion(Assertion::Dollar) => {
            let newline = Box::new(Ast::Literal("\n".into(), CaseFolding::None));
            let optional_newline = Ast::Repetition(newline, Quantifier::new(0, Some(1)));
            let end = Ast::Concat(vec![optional_newline, Ast::Assertion(Assertion::TextEnd)]);
            *node = if is_last {
                end
            } else {
                Ast::Lookaround(Box::new(end), LookaroundKind::Ahead)
            };
        }
        Ast::Concat(children) => {
            let child_count = children.len();
            for (index, child) in children.iter_mut().enumerate() {
                expand_dollar_assertions(child, is_last && index + 1 == child_count);
            }
        }
        Ast::Alternation(branches) => {
            for branch in branches {
                expand_dollar_assertions(branch, is_last);
            }
        }
        Ast::Conditional(_, branches) => {
            for branch in branches.iter_mut() {
                expand_dollar_assertions(branch, is_last);
            }
        }
        Ast::Capture(child) => expand_dollar_assertions(child, is_last),
        Ast::Repetition(child, quantifier) => {
            expand_dollar_assertions(child, is_last && quantifier.max == Some(1));
        }
        Ast::Atomic(child) => expand_dollar_assertions(child, false),
        Ast::Lookaround(body, kind) => {
            let has_capture = body.contains_node(&|node| matches!(node, Ast::Capture(_)));
            expand_dollar_assertions(body, !kind.is_behind() && !has_capture);
        }
        Ast::Literal(..) | Ast::Class(_) | Ast::Assertion(_) | Ast::Backreference(..) => {}
    }
}

/// Makes a leading repetition such as `.{10000,}` match only at the start of a run of its class,
/// where the first match starts anyway. Otherwise an automaton tracks every start offset at once.
/// The match may then begin one character early.
pub fn anchor_long_repetition(node: &mut Ast) {
    match node {
        Ast::Repetition(child, Quantifier { min, max: None, .. })
            if *min >= MIN_LONG_REPETITION_COUNT =>
        {
            let Ast::Class(class) = &**child else {
                return;
            };
            let mut complement = class.clone();
            complement.is_negated = !complement.is_negated;
            let text_start = Ast::Assertion(Assertion::TextStart);
            let run_start = Ast::Alternation(vec![text_start, Ast::Class(complement)]);
            *node = Ast::Concat(vec![run_start, node.clone()]);
        }
        Ast::Concat(children) => {
            if let Some(first_child) = children.first_mut() {
                anchor_long_repetition(first_child);
            }
        }
        Ast::Alternation(branches) => {
            for branch in branches {
                anchor_long_repetition(branch);
            }
        }
        _ => {}
    }
}

/// Translates `node` for `regex-automata`. It must not need backtracking.
pub fn translate_to_hir(node: &Ast, alphabet: &Alphabet) -> Hir {
    let translate_child = |child| translate_to_hir(child, alphabet);
    match node {
        Ast::Literal(text, CaseFolding::None) => Hir::literal(text.as_bytes()),
        Ast::Literal(text, case_folding) => {
            let translate_character = |character| {
                translate_class(&Class::from_character(character, *case_folding), alphabet)
            };
            Hir::concat(text.chars().map(translate_character).collect())
        }
        Ast::Class(class) => translate_class(class, alphabet),
        Ast::Assertion(assertion) => Hir::look(translate_assertion(*assertion, alphabet)),
        Ast::Alternation(branches) => {
            Hir::alternation(branches.iter().map(translate_child).collect())
        }
        Ast::Repetition(child, quantifier) => Hir::repetition(Repetition {
            min: quantifier.min,
            max: quantifier.max,
            greedy: !quantifier.is_lazy,
            sub: Box::new(translate_child(child)),
        }),
        _ => Hir::concat(node.get_children().iter().map(translate_child).collect()),
    }
}

fn translate_assertion(assertion: Assertion, alphabet: &Alphabet) -> Look {
    match assertion {
        Assertion::TextStart => Look::Start,
        Assertion::TextEnd | Assertion::Dollar => Look::End,
        Assertion::LineStart => Look::StartLF,
        Assertion::LineEnd => Look::EndLF,
        Assertion::WordBoundary {
            is_negated,
            is_ascii,
        } => {
            let is_unicode = !is_ascii && alphabet.has_non_ascii_alphanumeric();
            match (is_negated, is_unicode) {
                (false, false) => Look::WordAscii,
                (true, false) => Look::WordAsciiNegate,
                (false, true) => Look::WordUnicode,
                (true, true) => Look::WordUnicodeNegate,
            }
        }
    }
}

/// The members from a listed alphabet become literals, because a class with non-ASCII members makes
/// the NFA compiler initialize a 300 KB table.
fn translate_class(class: &Class, alphabet: &Alphabet) -> Hir {
    let mut members = class.get_ascii_members();
    let non_ascii_members = class.get_non_ascii_members(alphabet);
    if *alphabet == Alphabet::Unicode || non_ascii_members.ranges().is_empty() {
        members.union(&non_ascii_members);
        return Hir::class(hir::Class::Unicode(members));
    }
    let mut branches = vec![Hir::class(hir::Class::Unicode(members))];
    for range in non_ascii_members.iter() {
        for character in range.start()..=range.end() {
            branches.push(Hir::literal(character.to_string().into_bytes()));
        }
    }
    Hir::alternation(branches)
}

/// Translates `node` for `fancy-regex`. Every class and case variant is explicit, so that the
/// library's own dialect has no effect.
pub fn translate_to_fancy_syntax(node: &Ast, alphabet: &Alphabet) -> String {
    let mut printer = FancyPrinter {
        output: String::new(),
        alphabet,
        needs_captures: node.has_group_reference(),
    };
    printer.print_node(node);
    printer.output
}

struct FancyPrinter<'a> {
    output: String,
    alphabet: &'a Alphabet,
    needs_captures: bool,
}

impl FancyPrinter<'_> {
    fn print_node(&mut self, node: &Ast) {
        let children = node.get_children();
        match node {
            Ast::Literal(text, case_folding) => {
                for character in text.chars() {
                    self.print_class(&Class::from_character(character, *case_folding));
                }
            }
            Ast::Class(class) => self.print_class(class),
            Ast::Assertion(assertion) => self.print_assertion(*assertion),
            Ast::Capture(_) if self.needs_captures => self.print_group("(", children),
            Ast::Concat(_) | Ast::Capture(_) => {
                for child in children {
                    self.print_node(child);
                }
            }
            Ast::Alternation(_) => self.print_group("(?:", children),
            Ast::Atomic(_) => self.print_group("(?>", children),
            Ast::Lookaround(_, kind) => {
                self.print_group(&format!("(?{}", kind.get_syntax()), children);
            }
            Ast::Conditional(number, _) => self.print_group(&format!("(?({number})"), children),
            Ast::Backreference(number, CaseFolding::None) => {
                self.output += &format!(r"(?:\k<{number}>)");
            }
            Ast::Backreference(number, _) => self.output += &format!(r"(?i:\k<{number}>)"),
            Ast::Repetition(child, quantifier) => self.print_repetition(child, *quantifier),
        }
    }

    fn print_repetition(&mut self, child: &Ast, quantifier: Quantifier) {
        // The library rejects the repetition of a zero-width expression.
        if child.is_zero_width() {
            if quantifier.min > 0 {
                self.print_node(child);
            } else {
                self.print_group("(?:", &[child.clone(), Ast::EMPTY]);
            }
            return;
        }
        self.print_group("(?:", std::slice::from_ref(child));
        self.output += &match quantifier.max {
            Some(max) => format!("{{{},{max}}}", quantifier.min),
            None => format!("{{{},}}", quantifier.min),
        };
        if quantifier.is_lazy {
            self.output.push('?');
        }
    }

    fn print_group(&mut self, opening: &str, branches: &[Ast]) {
        self.output.push_str(opening);
        for (index, branch) in branches.iter().enumerate() {
            if index > 0 {
                self.output.push('|');
            }
            self.print_node(branch);
        }
        self.output.push(')');
    }

    fn print_assertion(&mut self, assertion: Assertion) {
        let syntax = match assertion {
            Assertion::TextStart => r"\A",
            Assertion::TextEnd | Assertion::Dollar => r"\z",
            Assertion::LineStart => "(?m:^)",
            Assertion::LineEnd => "(?m:$)",
            Assertion::WordBoundary {
                is_negated,
                is_ascii,
            } => match (is_negated, is_ascii) {
                (false, false) => r"\b",
                (true, false) => r"\B",
                (false, true) => &format!("(?={ASCII_WORD_BOUNDARY})"),
                (true, true) => &format!("(?!{ASCII_WORD_BOUNDARY})"),
            },
        };
        self.output.push_str(syntax);
    }

    fn print_class(&mut self, class: &Class) {
        let mut members = class.get_ascii_members();
        members.union(&class.get_non_ascii_members(self.alphabet));
        match members.ranges() {
            [] => self.output.push_str(r"[^\x00-\x{10FFFF}]"),
            [range] if range.len() == 1 => self.print_character(range.start()),
            ranges => {
                self.output.push('[');
                for range in ranges {
                    self.print_character(range.start());
                    if range.len() > 1 {
                        self.output.push('-');
                        self.print_character(range.end());
                    }
                }
                self.output.push(']');
            }
        }
    }

    fn print_character(&mut self, character: char) {
        if regex_syntax::is_meta_character(character) {
            self.output.push('\\');
        }
        self.output.push(character);
    }
}
