//! The marker for text that the analysis cannot determine.

/// Stands in a word for text that only the running shell knows. It equals no literal text.
pub const UNKNOWN_VALUE: char = '\u{1}';
