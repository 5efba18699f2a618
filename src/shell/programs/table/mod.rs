//! The specifications of all known programs, one file for each topic, and lookup by name.

mod files;
mod git;
mod github;
mod infrastructure;
mod interpreters;
mod packages;
mod system;
mod wrappers;

use super::call::ProgramCall;
use super::spec::{InvocationKind, ProgramSpec, Traits, define};

const TOPICS: &[&[ProgramSpec]] = &[
    files::PROGRAMS,
    git::PROGRAMS,
    github::PROGRAMS,
    infrastructure::PROGRAMS,
    interpreters::PROGRAMS,
    packages::PROGRAMS,
    system::PROGRAMS,
    wrappers::PROGRAMS,
];

/// Stands in for a program without a specification, which may wrap a command after `run` or `exec`.
pub(super) static UNKNOWN_PROGRAM: ProgramSpec = define("", "")
    .with_traits(&[Traits::OPTIONAL_SUBCOMMAND])
    .with_subcommands(&[
        define("run", "")
            .wrap_command(InvocationKind::Launched, 0)
            .with_traits(&[Traits::RECOMMENDABLE]),
        define("exec", "")
            .wrap_command(InvocationKind::Launched, 0)
            .with_traits(&[Traits::RECOMMENDABLE]),
    ]);

/// Stands in for a subcommand that the program's specification does not list.
pub(super) static UNKNOWN_SUBCOMMAND: ProgramSpec = define("", "");

/// At least twice the number of program names, so that probe sequences are short.
const SLOT_COUNT: usize = 1024;

/// A hash table with linear probing, built at compile time so that a process pays nothing for it.
static INDEX: [Option<&ProgramSpec>; SLOT_COUNT] = build_index();

/// Returns the specification of the program with the normalized `name`.
pub(super) fn find_program_spec(name: &str) -> Option<&'static ProgramSpec> {
    if let Some(spec) = probe_index(name) {
        return Some(spec);
    }
    let stem = name.trim_end_matches(|character: char| matches!(character, '0'..='9' | '.'));
    if stem.len() == name.len() {
        return None;
    }
    probe_index(stem).filter(|spec| spec.has_trait(Traits::VERSIONED))
}

/// Returns whether `call` spells the option `name` out, as `--delete --force` does git's `-D`.
pub fn has_spelled_out_option(call: &ProgramCall, name: &str) -> bool {
    let is_spelled_out = |(subcommand, short_name, long_name): (&str, &str, &str)| {
        short_name == name && call.has_subcommands(&[subcommand]) && call.has_option(long_name)
    };
    call.program == "git"
        && call.has_option("force")
        && git::FORCED_OPTIONS.into_iter().any(is_spelled_out)
}

fn probe_index(name: &str) -> Option<&'static ProgramSpec> {
    let mut slot = name.bytes().fold(0, update_hash);
    loop {
        let spec = INDEX[slot]?;
        if spec.names.contains(name) {
            return Some(spec);
        }
        slot = (slot + 1) % SLOT_COUNT;
    }
}

const fn update_hash(hash: usize, byte: u8) -> usize {
    (hash * 131 + byte as usize * 7) % SLOT_COUNT
}

const fn build_index() -> [Option<&'static ProgramSpec>; SLOT_COUNT] {
    let mut index = [None; SLOT_COUNT];
    let mut remaining_topics = TOPICS;
    while let [topic, later_topics @ ..] = remaining_topics {
        let mut remaining_specs = *topic;
        while let [spec, later_specs @ ..] = remaining_specs {
            insert_names(&mut index, spec);
            remaining_specs = later_specs;
        }
        remaining_topics = later_topics;
    }
    index
}

const fn insert_names(index: &mut [Option<&ProgramSpec>; SLOT_COUNT], spec: &'static ProgramSpec) {
    let mut remaining_bytes = spec.names.0.as_bytes();
    let mut slot = 0;
    while let [byte, later_bytes @ ..] = remaining_bytes {
        remaining_bytes = later_bytes;
        if *byte == b' ' {
            continue;
        }
        slot = update_hash(slot, *byte);
        if matches!(later_bytes, [] | [b' ', ..]) {
            while index[slot].is_some() {
                slot = (slot + 1) % SLOT_COUNT;
            }
            index[slot] = Some(spec);
            slot = 0;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::super::options::{Arity, OptionSpec};
    use super::*;

    fn get_programs() -> impl Iterator<Item = &'static ProgramSpec> {
        TOPICS.iter().copied().flatten()
    }

    fn assert_valid_options(spec: &ProgramSpec) {
        let names = spec.names.0;
        let mut spellings = HashSet::new();
        for entry in spec.options[0].split_ascii_whitespace() {
            for spelling in OptionSpec::parse(entry).spellings.split('|') {
                assert!(
                    spellings.insert(spelling),
                    "{names}: duplicate `{spelling}`"
                );
            }
        }
        for entry in spec
            .options
            .into_iter()
            .flat_map(str::split_ascii_whitespace)
        {
            let option = OptionSpec::parse(entry);
            assert_eq!(
                option.role.is_some(),
                entry.contains('@'),
                "{names}: role of `{entry}`"
            );
            assert_eq!(
                option.arity != Arity::Flag,
                entry.contains('='),
                "{names}: arity of `{entry}`"
            );
        }
        spec.subcommands.iter().for_each(assert_valid_options);
    }

    #[test]
    fn every_option_entry_is_valid() {
        get_programs().for_each(assert_valid_options);
    }

    #[test]
    fn every_name_is_unique_normalized_and_indexed() {
        let mut names = HashSet::new();
        for spec in get_programs() {
            for name in spec.names.0.split_ascii_whitespace() {
                assert!(names.insert(name), "duplicate program `{name}`");
                assert_eq!(name, name.to_ascii_lowercase());
                assert_eq!(
                    find_program_spec(name).map(|found| found.names.0),
                    Some(spec.names.0)
                );
            }
        }
        assert!(names.len() * 2 <= SLOT_COUNT);
    }
}
