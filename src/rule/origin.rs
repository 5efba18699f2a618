//! The file that a rule comes from.

use serde::{Deserialize, Serialize};

use crate::base::AbsolutePath;

/// The kind of directory that a rule was loaded from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RuleScope {
    /// The user's configuration directory.
    User,
    /// The user's steerhook directory. No other file overrides its rules.
    Steerhook,
    /// `.claude/` of the project directory or of an ancestor in the repository.
    Project,
    /// `.claude/` of any other directory in the repository. Its rules apply only below it.
    Package,
}

impl RuleScope {
    /// Returns the name that `list` displays.
    pub fn get_name(self) -> &'static str {
        match self {
            Self::User | Self::Steerhook => "user",
            Self::Project => "project",
            Self::Package => "package",
        }
    }
}

/// The location of one rule file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RuleOrigin {
    /// The file, without links resolved.
    pub path: AbsolutePath,
    /// The kind of directory that contains it.
    pub scope: RuleScope,
    /// The directory that the rule's relative paths start from.
    pub base_directory: AbsolutePath,
    /// Whether `path` is a symbolic link, whose target may have any name.
    pub is_link: bool,
}

impl RuleOrigin {
    /// Returns the last component of `path`.
    pub fn get_file_name(&self) -> &str {
        self.path.file_name()
    }

    /// Returns the NAME of `hookify.NAME.local.md` or `NAME.md`.
    pub fn get_default_name(&self) -> &str {
        let mut name = self.get_file_name();
        if let Some((stem, extension)) = name.rsplit_once('.')
            && extension.eq_ignore_ascii_case("md")
        {
            name = stem;
        }
        let name = name.strip_prefix("hookify.").unwrap_or(name);
        name.strip_suffix(".local").unwrap_or(name)
    }
}
