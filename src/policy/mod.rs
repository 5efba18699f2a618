//! The response policy: given the matched rules and the session's state, it decides the outcome of
//! an event and what the user and the model are told. The hook, `test` and `replay` share it.

mod delivery;
mod diagnostics;
mod messages;
mod response;
mod stops;

pub use diagnostics::{DiagnosticSelector, WrittenFile};
pub use response::{PolicyInput, PolicyOutcome, build_response};
pub use stops::is_stop_deferred;
