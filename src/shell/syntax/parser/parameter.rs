//! Parses parameter expansions.

use super::{Parser, get_name_length};
use crate::shell::syntax::ast::{Parameter, ParameterOperator, Span, WordPart};

/// Each operator precedes the operators that are its prefixes.
const OPERATORS: [(&str, ParameterOperator); 14] = [
    (":-", ParameterOperator::UseDefault),
    ("-", ParameterOperator::UseDefault),
    (":=", ParameterOperator::AssignDefault),
    ("=", ParameterOperator::AssignDefault),
    (":?", ParameterOperator::RequireValue),
    ("?", ParameterOperator::RequireValue),
    (":+", ParameterOperator::UseAlternative),
    ("+", ParameterOperator::UseAlternative),
    ("##", ParameterOperator::RemoveLongestPrefix),
    ("#", ParameterOperator::RemoveShortestPrefix),
    ("%%", ParameterOperator::RemoveLongestSuffix),
    ("%", ParameterOperator::RemoveShortestSuffix),
    ("//", ParameterOperator::ReplaceAll),
    ("/", ParameterOperator::ReplaceFirst),
];

/// The most bytes that `${` may precede its `}` by inside double quotes or a heredoc. Such text
/// is often source code of another language, in which `${` need not be closed.
const MAX_QUOTED_PARAMETER_LENGTH: usize = 512;

impl Parser<'_> {
    /// Parses what follows the `$` at `start`. A `$` that starts no expansion is a literal.
    pub(super) fn parse_parameter(&mut self, start: usize, is_quoted: bool) -> WordPart {
        let has_braces = (!is_quoted || self.is_closed_on_line()) && self.consume_text("{");
        let name = self.parse_parameter_name(has_braces);
        let mut parameter = Parameter {
            span: start..self.offset,
            name,
            subscript: None,
            operator: ParameterOperator::Identity,
            operand: Vec::new(),
        };
        if has_braces {
            parameter.subscript = self.parse_subscript();
            if !self.consume_text("}") {
                parameter.operator = self.parse_parameter_operator(&parameter.name);
                parameter.operand = self.parse_parameter_operand(is_quoted);
            }
            parameter.span.end = self.offset;
        } else if parameter.name.is_empty() {
            return WordPart::Literal(parameter.span);
        }
        WordPart::Parameter(Box::new(parameter))
    }

    /// Returns whether a `}` follows on this line, after balanced quotes.
    fn is_closed_on_line(&self) -> bool {
        let (mut is_single_quoted, mut is_double_quoted) = (false, false);
        for byte in self.get_rest().bytes().take(MAX_QUOTED_PARAMETER_LENGTH) {
            match byte {
                b'\'' => is_single_quoted = !is_single_quoted,
                b'"' => is_double_quoted = !is_double_quoted,
                b'}' if !is_single_quoted && !is_double_quoted => return true,
                b'\n' => break,
                _ => {}
            }
        }
        false
    }

    fn parse_parameter_name(&mut self, has_braces: bool) -> Span {
        let (start, rest) = (self.offset, self.get_rest());
        self.offset += match rest.bytes().next() {
            Some(b'0'..=b'9') if has_braces => rest.bytes().take_while(u8::is_ascii_digit).count(),
            // `${#NAME}` and `${!NAME}` have unknown values, and are left without a name.
            Some(b'#' | b'!') if has_braces && !rest[1..].starts_with('}') => 0,
            Some(b'0'..=b'9' | b'@' | b'*' | b'#' | b'?' | b'-' | b'!') => 1,
            Some(b'$') if !rest[1..].starts_with('(') => 1,
            _ => get_name_length(rest),
        };
        start..self.offset
    }

    /// Parses `[@]`, `[*]` or `[NUMBER]`. Any other subscript is left to the operand.
    fn parse_subscript(&mut self) -> Option<Span> {
        let content = self.get_rest().strip_prefix('[')?;
        let length = content
            .bytes()
            .take_while(|byte| matches!(byte, b'0'..=b'9' | b'@' | b'*'))
            .count();
        if !content[length..].starts_with(']') {
            return None;
        }
        let start = self.offset + 1;
        self.offset = start + length + 1;
        Some(start..start + length)
    }

    fn parse_parameter_operator(&mut self, name: &Span) -> ParameterOperator {
        for (spelling, operator) in OPERATORS {
            if !name.is_empty() && self.consume_text(spelling) {
                return operator;
            }
        }
        ParameterOperator::Other
    }

    fn parse_parameter_operand(&mut self, is_quoted: bool) -> Vec<WordPart> {
        let start = self.offset;
        let has_tilde = !is_quoted && self.get_rest().starts_with("~/");
        self.offset += usize::from(has_tilde);
        let mut parts = self.parse_bracketed_parts(*b"{}", 1);
        if has_tilde {
            parts.insert(0, WordPart::Tilde(start..start + 1));
        }
        parts
    }
}
