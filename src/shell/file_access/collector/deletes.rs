//! The accesses of programs that delete their operands, or what they find.

use super::{AccessCollector, AccessDetails, ResolvedPath};
use crate::shell::file_access::access::AccessKind;
use crate::shell::programs::{ArgumentValue, OptionRole, ProgramCall, Traits};
use crate::system::{FileType, Repository};

impl AccessCollector<'_> {
    pub(super) fn add_deletes(&mut self, call: &ProgramCall) {
        if self.kind != AccessKind::Delete {
            return;
        }
        let details = AccessDetails {
            is_lossless: call.has_trait(Traits::KEEPS_FILES)
                && !call.has_role(OptionRole::Recursive),
            ..AccessDetails::default()
        };
        for operand in &call.operands {
            let mut paths = self.resolve_delete_target(operand);
            if call.has_trait(Traits::PATHSPECS) {
                paths.extend(self.resolve_deleted_pathspec(operand));
            } else if !call.has_role(OptionRole::Recursive) {
                paths.retain(|deleted| !self.is_skipped_by_delete(operand, deleted));
            }
            self.add_paths(paths, &details);
        }
    }

    pub(super) fn add_find_deletes(&mut self, call: &ProgramCall) {
        if self.kind == AccessKind::Delete && call.has_role(OptionRole::DeleteSources) {
            let paths = self.resolve_deleted_paths(self.get_invocation());
            self.add_paths(paths, &AccessDetails::default());
        }
    }

    /// Returns whether `deleted` is an expansion of `operand` that a delete which is not recursive
    /// skips, as `rm *` skips a directory. A path that was typed always counts.
    fn is_skipped_by_delete(&self, operand: &ArgumentValue, deleted: &ResolvedPath) -> bool {
        let invocation = self.get_invocation();
        let argument = &invocation.arguments[operand.word_index];
        let get_file_type = || self.environment.file_system.get_file_type(&deleted.path);
        if invocation.call.has_trait(Traits::KEEPS_FILES) {
            let is_expanded = argument.wildcard.is_some() || argument.found_by.is_some();
            return is_expanded && get_file_type().is_some();
        }
        // The directory that `find` or `**` yields represents the files in it.
        let is_entry = |wildcard: &str| !wildcard.ends_with("**");
        invocation.call.has_trait(Traits::KEEPS_DIRECTORIES)
            && argument.wildcard.as_deref().is_some_and(is_entry)
            && get_file_type() == Some(FileType::Directory)
    }

    /// Returns the paths that git, and not the shell, makes of `operand`: `:/PATH` starts at the
    /// repository's root, and a wildcard also matches `/`.
    fn resolve_deleted_pathspec(&mut self, operand: &ArgumentValue) -> Vec<ResolvedPath> {
        let invocation = self.get_invocation();
        let file_system = self.environment.file_system;
        let (base, pathspec) = match operand.text.strip_prefix(":/") {
            Some(pathspec) => match Repository::discover(file_system, &invocation.directory) {
                Some(repository) => (repository.root, pathspec),
                None => return Vec::new(),
            },
            None if self.is_quoted_wildcard(operand) => {
                (invocation.directory.clone(), operand.text.as_str())
            }
            None => return Vec::new(),
        };
        self.find_pathspec_matches(&base, pathspec)
    }
}
