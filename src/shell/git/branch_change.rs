//! Reads from an invocation's arguments what it does to branches.

use super::invocation::{get_git_subcommand, get_operand, has_any_option};
use crate::shell::analysis::{Invocation, InvocationId, ShellAnalysis};
use crate::shell::programs::ProgramCall;
use crate::system::{FileSystem, Repository};

/// The options that name a branch which is created and checked out.
const CREATE_OPTIONS: [&str; 5] = ["b", "B", "create", "force-create", "orphan"];

/// What an invocation does to branches.
#[derive(Clone, Copy, Debug)]
pub(super) enum BranchChange<'a> {
    /// It checks out this branch, or with `None` a commit or a branch whose name it does not state.
    Switch(Option<&'a str>),
    /// It checks out the previous branch.
    SwitchBack,
    /// It checks out a branch, a commit or a file of this name.
    Checkout(&'a str),
    /// It creates this branch without checking it out.
    Create(&'a str),
    /// It renames a branch, which is the current one by default.
    Rename {
        old_name: Option<&'a str>,
        new_name: &'a str,
    },
    /// It may add remote-tracking branches.
    Fetch,
    /// It creates a working tree at `path`, unless there is one.
    CreateWorkingTree {
        path: &'a str,
        branch: Option<&'a str>,
    },
}

/// Returns what `invocation` does to branches, if anything.
pub(super) fn parse_branch_change(invocation: &Invocation) -> Option<BranchChange<'_>> {
    let call = &invocation.call;
    if call.program == "gh"
        && invocation.kind.is_local()
        && call.has_subcommands(&["pr", "checkout"])
    {
        return Some(BranchChange::Switch(call.get_option_value("branch")));
    }
    let subcommand = get_git_subcommand(invocation)?;
    let first = get_operand(call, 0);
    let second = get_operand(call, 1);
    Some(match subcommand {
        "switch" | "checkout" => return parse_switch(call),
        "branch" if has_any_option(call, &["move", "M"]) => BranchChange::Rename {
            old_name: second.and(first),
            new_name: second.or(first)?,
        },
        "branch" if !has_any_option(call, &["delete", "D", "list"]) => BranchChange::Create(first?),
        "rebase" if second.is_some() => BranchChange::Checkout(second?),
        "stash" if call.has_subcommands(&["stash", "branch"]) => BranchChange::Switch(first),
        "fetch" | "pull" => BranchChange::Fetch,
        "worktree" if call.has_subcommands(&["worktree", "add"]) => {
            let path = first?;
            let existing = second.unwrap_or(get_last_component(path));
            let is_detached = call.has_option("detach") || is_commit_name(existing);
            let branch = find_created_branch(call).or((!is_detached).then_some(existing));
            BranchChange::CreateWorkingTree { path, branch }
        }
        "init" => BranchChange::CreateWorkingTree {
            path: first.unwrap_or("."),
            branch: call.get_option_value("initial-branch"),
        },
        "clone" => BranchChange::CreateWorkingTree {
            path: second.unwrap_or(get_last_component(first?).trim_end_matches(".git")),
            branch: call.get_option_value("branch"),
        },
        _ => return None,
    })
}

/// Returns whether the invocation `id` runs in a working tree that the line itself creates.
pub(super) fn is_in_created_tree(
    analysis: &ShellAnalysis,
    id: InvocationId,
    file_system: &dyn FileSystem,
) -> bool {
    analysis.get_invocations()[..id.0].iter().any(|earlier| {
        let Some(BranchChange::CreateWorkingTree { path, .. }) = parse_branch_change(earlier)
        else {
            return false;
        };
        let root = earlier.directory.join(path);
        analysis[id].directory.starts_with(&root) && Repository::open(file_system, root).is_none()
    })
}

fn parse_switch(call: &ProgramCall) -> Option<BranchChange<'_>> {
    if let Some(branch) = find_created_branch(call) {
        return Some(BranchChange::Switch(Some(branch)));
    }
    if call.has_option("detach") {
        return Some(BranchChange::Switch(None));
    }
    let [operand] = call.operands.as_slice() else {
        return None;
    };
    let name = operand.text.as_str();
    if matches!(name, "-" | "@{-1}") {
        return Some(BranchChange::SwitchBack);
    }
    if has_any_option(call, &["track", "no-track"]) {
        return Some(BranchChange::Switch(Some(
            name.split_once('/').map_or(name, |(_, branch)| branch),
        )));
    }
    if call.get_subcommand() == Some("switch") {
        return Some(BranchChange::Switch(Some(name)));
    }
    if call.is_after_separator(operand.word_index) || call.has_option("patch") {
        return None;
    }
    Some(BranchChange::Checkout(name))
}

/// Returns the branch that `call` creates and checks out.
pub(super) fn find_created_branch(call: &ProgramCall) -> Option<&str> {
    CREATE_OPTIONS
        .iter()
        .find_map(|name| call.get_option_value(name))
}

/// Returns whether `name` has the form of a commit that is not a local branch.
pub(super) fn is_commit_name(name: &str) -> bool {
    let is_hash = name.len() >= 7 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
    let has_namespace = matches!(
        name.split_once('/'),
        Some(("origin" | "upstream" | "refs" | "tags", _))
    );
    is_hash || has_namespace || name.contains(['~', '^']) || name.ends_with("HEAD")
}

fn get_last_component(path: &str) -> &str {
    let mut components = path.trim_end_matches('/').rsplit(['/', '\\', ':']);
    components.next().unwrap_or_default()
}
