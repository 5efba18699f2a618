//! Evaluates rules against an event. It does no I/O of its own: files, git and the transcript are
//! behind [`FileSystem`](crate::system::FileSystem) and
//! [`TranscriptSource`](crate::event::TranscriptSource), and are read only when a rule's cheaper
//! conditions hold.

mod branch;
mod call_trace;
mod changes;
mod command;
mod command_matching;
mod condition;
mod context;
mod evaluation;
mod evaluation_state;
mod exemption;
mod fields;
mod history;
mod line_difference;
mod path_matching;
mod path_resolution;
mod prefilter;
mod recommendation;
mod repository;
mod result;
mod rule;
mod subject;
mod target;
mod trace;

pub use call_trace::{CallTrace, FileOperationTrace, trace_call};
pub use changes::{ChangedFile, ChangedFiles};
pub use context::{EvaluationContext, HistorySource};
pub use evaluation::{Evaluation, RuleMatch, evaluate_event, trace_rule};
pub use history::{HistoryMatcher, has_failure_summary};
pub use prefilter::RuleSummary;
pub use result::{ConditionResult, Evidence, MatchStatus};
pub use trace::{ConditionGroup, ConditionTrace, InvocationTrace, RuleTrace, SubjectTrace};
