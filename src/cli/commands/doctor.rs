//! `hookify doctor`: checks the binary, the rules, the storage and each installed host.

use std::io::{self, ErrorKind};
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use crate::base::AbsolutePath;
use crate::cli::exit_status::ExitStatus;
use crate::cli::output::OutputWriter;
use crate::cli::output::style::{CYAN, GREEN, PLAIN, RED, YELLOW};
use crate::cli::output::text::format_count;
use crate::host::{Finding, FindingLevel, registry};
use crate::lint::find_unloaded_files;
use crate::rule::{Diagnostic, Rule, RuleScope, RuleStatus};
use crate::system::{OsFileSystem, Project};
use crate::{loader, state};

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The width of the level column.
const LEVEL_WIDTH: usize = 4;
/// The width of the topic column.
const TOPIC_WIDTH: usize = 7;
/// The column at which a finding's text starts, after both cells and their gaps.
const TEXT_COLUMN: usize = LEVEL_WIDTH + TOPIC_WIDTH + 4;

/// Writes every finding, and fails if one is a problem.
pub fn run_doctor(project: &Project, output: &mut OutputWriter) -> Result<ExitStatus> {
    let rules = loader::read_rules(project);
    let binary = AbsolutePath::from_native(&std::env::current_exe().unwrap_or_default());
    let mut findings = vec![
        Finding::new_ok(
            "binary",
            format!("hookify {VERSION}, {}", project.abbreviate_home(&binary)),
        ),
        Finding::new_ok("project", project.abbreviate_home(&project.directory)),
    ];
    findings.extend(check_rule_directories(&rules, project));
    findings.extend(check_rules(&rules, project));
    if loader::is_cache_enabled() {
        let consequence = "every call reads the rule files";
        findings.push(check_storage(
            "cache",
            state::get_cache_directory(),
            consequence,
            project,
        ));
    } else {
        findings.push(Finding::new_note(
            "cache",
            "the cache is disabled",
            "unset HOOKIFY_NO_CACHE",
        ));
    }
    let consequence =
        "there is no log, `once` warns every time, and a removed rule does not stay in force";
    findings.push(check_storage(
        "state",
        state::get_state_directory(),
        consequence,
        project,
    ));
    findings.extend(registry::check_installations(project, &OsFileSystem));

    let problem_count = findings
        .iter()
        .filter(|finding| finding.level == FindingLevel::Problem)
        .count();
    if output.is_json {
        output.write_json(
            &json!({"version": VERSION, "problems": problem_count, "findings": findings}),
        )?;
    } else {
        for finding in &findings {
            write_finding(finding, output);
        }
        let summary = match problem_count {
            0 => "No problems".to_owned(),
            _ => format_count(problem_count, "problem"),
        };
        output.end_line().write(PLAIN, summary).end_line();
    }
    Ok(ExitStatus::from_fault_count(problem_count))
}

fn write_finding(finding: &Finding, output: &mut OutputWriter) {
    let (style, label) = match finding.level {
        FindingLevel::Ok => (GREEN, "ok"),
        FindingLevel::Note => (YELLOW, "note"),
        FindingLevel::Problem => (RED, "FAIL"),
    };
    output
        .write_cell(style, label, LEVEL_WIDTH)
        .write_cell(PLAIN, finding.topic, TOPIC_WIDTH)
        .write_wrapped(PLAIN, &finding.text);
    if let Some(fix) = &finding.fix {
        output.write_labelled(TEXT_COLUMN, CYAN, "fix:", fix);
    }
}

/// The topic `folder` is a released value of `doctor --json`.
fn check_rule_directories(rules: &[Rule], project: &Project) -> Vec<Finding> {
    let mut directories = loader::find_rule_directories(project);
    directories.extend(loader::find_package_directories(project));
    let mut findings = Vec::new();
    for directory in &directories {
        let is_member = |rule: &&Rule| directory.classify_path(&rule.origin.path) == Some(true);
        let content = if directory.path.as_path().is_dir() {
            format_count(rules.iter().filter(is_member).count(), "rule")
        } else if directory.scope == RuleScope::Package {
            continue;
        } else {
            "no such directory".to_owned()
        };
        let path = project.abbreviate_home(&directory.path);
        findings.push(Finding::new_ok("folder", format!("{path}: {content}")));
    }
    if directories
        .iter()
        .all(|directory| directory.scope != RuleScope::Project)
    {
        findings.push(Finding::new_note(
            "folder",
            "project rules are not read",
            "unset HOOKIFY_PROJECT_RULES",
        ));
    }
    findings
}

fn check_rules(rules: &[Rule], project: &Project) -> Vec<Finding> {
    let mut findings = Vec::new();
    for rule in rules
        .iter()
        .filter(|rule| rule.status != RuleStatus::Disabled)
    {
        findings.extend(describe_worst_diagnostic(rule, &rule.diagnostics, project));
    }
    for result in find_unloaded_files(project) {
        findings.extend(describe_worst_diagnostic(
            &result.file.rule,
            &result.diagnostics,
            project,
        ));
    }
    let enabled_count = rules
        .iter()
        .filter(|rule| rule.status == RuleStatus::Enabled)
        .count();
    if enabled_count == 0 {
        let fix = "`hookify add --pack safety` installs the rules that suit any project";
        findings.push(Finding::new_note("rules", "no rule is on", fix));
    } else {
        findings.push(Finding::new_ok(
            "rules",
            format!("{enabled_count} of {} on", rules.len()),
        ));
    }
    findings
}

fn describe_worst_diagnostic(
    rule: &Rule,
    diagnostics: &[Diagnostic],
    project: &Project,
) -> Option<Finding> {
    let diagnostic = diagnostics
        .iter()
        .max_by_key(|diagnostic| diagnostic.severity)?;
    let path = project.shorten_path(&rule.origin.path);
    let text = format!("{path}:{}: {}", diagnostic.span.line, diagnostic.message);
    Some(Finding::new_problem("rules", text, &diagnostic.help))
}

/// Checks that `directory` can be written, without creating it. `consequence` is what happens if not.
fn check_storage(
    topic: &'static str,
    directory: Option<PathBuf>,
    consequence: &str,
    project: &Project,
) -> Finding {
    let Some(directory) = directory else {
        return Finding::new_problem(
            topic,
            format!("there is no home directory, so {consequence}"),
            "set HOME",
        );
    };
    let path = project.abbreviate_home(&AbsolutePath::from_native(&directory));
    let existing_ancestor = directory.ancestors().find(|ancestor| ancestor.exists());
    match tempfile::tempfile_in(existing_ancestor.unwrap_or(&directory)) {
        Ok(_) => Finding::new_ok(topic, path),
        Err(error) if is_sandbox_denial(&error) => Finding::new_note(
            topic,
            format!(
                "{path} is read-only here, as it is in an agent's sandbox; hooks run outside that"
            ),
            "to check it, run `hookify doctor` in your own terminal",
        ),
        Err(error) => Finding::new_problem(
            topic,
            format!(
                "{path} cannot be written ({}), so {consequence}",
                error.kind()
            ),
            "make it a directory that you can write to",
        ),
    }
}

/// Linux sandboxes mount directories read-only. That of macOS denies the write like a file mode does.
fn is_sandbox_denial(error: &io::Error) -> bool {
    match error.kind() {
        ErrorKind::ReadOnlyFilesystem => true,
        ErrorKind::PermissionDenied => registry::is_sandboxed(),
        _ => false,
    }
}
