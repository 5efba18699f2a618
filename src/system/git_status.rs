//! The status of files in git, from one `git status` process for each repository.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::ops::ControlFlow;
use std::rc::Rc;

use super::file_system::{FileSystem, FileType};
use super::git::Repository;
use crate::base::{
    AbsolutePath, Deadline, EvaluationError, RULE_TIMEOUT, iter_relative_ancestors,
    strip_directory_prefix,
};

/// The number of pathspecs above which their ancestors are queried instead, because git compares
/// every file with every pathspec.
const MAX_PATHSPEC_COUNT: usize = 16;
/// The number of queries of one repository after which its whole working tree is queried.
const MAX_PARTIAL_QUERY_COUNT: usize = 2;

/// Lists each changed and untracked file, but does not descend into an ignored directory.
const STATUS_ARGUMENTS: &str = "--literal-pathspecs status --porcelain=v2 -z --no-renames \
    --untracked-files=all --ignored=matching --ignore-submodules=none --";

/// The value of the `file_status` field. A directory has the least status of its files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FileStatus {
    /// Tracked, with staged or unstaged changes.
    Modified,
    /// Neither tracked nor ignored.
    Untracked,
    /// Tracked and unchanged, or a directory without files.
    Clean,
    /// Matched by an ignore pattern.
    Ignored,
    /// Outside any working tree, which includes the contents of `.git`.
    Unversioned,
    /// Nonexistent.
    Missing,
}

impl FileStatus {
    /// Returns the text that rules match.
    pub fn get_name(self) -> &'static str {
        match self {
            Self::Modified => "modified",
            Self::Untracked => "untracked",
            Self::Clean => "clean",
            Self::Ignored => "ignored",
            Self::Unversioned => "unversioned",
            Self::Missing => "missing",
        }
    }
}

/// How a file differs between `HEAD` and the index, or between the index and the working tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileChange {
    /// It does not differ.
    Unchanged,
    /// It exists only on the newer side.
    Added,
    /// It exists only on the older side.
    Deleted,
    /// Its content, type or mode differs, or it is unmerged.
    Modified,
}

/// A path that is not clean.
#[derive(Clone, Debug)]
pub struct StatusEntry {
    /// The path relative to the repository's root, without a trailing `/`.
    pub path: String,
    /// `Modified`, `Untracked` or `Ignored`, or `Missing` for a deleted file.
    pub status: FileStatus,
    /// The change from `HEAD` to the index.
    pub staged: FileChange,
    /// The change from the index to the working tree. It is `Added` for an untracked file.
    pub unstaged: FileChange,
    /// Whether this is a submodule, a nested repository or an ignored directory.
    pub is_directory: bool,
}

impl StatusEntry {
    /// Parses one record of `git status --porcelain=v2`. A header is `None`.
    fn parse(record: &str) -> Option<Self> {
        let (kind, rest) = record.split_once(' ')?;
        let (status, field_count) = match kind {
            "1" => (FileStatus::Modified, 7),
            "u" => (FileStatus::Modified, 9),
            "?" => (FileStatus::Untracked, 0),
            "!" => (FileStatus::Ignored, 0),
            _ => return None,
        };
        let path = rest.splitn(field_count + 1, ' ').nth(field_count)?;
        let mut entry = Self {
            path: path.trim_end_matches('/').into(),
            status,
            staged: FileChange::Unchanged,
            unstaged: FileChange::Added,
            is_directory: path.ends_with('/'),
        };
        if status != FileStatus::Modified {
            return Some(entry);
        }
        let parse_change = |code: &u8| match code {
            _ if kind == "u" => FileChange::Modified,
            b'.' => FileChange::Unchanged,
            b'A' => FileChange::Added,
            b'D' => FileChange::Deleted,
            _ => FileChange::Modified,
        };
        let [staged, unstaged, b' ', submodule @ ..] = rest.as_bytes() else {
            return None;
        };
        entry.staged = parse_change(staged);
        entry.unstaged = parse_change(unstaged);
        entry.is_directory = submodule.starts_with(b"S");
        if entry.staged == FileChange::Deleted || entry.unstaged == FileChange::Deleted {
            entry.status = FileStatus::Missing;
        } else if entry.staged == FileChange::Unchanged && submodule.starts_with(b"S..U") {
            entry.status = FileStatus::Untracked;
        }
        Some(entry)
    }
}

/// The output of one `git status` process. Paths are relative to the root, which is `""`.
#[derive(Debug)]
pub struct StatusReport {
    root: AbsolutePath,
    /// Sorted by path, and then by status.
    entries: Vec<StatusEntry>,
}

impl StatusReport {
    /// Returns all entries, sorted by path. They may include paths that were not requested.
    pub fn get_entries(&self) -> &[StatusEntry] {
        &self.entries
    }

    /// Returns the entry of `path`, or of the ignored directory or the repository that contains it.
    pub fn find_covering_entry(&self, path: &str) -> Option<&StatusEntry> {
        iter_relative_ancestors(path).find_map(|candidate| self.find_entry(candidate))
    }

    fn find_entry(&self, path: &str) -> Option<&StatusEntry> {
        let entry = self.entries.get(self.find_lower_bound(path))?;
        (entry.path == path).then_some(entry)
    }

    fn find_lower_bound(&self, path: &str) -> usize {
        self.entries.partition_point(|entry| *entry.path < *path)
    }

    fn find_entries_below(&self, directory: &str) -> &[StatusEntry] {
        if directory.is_empty() {
            return &self.entries;
        }
        // `0` is the character after `/`.
        let start = self.find_lower_bound(&format!("{directory}/"));
        &self.entries[start..self.find_lower_bound(&format!("{directory}0"))]
    }

    /// Returns whether the index has a file below `directory`, which this report must cover.
    pub fn has_tracked_file(
        &self,
        file_system: &dyn FileSystem,
        directory: &str,
        deadline: Deadline,
    ) -> Result<bool, EvaluationError> {
        let is_tracked = |entry: &StatusEntry| entry.unstaged != FileChange::Added;
        if self.find_entries_below(directory).iter().any(is_tracked) {
            return Ok(true);
        }
        // A file that git does not list is clean, so the walk ends at the first such file.
        let mut pending = vec![self.root.join(directory)];
        let mut has_clean_file = false;
        while !has_clean_file && let Some(current) = pending.pop() {
            deadline.check()?;
            file_system.list_directory(&current, &mut |name, file_type| {
                let path = current.join_name(name);
                let relative = path.strip_directory_prefix(&self.root).unwrap_or_default();
                if name == ".git" || self.find_entry(relative).is_some() {
                    return ControlFlow::Continue(());
                }
                if file_type == FileType::Directory {
                    pending.push(path);
                    return ControlFlow::Continue(());
                }
                has_clean_file = true;
                ControlFlow::Break(())
            });
        }
        Ok(has_clean_file)
    }

    /// Returns the status of an existing `path`, which this report must cover.
    fn get_status(
        &self,
        file_system: &dyn FileSystem,
        path: &str,
        deadline: Deadline,
    ) -> Result<FileStatus, EvaluationError> {
        if let Some(entry) = self.find_covering_entry(path)
            && entry.status != FileStatus::Missing
        {
            return Ok(entry.status);
        }
        let entries = self.find_entries_below(path);
        Ok(match entries.iter().map(|entry| entry.status).min() {
            Some(status @ (FileStatus::Modified | FileStatus::Untracked)) => status,
            Some(FileStatus::Ignored) if !self.has_tracked_file(file_system, path, deadline)? => {
                FileStatus::Ignored
            }
            _ => FileStatus::Clean,
        })
    }
}

/// One run of `git status`.
#[derive(Debug)]
struct StatusQuery {
    pathspecs: BTreeSet<String>,
    result: Result<Rc<StatusReport>, EvaluationError>,
}

impl StatusQuery {
    fn covers_path(&self, path: &str) -> bool {
        self.pathspecs
            .iter()
            .any(|pathspec| pathspec.is_empty() || strip_directory_prefix(path, pathspec).is_some())
    }
}

/// The results of `git status` during one event, by working tree.
#[derive(Debug, Default)]
pub struct StatusCache {
    queries: RefCell<HashMap<Repository, Vec<StatusQuery>>>,
}

impl StatusCache {
    /// Returns the status of each of `paths`, without following a final link. It starts at most
    /// one git process for each repository, and none for a missing or unversioned path.
    pub fn get_statuses(
        &self,
        file_system: &dyn FileSystem,
        paths: &[AbsolutePath],
        deadline: Deadline,
    ) -> Result<Vec<FileStatus>, EvaluationError> {
        let mut statuses = vec![FileStatus::Missing; paths.len()];
        let mut locations = HashMap::new();
        let mut paths_by_repository: HashMap<Repository, Vec<(usize, String)>> = HashMap::new();
        for (index, path) in paths.iter().enumerate() {
            deadline.check()?;
            let Some(file_type) = file_system.get_file_type(path) else {
                continue;
            };
            statuses[index] = FileStatus::Unversioned;
            let (directory, name) = match path.parent() {
                Some(parent) if file_type != FileType::Directory => (parent, path.file_name()),
                _ => (path.clone(), ""),
            };
            let location = locations
                .entry(directory)
                .or_insert_with_key(|directory| locate_directory(file_system, directory));
            if let Some((repository, resolved_directory)) = location
                && let Some(relative) = resolved_directory
                    .join(name)
                    .strip_directory_prefix(&repository.root)
                && relative.split('/').next() != Some(".git")
            {
                let group = paths_by_repository.entry(repository.clone()).or_default();
                group.push((index, relative.into()));
            }
        }
        for (repository, group) in &paths_by_repository {
            let relative_paths: Vec<_> = group.iter().map(|(_, path)| path.as_str()).collect();
            let report = self.get_report(file_system, repository, &relative_paths, deadline)?;
            for (index, path) in group {
                statuses[*index] = report.get_status(file_system, path, deadline)?;
            }
        }
        Ok(statuses)
    }

    /// Returns a report on `repository` that covers `paths`, which are relative to its
    /// root. It starts git unless an earlier report covers them.
    pub fn get_report(
        &self,
        file_system: &dyn FileSystem,
        repository: &Repository,
        paths: &[&str],
        deadline: Deadline,
    ) -> Result<Rc<StatusReport>, EvaluationError> {
        let mut queries_by_repository = self.queries.borrow_mut();
        let queries = queries_by_repository.entry(repository.clone()).or_default();
        for query in queries.iter() {
            if paths.iter().all(|path| query.covers_path(path)) {
                return query.result.clone();
            }
        }
        let pathspecs = if queries.len() < MAX_PARTIAL_QUERY_COUNT {
            select_pathspecs(paths)
        } else {
            select_pathspecs(&[""])
        };
        // A failure is final only if git had a fair share of a rule's time.
        let is_failure_final = deadline.get_remaining_time() > RULE_TIMEOUT / 2;
        let result = run_status(file_system, repository, &pathspecs, deadline).map(Rc::new);
        if result.is_ok() || is_failure_final {
            let result = result.clone();
            queries.push(StatusQuery { pathspecs, result });
        }
        result
    }
}

/// Returns the working tree that contains `directory`, and `directory` itself, both with
/// links resolved.
fn locate_directory(
    file_system: &dyn FileSystem,
    directory: &AbsolutePath,
) -> Option<(Repository, AbsolutePath)> {
    let resolved = file_system.resolve_links(directory)?;
    Some((Repository::discover(file_system, &resolved)?, resolved))
}

/// Returns at most [`MAX_PATHSPEC_COUNT`] paths that cover `paths`.
fn select_pathspecs(paths: &[&str]) -> BTreeSet<String> {
    fn get_parent(path: &str) -> &str {
        path.rsplit_once('/').map_or("", |(parent, _)| parent)
    }
    let mut pathspecs = BTreeSet::new();
    for path in paths {
        // A name that is not valid Unicode cannot be passed on, but its directory can.
        pathspecs.insert(match path.split_once(char::REPLACEMENT_CHARACTER) {
            Some((valid_prefix, _)) => get_parent(valid_prefix),
            None => path,
        });
    }
    while pathspecs.len() > MAX_PATHSPEC_COUNT {
        pathspecs = pathspecs.into_iter().map(get_parent).collect();
    }
    pathspecs.into_iter().map(String::from).collect()
}

fn run_status(
    file_system: &dyn FileSystem,
    repository: &Repository,
    pathspecs: &BTreeSet<String>,
    deadline: Deadline,
) -> Result<StatusReport, EvaluationError> {
    let root = &repository.root;
    let mut arguments = Vec::new();
    // Naming the git directory disables git's ownership check, so it is done only where needed.
    if Repository::open(file_system, root.clone()).as_ref() != Some(repository) {
        let git_directory = repository.git_directory.as_path().as_os_str();
        arguments.extend([
            OsStr::new("--work-tree=."),
            OsStr::new("--git-dir"),
            git_directory,
        ]);
    }
    arguments.extend(STATUS_ARGUMENTS.split(' ').map(OsStr::new));
    if !pathspecs.contains("") {
        arguments.extend(pathspecs.iter().map(OsStr::new));
    }
    let output = file_system.run_git(root, &arguments, deadline)?;
    let output = String::from_utf8_lossy(&output);
    let mut entries: Vec<_> = output.split('\0').filter_map(StatusEntry::parse).collect();
    entries.sort_by(|left, right| (&left.path, left.status).cmp(&(&right.path, right.status)));
    let root = root.clone();
    Ok(StatusReport { root, entries })
}
