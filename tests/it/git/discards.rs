//! Compares the files that hookify predicts git to discard with those that the real git discards.

use std::collections::BTreeSet;
use std::time::Duration;

use hookify::base::{AbsolutePath, Deadline, Dialect};
use hookify::shell::git::find_discarded_files;
use hookify::shell::{AnalysisEnvironment, analyze_command};
use hookify::system::{OsFileSystem, StatusCache};

use super::{add_submodule, run_git_line};
use crate::support::{Block, CliOutput, Pass, Project, create_blocking_project, run_process};

const TRACKED_FILES: &str = "clean.ts edited.ts staged.ts src/edited.ts src/both.md src/gone.md";
const STAGED_FILES: &str = "staged.ts src/both.md src/added.md";
const UNSTAGED_FILES: &str = "edited.ts src/edited.ts src/both.md new.md src/new.ts drafts/a.md drafts/a.log a.log dist/a.js";

/// Returns a repository in which each uncommitted version of a file is `unsaved:PATH:VERSION`.
fn create_dirty_project() -> Project {
    let project = Project::new().with_file(".gitignore", "*.log\ndist/\n");
    for path in TRACKED_FILES.split(' ') {
        project.write_file(path, "committed\n");
    }
    let project = project.with_git_repository();
    run_git_line(&project, "branch other");
    for (paths, version) in [(STAGED_FILES, "index"), (UNSTAGED_FILES, "file")] {
        for path in paths.split(' ') {
            project.write_file(path, format!("unsaved:{path}:{version}\n"));
        }
        if version == "index" {
            run_git_line(&project, "add .");
        }
    }
    std::fs::remove_file(project.get_path("src/gone.md")).unwrap();
    project
}

fn run_shell(project: &Project, script: &str) -> String {
    let mut command = project.create_program_command("sh");
    CliOutput::from(run_process(command.args(["-c", script]), "")).stdout
}

/// Returns the uncommitted versions that are in the working tree, the index, a commit or a stash.
fn find_unsaved_versions(project: &Project) -> BTreeSet<String> {
    let output = run_shell(
        project,
        "git grep --no-index -h unsaved; git grep --cached -h unsaved; git log --all -m -p",
    );
    let lines = output
        .lines()
        .filter_map(|line| line.split_once("unsaved:"));
    lines.map(|(_, version)| version.into()).collect()
}

fn predict_discarded_paths(project: &Project, command: &str) -> BTreeSet<String> {
    let directory = AbsolutePath::from_native(&project.directory);
    let environment = AnalysisEnvironment {
        file_system: &OsFileSystem,
        cwd: &directory,
        home: None,
        project_directory: &directory,
        follow_scripts: false,
        is_history: false,
    };
    let analysis = analyze_command(command, Dialect::Posix, &environment);
    let cache = StatusCache::default();
    let mut paths = BTreeSet::new();
    for (id, _) in analysis.iter_invocations() {
        let deadline = Deadline::after(Duration::from_secs(60));
        for (path, _) in
            find_discarded_files(&analysis, id, &environment, &cache, deadline).unwrap()
        {
            let path = path.strip_directory_prefix(&directory).unwrap();
            paths.insert(if path == "dist" { "dist/a.js" } else { path }.into());
        }
    }
    paths
}

fn assert_predictions(commands: &[&str]) {
    let mut failures = Vec::new();
    for command in commands {
        let project = create_dirty_project();
        let predicted = predict_discarded_paths(&project, command);
        let versions = find_unsaved_versions(&project);
        run_shell(&project, command);
        let remaining_versions = find_unsaved_versions(&project);
        let lost_versions = versions.difference(&remaining_versions);
        // Staging a file replaces its staged version, which is not a discard.
        let lost_versions = lost_versions.filter(|version| *version != "src/both.md:index");
        let actual: BTreeSet<String> = lost_versions
            .map(|version| version.split_once(':').unwrap().0.into())
            .collect();
        if predicted != actual {
            failures.push(format!(
                "{command}\n  predicted {predicted:?}\n  actual    {actual:?}"
            ));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn checkout_and_restore_match_git() {
    assert_predictions(&[
        "git checkout .",
        "git checkout -- staged.ts clean.ts",
        "git checkout src/",
        "git checkout edited.ts src/gone.md",
        "git checkout HEAD -- .",
        "git checkout other staged.ts",
        "git checkout other",
        "git checkout -f",
        "git checkout -f other",
        "git checkout -f -b next",
        "git checkout -- *.ts",
        "git checkout -- '*.ts'",
        "git checkout -- $(git diff --name-only)",
        "cd src && git restore . ':!*.md'",
        "git -C src restore :/",
        "git restore --staged .",
        "git restore -SW .",
        "git restore -SW --no-worktree .",
        "git restore --source=other staged.ts",
    ]);
}

#[test]
fn reset_and_switch_match_git() {
    assert_predictions(&[
        "git reset --hard",
        "cd src; git reset --har other",
        "git reset",
        "git reset --keep",
        "git restore --staged src/both.md && git reset --merge",
        "git switch other",
        "git switch --discard-changes other",
    ]);
}

#[test]
fn clean_matches_git() {
    assert_predictions(&[
        "git clean",
        "git clean -f",
        "git clean -fd",
        "git clean -fdn",
        "git clean -fx",
        "git clean -fdx",
        "git clean -fdX",
        "git clean -f drafts",
        "cd src && git clean -fd",
        "cd drafts && git clean -f",
        "git clean -fdx -e '*.md' -e dist",
        "git -c clean.requireForce=false clean",
    ]);
}

#[test]
fn earlier_invocations_match_git() {
    assert_predictions(&[
        "git stash && git reset --hard",
        "git stash; git clean -fd",
        "git stash -u && git clean -fd && git checkout .",
        "git stash push -- src && git checkout .",
        "git stash && git stash pop && git checkout .",
        "git stash list; git checkout .",
        "git commit -am Save && git reset --hard",
        "git commit -m Save && git reset --hard",
        "git add -A && git commit -m Save && git clean -fd",
        "git add -A && git checkout .",
        "git add -A && git reset --hard",
        "git reset && git checkout . && git clean -fd",
    ]);
}

fn create_lost_work_rule() -> Project {
    let project =
        create_blocking_project("delete", "file_status", "regex_match", "modified|untracked");
    project.with_file("a", "1\n").with_git_repository()
}

#[test]
fn commit_saves_work_only_if_it_must_have_succeeded() {
    let project = create_lost_work_rule().with_file("a", "2");
    project.assert_outcome(
        Pass,
        [
            "git commit -am Save && git reset --hard",
            "docker exec app git reset --hard",
            "git clone ../x sub && cd sub && git reset --hard",
        ],
    );
    project.assert_outcome(
        Block,
        [
            "git commit -am Save; git reset --hard",
            "git -C .. stash && git reset --hard",
        ],
    );
}

#[test]
fn other_working_trees_are_separate() {
    let project = create_lost_work_rule();
    add_submodule(&project, "library");
    run_git_line(&project, "worktree add ../tidy");
    run_git_line(&project, "worktree add ../dirty");
    run_git_line(&project, "clone . nested");
    project.write_file("../dirty/a", "2");
    project.write_file("library/a.txt", "2");
    project.assert_outcome(
        Pass,
        [
            "git reset --hard",
            "git clean -fd",
            "git worktree remove --force ../tidy",
            "git worktree remove ../dirty",
        ],
    );
    project.assert_outcome(
        Block,
        [
            "git -C library reset --hard",
            "git reset --hard --recurse-submodules",
            "git worktree remove -f ../dirty",
            "git worktree remove --force dirty",
            "git --work-tree=../dirty checkout -f",
        ],
    );
}

#[test]
fn choosing_a_side_discards_only_a_resolution() {
    let project = create_lost_work_rule();
    run_shell(
        &project,
        "git switch -c b; echo 2 > a; git commit -am B; git switch main; echo 3 > a; git commit -am C; git merge b",
    );
    project.assert_outcome(Pass, ["git checkout --theirs a"]);
    project.write_file("a", "4\n");
    project.assert_outcome(Block, ["git checkout --theirs a"]);
}
