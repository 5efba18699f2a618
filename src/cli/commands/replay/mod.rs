//! `hookify replay`: how often each rule would have fired in past conversations, and on what.

mod link_cache;
mod replayer;
mod statistics;
mod worktree_view;

use std::cmp::Reverse;
use std::path::PathBuf;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::json;

use crate::cli::arguments::ReplayOptions;
use crate::cli::exit_status::ExitStatus;
use crate::cli::output::OutputWriter;
use crate::cli::output::style::{BOLD, DIM, PLAIN, YELLOW, get_action_style};
use crate::cli::output::text::{format_count, get_max_width};
use crate::cli::rule_selection::select_rules;
use crate::host::registry::{self, Conversation};
use crate::rule::RuleStatus;
use crate::system::{OsFileSystem, Project, os};
use replayer::Replayer;
use statistics::{RuleStatistics, Statistics};

/// Replays the transcripts in `options`, or the project's. It fails if a rule of `--rule` is invalid.
pub fn run_replay(
    options: &ReplayOptions,
    project: &Project,
    output: &mut OutputWriter,
) -> Result<ExitStatus> {
    let Some(mut rules) = select_rules(&options.rules, project, output)? else {
        return Ok(ExitStatus::Failure);
    };
    let invalid_rules = rules
        .iter()
        .filter(|rule| rule.status == RuleStatus::Invalid);
    let invalid_names: Vec<_> = invalid_rules.map(|rule| rule.name.clone()).collect();
    rules.retain(|rule| rule.status == RuleStatus::Enabled);
    let conversations = find_conversations(&options.transcripts, project)?;

    let mut replayer = Replayer::new(
        &rules,
        project,
        options.sample_count,
        create_progress_bar(&conversations)?,
    )?;
    for conversation in &conversations {
        replayer.replay_conversation(conversation)?;
    }
    let mut statistics = replayer.into_statistics();
    statistics
        .rules
        .sort_by_key(|rule| Reverse(rule.match_count));

    if output.is_json {
        output.write_json(&json!({
            "conversations": conversations.len(),
            "calls": statistics.call_count,
            "prompts": statistics.prompt_count,
            "stops": statistics.stop_count,
            "rules": statistics.rules,
            "broken": invalid_names,
        }))?;
    } else if conversations.is_empty() && options.transcripts.is_empty() {
        output.write_wrapped(
            PLAIN,
            &format!("There are no conversations for {}.", project.directory),
        );
    } else {
        write_report(&statistics, &invalid_names, conversations.len(), output);
    }
    Ok(ExitStatus::Success)
}

/// Returns the newest first, so that the samples are recent.
fn find_conversations(paths: &[PathBuf], project: &Project) -> Result<Vec<Conversation>> {
    let mut conversations = Vec::new();
    if paths.is_empty() {
        conversations = registry::find_conversations(project, &OsFileSystem);
    }
    for path in paths {
        let files = if path.is_dir() {
            os::list_files(path, "jsonl")
        } else {
            vec![path.clone()]
        };
        for file in files {
            conversations.push(Conversation::open(os::resolve_path(&file))?);
        }
    }
    conversations.sort_by_cached_key(|conversation| {
        let metadata = conversation.path.as_path().metadata();
        (
            Reverse(metadata.and_then(|metadata| metadata.modified()).ok()),
            conversation.path.clone(),
        )
    });
    Ok(conversations)
}

/// Returns a bar that is drawn only if standard error is a terminal, and is erased when dropped.
fn create_progress_bar(conversations: &[Conversation]) -> Result<ProgressBar> {
    let style =
        ProgressStyle::with_template("Replaying: {decimal_bytes} of {decimal_total_bytes}")?;
    let bar = ProgressBar::no_length()
        .with_style(style)
        .with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.set_length(conversations.iter().map(Conversation::get_size).sum());
    }
    Ok(bar)
}

fn write_report(
    statistics: &Statistics,
    invalid_names: &[String],
    conversation_count: usize,
    output: &mut OutputWriter,
) {
    let mut unmatched_names = Vec::new();
    let mut unrecorded_names = Vec::new();
    for rule in &statistics.rules {
        if rule.match_count + rule.error_count > 0 {
            write_rule(rule, output);
        } else if !rule.reads_git_state {
            unmatched_names.push(rule.name);
        }
        if rule.reads_git_state {
            unrecorded_names.push(rule.name);
        }
    }
    let name_lists = [
        (DIM, "Never fired:", unmatched_names.join(", ")),
        (
            YELLOW,
            "Undercounted, since transcripts lack git's status:",
            unrecorded_names.join(", "),
        ),
        (YELLOW, "Invalid, and left out:", invalid_names.join(", ")),
    ];
    for (style, label, names) in name_lists {
        if !names.is_empty() {
            output.write_labelled(0, style, label, &names);
        }
    }
    let summary = format!(
        "Replayed {}: {}, {}, {}",
        format_count(conversation_count, "conversation"),
        format_count(statistics.call_count, "call"),
        format_count(statistics.prompt_count, "prompt"),
        format_count(statistics.stop_count, "stop"),
    );
    output.write_wrapped(PLAIN, &summary);
}

fn write_rule(rule: &RuleStatistics, output: &mut OutputWriter) {
    output.write(BOLD, rule.name);
    for (index, (action, count)) in rule.action_counts.iter().rev().enumerate() {
        output.write(PLAIN, if index == 0 { " would " } else { " and " });
        output.write(get_action_style(*action), action.get_name());
        output
            .write_spaces(1)
            .write(PLAIN, format_count(*count, "time"));
    }
    output.end_line();
    let count_width = get_max_width(rule.samples.iter().map(|sample| sample.count.to_string()));
    let mut remaining_count = rule.match_count;
    for sample in &rule.samples {
        output.write_truncated(
            PLAIN,
            &format!("  {:>count_width$}× {}", sample.count, sample.description),
        );
        remaining_count -= sample.count;
    }
    if remaining_count > 0 {
        output.write_paragraph(2, DIM, &format!("and {remaining_count} more"));
    }
    if rule.error_count > 0 {
        let note = format!(
            "could not be checked {}",
            format_count(rule.error_count, "time")
        );
        output.write_paragraph(2, YELLOW, &note);
    }
    output.end_line();
}
