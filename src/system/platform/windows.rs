//! The Windows side of the platform interface.

use std::fs::{DirBuilder, File, Metadata, OpenOptions};
use std::io::Read;
use std::path::PathBuf;

use xxhash_rust::xxh3::xxh3_64;

use super::fingerprint::FileFingerprint;
use crate::base::MAX_RULE_FILE_SIZE;

/// Returns the fingerprint of a file. Stable Rust exposes neither a file index nor a change time
/// on Windows, so hashes of the canonical path and of the content replace them.
pub fn get_file_fingerprint(
    metadata: &Metadata,
    get_path: impl FnOnce() -> PathBuf,
) -> FileFingerprint {
    let path = get_path();
    let mut content = Vec::new();
    if let Ok(file) = File::open(&path) {
        let _ = file.take(MAX_RULE_FILE_SIZE).read_to_end(&mut content);
    }
    let canonical_path = path.canonicalize().unwrap_or(path);
    FileFingerprint {
        identity: (0, xxh3_64(canonical_path.as_os_str().as_encoded_bytes())),
        state: [xxh3_64(&content), metadata.len(), 0, 0, 0],
        change_time: None,
    }
}

/// Returns `options` unchanged: named pipes are not in the file system's namespace.
pub fn set_nonblocking(options: &mut OpenOptions) -> &mut OpenOptions {
    options
}

/// Returns `options` unchanged: files in the user's profile are already private.
pub fn set_private_file_mode(options: &mut OpenOptions) -> &mut OpenOptions {
    options
}

/// Returns `builder` unchanged: directories in the user's profile are already private.
pub fn set_private_directory_mode(builder: &mut DirBuilder) -> &mut DirBuilder {
    builder
}

/// Does nothing: a new file inherits its directory's access control list.
pub fn copy_owner(_file: &File, _metadata: &Metadata) {}

/// Does nothing: a failed write raises no signal.
pub fn ignore_write_signals() {}

/// Returns `LOCALAPPDATA`, or its default below `USERPROFILE`.
pub fn get_cache_directory() -> Option<PathBuf> {
    match std::env::var_os("LOCALAPPDATA").filter(|value| !value.is_empty()) {
        Some(directory) => Some(directory.into()),
        None => Some(std::env::home_dir()?.join("AppData").join("Local")),
    }
}

/// Returns the same directory as [`get_cache_directory`].
pub fn get_state_directory() -> Option<PathBuf> {
    get_cache_directory()
}
