//! Copilot CLI's configuration, which includes the project's Claude Code settings.

use std::ops::ControlFlow;

use crate::base::AbsolutePath;
use crate::host::finding::Finding;
use crate::host::payload::get_user_directory;
use crate::host::settings::{
    DisablingFlag, Installation, InstallationTexts, SettingsFile, check_flags,
    check_registered_events, find_installation, find_plugin_entry, iter_items, iter_members,
    read_settings_files,
};
use crate::system::{FileSystem, HostDirectories, OsFileSystem, Project, os};

const TOPIC: &str = "copilot";
const TEXTS: InstallationTexts = InstallationTexts {
    topic: TOPIC,
    absence: "Copilot CLI is installed, but does not run hookify",
    install_fix: "copilot plugin marketplace add PATH_OR_URL; copilot plugin install hookify@hookify",
    enable_fix: "copilot plugin enable",
};
const DIRECTORY_NAME: &str = ".copilot";
const USER_FILES: [&str; 2] = ["config.json", "settings.json"];
const PROJECT_FILES: [&str; 4] = [
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
];
/// The events without which some rules have no effect.
const REQUIRED_EVENTS: [&str; 4] = ["UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"];

/// The settings that switch hooks off.
pub(super) const DISABLING_FLAGS: [DisablingFlag; 1] = [("/disableAllHooks", true)];

/// Returns the user's directory, usually `~/.copilot`.
pub(super) fn get_copilot_directory(home: Option<&AbsolutePath>) -> Option<AbsolutePath> {
    get_user_directory("COPILOT_HOME", home, DIRECTORY_NAME)
}

/// Returns whether Copilot CLI reads hooks or plugins from `path`.
pub(super) fn is_settings_file(path: &AbsolutePath, project: &Project) -> bool {
    let Some(directory) = path
        .as_str()
        .strip_suffix(".json")
        .and_then(|_| path.parent())
    else {
        return false;
    };
    let is_project_file = |name| {
        path.as_str()
            .strip_suffix(name)
            .is_some_and(|prefix| prefix.ends_with('/'))
    };
    if PROJECT_FILES.into_iter().any(is_project_file)
        || directory.as_str().ends_with("/.github/hooks")
    {
        return true;
    }
    get_copilot_directory(project.home.as_ref()).is_some_and(|user_directory| {
        directory == user_directory && USER_FILES.contains(&path.file_name())
            || directory == user_directory.join("hooks")
    })
}

/// Returns the files that apply to `project`, from the weakest to the strongest.
pub(super) fn list_settings_files(
    project: &Project,
    file_system: &dyn FileSystem,
) -> Vec<AbsolutePath> {
    let mut paths = Vec::new();
    if let Some(user_directory) = get_copilot_directory(project.home.as_ref()) {
        paths.extend(USER_FILES.map(|name| user_directory.join(name)));
        add_hook_files(&user_directory.join("hooks"), file_system, &mut paths);
    }
    let root = project.get_root();
    paths.extend(PROJECT_FILES.map(|name| root.join(name)));
    add_hook_files(&root.join(".github/hooks"), file_system, &mut paths);
    paths
}

fn add_hook_files(
    directory: &AbsolutePath,
    file_system: &dyn FileSystem,
    paths: &mut Vec<AbsolutePath>,
) {
    file_system.list_directory(directory, &mut |name, _| {
        if name.as_encoded_bytes().ends_with(b".json") {
            paths.push(directory.join_name(name));
        }
        ControlFlow::Continue(())
    });
}

/// Returns the names of the MCP servers that the user and the project around `cwd` configure.
pub(super) fn list_mcp_servers(cwd: &AbsolutePath) -> Vec<String> {
    let file_system = OsFileSystem;
    let project = Project::new(&file_system, cwd.clone(), HostDirectories::default());
    let user_directory = get_copilot_directory(os::get_home_directory().as_ref());
    let mut paths =
        Vec::from_iter(user_directory.map(|directory| directory.join("mcp-config.json")));
    for directory in [cwd, project.get_root()] {
        paths.extend([".mcp.json", ".github/mcp.json"].map(|name| directory.join(name)));
    }
    let mut servers = vec!["github-mcp-server".into()];
    for file in read_settings_files(paths, TOPIC, &project, &file_system, &mut Vec::new()) {
        servers.extend(iter_members(&file.value["mcpServers"]).map(|(name, _)| name.into()));
    }
    servers
}

/// Checks the plugin or the plain hooks, if Copilot CLI has been used on this machine.
pub(super) fn check_installation(project: &Project, file_system: &dyn FileSystem) -> Vec<Finding> {
    let mut findings = Vec::new();
    let user_directory = get_copilot_directory(project.home.as_ref());
    let Some(user_directory) = user_directory.filter(|path| file_system.is_directory(path)) else {
        return findings;
    };
    // Claude Code's check reports its own files.
    let paths = list_settings_files(project, file_system);
    let files = read_settings_files(paths, TOPIC, project, file_system, &mut findings);
    findings.retain(|finding| !finding.text.contains(".claude/"));

    let plugin = find_plugin_entry(&files);
    let Some(installation) = find_installation(&files, plugin, &TEXTS, &mut findings) else {
        return findings;
    };
    if let Installation::Hooks(_) = installation {
        check_registered_events(&files, &REQUIRED_EVENTS, TOPIC, &mut findings);
    }
    let (Installation::Plugin(_, file) | Installation::Hooks(file)) = installation;
    let text = installation.describe_source();
    check_flags(&files, &DISABLING_FLAGS, TOPIC, &mut findings);
    if file.path.starts_with(&user_directory) || is_project_trusted(project, &files) {
        findings.push(Finding::new_ok(TOPIC, text));
    } else {
        let text = format!("{text}, but Copilot CLI skips it in a directory that is not trusted");
        findings.push(Finding::new_note(
            TOPIC,
            text,
            "start Copilot CLI here, and trust the directory",
        ));
    }
    findings
}

fn is_project_trusted(project: &Project, files: &[SettingsFile]) -> bool {
    let lists = files.iter().map(|file| &file.value["trustedFolders"]);
    let mut directories = lists.flat_map(iter_items).filter_map(|item| item.as_str());
    directories.any(|directory| {
        project
            .directory
            .starts_with(&AbsolutePath::from_text(directory))
    })
}
