//! The input and the result of scanning an inline program.

use std::ops::Range;

use crate::base::EvaluationError;

/// The language of a program that is given to an interpreter as text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InlineLanguage {
    /// Python.
    Python,
    /// JavaScript or TypeScript, for Node.js, Deno or Bun.
    JavaScript,
    /// Ruby.
    Ruby,
    /// Perl.
    Perl,
    /// awk.
    Awk,
}

/// A string that an inline program computes from its literals.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InlineString {
    /// The value with escapes decoded, and `UNKNOWN_VALUE` for each part that is not a literal.
    pub text: String,
    /// The bytes of the program's text that the value comes from, without the outer quotes.
    pub span: Range<usize>,
}

/// What an inline program does to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InlineAccess {
    /// It reads the file.
    Read,
    /// It creates or replaces the file.
    Write,
    /// It appends to the file.
    Append,
    /// It deletes the file, or the directory with its contents.
    Delete,
    /// It renames the file or directory.
    MoveSource,
}

/// A call of a well-known function with known arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum InlineOperation {
    /// A POSIX command line that a shell runs.
    Script {
        /// The command line.
        script: InlineString,
        /// The `cwd` argument or the last `chdir`, in the notation of a file's `path`.
        directory: Option<String>,
    },
    /// A program that runs without a shell.
    Program {
        /// The argument vector, which is never empty.
        arguments: Vec<InlineString>,
        /// The `cwd` argument or the last `chdir`, in the notation of a file's `path`.
        directory: Option<String>,
    },
    /// An operation on a file.
    File {
        /// The kind of the operation.
        access: InlineAccess,
        /// A path without wildcards, whose start is known. It is absolute, relative to the
        /// interpreter's directory, or `~` or `~/…` for the home directory.
        path: InlineString,
        /// The text that is written, if it is a literal argument of the same call.
        text: Option<String>,
    },
}

/// The result of scanning an inline program.
#[derive(Clone, Debug, Default)]
pub struct InlineScan {
    /// The operations, in the order in which their calls end in the text.
    pub operations: Vec<InlineOperation>,
    /// The limit that the program exceeds, in which case `operations` may be incomplete.
    pub error: Option<EvaluationError>,
}
