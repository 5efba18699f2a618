//! Finds packages: the directories of a repository, other than the project's own, that have a
//! `.claude` directory.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use super::discovery::{
    RuleDirectory, are_project_rules_enabled, find_rule_directories, get_package_directories,
};
use crate::base::AbsolutePath;
use crate::rule::{RuleOrigin, RuleScope};
use crate::state::Package;
use crate::system::{
    CONFIG_DIRECTORY_NAME, FileSystem, FileType, OsFileSystem, Project, Repository,
};

/// The directories in which no package is looked for.
const EXCLUDED_DIRECTORY_NAMES: [&str; 3] = ["node_modules", "vendor", ".git"];

/// Finds the packages that contain given directories. It examines each ancestor once.
pub(super) struct PackageFinder<'a> {
    file_system: &'a dyn FileSystem,
    /// The projects whose own rule directories are loaded in any case.
    projects: &'a [&'a Project],
    /// The packages that count although their `.claude` may have been removed.
    known_packages: &'a [Package],
    visited_directories: BTreeSet<AbsolutePath>,
    packages: Vec<Package>,
}

impl<'a> PackageFinder<'a> {
    /// Returns a finder for the repositories of `projects`.
    pub fn new(
        file_system: &'a dyn FileSystem,
        projects: &'a [&'a Project],
        known_packages: &'a [Package],
    ) -> Self {
        Self {
            file_system,
            projects,
            known_packages,
            visited_directories: BTreeSet::new(),
            packages: Vec::new(),
        }
    }

    /// Adds the packages at and above `directory`. The project directory and its ancestors cost no
    /// system call.
    pub fn add_ancestors(&mut self, directory: &AbsolutePath) {
        if self.is_project_level(directory) || self.visited_directories.contains(directory) {
            return;
        }
        let Some(tree) = self.find_working_tree(directory) else {
            return;
        };
        for ancestor in directory.ancestors() {
            if !ancestor.starts_with(&tree.root)
                || self.is_project_level(&ancestor)
                || !self.visited_directories.insert(ancestor.clone())
            {
                break;
            }
            if let Some(package) = self.find_package(ancestor, &tree) {
                self.packages.push(package);
            }
        }
    }

    /// Returns the packages that were found, each before those below it.
    pub fn into_packages(mut self) -> Vec<Package> {
        self.packages
            .sort_unstable_by(|left, right| left.directory.cmp(&right.directory));
        self.packages
    }

    fn is_project_level(&self, directory: &AbsolutePath) -> bool {
        let mut projects = self.projects.iter();
        projects.any(|project| project.directory.starts_with(directory))
    }

    /// Returns the innermost working tree around `directory`, if it belongs to a project's
    /// repository. Inside another repository, it is the project's working tree around that one,
    /// whose packages above the other repository still apply.
    fn find_working_tree(&self, directory: &AbsolutePath) -> Option<Repository> {
        let repositories = || {
            self.projects
                .iter()
                .filter_map(|project| project.repository.as_ref())
        };
        repositories().next()?;
        for ancestor in directory.ancestors() {
            let enclosing_project = self.projects.iter().find(|project| {
                project.directory.starts_with(&ancestor) && ancestor.starts_with(project.get_root())
            });
            if let Some(project) = enclosing_project {
                return project.repository.clone();
            }
            if let Some(tree) = Repository::open(self.file_system, ancestor)
                && repositories().any(|known| known.common_directory == tree.common_directory)
            {
                return Some(tree);
            }
        }
        None
    }

    fn find_package(&self, directory: AbsolutePath, tree: &Repository) -> Option<Package> {
        let relative_path = directory.strip_directory_prefix(&tree.root)?;
        let mut main_directory = tree.get_main_root().map(|root| root.join(relative_path));
        main_directory.take_if(|main_directory| self.is_loaded(main_directory));
        let package = Package {
            directory,
            worktree_root: tree.get_main_root().map(|_| tree.root.clone()),
            main_directory,
        };
        let has_config_directory = |directory: &AbsolutePath| {
            let path = directory.join(CONFIG_DIRECTORY_NAME);
            self.file_system.get_file_type(&path).is_some()
        };
        if self.is_excluded(&package.directory, tree) || self.is_loaded(&package.directory) {
            return None;
        }
        if self.known_packages.contains(&package) {
            return Some(package);
        }
        let has_rules = has_config_directory(&package.directory)
            || package.main_directory.iter().any(has_config_directory);
        if !has_rules || self.is_in_other_repository(&package.directory, tree) {
            return None;
        }
        Some(package)
    }

    /// Returns whether `.claude` of `directory` is a rule directory of the user or of a project.
    fn is_loaded(&self, directory: &AbsolutePath) -> bool {
        self.projects.iter().any(|project| {
            let config_parent = project.config_directory.as_ref().and_then(|config| {
                config
                    .parent()
                    .filter(|_| config.file_name() == CONFIG_DIRECTORY_NAME)
            });
            config_parent.as_ref() == Some(directory)
                || project.directory.starts_with(directory)
                || get_main_directory(project).is_some_and(|main| main.starts_with(directory))
        })
    }

    /// Iterates from `directory` up to, but not including, the root of `tree` or a project level.
    fn iter_package_levels(
        &self,
        directory: &AbsolutePath,
        tree: &Repository,
    ) -> impl Iterator<Item = AbsolutePath> {
        let ancestors = directory.ancestors();
        ancestors.take_while(|ancestor| *ancestor != tree.root && !self.is_project_level(ancestor))
    }

    fn is_excluded(&self, directory: &AbsolutePath, tree: &Repository) -> bool {
        self.iter_package_levels(directory, tree)
            .any(|level| EXCLUDED_DIRECTORY_NAMES.contains(&level.file_name()))
    }

    fn is_in_other_repository(&self, directory: &AbsolutePath, tree: &Repository) -> bool {
        self.iter_package_levels(directory, tree)
            .any(|level| Repository::open(self.file_system, level).is_some())
    }
}

/// Returns the project directory's counterpart in the main working tree of a linked worktree.
fn get_main_directory(project: &Project) -> Option<AbsolutePath> {
    let repository = project.repository.as_ref()?;
    let relative_path = project.directory.strip_directory_prefix(&repository.root)?;
    Some(repository.get_main_root()?.join(relative_path))
}

/// Returns every package of the project's working tree. It walks the whole tree, without following
/// links, so the hook does not call it.
pub(super) fn find_all_packages(project: &Project) -> Vec<Package> {
    let Some(repository) = &project.repository else {
        return Vec::new();
    };
    if !are_project_rules_enabled() {
        return Vec::new();
    }
    let projects = [project];
    let mut finder = PackageFinder::new(&OsFileSystem, &projects, &[]);
    for root in [Some(repository.root.clone()), repository.get_main_root()]
        .iter()
        .flatten()
    {
        for directory in find_config_parents(root) {
            if let Some(relative_path) = directory.strip_directory_prefix(root) {
                finder.add_ancestors(&repository.root.join(relative_path));
            }
        }
    }
    finder.into_packages()
}

/// Returns the directories below `root` that contain `.claude`, outside other working trees.
fn find_config_parents(root: &AbsolutePath) -> Vec<AbsolutePath> {
    let mut parents = Vec::new();
    let mut pending_directories = vec![root.clone()];
    while let Some(directory) = pending_directories.pop() {
        let mut subdirectories = Vec::new();
        let (mut has_config_directory, mut is_working_tree) = (false, false);
        OsFileSystem.list_directory(&directory, &mut |name, file_type| {
            is_working_tree |= name == ".git";
            if name == CONFIG_DIRECTORY_NAME {
                has_config_directory = true;
            } else if file_type == FileType::Directory
                && !EXCLUDED_DIRECTORY_NAMES
                    .iter()
                    .any(|excluded| name == *excluded)
            {
                subdirectories.push(directory.join_name(name));
            }
            ControlFlow::Continue(())
        });
        if is_working_tree && directory != *root {
            continue;
        }
        pending_directories.extend(subdirectories);
        if has_config_directory {
            parents.push(directory);
        }
    }
    parents
}

/// Returns the rule directories of every package in the project's working tree.
pub fn find_package_directories(project: &Project) -> Vec<RuleDirectory> {
    let packages = find_all_packages(project);
    packages.iter().flat_map(get_package_directories).collect()
}

/// Returns the rule directory, of the user, the project or a package, among whose rules `path` is,
/// and whether `path` loads from it. See [`RuleDirectory::classify_path`].
pub fn locate_rule_path(path: &AbsolutePath, project: &Project) -> Option<(RuleDirectory, bool)> {
    let mut directories = find_rule_directories(project);
    if let Some(config_parent) = find_config_parent(path)
        && are_project_rules_enabled()
    {
        let projects = [project];
        let mut finder = PackageFinder::new(&OsFileSystem, &projects, &[]);
        finder.add_ancestors(&config_parent);
        directories.extend(finder.packages.iter().flat_map(get_package_directories));
    }
    let mut location = None;
    for directory in directories {
        match directory.classify_path(path) {
            Some(true) => return Some((directory, true)),
            Some(false) => location = Some((directory, false)),
            None => {}
        }
    }
    location
}

/// Returns the origin of the rule file at `path`, which may be anywhere. A file that does not load
/// counts as a project rule.
pub fn find_rule_origin(path: AbsolutePath, project: &Project) -> RuleOrigin {
    if let Some((directory, true)) = locate_rule_path(&path, project) {
        return directory.create_origin(path);
    }
    RuleOrigin {
        base_directory: find_config_parent(&path).unwrap_or_else(|| project.directory.clone()),
        path,
        scope: RuleScope::Project,
        is_link: false,
    }
}

/// Returns the parent of the innermost `.claude` directory above `path`.
fn find_config_parent(path: &AbsolutePath) -> Option<AbsolutePath> {
    let mut ancestors = path.ancestors();
    ancestors
        .find(|ancestor| ancestor.file_name() == CONFIG_DIRECTORY_NAME)?
        .parent()
}
