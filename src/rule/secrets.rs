//! Recognizes a rule about secrets. A false positive only suppresses a hint.

use super::definition::Rule;

/// Terms and key prefixes that refer to secrets, in lower case and with a space for `-` and `_`.
const SECRET_TERMS: [&str; 17] = [
    "secret",
    "credential",
    "passw",
    "passphrase",
    "token",
    "api key",
    "apikey",
    "access key",
    "private key",
    "ssh key",
    "sensitive",
    ".env",
    "bearer",
    "akia",
    "ghp ",
    "sk ant",
    "xox",
];

/// Regex fragments that describe the form of a key or an identification number: a counted
/// character class, or a class after a prefix such as `sk-`.
const KEY_FORMAT_FRAGMENTS: [&str; 14] = [
    "]{", r"\w{", r"\d{", r"\S{", ".{", r"-\w", r"_\w", r"=\w", r"-\S", r"_\S", r"=\S", "-[", "_[",
    "=[",
];

impl Rule {
    /// Returns whether the name, the message or a pattern refers to secrets. Such a rule is never
    /// advised to use `warn`, which would send the secret to the model.
    pub fn is_about_secrets(&self) -> bool {
        let patterns: Vec<_> = self
            .get_conditions()
            .map(|condition| condition.format_pattern())
            .collect();
        let patterns = patterns.join("\n");
        if KEY_FORMAT_FRAGMENTS
            .iter()
            .any(|fragment| patterns.contains(fragment))
        {
            return true;
        }
        let text = format!("{} {} {patterns}", self.name, self.message);
        let text = text.to_lowercase().replace(['_', '-'], " ");
        SECRET_TERMS.iter().any(|term| text.contains(term))
    }
}
