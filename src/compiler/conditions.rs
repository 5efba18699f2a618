//! Compiles conditions, and the keys `pattern`, `runs` and `paths`, which each abbreviate one.

use super::frontmatter::{Frontmatter, Node, Scalar};
use super::keys::{check_keys, parse_keyword};
use super::keywords::{BOOLEANS, CONDITION_KEYS, Key};
use super::typography::check_typography;
use crate::pattern::{GlobSet, MatchAnchor, Matcher, Regex, SyntaxError};
use crate::rule::{
    Condition, Diagnostic, DiagnosticCode, Field, OPERATORS, Operator, Predicate, Rule, SourceSpan,
    quote_value,
};
use crate::shell::CommandPattern;

/// Each abbreviating key, with the field, its name and the operator that the key implies.
const SHORTHAND_KEYS: [(Key, Field, &str, Operator); 3] = [
    (Key::Pattern, Field::Main, "", Operator::Regex),
    (Key::Runs, Field::Command, "command", Operator::Runs),
    (Key::Paths, Field::FilePath, "file_path", Operator::Glob),
];

/// A condition whose pattern is not compiled yet.
struct ConditionSource<'a> {
    field: Field,
    field_name: &'a str,
    field_span: SourceSpan,
    operator: Operator,
    is_negated: bool,
    pattern: &'a Node,
    ignore_case: Option<bool>,
}

struct ConditionCompiler<'a> {
    frontmatter: &'a Frontmatter,
    /// The rule's own `ignore_case`.
    ignore_case: Option<bool>,
    diagnostics: &'a mut Vec<Diagnostic>,
}

/// Sets `all`, `any` and `unless` of `rule`. A condition with an error is reported and omitted.
pub fn compile_conditions(frontmatter: &Frontmatter, rule: &mut Rule) {
    let diagnostics = &mut rule.diagnostics;
    let ignore_case = parse_keyword(
        Key::IgnoreCase,
        frontmatter.get_entry(Key::IgnoreCase),
        &BOOLEANS,
        diagnostics,
    );
    let mut compiler = ConditionCompiler {
        frontmatter,
        ignore_case,
        diagnostics,
    };
    rule.all = compiler.compile_list(Key::Conditions);
    compiler.compile_shorthands(&mut rule.all);
    rule.any = compiler.compile_list(Key::Any);
    rule.unless = compiler.compile_list(Key::Unless);
}

impl<'a> ConditionCompiler<'a> {
    fn get_items(&self, key: Key) -> &'a [Node] {
        self.frontmatter
            .get_entry(key)
            .map_or(&[], |entry| entry.value.get_items())
    }

    fn compile_list(&mut self, key: Key) -> Vec<Condition> {
        let mut conditions = Vec::new();
        for item in self.get_items(key) {
            if let Some(source) = self.parse_condition(item) {
                conditions.extend(self.compile_condition(&source));
            }
        }
        conditions
    }

    fn compile_shorthands(&mut self, conditions: &mut Vec<Condition>) {
        for (key, field, field_name, operator) in SHORTHAND_KEYS {
            let Some(entry) = self.frontmatter.get_entry(key) else {
                continue;
            };
            if key == Key::Pattern && !self.get_items(Key::Conditions).is_empty() {
                self.diagnostics.push(Diagnostic::new(
                    DiagnosticCode::IgnoredPattern,
                    entry.key.span,
                    "`pattern` is ignored beside `conditions`",
                    "make it one of the conditions, or delete it",
                ));
                continue;
            }
            conditions.extend(self.compile_condition(&ConditionSource {
                field,
                field_name,
                field_span: entry.value.get_span(),
                operator,
                is_negated: false,
                pattern: &entry.value,
                ignore_case: self.ignore_case,
            }));
        }
    }

    fn parse_condition(&mut self, item: &'a Node) -> Option<ConditionSource<'a>> {
        let entries = item.get_entries();
        check_keys(entries, &CONDITION_KEYS, self.diagnostics);
        let get_entry = |key| {
            entries
                .iter()
                .rfind(|entry| CONDITION_KEYS.get(&entry.key.text) == Some(key))
        };
        let operator = parse_keyword(
            Key::Operator,
            get_entry(Key::Operator),
            &OPERATORS,
            self.diagnostics,
        );
        let (operator, is_negated) = operator.unwrap_or((Operator::Regex, false));
        let ignore_case = parse_keyword(
            Key::IgnoreCase,
            get_entry(Key::IgnoreCase),
            &BOOLEANS,
            self.diagnostics,
        );
        let field_scalar = match get_entry(Key::Field).map(|entry| &entry.value) {
            Some(Node::Scalar(scalar)) if !scalar.text.is_empty() => scalar,
            _ => {
                self.report_missing_key(
                    item,
                    "field",
                    "name what it reads, such as `field: command`",
                );
                return None;
            }
        };
        let Some(pattern_entry) = get_entry(Key::Pattern) else {
            self.report_missing_key(item, "pattern", "add `pattern:` with the text to match");
            return None;
        };
        let field_name = field_scalar
            .text
            .strip_prefix("tool_input.")
            .unwrap_or(&field_scalar.text);
        let field = match Field::from_name(field_name) {
            // Without the prefix, these come from the session even if the tool's input has such a key.
            Field::AgentType | Field::PermissionMode if field_name != field_scalar.text => {
                Field::Input
            }
            field => field,
        };
        Some(ConditionSource {
            field,
            field_name,
            field_span: field_scalar.span,
            operator,
            is_negated,
            pattern: &pattern_entry.value,
            ignore_case: ignore_case.or(self.ignore_case),
        })
    }

    fn report_missing_key(&mut self, item: &Node, key_name: &str, help: &str) {
        let message = format!("this condition has no `{key_name}`");
        self.diagnostics.push(Diagnostic::new(
            DiagnosticCode::IncompleteCondition,
            item.get_span(),
            message,
            help,
        ));
    }

    fn compile_condition(&mut self, source: &ConditionSource) -> Option<Condition> {
        let items = match source.operator {
            Operator::Glob | Operator::Runs => source.pattern.split_items(),
            _ => source.pattern.list_scalars().into_iter().cloned().collect(),
        };
        self.diagnostics.extend(
            items
                .iter()
                .find_map(|item| check_typography(item, source.field, source.operator)),
        );
        match compile_predicate(source, &items) {
            Ok(predicate) => Some(Condition {
                field: source.field,
                key: source.field_name.into(),
                is_negated: source.is_negated,
                predicate,
                span: source.pattern.get_span(),
                field_span: source.field_span,
            }),
            Err(diagnostic) => {
                self.diagnostics.push(diagnostic);
                None
            }
        }
    }
}

fn compile_predicate(source: &ConditionSource, items: &[Scalar]) -> Result<Predicate, Diagnostic> {
    let allows_empty_text = source.operator == Operator::Literal(MatchAnchor::Whole);
    if items.is_empty() || !allows_empty_text && items.iter().any(|item| item.text.is_empty()) {
        return Err(Diagnostic::new(
            DiagnosticCode::InvalidPattern,
            source.pattern.get_span(),
            "the pattern is empty",
            "give it a text to match; `.*` matches always",
        ));
    }
    let ignore_case = source
        .ignore_case
        .unwrap_or(matches!(source.operator, Operator::Regex | Operator::Glob));
    let mut matchers = Vec::new();
    match source.operator {
        Operator::Glob => {
            let globs = GlobSet::new(items.iter().map(|item| item.text.as_str()), ignore_case);
            return Ok(Predicate::Glob(
                globs.map_err(|error| convert_error(&items[0], error))?,
            ));
        }
        Operator::Runs => {
            let mut patterns = Vec::with_capacity(items.len());
            for item in items {
                patterns.push(
                    CommandPattern::new(&item.text, ignore_case)
                        .map_err(|error| convert_error(item, error))?,
                );
            }
            return Ok(Predicate::Runs(patterns));
        }
        Operator::Regex => {
            for item in items {
                let regex =
                    compile_regex(item, ignore_case).map_err(|error| convert_error(item, error))?;
                matchers.push(Matcher::Regex(regex));
            }
        }
        Operator::Literal(anchor) => {
            for item in items {
                for text in split_alternatives(&item.text, source.field, anchor) {
                    let matcher = Matcher::new_literal(text, anchor, ignore_case);
                    matchers.push(matcher.map_err(|error| convert_error(item, error))?);
                }
            }
        }
    }
    Ok(Predicate::Text(matchers))
}

/// `contains` on the transcript or on past commands reads `a|b` as either text.
fn split_alternatives(text: &str, field: Field, anchor: MatchAnchor) -> Vec<&str> {
    let has_alternatives =
        anchor == MatchAnchor::Anywhere && field.is_history() && field != Field::EditedFiles;
    if !has_alternatives || !text.contains('|') {
        return vec![text];
    }
    text.split('|')
        .map(str::trim)
        .filter(|alternative| !alternative.is_empty())
        .collect()
}

/// In double quotes, `\\` may mean one backslash or two. The second reading is the fallback.
fn compile_regex(item: &Scalar, ignore_case: bool) -> Result<Regex, SyntaxError> {
    match (Regex::new(&item.text, ignore_case), &item.undecoded_text) {
        (Err(_), Some(undecoded_text)) => Regex::new(undecoded_text, ignore_case),
        (result, _) => result,
    }
}

fn convert_error(item: &Scalar, error: SyntaxError) -> Diagnostic {
    let mut span = item.span;
    if error.offset < span.length {
        span.column += error.offset;
        span.length = 1;
    }
    let message = format!(
        "invalid pattern {}: {}",
        quote_value(&item.text),
        error.message
    );
    Diagnostic::new(DiagnosticCode::InvalidPattern, span, message, error.help)
}
