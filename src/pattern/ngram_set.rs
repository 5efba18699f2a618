//! Sets of the short substrings of a text, which rule out most literals without a scan.

/// The number of slots in a [`QuadgramSet`]: one for each value of its hash.
const SLOT_COUNT: usize = 1 << u16::BITS;

/// The pairs of adjacent bytes in a text, as a bit matrix indexed by each byte modulo 64.
#[derive(Debug)]
pub(super) struct BigramSet([u64; 64]);

impl BigramSet {
    /// Returns the set of `bytes`.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let mut rows = [0; 64];
        for &[first, second] in bytes.array_windows() {
            rows[usize::from(first % 64)] |= 1 << (second % 64);
        }
        Self(rows)
    }

    /// Returns `false` only if the text does not contain `literal`.
    pub fn may_contain(&self, literal: &[u8]) -> bool {
        let contains_pair =
            |&[first, second]: &[u8; 2]| self.0[usize::from(first % 64)] >> (second % 64) & 1 == 1;
        literal.array_windows().all(contains_pair)
    }
}

/// The sequences of four bytes in a text, without regard to the case of ASCII letters, as a table
/// indexed by their hash. A slot is a byte, because setting a bit would need a load.
#[derive(Debug)]
pub(super) struct QuadgramSet(Vec<bool>);

impl QuadgramSet {
    /// Returns the set of `bytes`.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let mut slots = vec![false; SLOT_COUNT];
        for quadgram in bytes.array_windows() {
            slots[hash_quadgram(quadgram)] = true;
        }
        Self(slots)
    }

    /// Returns `false` only if the text contains `literal` in no letter case.
    pub fn may_contain(&self, literal: &[u8]) -> bool {
        let mut quadgrams = literal.array_windows();
        quadgrams.all(|quadgram| self.0[hash_quadgram(quadgram)])
    }
}

fn hash_quadgram(quadgram: &[u8; 4]) -> usize {
    const CASE_BITS: u32 = 0x2020_2020;
    const MULTIPLIER: u32 = 0x9e37_79b1;
    let product = (u32::from_le_bytes(*quadgram) | CASE_BITS).wrapping_mul(MULTIPLIER);
    (product >> u16::BITS) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quadgram_set_has_every_substring_in_any_case() {
        let text = "const Größe = await fetchUser(id); // → SELECT * FROM users\n".as_bytes();
        let set = QuadgramSet::from_bytes(text);
        for length in 1..=text.len() {
            for literal in text.windows(length) {
                assert!(set.may_contain(&literal.to_ascii_lowercase()));
                assert!(set.may_contain(&literal.to_ascii_uppercase()));
            }
        }
        assert!(!set.may_contain(b"console.log"));
    }
}
