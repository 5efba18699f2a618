//! Finds the repository that a git invocation acts on.

use crate::base::AbsolutePath;
use crate::shell::analysis::{Argument, Invocation};
use crate::shell::programs::ProgramCall;
use crate::shell::syntax::MappedString;
use crate::system::{FileSystem, Repository};

/// Returns the subcommand if `invocation` runs git on this machine, and is not a dry run.
pub(super) fn get_git_subcommand(invocation: &Invocation) -> Option<&str> {
    let call = &invocation.call;
    if call.program != "git"
        || !invocation.kind.is_local()
        || call.is_dry_run()
        || call.has_option("help")
    {
        return None;
    }
    call.get_subcommand()
}

/// Returns the text of the operand at `index`.
pub(super) fn get_operand(call: &ProgramCall, index: usize) -> Option<&str> {
    call.operands
        .get(index)
        .map(|operand| operand.text.as_str())
}

/// Returns whether `call` has any of the options in `names`.
pub(super) fn has_any_option(call: &ProgramCall, names: &[&str]) -> bool {
    names.iter().any(|name| call.has_option(name))
}

/// Returns `text` with each value from the environment as it was typed, so that it can be displayed.
pub(super) fn get_unexpanded_text(text: &MappedString) -> String {
    Argument::from(text.clone()).get_unexpanded_text().into()
}

/// Returns the working tree that contains `path` once links are resolved. `path` need not exist.
pub(super) fn discover_repository(
    file_system: &dyn FileSystem,
    path: &AbsolutePath,
) -> Option<Repository> {
    Repository::discover(file_system, &file_system.resolve_existing_prefix(path))
}

/// Returns the working tree that `invocation` acts on: the one that `--git-dir`, `--work-tree` or
/// their variables name, or else the one that contains its directory.
pub(super) fn find_repository(
    file_system: &dyn FileSystem,
    invocation: &Invocation,
) -> Option<Repository> {
    let get_path = |option: &str, assignment_prefix: &str| {
        if invocation.call.program != "git" {
            return None;
        }
        let mut assignments = invocation.assignments.iter().rev();
        let assigned = assignments.find_map(|word| word.as_str().strip_prefix(assignment_prefix));
        let path = invocation.call.get_option_value(option).or(assigned)?;
        Some(file_system.resolve_existing_prefix(&invocation.directory.join(path)))
    };
    let mut repository = match get_path("git-dir", "GIT_DIR=") {
        Some(git_directory) => Repository {
            root: file_system.resolve_existing_prefix(&invocation.directory),
            ..open_git_directory(file_system, git_directory)?
        },
        None => discover_repository(file_system, &invocation.directory)?,
    };
    if let Some(root) = get_path("work-tree", "GIT_WORK_TREE=") {
        repository.root = root;
    }
    Some(repository)
}

fn open_git_directory(
    file_system: &dyn FileSystem,
    git_directory: AbsolutePath,
) -> Option<Repository> {
    let root = git_directory.parent()?;
    if git_directory.file_name() == ".git" {
        return Repository::open(file_system, root);
    }
    file_system.get_file_type(&git_directory.join("HEAD"))?;
    Some(Repository {
        root,
        common_directory: git_directory.clone(),
        git_directory,
    })
}

/// Returns whether `invocation` is a `git commit`, on any machine.
pub(super) fn is_commit(invocation: &Invocation) -> bool {
    invocation.call.program == "git" && invocation.call.get_subcommand() == Some("commit")
}
