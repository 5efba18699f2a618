//! The Unix side of the platform interface.

use std::fs::{DirBuilder, File, Metadata, OpenOptions};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::fingerprint::FileFingerprint;

/// Returns the fingerprint of a file. No program can set the change time back, so it reveals edits
/// that keep the size and the modification time.
pub fn get_file_fingerprint(
    metadata: &Metadata,
    _get_path: impl FnOnce() -> PathBuf,
) -> FileFingerprint {
    let [seconds, nanoseconds] = [metadata.ctime(), metadata.ctime_nsec()].map(i64::cast_unsigned);
    FileFingerprint {
        identity: (metadata.dev(), metadata.ino()),
        state: [
            seconds,
            nanoseconds,
            metadata.mtime().cast_unsigned(),
            metadata.mtime_nsec().cast_unsigned(),
            metadata.len(),
        ],
        change_time: SystemTime::UNIX_EPOCH.checked_add(Duration::new(seconds, nanoseconds as u32)),
    }
}

/// Makes opening a named pipe return without waiting for its other end.
pub fn set_nonblocking(options: &mut OpenOptions) -> &mut OpenOptions {
    options.custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY)
}

/// Makes a created file accessible only to its owner.
pub fn set_private_file_mode(options: &mut OpenOptions) -> &mut OpenOptions {
    options.mode(0o600)
}

/// Makes a created directory accessible only to its owner.
pub fn set_private_directory_mode(builder: &mut DirBuilder) -> &mut DirBuilder {
    builder.mode(0o700)
}

/// Gives `file` the owner in `metadata`. Only root may do so, and only root needs to.
pub fn copy_owner(file: &File, metadata: &Metadata) {
    let _ = std::os::unix::fs::fchown(file, Some(metadata.uid()), Some(metadata.gid()));
}

/// Makes a closed pipe and a file size limit errors of the write instead of fatal signals.
pub fn ignore_write_signals() {
    for signal in [libc::SIGPIPE, libc::SIGXFSZ] {
        // SAFETY: `SIG_IGN` installs no handler, so none of our code runs in a signal context.
        unsafe { libc::signal(signal, libc::SIG_IGN) };
    }
}

/// Returns the user's directory for disposable data.
pub fn get_cache_directory() -> Option<PathBuf> {
    dirs::cache_dir()
}

/// Returns the user's directory for logs and state.
pub fn get_state_directory() -> Option<PathBuf> {
    dirs::state_dir().or_else(dirs::data_local_dir)
}
