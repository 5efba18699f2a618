//! Keyword lookup, and suggestions for misspelt keywords.

/// The number of bytes of a word that are compared when a suggestion is computed.
const MAX_COMPARED_LENGTH: usize = 100;

/// Maps keywords to values. The first keyword of each value is its canonical name.
pub struct KeywordTable<T: 'static>(pub &'static [(&'static str, T)]);

impl<T: Copy + PartialEq> KeywordTable<T> {
    /// Returns the value of `word`. Letter case is ignored, and `-` or a space equals `_`.
    pub fn get(&self, word: &str) -> Option<T> {
        let entry = self.0.iter().find(|(name, _)| is_same_keyword(name, word));
        entry.map(|&(_, value)| value)
    }

    /// Returns the canonical name of `value`, or an empty string if the table lacks it.
    pub fn get_name(&self, value: T) -> &'static str {
        let entry = self.0.iter().find(|(_, known)| *known == value);
        entry.map_or("", |(name, _)| name)
    }

    /// Returns the canonical name of each value, in the table's order.
    pub fn list_names(&self) -> Vec<&'static str> {
        let canonical = self
            .0
            .iter()
            .filter(|(name, value)| self.get_name(*value) == *name);
        canonical.map(|(name, _)| *name).collect()
    }

    /// Returns the keyword that `word` is probably a misspelling of.
    pub fn suggest_keyword(&self, word: &str) -> Option<&'static str> {
        suggest_name(word, self.0.iter().map(|(name, _)| *name))
    }
}

/// Returns whether `word` equals `keyword`, ignoring letter case and reading `-` or a space as `_`.
pub(super) fn is_same_keyword(keyword: &str, word: &str) -> bool {
    let is_same_byte = |(expected, actual): (u8, u8)| {
        expected.eq_ignore_ascii_case(&actual) || expected == b'_' && matches!(actual, b'-' | b' ')
    };
    keyword.len() == word.len() && keyword.bytes().zip(word.bytes()).all(is_same_byte)
}

/// Returns the member of `names` that is one edit from `word`, or two edits if the name is long.
pub fn suggest_name<'a>(word: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let (name, distance) = find_nearest_name(word, names)?;
    let max_distance = if name.len() >= 9 { 2 } else { 1 };
    (distance <= max_distance && word.len() > 2).then_some(name)
}

/// Returns the member of `names` with the least edit distance from `word`, and that distance.
/// Letter case is ignored.
pub fn find_nearest_name<'a>(
    word: &str,
    names: impl IntoIterator<Item = &'a str>,
) -> Option<(&'a str, usize)> {
    let word = word[..word.floor_char_boundary(MAX_COMPARED_LENGTH)].to_lowercase();
    names
        .into_iter()
        .map(|name| (name, strsim::osa_distance(&word, &name.to_lowercase())))
        .min_by_key(|&(_, distance)| distance)
}
