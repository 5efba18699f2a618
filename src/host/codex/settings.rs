//! Codex's configuration: whether it runs hookify, and whether the user has approved the hooks.

use std::fs;
use std::time::SystemTime;

use serde_json::Value;

use crate::base::AbsolutePath;
use crate::host::finding::Finding;
use crate::host::payload::get_user_directory;
use crate::host::settings::{
    DisablingFlag, HookEntry, Installation, InstallationTexts, SettingsFile, check_flags,
    check_registered_events, find_hookify_hooks, find_installation, find_plugin_entry,
    is_in_host_directory, read_settings_files,
};
use crate::host::transcript::list_directories;
use crate::system::{FileSystem, Project};

const TOPIC: &str = "codex";
const TEXTS: InstallationTexts = InstallationTexts {
    topic: TOPIC,
    absence: "Codex is installed, but does not run hookify",
    install_fix: "codex plugin marketplace add PATH_OR_URL; codex plugin add hookify@hookify",
    enable_fix: "codex plugin add",
};
const DIRECTORY_NAME: &str = ".codex";
const CONFIG_FILE: &str = "config.toml";
const HOOKS_FILE: &str = "hooks.json";
const APPROVAL_FIX: &str = "start Codex, and trust hookify's hooks in /hooks";
/// The events without which some rules have no effect.
const REQUIRED_EVENTS: [&str; 4] = ["UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"];

/// The features that hookify needs. Only the plugin needs the last.
pub(super) const DISABLING_FLAGS: [DisablingFlag; 2] =
    [("/features/hooks", false), ("/features/plugins", false)];

/// Returns the user's directory, usually `~/.codex`.
pub(super) fn get_codex_directory(project: &Project) -> Option<AbsolutePath> {
    get_user_directory("CODEX_HOME", project.home.as_ref(), DIRECTORY_NAME)
}

/// Returns whether Codex reads hooks or features from `path`.
pub(super) fn is_settings_file(path: &AbsolutePath, project: &Project) -> bool {
    matches!(path.file_name(), CONFIG_FILE | HOOKS_FILE)
        && is_in_host_directory(path, DIRECTORY_NAME, get_codex_directory(project).as_ref())
}

/// Returns the files that apply to `project`, from the weakest to the strongest.
pub(super) fn list_settings_files(project: &Project) -> Vec<AbsolutePath> {
    let project_directories = [project.get_root(), &project.directory];
    let mut directories = Vec::from_iter(get_codex_directory(project));
    directories.extend(project_directories.map(|directory| directory.join(DIRECTORY_NAME)));
    let list_files =
        |directory: &AbsolutePath| [CONFIG_FILE, HOOKS_FILE].map(|name| directory.join(name));
    directories.iter().flat_map(list_files).collect()
}

/// Checks the plugin or the plain hooks, if Codex has been used on this machine.
pub(super) fn check_installation(project: &Project, file_system: &dyn FileSystem) -> Vec<Finding> {
    let mut findings = Vec::new();
    let codex_directory = get_codex_directory(project);
    let Some(codex_directory) = codex_directory.filter(|path| file_system.is_directory(path))
    else {
        return findings;
    };
    let paths = list_settings_files(project);
    let files = read_settings_files(paths, TOPIC, project, file_system, &mut findings);
    let config_path = codex_directory.join(CONFIG_FILE);
    let user_config = files.iter().find(|file| file.path == config_path);
    let checker = TrustChecker {
        project,
        file_system,
        codex_directory: &codex_directory,
        user_config: user_config.map_or(&Value::Null, |file| &file.value),
    };

    match find_installation(&files, find_plugin_entry(&files), &TEXTS, &mut findings) {
        Some(Installation::Hooks(file)) => {
            check_flags(&files, &DISABLING_FLAGS[..1], TOPIC, &mut findings);
            check_registered_events(&files, &REQUIRED_EVENTS, TOPIC, &mut findings);
            findings.push(checker.check_plain_hooks(file));
        }
        Some(Installation::Plugin(id, file)) => {
            check_flags(&files, &DISABLING_FLAGS, TOPIC, &mut findings);
            findings.push(checker.check_plugin(id, file));
        }
        None => {}
    }
    findings
}

/// Compares hooks with the approvals in the user's `config.toml`. Codex skips a hook without one.
struct TrustChecker<'a> {
    project: &'a Project,
    file_system: &'a dyn FileSystem,
    codex_directory: &'a AbsolutePath,
    user_config: &'a Value,
}

impl TrustChecker<'_> {
    fn check_plain_hooks(&self, file: &SettingsFile) -> Finding {
        let is_trusted = |directory: &AbsolutePath| {
            let native_path = directory.as_path().to_string_lossy();
            self.user_config["projects"][&*native_path]["trust_level"] == "trusted"
        };
        if !file.path.starts_with(self.codex_directory)
            && !is_trusted(self.project.get_root())
            && !is_trusted(&self.project.directory)
        {
            let text = format!(
                "Codex does not trust this project, so it skips {}",
                file.name
            );
            return Finding::new_problem(TOPIC, text, "start Codex here, and trust the project");
        }
        let source = file.path.as_path().to_string_lossy();
        self.check_approvals(&source, &find_hookify_hooks(&file.value))
            .unwrap_or_else(|| Finding::new_ok(TOPIC, format!("{} runs hookify", file.name)))
    }

    fn check_plugin(&self, id: &str, file: &SettingsFile) -> Finding {
        let (name, marketplace) = id.split_once('@').unwrap_or((id, ""));
        let cache = self
            .codex_directory
            .join(&format!("plugins/cache/{marketplace}/{name}"));
        let mut versions = list_directories(&cache);
        versions.sort_by_cached_key(|version| get_modified_time(version.as_path()));
        let Some(plugin_directory) = versions.pop() else {
            let text = format!("{} enables {id}, which is not installed", file.name);
            return Finding::new_problem(TOPIC, text, format!("codex plugin add {id}"));
        };
        let manifest = self.read_json(plugin_directory.join(".codex-plugin/plugin.json"));
        let hooks_path = manifest["hooks"].as_str().unwrap_or("hooks/hooks.json");
        let hooks_path = hooks_path.trim_start_matches("./");
        let hook_settings = self.read_json(plugin_directory.join(hooks_path));
        let source = format!("{id}:{hooks_path}");
        if let Some(problem) = self.check_approvals(&source, &find_hookify_hooks(&hook_settings)) {
            return problem;
        }
        // An approval covers the plugin's content, and is written to the configuration.
        let approval_time = get_modified_time(self.codex_directory.join(CONFIG_FILE).as_path());
        if find_latest_file_time(plugin_directory.as_path()) > approval_time {
            let text = format!("{id} has changed since it was trusted, so Codex fails its hooks");
            return Finding::new_problem(TOPIC, text, APPROVAL_FIX);
        }
        let text = format!("{} enables {id}, and its hooks are trusted", file.name);
        Finding::new_ok(TOPIC, text)
    }

    /// Returns a problem if one of the `hooks` from `source` is not approved, or is disabled.
    fn check_approvals(&self, source: &str, hooks: &[HookEntry]) -> Option<Finding> {
        let mut skipped_events = Vec::new();
        // Codex has no such event, and ignores its hooks.
        for hook in hooks
            .iter()
            .filter(|hook| hook.event != "PostToolUseFailure")
        {
            let (group_index, handler_index) = hook.indices;
            let event = convert_to_snake_case(hook.event);
            let key = format!("{source}:{event}:{group_index}:{handler_index}");
            let state = &self.user_config["hooks"]["state"][&key];
            if !state["trusted_hash"].is_string() || state["enabled"] == false {
                skipped_events.push(hook.event);
            }
        }
        if skipped_events.is_empty() {
            return None;
        }
        let events = skipped_events.join(", ");
        let text =
            format!("Codex skips hookify's hooks that are not trusted and enabled: {events}");
        Some(Finding::new_problem(TOPIC, text, APPROVAL_FIX))
    }

    fn read_json(&self, path: AbsolutePath) -> Value {
        let (project, file_system) = (self.project, self.file_system);
        let mut files = read_settings_files([path], TOPIC, project, file_system, &mut Vec::new());
        files.pop().map(|file| file.value).unwrap_or_default()
    }
}

fn convert_to_snake_case(name: &str) -> String {
    let mut snake_case = String::new();
    for character in name.chars() {
        if character.is_ascii_uppercase() && !snake_case.is_empty() {
            snake_case.push('_');
        }
        snake_case.push(character.to_ascii_lowercase());
    }
    snake_case
}

fn get_modified_time(path: &std::path::Path) -> Option<SystemTime> {
    path.symlink_metadata().ok()?.modified().ok()
}

/// Returns the latest modification time of the files below `directory`, without following links.
fn find_latest_file_time(directory: &std::path::Path) -> Option<SystemTime> {
    let mut latest_time = None;
    for entry in fs::read_dir(directory).ok()?.flatten() {
        let time = match entry.file_type() {
            Ok(file_type) if file_type.is_dir() => find_latest_file_time(&entry.path()),
            _ => get_modified_time(&entry.path()),
        };
        latest_time = latest_time.max(time);
    }
    latest_time
}
