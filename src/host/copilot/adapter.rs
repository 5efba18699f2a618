//! Copilot CLI's implementation of [`HostAdapter`].

use anyhow::Result;

use super::settings;
use super::tools::{TOOLS, split_mcp_name};
use super::transcript::{self, FORMAT};
use crate::base::AbsolutePath;
use crate::event::{
    Event, HostCapabilities, LazyText, Operation, Phase, Response, TranscriptSource,
};
use crate::host::adapter::{EventName, HostAdapter};
use crate::host::finding::Finding;
use crate::host::output::HookOutput;
use crate::host::payload::{add_prompt, get_nonempty_str, parse_common_keys};
use crate::host::settings::{
    get_client_arguments, is_disabling_change, is_disabling_plugin_command, is_installed_from,
};
use crate::host::tool_mapping::{add_call, set_mcp_tool_name};
use crate::host::transcript::{ForwardFormat, ForwardTranscript, parse_time};
use crate::json::JsonObject;
use crate::system::{FileSystem, Project, os};

/// The adapter of Copilot CLI.
pub struct Copilot;

/// Returns the event with its session, which a subagent's payload names only as its parent.
fn parse_session<'a>(phase: Phase, payload: &JsonObject<'a>) -> Event<'a> {
    let mut event = parse_common_keys(phase, payload);
    let session = &mut event.session;
    if session.agent_id.is_some() && session.session_id == session.agent_id {
        session.session_id =
            get_nonempty_str(payload, "parent_agent_id").or(session.agent_id.clone());
    }
    session.time = payload
        .get_str("timestamp")
        .map(|time| parse_time(time.as_bytes()));
    event
}

/// Returns the session's transcript, which only the payload of a stop names.
fn get_transcript_path(event: &Event) -> Option<AbsolutePath> {
    if let Some(path) = &event.session.transcript_path {
        return Some(path.clone());
    }
    let copilot_directory = settings::get_copilot_directory(os::get_home_directory().as_ref())?;
    let session_id = event.session.session_id.as_deref()?;
    Some(transcript::get_transcript_path(
        &copilot_directory,
        session_id,
    ))
}

/// Only a subagent's payload has the last message. The main agent's is in the transcript.
fn get_last_message<'a>(event: &Event, payload: &JsonObject<'a>) -> LazyText<'a> {
    if let Some(message) = payload.get("last_assistant_message") {
        return LazyText::Json(message);
    }
    let Some(path) = get_transcript_path(event) else {
        return LazyText::default();
    };
    transcript::wait_for_event(&path, event.session.time);
    transcript::read_last_reply(&path)
        .unwrap_or_default()
        .into()
}

impl HostAdapter for Copilot {
    fn is_sender(&self, _name: EventName, payload: &JsonObject) -> bool {
        payload.get("timestamp").is_some() || std::env::var_os("COPILOT_HOOK_DIR").is_some()
    }

    fn parse_event<'a>(&self, name: EventName, payload: &JsonObject<'a>) -> Result<Event<'a>> {
        anyhow::ensure!(
            payload.get("sessionId").is_none(),
            "the payload has camelCase keys: register the hook under the event name `{}`",
            name.text
        );
        let mut event = parse_session(name.phase, payload);
        let is_subagent = event.session.agent_id.is_some();
        match name.phase {
            Phase::SessionStart => {}
            // A subagent's task is submitted as a prompt.
            Phase::Prompt if is_subagent => {}
            Phase::Prompt => add_prompt(&mut event, payload.get_str("prompt").unwrap_or_default()),
            // A subagent fires Stop and then SubagentStop. Only the latter is evaluated.
            Phase::Stop if is_subagent => event.phase = Phase::SubagentStop,
            Phase::Stop | Phase::SubagentStop => {
                let message = get_last_message(&event, payload);
                event.operations.push(Operation::Stop(message));
            }
            Phase::BeforeCall | Phase::AfterSuccess | Phase::AfterFailure => {
                let tool_name = payload.get_str("tool_name").unwrap_or_default();
                let input = payload.get("tool_input");
                let mut call = TOOLS.map_call(tool_name.clone(), input, &event.cwd)?;
                let list_servers = || settings::list_mcp_servers(&event.cwd);
                if let Some((server, tool)) = split_mcp_name(&tool_name, list_servers) {
                    set_mcp_tool_name(&mut call, server, tool);
                }
                let result = payload.get_path("tool_result.text_result_for_llm");
                add_call(&mut event, call, payload.get("error").or(result));
            }
        }
        Ok(event)
    }

    /// `cwd` is the start directory. The hook runs in the repository's root, or in the plugin.
    fn get_project_directory(&self, event: &Event) -> AbsolutePath {
        match os::get_directory_variable("COPILOT_PROJECT_DIR") {
            Some(root) if !event.cwd.starts_with(&root) => root,
            _ => event.cwd.clone(),
        }
    }

    fn get_capabilities(&self, phase: Phase) -> HostCapabilities {
        HostCapabilities {
            can_ask: phase == Phase::BeforeCall,
            can_add_context: !phase.is_stop(),
            displays_reason: true,
        }
    }

    /// The user sees no `systemMessage`, but does see a progress line before the response.
    fn serialize_response(&self, name: EventName, response: &Response) -> Option<String> {
        let mut output = HookOutput::new(name, response);
        output.mark_stop_reason(name.phase);
        output.additional_context = output.hook_specific_output.additional_context.take();
        let json = output.serialize_json()?;
        let Some(message) = output.system_message else {
            return Some(json);
        };
        let progress = serde_json::json!({"type": "progress", "message": message});
        Some(format!("{progress}\n{json}"))
    }

    fn open_transcript(&self, event: &Event) -> Option<Box<dyn TranscriptSource>> {
        let mut source = ForwardTranscript::new(&FORMAT, get_transcript_path(event)?);
        if event.phase == Phase::SubagentStop {
            source.agent_id = Some(event.session.agent_id.as_deref()?.into());
        }
        source.set_current_call(event);
        let time = event.session.time;
        source.wait_for_flush = Some(Box::new(move |path| transcript::wait_for_event(path, time)));
        Some(Box::new(source))
    }

    fn find_transcripts(
        &self,
        project: &Project,
        directories: &[AbsolutePath],
    ) -> Vec<AbsolutePath> {
        match settings::get_copilot_directory(project.home.as_ref()) {
            Some(copilot_directory) => {
                transcript::find_transcripts(&copilot_directory, directories)
            }
            None => Vec::new(),
        }
    }

    fn is_transcript_start(&self, first_row: &JsonObject) -> bool {
        let row_type = first_row.get_str("type").unwrap_or_default();
        row_type.contains('.') && first_row.get("data").is_some()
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
        get_client_arguments(words, "copilot", "copilot")
            .is_some_and(|arguments| is_disabling_plugin_command(arguments, is_hookify_marketplace))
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
