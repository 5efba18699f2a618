//! The string literals of inline programs: their extent, escapes and interpolations.

use std::ops::Range;

use super::operation::InlineLanguage;

/// A part of a string literal.
#[derive(Debug)]
pub(super) enum StringPart {
    /// Text, with escapes decoded.
    Text(String),
    /// The bytes of an interpolated expression.
    Expression(Range<usize>),
}

/// A parsed string literal.
#[derive(Debug)]
pub(super) struct StringLiteral {
    pub parts: Vec<StringPart>,
    /// The bytes between the delimiters.
    pub span: Range<usize>,
}

/// How the content of a string literal is delimited and decoded.
#[derive(Clone, Copy)]
pub(super) struct Quoting<'a> {
    pub terminator: &'a str,
    /// The bracket that nests inside the literal, as in `q(a (b))`.
    pub opening_bracket: Option<char>,
    pub decodes_escapes: bool,
    pub interpolates: bool,
    pub is_multiline: bool,
}

/// Parses the literal whose content starts at `start`, and returns it with the offset after its
/// terminator. An unterminated literal extends to the end of the line or of `source`.
pub(super) fn parse_string_literal(
    language: InlineLanguage,
    source: &str,
    start: usize,
    quoting: Quoting,
) -> (StringLiteral, usize) {
    let mut parts = Vec::new();
    let mut text = String::new();
    let mut offset = start;
    let mut bracket_depth = 0;
    while let Some(character) = source[offset..].chars().next() {
        let rest = &source[offset..];
        if rest.starts_with(quoting.terminator) {
            if bracket_depth == 0 {
                break;
            }
            bracket_depth -= 1;
        } else if Some(character) == quoting.opening_bracket {
            bracket_depth += 1;
        }
        if character == '\n' && !quoting.is_multiline {
            break;
        }
        if character == '\\' {
            offset += 1 + decode_escape(&rest[1..], quoting.decodes_escapes, &mut text);
            continue;
        }
        if quoting.interpolates {
            if language == InlineLanguage::Python
                && (rest.starts_with("{{") || rest.starts_with("}}"))
            {
                offset += 1;
            } else if let Some((expression, length)) = find_interpolation(language, rest) {
                parts.push(StringPart::Text(std::mem::take(&mut text)));
                parts.push(StringPart::Expression(
                    offset + expression.start..offset + expression.end,
                ));
                offset += length;
                continue;
            }
        }
        text.push(character);
        offset += character.len_utf8();
    }
    parts.push(StringPart::Text(text));
    let span = start..offset;
    if source[offset..].starts_with(quoting.terminator) {
        offset += quoting.terminator.len();
    }
    (StringLiteral { parts, span }, offset)
}

/// Appends the value of the escape whose backslash precedes `rest`, and returns its length in `rest`.
fn decode_escape(rest: &str, decodes_escapes: bool, text: &mut String) -> usize {
    let Some(character) = rest.chars().next() else {
        return 0;
    };
    if !decodes_escapes {
        if !matches!(character, '\'' | '"') {
            text.push('\\');
        }
        text.push(character);
        return character.len_utf8();
    }
    let (digit_range, radix) = match character {
        'x' => (1..3, 16),
        'u' => (1..5, 16),
        '0'..='7' => (0..3, 8),
        _ => (0..0, 10),
    };
    if let Some(digits) = rest.get(digit_range.clone())
        && let Some(decoded) = u32::from_str_radix(digits, radix)
            .ok()
            .and_then(char::from_u32)
    {
        text.push(decoded);
        return digit_range.end;
    }
    match character {
        '\n' => {}
        'n' => text.push('\n'),
        't' => text.push('\t'),
        'r' => text.push('\r'),
        _ if character.is_alphanumeric() => text.extend(['\\', character]),
        _ => text.push(character),
    }
    character.len_utf8()
}

/// Returns the range of the expression and the total length of an interpolation that starts `rest`.
fn find_interpolation(language: InlineLanguage, rest: &str) -> Option<(Range<usize>, usize)> {
    let opener = match language {
        InlineLanguage::Python => "{",
        InlineLanguage::JavaScript => "${",
        InlineLanguage::Ruby => "#{",
        InlineLanguage::Perl => return find_perl_variable(rest),
        InlineLanguage::Awk => return None,
    };
    let body = rest.strip_prefix(opener)?;
    let mut depth = 1;
    for (index, byte) in body.bytes().enumerate() {
        depth += i64::from(byte == b'{') - i64::from(byte == b'}');
        if depth == 0 {
            let end = opener.len() + index;
            return Some((opener.len()..end, end + 1));
        }
    }
    Some((opener.len()..rest.len(), rest.len()))
}

/// [`find_interpolation`] for `$name`, `${name}` and `$name{key}`.
fn find_perl_variable(rest: &str) -> Option<(Range<usize>, usize)> {
    let skip_word = |text: &str| {
        let is_word_character = |character: char| character.is_alphanumeric() || character == '_';
        rest.len() - text.trim_start_matches(is_word_character).len()
    };
    let mut end = skip_word(rest.strip_prefix('$')?);
    if let Some(key) = rest[end..].strip_prefix('{')
        && rest[skip_word(key)..].starts_with('}')
    {
        end = skip_word(key) + 1;
    }
    (end > 1).then_some((0..end, end))
}
