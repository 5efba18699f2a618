//! Reads and updates a session's record. A read takes no lock, and an update that changes nothing
//! writes nothing.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128};

use super::directories::{MAX_FILE_AGE, get_state_directory, remove_expired_files};
use super::record::SessionRecord;
use crate::base::Deadline;
use crate::system::{os, platform};

/// The time that an update waits for the hooks of parallel calls.
const LOCK_TIMEOUT: Duration = Duration::from_secs(2);
const LOCK_RETRY_INTERVAL: Duration = Duration::from_millis(1);
/// The size of the first read, in bytes. It covers the record of an ordinary session.
const INITIAL_READ_SIZE: usize = 1024;
/// Seeds the checksum, so that a record in another layout is not decoded.
const FORMAT_VERSION: u64 = 1;

/// The length and the checksum of the record that follows.
type Header = [[u8; 8]; 2];

/// The record of one session, and the location that it persists in.
pub struct SessionState {
    storage: Storage,
    record: SessionRecord,
    /// The handle of the initial read. The hook exits without the system call that closes it.
    _file: Option<File>,
}

enum Storage {
    File(PathBuf),
    Memory,
    Unavailable,
}

impl SessionState {
    /// Reads the record of `session_id`. A missing or corrupt record is empty. Without an
    /// identifier or a state directory, no update persists.
    pub fn open(session_id: Option<&str>) -> Self {
        let Some(path) = session_id.and_then(get_session_path) else {
            return Self::new(Storage::Unavailable);
        };
        let mut file = platform::set_nonblocking(File::options().read(true))
            .open(&path)
            .ok();
        let mut record = None;
        if let Some(file) = &mut file {
            record = read_record(file);
            // Another process may be in the middle of a write.
            if record.is_none() && acquire_lock(file).is_ok() {
                record = file.rewind().ok().and_then(|()| read_record(file));
                let _ = file.unlock();
            }
        }
        Self {
            storage: Storage::File(path),
            record: record.unwrap_or_default(),
            _file: file,
        }
    }

    /// Returns an empty state whose updates persist only in this value.
    pub fn in_memory() -> Self {
        Self::new(Storage::Memory)
    }

    fn new(storage: Storage) -> Self {
        Self {
            storage,
            record: SessionRecord::default(),
            _file: None,
        }
    }

    /// Returns the record as of the last read or update.
    pub fn get_record(&self) -> &SessionRecord {
        &self.record
    }

    /// Returns the record, for a change that only this process observes.
    pub fn get_record_mut(&mut self) -> &mut SessionRecord {
        &mut self.record
    }

    /// Applies `change` to a copy of the record and, only if that modifies it, once more as in
    /// [`Self::update_locked`]. Returns `None` if a modification could not be stored.
    pub fn update<T>(&mut self, change: impl Fn(&mut SessionRecord) -> T) -> Option<T> {
        let mut copy = self.record.clone();
        let result = change(&mut copy);
        if encode_record(&copy) == encode_record(&self.record) {
            return Some(result);
        }
        self.update_locked(change)
    }

    /// Applies `change` to the latest record under an exclusive lock, and stores the result.
    /// Returns `None` if that fails, in which case `change` may not have been called.
    pub fn update_locked<T>(&mut self, change: impl FnOnce(&mut SessionRecord) -> T) -> Option<T> {
        let path = match &self.storage {
            Storage::File(path) => path,
            Storage::Memory => return Some(change(&mut self.record)),
            Storage::Unavailable => return None,
        };
        let mut file = open_locked(path).ok()?;
        if let Some(latest) = read_record(&mut file) {
            self.record = latest;
        }
        let previous_bytes = encode_record(&self.record);
        let result = change(&mut self.record);
        let bytes = encode_record(&self.record);
        if bytes != previous_bytes {
            file.rewind().ok()?;
            file.write_all(&bytes).ok()?;
        }
        Some(result)
    }
}

fn get_session_path(session_id: &str) -> Option<PathBuf> {
    let name = format!("sessions/{:032x}", xxh3_128(session_id.as_bytes()));
    Some(get_state_directory()?.join(name))
}

fn open_locked(path: &Path) -> io::Result<File> {
    let (file, size) = os::open_private_file(path, File::options().read(true).write(true))?;
    if size == 0
        && let Some(directory) = path.parent()
    {
        remove_expired_files(directory, MAX_FILE_AGE);
    }
    acquire_lock(&file)?;
    Ok(file)
}

fn acquire_lock(file: &File) -> io::Result<()> {
    let deadline = Deadline::after(LOCK_TIMEOUT);
    while let Err(error) = file.try_lock() {
        let error = io::Error::from(error);
        if error.kind() != ErrorKind::WouldBlock || deadline.check().is_err() {
            return Err(error);
        }
        std::thread::sleep(LOCK_RETRY_INTERVAL);
    }
    Ok(())
}

fn encode_record(record: &SessionRecord) -> Vec<u8> {
    let body = postcard::to_vec(record).unwrap_or_default();
    let checksum = xxh3_64_with_seed(&body, FORMAT_VERSION);
    let header: Header = [body.len() as u64, checksum].map(u64::to_le_bytes);
    [header.as_flattened(), &body].concat()
}

/// Returns `None` if the file is empty or corrupt. Bytes after the record are ignored.
fn read_record(file: &mut File) -> Option<SessionRecord> {
    let mut bytes = vec![0; INITIAL_READ_SIZE];
    let read_size = file.read(&mut bytes).ok()?;
    bytes.truncate(read_size);
    let header: Header = *bytes.as_chunks().0.first_chunk()?;
    let [length, checksum] = header.map(u64::from_le_bytes);
    let end = length.checked_add(size_of::<Header>() as u64)?;
    if end > read_size as u64 {
        let mut remainder = file.take(end - read_size as u64);
        remainder.read_to_end(&mut bytes).ok()?;
    }
    let body = bytes.get(size_of::<Header>()..usize::try_from(end).ok()?)?;
    if xxh3_64_with_seed(body, FORMAT_VERSION) != checksum {
        return None;
    }
    postcard::from_bytes(body).ok()
}
