//! Matches a predicate against a text or a path.

use super::path_resolution::PathResolver;
use super::result::{ConditionResult, MatchStatus};
use crate::base::{AbsolutePath, Deadline, EvaluationError};
use crate::pattern::{GlobCandidate, GlobSet, Haystack, Matcher};
use crate::rule::Predicate;

/// What a path is known to be, which decides how globs for directories apply to it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PathRole {
    /// Certainly a file.
    File,
    /// A file, or a directory that is listed or searched.
    Unknown,
    /// A file or a directory that is deleted with its content.
    Deleted,
}

/// The two texts of one path that patterns are tried on.
#[derive(Clone)]
pub(super) struct PathSpelling {
    pub absolute: Haystack,
    /// Relative to the rule's base directory, if the path is below it.
    pub relative: Option<Haystack>,
    base_directory: AbsolutePath,
}

impl PathSpelling {
    pub fn new(resolver: &PathResolver, path: &AbsolutePath, base: &AbsolutePath) -> Self {
        Self {
            absolute: path.as_str().into(),
            relative: resolver.get_relative_path(path, base).map(Haystack::from),
            base_directory: base.clone(),
        }
    }

    /// Returns the relative text, or else the absolute one.
    pub fn get_shortest(&self) -> &Haystack {
        self.get_nonempty_relative().unwrap_or(&self.absolute)
    }

    fn get_nonempty_relative(&self) -> Option<&Haystack> {
        self.relative
            .as_ref()
            .filter(|relative| !relative.is_empty())
    }

    /// Iterates over the relative text and the absolute one.
    pub fn get_texts(&self) -> impl Iterator<Item = &Haystack> {
        self.get_nonempty_relative()
            .into_iter()
            .chain([&self.absolute])
    }
}

/// Returns the first match of any of `matchers` in `haystack`.
pub(super) fn find_in_text(
    matchers: &[Matcher],
    haystack: &Haystack,
    deadline: Deadline,
) -> Result<ConditionResult, EvaluationError> {
    for matcher in matchers {
        if let Some(range) = matcher.find(haystack, deadline)? {
            return Ok(ConditionResult::from_match(haystack, range));
        }
    }
    Ok(ConditionResult::default())
}

/// Matches `globs` against a text that is not known to be a path.
pub(super) fn match_globs_on_text(
    globs: &GlobSet,
    haystack: &Haystack,
    resolver: &PathResolver,
) -> ConditionResult {
    let spelling = PathSpelling {
        absolute: haystack.clone(),
        relative: Some(haystack.clone()),
        base_directory: resolver.project.directory.clone(),
    };
    match_globs(globs, &spelling, PathRole::Unknown, resolver)
}

/// Returns the result of the positive form of `predicate` on one path.
pub(super) fn match_path(
    predicate: &Predicate,
    spelling: &PathSpelling,
    role: PathRole,
    resolver: &PathResolver,
    deadline: Deadline,
) -> Result<ConditionResult, EvaluationError> {
    match predicate {
        Predicate::Glob(globs) => Ok(match_globs(globs, spelling, role, resolver)),
        Predicate::Runs(_) => Ok(ConditionResult::default()),
        Predicate::Text(matchers) => {
            for matcher in matchers {
                for haystack in spelling.get_texts() {
                    if let Some(range) = matcher.find(haystack, deadline)?
                        && !is_excluded_by_lookahead(matcher, spelling, deadline)?
                    {
                        return Ok(ConditionResult::from_match(haystack, range));
                    }
                }
            }
            Ok(ConditionResult::default())
        }
    }
}

/// Returns whether the negative look-ahead that opens a regex fails for the relative path, with or
/// without a leading `/`.
fn is_excluded_by_lookahead(
    matcher: &Matcher,
    spelling: &PathSpelling,
    deadline: Deadline,
) -> Result<bool, EvaluationError> {
    let (Matcher::Regex(regex), Some(relative)) = (matcher, spelling.get_nonempty_relative())
    else {
        return Ok(false);
    };
    let Some(lookahead) = regex.extract_leading_negative_lookahead() else {
        return Ok(false);
    };
    let lookahead = Matcher::Regex(lookahead);
    let rooted = Haystack::from(format!("/{}", &**relative));
    Ok(lookahead.find(relative, deadline)?.is_some()
        || lookahead.find(&rooted, deadline)?.is_some())
}

fn match_globs(
    globs: &GlobSet,
    spelling: &PathSpelling,
    role: PathRole,
    resolver: &PathResolver,
) -> ConditionResult {
    let candidate = GlobCandidate {
        absolute: &spelling.absolute,
        relative: spelling.relative.as_deref(),
        home: resolver.project.home.as_ref().map(AbsolutePath::as_str),
        is_file: role == PathRole::File,
    };
    let exists = |prefix: &String| {
        let path = resolver.project.directory.join(prefix);
        resolver.file_system.get_file_type(&path).is_some()
    };
    if globs.is_match(&candidate)
        || role == PathRole::Deleted
            && globs
                .find_prefixes_below(&candidate, spelling.base_directory.as_str())
                .iter()
                .any(exists)
    {
        let haystack = spelling.get_shortest();
        return ConditionResult::from_match(haystack, 0..haystack.len());
    }
    ConditionResult::from_status(MatchStatus::NoMatch)
}

/// Matches the alternatives of a file rule's `pattern` that end in `$` against the end of a path.
pub(super) fn match_path_suffix(
    matchers: &[Matcher],
    get_spellings: impl FnOnce() -> Vec<PathSpelling>,
    deadline: Deadline,
) -> Result<ConditionResult, EvaluationError> {
    let suffix_regex = match matchers {
        [Matcher::Regex(regex)] if regex.get_source().contains('$') => {
            regex.extract_dollar_alternatives()
        }
        _ => None,
    };
    let Some(matcher) = suffix_regex.map(Matcher::Regex) else {
        return Ok(ConditionResult::default());
    };
    for haystack in get_spellings().iter().flat_map(PathSpelling::get_texts) {
        let mut is_suffix = |range: std::ops::Range<usize>| range.end == haystack.len();
        if let Some(range) = matcher.find_where(haystack, deadline, &mut is_suffix)? {
            return Ok(ConditionResult::from_match(haystack, range));
        }
    }
    Ok(ConditionResult::default())
}
