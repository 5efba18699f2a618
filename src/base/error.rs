//! The reasons why a rule could not be evaluated.

use std::fmt;

/// Why a rule's outcome is unknown. It never contains the text that was being evaluated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EvaluationError {
    /// The deadline of the rule or of the event passed.
    Timeout,
    /// The input exceeds a limit. Displayed as "SUBJECT exceeds the limit of LIMIT UNIT".
    LimitExceeded {
        /// What is too large, such as "the command's brace expansion".
        subject: &'static str,
        /// The largest accepted value.
        limit: usize,
        /// The unit of `limit`, such as "words".
        unit: &'static str,
    },
    /// Any other failure, with its cause as a clause in lower case.
    Failed(String),
}

impl fmt::Display for EvaluationError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Timeout => formatter.write_str("evaluation exceeded the 500 ms rule timeout"),
            Self::LimitExceeded {
                subject,
                limit,
                unit,
            } => write!(formatter, "{subject} exceeds the limit of {limit} {unit}"),
            Self::Failed(cause) => formatter.write_str(cause),
        }
    }
}

impl std::error::Error for EvaluationError {}
