//! Predicts the index and the working tree after the earlier git invocations of a command line.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::Path;

use super::invocation::{find_repository, get_git_subcommand, has_any_option};
use super::pathspec::Pathspecs;
use crate::base::{Deadline, EvaluationError};
use crate::shell::analysis::{Invocation, InvocationId, ShellAnalysis};
use crate::shell::programs::{ArgumentValue, ProgramCall, Traits};
use crate::system::FileChange::{Added, Deleted, Modified, Unchanged};
use crate::system::{FileStatus, FileSystem, Repository, StatusEntry};

/// The subcommands whose effect on the files is followed.
const FOLLOWED_SUBCOMMANDS: &str = "add checkout commit mv stash reset restore rm";

/// The files of one working tree that are not clean.
pub(super) struct WorkingTreeState<'a> {
    pub entries: Vec<StatusEntry>,
    file_system: &'a dyn FileSystem,
    repository: &'a Repository,
    deadline: Deadline,
    /// The entries that each `git stash` of the line has removed, the latest last.
    stashes: Vec<Vec<StatusEntry>>,
}

impl<'a> WorkingTreeState<'a> {
    pub fn new(
        file_system: &'a dyn FileSystem,
        repository: &'a Repository,
        entries: Vec<StatusEntry>,
        deadline: Deadline,
    ) -> Self {
        Self {
            entries,
            file_system,
            repository,
            deadline,
            stashes: Vec::new(),
        }
    }

    /// Applies each invocation before `id` that acts on this working tree and that `is_applied` accepts.
    pub fn apply_earlier_invocations(
        &mut self,
        analysis: &ShellAnalysis,
        id: InvocationId,
        is_applied: impl Fn(InvocationId) -> bool,
    ) -> Result<(), EvaluationError> {
        for (earlier_id, invocation) in analysis.iter_invocations().take(id.0) {
            if is_followed(invocation)
                && is_applied(earlier_id)
                && find_repository(self.file_system, invocation).as_ref() == Some(self.repository)
            {
                self.apply_invocation(analysis, invocation)?;
            }
            self.deadline.check()?;
        }
        Ok(())
    }

    /// Applies one invocation that acts on this working tree.
    fn apply_invocation(
        &mut self,
        analysis: &ShellAnalysis,
        invocation: &Invocation,
    ) -> Result<(), EvaluationError> {
        let call = &invocation.call;
        let operands = call.operands.as_slice();
        // `xargs` adds operands even if they are unknown.
        let has_input_operands = invocation
            .parent
            .is_some_and(|parent| analysis[parent].call.has_trait(Traits::INPUT_ARGUMENTS));
        match call.get_subcommand().unwrap_or_default() {
            "add"
                if !operands.is_empty()
                    || has_input_operands
                    || has_any_option(call, &["all", "update", "pathspec-from-file"]) =>
            {
                let is_tracked_only = call.has_option("update");
                let includes_ignored = call.has_option("force");
                self.update_entries(invocation, operands, |entry| match entry.status {
                    FileStatus::Untracked | FileStatus::Ignored if is_tracked_only => {}
                    FileStatus::Ignored if !includes_ignored => {}
                    _ if call.has_option("intent-to-add") => entry.status = FileStatus::Modified,
                    _ => stage_entry(entry),
                })
            }
            "mv" => self.update_entries(invocation, operands, |entry| {
                // The other files of a target directory are not moved.
                let has_same_name = |operand: &ArgumentValue| {
                    Path::new(&operand.text).file_name() == Path::new(&entry.path).file_name()
                };
                if operands.iter().any(has_same_name) {
                    stage_entry(entry);
                }
            }),
            "checkout" => match split_revision(self.file_system, invocation) {
                (_, []) => Ok(()),
                _ if call.has_option("patch") => Ok(()),
                (None, paths) => self.update_entries(invocation, paths, restore_from_index),
                (Some("HEAD"), paths) => {
                    self.update_entries(invocation, paths, revert_tracked_entry)
                }
                _ => Ok(()),
            },
            "commit" => self.commit_files(invocation).map(drop),
            "stash" => self.apply_stash(invocation),
            "reset" if call.has_option("hard") => {
                self.update_entries(invocation, &[], revert_tracked_entry)
            }
            "reset" if !has_any_option(call, &["merge", "keep"]) => {
                let (revision, paths) = split_revision(self.file_system, invocation);
                if let (Some(revision), []) = (revision, paths) {
                    self.stage_commits_after(revision);
                }
                if call.has_option("soft") {
                    return Ok(());
                }
                self.update_entries(invocation, paths, unstage_entry)
            }
            "restore" if !restores_working_tree(call) => {
                self.update_entries(invocation, operands, unstage_entry)
            }
            "restore" => self.update_entries(invocation, operands, |entry| {
                if call.has_option("staged") {
                    revert_tracked_entry(entry);
                } else {
                    restore_from_index(entry);
                }
            }),
            "rm" => self.update_entries(invocation, operands, |entry| {
                if is_tracked(entry) {
                    (entry.staged, entry.unstaged) = (Deleted, Unchanged);
                }
            }),
            _ => Ok(()),
        }
    }

    /// Stages what differs between `revision` and `HEAD`. A revision that git does not know has no effect.
    fn stage_commits_after(&mut self, revision: &str) {
        if revision == "HEAD" {
            return;
        }
        let arguments = [
            "diff-tree",
            "-r",
            "-z",
            "--name-status",
            "--end-of-options",
            revision,
            "HEAD",
            "--",
        ];
        let output = self.file_system.run_git(
            &self.repository.root,
            &arguments.map(OsStr::new),
            self.deadline,
        );
        let output = String::from_utf8_lossy(&output.unwrap_or_default()).into_owned();
        let fields: Vec<_> = output.split('\0').collect();
        let mut changes = BTreeMap::new();
        for &[letter, path] in fields.as_chunks().0 {
            changes.insert(
                path,
                match letter {
                    "A" => Added,
                    "D" => Deleted,
                    _ => Modified,
                },
            );
        }
        for entry in &mut self.entries {
            if let Some(change) = changes.remove(&*entry.path)
                && entry.staged != Deleted
            {
                entry.staged = change;
            }
        }
        self.entries
            .extend(changes.into_iter().map(|(path, staged)| StatusEntry {
                path: path.into(),
                status: FileStatus::Modified,
                staged,
                unstaged: Unchanged,
                is_directory: false,
            }));
    }

    /// Calls `update` for each entry that the pathspecs in `operands` select.
    fn update_entries(
        &mut self,
        invocation: &Invocation,
        operands: &[ArgumentValue],
        mut update: impl FnMut(&mut StatusEntry),
    ) -> Result<(), EvaluationError> {
        let pathspecs = Pathspecs::parse(self.file_system, self.repository, invocation, operands);
        // Unknown paths may stage anything, but nothing is assumed to be saved or unstaged by them.
        if pathspecs.has_unknown_part
            && !matches!(invocation.call.get_subcommand(), Some("add" | "commit"))
        {
            return Ok(());
        }
        for entry in &mut self.entries {
            self.deadline.check()?;
            if pathspecs.is_match(&entry.path) {
                update(entry);
            }
        }
        Ok(())
    }

    /// Applies a `git commit`, and returns the paths whose content it adds or changes.
    pub fn commit_files(
        &mut self,
        invocation: &Invocation,
    ) -> Result<BTreeSet<String>, EvaluationError> {
        let call = &invocation.call;
        if call.has_option("all") || !call.operands.is_empty() {
            self.update_entries(invocation, &call.operands, |entry| {
                if is_tracked(entry) {
                    stage_entry(entry);
                }
            })?;
        }
        let operands = if call.has_option("include") {
            &[][..]
        } else {
            &call.operands
        };
        let mut paths = BTreeSet::new();
        self.update_entries(invocation, operands, |entry| {
            if !matches!(entry.staged, Unchanged | Deleted) {
                paths.insert(entry.path.clone());
            }
            entry.staged = Unchanged;
        })?;
        Ok(paths)
    }

    fn apply_stash(&mut self, invocation: &Invocation) -> Result<(), EvaluationError> {
        let call = &invocation.call;
        let operands = match call
            .subcommands
            .get(1)
            .map_or("push", |subcommand| &subcommand.name)
        {
            "push" if !call.has_option("patch") => call.operands.as_slice(),
            "save" => &[],
            "pop" | "apply" => {
                for mut entry in self.stashes.pop().unwrap_or_default() {
                    if entry.staged != Added && !call.has_option("index") {
                        unstage_entry(&mut entry);
                    }
                    self.entries.push(entry);
                }
                return Ok(());
            }
            _ => return Ok(()),
        };
        let mut stashed = Vec::new();
        self.update_entries(invocation, operands, |entry| {
            let is_stashed = match entry.status {
                _ if call.has_option("staged") => entry.unstaged == Unchanged,
                FileStatus::Untracked => has_any_option(call, &["include-untracked", "all"]),
                FileStatus::Ignored => call.has_option("all"),
                _ => true,
            };
            if is_stashed && is_changed(entry) {
                stashed.push(entry.clone());
                entry.unstaged = Unchanged;
                if !call.has_option("keep-index") {
                    entry.staged = Unchanged;
                }
            }
        })?;
        self.stashes.push(stashed);
        Ok(())
    }
}

/// Returns whether [`WorkingTreeState`] follows the effect of `invocation`.
pub(super) fn is_followed(invocation: &Invocation) -> bool {
    let subcommand = get_git_subcommand(invocation);
    FOLLOWED_SUBCOMMANDS
        .split(' ')
        .any(|name| Some(name) == subcommand)
}

/// Splits the operands of `git checkout` or `git reset` into a revision and pathspecs. Without
/// `--`, the first operand is a revision unless it is a pattern or an existing file.
pub(super) fn split_revision<'i>(
    file_system: &dyn FileSystem,
    invocation: &'i Invocation,
) -> (Option<&'i str>, &'i [ArgumentValue]) {
    let call = &invocation.call;
    let Some((first, rest)) = call.operands.split_first() else {
        return (None, &[]);
    };
    let is_path = match call.separator_index {
        Some(_) => call.is_after_separator(first.word_index),
        None => {
            let path = invocation
                .directory
                .join_with_style(&first.text, invocation.dialect.get_path_style());
            first.text.starts_with(':')
                || first.text.contains(['*', '?'])
                || file_system.get_file_type(&path).is_some()
        }
    };
    if is_path {
        (None, &call.operands)
    } else {
        (Some(&first.text), rest)
    }
}

/// Returns whether `call`, which is a `git restore`, overwrites files in the working tree.
pub(super) fn restores_working_tree(call: &ProgramCall) -> bool {
    let get_last_index = |name| {
        call.find_options(name)
            .last()
            .map(|option| option.word_index)
    };
    let (enabled_index, disabled_index) =
        (get_last_index("worktree"), get_last_index("no-worktree"));
    if enabled_index.is_some() || disabled_index.is_some() {
        return enabled_index > disabled_index;
    }
    !call.has_option("staged")
}

/// Returns whether `entry` is in the index or in `HEAD`.
pub(super) fn is_tracked(entry: &StatusEntry) -> bool {
    !matches!(entry.status, FileStatus::Untracked | FileStatus::Ignored)
}

/// Returns whether `entry` still differs from `HEAD`.
pub(super) fn is_changed(entry: &StatusEntry) -> bool {
    entry.staged != Unchanged || entry.unstaged != Unchanged
}

fn stage_entry(entry: &mut StatusEntry) {
    entry.staged = match (entry.staged, entry.unstaged) {
        (Added, Deleted) => Unchanged,
        (staged @ Added, _) | (staged, Unchanged) => staged,
        (_, unstaged) => unstaged,
    };
    entry.unstaged = Unchanged;
    if !is_tracked(entry) {
        entry.status = FileStatus::Modified;
    }
}

fn unstage_entry(entry: &mut StatusEntry) {
    if entry.staged == Added && entry.unstaged != Deleted {
        (entry.status, entry.unstaged) = (FileStatus::Untracked, Added);
    } else if entry.unstaged == Unchanged {
        entry.unstaged = entry.staged;
    }
    entry.staged = Unchanged;
}

fn restore_from_index(entry: &mut StatusEntry) {
    if is_tracked(entry) {
        entry.unstaged = Unchanged;
    }
}

fn revert_tracked_entry(entry: &mut StatusEntry) {
    if is_tracked(entry) {
        (entry.staged, entry.unstaged) = (Unchanged, Unchanged);
    }
}
