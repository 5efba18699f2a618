//! The log of matched rules, as JSON Lines. Rotation between two files bounds its size.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::directories::get_state_directory;
use crate::rule::Action;
use crate::system::os;

/// The size at which the current file is rotated, in bytes.
const MAX_LOG_FILE_SIZE: u64 = 256 << 10;
/// The size of the largest log file that is read, in bytes. One append can exceed the rotation size.
const MAX_READ_SIZE: u64 = 64 * MAX_LOG_FILE_SIZE;

/// One match of one rule.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LogEntry {
    /// Seconds since the Unix epoch.
    pub time: u64,
    /// The rule's name.
    pub rule: String,
    /// The rule's action in that event.
    pub action: Action,
    /// The tool's name, `prompt`, `stop` or `subagent_stop`.
    pub tool: String,
    /// The project directory.
    pub project: String,
    /// The path of the rule file.
    pub file: String,
}

/// Returns the value of [`LogEntry::time`] for a new entry.
pub fn get_current_time() -> u64 {
    let elapsed = SystemTime::UNIX_EPOCH.elapsed();
    elapsed.unwrap_or_default().as_secs()
}

/// Returns the paths of the rotated file and of the current one.
pub fn get_log_paths() -> Option<[PathBuf; 2]> {
    let directory = get_state_directory()?;
    Some(["log.old.jsonl", "log.jsonl"].map(|name| directory.join(name)))
}

/// Appends `entries` in one write, and rotates the log if it is full.
pub fn append_entries(entries: &[LogEntry]) -> io::Result<()> {
    if entries.is_empty() {
        return Ok(());
    }
    let Some([rotated_path, current_path]) = get_log_paths() else {
        return Ok(());
    };
    let mut lines = Vec::new();
    for entry in entries {
        // The newline comes first, so that a partial write corrupts no other line.
        lines.push(b'\n');
        serde_json::to_writer(&mut lines, entry)?;
    }
    let (mut file, size) = os::open_private_file(&current_path, File::options().append(true))?;
    file.write_all(&lines)?;
    if size + lines.len() as u64 > MAX_LOG_FILE_SIZE {
        rotate_log(&current_path, &rotated_path)?;
    }
    Ok(())
}

/// Renames a full log, unless another process does so. The lock is on a file of its own: Windows
/// cannot lock an append-only handle, and a lock on the log would fail concurrent appends there.
fn rotate_log(current_path: &Path, rotated_path: &Path) -> io::Result<()> {
    let lock_path = current_path.with_extension("lock");
    let (lock_file, _) = os::open_private_file(&lock_path, File::options().write(true))?;
    if lock_file.try_lock().is_ok() && fs::metadata(current_path)?.len() > MAX_LOG_FILE_SIZE {
        fs::rename(current_path, rotated_path)?;
    }
    Ok(())
}

/// Returns all readable entries, oldest first.
pub fn read_entries() -> Vec<LogEntry> {
    let mut entries = Vec::new();
    for path in get_log_paths().into_iter().flatten() {
        let text = os::read_text(&path, MAX_READ_SIZE).unwrap_or_default();
        entries.extend(
            text.lines()
                .filter_map(|line| serde_json::from_str(line).ok()),
        );
    }
    entries
}
