//! The paths that an event touches, for self-protection and for finding package rules.

use std::collections::BTreeSet;

use super::context::EvaluationContext;
use crate::base::{AbsolutePath, EvaluationError};
use crate::event::{EventKind, FileEdit, Operation};
use crate::shell::file_access::{AccessKind, FileAccess, find_file_accesses};
use crate::shell::{AnalysisEnvironment, Invocation};

/// A file or directory that a call writes, overwrites, moves or deletes.
pub struct ChangedFile<'a> {
    /// The path as the call names it.
    pub path: &'a AbsolutePath,
    /// The kind of change. It is never [`AccessKind::Read`].
    pub kind: AccessKind,
    /// The texts of a write by a file tool.
    pub edit: Option<&'a FileEdit<'a>>,
    /// The details of a change by a shell command.
    pub access: Option<&'a FileAccess>,
}

/// The changes of one call, without the content that git would discard.
#[derive(Default)]
pub struct ChangedFiles<'a> {
    /// The changes that are known.
    pub files: Vec<ChangedFile<'a>>,
    /// The limit that hides further changes.
    pub error: Option<&'a EvaluationError>,
}

impl EvaluationContext<'_> {
    /// Returns the files that the call changes, by a file tool or through the shell.
    pub fn get_changed_files(&self) -> ChangedFiles<'_> {
        let mut changes = ChangedFiles::default();
        for operation in &self.event.operations {
            let (kind, edit) = match operation {
                Operation::WriteFile(edit) => (AccessKind::Write, Some(edit)),
                Operation::DeleteFile { .. } => (AccessKind::Delete, None),
                _ => continue,
            };
            if let Some(path) = operation.get_path() {
                changes.files.push(ChangedFile {
                    path,
                    kind,
                    edit,
                    access: None,
                });
            }
        }
        let Some(command) = self.get_command(false) else {
            return changes;
        };
        for kind in [AccessKind::Write, AccessKind::Overwrite, AccessKind::Delete] {
            let list = command.get_accesses(kind, &self.resolver);
            changes.error = changes.error.or(list.error.as_ref());
            for access in &list.accesses {
                changes.files.push(ChangedFile {
                    path: &access.path,
                    kind,
                    edit: None,
                    access: Some(access),
                });
            }
        }
        changes
    }

    /// Returns the directories whose package rules can apply: `cwd`, that of each invocation, the
    /// parent of each file, and each deleted path.
    pub fn find_accessed_directories(&self) -> BTreeSet<AbsolutePath> {
        let mut directories = BTreeSet::from([self.event.cwd.clone()]);
        let mut add_path = |path: &AbsolutePath, is_deleted: bool| {
            directories.extend(if is_deleted {
                Some(path.clone())
            } else {
                path.parent()
            });
        };
        for subject in self.get_subjects() {
            if let Some(path) = &subject.path {
                add_path(path, subject.kind == EventKind::Delete);
            }
        }
        if let Some(command) = self.get_command(false) {
            for kind in [AccessKind::Write, AccessKind::Delete] {
                for access in self.get_file_accesses(kind) {
                    add_path(&access.path, kind == AccessKind::Delete);
                }
            }
            // With `is_history`, a `find` that feeds a read is not walked.
            let environment = AnalysisEnvironment {
                is_history: true,
                ..command.get_environment(&self.resolver)
            };
            for access in
                find_file_accesses(&command.analysis, AccessKind::Read, &environment).accesses
            {
                add_path(&access.path, false);
            }
            for invocation in command.analysis.get_invocations() {
                directories.insert(invocation.directory.clone());
            }
            // Only the workspace's manifests tell where `pnpm --filter NAME` runs its script.
            let selects_workspace = |invocation: &Invocation| invocation.call.selects_workspace();
            if command
                .analysis
                .get_invocations()
                .iter()
                .any(selects_workspace)
                && let Some(followed) = self.get_command(true)
            {
                let invocations = followed.analysis.get_invocations().iter();
                directories.extend(invocations.map(|invocation| invocation.directory.clone()));
            }
        }
        directories
    }
}
