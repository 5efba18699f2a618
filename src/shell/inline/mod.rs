//! The commands and file operations of programs that a command line gives to an interpreter.

mod evaluator;
mod functions;
mod lexer;
mod literal;
mod operation;
mod scanner;
#[cfg(test)]
mod tests;
mod value;

pub use operation::{InlineAccess, InlineLanguage, InlineOperation, InlineScan, InlineString};
pub use scanner::scan_inline_program;
