//! Combines the results of a rule's conditions on one target.

use super::result::{ConditionResult, MatchStatus};
use super::trace::ConditionGroup;
use crate::base::EvaluationError;
use crate::rule::Rule;

/// What the conditions that were evaluated so far say about one target.
#[derive(Default)]
pub(super) struct EvaluationState {
    is_failed: bool,
    /// The number of conditions under `any` that have not been evaluated.
    pending_any_count: usize,
    /// The strongest status under `any`, which is `Match` if the rule has no such list.
    any_status: MatchStatus,
    /// Whether a condition under `conditions` holds only by a mention.
    depends_on_mention: bool,
    /// Whether a condition has a real match in the command, which lets the others be mentions.
    has_command_match: bool,
    /// A condition that could not be evaluated decides nothing, unless all the others hold.
    pending_error: Option<EvaluationError>,
    pending_any_error: Option<EvaluationError>,
}

impl EvaluationState {
    pub fn new(rule: &Rule) -> Self {
        Self {
            pending_any_count: rule.any.len(),
            any_status: if rule.any.is_empty() {
                MatchStatus::Match
            } else {
                MatchStatus::NoMatch
            },
            ..Self::default()
        }
    }

    /// Returns whether another condition of `group` can change the outcome.
    pub fn needs_condition(&self, group: ConditionGroup) -> bool {
        let is_any_decided =
            self.is_any_satisfied() && (self.has_command_match || !self.depends_on_mention);
        !self.is_excluded() && !(group == ConditionGroup::Any && is_any_decided)
    }

    pub fn add_result(
        &mut self,
        group: ConditionGroup,
        result: &Result<ConditionResult, EvaluationError>,
    ) {
        if group == ConditionGroup::Any {
            self.pending_any_count -= 1;
        }
        match (group, result) {
            (ConditionGroup::Any, Err(error)) => self.pending_any_error = Some(error.clone()),
            (_, Err(error)) => self.pending_error = Some(error.clone()),
            (ConditionGroup::Unless, Ok(result)) => {
                self.is_failed |= result.status == MatchStatus::Match
            }
            (ConditionGroup::All, Ok(result)) => {
                self.is_failed |= result.status < MatchStatus::MentionOnly;
                self.depends_on_mention |= result.status == MatchStatus::MentionOnly;
                self.has_command_match |= !result.command_matches.is_empty();
            }
            (ConditionGroup::Any, Ok(result)) => {
                self.any_status = self.any_status.max(result.status);
                self.has_command_match |= !result.command_matches.is_empty();
            }
        }
    }

    /// Records that every condition on the command has been evaluated.
    pub fn finish_command_conditions(&mut self) {
        self.is_failed |=
            self.depends_on_mention && !self.has_command_match && self.pending_error.is_none();
    }

    fn is_any_satisfied(&self) -> bool {
        self.any_status == MatchStatus::Match
            || self.any_status == MatchStatus::MentionOnly && self.has_command_match
    }

    /// Returns whether the rule cannot match, whatever the remaining conditions say.
    pub fn is_excluded(&self) -> bool {
        let may_gain_command_match = self.any_status == MatchStatus::MentionOnly;
        self.is_failed
            || self.pending_any_count == 0
                && self.pending_any_error.is_none()
                && !self.is_any_satisfied()
                && !may_gain_command_match
    }

    /// Returns whether the rule matches, after all needed conditions were added.
    pub fn compute_outcome(self) -> Result<bool, EvaluationError> {
        if self.is_failed {
            return Ok(false);
        }
        if !self.is_any_satisfied() {
            return self.pending_any_error.map_or(Ok(false), Err);
        }
        self.pending_error.map_or(Ok(true), Err)
    }
}
