//! The pattern of `runs`: a command described by its program, words and options, in any order and
//! spelling.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::pattern::{SyntaxError, matches_wildcard};
use crate::shell::analysis::Invocation;
use crate::shell::programs::{
    ArgumentValue, OptionRole, ParsedOption, Traits, has_spelled_out_option, normalize_program_name,
};

/// One command of a `runs` condition, such as `git push --force !--dry-run`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CommandPattern {
    /// The words, separated by single spaces, the program first.
    source: String,
    /// The normalized alternatives for the program, joined by `|`.
    programs: String,
    ignore_case: bool,
}

impl CommandPattern {
    /// Parses `text`. With `ignore_case`, arguments ignore letter case as the program always does.
    pub fn new(text: &str, ignore_case: bool) -> Result<Self, SyntaxError> {
        let unquoted = text
            .split_whitespace()
            .map(|word| word.trim_matches(['"', '\'', '`']));
        let words: Vec<_> = unquoted.collect();
        validate_words(text, &words)?;
        let mut programs: Vec<_> = words[0].split('|').map(normalize_program_name).collect();
        if programs.iter().any(|program| program == "source") {
            programs.push(".".into());
        }
        let mut source = words.join(" ");
        if ignore_case {
            source = source.to_lowercase();
        }
        Ok(Self {
            source,
            programs: programs.join("|"),
            ignore_case,
        })
    }

    /// Returns the words of the pattern, without quotes.
    pub fn get_source(&self) -> &str {
        &self.source
    }

    /// Returns clauses for a prefilter. Ignoring letter case, the words of a matching invocation
    /// contain one literal of each clause. An option yields none, since it has other spellings.
    pub fn get_required_literals(&self) -> impl Iterator<Item = Vec<&str>> {
        // A word with `$` or `~` may match text that is neither the typed nor the expanded word.
        let has_literals = |word: &&str| {
            !word.starts_with('!') && !word.contains(['$', '~']) && !word.split('|').any(is_option)
        };
        let words = std::iter::once(self.programs.as_str()).chain(self.get_argument_words());
        words
            .filter(has_literals)
            .map(|word| word.split('|').map(get_longest_literal).collect())
    }

    /// Returns whether `invocation` itself, as opposed to one that it wraps, is this command.
    pub fn is_match(&self, invocation: &Invocation) -> bool {
        if !self.matches_program(invocation) {
            return false;
        }
        let arguments = ArgumentMatcher::new(invocation, self.ignore_case);
        let mut remaining_words = arguments.plain_words.as_slice();
        let mut expects_subcommand = invocation.call.has_trait(Traits::PINNED_SUBCOMMAND);
        let mut previous_word = "";
        for word in self.get_argument_words() {
            let alternatives = word.trim_start_matches('!').split('|');
            let mut options = alternatives.clone().filter(|text| is_option(text));
            let is_negated = word.starts_with('!');
            let has_option = options.any(|option| {
                arguments.has_option(option) && !(is_negated && arguments.is_disabled(option))
            });
            let is_expected = |candidate: &PlainWord| {
                let mut patterns = alternatives.clone().filter(|text| !is_option(text));
                arguments.is_candidate(candidate, previous_word)
                    && patterns.any(|pattern| arguments.matches_value(pattern, candidate.value))
            };
            if is_negated {
                if has_option || arguments.plain_words.iter().any(is_expected) {
                    return false;
                }
            } else if !has_option && !arguments.has_option_value(previous_word, word) {
                let candidate_count = if expects_subcommand { 1 } else { usize::MAX };
                let mut candidates = remaining_words.iter().take(candidate_count);
                let Some(index) = candidates.position(is_expected) else {
                    return false;
                };
                remaining_words = &remaining_words[index + 1..];
                expects_subcommand = false;
            }
            previous_word = word;
        }
        true
    }

    fn get_argument_words(&self) -> impl Iterator<Item = &str> {
        self.source
            .split(' ')
            .skip(1)
            .filter(|word| !word.is_empty())
    }

    fn matches_program(&self, invocation: &Invocation) -> bool {
        let Some(word) = invocation.arguments.first() else {
            return false;
        };
        let is_expected = |name: &str| {
            self.programs
                .split('|')
                .any(|program| matches_wildcard(program, name))
        };
        is_expected(&invocation.call.program)
            || (self.programs.contains('$') || invocation.call.has_trait(Traits::POWERSHELL))
                && is_expected(&normalize_program_name(&word.get_unexpanded_text()))
    }
}

fn validate_words(text: &str, words: &[&str]) -> Result<(), SyntaxError> {
    let program = words.first().copied().unwrap_or_default();
    let is_operator = |word: &&&str| matches!(**word, "|" | "||" | "&&" | ";" | ">" | ">>");
    let has_open_quote = |word: &str| word.matches('"').count() % 2 == 1;
    let has_regex_syntax = program.starts_with(['^', '('])
        || [".*-", r"\s", r"\b", r"\w", r"\d"]
            .iter()
            .any(|syntax| text.contains(syntax));
    let (message, help) = if program.is_empty() || program.starts_with(['-', '!']) {
        (
            format!("`runs` starts with the program, not with `{program}`"),
            "write its name first, or * for any program",
        )
    } else if let Some(operator) = words.iter().find(is_operator) {
        (
            format!("`runs` describes one command, so it cannot contain `{operator}`"),
            "put commas between several commands, or use `pattern` for a pipeline",
        )
    } else if program.contains('=') {
        (
            format!("`runs` starts with the program, not with the assignment `{program}`"),
            "remove the assignment, or use `pattern`",
        )
    } else if text.split_whitespace().any(has_open_quote) {
        (
            "`runs` takes single words, not a quoted phrase".into(),
            "use `pattern` for the phrase",
        )
    } else if has_regex_syntax {
        (
            "`runs` takes plain words, not a regex".into(),
            "write the words with spaces, or use `pattern`",
        )
    } else {
        return Ok(());
    };
    Err(SyntaxError::new(0, message, help))
}

fn is_option(word: &str) -> bool {
    word.starts_with('-') && !matches!(word, "-" | "--")
}

fn get_longest_literal(pattern: &str) -> &str {
    pattern
        .split('*')
        .max_by_key(|part| part.len())
        .unwrap_or_default()
}

fn split_value(option: &str) -> (&str, Option<&str>) {
    match option.split_once('=') {
        Some((name, value)) => (name, Some(value)),
        None => (option, None),
    }
}

/// The part of an argument from a byte offset on.
#[derive(Clone, Copy)]
struct ValueReference<'a> {
    text: &'a str,
    word_index: usize,
    offset: usize,
}

impl<'a> From<&'a ArgumentValue> for ValueReference<'a> {
    fn from(value: &'a ArgumentValue) -> Self {
        Self {
            text: &value.text,
            word_index: value.word_index,
            offset: value.offset,
        }
    }
}

impl ValueReference<'_> {
    fn get_position(self) -> (usize, usize) {
        (self.word_index, self.offset)
    }
}

/// An argument that a word of the pattern without a dash can match.
struct PlainWord<'a> {
    value: ValueReference<'a>,
    /// The option that it is the value of.
    option: Option<&'a ParsedOption>,
}

/// The arguments of one invocation, prepared for the words of a pattern.
struct ArgumentMatcher<'a> {
    invocation: &'a Invocation,
    /// In the order of the arguments. With a pinned subcommand, that is the first.
    plain_words: Vec<PlainWord<'a>>,
    ignore_case: bool,
}

impl<'a> ArgumentMatcher<'a> {
    fn new(invocation: &'a Invocation, ignore_case: bool) -> Self {
        let mut matcher = Self {
            invocation,
            plain_words: Vec::new(),
            ignore_case,
        };
        matcher.plain_words = matcher.collect_plain_words();
        matcher
    }

    fn collect_plain_words(&self) -> Vec<PlainWord<'a>> {
        let call = &self.invocation.call;
        let subcommands = call.subcommands.iter().map(|subcommand| &subcommand.word);
        let operands = subcommands
            .chain(&call.operands)
            .chain(&call.forwarded_operands);
        let separator = call.separator_index.and_then(|index| self.get_word(index));
        let values = operands.map(ValueReference::from).chain(separator);
        let mut words: Vec<_> = values
            .map(|value| PlainWord {
                value,
                option: None,
            })
            .collect();
        let pinned = call
            .subcommands
            .first()
            .filter(|_| call.has_trait(Traits::PINNED_SUBCOMMAND));
        let global_option_count = pinned.map_or(0, |subcommand| subcommand.preceding_option_count);
        for option in self.iter_options().skip(global_option_count) {
            if let Some(value) = &option.value {
                words.push(PlainWord {
                    value: value.into(),
                    option: Some(option),
                });
            }
            // A pattern spells an option without a dash, such as `czf` of `tar`, as a plain word.
            if pinned.is_none()
                && let Some(value) = self.get_word(option.word_index)
                && !value.text.starts_with('-')
            {
                words.push(PlainWord {
                    value,
                    option: None,
                });
            }
        }
        words.sort_by_key(|word| word.value.get_position());
        words.dedup_by_key(|word| word.value.get_position());
        words
    }

    fn iter_options(&self) -> impl Iterator<Item = &'a ParsedOption> + use<'a> {
        let call = &self.invocation.call;
        call.options.iter().chain(&call.forwarded_options)
    }

    fn get_word(&self, word_index: usize) -> Option<ValueReference<'a>> {
        let text = self.invocation.arguments.get(word_index)?.as_str();
        Some(ValueReference {
            text,
            word_index,
            offset: 0,
        })
    }

    /// Returns whether one of the `|`-separated `options` has one of `values` as its own value.
    /// Such a pair matches at any position, as `--option=value` does.
    fn has_option_value(&self, options: &str, values: &str) -> bool {
        let mut words = self.plain_words.iter();
        words.any(|word| {
            word.option
                .is_some_and(|option| self.is_any_of(options, option))
                && values
                    .split('|')
                    .any(|value| self.matches_value(value, word.value))
        })
    }

    /// Returns whether `option` is one of the `|`-separated `alternatives` of a pattern's word.
    fn is_any_of(&self, alternatives: &str, option: &ParsedOption) -> bool {
        let mut options = alternatives.split('|').filter(|text| is_option(text));
        options.any(|text| self.matches_name(text.trim_start_matches('-'), option))
    }

    /// Returns whether `option` was given a value that disables it, as in `--dry-run=false`.
    fn is_disabled(&self, option: &str) -> bool {
        let mut options = self
            .iter_options()
            .filter(|actual| self.is_any_of(option, actual));
        options.any(ParsedOption::is_disabled)
    }

    /// An attached value counts only after an option in the pattern, and a message only after its
    /// own option. After an option that has a value, that of another option does not count.
    fn is_candidate(&self, word: &PlainWord, previous_word: &str) -> bool {
        let Some(option) = word.option else {
            return true;
        };
        let is_previous_with_value =
            |other: &ParsedOption| other.value.is_some() && self.is_any_of(previous_word, other);
        if option.role != Some(OptionRole::Message)
            && !self.iter_options().any(is_previous_with_value)
        {
            return word.value.word_index != option.word_index || previous_word.starts_with('-');
        }
        self.is_any_of(previous_word, option)
    }

    fn matches_text(&self, pattern: &str, text: &str) -> bool {
        if self.ignore_case {
            return matches_wildcard(pattern, &text.to_lowercase());
        }
        matches_wildcard(pattern, text)
    }

    /// Matches the value as expanded, and with `~` and variables as they were typed.
    fn matches_value(&self, pattern: &str, value: ValueReference) -> bool {
        if self.matches_text(pattern, value.text) {
            return true;
        }
        if !pattern.contains(['$', '~']) {
            return false;
        }
        let argument = &self.invocation.arguments[value.word_index];
        let Cow::Owned(unexpanded) = argument.get_unexpanded_text() else {
            return false;
        };
        let text = unexpanded.strip_prefix(&argument.as_str()[..value.offset]);
        text.is_some_and(|text| self.matches_text(pattern, text))
    }

    fn matches_name(&self, pattern: &str, option: &ParsedOption) -> bool {
        let ignores_case = self.invocation.call.has_trait(Traits::IGNORE_CASE);
        // The wildcard in `--f*` is about long names, so it does not match `-f`.
        let is_long_wildcard = pattern.len() > 1 && pattern.contains('*');
        option.get_spellings().any(|spelling| {
            (spelling.len() > 1 || !is_long_wildcard) && self.matches_text(pattern, spelling)
                || ignores_case && pattern.eq_ignore_ascii_case(spelling)
        })
    }

    /// Without a value of its own, an option may have the next word as one.
    fn has_named_option(&self, name: &str, expected_value: Option<&str>) -> bool {
        let mut named = self
            .iter_options()
            .filter(|option| self.matches_name(name, option));
        let Some(expected_value) = expected_value else {
            return named.next().is_some() || has_spelled_out_option(&self.invocation.call, name);
        };
        named.any(|option| {
            let parsed_value = option.value.as_ref().map(ValueReference::from);
            let value = parsed_value.or_else(|| self.get_word(option.word_index + 1));
            value.is_some_and(|value| self.matches_value(expected_value, value))
        })
    }

    /// Returns whether the invocation has `option`, which is a word of the pattern with its dashes.
    fn has_option(&self, option: &str) -> bool {
        let (dashed_name, value) = split_value(option);
        let name = dashed_name.trim_start_matches('-');
        let is_single_name = dashed_name.starts_with("--")
            || name.chars().count() == 1
            || name.bytes().all(|byte| byte.is_ascii_digit())
            || self.invocation.call.has_trait(Traits::SINGLE_DASH);
        if is_single_name {
            return self.has_named_option(name, value);
        }
        self.has_bundle(&option[1..]) || self.has_typed_word(dashed_name, value)
    }

    /// Returns whether each of `letters` is an option, up to one whose value is the rest of them.
    fn has_bundle(&self, letters: &str) -> bool {
        for (index, letter) in letters.char_indices() {
            let (name, rest) = letters[index..].split_at(letter.len_utf8());
            if let Some(value) = rest.strip_prefix('=') {
                return self.has_named_option(name, Some(value));
            }
            let mut named = self
                .iter_options()
                .filter(|option| self.matches_name(name, option));
            let Some(first) = named.next() else {
                return false;
            };
            let values = std::iter::once(first).chain(named);
            let mut values = values.filter_map(|option| option.value.as_ref());
            if values.any(|value| self.matches_value(rest, value.into())) {
                return true;
            }
        }
        true
    }

    /// Compares whole words, for an option such as `-Dmaven.test.skip` that is no bundle.
    fn has_typed_word(&self, dashed_name: &str, expected_value: Option<&str>) -> bool {
        let mut words = self
            .iter_options()
            .filter_map(|option| self.get_word(option.word_index));
        words.any(|word| {
            let (name, value) = split_value(word.text);
            let value = value.unwrap_or_default();
            self.matches_text(dashed_name, name)
                && expected_value.is_none_or(|expected| self.matches_text(expected, value))
        })
    }
}
