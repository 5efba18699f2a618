//! `hookify enable` and `hookify disable`, which change the `enabled` key and no other byte.

use std::path::Path;

use anyhow::{Context, Result, bail};
use serde_json::json;

use crate::base::MAX_RULE_FILE_SIZE;
use crate::cli::arguments::RuleNames;
use crate::cli::exit_status::ExitStatus;
use crate::cli::output::OutputWriter;
use crate::cli::output::style::{BOLD, DIM, GREEN, PLAIN, YELLOW};
use crate::cli::rule_selection::find_named_rules;
use crate::cli::rule_writer::replace_rule_file;
use crate::compiler::{RuleFile, set_enabled};
use crate::loader;
use crate::rule::{Rule, RuleOrigin, RuleStatus};
use crate::system::{Project, os};

/// Enables or disables the rules in `operands`. An unknown or ambiguous name is an error before any
/// file is changed.
pub fn set_rules_enabled(
    operands: &RuleNames,
    is_enabled: bool,
    project: &Project,
    output: &mut OutputWriter,
) -> Result<ExitStatus> {
    let files = loader::read_rule_files(project);
    let mut rules = Vec::new();
    for name in &operands.names {
        rules.push(select_rule(name, is_enabled, &files, project)?);
    }
    let (state_style, state) = if is_enabled {
        (GREEN, "on")
    } else {
        (YELLOW, "off")
    };
    let mut json_rows = Vec::new();
    for rule in rules {
        let displayed_path = format_path(rule, project);
        let is_changed = (rule.status == RuleStatus::Disabled) == is_enabled;
        if is_changed {
            rewrite_file(&rule.origin, is_enabled)
                .with_context(|| format!("{displayed_path} was not changed"))?;
        }
        if output.is_json {
            json_rows.push(json!({
                "name": rule.name,
                "file": rule.origin.path.as_str(),
                "enabled": is_enabled,
                "changed": is_changed,
            }));
            continue;
        }
        output.write(BOLD, &rule.name);
        output.write(
            PLAIN,
            if is_changed {
                " is now "
            } else {
                " is already "
            },
        );
        output
            .write_cell(state_style, state, 0)
            .write(DIM, displayed_path)
            .end_line();
        if is_enabled && RuleFile::read(rule.origin.clone()).rule.status == RuleStatus::Invalid {
            let note = "It is invalid, so it will not fire. `hookify check` says why.";
            output.write_paragraph(2, YELLOW, note);
        }
    }
    if output.is_json {
        output.write_json(&json_rows)?;
    }
    Ok(ExitStatus::Success)
}

/// Of the rules that `name` selects, returns the one whose state would change, or else the last.
fn select_rule<'a>(
    name: &Path,
    is_enabled: bool,
    files: &'a [RuleFile],
    project: &Project,
) -> Result<&'a Rule> {
    let named_files = find_named_rules(name, files)?;
    let would_change = |rule: &&Rule| match rule.status {
        RuleStatus::Disabled => is_enabled,
        RuleStatus::Enabled | RuleStatus::Invalid => !is_enabled,
        RuleStatus::Overridden(_) => false,
    };
    let candidates: Vec<_> = named_files
        .iter()
        .map(|file| &file.rule)
        .filter(would_change)
        .collect();
    match candidates[..] {
        [] => Ok(&named_files[named_files.len() - 1].rule),
        [rule] => Ok(rule),
        _ => {
            let paths: Vec<_> = candidates
                .iter()
                .map(|rule| format_path(rule, project))
                .collect();
            bail!(
                "several rules are named `{}`, so give the file instead: {}",
                name.display(),
                paths.join(" or ")
            )
        }
    }
}

fn format_path(rule: &Rule, project: &Project) -> String {
    project.shorten_path_from(&os::get_working_directory(), &rule.origin.path)
}

fn rewrite_file(origin: &RuleOrigin, is_enabled: bool) -> Result<()> {
    let bytes = os::read_bytes(origin.path.as_path(), MAX_RULE_FILE_SIZE)?;
    let Some(bytes) = set_enabled(&bytes, origin, is_enabled) else {
        bail!("set `enabled: {is_enabled}` in its frontmatter with an editor");
    };
    Ok(replace_rule_file(&origin.path, &bytes)?)
}
