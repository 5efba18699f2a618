//! The shell text of `package.json` scripts, script files, Makefiles and justfiles.

mod justfile;
mod loader;
mod makefile;
mod package_json;
mod reader;
mod request;
mod script_file;
#[cfg(test)]
mod tests;
mod workspace;

pub use loader::ScriptLoader;
pub use request::{Script, ScriptRequest};
