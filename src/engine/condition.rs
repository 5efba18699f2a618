//! Evaluates one condition that is not a history condition.

use std::cell::LazyCell;

use super::command::CommandLine;
use super::command_matching::{SearchExtent, TextSearch, find_invocations, match_invocations};
use super::exemption::get_ancestors;
use super::fields::{FieldReader, Target, Value};
use super::path_matching::{
    PathRole, PathSpelling, find_in_text, match_globs_on_text, match_path, match_path_suffix,
};
use super::recommendation::{
    find_recommended_wrappers, follows_recommendation, list_recommendable_wrappers,
};
use super::result::{ConditionResult, MatchStatus};
use super::trace::ConditionGroup;
use crate::base::{Dialect, EvaluationError};
use crate::event::EventKind;
use crate::pattern::{Haystack, Matcher};
use crate::rule::{Action, Condition, Field, Predicate};
use crate::shell::{CommandPattern, InvocationId, ShellAnalysis};

type Outcome = Result<ConditionResult, EvaluationError>;

/// One condition of a rule, ready to be evaluated on the targets of one event.
pub(super) struct ConditionEvaluator<'a> {
    pub reader: &'a FieldReader<'a>,
    pub condition: &'a Condition,
    pub group: ConditionGroup,
    pub extent: SearchExtent,
}

impl ConditionEvaluator<'_> {
    /// Returns the condition's result on `target`, with a negative operator applied.
    pub fn evaluate(&self, target: Target) -> Outcome {
        let (reader, condition) = (self.reader, self.condition);
        let mut result = match reader.get_value(condition, target)? {
            Value::Missing => ConditionResult::from_status(MatchStatus::FieldMissing),
            Value::Command => self.match_command(target)?,
            Value::Text(text) => self.match_text(&text)?,
            Value::Paths(spellings, role) => self.match_paths(&spellings, role)?,
            Value::Alternatives(texts) => return self.match_alternatives(texts),
        };
        if result.status == MatchStatus::NoMatch
            && condition.field == Field::Main
            && target.subject.kind == EventKind::File
        {
            let get_spellings = || reader.get_spellings(target.subject);
            result = match_path_suffix(condition.get_matchers(), get_spellings, reader.deadline)?;
        }
        Ok(result.apply_negation(condition.is_negated))
    }

    /// The rule matches if it does for any of `texts`, so `unless` must hold for all of them.
    fn match_alternatives(&self, texts: Vec<String>) -> Outcome {
        let mut result = ConditionResult::default();
        for text in texts {
            result = self
                .match_text(&text.into())?
                .apply_negation(self.condition.is_negated);
            if (result.status == MatchStatus::Match) != (self.group == ConditionGroup::Unless) {
                break;
            }
        }
        Ok(result)
    }

    fn match_text(&self, text: &Haystack) -> Outcome {
        let context = self.reader.context;
        Ok(match &self.condition.predicate {
            Predicate::Text(matchers) => find_in_text(matchers, text, self.reader.deadline)?,
            Predicate::Glob(globs) => match_globs_on_text(globs, text, &context.resolver),
            Predicate::Runs(patterns) => {
                let line = CommandLine::new(
                    text,
                    Dialect::Posix,
                    &context.event.cwd,
                    &context.resolver,
                    true,
                );
                let result =
                    find_invocations(patterns, &line.typed.analysis, SearchExtent::First, |_| {
                        true
                    });
                // These invocations are not those of the event's command.
                ConditionResult {
                    command_matches: Default::default(),
                    ..result
                }
            }
        })
    }

    fn match_paths(&self, spellings: &[PathSpelling], role: PathRole) -> Outcome {
        let reader = self.reader;
        for spelling in spellings {
            let result = match_path(
                &self.condition.predicate,
                spelling,
                role,
                &reader.context.resolver,
                reader.deadline,
            )?;
            if result.status == MatchStatus::Match {
                return Ok(result);
            }
        }
        if self.condition.field == Field::StagedFiles && spellings.len() != 1 {
            let lines: Vec<&str> = spellings
                .iter()
                .map(|spelling| &**spelling.get_shortest())
                .collect();
            return find_in_text(
                self.condition.get_matchers(),
                &lines.join("\n").into(),
                reader.deadline,
            );
        }
        Ok(ConditionResult::default())
    }

    fn match_command(&self, target: Target) -> Outcome {
        let context = self.reader.context;
        let Some(command) = self.reader.command else {
            // The `command` input of a tool that is not a shell.
            let source = context
                .get_line()
                .map(|line| line.typed.analysis.get_source());
            return self.match_text(&source.unwrap_or_default().into());
        };
        let analysis = &command.analysis;
        let (result, is_hidden_by_limits) = match &self.condition.predicate {
            Predicate::Runs(patterns) => (self.match_runs(patterns, analysis, target), true),
            Predicate::Text(matchers) => {
                let is_followed = self.reader.rule.follow_scripts && analysis.starts_scripts();
                (self.search_command(matchers, analysis)?, is_followed)
            }
            Predicate::Glob(_) => (self.match_text(&analysis.get_typed_text().text)?, false),
        };
        if let Some(error) = analysis.get_error()
            && is_hidden_by_limits
            && result.status != MatchStatus::Match
            && self.reader.rule.action != Action::Warn
        {
            return Err(error.clone());
        }
        Ok(result)
    }

    /// Returns whether a match counts against the call, so that a recommended form is exempt.
    fn is_restricting(&self) -> bool {
        self.condition.is_negated == (self.group == ConditionGroup::Unless)
    }

    fn search_command(&self, matchers: &[Matcher], analysis: &ShellAnalysis) -> Outcome {
        let FieldReader {
            context,
            rule,
            deadline,
            ..
        } = *self.reader;
        if self.condition.is_negated {
            return find_in_text(matchers, &analysis.get_typed_text().text, deadline);
        }
        TextSearch::new(analysis, self.extent, deadline).run(matchers, || {
            !self.is_restricting()
                || !follows_recommendation(rule, matchers, analysis, &context.resolver, deadline)
        })
    }

    fn match_runs(
        &self,
        patterns: &[CommandPattern],
        analysis: &ShellAnalysis,
        target: Target,
    ) -> ConditionResult {
        let FieldReader { context, rule, .. } = *self.reader;
        let recommended =
            LazyCell::new(|| find_recommended_wrappers(rule, patterns, &context.resolver));
        let is_accepted = |id: InvocationId| {
            let is_recommended = |wrapper: &str| recommended.iter().any(|name| name == wrapper);
            !self.is_restricting()
                || !list_recommendable_wrappers(analysis, id)
                    .into_iter()
                    .any(is_recommended)
        };
        match target.subject.get_invocation() {
            Some(performer) => {
                let ids = get_ancestors(analysis, performer);
                match_invocations(patterns, analysis, ids, SearchExtent::First, is_accepted)
            }
            None => find_invocations(patterns, analysis, self.extent, is_accepted),
        }
    }
}
