//! `hookify add`: lists the library, and copies its rules to a project, a team or a user.

use std::io::ErrorKind;

use anyhow::{Context, Result, bail};
use serde_json::json;

use crate::base::{AbsolutePath, MAX_RULE_FILE_SIZE};
use crate::cli::arguments::AddOptions;
use crate::cli::exit_status::ExitStatus;
use crate::cli::output::OutputWriter;
use crate::cli::output::style::{BOLD, CYAN, DIM, GREEN, PLAIN, YELLOW, get_action_style};
use crate::cli::output::text::get_max_width;
use crate::cli::rule_selection::describe_unknown_rule;
use crate::cli::rule_writer::replace_rule_file;
use crate::compiler::library::{LIBRARY, LibraryRule, PACKS};
use crate::compiler::{Key, RuleFile};
use crate::loader;
use crate::rule::RuleOrigin;
use crate::system::{CONFIG_DIRECTORY_NAME, Project, os};

/// What happened to the file of one rule.
#[derive(Clone, Copy, PartialEq, Eq)]
enum WriteOutcome {
    Created,
    Replaced,
    /// It already has the library's text.
    Unchanged,
    /// It has another text, and `--force` was not given.
    Conflict,
}

/// Lists the library, or prints or writes the rules that `options` select. An unknown name is an
/// error before anything is written.
pub fn run_add(
    options: &AddOptions,
    project: &Project,
    output: &mut OutputWriter,
) -> Result<ExitStatus> {
    let library_rules = select_library_rules(options)?;
    if library_rules.is_empty() {
        list_library(project, output)?;
    } else if options.print {
        for library_rule in library_rules {
            output.write_verbatim(library_rule.text);
        }
    } else {
        install_rules(&library_rules, options, project, output)?;
    }
    Ok(ExitStatus::Success)
}

fn select_library_rules(options: &AddOptions) -> Result<Vec<&'static LibraryRule>> {
    let pack_names: Vec<_> = PACKS.iter().map(|pack| pack.name).collect();
    let mut names = Vec::new();
    for pack_name in &options.packs {
        if !pack_names.contains(&pack_name.as_str()) {
            bail!(
                "no pack is named `{pack_name}`. The packs are `{}`",
                pack_names.join("`, `")
            );
        }
        let members = LIBRARY.iter().filter(|rule| rule.pack == pack_name);
        names.extend(members.map(|rule| rule.name));
    }
    names.extend(options.names.iter().map(String::as_str));

    let mut selected: Vec<&LibraryRule> = Vec::new();
    for name in names {
        match LIBRARY.iter().find(|rule| rule.name == name) {
            Some(_) if selected.iter().any(|rule| rule.name == name) => {}
            Some(rule) => selected.push(rule),
            None if pack_names.contains(&name) => {
                bail!("`{name}` is a pack, not a rule: use `hookify add --pack {name}`")
            }
            None => {
                return Err(describe_unknown_rule(
                    name,
                    LIBRARY.iter().map(|rule| rule.name),
                ));
            }
        }
    }
    Ok(selected)
}

fn list_library(project: &Project, output: &mut OutputWriter) -> Result<()> {
    let name_width = get_max_width(LIBRARY.iter().map(|rule| rule.name));
    let mut json_rows = Vec::new();
    for pack in PACKS {
        if !output.is_json {
            output.write_labelled(0, CYAN, &format!("{}:", pack.name), pack.description);
        }
        for library_rule in LIBRARY.iter().filter(|rule| rule.pack == pack.name) {
            let origin =
                loader::find_rule_origin(project.directory.join(library_rule.name), project);
            let file = RuleFile::parse(library_rule.text.into(), origin);
            let (rule, description) = (&file.rule, file.get_text(Key::Description));
            if output.is_json {
                json_rows.push(json!({
                    "name": rule.name,
                    "pack": pack.name,
                    "event": rule.get_event_names().join(","),
                    "action": rule.action,
                    "description": description,
                }));
                continue;
            }
            output
                .write_spaces(2)
                .write_cell(BOLD, &rule.name, name_width);
            output.write_cell(
                get_action_style(rule.action),
                rule.action.get_name(),
                "block".len(),
            );
            output.write_wrapped(PLAIN, description.unwrap_or_default());
        }
        if !output.is_json {
            output.end_line();
        }
    }
    if output.is_json {
        return output.write_json(&json_rows);
    }
    let hint = "`hookify add --pack NAME` writes a pack to this project, and `hookify add NAME` one \
                rule. --print shows them first.";
    output.write_wrapped(DIM, hint);
    Ok(())
}

fn install_rules(
    library_rules: &[&LibraryRule],
    options: &AddOptions,
    project: &Project,
    output: &mut OutputWriter,
) -> Result<()> {
    let config_directory = if options.user {
        project
            .config_directory
            .clone()
            .context("there is no home directory: set HOME")?
    } else {
        project.directory.join(CONFIG_DIRECTORY_NAME)
    };
    let installed_rules = loader::read_rules(project);
    let working_directory = os::get_working_directory();
    let mut json_rows = Vec::new();
    let mut conflicts = Vec::new();
    for &&LibraryRule { name, text, .. } in library_rules {
        let copies: Vec<_> = installed_rules
            .iter()
            .filter(|rule| rule.name == name && rule.origin.path.starts_with(&config_directory))
            .map(|rule| &rule.origin)
            .collect();
        let path = select_path(name, &copies, &config_directory, options.team);
        let displayed_path = project.shorten_path_from(&working_directory, &path);
        let outcome = write_rule(&path, text, options.force)
            .with_context(|| format!("{displayed_path} cannot be written"))?;
        let is_written = matches!(outcome, WriteOutcome::Created | WriteOutcome::Replaced);
        json_rows.push(json!({"name": name, "file": path.as_str(), "written": is_written}));
        let label = match outcome {
            WriteOutcome::Created => "Added ",
            WriteOutcome::Replaced => "Replaced ",
            WriteOutcome::Unchanged => "Already there: ",
            WriteOutcome::Conflict => {
                conflicts.push(displayed_path);
                continue;
            }
        };
        if output.is_json {
            continue;
        }
        output
            .write(GREEN, label)
            .write_cell(BOLD, name, 0)
            .write(DIM, displayed_path)
            .end_line();
        for copy in copies.iter().filter(|copy| copy.path != path) {
            let other_path = project.shorten_path_from(&working_directory, &copy.path);
            let note = format!("{other_path} has the same name; delete it to keep only this rule");
            output.write_labelled(2, YELLOW, "note:", &note);
        }
    }
    if output.is_json {
        output.write_json(&json_rows)?;
    }
    if !conflicts.is_empty() {
        bail!(
            "already there with other content, and not changed: {}. --force replaces it with the \
             library's version",
            conflicts.join(", ")
        );
    }
    Ok(())
}

/// Returns the path of the existing copy of the rule `name`, or else that of a new one. A personal
/// copy does not stand in for a team's.
fn select_path(
    name: &str,
    copies: &[&RuleOrigin],
    config_directory: &AbsolutePath,
    is_team: bool,
) -> AbsolutePath {
    let team_directory = config_directory.join("hookify");
    match copies
        .iter()
        .find(|copy| !is_team || copy.path.starts_with(&team_directory))
    {
        Some(copy) => copy.path.clone(),
        None if is_team => team_directory.join(&format!("{name}.md")),
        None => config_directory.join(&format!("hookify.{name}.local.md")),
    }
}

fn write_rule(path: &AbsolutePath, text: &str, is_forced: bool) -> Result<WriteOutcome> {
    match os::create_file(path.as_path(), text.as_bytes()) {
        Ok(()) => return Ok(WriteOutcome::Created),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
        Err(error) => return Err(error.into()),
    }
    if os::read_text(path.as_path(), MAX_RULE_FILE_SIZE).is_ok_and(|existing| existing == text) {
        return Ok(WriteOutcome::Unchanged);
    }
    if !is_forced {
        return Ok(WriteOutcome::Conflict);
    }
    replace_rule_file(path, text.as_bytes())?;
    Ok(WriteOutcome::Replaced)
}
