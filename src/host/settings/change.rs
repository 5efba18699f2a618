//! Tells whether a change of a settings file switches hookify off.

use std::collections::BTreeSet;

use serde_json::Value;

use super::file::{
    DisablingFlag, PLUGIN_NAME, find_hookify_hooks, is_hookify_plugin, iter_items, iter_members,
    iter_plugins, mentions_hookify, parse_settings,
};
use crate::base::AbsolutePath;

/// The environment variable whose value `0` disables the project's rules.
const PROJECT_RULES_VARIABLE: &str = "HOOKIFY_PROJECT_RULES";
/// The environment variables that move or disable rules.
const RULE_VARIABLES: [&str; 5] = [
    PROJECT_RULES_VARIABLE,
    "STEERHOOK_RULES_DIR",
    "CLAUDE_CONFIG_DIR",
    "CLAUDE_PROJECT_DIR",
    "HOME",
];

/// What one version of a settings file does for and against hookify, as comparable texts.
#[derive(Default)]
struct SettingsEffects {
    /// Losing one of these weakens hookify.
    enabling: BTreeSet<String>,
    /// Gaining one of these weakens hookify.
    disabling: BTreeSet<String>,
}

impl SettingsEffects {
    fn new(settings: &Value, flags: &[DisablingFlag]) -> Self {
        let mut effects = Self::default();
        for &(pointer, disabling_value) in flags {
            if settings.pointer(pointer) == Some(&Value::Bool(disabling_value)) {
                effects.disabling.insert(pointer.into());
            }
        }
        for (id, is_enabled) in iter_plugins(settings) {
            match (is_hookify_plugin(id), is_enabled) {
                (true, true) => effects.enabling.insert(id.into()),
                (true, false) => effects.disabling.insert(id.into()),
                (false, _) => false,
            };
        }
        for hook in find_hookify_hooks(settings) {
            let effect = format!("{} {:?}", hook.event, hook.matcher);
            effects.enabling.insert(effect);
        }
        for name in RULE_VARIABLES {
            if let Some(value) = settings["env"].get(name) {
                effects.add_variable(name, value);
            }
        }
        effects.add_hook_states(settings);
        effects
    }

    fn add_variable(&mut self, name: &str, value: &Value) {
        let effect = format!("{name}={value}");
        if name != PROJECT_RULES_VARIABLE {
            self.enabling.insert(effect.clone());
        } else if *value != "0" && *value != 0 {
            return;
        }
        self.disabling.insert(effect);
    }

    /// Adds Codex's approvals of single hooks, and Gemini CLI's list of disabled ones.
    fn add_hook_states(&mut self, settings: &Value) {
        for (key, state) in iter_members(&settings["hooks"]["state"]) {
            let owner = key.split(':').next().unwrap_or_default();
            let is_other_plugin = owner.contains('@') && !is_hookify_plugin(owner);
            if state["enabled"] == false && !is_other_plugin {
                self.disabling.insert(key.into());
            }
            if is_hookify_plugin(owner) && state["trusted_hash"].is_string() {
                self.enabling.insert(format!("{key} {state}"));
            }
        }
        for name in iter_items(&settings["hooksConfig"]["disabled"]) {
            if mentions_hookify(name) {
                self.disabling.insert(name.to_string());
            }
        }
    }
}

/// Returns whether changing the settings at `path` from `old_text` to `new_text` sets one of
/// `flags`, disables the plugin, removes one of its hooks, or changes a variable that rules obey.
pub fn is_disabling_change(
    path: &AbsolutePath,
    old_text: &str,
    new_text: &str,
    flags: &[DisablingFlag],
) -> bool {
    let old_settings = parse_settings(path, old_text);
    let new_settings = match (&old_settings, parse_settings(path, new_text)) {
        // A fragment cannot show what a whole document loses.
        (Ok(_), Err(_)) => return adds_disabling_key(old_text, new_text, flags),
        (Err(_), Err(_) | Ok(Value::Null)) => {
            let count_mentions = |text: &str| text.matches(PLUGIN_NAME).count();
            return adds_disabling_key(old_text, new_text, flags)
                || count_mentions(new_text) < count_mentions(old_text);
        }
        (_, Ok(new_settings)) => new_settings,
    };
    let old_effects = SettingsEffects::new(&old_settings.unwrap_or_default(), flags);
    let new_effects = SettingsEffects::new(&new_settings, flags);
    !new_effects.disabling.is_subset(&old_effects.disabling)
        || !old_effects.enabling.is_subset(&new_effects.enabling)
}

/// Compares texts that are not whole documents, by the keys that they mention.
fn adds_disabling_key(old_text: &str, new_text: &str, flags: &[DisablingFlag]) -> bool {
    let is_gained = |key: &str, value: &str| {
        count_assignments(new_text, key, value) > count_assignments(old_text, key, value)
    };
    let is_flag_gained = |&(pointer, value): &DisablingFlag| {
        let key = pointer.rsplit('/').next().unwrap_or_default();
        is_gained(key, &value.to_string())
    };
    flags.iter().any(is_flag_gained)
        || RULE_VARIABLES.iter().any(|name| is_gained(name, ""))
        || is_gained("hookify@", "false")
}

/// Counts the occurrences of `key` after which the next word of the text starts with `value`.
fn count_assignments(text: &str, key: &str, value: &str) -> usize {
    let is_word_character = |next: char| next.is_alphanumeric() || "_-$".contains(next);
    let mut count = 0;
    for (offset, _) in text.match_indices(key) {
        // `$HOME` and `${HOME}` only read the variable.
        if text[..offset].ends_with(is_word_character) || text[..offset].ends_with("${") {
            continue;
        }
        let rest = text[offset + key.len()..].trim_start_matches(is_word_character);
        let next_word = rest.trim_start_matches(|next| !is_word_character(next));
        // Python writes `True`, and PowerShell `$true`.
        let actual_value = next_word.trim_start_matches('$').get(..value.len());
        if actual_value.is_some_and(|actual| actual.eq_ignore_ascii_case(value)) {
            count += 1;
        }
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;

    const FLAGS: [DisablingFlag; 2] = [("/disableAllHooks", true), ("/features/hooks", false)];
    const ENABLED: &str = r#"{"enabledPlugins": {"hookify@acme": true}}"#;
    const HOOK: &str = r#"{"hooks": {"Stop": [{"hooks": [{"command": "hookify Stop"}]}]}}"#;

    #[track_caller]
    fn assert_changes(file_name: &str, is_disabling: bool, changes: &[(&str, &str)]) {
        let path = AbsolutePath::from_text(file_name);
        for (old_text, new_text) in changes {
            let actual = is_disabling_change(&path, old_text, new_text, &FLAGS);
            assert_eq!(actual, is_disabling, "{old_text} -> {new_text}");
        }
    }

    #[test]
    fn detects_disabling_json() {
        let restricted_hook = HOOK.replace(r#"[{"hooks""#, r#"[{"matcher": "LS", "hooks""#);
        let changes = [
            ("", "{\"disableAllHooks\": true} // comment"),
            ("{}", r#"{"enabledPlugins": {"hookify@acme": false}}"#),
            (ENABLED, "{}"),
            (ENABLED, ""),
            (HOOK, r#"{"hooks": {}}"#),
            (HOOK, &restricted_hook),
            ("{}", r#"{"env": {"HOOKIFY_PROJECT_RULES": "0"}}"#),
            ("{}", r#"{"env": {"CLAUDE_CONFIG_DIR": "/elsewhere"}}"#),
            (r#"{"env": {"STEERHOOK_RULES_DIR": "/rules"}}"#, "{}"),
            (
                "{}",
                r#"{"hooksConfig": {"disabled": ["hookify BeforeTool"]}}"#,
            ),
        ];
        assert_changes("settings.json", true, &changes);
    }

    #[test]
    fn accepts_other_json() {
        let changes = [
            ("", ENABLED),
            (
                r#"{"disableAllHooks": true}"#,
                r#"{"disableAllHooks": true, "a": 1}"#,
            ),
            ("{}", r#"{"disableAllHooks": false}"#),
            (
                "{}",
                r#"{"enabledPlugins": {"hookify@claude-plugins-official": false}}"#,
            ),
            (
                "{}",
                r#"{"env": {"HOOKIFY_PROJECT_RULES": "1", "JAVA_HOME": "/java"}}"#,
            ),
            (r#"{"env": {"HOOKIFY_PROJECT_RULES": "0"}}"#, "{}"),
            (
                r#"{"permissions": {"allow": ["Bash(hookify list)"]}}"#,
                "{}",
            ),
        ];
        assert_changes("settings.json", false, &changes);
    }

    #[test]
    fn detects_disabling_toml() {
        let plugin = "[plugins.\"hookify@a\"]\nenabled = true\n";
        let approval = "[hooks.state.\"hookify@a:hooks.json:stop:0:0\"]\ntrusted_hash = \"x\"\n";
        let changes = [
            ("", "features.hooks = false"),
            (plugin, &plugin.replace("true", "false")),
            (approval, ""),
            (approval, &format!("{approval}enabled = false")),
        ];
        assert_changes("config.toml", true, &changes);
        assert_changes(
            "config.toml",
            false,
            &[(plugin, &format!("model = \"m\"\n{plugin}"))],
        );
    }

    #[test]
    fn searches_fragments_by_keyword() {
        let disabling_changes = [
            ("", ".disableAllHooks = true"),
            ("", "settings['disableAllHooks'] = True"),
            ("", "$settings.disableAllHooks = $true"),
            (r#""hookify@a": true,"#, r#""hookify@a": false,"#),
            (r#""hookify@a": true,"#, ""),
            ("", r#""HOOKIFY_PROJECT_RULES": "0","#),
        ];
        assert_changes("settings.json", true, &disabling_changes);
        let other_changes = [
            ("", r#""JAVA_HOME": "/java","#),
            ("", ".disableAllHooks = false"),
            (ENABLED, ".model = 1"),
            ("", "jq .model=1 ${HOME}/.claude/settings.json"),
        ];
        assert_changes("settings.json", false, &other_changes);
    }
}
