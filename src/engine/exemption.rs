//! Decides which matched invocations an `unless` condition on the command exempts.

use std::collections::BTreeSet;

use super::result::ConditionResult;
use crate::shell::{InvocationId, ShellAnalysis};

/// The invocations that the matches of one `unless` condition exempt.
pub(super) enum Exemption {
    /// A match is outside every matched invocation.
    WholeLine,
    /// Every match is inside one of these matched invocations.
    Invocations(BTreeSet<InvocationId>),
}

impl Exemption {
    /// Relates the matches in `result` to the invocations that the rule's other conditions match.
    pub fn new(
        analysis: &ShellAnalysis,
        result: &ConditionResult,
        matched: &[InvocationId],
    ) -> Self {
        let get_start = |id: &InvocationId| analysis[*id].origin_span.start;
        let mut exempting: Vec<_> = result.get_invocations().collect();
        exempting.sort_by_key(|id| (get_start(id), *id));
        exempting.dedup();
        let mut exempted = BTreeSet::new();
        let mut contained = BTreeSet::new();
        for &outer in matched {
            let span = &analysis[outer].origin_span;
            let first_index = exempting.partition_point(|id| get_start(id) < span.start);
            for &inner in exempting[first_index..]
                .iter()
                .take_while(|id| get_start(id) < span.end)
            {
                // The iterations of a loop have one span, and so do a wrapper and what it wraps.
                if analysis[inner].origin_span != *span
                    || is_started_by(analysis, inner, outer)
                    || is_started_by(analysis, outer, inner)
                {
                    exempted.insert(outer);
                    contained.insert(inner);
                }
            }
        }
        let mut matches = result.command_matches.iter();
        if matches.all(|found| found.invocations.iter().any(|id| contained.contains(id))) {
            return Self::Invocations(exempted);
        }
        Self::WholeLine
    }

    pub fn covers(&self, id: InvocationId) -> bool {
        match self {
            Self::WholeLine => true,
            Self::Invocations(exempted) => exempted.contains(&id),
        }
    }
}

/// Iterates over an invocation and the wrappers, shells and scripts that start it.
pub(super) fn get_ancestors(
    analysis: &ShellAnalysis,
    id: InvocationId,
) -> impl Iterator<Item = InvocationId> {
    std::iter::successors(Some(id), |&id| analysis[id].parent)
}

fn is_started_by(analysis: &ShellAnalysis, id: InvocationId, ancestor: InvocationId) -> bool {
    get_ancestors(analysis, id).any(|candidate| candidate == ancestor)
}
