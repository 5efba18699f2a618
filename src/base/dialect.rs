//! The shell languages that hookify parses.

use super::path::PathStyle;

/// The language of a command line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    /// `sh`, with the common extensions of bash and zsh.
    #[default]
    Posix,
    /// Windows PowerShell and PowerShell 7.
    PowerShell,
}

impl Dialect {
    /// Returns the style of the paths that a command in this language names.
    pub fn get_path_style(self) -> PathStyle {
        match self {
            Self::Posix => PathStyle::NATIVE,
            Self::PowerShell => PathStyle::Windows,
        }
    }
}
