//! The JSON that a hook prints: Claude Code's format, of which each other host accepts a variant.

use serde::Serialize;

use super::adapter::EventName;
use super::message::format_messages;
use super::payload::STOP_FEEDBACK_PREFIX;
use crate::event::{Decision, Phase, Response};

/// The top-level object.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct HookOutput {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub system_message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub additional_context: Option<String>,
    #[serde(skip_serializing_if = "HookSpecificOutput::is_empty")]
    pub hook_specific_output: HookSpecificOutput,
}

/// The object whose keys depend on the event.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct HookSpecificOutput {
    pub hook_event_name: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub permission_decision: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub permission_decision_reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub additional_context: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub suppress_original_prompt: bool,
}

impl HookSpecificOutput {
    fn is_empty(&self) -> bool {
        self.permission_decision.is_none()
            && self.additional_context.is_none()
            && !self.suppress_original_prompt
    }
}

impl HookOutput {
    /// Returns `response` in Claude Code's format.
    pub fn new(name: EventName, response: &Response) -> Self {
        let mut output = Self {
            system_message: format_messages(&response.user_messages),
            ..Self::default()
        };
        let specific = &mut output.hook_specific_output;
        specific.hook_event_name = name.text;
        specific.additional_context = format_messages(&response.agent_messages);
        match response.decision {
            Some(decision) if name.phase == Phase::BeforeCall => {
                specific.permission_decision = Some(match decision {
                    Decision::Ask => "ask",
                    Decision::Block => "deny",
                });
                specific.permission_decision_reason = format_messages(&response.reason);
            }
            Some(_) => {
                output.decision = Some("block");
                output.reason = format_messages(&response.reason);
            }
            None => {}
        }
        output
    }

    /// Turns an ask into a denial, for a host that would run the call or wait for ever.
    pub fn deny_instead_of_asking(&mut self) {
        if let Some(decision) = &mut self.hook_specific_output.permission_decision {
            *decision = "deny";
        }
    }

    /// Marks the reason of a blocked stop, for a host that submits it as a prompt. Otherwise that
    /// prompt would be evaluated, and would start a turn in which the stop is blocked again.
    pub fn mark_stop_reason(&mut self, phase: Phase) {
        if let Some(reason) = &mut self.reason
            && phase.is_stop()
        {
            *reason = format!("{STOP_FEEDBACK_PREFIX}\n{reason}");
        }
    }

    /// Returns the JSON, or `None` if it has no key: even `{}` would add a row to the transcript.
    pub fn serialize_json(&self) -> Option<String> {
        if self.decision.is_none()
            && self.system_message.is_none()
            && self.additional_context.is_none()
            && self.hook_specific_output.is_empty()
        {
            return None;
        }
        serde_json::to_string(self).ok()
    }
}
