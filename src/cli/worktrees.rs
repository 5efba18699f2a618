//! Relates paths in the project's other worktrees, including removed ones, to the current one.

use crate::base::AbsolutePath;
use crate::host::registry::WORKTREES_DIRECTORY;
use crate::system::{OsFileSystem, Project};

/// The working trees of a project's repository. Outside a repository, the project is the only one.
pub struct Worktrees {
    current_root: AbsolutePath,
    /// All roots that exist, the deepest first.
    roots: Vec<AbsolutePath>,
}

impl Worktrees {
    /// Lists the working trees of `project`.
    pub fn new(project: &Project) -> Self {
        let current_root = project.get_root().clone();
        let mut roots = vec![current_root.clone()];
        if let Some(repository) = &project.repository {
            roots.extend(repository.find_other_worktrees(&OsFileSystem));
        }
        roots.sort_by_key(|root| std::cmp::Reverse(root.as_str().len()));
        Self {
            current_root,
            roots,
        }
    }

    /// Returns the root of the innermost working tree that contains `path`.
    pub fn find_root(&self, path: &AbsolutePath) -> Option<AbsolutePath> {
        let root = self.roots.iter().find(|root| path.starts_with(root))?;
        // git no longer lists a worktree that the host has removed.
        let relative_path = path.strip_directory_prefix(root)?;
        if let Some(rest) = relative_path.strip_prefix(WORKTREES_DIRECTORY)
            && let Some(name) = rest
                .strip_prefix('/')
                .and_then(|rest| rest.split('/').next())
        {
            return Some(root.join(WORKTREES_DIRECTORY).join(name));
        }
        Some(root.clone())
    }

    /// Returns the path in the current working tree that corresponds to `path`, or `path` itself if
    /// it is in no working tree.
    pub fn map_to_current(&self, path: &AbsolutePath) -> AbsolutePath {
        match self.find_root(path) {
            Some(root) => rebase_path(path, &root, &self.current_root),
            None => path.clone(),
        }
    }
}

/// Returns `path` moved from below `old_root` to below `new_root`, or unchanged if it is elsewhere.
pub fn rebase_path(
    path: &AbsolutePath,
    old_root: &AbsolutePath,
    new_root: &AbsolutePath,
) -> AbsolutePath {
    match path.strip_directory_prefix(old_root) {
        Some(relative_path) => new_root.join(relative_path),
        None => path.clone(),
    }
}
