//! `hookify check`: selects the rule files to lint, and derives the exit code.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;

use crate::cli::arguments::CheckOptions;
use crate::cli::exit_status::ExitStatus;
use crate::cli::output::{DiagnosticReport, OutputWriter};
use crate::cli::rule_selection::read_rule_file;
use crate::lint::{LintResult, find_unloaded_files, lint_requested_file, lint_rule_file};
use crate::loader;
use crate::system::{Project, os};

/// Lints the paths in `options`, or every rule of the user, the project and its packages.
pub fn run_check(
    options: &CheckOptions,
    project: &Project,
    output: &mut OutputWriter,
) -> Result<ExitStatus> {
    let mut results = Vec::new();
    if options.paths.is_empty() {
        let files = loader::read_rule_files(project);
        results.extend(files.into_iter().map(|file| lint_rule_file(file, project)));
        results.extend(find_unloaded_files(project));
    }
    let mut paths_without_rule = Vec::new();
    for path in &options.paths {
        let path_results = if path.is_dir() {
            lint_directory(path, project)?
        } else {
            Vec::from_iter(lint_requested_file(read_rule_file(path, project)?, project))
        };
        if path_results.is_empty() {
            paths_without_rule.push(os::resolve_path(path));
        }
        results.extend(path_results);
    }
    if !results.is_empty() {
        // The shell expands `.claude/hookify/*.md` to the directory's README too.
        paths_without_rule.retain(|path| !path.file_name().eq_ignore_ascii_case("README.md"));
    }
    let mut seen_paths = HashSet::new();
    results.retain(|result| seen_paths.insert(result.file.rule.origin.path.clone()));

    let mut report = DiagnosticReport::new(&results);
    for path in &paths_without_rule {
        report.add_path_without_rule(path);
    }
    if options.upgrade {
        report.add_migration_notes();
    }
    report.write(project, output)?;
    let mut fault_count = report.count_errors();
    if options.strict {
        fault_count += report.count_warnings();
    }
    Ok(ExitStatus::from_fault_count(fault_count))
}

/// Lints the project's rule files anywhere below `path`, and the other Markdown files directly in it.
fn lint_directory(path: &Path, project: &Project) -> Result<Vec<LintResult>> {
    let directory = os::resolve_path(path);
    let mut results = Vec::new();
    for file in loader::read_rule_files(project) {
        if file.rule.origin.path.starts_with(&directory) {
            results.push(lint_rule_file(file, project));
        }
    }
    let linted_paths: HashSet<_> = results
        .iter()
        .map(|result| result.file.rule.origin.path.clone())
        .collect();
    for file_path in os::list_files(path, "md") {
        if linted_paths.contains(&os::resolve_path(&file_path)) {
            continue;
        }
        let file = read_rule_file(&file_path, project)?;
        if !file.is_plain_page() {
            results.push(lint_rule_file(file, project));
        }
    }
    let unloaded_files = find_unloaded_files(project).into_iter();
    results.extend(
        unloaded_files.filter(|result| result.file.rule.origin.path.starts_with(&directory)),
    );
    Ok(results)
}
