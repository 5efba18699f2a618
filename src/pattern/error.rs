//! The error for a pattern that cannot be parsed.

/// A syntax error in a regex, a glob or a command pattern.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// The byte offset in the pattern at which the invalid syntax starts.
    pub offset: usize,
    /// What is invalid, as a clause in lower case.
    pub message: String,
    /// How to correct it, as a clause in lower case.
    pub help: String,
}

impl SyntaxError {
    /// Returns an error at byte `offset` of the pattern.
    pub fn new(offset: usize, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            offset,
            message: message.into(),
            help: help.into(),
        }
    }
}
