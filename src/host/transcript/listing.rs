//! Lists the directories in which hosts keep transcripts.

use std::fs;

use crate::base::AbsolutePath;
use crate::system::os;

/// Returns the JSON Lines files in `directory`, sorted by name.
pub fn list_transcripts(directory: &AbsolutePath) -> Vec<AbsolutePath> {
    let files = os::list_files(directory.as_path(), "jsonl");
    files
        .iter()
        .map(|file| AbsolutePath::from_native(file))
        .collect()
}

/// Returns the directories in `directory`, sorted by name.
pub fn list_directories(directory: &AbsolutePath) -> Vec<AbsolutePath> {
    let entries = fs::read_dir(directory.as_path()).into_iter().flatten();
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| path.is_dir());
    paths.sort();
    paths
        .iter()
        .map(|path| AbsolutePath::from_native(path))
        .collect()
}
