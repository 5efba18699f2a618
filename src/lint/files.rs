//! Checks files that are given by path, and so may not be among the loaded rules.

use super::result::{LintResult, lint_rule_file};
use super::unloaded_files::{diagnose_unloaded_file, is_rule_like};
use crate::compiler::RuleFile;
use crate::engine::EvaluationContext;
use crate::event::Phase;
use crate::loader::{RuleDirectory, has_markdown_extension, locate_rule_path};
use crate::system::Project;

/// Checks a `file` that the user named. Returns `None` for a plain page in a rule directory.
pub fn lint_requested_file(file: RuleFile, project: &Project) -> Option<LintResult> {
    match locate_rule_path(&file.rule.origin.path, project) {
        Some((directory, is_loaded)) if is_loaded || is_rule_like(&file) => {
            lint_located_file(file, &directory, is_loaded, project)
        }
        _ => Some(lint_rule_file(file, project)),
    }
}

/// Checks the rule files that the event's call has just written. Any other event has none.
pub fn lint_written_files(context: &EvaluationContext) -> Vec<LintResult> {
    let (event, project) = (context.event, context.project);
    let raw_input = event.tool.as_ref().and_then(|tool| tool.raw_input);
    let may_name_markdown = |input: &str| input.contains(".md") || input.contains(".MD");
    if event.phase != Phase::AfterSuccess
        || !raw_input.is_some_and(|input| may_name_markdown(input.as_raw()))
    {
        return Vec::new();
    }
    let mut paths = Vec::new();
    for file in context.get_changed_files().files {
        if has_markdown_extension(file.path.file_name()) {
            paths.push(file.path.clone());
        }
    }
    paths.sort();
    paths.dedup();
    let mut results = Vec::new();
    for path in paths {
        if let Some((directory, is_loaded)) = locate_rule_path(&path, project)
            && path.as_path().exists()
        {
            let file = RuleFile::read(directory.create_origin(path));
            results.extend(lint_located_file(file, &directory, is_loaded, project));
        }
    }
    results
}

/// Checks a `file` among the rules of `directory`, unless it is not meant as a rule.
fn lint_located_file(
    file: RuleFile,
    directory: &RuleDirectory,
    is_loaded: bool,
    project: &Project,
) -> Option<LintResult> {
    if file.is_plain_page() || !is_loaded && !is_rule_like(&file) {
        return None;
    }
    let mut result = lint_rule_file(file, project);
    if !is_loaded {
        result
            .diagnostics
            .insert(0, diagnose_unloaded_file(&result.file, directory));
    }
    Some(result)
}
