//! Writes the result of `hookify test` as text.

use super::report::{ConditionOutcome, ConditionReport, InvocationReport, Report, RuleReport};
use crate::base::AbsolutePath;
use crate::cli::output::OutputWriter;
use crate::cli::output::style::{BOLD, CYAN, DIM, GREEN, PLAIN, RED, YELLOW, get_action_style};
use crate::system::{Project, os};

/// The number of invocations, and of the file operations of each, that are listed without `--verbose`.
const MAX_LISTED_COUNT: usize = 20;
/// The column at which the text of a condition starts.
const CONDITION_COLUMN: usize = 7;

struct Printer<'a> {
    is_verbose: bool,
    project: &'a Project,
    output: &'a mut OutputWriter,
}

/// Writes `report`. Unless `is_verbose`, the rules in which nothing matched are only named.
pub fn write_report(
    report: &Report,
    is_verbose: bool,
    project: &Project,
    output: &mut OutputWriter,
) {
    let verdict_style = report.action.map_or(GREEN, get_action_style);
    output
        .write(PLAIN, "Verdict: ")
        .write(verdict_style, report.verdict)
        .end_line();
    let message = match (&report.agent_text, &report.user_text) {
        (Some(text), _) => Some(("Claude gets:", text)),
        (None, Some(text)) => Some(("The user sees:", text)),
        (None, None) => None,
    };
    if let Some((heading, text)) = message {
        output
            .end_line()
            .write(BOLD, heading)
            .end_line()
            .write_paragraph(2, PLAIN, text);
    }
    let mut printer = Printer {
        is_verbose,
        project,
        output,
    };
    printer.write_call(report);
    printer.write_rules(&report.rules);
}

impl Printer<'_> {
    fn write_call(&mut self, report: &Report) {
        if report.invocations.is_empty() && report.file_operations.is_empty() {
            return;
        }
        self.output.end_line().write(BOLD, "The call:").end_line();
        self.write_file_operations(report, None, 2);
        let listed_count = self.get_listed_count(report.invocations.len());
        for (index, invocation) in report.invocations[..listed_count].iter().enumerate() {
            self.output
                .write_spaces(2)
                .write(CYAN, "runs ")
                .write_truncated(PLAIN, &invocation.command);
            let location = self.format_location(invocation);
            self.output.write_spaces(4).write_truncated(DIM, &location);
            self.write_file_operations(report, Some(index), 4);
        }
        self.write_omission(2, report.invocations.len() - listed_count);
    }

    fn write_file_operations(
        &mut self,
        report: &Report,
        invocation_index: Option<usize>,
        indent: usize,
    ) {
        let operations = report.file_operations.iter();
        let operations: Vec<_> = operations
            .filter(|operation| operation.invocation_index == invocation_index)
            .collect();
        let listed_count = self.get_listed_count(operations.len());
        for operation in &operations[..listed_count] {
            let verb = match operation.event {
                "read" => "reads ",
                "delete" => "deletes ",
                _ => "writes ",
            };
            let path = self.format_path(&operation.path);
            self.output
                .write_spaces(indent)
                .write(CYAN, verb)
                .write_truncated(PLAIN, &path);
        }
        self.write_omission(indent, operations.len() - listed_count);
    }

    fn get_listed_count(&self, count: usize) -> usize {
        if self.is_verbose {
            count
        } else {
            count.min(MAX_LISTED_COUNT)
        }
    }

    fn write_omission(&mut self, indent: usize, omitted_count: usize) {
        if omitted_count > 0 {
            let note = format!("and {omitted_count} more (--verbose lists them)");
            self.output.write_paragraph(indent, DIM, &note);
        }
    }

    fn write_rules(&mut self, rules: &[RuleReport]) {
        let mut omitted_names = Vec::new();
        for rule in rules {
            let is_relevant =
                rule.fires || rule.error.is_some() || rule.conditions.iter().any(has_finding);
            if is_relevant || self.is_verbose || rules.len() == 1 {
                self.write_rule(rule);
            } else {
                omitted_names.push(rule.name);
            }
        }
        if rules.is_empty() {
            let note = "No rule applies to this event. `hookify list` shows them all.";
            self.output.end_line().write_wrapped(DIM, note);
        } else if !omitted_names.is_empty() {
            let note = format!(
                "Nothing matched in: {} (--verbose shows why)",
                omitted_names.join(", ")
            );
            self.output.end_line().write_wrapped(DIM, &note);
        }
    }

    fn write_rule(&mut self, rule: &RuleReport) {
        let (style, outcome) = match rule {
            RuleReport {
                is_enabled: false, ..
            } => (YELLOW, "would fire, but is switched off"),
            RuleReport { fires: true, .. } => (get_action_style(rule.action), "fires"),
            RuleReport { error: Some(_), .. } => (RED, "could not be checked"),
            _ => (GREEN, "passes"),
        };
        let path = self.project.shorten_path_from(
            &os::get_working_directory(),
            &AbsolutePath::from_text(rule.path),
        );
        self.output
            .end_line()
            .write(BOLD, rule.name)
            .write_spaces(1);
        self.output
            .write_cell(style, outcome, 0)
            .write(DIM, path)
            .end_line();
        if let Some(error) = &rule.error {
            self.output.write_paragraph(2, RED, error);
        } else if rule.conditions.is_empty() {
            self.output
                .write_labelled(2, GREEN, "yes", "the tool matches `tool_matcher`");
        }
        let lists_every_subject = self.is_verbose || !rule.conditions.iter().any(has_finding);
        for conditions in rule
            .conditions
            .chunk_by(|left, right| left.subject_index == right.subject_index)
        {
            if lists_every_subject || conditions.iter().any(has_finding) {
                self.write_subject(&conditions[0]);
                for condition in conditions {
                    self.write_condition(condition);
                }
            }
        }
    }

    fn write_subject(&mut self, condition: &ConditionReport) {
        let mut parts =
            Vec::from_iter(condition.path.as_deref().map(|path| self.format_path(path)));
        if let Some(invocation) = &condition.invocation {
            parts.push(format!(
                "`{}` {}",
                invocation.command,
                self.format_location(invocation)
            ));
        }
        if !parts.is_empty() {
            self.output
                .write_spaces(2)
                .write_truncated(DIM, &format!("on {}", parts.join(", by ")));
        }
    }

    fn write_condition(&mut self, condition: &ConditionReport) {
        let (style, label, note) = match condition.result {
            ConditionOutcome::Match => (GREEN, "yes", ""),
            ConditionOutcome::NoMatch => (DIM, "no", ""),
            ConditionOutcome::MentionOnly => (
                YELLOW,
                "no",
                "set aside as a mention: nothing will run this text",
            ),
            ConditionOutcome::FieldMissing => (
                DIM,
                "no",
                "this event has no such field; --set gives it one",
            ),
            ConditionOutcome::Error => (RED, "?", "it could not be checked"),
        };
        self.output
            .write_spaces(2)
            .write_cell(style, label, "yes".len());
        if condition.group != "conditions" {
            self.output.write(PLAIN, format!("{}: ", condition.group));
        }
        let ConditionReport {
            field,
            operator,
            pattern,
            ..
        } = condition;
        let text = match *field {
            "pattern" => format!("pattern {pattern}"),
            _ => format!("{field} {operator} {pattern}"),
        };
        self.output.write_truncated(PLAIN, &text);
        if let Some(evidence) = &condition.evidence {
            let style = if condition.result == ConditionOutcome::MentionOnly {
                YELLOW
            } else {
                RED
            };
            self.output.write_excerpt(
                CONDITION_COLUMN,
                style,
                &evidence.haystack,
                evidence.range.clone(),
            );
        }
        self.output.write_paragraph(CONDITION_COLUMN, DIM, note);
    }

    /// Returns, for example, `in web, on branch main, from package.json (ship)`.
    fn format_location(&self, invocation: &InvocationReport) -> String {
        let mut parts = vec![format!("in {}", self.format_path(&invocation.directory))];
        if !invocation.branches.is_empty() {
            parts.push(format!("on branch {}", invocation.branches.join(" or ")));
        }
        parts.extend(
            invocation
                .script
                .as_ref()
                .map(|script| format!("from {script}")),
        );
        parts.join(", ")
    }

    /// Shortens an absolute path. A word with an unexpanded variable stays as it is.
    fn format_path(&self, text: &str) -> String {
        let path = AbsolutePath::from_text(text);
        if path.as_str() != text {
            text.into()
        } else if path == self.project.directory {
            ".".into()
        } else {
            self.project.shorten_path(&path)
        }
    }
}

/// Returns whether `condition` matched some text or failed, which is worth showing.
fn has_finding(condition: &ConditionReport) -> bool {
    condition.evidence.is_some() || condition.result == ConditionOutcome::Error
}
