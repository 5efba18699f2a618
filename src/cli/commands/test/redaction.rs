//! Keeps the values of environment variables out of the paths that `hookify test` prints.
//!
//! The engine reports a word as it was typed. After `cd $NAME`, the value is also part of the
//! directory of each later invocation, and of each relative path.

use crate::shell::ShellAnalysis;

/// The words of one command line that have a value from the environment.
pub struct Redaction {
    /// Each value with its typed form, both enclosed in `/`.
    replacements: Vec<(String, String)>,
}

impl Redaction {
    /// Collects the words of `analysis`, if the event has a command.
    pub fn new(analysis: Option<&ShellAnalysis>) -> Self {
        let mut replacements = Vec::new();
        for invocation in analysis.map_or(&[][..], ShellAnalysis::get_invocations) {
            for argument in &invocation.arguments {
                let typed_word = argument.get_unexpanded_text();
                let (mut value, mut typed_word) =
                    (get_path_part(argument.as_str()), get_path_part(&typed_word));
                // A later `cd ..` removes the literal components that follow the variable.
                while let Some((value_parent, name)) = value.rsplit_once('/')
                    && let Some((typed_parent, typed_name)) = typed_word.rsplit_once('/')
                    && name == typed_name
                {
                    (value, typed_word) = (value_parent, typed_parent);
                }
                if value != typed_word && typed_word.contains('$') && !value.is_empty() {
                    replacements.push((format!("/{value}/"), format!("/{typed_word}/")));
                }
            }
        }
        replacements.sort();
        replacements.dedup();
        Self { replacements }
    }

    /// Returns `path` with each run of components that is such a value replaced by its typed form.
    pub fn redact_path(&self, path: &str) -> String {
        let mut text = format!("/{path}/");
        for (value, typed_word) in &self.replacements {
            text = text.replace(value, typed_word);
        }
        let text = &text[1..text.len() - 1];
        // The value of a leading variable was absolute.
        text.strip_prefix('/')
            .filter(|rest| rest.starts_with('$'))
            .unwrap_or(text)
            .into()
    }
}

/// Returns the components that `word` adds to a path, without the name of an option.
fn get_path_part(word: &str) -> &str {
    let mut path = match word.split_once('=') {
        Some((option, value)) if option.starts_with('-') => value,
        _ => word,
    };
    while let Some(rest) = path.strip_prefix("./").or_else(|| path.strip_prefix("../")) {
        path = rest;
    }
    path.trim_matches('/')
}
