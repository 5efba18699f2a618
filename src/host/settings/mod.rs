//! The hosts' settings. All hosts describe hooks as Claude Code does, so only their flags differ.

mod change;
mod check;
mod command;
mod file;

pub(super) use change::is_disabling_change;
pub(super) use check::{
    Installation, InstallationTexts, check_flags, check_registered_events, find_installation,
    find_plugin_entry,
};
pub(super) use command::{get_client_arguments, is_disabling_plugin_command, is_installed_from};
pub(super) use file::{
    DisablingFlag, HookEntry, PLUGIN_NAME, SettingsFile, find_hookify_hooks, is_hookify_plugin,
    is_in_host_directory, iter_items, iter_members, merge_plugins, read_settings_files,
};
