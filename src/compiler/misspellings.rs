//! Finds misspelt field and tool names. Any name is legal, as an input key or as an MCP tool, so
//! only a name that resembles a known one is reported.

use std::cmp::Reverse;

use super::frontmatter::Frontmatter;
use super::keywords::Key;
use super::typography::{CURLY_QUOTES, diagnose_curly_quotes};
use crate::event::{EventKind, EventKindSet};
use crate::host::claude_code::tools::{BUILTIN_TOOLS, get_tool_kind};
use crate::pattern::{MatchAnchor, Matcher};
use crate::rule::{
    Condition, Diagnostic, DiagnosticCode, FIELD_SPECS, Field, Rule, SourceSpan, quote_value,
    suggest_name,
};

/// Unsupported synonyms of a field: the name, the field, and the kinds whose tools may have an
/// input key of that name.
const FIELD_SYNONYMS: [(&str, &str, EventKindSet); 6] = [
    ("cmd", "command", EventKindSet::OTHER_TOOL),
    (
        "path",
        "file_path",
        EventKindSet::OTHER_TOOL.union(EventKindSet::READ),
    ),
    ("file", "file_path", EventKindSet::OTHER_TOOL),
    ("filename", "file_path", EventKindSet::OTHER_TOOL),
    ("file_name", "file_path", EventKindSet::OTHER_TOOL),
    ("output", "tool_output", EventKindSet::OTHER_TOOL),
];

/// The input keys of the built-in tools that no field is named after.
const INPUT_KEYS: [(EventKind, &[&str]); 3] = [
    (
        EventKind::Bash,
        &[
            "description",
            "timeout",
            "run_in_background",
            "dangerouslyDisableSandbox",
        ],
    ),
    (
        EventKind::File,
        &[
            "replace_all",
            "edits",
            "notebook_path",
            "new_source",
            "cell_id",
            "cell_type",
            "edit_mode",
        ],
    ),
    (
        EventKind::Read,
        &[
            "pattern",
            "path",
            "glob",
            "type",
            "offset",
            "limit",
            "output_mode",
            "pages",
        ],
    ),
];

/// The length in bytes of the shortest word that makes two field names similar.
const MIN_SHARED_WORD_LENGTH: usize = 4;

/// Returns whether a built-in tool of `kind` has the input `key`, which may be a dotted path.
pub fn is_builtin_input_key(kind: EventKind, key: &str) -> bool {
    let top_level_key = key.split('.').next().unwrap_or_default();
    INPUT_KEYS
        .iter()
        .any(|(known_kind, keys)| *known_kind == kind && keys.contains(&top_level_key))
}

/// Reports the misspelt names of `rule`, whose conditions and events are compiled.
pub fn check_names(frontmatter: &Frontmatter, rule: &mut Rule) {
    let mut diagnostics = Vec::new();
    for condition in rule.get_conditions() {
        if condition.field == Field::Input {
            diagnostics.extend(check_field_name(rule, condition));
        }
        for matcher in condition.get_matchers() {
            if let (
                Field::ToolName,
                Matcher::Literal {
                    text,
                    anchor: MatchAnchor::Whole,
                    ..
                },
            ) = (condition.field, matcher)
            {
                diagnostics.extend(check_tool_name(rule, text, condition.field_span));
            }
        }
    }
    if let Some(entry) = frontmatter.get_entry(Key::ToolMatcher) {
        let span = entry.value.get_span();
        if let Some(pattern) = rule
            .tool_patterns
            .iter()
            .find(|pattern| pattern.contains(CURLY_QUOTES))
        {
            diagnostics.push(diagnose_curly_quotes(pattern, span));
        } else {
            for pattern in &rule.tool_patterns {
                diagnostics.extend(check_tool_name(rule, pattern, span));
            }
        }
    }
    rule.diagnostics.extend(diagnostics);
}

fn check_tool_name(rule: &Rule, name: &str, span: SourceSpan) -> Option<Diagnostic> {
    let suggestion = suggest_tool_name(rule, name)?;
    Some(Diagnostic::new(
        DiagnosticCode::MisspeltTool,
        span,
        format!("unknown tool {}", quote_value(name)),
        format!("write `{suggestion}`, or the full `mcp__SERVER__TOOL` name"),
    ))
}

fn is_builtin_tool(name: &str) -> bool {
    BUILTIN_TOOLS
        .iter()
        .any(|tool| tool.name.eq_ignore_ascii_case(name))
}

fn check_field_name(rule: &Rule, condition: &Condition) -> Option<Diagnostic> {
    let name = condition.key.as_str();
    if name.starts_with(CURLY_QUOTES) {
        return Some(diagnose_curly_quotes(name, condition.field_span));
    }
    let names_external_tool = rule
        .tool_patterns
        .iter()
        .any(|pattern| pattern != "*" && !is_builtin_tool(pattern));
    if names_external_tool {
        return None;
    }
    let suggestion = Field::suggest_name(name.trim_matches('`'))
        .or_else(|| find_field_by_synonym(rule, name))
        .or_else(|| find_similar_field(rule, name))?;
    Some(Diagnostic::new(
        DiagnosticCode::MisspeltField,
        condition.field_span,
        format!(
            "unknown field {}, so this condition never holds",
            quote_value(name)
        ),
        format!("write `{suggestion}`"),
    ))
}

fn find_field_by_synonym(rule: &Rule, name: &str) -> Option<&'static str> {
    let (_, field_name, input_kinds) = FIELD_SYNONYMS
        .iter()
        .find(|(synonym, ..)| *synonym == name)?;
    let may_be_input_key = input_kinds.iter_kinds().any(|kind| rule.covers_kind(kind));
    (!may_be_input_key).then_some(*field_name)
}

/// Returns the field of the rule's events that shares the most words with `name`, unless `name` may
/// be an input key. A word also counts if it is a prefix of the other, as in `commandline`.
fn find_similar_field(rule: &Rule, name: &str) -> Option<&'static str> {
    let may_be_input_key = |kind| kind == EventKind::OtherTool || is_builtin_input_key(kind, name);
    let mut kinds = EventKindSet::TOOLS.iter_kinds();
    if kinds.any(|kind| rule.covers_kind(kind) && may_be_input_key(kind)) {
        return None;
    }
    let name = name.to_lowercase();
    let is_shared_word = |known_word: &&str| {
        name.split(['_', '-', '.', ' ']).any(|word| {
            word.len().min(known_word.len()) >= MIN_SHARED_WORD_LENGTH
                && (word.starts_with(known_word) || known_word.starts_with(word))
        })
    };
    let specs = FIELD_SPECS.iter();
    let (_, field_name) = specs
        .filter(|spec| spec.kinds.intersects(rule.kinds))
        .filter_map(|spec| spec.names.first())
        .map(|known| (known.split('_').filter(is_shared_word).count(), *known))
        .filter(|(shared_word_count, _)| *shared_word_count > 0)
        .min_by_key(|(shared_word_count, _)| Reverse(*shared_word_count))?;
    Some(field_name)
}

fn suggest_tool_name(rule: &Rule, pattern: &str) -> Option<&'static str> {
    if pattern.contains('*') || pattern.starts_with("mcp__") || is_builtin_tool(pattern) {
        return None;
    }
    let suggestion = suggest_name(pattern, BUILTIN_TOOLS.iter().map(|tool| tool.name))?;
    // The last part of an MCP tool's name, such as `send_message` or `hash`, is in lower case.
    let is_misspelling = pattern.starts_with(char::is_uppercase)
        || sort_letters(pattern) == sort_letters(suggestion)
        || !rule.kinds.contains(EventKindSet::OTHER_TOOL)
            && rule.kinds.has_kind(get_tool_kind(suggestion));
    is_misspelling.then_some(suggestion)
}

fn sort_letters(name: &str) -> Vec<u8> {
    let mut letters = name.to_ascii_lowercase().into_bytes();
    letters.sort_unstable();
    letters
}
