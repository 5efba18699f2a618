//! Iteration over the matches of a pattern.

use std::ops::{ControlFlow, Range};

use crate::base::{Deadline, EvaluationError};

/// The byte range of a match, or `None` if there is none.
pub type SearchResult = Result<Option<Range<usize>>, EvaluationError>;

/// Receives the byte range of a match, and returns `Break` or the offset at which the search
/// resumes. That offset is raised to a character boundary past the start of the match.
pub type MatchVisitor<'a> = dyn FnMut(Range<usize>) -> ControlFlow<(), usize> + 'a;

/// Calls `visit` with each match in `text`. `find_at` returns the first match that starts at or
/// after an offset. Fails if `deadline` has passed when the search resumes.
pub(super) fn visit_matches(
    text: &str,
    deadline: Deadline,
    find_at: &mut dyn FnMut(usize) -> SearchResult,
    visit: &mut MatchVisitor,
) -> Result<(), EvaluationError> {
    let mut start = 0;
    while let Some(range) = find_at(start)? {
        let min_resume_offset = range.start + 1;
        let ControlFlow::Continue(resume_offset) = visit(range) else {
            break;
        };
        let resume_offset = resume_offset.max(min_resume_offset);
        if resume_offset > text.len() {
            break;
        }
        deadline.check()?;
        start = text.ceil_char_boundary(resume_offset);
    }
    Ok(())
}

/// Returns the first match of `find_each` for which `accept` returns `true`. A rejected match hides
/// no match that overlaps it.
pub(super) fn find_accepted_match(
    accept: &mut dyn FnMut(Range<usize>) -> bool,
    find_each: impl FnOnce(&mut MatchVisitor) -> Result<(), EvaluationError>,
) -> SearchResult {
    let mut accepted_range = None;
    find_each(&mut |range| {
        if !accept(range.clone()) {
            return ControlFlow::Continue(range.start + 1);
        }
        accepted_range = Some(range);
        ControlFlow::Break(())
    })?;
    Ok(accepted_range)
}
