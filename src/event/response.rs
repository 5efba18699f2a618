//! What hookify responds to an event, and what a host can do with a response.

use std::borrow::Cow;

/// A restriction of the event. hookify never approves one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    /// The user decides whether the call runs.
    Ask,
    /// The call, prompt or stop is refused.
    Block,
}

/// One text of a response, under the name of a rule or of hookify.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Message<'a> {
    /// The name that is displayed in brackets.
    pub name: Cow<'a, str>,
    /// The text, with control characters not yet escaped.
    pub body: Cow<'a, str>,
}

impl Message<'_> {
    /// Returns a message from hookify, not from a rule.
    pub fn from_hookify(body: String) -> Self {
        Self {
            name: "hookify".into(),
            body: body.into(),
        }
    }
}

/// The decision on an event, and the messages for each audience.
#[derive(Clone, Debug, Default)]
pub struct Response<'a> {
    /// `None` leaves the event to the host.
    pub decision: Option<Decision>,
    /// The reason that the host passes on with the decision.
    pub reason: Vec<Message<'a>>,
    /// Additional context for the model.
    pub agent_messages: Vec<Message<'a>>,
    /// Text for the user only.
    pub user_messages: Vec<Message<'a>>,
}

/// What a host does with a response in one phase.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HostCapabilities {
    /// Whether [`Decision::Ask`] reaches the user, or safely denies if there is none.
    pub can_ask: bool,
    /// Whether `agent_messages` reach the model.
    pub can_add_context: bool,
    /// Whether the user sees the `reason` of an ask, of a blocked stop and of a blocked prompt, so
    /// that `user_messages` need not repeat it.
    pub displays_reason: bool,
}
