//! Character classes, with Python's rules for membership.

use regex_syntax::hir::{self, ClassUnicode, ClassUnicodeRange, HirKind};

use crate::pattern::case_folding::{ASCII_CASE_VARIANTS, CaseFolding};
use crate::pattern::haystack::Alphabet;

const UPPERCASE_BITSET: u128 = create_range_bitset(b'A', b'Z');
const LOWERCASE_BITSET: u128 = create_range_bitset(b'a', b'z');
const DIGIT_BITSET: u128 = create_range_bitset(b'0', b'9');
/// The ASCII members of `\w`.
pub const WORD_BITSET: u128 = UPPERCASE_BITSET | LOWERCASE_BITSET | DIGIT_BITSET | 1 << b'_';
const SPACE_BITSET: u128 = create_range_bitset(b'\t', b'\r') | 1 << b' ';
/// The information separators, which Python's `\s` matches except in ASCII mode.
const SEPARATOR_BITSET: u128 = create_range_bitset(0x1c, 0x1f);
const NON_ASCII_RANGE: (char, char) = ('\u{80}', char::MAX);
const NON_ASCII_SPACE_RANGES: [(char, char); 8] = [
    ('\u{85}', '\u{85}'),
    ('\u{a0}', '\u{a0}'),
    ('\u{1680}', '\u{1680}'),
    ('\u{2000}', '\u{200a}'),
    ('\u{2028}', '\u{2029}'),
    ('\u{202f}', '\u{202f}'),
    ('\u{205f}', '\u{205f}'),
    ('\u{3000}', '\u{3000}'),
];

const fn create_range_bitset(first: u8, last: u8) -> u128 {
    (u128::MAX >> (127 - last)) & (u128::MAX << first)
}

/// Returns whether `byte` is an ASCII member of `\w`.
pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// One of `\d`, `\s` and `\w`.
#[derive(Clone, Copy, Debug)]
pub enum PerlClass {
    Digit,
    Space,
    Word,
}

impl PerlClass {
    const ALL: [Self; 3] = [Self::Digit, Self::Space, Self::Word];

    /// Returns a set that has the class's non-ASCII members in `alphabet`. Unicode's large tables
    /// are loaded only if the alphabet has a letter or digit that needs them.
    fn get_non_ascii_members(self, alphabet: &Alphabet) -> ClassUnicode {
        let syntax = match self {
            Self::Space => return create_set(NON_ASCII_SPACE_RANGES),
            _ if !alphabet.has_non_ascii_alphanumeric() => return ClassUnicode::empty(),
            Self::Digit => r"\p{Nd}",
            Self::Word => r"[\p{L}\p{N}]",
        };
        parse_set(syntax).expect("the general category is in the Unicode tables")
    }
}

/// A set of characters. Its non-ASCII members are computed only for a text that has such
/// characters.
#[derive(Clone, Debug)]
pub struct Class {
    /// Whether the class matches the complement of its items.
    pub is_negated: bool,
    case_folding: CaseFolding,
    ascii_bitset: u128,
    /// The lower-case ASCII letters that come from ranges, as opposed to `\w`.
    explicit_letter_bitset: u128,
    /// For each of `PerlClass::ALL`, whether the class has it in Unicode mode, and its negation.
    perl_classes: [[bool; 2]; 3],
    /// Whether the class has `\D`, `\S` or `\W` in ASCII mode.
    has_all_non_ascii: bool,
    non_ascii_ranges: Vec<(char, char)>,
}

impl Class {
    /// Returns an empty class.
    pub fn new(case_folding: CaseFolding) -> Self {
        Self {
            is_negated: false,
            case_folding,
            ascii_bitset: 0,
            explicit_letter_bitset: 0,
            perl_classes: Default::default(),
            has_all_non_ascii: false,
            non_ascii_ranges: Vec::new(),
        }
    }

    /// Returns the class of `character` and its case variants.
    pub fn from_character(character: char, case_folding: CaseFolding) -> Self {
        let mut class = Self::new(case_folding);
        class.add_range(character, character);
        class
    }

    /// Returns the class of `.`.
    pub fn new_dot(matches_newline: bool) -> Self {
        Self {
            is_negated: true,
            ascii_bitset: u128::from(!matches_newline) << b'\n',
            ..Self::new(CaseFolding::None)
        }
    }

    /// Adds the inclusive range from `first` to `last`, and its case variants.
    pub fn add_range(&mut self, first: char, last: char) {
        let mut bitset = 0;
        if first.is_ascii() {
            bitset = create_range_bitset(first as u8, last.min('\x7f') as u8);
        }
        if !last.is_ascii() {
            self.non_ascii_ranges.push((first.max('\u{80}'), last));
            for (variant, letter) in ASCII_CASE_VARIANTS {
                if self.case_folding == CaseFolding::Unicode && (first..=last).contains(&variant) {
                    bitset |= 1 << letter;
                }
            }
        }
        if self.case_folding != CaseFolding::None {
            bitset |= (bitset & UPPERCASE_BITSET) << 32 | (bitset & LOWERCASE_BITSET) >> 32;
        }
        self.ascii_bitset |= bitset;
        self.explicit_letter_bitset |= bitset & LOWERCASE_BITSET;
    }

    /// Adds `perl_class` or its negation. `is_ascii_mode` is the `(?a)` flag.
    pub fn add_perl_class(&mut self, perl_class: PerlClass, is_negated: bool, is_ascii_mode: bool) {
        let bitset = match perl_class {
            PerlClass::Digit => DIGIT_BITSET,
            PerlClass::Word => WORD_BITSET,
            PerlClass::Space if is_ascii_mode => SPACE_BITSET,
            PerlClass::Space => SPACE_BITSET | SEPARATOR_BITSET,
        };
        self.ascii_bitset |= if is_negated { !bitset } else { bitset };
        if !is_ascii_mode {
            self.perl_classes[perl_class as usize][usize::from(is_negated)] = true;
        } else if is_negated {
            self.has_all_non_ascii = true;
        }
    }

    /// Adds a class in the `regex` crate's syntax, such as `[[:alpha:]]` or `\p{Han}`. Returns
    /// `false`, and adds nothing, if `syntax` is not such a class.
    pub fn try_add_named_class(&mut self, syntax: &str) -> bool {
        let Some(set) = parse_set(syntax) else {
            return false;
        };
        for range in set.iter() {
            self.add_range(range.start(), range.end());
        }
        true
    }

    /// Returns one bit for each ASCII member.
    pub fn get_ascii_bitset(&self) -> u128 {
        if self.is_negated {
            !self.ascii_bitset
        } else {
            self.ascii_bitset
        }
    }

    /// Returns the ASCII members.
    pub fn get_ascii_members(&self) -> ClassUnicode {
        let mut bitset = self.get_ascii_bitset();
        create_set(std::iter::from_fn(|| {
            let first = bitset.lowest_one()? as u8;
            let last = first + ((bitset >> first).trailing_ones() - 1) as u8;
            bitset &= !create_range_bitset(first, last);
            Some((char::from(first), char::from(last)))
        }))
    }

    /// Returns the non-ASCII members that are in `alphabet`.
    pub fn get_non_ascii_members(&self, alphabet: &Alphabet) -> ClassUnicode {
        if alphabet.is_ascii() {
            return ClassUnicode::empty();
        }
        let mut members = create_set(self.non_ascii_ranges.iter().copied());
        if self.case_folding == CaseFolding::Unicode {
            members.case_fold_simple();
            for (variant, letter) in ASCII_CASE_VARIANTS {
                if self.explicit_letter_bitset >> letter & 1 == 1 {
                    members.push(ClassUnicodeRange::new(variant, variant));
                }
            }
        }
        if self.has_all_non_ascii {
            members.union(&create_set([NON_ASCII_RANGE]));
        }
        for perl_class in PerlClass::ALL {
            let [has_class, has_negation] = self.perl_classes[perl_class as usize];
            if !has_class && !has_negation {
                continue;
            }
            let mut set = perl_class.get_non_ascii_members(alphabet);
            if has_class {
                members.union(&set);
            }
            if has_negation {
                set.negate();
                members.union(&set);
            }
        }
        if self.is_negated {
            members.negate();
        }
        members.intersect(&match alphabet {
            Alphabet::Listed(characters) => {
                create_set(characters.iter().map(|&character| (character, character)))
            }
            Alphabet::Unicode => create_set([NON_ASCII_RANGE]),
        });
        members
    }
}

fn create_set(ranges: impl IntoIterator<Item = (char, char)>) -> ClassUnicode {
    let create_range = |(first, last)| ClassUnicodeRange::new(first, last);
    ClassUnicode::new(ranges.into_iter().map(create_range))
}

fn parse_set(syntax: &str) -> Option<ClassUnicode> {
    match regex_syntax::parse(syntax).ok()?.into_kind() {
        HirKind::Class(hir::Class::Unicode(set)) => Some(set),
        _ => None,
    }
}
