//! One result of an installation check, as `hookify doctor` prints it.

use serde::Serialize;

/// How serious a [`Finding`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FindingLevel {
    /// The check passed.
    Ok,
    /// The state may be intended.
    Note,
    /// Rules are not enforced as written.
    Problem,
}

/// One result of a check. It serializes to an item of `findings` in `doctor --json`.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// What was checked, in at most seven characters.
    pub topic: &'static str,
    /// How serious the result is.
    pub level: FindingLevel,
    /// The result, as a clause.
    pub text: String,
    /// What the user can do about it.
    pub fix: Option<String>,
}

impl Finding {
    /// Returns a passed check.
    pub fn new_ok(topic: &'static str, text: impl Into<String>) -> Self {
        Self {
            topic,
            level: FindingLevel::Ok,
            text: text.into(),
            fix: None,
        }
    }

    /// Returns a finding of level [`FindingLevel::Note`].
    pub fn new_note(topic: &'static str, text: impl Into<String>, fix: impl Into<String>) -> Self {
        Self {
            level: FindingLevel::Note,
            fix: Some(fix.into()),
            ..Self::new_ok(topic, text)
        }
    }

    /// Returns a finding of level [`FindingLevel::Problem`].
    pub fn new_problem(
        topic: &'static str,
        text: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        Self {
            level: FindingLevel::Problem,
            ..Self::new_note(topic, text, fix)
        }
    }
}
