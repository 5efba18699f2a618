//! The stop policy: when a matched `block` rule blocks a stop again.

use crate::engine::{EvaluationContext, RuleMatch};
use crate::event::{Event, Phase, SequenceKey};
use crate::rule::{Field, Rule};
use crate::state::{SessionRecord, SessionState, StopBlock, compute_key};

/// The number of stops that a rule with conditions blocks in one turn.
const MAX_BLOCK_COUNT: u8 = 3;

/// What a matched `block` rule does to one stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum StopOutcome {
    /// It blocks the stop.
    Block,
    /// It has blocked in this turn and may not do so again. The user is told.
    Exhausted,
    /// It has blocked in an earlier turn, and no file in its scope was edited since.
    Silent,
}

/// Returns whether no rule applies to `event`, because the main agent stops only to wait for a
/// background subagent or workflow.
pub fn is_stop_deferred(event: &Event) -> bool {
    event.phase == Phase::Stop && event.session.has_background_agents
}

/// Returns whether `event` is the stop of an agent that the host runs for itself, which the user
/// does not see.
pub(super) fn is_internal_stop(event: &Event) -> bool {
    event.phase.is_stop() && event.operations.is_empty()
}

/// Updates the block counts for a prompt or a stop. A typed prompt starts a turn, and one that the
/// host generated continues the turn under a new identifier. A host without turn identifiers may
/// submit the reason of a blocked stop as a prompt, so there only a first stop starts a turn.
pub(super) fn track_turn(event: &Event, state: &mut SessionState) {
    let is_prompt = event.phase == Phase::Prompt && event.session.turn_id.is_some();
    let is_stop = event.phase.is_stop() && !is_internal_stop(event);
    if state.get_record().stop_blocks.is_empty() || !(is_prompt || is_stop) {
        return;
    }
    let (agent_key, turn_key) = (get_agent_key(event), get_turn_key(event));
    state.update(|record| {
        for block in &mut record.stop_blocks {
            if block.agent_key != agent_key || block.block_count == 0 {
                continue;
            }
            let is_new_turn = match turn_key {
                _ if is_prompt => event.session.is_typed_prompt,
                Some(_) => block.turn_key != turn_key,
                None => !event.session.is_repeated_stop,
            };
            if is_new_turn {
                block.block_count = 0;
            }
            block.turn_key = turn_key;
        }
    });
}

/// Returns the outcome of each of `matches`, which are of `block` rules, and records the blocks.
/// If they cannot be stored, only a turn's first stop is blocked.
pub(super) fn decide_stop_blocks(
    matches: &[&RuleMatch],
    context: &EvaluationContext,
    state: &mut SessionState,
) -> Vec<StopOutcome> {
    let event = context.event;
    let mut last_call = None;
    if matches
        .iter()
        .any(|rule_match| waits_for_call(rule_match.rule))
    {
        last_call = context.get_last_call_key();
    }
    let outcomes = state.update(|record| {
        let mut outcomes = Vec::with_capacity(matches.len());
        for rule_match in matches {
            outcomes.push(try_record_stop_block(record, event, rule_match, last_call));
        }
        outcomes
    });
    outcomes.unwrap_or_else(|| match event.session.is_repeated_stop {
        true => vec![StopOutcome::Exhausted; matches.len()],
        false => vec![StopOutcome::Block; matches.len()],
    })
}

fn try_record_stop_block(
    record: &mut SessionRecord,
    event: &Event,
    rule_match: &RuleMatch,
    last_call: Option<SequenceKey>,
) -> StopOutcome {
    let rule = rule_match.rule;
    let mut block = StopBlock {
        rule_key: compute_key(&[rule.origin.path.as_str()]),
        agent_key: get_agent_key(event),
        turn_key: get_turn_key(event),
        block_count: 1,
        last_call,
        last_edit: rule_match.last_edit,
    };
    let previous = record
        .stop_blocks
        .iter_mut()
        .find(|stored| stored.rule_key == block.rule_key && stored.agent_key == block.agent_key);
    let Some(previous) = previous else {
        record.stop_blocks.push(block);
        return StopOutcome::Block;
    };
    if previous.block_count == 0 {
        if reads_edits(rule) && previous.last_edit == block.last_edit {
            return StopOutcome::Silent;
        }
    } else if !has_conditions(rule)
        || previous.block_count >= MAX_BLOCK_COUNT
        || waits_for_call(rule) && previous.last_call == last_call
    {
        // The user is told about the edits up to here, so they are not new in the next turn.
        previous.last_edit = block.last_edit;
        return StopOutcome::Exhausted;
    }
    block.block_count += previous.block_count;
    *previous = block;
    StopOutcome::Block
}

/// A rule with only a `pattern` is a checklist, which is read once.
fn has_conditions(rule: &Rule) -> bool {
    rule.get_conditions()
        .any(|condition| condition.field != Field::Main)
}

/// Returns whether only a tool call, and not a new last message, can change the rule's outcome.
fn waits_for_call(rule: &Rule) -> bool {
    has_conditions(rule) && !rule.reads_field(Field::Main) && !rule.reads_field(Field::LastMessage)
}

fn reads_edits(rule: &Rule) -> bool {
    rule.reads_field(Field::EditedFiles) || rule.reads_field(Field::CommandsSinceEdit)
}

fn get_agent_key(event: &Event) -> Option<u64> {
    let agent_id = event.session.agent_id.as_deref();
    if agent_id.is_none() && event.phase != Phase::SubagentStop {
        return None;
    }
    Some(compute_key(&[agent_id.unwrap_or_default()]))
}

fn get_turn_key(event: &Event) -> Option<u64> {
    Some(compute_key(&[event.session.turn_id.as_deref()?]))
}
