//! An installed copy of the plugin, with a fake cargo that copies the test binary.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use serde_json::Value;

use crate::support::*;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The body of a fake cargo whose build succeeds. `$3` is the profile.
pub const SUCCESSFUL_BUILD: &str =
    r#"mkdir -p "$CARGO_TARGET_DIR/$3" && cp "$TEST_BINARY" "$CARGO_TARGET_DIR/$3/hookify""#;
pub const DATA_DIRECTORY: &str = "~/.claude/plugins/data/hookify-hookify";

const REQUIRED_PROGRAMS: &str = "sh cat cp cut date find grep head ln mkdir mv nice nohup readlink rm sleep tail touch tr uname";
const SOURCE_PATHS: &str = "bin hooks scripts Cargo.toml Cargo.lock .claude-plugin";

/// A plugin whose PATH has only [`REQUIRED_PROGRAMS`], in a project that blocks `rm -rf`.
pub struct Plugin {
    pub project: Project,
    pub root: PathBuf,
    /// The shell that runs the commands of hooks in shell form.
    pub shell: PathBuf,
}

impl Plugin {
    /// Returns a plugin without cargo and without a binary, which makes no optimized build.
    pub fn new() -> Self {
        let project = Project::new().with_rule("runs: rm -rf\naction: block");
        let script = format!(
            r#"mkdir ~/tools && for p in {REQUIRED_PROGRAMS}; do ln -s "$(command -v $p)" ~/tools; done"#
        );
        run_script(&project.home_directory, &script);
        let program_directory = project.get_path_text("~/tools");
        let data_directory = project.get_path_text(DATA_DIRECTORY);
        let binary_path = project.binary_path.display().to_string();
        let project = project
            .with_env("PATH", Some(&program_directory))
            .with_env("CLAUDE_PLUGIN_DATA", Some(&data_directory))
            .with_env("HOOKIFY_NO_OPTIMIZE", Some("1"))
            .with_env("TEST_BINARY", Some(&binary_path));
        let mut plugin = Self {
            project,
            root: PathBuf::new(),
            shell: "/bin/sh".into(),
        };
        plugin.install_version("~/my plugin", VERSION);
        plugin
    }

    /// Copies the sources to `directory` as `version`, and makes that the plugin's root. The files
    /// get old modification times, as in an archive.
    pub fn install_version(&mut self, directory: &str, version: &str) {
        self.root = self.project.get_path(directory);
        self.project
            .write_file(&format!("{directory}/src/main.rs"), "");
        let root = self.root.display();
        run_script(
            &self.project.home_directory,
            &format!("cd '{REPOSITORY}' && cp -R {SOURCE_PATHS} '{root}'"),
        );
        for path in ["hooks/hooks.json", ".claude-plugin/plugin.json"] {
            let path = self.root.join(path);
            fs::write(
                &path,
                fs::read_to_string(&path).unwrap().replace(VERSION, version),
            )
            .unwrap();
        }
        run_script(
            &self.project.home_directory,
            &format!("find '{root}' -exec touch -t 200001010000 {{}} +"),
        );
    }

    /// Installs a fake cargo that records each build and then runs `script`.
    pub fn install_cargo(&self, script: &str) -> &Self {
        let header = "#!/bin/sh\n[ $1 = build ] || { echo cargo 1.80.0; exit; }\necho \"$PWD $*\" >>~/builds";
        self.project
            .write_file("~/cargo.sh", format!("{header}\n{script}\n"));
        // A file that this process has open for writing, or a concurrent fork has, cannot be executed.
        run_script(
            &self.project.home_directory,
            "install ~/cargo.sh ~/tools/cargo",
        );
        self
    }

    /// Puts the test binary at `path` below the plugin's `libexec`.
    pub fn install_prebuilt_binary(&self, path: &str) {
        let path = self.root.join("libexec").join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        symlink(&self.project.binary_path, path).unwrap();
    }

    /// Returns the directory and the arguments of each build so far.
    pub fn list_builds(&self) -> Vec<String> {
        let log = fs::read_to_string(self.project.get_path("~/builds")).unwrap_or_default();
        log.lines().map(String::from).collect()
    }

    /// Returns each path in the plugin's directory with its modification time.
    pub fn list_files(&self) -> Vec<(PathBuf, SystemTime)> {
        let mut files = Vec::new();
        for path in glob::glob(&format!("{}/**/*", self.root.display()))
            .unwrap()
            .flatten()
        {
            let time = path.metadata().unwrap().modified().unwrap();
            files.push((path, time));
        }
        files
    }

    /// Returns the path that Claude Code starts without a shell.
    pub fn get_entry_path(&self) -> PathBuf {
        self.create_hook_command("PreToolUse").get_program().into()
    }

    /// Returns the command that Claude Code derives from `hooks.json` for `event_name`.
    pub fn create_hook_command(&self, event_name: &str) -> Command {
        let manifest = read_json(&self.root.join("hooks/hooks.json"));
        let hook = &manifest["hooks"][event_name][0]["hooks"][0];
        let program = hook["command"].as_str().unwrap();
        let Some(arguments) = hook["args"].as_array() else {
            return self.create_shell_command(program);
        };
        let program = program.replace(
            "${CLAUDE_PLUGIN_DATA}",
            &self.project.get_path_text(DATA_DIRECTORY),
        );
        let mut command = self.project.create_program_command(program);
        command.args(arguments.iter().filter_map(Value::as_str));
        command.env("CLAUDE_PLUGIN_ROOT", &self.root);
        command
    }

    /// Returns the command that runs `script` as a hook in shell form.
    pub fn create_shell_command(&self, script: &str) -> Command {
        let mut command = self.project.create_program_command(&self.shell);
        command
            .args(["-c", script])
            .env("CLAUDE_PLUGIN_ROOT", &self.root);
        command
    }

    /// Runs Claude Code's hook for `event`.
    #[track_caller]
    pub fn send_event(&self, event: impl Into<HookEvent>) -> HookResponse {
        let event = event.into();
        self.send_event_to(&mut self.create_hook_command(event.get_name()), &event)
    }

    /// Runs `command` with the payload of `event`.
    #[track_caller]
    pub fn send_event_to(&self, command: &mut Command, event: &HookEvent) -> HookResponse {
        let output = run_process(command, self.project.build_payload(event));
        HookResponse::parse(event.get_name(), &output)
    }

    /// Submits a prompt, which is the first event after `/reload-plugins`.
    #[track_caller]
    pub fn send_prompt(&self) -> HookResponse {
        self.send_event(create_prompt_event("Hello"))
    }

    /// Runs the launcher as the Bash tool does: by its path, and without the host's variables.
    pub fn run_cli(&self, argument: &str) -> CliOutput {
        let mut command = self
            .project
            .create_program_command(self.root.join("bin/hookify"));
        command
            .arg(argument)
            .env_remove("CLAUDE_PLUGIN_DATA")
            .env_remove("CLAUDE_PROJECT_DIR");
        run_process(&mut command, "").into()
    }
}

/// Parses the JSON file at `path`.
pub fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn run_script(home_directory: &Path, script: &str) {
    let mut command = Command::new("sh");
    let status = command
        .args(["-c", script])
        .env("HOME", home_directory)
        .status();
    assert!(status.unwrap().success(), "{script}");
}
