//! The state of the shell: its possible directories, variables, functions and options.
//!
//! A subshell or a branch does not copy the state. Each change is journaled, so that undoing or
//! merging a branch costs only as much as the branch changed.

use std::collections::BTreeMap;
use std::rc::Rc;

use bitflags::bitflags;

use crate::base::{AbsolutePath, EvaluationError};
use crate::shell::analysis::Argument;
use crate::shell::programs::UNKNOWN_VALUE;
use crate::shell::syntax::{ExpansionStatus, MappedString};

/// The most possible values of one variable, and the most possible working directories.
pub(super) const MAX_POSSIBLE_VALUE_COUNT: usize = 32;

/// The error for a command that depends on more than [`MAX_POSSIBLE_VALUE_COUNT`] values.
pub(super) const POSSIBLE_VALUE_ERROR: EvaluationError = EvaluationError::LimitExceeded {
    subject: "a variable or the directory after the command's conditionals",
    limit: MAX_POSSIBLE_VALUE_COUNT,
    unit: "possible values",
};

/// The name under which the positional parameters are stored, as an array.
pub(super) const POSITIONAL_PARAMETERS: &str = "@";

/// The elements of a variable: one for a scalar, and none after `unset`.
pub(super) type Value = Rc<[Argument]>;

/// The directories that the shell may be in. The first is the one if every command succeeds.
pub(super) type DirectorySet = Rc<[AbsolutePath]>;

/// What the line has assigned to a variable.
#[derive(Clone)]
pub(super) struct Binding {
    /// The possible values. `None` represents a branch that did not assign the variable.
    pub values: Rc<[Option<Value>]>,
    /// Whether a child shell inherits the variable.
    pub is_exported: bool,
    /// The [`Context::shell_level`] at the assignment.
    pub shell_level: usize,
}

bitflags! {
    /// The options of `set`, and facts of the same scope.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub(super) struct ShellOptions: u8 {
        /// `set -e`.
        const EXIT_ON_ERROR = 1;
        /// `set -o pipefail`.
        const PIPE_FAILURE = 1 << 1;
        /// `set -u`.
        const NO_UNSET = 1 << 2;
        /// `set -a`.
        const EXPORT_ALL = 1 << 3;
        /// Text that the analysis does not see may have set any variable.
        const HAS_UNKNOWN_VARIABLES = 1 << 4;
    }
}

/// The part of the state that has a constant size.
#[derive(Clone)]
pub(super) struct Context {
    /// The working directory.
    pub directories: DirectorySet,
    /// The target of `cd -`.
    pub previous_directories: Option<DirectorySet>,
    /// The index of the top of the `pushd` stack.
    stack_top: Option<usize>,
    /// The options in effect.
    pub options: ShellOptions,
    /// The number of shell processes that this one is nested in.
    pub shell_level: usize,
    /// The level of the outermost shell on the same machine. It is 0 for the hook's machine.
    pub machine_level: usize,
}

/// A point to which the state can be rolled back.
pub(super) struct Checkpoint {
    journal_length: usize,
    context: Context,
}

/// A state, as its difference from the current one.
pub(super) struct Snapshot {
    bindings: BTreeMap<Rc<str>, Option<Binding>>,
    context: Context,
}

/// See the module's documentation.
pub(super) struct ShellState {
    /// The directories and options.
    pub context: Context,
    /// The index of the last definition of each function. A definition is never rolled back.
    pub functions: BTreeMap<Rc<str>, usize>,
    /// Whether any variable has ever had several possible values.
    pub has_alternatives: bool,
    variables: BTreeMap<Rc<str>, Binding>,
    /// The name and the previous binding of each assignment.
    journal: Vec<(Rc<str>, Option<Binding>)>,
    /// Each pushed set of directories, and the index of the entry below it.
    directory_stack: Vec<(DirectorySet, Option<usize>)>,
}

impl ShellState {
    /// Returns the state of a shell that has just started in `directory`.
    pub fn new(directory: AbsolutePath) -> Self {
        Self {
            context: Context {
                directories: [directory].into(),
                previous_directories: None,
                stack_top: None,
                options: ShellOptions::empty(),
                shell_level: 0,
                machine_level: 0,
            },
            functions: BTreeMap::new(),
            has_alternatives: false,
            variables: BTreeMap::new(),
            journal: Vec::new(),
            directory_stack: Vec::new(),
        }
    }

    /// Returns the first possible directory, which is the only one while a simple command runs.
    pub fn get_directory(&self) -> &AbsolutePath {
        &self.context.directories[0]
    }

    /// Makes `directory` the only possible directory.
    pub fn set_directory(&mut self, directory: AbsolutePath) {
        self.context.directories = [directory].into();
    }

    /// Pushes the working directory onto the `pushd` stack.
    pub fn push_directory(&mut self) {
        let below = self.context.stack_top.replace(self.directory_stack.len());
        self.directory_stack
            .push((self.context.directories.clone(), below));
    }

    /// Pops the top of the `pushd` stack.
    pub fn pop_directory(&mut self) -> Option<DirectorySet> {
        let (directories, below) = &self.directory_stack[self.context.stack_top?];
        self.context.stack_top = *below;
        Some(directories.clone())
    }

    /// Returns whether any of `options` is in effect.
    pub fn has_option(&self, options: ShellOptions) -> bool {
        self.context.options.intersects(options)
    }

    /// Turns the state into that of a child shell, on this machine if `is_local`.
    pub fn enter_shell(&mut self, is_local: bool) {
        self.context.shell_level += 1;
        self.context.stack_top = None;
        self.context.options &= ShellOptions::HAS_UNKNOWN_VARIABLES;
        if !is_local && self.context.machine_level == 0 {
            self.context.machine_level = self.context.shell_level;
        }
    }

    /// Returns the binding of `name`, even if the current shell does not inherit it.
    pub fn get_binding(&self, name: &str) -> Option<&Binding> {
        self.variables.get(name)
    }

    /// Replaces or removes the binding of `name`.
    pub fn set_binding(&mut self, name: Rc<str>, binding: Option<Binding>) {
        self.has_alternatives |= binding
            .as_ref()
            .is_some_and(|binding| binding.values.len() > 1);
        let previous = self.replace_binding(&name, binding);
        self.journal.push((name, previous));
    }

    fn replace_binding(&mut self, name: &Rc<str>, binding: Option<Binding>) -> Option<Binding> {
        match binding {
            Some(binding) => self.variables.insert(name.clone(), binding),
            None => self.variables.remove(name),
        }
    }

    /// Assigns `value` to `name`.
    pub fn assign_variable(&mut self, name: &str, value: Value, is_exported: bool) {
        self.assign_alternatives(name, [Some(value)].into(), is_exported);
    }

    /// Assigns the possible `values` to `name`. A variable that was exported stays exported.
    pub fn assign_alternatives(
        &mut self,
        name: &str,
        values: Rc<[Option<Value>]>,
        is_exported: bool,
    ) {
        let is_exported = is_exported
            || self.has_option(ShellOptions::EXPORT_ALL)
            || self
                .get_binding(name)
                .is_some_and(|binding| binding.is_exported);
        let binding = Binding {
            values,
            is_exported,
            shell_level: self.context.shell_level,
        };
        self.set_binding(name.into(), Some(binding));
    }

    /// Returns the current point, for a later rollback.
    pub fn create_checkpoint(&self) -> Checkpoint {
        Checkpoint {
            journal_length: self.journal.len(),
            context: self.context.clone(),
        }
    }

    /// Undoes all changes since `checkpoint`.
    pub fn roll_back(&mut self, checkpoint: Checkpoint) {
        for (name, previous) in self
            .journal
            .split_off(checkpoint.journal_length)
            .into_iter()
            .rev()
        {
            self.replace_binding(&name, previous);
        }
        self.context = checkpoint.context;
    }

    /// Undoes all changes since `checkpoint`, and returns the state that they had led to.
    pub fn take_branch(&mut self, checkpoint: Checkpoint) -> Snapshot {
        let changes = self.journal[checkpoint.journal_length..].iter();
        let bindings = changes.map(|(name, _)| (name.clone(), self.variables.get(name).cloned()));
        let snapshot = Snapshot {
            bindings: bindings.collect(),
            context: self.context.clone(),
        };
        self.roll_back(checkpoint);
        snapshot
    }

    /// Returns the state as it was at `checkpoint`.
    pub fn get_snapshot(&self, checkpoint: Checkpoint) -> Snapshot {
        let mut bindings = BTreeMap::new();
        for (name, previous) in &self.journal[checkpoint.journal_length..] {
            bindings
                .entry(name.clone())
                .or_insert_with(|| previous.clone());
        }
        Snapshot {
            bindings,
            context: checkpoint.context,
        }
    }

    /// Adds the values of `snapshot` to the possible values of the current state.
    pub fn widen(&mut self, snapshot: Snapshot) {
        self.context.merge(&snapshot.context);
        for (name, binding) in snapshot.bindings {
            let merged = merge_bindings(self.get_binding(&name), binding.as_ref());
            self.set_binding(name, merged);
        }
    }

    /// Replaces the state by the union of `branches`, which were taken from it. Without a branch,
    /// the state stays as it is.
    pub fn merge_branches(&mut self, branches: Vec<Snapshot>) {
        let branch_count = branches.len();
        let mut changes = BTreeMap::<Rc<str>, (Option<Binding>, usize)>::new();
        for (index, branch) in branches.into_iter().enumerate() {
            if index == 0 {
                self.context = branch.context;
            } else {
                self.context.merge(&branch.context);
            }
            for (name, binding) in branch.bindings {
                let (merged, count) = changes.entry(name).or_default();
                *merged = if *count == 0 {
                    binding
                } else {
                    merge_bindings(merged.as_ref(), binding.as_ref())
                };
                *count += 1;
            }
        }
        for (name, (mut merged, count)) in changes {
            if count < branch_count {
                merged = merge_bindings(merged.as_ref(), self.get_binding(&name));
            }
            self.set_binding(name, merged);
        }
    }
}

impl Context {
    fn merge(&mut self, other: &Self) {
        merge_directories(&mut self.directories, &other.directories);
        match (&mut self.previous_directories, &other.previous_directories) {
            (Some(directories), Some(others)) => merge_directories(directories, others),
            (directories @ None, others) => directories.clone_from(others),
            (Some(_), None) => {}
        }
        self.stack_top = self.stack_top.max(other.stack_top);
        let unknown_variables =
            (self.options | other.options) & ShellOptions::HAS_UNKNOWN_VARIABLES;
        self.options = self.options & other.options | unknown_variables;
    }
}

/// The result has one directory more than the limit if any was dropped.
fn merge_directories(directories: &mut DirectorySet, others: &DirectorySet) {
    if directories == others {
        return;
    }
    let added = others.iter().filter(|other| !directories.contains(other));
    let merged = directories
        .iter()
        .chain(added)
        .take(MAX_POSSIBLE_VALUE_COUNT + 1);
    *directories = merged.cloned().collect();
}

fn merge_bindings(first: Option<&Binding>, second: Option<&Binding>) -> Option<Binding> {
    let template = first.or(second)?;
    let mut values = first.map_or_else(|| vec![None], |binding| binding.values.to_vec());
    for value in second.map_or(&[None][..], |binding| &binding.values) {
        if !values
            .iter()
            .any(|known| is_same_value(known.as_ref(), value.as_ref()))
        {
            values.push(value.clone());
        }
    }
    Some(Binding {
        values: limit_values(values),
        is_exported: template.is_exported || second.is_some_and(|binding| binding.is_exported),
        shell_level: template.shell_level,
    })
}

/// Replaces the `values` beyond the limit by one that is marked as truncated.
pub(super) fn limit_values(mut values: Vec<Option<Value>>) -> Rc<[Option<Value>]> {
    if values.len() > MAX_POSSIBLE_VALUE_COUNT {
        values.truncate(MAX_POSSIBLE_VALUE_COUNT);
        let unknown = UNKNOWN_VALUE.to_string();
        let marker = MappedString::new_expansion(&unknown, &unknown, ExpansionStatus::Truncated, 0);
        values.push(Some([marker.into()].into()));
    }
    values.into()
}

fn is_same_value(first: Option<&Value>, second: Option<&Value>) -> bool {
    fn get_key(element: &Argument) -> impl PartialEq {
        let status = element
            .value
            .iter_expansions()
            .last()
            .map(|(_, status)| status);
        (
            element.as_str(),
            &element.wildcard,
            element.found_by,
            status,
        )
    }
    match (first, second) {
        (Some(first), Some(second)) => {
            Rc::ptr_eq(first, second) || first.iter().map(get_key).eq(second.iter().map(get_key))
        }
        _ => first.is_none() && second.is_none(),
    }
}
