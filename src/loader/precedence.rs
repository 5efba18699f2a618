//! Which of two rules with one name applies. Only a warning is ever overridden.

use std::collections::HashMap;

use crate::base::AbsolutePath;
use crate::compiler::RuleFile;
use crate::rule::{Action, Rule, RuleScope, RuleStatus};
use crate::state::compute_key;

/// Marks each warning as overridden whose name a valid rule of higher precedence has. `files` are
/// in ascending precedence.
pub(super) fn override_warnings(files: &mut [(usize, RuleFile)]) {
    let mut winners = HashMap::new();
    for (precedence, file) in files.iter() {
        if *precedence > 0 && can_override(&file.rule) {
            let winner = (*precedence, file.rule.origin.path.clone());
            winners.insert(file.rule.name.clone(), winner);
        }
    }
    for (precedence, file) in files {
        if let Some((winning_precedence, path)) = winners.get(&file.rule.name)
            && winning_precedence > precedence
            && can_be_overridden(&file.rule)
        {
            file.rule.status = RuleStatus::Overridden(path.clone());
        }
    }
}

/// Excludes `directory` from each warning among `rules` whose name key is in the sorted
/// `name_keys`, which are those of the rules that `directory` has itself.
pub(super) fn override_warnings_in_directory<'a>(
    rules: impl Iterator<Item = &'a mut Rule>,
    directory: &AbsolutePath,
    name_keys: &[u64],
) {
    for rule in rules {
        let base_directory = &rule.origin.base_directory;
        let has_lower_precedence = base_directory != directory
            && (rule.origin.scope != RuleScope::Package || directory.starts_with(base_directory))
            || rule.origin.scope == RuleScope::User;
        if has_lower_precedence
            && can_be_overridden(rule)
            && name_keys.binary_search(&compute_name_key(rule)).is_ok()
        {
            rule.overridden_directories.push(directory.clone());
        }
    }
}

/// Returns the sorted name keys of those of `rules` that can override another.
pub(super) fn collect_name_keys<'a>(rules: impl Iterator<Item = &'a Rule>) -> Vec<u64> {
    let overriding_rules = rules.filter(|rule| can_override(rule));
    let mut name_keys: Vec<_> = overriding_rules.map(compute_name_key).collect();
    name_keys.sort_unstable();
    name_keys
}

/// Returns the hash by which the cache's index identifies the name of `rule`.
pub(super) fn compute_name_key(rule: &Rule) -> u64 {
    compute_key(&[&rule.name])
}

/// A disabled rule overrides too, which is how a project switches off a user's warning.
fn can_override(rule: &Rule) -> bool {
    rule.status != RuleStatus::Invalid
}

fn can_be_overridden(rule: &Rule) -> bool {
    rule.status == RuleStatus::Enabled
        && rule.action == Action::Warn
        && rule.origin.scope != RuleScope::Steerhook
}
