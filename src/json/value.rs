//! Borrowed JSON values that are decoded on demand.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, Visitor};

use super::scanner::{find_strings, split_members};

/// The length in bytes from which a string is decoded in chunks.
const DECODED_CHUNK_LENGTH: usize = 32 << 10;

/// The undecoded text of one JSON value.
#[derive(Clone, Copy, Debug)]
pub struct RawJson<'a>(&'a str);

impl<'a> RawJson<'a> {
    /// Wraps the text of one JSON value, without surrounding whitespace. It is not validated.
    pub fn new(json: &'a str) -> Self {
        Self(json)
    }

    /// Returns the JSON text of the value.
    pub fn as_raw(self) -> &'a str {
        self.0
    }

    /// Returns whether the value is the boolean `true`.
    pub fn is_true(self) -> bool {
        self.0 == "true"
    }

    /// Returns the decoded string, or `None` if the value is not a valid string. A string without
    /// escapes is borrowed.
    pub fn to_str(self) -> Option<Cow<'a, str>> {
        let content = self.0.strip_prefix('"')?.strip_suffix('"')?;
        if !content.contains('\\') {
            return Some(content.into());
        }
        if content.len() > DECODED_CHUNK_LENGTH {
            return decode_long_string(content).map(Cow::Owned);
        }
        let LossyString(text) = serde_json::from_str(self.0).ok()?;
        Some(text)
    }

    /// Returns the decoded string, or the JSON text of any other value.
    pub fn to_text(self) -> Cow<'a, str> {
        self.to_str().unwrap_or(self.0.into())
    }

    /// Returns the members of an object. The result is empty for any other value.
    pub fn to_object(self) -> JsonObject<'a> {
        JsonObject::parse(self.0)
    }

    /// Returns the items of an array. The result is empty for any other value.
    pub fn to_items(self) -> Vec<RawJson<'a>> {
        if !self.0.starts_with('[') {
            return Vec::new();
        }
        let items = split_members(self.0).unwrap_or_default();
        items.into_iter().map(RawJson).collect()
    }

    /// Returns all non-empty strings at any depth, except object keys, joined by newlines.
    pub fn join_strings(self) -> String {
        let mut joined_text = String::new();
        for range in find_strings(self.0) {
            let is_key = self.0[range.end..].trim_start().starts_with(':');
            if is_key {
                continue;
            }
            let text = RawJson(&self.0[range]).to_text();
            if joined_text.is_empty() {
                joined_text = text.into_owned();
            } else if !text.is_empty() {
                joined_text.push('\n');
                joined_text.push_str(&text);
            }
        }
        joined_text
    }
}

/// The members of a JSON object, with decoded keys and undecoded values.
#[derive(Clone, Debug, Default)]
pub struct JsonObject<'a>(Vec<(Cow<'a, str>, RawJson<'a>)>);

impl<'a> JsonObject<'a> {
    /// Splits `json` into members. The result is empty if `json` is not an object or is truncated.
    pub fn parse(json: &'a str) -> Self {
        let json = json.trim_start();
        if !json.starts_with('{') {
            return Self::default();
        }
        let members = split_members(json).unwrap_or_default();
        let (pairs, _) = members.as_chunks();
        let decode_pair = |&[key, value]: &[&'a str; 2]| (RawJson(key).to_text(), RawJson(value));
        Self(pairs.iter().map(decode_pair).collect())
    }

    /// Returns the value of the last member named `key`, or `None` if it is absent or `null`.
    pub fn get(&self, key: &str) -> Option<RawJson<'a>> {
        let &(_, value) = self.0.iter().rfind(|(name, _)| name == key)?;
        if value.0 == "null" { None } else { Some(value) }
    }

    /// Returns the value of the first of `keys` that is present.
    pub fn get_first(&self, keys: &[&str]) -> Option<RawJson<'a>> {
        keys.iter().find_map(|key| self.get(key))
    }

    /// Returns the decoded value of `key`, or `None` if it is absent or not a string.
    pub fn get_str(&self, key: &str) -> Option<Cow<'a, str>> {
        self.get(key)?.to_str()
    }

    /// Returns the value at a dotted path: `a.b` indexes an object, and `a.0` an array. A member
    /// whose key is the whole of `path` takes precedence.
    pub fn get_path(&self, path: &str) -> Option<RawJson<'a>> {
        if let Some(value) = self.get(path) {
            return Some(value);
        }
        let mut keys = path.split('.');
        let mut value = self.get(keys.next()?)?;
        for key in keys {
            value = match value.to_object().get(key) {
                Some(member) => member,
                None => *value.to_items().get(key.parse::<usize>().ok()?)?,
            };
        }
        Some(value)
    }
}

/// Decodes the `content` between the quotes of a string. `serde_json` would build it in a buffer of
/// its own, whose page faults cost as much as the decoding. No escape sequence contains a space.
fn decode_long_string(mut content: &str) -> Option<String> {
    let mut text = String::with_capacity(content.len());
    while !content.is_empty() {
        let start = content.ceil_char_boundary(DECODED_CHUNK_LENGTH);
        let length = content[start..]
            .find(' ')
            .map_or(content.len(), |offset| start + offset);
        let json = ["\"", &content[..length], "\""].concat();
        let LossyString(chunk) = serde_json::from_str(&json).ok()?;
        text.push_str(&chunk);
        content = &content[length..];
    }
    Some(text)
}

/// A string that is deserialized as bytes, because `serde_json` rejects a lone surrogate in a
/// `str`.
struct LossyString<'a>(Cow<'a, str>);

impl<'de> Deserialize<'de> for LossyString<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(LossyStringVisitor)
    }
}

struct LossyStringVisitor;

impl<'de> Visitor<'de> for LossyStringVisitor {
    type Value = LossyString<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Self::Value, E> {
        Ok(LossyString(decode_bytes(bytes)))
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        Ok(LossyString(decode_bytes(bytes).into_owned().into()))
    }
}

/// Decodes UTF-8, replacing each invalid sequence with U+FFFD. Valid input is borrowed.
pub fn decode_bytes(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode_without_bom_handling(bytes).0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resolves_dotted_paths() {
        let object = JsonObject::parse(r#"{"a": {"b": [1, "x\ny"]}, "a.c": true, "d": null}"#);
        assert_eq!(object.get_path("a.b.1").unwrap().to_text(), "x\ny");
        assert!(object.get_path("a.c").unwrap().is_true());
        assert!(object.get_path("a.b.2").is_none());
        assert!(object.get("d").is_none());
    }

    #[test]
    fn joins_string_values_without_keys() {
        let value = RawJson::new(r#"{"a": "", "b": ["one", 2, {"c": "two"}, ""]}"#);
        assert_eq!(value.join_strings(), "one\ntwo");
    }

    #[test]
    fn decodes_long_string_in_chunks() {
        for line in ["é \"\\ 😀\n", "no-space\t"] {
            let text = line.repeat(DECODED_CHUNK_LENGTH);
            let json = serde_json::to_string(&text)
                .unwrap()
                .replace('😀', r"\ud83d\ude00");
            assert!(RawJson::new(&json).to_str().unwrap() == text);
        }
    }

    #[test]
    fn replaces_lone_surrogate() {
        let text = RawJson::new(r#""a\ud800b""#).to_str().unwrap();
        assert!(text.starts_with("a\u{fffd}") && text.ends_with('b'));
    }
}
