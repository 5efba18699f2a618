//! `hookify test`: builds one event from the options, and reports the engine's trace of it.

mod printer;
mod redaction;
mod report;

use anyhow::{Context, Result, bail};

use crate::base::MAX_PAYLOAD_SIZE;
use crate::cli::arguments::TestOptions;
use crate::cli::exit_status::ExitStatus;
use crate::cli::output::OutputWriter;
use crate::cli::rule_selection::{read_input, select_rules};
use crate::engine::HistorySource;
use crate::event::EventKind;
use crate::host::claude_code::tools::get_tool_kind;
use crate::host::{self, EventName, registry};
use crate::json::JsonObject;
use crate::lint::SyntheticEvent;
use crate::rule::{Field, Timing};
use crate::system::{OsFileSystem, Project, os};
use report::Report;

/// Evaluates the event that `options` describe. It fails only if a rule of `--rule` is invalid.
pub fn run_test(
    options: &TestOptions,
    project: &Project,
    output: &mut OutputWriter,
) -> Result<ExitStatus> {
    let Some(rules) = select_rules(&options.rules, project, output)? else {
        return Ok(ExitStatus::Failure);
    };
    let synthetic_event = build_synthetic_event(options)?;
    let payload_text;
    let (adapter, event_name, event) = if let Some(path) = &options.payload {
        payload_text = read_input(path, MAX_PAYLOAD_SIZE as u64)?;
        let payload = host::parse_payload(&payload_text)?;
        let event_name = find_event_name(&payload)?;
        let adapter = registry::detect_adapter(event_name, &payload);
        (
            adapter,
            Some(event_name),
            adapter.parse_event(event_name, &payload)?,
        )
    } else {
        (
            registry::get_default_adapter(),
            None,
            synthetic_event.build_event(),
        )
    };
    let transcript = adapter.open_transcript(&event);
    let mut context = synthetic_event.build_context(&event, project, &OsFileSystem);
    if let Some(transcript) = &transcript
        && !synthetic_event.has_history()
    {
        context = context.with_history(HistorySource::Transcript(transcript.as_ref()));
    }

    let are_installed = options.rules.is_empty();
    let capabilities = adapter.get_capabilities(event.phase);
    let report = Report::new(&rules, are_installed, &context, event_name, capabilities);
    if output.is_json {
        output.write_json(&report)?;
    } else {
        printer::write_report(&report, options.verbose || !are_installed, project, output);
    }
    Ok(ExitStatus::Success)
}

fn get_event_kind(options: &TestOptions) -> EventKind {
    match options {
        TestOptions { write: Some(_), .. } => EventKind::File,
        TestOptions { read: Some(_), .. } => EventKind::Read,
        TestOptions {
            delete: Some(_), ..
        } => EventKind::Delete,
        TestOptions {
            tool: Some(name), ..
        } => get_tool_kind(name),
        TestOptions { prompt: true, .. } => EventKind::Prompt,
        TestOptions { stop: true, .. } => EventKind::Stop,
        TestOptions {
            subagent_stop: true,
            ..
        } => EventKind::SubagentStop,
        _ => EventKind::Bash,
    }
}

fn build_synthetic_event(options: &TestOptions) -> Result<SyntheticEvent> {
    let mut event = SyntheticEvent::new(get_event_kind(options), os::get_working_directory());
    if let Some(text) = &options.text {
        event.set_main_text(text);
    }
    for path in [&options.write, &options.read, &options.delete]
        .into_iter()
        .flatten()
    {
        event.set_field("file_path", path);
    }
    if let Some(name) = &options.tool {
        event.set_field("tool_name", name);
    }
    if options.after {
        event.timing = Timing::After;
    }
    for assignment in &options.assignments {
        let (name, value) = assignment.split_once('=').with_context(|| {
            format!("invalid value `{assignment}` for --set: expected FIELD=VALUE")
        })?;
        match Field::from_name(name) {
            Field::ToolOutput => event.timing = Timing::After,
            // Any name can be an input key of another tool.
            Field::Input if options.tool.is_none() => {
                if let Some(nearest_name) = Field::suggest_name(name) {
                    bail!("unknown field `{name}` in --set. The nearest is `{nearest_name}`");
                }
            }
            _ => {}
        }
        event.set_field(name, value);
    }
    Ok(event)
}

/// Returns the event that `payload` names, or else the one that its keys imply.
fn find_event_name(payload: &JsonObject) -> Result<EventName> {
    /// In the order of precedence.
    const IMPLIED_EVENTS: [(&str, &str); 6] = [
        ("error", "PostToolUseFailure"),
        ("tool_response", "PostToolUse"),
        ("prompt", "UserPromptSubmit"),
        ("agent_transcript_path", "SubagentStop"),
        ("last_assistant_message", "Stop"),
        ("stop_hook_active", "Stop"),
    ];
    let implied_event = IMPLIED_EVENTS
        .into_iter()
        .find(|(key, _)| payload.get(key).is_some());
    let implied_name = implied_event.map_or("PreToolUse", |(_, name)| name);
    let name = payload
        .get_str("hook_event_name")
        .unwrap_or(implied_name.into());
    registry::parse_event_name(&name)
        .with_context(|| format!("hookify does not evaluate `{name}` events"))
}
