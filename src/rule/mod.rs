//! The rule model: a compiled rule, its conditions and fields, and the diagnostics of its file.

mod condition;
mod definition;
mod diagnostic;
mod field;
mod keywords;
mod origin;
mod secrets;

pub use condition::{Condition, OPERATORS, Operator, Predicate};
pub use definition::{ACTIONS, Action, Rule, RuleId, RuleStatus, Timing};
pub use diagnostic::{Diagnostic, DiagnosticCode, Severity, SourceSpan, quote_value};
pub use field::{Cost, FIELD_SPECS, Field, FieldScope, FieldSpec};
pub use keywords::{KeywordTable, find_nearest_name, suggest_name};
pub use origin::{RuleOrigin, RuleScope};
