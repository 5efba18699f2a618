//! Reads as little of a transcript as each question about it needs.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io::ErrorKind;

use super::call::PastCall;
use super::matcher::HistoryMatcher;
use crate::base::{AbsolutePath, Deadline, EVENT_TIMEOUT, EvaluationError};
use crate::engine::path_resolution::PathResolver;
use crate::event::{EntryKind, SequenceKey, TranscriptFilter, TranscriptSource, Visit};
use crate::pattern::Matcher;
use crate::rule::{Field, Rule};

/// Selects the calls that run a command or edit a file.
const CALL_FILTER: TranscriptFilter = TranscriptFilter {
    needs_commands: true,
    needs_edits: true,
    needs_all_calls: false,
    may_contain_text: None,
};

/// Evaluates the history conditions of `rules`. Returns `None` if the transcript does not exist.
pub fn read_history<'r>(
    rules: &[&'r Rule],
    source: &dyn TranscriptSource,
    cwd: &AbsolutePath,
    resolver: &PathResolver,
) -> Result<Option<HistoryMatcher<'r>>, EvaluationError> {
    let mut matcher = HistoryMatcher::new(rules);
    let mut text_matchers: Vec<&Matcher> = Vec::new();
    let mut needs_all_text = false;
    for state in matcher.histories.iter().flat_map(|history| &history.states) {
        if state.condition.field == Field::Transcript {
            text_matchers.extend(state.condition.get_matchers());
            needs_all_text |= state.buffer.is_some() || state.condition.get_matchers().is_empty();
        }
    }
    let lowercase_buffer = RefCell::new(Vec::new());
    let may_contain_text = |json: &[u8]| {
        let mut lowercase = lowercase_buffer.borrow_mut();
        lowercase.clear();
        if !needs_all_text
            && text_matchers
                .iter()
                .any(|matcher| matcher.needs_lowercase_json())
        {
            lowercase.extend(json.iter().map(u8::to_ascii_lowercase));
        }
        needs_all_text
            || text_matchers
                .iter()
                .any(|matcher| matcher.may_match_json(json, &lowercase))
    };
    let needs_calls = matcher
        .histories
        .iter()
        .any(|history| history.needs_calls());
    let mut filter = TranscriptFilter {
        needs_commands: needs_calls,
        needs_edits: needs_calls,
        ..CALL_FILTER
    };
    if needs_all_text || !text_matchers.is_empty() {
        filter.may_contain_text = Some(&may_contain_text);
    }
    let deadline = Deadline::after(EVENT_TIMEOUT);
    let mut is_late = false;
    let result = source.read_history(filter, &mut |entry| {
        matcher.add_resolved_entry(entry, cwd, resolver);
        is_late = deadline.check().is_err();
        if is_late {
            Visit::Stop
        } else {
            matcher.get_interest()
        }
    });
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(EvaluationError::Failed(format!(
            "the transcript cannot be read: {error}"
        ))),
        Ok(()) if is_late => Err(EvaluationError::LimitExceeded {
            subject: "reading the transcript",
            limit: EVENT_TIMEOUT.as_secs() as usize,
            unit: "seconds",
        }),
        Ok(()) => Ok(Some(matcher)),
    }
}

/// Returns the key of the newest call that ran.
pub fn find_last_call_key(source: &dyn TranscriptSource) -> Option<SequenceKey> {
    let mut last_key = None;
    let filter = TranscriptFilter {
        needs_all_calls: true,
        ..CALL_FILTER
    };
    let result = source.read_history(filter, &mut |entry| {
        if matches!(entry.kind, EntryKind::Result(..)) {
            last_key = last_key.max(Some(entry.key));
        }
        last_key.map_or(Visit::Continue, Visit::SkipOlder)
    });
    result.ok().and(last_key)
}

/// Returns the files that were edited after `since`, and the key of the newest call that was read.
pub fn find_edited_paths(
    source: &dyn TranscriptSource,
    since: Option<SequenceKey>,
    cwd: &AbsolutePath,
    resolver: &PathResolver,
) -> (BTreeSet<AbsolutePath>, Option<SequenceKey>) {
    let mut paths = BTreeSet::new();
    let mut newest_key = since;
    let result = source.read_history(CALL_FILTER, &mut |entry| {
        if let EntryKind::Result(call, outcome) = &entry.kind
            && Some(entry.key) >= since
        {
            newest_key = newest_key.max(Some(entry.key));
            let call = PastCall::new(call, *outcome, entry.cwd.as_ref().unwrap_or(cwd), resolver);
            paths.extend(
                call.find_edits(false, resolver)
                    .into_iter()
                    .map(|(_, path)| path),
            );
        }
        since.map_or(Visit::Continue, Visit::SkipOlder)
    });
    (paths, if result.is_ok() { newest_key } else { since })
}
