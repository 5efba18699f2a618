//! The rules of one group of directories: from the cache if no file has changed, else from the files.

use std::fs::File;
use std::path::PathBuf;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::cache::{CacheReader, RuleHeader, RuleSetDigest, encode_rules, is_cache_enabled};
use super::discovery::RuleDirectory;
use super::precedence::collect_name_keys;
use super::reader::read_listings;
use super::scan::{Listing, compute_fingerprint, scan_directories};
use crate::base::AbsolutePath;
use crate::compiler::RuleFile;
use crate::rule::Rule;
use crate::state::{self, Package, RuleSnapshot, SnapshotEntry, compute_key};
use crate::system::platform;

/// Why a rule set is loaded.
#[derive(Clone, Debug)]
pub enum RuleSetKind {
    /// The user's rules, and those of the project at this directory.
    Project(AbsolutePath),
    /// The rules of the directory that the session has moved to.
    SessionRoot(AbsolutePath),
    /// The rules of a package.
    Package(Package),
}

impl RuleSetKind {
    /// Returns the key that identifies the rule set in a session, whatever its files are.
    pub fn compute_key(&self) -> u64 {
        match self {
            Self::Project(directory) => compute_key(&["project", directory.as_str()]),
            Self::SessionRoot(directory) => compute_key(&["root", directory.as_str()]),
            Self::Package(package) => compute_key(&["package", package.directory.as_str()]),
        }
    }
}

/// Rules that share one cache file and one baseline in the session.
pub struct RuleSet {
    kind: RuleSetKind,
    directories: Vec<RuleDirectory>,
    digest: RuleSetDigest,
    /// The valid cache file, if there is one.
    cache: Option<CacheReader<File>>,
    /// All rules, if there is no valid cache file.
    rules: Vec<Rule>,
}

impl RuleSet {
    /// Checks the metadata of the files in `directories`, and reads them unless they are cached.
    pub(super) fn open(kind: RuleSetKind, directories: Vec<RuleDirectory>) -> Self {
        let listings = scan_directories(&directories);
        let cache = open_cache(&directories, &listings);
        let mut rules = Vec::new();
        let digest = match &cache {
            Some(cache) => cache.get_digest(),
            None => {
                rules = compile_and_cache(&directories, &listings);
                RuleSetDigest::new(&rules)
            }
        };
        Self {
            kind,
            directories,
            digest,
            cache,
            rules,
        }
    }

    /// Returns why the rule set is loaded.
    pub fn get_kind(&self) -> &RuleSetKind {
        &self.kind
    }

    /// Returns the digest of all its rules, as of the last read.
    pub fn get_digest(&self) -> RuleSetDigest {
        self.digest
    }

    /// Reads the files again, past the cache. Returns their snapshot, and their rules in the same
    /// order.
    pub fn reload(&mut self) -> (RuleSnapshot, &[Rule]) {
        let mut snapshot = RuleSnapshot::default();
        let mut rules = Vec::new();
        for file in read_listings(&scan_directories(&self.directories)).files {
            let mut enforcing_text = None;
            if file.rule.is_enforcing() {
                enforcing_text = Some(file.text.clone());
            }
            snapshot.entries.push(SnapshotEntry {
                origin: file.rule.origin.clone(),
                rule_id: file.rule.id,
                enforcing_text,
            });
            rules.push(file.into_rule());
        }
        self.digest = RuleSetDigest::new(&rules);
        self.cache = None;
        self.rules = rules;
        (snapshot, &self.rules)
    }

    /// Returns the sorted name keys of the rules that can override another.
    pub(super) fn collect_name_keys(&self) -> Vec<u64> {
        match &self.cache {
            Some(cache) => cache.collect_name_keys(),
            None => collect_name_keys(self.rules.iter()),
        }
    }

    /// Removes and returns the rules that `is_needed` selects, or all if they are not cached.
    pub(super) fn take_rules(&mut self, is_needed: &dyn Fn(&RuleHeader) -> bool) -> Vec<Rule> {
        match &mut self.cache {
            None => std::mem::take(&mut self.rules),
            Some(cache) => cache.read_rules(is_needed).unwrap_or_else(|| {
                compile_and_cache(&self.directories, &scan_directories(&self.directories))
            }),
        }
    }
}

fn open_cache(directories: &[RuleDirectory], listings: &[Listing]) -> Option<CacheReader<File>> {
    if listings.is_empty() {
        return None;
    }
    let path = get_cache_path(directories)?;
    let file = platform::set_nonblocking(File::options().read(true)).open(path);
    CacheReader::open(file.ok()?, compute_fingerprint(directories, listings))
}

/// A cache that cannot be written only costs time.
fn compile_and_cache(directories: &[RuleDirectory], listings: &[Listing]) -> Vec<Rule> {
    if listings.is_empty() {
        return Vec::new();
    }
    let result = read_listings(listings);
    let rules: Vec<_> = result.files.into_iter().map(RuleFile::into_rule).collect();
    if result.is_cacheable
        && let Some(path) = get_cache_path(directories)
    {
        let fingerprint = compute_fingerprint(directories, listings);
        let _ = state::write_cache_file(&path, || encode_rules(fingerprint, &rules));
    }
    rules
}

fn get_cache_path(directories: &[RuleDirectory]) -> Option<PathBuf> {
    if !is_cache_enabled() {
        return None;
    }
    let hash = directories.iter().fold(0, |hash, directory| {
        xxh3_64_with_seed(directory.path.as_str().as_bytes(), hash)
    });
    Some(state::get_cache_directory()?.join(format!("{hash:016x}")))
}
