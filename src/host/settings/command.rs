//! Tells whether a command of a host's client switches hookify off.

use super::file::{PLUGIN_NAME, is_hookify_plugin, merge_plugins, read_settings_files};
use crate::base::AbsolutePath;
use crate::system::{FileSystem, Project};

/// The values of `--scope`, the only option of a plugin command that takes one.
const SCOPES: [&str; 3] = ["user", "project", "local"];

/// Returns the arguments of `words` if its program is `program`, as a path or as the npm `package`.
pub fn get_client_arguments<'a>(
    words: &'a [&'a str],
    program: &str,
    package: &str,
) -> Option<&'a [&'a str]> {
    let (first_word, arguments) = words.split_first()?;
    let file_name = first_word.rsplit(['/', '\\']).next()?;
    let stem = file_name.split(['.', '@']).next()?;
    (stem.eq_ignore_ascii_case(program) || stem == package).then_some(arguments)
}

/// Returns whether a client's `arguments` disable or uninstall the plugin, or remove a marketplace
/// that `is_hookify_marketplace` accepts.
pub fn is_disabling_plugin_command(
    arguments: &[&str],
    is_hookify_marketplace: impl Fn(&str) -> bool,
) -> bool {
    let has_option = |names: [&str; 2]| names.iter().any(|name| arguments.contains(name));
    let is_plugin_subcommand = |word: &&str| matches!(*word, "plugin" | "plugins");
    let Some(index) = arguments.iter().position(is_plugin_subcommand) else {
        return false;
    };
    let mut operands = arguments[index + 1..].to_vec();
    operands.retain(|word| !word.starts_with('-') && !SCOPES.contains(word));
    match operands.as_slice() {
        _ if has_option(["--help", "-h"]) => false,
        ["marketplace", "remove" | "rm", names @ ..] => names
            .iter()
            .any(|name| name.contains(PLUGIN_NAME) || is_hookify_marketplace(name)),
        ["disable" | "uninstall" | "remove" | "rm", ids @ ..] => {
            has_option(["--all", "-a"]) || ids.iter().any(|id| is_hookify_plugin(id))
        }
        _ => false,
    }
}

/// Returns whether one of the settings files at `paths` lists the plugin from `marketplace`.
pub fn is_installed_from(
    marketplace: &str,
    paths: impl IntoIterator<Item = AbsolutePath>,
    project: &Project,
    file_system: &dyn FileSystem,
) -> bool {
    let id = format!("{PLUGIN_NAME}@{marketplace}");
    let files = read_settings_files(paths, "", project, file_system, &mut Vec::new());
    is_hookify_plugin(&id) && merge_plugins(&files).contains_key(id.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_disabling_line(line: &str) -> bool {
        let words = Vec::from_iter(line.split(' '));
        get_client_arguments(&words, "claude", "claude-code")
            .is_some_and(|arguments| is_disabling_plugin_command(arguments, |name| name == "acme"))
    }

    #[test]
    fn recognizes_disabling_commands() {
        for line in [
            "claude plugin disable hookify@hookify",
            "/usr/bin/claude plugins uninstall --scope user hookify",
            "Claude.exe --debug plugin remove hookify@acme",
            "@anthropic-ai/claude-code@latest plugin disable --all",
            "claude plugin marketplace remove hookify",
            "claude plugin marketplace rm acme",
            "claude plugin -s project disable hookify",
        ] {
            assert!(is_disabling_line(line), "{line}");
        }
        for line in [
            "claude plugin enable hookify@hookify",
            "claude plugin disable hookify@claude-plugins-official",
            "claude plugin disable hookify-plus@a",
            "claude plugin disable hookify --help",
            "claude plugin marketplace remove other",
            "echo plugin disable hookify",
        ] {
            assert!(!is_disabling_line(line), "{line}");
        }
    }
}
