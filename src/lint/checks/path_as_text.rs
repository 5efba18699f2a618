//! A regex for a path that is matched against the text being written.

use super::probe::get_only_regex;
use crate::event::EventKindSet;
use crate::rule::{Condition, Diagnostic, DiagnosticCode, Field, Rule};

const EXTENSIONS: [&str; 17] = [
    "env", "pem", "key", "lock", "json", "yaml", "yml", "toml", "md", "py", "ts", "tsx", "js",
    "jsx", "rs", "go", "sql",
];
/// Fragments that show that a regex describes code or a URL.
const CODE_FRAGMENTS: [&str; 8] = [" ", "\"", "'", "=", "<", r"\s", "://", "process"];

/// Reports `condition` if it looks like such a regex. A `pattern` that ends in `$` reads the path.
pub fn check_condition(rule: &Rule, condition: &Condition) -> Option<Diagnostic> {
    let source = get_only_regex(condition)?.get_source();
    let is_about_path = match condition.field {
        Field::Main => {
            rule.kinds == EventKindSet::FILE
                && !source.trim_end_matches(')').ends_with('$')
                && source
                    .split('|')
                    .any(|alternative| is_path_like(alternative) && !alternative.ends_with('$'))
        }
        Field::NewText | Field::AddedText => source.strip_suffix('$').is_some_and(is_path_like),
        _ => false,
    };
    if !is_about_path {
        return None;
    }
    Some(Diagnostic::new(
        DiagnosticCode::PathAsText,
        condition.span,
        "this looks like a path, but is matched against the text being written",
        "use `paths:`, or a condition on `file_path`",
    ))
}

fn is_path_like(regex: &str) -> bool {
    let regex = regex.trim_matches(['(', ')']);
    let has_extension = regex.rsplit_once(r"\.").is_some_and(|(_, extension)| {
        EXTENSIONS.contains(&extension.trim_matches(['(', ')', '?', ':']))
    });
    let has_directory =
        regex.ends_with('/') && regex.len() > 3 && !regex.ends_with("//") || regex.contains("/.*");
    (has_extension || has_directory)
        && !CODE_FRAGMENTS
            .iter()
            .any(|fragment| regex.contains(fragment))
}
