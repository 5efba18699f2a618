//! A past tool call: its command, its edits and which of its invocations succeeded.

use std::cell::OnceCell;

use super::failure_summary::has_failure_summary;
use crate::base::{AbsolutePath, MAX_FILE_TEXT_SIZE};
use crate::engine::command::{AnalyzedCommand, CommandLine};
use crate::engine::path_resolution::PathResolver;
use crate::event::{CallOutcome, EventKind, Operation, RecordedCall};
use crate::shell::{Invocation, InvocationId, ShellAnalysis};

/// The programs that set up a shell. If one fails, the shell's message is a failure summary.
const SETUP_PROGRAMS: [&str; 5] = ["cd", "pushd", "export", "source", "."];
/// The most prerequisites of an invocation that are inspected.
const MAX_SETUP_COUNT: usize = 8;

/// A call that ran.
pub struct PastCall<'a> {
    call: &'a RecordedCall<'a>,
    pub outcome: CallOutcome,
    pub line: Option<CommandLine>,
    has_failure_summary: OnceCell<bool>,
}

impl<'a> PastCall<'a> {
    pub fn new(
        call: &'a RecordedCall,
        outcome: CallOutcome,
        cwd: &AbsolutePath,
        resolver: &PathResolver,
    ) -> Self {
        let line = call
            .operations
            .iter()
            .find_map(|operation| match operation {
                Operation::Shell { dialect, command } => Some(CommandLine::new(
                    &command.decode(),
                    *dialect,
                    cwd,
                    resolver,
                    true,
                )),
                _ => None,
            });
        Self {
            call,
            outcome,
            line,
            has_failure_summary: OnceCell::new(),
        }
    }

    /// Returns the edited files, each with the index of its invocation or operation. A line that
    /// failed may have edited its files first, so its edits count.
    pub fn find_edits(
        &self,
        follow_scripts: bool,
        resolver: &PathResolver,
    ) -> Vec<(usize, AbsolutePath)> {
        if let Some(line) = &self.line {
            return find_command_edits(line.select(follow_scripts, resolver), resolver);
        }
        let mut edits = Vec::new();
        for (index, operation) in self.call.operations.iter().enumerate() {
            if self.outcome == CallOutcome::Succeeded
                && let (EventKind::File, Some(path)) = (operation.get_kind(), operation.get_path())
                && !is_private_file(path, resolver)
                && !resolver.is_scratch_file(path)
            {
                edits.push((index, path.clone()));
            }
        }
        edits
    }

    /// Retains the `ids` of the invocations that succeeded. A background job that the line does not
    /// `wait` for has only been started.
    pub fn retain_successes(
        &self,
        ids: &mut Vec<InvocationId>,
        analysis: &ShellAnalysis,
        resolver: &PathResolver,
    ) {
        let mut invocations = analysis.get_invocations().iter();
        let last_wait_index = invocations.rposition(|invocation| invocation.call.program == "wait");
        ids.retain(|&id| {
            let has_ended = !analysis[id].is_background || Some(id.0) < last_wait_index;
            has_ended && self.has_succeeded(analysis, id, resolver)
        });
    }

    /// Returns whether the invocation `id` succeeded. If the line hides its exit status, the output
    /// decides.
    fn has_succeeded(
        &self,
        analysis: &ShellAnalysis,
        id: InvocationId,
        resolver: &PathResolver,
    ) -> bool {
        let invocation = &analysis[id];
        match self.outcome {
            CallOutcome::Started => false,
            _ if !invocation.is_status_hidden => self.outcome == CallOutcome::Succeeded,
            // The prerequisite may be what failed, so that the invocation never ran.
            CallOutcome::Failed if !has_certainly_run(analysis, invocation, resolver) => false,
            _ => !self.has_failure_summary.get_or_init(|| {
                let Some(output) = &self.call.tool.output else {
                    return false;
                };
                let mut persisted_texts = output
                    .persisted_path
                    .iter()
                    .flat_map(|path| resolver.file_system.read_text(path, MAX_FILE_TEXT_SIZE));
                has_failure_summary(&output.text.decode())
                    || persisted_texts.any(|text| has_failure_summary(&text))
            }),
        }
    }
}

/// Returns whether all that must have succeeded before `invocation` is in [`SETUP_PROGRAMS`], and
/// leads to a directory that exists.
fn has_certainly_run(
    analysis: &ShellAnalysis,
    invocation: &Invocation,
    resolver: &PathResolver,
) -> bool {
    let mut next_id = invocation.runs_after;
    if next_id.is_some() && !resolver.file_system.is_directory(&invocation.directory) {
        return false;
    }
    for _ in 0..MAX_SETUP_COUNT {
        let Some(id) = next_id else {
            return true;
        };
        let prerequisite = &analysis.get_prerequisites()[id.0];
        let invocations = &analysis.get_invocations()[prerequisite.invocations.clone()];
        let is_setup =
            |earlier: &Invocation| SETUP_PROGRAMS.contains(&earlier.call.program.as_str());
        // With `follow_scripts`, the commands of a sourced file come after the `source`.
        let mut outermost = invocations
            .iter()
            .filter(|earlier| earlier.parent == invocations[0].parent);
        if !outermost.all(is_setup) {
            return false;
        }
        next_id = prerequisite.previous;
    }
    false
}

/// Returns the files that `command` edits, each with the index of its invocation.
pub fn find_command_edits(
    command: &AnalyzedCommand,
    resolver: &PathResolver,
) -> Vec<(usize, AbsolutePath)> {
    let subjects = command.get_subjects(EventKind::File, resolver).iter();
    subjects
        .filter_map(|subject| Some((subject.get_invocation()?.0, subject.path.clone()?)))
        .filter(|(_, path)| !is_private_file(path, resolver))
        .collect()
}

fn is_private_file(path: &AbsolutePath, resolver: &PathResolver) -> bool {
    let directories = &resolver.project.private_directories;
    directories
        .iter()
        .any(|directory| path.starts_with(directory))
}

/// Returns a call as the `transcript` field has it. The first line is JSON, which rules for the
/// Python plugin search for.
pub fn format_call(call: &RecordedCall) -> String {
    let tool = &call.tool;
    let (json, strings) = match tool.raw_input {
        Some(input) => (input.as_raw(), input.join_strings()),
        None => ("{}", String::new()),
    };
    let name = &tool.name;
    let output = tool
        .output
        .as_ref()
        .map(|output| output.text.decode())
        .unwrap_or_default();
    format!("{{\"type\":\"tool_use\",\"name\":\"{name}\",\"input\":{json}}}\n{strings}\n{output}")
}
