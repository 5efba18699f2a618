//! Reads frontmatter as people type it, into a tree of texts with source spans.
//!
//! It is YAML, except for the values that YAML would misread, such as regexes and globs. The parser
//! takes those as text, and passes only the remaining entries to the YAML library.

mod block_scalar;
mod document;
mod examples;
mod lexer;
mod line;
mod node;
mod parser;
mod yaml_fallback;

pub use document::Frontmatter;
pub use lexer::{Fence, is_merge_marker, split_lines};
pub use line::Line;
pub use node::{Entry, Node, Scalar};
