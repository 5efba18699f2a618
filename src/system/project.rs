//! The directories that hookify runs in: the project, its repository and the user's own.

use super::file_system::FileSystem;
use super::git::Repository;
use crate::base::AbsolutePath;

/// The directory of settings and rules, in a project, a package and the home directory.
pub const CONFIG_DIRECTORY_NAME: &str = ".claude";

/// The directories that the host and the environment determine.
#[derive(Clone, Debug, Default)]
pub struct HostDirectories {
    /// The user's home directory.
    pub home: Option<AbsolutePath>,
    /// The directory of the user's rules, usually `~/.claude`.
    pub config: Option<AbsolutePath>,
    /// Where the host keeps the agent's plans and memory. A write there is not an edit.
    pub private: Vec<AbsolutePath>,
}

/// The project that a session was started in.
#[derive(Clone, Debug)]
pub struct Project {
    /// The start directory, which may be below the repository's root.
    pub directory: AbsolutePath,
    /// The working tree that contains `directory`.
    pub repository: Option<Repository>,
    /// See [`HostDirectories::home`].
    pub home: Option<AbsolutePath>,
    /// See [`HostDirectories::config`].
    pub config_directory: Option<AbsolutePath>,
    /// See [`HostDirectories::private`].
    pub private_directories: Vec<AbsolutePath>,
}

impl Project {
    /// Returns the project at `directory`, and discovers its repository.
    pub fn new(
        file_system: &dyn FileSystem,
        directory: AbsolutePath,
        host_directories: HostDirectories,
    ) -> Self {
        Self {
            repository: Repository::discover(file_system, &directory),
            directory,
            home: host_directories.home,
            config_directory: host_directories.config,
            private_directories: host_directories.private,
        }
    }

    /// Returns the repository's root, or the project directory outside a repository.
    pub fn get_root(&self) -> &AbsolutePath {
        match &self.repository {
            Some(repository) => &repository.root,
            None => &self.directory,
        }
    }

    /// Returns `path` for display: relative to the project directory, or else to `~`.
    pub fn shorten_path(&self, path: &AbsolutePath) -> String {
        self.shorten_path_from(&self.directory, path)
    }

    /// Returns `path` for display: relative to `directory` if it is below it, or else to `~`.
    pub fn shorten_path_from(&self, directory: &AbsolutePath, path: &AbsolutePath) -> String {
        match path.strip_directory_prefix(directory) {
            Some(relative) if !relative.is_empty() => relative.into(),
            _ => self.abbreviate_home(path),
        }
    }

    /// Returns `path` for display, with `~` for the home directory.
    pub fn abbreviate_home(&self, path: &AbsolutePath) -> String {
        if let Some(home) = &self.home
            && let Some(relative) = path.strip_directory_prefix(home)
        {
            return format!("~/{relative}");
        }
        path.to_string()
    }
}
