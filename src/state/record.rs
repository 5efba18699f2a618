//! The data that is stored for one session.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::base::AbsolutePath;
use crate::event::SequenceKey;
use crate::rule::RuleOrigin;

/// Everything that hookify knows about one session.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SessionRecord {
    /// The sorted keys of the `once` warnings and the reports since the last compaction.
    pub reported_keys: Vec<u64>,
    /// The stop rules that have blocked.
    pub stop_blocks: Vec<StopBlock>,
    /// The warnings that wait for the end of their call.
    pub deferred_messages: Vec<DeferredMessage>,
    /// The last observed state of each rule set that has had an enforcing rule.
    pub baselines: Vec<Baseline>,
    /// The previous versions of rules that are still enforced.
    pub retained_rules: Vec<RetainedRule>,
    /// The calls for which the user was asked about a change to rules, oldest first.
    pub approvals: Vec<Approval>,
    /// The packages in which a file was edited, up to `edit_scan_key`.
    pub edited_packages: Vec<Package>,
    /// The newest transcript entry that `edited_packages` covers.
    pub edit_scan_key: Option<SequenceKey>,
}

/// The stops that one rule has blocked for one agent.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct StopBlock {
    /// The key of the rule's path.
    pub rule_key: u64,
    /// The key of the subagent's identifier, or `None` for the main agent.
    pub agent_key: Option<u64>,
    /// The key of the last turn identifier that belongs to the turn of `block_count`.
    pub turn_key: Option<u64>,
    /// The number of blocks in the current turn.
    pub block_count: u8,
    /// The last tool call before the last block.
    pub last_call: Option<SequenceKey>,
    /// The last edit in the rule's scope before the last block.
    pub last_edit: Option<SequenceKey>,
}

/// A message for the model that the host would have dropped before a call.
#[derive(Clone, Serialize, Deserialize)]
pub struct DeferredMessage {
    /// Identifies the call after which it is delivered.
    pub call_key: u64,
    /// The name of the rule.
    pub name: String,
    /// The rule's message.
    pub body: String,
}

/// The state of a rule set when the session last observed it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Baseline {
    /// Identifies the rule set.
    pub rule_set_key: u64,
    /// The digest of its files' paths and texts, which names their snapshot.
    pub digest: u64,
    /// The package, if the rule set belongs to one.
    pub package: Option<Package>,
}

/// A directory of the repository that has rules of its own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Package {
    /// The directory that contains `.claude`.
    pub directory: AbsolutePath,
    /// The root of the linked worktree that contains `directory`.
    pub worktree_root: Option<AbsolutePath>,
    /// The same directory in the main working tree, whose rules the worktree also gets.
    pub main_directory: Option<AbsolutePath>,
}

/// A previous version of an enforcing rule.
#[derive(Clone, Serialize, Deserialize)]
pub struct RetainedRule {
    /// Where the rule was loaded from.
    pub origin: RuleOrigin,
    /// The text of the rule file.
    pub text: String,
    /// Why this version is still enforced.
    pub reason: RetentionReason,
}

/// Why a previous version of a rule is still enforced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RetentionReason {
    /// A tool call removed the file.
    Removed,
    /// A tool call disabled the rule.
    Disabled,
    /// A tool call changed the file in another way.
    Changed,
    /// The file has become invalid.
    Invalid,
}

/// A call that runs only if the user approves its change to some rules.
#[derive(Clone, Serialize, Deserialize)]
pub struct Approval {
    /// Identifies the call.
    pub call_key: u64,
    /// The keys of the paths of the rule files that the user was asked about.
    pub rule_keys: Vec<u64>,
}

impl SessionRecord {
    /// Returns whether `key` was marked since the last compaction.
    pub fn is_reported(&self, key: u64) -> bool {
        self.reported_keys.binary_search(&key).is_ok()
    }

    /// Marks `key`, and returns whether it is new.
    pub fn mark_reported(&mut self, key: u64) -> bool {
        let Err(index) = self.reported_keys.binary_search(&key) else {
            return false;
        };
        self.reported_keys.insert(index, key);
        true
    }
}

/// Returns a hash of `parts` that is stable across processes, so that state need not store them.
pub fn compute_key(parts: &[&str]) -> u64 {
    parts
        .iter()
        .fold(0, |hash, part| xxh3_64_with_seed(part.as_bytes(), hash))
}
