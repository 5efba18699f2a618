//! The newest lines of a history field, for a regex that spans several messages or commands.

use std::collections::BTreeMap;

use crate::base::EvaluationError;
use crate::event::SequenceKey;
use crate::pattern::Haystack;

/// How much of a conversation such a regex sees, in MiB.
const MAX_BUFFER_MEBIBYTES: usize = 4;

/// Orders the events of a conversation: by entry, and then by invocation or operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct HistoryPosition {
    pub key: SequenceKey,
    pub index: usize,
}

/// Texts in the order of their positions, whatever the order in which they are added.
#[derive(Default)]
pub struct HistoryBuffer {
    texts: BTreeMap<HistoryPosition, Haystack>,
    size: usize,
    newest_dropped: Option<HistoryPosition>,
}

impl HistoryBuffer {
    pub fn add(&mut self, position: HistoryPosition, text: &Haystack) {
        if Some(position) < self.newest_dropped || self.texts.contains_key(&position) {
            return;
        }
        self.size += text.len() + 1;
        self.texts.insert(position, text.clone());
        while self.size > MAX_BUFFER_MEBIBYTES << 20
            && let Some((position, oldest)) = self.texts.pop_first()
        {
            self.size -= oldest.len() + 1;
            self.newest_dropped = Some(position);
        }
    }

    /// Iterates over the texts after `start`.
    pub fn get_texts_after(&self, start: Option<HistoryPosition>) -> impl Iterator<Item = &str> {
        let texts = self
            .texts
            .iter()
            .filter(move |(position, _)| Some(**position) > start);
        texts.map(|(_, text)| &**text)
    }

    /// Returns an error if a text after `start` was dropped, so that a match may be hidden.
    pub fn check_complete(&self, start: Option<HistoryPosition>) -> Result<(), EvaluationError> {
        if self.newest_dropped > start {
            return Err(EvaluationError::LimitExceeded {
                subject: "the history that a regex spans",
                limit: MAX_BUFFER_MEBIBYTES,
                unit: "MiB",
            });
        }
        Ok(())
    }
}
