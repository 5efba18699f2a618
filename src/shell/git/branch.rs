//! The branch of each working tree at each point of a command line.

use std::collections::{HashMap, HashSet};

use super::branch_change::{BranchChange, is_commit_name, parse_branch_change};
use super::conditional::{ConditionalScope, ConditionalScopes};
use super::invocation::{discover_repository, find_repository, get_unexpanded_text};
use crate::base::{AbsolutePath, Deadline, EvaluationError, RULE_TIMEOUT};
use crate::shell::analysis::{Invocation, InvocationId, InvocationKind, ShellAnalysis};
use crate::shell::unknown_value::UNKNOWN_VALUE;
use crate::system::{FileSystem, Repository};

/// The number of branches that one working tree may possibly be on.
const MAX_BRANCH_COUNT: usize = 64;
/// The size of the largest reflog that is searched for the previous branch, in bytes.
const MAX_REFLOG_SIZE: u64 = 16 << 20;

/// The possible branches of a working tree. None is listed for a detached `HEAD`.
type Branches = Result<Vec<String>, EvaluationError>;

/// A working tree that exists, or the root of one that the line creates.
#[derive(Debug)]
enum WorkingTree {
    Existing(Repository),
    Created(AbsolutePath),
}

impl WorkingTree {
    fn get_key(&self) -> &AbsolutePath {
        match self {
            Self::Existing(repository) => &repository.git_directory,
            Self::Created(root) => root,
        }
    }
}

/// One change of a working tree's branch.
#[derive(Debug)]
struct Switch {
    invocation: InvocationId,
    branches: Vec<String>,
    /// The scope of the invocation, if the line can skip it.
    scope: Option<ConditionalScope>,
    /// The possible branches if it is skipped.
    skipped_branches: Vec<String>,
}

/// The changes of branch that one command line makes.
#[derive(Debug, Default)]
pub struct BranchHistory {
    /// In execution order, by the key of the working tree.
    switches: HashMap<AbsolutePath, Vec<Switch>>,
    /// The invocation that creates each new working tree, by its root.
    created_roots: HashMap<AbsolutePath, InvocationId>,
    created_branches: HashSet<String>,
    has_fetched: bool,
    /// The first invocation whose effect could not be determined.
    failure: Option<(InvocationId, EvaluationError)>,
}

impl BranchHistory {
    /// Follows the invocations of `analysis` once. A line that changes no branch causes no I/O.
    pub fn new(analysis: &ShellAnalysis, file_system: &dyn FileSystem) -> Self {
        let mut history = Self::default();
        let mut scopes = None;
        let deadline = Deadline::after(RULE_TIMEOUT);
        for (id, invocation) in analysis.iter_invocations() {
            let Some(change) = parse_branch_change(invocation) else {
                continue;
            };
            let scopes = scopes.get_or_insert_with(|| ConditionalScopes::new(analysis));
            let step = Step {
                id,
                invocation,
                scope: scopes.get_scope(analysis, invocation),
                file_system,
            };
            if let Err(error) = deadline
                .check()
                .and_then(|()| history.apply_change(&step, change))
            {
                history.failure = Some((id, error));
                break;
            }
        }
        history
    }

    /// Returns the possible branches of the repository that the invocation `id` acts on, just
    /// before it runs. There are none outside a repository or on a detached `HEAD`.
    pub fn get_branches(
        &self,
        analysis: &ShellAnalysis,
        id: InvocationId,
        file_system: &dyn FileSystem,
    ) -> Result<Vec<String>, EvaluationError> {
        let invocation = &analysis[id];
        if invocation.kind == InvocationKind::Remote && invocation.call.program == "git" {
            return Ok(Vec::new());
        }
        let step = Step {
            id,
            invocation,
            scope: None,
            file_system,
        };
        self.get_tree_branches(&step, self.find_working_tree(&step).as_ref())
    }

    /// Like [`Self::get_branches`], for the working tree that contains `path`.
    pub fn get_file_branches(
        &self,
        analysis: &ShellAnalysis,
        id: InvocationId,
        path: &AbsolutePath,
        file_system: &dyn FileSystem,
    ) -> Result<Vec<String>, EvaluationError> {
        let step = Step {
            id,
            invocation: &analysis[id],
            scope: None,
            file_system,
        };
        let created = self.find_created_tree(path, id);
        let tree =
            created.or_else(|| discover_repository(file_system, path).map(WorkingTree::Existing));
        self.get_tree_branches(&step, tree.as_ref())
    }

    fn find_working_tree(&self, step: &Step) -> Option<WorkingTree> {
        let created = self.find_created_tree(&step.invocation.directory, step.id);
        created.or_else(|| {
            find_repository(step.file_system, step.invocation).map(WorkingTree::Existing)
        })
    }

    fn find_created_tree(&self, path: &AbsolutePath, before: InvocationId) -> Option<WorkingTree> {
        if self.created_roots.is_empty() {
            return None;
        }
        let is_created =
            |root: &AbsolutePath| self.created_roots.get(root).is_some_and(|id| *id < before);
        path.ancestors().find(is_created).map(WorkingTree::Created)
    }

    fn get_switches(&self, tree: &WorkingTree, before: InvocationId) -> &[Switch] {
        let switches = self
            .switches
            .get(tree.get_key())
            .map_or(&[][..], Vec::as_slice);
        &switches[..switches.partition_point(|switch| switch.invocation < before)]
    }

    fn get_tree_branches(&self, step: &Step, tree: Option<&WorkingTree>) -> Branches {
        if let Some((id, error)) = &self.failure
            && *id < step.id
        {
            return Err(error.clone());
        }
        let Some(tree) = tree else {
            return Ok(Vec::new());
        };
        let Some(switch) = self.get_switches(tree, step.id).last() else {
            return read_initial_branch(step, tree);
        };
        match &switch.scope {
            Some(scope) if !scope.span.contains(&step.invocation.span.start) => {
                merge_branches(&switch.branches, &switch.skipped_branches)
            }
            _ => Ok(switch.branches.clone()),
        }
    }

    fn apply_change(&mut self, step: &Step, change: BranchChange) -> Result<(), EvaluationError> {
        match change {
            BranchChange::Fetch => self.has_fetched = true,
            BranchChange::Create(name) => _ = self.created_branches.insert(name.into()),
            BranchChange::CreateWorkingTree { path, branch } => {
                let root = step.invocation.directory.join(path);
                if !self.created_roots.contains_key(&root)
                    && Repository::open(step.file_system, root.clone()).is_none()
                {
                    self.created_roots.insert(root.clone(), step.id);
                    let branches = Vec::from_iter(branch.map(String::from));
                    self.record_switch(step, &WorkingTree::Created(root), branches)?;
                }
            }
            _ => {
                if let Some(tree) = self.find_working_tree(step)
                    && let Some(branches) = self.resolve_change(step, &tree, change)?
                {
                    self.record_switch(step, &tree, branches)?;
                }
            }
        }
        Ok(())
    }

    /// Returns the branches of `tree` after `change`, or `None` if they stay the same.
    fn resolve_change(
        &self,
        step: &Step,
        tree: &WorkingTree,
        change: BranchChange,
    ) -> Result<Option<Vec<String>>, EvaluationError> {
        Ok(match change {
            // The last known branch stands in for one that is wholly unknown.
            BranchChange::Checkout(name) if name.starts_with(UNKNOWN_VALUE) => None,
            BranchChange::Checkout(name) => self.resolve_checkout(step, tree, name)?,
            BranchChange::Switch(branch) => Some(Vec::from_iter(branch.map(String::from))),
            BranchChange::SwitchBack => match self.get_switches(tree, step.id) {
                [] => read_previous_branch(step, tree).map(|branch| vec![branch]),
                [_] => Some(read_initial_branch(step, tree)?),
                [.., previous, _] => Some(previous.branches.clone()),
            },
            BranchChange::Rename {
                old_name: None,
                new_name,
            } => Some(vec![new_name.into()]),
            BranchChange::Rename {
                old_name: Some(old_name),
                new_name,
            } => {
                let mut branches = self.get_tree_branches(step, Some(tree))?;
                for branch in branches.iter_mut().filter(|branch| *branch == old_name) {
                    *branch = new_name.into();
                }
                Some(branches)
            }
            _ => None,
        })
    }

    /// [`Self::resolve_change`] for `git checkout NAME`, which prefers a branch to a file.
    fn resolve_checkout(
        &self,
        step: &Step,
        tree: &WorkingTree,
        name: &str,
    ) -> Result<Option<Vec<String>>, EvaluationError> {
        if matches!(name, "." | "HEAD" | "@") || name.contains(['*', '?', '[', ':']) {
            return Ok(None);
        }
        let mut is_branch = self.created_branches.contains(name);
        if !is_branch && let WorkingTree::Existing(repository) = tree {
            is_branch = repository.has_branch(step.file_system, name)?;
        }
        let branches = vec![name.to_owned()];
        if is_branch {
            return Ok(Some(branches));
        }
        if step
            .file_system
            .get_file_type(&step.invocation.directory.join(name))
            .is_some()
        {
            return Ok(None);
        }
        if is_commit_name(name) {
            return Ok(Some(Vec::new()));
        }
        if self.has_fetched || matches!(tree, WorkingTree::Created(_)) {
            return Ok(Some(branches));
        }
        // It is a tag, a deleted file, or a branch that something else in the line creates.
        merge_branches(&self.get_tree_branches(step, Some(tree))?, &branches).map(Some)
    }

    fn record_switch(
        &mut self,
        step: &Step,
        tree: &WorkingTree,
        branches: Vec<String>,
    ) -> Result<(), EvaluationError> {
        let skipped_branches = match (step.scope, self.get_switches(tree, step.id).last()) {
            (None, _) => Vec::new(),
            (Some(_), None) => read_initial_branch(step, tree)?,
            (Some(scope), Some(previous)) => match &previous.scope {
                Some(previous_scope) if previous_scope == scope => {
                    previous.skipped_branches.clone()
                }
                Some(previous_scope)
                    if scope.is_else && previous_scope.if_command == scope.if_command =>
                {
                    previous.branches.clone()
                }
                _ => merge_branches(&previous.branches, &previous.skipped_branches)?,
            },
        };
        self.created_branches.extend(branches.iter().cloned());
        let branches = branches
            .into_iter()
            .map(|name| get_unexpanded_branch_name(step.invocation, name))
            .collect();
        self.switches
            .entry(tree.get_key().clone())
            .or_default()
            .push(Switch {
                invocation: step.id,
                branches,
                scope: step.scope.cloned(),
                skipped_branches,
            });
        Ok(())
    }
}

/// The invocation that is being followed or queried.
struct Step<'a> {
    id: InvocationId,
    invocation: &'a Invocation,
    scope: Option<&'a ConditionalScope>,
    file_system: &'a dyn FileSystem,
}

/// Returns the branch `name` without values from the environment, if it ends an argument.
fn get_unexpanded_branch_name(invocation: &Invocation, name: String) -> String {
    let mut values = invocation.arguments.iter().map(|argument| &argument.value);
    match values.find(|value| value.as_str().ends_with(&name)) {
        Some(value) => get_unexpanded_text(&value.slice(value.len() - name.len()..value.len())),
        None => name,
    }
}

fn read_initial_branch(step: &Step, tree: &WorkingTree) -> Branches {
    match tree {
        WorkingTree::Existing(repository) => {
            Ok(Vec::from_iter(repository.get_branch(step.file_system)?))
        }
        WorkingTree::Created(_) => Ok(Vec::new()),
    }
}

/// Returns what the last checkout before the line moved from, according to the reflog.
fn read_previous_branch(step: &Step, tree: &WorkingTree) -> Option<String> {
    let reflog = step
        .file_system
        .read_text(&tree.get_key().join("logs/HEAD"), MAX_REFLOG_SIZE)
        .ok()?;
    let (_, last_move) = reflog.rsplit_once("\tcheckout: moving from ")?;
    last_move.split(' ').next().map(String::from)
}

fn merge_branches(first: &[String], second: &[String]) -> Branches {
    let mut branches = [first, second].concat();
    branches.sort();
    branches.dedup();
    if branches.len() > MAX_BRANCH_COUNT {
        return Err(EvaluationError::LimitExceeded {
            subject: "the number of branches that the command may switch to",
            limit: MAX_BRANCH_COUNT,
            unit: "branches",
        });
    }
    Ok(branches)
}
