//! An event with everything that its evaluation may look at, each part computed at most once.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;

use super::command::{AnalyzedCommand, CommandLine};
use super::history::{HistoryMatcher, find_edited_paths, find_last_call_key};
use super::path_resolution::PathResolver;
use super::subject::{EventSubjects, Subject, build_event_subjects};
use crate::base::{AbsolutePath, Dialect};
use crate::event::{Event, Operation, SequenceKey, TranscriptSource};
use crate::pattern::Haystack;
use crate::rule::Field;
use crate::shell::ShellAnalysis;
use crate::shell::file_access::{AccessKind, FileAccess};
use crate::system::StatusCache;
use crate::system::{FileSystem, Project};

/// Where the history fields get the conversation from.
#[derive(Clone, Copy)]
pub enum HistorySource<'a> {
    /// The conversation has no earlier entry.
    Empty,
    /// The host keeps no transcript. A rule that needs one is reported as unchecked.
    None,
    /// A transcript, which is read when a rule's other conditions hold.
    Transcript(&'a dyn TranscriptSource),
    /// The entries that `replay` has added so far. The files have changed since the event.
    Recorded(&'a HistoryMatcher<'a>),
}

/// The input of an evaluation.
pub struct EvaluationContext<'a> {
    /// The event.
    pub event: &'a Event<'a>,
    /// The project of its session.
    pub project: &'a Project,
    /// The source of files, variables and git.
    pub file_system: &'a dyn FileSystem,
    /// The source of the conversation so far.
    pub history: HistorySource<'a>,
    overrides: &'a [(Field, String)],
    pub(super) resolver: PathResolver<'a>,
    pub(super) status_cache: StatusCache,
    subjects: OnceCell<EventSubjects>,
    line: OnceCell<Option<CommandLine>>,
    /// The fields that have one value for the whole event, each with its input key.
    pub(super) event_texts: RefCell<Vec<(Field, String, Option<Haystack>)>>,
    /// Only the last file is kept, so that memory does not grow with the number of operations.
    pub(super) last_file_text: RefCell<Option<(AbsolutePath, Haystack)>>,
}

impl<'a> EvaluationContext<'a> {
    /// Returns a context with an empty history and no overrides. It does no work yet.
    pub fn new(
        event: &'a Event<'a>,
        project: &'a Project,
        file_system: &'a dyn FileSystem,
    ) -> Self {
        Self {
            event,
            project,
            file_system,
            history: HistorySource::Empty,
            overrides: &[],
            resolver: PathResolver::new(project, file_system),
            status_cache: StatusCache::default(),
            subjects: OnceCell::new(),
            line: OnceCell::new(),
            event_texts: RefCell::default(),
            last_file_text: RefCell::default(),
        }
    }

    /// Sets the source of the history fields.
    pub fn with_history(mut self, history: HistorySource<'a>) -> Self {
        if let HistorySource::Transcript(source) = history {
            self.resolver.transcript = Some(source);
        }
        Self { history, ..self }
    }

    /// Gives fields fixed values; the last one of a field counts. That of [`Field::Branch`] replaces
    /// `HEAD` of the repository of `cwd`, and is empty for a detached one.
    pub fn with_overrides(self, overrides: &'a [(Field, String)]) -> Self {
        Self { overrides, ..self }
    }

    pub(super) fn get_override(&self, field: Field) -> Option<&'a str> {
        let (_, value) = self
            .overrides
            .iter()
            .rfind(|(overridden, _)| *overridden == field)?;
        Some(value)
    }

    /// Returns the event's own operations.
    pub(super) fn get_subjects(&self) -> &[Subject] {
        &self.get_event_subjects().subjects
    }

    pub(super) fn get_event_subjects(&self) -> &EventSubjects {
        self.subjects
            .get_or_init(|| build_event_subjects(self.event, &self.resolver))
    }

    /// Returns whether the files are as the event found them, which they are not in a replay.
    pub(super) fn has_current_files(&self) -> bool {
        !matches!(self.history, HistorySource::Recorded(_))
    }

    /// Returns the file accesses of `kind` of a shell tool's command.
    pub fn get_file_accesses(&self, kind: AccessKind) -> &[FileAccess] {
        match self.get_command(false) {
            Some(command) => &command.get_accesses(kind, &self.resolver).accesses,
            None => &[],
        }
    }

    /// Returns the command of a shell tool, or the `command` input of any other tool.
    pub(super) fn get_line(&self) -> Option<&CommandLine> {
        let analyze = || {
            let (source, dialect) = match self.get_shell_operation() {
                Some(Operation::Shell { dialect, command }) => (command.decode(), *dialect),
                _ => (
                    self.event.tool.as_ref()?.input.get("command")?.to_text(),
                    Dialect::Posix,
                ),
            };
            Some(CommandLine::new(
                &source,
                dialect,
                &self.event.cwd,
                &self.resolver,
                false,
            ))
        };
        self.line.get_or_init(analyze).as_ref()
    }

    fn get_shell_operation(&self) -> Option<&'a Operation<'a>> {
        let mut operations = self.event.operations.iter();
        operations.find(|operation| matches!(operation, Operation::Shell { .. }))
    }

    /// Returns the command of a shell tool, as a rule with this value of `follow_scripts` sees it.
    pub(super) fn get_command(&self, follow_scripts: bool) -> Option<&AnalyzedCommand> {
        self.get_shell_operation()?;
        Some(self.get_line()?.select(follow_scripts, &self.resolver))
    }

    /// Returns the analysis of a shell tool's command, without followed scripts.
    pub fn get_shell_analysis(&self) -> Option<&ShellAnalysis> {
        Some(&self.get_command(false)?.analysis)
    }

    /// Returns the key of the newest tool call that ran. It reads the end of the transcript.
    pub fn get_last_call_key(&self) -> Option<SequenceKey> {
        match self.history {
            HistorySource::Empty | HistorySource::None => None,
            HistorySource::Transcript(source) => find_last_call_key(source),
            HistorySource::Recorded(matcher) => matcher.get_last_call_key(),
        }
    }

    /// Returns the files that the transcript records as edited at or after `since`, and the key to
    /// pass as `since` the next time.
    pub fn collect_edited_paths(
        &self,
        since: Option<SequenceKey>,
    ) -> (BTreeSet<AbsolutePath>, Option<SequenceKey>) {
        match self.history {
            HistorySource::Transcript(source) => {
                find_edited_paths(source, since, &self.event.cwd, &self.resolver)
            }
            _ => (BTreeSet::new(), since),
        }
    }
}
