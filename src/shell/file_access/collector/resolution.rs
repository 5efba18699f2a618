//! Resolves an argument to the paths that it names.

use std::borrow::Cow;
use std::rc::Rc;

use super::{AccessCollector, ResolvedPath};
use crate::base::AbsolutePath;
use crate::shell::analysis::{Argument, FOUND_PATH_PLACEHOLDER, Invocation, InvocationId};
use crate::shell::file_access::access::AccessKind;
use crate::shell::file_access::find_expression::FindExpression;
use crate::shell::file_access::found_paths::FindSearch;
use crate::shell::file_access::walker::SpelledPath;
use crate::shell::programs::{ArgumentValue, Traits, UNKNOWN_VALUE};

/// The length of the longest path, in bytes. No operating system opens a longer one.
const MAX_PATH_LENGTH: usize = 4096;

fn get_unexpanded_word(argument: &Argument) -> Option<Rc<str>> {
    match argument.get_unexpanded_text() {
        Cow::Owned(text) if text != argument.as_str() => Some(text.into()),
        _ => None,
    }
}

/// Returns the first operand of `finder` that has a value from the environment, as it was typed.
fn get_unexpanded_operand(finder: &Invocation) -> Option<Rc<str>> {
    let mut operands = finder.call.operands.iter();
    operands.find_map(|operand| get_unexpanded_word(&finder.arguments[operand.word_index]))
}

fn attach_word(entries: Vec<SpelledPath>, unexpanded_word: Option<Rc<str>>) -> Vec<ResolvedPath> {
    let to_resolved = |entry: SpelledPath| ResolvedPath {
        path: entry.path,
        unexpanded_word: unexpanded_word.clone(),
    };
    entries.into_iter().map(to_resolved).collect()
}

impl AccessCollector<'_> {
    /// Resolves an operand or an option's value of the current invocation against `directory`.
    pub(super) fn resolve_value(
        &mut self,
        value: &ArgumentValue,
        directory: &AbsolutePath,
    ) -> Vec<ResolvedPath> {
        let argument = &self.get_invocation().arguments[value.word_index];
        if value.text == "-" {
            return Vec::new();
        }
        if value.text.len() == argument.as_str().len() {
            return self.resolve_argument(argument, directory);
        }
        let path = match (value.text.strip_prefix("~/"), self.environment.home) {
            (Some(rest), Some(home)) => self.resolve_text(rest, home),
            _ => self.resolve_text(&value.text, directory),
        };
        let unexpanded_word = get_unexpanded_word(argument);
        Vec::from_iter(path.map(|path| ResolvedPath {
            path,
            unexpanded_word,
        }))
    }

    /// Like [`Self::resolve_value`], but also with the variables that nothing sets as empty.
    pub(super) fn resolve_delete_target(&mut self, value: &ArgumentValue) -> Vec<ResolvedPath> {
        let invocation = self.get_invocation();
        let mut paths = self.resolve_value(value, &invocation.directory);
        if let Some(emptied) = invocation.arguments[value.word_index].remove_unset_variables() {
            paths.extend(self.resolve_argument(&emptied, &invocation.directory));
        }
        // With a final slash, a link represents the directory that it points to.
        if value.text.ends_with('/') {
            let read_target = |link: &ResolvedPath| {
                let path = self.environment.file_system.read_link(&link.path)?;
                Some(ResolvedPath {
                    path,
                    ..link.clone()
                })
            };
            let targets: Vec<_> = paths.iter().filter_map(read_target).collect();
            paths.extend(targets);
        }
        paths
    }

    pub(super) fn resolve_argument(
        &mut self,
        argument: &Argument,
        directory: &AbsolutePath,
    ) -> Vec<ResolvedPath> {
        let finder = argument.found_by.map(|id| &self.analysis[id]);
        let unexpanded_word =
            get_unexpanded_word(argument).or_else(|| get_unexpanded_operand(finder?));
        attach_word(self.expand_argument(argument, directory), unexpanded_word)
    }

    /// Returns the paths that `-delete` of the `find` invocation `finder` removes.
    pub(super) fn resolve_deleted_paths(&mut self, finder: &Invocation) -> Vec<ResolvedPath> {
        // Unlike `find -delete`, `Remove-Item` removes a directory with its files.
        let is_delete_action = !finder.call.has_trait(Traits::POWERSHELL);
        attach_word(
            self.find_paths(finder, is_delete_action),
            get_unexpanded_operand(finder),
        )
    }

    /// Returns whether `value` has a wildcard that the shell passes on unexpanded.
    pub(super) fn is_quoted_wildcard(&self, value: &ArgumentValue) -> bool {
        let argument = &self.get_invocation().arguments[value.word_index];
        argument.wildcard.is_none() && argument.is_known() && value.text.contains(['*', '?'])
    }

    /// Returns the files that a quoted wildcard in `value` matches without entering subdirectories.
    pub(super) fn expand_quoted_wildcard(&mut self, value: &ArgumentValue) -> Vec<ResolvedPath> {
        if !self.is_quoted_wildcard(value)
            || value.text.contains("**")
            || self.environment.is_history
        {
            return Vec::new();
        }
        let Invocation {
            directory, dialect, ..
        } = self.get_invocation();
        attach_word(
            self.walker
                .expand_wildcard(directory, &value.text, *dialect),
            None,
        )
    }

    /// Returns the paths at any depth that `pathspec` matches from `base`.
    pub(super) fn find_pathspec_matches(
        &mut self,
        base: &AbsolutePath,
        pathspec: &str,
    ) -> Vec<ResolvedPath> {
        let Some(wildcard_offset) = pathspec.find(['*', '?']) else {
            return attach_word(vec![SpelledPath::new(base, pathspec)], None);
        };
        let (directory, pattern) = match pathspec[..wildcard_offset].rsplit_once('/') {
            Some((directory, _)) => (directory, pathspec.to_owned()),
            None => (".", format!("./{pathspec}")),
        };
        let search = FindSearch {
            expression: &FindExpression::from_path_pattern(&pattern),
            start_points: &[SpelledPath::new(base, directory)],
            kind: self.kind,
            is_delete_action: true,
            may_walk: !self.environment.is_history,
        };
        attach_word(search.find_paths(&mut self.walker), None)
    }

    /// A wildcard that matches nothing is a literal name, as it is in the shell.
    fn expand_argument(
        &mut self,
        argument: &Argument,
        directory: &AbsolutePath,
    ) -> Vec<SpelledPath> {
        let mut text = argument.as_str();
        if text.len() > MAX_PATH_LENGTH {
            return Vec::new();
        }
        if let Some(finder_id) = argument.found_by {
            return self.substitute_found_paths(text, finder_id, directory);
        }
        let mut wildcard = argument.wildcard.as_deref();
        if self.kind == AccessKind::Delete {
            // Deleting the entries of a directory deletes all that is below them.
            if let Some(pattern) = wildcard.filter(|pattern| pattern.ends_with("**")) {
                wildcard = pattern.strip_suffix('*');
            }
        } else if let Some(rest) = text.strip_prefix(UNKNOWN_VALUE)
            && let Some(relative) = rest.strip_prefix('/')
            && argument.get_unexpanded_text().starts_with(UNKNOWN_VALUE)
        {
            // The working directory stands in for one that a command substitution prints.
            text = relative;
            wildcard = wildcard.and_then(|pattern| Some(pattern.split_once('/')?.1));
        }
        if let Some(pattern) = wildcard {
            let dialect = self.get_invocation().dialect;
            let mut pattern = Cow::Borrowed(pattern);
            // PowerShell's `\x\*` is on the current drive, but its pattern is `/x/*`.
            if text.starts_with('\\') && pattern.starts_with('/') && !pattern.starts_with("//") {
                let root = directory.join_with_style("\\", dialect.get_path_style());
                pattern = format!("{}{pattern}", root.as_str().trim_end_matches('/')).into();
            }
            let matches = self.walker.expand_wildcard(directory, &pattern, dialect);
            if !matches.is_empty() {
                return matches;
            }
        }
        let path = self.resolve_text(text, directory);
        Vec::from_iter(path.map(|path| SpelledPath {
            word: text.to_owned(),
            path,
        }))
    }

    /// Returns `None` if `text` says nothing about the path.
    fn resolve_text(&self, text: &str, directory: &AbsolutePath) -> Option<AbsolutePath> {
        let is_unknown = text.chars().all(|character| character == UNKNOWN_VALUE);
        if is_unknown || text == FOUND_PATH_PLACEHOLDER || text.len() > MAX_PATH_LENGTH {
            return None;
        }
        Some(directory.join_with_style(text, self.get_invocation().dialect.get_path_style()))
    }

    fn substitute_found_paths(
        &mut self,
        template: &str,
        finder_id: InvocationId,
        directory: &AbsolutePath,
    ) -> Vec<SpelledPath> {
        let finder = &self.analysis[finder_id];
        let is_repeated = self.found_paths.contains_key(&finder_id);
        if !is_repeated {
            let found = self.find_paths(finder, false).into();
            self.found_paths.insert(finder_id, found);
        }
        let starts_with_path = template.starts_with(FOUND_PATH_PLACEHOLDER);
        let base = if starts_with_path {
            &finder.directory
        } else {
            directory
        };
        let mut paths = Vec::new();
        for found in Rc::clone(&self.found_paths[&finder_id]).iter() {
            if is_repeated && !self.walker.count_entry() {
                break;
            }
            if template == FOUND_PATH_PLACEHOLDER {
                paths.push(found.clone());
            } else {
                let word = template.replace(FOUND_PATH_PLACEHOLDER, &found.word);
                paths.push(SpelledPath::new(base, &word));
            }
        }
        paths
    }

    /// Returns the paths that the `find` or `fd` invocation `finder` deletes or passes on.
    fn find_paths(&mut self, finder: &Invocation, is_delete_action: bool) -> Vec<SpelledPath> {
        let call = &finder.call;
        if !finder.kind.is_local() {
            return Vec::new();
        }
        let expression = match FindExpression::new(call) {
            Ok(expression) => expression,
            Err(error) => {
                self.walker.error.get_or_insert(error);
                return Vec::new();
            }
        };
        let search = FindSearch {
            expression: &expression,
            start_points: &self.expand_start_points(finder, &expression.start_points),
            kind: self.kind,
            is_delete_action,
            may_walk: !self.environment.is_history,
        };
        search.find_paths(&mut self.walker)
    }

    fn expand_start_points(
        &mut self,
        finder: &Invocation,
        values: &[&ArgumentValue],
    ) -> Vec<SpelledPath> {
        if values.is_empty() {
            return vec![SpelledPath::new(&finder.directory, ".")];
        }
        let mut start_points = Vec::new();
        for value in values {
            let argument = &finder.arguments[value.word_index];
            // The results of another `find` are not followed, which bounds the recursion.
            if argument.found_by.is_some() {
                continue;
            }
            start_points.extend(self.expand_argument(argument, &finder.directory));
            if self.kind == AccessKind::Delete
                && let Some(emptied) = argument.remove_unset_variables()
            {
                start_points.extend(self.expand_argument(&emptied, &finder.directory));
            }
        }
        start_points
    }
}
