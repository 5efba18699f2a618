//! Relates a path to a rule's base directory, to the project and to its link target.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;

use crate::base::{AbsolutePath, strip_directory_prefix};
use crate::event::{EventKind, TranscriptSource};
use crate::rule::{Rule, RuleScope};
use crate::system::{FileSystem, Project, Repository};

/// The directories for temporary files on Linux and macOS, and in Git Bash.
const TEMPORARY_DIRECTORIES: [&str; 7] = [
    "/tmp",
    "/var/tmp",
    "/dev/shm",
    "/private/tmp",
    "/private/var/tmp",
    "/var/folders",
    "/private/var/folders",
];
/// The variables that name the user's directory for temporary files.
const TEMPORARY_VARIABLES: [&str; 3] = ["TMPDIR", "TEMP", "TMP"];

/// The length of the longest relative path that is resolved by recursion on its parent.
const MAX_STEPWISE_PATH_LENGTH: usize = 256;

/// The value of the `location` field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Location {
    Project,
    Temporary,
    Outside,
}

impl Location {
    pub fn get_name(self) -> &'static str {
        match self {
            Self::Project => "project",
            Self::Temporary => "temporary",
            Self::Outside => "outside",
        }
    }
}

/// Answers questions about paths, and caches the answer for each directory.
pub(super) struct PathResolver<'a> {
    pub project: &'a Project,
    pub file_system: &'a dyn FileSystem,
    /// The source of the directories that the user added to the session.
    pub transcript: Option<&'a dyn TranscriptSource>,
    added_directories: OnceCell<Vec<AbsolutePath>>,
    repositories: RefCell<BTreeMap<AbsolutePath, Option<Repository>>>,
    resolved_directories: RefCell<BTreeMap<AbsolutePath, AbsolutePath>>,
    temporary_directories: OnceCell<Vec<AbsolutePath>>,
}

impl<'a> PathResolver<'a> {
    pub fn new(project: &'a Project, file_system: &'a dyn FileSystem) -> Self {
        Self {
            project,
            file_system,
            transcript: None,
            added_directories: OnceCell::new(),
            repositories: RefCell::default(),
            resolved_directories: RefCell::default(),
            temporary_directories: OnceCell::new(),
        }
    }

    /// Returns the working tree that contains `directory`.
    pub fn find_repository(&self, directory: &AbsolutePath) -> Option<Repository> {
        if *directory == self.project.directory || directory == self.project.get_root() {
            return self.project.repository.clone();
        }
        if let Some(repository) = self.repositories.borrow().get(directory) {
            return repository.clone();
        }
        let repository =
            directory
                .ancestors()
                .find_map(|ancestor| match &self.project.repository {
                    Some(repository) if repository.root == ancestor => Some(repository.clone()),
                    _ => Repository::open(self.file_system, ancestor),
                });
        self.repositories
            .borrow_mut()
            .insert(directory.clone(), repository.clone());
        repository
    }

    /// Returns the root of the project's worktree that contains `path`.
    fn find_worktree_root(&self, path: &AbsolutePath) -> Option<AbsolutePath> {
        let own = self.project.repository.as_ref()?;
        let other = self.find_repository(&path.parent()?)?;
        let is_same_repository = other.common_directory == own.common_directory
            || self.resolve_directory(&other.common_directory)
                == self.resolve_directory(&own.common_directory);
        is_same_repository.then_some(other.root)
    }

    /// Returns `path` relative to `base`, or to the same directory of another worktree.
    pub fn get_relative_path(&self, path: &AbsolutePath, base: &AbsolutePath) -> Option<String> {
        let worktree_base = self.map_to_worktree(base, path);
        if let Some(relative) = path.strip_directory_prefix(worktree_base.as_ref().unwrap_or(base))
        {
            return Some(relative.into());
        }
        let resolved_path = self.resolve_parent(path);
        Some(
            resolved_path
                .strip_directory_prefix(&self.resolve_directory(base))?
                .into(),
        )
    }

    /// Returns the counterpart of the project's `directory` in the worktree that contains `path`.
    fn map_to_worktree(
        &self,
        directory: &AbsolutePath,
        path: &AbsolutePath,
    ) -> Option<AbsolutePath> {
        let own = self.project.repository.as_ref()?;
        let relative = match directory.strip_directory_prefix(&own.root) {
            Some(relative) => relative,
            None => directory.strip_directory_prefix(&own.get_main_root()?)?,
        };
        Some(self.find_worktree_root(path)?.join(relative))
    }

    /// Resolves the links in as much of `directory` as exists.
    pub fn resolve_directory(&self, directory: &AbsolutePath) -> AbsolutePath {
        if let Some(resolved) = self.resolved_directories.borrow().get(directory) {
            return resolved.clone();
        }
        let project_directory = &self.project.directory;
        let resolved = match directory.strip_directory_prefix(project_directory) {
            // Below the project, each component costs one system call, once.
            Some(relative)
                if (1..=MAX_STEPWISE_PATH_LENGTH).contains(&relative.len())
                    && self.file_system.read_link(directory).is_none() =>
            {
                self.resolve_parent(directory)
            }
            _ => self.file_system.resolve_existing_prefix(directory),
        };
        self.resolved_directories
            .borrow_mut()
            .insert(directory.clone(), resolved.clone());
        resolved
    }

    /// Resolves the links in all components of `path` but the last.
    pub fn resolve_parent(&self, path: &AbsolutePath) -> AbsolutePath {
        match (path.parent(), path.as_path().file_name()) {
            (Some(parent), Some(name)) => self.resolve_directory(&parent).join_name(name),
            _ => path.clone(),
        }
    }

    /// Resolves all links in `path`, also a last one whose target does not exist.
    pub fn resolve_path(&self, path: &AbsolutePath) -> AbsolutePath {
        match self.file_system.read_link(path) {
            Some(target) => self.resolve_directory(&target),
            None => self.resolve_parent(path),
        }
    }

    /// Classifies the path, with its links resolved, of an operation of `kind`.
    pub fn get_location(&self, path: &AbsolutePath, kind: EventKind) -> Location {
        let project = self.project;
        let home = project
            .home
            .as_ref()
            .map(|home| self.resolve_directory(home));
        let root = self.resolve_directory(project.get_root());
        let directory = self.resolve_directory(&project.directory);
        // A search of the project's root reads only files of the project.
        let is_project_search = kind == EventKind::Read && path.starts_with(&root);
        if directory.starts_with(path) && !is_project_search
            || home.as_ref().is_some_and(|home| home.starts_with(path))
        {
            return Location::Outside;
        }
        if path.starts_with(&root) || self.find_worktree_root(path).is_some() {
            return Location::Project;
        }
        let is_below = |directory: &AbsolutePath| path != directory && path.starts_with(directory);
        if home.as_ref().is_some_and(is_below) && !self.is_in_user_temporary_directory(path) {
            return Location::Outside;
        }
        if self.is_in_temporary_directory(path) && !self.is_in_added_directory(path) {
            return Location::Temporary;
        }
        Location::Outside
    }

    fn is_in_added_directory(&self, path: &AbsolutePath) -> bool {
        let find = || {
            self.transcript
                .map(TranscriptSource::find_added_directories)
                .unwrap_or_default()
        };
        let mut directories = self.added_directories.get_or_init(find).iter();
        directories.any(|directory| path.starts_with(&self.resolve_directory(directory)))
    }

    fn is_in_temporary_directory(&self, path: &AbsolutePath) -> bool {
        let is_below = |directory: &str| {
            strip_directory_prefix(path.as_str(), directory).is_some_and(|rest| !rest.is_empty())
        };
        TEMPORARY_DIRECTORIES.into_iter().any(is_below)
            || self
                .get_temporary_directories()
                .iter()
                .any(|directory| is_below(directory.as_str()))
    }

    /// Returns whether `path` is below a temporary directory inside the home directory, which is
    /// where Windows has it.
    fn is_in_user_temporary_directory(&self, path: &AbsolutePath) -> bool {
        self.get_temporary_directories().iter().any(|directory| {
            let is_in_home = self.project.home.as_ref().is_some_and(|home| {
                let home = self.resolve_directory(home);
                *directory != home && directory.starts_with(&home)
            });
            is_in_home && path != directory && path.starts_with(directory)
        })
    }

    fn get_temporary_directories(&self) -> &[AbsolutePath] {
        self.temporary_directories.get_or_init(|| {
            TEMPORARY_VARIABLES
                .into_iter()
                .filter_map(|name| self.file_system.get_variable(name))
                .map(|value| self.resolve_directory(&AbsolutePath::from_text(&value)))
                .filter(|directory| directory.parent().is_some())
                .collect()
        })
    }

    /// Returns whether `path` is a device or a temporary file. A shell write to it is no edit.
    pub fn is_scratch_file(&self, path: &AbsolutePath) -> bool {
        if path.starts_with(self.project.get_root()) {
            return false;
        }
        path.as_str().starts_with("/dev/")
            || self.is_in_temporary_directory(path)
                && self.get_location(&self.resolve_path(path), EventKind::File)
                    == Location::Temporary
    }
}

/// Returns whether `rule` applies to a file operation on `path`, or to an invocation in `path`.
pub(super) fn is_in_rule_scope(rule: &Rule, path: &AbsolutePath) -> bool {
    (rule.origin.scope != RuleScope::Package || path.starts_with(&rule.origin.base_directory))
        && !rule
            .overridden_directories
            .iter()
            .any(|directory| path.starts_with(directory))
}
