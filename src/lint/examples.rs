//! Runs a rule's `examples`.

use serde_json::Value;

use super::synthetic_event::SyntheticEvent;
use crate::base::EvaluationError;
use crate::compiler::{Entry, Node, RuleFile};
use crate::event::{EventKind, EventKindSet};
use crate::host::claude_code::tools::get_tool_kind;
use crate::rule::{Diagnostic, DiagnosticCode, Field, KeywordTable, Rule, SourceSpan, quote_value};
use crate::system::Project;

/// The keys of `examples`, each with whether its items must match.
const LIST_NAMES: KeywordTable<bool> = KeywordTable(&[("fires", true), ("passes", false)]);

/// Appends a diagnostic for each example of `file` that fails, and returns the number of examples.
pub fn run_examples(
    file: &RuleFile,
    project: &Project,
    diagnostics: &mut Vec<Diagnostic>,
) -> usize {
    let examples = match file.parse_examples() {
        Ok(Some(examples)) => examples,
        Ok(None) => return 0,
        Err(Diagnostic {
            span,
            message,
            help,
            ..
        }) => {
            diagnostics.push(Diagnostic::new(
                DiagnosticCode::InvalidExamples,
                span,
                message,
                help,
            ));
            return 0;
        }
    };
    if examples.get_entries().is_empty()
        && let Some(item) = examples.get_items().first()
    {
        diagnostics.push(diagnose_layout(
            item.get_span(),
            "these examples are under neither `fires` nor `passes`".into(),
        ));
    }
    let mut example_count = 0;
    for Entry { key, value } in examples.get_entries() {
        let Some(must_match) = LIST_NAMES.get(&key.text) else {
            let message = format!(
                "expected `fires` or `passes`, found {}",
                quote_value(&key.text)
            );
            diagnostics.push(diagnose_layout(key.span, message));
            continue;
        };
        for example in value.get_items() {
            example_count += 1;
            diagnostics.extend(check_example(&file.rule, example, must_match, project));
        }
    }
    example_count
}

fn diagnose_layout(span: SourceSpan, message: String) -> Diagnostic {
    let help = "put the examples in lists under `fires:` and `passes:`";
    Diagnostic::new(DiagnosticCode::InvalidExamples, span, message, help)
}

fn check_example(
    rule: &Rule,
    example: &Node,
    must_match: bool,
    project: &Project,
) -> Option<Diagnostic> {
    let (outcome, help) = match evaluate_example(rule, example, project) {
        Ok(is_match) if is_match == must_match => return None,
        Ok(true) => (
            "should pass, but the rule fires".into(),
            "narrow the rule; `hookify test` shows what matched",
        ),
        Ok(false) => (
            "should fire, but passes".into(),
            "widen the rule; `hookify test` shows which condition fails",
        ),
        Err(error) => (
            format!("could not be evaluated: {error}"),
            "simplify the pattern or the example",
        ),
    };
    let help = match find_unread_key(rule, example) {
        Some(key) => format!(
            "replace {} with a field such as `command` or `file_path`",
            quote_value(key)
        ),
        None => help.into(),
    };
    let message = format!(
        "the example {} {outcome}",
        quote_value(&format_example(example))
    );
    Some(Diagnostic::new(
        DiagnosticCode::FailedExample,
        example.get_span(),
        message,
        help,
    ))
}

/// Returns the first key of `example` that is neither a field nor an input key that `rule` reads.
fn find_unread_key<'a>(rule: &Rule, example: &'a Node) -> Option<&'a str> {
    if rule.covers_kind(EventKind::OtherTool) && rule.uses_pattern() {
        return None;
    }
    let mut keys = example
        .get_entries()
        .iter()
        .map(|entry| entry.key.text.as_str());
    keys.find(|key| {
        Field::from_name(key) == Field::Input
            && !rule
                .get_conditions()
                .any(|condition| condition.key.starts_with(key))
    })
}

fn format_example(node: &Node) -> String {
    let parts: Vec<_> = match node {
        Node::Scalar(scalar) => return scalar.text.clone(),
        Node::List(items) => items.iter().map(format_example).collect(),
        Node::Map(entries) => {
            let format_entry =
                |entry: &Entry| format!("{}: {}", entry.key.text, format_example(&entry.value));
            entries.iter().map(format_entry).collect()
        }
    };
    parts.join(", ")
}

/// Returns whether `rule` matches any of the events that `example` can describe.
fn evaluate_example(
    rule: &Rule,
    example: &Node,
    project: &Project,
) -> Result<bool, EvaluationError> {
    let mut events = Vec::new();
    let reads_text = [Field::Main, Field::NewText, Field::AddedText]
        .into_iter()
        .any(|field| rule.reads_field(field));
    let mut patterns = rule
        .all
        .iter()
        .filter(|condition| condition.field == Field::Main);
    let may_match_path =
        !reads_text || patterns.any(|condition| condition.format_pattern().contains('$'));
    for kind in select_kinds(rule, example).iter_kinds() {
        if kind != EventKind::File || reads_text {
            events.push(describe_event(rule, example, kind, None));
        }
        if kind == EventKind::File && may_match_path {
            events.push(describe_event(rule, example, kind, Some("file_path")));
        }
    }
    for event in events {
        if event.matches_rule(rule, project)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Returns the first tool of `kind` that `tool_matcher` names, with its wildcards filled in.
fn find_tool_name(rule: &Rule, kind: EventKind) -> Option<String> {
    let mut names = rule
        .tool_patterns
        .iter()
        .map(|pattern| pattern.replace('*', "x"));
    names.find(|name| get_tool_kind(name) == kind)
}

fn select_kinds(rule: &Rule, example: &Node) -> EventKindSet {
    let find_value = |is_selected: fn(Field) -> bool| {
        let entry = example
            .get_entries()
            .iter()
            .find(|entry| is_selected(Field::from_name(&entry.key.text)));
        entry.map(|entry| &entry.value)
    };
    if let Some(tool_name) = find_value(|field| field == Field::ToolName).and_then(Node::as_text) {
        return EventKindSet::from_kind(get_tool_kind(tool_name));
    }
    let has_command =
        find_value(|field| matches!(field, Field::Command | Field::View(_))).is_some();
    let is_delete_command = rule.kinds.contains(EventKindSet::DELETE)
        && example.as_text().is_some_and(|text| text.contains(' '));
    if is_delete_command || has_command && find_tool_name(rule, EventKind::OtherTool).is_none() {
        return EventKindSet::BASH;
    }
    let mut kinds = rule.kinds;
    for kind in EventKind::ALL {
        if rule.covers_kind(kind) && find_tool_name(rule, kind).is_some() {
            kinds |= EventKindSet::from_kind(kind);
        }
    }
    kinds
}

/// Describes `example` as an event of `kind`. A bare text sets `bare_field`, or else the main text.
fn describe_event(
    rule: &Rule,
    example: &Node,
    kind: EventKind,
    bare_field: Option<&str>,
) -> SyntheticEvent {
    let mut event = SyntheticEvent::new(kind, rule.origin.base_directory.clone());
    event.timing = rule.timing;
    if let Some(tool_name) = find_tool_name(rule, kind) {
        event.set_field("tool_name", &tool_name);
    }
    if let Node::Map(entries) = example {
        for entry in entries {
            event.set_value(&entry.key.text, convert_to_json(&entry.value));
        }
        return event;
    }
    let lines: Vec<_> = example
        .list_scalars()
        .iter()
        .map(|scalar| scalar.text.as_str())
        .collect();
    match bare_field {
        Some(name) => event.set_field(name, &lines.join("\n")),
        None => event.set_main_text(&lines.join("\n")),
    }
    event
}

fn convert_to_json(node: &Node) -> Value {
    match node {
        Node::Scalar(scalar) => scalar.text.as_str().into(),
        Node::List(items) => items.iter().map(convert_to_json).collect(),
        Node::Map(entries) => entries
            .iter()
            .map(|entry| (entry.key.text.as_str(), convert_to_json(&entry.value)))
            .collect(),
    }
}
