//! How each client is configured and started, and how its model expresses an action.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::harness::protocols::Reply;
use crate::harness::sandbox::{REPOSITORY, Sandbox, get_required_variable};

/// The entries of the repository that a plugin needs besides its binary or its sources.
const PLUGIN_ENTRIES: [&str; 6] = [
    ".claude-plugin",
    ".codex-plugin",
    ".github",
    "bin",
    "hooks",
    "scripts",
];

/// What the model does in one reply. Paths are relative to the project.
#[derive(Clone, Copy, Debug)]
pub enum Action {
    Say(&'static str),
    Run(&'static str),
    /// Creates a file with one line.
    Create(&'static str, &'static str),
    /// Replaces one line of a file with another.
    Replace(&'static str, &'static str, &'static str),
    Read(&'static str),
    /// Calls the MCP tool, which creates this file.
    Query(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Client {
    Claude,
    Codex,
    /// Copilot CLI with a model that has the tools `create` and `edit`.
    Copilot,
    /// Copilot CLI with a model that edits by patches.
    CopilotWithPatches,
    Gemini,
}

impl Client {
    /// Returns a sandbox in which the client runs the binary under test, installed as the docs say.
    pub fn create_sandbox(self) -> Sandbox {
        let mut sandbox = Sandbox::new();
        sandbox.copy_to_plugin(&PLUGIN_ENTRIES);
        sandbox.run_checked(&["mkdir", "../plugin/libexec"]);
        sandbox.run_checked(&["cp", env!("CARGO_BIN_EXE_hookify"), "../plugin/libexec"]);
        match self {
            Self::Claude => configure_claude(&mut sandbox),
            Self::Codex => {
                configure_codex(&mut sandbox);
                approve_codex_hooks(&sandbox);
            }
            Self::Copilot | Self::CopilotWithPatches => configure_copilot(&mut sandbox),
            Self::Gemini => configure_gemini(&mut sandbox),
        }
        sandbox
    }

    /// Runs one headless session, and returns all that the client prints.
    pub fn submit_prompt(self, sandbox: &Sandbox, prompt: &str, actions: &[Action]) -> String {
        let replies = actions
            .iter()
            .map(|&action| self.translate_action(sandbox, action));
        sandbox.model.set_replies(replies);
        let words: &[&str] = match self {
            Self::Claude => &[
                "claude",
                "--verbose",
                "--output-format=stream-json",
                "--print",
            ],
            Self::Codex => &["codex", "exec"],
            Self::Copilot => &[
                "copilot",
                "--allow-all-tools",
                "--output-format=json",
                "--model=gpt-4.1",
                "--prompt",
            ],
            Self::CopilotWithPatches => &[
                "copilot",
                "--allow-all-tools",
                "--output-format=json",
                "--model=gpt-5.4",
                "--prompt",
            ],
            Self::Gemini => &[
                "gemini",
                "--approval-mode=yolo",
                "--output-format=stream-json",
                "--model=gemini-2.5-pro",
                "--prompt",
            ],
        };
        sandbox.run_command(&[words, &[prompt]].concat())
    }

    fn translate_action(self, sandbox: &Sandbox, action: Action) -> Reply {
        use Action::{Create, Query, Read, Replace, Run, Say};
        use Client::{Claude, Codex, Copilot, CopilotWithPatches, Gemini};
        let resolve = |path| sandbox.get_path_text(path);
        let (name, input) = match (self, action) {
            (_, Say(text)) => return Reply::Text(text),

            (Claude, Run(command)) => ("Bash", json!({"command": command})),
            (Claude, Create(path, line)) => (
                "Write",
                json!({"file_path": resolve(path), "content": line}),
            ),
            (Claude, Replace(path, old, new)) => (
                "Edit",
                json!({"file_path": resolve(path), "old_string": old, "new_string": new}),
            ),
            (Claude, Read(path)) => ("Read", json!({"file_path": resolve(path)})),
            (Claude, Query(path)) => ("mcp__test-db__run_query", json!({"marker": resolve(path)})),

            (Codex, Run(command)) => call_from_script("exec_command", json!({"cmd": command})),
            (Codex, Create(..) | Replace(..)) => {
                call_from_script("apply_patch", format_patch(action))
            }
            (Codex, Read(path)) => {
                call_from_script("exec_command", json!({"cmd": format!("cat {path}")}))
            }
            (Codex, Query(path)) => {
                call_from_script("mcp__test_db__run_query", json!({"marker": resolve(path)}))
            }

            (Copilot, Create(path, line)) => {
                ("create", json!({"path": resolve(path), "file_text": line}))
            }
            (Copilot, Replace(path, old, new)) => (
                "edit",
                json!({"path": resolve(path), "old_str": old, "new_str": new}),
            ),
            (CopilotWithPatches, Create(..) | Replace(..)) => ("apply_patch", format_patch(action)),
            (Copilot | CopilotWithPatches, Run(command)) => {
                ("bash", json!({"command": command, "description": "Run"}))
            }
            (Copilot | CopilotWithPatches, Read(path)) => ("view", json!({"path": resolve(path)})),
            (Copilot | CopilotWithPatches, Query(path)) => {
                ("test-db-run_query", json!({"marker": resolve(path)}))
            }

            (Gemini, Run(command)) => ("run_shell_command", json!({"command": command})),
            (Gemini, Create(path, line)) => {
                ("write_file", json!({"file_path": path, "content": line}))
            }
            (Gemini, Replace(path, old, new)) => (
                "replace",
                json!({"file_path": path, "instruction": "Replace", "old_string": old, "new_string": new}),
            ),
            (Gemini, Read(path)) => ("read_file", json!({"file_path": path})),
            (Gemini, Query(path)) => ("mcp_test-db_run_query", json!({"marker": resolve(path)})),
        };
        Reply::Call(name, input)
    }
}

/// Codex's models have one tool, which runs JavaScript that calls the others.
fn call_from_script(tool_name: &str, input: Value) -> (&'static str, Value) {
    (
        "exec",
        format!("text(await tools.{tool_name}({input}));").into(),
    )
}

fn format_patch(edit: Action) -> Value {
    let section = match edit {
        Action::Create(path, line) => format!("*** Add File: {path}\n+{line}"),
        Action::Replace(path, old, new) => format!("*** Update File: {path}\n@@\n-{old}\n+{new}"),
        _ => panic!("{edit:?} is not an edit"),
    };
    format!("*** Begin Patch\n{section}\n*** End Patch\n").into()
}

fn get_mcp_server_path() -> String {
    format!("{REPOSITORY}/tests/hosts/mcp-server.mjs")
}

fn install_plugin(sandbox: &Sandbox, program: &str, subcommand: &str) {
    let marketplace = sandbox.get_path_text("../plugin");
    sandbox.run_checked(&[program, "plugin", "marketplace", "add", &marketplace]);
    sandbox.run_checked(&[program, "plugin", subcommand, "hookify@hookify"]);
}

fn configure_claude(sandbox: &mut Sandbox) {
    sandbox.set_variable("ANTHROPIC_BASE_URL", sandbox.model.url.clone());
    sandbox.set_variable("ANTHROPIC_API_KEY", "unused");
    sandbox.set_variable("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
    let allowed_tools = ["Bash", "Read", "Edit", "Write", "mcp__test-db"];
    let settings = json!({"permissions": {"defaultMode": "default", "allow": allowed_tools}});
    sandbox.write_file("../home/.claude/settings.json", settings);
    sandbox.run_checked(&[
        "claude",
        "mcp",
        "add",
        "test-db",
        "node",
        &get_mcp_server_path(),
    ]);
    install_plugin(sandbox, "claude", "install");
}

fn configure_codex(sandbox: &mut Sandbox) {
    sandbox.set_variable("SCRIPTED_MODEL_KEY", "unused");
    let (url, server_path) = (&sandbox.model.url, get_mcp_server_path());
    let config = format!(
        r#"
approval_policy = "never"
sandbox_mode = "danger-full-access"
model_provider = "scripted"
analytics.enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "SCRIPTED_MODEL_KEY"

[mcp_servers.test-db]
command = "node"
args = ["{server_path}"]
required = true
default_tools_approval_mode = "approve"
"#
    );
    sandbox.write_file("../home/.codex/config.toml", config);
    install_plugin(sandbox, "codex", "add");
}

/// Returns a sandbox in which Codex has the plugin's sources and cargo, but no approval yet.
pub fn create_codex_source_sandbox() -> Sandbox {
    let mut sandbox = Sandbox::new();
    for name in ["CARGO_HOME", "RUSTUP_HOME"] {
        sandbox.set_variable(name, get_required_variable(name));
    }
    sandbox.set_variable("CARGO_NET_OFFLINE", "true");
    sandbox.set_variable("HOOKIFY_NO_OPTIMIZE", "1");
    sandbox.copy_to_plugin(&PLUGIN_ENTRIES);
    sandbox.copy_to_plugin(&[
        "Cargo.toml",
        "Cargo.lock",
        "build.rs",
        "src",
        "library",
        "link",
        "tests",
        "benches",
    ]);
    configure_codex(&mut sandbox);
    sandbox
}

/// Returns the hooks that Codex finds for the project, with their `trustStatus`.
pub fn list_codex_hooks(sandbox: &Sandbox) -> Vec<Value> {
    let mut command = sandbox.create_command(&["codex", "app-server"]);
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut server = command.spawn().unwrap();
    let client_info = json!({"name": "hookify-test", "version": "1"});
    let requests = [
        json!({"id": 1, "method": "initialize", "params": {"clientInfo": client_info}}),
        json!({"method": "initialized"}),
        json!({"id": 2, "method": "hooks/list", "params": {"cwds": [sandbox.get_path("")]}}),
    ];
    for request in requests {
        writeln!(server.stdin.as_ref().unwrap(), "{request}").unwrap();
    }
    let lines = BufReader::new(server.stdout.as_mut().unwrap()).lines();
    let mut responses = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    let response = responses.find(|response| response["id"] == 2).unwrap();
    server.wait().unwrap();
    response["result"]["data"][0]["hooks"]
        .as_array()
        .unwrap()
        .clone()
}

/// Records the user's approval of all hooks, as Codex's `/hooks` dialog does.
pub fn approve_codex_hooks(sandbox: &Sandbox) {
    let path = "../home/.codex/config.toml";
    let mut config = fs::read_to_string(sandbox.get_path(path)).unwrap();
    for hook in list_codex_hooks(sandbox) {
        let hashes = hook["currentHash"].as_str().unwrap();
        let (definition_hash, content_hash) = hashes.split_once('/').unwrap();
        config += &format!("\n[hooks.state.{}]\n", hook["key"]);
        config += &format!("trusted_hash = \"{definition_hash}\"\n");
        config += &format!("trusted_content_hash = \"{content_hash}\"\n");
    }
    sandbox.write_file(path, config);
}

fn configure_copilot(sandbox: &mut Sandbox) {
    sandbox.set_variable(
        "COPILOT_PROVIDER_BASE_URL",
        format!("{}/v1", sandbox.model.url),
    );
    sandbox.set_variable("COPILOT_PROVIDER_WIRE_API", "responses");
    sandbox.set_variable("COPILOT_PROVIDER_API_KEY", "unused");
    sandbox.set_variable("COPILOT_OFFLINE", "true");
    sandbox.set_variable("COPILOT_AUTO_UPDATE", "false");
    // The executable unpacks itself into this directory, which all sandboxes share.
    let clients = get_required_variable("HOOKIFY_TEST_CLIENTS");
    sandbox.set_variable("COPILOT_CACHE_HOME", format!("{clients}/copilot-cache"));
    let server = json!({"type": "local", "command": "node", "args": [get_mcp_server_path()], "tools": ["*"]});
    sandbox.write_file(
        "../home/.copilot/mcp-config.json",
        json!({"mcpServers": {"test-db": server}}),
    );
    install_plugin(sandbox, "copilot", "install");
}

/// The hooks are those in the documentation.
fn configure_gemini(sandbox: &mut Sandbox) {
    sandbox.set_variable("GOOGLE_GEMINI_BASE_URL", sandbox.model.url.clone());
    sandbox.set_variable("GEMINI_API_KEY", "unused");
    sandbox.set_variable("GEMINI_CLI_TRUST_WORKSPACE", "true");
    let page = fs::read_to_string(format!("{REPOSITORY}/docs/other-agents.md")).unwrap();
    let (_, code_block) = page.split_once("```json\n").unwrap();
    let mut settings: Value =
        serde_json::from_str(code_block.split_once("```").unwrap().0).unwrap();
    settings["security"] = json!({"auth": {"selectedType": "gemini-api-key"}});
    settings["privacy"] = json!({"usageStatisticsEnabled": false});
    settings["mcpServers"] =
        json!({"test-db": {"command": "node", "args": [get_mcp_server_path()]}});
    sandbox.write_file("../home/.gemini/settings.json", settings);
}
