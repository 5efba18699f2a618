//! The installation checks that hosts share.

use super::file::{
    DisablingFlag, HookEntry, SettingsFile, find_hookify_hooks, is_hookify_plugin, merge_plugins,
};
use crate::host::finding::Finding;

/// How a host is made to run hookify.
pub enum Installation<'a> {
    /// This file enables the plugin with this identifier.
    Plugin(&'a str, &'a SettingsFile),
    /// This file registers hookify's hooks.
    Hooks(&'a SettingsFile),
}

/// A plugin's identifier, the last file that lists it, and whether that file enables it.
pub type PluginEntry<'a> = (&'a str, (&'a SettingsFile, bool));

/// The texts with which [`find_installation`] reports on one host.
pub struct InstallationTexts {
    /// The topic of the findings.
    pub topic: &'static str,
    /// Says that hookify is not installed.
    pub absence: &'static str,
    /// Says how to install hookify.
    pub install_fix: &'static str,
    /// Enables a plugin, if its identifier is appended.
    pub enable_fix: &'static str,
}

impl Installation<'_> {
    /// Describes the installation as a clause.
    pub fn describe_source(&self) -> String {
        match self {
            Self::Plugin(id, file) => format!("{} enables {id}", file.name),
            Self::Hooks(file) => format!("{} runs hookify", file.name),
        }
    }
}

/// Returns hookify's entry among the plugins of `files`, preferring one that is enabled.
pub fn find_plugin_entry(files: &[SettingsFile]) -> Option<PluginEntry<'_>> {
    let plugins = merge_plugins(files).into_iter();
    plugins
        .filter(|(id, _)| is_hookify_plugin(id))
        .max_by_key(|&(_, (_, is_enabled))| is_enabled)
}

/// Returns how `files`, with hookify's `plugin` entry, run hookify. If they run it twice or not at
/// all, adds that to `findings` instead.
pub fn find_installation<'a>(
    files: &'a [SettingsFile],
    plugin: Option<PluginEntry<'a>>,
    texts: &InstallationTexts,
    findings: &mut Vec<Finding>,
) -> Option<Installation<'a>> {
    let hook_file = files
        .iter()
        .find(|file| !find_hookify_hooks(&file.value).is_empty());
    findings.push(match (plugin, hook_file) {
        (Some((_, (_, true))), Some(file)) => Finding::new_problem(
            texts.topic,
            format!("{} runs hookify beside the plugin", file.name),
            "remove its entries under `hooks`",
        ),
        (_, Some(file)) => return Some(Installation::Hooks(file)),
        (Some((id, (file, true))), None) => return Some(Installation::Plugin(id, file)),
        (Some((id, (file, false))), None) => Finding::new_problem(
            texts.topic,
            format!("{} disables {id}", file.name),
            format!("{} {id}", texts.enable_fix),
        ),
        (None, None) => Finding::new_note(texts.topic, texts.absence, texts.install_fix),
    });
    None
}

/// Returns the last of `files` that sets `flag`, if it sets the disabling value.
fn find_disabling_file(
    files: &[SettingsFile],
    (pointer, disabling_value): DisablingFlag,
) -> Option<&SettingsFile> {
    let get_flag = |file: &SettingsFile| file.value.pointer(pointer)?.as_bool();
    let file = files.iter().rfind(|file| get_flag(file).is_some())?;
    (get_flag(file) == Some(disabling_value)).then_some(file)
}

/// Reports under `topic` each of `flags` that is in effect in `files`, from weakest to strongest.
pub fn check_flags(
    files: &[SettingsFile],
    flags: &[DisablingFlag],
    topic: &'static str,
    findings: &mut Vec<Finding>,
) {
    for &flag in flags {
        if let Some(file) = find_disabling_file(files, flag) {
            let (name, key) = (&file.name, flag.0[1..].replace('/', "."));
            let text = format!("{name} sets `{key}`, which keeps hookify from running");
            findings.push(Finding::new_problem(
                topic,
                text,
                format!("remove `{key}` there"),
            ));
        }
    }
}

/// Reports under `topic` those of `required_events` for which none of `files` runs hookify.
pub fn check_registered_events(
    files: &[SettingsFile],
    required_events: &[&str],
    topic: &'static str,
    findings: &mut Vec<Finding>,
) {
    let hooks = Vec::from_iter(
        files
            .iter()
            .flat_map(|file| find_hookify_hooks(&file.value)),
    );
    for event in required_events {
        let is_registered =
            |hook: &HookEntry| hook.event == *event && hook.handler.to_string().contains(event);
        if !hooks.iter().any(is_registered) {
            let text =
                format!("no {event} hook runs `hookify {event}`, so some rules have no effect");
            findings.push(Finding::new_problem(topic, text, "add that hook"));
        }
    }
}
