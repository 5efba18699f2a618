//! The keys of a rule file, and the keywords that are their values.

use crate::event::EventKindSet;
use crate::rule::{KeywordTable, Timing};

/// A key of a rule or of a condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    /// `name`.
    Name,
    /// `description`.
    Description,
    /// `message`.
    Message,
    /// `owner`.
    Owner,
    /// `url`.
    Url,
    /// `examples`.
    Examples,
    /// `enabled`.
    Enabled,
    /// `event`.
    Event,
    /// `action`.
    Action,
    /// `tool_matcher`.
    ToolMatcher,
    /// `pattern`, of a rule or of a condition.
    Pattern,
    /// `conditions`.
    Conditions,
    /// `any`.
    Any,
    /// `unless`.
    Unless,
    /// `runs`.
    Runs,
    /// `paths`.
    Paths,
    /// `when`.
    When,
    /// `once`.
    Once,
    /// `follow_scripts`.
    FollowScripts,
    /// `ignore_case`, of a rule or of a condition.
    IgnoreCase,
    /// A condition's `field`.
    Field,
    /// A condition's `operator`.
    Operator,
}

impl Key {
    /// Returns whether the key only describes the rule, and affects neither matching nor the
    /// action.
    pub(super) fn is_descriptive(self) -> bool {
        matches!(
            self,
            Self::Name
                | Self::Description
                | Self::Message
                | Self::Owner
                | Self::Url
                | Self::Examples
        )
    }

    /// Returns whether an invalid value leaves the rule active, with the key's default.
    pub(super) fn has_default_on_error(self) -> bool {
        matches!(
            self,
            Self::Enabled | Self::Once | Self::When | Self::IgnoreCase | Self::FollowScripts
        )
    }
}

/// The keys of a rule.
pub const RULE_KEYS: KeywordTable<Key> = KeywordTable(&[
    ("name", Key::Name),
    ("enabled", Key::Enabled),
    ("event", Key::Event),
    ("action", Key::Action),
    ("pattern", Key::Pattern),
    ("conditions", Key::Conditions),
    ("description", Key::Description),
    ("message", Key::Message),
    ("tool_matcher", Key::ToolMatcher),
    ("any", Key::Any),
    ("unless", Key::Unless),
    ("runs", Key::Runs),
    ("paths", Key::Paths),
    ("glob", Key::Paths),
    ("when", Key::When),
    ("once", Key::Once),
    ("warn_once", Key::Once),
    ("ignore_case", Key::IgnoreCase),
    ("follow_scripts", Key::FollowScripts),
    ("examples", Key::Examples),
    ("owner", Key::Owner),
    ("url", Key::Url),
]);

/// The keys of a condition.
pub const CONDITION_KEYS: KeywordTable<Key> = KeywordTable(&[
    ("field", Key::Field),
    ("operator", Key::Operator),
    ("pattern", Key::Pattern),
    ("value", Key::Pattern),
    ("ignore_case", Key::IgnoreCase),
]);

/// Unknown keys that authors expect, each with the fix.
pub const UNKNOWN_KEY_FIXES: KeywordTable<&str> = KeywordTable(&[
    ("disabled", "write `enabled: false`"),
    ("branch", "make it a condition with `field: branch`"),
    ("exclude", "add `!GLOB` to `paths`, or use `unless`"),
    ("except", "use `unless`, with a list of conditions"),
    ("command", "write `runs`"),
    ("files", "write `paths`"),
    ("regex", "write `pattern`"),
    ("tool", "write `tool_matcher`"),
    ("tools", "write `tool_matcher`"),
    ("matcher", "write `tool_matcher`"),
    (
        "hookify",
        "delete this line, and unindent the keys that are nested under it",
    ),
]);

/// The values of a boolean key. Each true value precedes its opposite.
pub const BOOLEANS: KeywordTable<bool> = KeywordTable(&[
    ("true", true),
    ("false", false),
    ("yes", true),
    ("no", false),
    ("on", true),
    ("off", false),
    ("1", true),
    ("0", false),
]);

/// The values of `when`.
pub const TIMINGS: KeywordTable<Timing> =
    KeywordTable(&[("before", Timing::Before), ("after", Timing::After)]);

/// The values of `event`, each with the timing that it implies.
pub const EVENTS: KeywordTable<(EventKindSet, Option<Timing>)> = KeywordTable(&[
    ("bash", (EventKindSet::BASH, None)),
    ("file", (EventKindSet::FILE, None)),
    ("read", (EventKindSet::READ, None)),
    ("delete", (EventKindSet::DELETE, None)),
    ("prompt", (EventKindSet::PROMPT, None)),
    ("stop", (EventKindSet::STOP, None)),
    ("subagent_stop", (EventKindSet::SUBAGENT_STOP, None)),
    ("all", (EventKindSet::EVENT_ALL, None)),
    ("edit", (EventKindSet::FILE, None)),
    ("write", (EventKindSet::FILE, None)),
    ("UserPromptSubmit", (EventKindSet::PROMPT, None)),
    ("SubagentStop", (EventKindSet::SUBAGENT_STOP, None)),
    ("PreToolUse", (EventKindSet::TOOLS, Some(Timing::Before))),
    (
        "PostToolUse",
        (EventKindSet::TOOLS, Some(Timing::AfterSuccess)),
    ),
    (
        "PostToolUseFailure",
        (EventKindSet::TOOLS, Some(Timing::AfterFailure)),
    ),
]);
