//! Dispatches a request to the parser of its file format.

use super::reader::{ScriptReader, ScriptUsage};
use super::request::{Script, ScriptRequest};
use super::{justfile, makefile, package_json, script_file, workspace};
use crate::base::{AbsolutePath, EvaluationError};
use crate::system::FileSystem;

/// Loads the scripts of one command line, within limits on their total number and size.
#[derive(Debug, Default)]
pub struct ScriptLoader {
    usage: ScriptUsage,
}

impl ScriptLoader {
    /// Returns the scripts that `request` runs when it is made in `directory`, in execution order.
    /// A missing, binary or malformed file has none. The caller detects cycles between requests.
    pub fn load_scripts(
        &mut self,
        file_system: &dyn FileSystem,
        directory: &AbsolutePath,
        request: ScriptRequest,
    ) -> Result<Vec<Script>, EvaluationError> {
        let mut reader = ScriptReader::new(file_system, &mut self.usage);
        match request {
            ScriptRequest::PackageScript {
                name,
                arguments,
                workspaces: [],
            } => {
                package_json::load_package_scripts(&mut reader, directory, name, arguments)?;
            }
            ScriptRequest::PackageScript {
                name,
                arguments,
                workspaces,
            } => {
                for package in workspace::select_packages(&mut reader, directory, workspaces)? {
                    package_json::load_package_scripts(&mut reader, &package, name, arguments)?;
                }
            }
            ScriptRequest::Make { file, operands } => {
                makefile::load_targets(&mut reader, directory, file, operands)?;
            }
            ScriptRequest::Just { file, operands } => {
                justfile::load_recipes(&mut reader, directory, file, operands)?;
            }
            ScriptRequest::ShellFile(file) => {
                script_file::load_shell_file(&mut reader, directory, file)?;
            }
            ScriptRequest::Executable(file) => {
                script_file::load_executable(&mut reader, directory, file)?;
            }
        }
        Ok(reader.into_scripts())
    }
}
