//! Directory listing within a limit, and the expansion of shell wildcards.

use std::ops::ControlFlow;

use glob::{MatchOptions, Pattern};

use crate::base::{AbsolutePath, Dialect, EvaluationError};
use crate::system::{FileSystem, FileType};

/// The number of directory entries that the wildcards and `find` commands of one line may visit.
pub const MAX_DIRECTORY_ENTRY_COUNT: usize = 100_000;

/// Returns how the wildcards of `dialect` match. On Windows, PowerShell ignores letter case, and a
/// leading dot does not hide a file from it.
fn get_wildcard_options(dialect: Dialect) -> MatchOptions {
    let is_strict = !(cfg!(windows) && dialect == Dialect::PowerShell);
    MatchOptions {
        case_sensitive: is_strict,
        require_literal_separator: false,
        require_literal_leading_dot: is_strict,
    }
}

/// Returns the existing paths that the shell wildcard `pattern` matches from `directory`, sorted
/// and spelled as the shell would. Visiting more than `max_entry_count` entries is an error.
pub fn expand_wildcard(
    file_system: &dyn FileSystem,
    directory: &AbsolutePath,
    pattern: &str,
    max_entry_count: usize,
) -> Result<Vec<String>, EvaluationError> {
    let mut walker = Walker::new(file_system, max_entry_count);
    let matches = walker.expand_wildcard(directory, pattern, Dialect::Posix);
    match walker.error {
        Some(error) => Err(error),
        None => Ok(matches.into_iter().map(|entry| entry.word).collect()),
    }
}

/// Compiles a shell pattern. Returns `None` if `text` has no wildcard, or is not a valid pattern.
pub(super) fn compile_pattern(text: &str) -> Option<Pattern> {
    if !text.contains(['*', '?', '[']) {
        return None;
    }
    let mut normalized = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '*' if normalized.ends_with('*') => {}
            '^' if normalized.ends_with('[') => normalized.push('!'),
            _ => normalized.push(character),
        }
    }
    Pattern::new(&normalized).ok()
}

/// A path, and the word by which a command names it.
#[derive(Clone, Debug)]
pub(super) struct SpelledPath {
    pub word: String,
    pub path: AbsolutePath,
}

impl SpelledPath {
    pub fn new(directory: &AbsolutePath, word: &str) -> Self {
        Self {
            word: word.to_owned(),
            path: directory.join(word),
        }
    }

    pub fn join(&self, name: &str) -> Self {
        Self {
            word: self.join_word(name),
            path: self.path.join(name),
        }
    }

    fn join_word(&self, name: &str) -> String {
        let has_separator = self.word.is_empty() || self.word.ends_with('/');
        [
            self.word.as_str(),
            if has_separator { "" } else { "/" },
            name,
        ]
        .concat()
    }
}

/// Lists directories until a number of entries is used up, and records that as an error.
pub(super) struct Walker<'a> {
    pub file_system: &'a dyn FileSystem,
    pub error: Option<EvaluationError>,
    entry_count: usize,
    max_entry_count: usize,
}

impl<'a> Walker<'a> {
    pub fn new(file_system: &'a dyn FileSystem, max_entry_count: usize) -> Self {
        Self {
            file_system,
            error: None,
            entry_count: 0,
            max_entry_count,
        }
    }

    /// Counts one entry, and returns whether it is within the limit.
    pub fn count_entry(&mut self) -> bool {
        if self.entry_count < self.max_entry_count {
            self.entry_count += 1;
            return true;
        }
        self.error.get_or_insert(EvaluationError::LimitExceeded {
            subject: "the expansion of the command's wildcards",
            limit: self.max_entry_count,
            unit: "directory entries",
        });
        false
    }

    /// Returns the entries of `directory` for whose name and type `is_selected` holds, sorted.
    pub fn list_entries(
        &mut self,
        directory: &SpelledPath,
        is_selected: impl Fn(&str, FileType) -> bool,
    ) -> Vec<(SpelledPath, FileType)> {
        let mut entries = Vec::new();
        if !self.count_entry() {
            return entries;
        }
        let file_system = self.file_system;
        file_system.list_directory(&directory.path, &mut |name, file_type| {
            if !self.count_entry() {
                return ControlFlow::Break(());
            }
            let text = name.to_string_lossy();
            if is_selected(&text, file_type) {
                let word = directory.join_word(&text);
                let path = directory.path.join_name(name);
                entries.push((SpelledPath { word, path }, file_type));
            }
            ControlFlow::Continue(())
        });
        entries.sort_by(|(left, _), (right, _)| left.word.cmp(&right.word));
        entries
    }

    /// Like [`expand_wildcard`], but at the limit it returns the matches so far.
    pub fn expand_wildcard(
        &mut self,
        directory: &AbsolutePath,
        pattern: &str,
        dialect: Dialect,
    ) -> Vec<SpelledPath> {
        let first_wildcard = pattern.find(['*', '?', '[']).unwrap_or(pattern.len());
        let prefix_length = pattern[..first_wildcard]
            .rfind('/')
            .map_or(0, |index| index + 1);
        let (prefix, rest) = pattern.split_at(prefix_length);
        let mut matches = vec![SpelledPath::new(directory, prefix)];
        let mut components: Vec<_> = rest.split('/').filter(|part| !part.is_empty()).collect();
        components.dedup_by(|left, right| *left == "**" && *right == "**");
        if components.last() == Some(&"**") {
            components.push("*");
        }
        for component in components {
            matches = self.expand_component(matches, component, get_wildcard_options(dialect));
        }
        if pattern.ends_with('/') {
            matches.retain(|entry| self.file_system.is_directory(&entry.path));
            for entry in &mut matches {
                entry.word.push('/');
            }
        }
        matches.sort_by(|left, right| left.word.cmp(&right.word));
        matches.dedup_by(|left, right| left.word == right.word);
        matches
    }

    fn expand_component(
        &mut self,
        parents: Vec<SpelledPath>,
        component: &str,
        options: MatchOptions,
    ) -> Vec<SpelledPath> {
        if component == "**" {
            return self.add_subdirectories(parents);
        }
        let pattern = compile_pattern(component);
        let mut matches = Vec::new();
        for parent in &parents {
            if let Some(pattern) = &pattern {
                let is_match = |name: &str, _| pattern.matches_with(name, options);
                let entries = self.list_entries(parent, is_match);
                matches.extend(entries.into_iter().map(|(entry, _)| entry));
            } else if self.count_entry() {
                let child = parent.join(component);
                if self.file_system.get_file_type(&child.path).is_some() {
                    matches.push(child);
                }
            }
        }
        matches
    }

    /// Appends all directories below `directories`, except links and hidden ones.
    fn add_subdirectories(&mut self, mut directories: Vec<SpelledPath>) -> Vec<SpelledPath> {
        let is_visible_directory =
            |name: &str, file_type| file_type == FileType::Directory && !name.starts_with('.');
        let mut index = 0;
        while let Some(directory) = directories.get(index) {
            let entries = self.list_entries(directory, is_visible_directory);
            directories.extend(entries.into_iter().map(|(entry, _)| entry));
            index += 1;
        }
        directories
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::system::MemoryFileSystem;

    fn expand(pattern: &str, max_entry_count: usize) -> Result<String, EvaluationError> {
        let root = AbsolutePath::from_text("/project");
        let mut file_system = MemoryFileSystem::default();
        for path in [
            "a.ts",
            ".env",
            "src/b.ts",
            "src/api/c.ts",
            "src/.cache/d.ts",
            "x[1]",
        ] {
            file_system.add_file(&root.join(path), "");
        }
        Ok(expand_wildcard(&file_system, &root, pattern, max_entry_count)?.join(" "))
    }

    #[test]
    fn matches_are_spelled_as_the_shell_spells_them() {
        for (pattern, expected) in [
            ("*", "a.ts src x[1]"),
            (".e*", ".env"),
            ("./*/", "./src/"),
            ("*/b.ts", "src/b.ts"),
            ("src/**/*.ts", "src/api/c.ts src/b.ts"),
            ("src/**", "src/api src/api/c.ts src/b.ts"),
            ("/pro*/[^b].ts", "/project/a.ts"),
            ("x[[]?]", "x[1]"),
            ("*.rs", ""),
        ] {
            assert_eq!(expand(pattern, 100).unwrap(), expected, "{pattern}");
        }
    }

    #[test]
    fn exceeding_the_entry_limit_is_an_error() {
        let error = expand("**/*.ts", 5).unwrap_err();
        assert!(matches!(
            error,
            EvaluationError::LimitExceeded { limit: 5, .. }
        ));
    }
}
