//! Lists the files of rule directories with their metadata, without reading them.

use std::ffi::OsString;
use std::fs::{self, DirEntry};
use std::io::{self, ErrorKind};

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::discovery::{
    RULES_DIRECTORY_NAME, RuleDirectory, STEERHOOK_DIRECTORY_NAME, is_rule_file_name,
};
use crate::base::AbsolutePath;
use crate::rule::RuleScope;
use crate::system::os;
use crate::system::platform::{self, FileFingerprint};

/// The number of levels below `hookify/` that are searched for misplaced rules.
const MAX_SUBDIRECTORY_DEPTH: usize = 6;

/// One listed directory that has candidates, or that cannot be listed.
pub(super) struct Listing<'a> {
    pub rule_directory: &'a RuleDirectory,
    pub path: AbsolutePath,
    /// Whether `path` is a subdirectory whose rules are reported instead of loaded.
    pub is_nested: bool,
    pub files: Vec<ListedFile>,
    pub error: Option<ListingError>,
}

/// Why the files of a directory are unknown.
pub(super) enum ListingError {
    DanglingLink,
    Io(io::Error),
}

/// A file that has the name of a rule.
pub(super) struct ListedFile {
    pub name: OsString,
    pub is_link: bool,
    /// Of the file or of the link's target. Anything but a regular file is an error.
    pub fingerprint: io::Result<FileFingerprint>,
    pub is_empty: bool,
}

/// Which entries of a directory matter.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Level {
    /// `.claude`: `hookify.*.md`, and the subdirectory `hookify`.
    Config,
    /// `hookify`, the steerhook directory, or a directory this many levels below: all entries.
    Rules(usize),
}

/// Lists `directories` and their subdirectories. The result is in the order of `directories`.
pub(super) fn scan_directories(directories: &[RuleDirectory]) -> Vec<Listing<'_>> {
    let mut listings = Vec::new();
    // The user's directory is listed first, because it shows whether the steerhook directory exists.
    let mut missing_directory = None;
    for directory in directories.iter().rev() {
        if missing_directory.as_ref() == Some(&directory.path) {
            continue;
        }
        let level = match directory.scope {
            RuleScope::Steerhook => Level::Rules(0),
            _ => Level::Config,
        };
        let has_steerhook = scan_directory(directory, directory.path.clone(), level, &mut listings);
        if directory.scope == RuleScope::User && !has_steerhook {
            missing_directory = Some(directory.path.join(STEERHOOK_DIRECTORY_NAME));
        }
    }
    listings.reverse();
    listings
}

/// Appends the listings below `path`, then its own. Returns whether it may contain `steerhook`.
fn scan_directory<'a>(
    rule_directory: &'a RuleDirectory,
    path: AbsolutePath,
    level: Level,
    listings: &mut Vec<Listing<'a>>,
) -> bool {
    let mut files = Vec::new();
    let mut subdirectories = Vec::new();
    let mut has_steerhook = false;
    let result = fs::read_dir(&path).and_then(|entries| {
        for entry in entries {
            let entry = entry?;
            let name = entry.file_name();
            if is_rule_file_name(name.as_encoded_bytes(), level != Level::Config) {
                files.push(inspect_file(&entry, name));
            } else if let Some(next_level) = get_subdirectory_level(&entry, &name, level) {
                subdirectories.push((name, next_level));
            } else {
                has_steerhook |= name.eq_ignore_ascii_case(STEERHOOK_DIRECTORY_NAME);
            }
        }
        Ok(())
    });
    for (name, next_level) in subdirectories {
        scan_directory(rule_directory, path.join_name(&name), next_level, listings);
    }
    let error = result.err().and_then(|error| match error.kind() {
        ErrorKind::NotFound if path.as_path().is_symlink() => Some(ListingError::DanglingLink),
        ErrorKind::NotFound | ErrorKind::NotADirectory => None,
        _ => Some(ListingError::Io(error)),
    });
    has_steerhook |= error.is_some();
    if !files.is_empty() || error.is_some() {
        listings.push(Listing {
            rule_directory,
            path,
            is_nested: matches!(level, Level::Rules(1..)),
            files,
            error,
        });
    }
    has_steerhook
}

/// Returns the level at which `entry` is listed, or `None` if it is not.
fn get_subdirectory_level(entry: &DirEntry, name: &OsString, level: Level) -> Option<Level> {
    match level {
        Level::Config if name == RULES_DIRECTORY_NAME => Some(Level::Rules(0)),
        Level::Rules(depth)
            if depth < MAX_SUBDIRECTORY_DEPTH
                && !name.as_encoded_bytes().starts_with(b".")
                && entry
                    .file_type()
                    .is_ok_and(|file_type| !file_type.is_file()) =>
        {
            Some(Level::Rules(depth + 1))
        }
        _ => None,
    }
}

fn inspect_file(entry: &DirEntry, name: OsString) -> ListedFile {
    let mut metadata = entry.metadata();
    let is_link = metadata
        .as_ref()
        .is_ok_and(|metadata| metadata.is_symlink());
    if is_link {
        metadata = fs::metadata(entry.path());
    }
    let is_empty = metadata.as_ref().is_ok_and(|metadata| metadata.len() == 0);
    let fingerprint = metadata.and_then(|metadata| {
        if !metadata.is_file() {
            return Err(os::create_not_regular_error());
        }
        Ok(platform::get_file_fingerprint(&metadata, || entry.path()))
    });
    ListedFile {
        name,
        is_link,
        fingerprint,
        is_empty,
    }
}

/// Returns a hash of everything that the compiled rules of `directories` depend on: the build of
/// hookify, the directories, and the name and the metadata of each file.
pub(super) fn compute_fingerprint(directories: &[RuleDirectory], listings: &[Listing]) -> u64 {
    let mut hash = xxh3_64(env!("HOOKIFY_BUILD").as_bytes());
    let mut add = |bytes: &[u8]| hash = xxh3_64_with_seed(bytes, hash);
    for directory in directories {
        add(directory.path.as_path().as_os_str().as_encoded_bytes());
        add(directory.base_directory.as_str().as_bytes());
        add(&[directory.scope as u8]);
    }
    for listing in listings {
        add(listing.path.as_str().as_bytes());
        add(&[match &listing.error {
            None => 0,
            Some(ListingError::DanglingLink) => 1,
            Some(ListingError::Io(error)) => 2 + error.kind() as u8,
        }]);
        for file in &listing.files {
            let mut words = [0; 8];
            words[0] = u64::from(file.is_link);
            match &file.fingerprint {
                Ok(fingerprint) => {
                    (words[1], words[2]) = fingerprint.identity;
                    words[3..].copy_from_slice(&fingerprint.state);
                }
                Err(error) => words[1] = error.kind() as u64,
            }
            add(file.name.as_encoded_bytes());
            add(words.map(u64::to_le_bytes).as_flattened());
        }
    }
    hash
}
