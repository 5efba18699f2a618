//! Gemini CLI's implementation of [`HostAdapter`].

use anyhow::Result;

use super::settings;
use super::tools::{extract_typed_text, map_call};
use super::transcript::{self, FORMAT};
use crate::base::AbsolutePath;
use crate::event::{
    Event, HostCapabilities, LazyText, Operation, Phase, Response, TranscriptSource,
};
use crate::host::adapter::{EventName, HostAdapter};
use crate::host::finding::Finding;
use crate::host::output::HookOutput;
use crate::host::payload::{add_prompt, get_object, parse_common_keys};
use crate::host::settings::is_disabling_change;
use crate::host::tool_mapping::add_call;
use crate::host::transcript::{ForwardFormat, ForwardTranscript};
use crate::json::JsonObject;
use crate::system::{FileSystem, Project, os};

/// The adapter of Gemini CLI.
pub struct Gemini;

/// `prompt_response` joins all replies of the turn, even those before a blocked stop.
fn get_last_message<'a>(event: &Event, payload: &JsonObject<'a>) -> LazyText<'a> {
    let replies = payload.get_str("prompt_response").unwrap_or_default();
    let transcript_path = event.session.transcript_path.as_ref();
    match transcript_path.and_then(transcript::read_last_reply) {
        Some(reply) if replies.trim_end().ends_with(reply.trim()) => reply.into(),
        _ => replies.into(),
    }
}

impl HostAdapter for Gemini {
    /// Only SessionStart is spelled as on the other hosts. Copilot CLI names no transcript there.
    fn is_sender(&self, name: EventName, payload: &JsonObject) -> bool {
        if name.phase != Phase::SessionStart {
            return settings::REQUIRED_EVENTS.contains(&name.text);
        }
        payload.get("timestamp").is_some() && payload.get("transcript_path").is_some()
            || std::env::var_os("GEMINI_SESSION_ID").is_some()
    }

    fn parse_event<'a>(&self, name: EventName, payload: &JsonObject<'a>) -> Result<Event<'a>> {
        let mut event = parse_common_keys(name.phase, payload);
        match name.phase {
            Phase::SessionStart => {}
            Phase::Prompt => {
                let prompt = payload.get_str("prompt").unwrap_or_default();
                add_prompt(&mut event, extract_typed_text(&prompt).to_owned().into());
            }
            Phase::Stop | Phase::SubagentStop => {
                let message = get_last_message(&event, payload);
                event.operations.push(Operation::Stop(message));
            }
            Phase::BeforeCall | Phase::AfterSuccess | Phase::AfterFailure => {
                let tool_name = payload.get_str("tool_name").unwrap_or_default();
                let mcp_context = get_object(payload, "mcp_context");
                let input = payload.get("tool_input");
                let (call, directory) = map_call(tool_name, input, &mcp_context, &event.cwd)?;
                event.cwd = directory;
                let result = get_object(payload, "tool_response");
                if name.phase.is_after_call() && result.get("error").is_some() {
                    event.phase = Phase::AfterFailure;
                }
                add_call(&mut event, call, result.get_first(&["llmContent", "error"]));
            }
        }
        Ok(event)
    }

    fn get_project_directory(&self, _event: &Event) -> AbsolutePath {
        os::get_directory_variable("GEMINI_PROJECT_DIR").unwrap_or_else(os::get_working_directory)
    }

    fn get_capabilities(&self, phase: Phase) -> HostCapabilities {
        HostCapabilities {
            // Headless, the client waits for ever for the answer, and a hook cannot tell its mode.
            can_ask: false,
            can_add_context: phase != Phase::BeforeCall && !phase.is_stop(),
            displays_reason: true,
        }
    }

    fn serialize_response(&self, name: EventName, response: &Response) -> Option<String> {
        let mut output = HookOutput::new(name, response);
        output.mark_stop_reason(name.phase);
        let specific = &mut output.hook_specific_output;
        if specific.permission_decision.take().is_some() {
            // No after-call event will deliver the context, so it joins the reason.
            let texts = [
                specific.permission_decision_reason.take(),
                specific.additional_context.take(),
            ];
            output.decision = Some("block");
            output.reason = Some(Vec::from_iter(texts.into_iter().flatten()).join("\n\n"));
        }
        output.serialize_json()
    }

    fn open_transcript(&self, event: &Event) -> Option<Box<dyn TranscriptSource>> {
        let mut source = ForwardTranscript::new(&FORMAT, event.session.transcript_path.clone()?);
        source.set_current_call(event);
        Some(Box::new(source))
    }

    fn find_transcripts(
        &self,
        project: &Project,
        directories: &[AbsolutePath],
    ) -> Vec<AbsolutePath> {
        match settings::get_gemini_directory(project) {
            Some(gemini_directory) => transcript::find_transcripts(&gemini_directory, directories),
            None => Vec::new(),
        }
    }

    fn is_transcript_start(&self, first_row: &JsonObject) -> bool {
        first_row.get("sessionId").is_some()
            && first_row.get_first(&["projectHash", "startTime"]).is_some()
    }

    fn get_transcript_format(&self) -> &'static ForwardFormat {
        &FORMAT
    }

    fn is_settings_file(&self, path: &AbsolutePath, project: &Project) -> bool {
        settings::is_settings_file(path, project)
    }

    fn is_disabling_change(&self, path: &AbsolutePath, old_text: &str, new_text: &str) -> bool {
        is_disabling_change(path, old_text, new_text, &settings::DISABLING_FLAGS)
    }

    fn check_installation(&self, project: &Project, file_system: &dyn FileSystem) -> Vec<Finding> {
        settings::check_installation(project, file_system)
    }
}
