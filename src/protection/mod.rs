//! Keeps enforcing rules in force: it predicts the calls that change a rule or switch hookify off,
//! and retains the rules that a call has removed anyway or that have become invalid.

mod disabling;
mod retention;
mod self_protection;

pub use disabling::affects_all_packages;
pub use retention::{RetainedRules, RuleChange, record_approval, track_rule_changes};
pub use self_protection::{ThreatDetector, Threats, find_threats};
