//! Codex's implementation of [`HostAdapter`].

use anyhow::Result;

use super::settings;
use super::tools::TOOLS;
use super::transcript::{FORMAT, find_root_transcript, find_transcripts};
use crate::base::AbsolutePath;
use crate::event::{Event, HostCapabilities, Operation, Phase, Response, TranscriptSource};
use crate::host::adapter::{EventName, HostAdapter};
use crate::host::finding::Finding;
use crate::host::output::HookOutput;
use crate::host::payload::{add_prompt, get_lazy_text, has_string, parse_common_keys};
use crate::host::settings::{
    get_client_arguments, is_disabling_change, is_disabling_plugin_command, is_installed_from,
};
use crate::host::tool_mapping::add_call;
use crate::host::transcript::{ForwardFormat, ForwardTranscript};
use crate::json::JsonObject;
use crate::system::{FileSystem, Project, os};

/// The adapter of Codex.
pub struct Codex;

impl HostAdapter for Codex {
    fn is_sender(&self, _name: EventName, payload: &JsonObject) -> bool {
        let transcript_path = payload.get_str("transcript_path").unwrap_or_default();
        let file_name = transcript_path
            .rsplit(['/', '\\'])
            .next()
            .unwrap_or_default();
        payload.get("turn_id").is_some() || file_name.starts_with("rollout-")
    }

    fn parse_event<'a>(&self, name: EventName, payload: &JsonObject<'a>) -> Result<Event<'a>> {
        let mut event = parse_common_keys(name.phase, payload);
        match name.phase {
            Phase::SessionStart => {}
            Phase::Prompt if event.session.agent_id.is_some() => {}
            Phase::Prompt => add_prompt(&mut event, payload.get_str("prompt").unwrap_or_default()),
            Phase::Stop | Phase::SubagentStop => {
                let message = get_lazy_text(payload, &["last_assistant_message"]);
                event.operations.push(Operation::Stop(message));
            }
            Phase::BeforeCall | Phase::AfterSuccess | Phase::AfterFailure => {
                let tool_name = payload.get_str("tool_name").unwrap_or_default();
                let mut call = TOOLS.map_call(tool_name, payload.get("tool_input"), &event.cwd)?;
                call.tool.id = payload.get_str("tool_use_id");
                add_call(&mut event, call, payload.get("tool_response"));
            }
        }
        Ok(event)
    }

    /// Hooks run in the start directory, while `cwd` follows a call's `workdir`.
    fn get_project_directory(&self, _event: &Event) -> AbsolutePath {
        os::get_working_directory()
    }

    fn get_capabilities(&self, phase: Phase) -> HostCapabilities {
        HostCapabilities {
            can_ask: false,
            can_add_context: !phase.is_stop(),
            displays_reason: true,
        }
    }

    fn serialize_response(&self, name: EventName, response: &Response) -> Option<String> {
        let mut output = HookOutput::new(name, response);
        output.deny_instead_of_asking();
        // Codex discards a response with a key that it does not expect.
        if name.phase.is_stop() {
            output.hook_specific_output.additional_context = None;
        }
        output.serialize_json()
    }

    fn open_transcript(&self, event: &Event) -> Option<Box<dyn TranscriptSource>> {
        let session = &event.session;
        let path = match event.phase {
            Phase::SubagentStop => session.agent_transcript_path.clone()?,
            _ if session.agent_id.is_some() => find_root_transcript(
                session.transcript_path.as_ref()?,
                session.session_id.as_deref()?,
            ),
            _ => session.transcript_path.clone()?,
        };
        Some(Box::new(ForwardTranscript::new(&FORMAT, path)))
    }

    fn find_transcripts(
        &self,
        project: &Project,
        directories: &[AbsolutePath],
    ) -> Vec<AbsolutePath> {
        match settings::get_codex_directory(project) {
            Some(codex_directory) => find_transcripts(&codex_directory, directories),
            None => Vec::new(),
        }
    }

    fn is_transcript_start(&self, first_row: &JsonObject) -> bool {
        has_string(first_row, "type", "session_meta")
            || first_row.get("type").is_some() && first_row.get("payload").is_some()
    }

    fn get_transcript_format(&self) -> &'static ForwardFormat {
        &FORMAT
    }

    fn is_disabling_command(
        &self,
        words: &[&str],
        project: &Project,
        file_system: &dyn FileSystem,
    ) -> bool {
        let is_hookify_marketplace = |name: &str| {
            is_installed_from(
                name,
                settings::list_settings_files(project),
                project,
                file_system,
            )
        };
        get_client_arguments(words, "codex", "codex").is_some_and(|arguments| {
            matches!(arguments, ["features", "disable", "hooks" | "plugins"])
                || is_disabling_plugin_command(arguments, is_hookify_marketplace)
        })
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
