//! The exit code of a subcommand.

/// How a subcommand ends. The discriminant is the exit code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ExitStatus {
    /// It found no fault.
    Success = 0,
    /// It found a fault, or could not run.
    Failure = 1,
}

impl ExitStatus {
    /// Returns [`Self::Success`] if `fault_count` is zero.
    pub fn from_fault_count(fault_count: usize) -> Self {
        if fault_count == 0 {
            Self::Success
        } else {
            Self::Failure
        }
    }
}
