//! The list of hosts, their detection, and the questions that concern all of them.

use anyhow::{Context, Result, ensure};

use super::adapter::{EventName, HostAdapter};
use super::claude_code::{self, ClaudeCode};
use super::codex::Codex;
use super::copilot::Copilot;
use super::finding::Finding;
use super::gemini::Gemini;
use super::transcript::read_first_row;
use crate::base::AbsolutePath;
use crate::event::Phase;
use crate::json::JsonObject;
use crate::system::{CONFIG_DIRECTORY_NAME, FileSystem, HostDirectories, Project, os};

/// Every host, in the order of detection.
const ADAPTERS: [&dyn HostAdapter; 4] = [&ClaudeCode, &Gemini, &Codex, &Copilot];

/// The directory below a repository's root in which Claude Code creates worktrees.
pub const WORKTREES_DIRECTORY: &str = ".claude/worktrees";
/// The agents' plans and memory, below the configuration directory.
const PRIVATE_CONFIG_DIRECTORIES: [&str; 2] = ["plans", "projects"];
/// The agents' plans and memory, below the home directory.
const PRIVATE_HOME_DIRECTORIES: [&str; 3] =
    [".codex/memories", ".copilot/session-state", ".gemini/tmp"];
/// The variables that hosts set for a command in their sandbox.
const SANDBOX_VARIABLES: [&str; 4] = [
    "SANDBOX_RUNTIME",
    "CODEX_SANDBOX",
    "CODEX_SANDBOX_NETWORK_DISABLED",
    "SANDBOX",
];

const fn define_event(text: &'static str, phase: Phase) -> EventName {
    EventName { text, phase }
}

/// The hook events of all hosts: Claude Code's, which Codex and Copilot CLI share, then Gemini CLI's.
pub const EVENT_NAMES: &[EventName] = &[
    define_event("PreToolUse", Phase::BeforeCall),
    define_event("PostToolUse", Phase::AfterSuccess),
    define_event("PostToolUseFailure", Phase::AfterFailure),
    define_event("Stop", Phase::Stop),
    define_event("UserPromptSubmit", Phase::Prompt),
    define_event("SessionStart", Phase::SessionStart),
    define_event("SubagentStop", Phase::SubagentStop),
    define_event("PreSkillShellCommand", Phase::BeforeCall),
    define_event("BeforeTool", Phase::BeforeCall),
    define_event("AfterTool", Phase::AfterSuccess),
    define_event("BeforeAgent", Phase::Prompt),
    define_event("AfterAgent", Phase::Stop),
];

/// One past conversation.
#[derive(Clone)]
pub struct Conversation {
    /// The host that recorded it, which can replay it.
    pub adapter: &'static dyn HostAdapter,
    /// Its main transcript.
    pub path: AbsolutePath,
}

impl Conversation {
    /// Returns the conversation in the transcript at `path`, whose format is detected from its
    /// content. A file that is unreadable or is not JSON Lines is an error that names `path`.
    pub fn open(path: AbsolutePath) -> Result<Self> {
        let first_row = read_first_row(&path).with_context(|| format!("{path} cannot be read"))?;
        ensure!(
            first_row.is_empty() || first_row.starts_with('{'),
            "{path} is no transcript: it is not JSON Lines"
        );
        let first_row = JsonObject::parse(&first_row);
        let adapter = find_adapter(|adapter| adapter.is_transcript_start(&first_row));
        Ok(Self { adapter, path })
    }

    /// Returns the total size of its transcripts in bytes, including those of its subagents.
    pub fn get_size(&self) -> u64 {
        let mut files = self.adapter.find_subagent_transcripts(&self.path);
        files.push(self.path.clone());
        let metadata = files
            .iter()
            .filter_map(|file| file.as_path().metadata().ok());
        metadata.map(|metadata| metadata.len()).sum()
    }
}

/// Returns the event that `argument` names, ignoring letter case, dashes and underscores.
pub fn parse_event_name(argument: &str) -> Option<EventName> {
    let is_named = |name: &EventName| {
        let letters = argument.bytes().filter(|byte| !matches!(byte, b'-' | b'_'));
        let expected_letters = name.text.bytes().map(|byte| byte.to_ascii_lowercase());
        letters
            .map(|byte| byte.to_ascii_lowercase())
            .eq(expected_letters)
    };
    EVENT_NAMES.iter().copied().find(is_named)
}

/// Returns the adapter of the host that sent `payload`. For an unreadable payload, pass an empty
/// object: the event name and the environment then decide.
pub fn detect_adapter(name: EventName, payload: &JsonObject) -> &'static dyn HostAdapter {
    find_adapter(|adapter| adapter.is_sender(name, payload))
}

fn find_adapter(is_match: impl Fn(&dyn HostAdapter) -> bool) -> &'static dyn HostAdapter {
    let adapter = ADAPTERS.into_iter().find(|&adapter| is_match(adapter));
    adapter.unwrap_or(get_default_adapter())
}

/// Returns Claude Code's adapter, whose capabilities apply outside a session.
pub fn get_default_adapter() -> &'static dyn HostAdapter {
    &ClaudeCode
}

/// Returns the user's directories. They are the same on every host, so that all use the same rules.
pub fn get_host_directories() -> HostDirectories {
    let home = os::get_home_directory();
    let config = claude_code::get_config_directory(home.as_ref());
    let mut private = Vec::new();
    if let Some(config) = &config {
        private.extend(PRIVATE_CONFIG_DIRECTORIES.map(|name| config.join(name)));
    }
    if let Some(home) = &home {
        private.extend(PRIVATE_HOME_DIRECTORIES.map(|name| home.join(name)));
    }
    HostDirectories {
        home,
        config,
        private,
    }
}

/// Returns whether this process runs inside the sandbox that a host has for commands.
pub fn is_sandboxed() -> bool {
    SANDBOX_VARIABLES
        .iter()
        .any(|name| std::env::var_os(name).is_some())
}

/// Returns the project of a subcommand: that of the session which runs it, or else the nearest
/// directory that has a `.claude` or is a repository's root, or else the working directory.
pub fn discover_terminal_project(file_system: &dyn FileSystem) -> Project {
    if let Some(directory) = claude_code::get_session_project() {
        return Project::new(file_system, directory, get_host_directories());
    }
    let mut project = Project::new(
        file_system,
        os::get_working_directory(),
        get_host_directories(),
    );
    for directory in project.directory.ancestors() {
        if Some(&directory) == project.home.as_ref() {
            break;
        }
        let is_root = project.repository.is_some() && directory == *project.get_root();
        if is_root || file_system.is_directory(&directory.join(CONFIG_DIRECTORY_NAME)) {
            project.directory = directory;
            break;
        }
    }
    project
}

/// Returns the conversations of all hosts that started in `project`, below it, or in the same
/// directory of another of its worktrees, in no particular order.
pub fn find_conversations(project: &Project, file_system: &dyn FileSystem) -> Vec<Conversation> {
    let mut directories = vec![project.directory.clone()];
    if let Some(repository) = &project.repository {
        let relative_path = project.directory.strip_directory_prefix(&repository.root);
        for root in repository.find_other_worktrees(file_system) {
            directories.push(root.join(relative_path.unwrap_or_default()));
        }
        // These worktrees are usually removed, and their sessions start at their root.
        let main_root = repository
            .get_main_root()
            .unwrap_or(repository.root.clone());
        directories.push(main_root.join(WORKTREES_DIRECTORY));
    }
    let mut conversations = Vec::new();
    for adapter in ADAPTERS {
        for path in adapter.find_transcripts(project, &directories) {
            conversations.push(Conversation { adapter, path });
        }
    }
    conversations
}

/// Returns whether the invocation `words`, program first, switches hookify off in any host.
/// Settings are read only to identify a marketplace that it removes.
pub fn is_disabling_command(
    words: &[&str],
    project: &Project,
    file_system: &dyn FileSystem,
) -> bool {
    ADAPTERS
        .iter()
        .any(|adapter| adapter.is_disabling_command(words, project, file_system))
}

/// Returns whether any host reads hook configuration from `path`. It does no I/O.
pub fn is_settings_file(path: &AbsolutePath, project: &Project) -> bool {
    ADAPTERS
        .iter()
        .any(|adapter| adapter.is_settings_file(path, project))
}

/// Returns whether changing the file at `path` from `old_text` to `new_text` switches hookify off
/// in any host, or moves or disables rules. A missing or deleted file has empty text. A `new_text`
/// that is not a whole document, such as a `jq` filter, is searched for the disabling keys.
pub fn is_disabling_change(
    path: &AbsolutePath,
    project: &Project,
    old_text: &str,
    new_text: &str,
) -> bool {
    ADAPTERS.iter().any(|adapter| {
        adapter.is_settings_file(path, project)
            && adapter.is_disabling_change(path, old_text, new_text)
    })
}

/// Checks Claude Code's settings, and those of each other host that is installed.
pub fn check_installations(project: &Project, file_system: &dyn FileSystem) -> Vec<Finding> {
    let mut findings = Vec::new();
    for adapter in ADAPTERS {
        findings.append(&mut adapter.check_installation(project, file_system));
    }
    findings
}
