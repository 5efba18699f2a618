//! Claude Code's settings files: where they are, and whether they let hookify run exactly once.

use std::ops::ControlFlow;

use crate::base::AbsolutePath;
use crate::host::finding::Finding;
use crate::host::settings::{
    DisablingFlag, Installation, InstallationTexts, PLUGIN_NAME, SettingsFile, check_flags,
    find_installation, find_plugin_entry, is_hookify_plugin, is_in_host_directory, iter_items,
    merge_plugins, read_settings_files,
};
use crate::system::{CONFIG_DIRECTORY_NAME, FileSystem, Project};

const TOPIC: &str = "hooks";
const TEXTS: InstallationTexts = InstallationTexts {
    topic: TOPIC,
    absence: "no settings file runs hookify",
    install_fix: "/plugin install hookify@hookify",
    enable_fix: "/plugin enable",
};
const DISABLE_ALL_HOOKS: DisablingFlag = ("/disableAllHooks", true);
/// The client ignores it outside managed settings.
const MANAGED_HOOKS_ONLY: DisablingFlag = ("/allowManagedHooksOnly", true);
/// The plugins that read the same rule files.
const COMPATIBLE_PLUGINS: [&str; 3] = [PLUGIN_NAME, "hookify-plus", "steerhook"];

const SHARED_SETTINGS: &str = "settings.json";
const LOCAL_SETTINGS: &str = "settings.local.json";
const MANAGED_SETTINGS: &str = "managed-settings.json";
const MANAGED_FRAGMENT_DIRECTORY: &str = "managed-settings.d";
const MANAGED_DIRECTORY: &str = if cfg!(windows) {
    "C:/Program Files/ClaudeCode"
} else if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else {
    "/etc/claude-code"
};

fn is_managed_file(path: &AbsolutePath) -> bool {
    path.as_str().starts_with(MANAGED_DIRECTORY)
}

/// Returns whether the client reads settings from `path`, in this or another project.
pub(super) fn is_settings_file(path: &AbsolutePath, project: &Project) -> bool {
    match path.file_name() {
        SHARED_SETTINGS | LOCAL_SETTINGS => {
            let user_directory = project.config_directory.as_ref();
            is_in_host_directory(path, CONFIG_DIRECTORY_NAME, user_directory)
        }
        name => name.ends_with(".json") && is_managed_file(path),
    }
}

/// Returns the flags that switch hooks off in the settings file at `path`.
pub(super) fn get_disabling_flags(path: &AbsolutePath) -> &'static [DisablingFlag] {
    if is_managed_file(path) {
        return &[DISABLE_ALL_HOOKS, MANAGED_HOOKS_ONLY];
    }
    &[DISABLE_ALL_HOOKS]
}

/// Returns the settings files that apply to `project`, from the weakest to the strongest.
pub(super) fn list_settings_files(
    project: &Project,
    file_system: &dyn FileSystem,
) -> Vec<AbsolutePath> {
    let user_directory = project.config_directory.iter();
    let mut paths = Vec::from_iter(user_directory.map(|config| config.join(SHARED_SETTINGS)));
    let project_files = [
        (&project.directory, SHARED_SETTINGS),
        (&project.directory, LOCAL_SETTINGS),
        (project.get_root(), LOCAL_SETTINGS),
    ];
    for (directory, name) in project_files {
        paths.push(directory.join(CONFIG_DIRECTORY_NAME).join(name));
    }
    let managed_directory = AbsolutePath::from_text(MANAGED_DIRECTORY);
    paths.push(managed_directory.join(MANAGED_SETTINGS));

    let fragment_directory = managed_directory.join(MANAGED_FRAGMENT_DIRECTORY);
    let mut fragments = Vec::new();
    file_system.list_directory(&fragment_directory, &mut |name, _| {
        fragments.push(fragment_directory.join_name(name));
        ControlFlow::Continue(())
    });
    fragments.retain(|path| path.as_str().ends_with(".json") && !path.file_name().starts_with('.'));
    fragments.sort_by(|left, right| left.as_str().cmp(right.as_str()));
    paths.append(&mut fragments);
    paths
}

/// Checks that hookify runs, and that nothing else runs the same rules.
pub(super) fn check_installation(project: &Project, file_system: &dyn FileSystem) -> Vec<Finding> {
    let mut findings = Vec::new();
    let paths = list_settings_files(project, file_system);
    let files = read_settings_files(paths, TOPIC, project, file_system, &mut findings);
    let managed_files = &files[files.partition_point(|file| !is_managed_file(&file.path))..];
    check_flags(&files, &[DISABLE_ALL_HOOKS], TOPIC, &mut findings);
    if !is_run_by(managed_files) {
        check_flags(managed_files, &[MANAGED_HOOKS_ONLY], TOPIC, &mut findings);
    }

    let mut plugins = Vec::from_iter(merge_plugins(&files));
    plugins.sort_by_key(|&(id, (_, is_enabled))| (!is_enabled, id != "hookify@hookify"));
    let mut candidates = plugins.iter().copied();
    let current_plugin = candidates.find(|(id, _)| is_current_plugin(id, project, file_system));
    for &(id, (file, is_enabled)) in &plugins {
        let name = id.split('@').next().unwrap_or_default();
        let is_duplicate = current_plugin.is_none_or(|(current_id, _)| current_id != id);
        if is_enabled && is_duplicate && COMPATIBLE_PLUGINS.contains(&name) {
            let text = format!("{} enables {id}, so rules run twice", file.name);
            let fix = format!("/plugin disable {id}");
            findings.push(Finding::new_problem(TOPIC, text, fix));
        }
    }

    if let Some(installation) = find_installation(&files, current_plugin, &TEXTS, &mut findings) {
        findings.push(check_plugin_files(&installation, project, file_system));
    }
    findings
}

/// Returns whether `files` themselves enable the plugin or register its hooks.
fn is_run_by(files: &[SettingsFile]) -> bool {
    find_installation(files, find_plugin_entry(files), &TEXTS, &mut Vec::new()).is_some()
}

/// A marketplace of any name may serve this plugin or the Python one, so its files decide.
fn is_current_plugin(id: &str, project: &Project, file_system: &dyn FileSystem) -> bool {
    let has_python_hook = |directory: AbsolutePath| {
        let python_hook = directory.join("hooks/pretooluse.py");
        file_system.get_file_type(&python_hook).is_some()
    };
    is_hookify_plugin(id)
        && !find_plugin_directory(id, project, file_system).is_some_and(has_python_hook)
}

/// Returns where the user has installed the plugin `id`.
fn find_plugin_directory(
    id: &str,
    project: &Project,
    file_system: &dyn FileSystem,
) -> Option<AbsolutePath> {
    let path = project
        .config_directory
        .as_ref()?
        .join("plugins/installed_plugins.json");
    let files = read_settings_files([path], TOPIC, project, file_system, &mut Vec::new());
    let mut installations = iter_items(&files.first()?.value["plugins"][id]);
    let directory = installations.find_map(|installation| installation["installPath"].as_str());
    directory.map(AbsolutePath::from_text)
}

/// A project can enable a plugin, but each user has to install it.
fn check_plugin_files(
    installation: &Installation,
    project: &Project,
    file_system: &dyn FileSystem,
) -> Finding {
    let text = installation.describe_source();
    if let Installation::Plugin(id, file) = installation
        && file.path.file_name() == SHARED_SETTINGS
        && file.path.parent() != project.config_directory
        && find_plugin_directory(id, project, file_system).is_none()
    {
        let text = format!("{text}, which you have not installed");
        return Finding::new_note(TOPIC, text, format!("/plugin install {id}"));
    }
    Finding::new_ok(TOPIC, text)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::finding::FindingLevel;
    use crate::system::{HostDirectories, MemoryFileSystem};

    const USER_SETTINGS: &str = "/home/.claude/settings.json";
    const ENABLED: &str = r#"{"enabledPlugins": {"hookify@acme": true}}"#;
    const MANAGED_ONLY: &str = r#"{"allowManagedHooksOnly": true}"#;

    /// Returns the problems of a project in a subdirectory, with the plugin enabled and `files`.
    fn find_problems(files: &[(&str, &str)]) -> Vec<String> {
        let mut file_system = MemoryFileSystem::default();
        let base_files = [("/repo/.git/HEAD", "ref: x"), (USER_SETTINGS, ENABLED)];
        for (path, text) in base_files.iter().chain(files) {
            file_system.add_file(&AbsolutePath::from_text(path), text);
        }
        let directories = HostDirectories {
            config: Some(AbsolutePath::from_text("/home/.claude")),
            ..HostDirectories::default()
        };
        let directory = AbsolutePath::from_text("/repo/web");
        let project = Project::new(&file_system, directory, directories);
        let mut findings = check_installation(&project, &file_system);
        findings.retain(|finding| finding.level == FindingLevel::Problem);
        findings
            .into_iter()
            .filter_map(|finding| finding.fix)
            .collect()
    }

    #[test]
    fn accepts_any_marketplace_and_empty_files() {
        assert!(find_problems(&[("/repo/web/.claude/settings.json", "")]).is_empty());
    }

    #[test]
    fn reports_python_plugin_from_another_marketplace() {
        let installed = r#"{"plugins": {"hookify@a": [{"installPath": "/python"}]}}"#;
        let settings = r#"{"enabledPlugins": {"hookify@a": true}}"#;
        let problems = find_problems(&[
            ("/home/.claude/plugins/installed_plugins.json", installed),
            ("/python/hooks/pretooluse.py", ""),
            ("/repo/web/.claude/settings.json", settings),
        ]);
        assert_eq!(problems, ["/plugin disable hookify@a"]);
    }

    #[test]
    fn reads_local_settings_of_the_repository_root() {
        let disabled = r#"{"disableAllHooks": true}"#;
        let problems = find_problems(&[("/repo/.claude/settings.local.json", disabled)]);
        assert_eq!(problems, ["remove `disableAllHooks` there"]);
        assert!(find_problems(&[("/repo/.claude/settings.json", disabled)]).is_empty());
    }

    #[test]
    fn managed_hooks_only_counts_in_managed_settings() {
        assert!(find_problems(&[("/repo/web/.claude/settings.json", MANAGED_ONLY)]).is_empty());
        let fragment = format!("{MANAGED_DIRECTORY}/{MANAGED_FRAGMENT_DIRECTORY}/10-hooks.json");
        let problems = find_problems(&[(&fragment, MANAGED_ONLY)]);
        assert_eq!(problems, ["remove `allowManagedHooksOnly` there"]);
        let main_file = format!("{MANAGED_DIRECTORY}/{MANAGED_SETTINGS}");
        assert!(find_problems(&[(&fragment, MANAGED_ONLY), (&main_file, ENABLED)]).is_empty());
    }
}
