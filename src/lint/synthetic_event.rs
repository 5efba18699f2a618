//! An event that is described by field values, for rule examples and `hookify test`.

use std::io;

use serde_json::{Map, Value, json};

use crate::base::{AbsolutePath, EvaluationError};
use crate::engine::{EvaluationContext, HistorySource, evaluate_event};
use crate::event::{
    CallOutcome, EntryKind, Event, EventKind, Operation, Phase, RecordedCall, SequenceKey,
    ToolOutput, TranscriptEntry, TranscriptFilter, TranscriptSource, TranscriptVisitor, Visit,
};
use crate::host::add_prompt;
use crate::host::claude_code::tools::{build_operation, create_tool_call};
use crate::json::RawJson;
use crate::rule::{Field, Rule, Timing};
use crate::system::{FileSystem, MemoryFileSystem, Project};

/// The path of a file that the description implies but does not name.
const PLACEHOLDER_PATH: &str = "example";
/// The history fields in the order in which their items happened.
const HISTORY_ORDER: [Field; 4] = [
    Field::Transcript,
    Field::CommandsRun,
    Field::EditedFiles,
    Field::CommandsSinceEdit,
];

/// The description of one event. A field that is not set is empty, or comes from the file system.
pub struct SyntheticEvent {
    /// When a call is evaluated. Prompts and stops ignore it.
    pub timing: Timing,
    kind: EventKind,
    cwd: AbsolutePath,
    tool_name: Option<String>,
    input: Map<String, Value>,
    /// `input` with its defaults, serialized.
    input_json: String,
    /// The prompt, the last message or the tool's output.
    text: String,
    agent_type: Option<String>,
    permission_mode: Option<String>,
    /// The values that replace what the engine would compute from the file system or git.
    overrides: Vec<(Field, String)>,
    /// The history fields that were set, each with one item per line.
    history: Vec<(Field, String)>,
}

impl SyntheticEvent {
    /// Returns an event of `kind` in `cwd`, before the call, with no field set.
    pub fn new(kind: EventKind, cwd: AbsolutePath) -> Self {
        let mut event = Self {
            timing: Timing::Before,
            kind,
            cwd,
            tool_name: None,
            input: Map::new(),
            input_json: String::new(),
            text: String::new(),
            agent_type: None,
            permission_mode: None,
            overrides: Vec::new(),
            history: Vec::new(),
        };
        event.serialize_input();
        event
    }

    /// Sets the command, the written text, the path of a read or delete, the prompt or the last
    /// message, according to the event's kind.
    pub fn set_main_text(&mut self, text: &str) {
        let name = match self.kind {
            EventKind::Bash => "command",
            EventKind::File => "new_text",
            EventKind::Read | EventKind::Delete => "file_path",
            EventKind::OtherTool => "text",
            EventKind::Prompt => "prompt",
            EventKind::Stop | EventKind::SubagentStop => "last_message",
        };
        self.set_field(name, text);
    }

    /// Sets the field or input key `name`. A history field or `staged_files` has one item per line,
    /// and accumulates over calls.
    pub fn set_field(&mut self, name: &str, text: &str) {
        self.set_value(name, text.into());
    }

    /// Like [`Self::set_field`], for a `value` that may be a list of lines or a nested input.
    pub(super) fn set_value(&mut self, name: &str, value: Value) {
        let text = match &value {
            Value::String(text) => text.clone(),
            Value::Array(items) => items
                .iter()
                .filter_map(Value::as_str)
                .collect::<Vec<_>>()
                .join("\n"),
            other => other.to_string(),
        };
        match (Field::from_name(name), self.kind) {
            (Field::Command | Field::View(_), _) => self.set_input("command", value),
            (Field::NewText | Field::AddedText, EventKind::File) => {
                self.set_input("new_string", value)
            }
            (Field::OldText | Field::RemovedText, EventKind::File) => {
                self.set_input("old_string", value)
            }
            (Field::ToolOutput, _)
            | (Field::Prompt, EventKind::Prompt)
            | (Field::LastMessage, EventKind::Stop | EventKind::SubagentStop) => self.text = text,
            (Field::ToolName, _) => self.tool_name = Some(text),
            (Field::Cwd, _) => self.cwd = self.cwd.join(&text),
            (Field::AgentType, _) => self.agent_type = Some(text),
            (Field::PermissionMode, _) => self.permission_mode = Some(text),
            (Field::Location | Field::CommitMessage, EventKind::OtherTool) => {
                self.set_input(name, value)
            }
            (
                field @ (Field::Branch
                | Field::FileText
                | Field::FileStatus
                | Field::Location
                | Field::CommitMessage
                | Field::StagedFiles
                | Field::RemovedText),
                _,
            ) => self.set_override(field, text),
            (field, _) if field.is_history() => self.history.push((field, text)),
            _ => self.set_input(name, value),
        }
        self.serialize_input();
    }

    fn set_input(&mut self, name: &str, value: Value) {
        self.input.insert(name.into(), value);
    }

    fn set_override(&mut self, field: Field, text: String) {
        match self.overrides.iter_mut().find(|(known, _)| *known == field) {
            Some((_, paths)) if field == Field::StagedFiles => paths.extend(["\n", &text]),
            Some((_, value)) => *value = text,
            None => self.overrides.push((field, text)),
        }
    }

    fn serialize_input(&mut self) {
        let mut input = self.input.clone();
        let is_of_commit = |(field, _): &(Field, String)| {
            matches!(field, Field::CommitMessage | Field::StagedFiles)
        };
        if matches!(self.kind, EventKind::File | EventKind::Delete) {
            input.entry("file_path").or_insert(PLACEHOLDER_PATH.into());
        } else if self.kind == EventKind::Bash && self.overrides.iter().any(is_of_commit) {
            input.entry("command").or_insert("git commit".into());
        }
        self.input_json = Value::Object(input).to_string();
    }

    /// Returns whether a history field is set.
    pub fn has_history(&self) -> bool {
        !self.history.is_empty()
    }

    /// Returns the event as a host would have built it.
    pub fn build_event(&self) -> Event<'_> {
        let phase = match (self.kind, self.timing) {
            (EventKind::Prompt, _) => Phase::Prompt,
            (EventKind::Stop, _) => Phase::Stop,
            (EventKind::SubagentStop, _) => Phase::SubagentStop,
            (_, Timing::Before) => Phase::BeforeCall,
            (_, Timing::AfterFailure) => Phase::AfterFailure,
            (_, Timing::After | Timing::AfterSuccess) => Phase::AfterSuccess,
        };
        let mut event = Event::new(phase, self.cwd.clone(), None, Vec::new());
        event.session.permission_mode = self.permission_mode.as_deref().map(Into::into);
        if let Some(agent_type) = self.agent_type.as_deref().filter(|name| *name != "main") {
            event.session.agent_id = Some(agent_type.into());
            event.session.agent_type = Some(agent_type.into());
        }
        match phase {
            Phase::Prompt => add_prompt(&mut event, self.text.as_str().into()),
            Phase::Stop | Phase::SubagentStop => event
                .operations
                .push(Operation::Stop(self.text.as_str().into())),
            _ => self.add_tool_call(&mut event),
        }
        event
    }

    fn add_tool_call<'a>(&'a self, event: &mut Event<'a>) {
        let default_name = match self.kind {
            EventKind::Bash | EventKind::Delete => "Bash",
            EventKind::File if self.input.contains_key("old_string") => "Edit",
            EventKind::File => "Write",
            EventKind::Read => "Read",
            _ => "mcp__example__tool",
        };
        let name = self.tool_name.as_deref().unwrap_or(default_name);
        let mut call = build_call(name, &self.input_json, &self.cwd);
        if self.kind == EventKind::Delete {
            let path = self
                .cwd
                .join(&call.tool.input.get_str("file_path").unwrap_or_default());
            call.operations = vec![Operation::DeleteFile {
                path,
                is_move_source: false,
            }];
        }
        if event.phase.is_after_call() {
            call.tool.output = Some(ToolOutput {
                text: self.text.as_str().into(),
                persisted_path: None,
            });
        }
        event.tool = Some(call.tool);
        event.operations = call.operations;
    }

    /// Returns the context for `event`, which need not be this one, with the values and the history
    /// that were set.
    pub fn build_context<'a>(
        &'a self,
        event: &'a Event<'a>,
        project: &'a Project,
        file_system: &'a dyn FileSystem,
    ) -> EvaluationContext<'a> {
        EvaluationContext::new(event, project, file_system)
            .with_history(HistorySource::Transcript(self))
            .with_overrides(&self.overrides)
    }

    /// Returns whether `rule` matches the event on an empty file system, whatever its status.
    pub(super) fn matches_rule(
        &self,
        rule: &Rule,
        project: &Project,
    ) -> Result<bool, EvaluationError> {
        let event = self.build_event();
        let mut file_system = MemoryFileSystem::default();
        file_system.add_directory(&self.cwd);
        let evaluation =
            evaluate_event(&[rule], &self.build_context(&event, project, &file_system));
        match evaluation.errors.into_iter().next() {
            Some((_, error)) => Err(error),
            None => Ok(!evaluation.matched_rules.is_empty()),
        }
    }

    /// Returns the history's items in order. Commands since an edit imply an edit.
    fn list_history_items(&self) -> Vec<(Field, &str)> {
        let mut items = Vec::new();
        for field in HISTORY_ORDER {
            let start = items.len();
            for (_, text) in self.history.iter().filter(|(known, _)| *known == field) {
                items.extend(
                    text.lines()
                        .filter(|line| !line.is_empty())
                        .map(|line| (field, line)),
                );
            }
            let implies_edit = self
                .history
                .iter()
                .any(|(known, _)| *known == Field::CommandsSinceEdit);
            if field == Field::EditedFiles && items.len() == start && implies_edit {
                items.push((field, PLACEHOLDER_PATH));
            }
        }
        items
    }
}

impl TranscriptSource for SyntheticEvent {
    fn read_history(
        &self,
        _filter: TranscriptFilter,
        visit: &mut TranscriptVisitor,
    ) -> io::Result<()> {
        for (offset, (field, item)) in (1..).zip(self.list_history_items()) {
            let (tool_name, input) = match field {
                Field::EditedFiles => ("Edit", json!({ "file_path": item }).to_string()),
                _ => ("Bash", json!({ "command": item }).to_string()),
            };
            let kind = match field {
                Field::Transcript => EntryKind::Reply(item.into()),
                _ => EntryKind::Result(
                    build_call(tool_name, &input, &self.cwd),
                    CallOutcome::Succeeded,
                ),
            };
            let key = SequenceKey { time: 0, offset };
            let entry = TranscriptEntry {
                kind,
                key,
                cwd: Some(self.cwd.clone()),
                branch: None,
                agent_id: None,
            };
            if visit(&entry) == Visit::Stop {
                break;
            }
        }
        Ok(())
    }

    fn has_other_running_call(&self) -> bool {
        false
    }
}

fn build_call<'a>(tool_name: &'a str, input_json: &'a str, cwd: &AbsolutePath) -> RecordedCall<'a> {
    let tool = create_tool_call(tool_name.into(), Some(RawJson::new(input_json)));
    let operations = vec![build_operation(&tool, cwd)];
    RecordedCall { tool, operations }
}
