//! The payload keys that all hosts share.

use std::borrow::Cow;
use std::collections::BTreeSet;

use crate::base::AbsolutePath;
use crate::event::{Event, FileRead, LazyText, Operation, Phase, SessionInfo};
use crate::json::{JsonObject, RawJson};
use crate::system::os;

/// Starts the reason of a blocked stop when it returns to the model in the user's role.
pub(super) const STOP_FEEDBACK_PREFIX: &str = "Stop hook feedback:";

/// The beginnings of texts that a host submits in the user's role.
const GENERATED_PROMPT_PREFIXES: [&str; 4] = [
    "<task-notification>",
    "<system-reminder>",
    "<local-command-",
    STOP_FEEDBACK_PREFIX,
];

/// Returns the event with its directory and session, and without a tool or operations.
pub(super) fn parse_common_keys<'a>(phase: Phase, payload: &JsonObject<'a>) -> Event<'a> {
    let cwd = match payload.get_str("cwd") {
        Some(cwd) => AbsolutePath::from_text(&cwd),
        None => os::get_working_directory(),
    };
    let get_path = |key| Some(cwd.join(&get_nonempty_str(payload, key)?));
    let session = SessionInfo {
        session_id: get_nonempty_str(payload, "session_id"),
        agent_id: get_nonempty_str(payload, "agent_id"),
        agent_type: get_nonempty_str(payload, "agent_type"),
        permission_mode: payload.get_str("permission_mode"),
        transcript_path: get_path("transcript_path"),
        agent_transcript_path: get_path("agent_transcript_path"),
        root_directory: get_path("session_root_dir"),
        is_repeated_stop: is_key_true(payload, "stop_hook_active"),
        is_compacted: phase == Phase::SessionStart && has_string(payload, "source", "compact"),
        ..SessionInfo::default()
    };
    Event {
        session,
        ..Event::new(phase, cwd, None, Vec::new())
    }
}

/// Records `prompt` and the files that it mentions in `event`, unless the host generated it. The
/// text of `/hookify` is not evaluated, so that a rule cannot lock the user out of changing it.
pub fn add_prompt<'a>(event: &mut Event<'a>, prompt: Cow<'a, str>) {
    if is_generated_prompt(&prompt) {
        return;
    }
    event.session.is_typed_prompt = true;
    let mut reads = Vec::new();
    for path in find_mentioned_paths(&prompt) {
        reads.push(Operation::ReadFile(FileRead {
            path: Some(resolve_tool_path(&event.cwd, &path)),
            is_file: false,
            name_filter: None,
            requires_existence: true,
        }));
    }
    if !is_hookify_slash_command(&prompt) {
        event.operations.push(Operation::Prompt(prompt.into()));
    }
    event.operations.append(&mut reads);
}

/// Returns the paths in `@path`, `@path#L1-9`, `@"a path"` and `@a\ path`, which the host attaches.
fn find_mentioned_paths(prompt: &str) -> BTreeSet<Cow<'_, str>> {
    let mut paths = BTreeSet::new();
    let mut rest = prompt;
    while let Some((before, mention)) = rest.split_once('@') {
        let is_word_start = before.ends_with(char::is_whitespace)
            || rest.len() == prompt.len() && before.is_empty();
        rest = mention;
        if !is_word_start {
            continue;
        }
        let quoted_path = mention
            .strip_prefix('"')
            .and_then(|suffix| suffix.split_once('"'));
        let path = match quoted_path {
            Some((path, _)) => path,
            None => {
                let is_escaped = |offset| mention[..offset].ends_with('\\');
                let mut spaces = mention.match_indices(char::is_whitespace);
                let end = spaces.find(|&(offset, _)| !is_escaped(offset));
                let word = &mention[..end.map_or(mention.len(), |(offset, _)| offset)];
                rest = &mention[word.len()..];
                word.trim_end_matches(|last: char| !last.is_alphanumeric() && last != '_')
            }
        };
        let path = path.split('#').next().unwrap_or(path);
        if path.contains("\\ ") {
            paths.insert(path.replace("\\ ", " ").into());
        } else if !path.is_empty() {
            paths.insert(path.into());
        }
    }
    paths
}

/// Returns whether a host wrote `prompt` in the user's role.
pub(super) fn is_generated_prompt(prompt: &str) -> bool {
    let prompt = prompt.trim_start();
    GENERATED_PROMPT_PREFIXES
        .iter()
        .any(|prefix| prompt.starts_with(prefix))
}

fn is_hookify_slash_command(prompt: &str) -> bool {
    let Some(rest) = prompt.trim_start().strip_prefix("/hookify") else {
        return false;
    };
    rest.is_empty() || rest.starts_with(|next: char| next == ':' || next.is_whitespace())
}

/// Returns the first of `keys` as text, which is empty if none is present.
pub(super) fn get_lazy_text<'a>(object: &JsonObject<'a>, keys: &[&str]) -> LazyText<'a> {
    object
        .get_first(keys)
        .map(LazyText::Json)
        .unwrap_or_default()
}

/// Returns the string at `key`, unless it is empty.
pub(super) fn get_nonempty_str<'a>(object: &JsonObject<'a>, key: &str) -> Option<Cow<'a, str>> {
    object.get_str(key).filter(|text| !text.is_empty())
}

/// Returns the members of the object at `key`; none if it is absent or of another type.
pub(super) fn get_object<'a>(object: &JsonObject<'a>, key: &str) -> JsonObject<'a> {
    object.get(key).map(RawJson::to_object).unwrap_or_default()
}

/// Returns the items of the array at `key`; none if it is absent or of another type.
pub(super) fn get_items<'a>(object: &JsonObject<'a>, key: &str) -> Vec<RawJson<'a>> {
    object.get(key).map(RawJson::to_items).unwrap_or_default()
}

/// Returns whether the value at `key` is `true`.
pub(super) fn is_key_true(object: &JsonObject, key: &str) -> bool {
    object.get(key).is_some_and(RawJson::is_true)
}

/// Returns whether the value at `key` is the string `expected`.
pub(super) fn has_string(object: &JsonObject, key: &str, expected: &str) -> bool {
    object.get_str(key).is_some_and(|actual| actual == expected)
}

/// Resolves a `path` from a tool's input against `cwd`, or against the home directory after `~/`.
pub(super) fn resolve_tool_path(cwd: &AbsolutePath, path: &str) -> AbsolutePath {
    if let Some(relative) = path.strip_prefix("~/")
        && let Some(home) = os::get_home_directory()
    {
        return home.join(relative);
    }
    cwd.join(path)
}

/// Returns the directory in the environment variable `variable`, or else `~/default_name`.
pub(super) fn get_user_directory(
    variable: &str,
    home: Option<&AbsolutePath>,
    default_name: &str,
) -> Option<AbsolutePath> {
    os::get_directory_variable(variable).or_else(|| Some(home?.join(default_name)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_mentioned_paths() {
        let prompt = "@a.txt, mail@host @@ (@no) @\"b c.md\"\n@src/d.rs#L3-9 @e\\ f? @a.txt @";
        let paths = Vec::from_iter(find_mentioned_paths(prompt));
        assert_eq!(paths, ["a.txt", "b c.md", "e f", "src/d.rs"]);
    }
}
