//! Installs the plugin in a new user's client, submits prompts, and builds the model's replies.

use std::fs;

use serde_json::{Value, json};

use crate::harness::model::SUBAGENT_PROMPT;
use crate::harness::protocols::Reply;
use crate::harness::sandbox::{Sandbox, get_required_variable};

/// The tools that need no approval by default, so that only a hook can stop them.
const ALLOWED_TOOLS: &str = "--allowedTools=Bash,Write,Agent,Workflow";

/// Claude Code in a git project. The PATH has neither cargo nor hookify, and the path of the home
/// directory contains a space.
pub struct Client {
    pub sandbox: Sandbox,
}

impl Client {
    /// Returns a client without the plugin.
    pub fn new() -> Self {
        let mut sandbox = Sandbox::new();
        fs::create_dir(sandbox.get_path("../user home")).unwrap();
        sandbox.set_variable("HOME", sandbox.get_path_text("../user home"));
        let tools_directory = sandbox.get_path_text("../tools");
        sandbox.set_variable("PATH", format!("{tools_directory}:/usr/bin:/bin"));
        sandbox.set_variable("ANTHROPIC_BASE_URL", sandbox.model.url.clone());
        sandbox.set_variable("ANTHROPIC_API_KEY", "unused");
        sandbox.set_variable("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
        sandbox.set_variable("DISABLE_AUTOUPDATER", "1");
        let client = Self { sandbox };
        client.run_script("! command -v cargo && ! command -v hookify");
        client.run_script("git config --global user.name Test");
        client.run_script("git config --global user.email test@example.com");
        client.run_script("git commit --quiet --allow-empty --message initial");
        client
    }

    /// Returns a client that has installed the unpacked prebuilt plugin.
    pub fn with_plugin() -> Self {
        let client = Self::new();
        client.install_from_marketplace(&get_plugin_directory());
        client
    }

    /// Installs the plugin from `branch` of the repository `../origin`.
    pub fn install_from_git(&self, branch: &str) {
        // The client accepts a `file:` URL only inside a marketplace.
        let url = format!("file://{}", self.sandbox.get_path_text("../origin"));
        let source = json!({"source": "url", "url": url, "ref": branch});
        let plugins = json!([{"name": "hookify", "source": source}]);
        self.sandbox.write_file(
            "../marketplace/.claude-plugin/marketplace.json",
            json!({"name": "hookify", "owner": {"name": "Test"}, "plugins": plugins}),
        );
        self.install_from_marketplace(&self.sandbox.get_path_text("../marketplace"));
    }

    fn install_from_marketplace(&self, directory: &str) {
        self.run_claude(&["plugin", "marketplace", "add", directory]);
        self.run_claude(&["plugin", "install", "hookify@hookify"]);
    }

    /// Runs the client, asserts exit code 0, and returns its output.
    #[track_caller]
    pub fn run_claude(&self, arguments: &[&str]) -> String {
        let program = get_required_variable("HOOKIFY_TEST_CLIENTS") + "/node_modules/.bin/claude";
        self.sandbox
            .run_checked(&[&[&*program], arguments].concat())
    }

    /// Runs the prebuilt plugin's launcher, asserts exit code 0, and returns its output.
    #[track_caller]
    pub fn run_hookify(&self, arguments: &[&str]) -> String {
        let program = get_plugin_directory() + "/bin/hookify";
        self.sandbox
            .run_checked(&[&[&*program], arguments].concat())
    }

    /// Runs `script` in the project, asserts exit code 0, and returns its output.
    #[track_caller]
    pub fn run_script(&self, script: &str) -> String {
        self.sandbox.run_checked(&["sh", "-c", script])
    }

    /// Puts the shell script `script` on the PATH as `name`.
    pub fn install_program(&self, name: &str, script: &str) {
        let path = format!("../tools/{name}");
        self.sandbox
            .write_file(&path, format!("#!/bin/sh\n{script}\n"));
        self.sandbox.run_checked(&["chmod", "+x", &path]);
    }

    pub fn write_rule(&self, name: &str, frontmatter: &str, message: &str) {
        self.sandbox.write_file(
            &format!(".claude/hookify.{name}.local.md"),
            format!("---\n{frontmatter}\n---\n{message}\n"),
        );
    }

    pub fn has_file(&self, path: &str) -> bool {
        self.sandbox.get_path(path).exists()
    }

    /// Returns a call that writes `content` to `path`, which is relative to the project.
    pub fn create_write_call(&self, path: &str, content: &str) -> Reply {
        let path = self.sandbox.get_path(path);
        Reply::Call("Write", json!({"file_path": path, "content": content}))
    }

    /// Runs a new headless session.
    pub fn submit_prompt(&self, prompt: &str, replies: &[Reply]) -> Turn {
        self.submit_prompt_with_options(prompt, &[ALLOWED_TOOLS], replies)
    }

    /// Like [`Self::submit_prompt`], with more command-line `options`.
    pub fn submit_prompt_with_extra_options(
        &self,
        prompt: &str,
        options: &[&str],
        replies: &[Reply],
    ) -> Turn {
        self.submit_prompt_with_options(prompt, &[&[ALLOWED_TOOLS], options].concat(), replies)
    }

    /// Like [`Self::submit_prompt`], but only `options` allow tools.
    pub fn submit_prompt_with_options(
        &self,
        prompt: &str,
        options: &[&str],
        replies: &[Reply],
    ) -> Turn {
        self.sandbox.model.set_replies(replies.iter().cloned());
        let common_options = [
            "--permission-mode=default",
            "--verbose",
            "--output-format=stream-json",
            "--print",
        ];
        let output = self.run_claude(&[options, &common_options, &[prompt]].concat());
        let mut events = Vec::new();
        for line in output.lines() {
            let event = serde_json::from_str(line).unwrap_or_else(|_| Value::from(line));
            if !event["subtype"].to_string().contains("hook_") {
                events.push(event);
            }
        }
        Turn {
            requests: self.sandbox.model.take_requests(),
            events,
        }
    }
}

/// Returns the directory that `scripts/package.sh` assembles.
pub fn get_plugin_directory() -> String {
    get_required_variable("HOOKIFY_TEST_DIST") + "/hookify"
}

pub fn create_bash_call(command: &str) -> Reply {
    Reply::Call("Bash", json!({"command": command}))
}

/// Returns a call of a subagent, which gets the model's subagent replies.
pub fn create_agent_call(is_background: bool) -> Reply {
    Reply::Call(
        "Agent",
        json!({"description": "Task", "prompt": SUBAGENT_PROMPT, "run_in_background": is_background}),
    )
}

/// The result of one prompt.
pub struct Turn {
    /// The body of each request of the main agent.
    pub requests: Vec<String>,
    /// The client's output, without its echo of the hooks' raw streams.
    pub events: Vec<Value>,
}

impl Turn {
    pub fn get_output(&self) -> String {
        self.events
            .iter()
            .map(|event| format!("{event}\n"))
            .collect()
    }

    /// Asserts that the model first received `text` after `reply_count` replies.
    #[track_caller]
    pub fn assert_model_receives(&self, text: &str, reply_count: usize) -> &Self {
        let (actual, output) = (find_request(&self.requests, text), self.get_output());
        assert_eq!(actual, Some(reply_count), "`{text}` in\n{output}");
        self
    }

    #[track_caller]
    pub fn assert_model_never_receives(&self, text: &str) -> &Self {
        let (actual, output) = (find_request(&self.requests, text), self.get_output());
        assert_eq!(actual, None, "`{text}` in\n{output}");
        self
    }

    #[track_caller]
    pub fn assert_request_count(&self, expected_count: usize) -> &Self {
        assert_eq!(self.requests.len(), expected_count, "{}", self.get_output());
        self
    }

    #[track_caller]
    pub fn assert_output_contains(&self, text: &str) -> &Self {
        let output = self.get_output();
        assert!(output.contains(text), "`{text}` is not in\n{output}");
        self
    }

    #[track_caller]
    pub fn assert_output_omits(&self, text: &str) -> &Self {
        let output = self.get_output();
        assert!(!output.contains(text), "`{text}` is in\n{output}");
        self
    }
}

/// Returns the index of the first of `requests` that contains `text`.
pub fn find_request(requests: &[String], text: &str) -> Option<usize> {
    requests.iter().position(|request| request.contains(text))
}
