//! The scripts of `package.json`.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::reader::ScriptReader;
use super::request::Script;
use crate::base::{AbsolutePath, EvaluationError};
use crate::pattern::matches_wildcard;

#[derive(Deserialize)]
struct Package {
    scripts: Map<String, Value>,
}

/// Loads the scripts of the nearest `package.json` whose keys match `pattern`.
pub(super) fn load_package_scripts(
    reader: &mut ScriptReader,
    directory: &AbsolutePath,
    pattern: &str,
    arguments: &[&str],
) -> Result<(), EvaluationError> {
    let candidates = directory
        .ancestors()
        .map(|ancestor| ancestor.join("package.json"));
    let Some((path, text)) = reader.read_first_file(candidates)? else {
        return Ok(());
    };
    let Ok(Package { scripts }) = serde_json::from_str(&text) else {
        return Ok(());
    };
    for name in scripts.keys().filter(|key| matches_wildcard(pattern, key)) {
        add_script_with_hooks(reader, &path, &scripts, name, arguments)?;
    }
    Ok(())
}

/// Adds `preNAME`, `NAME` with `arguments`, and `postNAME` from the `scripts` of the file `path`.
fn add_script_with_hooks(
    reader: &mut ScriptReader,
    path: &AbsolutePath,
    scripts: &Map<String, Value>,
    name: &str,
    arguments: &[&str],
) -> Result<(), EvaluationError> {
    for prefix in ["pre", "", "post"] {
        let key = format!("{prefix}{name}");
        let Some(Value::String(command)) = scripts.get(&key) else {
            continue;
        };
        let mut text = command.clone();
        if prefix.is_empty() {
            for argument in arguments {
                text.push(' ');
                text.push_str(&quote_word(argument));
            }
        }
        reader.add_script(Script {
            name: format!("package.json ({key})").into(),
            path: path.clone(),
            directory: path.join(".."),
            text,
        })?;
    }
    Ok(())
}

/// Returns shell text that expands to exactly `word`.
fn quote_word(word: &str) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || "-_=./:@,+".contains(character);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.into();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}
