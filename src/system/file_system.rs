//! The interface through which the engine and the shell analysis observe the machine.

use std::ffi::OsStr;
use std::io;
use std::ops::ControlFlow;

use crate::base::{AbsolutePath, Deadline, EvaluationError};

/// The type of a directory entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileType {
    /// A regular file, or a special file such as a device.
    File,
    /// A directory.
    Directory,
    /// A symbolic link.
    Link,
}

/// Receives the name and the type of each entry of a directory.
pub type EntryVisitor<'a> = dyn FnMut(&OsStr, FileType) -> ControlFlow<()> + 'a;

/// Read-only access to files, environment variables and git.
pub trait FileSystem {
    /// Returns the type of `path` without following a final link, or `None` if it does not exist.
    fn get_file_type(&self, path: &AbsolutePath) -> Option<FileType>;

    /// Returns whether `path` is a directory or a link to one.
    fn is_directory(&self, path: &AbsolutePath) -> bool;

    /// Reads and decodes a regular file. One that exceeds `max_size` bytes is an error of kind
    /// [`io::ErrorKind::FileTooLarge`].
    fn read_text(&self, path: &AbsolutePath, max_size: u64) -> io::Result<String>;

    /// Visits the entries of `directory` in no particular order, until `visit` breaks. A directory
    /// that cannot be listed has no entries.
    fn list_directory(&self, directory: &AbsolutePath, visit: &mut EntryVisitor);

    /// Returns `path` with all links resolved, or `None` if it does not exist.
    fn resolve_links(&self, path: &AbsolutePath) -> Option<AbsolutePath>;

    /// Returns `path` with the links of its longest existing ancestor resolved.
    fn resolve_existing_prefix(&self, path: &AbsolutePath) -> AbsolutePath {
        let resolved = path.ancestors().find_map(|ancestor| {
            let resolved_ancestor = self.resolve_links(&ancestor)?;
            Some(resolved_ancestor.join(path.strip_directory_prefix(&ancestor)?))
        });
        resolved.unwrap_or_else(|| path.clone())
    }

    /// Returns the target of the link at `path`, which need not exist, or `None` if it is no link.
    fn read_link(&self, path: &AbsolutePath) -> Option<AbsolutePath>;

    /// Returns an environment variable of the hook. Its value must not be stored or displayed.
    fn get_variable(&self, name: &str) -> Option<String>;

    /// Runs git in `directory`, without locks or a file system monitor, and returns its standard
    /// output. A missing git, a non-zero exit code and a passed `deadline` are errors.
    fn run_git(
        &self,
        directory: &AbsolutePath,
        arguments: &[&OsStr],
        deadline: Deadline,
    ) -> Result<Vec<u8>, EvaluationError>;
}
