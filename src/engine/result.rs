//! The result of one condition.

use std::ops::Range;
use std::rc::Rc;

use crate::pattern::Haystack;
use crate::shell::InvocationId;

/// Whether a condition holds, from the weakest answer to the strongest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum MatchStatus {
    /// The event has no such field. The condition is false, also with a negative operator.
    FieldMissing,
    /// The condition is false.
    #[default]
    NoMatch,
    /// The pattern matches only in text that nothing runs.
    MentionOnly,
    /// The condition is true.
    Match,
}

/// The text that a pattern matched in.
#[derive(Clone, Debug)]
pub struct Evidence {
    /// The searched text.
    pub haystack: Haystack,
    /// The match, as byte offsets into `haystack`.
    pub range: Range<usize>,
}

/// One match in a command line.
#[derive(Clone, Debug)]
pub(super) struct CommandMatch {
    pub evidence: Evidence,
    /// The invocations that the match starts in. There is none for a match in a comment.
    pub invocations: Vec<InvocationId>,
}

/// The status of a condition, with what it matched.
#[derive(Clone, Debug, Default)]
pub struct ConditionResult {
    /// The status, after a negative operator is applied.
    pub status: MatchStatus,
    /// The first match of the positive form of the condition.
    pub evidence: Option<Evidence>,
    /// The real matches of a positive condition on a command line.
    pub(super) command_matches: Rc<[CommandMatch]>,
}

impl ConditionResult {
    pub(super) fn from_status(status: MatchStatus) -> Self {
        Self {
            status,
            ..Self::default()
        }
    }

    pub(super) fn from_match(haystack: &Haystack, range: Range<usize>) -> Self {
        Self {
            status: MatchStatus::Match,
            evidence: Some(Evidence {
                haystack: haystack.clone(),
                range,
            }),
            ..Self::default()
        }
    }

    pub(super) fn from_command_matches(matches: Vec<CommandMatch>) -> Self {
        let Some(first) = matches.first() else {
            return Self::default();
        };
        Self {
            status: MatchStatus::Match,
            evidence: Some(first.evidence.clone()),
            command_matches: matches.into(),
        }
    }

    /// Iterates over the invocations of all command matches. One may be repeated.
    pub(super) fn get_invocations(&self) -> impl Iterator<Item = InvocationId> {
        self.command_matches
            .iter()
            .flat_map(|found| found.invocations.iter().copied())
    }

    /// Turns the result of a positive operator into that of its negative form, if `is_negated`.
    pub(super) fn apply_negation(self, is_negated: bool) -> Self {
        match self.status {
            MatchStatus::NoMatch if is_negated => Self::from_status(MatchStatus::Match),
            MatchStatus::MentionOnly | MatchStatus::Match if is_negated => Self {
                evidence: self.evidence,
                ..Self::default()
            },
            _ => self,
        }
    }
}
