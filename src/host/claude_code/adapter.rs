//! Claude Code's implementation of [`HostAdapter`].

use anyhow::Result;

use super::transcript::{ClaudeTranscript, FORMAT, find_transcripts};
use super::{environment, payload, settings};
use crate::base::AbsolutePath;
use crate::event::{Event, HostCapabilities, Operation, Phase, Response, TranscriptSource};
use crate::host::adapter::{EventName, HostAdapter};
use crate::host::finding::Finding;
use crate::host::output::HookOutput;
use crate::host::settings::{
    get_client_arguments, is_disabling_change, is_disabling_plugin_command, is_installed_from,
};
use crate::host::transcript::ForwardFormat;
use crate::json::JsonObject;
use crate::system::{FileSystem, Project};

/// The adapter of Claude Code.
pub struct ClaudeCode;

impl HostAdapter for ClaudeCode {
    fn is_sender(&self, _name: EventName, payload: &JsonObject) -> bool {
        payload
            .get_first(&["prompt_id", "session_root_dir"])
            .is_some()
    }

    fn parse_event<'a>(&self, name: EventName, payload: &JsonObject<'a>) -> Result<Event<'a>> {
        Ok(payload::parse_event(name, payload))
    }

    fn get_project_directory(&self, _event: &Event) -> AbsolutePath {
        environment::get_hook_project()
    }

    fn get_capabilities(&self, phase: Phase) -> HostCapabilities {
        HostCapabilities {
            can_ask: phase == Phase::BeforeCall,
            // Context would continue the turn.
            can_add_context: !phase.is_stop(),
            displays_reason: true,
        }
    }

    /// The client collapses the calls of a subagent, and writes to its own memory files.
    fn displays_denial_reason(&self, event: &Event, project: &Project) -> bool {
        let [Operation::WriteFile(edit)] = &event.operations[..] else {
            return false;
        };
        let is_in_project = |path: &AbsolutePath| path.starts_with(&project.directory);
        let is_in_config = |path: &AbsolutePath| {
            let config_directory = project.config_directory.as_ref();
            config_directory.is_some_and(|directory| path.starts_with(directory))
        };
        event.phase == Phase::BeforeCall
            && event.session.agent_id.is_none()
            && matches!(event.get_label(), "Write" | "Edit")
            && edit
                .path
                .as_ref()
                .is_some_and(|path| is_in_project(path) && !is_in_config(path))
    }

    fn serialize_response(&self, name: EventName, response: &Response) -> Option<String> {
        let mut output = HookOutput::new(name, response);
        output.hook_specific_output.suppress_original_prompt =
            name.phase == Phase::Prompt && response.decision.is_some();
        output.serialize_json()
    }

    fn displays_hook_errors(&self) -> bool {
        true
    }

    fn start_session(&self, project: &Project) {
        environment::export_project_directory(project);
    }

    fn open_transcript(&self, event: &Event) -> Option<Box<dyn TranscriptSource>> {
        Some(Box::new(ClaudeTranscript::new(event)?))
    }

    fn find_transcripts(
        &self,
        project: &Project,
        directories: &[AbsolutePath],
    ) -> Vec<AbsolutePath> {
        match &project.config_directory {
            Some(config_directory) => find_transcripts(config_directory, directories),
            None => Vec::new(),
        }
    }

    fn is_transcript_start(&self, first_row: &JsonObject) -> bool {
        first_row.get("type").is_some() && first_row.get("sessionId").is_some()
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
            let paths = settings::list_settings_files(project, file_system);
            is_installed_from(name, paths, project, file_system)
        };
        get_client_arguments(words, "claude", "claude-code")
            .is_some_and(|arguments| is_disabling_plugin_command(arguments, is_hookify_marketplace))
    }

    fn is_settings_file(&self, path: &AbsolutePath, project: &Project) -> bool {
        settings::is_settings_file(path, project)
    }

    fn is_disabling_change(&self, path: &AbsolutePath, old_text: &str, new_text: &str) -> bool {
        is_disabling_change(
            path,
            old_text,
            new_text,
            settings::get_disabling_flags(path),
        )
    }

    fn check_installation(&self, project: &Project, file_system: &dyn FileSystem) -> Vec<Finding> {
        settings::check_installation(project, file_system)
    }
}
