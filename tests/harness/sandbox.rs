//! A temporary home directory and project, and processes that see nothing else of the machine's user.

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{env, fs};

use tempfile::TempDir;

use super::model::ScriptedModel;

/// The root directory of hookify's own source.
pub const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");
const SCRIPT_HINT: &str = "run scripts/test-client.sh or scripts/test-hosts.sh";
/// The argument of `timeout` for each process, which covers a build from source.
const PROCESS_TIMEOUT: &str = "15m";

/// Returns the value of a variable that the test script sets.
pub fn get_required_variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("{name} is not set: {SCRIPT_HINT}"))
}

/// The machine of one user. A `path` parameter is relative to the project.
pub struct Sandbox {
    root_directory: TempDir,
    pub model: ScriptedModel,
    variables: Vec<(&'static str, String)>,
}

impl Sandbox {
    /// Creates the directories. It panics if the network has more than loopback.
    pub fn new() -> Self {
        let route_count = fs::read_to_string("/proc/net/route")
            .unwrap()
            .lines()
            .skip(1)
            .count();
        assert_eq!(route_count, 0, "the network has routes: {SCRIPT_HINT}");
        let mut sandbox = Self {
            root_directory: tempfile::tempdir().unwrap(),
            model: ScriptedModel::start(),
            variables: Vec::new(),
        };
        for name in ["home", "project", "tmp", "bin"] {
            fs::create_dir(sandbox.root_directory.path().join(name)).unwrap();
        }
        let clients = get_required_variable("HOOKIFY_TEST_CLIENTS");
        let (bin, system_path) = (
            sandbox.get_path_text("../bin"),
            get_required_variable("PATH"),
        );
        sandbox.set_variable(
            "PATH",
            format!("{bin}:{clients}/node_modules/.bin:{system_path}"),
        );
        sandbox.set_variable("HOME", sandbox.get_path_text("../home"));
        sandbox.set_variable("TMPDIR", sandbox.get_path_text("../tmp"));
        sandbox.run_checked(&["git", "init", "--quiet"]);
        sandbox.run_checked(&["ln", "-s", env!("CARGO_BIN_EXE_hookify"), "../bin/hookify"]);
        sandbox
    }

    pub fn set_variable(&mut self, name: &'static str, value: impl Into<String>) {
        self.variables.push((name, value.into()));
    }

    pub fn get_path(&self, path: &str) -> PathBuf {
        match path.strip_prefix("../") {
            Some(sibling_path) => self.root_directory.path().join(sibling_path),
            None => self.root_directory.path().join("project").join(path),
        }
    }

    pub fn get_path_text(&self, path: &str) -> String {
        self.get_path(path).display().to_string()
    }

    /// Creates or replaces a file, and creates its parent directories.
    pub fn write_file(&self, path: &str, text: impl ToString) {
        let path = self.get_path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text.to_string()).unwrap();
    }

    /// Copies the plugin's `entries` from the repository to `../plugin`.
    pub fn copy_to_plugin(&self, entries: &[&str]) {
        fs::create_dir_all(self.get_path("../plugin")).unwrap();
        for entry in entries {
            let source = Path::new(REPOSITORY).join(entry);
            self.run_checked(&["cp", "-R", source.to_str().unwrap(), "../plugin"]);
        }
    }

    /// Returns a command that runs `words` in the project, with only the sandbox's variables.
    pub fn create_command(&self, words: &[&str]) -> Command {
        let mut command = Command::new("timeout");
        command
            .arg(PROCESS_TIMEOUT)
            .args(words)
            .current_dir(self.get_path(""))
            .env_clear()
            .envs(self.variables.iter().cloned())
            .stdin(Stdio::null());
        command
    }

    /// Runs `words`, and returns its standard output and standard error.
    pub fn run_command(&self, words: &[&str]) -> String {
        join_streams(&self.create_command(words).output().unwrap())
    }

    /// Like [`Self::run_command`], but asserts exit code 0.
    #[track_caller]
    pub fn run_checked(&self, words: &[&str]) -> String {
        let output = self.create_command(words).output().unwrap();
        let text = join_streams(&output);
        assert!(output.status.success(), "{words:?} failed: {text}");
        text
    }
}

fn join_streams(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into()
}
