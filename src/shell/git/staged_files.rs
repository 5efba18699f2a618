//! The files that a `git commit` would contain, after the earlier commands of its line.

use std::collections::BTreeSet;
use std::ffi::OsStr;

use super::branch_change::is_in_created_tree;
use super::invocation::{find_repository, get_git_subcommand, is_commit};
use super::pathspec::get_relative_path;
use super::working_tree::{WorkingTreeState, is_tracked};
use crate::base::{AbsolutePath, Deadline, EvaluationError, iter_relative_ancestors};
use crate::shell::analysis::{InvocationId, ShellAnalysis};
use crate::shell::file_access::{AccessKind, AccessLookup, FileAccess};
use crate::system::{
    FileChange, FileStatus, FileSystem, Repository, StatusCache, StatusEntry, StatusReport,
};

/// The files at a repository's root that hold its ignore patterns.
const IGNORE_FILES: [&str; 2] = [".gitignore", ".git/info/exclude"];

/// What a line does to the working tree before it stages files. The paths are relative to the root.
#[derive(Default)]
struct EarlierChanges {
    written_paths: BTreeSet<String>,
    deleted_paths: BTreeSet<String>,
    /// The lines that it writes to [`IGNORE_FILES`].
    ignore_patterns: Vec<String>,
}

/// Returns the files that the invocation `id` adds or changes if it is a `git commit` in an
/// existing repository, in sorted order. A file that the commit deletes is not among them.
pub fn get_staged_files(
    analysis: &ShellAnalysis,
    id: InvocationId,
    file_system: &dyn FileSystem,
    get_accesses: AccessLookup,
    cache: &StatusCache,
    deadline: Deadline,
) -> Result<Option<Vec<AbsolutePath>>, EvaluationError> {
    let invocation = &analysis[id];
    if !is_commit(invocation)
        || !invocation.kind.is_local()
        || is_in_created_tree(analysis, id, file_system)
    {
        return Ok(None);
    }
    let Some(repository) = find_repository(file_system, invocation) else {
        return Ok(None);
    };
    let report = cache.get_report(file_system, &repository, &[""], deadline)?;
    let mut entries = report.get_entries().to_vec();
    let changes = find_earlier_changes(analysis, id, file_system, get_accesses, &repository)?;
    apply_deletes(&mut entries, &changes.deleted_paths);
    apply_ignore_patterns(
        &mut entries,
        &changes.ignore_patterns,
        file_system,
        &repository,
        deadline,
    )?;
    entries.extend(predict_entries(
        file_system,
        &repository,
        &report,
        changes.written_paths,
        deadline,
    ));
    let mut state = WorkingTreeState::new(file_system, &repository, entries, deadline);
    state.apply_earlier_invocations(analysis, id, |_| true)?;
    let paths = state.commit_files(invocation)?;
    Ok(Some(
        paths
            .iter()
            .map(|path| repository.root.join(path))
            .collect(),
    ))
}

/// Returns what the line changes in `repository` before it stages files for the commit `id`.
fn find_earlier_changes(
    analysis: &ShellAnalysis,
    id: InvocationId,
    file_system: &dyn FileSystem,
    get_accesses: AccessLookup,
    repository: &Repository,
) -> Result<EarlierChanges, EvaluationError> {
    let earlier_invocations = &analysis.get_invocations()[..id.0];
    let commit = &analysis[id].call;
    let last_staging_index = earlier_invocations
        .iter()
        .rposition(|earlier| matches!(get_git_subcommand(earlier), Some("add" | "mv")));
    let staging_id = match last_staging_index {
        Some(index) if !commit.has_option("all") && commit.operands.is_empty() => {
            InvocationId(index)
        }
        _ => id,
    };
    let mut accesses: Vec<&FileAccess> = Vec::new();
    for kind in [AccessKind::Delete, AccessKind::Write, AccessKind::Overwrite] {
        let list = get_accesses(kind);
        if let Some(error) = &list.error {
            return Err(error.clone());
        }
        accesses.extend(&list.accesses);
    }
    accesses.retain(|access| access.invocation <= staging_id && access.invocation < id);
    accesses.sort_by_key(|access| access.invocation);
    let get_path = |path: &AbsolutePath| get_relative_path(file_system, repository, path);
    let mut changes = EarlierChanges::default();
    changes.written_paths.extend(
        list_generated_files(analysis, id, file_system)
            .iter()
            .filter_map(get_path),
    );
    for access in accesses {
        let Some(path) = get_path(&access.path) else {
            continue;
        };
        if access.kind == AccessKind::Delete {
            changes.written_paths.remove(&path);
            changes.deleted_paths.insert(path);
            continue;
        }
        if let Some(text) = &access.text
            && IGNORE_FILES.contains(&&*path)
        {
            changes
                .ignore_patterns
                .extend(text.lines().map(String::from));
        }
        changes.deleted_paths.remove(&path);
        changes.written_paths.insert(path);
    }
    changes
        .written_paths
        .retain(|path| !path.starts_with(".git/"));
    Ok(changes)
}

/// Returns the files that a `git add` before `id` names after another program has run. That program
/// is assumed to have written them, as in `npm install && git add package-lock.json`.
fn list_generated_files(
    analysis: &ShellAnalysis,
    id: InvocationId,
    file_system: &dyn FileSystem,
) -> Vec<AbsolutePath> {
    let invocations = analysis.get_invocations()[..id.0].iter();
    let later_invocations =
        invocations.skip_while(|earlier| matches!(earlier.call.program.as_str(), "git" | "cd"));
    let mut paths = Vec::new();
    for add in later_invocations.filter(|later| get_git_subcommand(later) == Some("add")) {
        for operand in &add.call.operands {
            let argument = &add.arguments[operand.word_index];
            let is_literal = argument.is_known()
                && argument.found_by.is_none()
                && !operand.text.contains(['*', '?', '[', ':']);
            let path = add
                .directory
                .join_with_style(&operand.text, add.dialect.get_path_style());
            if is_literal && !file_system.is_directory(&path) {
                paths.push(path);
            }
        }
    }
    paths
}

fn apply_deletes(entries: &mut Vec<StatusEntry>, deleted_paths: &BTreeSet<String>) {
    entries.retain_mut(|entry| {
        if !iter_relative_ancestors(&entry.path).any(|path| deleted_paths.contains(path)) {
            return true;
        }
        entry.unstaged = FileChange::Deleted;
        is_tracked(entry)
    });
}

/// Marks the untracked entries that git matches with one of `patterns` as ignored.
fn apply_ignore_patterns(
    entries: &mut [StatusEntry],
    patterns: &[String],
    file_system: &dyn FileSystem,
    repository: &Repository,
    deadline: Deadline,
) -> Result<(), EvaluationError> {
    if patterns.is_empty() {
        return Ok(());
    }
    let mut arguments = vec!["ls-files", "-z", "--others", "--ignored", "--directory"];
    arguments.extend(patterns.iter().flat_map(|pattern| ["--exclude", pattern]));
    let arguments: Vec<_> = arguments.into_iter().map(OsStr::new).collect();
    let output = file_system.run_git(&repository.root, &arguments, deadline)?;
    let output = String::from_utf8_lossy(&output);
    let ignored_paths: BTreeSet<_> = output.split('\0').collect();
    for entry in entries.iter_mut().filter(|entry| !is_tracked(entry)) {
        let directories = entry
            .path
            .match_indices('/')
            .map(|(end, _)| &entry.path[..=end]);
        if directories
            .chain([&*entry.path])
            .any(|path| ignored_paths.contains(path))
        {
            entry.status = FileStatus::Ignored;
        }
    }
    Ok(())
}

/// Returns an entry for each of `written_paths` that `report` has as clean or missing.
fn predict_entries(
    file_system: &dyn FileSystem,
    repository: &Repository,
    report: &StatusReport,
    written_paths: BTreeSet<String>,
    deadline: Deadline,
) -> Vec<StatusEntry> {
    let mut entries = Vec::new();
    let mut arguments = vec![
        OsStr::new("-c"),
        OsStr::new("core.quotePath=false"),
        OsStr::new("check-ignore"),
        OsStr::new("--"),
    ];
    let fixed_argument_count = arguments.len();
    for path in &written_paths {
        let (status, unstaged) = match report.find_covering_entry(path) {
            Some(entry) if entry.unstaged != FileChange::Unchanged => continue,
            _ if file_system
                .get_file_type(&repository.root.join(path))
                .is_some() =>
            {
                (FileStatus::Modified, FileChange::Modified)
            }
            _ => {
                arguments.push(OsStr::new(path));
                (FileStatus::Untracked, FileChange::Added)
            }
        };
        entries.push(StatusEntry {
            path: path.clone(),
            status,
            staged: FileChange::Unchanged,
            unstaged,
            is_directory: false,
        });
    }
    // `git check-ignore` fails if no path is ignored.
    if arguments.len() > fixed_argument_count
        && let Ok(output) = file_system.run_git(&repository.root, &arguments, deadline)
    {
        let output = String::from_utf8_lossy(&output);
        let ignored_paths: BTreeSet<_> = output.lines().collect();
        for entry in entries
            .iter_mut()
            .filter(|entry| ignored_paths.contains(&*entry.path))
        {
            entry.status = FileStatus::Ignored;
        }
    }
    entries
}
