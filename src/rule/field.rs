//! The fields that conditions read, and the one table that describes them.

use serde::{Deserialize, Serialize};

use super::keywords::{is_same_keyword, suggest_name};
use crate::event::EventKindSet;
use crate::shell::View;

/// What a condition reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Field {
    /// The event's main text, which the `pattern` key reads.
    Main,
    /// The shell command, without its mentions.
    Command,
    /// One view of the shell command's text.
    View(View),
    /// The path of a file operation.
    FilePath,
    /// The text that is written.
    NewText,
    /// The text that an edit replaces.
    OldText,
    /// The lines that a write adds.
    AddedText,
    /// The lines that a write removes.
    RemovedText,
    /// The content of the file on disk.
    FileText,
    /// The git status of the path.
    FileStatus,
    /// `project`, `temporary` or `outside`.
    Location,
    /// The user's prompt.
    Prompt,
    /// The agent's last message before a stop.
    LastMessage,
    /// The name of the tool.
    ToolName,
    /// The result or the error of the call.
    ToolOutput,
    /// The directory of the invocation, or else of the session.
    Cwd,
    /// The branch of the repository that the invocation or file operation acts on.
    Branch,
    /// The message of the matched `git commit`.
    CommitMessage,
    /// The paths that the matched `git commit` would contain.
    StagedFiles,
    /// The type of the subagent, or `main`.
    AgentType,
    /// The host's permission mode.
    PermissionMode,
    /// What was said and run in the conversation.
    Transcript,
    /// The shell commands that ran in the conversation.
    CommandsRun,
    /// The shell commands that succeeded after the last edit.
    CommandsSinceEdit,
    /// The files that were edited in the conversation.
    EditedFiles,
    /// The key of the tool's input that [`Condition::key`](super::Condition::key) names.
    Input,
}

/// What it takes to compute a field, in ascending order. Cheaper conditions are evaluated first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cost {
    /// A short text of the event.
    Short,
    /// A text of the event that may be long.
    Long,
    /// Files are read.
    FileSystem,
    /// A git process may start.
    Git,
    /// The transcript is read.
    History,
}

/// The unit for which a field has one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldScope {
    /// The whole event.
    Event,
    /// Each invocation of a command line.
    Invocation,
    /// Each file operation.
    File,
    /// The conversation before the event.
    History,
}

/// The description of one field.
#[derive(Debug)]
pub struct FieldSpec {
    /// The field.
    pub field: Field,
    /// The values of a condition's `field` key that select it, the canonical name first.
    pub names: &'static [&'static str],
    /// The event kinds that can have it. Besides, any name can be an input key of another tool.
    pub kinds: EventKindSet,
    /// What it takes to compute it.
    pub cost: Cost,
    /// The unit for which it has one value.
    pub scope: FieldScope,
}

const ANY: EventKindSet = EventKindSet::all();
const PATHS: EventKindSet = EventKindSet::FILE_OPERATIONS;
const SHELL: EventKindSet = EventKindSet::BASH.union(PATHS);
const CALLS: EventKindSet = SHELL.union(EventKindSet::OTHER_TOOL);
const WRITES: EventKindSet = EventKindSet::FILE;
const COMMITS: EventKindSet = EventKindSet::BASH;
const PROMPTS: EventKindSet = EventKindSet::PROMPT;
const STOPS: EventKindSet = EventKindSet::STOP.union(EventKindSet::SUBAGENT_STOP);

macro_rules! field_specs {
    ($($field:expr, $names:expr, $kinds:expr, $cost:ident, $scope:ident;)*) => {
        &[$(FieldSpec {
            field: $field,
            names: &$names,
            kinds: $kinds,
            cost: Cost::$cost,
            scope: FieldScope::$scope,
        }),*]
    };
}

/// Every field. The first entry is that of [`Field::Input`].
pub static FIELD_SPECS: &[FieldSpec] = field_specs! {
    Field::Input, [], CALLS, Long, Event;
    Field::Main, [], ANY, Long, File;
    Field::Command, ["command"], SHELL, Long, Invocation;
    Field::FilePath, ["file_path"], PATHS, Short, File;
    Field::NewText, ["new_text", "content", "new_string"], WRITES, Long, File;
    Field::OldText, ["old_text", "old_string"], WRITES, Long, File;
    Field::AddedText, ["added_text"], WRITES, FileSystem, File;
    Field::RemovedText, ["removed_text"], WRITES, FileSystem, File;
    Field::FileText, ["file_text"], PATHS, FileSystem, File;
    Field::FileStatus, ["file_status"], PATHS, Git, File;
    Field::Location, ["location"], PATHS, FileSystem, File;
    Field::Prompt, ["prompt", "user_prompt"], PROMPTS, Long, Event;
    Field::LastMessage, ["last_message", "reason", "last_assistant_message"], STOPS, Long, Event;
    Field::ToolName, ["tool_name"], CALLS, Short, Event;
    Field::ToolOutput, ["tool_output"], CALLS, Long, Event;
    Field::Cwd, ["cwd"], ANY, Short, Invocation;
    Field::Branch, ["branch"], ANY, FileSystem, Invocation;
    Field::CommitMessage, ["commit_message"], COMMITS, FileSystem, Invocation;
    Field::StagedFiles, ["staged_files"], COMMITS, Git, Invocation;
    Field::AgentType, ["agent_type"], ANY, Short, Event;
    Field::PermissionMode, ["permission_mode"], ANY, Short, Event;
    Field::Transcript, ["transcript"], ANY, History, History;
    Field::CommandsRun, ["commands_run"], ANY, History, History;
    Field::CommandsSinceEdit, ["commands_since_edit"], ANY, History, History;
    Field::EditedFiles, ["edited_files"], ANY, History, History;
    Field::View(View::Raw), ["command_raw"], SHELL, Long, Event;
    Field::View(View::Code), ["command_code"], SHELL, Long, Event;
    Field::View(View::Literal), ["command_literal"], SHELL, Long, Event;
    Field::View(View::Expanded), ["command_expanded"], SHELL, Long, Event;
};

impl Field {
    /// Returns the field that `name` selects, which is [`Field::Input`] for an unknown name.
    pub fn from_name(name: &str) -> Self {
        let has_name =
            |spec: &&FieldSpec| spec.names.iter().any(|known| is_same_keyword(known, name));
        FIELD_SPECS
            .iter()
            .find(has_name)
            .map_or(Self::Input, |spec| spec.field)
    }

    /// Returns the field name that the unknown `name` is probably a misspelling of.
    pub fn suggest_name(name: &str) -> Option<&'static str> {
        suggest_name(
            name,
            FIELD_SPECS.iter().flat_map(|spec| spec.names).copied(),
        )
    }

    /// Returns the field's entry in [`FIELD_SPECS`].
    pub fn get_spec(self) -> &'static FieldSpec {
        let spec = FIELD_SPECS.iter().find(|spec| spec.field == self);
        spec.unwrap_or(&FIELD_SPECS[0])
    }

    /// Returns whether the field is computed from the transcript.
    pub fn is_history(self) -> bool {
        self.get_spec().scope == FieldScope::History
    }
}
