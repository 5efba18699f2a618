//! The `branch` of an invocation and of a file.

use super::{add_submodule, create_commit_rule, run_git_line};
use crate::support::{Block, Pass, Project, create_blocking_project, run_process};

fn create_main_rule() -> Project {
    let project = create_commit_rule("branch", "equals", "main");
    project.with_file("notes", "1").with_git_repository()
}

#[test]
#[cfg_attr(wine, ignore = "Wine has no git")]
fn branch_follows_earlier_invocations() {
    let project = create_main_rule();
    run_git_line(&project, "branch other");
    run_git_line(&project, "pack-refs --all");
    project.assert_outcome(
        Pass,
        [
            "git switch -c a && git commit",
            "git checkout -B a; git commit",
            "git checkout other && git commit",
            "git branch a && git checkout a && git commit",
            "git checkout -t origin/a && git commit",
            "git fetch && git checkout a && git commit",
            "git checkout -b \"fix/$(date +%s)\" && git commit",
            "git checkout HEAD~1 && git commit",
            "git switch --detach && git commit",
            "git branch -m a && git commit",
            "gh pr checkout 7 && git commit",
            "git worktree add ../a && git -C ../a commit",
            "git init sub && cd sub && git commit",
        ],
    );
    project.assert_outcome(
        Block,
        [
            "git commit && git switch other",
            "git checkout notes && git commit",
            "git checkout other -- notes && git commit",
            "git checkout nosuch; git commit",
            "git switch other && git switch - && git commit",
            "git branch -m other a && git commit",
            "git worktree add -b a ../a && git commit",
            "git init && git commit",
            "git clone -b main ../x ../y && cd ../y && git commit",
            "ssh box git switch other; git commit",
        ],
    );
}

#[test]
#[cfg_attr(wine, ignore = "Wine has no git")]
fn conditional_switch_leaves_both_branches_possible() {
    let project = create_main_rule();
    project.assert_outcome(
        Block,
        [
            "if test -e x; then git switch -c a; fi; git commit",
            "[ -e x ] && git switch -c a; git commit",
            "make || git switch -c a; git commit",
            "if test -e x; then git switch -c a; else git commit; fi",
        ],
    );
    project.assert_outcome(
        Pass,
        [
            "if test -e x; then git switch -c a; git commit; fi",
            "[ -e x ] && git switch -c a && git commit",
            "git switch a || git switch -c a; git commit",
            "if test -e x; then git switch a; else git switch -c a; fi; git commit",
        ],
    );
}

#[test]
#[cfg_attr(wine, ignore = "Wine has no git")]
fn branch_is_that_of_the_worktree_or_submodule() {
    let project = create_main_rule();
    add_submodule(&project, "library");
    run_git_line(&project, "-C library switch -c a");
    run_git_line(&project, "worktree add -b topic ../topic");
    project.assert_outcome(
        Pass,
        [
            "git -C library commit",
            "cd ../topic && git commit",
            "git --git-dir=../topic/.git commit",
            "GIT_DIR=../topic/.git git commit",
            "cd .. && git commit",
        ],
    );
    project.assert_outcome(
        Block,
        [
            "git -C library switch b && git commit",
            "cd ../topic && git --git-dir ../project/.git --work-tree ../project commit",
        ],
    );
}

#[test]
#[cfg_attr(wine, ignore = "Wine has no git")]
fn previous_branch_comes_from_the_reflog() {
    let project = create_main_rule();
    run_git_line(&project, "switch -c a");
    project.assert_outcome(Pass, ["git commit"]);
    project.assert_outcome(Block, ["git checkout - && git commit"]);
}

#[test]
#[cfg_attr(wine, ignore = "Wine has no git")]
fn branch_is_found_during_a_rebase() {
    let project = create_main_rule();
    run_git_line(&project, "switch -c other");
    project.write_file("notes", "2");
    project.commit_all_files();
    run_git_line(&project, "switch main");
    project.write_file("notes", "3");
    project.commit_all_files();
    let rebase = run_process(
        project
            .create_program_command("git")
            .args(["rebase", "other"]),
        "",
    );
    assert!(!rebase.status.success());
    project.assert_outcome(Block, ["git commit"]);
}

#[test]
#[cfg_attr(wine, ignore = "Wine has no git")]
fn branch_is_found_with_reftable() {
    let project = create_main_rule();
    std::fs::remove_dir_all(project.get_path(".git")).unwrap();
    run_git_line(&project, "init --ref-format=reftable");
    project.commit_all_files();
    run_git_line(&project, "branch other");
    project.assert_outcome(Block, ["git commit"]);
    project.assert_outcome(Pass, ["git checkout other && git commit"]);
}

#[test]
#[cfg_attr(wine, ignore = "Wine has no git")]
fn branch_of_a_written_file_follows_the_line() {
    let project = create_blocking_project("file", "branch", "equals", "main").with_git_repository();
    project.assert_outcome(
        Block,
        [
            "echo x > a && git switch -c a",
            "cd .. && echo x > project/new/a",
        ],
    );
    project.assert_outcome(
        Pass,
        [
            "git switch -c a && echo x > a",
            "git worktree add inner && echo x > inner/a",
        ],
    );
}
