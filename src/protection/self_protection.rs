//! Predicts the enforcing rules that a call would change, disable or delete.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use super::disabling::{NamedRules, disables_hookify};
use crate::base::{AbsolutePath, EvaluationError};
use crate::engine::{ChangedFile, ChangedFiles, EvaluationContext};
use crate::event::Phase;
use crate::loader::{RuleFlags, has_markdown_extension};
use crate::rule::{Rule, RuleOrigin, RuleScope};
use crate::shell::file_access::AccessKind;
use crate::system::{FileSystem, FileType, Project};

/// The effects of a call on enforcement. The user is asked about each.
#[derive(Default)]
pub struct Threats<'r> {
    /// The enforcing rules, valid or not, that the call would change, disable or delete.
    pub rules: Vec<&'r Rule>,
    /// The limit that hides some of the files that the call changes.
    pub error: Option<EvaluationError>,
    /// Whether the call switches hookify off, or moves or disables rules through settings.
    pub disables_hookify: bool,
}

/// Returns what the call of `context` would do to `rules`.
pub fn find_threats<'r>(rules: &'r [Rule], context: &EvaluationContext) -> Threats<'r> {
    ThreatDetector::new(context).find_threats(rules, false)
}

/// Examines one call. It does no work unless there is an enforcing rule.
pub struct ThreatDetector<'a, 'c> {
    context: &'a EvaluationContext<'c>,
    effects: OnceCell<CallEffects<'a>>,
}

/// What a call does, whatever the rules are.
struct CallEffects<'a> {
    changes: ChangedFiles<'a>,
    /// The indexes of the changes to a Markdown file, a directory or a link.
    candidate_indexes: Vec<usize>,
    named_rules: NamedRules<'a>,
    disables_hookify: bool,
}

impl<'a, 'c> ThreatDetector<'a, 'c> {
    /// Returns a detector for the call of `context`.
    pub fn new(context: &'a EvaluationContext<'c>) -> Self {
        Self {
            context,
            effects: OnceCell::new(),
        }
    }

    /// Returns `false` only if a rule with `flags` has no effect on [`Self::find_threats`].
    pub fn needs_rule(&self, flags: RuleFlags) -> bool {
        if self.context.event.phase != Phase::BeforeCall || !flags.contains(RuleFlags::ENFORCING) {
            return false;
        }
        let effects = self.get_effects();
        !effects.candidate_indexes.is_empty()
            || !effects.named_rules.is_empty()
            || effects.disables_hookify
            || effects.changes.error.is_some()
            || flags.contains(RuleFlags::LINK) && !effects.changes.files.is_empty()
    }

    /// Returns what the call would do to `rules`. With `has_retained_rules`, an enforcing rule
    /// applies even if `rules` has none.
    pub fn find_threats<'r>(&self, rules: &'r [Rule], has_retained_rules: bool) -> Threats<'r> {
        let mut threats = Threats::default();
        let mut rules: Vec<_> = rules.iter().collect();
        rules.retain(|rule| rule.declares_enforcement());
        if self.context.event.phase != Phase::BeforeCall || rules.is_empty() && !has_retained_rules
        {
            return threats;
        }
        let effects = self.get_effects();
        threats.disables_hookify = effects.disables_hookify;
        if !rules.is_empty() {
            threats.error = effects.changes.error.cloned();
        }
        let files = &effects.changes.files;
        let mut changed_paths = ChangedPaths::new(self.context);
        // The target of a link may have any name.
        if rules.iter().any(|rule| rule.origin.is_link) {
            changed_paths.extend(files.iter());
        } else {
            changed_paths.extend(effects.candidate_indexes.iter().map(|&index| &files[index]));
        }
        for rule in rules {
            if effects.named_rules.contains(rule) || changed_paths.affects_file(&rule.origin) {
                threats.rules.push(rule);
            }
        }
        threats
    }

    fn get_effects(&self) -> &CallEffects<'a> {
        self.effects.get_or_init(|| {
            let context = self.context;
            let changes = context.get_changed_files();
            let mut candidate_indexes = Vec::new();
            for (index, file) in changes.files.iter().enumerate() {
                if may_lead_to_rule(file.path, context.file_system) {
                    candidate_indexes.push(index);
                }
            }
            CallEffects {
                disables_hookify: disables_hookify(context, &changes.files),
                named_rules: NamedRules::collect(context),
                candidate_indexes,
                changes,
            }
        })
    }
}

fn may_lead_to_rule(path: &AbsolutePath, file_system: &dyn FileSystem) -> bool {
    has_markdown_extension(path.as_str())
        || path.as_str() != "/dev/null"
            && file_system
                .get_file_type(path)
                .is_some_and(|file_type| file_type != FileType::File)
}

/// The paths that a call changes, as typed and with links resolved.
struct ChangedPaths<'a> {
    file_system: &'a dyn FileSystem,
    project: &'a Project,
    deleted: BTreeSet<AbsolutePath>,
    written: BTreeSet<AbsolutePath>,
    resolved_directories: BTreeMap<AbsolutePath, Option<AbsolutePath>>,
}

impl<'a> ChangedPaths<'a> {
    fn new(context: &'a EvaluationContext) -> Self {
        Self {
            file_system: context.file_system,
            project: context.project,
            deleted: BTreeSet::new(),
            written: BTreeSet::new(),
            resolved_directories: BTreeMap::new(),
        }
    }

    fn extend<'f>(&mut self, files: impl Iterator<Item = &'f ChangedFile<'f>>) {
        for file in files {
            let paths = match file.kind {
                AccessKind::Delete => &mut self.deleted,
                _ => &mut self.written,
            };
            if !paths.insert(file.path.clone()) {
                continue;
            }
            // Deleting a link to a file leaves its target; `rm -r LINK/` empties a directory.
            if file.kind == AccessKind::Delete && !self.file_system.is_directory(file.path) {
                let resolved_path = self.resolve_parent(file.path);
                self.deleted.extend(resolved_path);
            } else {
                paths.extend(self.file_system.resolve_links(file.path));
            }
        }
    }

    /// Returns whether a change reaches the file of `origin`, or shadows it.
    fn affects_file(&mut self, origin: &RuleOrigin) -> bool {
        if self.deleted.is_empty() && self.written.is_empty() {
            return false;
        }
        let mut paths = vec![origin.path.clone()];
        paths.extend(self.resolve_parent(&origin.path));
        if origin.is_link {
            paths.extend(self.file_system.resolve_links(&origin.path));
        }
        // A copy into the project's directory, or above, adds files and is unlikely to replace one.
        let is_changed = |path: AbsolutePath| {
            self.deleted.contains(&path)
                || self.written.contains(&path) && !origin.base_directory.starts_with(&path)
        };
        paths
            .iter()
            .flat_map(|path| path.ancestors())
            .any(is_changed)
            || get_shadowing_path(origin, self.project)
                .is_some_and(|path| self.written.contains(&path))
    }

    fn resolve_parent(&mut self, path: &AbsolutePath) -> Option<AbsolutePath> {
        let entry = self.resolved_directories.entry(path.parent()?);
        let directory = entry.or_insert_with_key(|parent| self.file_system.resolve_links(parent));
        Some(directory.as_ref()?.join_name(path.as_path().file_name()?))
    }
}

/// Returns the path in a linked worktree at which a new file replaces the main working tree's rule.
fn get_shadowing_path(origin: &RuleOrigin, project: &Project) -> Option<AbsolutePath> {
    if origin.scope == RuleScope::Package {
        let path = origin.path.as_str();
        return Some(origin.base_directory.join(&path[path.rfind(".claude/")?..]));
    }
    let repository = project.repository.as_ref()?;
    let main_root = repository.get_main_root()?;
    Some(
        repository
            .root
            .join(origin.path.strip_directory_prefix(&main_root)?),
    )
}
