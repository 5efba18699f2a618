//! Everything outside the process: files, the environment, git, and the platform's conventions.

mod file_system;
mod git;
mod git_status;
mod memory;
pub mod os;
mod os_file_system;
pub mod platform;
mod project;

pub use file_system::{EntryVisitor, FileSystem, FileType};
pub use git::Repository;
pub use git_status::{FileChange, FileStatus, StatusCache, StatusEntry, StatusReport};
pub use memory::MemoryFileSystem;
pub use os_file_system::OsFileSystem;
pub use project::{CONFIG_DIRECTORY_NAME, HostDirectories, Project};
