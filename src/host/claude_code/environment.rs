//! The environment variables through which Claude Code names directories.

use std::fs::File;
use std::io::Write;

use crate::base::AbsolutePath;
use crate::host::payload::get_user_directory;
use crate::system::{CONFIG_DIRECTORY_NAME, Project, os};

/// Names the project to hooks.
const PROJECT_VARIABLE: &str = "CLAUDE_PROJECT_DIR";
/// Names the project to `hookify` in the Bash tool, which does not get [`PROJECT_VARIABLE`].
const EXPORTED_PROJECT_VARIABLE: &str = "HOOKIFY_PROJECT_DIR";

/// Returns the user's configuration directory, usually `~/.claude`.
pub fn get_config_directory(home: Option<&AbsolutePath>) -> Option<AbsolutePath> {
    get_user_directory("CLAUDE_CONFIG_DIR", home, CONFIG_DIRECTORY_NAME)
}

/// Returns the directory that the client which runs this hook was started in.
pub(super) fn get_hook_project() -> AbsolutePath {
    os::get_directory_variable(PROJECT_VARIABLE).unwrap_or_else(os::get_working_directory)
}

/// Returns the project of the session that runs this subcommand, if one does.
pub fn get_session_project() -> Option<AbsolutePath> {
    os::get_directory_variable(PROJECT_VARIABLE)
        .or_else(|| os::get_directory_variable(EXPORTED_PROJECT_VARIABLE))
}

/// Appends the project's directory to the script that the Bash tool runs before each command.
pub(super) fn export_project_directory(project: &Project) {
    let Some(path) = std::env::var_os("CLAUDE_ENV_FILE").filter(|path| !path.is_empty()) else {
        return;
    };
    let directory = project.directory.as_str().replace('\'', r"'\''");
    let line = format!("export {EXPORTED_PROJECT_VARIABLE}='{directory}'\n");
    if let Ok((mut file, _)) = os::open_private_file(path.as_ref(), File::options().append(true)) {
        // Without the line, a subcommand finds the project from its working directory.
        let _ = file.write_all(line.as_bytes());
    }
}
