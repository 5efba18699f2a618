//! Text of a payload that is decoded only when a rule reads it.

use std::borrow::Cow;

use crate::json::RawJson;

/// A text that may still be encoded as JSON.
#[derive(Clone, Debug)]
pub enum LazyText<'a> {
    /// Decoded text.
    Plain(Cow<'a, str>),
    /// The content of a JSON string, or the source of any other JSON value.
    Json(RawJson<'a>),
    /// Every string value inside a JSON value, one per line.
    JsonStrings(RawJson<'a>),
    /// Several texts, one per line.
    Lines(Vec<LazyText<'a>>),
}

impl LazyText<'_> {
    /// Decodes the text. The result is not cached.
    pub fn decode(&self) -> Cow<'_, str> {
        match self {
            Self::Plain(text) => Cow::Borrowed(text),
            Self::Json(json) => json.to_text(),
            Self::JsonStrings(json) => json.join_strings().into(),
            Self::Lines(lines) => {
                let lines: Vec<_> = lines.iter().map(Self::decode).collect();
                lines.join("\n").into()
            }
        }
    }
}

impl Default for LazyText<'_> {
    fn default() -> Self {
        Self::Plain(Cow::Borrowed(""))
    }
}

impl<'a> From<&'a str> for LazyText<'a> {
    fn from(text: &'a str) -> Self {
        Self::Plain(text.into())
    }
}

impl From<String> for LazyText<'_> {
    fn from(text: String) -> Self {
        Self::Plain(text.into())
    }
}

impl<'a> From<Cow<'a, str>> for LazyText<'a> {
    fn from(text: Cow<'a, str>) -> Self {
        Self::Plain(text)
    }
}
