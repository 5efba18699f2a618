//! Reads script files and collects scripts, and enforces the limits on both.

use std::io::ErrorKind;

use super::request::Script;
use crate::base::{AbsolutePath, EvaluationError, MAX_NESTING_DEPTH};
use crate::system::FileSystem;

/// The size of the largest file that scripts are read from, in bytes.
const MAX_SCRIPT_FILE_SIZE: usize = 1 << 20;
/// The total size of the files that one command line starts and of their expansions, in bytes.
const MAX_TOTAL_SCRIPT_SIZE: usize = 8 << 20;
/// The number of scripts and recipe lines that one command line may start.
const MAX_SCRIPT_COUNT: usize = 4096;
/// What a file or an expansion counts as at least, in bytes, which limits the number of empty ones.
const MIN_COUNTED_SIZE: usize = 16;

/// The error for a file that exceeds [`MAX_SCRIPT_FILE_SIZE`].
pub(super) const FILE_SIZE_ERROR: EvaluationError = EvaluationError::LimitExceeded {
    subject: "a script file that the command starts",
    limit: MAX_SCRIPT_FILE_SIZE >> 20,
    unit: "MiB",
};

/// How much of the limits one command line has used.
#[derive(Debug, Default)]
pub(super) struct ScriptUsage {
    total_size: usize,
    script_count: usize,
}

/// The input and the output of one request.
pub(super) struct ScriptReader<'a> {
    pub file_system: &'a dyn FileSystem,
    usage: &'a mut ScriptUsage,
    scripts: Vec<Script>,
}

impl<'a> ScriptReader<'a> {
    pub fn new(file_system: &'a dyn FileSystem, usage: &'a mut ScriptUsage) -> Self {
        Self {
            file_system,
            usage,
            scripts: Vec::new(),
        }
    }

    pub fn into_scripts(self) -> Vec<Script> {
        self.scripts
    }

    /// Returns the text of `path` with `\n` line ends, or `None` if it is unreadable or binary.
    pub fn read_file(&mut self, path: &AbsolutePath) -> Result<Option<String>, EvaluationError> {
        self.reserve_size(0)?;
        let text = match self
            .file_system
            .read_text(path, MAX_SCRIPT_FILE_SIZE as u64)
        {
            Ok(text) => text,
            Err(error) if error.kind() == ErrorKind::FileTooLarge => return Err(FILE_SIZE_ERROR),
            Err(_) => return Ok(None),
        };
        if text.contains('\0') {
            return Ok(None);
        }
        self.reserve_size(text.len())?;
        Ok(Some(text.replace("\r\n", "\n")))
    }

    /// Returns the path and the text of the first of `candidates` that is readable.
    pub fn read_first_file(
        &mut self,
        candidates: impl IntoIterator<Item = AbsolutePath>,
    ) -> Result<Option<(AbsolutePath, String)>, EvaluationError> {
        for path in candidates {
            if let Some(text) = self.read_file(&path)? {
                return Ok(Some((path, text)));
            }
        }
        Ok(None)
    }

    /// Counts `size` bytes of text that is read or expanded.
    pub fn reserve_size(&mut self, size: usize) -> Result<(), EvaluationError> {
        self.usage.total_size += size.max(MIN_COUNTED_SIZE);
        if self.usage.total_size > MAX_TOTAL_SCRIPT_SIZE {
            return Err(EvaluationError::LimitExceeded {
                subject: "the text of the scripts that the command starts",
                limit: MAX_TOTAL_SCRIPT_SIZE >> 20,
                unit: "MiB",
            });
        }
        Ok(())
    }

    /// Appends `script` to the result, unless its text is blank.
    pub fn add_script(&mut self, script: Script) -> Result<(), EvaluationError> {
        if script.text.trim().is_empty() {
            return Ok(());
        }
        self.usage.script_count += 1;
        if self.usage.script_count > MAX_SCRIPT_COUNT {
            return Err(EvaluationError::LimitExceeded {
                subject: "the number of scripts that the command starts",
                limit: MAX_SCRIPT_COUNT,
                unit: "scripts and recipe lines",
            });
        }
        self.scripts.push(script);
        Ok(())
    }
}

/// Fails if `depth` nested variables, includes or prerequisites leave no room for another.
pub(super) fn check_nesting_depth(depth: usize) -> Result<(), EvaluationError> {
    if depth >= MAX_NESTING_DEPTH {
        return Err(EvaluationError::LimitExceeded {
            subject: "the nesting of variables, includes or prerequisites in a recipe",
            limit: MAX_NESTING_DEPTH,
            unit: "levels",
        });
    }
    Ok(())
}
