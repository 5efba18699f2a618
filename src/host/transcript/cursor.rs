//! Walks nested JSON in one pass, without allocating or validating UTF-8.

use crate::json::Scanner;

/// A position in the JSON text of one row.
#[derive(Clone, Copy)]
pub struct JsonCursor<'a> {
    remaining_bytes: &'a [u8],
}

impl<'a> JsonCursor<'a> {
    /// Returns a cursor before the value in `json`.
    pub fn new(json: &'a [u8]) -> Self {
        Self {
            remaining_bytes: json,
        }
    }

    /// Returns the text after the cursor.
    pub fn get_remaining_bytes(&self) -> &'a [u8] {
        self.remaining_bytes
    }

    /// Moves into the next value if it opens with `bracket`, and returns whether it does.
    pub fn enter_container(&mut self, bracket: u8) -> bool {
        let is_match = self.skip_separators() == Some(bracket);
        if is_match {
            self.remaining_bytes = &self.remaining_bytes[1..];
        }
        is_match
    }

    /// Returns the next key of the current object, undecoded. At its end, leaves the object and
    /// returns `None`.
    pub fn read_key(&mut self) -> Option<&'a [u8]> {
        // Keys are short and rarely have escapes, so a plain loop is faster than the scanner.
        if self.skip_separators()? == b'"' {
            let content = &self.remaining_bytes[1..];
            let length = content
                .iter()
                .position(|byte| matches!(byte, b'"' | b'\\'))?;
            if content[length] == b'"' {
                self.remaining_bytes = &content[length + 1..];
                return Some(&content[..length]);
            }
        }
        get_plain_string(self.read_value()?)
    }

    /// Returns the JSON text of the next value. At the end of the current container, leaves it and
    /// returns `None`. Truncated text ends every container.
    pub fn read_value(&mut self) -> Option<&'a [u8]> {
        let first_byte = self.skip_separators()?;
        let bytes = self.remaining_bytes;
        let length = match first_byte {
            b'}' | b']' => {
                self.remaining_bytes = &bytes[1..];
                return None;
            }
            b'"' | b'{' | b'[' => Scanner::default().find_value_end(bytes),
            _ => bytes
                .iter()
                .position(|byte| matches!(byte, b',' | b'}' | b']' | b' ')),
        };
        let (value, remaining_bytes) = bytes.split_at(length.unwrap_or(bytes.len()));
        self.remaining_bytes = remaining_bytes;
        length.and(Some(value))
    }

    /// Moves before the value of the next member named `key` in the current object, and returns
    /// whether there is one.
    pub fn seek_key(&mut self, key: &[u8]) -> bool {
        while let Some(actual_key) = self.read_key() {
            if actual_key == key {
                return true;
            }
            self.read_value();
        }
        false
    }

    /// Returns the undecoded string that `keys` lead to through nested objects, reading no further.
    pub fn find_string(mut self, keys: &[&str]) -> Option<&'a [u8]> {
        for key in keys {
            if !self.enter_container(b'{') || !self.seek_key(key.as_bytes()) {
                return None;
            }
        }
        get_plain_string(self.read_value()?)
    }

    /// Returns the first byte of the next token.
    fn skip_separators(&mut self) -> Option<u8> {
        while let [b',' | b':' | b' ' | b'\t' | b'\r', rest @ ..] = self.remaining_bytes {
            self.remaining_bytes = rest;
        }
        self.remaining_bytes.first().copied()
    }
}

/// Returns the undecoded content of the string `json`, or `None` for any other value.
pub fn get_plain_string(json: &[u8]) -> Option<&[u8]> {
    json.strip_prefix(b"\"")?.strip_suffix(b"\"")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_nested_string_but_not_deeper_key() {
        let json = br#"{"x": {"b": "deep"}, "n": 1, "a": {"s": "\"b\":", "b": "found"}}"#;
        let cursor = JsonCursor::new(json);
        assert_eq!(cursor.find_string(&["a", "b"]), Some(&b"found"[..]));
        assert_eq!(cursor.find_string(&["b"]), None);
        for length in 0..json.len() - 2 {
            let truncated_cursor = JsonCursor::new(&json[..length]);
            assert_eq!(truncated_cursor.find_string(&["a", "b"]), None);
        }
    }
}
