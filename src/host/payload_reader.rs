//! Reads one JSON object from a stream that may never close.

use std::borrow::Cow;
use std::io::{ErrorKind, Read};

use anyhow::{Context, Result, bail, ensure};

use crate::base::MAX_PAYLOAD_SIZE;
use crate::json::{JsonObject, Scanner, validate_json};

/// The size of the first read, which covers most payloads.
const INITIAL_READ_SIZE: usize = 2 << 10;
/// The most that the buffer is zeroed ahead of the input: the capacity of a pipe.
const MAX_READ_SIZE: usize = 64 << 10;

/// The bytes of a payload.
#[derive(Debug)]
pub struct PayloadBuffer(Vec<u8>);

impl PayloadBuffer {
    /// Returns the text without a byte order mark. It is copied only if it is not valid UTF-8.
    pub fn decode(&self) -> Cow<'_, str> {
        encoding_rs::UTF_8.decode_with_bom_removal(&self.0).0
    }
}

/// Reads up to the end of the first JSON value, or to the end of `input`.
pub fn read_payload(mut input: impl Read) -> Result<PayloadBuffer> {
    let mut bytes = vec![0; INITIAL_READ_SIZE];
    let mut filled_size = 0;
    let mut scanner = Scanner::default();
    let end = loop {
        if filled_size == bytes.len() {
            bytes.resize(filled_size + filled_size.min(MAX_READ_SIZE), 0);
        }
        match input.read(&mut bytes[filled_size..]) {
            Ok(0) => break filled_size,
            Ok(byte_count) => filled_size += byte_count,
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            Err(error) => return Err(error).context("the payload could not be read"),
        }
        match scanner.find_value_end(&bytes[..filled_size]) {
            Some(end) if end <= MAX_PAYLOAD_SIZE => break end,
            _ if filled_size > MAX_PAYLOAD_SIZE => {
                bail!("the payload is larger than {} MiB", MAX_PAYLOAD_SIZE >> 20)
            }
            _ => {}
        }
    };
    bytes.truncate(end);
    Ok(PayloadBuffer(bytes))
}

/// Validates `text` and returns its members. The error never quotes `text`, which may hold a secret.
pub fn parse_payload(text: &str) -> Result<JsonObject<'_>> {
    if let Err(error) = validate_json(text) {
        let cause = if error.is_eof() {
            "unexpected end of input"
        } else {
            "syntax error"
        };
        let (line, column) = (error.line(), error.column());
        bail!("the payload is not a JSON object: {cause} at line {line}, column {column}");
    }
    ensure!(
        text.trim_start().starts_with('{'),
        "the payload is not a JSON object"
    );
    Ok(JsonObject::parse(text))
}
