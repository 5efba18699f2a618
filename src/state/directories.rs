//! The locations of the cache and the state, and the expiry of their files.

use std::convert::Infallible;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::system::{os, platform};

/// The age at which a cache file or a session's state is removed.
pub(super) const MAX_FILE_AGE: Duration = Duration::from_hours(14 * 24);
/// The time between two scans of a directory for expired files.
const EXPIRY_INTERVAL: Duration = Duration::from_hours(24);
/// The file whose modification time is that of a directory's last scan.
const EXPIRY_MARKER: &str = "last-expiry";

/// The error of serializing a value into memory.
pub type EncodeError = postcard::SerializerError<Infallible, Infallible>;

/// Returns the directory of the rule cache, or `None` if the user has no home directory.
pub fn get_cache_directory() -> Option<PathBuf> {
    Some(platform::get_cache_directory()?.join("hookify/rules"))
}

/// Returns the directory of the log and the sessions, or `None` if the user has no home directory.
pub fn get_state_directory() -> Option<PathBuf> {
    Some(platform::get_state_directory()?.join("hookify"))
}

/// Atomically writes a private file at `path`, and removes the expired files beside it. `encode`
/// produces the content, and is called only if the directory is writable.
pub fn write_cache_file(
    path: &Path,
    encode: impl FnOnce() -> Result<Vec<u8>, EncodeError>,
) -> io::Result<()> {
    write_expiring_file(path, MAX_FILE_AGE, encode)
}

/// Like [`write_cache_file`], for a directory whose files expire after `max_age`.
pub(super) fn write_expiring_file(
    path: &Path,
    max_age: Duration,
    encode: impl FnOnce() -> Result<Vec<u8>, EncodeError>,
) -> io::Result<()> {
    let directory = path.parent().unwrap_or(path);
    os::create_private_directory(directory)?;
    os::replace_file(path, &[], |mut file| {
        file.write_all(&encode().map_err(io::Error::other)?)
    })?;
    remove_expired_files(directory, max_age);
    Ok(())
}

/// Removes the files of `directory` that are older than `max_age`, at most once per
/// [`EXPIRY_INTERVAL`].
pub(super) fn remove_expired_files(directory: &Path, max_age: Duration) {
    let marker = directory.join(EXPIRY_MARKER);
    if get_file_age(&marker).is_some_and(|age| age <= EXPIRY_INTERVAL)
        || os::open_private_file(&marker, File::options().write(true).truncate(true)).is_err()
    {
        return;
    }
    for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
        let path = entry.path();
        if get_file_age(&path).is_some_and(|age| age > max_age) {
            let _ = fs::remove_file(path);
        }
    }
}

fn get_file_age(path: &Path) -> Option<Duration> {
    let modification_time = fs::metadata(path).ok()?.modified().ok()?;
    Some(modification_time.elapsed().unwrap_or_default())
}
