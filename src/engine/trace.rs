//! The record of one rule's evaluation, which `test` prints.

use std::ops::Range;
use std::rc::Rc;

use super::result::ConditionResult;
use crate::base::{AbsolutePath, EvaluationError};
use crate::event::EventKind;
use crate::rule::Condition;

/// The key that a condition is listed under.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConditionGroup {
    /// `conditions`, `pattern`, `runs` or `paths`.
    All,
    /// `any`.
    Any,
    /// `unless`.
    Unless,
}

/// Every condition of a rule, on everything that the rule was evaluated on.
#[derive(Default)]
pub struct RuleTrace<'r> {
    /// Whether the rule matches.
    pub is_match: bool,
    /// In the order of evaluation, which ends at the first match. It is empty if the rule does not
    /// apply to the event.
    pub subjects: Vec<SubjectTrace<'r>>,
}

/// The conditions of a rule on one operation, or on one invocation of a command.
pub struct SubjectTrace<'r> {
    /// The kind of the operation.
    pub kind: EventKind,
    /// The path of a file operation.
    pub path: Option<AbsolutePath>,
    /// The word to display instead of `path`, if that has a value from the environment.
    pub unexpanded_word: Option<Rc<str>>,
    /// The invocation that matched, or that performs the file operation.
    pub invocation: Option<InvocationTrace>,
    /// Whether the rule matches this subject.
    pub is_match: bool,
    /// The conditions, in the order of [`Rule::get_conditions`](crate::rule::Rule::get_conditions).
    pub conditions: Vec<ConditionTrace<'r>>,
}

/// Where an invocation runs.
pub struct InvocationTrace {
    /// Its words, with the values of environment variables left unexpanded.
    pub text: String,
    /// Its span in the command line. In a followed script, that of the command that starts it.
    pub span: Range<usize>,
    /// Its working directory.
    pub directory: AbsolutePath,
    /// The branches that its repository may be on.
    pub branches: Vec<String>,
    /// The followed script that contains it.
    pub script: Option<Rc<str>>,
}

/// The result of one condition on one subject.
pub struct ConditionTrace<'r> {
    /// The key that it is listed under.
    pub group: ConditionGroup,
    /// The condition.
    pub condition: &'r Condition,
    /// Its result. The evidence of a condition on the command is the match in this invocation.
    pub result: Result<ConditionResult, EvaluationError>,
}
