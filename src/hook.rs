//! The hook: it reads an event, loads and evaluates the rules, and writes the response. Every
//! failure is converted to the host's terms here.

use std::cell::Cell;
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::OnceLock;
use std::{env, mem};

use anyhow::Result;

use crate::base::{AbsolutePath, escape_control_characters};
use crate::engine::{Evaluation, EvaluationContext, HistorySource, evaluate_event};
use crate::event::{Decision, Event, Message, Operation, Phase, Response, TranscriptSource};
use crate::host::{self, EventName, HostAdapter, registry};
use crate::json::JsonObject;
use crate::lint::lint_written_files;
use crate::loader::{RuleFlags, RuleHeader, RuleResolver};
use crate::policy::{self, DiagnosticSelector, PolicyInput, WrittenFile};
use crate::protection::{RetainedRules, ThreatDetector, affects_all_packages, track_rule_changes};
use crate::state::SessionState;
use crate::state::audit_log::{self, LogEntry};
use crate::system::{OsFileSystem, Project};

/// The length of the longest tool name in the log, in bytes.
const MAX_LOGGED_LABEL_LENGTH: usize = 200;
/// The variable in which the launcher passes a notice for the user.
const LAUNCHER_NOTICE_VARIABLE: &str = "HOOKIFY_BUILT";

/// The host of this process, once the payload has identified it.
type DetectedAdapter = Cell<Option<&'static dyn HostAdapter>>;

/// Handles the event `name` from standard input. Returns the exit code, which is never 2: a host
/// would read that as a decision.
pub fn run_hook(name: EventName) -> u8 {
    let detected_adapter = DetectedAdapter::default();
    let get_adapter = || {
        let detect_without_payload = || registry::detect_adapter(name, &JsonObject::default());
        detected_adapter
            .get()
            .unwrap_or_else(detect_without_payload)
    };
    let output = match run_with_panic_handler(|| handle_payload(name, &detected_adapter)) {
        Ok(Ok(output)) => output,
        Ok(Err(error)) if get_adapter().displays_hook_errors() => return print_error(&error),
        Ok(Err(error)) => {
            let cause = format!("hookify checked no rule: {error:#}.");
            let response = build_failure_response(cause, name.phase, false);
            get_adapter().serialize_response(name, &response)
        }
        Err(location) => {
            let cause = format!(
                "hookify crashed at {location}, so no rule was checked. Please report this."
            );
            let can_ask = get_adapter().get_capabilities(name.phase).can_ask;
            let response = build_failure_response(cause, name.phase, can_ask);
            get_adapter().serialize_response(name, &response)
        }
    };
    if let Some(output) = output
        && let Err(error) = io::stdout().write_all((output + "\n").as_bytes())
    {
        return print_error(&error.into());
    }
    0
}

/// Returns the hook's standard output.
fn handle_payload(name: EventName, detected_adapter: &DetectedAdapter) -> Result<Option<String>> {
    let buffer = host::read_payload(io::stdin().lock())?;
    let text = buffer.decode();
    let payload = host::parse_payload(&text)?;
    let adapter = registry::detect_adapter(name, &payload);
    detected_adapter.set(Some(adapter));
    let mut event = adapter.parse_event(name, &payload)?;

    let directory = adapter.get_project_directory(&event);
    let project = Project::new(&OsFileSystem, directory, registry::get_host_directories());
    restore_native_paths(&mut event, &project.directory);
    if event.phase == Phase::SessionStart {
        adapter.start_session(&project);
    }
    let transcript = adapter.open_transcript(&event);
    let output = handle_event(name, adapter, &event, &project, transcript.as_deref());
    Ok(output)
}

/// JSON cannot carry a name that is not valid Unicode, so the paths of `event` take such names from
/// `project_directory`, which comes from the environment.
fn restore_native_paths(event: &mut Event, project_directory: &AbsolutePath) {
    if project_directory.as_path().to_str().is_some() {
        return;
    }
    let paths = event
        .operations
        .iter_mut()
        .filter_map(|operation| match operation {
            Operation::WriteFile(edit) => edit.path.as_mut(),
            Operation::DeleteFile { path, .. } => Some(path),
            Operation::ReadFile(read) => read.path.as_mut(),
            _ => None,
        });
    for path in paths.chain([&mut event.cwd]) {
        *path = project_directory.join(path.as_str());
    }
}

fn handle_event(
    name: EventName,
    adapter: &dyn HostAdapter,
    event: &Event,
    project: &Project,
    transcript: Option<&dyn TranscriptSource>,
) -> Option<String> {
    let history = transcript.map_or(HistorySource::None, HistorySource::Transcript);
    let context = EvaluationContext::new(event, project, &OsFileSystem).with_history(history);
    let capabilities = adapter.get_capabilities(event.phase);
    let mut state = SessionState::open(event.session.session_id.as_deref());

    // Find the rule sets, and retain the rules that a call has removed from them.
    let mut resolver = RuleResolver::open(&context, affects_all_packages, &mut state);
    let rule_sets = resolver.get_rule_sets_mut();
    let rule_changes = track_rule_changes(rule_sets, event, transcript, &mut state);

    // Decode only the rules that can affect the response.
    let digests = resolver.get_diagnostics_digests();
    let diagnostics = DiagnosticSelector::new(event, capabilities, &digests, state.get_record());
    let detector = ThreatDetector::new(&context);
    let rules = resolver.take_rules(&|header: &RuleHeader| {
        diagnostics.needs_rule(header.flags)
            || detector.needs_rule(header.flags)
            || header.flags.contains(RuleFlags::ENABLED) && context.may_match(&header.summary)
    });
    let retained_rules = RetainedRules::compile(state.get_record(), &rules);

    // Evaluate them.
    let mut active_rules: Vec<_> = rules.iter().chain(retained_rules.get_rules()).collect();
    active_rules.retain(|rule| resolver.is_applicable(rule) && !policy::is_stop_deferred(event));
    let evaluation = evaluate_event(&active_rules, &context);
    let lint_results = lint_written_files(&context);
    let written_files = Vec::from_iter(lint_results.iter().map(|result| WrittenFile {
        rule: &result.file.rule,
        diagnostics: &result.diagnostics,
    }));

    // Respond.
    let input = PolicyInput {
        threats: detector.find_threats(&rules, !retained_rules.get_rules().is_empty()),
        is_denial_displayed: adapter.displays_denial_reason(event, project),
        retained_rules: Some(&retained_rules),
        rule_changes: &rule_changes,
        rules: &rules,
        diagnostics_digests: &digests,
        written_files: &written_files,
        ..PolicyInput::new(&context, &evaluation, capabilities)
    };
    let mut response = policy::build_response(&input, &mut state).response;
    if let Ok(notice) = env::var(LAUNCHER_NOTICE_VARIABLE) {
        response.user_messages.push(Message::from_hookify(notice));
    }
    log_matches(&evaluation, event, project);
    let output = adapter.serialize_response(name, &response);

    // The process exits now, which releases memory and files faster than `drop` does.
    mem::forget((response, input));
    mem::forget(detector);
    mem::forget((context, state, resolver));
    mem::forget(evaluation);
    mem::forget(rules);
    output
}

/// A log that cannot be written changes no response.
fn log_matches(evaluation: &Evaluation, event: &Event, project: &Project) {
    let label = event.get_label();
    let label = &label[..label.floor_char_boundary(MAX_LOGGED_LABEL_LENGTH)];
    let mut entries = Vec::new();
    for rule in evaluation
        .matched_rules
        .iter()
        .map(|rule_match| rule_match.rule)
    {
        entries.push(LogEntry {
            time: audit_log::get_current_time(),
            rule: rule.name.clone(),
            action: rule.get_action(event),
            tool: label.into(),
            project: project.directory.to_string(),
            file: rule.origin.path.to_string(),
        });
    }
    let _ = audit_log::append_entries(&entries);
}

/// Returns the result of `run`, or the source location of its panic. The panic's message is
/// dropped, because it may quote the payload.
fn run_with_panic_handler<T>(run: impl FnOnce() -> T) -> Result<T, &'static str> {
    static LOCATION: OnceLock<String> = OnceLock::new();
    panic::set_hook(Box::new(|info| {
        let _ = LOCATION.set(info.location().map(ToString::to_string).unwrap_or_default());
    }));
    let result = panic::catch_unwind(AssertUnwindSafe(run));
    result.map_err(|_| LOCATION.get().map_or("", String::as_str))
}

/// Returns the response for an event on which no rule was checked. A call does not run unchecked.
fn build_failure_response(cause: String, phase: Phase, can_ask: bool) -> Response<'static> {
    let message = Message::from_hookify(cause);
    let mut response = Response::default();
    if phase == Phase::BeforeCall {
        response.reason.push(message.clone());
        response.decision = Some(if can_ask {
            Decision::Ask
        } else {
            Decision::Block
        });
    }
    if response.decision != Some(Decision::Ask) {
        response.user_messages.push(message);
    }
    response
}

fn print_error(error: &anyhow::Error) -> u8 {
    let message = format!("{error:#}");
    let _ = writeln!(
        io::stderr(),
        "hookify: {}",
        escape_control_characters(&message)
    );
    1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn panic_is_reported_by_location_only() {
        let result: Result<(), _> = run_with_panic_handler(|| panic!("a secret"));
        drop(panic::take_hook());
        let location = result.unwrap_err();
        assert!(
            location.starts_with("src") && !location.contains("secret"),
            "{location}"
        );
    }

    #[test]
    fn failure_stops_a_call_and_is_reported_elsewhere() {
        for (phase, can_ask, expected_decision) in [
            (Phase::BeforeCall, true, Some(Decision::Ask)),
            (Phase::BeforeCall, false, Some(Decision::Block)),
            (Phase::Stop, true, None),
        ] {
            let response = build_failure_response("cause".into(), phase, can_ask);
            assert_eq!(response.decision, expected_decision);
            assert_eq!(response.reason.is_empty(), expected_decision.is_none());
            assert_eq!(
                response.user_messages.is_empty(),
                expected_decision == Some(Decision::Ask)
            );
        }
    }
}
