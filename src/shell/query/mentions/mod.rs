//! Tells a match that only mentions a command from one that a shell will run.

mod data_flow;
mod prose;

use std::ops::Range;

use crate::shell::analysis::{MappedHaystack, ShellAnalysis};

impl ShellAnalysis {
    /// Returns whether the match of `pattern` at `span` of `haystack` reads as a command, but
    /// starts in a comment or in quoted text that nothing runs. A script with a syntax error has
    /// no mentions.
    pub fn is_mention(&self, haystack: &MappedHaystack, span: Range<usize>, pattern: &str) -> bool {
        let is_separator =
            |character: char| character.is_whitespace() || "'\";&|(`".contains(character);
        let length = haystack.text[span.clone()]
            .trim_start_matches(is_separator)
            .len();
        let start = span.end - length;
        reads_as_command(&haystack.text[start..], length, pattern)
            && self.is_inert(haystack.get_origin(start))
    }

    /// Returns whether the byte at `origin` is in text that nothing runs.
    fn is_inert(&self, origin: usize) -> bool {
        let index = self
            .cache
            .mention_index
            .get_or_init(|| data_flow::build_mention_index(self));
        let script_index = index
            .script_indexes
            .get(origin)
            .map_or(0, |&script_index| script_index as usize);
        let regions = &index.regions;
        let count = regions.partition_point(|region| {
            (region.script_index, region.origins.start) <= (script_index, origin)
        });
        let Some(region) = regions[..count].last() else {
            return false;
        };
        if region.script_index != script_index || !region.origins.contains(&origin) {
            return false;
        }
        let is_prose = |text| prose::is_in_prose(text, origin - region.origins.start);
        !region.requires_prose
            || self
                .get_origin_text(region.origins.clone())
                .is_some_and(is_prose)
    }

    /// Returns the text at `origins`, in the typed line or in a followed script.
    fn get_origin_text(&self, origins: Range<usize>) -> Option<&str> {
        let roots = &self.cache.mention_index.get()?.root_scripts;
        let get_source = |&index: &usize| &self.scripts[index].tree.source;
        let count = roots.partition_point(|index| get_source(index).get_origin(0) <= origins.start);
        let source = get_source(roots[..count].last()?);
        let first_origin = source.get_origin(0);
        source
            .as_str()
            .get(origins.start - first_origin..(origins.end - first_origin).min(source.len()))
    }
}

/// Returns whether the first `length` bytes of `text` begin with a flag, or with a word of `pattern`
/// that looks like a program and has a space after it.
fn reads_as_command(text: &str, length: usize, pattern: &str) -> bool {
    if let Some(flag) = text[..length].strip_prefix('-') {
        return flag
            .strip_prefix('-')
            .unwrap_or(flag)
            .starts_with(|first: char| first.is_ascii_alphanumeric());
    }
    let Some((word, _)) = text[..length].split_once([' ', '\t']) else {
        return false;
    };
    word.starts_with(|first: char| first.is_ascii_lowercase())
        && !word.contains(char::is_uppercase)
        && !word.ends_with(['=', ':'])
        && !text[word.len()..]
            .trim_start_matches([' ', '\t'])
            .starts_with(['=', ':'])
        && (pattern.contains(word) || pattern.replace('\\', "").contains(word))
}
