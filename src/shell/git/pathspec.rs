//! Matches the paths of a repository against the pathspecs of a git invocation.

use std::collections::BTreeSet;

use glob::{MatchOptions, Pattern};

use crate::base::{AbsolutePath, iter_relative_ancestors};
use crate::shell::analysis::Invocation;
use crate::shell::programs::ArgumentValue;
use crate::shell::unknown_value::UNKNOWN_VALUE;
use crate::system::{FileSystem, Repository};

/// Paths and patterns, relative to the repository's root.
#[derive(Debug, Default)]
struct PathSet {
    paths: BTreeSet<String>,
    /// Each pattern with the directory that precedes its first wildcard.
    patterns: Vec<(String, Pattern, MatchOptions)>,
}

impl PathSet {
    fn contains_path(&self, path: &str) -> bool {
        self.paths.contains("")
            || iter_relative_ancestors(path).any(|candidate| {
                let mut patterns = self.patterns.iter();
                self.paths.contains(candidate)
                    || patterns
                        .any(|(_, pattern, options)| pattern.matches_with(candidate, *options))
            })
    }
}

/// The paths that a git invocation selects.
#[derive(Debug, Default)]
pub(super) struct Pathspecs {
    included: PathSet,
    excluded: PathSet,
    /// Whether a part is unknown. It is assumed to match anything.
    pub has_unknown_part: bool,
}

impl Pathspecs {
    /// Selects everything below `directory`, which is relative to the root.
    pub fn from_directory(directory: &str) -> Self {
        let mut pathspecs = Self::default();
        pathspecs.included.paths.insert(directory.into());
        pathspecs
    }

    /// Parses `operands` of `invocation`. Without any that includes a path, all paths are included.
    pub fn parse(
        file_system: &dyn FileSystem,
        repository: &Repository,
        invocation: &Invocation,
        operands: &[ArgumentValue],
    ) -> Self {
        let mut directory = file_system.resolve_existing_prefix(&invocation.directory);
        if !directory.starts_with(&repository.root) {
            directory = repository.root.clone();
        }
        let mut pathspecs = Self {
            has_unknown_part: invocation.call.has_option("pathspec-from-file"),
            ..Self::default()
        };
        let mut has_inclusion = false;
        for operand in operands {
            let argument = &invocation.arguments[operand.word_index];
            let (magic, text) = split_magic(&operand.text);
            let has_magic =
                |name: &str, letters: &[char]| magic.contains(name) || magic.contains(letters);
            let is_excluded = has_magic("exclude", &['!', '^']);
            has_inclusion |= !is_excluded;
            let text = match argument.found_by {
                Some(_) => UNKNOWN_VALUE.to_string(),
                None => text.into(),
            };
            pathspecs.has_unknown_part |= text.contains(UNKNOWN_VALUE);
            let base = if has_magic("top", &['/']) {
                &repository.root
            } else {
                &directory
            };
            let path = base.join_with_style(&text, invocation.dialect.get_path_style());
            let Some(relative) = get_relative_path(file_system, repository, &path) else {
                continue;
            };
            let set = if is_excluded {
                &mut pathspecs.excluded
            } else {
                &mut pathspecs.included
            };
            if text.contains(['*', '?', '[', UNKNOWN_VALUE])
                && !magic.contains("literal")
                && let Ok(pattern) =
                    Pattern::new(&convert_pattern(&relative, magic.contains("glob")))
            {
                let prefix = relative
                    .split(['*', '?', '[', UNKNOWN_VALUE])
                    .next()
                    .unwrap_or_default();
                let prefix = prefix.rsplit_once('/').map_or("", |(parent, _)| parent);
                // The shell passes a wildcard on to git only if nothing matches it.
                let is_expanded = argument.wildcard.is_some()
                    && has_matching_entry(file_system, repository, prefix, &pattern);
                let options = MatchOptions {
                    case_sensitive: !magic.contains("icase"),
                    require_literal_separator: is_expanded || magic.contains("glob"),
                    require_literal_leading_dot: is_expanded,
                };
                set.patterns.push((prefix.into(), pattern, options));
            }
            set.paths.insert(relative);
        }
        if !has_inclusion {
            pathspecs.included.paths.insert(String::new());
        }
        pathspecs
    }

    /// Returns whether `path`, which is relative to the root, is selected.
    pub fn is_match(&self, path: &str) -> bool {
        self.included.contains_path(path) && !self.excluded.contains_path(path)
    }

    /// Returns whether a pathspec is exactly `path`.
    pub fn names_path(&self, path: &str) -> bool {
        self.included.paths.contains(path)
    }

    /// Returns paths at or below which all selected paths are.
    pub fn get_prefixes(&self) -> Vec<&str> {
        let pattern_prefixes = self.included.patterns.iter().map(|(prefix, ..)| prefix);
        self.included
            .paths
            .iter()
            .chain(pattern_prefixes)
            .map(String::as_str)
            .collect()
    }
}

/// Returns `path` relative to the root of `repository`, which it may reach through a link.
pub(super) fn get_relative_path(
    file_system: &dyn FileSystem,
    repository: &Repository,
    path: &AbsolutePath,
) -> Option<String> {
    if let Some(relative) = path.strip_directory_prefix(&repository.root) {
        return Some(relative.into());
    }
    let resolved = file_system.resolve_existing_prefix(path);
    resolved
        .strip_directory_prefix(&repository.root)
        .map(String::from)
}

/// Splits `:(MAGIC)PATTERN` or `:SIGNSPATTERN` into its magic and its pattern.
fn split_magic(pathspec: &str) -> (&str, &str) {
    let Some(rest) = pathspec.strip_prefix(':') else {
        return ("", pathspec);
    };
    if let Some(long_form) = rest
        .strip_prefix('(')
        .and_then(|inner| inner.split_once(')'))
    {
        return long_form;
    }
    let (signs, pattern) =
        rest.split_at(rest.len() - rest.trim_start_matches(['/', '!', '^']).len());
    (signs, pattern.strip_prefix(':').unwrap_or(pattern))
}

/// Converts a pathspec to the syntax of [`Pattern`], in which `**` must be a whole component.
fn convert_pattern(pathspec: &str, is_glob: bool) -> String {
    let mut pattern = pathspec.replace(UNKNOWN_VALUE, "*");
    while !is_glob && pattern.contains("**") {
        pattern = pattern.replace("**", "*");
    }
    pattern
}

/// Returns whether `pattern` matches an entry of `directory`. Both are relative to the root.
fn has_matching_entry(
    file_system: &dyn FileSystem,
    repository: &Repository,
    directory: &str,
    pattern: &Pattern,
) -> bool {
    let directory = repository.root.join(directory);
    let mut has_match = false;
    file_system.list_directory(&directory, &mut |name, _| {
        let path = directory.join_name(name);
        has_match |= pattern.matches(
            path.strip_directory_prefix(&repository.root)
                .unwrap_or_default(),
        );
        std::ops::ControlFlow::Continue(())
    });
    has_match
}
