//! The programs that are timed, and the home and project directories that they run in.

use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::inputs::CALL_ID;
use crate::timing::Job;

const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");
const FLOOR_FLAGS: &str =
    "-O -Cstrip=symbols -Clto=fat -Ctarget-feature=+crt-static -Crelocation-model=static";
/// The cache does not trust a rule file that is younger than this.
const CACHE_SETTLE_TIME: Duration = Duration::from_millis(50);

/// The directory of one benchmark run, with the floor and the installed plugin.
pub struct Bench {
    root: PathBuf,
    hooks: Value,
    path_count: Cell<usize>,
}

/// A home directory and a git project.
pub struct Fixture<'a> {
    bench: &'a Bench,
    /// The project's directory.
    pub project: PathBuf,
    /// The environment of its jobs.
    pub environment: Vec<(String, String)>,
    /// The transcript that its payloads name.
    pub transcript_path: PathBuf,
}

impl Bench {
    /// Builds the floor, and hookify unless `binary` is given, and installs the plugin as its first session does.
    pub fn new(root: &Path, binary: Option<&Path>) -> Result<Self> {
        let binary = binary.map_or_else(build_release_binary, Ok)?;
        fs::create_dir_all(root)?;
        let hooks = fs::read(Path::new(REPOSITORY).join("hooks/hooks.json"))?;
        let bench = Self {
            root: root.canonicalize()?,
            hooks: serde_json::from_slice(&hooks)?,
            path_count: Cell::new(0),
        };
        for path in [
            "bin/hookify",
            "scripts/first-run.sh",
            ".claude-plugin/plugin.json",
        ] {
            copy_file(
                &Path::new(REPOSITORY).join(path),
                &root.join("plugin").join(path),
            )?;
        }
        copy_file(binary, &root.join("plugin/libexec/hookify"))?;
        let fixture = bench.create_fixture(&[])?;
        fixture
            .create_hook_job("SessionStart", json!({"source": "startup"}))?
            .capture_output()?;
        fs::write(root.join("floor.rs"), "fn main() {}")?;
        let mut rustc = Command::new("rustc");
        rustc
            .args(FLOOR_FLAGS.split(' '))
            .args(["floor.rs", "-o", "built"])
            .current_dir(root);
        ensure!(rustc.status()?.success(), "rustc failed");
        bench.install_program(&root.join("built"), "floor")?;
        Ok(bench)
    }

    /// Copies a program into the run's directory, and returns the copy's path. How a file was
    /// written decides its layout in the page cache, so every timed program is a copy.
    pub fn install_program(&self, path: &Path, name: &str) -> Result<String> {
        copy_file(path, &self.root.join(name))?;
        Ok(self.root.join(name).display().to_string())
    }

    /// Returns the program and the arguments that the host starts for `event`, from `hooks.json`.
    fn get_hook_arguments(&self, event: &str) -> Result<Vec<String>> {
        let hook = &self.hooks["hooks"][event][0]["hooks"][0];
        let command = hook["command"]
            .as_str()
            .context("hooks.json has no command for the event")?;
        let Some(arguments) = hook["args"].as_array() else {
            return Ok(["/bin/sh", "-c", command].map(String::from).into());
        };
        let data_directory = self.root.join("data").display().to_string();
        let words = [command]
            .into_iter()
            .chain(arguments.iter().filter_map(Value::as_str));
        Ok(words
            .map(|word| word.replace("${CLAUDE_PLUGIN_DATA}", &data_directory))
            .collect())
    }

    fn get_binary_path(&self) -> Result<String> {
        Ok(self.get_hook_arguments("PreToolUse")?.swap_remove(0))
    }

    /// Returns the job of the empty program.
    pub fn get_floor_job(&self) -> Job {
        let arguments = vec![self.root.join("floor").display().to_string()];
        Job {
            arguments,
            environment: Vec::new(),
            directory: self.root.clone(),
            stdin: None,
        }
    }

    fn allocate_path(&self, prefix: &str) -> PathBuf {
        self.path_count.update(|count| count + 1);
        self.root
            .join(format!("{prefix}-{}", self.path_count.get()))
    }

    /// Returns a new project that has the rule files `rules`.
    pub fn create_fixture(&self, rules: &[String]) -> Result<Fixture<'_>> {
        let root = self.allocate_path("fixture");
        let (home, project) = (root.join("home"), root.join("project"));
        for directory in [
            home.join(".claude"),
            project.join(".claude"),
            project.join("src"),
            project.join("web"),
        ] {
            fs::create_dir_all(directory)?;
        }
        let environment = [
            ("HOME", home),
            ("PATH", std::env::var_os("PATH").unwrap_or_default().into()),
            ("CLAUDE_PROJECT_DIR", project.clone()),
            ("CLAUDE_PLUGIN_ROOT", self.root.join("plugin")),
            ("CLAUDE_PLUGIN_DATA", self.root.join("data")),
        ];
        let environment = environment
            .map(|(name, path)| (name.into(), path.display().to_string()))
            .into();
        let fixture = Fixture {
            bench: self,
            project,
            environment,
            transcript_path: root.join("transcript.jsonl"),
        };
        fixture.run_git(&["init", "--quiet", "--initial-branch=topic"])?;
        for (index, rule) in rules.iter().enumerate() {
            fixture.write_file(&format!(".claude/hookify.rule-{index}.local.md"), rule)?;
        }
        std::thread::sleep(CACHE_SETTLE_TIME);
        Ok(fixture)
    }

    /// Returns a new project that has the library's rules of `pack`, or all of them.
    pub fn create_library_fixture(&self, pack: Option<&str>) -> Result<Fixture<'_>> {
        let rules = hookify::compiler::library::LIBRARY
            .iter()
            .filter(|rule| pack.is_none_or(|pack| rule.pack == pack));
        self.create_fixture(&rules.map(|rule| rule.text.into()).collect::<Vec<_>>())
    }
}

impl Fixture<'_> {
    /// Writes a file of the project, and creates its directory.
    pub fn write_file(&self, path: &str, text: &str) -> Result<()> {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap_or(&path))?;
        Ok(fs::write(path, text)?)
    }

    /// Runs git in the project.
    pub fn run_git(&self, arguments: &[&str]) -> Result<()> {
        let identity = [
            "git",
            "-c",
            "user.name=Benchmark",
            "-c",
            "user.email=benchmark@example.com",
            "-c",
            "gc.auto=0",
        ];
        self.create_job(&[&identity, arguments].concat())
            .capture_output()?;
        Ok(())
    }

    /// Returns a job that runs `arguments` in the project.
    pub fn create_job(&self, arguments: &[impl ToString]) -> Job {
        Job {
            arguments: arguments.iter().map(ToString::to_string).collect(),
            environment: self.environment.clone(),
            directory: self.project.clone(),
            stdin: None,
        }
    }

    /// Returns a job that runs a subcommand.
    pub fn create_cli_job(&self, arguments: &[&str]) -> Result<Job> {
        Ok(self.create_job(&[&[self.bench.get_binary_path()?.as_str()], arguments].concat()))
    }

    /// Returns a job that sends `payload` to the command that `hooks.json` has for `event`.
    pub fn create_hook_job(&self, event: &str, mut payload: Value) -> Result<Job> {
        let common = json!({
            "session_id": "5d0c1f6e-83a1-4d0b-9a55-0f2f4f6f7a11",
            "prompt_id": "b7e4c2aa-61d2-4f0e-8c33-9d1e5a7b3c22",
            "transcript_path": self.transcript_path,
            "cwd": self.project,
            "permission_mode": "default",
            "hook_event_name": event,
            "tool_use_id": CALL_ID,
        });
        for (key, value) in common.as_object().into_iter().flatten() {
            if payload.get(key).is_none() {
                payload[key] = value.clone();
            }
        }
        let path = self.bench.allocate_path("payload");
        fs::write(&path, payload.to_string())?;
        Ok(Job {
            stdin: Some(path),
            ..self.create_job(&self.bench.get_hook_arguments(event)?)
        })
    }

    /// Returns a job for a Bash call that has not run. `{project}` in `command` is the project.
    pub fn create_bash_job(&self, command: &str) -> Result<Job> {
        let command = command.replace("{project}", &self.project.display().to_string());
        let input = json!({"command": command, "description": "Run it"});
        self.create_hook_job(
            "PreToolUse",
            json!({"tool_name": "Bash", "tool_input": input}),
        )
    }
}

/// The binary that cargo builds for a benchmark has the features of the test libraries, so this
/// replaces it with the one that users run.
fn build_release_binary<'a>() -> Result<&'a Path> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args(["build", "--quiet", "--release", "--locked"])
        .current_dir(REPOSITORY);
    ensure!(cargo.status()?.success(), "cargo failed");
    Ok(Path::new(env!("CARGO_BIN_EXE_hookify")))
}

/// Returns the path of the program `name` on the PATH.
pub fn find_program(name: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH")?;
    std::env::split_paths(&path).find_map(|directory| directory.join(name).canonicalize().ok())
}

fn copy_file(source: &Path, target: &Path) -> Result<()> {
    fs::create_dir_all(target.parent().unwrap_or(target))?;
    fs::copy(source, target)?;
    Ok(())
}
