//! File I/O that does not block on a pipe, read without bound or leave a partial file.

use std::env;
use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use super::platform;
use crate::base::AbsolutePath;

/// Opens a regular file, and returns it with its size in bytes.
pub fn open_file(path: &Path, options: &mut OpenOptions) -> io::Result<(File, u64)> {
    let file = platform::set_nonblocking(options).open(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(create_not_regular_error());
    }
    Ok((file, metadata.len()))
}

/// Returns the error for a path that is a directory, a pipe or a device.
pub fn create_not_regular_error() -> io::Error {
    io::Error::new(ErrorKind::InvalidInput, "it is not a regular file")
}

/// Reads a regular file of at most `max_size` bytes.
pub fn read_bytes(path: &Path, max_size: u64) -> io::Result<Vec<u8>> {
    let (file, size) = open_file(path, File::options().read(true))?;
    if size > max_size {
        let message = format!("it is larger than {} MiB", max_size >> 20);
        return Err(io::Error::new(ErrorKind::FileTooLarge, message));
    }
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(size).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Reads a regular file of at most `max_size` bytes, and decodes it with [`decode_text`].
pub fn read_text(path: &Path, max_size: u64) -> io::Result<String> {
    Ok(decode_text(&read_bytes(path, max_size)?))
}

/// Decodes UTF-8, or UTF-16 with a byte order mark. Invalid sequences become U+FFFD.
pub fn decode_text(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// Returns the entries of `directory` that have `extension` in any letter case, sorted by name.
pub fn list_files(directory: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
    files.retain(|path| {
        path.extension()
            .is_some_and(|actual| actual.eq_ignore_ascii_case(extension))
    });
    files.sort();
    files
}

/// Creates `directory` and its ancestors, accessible only to their owner.
pub fn create_private_directory(directory: &Path) -> io::Result<()> {
    platform::set_private_directory_mode(DirBuilder::new().recursive(true)).create(directory)
}

/// Like [`open_file`], but creates a missing file and its ancestors, accessible only to their owner.
pub fn open_private_file(path: &Path, options: &mut OpenOptions) -> io::Result<(File, u64)> {
    platform::ignore_write_signals();
    let options = platform::set_private_file_mode(options.create(true));
    open_file(path, options).or_else(|_| {
        create_private_directory(path.parent().unwrap_or(path))?;
        open_file(path, options)
    })
}

/// Replaces a file atomically. `prepare` receives the new file before the rename.
pub fn replace_file(
    path: &Path,
    bytes: &[u8],
    prepare: impl FnOnce(&File) -> io::Result<()>,
) -> io::Result<()> {
    platform::ignore_write_signals();
    let mut temporary = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    temporary.write_all(bytes)?;
    prepare(temporary.as_file())?;
    temporary.persist(path)?;
    Ok(())
}

/// Creates a file atomically, with its ancestors. An existing file is an error of kind
/// [`ErrorKind::AlreadyExists`].
pub fn create_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let directory = path.parent().unwrap_or(path);
    fs::create_dir_all(directory).map_err(io::Error::other)?;
    let mut temporary =
        tempfile::Builder::new().make_in(directory, |path| File::create_new(path))?;
    temporary.write_all(bytes)?;
    temporary.persist_noclobber(path)?;
    Ok(())
}

/// Returns the process's working directory, or `/` if it was deleted.
pub fn get_working_directory() -> AbsolutePath {
    AbsolutePath::from_native(&env::current_dir().unwrap_or_default())
}

/// Resolves `path` against the working directory.
pub fn resolve_path(path: &Path) -> AbsolutePath {
    if path.has_root() {
        return AbsolutePath::from_native(path);
    }
    AbsolutePath::from_native(&get_working_directory().as_path().join(path))
}

/// Returns the user's home directory: `HOME`, or `USERPROFILE` on Windows.
pub fn get_home_directory() -> Option<AbsolutePath> {
    Some(resolve_path(&env::home_dir()?))
}

/// Returns the directory that the environment variable `name` holds, unless it is unset or empty.
/// A leading `~` is expanded, because a host's settings file passes it on literally.
pub fn get_directory_variable(name: &str) -> Option<AbsolutePath> {
    let directory = PathBuf::from(env::var_os(name).filter(|value| !value.is_empty())?);
    Some(match directory.strip_prefix("~") {
        Ok(rest) => resolve_path(&env::home_dir()?.join(rest)),
        Err(_) => resolve_path(&directory),
    })
}
