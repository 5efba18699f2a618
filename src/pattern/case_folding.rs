//! The case-insensitivity modes of Python's `re`.

/// The only non-ASCII characters that equal an ASCII letter when case is ignored, with that letter.
pub(super) const ASCII_CASE_VARIANTS: [(char, u8); 4] =
    [('İ', b'i'), ('ı', b'i'), ('ſ', b's'), ('\u{212a}', b'k')];

/// Which letters are compared without regard to case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum CaseFolding {
    None,
    Ascii,
    Unicode,
}

/// Returns whether `character` is affected by case folding.
pub(super) fn has_case(character: char) -> bool {
    character.is_lowercase()
        || character.is_uppercase()
        || character.to_lowercase().ne([character])
        || character.to_uppercase().ne([character])
}
