//! Resolves the paths and names on a command line to rules.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};

use super::output::{DiagnosticReport, OutputWriter};
use crate::base::MAX_RULE_FILE_SIZE;
use crate::compiler::RuleFile;
use crate::lint::lint_rule_file;
use crate::loader;
use crate::rule::{Rule, RuleStatus, find_nearest_name};
use crate::system::{Project, os};

/// The operand that represents standard input.
const STANDARD_INPUT: &str = "-";

/// Reads at most `max_size` bytes from the file at `path`, or for `-` from standard input.
pub fn read_input(path: &Path, max_size: u64) -> Result<String> {
    if path != STANDARD_INPUT {
        let text = os::read_text(path, max_size);
        return text.with_context(|| format!("{} cannot be read", path.display()));
    }
    let mut bytes = Vec::new();
    let mut input = io::stdin().take(max_size + 1);
    input
        .read_to_end(&mut bytes)
        .context("standard input cannot be read")?;
    if bytes.len() as u64 > max_size {
        bail!("standard input exceeds the limit of {} MiB", max_size >> 20);
    }
    Ok(os::decode_text(&bytes))
}

/// Compiles the rule file at `path`, or for `-` a rule named `draft` from standard input.
pub fn read_rule_file(path: &Path, project: &Project) -> Result<RuleFile> {
    if path != STANDARD_INPUT {
        let origin = loader::find_rule_origin(os::resolve_path(path), project);
        return Ok(RuleFile::read(origin));
    }
    let origin = loader::find_rule_origin(project.directory.join("draft"), project);
    Ok(RuleFile::parse(
        read_input(path, MAX_RULE_FILE_SIZE)?,
        origin,
    ))
}

/// Returns the rules that the values of `--rule` name, enabled, or without any all of the project's.
///
/// If a named rule is invalid, it writes the diagnostics to `output` and returns `None`.
pub fn select_rules(
    operands: &[PathBuf],
    project: &Project,
    output: &mut OutputWriter,
) -> Result<Option<Vec<Rule>>> {
    if operands.is_empty() {
        return Ok(Some(loader::read_rules(project)));
    }
    let installed_files = loader::read_rule_files(project);
    let mut files = Vec::new();
    for operand in operands {
        if operand == STANDARD_INPUT || operand.is_file() || operand.components().count() > 1 {
            files.push(read_rule_file(operand, project)?);
            continue;
        }
        for file in find_named_rules(operand, &installed_files)? {
            files.push(RuleFile::read(file.rule.origin.clone()));
        }
    }
    let mut rules: Vec<Rule> = Vec::new();
    let mut invalid_results = Vec::new();
    for file in files {
        if file.rule.has_error() {
            invalid_results.push(lint_rule_file(file, project));
        } else if rules.iter().all(|rule| rule.id != file.rule.id) {
            rules.push(Rule {
                status: RuleStatus::Enabled,
                ..file.into_rule()
            });
        }
    }
    if !invalid_results.is_empty() {
        DiagnosticReport::new(&invalid_results).write(project, output)?;
        return Ok(None);
    }
    Ok(Some(rules))
}

/// Returns the `files` whose rule is named `operand`, or else those that have it as their file name
/// or path. The result is never empty.
pub fn find_named_rules<'a>(operand: &Path, files: &'a [RuleFile]) -> Result<Vec<&'a RuleFile>> {
    let name = operand.to_string_lossy();
    let mut matches: Vec<_> = files.iter().filter(|file| file.rule.name == name).collect();
    if matches.is_empty() {
        let path = os::resolve_path(operand);
        let is_match =
            |file: &&RuleFile| file.rule.has_name(&name) || file.rule.origin.path == path;
        matches.extend(files.iter().filter(is_match));
    }
    if matches.is_empty() {
        let known_names = files.iter().map(|file| file.rule.name.as_str());
        return Err(describe_unknown_rule(&name, known_names));
    }
    Ok(matches)
}

/// Returns the error for a rule `name` that is not among `known_names`.
pub fn describe_unknown_rule<'a>(
    name: &str,
    known_names: impl Iterator<Item = &'a str> + Clone,
) -> anyhow::Error {
    let longer_name = known_names
        .clone()
        .find(|known| name.len() > 2 && known.contains(name));
    match longer_name.or_else(|| Some(find_nearest_name(name, known_names)?.0)) {
        Some(nearest_name) => anyhow!("no rule is named `{name}`. The nearest is `{nearest_name}`"),
        None => anyhow!("no rule is named `{name}`: there are no rules here"),
    }
}
