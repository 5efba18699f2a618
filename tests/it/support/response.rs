//! The parsed output of the binary, and assertions on it.

use std::process::Output;

use serde_json::Value;

/// The effect of a hook's response.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Block,
    Ask,
    Warn,
    /// hookify has a message of its own, but no rule matched.
    Notice,
    /// The hook printed nothing.
    Pass,
}

/// A hook's response, as Claude Code interprets it.
#[derive(Debug)]
pub struct HookResponse {
    pub outcome: Outcome,
    /// What the model receives: the reason of a blocked call or stop, and `additionalContext`.
    pub agent_text: String,
    /// What the user sees: the reason of an ask or of a blocked stop or prompt, and
    /// `systemMessage`.
    pub user_text: String,
    /// The whole response, or null if there is none.
    pub json: Value,
}

impl HookResponse {
    /// Parses the response to the event `event_name`, and asserts that it follows the protocol.
    #[track_caller]
    pub fn parse(event_name: &str, output: &Output) -> Self {
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{}: {stderr}", output.status);
        let mut json = Value::Null;
        if !output.stdout.is_empty() {
            json = serde_json::from_slice(&output.stdout).unwrap();
        }
        let get_text = |pointer| {
            let text = json.pointer(pointer).and_then(Value::as_str);
            text.unwrap_or_default()
        };
        let is_stop = matches!(event_name, "Stop" | "SubagentStop");
        if !json["hookSpecificOutput"].is_null() {
            assert!(!is_stop, "a stop has no hookSpecificOutput: {json}");
            assert_eq!(get_text("/hookSpecificOutput/hookEventName"), event_name);
        }
        let system_message = get_text("/systemMessage");
        let permission_decision = get_text("/hookSpecificOutput/permissionDecision");
        let permission_reason = get_text("/hookSpecificOutput/permissionDecisionReason");
        let reason = get_text("/reason");
        let (outcome, agent_reason, user_reason) =
            match (permission_decision, get_text("/decision")) {
                ("deny", "") => (Outcome::Block, permission_reason, ""),
                ("ask", "") => (Outcome::Ask, "", permission_reason),
                ("", "block") if event_name == "UserPromptSubmit" => (Outcome::Block, "", reason),
                ("", "block") if is_stop => (Outcome::Block, reason, reason),
                ("", "block") => (Outcome::Block, reason, ""),
                ("", "") if json.is_null() => (Outcome::Pass, "", ""),
                ("", "") if system_message.lines().any(is_rule_header) => (Outcome::Warn, "", ""),
                ("", "") => (Outcome::Notice, "", ""),
                _ => panic!("invalid decision: {json}"),
            };
        if outcome == Outcome::Ask || (outcome == Outcome::Block && is_stop) {
            let repeats_reason = system_message.contains(user_reason);
            assert!(!repeats_reason, "systemMessage repeats the reason: {json}");
        }
        let additional_context = get_text("/hookSpecificOutput/additionalContext");
        Self {
            outcome,
            agent_text: [agent_reason, additional_context].concat(),
            user_text: [user_reason, system_message].concat(),
            json,
        }
    }

    /// Asserts the outcome.
    #[track_caller]
    pub fn assert_outcome(self, expected_outcome: Outcome) -> Self {
        assert_eq!(self.outcome, expected_outcome, "{}", self.json);
        self
    }

    /// Asserts that the model receives `text`.
    #[track_caller]
    pub fn assert_agent_text_contains(self, text: &str) -> Self {
        let json = &self.json;
        assert!(
            self.agent_text.contains(text),
            "the agent's text lacks {text:?}: {json}"
        );
        self
    }

    /// Asserts that the user sees `text`.
    #[track_caller]
    pub fn assert_user_text_contains(self, text: &str) -> Self {
        let json = &self.json;
        assert!(
            self.user_text.contains(text),
            "the user's text lacks {text:?}: {json}"
        );
        self
    }

    /// Asserts that `text` occurs nowhere in the JSON of the response.
    #[track_caller]
    pub fn assert_omits(self, text: &str) -> Self {
        let json = self.json.to_string();
        assert!(!json.contains(text), "unexpected {text:?} in {json}");
        self
    }
}

fn is_rule_header(line: &str) -> bool {
    line.starts_with('[') && line.ends_with(']') && line != "[hookify]"
}

/// The exit code and output of a subcommand.
#[derive(Debug)]
pub struct CliOutput {
    pub exit_code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for CliOutput {
    fn from(output: Output) -> Self {
        Self {
            exit_code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl CliOutput {
    /// Asserts the exit code.
    #[track_caller]
    pub fn assert_exit_code(self, expected_code: i32) -> Self {
        let Self { stdout, stderr, .. } = &self;
        assert_eq!(self.exit_code, Some(expected_code), "{stdout}{stderr}");
        self
    }

    /// Asserts that standard output contains `text`.
    #[track_caller]
    pub fn assert_stdout_contains(self, text: &str) -> Self {
        let Self { stdout, stderr, .. } = &self;
        assert!(
            stdout.contains(text),
            "missing {text:?} in:\n{stdout}{stderr}"
        );
        self
    }

    /// Asserts that standard output does not contain `text`.
    #[track_caller]
    pub fn assert_omits(self, text: &str) -> Self {
        let stdout = &self.stdout;
        assert!(!stdout.contains(text), "unexpected {text:?} in:\n{stdout}");
        self
    }

    /// Asserts exit code 1, and one line on standard error that contains `text`.
    #[track_caller]
    pub fn assert_error_contains(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "missing {text:?} in {self:?}");
        assert_eq!(self.stderr.lines().count(), 1, "{self:?}");
        self.assert_exit_code(1)
    }

    /// Parses standard output as JSON.
    #[track_caller]
    pub fn parse_json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}
