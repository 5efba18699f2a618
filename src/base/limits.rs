//! The timeouts, and the size limits that several modules enforce. A limit that only one module
//! enforces is a `MAX_*` constant of that module.

use std::time::{Duration, Instant};

use super::error::EvaluationError;

/// The size of the largest rule file, in bytes.
pub const MAX_RULE_FILE_SIZE: u64 = 1 << 20;
/// The size of the largest hook payload, in bytes.
pub const MAX_PAYLOAD_SIZE: usize = 256 << 20;
/// The size of the largest file that a condition reads, in bytes.
pub const MAX_FILE_TEXT_SIZE: u64 = 256 << 20;
/// The deepest nesting of groups, substitutions, wrappers and scripts in a command line.
pub const MAX_NESTING_DEPTH: usize = 64;

/// The time that one rule may take.
pub const RULE_TIMEOUT: Duration = Duration::from_millis(500);
/// The time after which each remaining rule of an event gets only [`MIN_RULE_TIMEOUT`].
pub const EVENT_TIMEOUT: Duration = Duration::from_secs(3);
/// The time that a rule gets however slow the other rules are.
pub const MIN_RULE_TIMEOUT: Duration = Duration::from_millis(50);

/// The instant at which an evaluation must end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Deadline(Instant);

impl Deadline {
    /// Returns the deadline that is `timeout` from now.
    pub fn after(timeout: Duration) -> Self {
        Self(Instant::now() + timeout)
    }

    /// Returns the time until the deadline, or zero if it has passed.
    pub fn get_remaining_time(self) -> Duration {
        self.0.saturating_duration_since(Instant::now())
    }

    /// Returns [`EvaluationError::Timeout`] if the deadline has passed.
    pub fn check(self) -> Result<(), EvaluationError> {
        if self.get_remaining_time().is_zero() {
            return Err(EvaluationError::Timeout);
        }
        Ok(())
    }
}
