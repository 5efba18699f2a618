//! Shell scripts that are files of their own.

use super::reader::{FILE_SIZE_ERROR, ScriptReader};
use super::request::Script;
use crate::base::{AbsolutePath, EvaluationError};

/// The names of POSIX shells, which are also the extensions of their scripts.
const SHELL_NAMES: &str = "sh bash zsh dash ksh ash";
/// The scripts that build tools and version managers generate or install. They count as programs and
/// are not followed: they have none of the project's commands, and can exceed the analysis's limits.
const TOOL_SCRIPT_NAMES: &str =
    "gradlew mvnw configure config.status libtool nvm.sh asdf.sh conda.sh sdkman-init.sh";

/// Loads `file`, which a shell is told to read.
pub(super) fn load_shell_file(
    reader: &mut ScriptReader,
    directory: &AbsolutePath,
    file: &str,
) -> Result<(), EvaluationError> {
    let path = directory.join(file);
    if is_tool_script(&path) {
        return Ok(());
    }
    match reader.read_file(&path)? {
        Some(text) => reader.add_script(create_script(directory, file, text)),
        None => Ok(()),
    }
}

/// Loads the program `file` if it is a shell script.
pub(super) fn load_executable(
    reader: &mut ScriptReader,
    directory: &AbsolutePath,
    file: &str,
) -> Result<(), EvaluationError> {
    let path = directory.join(file);
    if is_tool_script(&path) {
        return Ok(());
    }
    let extension = path
        .as_path()
        .extension()
        .and_then(|extension| extension.to_str());
    let has_shell_extension = extension.is_some_and(is_shell_name);
    let text = match reader.read_file(&path) {
        Ok(Some(text)) => text,
        Ok(None) => return Ok(()),
        // Compiled programs are commonly that large, and shell scripts are not.
        Err(error) if error == FILE_SIZE_ERROR && !has_shell_extension => return Ok(()),
        Err(error) => return Err(error),
    };
    let is_shell_script = if text.starts_with("#!") {
        has_shell_shebang(&text)
    } else {
        has_shell_extension || extension.is_none()
    };
    if is_shell_script {
        reader.add_script(create_script(directory, file, text))?;
    }
    Ok(())
}

/// Returns whether the first line of `text`, which starts with `#!`, names a POSIX shell.
pub(super) fn has_shell_shebang(text: &str) -> bool {
    let shebang = text.lines().next().unwrap_or_default();
    shebang.split(['!', '/', ' ', '\t']).any(is_shell_name)
}

fn is_tool_script(path: &AbsolutePath) -> bool {
    TOOL_SCRIPT_NAMES
        .split(' ')
        .any(|name| name == path.file_name())
}

fn is_shell_name(name: &str) -> bool {
    SHELL_NAMES.split(' ').any(|shell| shell == name)
}

fn create_script(directory: &AbsolutePath, file: &str, text: String) -> Script {
    let path = directory.join(file);
    // Any other prefix may come from an environment variable, whose value is never displayed.
    let name = path
        .strip_directory_prefix(directory)
        .unwrap_or(path.file_name());
    Script {
        name: name.into(),
        path,
        directory: directory.clone(),
        text,
    }
}
