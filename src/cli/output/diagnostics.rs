//! The report of `check`: diagnostics with their source lines, and their totals.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use anyhow::Result;
use serde::{Serialize, Serializer};
use serde_json::json;

use super::style::{BOLD, CYAN, DIM, GREEN, PLAIN, RED, YELLOW};
use super::text::format_count;
use super::writer::OutputWriter;
use crate::base::{AbsolutePath, escape_control_characters};
use crate::lint::{LintResult, list_migration_notes};
use crate::rule::{Diagnostic, Rule};
use crate::system::{Project, os};

/// The diagnostics of some rule files.
pub struct DiagnosticReport<'a> {
    results: &'a [LintResult],
    problems: Vec<Problem<'a>>,
    /// With `--upgrade`: each rule that behaves differently than under the Python plugin, and how.
    migration_notes: Option<Vec<(&'a Rule, Vec<String>)>>,
}

/// One item of `problems` in `check --json`.
#[derive(Serialize)]
struct Problem<'a> {
    #[serde(rename = "file", serialize_with = "serialize_path")]
    path: &'a AbsolutePath,
    #[serde(rename = "line")]
    line_number: usize,
    #[serde(rename = "rule")]
    rule_name: &'a str,
    severity: ProblemSeverity,
    code: &'static str,
    #[serde(rename = "cause")]
    message: &'a str,
    #[serde(rename = "fix")]
    help: &'a str,
    /// The source line, and the byte range to underline in it.
    #[serde(skip)]
    source: Option<(&'a str, Range<usize>)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum ProblemSeverity {
    Error,
    Warning,
}

fn serialize_path<S: Serializer>(path: &AbsolutePath, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(path.as_str())
}

impl<'a> DiagnosticReport<'a> {
    /// Returns the report of the diagnostics in `results`.
    pub fn new(results: &'a [LintResult]) -> Self {
        let mut problems = Vec::new();
        for result in results {
            for diagnostic in &result.diagnostics {
                problems.push(Problem::new(result, diagnostic));
            }
        }
        Self {
            results,
            problems,
            migration_notes: None,
        }
    }

    /// Adds the error that `path`, which the user named, contains no rule.
    pub fn add_path_without_rule(&mut self, path: &'a AbsolutePath) {
        self.problems.push(Problem {
            path,
            line_number: 1,
            rule_name: "",
            severity: ProblemSeverity::Error,
            code: "no-rule",
            message: "the path contains no rule",
            help: "name a Markdown file with a rule's frontmatter, or a directory of such files",
            source: None,
        });
    }

    /// Adds how each rule behaves differently than under the Python plugin.
    pub fn add_migration_notes(&mut self) {
        let changed_rules = self.migration_notes.insert(Vec::new());
        for result in self.results {
            let notes = list_migration_notes(&result.file);
            if !notes.is_empty() {
                changed_rules.push((&result.file.rule, notes));
            }
        }
    }

    /// Returns the number of errors.
    pub fn count_errors(&self) -> usize {
        let is_error = |problem: &&Problem| problem.severity == ProblemSeverity::Error;
        self.problems.iter().filter(is_error).count()
    }

    /// Returns the number of warnings.
    pub fn count_warnings(&self) -> usize {
        self.problems.len() - self.count_errors()
    }

    /// Writes the report as text or as JSON.
    pub fn write(&self, project: &Project, output: &mut OutputWriter) -> Result<()> {
        if output.is_json {
            return self.write_json(output);
        }
        let working_directory = os::get_working_directory();
        let shorten_path =
            |path: &AbsolutePath| project.shorten_path_from(&working_directory, path);
        for problem in &self.problems {
            problem.write(&shorten_path(problem.path), output);
        }
        if let Some(changed_rules) = &self.migration_notes {
            for (rule, notes) in changed_rules {
                output.write_cell(BOLD, &rule.name, 0);
                output
                    .write(DIM, shorten_path(&rule.origin.path))
                    .end_line();
                for note in notes {
                    output.write_labelled(2, CYAN, "-", note);
                }
                output.end_line();
            }
            let summary = format!(
                "{} of {} changed. For all, the agent now gets the message, and a command that is \
                 only mentioned no longer matches.",
                changed_rules.len(),
                format_count(self.results.len(), "rule"),
            );
            output.write_wrapped(PLAIN, &summary);
        }
        self.write_totals(output);
        Ok(())
    }

    fn count_examples(&self) -> usize {
        self.results.iter().map(|result| result.example_count).sum()
    }

    fn write_json(&self, output: &mut OutputWriter) -> Result<()> {
        let mut changed_rules = Vec::new();
        for (rule, notes) in self.migration_notes.iter().flatten() {
            changed_rules.push(
                json!({"rule": rule.name, "file": rule.origin.path.as_str(), "changes": notes}),
            );
        }
        output.write_json(&json!({
            "rules": self.results.len(),
            "examples": self.count_examples(),
            "errors": self.count_errors(),
            "warnings": self.count_warnings(),
            "problems": self.problems,
            "upgrade": changed_rules,
        }))
    }

    fn write_totals(&self, output: &mut OutputWriter) {
        let rules = format_count(self.results.len(), "rule");
        let examples = format_count(self.count_examples(), "example");
        let warnings = format_count(self.count_warnings(), "warning");
        output.write(PLAIN, format!("Checked {rules} and {examples}: "));
        match self.count_errors() {
            0 if self.problems.is_empty() => output.write(GREEN, "no problems"),
            0 => output.write(YELLOW, warnings),
            count => output.write(RED, format!("{}, {warnings}", format_count(count, "error"))),
        };
        output.end_line();
    }
}

impl<'a> Problem<'a> {
    fn new(result: &'a LintResult, diagnostic: &'a Diagnostic) -> Self {
        let span = diagnostic.span;
        let source = match result.file.get_line(span.line) {
            Some(line) if line.trim().is_empty() => None,
            Some(line) if span.length == 0 => Some((
                line,
                line.len() - line.trim_start().len()..line.trim_end().len(),
            )),
            Some(line) => {
                let end = line.ceil_char_boundary(span.column + span.length);
                Some((line, line.floor_char_boundary(span.column)..end))
            }
            None => None,
        };
        let severity = if diagnostic.severity.fails_check() {
            ProblemSeverity::Error
        } else {
            ProblemSeverity::Warning
        };
        Self {
            path: &result.file.rule.origin.path,
            line_number: span.line,
            rule_name: &result.file.rule.name,
            severity,
            code: diagnostic.code.get_name(),
            message: &diagnostic.message,
            help: &diagnostic.help,
            source,
        }
    }

    fn write(&self, displayed_path: &str, output: &mut OutputWriter) {
        let level = match self.severity {
            ProblemSeverity::Error => Level::ERROR,
            ProblemSeverity::Warning => Level::WARNING,
        };
        let title = level.primary_title(escape_control_characters(self.message));
        let group = Group::with_title(title.id(self.code));
        let path = escape_control_characters(displayed_path);
        let group = match &self.source {
            Some((line, span)) => {
                let get_escaped_offset = |offset| escape_control_characters(&line[..offset]).len();
                let span = get_escaped_offset(span.start)..get_escaped_offset(span.end);
                let snippet = Snippet::source(escape_control_characters(line))
                    .line_start(self.line_number)
                    .path(path)
                    .annotation(AnnotationKind::Primary.span(span));
                group.element(snippet)
            }
            None => group.element(Origin::path(path)),
        };
        let group = group.element(Level::HELP.message(escape_control_characters(self.help)));
        let rendered = Renderer::styled()
            .term_width(output.get_max_width())
            .render(&[group]);
        output.write_verbatim(&rendered).end_line().end_line();
    }
}
