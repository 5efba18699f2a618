//! Finds files near the rules that look like rules, but whose names or directories do not load.

use std::ops::ControlFlow;

use super::result::LintResult;
use crate::base::AbsolutePath;
use crate::compiler::{Key, RuleFile};
use crate::loader::{RuleDirectory, find_package_directories, find_rule_directories};
use crate::rule::{Diagnostic, DiagnosticCode, RuleScope, RuleStatus, SourceSpan};
use crate::system::{FileSystem, OsFileSystem, Project};

/// The subdirectories of `.claude` in which people put rules. The loader itself reports the files
/// below `hookify/*/`.
const SEARCHED_SUBDIRECTORIES: [&str; 4] = ["", "hookify", "hooks", "rules"];
/// The suffixes of files that were deliberately switched off, of backups and of data.
const IGNORED_SUFFIXES: [&str; 9] = [
    ".off",
    ".disabled",
    ".bak",
    ".orig",
    ".example",
    ".swp",
    "~",
    ".json",
    ".jsonl",
];
/// The words of a file's name that are not part of the rule's name.
const FILE_NAME_AFFIXES: [&str; 7] = ["hookify", "local", "md", "markdown", "txt", "yaml", "yml"];

/// Returns each such file of the user, the project and its packages, with one warning.
pub fn find_unloaded_files(project: &Project) -> Vec<LintResult> {
    let mut directories = find_rule_directories(project);
    directories.extend(find_package_directories(project));
    directories.dedup_by(|left, right| left.path == right.path);
    let mut results = Vec::new();
    for directory in &directories {
        for path in list_unloaded_paths(directory) {
            let file = RuleFile::read(directory.create_origin(path));
            if is_rule_like(&file) {
                let diagnostics = vec![diagnose_unloaded_file(&file, directory)];
                results.push(LintResult {
                    file,
                    diagnostics,
                    example_count: 0,
                });
            }
        }
    }
    results
}

fn list_unloaded_paths(directory: &RuleDirectory) -> Vec<AbsolutePath> {
    let mut paths = Vec::new();
    let mut add_entries = |parent: &AbsolutePath, required_prefix: &str| {
        OsFileSystem.list_directory(parent, &mut |name, _| {
            let path = parent.join_name(name);
            let name = path.file_name();
            if name.starts_with(required_prefix)
                && !IGNORED_SUFFIXES.iter().any(|suffix| name.ends_with(suffix))
                && directory.classify_path(&path) != Some(true)
            {
                paths.push(path);
            }
            ControlFlow::Continue(())
        });
    };
    if directory.scope == RuleScope::Steerhook {
        add_entries(&directory.path, "");
    } else {
        for name in SEARCHED_SUBDIRECTORIES {
            add_entries(&directory.path.join(name), "");
        }
    }
    if matches!(directory.scope, RuleScope::Project | RuleScope::Package)
        && let Some(parent) = directory.path.parent()
    {
        add_entries(&parent, "hookify.");
    }
    paths.sort();
    paths
}

/// Returns whether `file` has something to match on, and a key that only hookify's rules have.
/// Claude Code's own `rules/*.md` have `paths` too.
pub fn is_rule_like(file: &RuleFile) -> bool {
    let rule = &file.rule;
    (rule.get_conditions().next().is_some() || !rule.tool_patterns.is_empty())
        && [Key::Event, Key::Action, Key::Runs]
            .into_iter()
            .any(|key| file.get_entry(key).is_some())
}

/// Returns the diagnostic for `file`, with the path at which `directory` would load it.
pub fn diagnose_unloaded_file(file: &RuleFile, directory: &RuleDirectory) -> Diagnostic {
    let file_name = file.rule.origin.get_file_name().to_lowercase();
    let mut words: Vec<_> = file_name.split(['.', '-', '_']).collect();
    words.retain(|word| !word.is_empty() && !FILE_NAME_AFFIXES.contains(word));
    let name = if words.is_empty() {
        "NAME".into()
    } else {
        words.join("-")
    };
    let loaded_name = match directory.scope {
        RuleScope::Steerhook => format!("{name}.md"),
        _ => format!("hookify.{name}.local.md"),
    };
    let relative_path = file
        .rule
        .origin
        .path
        .strip_directory_prefix(&directory.path);
    let path_among_rules = match directory.scope {
        RuleScope::Steerhook => relative_path,
        _ => relative_path.and_then(|path| path.strip_prefix("hookify/")),
    };
    let is_nested = path_among_rules.is_some_and(|path| path.contains('/'));
    let code = if is_nested && file.rule.status != RuleStatus::Disabled {
        DiagnosticCode::RuleInSubdirectory
    } else {
        DiagnosticCode::UnloadedFile
    };
    Diagnostic::new(
        code,
        SourceSpan::FIRST_LINE,
        "this looks like a rule, but its name or directory keeps it from loading",
        format!("move it to {}/{loaded_name}", directory.path.file_name()),
    )
}
