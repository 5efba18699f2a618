//! Compiles the text of a rule file into a [`Rule`](crate::rule::Rule) with diagnostics, edits a
//! file's `enabled` key, and holds the library of ready-made rules.

mod compatibility;
mod compile;
mod conditions;
mod edit;
mod events;
mod frontmatter;
mod keys;
mod keywords;
pub mod library;
mod misspellings;
mod rule_file;
mod stray_keys;
mod typography;

pub use compatibility::list_code_fragments;
pub use edit::set_enabled;
pub use frontmatter::{Entry, Node, Scalar};
pub use keywords::Key;
pub use misspellings::is_builtin_input_key;
pub use rule_file::RuleFile;
