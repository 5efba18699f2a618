//! One rule file: its text, its frontmatter as typed, and its compiled rule.

use std::io::{self, ErrorKind};

use super::compile::compile_rule;
use super::frontmatter::{Entry, Frontmatter, Node};
use super::keys::suggest_key_fix;
use super::keywords::{Key, RULE_KEYS};
use super::stray_keys::{diagnose_missing_frontmatter, find_declared_action, find_rule_key};
use crate::base::MAX_RULE_FILE_SIZE;
use crate::rule::{Diagnostic, DiagnosticCode, Rule, RuleId, RuleOrigin, SourceSpan};
use crate::system::os;

/// A file that may contain a rule.
pub struct RuleFile {
    /// The decoded content, which is empty if the file could not be read.
    pub text: String,
    /// The rule, with every diagnostic of the compiler.
    pub rule: Rule,
    frontmatter: Option<Frontmatter>,
    read_error: Option<ErrorKind>,
    is_plain_page: bool,
}

impl RuleFile {
    /// Reads and compiles the file at `origin`. A read error gives an invalid rule.
    pub fn read(origin: RuleOrigin) -> Self {
        let bytes = match os::read_bytes(origin.path.as_path(), MAX_RULE_FILE_SIZE) {
            Ok(bytes) => bytes,
            Err(error) => return Self::from_error(origin, &error),
        };
        let mut file = Self::parse(os::decode_text(&bytes), origin);
        // In valid UTF-8, a replacement character is what the author wrote.
        if !file.rule.diagnostics.is_empty() && str::from_utf8(&bytes).is_ok() {
            file.rule
                .diagnostics
                .retain(|diagnostic| diagnostic.code != DiagnosticCode::UndecodableByte);
        }
        file
    }

    /// Compiles `text` as the content of the file at `origin`.
    pub fn parse(text: String, origin: RuleOrigin) -> Self {
        let is_readme = origin.get_file_name().eq_ignore_ascii_case("README.md");
        // After a preamble, `---` may be a horizontal rule, or the start of an example in a README.
        let frontmatter = Frontmatter::parse(&text).filter(|frontmatter| {
            !frontmatter.has_preamble || !is_readme && has_matching_key(frontmatter)
        });
        let mut rule = Rule::new(RuleId::new(&origin.path, &text), origin);
        let is_meant_as_rule = match &frontmatter {
            Some(frontmatter) => {
                compile_rule(frontmatter, &text, &mut rule);
                let may_be_prose = frontmatter.has_preamble && rule.has_error();
                if has_matching_key(frontmatter) && !may_be_prose {
                    true
                } else {
                    !is_readme && (frontmatter.has_key(Key::Name) || find_rule_key(&text).is_some())
                }
            }
            None => {
                let text_without_nul = text.replace('\0', "");
                rule.diagnostics.push(diagnose_missing_frontmatter(&text));
                rule.action = find_declared_action(&text_without_nul);
                // An empty file may be a rule that a failed write has truncated.
                !is_readme && (text.trim().is_empty() || find_rule_key(&text_without_nul).is_some())
            }
        };
        let is_plain_page = !is_meant_as_rule
            && !rule
                .origin
                .get_file_name()
                .to_ascii_lowercase()
                .ends_with(".local.md");
        Self {
            text,
            rule,
            frontmatter,
            read_error: None,
            is_plain_page,
        }
    }

    /// Returns the invalid rule of a file or directory that could not be read.
    pub fn from_error(origin: RuleOrigin, error: &io::Error) -> Self {
        let help = match error.kind() {
            ErrorKind::FileTooLarge => "shorten it",
            ErrorKind::PermissionDenied => "make it readable",
            _ if origin.is_link => "point the link at a rule file, or delete it",
            ErrorKind::NotFound => "check its path",
            _ => "replace it with a regular file",
        };
        let message = format!("the file cannot be read: {error}");
        let diagnostic = Diagnostic::new(
            DiagnosticCode::UnreadableFile,
            SourceSpan::FIRST_LINE,
            message,
            help,
        );
        Self {
            read_error: Some(error.kind()),
            ..Self::from_diagnostic(origin, diagnostic)
        }
    }

    /// Returns an invalid rule without text, whose only diagnostic is `diagnostic`.
    pub fn from_diagnostic(origin: RuleOrigin, diagnostic: Diagnostic) -> Self {
        let mut rule = Rule::new(RuleId::new(&origin.path, ""), origin);
        rule.diagnostics.push(diagnostic);
        Self {
            text: String::new(),
            rule,
            frontmatter: None,
            read_error: None,
            is_plain_page: false,
        }
    }

    /// Returns the rule with only the diagnostics that the hook reports.
    pub fn into_rule(mut self) -> Rule {
        self.rule
            .diagnostics
            .retain(|diagnostic| diagnostic.severity.is_reported_by_hook());
        self.rule
    }

    /// Returns whether the file is documentation among the rules, and is skipped without a report:
    /// a `README.md` that is not itself a rule, or text without a rule key. `*.local.md` never is.
    pub fn is_plain_page(&self) -> bool {
        self.is_plain_page
    }

    /// Returns why the file could not be read.
    pub fn get_read_error(&self) -> Option<ErrorKind> {
        self.read_error
    }

    /// Returns line `number`, counted from 1, as a slice of `text` without its line end.
    pub fn get_line(&self, number: usize) -> Option<&str> {
        self.text
            .lines()
            .flat_map(|line| line.split('\r'))
            .nth(number.checked_sub(1)?)
    }

    /// Returns the frontmatter's entries in the file's order, with unknown and duplicate keys.
    pub fn get_entries(&self) -> &[Entry] {
        self.frontmatter
            .as_ref()
            .map_or(&[], |frontmatter| &frontmatter.entries)
    }

    /// Returns the last entry of `key`.
    pub fn get_entry(&self, key: Key) -> Option<&Entry> {
        self.frontmatter.as_ref()?.get_entry(key)
    }

    /// Returns the value of `key`, if it is a text that is not empty.
    pub fn get_text(&self, key: Key) -> Option<&str> {
        self.frontmatter.as_ref()?.get_text(key)
    }

    /// Parses the value of `examples`, if the key is present.
    pub fn parse_examples(&self) -> Result<Option<Node>, Diagnostic> {
        match &self.frontmatter {
            Some(frontmatter) => frontmatter.parse_examples(&self.text),
            None => Ok(None),
        }
    }
}

/// Returns whether `frontmatter` has a key that affects matching or the action, or resembles one.
fn has_matching_key(frontmatter: &Frontmatter) -> bool {
    frontmatter
        .entries
        .iter()
        .any(|entry| match RULE_KEYS.get(&entry.key.text) {
            Some(key) => !key.is_descriptive(),
            None => suggest_key_fix(&entry.key.text, &RULE_KEYS).is_some(),
        })
}
