//! Feeds the entries of a transcript to the history of each rule.

use super::call::{PastCall, format_call};
use super::rule_history::{RuleHistory, needs_package_edit};
use crate::base::AbsolutePath;
use crate::engine::path_resolution::PathResolver;
use crate::event::{CallOutcome, EntryKind, SequenceKey, TranscriptEntry, Visit};
use crate::pattern::Haystack;
use crate::rule::{Field, Rule};
use crate::system::{FileSystem, Project};

/// The history conditions of a set of rules, evaluated incrementally. The entries may be added in
/// any order.
pub struct HistoryMatcher<'r> {
    pub(super) histories: Vec<RuleHistory<'r>>,
    last_call_key: Option<SequenceKey>,
}

impl<'r> HistoryMatcher<'r> {
    /// Returns a matcher for an empty conversation.
    pub fn new(rules: &[&'r Rule]) -> Self {
        let reads_history = |rule: &&&Rule| {
            needs_package_edit(rule)
                || rule
                    .get_conditions()
                    .any(|condition| condition.field.is_history())
        };
        let histories = rules
            .iter()
            .filter(reads_history)
            .map(|rule| RuleHistory::new(rule));
        Self {
            histories: histories.collect(),
            last_call_key: None,
        }
    }

    /// Adds one entry. `cwd` is used if the entry records no directory.
    pub fn add_entry(
        &mut self,
        entry: &TranscriptEntry,
        cwd: &AbsolutePath,
        project: &Project,
        file_system: &dyn FileSystem,
    ) {
        self.add_resolved_entry(entry, cwd, &PathResolver::new(project, file_system));
    }

    pub(super) fn add_resolved_entry(
        &mut self,
        entry: &TranscriptEntry,
        cwd: &AbsolutePath,
        resolver: &PathResolver,
    ) {
        let (call, outcome) = match &entry.kind {
            EntryKind::Prompt(text) | EntryKind::Reply(text) => {
                return self.add_text(entry.key, resolver, || text.to_string());
            }
            EntryKind::Result(call, outcome) => {
                self.last_call_key = self.last_call_key.max(Some(entry.key));
                self.add_text(entry.key, resolver, || format_call(call));
                (call, *outcome)
            }
            EntryKind::Completion(call) => (call, CallOutcome::Succeeded),
            EntryKind::Request(_) | EntryKind::Compaction => return,
        };
        let mut past_call = None;
        for history in self
            .histories
            .iter_mut()
            .filter(|history| history.needs_calls())
        {
            let cwd = entry.cwd.as_ref().unwrap_or(cwd);
            let past_call =
                past_call.get_or_insert_with(|| PastCall::new(call, outcome, cwd, resolver));
            history.add_call(entry.key, past_call, resolver);
        }
    }

    fn add_text(
        &mut self,
        key: SequenceKey,
        resolver: &PathResolver,
        get_text: impl FnOnce() -> String,
    ) {
        if self
            .histories
            .iter()
            .any(|history| history.is_open(Field::Transcript))
        {
            let text = Haystack::from(get_text());
            for history in &mut self.histories {
                history.add_text(key, &text, resolver);
            }
        }
    }

    /// Returns the entries that can still change any rule's outcome.
    pub(super) fn get_interest(&self) -> Visit {
        let interests = self.histories.iter().map(RuleHistory::get_interest);
        interests.fold(Visit::Stop, |widest, interest| match (widest, interest) {
            (Visit::Continue, _) | (_, Visit::Continue) => Visit::Continue,
            (Visit::SkipOlder(first), Visit::SkipOlder(second)) => {
                Visit::SkipOlder(first.min(second))
            }
            (Visit::Stop, other) | (other, Visit::Stop) => other,
        })
    }

    pub(in crate::engine) fn find_history(&self, rule: &Rule) -> Option<&RuleHistory<'r>> {
        self.histories
            .iter()
            .find(|history| history.rule.id == rule.id)
    }

    pub(in crate::engine) fn get_last_call_key(&self) -> Option<SequenceKey> {
        self.last_call_key
    }
}
