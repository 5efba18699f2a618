//! Path globs with the semantics of `.gitignore`, plus `{a,b}` and `~/`.

use std::borrow::Cow;
use std::cell::OnceCell;

use glob::{MatchOptions, Pattern};
use serde::{Deserialize, Serialize};

use super::braces::{MAX_BRACE_EXPANSION_COUNT, expand_braces};
use super::error::SyntaxError;
use crate::base::strip_directory_prefix;

/// Relative paths that only a glob for all files matches, since no file name contains NUL.
const ARBITRARY_FILE_PATHS: [&str; 2] = ["\0", "\0\0/\0\0"];

/// A path to match against a [`GlobSet`]. All paths use `/` as the separator.
#[derive(Clone, Copy, Debug)]
pub struct GlobCandidate<'a> {
    /// The absolute path.
    pub absolute: &'a str,
    /// The path relative to the rule's base directory, if it is below that directory.
    pub relative: Option<&'a str>,
    /// The user's home directory, for globs that start with `~/`.
    pub home: Option<&'a str>,
    /// Whether the path is known not to be a directory.
    pub is_file: bool,
}

impl<'a> GlobCandidate<'a> {
    /// Returns the directory that `relative` is relative to, without a trailing `/`.
    fn get_base_directory(&self) -> Option<&'a str> {
        let directory = match self.relative? {
            "." => self.absolute,
            relative => self.absolute.strip_suffix(relative)?,
        };
        Some(directory.trim_end_matches('/'))
    }
}

/// An ordered list of globs, of which the last that matches a path decides.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GlobSet {
    source: String,
    globs: Vec<Glob>,
    ignore_case: bool,
}

impl GlobSet {
    /// Parses `sources`. A leading `!` negates a glob; a set of only negated globs matches every
    /// other path.
    pub fn new<'a>(
        sources: impl IntoIterator<Item = &'a str>,
        ignore_case: bool,
    ) -> Result<Self, SyntaxError> {
        let sources = Vec::from_iter(sources);
        let mut globs = Vec::new();
        for &source in &sources {
            let positive_source = source.strip_prefix('!');
            let Some(expansions) = expand_braces(positive_source.unwrap_or(source)) else {
                let message = format!(
                    "the braces of glob `{source}` expand to more than \
                     {MAX_BRACE_EXPANSION_COUNT} globs"
                );
                let help = "replace some of the alternatives with `*`";
                return Err(SyntaxError::new(0, message, help));
            };
            let is_negated = positive_source.is_some();
            for expansion in expansions {
                globs.push(Glob::new(&expansion, is_negated, ignore_case)?);
            }
        }
        // Negated globs before the first positive one would have no effect, so they apply last.
        let leading_negated_count = globs.iter().take_while(|glob| glob.is_negated).count();
        globs.rotate_left(leading_negated_count);
        Ok(Self {
            source: sources.join(", "),
            globs,
            ignore_case,
        })
    }

    /// Returns the globs as their author wrote them, joined by `, `.
    pub fn get_source(&self) -> &str {
        &self.source
    }

    /// Returns whether the set matches `candidate`.
    ///
    /// A `**/` glob's match on the absolute path of a file below the base directory is ignored if
    /// it would match every file there.
    pub fn is_match(&self, candidate: &GlobCandidate) -> bool {
        match self.find_last_match(&self.globs, candidate) {
            Some(glob) => !glob.is_negated,
            None => self.globs.iter().all(|glob| glob.is_negated),
        }
    }

    /// Returns the absolute literal prefixes of the positive globs that are at or below the
    /// directory `candidate`, except those that a later negated glob excludes. Deleting the
    /// directory affects the set if one of them exists.
    ///
    /// `base_directory` is the rule's; it is used if `candidate` is not below it. A glob that
    /// matches at any depth also has a prefix directly in `candidate`.
    pub fn find_prefixes_below(
        &self,
        candidate: &GlobCandidate,
        base_directory: &str,
    ) -> Vec<String> {
        let directory = candidate.absolute.trim_end_matches('/');
        let base_directory = candidate
            .get_base_directory()
            .unwrap_or(base_directory.trim_end_matches('/'));
        let mut prefixes = Vec::new();
        for (index, glob) in self.globs.iter().enumerate() {
            if glob.is_negated || glob.literal_prefix.is_empty() {
                continue;
            }
            let parent_directories = match glob.root {
                GlobRoot::Base => [Some(base_directory), None],
                GlobRoot::Absolute => [Some(base_directory), Some("")],
                GlobRoot::AnyDepth | GlobRoot::Name => [Some(base_directory), Some(directory)],
                GlobRoot::Home => [candidate.home, None],
            };
            for parent_directory in parent_directories.into_iter().flatten() {
                let prefix = if has_drive_prefix(&glob.literal_prefix) {
                    glob.literal_prefix.clone()
                } else {
                    format!("{parent_directory}/{}", glob.literal_prefix)
                };
                let is_below =
                    strip_directory_prefix(&self.fold_case(&prefix), &self.fold_case(directory))
                        .is_some();
                if !is_below || prefixes.contains(&prefix) {
                    continue;
                }
                let prefix_candidate = GlobCandidate {
                    absolute: &prefix,
                    relative: strip_directory_prefix(&prefix, base_directory),
                    home: candidate.home,
                    is_file: false,
                };
                let later_match = self.find_last_match(&self.globs[index + 1..], &prefix_candidate);
                if later_match.is_none_or(|glob| !glob.is_negated) {
                    prefixes.push(prefix);
                }
            }
        }
        prefixes
    }

    fn find_last_match<'a>(
        &self,
        globs: &'a [Glob],
        candidate: &GlobCandidate,
    ) -> Option<&'a Glob> {
        let absolute = self.fold_case(candidate.absolute);
        let relative = candidate.relative.map(|path| self.fold_case(path));
        let home = candidate.home.map(|path| self.fold_case(path));
        let folded_candidate = GlobCandidate {
            absolute: &absolute,
            relative: relative.as_deref(),
            home: home.as_deref(),
            is_file: candidate.is_file,
        };
        globs.iter().rfind(|glob| glob.is_match(&folded_candidate))
    }

    fn fold_case<'a>(&self, path: &'a str) -> Cow<'a, str> {
        if self.ignore_case {
            path.to_lowercase().into()
        } else {
            path.into()
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Glob {
    /// The pattern relative to `root`, in the `glob` crate's syntax.
    pattern: String,
    /// The leading path components that have no wildcard, after any `**/`, in their original case.
    literal_prefix: String,
    root: GlobRoot,
    is_negated: bool,
    /// Whether the glob ends in `/`.
    is_directory_only: bool,
    #[serde(skip)]
    compiled_pattern: OnceCell<Option<Pattern>>,
}

/// The directory that a glob is relative to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum GlobRoot {
    /// `src/**`: the base directory.
    Base,
    /// `/etc/**` and `/build`: the base directory or the file system's root.
    Absolute,
    /// `**/keys`: any directory.
    AnyDepth,
    /// `*.ts` and `build`: any directory, except the ancestors of the base directory.
    Name,
    /// `~/.ssh/**`: the home directory.
    Home,
}

impl Glob {
    fn new(source: &str, is_negated: bool, ignore_case: bool) -> Result<Self, SyntaxError> {
        let translated_source = translate_escapes(source);
        let (root, path) = split_root(translated_source.trim_end_matches('/'));
        let components: Vec<_> = path.split('/').map(collapse_stars).collect();
        let literal_components: Vec<_> = components
            .iter()
            .skip_while(|component| root == GlobRoot::AnyDepth && *component == "**")
            .map_while(|component| parse_literal_component(component))
            .collect();
        let mut pattern = components.join("/");
        if ignore_case {
            pattern = pattern.to_lowercase();
        }
        let Ok(compiled_pattern) = Pattern::new(&pattern) else {
            let message = format!("unclosed `[` in glob `{source}`");
            let help = r"add `]`, or write `\[` for a literal bracket";
            return Err(SyntaxError::new(0, message, help));
        };
        Ok(Self {
            pattern,
            literal_prefix: literal_components.join("/"),
            root,
            is_negated,
            is_directory_only: translated_source.ends_with('/'),
            compiled_pattern: Some(compiled_pattern).into(),
        })
    }

    fn is_match(&self, candidate: &GlobCandidate) -> bool {
        let matches = |path: &str| self.matches_path(path, candidate.is_file);
        let path_from_root = candidate.absolute.trim_start_matches('/');
        match self.root {
            GlobRoot::Base => candidate.relative.is_some_and(matches),
            GlobRoot::Absolute => {
                candidate.relative.is_some_and(matches) || matches(path_from_root)
            }
            GlobRoot::AnyDepth => {
                candidate.relative.is_some_and(matches)
                    || (matches(path_from_root) && !self.matches_whole_base_directory(candidate))
            }
            GlobRoot::Name => matches(candidate.relative.unwrap_or(path_from_root)),
            GlobRoot::Home => candidate
                .home
                .and_then(|home| strip_directory_prefix(candidate.absolute, home))
                .is_some_and(|path| !path.is_empty() && matches(path)),
        }
    }

    fn matches_whole_base_directory(&self, candidate: &GlobCandidate) -> bool {
        let base_directory = candidate.get_base_directory().unwrap_or_default();
        let base_directory = base_directory.trim_start_matches('/');
        !base_directory.is_empty()
            && ARBITRARY_FILE_PATHS
                .iter()
                .all(|path| self.matches_path(&format!("{base_directory}/{path}"), true))
    }

    /// Returns whether the glob matches `path`, which is relative to its root, or an ancestor of
    /// it.
    ///
    /// A negated glob matches through an ancestor only if it ends in `/` or has no `*`, so that
    /// `!*.test.*` does not exclude the files in `a.test.d/`.
    fn matches_path(&self, path: &str, is_file: bool) -> bool {
        let compile_pattern = || Pattern::new(&self.pattern).ok();
        let Some(pattern) = self.compiled_pattern.get_or_init(compile_pattern) else {
            return false;
        };
        let options = MatchOptions {
            require_literal_separator: true,
            ..MatchOptions::new()
        };
        let matches = |path: &str| match path.rsplit_once('/') {
            Some((_, name)) if self.root == GlobRoot::Name => pattern.matches_with(name, options),
            _ => pattern.matches_with(path, options),
        };
        if matches(path) && !(is_file && self.is_directory_only) {
            return true;
        }
        // A search of `DIR` reads all of `DIR/**`.
        if !is_file && self.pattern.ends_with("/**") && matches(&format!("{path}/")) {
            return true;
        }
        let covers_descendants =
            !self.is_negated || self.is_directory_only || !self.pattern.contains('*');
        let mut ancestors = path.match_indices('/').map(|(end, _)| &path[..end]);
        covers_descendants && ancestors.any(matches)
    }
}

fn has_drive_prefix(path: &str) -> bool {
    path.get(1..3) == Some(":/")
}

/// Returns the root of `glob`, and the pattern relative to that root.
fn split_root(glob: &str) -> (GlobRoot, &str) {
    if let Some(path) = glob.strip_prefix("~/") {
        (GlobRoot::Home, path)
    } else if let Some(path) = glob.strip_prefix("./") {
        (GlobRoot::Base, path)
    } else if glob.starts_with("**/") {
        (GlobRoot::AnyDepth, glob)
    } else if glob.starts_with('/') || has_drive_prefix(glob) {
        (GlobRoot::Absolute, glob.trim_start_matches('/'))
    } else if glob.contains('/') {
        (GlobRoot::Base, glob)
    } else {
        (GlobRoot::Name, glob)
    }
}

/// Translates `glob` to the `glob` crate's syntax. A backslash escapes a metacharacter; anywhere
/// else it is a Windows path separator.
fn translate_escapes(glob: &str) -> String {
    let mut output = String::new();
    let mut characters = glob.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\\' => match characters.next_if(|next| "[]{}!, ?".contains(*next)) {
                Some(escaped) => output += &Pattern::escape(escaped.encode_utf8(&mut [0; 4])),
                None => output.push('/'),
            },
            '[' if characters.next_if_eq(&'^').is_some() => output.push_str("[!"),
            _ => output.push(character),
        }
    }
    output
}

/// Replaces each run of `*` with one, unless the whole path component is `**`.
fn collapse_stars(component: &str) -> String {
    if component == "**" {
        return component.into();
    }
    let mut characters: Vec<_> = component.chars().collect();
    characters.dedup_by(|current, previous| *current == '*' && *previous == '*');
    characters.into_iter().collect()
}

/// Returns the only name that a path component matches, or `None` if it has a wildcard.
fn parse_literal_component(component: &str) -> Option<String> {
    let mut name = String::new();
    let mut characters = component.chars();
    while let Some(character) = characters.next() {
        match character {
            '*' | '?' => return None,
            '[' => match (characters.next()?, characters.next()?) {
                (member, ']') if member != '!' => name.push(member),
                _ => return None,
            },
            _ => name.push(character),
        }
    }
    Some(name)
}

#[cfg(test)]
mod tests;
