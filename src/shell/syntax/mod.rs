//! The syntax tree of a command line, its parser, and the map from parsed text to typed text.

pub mod ast;
mod escape;
mod parser;
mod powershell;
mod source_map;

pub use escape::decode_escape_sequence;
pub use parser::parse_assignment_prefix;
pub use powershell::{ARRAY_SEPARATOR, resolve_cmdlet_name};
pub use source_map::{ExpansionStatus, MappedString, SourceMap};

use crate::base::Dialect;

/// Parses `source`, which is nested in `depth` levels of other commands. It never fails: see
/// [`ast::Script::has_syntax_error`] and [`ast::Script::is_too_deep`].
pub fn parse_script(source: MappedString, dialect: Dialect, depth: usize) -> ast::Script {
    match dialect {
        Dialect::Posix => parser::parse_posix_script(source, depth),
        Dialect::PowerShell => powershell::parse_powershell_script(source, depth),
    }
}
