//! Computes the value of each field that is not a history field.

use std::io::ErrorKind;

use super::command::AnalyzedCommand;
use super::context::EvaluationContext;
use super::line_difference::subtract_lines;
use super::path_matching::{PathRole, PathSpelling};
use super::subject::{Performer, Subject};
use crate::base::{AbsolutePath, Deadline, EvaluationError, MAX_FILE_TEXT_SIZE};
use crate::event::{EventKind, FileEdit, LazyText, Operation};
use crate::pattern::Haystack;
use crate::rule::{Condition, Field, Predicate, Rule};
use crate::shell::{InvocationId, git};

/// The value of a field.
pub(super) enum Value {
    /// The event has no such field.
    Missing,
    /// The event's command line.
    Command,
    Text(Haystack),
    /// The values that the field may have. There is at least one.
    Alternatives(Vec<String>),
    /// The spellings of one path, or one spelling of each path of a list.
    Paths(Vec<PathSpelling>, PathRole),
}

impl From<Option<Haystack>> for Value {
    fn from(text: Option<Haystack>) -> Self {
        text.map_or(Self::Missing, Self::Text)
    }
}

/// What a rule's conditions are evaluated on: a subject, and one invocation if the event has any.
#[derive(Clone, Copy)]
pub(super) struct Target<'a> {
    pub subject: &'a Subject,
    pub invocation: Option<InvocationId>,
}

/// Returns the field that `condition` reads on a subject of `kind`.
pub(super) fn resolve_field(
    condition: &Condition,
    kind: EventKind,
    context: &EvaluationContext,
) -> Field {
    let is_input_key = || {
        context
            .event
            .tool
            .as_ref()
            .is_some_and(|tool| tool.input.get(&condition.key).is_some())
    };
    match (condition.field, kind) {
        (Field::Main, EventKind::Bash) => Field::Command,
        (Field::Main, EventKind::File) => Field::NewText,
        (Field::Main, EventKind::Read | EventKind::Delete) => Field::FilePath,
        (Field::Main, EventKind::Prompt) => Field::Prompt,
        (Field::Main, EventKind::Stop | EventKind::SubagentStop) => Field::LastMessage,
        (field @ (Field::Main | Field::Command | Field::FilePath), _) => field,
        (field @ (Field::AgentType | Field::PermissionMode), _) => field,
        (field, _) if field.is_history() => field,
        (_, EventKind::OtherTool) if is_input_key() => Field::Input,
        (field @ (Field::FileText | Field::View(_)), EventKind::OtherTool) => field,
        (field, _) if field.get_spec().kinds.has_kind(kind) => field,
        _ => Field::Input,
    }
}

/// Computes the fields of one event for one rule.
pub(super) struct FieldReader<'a> {
    pub context: &'a EvaluationContext<'a>,
    pub rule: &'a Rule,
    pub command: Option<&'a AnalyzedCommand>,
    pub deadline: Deadline,
}

impl FieldReader<'_> {
    /// Returns the value that `condition` reads on `target`.
    pub fn get_value(
        &self,
        condition: &Condition,
        target: Target,
    ) -> Result<Value, EvaluationError> {
        let (context, subject) = (self.context, target.subject);
        let field = resolve_field(condition, subject.kind, context);
        Ok(match field {
            Field::Branch => match context.get_branches(
                self.command.zip(target.invocation),
                subject
                    .path
                    .as_ref()
                    .filter(|_| subject.kind != EventKind::OtherTool),
            )? {
                branches if branches.is_empty() => Value::Missing,
                branches => Value::Alternatives(branches),
            },
            Field::StagedFiles => self.get_staged_files(target)?,
            _ if let Some(text) = context.get_override(field) => Value::Text(text.into()),
            Field::Command if context.get_line().is_some() => Value::Command,
            Field::Command => Value::Missing,
            Field::FilePath if subject.path.is_none() => Value::Missing,
            Field::FilePath => Value::Paths(self.get_spellings(subject), subject.role),
            Field::Cwd => self.get_directory_value(condition, target),
            // A write of unknown text is still a write, for `pattern: .*`.
            Field::NewText if condition.field == Field::Main => {
                Value::Text(self.get_new_text(subject).unwrap_or_default())
            }
            Field::NewText => self.get_new_text(subject).into(),
            Field::OldText => self.get_old_text(subject).into(),
            Field::AddedText => self.get_added_text(subject)?.into(),
            Field::RemovedText => self.get_removed_text(subject)?.into(),
            Field::FileText => self.get_file_text(subject)?.into(),
            Field::FileStatus => self.get_file_status(subject)?.into(),
            Field::Location => {
                let path = subject.get_resolved_path(&context.resolver);
                let location = path.map(|path| context.resolver.get_location(path, subject.kind));
                location
                    .map(|location| Haystack::from(location.get_name()))
                    .into()
            }
            Field::CommitMessage => match (self.command, target.invocation) {
                (Some(command), Some(id)) => {
                    git::get_commit_message(&command.analysis, id, context.file_system, &|kind| {
                        command.get_accesses(kind, &context.resolver)
                    })
                    .map(Haystack::from)
                    .into()
                }
                _ => Value::Missing,
            },
            _ => self.get_event_text(field, &condition.key)?.into(),
        })
    }

    pub fn get_spellings(&self, subject: &Subject) -> Vec<PathSpelling> {
        subject.get_spellings(&self.context.resolver, &self.rule.origin.base_directory)
    }

    /// Returns the directory of the target's invocation, or else of the session.
    pub fn get_directory(&self, target: Target) -> &AbsolutePath {
        match (self.command, target.invocation) {
            (Some(command), Some(id)) => &command.analysis[id].directory,
            _ => &self.context.event.cwd,
        }
    }

    fn get_directory_value(&self, condition: &Condition, target: Target) -> Value {
        let directory = self.get_directory(target);
        if !matches!(condition.predicate, Predicate::Glob(_)) {
            return Value::Text(directory.as_str().into());
        }
        let spelling = PathSpelling::new(
            &self.context.resolver,
            directory,
            &self.rule.origin.base_directory,
        );
        Value::Paths(vec![spelling], PathRole::Unknown)
    }

    fn get_staged_files(&self, target: Target) -> Result<Value, EvaluationError> {
        let (context, base) = (self.context, &self.rule.origin.base_directory);
        let paths = match (
            context.get_override(Field::StagedFiles),
            self.command,
            target.invocation,
        ) {
            (Some(lines), ..) => Some(lines.lines().map(|line| base.join(line)).collect()),
            (None, Some(command), Some(id)) if context.has_current_files() => {
                git::get_staged_files(
                    &command.analysis,
                    id,
                    context.file_system,
                    &|kind| command.get_accesses(kind, &context.resolver),
                    &context.status_cache,
                    self.deadline,
                )?
            }
            _ => None,
        };
        let Some(paths) = paths else {
            return Ok(Value::Missing);
        };
        let spellings = paths
            .iter()
            .map(|path| PathSpelling::new(&context.resolver, path, base));
        Ok(Value::Paths(spellings.collect(), PathRole::File))
    }

    /// Returns the status of `subject`. One git process also gets that of its siblings.
    fn get_file_status(&self, subject: &Subject) -> Result<Option<Haystack>, EvaluationError> {
        let context = self.context;
        if subject.is_lossless || !context.has_current_files() {
            return Ok(None);
        }
        if subject.status.get().is_none() {
            let siblings = match self.command {
                Some(command) => command.get_subjects(subject.kind, &context.resolver),
                None => context.get_subjects(),
            };
            let (subjects, paths): (Vec<_>, Vec<_>) = siblings
                .iter()
                .filter(|sibling| !sibling.is_lossless)
                .filter_map(|sibling| {
                    Some((
                        sibling,
                        sibling.get_resolved_path(&context.resolver)?.clone(),
                    ))
                })
                .unzip();
            let statuses =
                context
                    .status_cache
                    .get_statuses(context.file_system, &paths, self.deadline)?;
            for (subject, status) in subjects.into_iter().zip(statuses) {
                subject.status.get_or_init(|| status);
            }
        }
        Ok(subject.status.get().map(|status| status.get_name().into()))
    }

    fn get_edit(&self, subject: &Subject) -> Option<&FileEdit<'_>> {
        match subject.performer {
            Performer::Operation(index)
                if let Operation::WriteFile(edit) = &self.context.event.operations[index] =>
            {
                Some(edit)
            }
            _ => None,
        }
    }

    fn get_new_text(&self, subject: &Subject) -> Option<Haystack> {
        subject
            .new_text
            .get_or_init(|| Some(decode_text(&self.get_edit(subject)?.new_text)))
            .clone()
    }

    fn get_old_text(&self, subject: &Subject) -> Option<Haystack> {
        let decode = || match self.get_edit(subject) {
            Some(edit) => Some(decode_text(&edit.old_text)),
            None => self.get_new_text(subject).map(|_| Haystack::default()),
        };
        subject.old_text.get_or_init(decode).clone()
    }

    /// Returns the text that a write replaces: the edited part, or the whole file.
    fn get_replaced_text(&self, subject: &Subject) -> Result<Haystack, EvaluationError> {
        let context = self.context;
        let text = if !subject.replaces_file {
            self.get_old_text(subject)
        } else if context.event.phase.is_after_call() {
            self.get_edit(subject)
                .and_then(|edit| edit.previous_content.as_ref())
                .map(decode_text)
        } else if !context.has_current_files() {
            None
        } else {
            self.get_file_text(subject)?
        };
        Ok(text.unwrap_or_default())
    }

    fn get_added_text(&self, subject: &Subject) -> Result<Option<Haystack>, EvaluationError> {
        let Some(new_text) = self.get_new_text(subject) else {
            return Ok(None);
        };
        if subject.added_text.get().is_none() {
            let added_text = subtract_lines(&new_text, &self.get_replaced_text(subject)?);
            subject.added_text.get_or_init(|| Some(added_text));
        }
        Ok(subject.added_text.get().cloned().flatten())
    }

    fn get_removed_text(&self, subject: &Subject) -> Result<Option<Haystack>, EvaluationError> {
        match self.get_new_text(subject) {
            Some(new_text) => Ok(Some(subtract_lines(
                &self.get_replaced_text(subject)?,
                &new_text,
            ))),
            None => Ok(None),
        }
    }

    fn get_file_text(&self, subject: &Subject) -> Result<Option<Haystack>, EvaluationError> {
        if let Some(text) = self.context.get_override(Field::FileText) {
            return Ok(Some(text.into()));
        }
        let Some(path) = &subject.path else {
            return Ok(None);
        };
        let mut last_file_text = self.context.last_file_text.borrow_mut();
        if last_file_text
            .as_ref()
            .is_none_or(|(last_path, _)| last_path != path)
        {
            *last_file_text = Some((path.clone(), self.read_file(path)?.into()));
        }
        Ok(last_file_text.as_ref().map(|(_, text)| text.clone()))
    }

    /// Returns the content of `path`, which is empty if it cannot be read.
    fn read_file(&self, path: &AbsolutePath) -> Result<String, EvaluationError> {
        match self.context.file_system.read_text(path, MAX_FILE_TEXT_SIZE) {
            Err(error) if error.kind() == ErrorKind::FileTooLarge => Err(EvaluationError::Failed(
                format!("the file cannot be read: {error}"),
            )),
            result => Ok(result.unwrap_or_default()),
        }
    }

    fn get_event_text(&self, field: Field, key: &str) -> Result<Option<Haystack>, EvaluationError> {
        let key = if field == Field::Input { key } else { "" };
        let texts = &self.context.event_texts;
        if let Some((.., text)) = texts
            .borrow()
            .iter()
            .find(|cached| cached.0 == field && cached.1 == key)
        {
            return Ok(text.clone());
        }
        let mut text = self.compute_event_text(field, key);
        if field == Field::ToolOutput
            && let (Some(text), Some(tool)) = (&mut text, &self.context.event.tool)
            && let Some(path) = tool
                .output
                .as_ref()
                .and_then(|output| output.persisted_path.as_ref())
        {
            text.push('\n');
            text.push_str(&self.read_file(path)?);
        }
        let text = text.map(Haystack::from);
        texts.borrow_mut().push((field, key.into(), text.clone()));
        Ok(text)
    }

    fn compute_event_text(&self, field: Field, key: &str) -> Option<String> {
        let event = self.context.event;
        let (tool, session) = (event.tool.as_ref(), &event.session);
        Some(match field {
            Field::Prompt | Field::LastMessage => {
                event
                    .operations
                    .iter()
                    .find_map(|operation| match operation {
                        Operation::Prompt(text) | Operation::Stop(text) => {
                            Some(text.decode().into_owned())
                        }
                        _ => None,
                    })?
            }
            Field::Main => tool?
                .raw_input
                .map(|input| input.join_strings())
                .unwrap_or_default(),
            Field::View(view) => self.context.get_line()?.typed.analysis.get_view(view),
            Field::ToolName => tool?.name.to_string(),
            Field::ToolOutput => tool?
                .output
                .as_ref()
                .map(|output| output.text.decode().into_owned())
                .unwrap_or_default(),
            Field::AgentType if session.agent_id.is_none() => "main".into(),
            Field::AgentType => session.agent_type.as_deref().unwrap_or("subagent").into(),
            Field::PermissionMode => session.permission_mode.as_deref()?.into(),
            _ => tool?.input.get_path(key)?.to_text().into_owned(),
        })
    }
}

fn decode_text(text: &LazyText) -> Haystack {
    text.decode().into_owned().into()
}
