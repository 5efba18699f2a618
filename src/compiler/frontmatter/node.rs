//! The tree of a frontmatter's values.

use super::line::Line;
use crate::pattern::split_outside_braces;
use crate::rule::SourceSpan;

/// One value.
#[derive(Clone, Debug)]
pub enum Node {
    /// A text.
    Scalar(Scalar),
    /// A sequence.
    List(Vec<Node>),
    /// A mapping, in the file's order and with duplicate keys.
    Map(Vec<Entry>),
}

/// A text with its location.
#[derive(Clone, Debug, Default)]
pub struct Scalar {
    /// The text, without enclosing quotes and with escapes decoded.
    pub text: String,
    /// The text between the quotes, if it differs from `text`.
    pub undecoded_text: Option<String>,
    /// Whether ASCII quotes enclosed the text.
    pub is_quoted: bool,
    /// The location of the text, or of its first line.
    pub span: SourceSpan,
}

/// A key and its value.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The key as typed.
    pub key: Scalar,
    /// The value.
    pub value: Node,
}

impl Scalar {
    /// Returns `text` verbatim.
    pub fn new(text: &str, span: SourceSpan) -> Self {
        Self {
            text: text.into(),
            undecoded_text: None,
            is_quoted: false,
            span,
        }
    }

    /// Returns `text` without one pair of enclosing quotes, and without a comment after them.
    pub fn unquote(text: &str, span: SourceSpan) -> Self {
        let Some((quote, content)) = split_quotes(text) else {
            return Self::new(text, span);
        };
        let span = SourceSpan {
            column: span.column + 1,
            length: content.len(),
            ..span
        };
        let mut scalar = Self {
            is_quoted: true,
            ..Self::new(content, span)
        };
        let decoded = if quote == '"' {
            decode_escapes(content)
        } else {
            decode_doubled_quotes(content)
        };
        if let Some(decoded) = decoded
            && decoded != content
        {
            scalar.undecoded_text = Some(std::mem::replace(&mut scalar.text, decoded));
        }
        scalar
    }

    /// Returns the unquoted text of `line`.
    pub fn from_line(line: Line) -> Self {
        Self::unquote(line.text, line.get_span())
    }

    /// Splits a list that is written `a, b` or `[a, b]`, and may end in a comment.
    fn split_items(&self, items: &mut Vec<Self>) {
        let mut text = self.text.as_str();
        if text.contains('#')
            && let Some(comment_start) = text.find(" # ")
        {
            text = &text[..comment_start];
        }
        text = text.trim();
        // `[ab]*[cd]` is a glob, not a list.
        if let Some(content) = text
            .strip_prefix('[')
            .and_then(|text| text.strip_suffix(']'))
            && content
                .find(']')
                .is_none_or(|end| content[..end].contains('['))
        {
            text = content;
        }
        for mut item in text.lines().flat_map(split_outside_braces).map(str::trim) {
            if item.is_empty() {
                continue;
            }
            // `"a", "b"` has already lost its first and last quote.
            for quote in ['"', '\''] {
                if item.matches(quote).count() == 1 {
                    item = item.trim_matches(quote);
                }
            }
            items.push(Self {
                span: self.span,
                ..Self::unquote(item, self.span)
            });
        }
    }
}

impl Node {
    /// Returns the location of the first text in the value.
    pub fn get_span(&self) -> SourceSpan {
        let span = match self {
            Self::Scalar(scalar) => Some(scalar.span),
            Self::List(items) => items.first().map(Self::get_span),
            Self::Map(entries) => entries.first().map(|entry| entry.key.span),
        };
        span.unwrap_or(SourceSpan::FIRST_LINE)
    }

    /// Returns the text of a scalar.
    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Scalar(scalar) => Some(&scalar.text),
            _ => None,
        }
    }

    /// Returns the entries of a map, and none for any other value.
    pub fn get_entries(&self) -> &[Entry] {
        match self {
            Self::Map(entries) => entries,
            _ => &[],
        }
    }

    /// Returns the items of a list. An empty scalar has none, and any other value is its only item.
    pub fn get_items(&self) -> &[Node] {
        match self {
            Self::List(items) => items,
            Self::Scalar(scalar) if scalar.text.is_empty() => &[],
            _ => std::slice::from_ref(self),
        }
    }

    /// Returns the scalar, or those of a list at any depth.
    pub fn list_scalars(&self) -> Vec<&Scalar> {
        match self {
            Self::Scalar(scalar) => vec![scalar],
            Self::List(items) => items.iter().flat_map(Self::list_scalars).collect(),
            Self::Map(_) => Vec::new(),
        }
    }

    /// Returns the items of a list that may also be written `a, b` or `[a, b]`.
    pub fn split_items(&self) -> Vec<Scalar> {
        let mut items = Vec::new();
        for scalar in self.list_scalars() {
            scalar.split_items(&mut items);
        }
        items
    }

    /// Returns whether both values have the same structure and texts.
    pub fn has_same_content(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Scalar(left), Self::Scalar(right)) => left.text == right.text,
            (Self::List(left), Self::List(right)) => {
                left.len() == right.len()
                    && left
                        .iter()
                        .zip(right)
                        .all(|(left, right)| left.has_same_content(right))
            }
            (Self::Map(left), Self::Map(right)) => {
                let is_same = |(left, right): (&Entry, &Entry)| {
                    left.key.text == right.key.text && left.value.has_same_content(&right.value)
                };
                left.len() == right.len() && left.iter().zip(right).all(is_same)
            }
            _ => false,
        }
    }
}

/// Returns the quote that encloses `text`, and the content. A comment may follow the closing quote.
fn split_quotes(text: &str) -> Option<(char, &str)> {
    let quote = text
        .chars()
        .next()
        .filter(|first| matches!(first, '"' | '\''))?;
    if let Some(end) = find_closing_quote(text, quote) {
        let rest = &text[end + 1..];
        if rest.starts_with([' ', '\t']) && rest.trim_start().starts_with('#') {
            return Some((quote, &text[1..end]));
        }
    }
    Some((quote, text[1..].strip_suffix(quote)?))
}

fn find_closing_quote(text: &str, quote: char) -> Option<usize> {
    let mut characters = text.char_indices().skip(1).peekable();
    while let Some((offset, character)) = characters.next() {
        let next = characters.peek().map(|&(_, next)| next);
        let is_escape = match quote {
            '"' => character == '\\',
            _ => character == quote && next == Some(quote),
        };
        if is_escape {
            characters.next();
        } else if character == quote {
            return Some(offset);
        }
    }
    None
}

/// Decodes `\\` and `\"`. Any other escape shows that `content` is a verbatim regex: `None`.
fn decode_escapes(content: &str) -> Option<String> {
    let mut decoded = String::with_capacity(content.len());
    let mut characters = content.chars();
    while let Some(mut character) = characters.next() {
        if character == '\\' {
            character = characters
                .next()
                .filter(|next| matches!(next, '\\' | '"'))?;
        }
        decoded.push(character);
    }
    Some(decoded)
}

/// Decodes `''`. A single `'` shows that `content` is verbatim: `None`.
fn decode_doubled_quotes(content: &str) -> Option<String> {
    if content.split("''").any(|part| part.contains('\'')) {
        return None;
    }
    Some(content.replace("''", "'"))
}
