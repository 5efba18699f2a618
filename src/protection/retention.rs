//! Retains the previous version of an enforcing rule that a tool call has removed or changed without
//! the user's approval, or whose file has become invalid.
//!
//! The session stores the digest of each rule set. An event with the same digest does nothing else.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::AbsolutePath;
use crate::compiler::RuleFile;
use crate::event::{Event, Phase, TranscriptSource};
use crate::loader::{RuleSet, RuleSetKind};
use crate::rule::{Rule, RuleId, RuleStatus};
use crate::state::{
    Approval, Baseline, RetainedRule, RetentionReason, RuleSnapshot, SessionRecord, SessionState,
    SnapshotEntry, compute_key,
};

/// The number of calls whose approval is stored. A refused call never ends, so the oldest are dropped.
const MAX_APPROVAL_COUNT: usize = 32;

/// A rule file whose previous version has just been retained.
pub struct RuleChange {
    /// The rule file.
    pub path: AbsolutePath,
    /// What happened to it.
    pub reason: RetentionReason,
}

/// The compiled previous versions that a session still enforces.
#[derive(Default)]
pub struct RetainedRules {
    rules: Vec<Rule>,
    reasons: BTreeMap<RuleId, RetentionReason>,
}

impl RetainedRules {
    /// Compiles the retained rules of `record` that are not among `current_rules`.
    pub fn compile(record: &SessionRecord, current_rules: &[Rule]) -> Self {
        let mut retained_rules = Self::default();
        for retained in &record.retained_rules {
            let id = RuleId::new(&retained.origin.path, &retained.text);
            if current_rules.iter().any(|rule| rule.id == id) {
                continue;
            }
            let rule = RuleFile::parse(retained.text.clone(), retained.origin.clone()).into_rule();
            retained_rules.reasons.insert(rule.id, retained.reason);
            retained_rules.rules.push(rule);
        }
        retained_rules
    }

    /// Returns the rules, oldest first.
    pub fn get_rules(&self) -> &[Rule] {
        &self.rules
    }

    /// Returns why `rule` is retained, or `None` if it is a current rule.
    pub fn get_reason(&self, rule: &Rule) -> Option<RetentionReason> {
        self.reasons.get(&rule.id).copied()
    }
}

/// Records that the call of `event` runs only if the user approves its change to `rules`.
pub fn record_approval(event: &Event, rules: &[&Rule], state: &mut SessionState) {
    if rules.is_empty() {
        return;
    }
    let approval = Approval {
        call_key: compute_call_key(event),
        rule_keys: rules
            .iter()
            .map(|rule| get_rule_key(&rule.origin.path))
            .collect(),
    };
    state.update_locked(|record| {
        let approvals = &mut record.approvals;
        approvals.retain(|other| other.call_key != approval.call_key);
        approvals.push(approval);
        approvals.drain(..approvals.len().saturating_sub(MAX_APPROVAL_COUNT));
    });
}

/// Compares `rule_sets` with the session's baselines, and updates the baselines and the retained
/// rules. Returns the rules that this event is the first to retain.
pub fn track_rule_changes(
    rule_sets: &mut [RuleSet],
    event: &Event,
    transcript: Option<&dyn TranscriptSource>,
    state: &mut SessionState,
) -> Vec<RuleChange> {
    let mut tracker = ChangeTracker {
        event,
        transcript,
        approved_keys: take_approval(event, state),
        changes: Vec::new(),
    };
    for rule_set in rule_sets {
        let digest = rule_set.get_digest();
        let baseline_digest =
            find_baseline(state.get_record(), rule_set).map(|baseline| baseline.digest);
        let is_current = match baseline_digest {
            Some(baseline_digest) => baseline_digest == digest.content,
            // A baseline also keeps a package open at prompts, where an invalid rule is reported again.
            None if matches!(rule_set.get_kind(), RuleSetKind::Package(_)) => {
                !digest.has_enforcing_rule && digest.diagnostics == 0
            }
            None => !digest.has_enforcing_rule,
        };
        if is_current && tracker.approved_keys.is_empty() {
            continue;
        }
        // The files are read under the lock, so that baselines are stored in the order of the changes.
        let is_stored = state.update_locked(|record| tracker.update_baseline(rule_set, record));
        if is_stored.is_none() && baseline_digest.is_some() {
            tracker.update_baseline(rule_set, state.get_record_mut());
        }
    }
    tracker.changes
}

/// Removes and returns the keys of the rules that the user approved a change to in the call that
/// has just ended.
fn take_approval(event: &Event, state: &mut SessionState) -> BTreeSet<u64> {
    if !event.phase.is_after_call() || state.get_record().approvals.is_empty() {
        return BTreeSet::new();
    }
    let call_key = compute_call_key(event);
    let approval = state.update(|record| {
        let mut approvals = record.approvals.iter();
        let index = approvals.position(|approval| approval.call_key == call_key)?;
        Some(record.approvals.remove(index))
    });
    let approvals = approval.into_iter().flatten();
    approvals.flat_map(|approval| approval.rule_keys).collect()
}

struct ChangeTracker<'a> {
    event: &'a Event<'a>,
    transcript: Option<&'a dyn TranscriptSource>,
    approved_keys: BTreeSet<u64>,
    changes: Vec<RuleChange>,
}

impl ChangeTracker<'_> {
    fn update_baseline(&mut self, rule_set: &mut RuleSet, record: &mut SessionRecord) {
        let previous_digest = find_baseline(record, rule_set).map(|baseline| baseline.digest);
        if previous_digest.is_none() && RuleSnapshot::renew(rule_set.get_digest().content).is_ok() {
            store_baseline(record, rule_set);
            return;
        }
        let is_removed_worktree = is_in_removed_worktree(rule_set.get_kind());
        let (snapshot, rules) = rule_set.reload();
        if let Some(previous) = previous_digest.and_then(|digest| RuleSnapshot::read(digest).ok())
            && !is_removed_worktree
        {
            self.compare_files(&previous, rules, record);
        }
        let digest = rule_set.get_digest().content;
        if RuleSnapshot::renew(digest).is_err() {
            let _ = snapshot.write(digest);
        }
        store_baseline(record, rule_set);
    }

    fn compare_files(
        &mut self,
        previous: &RuleSnapshot,
        current_rules: &[Rule],
        record: &mut SessionRecord,
    ) {
        let mut files = BTreeMap::<_, (Option<&SnapshotEntry>, Option<&Rule>)>::new();
        for entry in &previous.entries {
            files.entry(&entry.origin.path).or_default().0 = Some(entry);
        }
        for rule in current_rules {
            files.entry(&rule.origin.path).or_default().1 = Some(rule);
        }
        let mut versions = BTreeMap::<_, Vec<_>>::new();
        for retained in std::mem::take(&mut record.retained_rules) {
            let path = retained.origin.path.clone();
            // A parallel hook may have seen an approved removal before the call ended.
            if retained.reason == RetentionReason::Invalid || !self.is_approved(&path) {
                versions.entry(path).or_default().push(retained);
            }
        }
        let mut is_call_running = None;
        for (path, (previous, current)) in files {
            if previous.map(|entry| entry.rule_id) == current.map(|rule| rule.id) {
                continue;
            }
            let is_authorized = self.is_approved(path)
                || !*is_call_running.get_or_insert_with(|| self.is_call_running());
            let retained = versions.entry(path.clone()).or_default();
            if let Some(reason) = update_versions(retained, previous, current, is_authorized) {
                let path = path.clone();
                self.changes.push(RuleChange { path, reason });
            }
        }
        record.retained_rules = versions.into_values().flatten().collect();
    }

    fn is_approved(&self, path: &AbsolutePath) -> bool {
        self.approved_keys.contains(&get_rule_key(path))
    }

    /// Returns whether a change that this event is the first to see happened during a tool call.
    /// The calls inside a delegating call have events of their own.
    fn is_call_running(&self) -> bool {
        let event = self.event;
        let is_delegating = event.tool.as_ref().is_some_and(|tool| tool.is_delegating);
        if event.phase.is_after_call() && !is_delegating {
            return true;
        }
        let is_new_process = event.phase == Phase::SessionStart && !event.session.is_compacted;
        !is_new_process
            && self
                .transcript
                .is_some_and(|transcript| transcript.has_other_running_call())
    }
}

/// Updates the `retained` versions of one file that has changed from `previous` to `current`.
/// Returns the reason if `previous` is added to them.
fn update_versions(
    retained: &mut Vec<RetainedRule>,
    previous: Option<&SnapshotEntry>,
    current: Option<&Rule>,
    is_authorized: bool,
) -> Option<RetentionReason> {
    let reason = match current.map(|rule| &rule.status) {
        None => RetentionReason::Removed,
        Some(RuleStatus::Invalid) => RetentionReason::Invalid,
        Some(RuleStatus::Disabled) => RetentionReason::Disabled,
        Some(_) => RetentionReason::Changed,
    };
    if is_authorized && reason != RetentionReason::Invalid {
        retained.clear();
        return None;
    }
    for version in retained.iter_mut() {
        version.reason = reason;
    }
    let restored_index = retained.iter().position(|version| {
        current.is_some_and(|rule| rule.id == RuleId::new(&version.origin.path, &version.text))
    });
    if let Some(index) = restored_index {
        // The later versions came from the calls that are now undone.
        retained.truncate(index);
        return None;
    }
    let previous = previous?;
    retained.push(RetainedRule {
        origin: previous.origin.clone(),
        text: previous.enforcing_text.clone()?,
        reason,
    });
    Some(reason)
}

/// The rules of a linked worktree have nothing left to apply to once it is removed.
fn is_in_removed_worktree(kind: &RuleSetKind) -> bool {
    let worktree_root = match kind {
        RuleSetKind::Project(_) => None,
        RuleSetKind::SessionRoot(directory) => Some(directory),
        RuleSetKind::Package(package) => package.worktree_root.as_ref(),
    };
    worktree_root.is_some_and(|root| !root.as_path().exists())
}

fn find_baseline<'a>(record: &'a SessionRecord, rule_set: &RuleSet) -> Option<&'a Baseline> {
    let key = rule_set.get_kind().compute_key();
    record
        .baselines
        .iter()
        .find(|baseline| baseline.rule_set_key == key)
}

fn store_baseline(record: &mut SessionRecord, rule_set: &RuleSet) {
    let rule_set_key = rule_set.get_kind().compute_key();
    let package = match rule_set.get_kind() {
        RuleSetKind::Package(package) => Some(package.clone()),
        _ => None,
    };
    let baseline = Baseline {
        rule_set_key,
        digest: rule_set.get_digest().content,
        package,
    };
    let mut baselines = record.baselines.iter_mut();
    match baselines.find(|baseline| baseline.rule_set_key == rule_set_key) {
        Some(previous) => *previous = baseline,
        None => record.baselines.push(baseline),
    }
}

fn get_rule_key(path: &AbsolutePath) -> u64 {
    compute_key(&[path.as_str()])
}

/// Without an identifier, the input tells an approved call from other calls of the same tool.
fn compute_call_key(event: &Event) -> u64 {
    let Some(tool) = &event.tool else {
        return 0;
    };
    match &tool.id {
        Some(id) => compute_key(&[id]),
        None => compute_key(&[
            &tool.name,
            tool.raw_input.map_or("", |input| input.as_raw()),
        ]),
    }
}
