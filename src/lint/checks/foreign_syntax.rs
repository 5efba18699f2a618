//! A pattern in the syntax of another operator, or of another tool.

use crate::rule::{Condition, Diagnostic, DiagnosticCode, Field, Predicate, Rule};

/// Names that are programs, and hardly ever arguments.
const PROGRAM_NAMES: [&str; 12] = [
    "git", "npm", "npx", "pnpm", "yarn", "bun", "pip", "uv", "cargo", "docker", "kubectl", "sudo",
];

/// Reports the first such mistake in `condition`.
pub fn check_condition(_rule: &Rule, condition: &Condition) -> Option<Diagnostic> {
    let text = condition.format_pattern();
    let (message, help) = match condition.predicate {
        Predicate::Runs(_) if text.split(", ").any(joins_commands_with_bar) => (
            "| chooses between single words, not between commands",
            "put a comma between the commands",
        ),
        Predicate::Glob(_) if text.contains('|') || text.replace(", ", "").contains(" *") => {
            ("this is read as one glob", "put commas between the globs")
        }
        Predicate::Glob(_)
            if text.starts_with('^')
                || text.ends_with('$')
                || text.contains(r"\.") && !text.contains('*') =>
        {
            (
                "this looks like a regex, but is read as a glob",
                "write a glob such as *.env, or a regex on `file_path`",
            )
        }
        Predicate::Text(_) if is_code_span(&text) => (
            "the backticks are part of the pattern",
            "delete them, or write [`] to match one",
        ),
        Predicate::Text(_)
            if text.starts_with("[\"") && text.ends_with("\"]") && text.contains("\", \"") =>
        {
            (
                "this looks like a list, but is read as a class of single characters",
                "join the items with |",
            )
        }
        Predicate::Text(_)
            if text.starts_with('/')
                && ["/i", "/gi", "/g"]
                    .iter()
                    .any(|flags| text.ends_with(flags)) =>
        {
            (
                "the slashes and flags are part of the pattern",
                "delete them; letter case is ignored anyway",
            )
        }
        Predicate::Text(_) if condition.field == Field::Branch && text.contains(' ') => (
            "no branch has a space in its name",
            "for several, use a regex such as ^(main|master)$",
        ),
        _ => return None,
    };
    Some(Diagnostic::new(
        DiagnosticCode::ForeignSyntax,
        condition.span,
        message,
        help,
    ))
}

/// Returns whether `command` has the form of `npm install|yarn add`.
fn joins_commands_with_bar(command: &str) -> bool {
    let words: Vec<_> = command.split(' ').collect();
    let is_program = |name| PROGRAM_NAMES.contains(&name) || name == words[0];
    words
        .array_windows()
        .any(|[_, middle, _]| middle.split('|').skip(1).any(is_program))
}

fn is_code_span(text: &str) -> bool {
    let content = text
        .strip_prefix('`')
        .and_then(|rest| rest.strip_suffix('`'));
    content
        .is_some_and(|content| content.starts_with(char::is_alphanumeric) && !content.contains('`'))
}
