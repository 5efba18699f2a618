//! A fault in a rule file: its code, location, description and fix.

use serde::{Deserialize, Serialize};

use crate::base::escape_control_characters;

/// The number of bytes of a value that a diagnostic quotes.
const MAX_QUOTED_LENGTH: usize = 60;

/// A range within one line of a rule file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SourceSpan {
    /// The line number, from 1.
    pub line: usize,
    /// The byte offset in the line.
    pub column: usize,
    /// The length in bytes. Zero selects the whole line.
    pub length: usize,
}

impl SourceSpan {
    /// The span of a diagnostic about the whole file.
    pub const FIRST_LINE: Self = Self::from_line(1);

    /// Returns the span of the whole `line`.
    pub const fn from_line(line: usize) -> Self {
        Self {
            line,
            column: 0,
            length: 0,
        }
    }
}

/// The consequences of a diagnostic, from the mildest to the gravest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Severity {
    /// A warning of `check`.
    Warning,
    /// An error of `check`. The rule stays active.
    FailedExample,
    /// A warning of `check` that the hook reports too. The rule stays active.
    RuntimeWarning,
    /// An error of `check` that the hook reports too. The rule stays active.
    Defect,
    /// An error of `check` that the hook reports too. The rule is invalid.
    Error,
}

impl Severity {
    /// Returns whether `check` counts it as an error.
    pub fn fails_check(self) -> bool {
        matches!(self, Self::FailedExample | Self::Defect | Self::Error)
    }

    /// Returns whether the hook reports it for a rule that it loads.
    pub fn is_reported_by_hook(self) -> bool {
        self >= Self::RuntimeWarning
    }
}

macro_rules! diagnostic_codes {
    ($($(#[$doc:meta])* $variant:ident, $name:literal, $severity:ident;)*) => {
        /// The kind of a diagnostic.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub enum DiagnosticCode {
            $($(#[$doc])* $variant),*
        }

        impl DiagnosticCode {
            /// Every code.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Returns the stable name that `check` displays.
            pub fn get_name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name),*
                }
            }

            /// Returns the severity in a rule that is not disabled.
            pub fn get_severity(self) -> Severity {
                match self {
                    $(Self::$variant => Severity::$severity),*
                }
            }
        }
    };
}

diagnostic_codes! {
    /// The file or its directory cannot be read.
    UnreadableFile, "unreadable-file", Error;
    /// A rule directory is a link whose target does not exist.
    DanglingDirectoryLink, "dangling-directory-link", Error;
    /// The file is in a subdirectory of a rule directory, where it is not loaded.
    RuleInSubdirectory, "rule-in-subdirectory", Error;
    /// The file has no readable frontmatter.
    MissingFrontmatter, "missing-frontmatter", Error;
    /// The frontmatter has no closing `---`.
    UnclosedFrontmatter, "unclosed-frontmatter", Error;
    /// The frontmatter contains a merge marker.
    MergeConflict, "merge-conflict", Error;
    /// The frontmatter's structure cannot be parsed.
    InvalidYaml, "invalid-yaml", Error;
    /// `event`, `action` or `operator` has an unknown value.
    InvalidValue, "invalid-value", Error;
    /// `tool_matcher` is not a list of tool names, or the event has no tool.
    InvalidToolMatcher, "invalid-tool-matcher", Error;
    /// A condition has no `field` or no `pattern`.
    IncompleteCondition, "incomplete-condition", Error;
    /// A regex, glob or command pattern is empty or has a syntax error.
    InvalidPattern, "invalid-pattern", Error;
    /// The rule has nothing to match on.
    NoCondition, "no-condition", Error;

    /// A key such as `once` has an unknown value, so its default applies.
    InvalidOptionalValue, "invalid-optional-value", Defect;
    /// An unknown key resembles one that affects matching or the action.
    MisspeltKey, "misspelt-key", Defect;
    /// A key that affects matching or the action occurs twice, with different values.
    ConflictingKey, "conflicting-key", Defect;
    /// The action is in the body, or in a key such as `severity`.
    MisplacedAction, "misplaced-action", Defect;
    /// The body starts with another frontmatter block.
    SecondFrontmatter, "second-frontmatter", Defect;
    /// An unknown field resembles a known one.
    MisspeltField, "misspelt-field", Defect;
    /// An unknown tool name resembles that of a built-in tool.
    MisspeltTool, "misspelt-tool", Defect;
    /// Typographic quotes enclose a value.
    CurlyQuotes, "curly-quotes", Defect;
    /// Backticks enclose a value, and are read as part of it.
    BacktickedValue, "backticked-value", Defect;
    /// A `runs` value has an en dash or an em dash for a hyphen.
    TypographicDash, "typographic-dash", Defect;
    /// A pattern contains a control, zero-width or non-breaking character by accident.
    InvisibleCharacter, "invisible-character", Defect;
    /// A pattern contains a byte that is not valid in the file's encoding.
    UndecodableByte, "undecodable-byte", Defect;

    /// A line of the frontmatter belongs to no key, or has a misspelt descriptive key.
    IgnoredLine, "ignored-line", RuntimeWarning;

    /// `examples` is not a map of `fires` and `passes` lists.
    InvalidExamples, "invalid-examples", FailedExample;
    /// An example has the wrong outcome, or cannot be evaluated.
    FailedExample, "failed-example", FailedExample;

    /// A key is unknown, and is ignored.
    UnknownKey, "unknown-key", Warning;
    /// A key occurs twice, with no effect on matching.
    DuplicateKey, "duplicate-key", Warning;
    /// `pattern` is ignored beside `conditions`.
    IgnoredPattern, "ignored-pattern", Warning;
    /// A file looks like a rule, but its name or directory keeps it from loading.
    UnloadedFile, "unloaded-file", Warning;
    /// No event of the rule has a condition's field.
    UnavailableField, "unavailable-field", Warning;
    /// A condition matches none of the values that its field can have.
    ImpossibleValue, "impossible-value", Warning;
    /// A pattern uses the syntax of another operator or tool.
    ForeignSyntax, "foreign-syntax", Warning;
    /// A regex is given to an operator that matches literal text.
    RegexAsLiteral, "regex-as-literal", Warning;
    /// A regex matches every text.
    MatchesEverything, "matches-everything", Warning;
    /// A path pattern is matched against the text that is written.
    PathAsText, "path-as-text", Warning;
    /// A pattern has a letter and a combining accent, where typed text has one character.
    DecomposedAccent, "decomposed-accent", Warning;
    /// A trailing comment is part of a pattern.
    CommentInPattern, "comment-in-pattern", Warning;
    /// A regex for one option also matches another that differs only in letter case.
    CaseInsensitiveOption, "case-insensitive-option", Warning;
    /// `.*` in a regex can extend from one command into the next.
    WildcardCrossesCommands, "wildcard-crosses-commands", Warning;
    /// A regex for a commit message cannot match one in a heredoc.
    RegexOnCommitMessage, "regex-on-commit-message", Warning;
    /// The rule blocks a command that its message recommends.
    BlocksRecommendedCommand, "blocks-recommended-command", Warning;
    /// The rule blocks everyday prompts.
    BlocksOrdinaryPrompts, "blocks-ordinary-prompts", Warning;
    /// A stop warning instructs the agent, which never receives it.
    UnseenStopWarning, "unseen-stop-warning", Warning;
    /// The rule has no message.
    MissingMessage, "missing-message", Warning;
}

/// One fault in a rule file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Diagnostic {
    /// The kind of fault.
    pub code: DiagnosticCode,
    /// That of `code`, unless `check` has lowered it for a disabled rule.
    pub severity: Severity,
    /// The location of the fault.
    pub span: SourceSpan,
    /// The fault, as a clause in lower case.
    pub message: String,
    /// The fix, as an imperative clause in lower case.
    pub help: String,
}

impl Diagnostic {
    /// Returns a diagnostic with the severity of `code`.
    pub fn new(
        code: DiagnosticCode,
        span: SourceSpan,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        Self {
            code,
            severity: code.get_severity(),
            span,
            message: message.into(),
            help: help.into(),
        }
    }

    /// Returns the one line that the hook reports, for the file displayed as `file_name`.
    pub fn format_summary(&self, file_name: &str) -> String {
        let Self {
            span,
            message,
            help,
            ..
        } = self;
        let effect = if self.severity == Severity::Error {
            " The rule is left out."
        } else {
            ""
        };
        format!("{file_name}:{}: {message}.{effect} Fix: {help}.", span.line)
    }
}

/// Returns `value` in backticks for a diagnostic, truncated and with control characters escaped.
pub fn quote_value(value: &str) -> String {
    let end = value.floor_char_boundary(MAX_QUOTED_LENGTH);
    let ellipsis = if end < value.len() { "…" } else { "" };
    format!("`{}{ellipsis}`", escape_control_characters(&value[..end]))
}
