//! Lazy JSON: values are located by a scanner, and decoded only when a caller asks for them.
//!
//! Nesting depth is unlimited, and a lone surrogate in a string becomes U+FFFD.

mod scanner;
mod value;

pub use scanner::{Scanner, validate_json};
pub use value::{JsonObject, RawJson, decode_bytes};
