//! Standard output. Text from rules and transcripts passes through here, and leaves with its control
//! characters escaped.

mod diagnostics;
pub mod style;
pub mod text;
mod writer;

pub use diagnostics::DiagnosticReport;
pub use writer::{OutputWriter, ignore_broken_pipe};
