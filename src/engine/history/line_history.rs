//! Evaluates history conditions for an invocation of the current line, whose past includes the
//! line's earlier edits, and the commands that `&&` chains before it.

use super::call::find_command_edits;
use super::rule_history::{HistoryConditionState, RuleHistory, find_command_matches, match_edit};
use crate::base::{Deadline, EvaluationError};
use crate::engine::command::AnalyzedCommand;
use crate::engine::path_matching::{PathSpelling, find_in_text};
use crate::engine::path_resolution::{PathResolver, is_in_rule_scope};
use crate::engine::result::{ConditionResult, MatchStatus};
use crate::rule::Field;
use crate::shell::{InvocationId, ShellAnalysis};

/// Finds the last invocation with some property that counts as the past of another.
enum ChainIndex {
    /// Every earlier invocation counts. These are the indexes of all, in ascending order.
    Sequence(Vec<usize>),
    /// Only a prerequisite counts. This has the last index in or before each prerequisite.
    Prerequisites(Vec<Option<usize>>),
}

impl ChainIndex {
    /// `indexes` are those of the invocations that edit a file.
    fn from_edits(indexes: impl Iterator<Item = usize>) -> Self {
        let mut indexes: Vec<_> = indexes.collect();
        indexes.sort_unstable();
        Self::Sequence(indexes)
    }

    /// `indexes` are those of the invocations that match a condition.
    fn from_commands(analysis: &ShellAnalysis, mut indexes: Vec<usize>) -> Self {
        indexes.sort_unstable();
        let mut last_indexes: Vec<Option<usize>> = Vec::new();
        for prerequisite in analysis.get_prerequisites() {
            let range = &prerequisite.invocations;
            let earlier = &indexes[..indexes.partition_point(|&index| index < range.end)];
            let own = earlier
                .last()
                .copied()
                .filter(|index| range.contains(index));
            last_indexes.push(
                own.max(
                    prerequisite
                        .previous
                        .and_then(|previous| last_indexes[previous.0]),
                ),
            );
        }
        Self::Prerequisites(last_indexes)
    }

    fn find_last_before(&self, analysis: &ShellAnalysis, id: InvocationId) -> Option<usize> {
        match self {
            Self::Sequence(indexes) => indexes[..indexes.partition_point(|&index| index < id.0)]
                .last()
                .copied(),
            Self::Prerequisites(last_indexes) => last_indexes[analysis[id].runs_after?.0],
        }
    }
}

/// What the current line adds to a rule's history.
struct Chains<'a> {
    analysis: &'a ShellAnalysis,
    edits: ChainIndex,
    /// In the order of the rule's history conditions.
    matches: Vec<ChainIndex>,
}

/// A rule's history, and the chains of the current line. Building it is linear in the line, and
/// evaluating a condition for one invocation takes logarithmic time.
pub struct LineHistory<'a> {
    history: &'a RuleHistory<'a>,
    chains: Option<Chains<'a>>,
}

impl<'a> LineHistory<'a> {
    pub fn new(
        history: &'a RuleHistory<'a>,
        command: Option<&'a AnalyzedCommand>,
        resolver: &PathResolver,
    ) -> Result<Self, EvaluationError> {
        let Some(command) =
            command.filter(|command| !command.analysis.get_prerequisites().is_empty())
        else {
            return Ok(Self {
                history,
                chains: None,
            });
        };
        let (rule, analysis) = (history.rule, &command.analysis);
        let mut edits = Vec::new();
        for (index, path) in find_command_edits(command, resolver) {
            if is_in_rule_scope(rule, &path) {
                edits.push((
                    index,
                    PathSpelling::new(resolver, &path, &rule.origin.base_directory),
                ));
            }
        }
        let is_edit_match = |state: &HistoryConditionState, spelling: &PathSpelling| {
            match_edit(state.condition, spelling, resolver) != Ok(false)
        };
        let mut matches = Vec::new();
        for state in &history.states {
            matches.push(match state.condition.field {
                Field::Transcript => ChainIndex::Sequence(Vec::new()),
                Field::EditedFiles => {
                    let matched = edits
                        .iter()
                        .filter(|(_, spelling)| is_edit_match(state, spelling));
                    ChainIndex::from_edits(matched.map(|(index, _)| *index))
                }
                _ => {
                    let ids = find_command_matches(rule, state.condition, analysis, resolver)?;
                    ChainIndex::from_commands(analysis, ids.iter().map(|id| id.0).collect())
                }
            });
        }
        edits.retain(|(_, spelling)| {
            history.is_in_edit_scope(|state| is_edit_match(state, spelling))
        });
        let edits = ChainIndex::from_edits(edits.iter().map(|(index, _)| *index));
        Ok(Self {
            history,
            chains: Some(Chains {
                analysis,
                edits,
                matches,
            }),
        })
    }

    /// Evaluates the rule's condition number `condition_index`, as of `invocation`.
    pub fn evaluate(
        &self,
        condition_index: usize,
        invocation: Option<InvocationId>,
        deadline: Deadline,
    ) -> Result<ConditionResult, EvaluationError> {
        let states = &self.history.states;
        let state_index = states.partition_point(|state| state.index < condition_index);
        let state = &states[state_index];
        let is_since_edit = state.condition.field == Field::CommandsSinceEdit;
        let (mut chain_match, mut chain_edit, mut chain_text) = (None, None, "");
        if let (
            Some(Chains {
                analysis,
                edits,
                matches,
            }),
            Some(id),
        ) = (&self.chains, invocation)
        {
            chain_match = matches[state_index].find_last_before(analysis, id);
            chain_edit = edits
                .find_last_before(analysis, id)
                .filter(|_| is_since_edit);
            if analysis[id].runs_after.is_some() && state.condition.field != Field::Transcript {
                let start = chain_edit.map_or(0, |index| analysis[InvocationId(index)].span.end);
                chain_text = analysis
                    .get_source()
                    .get(start..analysis[id].span.start)
                    .unwrap_or_default();
            }
        }
        let last_edit = self.history.last_edit.filter(|_| is_since_edit);
        if is_since_edit && last_edit.is_none() && chain_edit.is_none() {
            return Ok(ConditionResult::from_status(MatchStatus::FieldMissing));
        }
        let mut result = ConditionResult::default();
        if chain_match > chain_edit || chain_edit.is_none() && state.last_match.clone()? > last_edit
        {
            result.status = MatchStatus::Match;
        } else if let Some(buffer) = &state.buffer {
            let mut texts: Vec<_> = buffer
                .get_texts_after(last_edit)
                .filter(|_| chain_edit.is_none())
                .collect();
            texts.push(chain_text);
            result = find_in_text(
                state.condition.get_matchers(),
                &texts.join("\n").into(),
                deadline,
            )?;
            if result.status != MatchStatus::Match && chain_edit.is_none() {
                buffer.check_complete(last_edit)?;
            }
        }
        Ok(result.apply_negation(state.condition.is_negated))
    }
}
