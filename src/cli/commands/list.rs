//! `hookify list`: every rule, and how often it has fired.

use std::collections::HashMap;

use anyhow::Result;
use serde::{Serialize, Serializer};

use crate::base::AbsolutePath;
use crate::cli::exit_status::ExitStatus;
use crate::cli::output::OutputWriter;
use crate::cli::output::style::{BOLD, DIM, GREEN, PLAIN, RED, YELLOW, get_action_style};
use crate::cli::output::text::{format_count, get_max_width};
use crate::cli::worktrees::Worktrees;
use crate::lint::find_unloaded_files;
use crate::loader;
use crate::rule::{Action, Rule, RuleStatus};
use crate::state::audit_log;
use crate::system::Project;

/// The width of the name column at most. A longer name shifts only its own row.
const MAX_NAME_WIDTH: usize = 36;

/// The names of the rule states, in the order of the totals.
const STATE_NAMES: [&str; 4] = ["on", "off", "silenced", "broken"];

/// One item of `list --json`.
#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    #[serde(serialize_with = "serialize_status")]
    status: &'a RuleStatus,
    #[serde(rename = "enabled")]
    is_enabled: bool,
    event: String,
    action: Action,
    scope: &'static str,
    message: &'a str,
    #[serde(rename = "file")]
    path: &'a str,
    #[serde(rename = "fired")]
    match_count: usize,
    #[serde(rename = "silenced_by")]
    overriding_path: Option<&'a str>,
    problems: Vec<String>,
}

/// Lists the rules of the user, the project and its packages.
pub fn run_list(project: &Project, output: &mut OutputWriter) -> Result<ExitStatus> {
    let rules = loader::read_rules(project);
    // A rule file has a copy in each worktree, and the log names the copy that matched.
    let worktrees = Worktrees::new(project);
    let mut match_counts: HashMap<AbsolutePath, usize> = HashMap::new();
    for entry in audit_log::read_entries() {
        let path = worktrees.map_to_current(&AbsolutePath::from_text(&entry.file));
        *match_counts.entry(path).or_default() += 1;
    }
    let mut rows = Vec::new();
    for rule in &rules {
        let match_count = match_counts.get(&worktrees.map_to_current(&rule.origin.path));
        rows.push(Row::new(rule, match_count.copied().unwrap_or(0), project));
    }
    if output.is_json {
        output.write_json(&rows)?;
        return Ok(ExitStatus::Success);
    }
    if rows.is_empty() {
        output.write_wrapped(PLAIN, &format!("No rules apply in {}.", project.directory));
        let hint = "`hookify add --pack safety` installs the rules that suit any project. `hookify add` \
                    lists the others, and /hookify in Claude Code writes one with you.";
        output.write_wrapped(PLAIN, hint);
    } else {
        write_table(&rows, project, output);
        write_totals(&rows, output);
    }
    for result in find_unloaded_files(project) {
        let path = project.shorten_path(&result.file.rule.origin.path);
        output.write_labelled(
            0,
            YELLOW,
            "Not loaded:",
            &format!("{path}; `hookify check` says why"),
        );
    }
    Ok(ExitStatus::Success)
}

impl<'a> Row<'a> {
    fn new(rule: &'a Rule, match_count: usize, project: &Project) -> Self {
        let is_enabled = rule.status != RuleStatus::Disabled;
        let mut problems = Vec::new();
        if is_enabled {
            let path = project.shorten_path(&rule.origin.path);
            problems.extend(
                rule.diagnostics
                    .iter()
                    .map(|diagnostic| diagnostic.format_summary(&path)),
            );
        }
        Self {
            name: &rule.name,
            status: &rule.status,
            is_enabled,
            event: rule.get_event_names().join(","),
            action: rule.action,
            scope: rule.origin.scope.get_name(),
            message: rule.get_headline(),
            path: rule.origin.path.as_str(),
            match_count,
            overriding_path: match &rule.status {
                RuleStatus::Overridden(path) => Some(path.as_str()),
                _ => None,
            },
            problems,
        }
    }
}

fn get_state_name(status: &RuleStatus) -> &'static str {
    match status {
        RuleStatus::Enabled => "on",
        RuleStatus::Disabled => "off",
        RuleStatus::Overridden(_) => "silenced",
        RuleStatus::Invalid => "broken",
    }
}

fn serialize_status<S: Serializer>(status: &RuleStatus, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(get_state_name(status))
}

fn write_table(rows: &[Row], project: &Project, output: &mut OutputWriter) {
    let shorten_path = |path| project.shorten_path(&AbsolutePath::from_text(path));
    let name_width =
        get_max_width(rows.iter().map(|row| row.name).chain(["RULE"])).min(MAX_NAME_WIDTH);
    let state_width = get_max_width(
        rows.iter()
            .map(|row| get_state_name(row.status))
            .chain(["STATE"]),
    );
    let event_width = get_max_width(rows.iter().map(|row| row.event.as_str()).chain(["EVENT"]));
    output
        .write_cell(DIM, "RULE", name_width)
        .write_cell(DIM, "STATE", state_width)
        .write_cell(DIM, "EVENT", event_width)
        .write(DIM, "ACTION  SCOPE    FIRED")
        .end_line();
    for row in rows {
        let (name_style, state_style, action_style) = match row.status {
            RuleStatus::Enabled => (BOLD, GREEN, get_action_style(row.action)),
            RuleStatus::Invalid => (BOLD, RED, DIM),
            RuleStatus::Disabled | RuleStatus::Overridden(_) => (DIM, YELLOW, DIM),
        };
        output
            .write_cell(name_style, row.name, name_width)
            .write_cell(state_style, get_state_name(row.status), state_width)
            .write_cell(PLAIN, &row.event, event_width)
            .write_cell(action_style, row.action.get_name(), "ACTION".len())
            .write_cell(PLAIN, row.scope, "project".len())
            .write(PLAIN, row.match_count.to_string())
            .end_line();
        if !row.message.is_empty() {
            output.write_spaces(2).write_truncated(PLAIN, row.message);
        }
        output
            .write_spaces(2)
            .write(DIM, shorten_path(row.path))
            .end_line();
        if let Some(path) = row.overriding_path {
            output.write_labelled(2, YELLOW, "silenced by", &shorten_path(path));
        }
        for problem in &row.problems {
            output.write_labelled(2, RED, "!", problem);
        }
    }
}

fn write_totals(rows: &[Row], output: &mut OutputWriter) {
    let mut totals = Vec::new();
    for state_name in STATE_NAMES {
        let count = rows
            .iter()
            .filter(|row| get_state_name(row.status) == state_name)
            .count();
        if count > 0 {
            totals.push(format!("{count} {state_name}"));
        }
    }
    let summary = format!(
        "{}: {}",
        format_count(rows.len(), "rule"),
        totals.join(", ")
    );
    output.end_line().write(PLAIN, summary).end_line();
}
