//! Remembers resolved links across the events of a replay, which name the same directories again.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::OsStr;
use std::io;

use crate::base::{AbsolutePath, Deadline, EvaluationError};
use crate::system::{EntryVisitor, FileSystem, FileType, OsFileSystem};

/// The number of paths at which the cache is cleared, so that memory does not grow with the input.
const MAX_CACHED_PATH_COUNT: usize = 4096;

/// The operating system's file system, with a cache for [`FileSystem::resolve_links`].
#[derive(Default)]
pub struct LinkCache(RefCell<HashMap<AbsolutePath, Option<AbsolutePath>>>);

impl FileSystem for LinkCache {
    fn resolve_links(&self, path: &AbsolutePath) -> Option<AbsolutePath> {
        let mut cache = self.0.borrow_mut();
        if cache.len() >= MAX_CACHED_PATH_COUNT {
            cache.clear();
        }
        let entry = cache.entry(path.clone());
        entry
            .or_insert_with(|| OsFileSystem.resolve_links(path))
            .clone()
    }

    fn get_file_type(&self, path: &AbsolutePath) -> Option<FileType> {
        OsFileSystem.get_file_type(path)
    }

    fn is_directory(&self, path: &AbsolutePath) -> bool {
        OsFileSystem.is_directory(path)
    }

    fn read_text(&self, path: &AbsolutePath, max_size: u64) -> io::Result<String> {
        OsFileSystem.read_text(path, max_size)
    }

    fn list_directory(&self, directory: &AbsolutePath, visit: &mut EntryVisitor) {
        OsFileSystem.list_directory(directory, visit);
    }

    fn read_link(&self, path: &AbsolutePath) -> Option<AbsolutePath> {
        OsFileSystem.read_link(path)
    }

    fn get_variable(&self, name: &str) -> Option<String> {
        OsFileSystem.get_variable(name)
    }

    fn run_git(
        &self,
        directory: &AbsolutePath,
        arguments: &[&OsStr],
        deadline: Deadline,
    ) -> Result<Vec<u8>, EvaluationError> {
        OsFileSystem.run_git(directory, arguments, deadline)
    }
}
