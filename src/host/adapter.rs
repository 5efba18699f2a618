//! The interface that each host implements.

use std::io;

use anyhow::Result;

use super::finding::Finding;
use super::transcript::{ForwardFormat, ReplayVisitor};
use crate::base::AbsolutePath;
use crate::event::{Event, HostCapabilities, Phase, Response, TranscriptSource};
use crate::json::JsonObject;
use crate::system::{FileSystem, Project};

/// A hook event that hookify handles, as named by its command-line argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EventName {
    /// The host's spelling, such as `PreToolUse`.
    pub text: &'static str,
    /// The phase that the name implies. A payload may turn [`Phase::AfterSuccess`] into
    /// [`Phase::AfterFailure`], so prefer [`Event::phase`].
    pub phase: Phase,
}

/// Translates between one host and the neutral model. It contains no rule logic.
pub trait HostAdapter: Sync {
    /// Returns whether this host sent the event `name` with `payload`, which may be empty.
    fn is_sender(&self, name: EventName, payload: &JsonObject) -> bool;

    /// Builds the event that `payload` describes. The error never quotes the payload.
    fn parse_event<'a>(&self, name: EventName, payload: &JsonObject<'a>) -> Result<Event<'a>>;

    /// Returns the directory that the session of `event` was started in.
    fn get_project_directory(&self, event: &Event) -> AbsolutePath;

    /// Returns what the host does with a response in `phase`.
    fn get_capabilities(&self, phase: Phase) -> HostCapabilities;

    /// Returns whether `event` precedes a call for which the user sees the whole reason of a
    /// denial, so that a user message need not repeat it.
    fn displays_denial_reason(&self, _event: &Event, _project: &Project) -> bool {
        false
    }

    /// Returns the hook's standard output without a final newline, or `None` if `response` is
    /// empty. The exit code is 0.
    fn serialize_response(&self, name: EventName, response: &Response) -> Option<String>;

    /// Returns whether exit code 1 with a line on standard error is shown to the user. If not, the
    /// hook must report its own failure in a [`Response`], which blocks before a call.
    fn displays_hook_errors(&self) -> bool {
        false
    }

    /// Prepares the session that is starting in `project`. A failure is ignored.
    fn start_session(&self, _project: &Project) {}

    /// Returns the history that the rules of `event` read, without I/O, or `None` if the payload
    /// identifies no transcript. On a subagent's stop it is that subagent's history.
    fn open_transcript(&self, event: &Event) -> Option<Box<dyn TranscriptSource>>;

    /// Returns the main transcripts of the sessions that started at or below one of `directories`.
    fn find_transcripts(
        &self,
        project: &Project,
        directories: &[AbsolutePath],
    ) -> Vec<AbsolutePath>;

    /// Returns whether a transcript that starts with `first_row` has this host's format.
    fn is_transcript_start(&self, first_row: &JsonObject) -> bool;

    /// Returns the functions that read this host's transcripts.
    fn get_transcript_format(&self) -> &'static ForwardFormat;

    /// Returns the transcripts of the subagents of the conversation in `transcript`.
    fn find_subagent_transcripts(&self, transcript: &AbsolutePath) -> Vec<AbsolutePath> {
        (self.get_transcript_format().find_subagent_files)(transcript)
    }

    /// Visits the conversation in `transcript` with its subagents, including rewound turns.
    fn replay_transcript(
        &self,
        transcript: &AbsolutePath,
        visitor: &mut dyn ReplayVisitor,
    ) -> io::Result<()> {
        self.get_transcript_format()
            .replay_conversation(transcript, visitor)
    }

    /// Returns whether the invocation `words` disables or uninstalls hookify in this host. Settings
    /// are read only to identify a marketplace that it removes.
    fn is_disabling_command(
        &self,
        _words: &[&str],
        _project: &Project,
        _file_system: &dyn FileSystem,
    ) -> bool {
        false
    }

    /// Returns whether this host reads hook configuration from `path`. It does no I/O.
    fn is_settings_file(&self, path: &AbsolutePath, project: &Project) -> bool;

    /// Returns whether changing the settings file at `path` from `old_text` to `new_text` switches
    /// hookify off, or moves or disables rules. A missing file has empty text.
    fn is_disabling_change(&self, path: &AbsolutePath, old_text: &str, new_text: &str) -> bool;

    /// Checks that this host runs hookify. There are no findings for an optional host that is not
    /// installed.
    fn check_installation(&self, project: &Project, file_system: &dyn FileSystem) -> Vec<Finding>;
}
