//! The values that queries derive from an analysis. Each is computed at most once, on first use.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use super::invocation::InvocationId;
use crate::pattern::Haystack;
use crate::shell::syntax::{MappedString, SourceMap};

/// A text to search, with the origin of each byte.
#[derive(Debug)]
pub struct MappedHaystack {
    /// The text.
    pub text: Haystack,
    source_map: SourceMap,
}

impl MappedHaystack {
    /// Returns the origin of the byte at `offset`: its offset in the typed line, or a greater
    /// number if it is in a followed script.
    pub fn get_origin(&self, offset: usize) -> usize {
        self.source_map.get_origin(offset)
    }
}

impl From<MappedString> for MappedHaystack {
    fn from(string: MappedString) -> Self {
        let (text, source_map) = string.into_parts();
        Self {
            text: text.into(),
            source_map,
        }
    }
}

/// A text other than the typed line that a pattern is tried on.
#[derive(Debug)]
pub struct CommandVariant {
    /// A pipeline, with or without its wrappers, or the whole of a followed script.
    pub haystack: MappedHaystack,
    /// The name of the followed script that the text comes from. Only a rule with
    /// `follow_scripts` may match such a variant.
    pub script: Option<Rc<str>>,
    /// Whether it is the whole of a followed script, which is searched as the typed line is.
    pub is_whole_script: bool,
}

/// Quoted text or a comment that nothing runs.
#[derive(Clone, Debug)]
pub struct TextRegion {
    /// The origins of the text.
    pub origins: Range<usize>,
    /// The index of the script that contains it.
    pub script_index: usize,
    /// Whether a match in it is a mention only if the text reads as prose.
    pub requires_prose: bool,
}

/// The regions in which a match can be a mention.
#[derive(Debug, Default)]
pub struct MentionIndex {
    /// Sorted by script and then by origin.
    pub regions: Vec<TextRegion>,
    /// For each origin, the index of the last script that contains it. It is empty if there is
    /// only the typed line.
    pub script_indexes: Vec<u32>,
    /// The indexes of the typed line and of the followed scripts, in the order of their origins.
    pub root_scripts: Vec<usize>,
}

/// A range of origins, and the invocations that it belongs to.
#[derive(Debug)]
pub struct InvocationRegion {
    /// The span of a command, or of a heredoc.
    pub origins: Range<usize>,
    /// The invocations of the command.
    pub invocations: Vec<InvocationId>,
    /// The index of the smallest region that contains this one.
    pub parent_index: Option<usize>,
}

/// The lazily computed results of the queries.
#[derive(Debug, Default)]
pub struct QueryCache {
    /// The line without its line continuations.
    pub typed_text: OnceCell<MappedHaystack>,
    /// The other texts that patterns are tried on.
    pub variants: OnceCell<Vec<CommandVariant>>,
    /// Every text that a condition on the command can match.
    pub prefilter_haystack: OnceCell<Haystack>,
    /// The regions of possible mentions.
    pub mention_index: OnceCell<MentionIndex>,
    /// The regions of the invocations, sorted by their start, outer ones first.
    pub invocation_regions: OnceCell<Vec<InvocationRegion>>,
    /// All invocations, sorted by their command and then by their id.
    pub invocations_by_command: OnceCell<Vec<InvocationId>>,
}
