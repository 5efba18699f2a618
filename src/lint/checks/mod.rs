//! The checks on a rule that compiles, one module per
//! [`DiagnosticCode`](crate::rule::DiagnosticCode). Each is a heuristic, and prefers a missed
//! mistake to a false alarm.

pub mod blocks_ordinary_prompts;
pub mod blocks_recommended_command;
pub mod case_insensitive_option;
pub mod comment_in_pattern;
pub mod decomposed_accent;
pub mod foreign_syntax;
pub mod impossible_value;
pub mod matches_everything;
pub mod missing_message;
pub mod path_as_text;
mod probe;
pub mod regex_as_literal;
pub mod regex_on_commit_message;
pub mod unavailable_field;
pub mod unseen_stop_warning;
pub mod wildcard_crosses_commands;
