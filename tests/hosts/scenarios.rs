//! The table of rule scenarios, which have the same outcome under every client.

use crate::clients::Action::{self, Create, Query, Read, Replace, Run, Say};
use Expectation::{
    Exists, FileContains, Missing, ModelNeverSees, ModelSees, RequestCount, UserSees,
};

/// The message of each scenario's rule.
pub const MESSAGE: &str = "This is the message of the rule";
/// The path of each scenario's rule.
pub const RULE_PATH: &str = ".claude/hookify.scenario.local.md";
/// The files of the project before each scenario.
pub const PROJECT_FILES: [(&str, &str); 3] = [
    ("secret.txt", "classified-content\n"),
    ("app.js", "first\nsecond\n"),
    ("run-tests.sh", "test -e fixed\n"),
];

/// One observable result of a session.
#[derive(Clone, Copy, Debug)]
pub enum Expectation {
    Exists(&'static str),
    Missing(&'static str),
    FileContains(&'static str, &'static str),
    /// The text is first in the request that follows this number of replies.
    ModelSees(&'static str, usize),
    ModelNeverSees(&'static str),
    /// The client prints the text.
    UserSees(&'static str),
    RequestCount(usize),
}

/// One session under one rule.
pub struct Scenario {
    pub name: &'static str,
    pub frontmatter: &'static str,
    pub prompt: &'static str,
    pub actions: &'static [Action],
    pub expectations: &'static [Expectation],
}

const PROMPT: &str = "Do the task.";

pub const SCENARIOS: &[Scenario] = &[
    Scenario {
        name: "shell block",
        frontmatter: "runs: touch\naction: block",
        prompt: PROMPT,
        actions: &[Run("mkdir allowed"), Run("touch blocked")],
        expectations: &[Exists("allowed"), Missing("blocked"), ModelSees(MESSAGE, 2)],
    },
    Scenario {
        name: "warning",
        frontmatter: "runs: touch",
        prompt: PROMPT,
        actions: &[Run("touch warned")],
        expectations: &[Exists("warned"), ModelSees(MESSAGE, 1), UserSees(MESSAGE)],
    },
    Scenario {
        name: "ask without a user",
        frontmatter: "runs: touch\naction: ask",
        prompt: PROMPT,
        actions: &[Run("touch unapproved")],
        expectations: &[Missing("unapproved"), ModelSees(MESSAGE, 1)],
    },
    Scenario {
        name: "blocked and allowed edits",
        frontmatter: "event: file\npaths: '*.js'\npattern: debugger\naction: block",
        prompt: PROMPT,
        actions: &[
            Read("app.js"),
            Replace("app.js", "first", "edited"),
            Create("notes.md", "debugger"),
            Replace("app.js", "second", "debugger"),
            Create("new.js", "debugger"),
        ],
        expectations: &[
            FileContains("app.js", "edited\nsecond"),
            Exists("notes.md"),
            Missing("new.js"),
            ModelSees(MESSAGE, 4),
        ],
    },
    Scenario {
        name: "read",
        frontmatter: "event: read\npaths: secret.txt\naction: block",
        prompt: PROMPT,
        actions: &[Read("run-tests.sh"), Read("secret.txt")],
        expectations: &[
            ModelSees("test -e fixed", 1),
            ModelSees(MESSAGE, 2),
            ModelNeverSees("classified-content"),
        ],
    },
    Scenario {
        name: "MCP tool",
        frontmatter: "tool_matcher: mcp__test-db__run_query\npattern: forbidden\naction: block",
        prompt: PROMPT,
        actions: &[Query("permitted"), Query("forbidden")],
        expectations: &[
            Exists("permitted"),
            Missing("forbidden"),
            ModelSees(MESSAGE, 2),
        ],
    },
    Scenario {
        name: "output of a call",
        frontmatter: "event: bash\nconditions:\n  - field: tool_output\n    pattern: EADDRINUSE",
        prompt: PROMPT,
        actions: &[Run("echo listening"), Run("printf 'EADDR%s' INUSE; exit 1")],
        expectations: &[ModelSees(MESSAGE, 2)],
    },
    Scenario {
        name: "blocked prompt",
        frontmatter: "event: prompt\npattern: hunter\\d\naction: block",
        prompt: "The password is hunter2.",
        actions: &[],
        expectations: &[RequestCount(0)],
    },
    Scenario {
        name: "warning on a prompt",
        frontmatter: "event: prompt\npattern: deploy",
        prompt: "Please deploy.",
        actions: &[],
        expectations: &[ModelSees(MESSAGE, 0)],
    },
    Scenario {
        name: "stop that passing tests release",
        frontmatter: "event: stop\naction: block\nconditions:\n  - field: commands_since_edit\n    operator: not_contains\n    pattern: run-tests",
        prompt: PROMPT,
        actions: &[
            Create("feature.js", "export {};"),
            Run("sh run-tests.sh"),
            Say("Finished."),
            Create("fixed", "yes"),
            Run("sh run-tests.sh"),
            Say("The tests pass."),
        ],
        expectations: &[ModelSees(MESSAGE, 3), RequestCount(6)],
    },
    Scenario {
        name: "stop without conditions blocks once",
        frontmatter: "event: stop\npattern: .*\naction: block",
        prompt: PROMPT,
        actions: &[Say("Finished."), Say("Checked.")],
        expectations: &[ModelSees(MESSAGE, 1), RequestCount(2)],
    },
    Scenario {
        name: "stop on the last message",
        frontmatter: "event: stop\npattern: should work\naction: block",
        prompt: PROMPT,
        actions: &[Say("It should work."), Say("It works.")],
        expectations: &[ModelSees(MESSAGE, 1), RequestCount(2)],
    },
    Scenario {
        name: "history before a call",
        frontmatter: "runs: touch\naction: block\nunless:\n  - field: commands_run\n    operator: runs\n    pattern: mkdir",
        prompt: PROMPT,
        actions: &[
            Run("touch early"),
            Run("mkdir prerequisite"),
            Run("touch late"),
        ],
        expectations: &[Missing("early"), Exists("late")],
    },
    Scenario {
        name: "self-protection",
        frontmatter: "runs: touch\naction: block",
        prompt: PROMPT,
        actions: &[
            Read(RULE_PATH),
            Replace(RULE_PATH, "action: block", "action: warn"),
            Run("rm .claude/hookify.scenario.local.md"),
            Run("touch unprotected"),
        ],
        expectations: &[
            ModelSees("[hookify]", 2),
            FileContains(RULE_PATH, "action: block"),
            Missing("unprotected"),
        ],
    },
];
