//! Turns a transcript back into the hook's events, and passes each to the engine and the policy.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use indicatif::ProgressBar;

use super::link_cache::LinkCache;
use super::statistics::Statistics;
use super::worktree_view::WorktreeView;
use crate::base::AbsolutePath;
use crate::cli::worktrees::Worktrees;
use crate::engine::{
    EvaluationContext, HistoryMatcher, HistorySource, RuleSummary, evaluate_event,
};
use crate::event::{
    CallOutcome, EntryKind, Event, Operation, Phase, RecordedCall, TranscriptEntry,
};
use crate::host::registry::Conversation;
use crate::host::{HostAdapter, ReplayVisitor, add_prompt};
use crate::policy::{PolicyInput, build_response};
use crate::rule::{Action, Field, Rule};
use crate::state::SessionState;
use crate::system::Project;

/// Replays conversations one after the other, and sums their statistics.
pub struct Replayer<'r> {
    rules: Vec<&'r Rule>,
    /// The prefilter of each of `rules`.
    summaries: Vec<RuleSummary<'r>>,
    project: &'r Project,
    file_system: LinkCache,
    worktrees: Worktrees,
    view: WorktreeView<'r>,
    statistics: Statistics<'r>,
    progress_bar: ProgressBar,
}

/// The state of the hook during one conversation.
struct Session<'a, 'r> {
    replayer: &'a mut Replayer<'r>,
    adapter: &'static dyn HostAdapter,
    state: SessionState,
    /// Its history includes the entries of subagents.
    main_agent: Agent<'r>,
    /// The subagents that have been active since the main agent's last entry, by identifier.
    subagents: BTreeMap<String, Agent<'r>>,
}

/// What the entries so far say about one agent.
struct Agent<'r> {
    id: Option<String>,
    history: HistoryMatcher<'r>,
    cwd: AbsolutePath,
    /// The recorded branch, which is empty if there is none.
    overrides: [(Field, String); 1],
    /// The agent's last message in this turn, which is empty after a tool call. `None` until it acts.
    last_message: Option<String>,
}

impl<'r> Replayer<'r> {
    /// Returns a replayer of `rules` that keeps `max_sample_count` samples of each, and advances
    /// `progress_bar` by the bytes that it reads.
    pub fn new(
        rules: &'r [Rule],
        project: &'r Project,
        max_sample_count: usize,
        progress_bar: ProgressBar,
    ) -> Result<Self> {
        Ok(Self {
            rules: rules.iter().collect(),
            summaries: rules.iter().map(RuleSummary::new).collect(),
            project,
            file_system: LinkCache::default(),
            worktrees: Worktrees::new(project),
            view: WorktreeView::new(project, rules)?,
            statistics: Statistics::new(rules, max_sample_count),
            progress_bar,
        })
    }

    /// Replays `conversation` as a new session.
    pub fn replay_conversation(&mut self, conversation: &Conversation) -> Result<()> {
        let mut session = Session {
            adapter: conversation.adapter,
            state: SessionState::in_memory(),
            main_agent: Agent::new(None, &self.rules, self.project.directory.clone()),
            subagents: BTreeMap::new(),
            replayer: self,
        };
        let result = conversation
            .adapter
            .replay_transcript(&conversation.path, &mut session);
        result.with_context(|| format!("{} cannot be read", conversation.path))?;
        session.stop_subagents();
        session.stop_main_agent();
        Ok(())
    }

    /// Returns the totals of all conversations.
    pub fn into_statistics(self) -> Statistics<'r> {
        self.statistics
    }

    /// Evaluates `event`, and counts the matches that the policy reports.
    fn replay_event(
        &mut self,
        event: &Event,
        history: &HistoryMatcher,
        overrides: &[(Field, String)],
        adapter: &dyn HostAdapter,
        state: &mut SessionState,
    ) {
        let root = self.worktrees.find_root(&event.cwd);
        self.view
            .set_root(root.as_ref().unwrap_or(self.project.get_root()));
        let context = EvaluationContext::new(event, &self.view.project, &self.file_system)
            .with_history(HistorySource::Recorded(history))
            .with_overrides(overrides);
        let mut candidates = Vec::new();
        for (rule, summary) in self.view.rules.iter().zip(&self.summaries) {
            if context.may_match(summary) {
                candidates.push(rule);
            }
        }
        let evaluation = evaluate_event(&candidates, &context);
        let capabilities = adapter.get_capabilities(event.phase);
        let outcome = build_response(
            &PolicyInput::new(&context, &evaluation, capabilities),
            state,
        );
        for (rule, mut action) in outcome.reported_rules {
            if action == Action::Ask && !capabilities.can_ask {
                action = Action::Block;
            }
            self.statistics.record_match(rule, action, &context);
        }
        for (rule, _) in &evaluation.errors {
            self.statistics.record_error(rule);
        }
    }

    /// Returns `entry` with its paths in the current worktree, or `None` if they already are. The
    /// history is kept for the original rules, because a session can move between worktrees.
    fn map_to_current_worktree<'e>(
        &self,
        entry: &TranscriptEntry<'e>,
        cwd: &AbsolutePath,
    ) -> Option<TranscriptEntry<'e>> {
        if self.worktrees.find_root(cwd)? == *self.project.get_root() {
            return None;
        }
        let mut entry = entry.clone();
        entry.cwd = Some(self.worktrees.map_to_current(cwd));
        if let EntryKind::Result(call, _) = &mut entry.kind {
            for operation in &mut call.operations {
                let path = match operation {
                    Operation::WriteFile(edit) => edit.path.as_mut(),
                    Operation::DeleteFile { path, .. } => Some(path),
                    _ => None,
                };
                if let Some(path) = path {
                    *path = self.worktrees.map_to_current(path);
                }
            }
        }
        Some(entry)
    }
}

impl ReplayVisitor for Session<'_, '_> {
    fn visit_entry(&mut self, entry: &TranscriptEntry) {
        if entry.agent_id.is_none() {
            self.stop_subagents();
        }
        match entry.kind {
            EntryKind::Prompt(_) => {
                // A prompt that follows a tool call was typed in mid-turn, or after an interruption.
                self.main_agent
                    .last_message
                    .take_if(|message| message.is_empty());
                self.stop_main_agent();
                self.replayer.statistics.prompt_count += 1;
            }
            EntryKind::Request(_) => self.replayer.statistics.call_count += 1,
            _ => {}
        }

        let agent = match entry.agent_id {
            Some(id) => self.subagents.entry(id.into()).or_insert_with(|| {
                let mut rules = self.replayer.rules.clone();
                rules.retain(|rule| rule.runs_in_phase(Phase::SubagentStop));
                Agent::new(Some(id.into()), &rules, self.main_agent.cwd.clone())
            }),
            None => &mut self.main_agent,
        };
        agent.update(entry);
        let cwd = agent.cwd.clone();
        if let Some(event) = agent.build_entry_event(entry) {
            // Only a subagent's stop is evaluated with its own history.
            let overrides = agent.overrides.clone();
            let history = &self.main_agent.history;
            self.replayer
                .replay_event(&event, history, &overrides, self.adapter, &mut self.state);
        }

        let mapped_entry = self.replayer.map_to_current_worktree(entry, &cwd);
        let subagent = entry.agent_id.and_then(|id| self.subagents.get_mut(id));
        for agent in subagent.into_iter().chain([&mut self.main_agent]) {
            let entry = mapped_entry.as_ref().unwrap_or(entry);
            agent.history.add_entry(
                entry,
                &cwd,
                self.replayer.project,
                &self.replayer.file_system,
            );
        }
    }

    fn report_progress(&mut self, byte_count: u64) {
        self.replayer.progress_bar.inc(byte_count);
    }
}

impl Session<'_, '_> {
    fn stop_main_agent(&mut self) {
        let agent = &mut self.main_agent;
        if let Some(event) = agent.take_stop_event(Phase::Stop) {
            self.replayer.statistics.stop_count += 1;
            self.replayer.replay_event(
                &event,
                &agent.history,
                &agent.overrides,
                self.adapter,
                &mut self.state,
            );
        }
    }

    fn stop_subagents(&mut self) {
        while let Some((_, mut agent)) = self.subagents.pop_first() {
            if let Some(event) = agent.take_stop_event(Phase::SubagentStop) {
                self.replayer.replay_event(
                    &event,
                    &agent.history,
                    &agent.overrides,
                    self.adapter,
                    &mut self.state,
                );
            }
        }
    }
}

impl<'r> Agent<'r> {
    fn new(id: Option<String>, rules: &[&'r Rule], cwd: AbsolutePath) -> Self {
        Self {
            id,
            history: HistoryMatcher::new(rules),
            cwd,
            overrides: [(Field::Branch, String::new())],
            last_message: None,
        }
    }

    /// Takes the directory, the branch and the last message from the agent's own `entry`.
    fn update(&mut self, entry: &TranscriptEntry) {
        if let Some(cwd) = &entry.cwd {
            self.cwd = cwd.clone();
        }
        if let Some(branch) = entry.branch.as_deref() {
            let [(_, value)] = &mut self.overrides;
            (if branch == "HEAD" { "" } else { branch }).clone_into(value);
        }
        match &entry.kind {
            EntryKind::Reply(text) => self.last_message = Some(text.to_string()),
            EntryKind::Request(_) => self.last_message = Some(String::new()),
            _ => {}
        }
    }

    /// Returns the event that the hook received for `entry`, if any.
    fn build_entry_event<'e>(&self, entry: &'e TranscriptEntry) -> Option<Event<'e>> {
        let build_call_event = |phase, call: &'e RecordedCall| Event {
            tool: Some(call.tool.clone()),
            operations: call.operations.clone(),
            ..self.build_event(phase)
        };
        match &entry.kind {
            EntryKind::Prompt(text) => {
                let mut event = self.build_event(Phase::Prompt);
                add_prompt(&mut event, text.as_ref().into());
                Some(event)
            }
            EntryKind::Request(call) => Some(build_call_event(Phase::BeforeCall, call)),
            EntryKind::Result(call, CallOutcome::Failed) => {
                Some(build_call_event(Phase::AfterFailure, call))
            }
            EntryKind::Result(call, _) => Some(build_call_event(Phase::AfterSuccess, call)),
            EntryKind::Compaction => {
                let mut event = self.build_event(Phase::SessionStart);
                event.session.is_compacted = true;
                Some(event)
            }
            EntryKind::Reply(_) | EntryKind::Completion(_) => None,
        }
    }

    /// Ends the agent's turn, and returns its stop if it has acted in that turn.
    fn take_stop_event(&mut self, phase: Phase) -> Option<Event<'static>> {
        let message = self.last_message.take()?;
        Some(Event {
            operations: vec![Operation::Stop(message.into())],
            ..self.build_event(phase)
        })
    }

    fn build_event(&self, phase: Phase) -> Event<'static> {
        let mut event = Event::new(phase, self.cwd.clone(), None, Vec::new());
        event.session.agent_id = self.id.clone().map(Into::into);
        event
    }
}
