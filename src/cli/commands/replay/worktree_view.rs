//! The project and its rules as a session in another worktree had them.

use anyhow::Result;

use crate::base::AbsolutePath;
use crate::cli::worktrees::rebase_path;
use crate::rule::Rule;
use crate::system::{OsFileSystem, Project, Repository};

/// A copy of the project and of its rules, whose directories are in one worktree.
pub struct WorktreeView<'r> {
    /// The project, in that worktree.
    pub project: Project,
    /// The rules in their original order, with their identifiers and files unchanged.
    pub rules: Vec<Rule>,
    original_project: &'r Project,
    original_rules: &'r [Rule],
}

impl<'r> WorktreeView<'r> {
    /// Returns the view of the current worktree.
    pub fn new(project: &'r Project, rules: &'r [Rule]) -> Result<Self> {
        // Compiled patterns cannot be cloned, so the rules are copied as the cache copies them.
        let copies = postcard::from_bytes(&postcard::to_vec(rules)?)?;
        Ok(Self {
            project: project.clone(),
            rules: copies,
            original_project: project,
            original_rules: rules,
        })
    }

    /// Moves the view to the worktree at `root`, which need not exist any more.
    pub fn set_root(&mut self, root: &AbsolutePath) {
        let Some(original_repository) = &self.original_project.repository else {
            return;
        };
        if root == self.project.get_root() {
            return;
        }
        let rebase = |path: &AbsolutePath| rebase_path(path, &original_repository.root, root);
        let repository = Repository::open(&OsFileSystem, root.clone());
        self.project.repository = Some(repository.unwrap_or_else(|| Repository {
            root: root.clone(),
            ..original_repository.clone()
        }));
        self.project.directory = rebase(&self.original_project.directory);
        for (rule, original) in self.rules.iter_mut().zip(self.original_rules) {
            rule.origin.base_directory = rebase(&original.origin.base_directory);
            rule.overridden_directories =
                original.overridden_directories.iter().map(rebase).collect();
        }
    }
}
