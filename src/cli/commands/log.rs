//! `hookify log`: the latest entries of the audit log.

use anyhow::Result;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::json;

use crate::base::AbsolutePath;
use crate::cli::arguments::LogOptions;
use crate::cli::exit_status::ExitStatus;
use crate::cli::output::OutputWriter;
use crate::cli::output::style::{BOLD, DIM, PLAIN, get_action_style};
use crate::cli::output::text::get_max_width;
use crate::cli::worktrees::Worktrees;
use crate::state::audit_log::{self, LogEntry};
use crate::system::Project;

/// Writes the latest entries that pass the filters in `options`, oldest first.
pub fn run_log(
    options: &LogOptions,
    project: &Project,
    output: &mut OutputWriter,
) -> Result<ExitStatus> {
    let mut entries = audit_log::read_entries();
    let is_log_empty = entries.is_empty();
    if !options.rule_names.is_empty() {
        entries.retain(|entry| options.rule_names.contains(&entry.rule));
    }
    if options.project {
        let worktrees = Worktrees::new(project);
        entries.retain(|entry| {
            worktrees
                .find_root(&AbsolutePath::from_text(&entry.project))
                .is_some()
        });
    }
    let entries = &entries[entries.len().saturating_sub(options.limit)..];
    if output.is_json {
        write_json(entries, output)?;
    } else if is_log_empty {
        output.write_wrapped(PLAIN, "No rule has fired yet.");
    } else if entries.is_empty() {
        output.write_wrapped(PLAIN, "No entry of the log matches.");
    } else {
        write_table(entries, project, output);
    }
    Ok(ExitStatus::Success)
}

fn get_timestamp(entry: &LogEntry) -> Timestamp {
    Timestamp::from_second(entry.time.cast_signed()).unwrap_or_default()
}

fn write_json(entries: &[LogEntry], output: &mut OutputWriter) -> Result<()> {
    let mut rows = Vec::new();
    for entry in entries {
        rows.push(json!({
            "time": get_timestamp(entry).to_string(),
            "rule": entry.rule,
            "action": entry.action,
            "tool": entry.tool,
            "project": entry.project,
            "file": entry.file,
        }));
    }
    output.write_json(&rows)
}

fn write_table(entries: &[LogEntry], project: &Project, output: &mut OutputWriter) {
    let rule_width = get_max_width(entries.iter().map(|entry| &entry.rule));
    let tool_width = get_max_width(entries.iter().map(|entry| &entry.tool));
    let time_zone = TimeZone::system();
    for entry in entries {
        let time = time_zone
            .to_datetime(get_timestamp(entry))
            .strftime("%F %T");
        let directory = project.abbreviate_home(&AbsolutePath::from_text(&entry.project));
        output
            .write_cell(DIM, &time.to_string(), 0)
            .write_cell(BOLD, &entry.rule, rule_width)
            .write_cell(
                get_action_style(entry.action),
                entry.action.get_name(),
                "block".len(),
            )
            .write_cell(PLAIN, &entry.tool, tool_width)
            .write(DIM, directory)
            .end_line();
    }
}
