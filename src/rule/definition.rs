//! A compiled rule, in which keywords and defaults are resolved.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::condition::Condition;
use super::diagnostic::{Diagnostic, Severity};
use super::field::Field;
use super::keywords::KeywordTable;
use super::origin::RuleOrigin;
use crate::base::AbsolutePath;
use crate::event::{Event, EventKind, EventKindSet, Phase};
use crate::pattern::matches_wildcard;

/// Identifies one version of one rule file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RuleId(pub u64);

impl RuleId {
    /// Hashes the `path` and the `text` of a rule file.
    pub fn new(path: &AbsolutePath, text: &str) -> Self {
        let seed = xxh3_64(path.as_str().as_bytes());
        Self(xxh3_64_with_seed(text.as_bytes(), seed))
    }
}

/// Whether a rule is evaluated.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RuleStatus {
    /// It is evaluated.
    Enabled,
    /// Its file has `enabled: false`.
    Disabled,
    /// Its file has a diagnostic of [`Severity::Error`].
    Invalid,
    /// A rule of the same name and higher precedence, in this file, replaces it.
    Overridden(AbsolutePath),
}

/// What a match does, from the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// The message is displayed.
    Warn,
    /// The user decides.
    Ask,
    /// The call, prompt or stop is refused.
    Block,
}

/// The values of `action`.
pub const ACTIONS: KeywordTable<Action> = KeywordTable(&[
    ("warn", Action::Warn),
    ("ask", Action::Ask),
    ("block", Action::Block),
    ("remind", Action::Warn),
    ("info", Action::Warn),
    ("deny", Action::Block),
]);

impl Action {
    /// Returns the canonical value of the `action` key.
    pub fn get_name(self) -> &'static str {
        ACTIONS.get_name(self)
    }
}

/// When a rule on tool calls is evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Timing {
    /// Before the call.
    Before,
    /// After the call, whatever its outcome.
    After,
    /// After a call that succeeded.
    AfterSuccess,
    /// After a call that failed.
    AfterFailure,
}

/// The rule of one file. An invalid rule has the parts that could be compiled.
#[derive(Serialize, Deserialize)]
pub struct Rule {
    /// The hash of the file's path and text.
    pub id: RuleId,
    /// The `name` key, or the default name of the file.
    pub name: String,
    /// The file.
    pub origin: RuleOrigin,
    /// Whether the rule is evaluated.
    pub status: RuleStatus,
    /// The packages inside which a rule of the same name replaces this one. The loader sets it.
    pub overridden_directories: Vec<AbsolutePath>,
    /// The compiler's diagnostics.
    pub diagnostics: Vec<Diagnostic>,
    /// The text of a response, with control characters not yet escaped.
    pub message: String,
    /// The declared action, also of an invalid rule. See [`Self::get_action`].
    pub action: Action,
    /// The kinds of operation that the rule is evaluated on.
    pub kinds: EventKindSet,
    /// Whether `event` includes `all`, explicitly or by default.
    pub is_event_all: bool,
    /// When the rule is evaluated on a tool call.
    pub timing: Timing,
    /// The `once` key. See [`Self::warns_once`].
    pub once: bool,
    /// Whether the scripts that a command starts from disk are analyzed too.
    pub follow_scripts: bool,
    /// The names of `tool_matcher`, with `*` as wildcard. Empty admits every tool.
    pub tool_patterns: Vec<String>,
    /// `conditions`, then `pattern`, `runs` and `paths`: all must hold.
    pub all: Vec<Condition>,
    /// At least one must hold, unless the list is empty.
    pub any: Vec<Condition>,
    /// None may hold.
    pub unless: Vec<Condition>,
    /// The code spans and code lines of `message`, if a condition reads the command.
    pub recommended_commands: Vec<String>,
}

impl Rule {
    /// Returns an invalid warning rule with the default name, and no message, kind or condition.
    pub fn new(id: RuleId, origin: RuleOrigin) -> Self {
        Self {
            id,
            name: origin.get_default_name().into(),
            origin,
            status: RuleStatus::Invalid,
            overridden_directories: Vec::new(),
            diagnostics: Vec::new(),
            message: String::new(),
            action: Action::Warn,
            kinds: EventKindSet::empty(),
            is_event_all: false,
            timing: Timing::Before,
            once: false,
            follow_scripts: false,
            tool_patterns: Vec::new(),
            all: Vec::new(),
            any: Vec::new(),
            unless: Vec::new(),
            recommended_commands: Vec::new(),
        }
    }

    /// Iterates over `all`, `any` and `unless`, in that order.
    pub fn get_conditions(&self) -> impl Iterator<Item = &Condition> + Clone {
        self.all.iter().chain(&self.any).chain(&self.unless)
    }

    /// Returns whether any condition reads `field`.
    pub fn reads_field(&self, field: Field) -> bool {
        self.get_conditions()
            .any(|condition| condition.field == field)
    }

    /// Returns whether the `pattern` key is in effect.
    pub fn uses_pattern(&self) -> bool {
        self.reads_field(Field::Main)
    }

    /// Returns whether the rule is evaluated in `phase`. A prompt can read files, with `@path`.
    pub fn runs_in_phase(&self, phase: Phase) -> bool {
        match phase {
            Phase::BeforeCall => self.timing == Timing::Before,
            Phase::AfterSuccess => matches!(self.timing, Timing::After | Timing::AfterSuccess),
            Phase::AfterFailure => matches!(self.timing, Timing::After | Timing::AfterFailure),
            Phase::Stop => self.kinds.has_kind(EventKind::Stop),
            Phase::SubagentStop => self.kinds.has_kind(EventKind::SubagentStop),
            Phase::Prompt => {
                self.kinds.has_kind(EventKind::Prompt)
                    || self.kinds.has_kind(EventKind::Read) && self.timing == Timing::Before
            }
            Phase::SessionStart => false,
        }
    }

    /// Returns whether `tool_matcher` is absent or matches `tool_name`. An MCP tool also matches by
    /// the last part of its name.
    pub fn admits_tool(&self, tool_name: &str) -> bool {
        let is_match = |pattern: &String| matches_tool(pattern, tool_name);
        self.tool_patterns.is_empty() || self.tool_patterns.iter().any(is_match)
    }

    /// Returns whether the rule is evaluated on a tool's own operation of `kind`, if it admits the
    /// tool. Naming a tool that is neither a shell nor a write tool selects it under any `event`,
    /// as in the Python plugin.
    pub fn covers_kind(&self, kind: EventKind) -> bool {
        self.kinds.has_kind(kind)
            || matches!(kind, EventKind::Read | EventKind::OtherTool) && self.names_tools()
    }

    /// Returns whether `tool_matcher` is present and has no bare `*`.
    pub fn names_tools(&self) -> bool {
        !self.tool_patterns.is_empty() && self.tool_patterns.iter().all(|pattern| pattern != "*")
    }

    /// Returns whether the rule is enabled, and blocks or asks.
    pub fn is_enforcing(&self) -> bool {
        self.status == RuleStatus::Enabled && self.action != Action::Warn
    }

    /// Returns whether the rule is enforcing, or would be if it were valid.
    pub fn declares_enforcement(&self) -> bool {
        matches!(self.status, RuleStatus::Enabled | RuleStatus::Invalid)
            && self.action != Action::Warn
    }

    /// Returns whether the file has a diagnostic that makes it invalid, even if it is disabled.
    pub fn has_error(&self) -> bool {
        let is_error = |diagnostic: &Diagnostic| diagnostic.severity == Severity::Error;
        self.diagnostics.iter().any(is_error)
    }

    /// Returns what a match on `event` does. Only a call that has not run can be asked about. A
    /// `pattern` under `event: all` only warns on prompts, on stops, and on planning tools that
    /// `tool_matcher` does not name.
    pub fn get_action(&self, event: &Event) -> Action {
        let is_general_pattern = self.is_event_all && self.uses_pattern();
        match event.phase {
            Phase::BeforeCall => {
                let is_unnamed_planning_tool = event.tool.as_ref().is_some_and(|tool| {
                    let names_tool =
                        |pattern: &String| pattern != "*" && matches_tool(pattern, &tool.name);
                    tool.is_planning && !self.tool_patterns.iter().any(names_tool)
                });
                if is_general_pattern && is_unnamed_planning_tool {
                    return Action::Warn;
                }
                self.action
            }
            Phase::Prompt | Phase::Stop if is_general_pattern => Action::Warn,
            Phase::Prompt | Phase::Stop | Phase::SubagentStop if self.action == Action::Block => {
                Action::Block
            }
            _ => Action::Warn,
        }
    }

    /// Returns whether the rule warns once per conversation. `once` has no effect on other actions.
    pub fn warns_once(&self) -> bool {
        self.once && self.action == Action::Warn
    }

    /// Returns the first line of the message.
    pub fn get_headline(&self) -> &str {
        self.message.lines().next().unwrap_or_default().trim_end()
    }

    /// Returns the values of `event` for display.
    pub fn get_event_names(&self) -> Vec<&'static str> {
        let mut names = Vec::new();
        let mut remaining = self.kinds;
        if self.is_event_all
            || self.kinds.intersection(EventKindSet::EVENT_ALL) == EventKindSet::TOOLS
        {
            names.push("all");
            remaining.remove(EventKindSet::EVENT_ALL);
        }
        names.extend(remaining.iter_kinds().map(EventKind::get_name));
        names
    }

    /// Returns whether `name` is the rule's name, its file's name or its file's default name.
    pub fn has_name(&self, name: &str) -> bool {
        name == self.name
            || name == self.origin.get_default_name()
            || name == self.origin.get_file_name()
    }
}

fn matches_tool(pattern: &str, tool_name: &str) -> bool {
    if !tool_name.starts_with("mcp__") {
        return matches_wildcard(
            &pattern.to_ascii_lowercase(),
            &tool_name.to_ascii_lowercase(),
        );
    }
    // Some hosts replace each `-` in an MCP tool's name with `_`.
    let pattern = pattern.replace('-', "_");
    let tool_name = tool_name.replace('-', "_");
    let last_part = tool_name.rsplit("__").next().unwrap_or_default();
    matches_wildcard(&pattern, last_part)
        || matches_wildcard(
            &pattern.to_ascii_lowercase(),
            &tool_name.to_ascii_lowercase(),
        )
}
