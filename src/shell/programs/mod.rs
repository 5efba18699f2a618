//! What hookify knows about particular programs: one table of specifications, and one parser that
//! applies a specification to an argument vector. Nothing here does I/O.
//!
//! To add a program, an option or a wrapper, edit the matching file in `table/`.

mod arguments;
mod call;
mod cmdlet;
mod name;
mod nested;
mod options;
mod spec;
mod table;
#[cfg(test)]
mod tests;

pub use super::unknown_value::UNKNOWN_VALUE;
pub use call::{ArgumentValue, NestedCommand, NestedTarget, ParsedOption, ProgramCall, Subcommand};
pub use cmdlet::parse_cmdlet_call;
pub use name::{is_assignment, normalize_program_name, strip_system_directory};
pub use options::OptionRole;
pub use spec::{FileOperands, InvocationKind, ProgramSpec, TaskRunner, Traits};
pub use table::has_spelled_out_option;

use arguments::parse_arguments;
use nested::find_nested_commands;
use table::find_program_spec;

/// Parses an argument vector whose first word is the program. [`UNKNOWN_VALUE`] in a word stands
/// for text that only the running shell knows. Time and memory are linear in `words`.
pub fn parse_call(words: &[impl AsRef<str>]) -> ProgramCall {
    let words: Vec<&str> = words.iter().map(AsRef::as_ref).collect();
    let mut parsed = parse_arguments(&words, 0);
    let mut nested_commands = find_nested_commands(&parsed, &words);
    if parsed.has_ambiguous_operand {
        // An unknown option may take a value. Assume that each does, and then each but the last.
        let with_values = parse_arguments(&words, usize::MAX);
        let value_count = with_values.assumed_value_count;
        let mut readings = vec![with_values];
        if value_count > 1 {
            readings.push(parse_arguments(&words, value_count - 1));
        }
        for reading in readings {
            if reading.command_start.is_some()
                && let Some(candidate) = find_nested_commands(&reading, &words).into_iter().next()
                && !nested_commands.contains(&candidate)
            {
                nested_commands.push(candidate);
            }
        }
    }
    parsed.call.nested_commands = nested_commands;
    parsed.call
}

/// Returns whether `word` names a program that has a specification.
pub fn is_known_program(word: &str) -> bool {
    find_program_spec(&normalize_program_name(word)).is_some()
}

/// Returns whether `word` names a program that executes text: a shell, `eval`, `ssh`, an
/// interpreter, a database client and the like.
pub fn is_runner_program(word: &str) -> bool {
    find_program_spec(&normalize_program_name(word))
        .is_some_and(|spec| spec.has_trait(Traits::RUNNER))
}
