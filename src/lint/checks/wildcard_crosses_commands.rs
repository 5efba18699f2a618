//! A regex such as `git push.*-f`, whose `.*` extends into the next command of a line.

use super::probe::{get_command_regex, is_match};
use crate::rule::{Condition, Diagnostic, DiagnosticCode, Rule};

/// The number of wildcards of one regex that are tried.
const MAX_WILDCARD_COUNT: usize = 16;
/// Everyday commands that follow another in a line, as the program and its arguments.
const FOLLOWING_COMMANDS: [(&str, &str); 10] = [
    ("rm", "-f build.log"),
    ("rm", "-rf build"),
    ("git switch", "main"),
    ("git switch", "master"),
    ("git log", "-n 5"),
    ("grep", "-i error build.log"),
    ("pytest", "-v"),
    ("mkdir", "-p build"),
    ("docker compose up", "-d"),
    ("ls", "-a"),
];
/// Regex syntax, and the text that a sample has for it.
const SAMPLE_TEXTS: [(&str, &str); 9] = [
    (".*?", " x "),
    (".*", " x "),
    (".+", " x "),
    (r"\s+", " "),
    (r"\s*", " "),
    (r"\s", " "),
    (r"\b", ""),
    ("^", ""),
    ("?:", ""),
];

/// Reports `condition` if it matches two everyday commands together, but neither alone.
pub fn check_condition(rule: &Rule, condition: &Condition) -> Option<Diagnostic> {
    let matcher = get_command_regex(rule, condition)?;
    let source = matcher.get_source();
    let wildcards = source.match_indices(".*").chain(source.match_indices(".+"));
    for (offset, wildcard) in wildcards.take(MAX_WILDCARD_COUNT) {
        let Some(first) =
            generate_command(&source[..offset]).filter(|first| !is_match(matcher, first))
        else {
            continue;
        };
        for (program, arguments) in FOLLOWING_COMMANDS {
            let second = format!("{program} {arguments}");
            // A regex that needs the second program's name is meant to span commands.
            if is_match(matcher, &format!("{first} && x {arguments}"))
                && !is_match(matcher, &second)
            {
                return Some(Diagnostic::new(
                    DiagnosticCode::WildcardCrossesCommands,
                    condition.span,
                    format!(
                        "`{wildcard}` extends into the next command, so this matches `{first} && {second}`"
                    ),
                    format!(
                        "use `runs`, or write `[^;&|]{}` for `{wildcard}`",
                        &wildcard[1..]
                    ),
                ));
            }
        }
    }
    None
}

/// Returns a command that the unfinished regex `prefix` matches, with one more operand. Returns
/// `None` if the result would contain more than words and options.
fn generate_command(prefix: &str) -> Option<String> {
    let mut text = prefix.to_owned();
    for (syntax, sample) in SAMPLE_TEXTS {
        text = text.replace(syntax, sample);
    }
    // Each group keeps its last alternative.
    let mut command = String::new();
    let mut group_starts = vec![0];
    for character in text.chars() {
        match character {
            '(' => group_starts.push(command.len()),
            ')' => drop(group_starts.pop()),
            '|' => command.truncate(*group_starts.last()?),
            '?' => {}
            _ => command.push(character),
        }
    }
    let is_plain = command
        .chars()
        .all(|character| character.is_ascii_alphanumeric() || " -_".contains(character));
    let words: Vec<_> = command.split_whitespace().collect();
    if !is_plain || !words.first()?.starts_with(char::is_alphabetic) {
        return None;
    }
    Some(format!("{} x", words.join(" ")))
}
