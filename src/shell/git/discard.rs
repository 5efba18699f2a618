//! The files whose uncommitted content a git invocation discards.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::branch_change::{find_created_branch, is_in_created_tree};
use super::invocation::{find_repository, get_git_subcommand, get_operand, has_any_option};
use super::pathspec::{Pathspecs, get_relative_path};
use super::working_tree::{
    WorkingTreeState, is_changed, is_tracked, restores_working_tree, split_revision,
};
use crate::base::{
    AbsolutePath, Deadline, EvaluationError, MAX_FILE_TEXT_SIZE, iter_relative_ancestors,
};
use crate::pattern::matches_wildcard;
use crate::shell::analysis::{AnalysisEnvironment, Invocation, InvocationId, ShellAnalysis};
use crate::shell::programs::ProgramCall;
use crate::system::{FileChange, FileStatus, FileSystem, Repository, StatusCache, StatusEntry};

/// The content that an invocation discards among the selected paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum DiscardKind {
    /// The changes that are not in the index.
    Unstaged,
    /// The staged changes of files without other changes.
    Staged,
    /// All changes to tracked files.
    Tracked,
    /// All changes to the files that a revision has, as by `git checkout REVISION -- PATH`.
    Overlay,
    /// Untracked or ignored files, according to the options of `git clean`.
    Clean,
    /// Everything.
    All,
}

/// Returns whether `invocation` is a git command that can discard content. It does no I/O.
pub fn may_discard_files(invocation: &Invocation) -> bool {
    let call = &invocation.call;
    let is_forced = || has_any_option(call, &["force", "discard-changes"]);
    match get_git_subcommand(invocation) {
        None => false,
        Some(_) if has_any_option(call, &["patch", "interactive"]) => false,
        Some("checkout") => is_forced() || has_paths(call) && find_created_branch(call).is_none(),
        Some("restore") => has_paths(call) && restores_working_tree(call),
        Some("reset") => has_any_option(call, &["hard", "merge"]),
        Some("switch") => is_forced(),
        Some("clean") => {
            let mut settings = call
                .find_options("c")
                .filter_map(|option| option.get_text());
            is_forced()
                || settings.any(|setting| setting.eq_ignore_ascii_case("clean.requireForce=false"))
        }
        Some("worktree") => call.has_subcommands(&["worktree", "remove"]) && is_forced(),
        Some(_) => false,
    }
}

fn has_paths(call: &ProgramCall) -> bool {
    !call.operands.is_empty() || call.has_option("pathspec-from-file")
}

/// Returns each file whose uncommitted content the invocation `id` discards, with its status, in
/// sorted order. A directory represents an ignored directory or a nested repository as a whole.
/// Content that an earlier `git stash` saves, or a `git commit` that must have succeeded, is kept.
pub fn find_discarded_files(
    analysis: &ShellAnalysis,
    id: InvocationId,
    environment: &AnalysisEnvironment,
    cache: &StatusCache,
    deadline: Deadline,
) -> Result<Vec<(AbsolutePath, FileStatus)>, EvaluationError> {
    let invocation = &analysis[id];
    let file_system = environment.file_system;
    if !may_discard_files(invocation) || is_in_created_tree(analysis, id, file_system) {
        return Ok(Vec::new());
    }
    let Some(repository) = find_affected_repository(file_system, invocation) else {
        return Ok(Vec::new());
    };
    let Some((kind, pathspecs)) = classify_discard(file_system, &repository, invocation)? else {
        return Ok(Vec::new());
    };
    let prefixes = pathspecs.get_prefixes();
    if prefixes.is_empty() {
        return Ok(Vec::new());
    }
    let report = cache.get_report(file_system, &repository, &prefixes, deadline)?;
    let mut state = WorkingTreeState::new(
        file_system,
        &repository,
        report.get_entries().to_vec(),
        deadline,
    );
    let prerequisites = collect_prerequisites(analysis, invocation);
    // A commit often fails in a hook, and the line goes on unless `&&` follows it.
    state.apply_earlier_invocations(analysis, id, |earlier_id| {
        analysis[earlier_id].call.get_subcommand() != Some("commit")
            || prerequisites.contains(&earlier_id.0)
    })?;
    let call = &invocation.call;
    let keeps_directories =
        kind == DiscardKind::Clean && !call.has_option("d") && call.operands.is_empty();
    let mut tracked_directories = HashMap::new();
    let mut files = BTreeMap::new();
    for entry in &state.entries {
        deadline.check()?;
        if !is_changed(entry)
            || !pathspecs.is_match(&entry.path)
            || !is_discarded(entry, kind, call, &pathspecs)
        {
            continue;
        }
        if keeps_directories {
            let parent = entry.path.rsplit_once('/').map_or("", |(parent, _)| parent);
            if !tracked_directories.contains_key(parent) {
                let is_entered =
                    parent.is_empty() || report.has_tracked_file(file_system, parent, deadline)?;
                tracked_directories.insert(parent, is_entered);
            }
            if entry.is_directory || !tracked_directories[parent] {
                continue;
            }
        }
        let path = repository.root.join(&entry.path);
        if has_any_option(call, &["ours", "theirs"]) && has_conflict_markers(file_system, &path) {
            continue;
        }
        files.insert(
            path,
            if is_tracked(entry) {
                FileStatus::Modified
            } else {
                entry.status
            },
        );
    }
    Ok(files.into_iter().collect())
}

/// Returns the working tree whose files `invocation` changes.
fn find_affected_repository(
    file_system: &dyn FileSystem,
    invocation: &Invocation,
) -> Option<Repository> {
    let repository = find_repository(file_system, invocation)?;
    if invocation.call.get_subcommand() != Some("worktree") {
        return Some(repository);
    }
    // The operand is the last components of a worktree's path, or else a path.
    let name = get_operand(&invocation.call, 0)?;
    let suffix = format!("/{name}");
    let mut roots = repository.find_other_worktrees(file_system).into_iter();
    let root = roots.find(|root| root.as_str().ends_with(&suffix));
    let root = root.unwrap_or_else(|| invocation.directory.join(name));
    Repository::open(file_system, file_system.resolve_links(&root)?)
}

/// Returns what `invocation`, which may discard files, discards, and where.
fn classify_discard(
    file_system: &dyn FileSystem,
    repository: &Repository,
    invocation: &Invocation,
) -> Result<Option<(DiscardKind, Pathspecs)>, EvaluationError> {
    let call = &invocation.call;
    let mut operands = call.operands.as_slice();
    let select_everything = |kind| Some((kind, Pathspecs::from_directory("")));
    let kind = match call.get_subcommand().unwrap_or_default() {
        "checkout" => {
            let revision;
            (revision, operands) = split_revision(file_system, invocation);
            let mut is_switch = operands.is_empty() && !call.has_option("pathspec-from-file");
            if let (None, [only], None) = (revision, operands, call.separator_index) {
                is_switch = repository.has_branch(file_system, &only.text)?;
            }
            match revision {
                _ if is_switch && !call.has_option("force") => return Ok(None),
                _ if is_switch => return Ok(select_everything(DiscardKind::Tracked)),
                Some(_) => DiscardKind::Overlay,
                None => DiscardKind::Unstaged,
            }
        }
        "restore" if call.has_option("staged") => DiscardKind::Tracked,
        "restore" => DiscardKind::Unstaged,
        "clean" if operands.is_empty() => {
            let directory = file_system.resolve_existing_prefix(&invocation.directory);
            let directory =
                get_relative_path(file_system, repository, &directory).unwrap_or_default();
            return Ok(Some((
                DiscardKind::Clean,
                Pathspecs::from_directory(&directory),
            )));
        }
        "clean" => DiscardKind::Clean,
        "worktree" => return Ok(select_everything(DiscardKind::All)),
        "reset" if !call.has_option("hard") => return Ok(select_everything(DiscardKind::Staged)),
        _ => return Ok(select_everything(DiscardKind::Tracked)),
    };
    Ok(Some((
        kind,
        Pathspecs::parse(file_system, repository, invocation, operands),
    )))
}

/// Returns whether a discard of `kind` loses content of `entry`, which `pathspecs` select.
fn is_discarded(
    entry: &StatusEntry,
    kind: DiscardKind,
    call: &ProgramCall,
    pathspecs: &Pathspecs,
) -> bool {
    let has_content = |change| matches!(change, FileChange::Added | FileChange::Modified);
    let has_staged_content = has_content(entry.staged);
    let has_unstaged_content = has_content(entry.unstaged);
    match kind {
        DiscardKind::All => has_staged_content || has_unstaged_content,
        DiscardKind::Clean => is_cleaned(entry, call),
        _ if entry.is_directory && !call.has_option("recurse-submodules") => false,
        // A file that `HEAD` lacks is overwritten only if the revision has it, which naming it implies.
        DiscardKind::Overlay if !is_tracked(entry) || entry.staged == FileChange::Added => {
            pathspecs.names_path(&entry.path)
        }
        _ if !is_tracked(entry) => false,
        DiscardKind::Unstaged => has_unstaged_content,
        DiscardKind::Staged => has_staged_content && !has_unstaged_content,
        DiscardKind::Tracked | DiscardKind::Overlay => has_staged_content || has_unstaged_content,
    }
}

/// Returns whether `call`, which is a `git clean`, removes `entry`.
fn is_cleaned(entry: &StatusEntry, call: &ProgramCall) -> bool {
    let mut patterns = call
        .find_options("exclude")
        .filter_map(|option| option.get_text());
    let is_excluded = patterns.any(|pattern| {
        let pattern = pattern.trim_matches('/');
        let mut candidates = iter_relative_ancestors(&entry.path).chain(entry.path.split('/'));
        candidates.any(|candidate| matches_wildcard(pattern, candidate))
    });
    match entry.status {
        // A nested repository needs `--force` twice.
        FileStatus::Untracked if entry.is_directory && call.find_options("force").count() < 2 => {
            false
        }
        FileStatus::Untracked if entry.unstaged == FileChange::Added => {
            is_excluded == call.has_option("X")
        }
        FileStatus::Ignored => call.has_option("X") || call.has_option("x") && !is_excluded,
        _ => false,
    }
}

/// Returns the indexes of the invocations that must have succeeded for `invocation` to run.
fn collect_prerequisites(analysis: &ShellAnalysis, invocation: &Invocation) -> HashSet<usize> {
    let mut indexes = HashSet::new();
    let mut next = invocation.runs_after;
    while let Some(id) = next {
        let prerequisite = &analysis.get_prerequisites()[id.0];
        indexes.extend(prerequisite.invocations.clone());
        next = prerequisite.previous;
    }
    indexes
}

/// Returns whether `path` has an unresolved conflict, so that git itself wrote its content.
fn has_conflict_markers(file_system: &dyn FileSystem, path: &AbsolutePath) -> bool {
    let text = file_system
        .read_text(path, MAX_FILE_TEXT_SIZE)
        .unwrap_or_default();
    text.lines().any(|line| line.starts_with("<<<<<<< "))
}
