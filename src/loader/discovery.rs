//! The directories that hold rules, and the names under which a file in them loads.

use std::env;

use crate::base::AbsolutePath;
use crate::rule::{RuleOrigin, RuleScope};
use crate::state::Package;
use crate::system::{CONFIG_DIRECTORY_NAME, Project, os};

/// The subdirectory in which a rule file may have any name.
pub(super) const RULES_DIRECTORY_NAME: &str = "hookify";
/// The default directory of [`RuleScope::Steerhook`], in the user's configuration directory.
pub(super) const STEERHOOK_DIRECTORY_NAME: &str = "steerhook";

/// One directory that rules are loaded from. It need not exist.
#[derive(Clone, Debug)]
pub struct RuleDirectory {
    /// The directory, such as `.claude` of a project.
    pub path: AbsolutePath,
    /// The scope of its rules.
    pub scope: RuleScope,
    /// The directory that the relative paths of its rules start from.
    pub base_directory: AbsolutePath,
    /// A rule overrides a warning of the same name from a directory with a lower value.
    pub(super) precedence: usize,
    /// For a directory of the main working tree: the worktree's directory whose files shadow it.
    pub(super) shadowed_by: Option<AbsolutePath>,
}

/// Returns the directories of the user's and the project's rules, in ascending precedence.
pub fn find_rule_directories(project: &Project) -> Vec<RuleDirectory> {
    let config_directory = project.config_directory.as_ref();
    let steerhook_directory = os::get_directory_variable("STEERHOOK_RULES_DIR")
        .or_else(|| Some(config_directory?.join(STEERHOOK_DIRECTORY_NAME)));
    let mut directories = Vec::with_capacity(4);
    for (path, scope) in [
        (steerhook_directory, RuleScope::Steerhook),
        (config_directory.cloned(), RuleScope::User),
    ] {
        directories.extend(path.map(|path| RuleDirectory {
            path,
            scope,
            base_directory: project.get_root().clone(),
            precedence: 0,
            shadowed_by: None,
        }));
    }
    directories.extend(find_project_directories(project));
    directories
}

/// Returns `.claude` of the repository's root and of each directory down to the project's. In a
/// linked worktree, each is followed by the same directory of the main working tree.
pub(super) fn find_project_directories(project: &Project) -> Vec<RuleDirectory> {
    let mut directories = Vec::new();
    if !are_project_rules_enabled() {
        return directories;
    }
    let root = project.get_root();
    let main_root = project
        .repository
        .as_ref()
        .and_then(|repository| repository.get_main_root());
    let levels: Vec<_> = project
        .directory
        .ancestors()
        .take_while(|directory| directory.starts_with(root))
        .collect();
    for (depth, level) in levels.iter().rev().enumerate() {
        let primary = RuleDirectory::new(level, RuleScope::Project, depth + 1);
        let shadowed_by = Some(primary.path.clone());
        directories.push(primary);
        if let Some(main_root) = &main_root
            && let Some(relative_path) = level.strip_directory_prefix(root)
        {
            let main_level = main_root.join(relative_path);
            directories.push(RuleDirectory {
                shadowed_by,
                ..RuleDirectory::new(&main_level, RuleScope::Project, depth + 1)
            });
        }
    }
    directories
}

/// Returns `.claude` of `package`, and in a linked worktree that of the main working tree.
pub(super) fn get_package_directories(package: &Package) -> Vec<RuleDirectory> {
    let primary = RuleDirectory::new(&package.directory, RuleScope::Package, 0);
    let Some(main_directory) = &package.main_directory else {
        return vec![primary];
    };
    let fallback = RuleDirectory {
        path: main_directory.join(CONFIG_DIRECTORY_NAME),
        shadowed_by: Some(primary.path.clone()),
        ..primary.clone()
    };
    vec![primary, fallback]
}

/// Returns `false` if `HOOKIFY_PROJECT_RULES=0` turns off the rules of projects and packages.
pub(super) fn are_project_rules_enabled() -> bool {
    env::var_os("HOOKIFY_PROJECT_RULES").is_none_or(|value| value != "0")
}

/// Returns whether `name` ends in `.md`, in any letter case.
pub fn has_markdown_extension(name: impl AsRef<[u8]>) -> bool {
    let extension = name.as_ref().last_chunk::<3>();
    extension.is_some_and(|extension| extension.eq_ignore_ascii_case(b".md"))
}

impl RuleDirectory {
    fn new(base_directory: &AbsolutePath, scope: RuleScope, precedence: usize) -> Self {
        Self {
            path: base_directory.join(CONFIG_DIRECTORY_NAME),
            scope,
            base_directory: base_directory.clone(),
            precedence,
            shadowed_by: None,
        }
    }

    /// Returns whether `path` loads as a rule, or `None` if it is not where this directory keeps
    /// rules. A path near the rules whose name contains `hookify` is `Some(false)`.
    pub fn classify_path(&self, path: &AbsolutePath) -> Option<bool> {
        let relative_path = path.strip_directory_prefix(&self.path)?;
        let (parent, name) = relative_path
            .rsplit_once('/')
            .unwrap_or(("", relative_path));
        let is_steerhook = self.scope == RuleScope::Steerhook;
        let is_in_rules_directory = parent == RULES_DIRECTORY_NAME && !is_steerhook;
        if (parent.is_empty() || is_in_rules_directory)
            && is_rule_file_name(name.as_bytes(), is_in_rules_directory || is_steerhook)
        {
            return Some(true);
        }
        let is_near_rules = relative_path.to_lowercase().contains("hookify")
            && relative_path.matches('/').count() <= 2;
        if is_steerhook || is_near_rules {
            return Some(false);
        }
        None
    }

    /// Returns the origin of the regular file at `path` as a rule of this directory.
    pub fn create_origin(&self, path: AbsolutePath) -> RuleOrigin {
        RuleOrigin {
            path,
            scope: self.scope,
            base_directory: self.base_directory.clone(),
            is_link: false,
        }
    }
}

/// Returns whether a file called `name` is read: `hookify.*.md`, or with `accepts_any_name` every
/// Markdown file that is not hidden.
pub(super) fn is_rule_file_name(name: &[u8], accepts_any_name: bool) -> bool {
    if !has_markdown_extension(name) {
        return false;
    }
    if accepts_any_name {
        return !name.starts_with(b".");
    }
    name.starts_with(b"hookify.") && name.len() > "hookify.md".len()
}
