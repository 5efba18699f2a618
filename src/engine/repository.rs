//! What an invocation or a file operation means for its git repository.

use super::branch::BranchOverride;
use super::command::AnalyzedCommand;
use super::context::EvaluationContext;
use crate::base::{AbsolutePath, Deadline, EvaluationError};
use crate::rule::Field;
use crate::shell::{InvocationId, git};
use crate::system::{FileStatus, FileSystem, Repository};

impl EvaluationContext<'_> {
    /// Returns the branches that a repository may be on when `invocation` runs. The repository is
    /// that of `path`, or else of `invocation`, or else of `cwd`.
    pub(super) fn get_branches(
        &self,
        invocation: Option<(&AnalyzedCommand, InvocationId)>,
        path: Option<&AbsolutePath>,
    ) -> Result<Vec<String>, EvaluationError> {
        let cwd = &self.event.cwd;
        let branch_override = self
            .get_override(Field::Branch)
            .map(|branch| BranchOverride {
                file_system: self.file_system,
                git_directory: match Repository::discover(self.file_system, cwd) {
                    Some(repository) => repository.git_directory,
                    None => cwd.ancestors().last().as_ref().unwrap_or(cwd).join(".git"),
                },
                branch,
            });
        let file_system: &dyn FileSystem = match &branch_override {
            Some(branch_override) => branch_override,
            None => self.file_system,
        };
        let Some((command, id)) = invocation else {
            return match Repository::discover(file_system, path.unwrap_or(cwd)) {
                Some(repository) => Ok(Vec::from_iter(repository.get_branch(file_system)?)),
                None => Ok(Vec::new()),
            };
        };
        let history = command.get_branch_history(file_system);
        match path {
            Some(path) => history.get_file_branches(&command.analysis, id, path, file_system),
            None => history.get_branches(&command.analysis, id, file_system),
        }
    }

    /// Returns the files whose uncommitted content the git invocation `id` discards. If
    /// `file_status` is overridden, git is not started, and the last operand stands for them.
    pub(super) fn find_discarded_files(
        &self,
        command: &AnalyzedCommand,
        id: InvocationId,
        deadline: Deadline,
    ) -> Result<Vec<(AbsolutePath, FileStatus)>, EvaluationError> {
        if self.get_override(Field::FileStatus).is_some() {
            let invocation = &command.analysis[id];
            let operand = invocation
                .call
                .operands
                .last()
                .filter(|operand| operand.text != ".");
            let path = invocation
                .directory
                .join(operand.map_or("example", |operand| &operand.text));
            return Ok(vec![(path, FileStatus::Modified)]);
        }
        if !self.has_current_files() {
            return Ok(Vec::new());
        }
        let environment = command.get_environment(&self.resolver);
        git::find_discarded_files(
            &command.analysis,
            id,
            &environment,
            &self.status_cache,
            deadline,
        )
    }
}
