//! Everything that differs between Unix and Windows.

mod fingerprint;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

pub use fingerprint::FileFingerprint;
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;
