//! The text that patterns search, with the properties that all searches share.

use std::cell::LazyCell;
use std::ops::Deref;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use memchr::memmem;

use super::case_folding::{ASCII_CASE_VARIANTS, CaseFolding};
use super::ngram_set::{BigramSet, QuadgramSet};

/// The length in bytes of the longest haystack whose set of characters is computed.
const MAX_CHARACTER_SET_TEXT_LENGTH: usize = 4096;
/// The length in bytes of the longest haystack that gets a [`BigramSet`].
const MAX_BIGRAM_SET_TEXT_LENGTH: usize = 4096;
/// The length in bytes of the longest haystack that is kept in lower case. A longer one is converted
/// in chunks of this length for each scan, which is cheaper than the page faults of a copy.
const LOWERCASE_CHUNK_LENGTH: usize = 32 << 10;
/// The number of scans for a literal after which such a longer haystack gets a [`QuadgramSet`].
const MAX_UNINDEXED_SCAN_COUNT: usize = 2;
/// The largest number of distinct non-ASCII characters that an [`Alphabet`] lists.
const MAX_LISTED_CHARACTER_COUNT: usize = 48;

/// An immutable text to search. Derived properties are computed once, on first use.
///
/// A clone shares the text, so that a long search can move it to another thread.
#[derive(Clone, Debug, Default)]
pub struct Haystack(Arc<HaystackData>);

#[derive(Debug, Default)]
struct HaystackData {
    text: String,
    lowercase_text: OnceLock<String>,
    alphabet: OnceLock<Alphabet>,
    has_ascii_case_variant: OnceLock<bool>,
    ascii_bitset: OnceLock<Option<u128>>,
    bigram_set: OnceLock<Box<BigramSet>>,
    quadgram_set: OnceLock<QuadgramSet>,
    scan_count: AtomicUsize,
}

impl Haystack {
    /// Returns the text.
    pub fn as_str(&self) -> &str {
        &self.0.text
    }

    /// Returns the text with its ASCII letters in lower case.
    fn get_lowercase_text(&self) -> &str {
        let lowercase_text = &self.0.lowercase_text;
        lowercase_text.get_or_init(|| self.to_ascii_lowercase())
    }

    /// Returns whether the text has a non-ASCII character that case-folds to an ASCII letter.
    pub(super) fn has_ascii_case_variant(&self) -> bool {
        let contains_variant = |&(variant, _): &(char, u8)| {
            let mut buffer = [0; 4];
            let needle = variant.encode_utf8(&mut buffer).as_bytes();
            memmem::find(self.as_bytes(), needle).is_some()
        };
        let find_variant = || !self.is_ascii() && ASCII_CASE_VARIANTS.iter().any(contains_variant);
        *self.0.has_ascii_case_variant.get_or_init(find_variant)
    }

    /// Returns one bit for each character of the text, or `None` if it is long or not ASCII.
    pub(super) fn get_ascii_bitset(&self) -> Option<u128> {
        *self.0.ascii_bitset.get_or_init(|| {
            if self.len() > MAX_CHARACTER_SET_TEXT_LENGTH || !self.is_ascii() {
                return None;
            }
            Some(self.bytes().fold(0, |bitset, byte| bitset | 1 << byte))
        })
    }

    /// Returns the bigrams of the lower-case text, or `None` if the text is long.
    pub(super) fn get_bigram_set(&self) -> Option<&BigramSet> {
        if self.len() > MAX_BIGRAM_SET_TEXT_LENGTH {
            return None;
        }
        let build_set = || Box::new(BigramSet::from_bytes(self.get_lowercase_text().as_bytes()));
        Some(self.0.bigram_set.get_or_init(build_set))
    }

    /// Returns `true` only if the text lacks `literal` in every letter case. Call it before a scan
    /// for `literal`: the calls are counted, and a long text is indexed once that is cheaper.
    fn excludes_literal(&self, literal: &[u8]) -> bool {
        if self.len() <= LOWERCASE_CHUNK_LENGTH
            || self.0.scan_count.fetch_add(1, Ordering::Relaxed) < MAX_UNINDEXED_SCAN_COUNT
        {
            return false;
        }
        let build_set = || QuadgramSet::from_bytes(self.as_bytes());
        !self
            .0
            .quadgram_set
            .get_or_init(build_set)
            .may_contain(literal)
    }

    /// Returns whether `accept` holds for an offset at which the text has the lower-case `literal`,
    /// in any case of its ASCII letters.
    pub(super) fn has_lowercase_literal(
        &self,
        literal: &[u8],
        accept: &dyn Fn(usize) -> bool,
    ) -> bool {
        if self.len() <= LOWERCASE_CHUNK_LENGTH {
            return has_occurrence(self.get_lowercase_text().as_bytes(), literal, accept);
        }
        if self.excludes_literal(literal) {
            return false;
        }
        let mut chunk = Vec::new();
        for start in (0..self.len()).step_by(LOWERCASE_CHUNK_LENGTH) {
            let end = self
                .len()
                .min(start + LOWERCASE_CHUNK_LENGTH + literal.len());
            chunk.clear();
            chunk.extend(
                self.as_bytes()[start..end]
                    .iter()
                    .map(u8::to_ascii_lowercase),
            );
            if has_occurrence(&chunk, literal, &|offset| accept(start + offset)) {
                return true;
            }
        }
        false
    }

    /// Returns the non-ASCII characters of the text.
    pub(super) fn get_alphabet(&self) -> &Alphabet {
        self.0.alphabet.get_or_init(|| Alphabet::from_text(self))
    }

    /// Returns `false` only if `literal` matches nowhere in the text.
    pub(super) fn may_contain(&self, literal: &str, case_folding: CaseFolding) -> bool {
        if case_folding == CaseFolding::None {
            return !self.excludes_literal(literal.as_bytes())
                && memmem::find(self.as_bytes(), literal.as_bytes()).is_some();
        }
        if !literal.is_ascii() {
            return true;
        }
        let needle = literal.to_ascii_lowercase();
        self.has_lowercase_literal(needle.as_bytes(), &|_| true) || self.has_ascii_case_variant()
    }
}

/// Returns whether `accept` holds for an offset of `literal` in `text`. Occurrences may overlap.
fn has_occurrence(text: &[u8], literal: &[u8], accept: &dyn Fn(usize) -> bool) -> bool {
    // A reusable finder is only worth building after a rejected occurrence.
    let finder = LazyCell::new(|| memmem::Finder::new(literal));
    let mut next_start = memmem::find(text, literal);
    while let Some(start) = next_start {
        if accept(start) {
            return true;
        }
        let relative_start = finder.find(&text[start + 1..]);
        next_start = relative_start.map(|offset| start + 1 + offset);
    }
    false
}

impl<S: Into<String>> From<S> for Haystack {
    fn from(text: S) -> Self {
        Self(Arc::new(HaystackData {
            text: text.into(),
            ..HaystackData::default()
        }))
    }
}

impl Deref for Haystack {
    type Target = str;

    fn deref(&self) -> &str {
        self.as_str()
    }
}

/// The non-ASCII characters that a text may contain.
///
/// A regex compiled for only these has the same matches in that text, and compiles many times
/// faster than one for all of Unicode.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Alphabet {
    /// Only these characters, in ascending order.
    Listed(Vec<char>),
    /// Any character.
    Unicode,
}

impl Alphabet {
    fn from_text(text: &str) -> Self {
        let mut characters = Vec::new();
        let mut rest = text;
        loop {
            rest = &rest[encoding_rs::Encoding::ascii_valid_up_to(rest.as_bytes())..];
            let Some(character) = rest.chars().next() else {
                return Self::Listed(characters);
            };
            rest = &rest[character.len_utf8()..];
            match characters.binary_search(&character) {
                Ok(_) => {}
                Err(_) if characters.len() == MAX_LISTED_CHARACTER_COUNT => return Self::Unicode,
                Err(index) => characters.insert(index, character),
            }
        }
    }

    /// Returns whether the text has only ASCII characters.
    pub fn is_ascii(&self) -> bool {
        matches!(self, Self::Listed(characters) if characters.is_empty())
    }

    /// Returns whether the text may have a non-ASCII letter or digit.
    pub fn has_non_ascii_alphanumeric(&self) -> bool {
        match self {
            Self::Listed(characters) => characters.iter().copied().any(char::is_alphanumeric),
            Self::Unicode => true,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_literal_across_chunks_before_and_after_indexing() {
        for offset in LOWERCASE_CHUNK_LENGTH - 8..LOWERCASE_CHUNK_LENGTH + 2 {
            let haystack = Haystack::from(format!("{}ToKeN{}", "x".repeat(offset), "é".repeat(9)));
            for _ in 0..=MAX_UNINDEXED_SCAN_COUNT {
                assert!(haystack.has_lowercase_literal(b"token", &|start| start == offset));
                assert!(!haystack.has_lowercase_literal(b"token", &|start| start != offset));
                assert!(haystack.may_contain("ToKeN", CaseFolding::None));
                assert!(!haystack.may_contain("token", CaseFolding::None));
            }
        }
    }
}
