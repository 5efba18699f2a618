//! Starts the binary in an isolated environment, with limits on memory and time.

use std::io::Write;
use std::path::{MAIN_SEPARATOR_STR, Path};
use std::process::{Command, Output, Stdio};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use super::event::{HookEvent, create_session_start_event};
use super::project::Project;
use super::response::{CliOutput, HookResponse, Outcome};

/// The only variables that a child process inherits from the test process.
const INHERITED_VARIABLES: [&str; 2] = ["PATH", "SystemRoot"];
/// The time after which a rule file is old enough to be cached.
const CACHE_SETTLE_TIME: Duration = Duration::from_millis(30);

/// Runs `command` to completion with `stdin` as its standard input.
pub fn run_process(command: &mut Command, stdin: impl AsRef<[u8]>) -> Output {
    let mut child = command.spawn().unwrap();
    // The process may exit without reading all of its input.
    let _ = child.stdin.take().unwrap().write_all(stdin.as_ref());
    child.wait_with_output().unwrap()
}

impl Project {
    /// Returns a command that starts `program` in the project, with piped standard streams and an
    /// environment whose user directories are all in the test's home directory.
    pub fn create_program_command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear();
        for name in INHERITED_VARIABLES {
            if let Some(value) = std::env::var_os(name) {
                command.env(name, value);
            }
        }
        let application_data = self.home_directory.join("AppData");
        command
            .env("HOME", &self.home_directory)
            .env("USERPROFILE", &self.home_directory)
            .env("LOCALAPPDATA", application_data.join("Local"))
            .env("APPDATA", application_data.join("Roaming"))
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("CLAUDE_PROJECT_DIR", &self.directory);
        for (name, value) in &self.variables {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command
            .current_dir(&self.directory)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        #[cfg(unix)]
        limit_resources(&mut command, self.max_memory_mib << 20);
        command
    }

    /// Returns a command that starts hookify with `arguments`.
    pub fn create_command(&self, arguments: &[&str]) -> Command {
        let mut command = self.create_program_command(&self.binary_path);
        command.args(arguments);
        command
    }

    /// Runs a subcommand as a user does: in the project, without `CLAUDE_PROJECT_DIR`.
    pub fn run_cli(&self, arguments: &[&str]) -> CliOutput {
        self.run_cli_with_stdin(arguments, "")
    }

    /// [`Project::run_cli`] with `stdin` as standard input.
    pub fn run_cli_with_stdin(&self, arguments: &[&str], stdin: impl AsRef<[u8]>) -> CliOutput {
        let mut command = self.create_command(arguments);
        run_process(command.env_remove("CLAUDE_PROJECT_DIR"), stdin).into()
    }

    /// Returns the whole payload of `event`. Its own members override the session's defaults.
    pub fn build_payload(&self, event: &HookEvent) -> String {
        let mut payload = json!({
            "session_id": "session",
            "prompt_id": "turn",
            "cwd": self.directory,
            "transcript_path": self.get_transcript_path(),
            "permission_mode": "default",
        });
        for (key, value) in self.resolve_file_path(event).as_object().unwrap() {
            payload[key] = value.clone();
        }
        payload.to_string()
    }

    /// Returns the JSON of `event`, with an absolute `tool_input.file_path` in native form.
    pub(super) fn resolve_file_path(&self, event: &HookEvent) -> Value {
        let mut json = event.0.clone();
        if let Some(Value::String(path)) = json.pointer_mut("/tool_input/file_path")
            && !path.contains(':')
        {
            *path = self.get_path_text(path).replace('/', MAIN_SEPARATOR_STR);
        }
        json
    }

    /// Runs the hook on `event`, in the project's default session.
    #[track_caller]
    pub fn send_event(&self, event: impl Into<HookEvent>) -> HookResponse {
        let event = event.into();
        let mut command = self.create_command(&[event.get_name()]);
        let output = run_process(&mut command, self.build_payload(&event));
        HookResponse::parse(event.get_name(), &output)
    }

    /// Waits until the rule files are old enough to be cached, and populates the cache.
    pub fn with_warm_cache(self) -> Self {
        thread::sleep(CACHE_SETTLE_TIME);
        self.send_event("true");
        self
    }

    /// Asserts the outcome of each event, with and without the cache, each time in a new session.
    #[track_caller]
    pub fn assert_outcome<E: Into<HookEvent>>(
        &self,
        expected_outcome: Outcome,
        events: impl IntoIterator<Item = E>,
    ) -> &Self {
        thread::sleep(CACHE_SETTLE_TIME);
        self.send_event(create_session_start_event());
        for event in events {
            let event: HookEvent = event.into();
            for no_cache in ["0", "1"] {
                let event = event.clone().with_field("session_id", self.generate_id());
                let mut command = self.create_command(&[event.get_name()]);
                command.env("HOOKIFY_NO_CACHE", no_cache);
                let output = run_process(&mut command, self.build_payload(&event));
                let response = HookResponse::parse(event.get_name(), &output);
                assert_eq!(
                    response.outcome,
                    expected_outcome,
                    "event: {:.600}\nHOOKIFY_NO_CACHE: {no_cache}\nresponse: {}",
                    event.0.to_string(),
                    response.json
                );
            }
        }
        self
    }
}

/// Limits the child's data segment to `max_memory_size` bytes, and its run time to 60 seconds.
#[cfg(unix)]
fn limit_resources(command: &mut Command, max_memory_size: u64) {
    use std::os::unix::process::CommandExt;

    let limit = libc::rlimit {
        rlim_cur: max_memory_size,
        rlim_max: max_memory_size,
    };
    // SAFETY: `setrlimit` and `alarm` are safe to call between `fork` and `exec`.
    unsafe {
        command.pre_exec(move || {
            libc::setrlimit(libc::RLIMIT_DATA, &limit);
            libc::alarm(60);
            Ok(())
        });
    }
}
