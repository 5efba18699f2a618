//! Validates the keys of a rule or a condition, and the keywords that are their values.

use super::frontmatter::{Entry, Node};
use super::keywords::{BOOLEANS, Key, UNKNOWN_KEY_FIXES};
use crate::rule::{ACTIONS, Diagnostic, DiagnosticCode, KeywordTable, SourceSpan, quote_value};

/// Reports the unknown and duplicate keys among `entries`.
pub fn check_keys(entries: &[Entry], keys: &KeywordTable<Key>, diagnostics: &mut Vec<Diagnostic>) {
    let mut latest_values: Vec<(Key, &Node)> = Vec::with_capacity(8);
    for entry in entries {
        let Some(key) = keys.get(&entry.key.text) else {
            diagnostics.push(diagnose_unknown_key(entry, keys));
            continue;
        };
        match latest_values.iter_mut().find(|(known, _)| *known == key) {
            Some((_, previous_value)) => {
                diagnostics.push(diagnose_duplicate_key(key, previous_value, entry));
                *previous_value = &entry.value;
            }
            None => latest_values.push((key, &entry.value)),
        }
    }
}

/// Returns the fix for the unknown key `name`, if its intended meaning can be inferred.
pub fn suggest_key_fix(name: &str, keys: &KeywordTable<Key>) -> Option<String> {
    match keys.suggest_keyword(name) {
        Some(suggestion) => Some(format!("write `{suggestion}`")),
        None => UNKNOWN_KEY_FIXES.get(name).map(String::from),
    }
}

fn diagnose_unknown_key(entry: &Entry, keys: &KeywordTable<Key>) -> Diagnostic {
    let name = &entry.key.text;
    let code = match keys
        .suggest_keyword(name)
        .and_then(|suggestion| keys.get(suggestion))
    {
        None | Some(Key::Owner | Key::Url) => DiagnosticCode::UnknownKey,
        Some(key) if key.is_descriptive() => DiagnosticCode::IgnoredLine,
        Some(_) => DiagnosticCode::MisspeltKey,
    };
    let help =
        suggest_key_fix(name, keys).unwrap_or_else(|| "delete it, or make it a # comment".into());
    Diagnostic::new(
        code,
        entry.key.span,
        format!("unknown key {} is ignored", quote_value(name)),
        help,
    )
}

fn diagnose_duplicate_key(key: Key, previous_value: &Node, entry: &Entry) -> Diagnostic {
    let name = quote_value(&entry.key.text);
    if key.is_descriptive() || is_same_value(key, previous_value, &entry.value) {
        let message = format!("duplicate key {name}: only the last value is used");
        return Diagnostic::new(
            DiagnosticCode::DuplicateKey,
            entry.key.span,
            message,
            "keep one",
        );
    }
    let previous_line = previous_value.get_span().line;
    let message =
        format!("duplicate key {name} replaces the different value on line {previous_line}");
    let help = match key {
        Key::Runs | Key::Paths | Key::ToolMatcher | Key::Event => "join the values with a comma",
        Key::Conditions | Key::Any | Key::Unless => "join the two lists",
        Key::Pattern => "join the patterns with |, or start another condition with `- `",
        Key::Field | Key::Operator => "start each condition with `- `",
        _ => "keep one",
    };
    Diagnostic::new(
        DiagnosticCode::ConflictingKey,
        entry.key.span,
        message,
        help,
    )
}

fn is_same_value(key: Key, left: &Node, right: &Node) -> bool {
    if let (Some(left), Some(right)) = (left.as_text(), right.as_text()) {
        if key == Key::Action
            && let Some(action) = ACTIONS.get(left)
        {
            return ACTIONS.get(right) == Some(action);
        }
        if key.has_default_on_error()
            && let Some(flag) = BOOLEANS.get(left)
        {
            return BOOLEANS.get(right) == Some(flag);
        }
    }
    left.has_same_content(right)
}

/// Returns the keyword that is the value of `entry`, whose key means `key`. An absent or empty
/// value is `None`, and so is an unknown one, which is reported.
pub fn parse_keyword<T: Copy + PartialEq>(
    key: Key,
    entry: Option<&Entry>,
    keywords: &KeywordTable<T>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<T> {
    let entry = entry?;
    let word = entry.value.as_text().unwrap_or("[…]").trim();
    let value = keywords.get(word);
    if value.is_none() && !word.is_empty() {
        diagnostics.push(diagnose_invalid_value(
            key,
            &entry.key.text,
            word,
            entry.value.get_span(),
            keywords,
        ));
    }
    value
}

/// Returns the diagnostic for the unknown `word` as a value of `key`, which is typed as `key_name`.
pub fn diagnose_invalid_value<T: Copy + PartialEq>(
    key: Key,
    key_name: &str,
    word: &str,
    span: SourceSpan,
    keywords: &KeywordTable<T>,
) -> Diagnostic {
    let mut code = DiagnosticCode::InvalidValue;
    let mut message = format!(
        "invalid value {} for {}",
        quote_value(word),
        quote_value(key_name)
    );
    if key.has_default_on_error() {
        code = DiagnosticCode::InvalidOptionalValue;
        message.push_str(", so the default applies");
    }
    let help = match keywords.suggest_keyword(word) {
        Some(suggestion) => format!("write `{suggestion}`"),
        None => format!("use one of {}", keywords.list_names().join(", ")),
    };
    Diagnostic::new(code, span, message, help)
}
