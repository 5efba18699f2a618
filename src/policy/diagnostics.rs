//! Reports the diagnostics of rule files: once to each audience, at once for a file that a call has
//! written, and at every prompt for an invalid rule that should block or ask.

use std::cmp::Reverse;

use super::delivery::is_context_delivered;
use super::messages::MAX_LISTED_FILE_COUNT;
use super::stops::is_internal_stop;
use crate::event::{Event, HostCapabilities, Message, Phase, Response};
use crate::loader::RuleFlags;
use crate::rule::{Diagnostic, Rule, RuleStatus};
use crate::state::{SessionRecord, SessionState, compute_key};
use crate::system::Project;

/// The number of diagnostics that are reported for a file that was not just written.
const MAX_DIAGNOSTIC_COUNT: usize = 3;

/// A rule file that the call has just written.
pub struct WrittenFile<'a> {
    /// Its rule.
    pub rule: &'a Rule,
    /// All that `check` would report about it.
    pub diagnostics: &'a [Diagnostic],
}

#[derive(Clone, Copy)]
enum Audience {
    User,
    Agent,
}

impl Audience {
    /// Returns the key that records that this audience was told about `subject`.
    fn get_report_key(self, subject: u64) -> u64 {
        subject.wrapping_add(self as u64)
    }
}

/// Selects the rules that must be loaded only for their diagnostics.
pub struct DiagnosticSelector {
    needs_all: bool,
    /// The flags of the rules that are reported again.
    repeated_flags: Option<RuleFlags>,
}

impl DiagnosticSelector {
    /// `digests` are those of the loaded rule sets. Once they are recorded as reported, no rule is
    /// selected except at a prompt.
    pub fn new(
        event: &Event,
        capabilities: HostCapabilities,
        digests: &[u64],
        record: &SessionRecord,
    ) -> Self {
        let reaches_agent = is_context_delivered(event.phase, None, capabilities);
        let mut repeated_flags = None;
        if event.session.is_typed_prompt {
            let mut flags = RuleFlags::INVALID;
            flags.set(RuleFlags::ENFORCING, record.retained_rules.is_empty());
            repeated_flags = Some(flags);
        }
        Self {
            needs_all: has_unreported_digest(digests, Audience::User, record)
                || reaches_agent && has_unreported_digest(digests, Audience::Agent, record),
            repeated_flags,
        }
    }

    /// Returns whether the response may report a rule with `flags`.
    pub fn needs_rule(&self, flags: RuleFlags) -> bool {
        self.needs_all && flags.contains(RuleFlags::HAS_DIAGNOSTICS)
            || self
                .repeated_flags
                .is_some_and(|repeated| flags.contains(repeated))
    }
}

/// The diagnostics that one event can report.
pub(super) struct DiagnosticReport<'a> {
    pub event: &'a Event<'a>,
    pub project: &'a Project,
    pub rules: &'a [Rule],
    pub digests: &'a [u64],
    pub written_files: &'a [WrittenFile<'a>],
}

impl DiagnosticReport<'_> {
    /// Adds the diagnostics that are due to `response`. If the state cannot be stored, they are
    /// reported on every event.
    pub fn add_to_response(
        &self,
        response: &mut Response,
        capabilities: HostCapabilities,
        state: &mut SessionState,
    ) {
        let phase = self.event.phase;
        let is_unseen = phase == Phase::SessionStart || is_internal_stop(self.event);
        if is_unseen || self.digests.is_empty() && self.written_files.is_empty() {
            return;
        }
        let reaches_agent = is_context_delivered(phase, response.decision, capabilities);
        let format_reports = |record: &mut SessionRecord| {
            let user_report = self.format_report(Audience::User, record);
            let mut agent_report = None;
            if reaches_agent {
                agent_report = self.format_report(Audience::Agent, record);
            }
            (user_report, agent_report)
        };
        let (user_report, agent_report) = state
            .update(format_reports)
            .unwrap_or_else(|| format_reports(&mut SessionRecord::default()));
        response.user_messages.extend(user_report);
        response.agent_messages.extend(agent_report);
    }

    fn format_report(
        &self,
        audience: Audience,
        record: &mut SessionRecord,
    ) -> Option<Message<'static>> {
        let mut lines = Vec::new();
        for file in self.written_files {
            for diagnostic in file.diagnostics {
                let line = self.format_diagnostic(file.rule, diagnostic);
                record.mark_reported(audience.get_report_key(compute_key(&[&line])));
                lines.push(line);
            }
        }
        let is_first_report = has_unreported_digest(self.digests, audience, record);
        let (mut listed_count, mut omitted_count) = (0, 0);
        for rule in self.select_rules() {
            let is_repeated = self.is_repeated(rule, record);
            if !is_first_report && !is_repeated {
                continue;
            }
            if listed_count == MAX_LISTED_FILE_COUNT {
                omitted_count += 1;
                continue;
            }
            let previous_line_count = lines.len();
            for diagnostic in select_diagnostics(rule) {
                let line = self.format_diagnostic(rule, diagnostic);
                let key = audience.get_report_key(compute_key(&[&line]));
                if record.mark_reported(key) || is_repeated {
                    lines.push(line);
                }
            }
            listed_count += usize::from(lines.len() > previous_line_count);
        }
        if omitted_count > 0 {
            lines.push(format!(
                "{omitted_count} more rule files have problems. Run `hookify check` to list them."
            ));
        }
        for &digest in self.digests {
            record.mark_reported(audience.get_report_key(digest));
        }
        if lines.is_empty() {
            return None;
        }
        Some(Message::from_hookify(lines.join("\n")))
    }

    /// Returns the rules with diagnostics that the call has not written, enforcing rules first.
    fn select_rules(&self) -> Vec<&Rule> {
        let mut rules = Vec::new();
        for rule in self.rules {
            let is_same_file = |file: &WrittenFile| file.rule.origin.path == rule.origin.path;
            if RuleFlags::from_rule(rule).contains(RuleFlags::HAS_DIAGNOSTICS)
                && !self.written_files.iter().any(is_same_file)
            {
                rules.push(rule);
            }
        }
        rules.sort_by_key(|rule| !rule.declares_enforcement());
        rules
    }

    /// An invalid file whose `action` is unreadable is enforcing if its previous version was.
    fn is_repeated(&self, rule: &Rule, record: &SessionRecord) -> bool {
        let mut retained_rules = record.retained_rules.iter();
        self.event.session.is_typed_prompt
            && rule.status == RuleStatus::Invalid
            && (rule.declares_enforcement()
                || retained_rules.any(|retained| retained.origin.path == rule.origin.path))
    }

    fn format_diagnostic(&self, rule: &Rule, diagnostic: &Diagnostic) -> String {
        diagnostic.format_summary(&self.project.shorten_path(&rule.origin.path))
    }
}

fn has_unreported_digest(digests: &[u64], audience: Audience, record: &SessionRecord) -> bool {
    let mut digests = digests.iter();
    digests.any(|&digest| !record.is_reported(audience.get_report_key(digest)))
}

/// Returns the most severe diagnostics of `rule`. `hookify check` shows them all.
fn select_diagnostics(rule: &Rule) -> Vec<&Diagnostic> {
    let mut diagnostics: Vec<_> = rule.diagnostics.iter().collect();
    diagnostics.retain(|diagnostic| diagnostic.severity.is_reported_by_hook());
    diagnostics.sort_by_key(|diagnostic| Reverse(diagnostic.severity));
    diagnostics.truncate(MAX_DIAGNOSTIC_COUNT);
    diagnostics
}
