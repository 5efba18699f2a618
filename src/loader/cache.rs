//! The file that holds a rule set's compiled rules, valid for one fingerprint of its rule files.
//!
//! A header is followed by an index with a few bytes for each rule, and then by the rules, which
//! most calls never read. Every checksum is seeded with the fingerprint, so a stale, foreign or
//! corrupt file fails the same test.

use std::env;
use std::io::{Read, Seek, SeekFrom};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::precedence::compute_name_key;
use crate::engine::RuleSummary;
use crate::rule::{Rule, RuleStatus};
use crate::state::EncodeError;

/// The size of the first read, in bytes. It covers the index of about 50 rules.
const INITIAL_READ_SIZE: usize = 4096;

/// The length and the checksum of the index.
type FileHeader = [[u8; 8]; 2];

bitflags::bitflags! {
    /// The properties for which a rule is loaded although it cannot match.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct RuleFlags: u8 {
        /// Its status is [`RuleStatus::Enabled`].
        const ENABLED = 1;
        /// Its status is [`RuleStatus::Invalid`].
        const INVALID = 1 << 1;
        /// It blocks or asks, or would if it were valid.
        const ENFORCING = 1 << 2;
        /// It has diagnostics that the hook reports.
        const HAS_DIAGNOSTICS = 1 << 3;
        /// Its file is a symbolic link.
        const LINK = 1 << 4;
    }
}

impl RuleFlags {
    /// Returns the flags of `rule`.
    pub fn from_rule(rule: &Rule) -> Self {
        let mut flags = match rule.status {
            RuleStatus::Enabled => Self::ENABLED,
            RuleStatus::Invalid => Self::INVALID,
            RuleStatus::Disabled | RuleStatus::Overridden(_) => return Self::empty(),
        };
        flags.set(Self::ENFORCING, rule.declares_enforcement());
        flags.set(Self::HAS_DIAGNOSTICS, !rule.diagnostics.is_empty());
        flags.set(Self::LINK, rule.origin.is_link);
        flags
    }
}

/// The index entry of one rule, by which a caller decides whether to decode the rule.
#[derive(Serialize, Deserialize)]
pub struct RuleHeader<'a> {
    /// The rule's properties.
    pub flags: RuleFlags,
    /// What the engine needs to tell that the rule cannot match.
    #[serde(borrow)]
    pub summary: RuleSummary<'a>,
    #[serde(with = "postcard::fixint::le")]
    name_key: u64,
    length: u32,
    #[serde(with = "postcard::fixint::le")]
    checksum: u64,
}

/// What is known of a rule set without decoding a rule.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RuleSetDigest {
    /// The hash of the origin and the text of every rule.
    pub content: u64,
    /// The same hash of the rules with [`RuleFlags::HAS_DIAGNOSTICS`], or 0 if there are none.
    pub diagnostics: u64,
    /// Whether any rule is valid, enabled and blocks or asks.
    pub has_enforcing_rule: bool,
}

impl RuleSetDigest {
    /// Computes the digest of `rules`.
    pub fn new(rules: &[Rule]) -> Self {
        let mut digest = Self::default();
        for rule in rules {
            let seed = rule.id.0 ^ rule.origin.scope as u64;
            let hash = xxh3_64_with_seed(rule.origin.base_directory.as_str().as_bytes(), seed);
            digest.content = digest.content.wrapping_add(hash);
            if RuleFlags::from_rule(rule).contains(RuleFlags::HAS_DIAGNOSTICS) {
                digest.diagnostics = digest.diagnostics.wrapping_add(hash);
            }
            digest.has_enforcing_rule |= rule.is_enforcing();
        }
        digest
    }
}

/// Returns `false` if `HOOKIFY_NO_CACHE` turns the cache off.
pub fn is_cache_enabled() -> bool {
    env::var_os("HOOKIFY_NO_CACHE").is_none_or(|value| value.is_empty() || value == "0")
}

/// Returns the content of the cache file for `rules`.
pub fn encode_rules(fingerprint: u64, rules: &[Rule]) -> Result<Vec<u8>, EncodeError> {
    let mut index = postcard::to_vec(&RuleSetDigest::new(rules))?;
    let mut bodies = Vec::new();
    for rule in rules {
        let body = postcard::to_vec(rule)?;
        let header = RuleHeader {
            flags: RuleFlags::from_rule(rule),
            summary: RuleSummary::new(rule),
            name_key: compute_name_key(rule),
            length: body.len() as u32,
            checksum: xxh3_64_with_seed(&body, fingerprint),
        };
        postcard::to_extend(&header, &mut index)?;
        bodies.extend(body);
    }
    let checksum = xxh3_64_with_seed(&index, fingerprint);
    let header: FileHeader = [index.len() as u64, checksum].map(u64::to_le_bytes);
    Ok([header.as_flattened(), &index, &bodies].concat())
}

/// A cache file whose index has been read and verified.
pub struct CacheReader<R> {
    file: R,
    fingerprint: u64,
    /// The start of the file, up to the end of the index at least.
    prefix: Vec<u8>,
    /// The range of the rule headers in `prefix`.
    headers: std::ops::Range<usize>,
    digest: RuleSetDigest,
}

impl<R: Read + Seek> CacheReader<R> {
    /// Reads the index of `file`. Returns `None` if it is stale, foreign or corrupt.
    pub fn open(mut file: R, fingerprint: u64) -> Option<Self> {
        let mut prefix = vec![0; INITIAL_READ_SIZE];
        let read_size = file.read(&mut prefix).ok()?;
        prefix.truncate(read_size);
        let header: FileHeader = *prefix.as_chunks().0.first_chunk()?;
        let [length, checksum] = header.map(u64::from_le_bytes);
        let index_end = usize::try_from(length)
            .ok()?
            .checked_add(size_of::<FileHeader>())?;
        if index_end > read_size {
            let mut remainder = (&mut file).take((index_end - read_size) as u64);
            remainder.read_to_end(&mut prefix).ok()?;
        }
        let index = prefix.get(size_of::<FileHeader>()..index_end)?;
        if xxh3_64_with_seed(index, fingerprint) != checksum {
            return None;
        }
        let (digest, headers) = postcard::take_from_bytes(index).ok()?;
        Some(Self {
            headers: index_end - headers.len()..index_end,
            file,
            fingerprint,
            prefix,
            digest,
        })
    }

    /// Returns the digest of all rules in the file.
    pub fn get_digest(&self) -> RuleSetDigest {
        self.digest
    }

    /// Decodes the rules that `is_needed` selects. Returns `None` if one of them is corrupt.
    pub fn read_rules(&mut self, is_needed: &dyn Fn(&RuleHeader) -> bool) -> Option<Vec<Rule>> {
        let mut rules = Vec::new();
        let mut offset = self.headers.end;
        let mut file_position = self.prefix.len();
        let mut buffer = Vec::new();
        for header in decode_headers(&self.prefix[self.headers.clone()]) {
            let range = offset..offset + header.length as usize;
            offset = range.end;
            if !is_needed(&header) {
                continue;
            }
            let body = match self.prefix.get(range.clone()) {
                Some(body) => body,
                None => {
                    if file_position != range.start {
                        self.file.seek(SeekFrom::Start(range.start as u64)).ok()?;
                    }
                    buffer.resize(range.len(), 0);
                    self.file.read_exact(&mut buffer).ok()?;
                    file_position = range.end;
                    &buffer
                }
            };
            if xxh3_64_with_seed(body, self.fingerprint) != header.checksum {
                return None;
            }
            rules.push(postcard::from_bytes(body).ok()?);
        }
        Some(rules)
    }

    /// Returns the sorted name keys of the rules that are not invalid.
    pub(super) fn collect_name_keys(&self) -> Vec<u64> {
        let mut name_keys: Vec<_> = decode_headers(&self.prefix[self.headers.clone()])
            .filter(|header| !header.flags.contains(RuleFlags::INVALID))
            .map(|header| header.name_key)
            .collect();
        name_keys.sort_unstable();
        name_keys
    }
}

fn decode_headers(mut bytes: &[u8]) -> impl Iterator<Item = RuleHeader<'_>> {
    std::iter::from_fn(move || {
        let (header, rest) = postcard::take_from_bytes(bytes).ok()?;
        bytes = rest;
        Some(header)
    })
}
