//! The units that a rule is evaluated on: an operation of the event, or a file operation of its
//! command.

use std::cell::OnceCell;
use std::rc::Rc;

use super::path_matching::{PathRole, PathSpelling};
use super::path_resolution::PathResolver;
use crate::base::{AbsolutePath, EvaluationError};
use crate::event::{Event, EventKind, Operation};
use crate::pattern::Haystack;
use crate::shell::InvocationId;
use crate::shell::file_access::{FileAccess, expand_name_filters};
use crate::system::FileStatus;

/// What performs a subject.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Performer {
    /// The operation of the event that has this index.
    Operation(usize),
    /// An invocation of the event's command.
    Invocation(InvocationId),
}

/// One operation, with the values that are cached for it.
pub(super) struct Subject {
    pub kind: EventKind,
    pub path: Option<AbsolutePath>,
    /// The word to display instead of `path`, if that has a value from the environment.
    pub unexpanded_word: Option<Rc<str>>,
    pub role: PathRole,
    pub performer: Performer,
    /// Whether a write replaces the whole file.
    pub replaces_file: bool,
    /// Whether a delete loses no content, so that it has no `file_status`.
    pub is_lossless: bool,
    /// The text of a write. That of an invocation is set from the start, to `None` if it is unknown.
    pub new_text: OnceCell<Option<Haystack>>,
    pub old_text: OnceCell<Option<Haystack>>,
    pub added_text: OnceCell<Option<Haystack>>,
    pub status: OnceCell<FileStatus>,
    resolved_path: OnceCell<Option<AbsolutePath>>,
    prefilter_haystack: OnceCell<Haystack>,
    /// The spellings for the first base directory that was asked for, which most rules share.
    spellings: OnceCell<(AbsolutePath, Vec<PathSpelling>)>,
}

impl Subject {
    pub fn new(kind: EventKind, path: Option<AbsolutePath>, performer: Performer) -> Self {
        Self {
            kind,
            path,
            unexpanded_word: None,
            role: match kind {
                EventKind::Delete => PathRole::Deleted,
                _ => PathRole::Unknown,
            },
            performer,
            replaces_file: false,
            is_lossless: false,
            new_text: OnceCell::new(),
            old_text: OnceCell::new(),
            added_text: OnceCell::new(),
            status: OnceCell::new(),
            resolved_path: OnceCell::new(),
            prefilter_haystack: OnceCell::new(),
            spellings: OnceCell::new(),
        }
    }

    pub fn from_access(kind: EventKind, access: &FileAccess) -> Self {
        let performer = Performer::Invocation(access.invocation);
        Self {
            unexpanded_word: access.unexpanded_word.clone(),
            replaces_file: !access.is_append,
            is_lossless: access.is_lossless,
            new_text: access.text.clone().into(),
            ..Self::new(kind, Some(access.path.clone()), performer)
        }
    }

    pub fn get_invocation(&self) -> Option<InvocationId> {
        match self.performer {
            Performer::Invocation(id) => Some(id),
            Performer::Operation(_) => None,
        }
    }

    /// Returns the path with its links resolved. A delete removes a last link, not its target.
    pub fn get_resolved_path(&self, resolver: &PathResolver) -> Option<&AbsolutePath> {
        let resolve = || {
            let path = self.path.as_ref()?;
            Some(match self.kind {
                EventKind::Delete => resolver.resolve_parent(path),
                _ => resolver.resolve_path(path),
            })
        };
        self.resolved_path.get_or_init(resolve).as_ref()
    }

    /// Returns the texts of which each of [`Self::get_spellings`] is a suffix, one per line.
    pub fn get_prefilter_haystack(&self, resolver: &PathResolver) -> &Haystack {
        self.prefilter_haystack.get_or_init(|| {
            let mut paths = Vec::from_iter(self.path.clone());
            paths.extend(self.path.as_ref().map(|path| resolver.resolve_parent(path)));
            paths.extend(self.get_resolved_path(resolver).cloned());
            paths.dedup();
            let lines: Vec<_> = paths.iter().map(AbsolutePath::as_str).collect();
            lines.join("\n").into()
        })
    }

    /// Returns the path as typed and, if it differs, with its links resolved.
    pub fn get_spellings(&self, resolver: &PathResolver, base: &AbsolutePath) -> Vec<PathSpelling> {
        let build_spellings = || {
            let resolved = self
                .get_resolved_path(resolver)
                .filter(|&path| Some(path) != self.path.as_ref());
            let paths = self.path.iter().chain(resolved);
            paths
                .map(|path| PathSpelling::new(resolver, path, base))
                .collect()
        };
        match self
            .spellings
            .get_or_init(|| (base.clone(), build_spellings()))
        {
            (cached_base, spellings) if cached_base == base => spellings.clone(),
            _ => build_spellings(),
        }
    }
}

/// The subjects of an event's own operations.
pub(super) struct EventSubjects {
    pub subjects: Vec<Subject>,
    /// The limit that hides some reads.
    pub error: Option<EvaluationError>,
}

/// Returns a subject for each operation of `event`, and one for each name in a search's filter.
pub(super) fn build_event_subjects(event: &Event, resolver: &PathResolver) -> EventSubjects {
    let mut error = None;
    let mut subjects = Vec::with_capacity(event.operations.len());
    for (index, operation) in event.operations.iter().enumerate() {
        let performer = Performer::Operation(index);
        let kind = event.get_operation_kind(operation);
        let mut subject = Subject::new(kind, operation.get_path().cloned(), performer);
        match operation {
            Operation::WriteFile(edit) => {
                subject.role = PathRole::File;
                subject.replaces_file = edit.replaces_file;
            }
            Operation::DeleteFile { is_move_source, .. } => subject.is_lossless = *is_move_source,
            Operation::ReadFile(read) => {
                let path = read.path.as_ref().unwrap_or(&event.cwd);
                if read.requires_existence && resolver.file_system.get_file_type(path).is_none() {
                    continue;
                }
                if read.is_file {
                    subject.role = PathRole::File;
                }
                match expand_name_filters(read.name_filter.as_deref().unwrap_or_default()) {
                    Ok(names) => {
                        let paths = names.iter().map(|name| path.join(name));
                        subjects
                            .extend(paths.map(|path| Subject::new(kind, Some(path), performer)));
                    }
                    Err(limit_error) => error = Some(limit_error),
                }
            }
            Operation::OtherTool => {
                let path = event
                    .tool
                    .as_ref()
                    .and_then(|tool| tool.input.get_str("file_path"));
                subject.path = path.map(|path| event.cwd.join(&path));
            }
            _ => {}
        }
        subjects.push(subject);
    }
    EventSubjects { subjects, error }
}
