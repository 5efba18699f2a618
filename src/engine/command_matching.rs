//! Matches a predicate against what a command line runs: mentions do not count, and `^` is the
//! start of any command.

use std::ops::{ControlFlow, Range};

use super::result::{CommandMatch, ConditionResult, Evidence, MatchStatus};
use crate::base::{Deadline, EvaluationError};
use crate::pattern::{Haystack, MatchAnchor, Matcher};
use crate::shell::{CommandPattern, InvocationId, MappedHaystack, ShellAnalysis};

/// The characters after which another command can start.
const COMMAND_SEPARATORS: &[u8] = b";&|(`\n'\"";

/// How many matches a search needs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SearchExtent {
    /// The first one, which decides the condition.
    First,
    /// One for each command that matches.
    All,
}

/// Returns the invocations that match any of `patterns` and that `is_accepted` admits.
pub(super) fn find_invocations(
    patterns: &[CommandPattern],
    analysis: &ShellAnalysis,
    extent: SearchExtent,
    is_accepted: impl FnMut(InvocationId) -> bool,
) -> ConditionResult {
    let ids = analysis.iter_invocations().map(|(id, _)| id);
    match_invocations(patterns, analysis, ids, extent, is_accepted)
}

/// Like [`find_invocations`], among the invocations `ids`.
pub(super) fn match_invocations(
    patterns: &[CommandPattern],
    analysis: &ShellAnalysis,
    ids: impl Iterator<Item = InvocationId>,
    extent: SearchExtent,
    mut is_accepted: impl FnMut(InvocationId) -> bool,
) -> ConditionResult {
    let mut matches = Vec::new();
    let mut source = None;
    for id in ids {
        let invocation = &analysis[id];
        if !patterns.iter().any(|pattern| pattern.is_match(invocation)) || !is_accepted(id) {
            continue;
        }
        let haystack = source.get_or_insert_with(|| Haystack::from(analysis.get_source()));
        let range = haystack.floor_char_boundary(invocation.span.start)
            ..haystack.ceil_char_boundary(invocation.span.end);
        let evidence = Evidence {
            haystack: haystack.clone(),
            range,
        };
        matches.push(CommandMatch {
            evidence,
            invocations: vec![id],
        });
        if extent == SearchExtent::First {
            break;
        }
    }
    ConditionResult::from_command_matches(matches)
}

/// A search of one command line for regexes or literal texts.
pub(super) struct TextSearch<'a> {
    analysis: &'a ShellAnalysis,
    extent: SearchExtent,
    deadline: Deadline,
    matches: Vec<CommandMatch>,
    first_mention: Option<Evidence>,
}

impl<'a> TextSearch<'a> {
    pub fn new(analysis: &'a ShellAnalysis, extent: SearchExtent, deadline: Deadline) -> Self {
        Self {
            analysis,
            extent,
            deadline,
            matches: Vec::new(),
            first_mention: None,
        }
    }

    /// Searches the typed line and the followed scripts, and then each pipeline. The matches in
    /// pipelines count only if `accepts_variants`, which is called only if there are some.
    pub fn run(
        mut self,
        matchers: &[Matcher],
        accepts_variants: impl FnOnce() -> bool,
    ) -> Result<ConditionResult, EvaluationError> {
        self.search_whole_texts(matchers)?;
        let whole_text_count = self.matches.len();
        self.search_variants(matchers)?;
        if self.matches.len() > whole_text_count && !accepts_variants() {
            self.matches.truncate(whole_text_count);
        }
        if self.matches.is_empty() && self.first_mention.is_some() {
            let mention = ConditionResult::from_status(MatchStatus::MentionOnly);
            return Ok(ConditionResult {
                evidence: self.first_mention,
                ..mention
            });
        }
        Ok(ConditionResult::from_command_matches(self.matches))
    }

    fn is_complete(&self) -> bool {
        self.extent == SearchExtent::First && !self.matches.is_empty()
    }

    fn search_whole_texts(&mut self, matchers: &[Matcher]) -> Result<(), EvaluationError> {
        let analysis = self.analysis;
        for matcher in matchers {
            self.search_haystack(matcher, analysis.get_typed_text())?;
            if analysis.starts_scripts() {
                for script in analysis
                    .get_variants()
                    .iter()
                    .filter(|variant| variant.is_whole_script)
                {
                    self.search_haystack(matcher, &script.haystack)?;
                }
            }
        }
        Ok(())
    }

    fn search_variants(&mut self, matchers: &[Matcher]) -> Result<(), EvaluationError> {
        let analysis = self.analysis;
        for matcher in matchers
            .iter()
            .filter(|matcher| is_tried_on_variants(matcher))
        {
            if self.is_complete() || !matcher.may_match(analysis.get_prefilter_haystack()) {
                continue;
            }
            for variant in analysis
                .get_variants()
                .iter()
                .filter(|variant| !variant.is_whole_script)
            {
                self.search_haystack(matcher, &variant.haystack)?;
                self.deadline.check()?;
            }
        }
        Ok(())
    }

    fn search_haystack(
        &mut self,
        matcher: &Matcher,
        haystack: &MappedHaystack,
    ) -> Result<(), EvaluationError> {
        if self.is_complete() {
            return Ok(());
        }
        let text = &haystack.text;
        let can_be_mention = !matches!(
            matcher,
            Matcher::Literal {
                anchor: MatchAnchor::End,
                ..
            }
        );
        let mut ranges: Vec<Range<usize>> = Vec::new();
        matcher.find_each(text, self.deadline, &mut |range| {
            if can_be_mention
                && self
                    .analysis
                    .is_mention(haystack, range.clone(), matcher.get_source())
            {
                let resume_offset = range.start + 1;
                self.first_mention.get_or_insert_with(|| Evidence {
                    haystack: text.clone(),
                    range,
                });
                return ControlFlow::Continue(resume_offset);
            }
            let command_end = find_command_end(text, &range);
            ranges.push(range);
            match self.extent {
                SearchExtent::First => ControlFlow::Break(()),
                SearchExtent::All => ControlFlow::Continue(command_end),
            }
        })?;
        for (index, range) in ranges.iter().enumerate() {
            // In `git add . && git push`, `git.*push` is about the second command only.
            if ranges
                .get(index + 1)
                .is_some_and(|next| next.end == range.end)
            {
                let command = Haystack::from(&text[range.start..find_command_end(text, range)]);
                if matcher.find(&command, self.deadline)?.is_none() {
                    continue;
                }
            }
            self.matches.push(CommandMatch {
                invocations: self
                    .analysis
                    .find_invocations(haystack, find_command_start(text, range)),
                evidence: Evidence {
                    haystack: text.clone(),
                    range: range.clone(),
                },
            });
        }
        Ok(())
    }
}

fn is_tried_on_variants(matcher: &Matcher) -> bool {
    match matcher {
        Matcher::Literal { anchor, .. } => {
            matches!(anchor, MatchAnchor::Start | MatchAnchor::Whole)
        }
        Matcher::Regex(regex) => !regex.has_left_context(),
    }
}

/// Returns the offset at which the match in `range` starts, past any separator that opens it.
fn find_command_start(text: &str, range: &Range<usize>) -> usize {
    let matched = &text[range.clone()];
    range.end
        - matched
            .trim_start_matches([' ', '\t', '\n', ';', '&', '|', '(', '`'])
            .len()
}

/// Returns the offset of the first separator after the start of the match in `range`.
fn find_command_end(text: &str, range: &Range<usize>) -> usize {
    let start = (find_command_start(text, range) + 1).min(text.len());
    let rest = &text.as_bytes()[start..];
    start
        + rest
            .iter()
            .position(|byte| COMMAND_SEPARATORS.contains(byte))
            .unwrap_or(rest.len())
}
