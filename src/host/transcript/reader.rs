//! Reads the rows of a JSON Lines file in blocks. Memory is one block, or the longest row.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::ControlFlow;
use std::time::Duration;

use crate::base::{AbsolutePath, Deadline};
use crate::system::os;

/// The size of a block, which fits in a processor's second-level cache.
const BLOCK_SIZE: usize = 256 << 10;
/// The size of the first block of a backward read, which often is the last.
const INITIAL_BLOCK_SIZE: usize = 32 << 10;
/// How long a host may take to write an event to its transcript.
const TRANSCRIPT_FLUSH_TIMEOUT: Duration = Duration::from_millis(300);
/// How far from the end an awaited row is searched for: results of parallel calls may follow it.
const MAX_FLUSH_TAIL_SIZE: usize = 2 << 20;
const FLUSH_POLL_INTERVAL: Duration = Duration::from_millis(5);

/// The byte range of a row in its file.
#[derive(Clone, Copy, Debug)]
pub struct RowLocation {
    /// The offset of the first byte.
    pub offset: u64,
    /// The length without the newline.
    pub length: usize,
}

/// Visits each row of the file at `path` with its offset and newline, until `visit` breaks.
pub fn read_rows(
    path: &AbsolutePath,
    mut visit: impl FnMut(&[u8], u64) -> ControlFlow<()>,
) -> io::Result<()> {
    let (file, _) = os::open_file(path.as_path(), File::options().read(true))?;
    let mut reader = BufReader::with_capacity(BLOCK_SIZE / 4, file);
    let mut row = Vec::new();
    let mut offset = 0;
    while reader.read_until(b'\n', &mut row)? > 0 && visit(&row, offset).is_continue() {
        offset += row.len() as u64;
        row.clear();
    }
    Ok(())
}

/// Returns the first row of the file at `path` that is not blank; it is empty if there is none.
pub fn read_first_row(path: &AbsolutePath) -> io::Result<String> {
    let mut first_row = String::new();
    read_rows(path, |row, _| {
        if row.trim_ascii().is_empty() {
            return ControlFlow::Continue(());
        }
        first_row = os::decode_text(row.trim_ascii());
        ControlFlow::Break(())
    })?;
    Ok(first_row)
}

/// Reads rows from the last to the first.
pub struct BackwardReader {
    file: File,
    /// The bytes from `block_offset` on. Only the first `block_length` are valid.
    buffer: Vec<u8>,
    block_offset: u64,
    block_length: usize,
    /// The end of the next row, or `None` after the first row of the file.
    next_row_end: Option<u64>,
}

impl BackwardReader {
    /// Opens the file at `path`, positioned after its last row.
    pub fn open(path: &AbsolutePath) -> io::Result<Self> {
        let (file, size) = os::open_file(path.as_path(), File::options().read(true))?;
        Ok(Self {
            file,
            buffer: Vec::new(),
            block_offset: size,
            block_length: 0,
            next_row_end: Some(size),
        })
    }

    /// Moves to the previous row, which may be empty, and returns its location.
    pub fn move_to_previous_row(&mut self) -> io::Result<Option<RowLocation>> {
        let Some(row_end) = self.next_row_end else {
            return Ok(None);
        };
        let mut newline_offset = self.find_newline_before(row_end);
        let mut block_end = row_end;
        while newline_offset.is_none() && self.block_offset > 0 {
            let block_size = (self.buffer.len() * 2).clamp(INITIAL_BLOCK_SIZE, BLOCK_SIZE);
            self.load_block(block_end.saturating_sub(block_size as u64), block_end)?;
            newline_offset = self.find_newline_before(block_end);
            block_end = self.block_offset;
        }
        let offset = newline_offset.map_or(0, |offset| offset + 1);
        let length = (row_end - offset) as usize;
        let location = RowLocation { offset, length };
        if self.get_loaded_row(location).is_none() {
            self.load_block(offset.saturating_sub(1), row_end)?;
        }
        self.next_row_end = newline_offset;
        Ok(Some(location))
    }

    /// Moves past the previous row and all whole rows before it in the same block, and returns them.
    pub fn move_to_previous_block(&mut self) -> io::Result<Option<&[u8]>> {
        let Some(last_row) = self.move_to_previous_row()? else {
            return Ok(None);
        };
        let end = (last_row.offset - self.block_offset) as usize + last_row.length;
        let start = match memchr::memchr(b'\n', &self.buffer[..end]) {
            Some(newline_index) if self.block_offset > 0 => newline_index + 1,
            _ => 0,
        };
        self.next_row_end = (self.block_offset + start as u64).checked_sub(1);
        Ok(Some(&self.buffer[start..end]))
    }

    /// Continues with the row before the one that starts at `offset`.
    pub fn seek_before(&mut self, offset: u64) {
        self.next_row_end = offset.checked_sub(1);
        self.block_offset = offset.saturating_sub(1);
        self.block_length = 0;
    }

    /// Returns the row at `location` if it is in memory, as the current row always is.
    pub fn get_loaded_row(&self, location: RowLocation) -> Option<&[u8]> {
        let start = location.offset.checked_sub(self.block_offset)? as usize;
        self.buffer[..self.block_length].get(start..start + location.length)
    }

    /// Returns the row at `location`, which is read into `spare_buffer` unless it is in memory.
    pub fn read_row<'a>(
        &'a self,
        location: RowLocation,
        spare_buffer: &'a mut Vec<u8>,
    ) -> io::Result<&'a [u8]> {
        if let Some(row) = self.get_loaded_row(location) {
            return Ok(row);
        }
        read_range(&self.file, location.offset, location.length, spare_buffer)?;
        Ok(&spare_buffer[..location.length])
    }

    fn find_newline_before(&self, end: u64) -> Option<u64> {
        let unread_bytes = &self.buffer[..(end - self.block_offset) as usize];
        Some(self.block_offset + memchr::memrchr(b'\n', unread_bytes)? as u64)
    }

    fn load_block(&mut self, start: u64, end: u64) -> io::Result<()> {
        self.block_offset = start;
        self.block_length = (end - start) as usize;
        read_range(&self.file, start, self.block_length, &mut self.buffer)
    }
}

/// Reads `length` bytes at `offset` into the start of `buffer`, which never shrinks.
fn read_range(mut file: &File, offset: u64, length: usize, buffer: &mut Vec<u8>) -> io::Result<()> {
    if buffer.len() < length {
        *buffer = vec![0; length];
    }
    file.seek(SeekFrom::Start(offset))?;
    file.read_exact(&mut buffer[..length])
}

/// Returns the first value that `parse` gives for the rows that end in the last `tail_size` bytes of
/// the file at `path`, from the last row on. An unreadable file has no rows.
pub fn find_last_row<T>(
    path: &AbsolutePath,
    tail_size: usize,
    mut parse: impl FnMut(&[u8]) -> Option<T>,
) -> Option<T> {
    let mut reader = BackwardReader::open(path).ok()?;
    let mut read_size = 0;
    while read_size <= tail_size {
        let location = reader.move_to_previous_row().ok()??;
        if let Some(value) = parse(reader.get_loaded_row(location)?) {
            return Some(value);
        }
        read_size += location.length + 1;
    }
    None
}

/// Waits until `is_expected_row` accepts one of the last rows of the file at `path`, or until
/// [`TRANSCRIPT_FLUSH_TIMEOUT`] has passed.
pub fn wait_for_flush(path: &AbsolutePath, is_expected_row: impl Fn(&[u8]) -> bool) {
    let deadline = Deadline::after(TRANSCRIPT_FLUSH_TIMEOUT);
    let accept_row = |row: &[u8]| is_expected_row(row).then_some(());
    while find_last_row(path, MAX_FLUSH_TAIL_SIZE, accept_row).is_none() && deadline.check().is_ok()
    {
        std::thread::sleep(FLUSH_POLL_INTERVAL);
    }
}

/// Returns an RFC 3339 `timestamp` in milliseconds since the epoch, or 0 if it is invalid.
pub fn parse_time(timestamp: &[u8]) -> u64 {
    match jiff::fmt::temporal::DateTimeParser::new().parse_timestamp(timestamp) {
        Ok(time) => u64::try_from(time.as_millisecond()).unwrap_or(0),
        Err(_) => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_rows_of_any_length_backward() {
        let lengths = [
            0,
            1,
            700,
            INITIAL_BLOCK_SIZE,
            BLOCK_SIZE - 1,
            3 * BLOCK_SIZE,
        ];
        let mut random = fastrand::Rng::with_seed(1);
        let directory = tempfile::tempdir().unwrap();
        let path = AbsolutePath::from_native(&directory.path().join("rows.jsonl"));
        for row_count in 1..20 {
            let rows: Vec<_> = (0..row_count)
                .map(|index| vec![b'a' + index; lengths[random.usize(..lengths.len())]])
                .collect();
            std::fs::write(path.as_path(), rows.join(&b'\n')).unwrap();
            let mut reader = BackwardReader::open(&path).unwrap();
            let mut locations = Vec::new();
            for expected_row in rows.iter().rev() {
                let location = reader.move_to_previous_row().unwrap().unwrap();
                assert!(reader.get_loaded_row(location).unwrap() == expected_row);
                locations.push(location);
            }
            assert!(reader.move_to_previous_row().unwrap().is_none());
            let mut block_reader = BackwardReader::open(&path).unwrap();
            let mut blocks = Vec::new();
            while let Some(block) = block_reader.move_to_previous_block().unwrap() {
                blocks.insert(0, block.to_vec());
            }
            assert!(blocks.join(&b'\n') == rows.join(&b'\n'));
            let mut spare_buffer = Vec::new();
            let last_row = reader.read_row(locations[0], &mut spare_buffer).unwrap();
            assert!(last_row == rows.last().unwrap());
            reader.seek_before(locations[0].offset);
            let previous_offset = reader.move_to_previous_row().unwrap().map(|row| row.offset);
            assert_eq!(previous_offset, locations.get(1).map(|row| row.offset));
        }
    }
}
