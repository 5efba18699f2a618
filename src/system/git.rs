//! Repository discovery and branches, read from `.git` without starting git where possible.

use std::ffi::OsStr;

use super::file_system::{FileSystem, FileType};
use crate::base::{AbsolutePath, Deadline, EvaluationError, MAX_FILE_TEXT_SIZE, RULE_TIMEOUT};

/// The size of the largest one-line file of git that is read, in bytes.
const MAX_POINTER_FILE_SIZE: u64 = 1 << 20;
/// The branch in the `HEAD` file of a reftable repository, whose real references are binary.
const REFTABLE_PLACEHOLDER: &str = ".invalid";

/// One working tree of a git repository: the main one, a linked worktree or a submodule.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Repository {
    /// The top directory of the working tree.
    pub root: AbsolutePath,
    /// The directory that holds this working tree's `HEAD` and index.
    pub git_directory: AbsolutePath,
    /// The `.git` directory that all worktrees of the repository share.
    pub common_directory: AbsolutePath,
}

impl Repository {
    /// Returns the innermost working tree that contains `path`, which need not exist.
    pub fn discover(file_system: &dyn FileSystem, path: &AbsolutePath) -> Option<Self> {
        path.ancestors()
            .find_map(|root| Self::open(file_system, root))
    }

    /// Returns the working tree whose top directory is `root`.
    pub fn open(file_system: &dyn FileSystem, root: AbsolutePath) -> Option<Self> {
        let marker = root.join(".git");
        let marker_type = file_system.get_file_type(&marker)?;
        if marker_type == FileType::Directory || file_system.is_directory(&marker) {
            return Some(Self {
                root,
                git_directory: marker.clone(),
                common_directory: marker,
            });
        }
        let pointer = read_first_line(file_system, &marker)?;
        let git_directory = root.join(pointer.strip_prefix("gitdir:")?.trim());
        let common_path = read_first_line(file_system, &git_directory.join("commondir"));
        Some(Self {
            root,
            common_directory: git_directory.join(&common_path.unwrap_or_default()),
            git_directory,
        })
    }

    /// Returns the root of the main working tree, if this is a linked worktree.
    pub fn get_main_root(&self) -> Option<AbsolutePath> {
        if self.common_directory == self.git_directory
            || self.common_directory.file_name() != ".git"
        {
            return None;
        }
        self.common_directory.parent()
    }

    /// Returns the roots of the repository's other working trees.
    pub fn find_other_worktrees(&self, file_system: &dyn FileSystem) -> Vec<AbsolutePath> {
        let mut roots = Vec::from_iter(self.get_main_root());
        let worktrees = self.common_directory.join("worktrees");
        file_system.list_directory(&worktrees, &mut |name, _| {
            let directory = worktrees.join_name(name);
            if let Some(marker) = read_first_line(file_system, &directory.join("gitdir")) {
                roots.extend(directory.join(&marker).parent());
            }
            std::ops::ControlFlow::Continue(())
        });
        roots.retain(|root| *root != self.root);
        roots
    }

    /// Returns the current branch, or the one that is being rebased. It is `None` on any other
    /// detached `HEAD`. Only a reftable repository starts git.
    pub fn get_branch(
        &self,
        file_system: &dyn FileSystem,
    ) -> Result<Option<String>, EvaluationError> {
        let read_branch = |name: &str| {
            let line = read_first_line(file_system, &self.git_directory.join(name))?;
            let reference = line.strip_prefix("ref:").unwrap_or(&line).trim();
            Some(reference.strip_prefix("refs/heads/")?.to_owned())
        };
        let mut branch = read_branch("HEAD");
        if branch.as_deref() == Some(REFTABLE_PLACEHOLDER) {
            let output = self.run_git(file_system, &["branch", "--show-current"])?;
            branch = output.lines().next().map(String::from);
        }
        Ok(branch
            .or_else(|| read_branch("rebase-merge/head-name"))
            .or_else(|| read_branch("rebase-apply/head-name")))
    }

    /// Returns whether `git checkout NAME` would switch to a branch: a local one, or one that it
    /// creates from a remote-tracking branch. Only a reftable repository starts git.
    pub fn has_branch(
        &self,
        file_system: &dyn FileSystem,
        name: &str,
    ) -> Result<bool, EvaluationError> {
        let common = &self.common_directory;
        let local_reference = format!("refs/heads/{name}");
        let is_loose_reference =
            |path: AbsolutePath| file_system.get_file_type(&path) == Some(FileType::File);
        let mut is_loose = is_loose_reference(common.join(&local_reference));
        let remotes = common.join("refs/remotes");
        file_system.list_directory(&remotes, &mut |remote, _| {
            is_loose |= name != "HEAD" && is_loose_reference(remotes.join_name(remote).join(name));
            std::ops::ControlFlow::Continue(())
        });
        if is_loose && !name.contains("..") && !name.starts_with('/') {
            return Ok(true);
        }
        let references = if file_system.is_directory(&common.join("reftable")) {
            self.run_git(file_system, &["for-each-ref", "--format=%(refname)"])?
        } else {
            let packed = file_system.read_text(&common.join("packed-refs"), MAX_FILE_TEXT_SIZE);
            packed.unwrap_or_default()
        };
        Ok(references.split_whitespace().any(|reference| {
            let remote_branch = reference
                .strip_prefix("refs/remotes/")
                .and_then(|rest| rest.split_once('/'));
            reference == local_reference || remote_branch.is_some_and(|(_, branch)| branch == name)
        }))
    }

    fn run_git(
        &self,
        file_system: &dyn FileSystem,
        arguments: &[&str],
    ) -> Result<String, EvaluationError> {
        let arguments: Vec<_> = arguments.iter().map(OsStr::new).collect();
        let output = file_system.run_git(&self.root, &arguments, Deadline::after(RULE_TIMEOUT))?;
        Ok(String::from_utf8_lossy(&output).into_owned())
    }
}

fn read_first_line(file_system: &dyn FileSystem, path: &AbsolutePath) -> Option<String> {
    let text = file_system.read_text(path, MAX_POINTER_FILE_SIZE).ok()?;
    Some(text.lines().next()?.trim().into())
}
