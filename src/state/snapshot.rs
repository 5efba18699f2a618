//! Content-addressed copies of rule sets, which all sessions share. A session stores only a digest,
//! and reads the snapshot when its rule files have changed.

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::directories::{get_state_directory, write_expiring_file};
use crate::rule::{RuleId, RuleOrigin};
use crate::system::os;

/// The time after its last use at which a snapshot is removed. It exceeds the age at which a
/// session's state is removed, because the updates of a session do not renew its snapshots.
const MAX_SNAPSHOT_AGE: Duration = Duration::from_hours(90 * 24);
/// The size of the largest snapshot that is read, in bytes.
const MAX_SNAPSHOT_SIZE: u64 = 1 << 30;

/// The files of a rule set at one time.
#[derive(Default, Serialize, Deserialize)]
pub struct RuleSnapshot {
    /// One entry for each rule file.
    pub entries: Vec<SnapshotEntry>,
}

/// One rule file of a snapshot.
#[derive(Serialize, Deserialize)]
pub struct SnapshotEntry {
    /// Where the file was loaded from.
    pub origin: RuleOrigin,
    /// The hash of the file's path and text.
    pub rule_id: RuleId,
    /// The file's text, if it is a valid enforcing rule.
    pub enforcing_text: Option<String>,
}

impl RuleSnapshot {
    /// Reads the snapshot of the rule set with `digest`.
    pub fn read(digest: u64) -> io::Result<Self> {
        let bytes = os::read_bytes(&get_snapshot_path(digest)?, MAX_SNAPSHOT_SIZE)?;
        postcard::from_bytes(&bytes).map_err(io::Error::other)
    }

    /// Stores this snapshot under `digest`.
    pub fn write(&self, digest: u64) -> io::Result<()> {
        let path = get_snapshot_path(digest)?;
        write_expiring_file(&path, MAX_SNAPSHOT_AGE, || postcard::to_vec(self))
    }

    /// Postpones the expiry of the snapshot with `digest`. It is an error if there is none.
    pub fn renew(digest: u64) -> io::Result<()> {
        let path = get_snapshot_path(digest)?;
        let (file, _) = os::open_file(&path, File::options().write(true))?;
        file.set_modified(SystemTime::now())
    }
}

fn get_snapshot_path(digest: u64) -> io::Result<PathBuf> {
    let directory = get_state_directory().ok_or(io::ErrorKind::NotFound)?;
    Ok(directory.join(format!("snapshots/{digest:016x}")))
}
