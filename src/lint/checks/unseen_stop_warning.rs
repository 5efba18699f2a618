//! A stop warning that instructs the agent, although only the user receives it.

use crate::compiler::{Key, RuleFile};
use crate::event::EventKindSet;
use crate::rule::{Action, Diagnostic, DiagnosticCode};
use crate::system::Project;

/// The starts of a sentence that instructs the agent.
const INSTRUCTION_PREFIXES: [&str; 17] = [
    "run ",
    "verify ",
    "make sure",
    "ensure ",
    "check ",
    "update ",
    "commit ",
    "do not ",
    "don't ",
    "remember ",
    "confirm ",
    "before ",
    "you must",
    "always ",
    "never ",
    "[ ] ",
    "claude,",
];

/// Reports the rule of `file` if it is such a warning.
pub fn check_file(file: &RuleFile, _project: &Project) -> Option<Diagnostic> {
    let rule = &file.rule;
    let is_stop_rule = (EventKindSet::STOP | EventKindSet::SUBAGENT_STOP).contains(rule.kinds);
    if !is_stop_rule || rule.action == Action::Block || !has_instruction(&rule.message) {
        return None;
    }
    Some(Diagnostic::new(
        DiagnosticCode::UnseenStopWarning,
        file.get_entry(Key::Action)
            .or(file.get_entry(Key::Event))?
            .value
            .get_span(),
        "this message addresses Claude, but a stop warning only reaches the user",
        "use `action: block`, which blocks the stop and tells Claude",
    ))
}

fn has_instruction(message: &str) -> bool {
    message
        .to_lowercase()
        .split(['\n', '.', ':', '!'])
        .any(|sentence| {
            let sentence = sentence.trim_start_matches(|character: char| {
                !character.is_alphabetic() && character != '['
            });
            let sentence = sentence.trim_start_matches("please ");
            INSTRUCTION_PREFIXES
                .iter()
                .any(|prefix| sentence.starts_with(prefix))
        })
}
