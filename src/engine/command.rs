//! The analysis of one command line, and the file operations that are derived from it on demand.

use std::cell::OnceCell;

use super::path_resolution::PathResolver;
use super::subject::Subject;
use crate::base::{AbsolutePath, Dialect};
use crate::event::EventKind;
use crate::shell::file_access::{AccessKind, FileAccessList, find_file_accesses};
use crate::shell::git::BranchHistory;
use crate::shell::{AnalysisEnvironment, ShellAnalysis, analyze_command};
use crate::system::FileSystem;

/// A command line, analyzed with or without its scripts.
pub(super) struct AnalyzedCommand {
    pub analysis: ShellAnalysis,
    cwd: AbsolutePath,
    follow_scripts: bool,
    is_history: bool,
    /// Indexed by [`AccessKind`].
    accesses: [OnceCell<FileAccessList>; 4],
    subjects: [OnceCell<Vec<Subject>>; 4],
    branch_history: OnceCell<BranchHistory>,
}

/// A command line, and the analysis with followed scripts that only some rules need.
pub(super) struct CommandLine {
    pub typed: AnalyzedCommand,
    followed: OnceCell<Box<AnalyzedCommand>>,
}

impl CommandLine {
    /// Analyzes `source`. `is_history` tells that the line has already run.
    pub fn new(
        source: &str,
        dialect: Dialect,
        cwd: &AbsolutePath,
        resolver: &PathResolver,
        is_history: bool,
    ) -> Self {
        let environment = build_environment(resolver, cwd, false, is_history);
        Self {
            typed: AnalyzedCommand::new(source, dialect, &environment),
            followed: OnceCell::new(),
        }
    }

    /// Returns the analysis that a rule with this value of `follow_scripts` is evaluated on.
    pub fn select(&self, follow_scripts: bool, resolver: &PathResolver) -> &AnalyzedCommand {
        let typed = &self.typed;
        if !follow_scripts || !typed.analysis.starts_scripts() {
            return typed;
        }
        self.followed.get_or_init(|| {
            let environment = build_environment(resolver, &typed.cwd, true, typed.is_history);
            let (source, dialect) = (typed.analysis.get_source(), typed.analysis.get_dialect());
            Box::new(AnalyzedCommand::new(source, dialect, &environment))
        })
    }
}

impl AnalyzedCommand {
    fn new(source: &str, dialect: Dialect, environment: &AnalysisEnvironment) -> Self {
        Self {
            analysis: analyze_command(source, dialect, environment),
            cwd: environment.cwd.clone(),
            follow_scripts: environment.follow_scripts,
            is_history: environment.is_history,
            accesses: Default::default(),
            subjects: Default::default(),
            branch_history: OnceCell::new(),
        }
    }

    pub fn get_environment<'a>(&'a self, resolver: &PathResolver<'a>) -> AnalysisEnvironment<'a> {
        build_environment(resolver, &self.cwd, self.follow_scripts, self.is_history)
    }

    pub fn get_branch_history(&self, file_system: &dyn FileSystem) -> &BranchHistory {
        self.branch_history
            .get_or_init(|| BranchHistory::new(&self.analysis, file_system))
    }

    pub fn get_accesses(&self, kind: AccessKind, resolver: &PathResolver) -> &FileAccessList {
        self.accesses[kind as usize].get_or_init(|| {
            find_file_accesses(&self.analysis, kind, &self.get_environment(resolver))
        })
    }

    /// Returns the file operations of `kind`, without writes to scratch files and git's discards.
    pub fn get_subjects(&self, kind: EventKind, resolver: &PathResolver) -> &[Subject] {
        let Some(access_kind) = get_access_kind(kind) else {
            return &[];
        };
        self.subjects[access_kind as usize].get_or_init(|| {
            let accesses = self.get_accesses(access_kind, resolver).accesses.iter();
            accesses
                .filter(|access| kind != EventKind::File || !resolver.is_scratch_file(&access.path))
                .map(|access| Subject::from_access(kind, access))
                .collect()
        })
    }
}

/// Returns the file accesses that are events of `kind`.
pub(super) fn get_access_kind(kind: EventKind) -> Option<AccessKind> {
    match kind {
        EventKind::File => Some(AccessKind::Write),
        EventKind::Read => Some(AccessKind::Read),
        EventKind::Delete => Some(AccessKind::Delete),
        _ => None,
    }
}

fn build_environment<'a>(
    resolver: &PathResolver<'a>,
    cwd: &'a AbsolutePath,
    follow_scripts: bool,
    is_history: bool,
) -> AnalysisEnvironment<'a> {
    AnalysisEnvironment {
        file_system: resolver.file_system,
        cwd,
        home: resolver.project.home.as_ref(),
        project_directory: &resolver.project.directory,
        follow_scripts,
        is_history,
    }
}
