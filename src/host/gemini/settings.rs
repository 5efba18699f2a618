//! Gemini CLI's settings, in which the user registers hookify's hooks.

use crate::base::AbsolutePath;
use crate::host::finding::Finding;
use crate::host::settings::{
    DisablingFlag, SettingsFile, check_flags, check_registered_events, find_hookify_hooks,
    is_in_host_directory, iter_items, read_settings_files,
};
use crate::system::{FileSystem, Project, os};

const TOPIC: &str = "gemini";
const DIRECTORY_NAME: &str = ".gemini";
const SETTINGS_FILE: &str = "settings.json";
/// A shorter `timeout` was probably meant in seconds. A hook that times out lets the call run.
const MIN_TIMEOUT_MILLISECONDS: u64 = 1000;

/// The events without which some rules have no effect. No other host has these names.
pub(super) const REQUIRED_EVENTS: [&str; 4] =
    ["BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent"];
/// The settings that switch hooks off.
pub(super) const DISABLING_FLAGS: [DisablingFlag; 1] = [("/hooksConfig/enabled", false)];

/// Returns the user's directory, usually `~/.gemini`.
pub(super) fn get_gemini_directory(project: &Project) -> Option<AbsolutePath> {
    let home = os::get_directory_variable("GEMINI_CLI_HOME").or_else(|| project.home.clone());
    Some(home?.join(DIRECTORY_NAME))
}

/// Returns whether Gemini CLI reads hooks from `path`.
pub(super) fn is_settings_file(path: &AbsolutePath, _project: &Project) -> bool {
    path.file_name() == SETTINGS_FILE && is_in_host_directory(path, DIRECTORY_NAME, None)
}

/// Checks the hooks, if Gemini CLI has been used on this machine.
pub(super) fn check_installation(project: &Project, file_system: &dyn FileSystem) -> Vec<Finding> {
    let mut findings = Vec::new();
    let user_directory = get_gemini_directory(project);
    let Some(user_directory) = user_directory.filter(|path| file_system.is_directory(path)) else {
        return findings;
    };
    let directories = [user_directory, project.directory.join(DIRECTORY_NAME)];
    let paths = directories.map(|directory| directory.join(SETTINGS_FILE));
    let files = read_settings_files(paths, TOPIC, project, file_system, &mut findings);
    let Some(file) = files
        .iter()
        .find(|file| !find_hookify_hooks(&file.value).is_empty())
    else {
        findings.push(Finding::new_note(
            TOPIC,
            "Gemini CLI is installed, but does not run hookify",
            "add the hooks from docs/other-agents.md to its settings.json",
        ));
        return findings;
    };
    check_flags(&files, &DISABLING_FLAGS, TOPIC, &mut findings);
    check_registered_events(&files, &REQUIRED_EVENTS, TOPIC, &mut findings);
    check_handlers(file, &files, &mut findings);
    if findings.is_empty() {
        findings.push(Finding::new_ok(
            TOPIC,
            format!("{} runs hookify", file.name),
        ));
    }
    findings
}

/// Reports the hooks in `hook_file` that time out at once, or that one of `files` disables.
fn check_handlers(hook_file: &SettingsFile, files: &[SettingsFile], findings: &mut Vec<Finding>) {
    for hook in find_hookify_hooks(&hook_file.value) {
        let event = hook.event;
        if let Some(timeout) = hook.handler["timeout"].as_u64()
            && timeout < MIN_TIMEOUT_MILLISECONDS
        {
            let text = format!(
                "{} gives the {event} hook {timeout} milliseconds",
                hook_file.name
            );
            findings.push(Finding::new_problem(TOPIC, text, "remove its `timeout`"));
        }
        let name = hook.handler.get("name").unwrap_or(&hook.handler["command"]);
        for file in files {
            if iter_items(&file.value["hooksConfig"]["disabled"]).any(|disabled| disabled == name) {
                let text = format!("{} disables the {event} hook", file.name);
                let fix = format!("remove {name} from `hooksConfig.disabled`");
                findings.push(Finding::new_problem(TOPIC, text, fix));
            }
        }
    }
}
