//! Resolves the rule sets that apply to an event, and merges their rules.

use super::cache::RuleHeader;
use super::discovery::{
    are_project_rules_enabled, find_project_directories, find_rule_directories,
    get_package_directories,
};
use super::packages::{PackageFinder, find_all_packages};
use super::precedence::{collect_name_keys, override_warnings_in_directory};
use super::reader::read_listings;
use super::rule_set::{RuleSet, RuleSetKind};
use super::scan::scan_directories;
use crate::base::AbsolutePath;
use crate::compiler::RuleFile;
use crate::engine::EvaluationContext;
use crate::event::{Event, Operation, Phase};
use crate::rule::{Rule, RuleScope, RuleStatus};
use crate::state::{Package, SessionState};
use crate::system::{Project, Repository};

/// Returns every rule file of the user, the project and its packages, without the cache. The
/// user's come first, then the project's, then each package's, each by file name.
pub fn read_rule_files(project: &Project) -> Vec<RuleFile> {
    let mut files = read_listings(&scan_directories(&find_rule_directories(project))).files;
    for package in find_all_packages(project) {
        let directories = get_package_directories(&package);
        let package_files = read_listings(&scan_directories(&directories)).files;
        let name_keys = collect_name_keys(package_files.iter().map(|file| &file.rule));
        let earlier_rules = files.iter_mut().map(|file| &mut file.rule);
        override_warnings_in_directory(earlier_rules, &package.directory, &name_keys);
        files.extend(package_files);
    }
    files
}

/// Returns the rules of [`read_rule_files`], with only the diagnostics that the hook reports.
pub fn read_rules(project: &Project) -> Vec<Rule> {
    let files = read_rule_files(project).into_iter();
    files.map(RuleFile::into_rule).collect()
}

/// The rule sets of one event, before any rule is decoded.
pub struct RuleResolver {
    /// The project's set, then that of the session's root, then each package before those below it.
    rule_sets: Vec<RuleSet>,
    /// The packages whose rules are evaluated. The others are opened only to detect changes.
    applicable_packages: Vec<Package>,
}

impl RuleResolver {
    /// Opens the rule sets that apply to the event of `context`, and those of the packages with a
    /// baseline in `state`, unless the event is a call that names all the files it can change. If
    /// `needs_all_packages` holds, it walks the working tree and opens those of every package.
    pub fn open(
        context: &EvaluationContext,
        needs_all_packages: impl FnOnce(&EvaluationContext) -> bool,
        state: &mut SessionState,
    ) -> Self {
        let project = context.project;
        let directories = find_rule_directories(project);
        let moved_project = find_moved_project(context);
        let mut root_directories = Vec::new();
        if let Some(moved_project) = &moved_project {
            root_directories = find_project_directories(moved_project);
            root_directories.retain(|added| {
                directories
                    .iter()
                    .all(|directory| directory.path != added.path)
            });
        }
        let kind = RuleSetKind::Project(project.directory.clone());
        let mut rule_sets = vec![RuleSet::open(kind, directories)];
        if let Some(moved_project) = &moved_project {
            let kind = RuleSetKind::SessionRoot(moved_project.directory.clone());
            rule_sets.push(RuleSet::open(kind, root_directories));
        }

        let projects: Vec<_> = [project].into_iter().chain(&moved_project).collect();
        let mut applicable_packages = Vec::new();
        if are_project_rules_enabled()
            && projects.iter().any(|project| project.repository.is_some())
        {
            let baselines = state.get_record().baselines.iter();
            let mut packages: Vec<_> = baselines
                .filter_map(|baseline| baseline.package.clone())
                .collect();
            applicable_packages = find_applicable_packages(context, &projects, &packages, state);
            if has_only_file_operations(context.event) {
                packages.clear();
            }
            if needs_all_packages(context) {
                packages.extend(
                    projects
                        .iter()
                        .flat_map(|project| find_all_packages(project)),
                );
            }
            packages.extend_from_slice(&applicable_packages);
            packages.sort_by(|left, right| left.directory.cmp(&right.directory));
            packages.dedup_by(|left, right| left.directory == right.directory);
            for package in packages {
                let directories = get_package_directories(&package);
                rule_sets.push(RuleSet::open(RuleSetKind::Package(package), directories));
            }
        }
        Self {
            rule_sets,
            applicable_packages,
        }
    }

    /// Returns the rule sets, for a comparison with the session's baselines.
    pub fn get_rule_sets_mut(&mut self) -> &mut [RuleSet] {
        &mut self.rule_sets
    }

    /// Returns the digest of the diagnostics of each rule set that has any.
    pub fn get_diagnostics_digests(&self) -> Vec<u64> {
        let digests = self
            .rule_sets
            .iter()
            .map(|rule_set| rule_set.get_digest().diagnostics);
        digests.filter(|&digest| digest != 0).collect()
    }

    /// Returns at least the rules that `is_needed` selects, with precedence applied. Call it once.
    pub fn take_rules(&mut self, is_needed: &dyn Fn(&RuleHeader) -> bool) -> Vec<Rule> {
        let mut rules: Vec<Rule> = Vec::new();
        for rule_set in &mut self.rule_sets {
            if let Some(directory) = get_override_directory(rule_set.get_kind())
                && !rules.is_empty()
            {
                let name_keys = rule_set.collect_name_keys();
                override_warnings_in_directory(rules.iter_mut(), &directory, &name_keys);
            }
            rules.extend(rule_set.take_rules(is_needed));
        }
        rules
    }

    /// Returns whether `rule` is enabled and belongs to no package that the event is outside of.
    pub fn is_applicable(&self, rule: &Rule) -> bool {
        let origin = &rule.origin;
        let mut packages = self.applicable_packages.iter();
        rule.status == RuleStatus::Enabled
            && (origin.scope != RuleScope::Package
                || packages.any(|package| package.directory == origin.base_directory))
    }
}

/// Returns the directory in which a rule set overrides the warnings of the sets before it.
fn get_override_directory(kind: &RuleSetKind) -> Option<AbsolutePath> {
    match kind {
        RuleSetKind::Project(_) => None,
        RuleSetKind::SessionRoot(directory) => Some(directory.clone()),
        RuleSetKind::Package(package) => Some(package.directory.clone()),
    }
}

/// Returns the project at the session's root, if the session has left its start directory.
fn find_moved_project(context: &EvaluationContext) -> Option<Project> {
    let directory = context.event.session.root_directory.as_ref()?;
    if *directory == context.project.directory {
        return None;
    }
    Some(Project {
        directory: directory.clone(),
        repository: Repository::discover(context.file_system, directory),
        ..context.project.clone()
    })
}

fn has_only_file_operations(event: &Event) -> bool {
    let mut operations = event.operations.iter();
    event.tool.is_some()
        && !operations
            .any(|operation| matches!(operation, Operation::Shell { .. } | Operation::OtherTool))
}

/// Returns the packages that contain a path of the call or the prompt, or on a stop an edited file.
fn find_applicable_packages(
    context: &EvaluationContext,
    projects: &[&Project],
    known_packages: &[Package],
    state: &mut SessionState,
) -> Vec<Package> {
    let mut finder = PackageFinder::new(context.file_system, projects, known_packages);
    let phase = context.event.phase;
    if context.event.operations.is_empty() {
        return Vec::new();
    }
    if !phase.is_stop() {
        for directory in context.find_accessed_directories() {
            finder.add_ancestors(&directory);
        }
        return finder.into_packages();
    }
    // A subagent stops once and has a history of its own, so only the main agent's scan is stored.
    let since = state
        .get_record()
        .edit_scan_key
        .filter(|_| phase == Phase::Stop);
    let (edited_paths, scan_key) = context.collect_edited_paths(since);
    for directory in edited_paths.iter().filter_map(AbsolutePath::parent) {
        finder.add_ancestors(&directory);
    }
    if phase != Phase::Stop {
        return finder.into_packages();
    }
    for package in &state.get_record().edited_packages {
        finder.add_ancestors(&package.directory);
    }
    let packages = finder.into_packages();
    state.update(|record| {
        record.edit_scan_key = scan_key;
        record.edited_packages.clone_from(&packages);
    });
    packages
}
