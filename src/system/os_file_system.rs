//! The [`FileSystem`] of the operating system.

use std::ffi::OsStr;
use std::io::{self, Read};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::{env, fs, thread};

use super::file_system::{EntryVisitor, FileSystem, FileType};
use super::os;
use crate::base::{AbsolutePath, Deadline, EvaluationError};

/// Variables that would make git ignore the directory that it is started in.
const GIT_LOCATION_VARIABLES: [&str; 4] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
];

/// The real files, the process's environment and the user's `git`.
#[derive(Clone, Copy, Debug, Default)]
pub struct OsFileSystem;

impl FileSystem for OsFileSystem {
    fn get_file_type(&self, path: &AbsolutePath) -> Option<FileType> {
        let metadata = fs::symlink_metadata(path).ok()?;
        Some(convert_file_type(metadata.file_type()))
    }

    fn is_directory(&self, path: &AbsolutePath) -> bool {
        path.as_path().is_dir()
    }

    fn read_text(&self, path: &AbsolutePath, max_size: u64) -> io::Result<String> {
        os::read_text(path.as_path(), max_size)
    }

    fn list_directory(&self, directory: &AbsolutePath, visit: &mut EntryVisitor) {
        for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
            if let Ok(file_type) = entry.file_type()
                && visit(&entry.file_name(), convert_file_type(file_type)).is_break()
            {
                break;
            }
        }
    }

    fn resolve_links(&self, path: &AbsolutePath) -> Option<AbsolutePath> {
        // Windows would put Git Bash's `/tmp` on the current drive, where it is not.
        if !path.as_path().is_absolute() {
            return None;
        }
        Some(AbsolutePath::from_native(&fs::canonicalize(path).ok()?))
    }

    fn read_link(&self, path: &AbsolutePath) -> Option<AbsolutePath> {
        let target = fs::read_link(path).ok()?;
        let directory = self.resolve_links(&path.parent()?)?;
        Some(AbsolutePath::from_native(&directory.as_path().join(target)))
    }

    fn get_variable(&self, name: &str) -> Option<String> {
        Some(env::var_os(name)?.to_string_lossy().into_owned())
    }

    fn run_git(
        &self,
        directory: &AbsolutePath,
        arguments: &[&OsStr],
        deadline: Deadline,
    ) -> Result<Vec<u8>, EvaluationError> {
        let describe_failure =
            |error: io::Error| EvaluationError::Failed(format!("git could not be run: {error}"));
        deadline.check()?;
        let mut command = Command::new("git");
        command
            .args(["-c", "core.fsmonitor=false"])
            .args(arguments)
            .current_dir(directory)
            .env("GIT_OPTIONAL_LOCKS", "0")
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        for variable in GIT_LOCATION_VARIABLES {
            command.env_remove(variable);
        }
        let mut child = command.spawn().map_err(describe_failure)?;
        let mut stdout = child.stdout.take().expect("standard output is piped");
        let (sender, receiver) = mpsc::channel();
        thread::Builder::new()
            .spawn(move || {
                let mut output = Vec::new();
                sender.send(stdout.read_to_end(&mut output).map(|_| output))
            })
            .map_err(describe_failure)?;
        let Ok(output) = receiver.recv_timeout(deadline.get_remaining_time()) else {
            let _ = child.kill().and_then(|()| child.wait());
            return Err(EvaluationError::Failed(
                "git did not finish within the rule timeout".into(),
            ));
        };
        let status = child.wait().map_err(describe_failure)?;
        if !status.success() {
            return Err(EvaluationError::Failed(format!("git failed with {status}")));
        }
        output.map_err(describe_failure)
    }
}

fn convert_file_type(file_type: fs::FileType) -> FileType {
    if file_type.is_symlink() {
        FileType::Link
    } else if file_type.is_dir() {
        FileType::Directory
    } else {
        FileType::File
    }
}
