//! Reads and compiles the listed files of one rule set.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::time::{Duration, SystemTime};

use super::precedence::override_warnings;
use super::scan::{ListedFile, Listing, ListingError};
use crate::compiler::RuleFile;
use crate::rule::{Diagnostic, DiagnosticCode, RuleOrigin, RuleScope, RuleStatus, SourceSpan};

/// The largest resolution of a file system clock that has fractions of a second.
const FINE_CLOCK_RESOLUTION: Duration = Duration::from_millis(20);
/// The largest resolution of a file system clock that has only seconds.
const COARSE_CLOCK_RESOLUTION: Duration = Duration::from_millis(2020);
/// The delay before a file that an editor has just truncated is read again.
const REREAD_DELAY: Duration = Duration::from_millis(2);
/// The number of such repeated reads for one rule set.
const MAX_REREAD_COUNT: usize = 10;

/// The compiled files of a rule set.
pub(super) struct ReadResult {
    /// The user's rules first, then by file name.
    pub files: Vec<RuleFile>,
    /// Whether every later change to the files also changes their fingerprint.
    pub is_cacheable: bool,
}

struct Reader {
    start_time: SystemTime,
    reread_count: usize,
    is_cacheable: bool,
}

/// Reads the files of `listings`. A file that is reached by two paths counts once.
pub(super) fn read_listings(listings: &[Listing]) -> ReadResult {
    let mut reader = Reader {
        start_time: SystemTime::now(),
        reread_count: 0,
        is_cacheable: true,
    };
    let mut files = Vec::new();
    let mut identities = HashSet::new();
    // A nested file is read last, so that it is not reported if a link loads it.
    let loaded_listings = listings.iter().filter(|listing| !listing.is_nested);
    let nested_listings = listings.iter().filter(|listing| listing.is_nested);
    for listing in loaded_listings.chain(nested_listings) {
        let precedence = listing.rule_directory.precedence;
        if let Some(error) = &listing.error {
            files.push((precedence, report_listing_error(listing, error)));
        }
        for listed_file in &listing.files {
            let path = listing.path.join_name(&listed_file.name);
            let origin = RuleOrigin {
                is_link: listed_file.is_link,
                ..listing.rule_directory.create_origin(path)
            };
            if is_shadowed(listing, &origin) {
                continue;
            }
            if let Ok(fingerprint) = &listed_file.fingerprint
                && !identities.insert(fingerprint.identity)
            {
                continue;
            }
            let file = reader.read_file(listed_file, origin);
            if file.is_plain_page() {
                continue;
            }
            if !listing.is_nested {
                files.push((precedence, file));
            } else if file.rule.status != RuleStatus::Disabled {
                files.push((precedence, report_nested_rule(file.rule.origin)));
            }
        }
    }
    override_warnings(&mut files);
    let mut files: Vec<_> = files.into_iter().map(|(_, file)| file).collect();
    files.sort_by_cached_key(|file| {
        let origin = &file.rule.origin;
        let is_user_rule = matches!(origin.scope, RuleScope::User | RuleScope::Steerhook);
        (!is_user_rule, origin.get_file_name().to_owned())
    });
    ReadResult {
        files,
        is_cacheable: reader.is_cacheable,
    }
}

impl Reader {
    fn read_file(&mut self, listed_file: &ListedFile, origin: RuleOrigin) -> RuleFile {
        let fingerprint = match &listed_file.fingerprint {
            Ok(fingerprint) => fingerprint,
            Err(error) => return RuleFile::from_error(origin, error),
        };
        let is_recent = fingerprint
            .change_time
            .is_some_and(|time| is_within_clock_resolution(time, self.start_time));
        let mut file = RuleFile::read(origin);
        while file.text.is_empty()
            && (is_recent || !listed_file.is_empty)
            && file.get_read_error().is_none()
            && self.reread_count < MAX_REREAD_COUNT
        {
            self.reread_count += 1;
            std::thread::sleep(REREAD_DELAY);
            file = RuleFile::read(file.rule.origin);
        }
        let is_transient_error = file
            .get_read_error()
            .is_some_and(|kind| kind != ErrorKind::FileTooLarge);
        if is_recent || is_transient_error {
            self.is_cacheable = false;
        }
        file
    }
}

/// Returns whether a worktree has a file at the same relative path as `origin`.
fn is_shadowed(listing: &Listing, origin: &RuleOrigin) -> bool {
    let directory = listing.rule_directory;
    let (Some(shadowing_directory), Some(relative_path)) = (
        &directory.shadowed_by,
        origin.path.strip_directory_prefix(&directory.path),
    ) else {
        return false;
    };
    let shadowing_path = shadowing_directory.join(relative_path);
    shadowing_path.as_path().symlink_metadata().is_ok()
}

/// Returns whether a file that changed at `change_time` could change again with the same timestamp.
fn is_within_clock_resolution(change_time: SystemTime, now: SystemTime) -> bool {
    let timestamp = change_time.duration_since(SystemTime::UNIX_EPOCH);
    let resolution = match timestamp {
        Ok(timestamp) if timestamp.subsec_nanos() == 0 => COARSE_CLOCK_RESOLUTION,
        _ => FINE_CLOCK_RESOLUTION,
    };
    let distance = now.duration_since(change_time);
    distance.unwrap_or_else(|error| error.duration()) < resolution
}

fn report_listing_error(listing: &Listing, error: &ListingError) -> RuleFile {
    let origin = listing.rule_directory.create_origin(listing.path.clone());
    match error {
        ListingError::Io(error) => RuleFile::from_error(origin, error),
        ListingError::DanglingLink => {
            let diagnostic = Diagnostic::new(
                DiagnosticCode::DanglingDirectoryLink,
                SourceSpan::FIRST_LINE,
                "this rule directory is a symbolic link whose target does not exist",
                "restore the target, or delete the link",
            );
            RuleFile::from_diagnostic(origin, diagnostic)
        }
    }
}

fn report_nested_rule(origin: RuleOrigin) -> RuleFile {
    let help = match origin.scope {
        RuleScope::Steerhook => "move the file directly into the steerhook directory",
        _ => "move the file directly into `hookify/`",
    };
    let diagnostic = Diagnostic::new(
        DiagnosticCode::RuleInSubdirectory,
        SourceSpan::FIRST_LINE,
        "rules are not loaded from subdirectories",
        help,
    );
    RuleFile::from_diagnostic(origin, diagnostic)
}
