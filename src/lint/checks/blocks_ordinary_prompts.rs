//! A prompt rule that refuses what users type every day.

use crate::compiler::{Key, RuleFile};
use crate::event::EventKind;
use crate::lint::synthetic_event::SyntheticEvent;
use crate::rule::{Action, Diagnostic, DiagnosticCode};
use crate::system::Project;

const ORDINARY_PROMPTS: [&str; 8] = [
    "Fix the failing test in the login module.",
    "Can you explain what this function does?",
    "Add a new feature to the settings page, and update the docs.",
    "Please review my changes, then commit and push them.",
    "Run the build and tell me if there are any errors.",
    "Delete the unused imports, and remove the old config file.",
    "Why does the password reset form show an invalid token error?",
    "Yes, go ahead. Thanks, that's done.",
];

/// Reports the first ordinary prompt that the rule of `file` blocks.
pub fn check_file(file: &RuleFile, project: &Project) -> Option<Diagnostic> {
    let rule = &file.rule;
    let mut event = SyntheticEvent::new(EventKind::Prompt, project.directory.clone());
    if !rule.kinds.has_kind(EventKind::Prompt)
        || rule.get_action(&event.build_event()) != Action::Block
    {
        return None;
    }
    for prompt in ORDINARY_PROMPTS {
        event.set_main_text(prompt);
        if event.matches_rule(rule, project) != Ok(true) {
            continue;
        }
        let help = if rule.is_about_secrets() {
            "narrow the pattern to the form of the secret itself"
        } else {
            "narrow the pattern, or use `action: warn`, which passes the message to Claude"
        };
        return Some(Diagnostic::new(
            DiagnosticCode::BlocksOrdinaryPrompts,
            file.get_entry(Key::Action)?.value.get_span(),
            format!("this refuses ordinary prompts, such as \"{prompt}\""),
            help,
        ));
    }
    None
}
