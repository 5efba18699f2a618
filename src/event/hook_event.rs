//! One event of a session, as hosts, rule examples and `replay` build it.

use std::borrow::Cow;

use super::kind::{EventKind, Phase};
use super::operation::{Operation, ToolCall};
use crate::base::AbsolutePath;

/// One occasion on which rules are evaluated.
#[derive(Clone, Debug)]
pub struct Event<'a> {
    /// The point of the session.
    pub phase: Phase,
    /// The directory that a command starts in, and that relative paths are resolved against.
    pub cwd: AbsolutePath,
    /// The session that the event belongs to.
    pub session: SessionInfo<'a>,
    /// The tool, before and after a call.
    pub tool: Option<ToolCall<'a>>,
    /// What the event does. It is empty if there is nothing to evaluate.
    pub operations: Vec<Operation<'a>>,
}

/// What a payload says about its session.
#[derive(Clone, Debug, Default)]
pub struct SessionInfo<'a> {
    /// Identifies the conversation.
    pub session_id: Option<Cow<'a, str>>,
    /// Identifies the turn, if the host does so.
    pub turn_id: Option<Cow<'a, str>>,
    /// Identifies the subagent that the event comes from.
    pub agent_id: Option<Cow<'a, str>>,
    /// The type of that subagent.
    pub agent_type: Option<Cow<'a, str>>,
    /// The host's permission mode.
    pub permission_mode: Option<Cow<'a, str>>,
    /// When the host sent the event, in milliseconds since the epoch, if it says so.
    pub time: Option<u64>,
    /// The conversation's transcript.
    pub transcript_path: Option<AbsolutePath>,
    /// The transcript of the subagent that is stopping.
    pub agent_transcript_path: Option<AbsolutePath>,
    /// The directory that the session has moved to, such as a worktree.
    pub root_directory: Option<AbsolutePath>,
    /// On a prompt: whether the user typed it, which starts a turn.
    pub is_typed_prompt: bool,
    /// On a stop: whether a hook has already blocked a stop in this turn.
    pub is_repeated_stop: bool,
    /// On a stop: whether a subagent or a workflow is running in the background.
    pub has_background_agents: bool,
    /// On a session start: whether the conversation has just been compacted.
    pub is_compacted: bool,
    /// Before a call: whether the transcript will never contain it, and no after-call event
    /// follows, as for a skill's inline command.
    pub is_unrecorded_call: bool,
}

impl<'a> Event<'a> {
    /// Returns an event outside any session.
    pub fn new(
        phase: Phase,
        cwd: AbsolutePath,
        tool: Option<ToolCall<'a>>,
        operations: Vec<Operation<'a>>,
    ) -> Self {
        Self {
            phase,
            cwd,
            session: SessionInfo::default(),
            tool,
            operations,
        }
    }

    /// Returns the kind that `operation` has in this event.
    pub fn get_operation_kind(&self, operation: &Operation) -> EventKind {
        match self.phase {
            Phase::SubagentStop => EventKind::SubagentStop,
            _ => operation.get_kind(),
        }
    }

    /// Returns the tool's name, `prompt`, `stop` or `subagent_stop`, as the log records it.
    pub fn get_label(&self) -> &str {
        match (&self.tool, self.phase) {
            (Some(tool), _) => &tool.name,
            (None, Phase::Prompt) => EventKind::Prompt.get_name(),
            (None, Phase::Stop) => EventKind::Stop.get_name(),
            (None, Phase::SubagentStop) => EventKind::SubagentStop.get_name(),
            (None, _) => "",
        }
    }
}
