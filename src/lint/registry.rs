//! The list of checks. To add one, give it a code, a file in `checks/`, an entry here and a fixture
//! in `tests/it/lints/`.

use std::collections::HashSet;

use super::checks::{
    blocks_ordinary_prompts, blocks_recommended_command, case_insensitive_option,
    comment_in_pattern, decomposed_accent, foreign_syntax, impossible_value, matches_everything,
    missing_message, path_as_text, regex_as_literal, regex_on_commit_message, unavailable_field,
    unseen_stop_warning, wildcard_crosses_commands,
};
use crate::compiler::RuleFile;
use crate::rule::{Condition, Diagnostic, Rule};
use crate::system::Project;

type ConditionCheck = fn(&Rule, &Condition) -> Option<Diagnostic>;
type FileCheck = fn(&RuleFile, &Project) -> Option<Diagnostic>;

/// Only the first diagnostic of each condition is reported.
const CONDITION_CHECKS: &[ConditionCheck] = &[
    unavailable_field::check_condition,
    foreign_syntax::check_condition,
    regex_as_literal::check_condition,
    impossible_value::check_condition,
    matches_everything::check_condition,
    path_as_text::check_condition,
    comment_in_pattern::check_condition,
    decomposed_accent::check_condition,
    case_insensitive_option::check_condition,
    regex_on_commit_message::check_condition,
    wildcard_crosses_commands::check_condition,
];

const FILE_CHECKS: &[FileCheck] = &[
    blocks_ordinary_prompts::check_file,
    blocks_recommended_command::check_file,
    unseen_stop_warning::check_file,
    missing_message::check_file,
];

/// Appends the findings in `file` to the compiler's `diagnostics`. A condition in which the
/// compiler found a defect is not checked.
pub fn run_checks(file: &RuleFile, project: &Project, diagnostics: &mut Vec<Diagnostic>) {
    let rule = &file.rule;
    let reported_spans: HashSet<_> = diagnostics
        .iter()
        .map(|diagnostic| diagnostic.span)
        .collect();
    for condition in rule.get_conditions() {
        if !reported_spans.contains(&condition.span)
            && !reported_spans.contains(&condition.field_span)
        {
            diagnostics.extend(
                CONDITION_CHECKS
                    .iter()
                    .find_map(|check| check(rule, condition)),
            );
        }
    }
    diagnostics.extend(FILE_CHECKS.iter().filter_map(|check| check(file, project)));
}
