//! The temporary directories of a test, and the files in them.

use std::fs::{self, File};
use std::io::Write;
use std::path::{self, Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use hookify::base::AbsolutePath;
use tempfile::TempDir;

/// The message of a rule that [`Project::with_rule`] adds.
pub const MESSAGE: &str = "Use the alternative.";

/// A project directory and a home directory, which are siblings in a temporary directory.
///
/// A `path` parameter is relative to the project, or to the home directory if it starts with `~/`.
pub struct Project {
    _root_directory: TempDir,
    pub directory: PathBuf,
    pub home_directory: PathBuf,
    pub binary_path: PathBuf,
    /// The limit on the data segment of each child process, in MiB. Only Unix enforces it.
    pub max_memory_mib: u64,
    /// Variables to set in each child process, or with `None` to remove.
    pub(super) variables: Vec<(String, Option<String>)>,
    rule_count: usize,
    sequence_number: AtomicUsize,
}

impl Project {
    /// Returns a project with no rules, whose `.git` has only a `HEAD` on the branch `main`. See
    /// [`Project::with_git_repository`] for a repository that `git` accepts.
    pub fn new() -> Self {
        let root_directory = tempfile::tempdir().unwrap();
        // This resolves `/var` on macOS and short names on Windows, and removes the `\\?\` prefix.
        let root_path = AbsolutePath::from_native(&root_directory.path().canonicalize().unwrap());
        let root_path = path::absolute(root_path).unwrap();
        let project = Self {
            _root_directory: root_directory,
            directory: root_path.join("project"),
            home_directory: root_path.join("home"),
            binary_path: env!("CARGO_BIN_EXE_hookify").into(),
            max_memory_mib: 256,
            variables: Vec::new(),
            rule_count: 0,
            sequence_number: AtomicUsize::default(),
        };
        project
            .with_file(".git/HEAD", "ref: refs/heads/main\n")
            .with_file("~/.claude/settings.json", "{}")
    }

    /// Adds the rule `.claude/hookify.rN.local.md` with [`MESSAGE`]. N counts from 1.
    pub fn with_rule(self, frontmatter: &str) -> Self {
        self.with_rule_and_message(frontmatter, MESSAGE)
    }

    /// Adds the rule `.claude/hookify.rN.local.md`. N counts from 1.
    pub fn with_rule_and_message(mut self, frontmatter: &str, message: &str) -> Self {
        self.rule_count += 1;
        let path = format!(".claude/hookify.r{}.local.md", self.rule_count);
        let frontmatter = frontmatter.trim_end();
        self.with_file(&path, format!("---\n{frontmatter}\n---\n\n{message}\n"))
    }

    /// The builder form of [`Project::write_file`].
    pub fn with_file(self, path: &str, content: impl AsRef<[u8]>) -> Self {
        self.write_file(path, content);
        self
    }

    /// Sets an environment variable of each child process, or removes it if `value` is `None`.
    pub fn with_env(mut self, name: &str, value: Option<&str>) -> Self {
        self.variables.push((name.into(), value.map(String::from)));
        self
    }

    /// Creates or replaces a file, and creates its parent directories.
    pub fn write_file(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.get_path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Appends `text` to the file at the absolute `path`, and creates it if necessary.
    pub fn append_text(&self, path: &Path, text: &str) -> &Self {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut file = File::options()
            .create(true)
            .append(true)
            .open(path)
            .unwrap();
        file.write_all(text.as_bytes()).unwrap();
        self
    }

    /// Returns the absolute form of `path`.
    pub fn get_path(&self, path: &str) -> PathBuf {
        match path.strip_prefix("~/") {
            Some(relative_path) => self.home_directory.join(relative_path),
            None => self.directory.join(path),
        }
    }

    /// Returns the absolute form of `path` with `/` separators, as a shell accepts it and as hookify
    /// prints it.
    pub fn get_path_text(&self, path: &str) -> String {
        let text = self.get_path(path).display().to_string();
        text.replace(path::MAIN_SEPARATOR, "/")
    }

    /// Returns the files in the home directory outside `~/.claude`: hookify's cache and state.
    pub fn list_state_files(&self) -> Vec<PathBuf> {
        let pattern = format!("{}/**/*", self.home_directory.display());
        let config_directory = self.get_path("~/.claude");
        let paths = glob::glob(&pattern).unwrap().flatten();
        paths
            .filter(|path| path.is_file() && !path.starts_with(&config_directory))
            .collect()
    }

    /// Returns a number that increases with each call.
    pub(super) fn allocate_sequence_number(&self) -> usize {
        self.sequence_number.fetch_add(1, Ordering::Relaxed)
    }

    /// Returns an identifier that is unique in this project.
    pub(super) fn generate_id(&self) -> String {
        format!("id{}", self.allocate_sequence_number())
    }
}
