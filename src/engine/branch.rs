//! Gives a repository another branch than the one on disk, for examples, `test` and `replay`.

use std::ffi::OsStr;
use std::io;

use crate::base::{AbsolutePath, Deadline, EvaluationError};
use crate::system::{EntryVisitor, FileSystem, FileType};

/// A view of a file system in which one `HEAD` names `branch`. A `git switch` in the command and
/// the branches of other repositories are unaffected.
pub(super) struct BranchOverride<'a> {
    pub file_system: &'a dyn FileSystem,
    /// The directory of that `HEAD`. It need not exist.
    pub git_directory: AbsolutePath,
    /// Empty for a detached `HEAD`.
    pub branch: &'a str,
}

impl FileSystem for BranchOverride<'_> {
    fn get_file_type(&self, path: &AbsolutePath) -> Option<FileType> {
        if *path == self.git_directory {
            return Some(FileType::Directory);
        }
        self.file_system.get_file_type(path)
    }

    fn is_directory(&self, path: &AbsolutePath) -> bool {
        *path == self.git_directory || self.file_system.is_directory(path)
    }

    fn read_text(&self, path: &AbsolutePath, max_size: u64) -> io::Result<String> {
        match path.strip_directory_prefix(&self.git_directory) {
            Some("HEAD") if self.branch.is_empty() => Ok(String::new()),
            Some("HEAD") => Ok(format!("ref: refs/heads/{}", self.branch)),
            _ => self.file_system.read_text(path, max_size),
        }
    }

    fn list_directory(&self, directory: &AbsolutePath, visit: &mut EntryVisitor) {
        self.file_system.list_directory(directory, visit);
    }

    fn resolve_links(&self, path: &AbsolutePath) -> Option<AbsolutePath> {
        self.file_system.resolve_links(path)
    }

    fn read_link(&self, path: &AbsolutePath) -> Option<AbsolutePath> {
        self.file_system.read_link(path)
    }

    fn get_variable(&self, name: &str) -> Option<String> {
        self.file_system.get_variable(name)
    }

    fn run_git(
        &self,
        directory: &AbsolutePath,
        arguments: &[&OsStr],
        deadline: Deadline,
    ) -> Result<Vec<u8>, EvaluationError> {
        self.file_system.run_git(directory, arguments, deadline)
    }
}
