//! Parses settings files, and finds the plugins and the hooks in them.

use std::collections::BTreeMap;
use std::io::ErrorKind;

use serde_json::Value;

use crate::base::AbsolutePath;
use crate::host::finding::Finding;
use crate::system::{FileSystem, Project};

/// The name of the plugin, and of the binary.
pub const PLUGIN_NAME: &str = "hookify";
/// The size of the largest settings file that `doctor` reads, in bytes.
const MAX_SETTINGS_SIZE: u64 = 16 << 20;
/// The marketplaces whose `hookify` is the official Python plugin.
const OFFICIAL_MARKETPLACES: [&str; 2] = ["claude-plugins-official", "claude-code-plugins"];
/// A setting that switches all hooks off: its JSON pointer, and the value that does so.
pub type DisablingFlag = (&'static str, bool);

/// A parsed settings file.
pub struct SettingsFile {
    /// Where the file is.
    pub path: AbsolutePath,
    /// The path for display.
    pub name: String,
    /// The content, which is null for a blank file.
    pub value: Value,
}

/// Parses TOML, or JSON with comments, according to the extension of `path`. Blank text is `null`.
pub fn parse_settings(path: &AbsolutePath, text: &str) -> Result<Value, String> {
    if text.trim().is_empty() {
        return Ok(Value::Null);
    }
    if path.as_str().ends_with(".toml") {
        return toml::from_str(text).map_err(|error| error.message().into());
    }
    let mut text = text.to_owned();
    json_strip_comments::strip(&mut text).map_err(|error| error.to_string())?;
    serde_json::from_str(&text).map_err(|error| error.to_string())
}

/// Reads those of `paths` that exist, and adds a problem under `topic` for each that is unreadable.
pub fn read_settings_files(
    paths: impl IntoIterator<Item = AbsolutePath>,
    topic: &'static str,
    project: &Project,
    file_system: &dyn FileSystem,
    findings: &mut Vec<Finding>,
) -> Vec<SettingsFile> {
    let mut files: Vec<SettingsFile> = Vec::new();
    let mut seen_paths = Vec::new();
    for path in paths {
        if seen_paths.contains(&path) {
            continue;
        }
        seen_paths.push(path.clone());
        let value = match file_system.read_text(&path, MAX_SETTINGS_SIZE) {
            Ok(text) => parse_settings(&path, &text),
            Err(error) => match error.kind() {
                ErrorKind::NotFound | ErrorKind::NotADirectory => continue,
                // A sandbox masks an absent file with a device, which may refuse to be opened.
                _ if is_special_file(&path) => continue,
                _ => Err(error.to_string()),
            },
        };
        let name = project.shorten_path(&path);
        match value {
            Ok(value) => files.push(SettingsFile { path, name, value }),
            Err(cause) => {
                let text = format!("{name} cannot be read: {cause}");
                findings.push(Finding::new_problem(topic, text, "repair it"));
            }
        }
    }
    files
}

fn is_special_file(path: &AbsolutePath) -> bool {
    let metadata = path.as_path().metadata();
    metadata.is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}

/// Returns whether `id`, which is `NAME` or `NAME@MARKETPLACE`, names this plugin.
pub fn is_hookify_plugin(id: &str) -> bool {
    let (name, marketplace) = id.split_once('@').unwrap_or((id, ""));
    name == PLUGIN_NAME && !OFFICIAL_MARKETPLACES.contains(&marketplace)
}

/// Iterates over the plugins that `settings` lists, each with whether it is enabled.
pub fn iter_plugins(settings: &Value) -> impl Iterator<Item = (&str, bool)> {
    let flags = iter_members(&settings["enabledPlugins"]).map(|(id, flag)| (id, *flag != false));
    let tables = iter_members(&settings["plugins"]);
    flags.chain(tables.map(|(id, table)| (id, table["enabled"] != false)))
}

/// Returns each plugin of `files` with the last file that lists it, and whether that enables it.
pub fn merge_plugins(files: &[SettingsFile]) -> BTreeMap<&str, (&SettingsFile, bool)> {
    let mut plugins = BTreeMap::new();
    for file in files {
        for (id, is_enabled) in iter_plugins(&file.value) {
            plugins.insert(id, (file, is_enabled));
        }
    }
    plugins
}

/// Iterates over the members of an object. Any other value has none.
pub fn iter_members(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let members = object.as_object().into_iter().flatten();
    members.map(|(key, value)| (key.as_str(), value))
}

/// Iterates over the items of an array. Any other value has none.
pub fn iter_items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

/// A hook that runs hookify.
pub struct HookEntry<'a> {
    /// The host's name of the event.
    pub event: &'a str,
    /// The index of its group among the event's, and its own index in the group.
    pub indices: (usize, usize),
    /// The tools that its group is restricted to, if any.
    pub matcher: Option<&'a str>,
    /// The object with its command.
    pub handler: &'a Value,
}

/// Returns the hooks in `settings` that run hookify.
pub fn find_hookify_hooks(settings: &Value) -> Vec<HookEntry<'_>> {
    let mut entries = Vec::new();
    for (event, groups) in iter_members(&settings["hooks"]) {
        for (group_index, group) in iter_items(groups).enumerate() {
            // Copilot CLI also accepts a handler instead of a group.
            let handlers = match group["hooks"].as_array() {
                Some(handlers) => handlers.as_slice(),
                None => std::slice::from_ref(group),
            };
            for (handler_index, handler) in handlers.iter().enumerate() {
                if mentions_hookify(handler) {
                    entries.push(HookEntry {
                        event,
                        indices: (group_index, handler_index),
                        matcher: group["matcher"]
                            .as_str()
                            .filter(|matcher| !matches!(*matcher, "" | "*")),
                        handler,
                    });
                }
            }
        }
    }
    entries
}

/// Returns whether the JSON of `value` contains hookify's name.
pub fn mentions_hookify(value: &Value) -> bool {
    value.to_string().contains(PLUGIN_NAME)
}

/// Returns whether `path` is in a directory named `name`, or in `user_directory`.
pub fn is_in_host_directory(
    path: &AbsolutePath,
    name: &str,
    user_directory: Option<&AbsolutePath>,
) -> bool {
    path.parent().is_some_and(|parent| {
        parent.file_name().eq_ignore_ascii_case(name) || Some(&parent) == user_directory
    })
}
