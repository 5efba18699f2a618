//! The metadata by which a changed file is detected.

use std::time::SystemTime;

/// Distinguishes one state of one file from every other.
pub struct FileFingerprint {
    /// Equal for every path to the file.
    pub identity: (u64, u64),
    /// Differs after any change to the file.
    pub state: [u64; 5],
    /// The time of the last change, if `state` depends on the clock. A second change within one
    /// clock tick would leave `state` equal.
    pub change_time: Option<SystemTime>,
}
