//! A file system in memory, for rule examples and tests.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::{self, ErrorKind};
use std::ops::Bound;

use super::file_system::{EntryVisitor, FileSystem, FileType};
use crate::base::{AbsolutePath, Deadline, EvaluationError};

/// Files, directories and environment variables in memory. It has no links and no git.
#[derive(Clone, Debug, Default)]
pub struct MemoryFileSystem {
    /// The text of each file, and `None` for each directory.
    entries: BTreeMap<AbsolutePath, Option<String>>,
    variables: BTreeMap<String, String>,
}

impl MemoryFileSystem {
    /// Creates or replaces the file at `path`, and creates its ancestors.
    pub fn add_file(&mut self, path: &AbsolutePath, text: &str) {
        self.add_directory(path);
        self.entries.insert(path.clone(), Some(text.into()));
    }

    /// Creates the directory at `path` and its ancestors.
    pub fn add_directory(&mut self, path: &AbsolutePath) {
        self.entries
            .extend(path.ancestors().map(|directory| (directory, None)));
    }

    /// Sets an environment variable.
    pub fn set_variable(&mut self, name: &str, value: &str) {
        self.variables.insert(name.into(), value.into());
    }
}

impl FileSystem for MemoryFileSystem {
    fn get_file_type(&self, path: &AbsolutePath) -> Option<FileType> {
        Some(match self.entries.get(path)? {
            Some(_) => FileType::File,
            None => FileType::Directory,
        })
    }

    fn is_directory(&self, path: &AbsolutePath) -> bool {
        self.get_file_type(path) == Some(FileType::Directory)
    }

    fn read_text(&self, path: &AbsolutePath, max_size: u64) -> io::Result<String> {
        match self.entries.get(path) {
            Some(Some(text)) if text.len() as u64 > max_size => Err(ErrorKind::FileTooLarge.into()),
            Some(Some(text)) => Ok(text.clone()),
            Some(None) => Err(ErrorKind::IsADirectory.into()),
            None => Err(ErrorKind::NotFound.into()),
        }
    }

    fn list_directory(&self, directory: &AbsolutePath, visit: &mut EntryVisitor) {
        let later_paths = (Bound::Excluded(directory), Bound::Unbounded);
        for (path, _) in self.entries.range::<AbsolutePath, _>(later_paths) {
            if !path.as_str().starts_with(directory.as_str()) {
                break;
            }
            if let Some(name) = path.strip_directory_prefix(directory)
                && !name.contains('/')
                && let Some(file_type) = self.get_file_type(path)
                && visit(name.as_ref(), file_type).is_break()
            {
                break;
            }
        }
    }

    fn resolve_links(&self, path: &AbsolutePath) -> Option<AbsolutePath> {
        self.entries.get(path).map(|_| path.clone())
    }

    fn read_link(&self, _path: &AbsolutePath) -> Option<AbsolutePath> {
        None
    }

    fn get_variable(&self, name: &str) -> Option<String> {
        self.variables.get(name).cloned()
    }

    fn run_git(
        &self,
        _directory: &AbsolutePath,
        _arguments: &[&OsStr],
        _deadline: Deadline,
    ) -> Result<Vec<u8>, EvaluationError> {
        Err(EvaluationError::Failed(
            "git is not available to an example".into(),
        ))
    }
}
