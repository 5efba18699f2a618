//! The paths that a `find` command represents.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use super::access::AccessKind;
use super::find_expression::{Entry, FindExpression, Outcome};
use super::walker::{SpelledPath, Walker};
use crate::base::EvaluationError;
use crate::system::FileType;

/// The number of tests that one `find` command may evaluate, over all entries.
const MAX_FIND_TEST_COUNT: usize = 20_000_000;
/// Above this number of combinations of a start point and a name, files that do not exist are
/// assumed only in the first start point. The walk still finds each file that exists.
const MAX_ASSUMED_PATH_COUNT: usize = 1024;
/// The directories of dependencies and build output, which often exceed the entry limit alone.
const DEPENDENCY_DIRECTORIES: [&str; 5] = ["node_modules", "vendor", "target", ".venv", "venv"];
/// After this number of entries in such directories, each one that is not listed completely is
/// assumed to contain a file for every name filter.
const MAX_DEPENDENCY_ENTRY_COUNT: usize = 2000;

/// The literal name that represents files of a directory whose names are unknown.
pub(super) const ANY_NAME: &str = "*";

/// An entry that the walk has yet to evaluate.
struct PendingEntry {
    location: SpelledPath,
    file_type: FileType,
    depth: usize,
    /// The outermost dependency directory that contains it, below its start point.
    dependency_directory: Option<Rc<SpelledPath>>,
}

impl PendingEntry {
    fn to_entry(&self) -> Entry<'_> {
        Entry::new(&self.location.word, self.file_type)
    }

    /// Returns the dependency directory that the entries of this directory are in.
    fn get_inner_dependency_directory(&self) -> Option<Rc<SpelledPath>> {
        let is_outermost = self.dependency_directory.is_none()
            && self.depth > 0
            && DEPENDENCY_DIRECTORIES.contains(&self.to_entry().name);
        if is_outermost {
            return Some(Rc::new(self.location.clone()));
        }
        self.dependency_directory.clone()
    }
}

/// The evaluation of one `find` command for one kind of access.
pub(super) struct FindSearch<'a> {
    pub expression: &'a FindExpression<'a>,
    pub start_points: &'a [SpelledPath],
    pub kind: AccessKind,
    /// The paths are those of `-delete`, which cannot remove a directory that has files.
    pub is_delete_action: bool,
    /// Whether directories may be listed.
    pub may_walk: bool,
}

impl FindSearch<'_> {
    /// Returns the files that fit the name filters. Without a filter, the command represents its
    /// start points, or for [`ANY_NAME`] in them if it selects only some of their files.
    pub fn find_paths(&self, walker: &mut Walker) -> Vec<SpelledPath> {
        let expression = self.expression;
        let filters = expression.get_name_filters();
        if filters.is_empty() {
            return self.find_unfiltered_paths(walker);
        }
        let name_filters = filters.iter().filter(|filter| !filter.is_path);
        let all_names: Vec<_> = name_filters.clone().map(|filter| &*filter.text).collect();
        let mut paths = self.walk(walker, &all_names, true);
        // A name that no file has counts as it does in any other command.
        let assumed_filters = name_filters.filter(|filter| filter.is_literal() || paths.is_empty());
        let names: Vec<_> = assumed_filters.map(|filter| &*filter.text).collect();
        let mut start_points = self.start_points;
        if start_points.len() * names.len() > MAX_ASSUMED_PATH_COUNT {
            start_points = &start_points[..1];
        }
        for start_point in start_points {
            for name in &names {
                let assumed = start_point.join(name);
                if !self.may_walk || walker.file_system.get_file_type(&assumed.path).is_none() {
                    paths.push(assumed);
                }
            }
        }
        paths
    }

    fn find_unfiltered_paths(&self, walker: &mut Walker) -> Vec<SpelledPath> {
        let expression = self.expression;
        let selects_all = !expression.has_name_test
            && !expression.has_unknown_test
            && expression.min_depth == 0
            && expression.max_depth == usize::MAX;
        if self.kind == AccessKind::Read || self.kind == AccessKind::Delete && selects_all {
            return self.start_points.to_vec();
        }
        let mut paths = Vec::new();
        if !expression.has_unknown_test {
            paths = self.walk(walker, &[ANY_NAME], false);
        }
        if paths.is_empty() {
            paths.extend(self.start_points.iter().map(|start| start.join(ANY_NAME)));
        }
        paths
    }

    /// Returns the selected entries, breadth first. Unless `has_filter`, a directory that is
    /// entered is represented by its files. `names` are assumed in large dependency directories.
    fn walk(&self, walker: &mut Walker, names: &[&str], has_filter: bool) -> Vec<SpelledPath> {
        let mut pending = self.get_start_entries(walker);
        let mut selected = Vec::new();
        let mut test_count = 0;
        let mut dependency_entry_count = 0;
        let mut unlisted_directories = BTreeMap::new();
        while let Some(current) = pending.pop_front() {
            let Some(outcome) = self.evaluate(&current.to_entry(), &mut test_count, walker) else {
                break;
            };
            let is_tested = current.depth >= self.expression.min_depth;
            let is_directory = current.file_type == FileType::Directory;
            let is_entered = is_directory
                && current.depth < self.expression.max_depth
                && !(is_tested && outcome.is_pruned);
            if is_entered {
                let dependency_directory = current.get_inner_dependency_directory();
                if let Some(directory) = &dependency_directory
                    && dependency_entry_count > MAX_DEPENDENCY_ENTRY_COUNT
                {
                    unlisted_directories.insert(directory.path.clone(), Rc::clone(directory));
                } else {
                    for (location, file_type) in walker.list_entries(&current.location, |_, _| true)
                    {
                        dependency_entry_count += usize::from(dependency_directory.is_some());
                        pending.push_back(PendingEntry {
                            location,
                            file_type,
                            depth: current.depth + 1,
                            dependency_directory: dependency_directory.clone(),
                        });
                    }
                }
            }
            let is_represented_by_files = is_directory
                && (self.is_delete_action
                    || is_entered && !has_filter
                    || current.location.word == ".");
            if is_tested && outcome.is_selected && !is_represented_by_files {
                selected.push(current.location);
            }
        }
        for directory in unlisted_directories.values() {
            for assumed in names.iter().map(|name| directory.join(name)) {
                let entry = Entry::new(&assumed.word, FileType::File);
                match self.evaluate(&entry, &mut test_count, walker) {
                    Some(outcome) if outcome.is_selected => selected.push(assumed),
                    Some(_) => {}
                    None => return selected,
                }
            }
        }
        selected
    }

    fn get_start_entries(&self, walker: &Walker) -> VecDeque<PendingEntry> {
        let mut entries = VecDeque::new();
        if !self.may_walk {
            return entries;
        }
        for start_point in self.start_points {
            let file_type = match walker.file_system.get_file_type(&start_point.path) {
                Some(FileType::Link) if walker.file_system.is_directory(&start_point.path) => {
                    FileType::Directory
                }
                Some(file_type) => file_type,
                None => continue,
            };
            entries.push_back(PendingEntry {
                location: start_point.clone(),
                file_type,
                depth: 0,
                dependency_directory: None,
            });
        }
        entries
    }

    /// Returns `None`, and records an error, once `test_count` exceeds its limit.
    fn evaluate(
        &self,
        entry: &Entry,
        test_count: &mut usize,
        walker: &mut Walker,
    ) -> Option<Outcome> {
        if *test_count > MAX_FIND_TEST_COUNT {
            walker.error.get_or_insert(EvaluationError::LimitExceeded {
                subject: "the evaluation of the `find` expression",
                limit: MAX_FIND_TEST_COUNT,
                unit: "tests",
            });
            return None;
        }
        let outcome = self.expression.evaluate(entry);
        *test_count += outcome.step_count;
        Some(outcome)
    }
}
