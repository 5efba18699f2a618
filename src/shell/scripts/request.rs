//! What a command line starts from disk, and the shell text that is found there.

use std::rc::Rc;

use crate::base::AbsolutePath;

/// Something that an invocation starts from disk.
#[derive(Clone, Copy, Debug)]
pub enum ScriptRequest<'a> {
    /// A script of the nearest `package.json`, with its `pre` and `post` scripts.
    PackageScript {
        /// The key in `scripts`, in which `*` is a wildcard.
        name: &'a str,
        /// The words that the package manager appends to the script.
        arguments: &'a [&'a str],
        /// The names or paths of the workspace packages to use instead of the nearest.
        workspaces: &'a [String],
    },
    /// Targets of a Makefile, with their prerequisites.
    Make {
        /// The value of `-f`.
        file: Option<&'a str>,
        /// The operands: targets and `NAME=VALUE` overrides. No target means the default one.
        operands: &'a [&'a str],
    },
    /// Recipes of a justfile, with their dependencies.
    Just {
        /// The value of `--justfile`.
        file: Option<&'a str>,
        /// The operands: `NAME=VALUE` overrides, recipes and their arguments.
        operands: &'a [&'a str],
    },
    /// A file that a shell reads, as in `bash FILE` and `source FILE`.
    ShellFile(&'a str),
    /// A program that is named by a path. Only a shell script is followed.
    Executable(&'a str),
}

/// POSIX shell text that was read from disk. Each runs in a shell of its own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Script {
    /// The name for display, such as `package.json (ship)` or `tools/ship.sh`.
    pub name: Rc<str>,
    /// The file that contains the script. With `name`, it identifies the script in a cycle.
    pub path: AbsolutePath,
    /// The directory that the script starts in.
    pub directory: AbsolutePath,
    /// The text, with `UNKNOWN_VALUE` for each part that the file does not determine.
    pub text: String,
}
