//! Derives the decision from the strongest action, and routes each message to its audiences within
//! the capabilities of the host.

use super::messages::describe_unsupported_ask;
use crate::event::{Decision, Event, HostCapabilities, Message, Phase, Response};
use crate::rule::Action;
use crate::state::{DeferredMessage, SessionState, compute_key};

/// The number of warnings that wait for the end of their calls. The oldest are dropped.
const MAX_DEFERRED_MESSAGE_COUNT: usize = 100;

/// Returns the response for `messages`, each of which has the action that it represents.
/// `is_denial_displayed` is whether the user sees the whole reason of a denied call.
pub(super) fn route_messages<'r>(
    messages: Vec<(Action, Message<'r>)>,
    phase: Phase,
    capabilities: HostCapabilities,
    is_denial_displayed: bool,
) -> Response<'r> {
    let mut response = Response::default();
    let Some(strongest_action) = messages.iter().map(|(action, _)| *action).max() else {
        return response;
    };
    response.decision = match strongest_action {
        Action::Warn => None,
        Action::Ask if capabilities.can_ask => Some(Decision::Ask),
        Action::Ask | Action::Block => Some(Decision::Block),
    };
    let is_denied_call = phase == Phase::BeforeCall && response.decision == Some(Decision::Block);
    let mut other_messages = Vec::new();
    for (action, message) in messages {
        // Context would continue the turn, so on a stop only the reason reaches the model.
        let is_reason = action == strongest_action
            || phase.is_stop()
            || is_denied_call && !capabilities.can_add_context;
        if response.decision.is_some() && is_reason {
            response.reason.push(message);
        } else {
            other_messages.push(message);
        }
    }
    if is_denied_call && !is_denial_displayed || !capabilities.displays_reason {
        response.user_messages.clone_from(&response.reason);
    }
    response.user_messages.extend_from_slice(&other_messages);
    if response.decision == Some(Decision::Ask) {
        response.agent_messages.clone_from(&response.reason);
    }
    if !phase.is_stop() {
        response.agent_messages.extend(other_messages);
    }
    if strongest_action == Action::Ask && !capabilities.can_ask {
        response.reason.push(describe_unsupported_ask());
    }
    response
}

/// Returns whether context in a response with `decision` reaches the model at once.
pub(super) fn is_context_delivered(
    phase: Phase,
    decision: Option<Decision>,
    capabilities: HostCapabilities,
) -> bool {
    capabilities.can_add_context
        && !phase.is_stop()
        && (phase == Phase::BeforeCall || decision.is_none())
}

/// Stores the context that the host would drop before a call, and adds it to the response after
/// that call. The context of a call that never ran is dropped at the next prompt.
pub(super) fn defer_context(
    response: &mut Response,
    event: &Event,
    capabilities: HostCapabilities,
    state: &mut SessionState,
) {
    if event.phase == Phase::BeforeCall {
        if !capabilities.can_add_context && !response.agent_messages.is_empty() {
            store_messages(&std::mem::take(&mut response.agent_messages), event, state);
        }
        return;
    }
    if state.get_record().deferred_messages.is_empty() {
        return;
    }
    if event.phase.is_after_call() {
        let call_key = compute_call_key(event);
        let messages = state.update(|record| {
            let messages = &mut record.deferred_messages;
            Vec::from_iter(messages.extract_if(.., |message| message.call_key == call_key))
        });
        for message in messages.unwrap_or_default() {
            response.agent_messages.push(Message {
                name: message.name.into(),
                body: message.body.into(),
            });
        }
    } else if event.session.is_typed_prompt {
        state.update(|record| record.deferred_messages.clear());
    }
}

fn store_messages(messages: &[Message], event: &Event, state: &mut SessionState) {
    let call_key = compute_call_key(event);
    state.update_locked(|record| {
        let deferred = &mut record.deferred_messages;
        deferred.extend(messages.iter().map(|message| DeferredMessage {
            call_key,
            name: message.name.to_string(),
            body: message.body.to_string(),
        }));
        deferred.drain(..deferred.len().saturating_sub(MAX_DEFERRED_MESSAGE_COUNT));
    });
}

/// A host may rewrite a call's input before it runs, so without an identifier the tool's name
/// represents the call.
fn compute_call_key(event: &Event) -> u64 {
    let call_id = event.tool.as_ref().and_then(|tool| tool.id.as_deref());
    let agent_id = event.session.agent_id.as_deref().unwrap_or_default();
    compute_key(&[call_id.unwrap_or(event.get_label()), agent_id])
}
