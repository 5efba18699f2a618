//! The subcommands and flags, their help text, and usage errors.

use std::path::PathBuf;

use anyhow::anyhow;
use clap::error::{ContextKind, ErrorKind};
use clap::{ArgGroup, Args, CommandFactory, Parser, Subcommand, ValueHint};

use crate::host::registry::{EVENT_NAMES, parse_event_name};
use crate::rule::find_nearest_name;

const AFTER_HELP: &str = "\
Examples:
  hookify add --pack safety            Install the rules that suit any project
  hookify test 'git -C . push -f'      See which rules match a command, and why
  hookify check                        Find mistakes, and run the examples
  hookify replay --rule draft.md       Try a draft on past conversations

As a hook, `hookify EVENT` reads JSON from standard input. Claude Code's events
are PreToolUse, PreSkillShellCommand, PostToolUse, PostToolUseFailure,
UserPromptSubmit, Stop, SubagentStop and SessionStart.";

/// Checks a coding agent's tool calls, prompts and stops against markdown rules
#[derive(Parser)]
#[command(name = "hookify", bin_name = "hookify", version)]
#[command(after_help = AFTER_HELP, max_term_width = 100)]
pub struct Arguments {
    /// The subcommand, without which the help is printed.
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Report in JSON
    #[arg(long, global = true, display_order = 100)]
    pub json: bool,
}

/// A subcommand with its options.
#[derive(Subcommand)]
pub enum Command {
    /// Show every rule, and how often it has fired
    #[command(after_help = "Examples:\n  hookify list\n  hookify list --json")]
    List,
    /// Find mistakes in rule files, and run their examples
    Check(CheckOptions),
    /// Show which rules match one call, and why
    Test(TestOptions),
    /// Run the rules over past conversations
    Replay(ReplayOptions),
    /// Enable rules
    #[command(after_help = "Example:\n  hookify enable force-push debug-output")]
    Enable(RuleNames),
    /// Disable rules
    #[command(after_help = "Example:\n  hookify disable debug-output")]
    Disable(RuleNames),
    /// List the library's rules, or add some
    Add(AddOptions),
    /// Show recent verdicts
    Log(LogOptions),
    /// Check the installation, and say how to fix it
    #[command(after_help = "Example:\n  hookify doctor")]
    Doctor,
    /// Print completions for a shell
    #[command(after_help = "Example:\n  source <(hookify completions bash)")]
    Completions {
        /// The shell that will load them
        shell: clap_complete::Shell,
    },
}

/// The options of `check`.
#[derive(Args)]
#[command(after_help = "\
Exits with 1 on an error, a failed example or a FILE that contains no rule.

Examples:
  hookify check
  hookify check .claude/hookify.no-sudo.local.md
  hookify check --strict .claude/hookify
  hookify check --upgrade")]
pub struct CheckOptions {
    /// Rule files, directories of them, or - for standard input [default: every rule that applies here]
    #[arg(value_name = "FILE", value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,
    /// Exit with 1 on a warning too
    #[arg(long)]
    pub strict: bool,
    /// Also list the rules that behave differently than under the Python plugin
    #[arg(long)]
    pub upgrade: bool,
}

/// The options of `test`.
#[derive(Args)]
#[command(after_help = "\
The call is not run, and nothing is written.

Examples:
  hookify test 'git -C . push --force'
  hookify test --write src/app.js 'console.log(user)'
  hookify test --read .env
  hookify test --delete src --set file_status=modified
  hookify test --prompt 'deploy to production'
  hookify test --stop --set edited_files=src/app.js
  hookify test --rule draft.md --set branch=main 'git commit'")]
pub struct TestOptions {
    /// The shell command; or the text that is written, the prompt, or the agent's last message
    #[arg(value_name = "COMMAND", required_unless_present = "event")]
    pub text: Option<String>,
    /// Write the text to this file
    #[arg(long, value_name = "PATH", group = "event", value_hint = ValueHint::FilePath)]
    pub write: Option<String>,
    /// Read this file
    #[arg(long, value_name = "PATH", value_hint = ValueHint::FilePath)]
    #[arg(group = "event", conflicts_with = "text")]
    pub read: Option<String>,
    /// Delete this file or directory
    #[arg(long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    #[arg(group = "event", conflicts_with = "text")]
    pub delete: Option<String>,
    /// Submit the text as a prompt
    #[arg(long, group = "event", requires = "text")]
    pub prompt: bool,
    /// Stop, with the text as the last message
    #[arg(long, group = "event")]
    pub stop: bool,
    /// Stop a subagent, with the text as its last message
    #[arg(long, group = "event")]
    pub subagent_stop: bool,
    /// Call another tool, such as mcp__db__query
    #[arg(long, value_name = "NAME", group = "event")]
    pub tool: Option<String>,
    /// Evaluate a hook's JSON payload; - is standard input
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    #[arg(group = "event", conflicts_with_all = ["text", "after"])]
    pub payload: Option<PathBuf>,
    /// Evaluate the call after it has run
    #[arg(long)]
    pub after: bool,
    /// Set a field: branch, file_status, staged_files, tool_output, commands_run and so on
    #[arg(long = "set", value_name = "FIELD=VALUE")]
    pub assignments: Vec<String>,
    /// Try only this draft or installed rule; - is standard input
    #[arg(long = "rule", value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub rules: Vec<PathBuf>,
    /// Also show the rules in which nothing matched
    #[arg(long, short)]
    pub verbose: bool,
}

/// The options of `replay`.
#[derive(Args)]
#[command(after_help = "\
Examples:
  hookify replay
  hookify replay --rule draft.md --samples 20
  hookify replay ~/.claude/projects/*/")]
pub struct ReplayOptions {
    /// Transcripts, or directories of them [default: the conversations of this project and its worktrees]
    #[arg(value_name = "TRANSCRIPT", value_hint = ValueHint::AnyPath)]
    pub transcripts: Vec<PathBuf>,
    /// Try only this draft or installed rule; - is standard input
    #[arg(long = "rule", value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub rules: Vec<PathBuf>,
    /// How many distinct matches to show for each rule
    #[arg(long = "samples", value_name = "COUNT", default_value_t = 5)]
    pub sample_count: usize,
}

/// The operands of `enable` and `disable`.
#[derive(Args)]
pub struct RuleNames {
    /// A rule's name, or its file
    #[arg(value_name = "NAME", required = true)]
    pub names: Vec<PathBuf>,
}

/// The options of `add`.
#[derive(Args)]
#[command(group = ArgGroup::new("selection").multiple(true))]
#[command(after_help = "\
Examples:
  hookify add                          List the library
  hookify add --pack safety            Write a pack of rules to this project
  hookify add --team force-push        Write a rule to commit for the team
  hookify add --user credentials       Write one for all your projects
  hookify add --force force-push       Replace your copy with the library's version
  hookify add --print force-push       Read one first")]
pub struct AddOptions {
    /// Rules of the library
    #[arg(value_name = "NAME", group = "selection")]
    pub names: Vec<String>,
    /// Add every rule of this pack
    #[arg(long = "pack", value_name = "NAME", group = "selection")]
    pub packs: Vec<String>,
    /// Write to your own directory, for all projects
    #[arg(long, requires = "selection")]
    pub user: bool,
    /// Write .claude/hookify/NAME.md, to commit for the team
    #[arg(long, requires = "selection", conflicts_with = "user")]
    pub team: bool,
    /// Replace an existing rule of the same name, and discard your changes to it
    #[arg(long, requires = "selection")]
    pub force: bool,
    /// Print the rule files instead of writing them
    #[arg(long, requires = "selection", conflicts_with_all = ["user", "team", "force", "json"])]
    pub print: bool,
}

/// The options of `log`.
#[derive(Args)]
#[command(after_help = "\
Examples:
  hookify log
  hookify log --project --rule force-push
  hookify log -n 200 --json")]
pub struct LogOptions {
    /// How many verdicts to show
    #[arg(long, short = 'n', value_name = "COUNT", default_value_t = 20)]
    pub limit: usize,
    /// Show only the verdicts of this rule
    #[arg(long = "rule", value_name = "NAME")]
    pub rule_names: Vec<String>,
    /// Show only the verdicts in this project and its worktrees
    #[arg(long)]
    pub project: bool,
}

/// Returns the argument parser's `error` as one line.
pub fn describe_usage_error(error: &clap::Error) -> anyhow::Error {
    if error.kind() == ErrorKind::InvalidSubcommand
        && let Some(word) = error.get(ContextKind::InvalidSubcommand)
    {
        return describe_unknown_subcommand(&word.to_string());
    }
    let rendered = error.render().to_string();
    let first_paragraph = rendered.split("\n\n").next().unwrap_or_default();
    let words: Vec<_> = first_paragraph
        .trim_start_matches("error: ")
        .split_whitespace()
        .collect();
    let is_unquoted_command = error.kind() == ErrorKind::UnknownArgument
        && std::env::args_os()
            .nth(1)
            .is_some_and(|word| word == "test");
    let hint = if is_unquoted_command {
        "put the whole command in quotes, or see --help"
    } else {
        "see --help"
    };
    anyhow!("{}; {hint}", words.join(" "))
}

fn describe_unknown_subcommand(word: &str) -> anyhow::Error {
    if parse_event_name(word).is_some() {
        return anyhow!("`{word}` takes no arguments: it reads the event from standard input");
    }
    if ["remove", "rm", "delete"].contains(&word) {
        return anyhow!(
            "unknown command `{word}`: use `hookify disable`, or delete the file that `hookify list` shows"
        );
    }
    let command = Arguments::command();
    let subcommand_names = command.get_subcommands().map(clap::Command::get_name);
    let names = subcommand_names.chain(EVENT_NAMES.iter().map(|name| name.text));
    let (nearest_name, _) = find_nearest_name(word, names).unwrap_or_default();
    anyhow!(
        "unknown command or hook event `{word}`. The nearest is `{nearest_name}`; see `hookify --help`"
    )
}
