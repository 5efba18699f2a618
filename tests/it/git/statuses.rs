//! `file_status`, and the git processes that it starts.

use std::fs;

use hookify::base::{AbsolutePath, Deadline};
use hookify::system::{OsFileSystem, StatusCache};

use super::{add_submodule, run_git_line};
use crate::support::Project;

#[track_caller]
fn assert_statuses(project: &Project, expected_statuses: &[(&str, &str)]) {
    let get_statuses = |cases: &[(&str, &str)]| {
        let paths = cases
            .iter()
            .map(|(path, _)| AbsolutePath::from_native(&project.get_path(path)));
        let deadline = Deadline::after(std::time::Duration::from_secs(60));
        let statuses =
            StatusCache::default().get_statuses(&OsFileSystem, &Vec::from_iter(paths), deadline);
        statuses.unwrap()
    };
    for (case, status) in expected_statuses
        .iter()
        .zip(get_statuses(expected_statuses))
    {
        assert_eq!(status.get_name(), case.1, "{} among all paths", case.0);
        assert_eq!(get_statuses(&[*case]), [status], "{} alone", case.0);
    }
}

#[test]
#[cfg_attr(wine, ignore = "Wine has no git")]
fn status_of_files_and_directories() {
    let mut project = Project::new().with_file(".gitignore", "dist/\n*.log\n");
    for path in [
        "edited/a b",
        "edited/b",
        "staged/a",
        "mixed/a",
        "tidy/deep/a",
        "gone/a",
        "gone/b",
        "app/[id]",
        "app/i",
        "cached/a",
    ] {
        project.write_file(path, "1");
    }
    project = project.with_git_repository();
    project.write_file("forced/dist/kept", "1");
    run_git_line(&project, "add -f forced");
    project.commit_all_files();
    for path in [
        "edited/a b",
        "edited/new",
        "staged/a",
        "mixed/new",
        "tidy/a.log",
        "logs/deep/a.log",
        "dist/deep/a",
        "forced/dist/a",
        "new/a",
        "new/a.log",
        "app/i",
        "../outside",
    ] {
        project.write_file(path, "2");
    }
    run_git_line(&project, "add staged");
    run_git_line(&project, "rm --cached cached/a");
    fs::remove_file(project.get_path("gone/a")).unwrap();
    fs::create_dir(project.get_path("empty")).unwrap();
    assert_statuses(
        &project,
        &[
            (".", "modified"),
            ("edited", "modified"),
            ("edited/a b", "modified"),
            ("edited/b", "clean"),
            ("staged/a", "modified"),
            ("mixed", "untracked"),
            ("tidy", "clean"),
            ("tidy/a.log", "ignored"),
            ("logs", "ignored"),
            ("dist", "ignored"),
            ("dist/deep", "ignored"),
            ("dist/deep/a", "ignored"),
            ("forced", "clean"),
            ("forced/dist", "clean"),
            ("forced/dist/kept", "clean"),
            ("forced/dist/a", "ignored"),
            ("new", "untracked"),
            ("new/a.log", "ignored"),
            ("gone", "clean"),
            ("gone/a", "missing"),
            ("app/[id]", "clean"),
            ("cached/a", "untracked"),
            ("empty", "clean"),
            ("../outside", "unversioned"),
            (".git/HEAD", "unversioned"),
        ],
    );
}

#[test]
#[cfg_attr(wine, ignore = "Wine has no git")]
fn status_in_submodules_worktrees_and_nested_repositories() {
    let project = Project::new().with_file("a", "1").with_git_repository();
    add_submodule(&project, "vendor/library");
    run_git_line(&project, "worktree add ../topic");
    run_git_line(&project, "clone . nested/clone");
    project.write_file("../topic/a", "2");
    project.write_file("vendor/library/new", "1");
    assert_statuses(
        &project,
        &[
            ("a", "clean"),
            ("../topic/a", "modified"),
            ("nested", "untracked"),
            ("nested/clone/a", "clean"),
            ("vendor", "untracked"),
            ("vendor/library/a.txt", "clean"),
        ],
    );
    project.write_file("vendor/library/a.txt", "2");
    assert_statuses(
        &project,
        &[("vendor", "modified"), ("vendor/library", "modified")],
    );
}

#[cfg(unix)]
mod unix {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::assert_statuses;
    use crate::support::{Ask, Block, Pass, Project, create_blocking_project};

    fn create_status_rule() -> Project {
        let project =
            create_blocking_project("delete", "file_status", "regex_match", "modified|untracked");
        project.with_file("src/a", "1").with_git_repository()
    }

    /// Puts a `git` that runs the shell `script` before the real one in `PATH`.
    fn replace_git(project: Project, script: &str) -> Project {
        let real_path = std::env::var("PATH").unwrap();
        project.write_file(
            "../bin/git",
            format!("#!/bin/sh\nPATH='{real_path}'\n{script}\n"),
        );
        fs::set_permissions(
            project.get_path("../bin/git"),
            fs::Permissions::from_mode(0o755),
        )
        .unwrap();
        let directory = project.get_path_text("../bin");
        project.with_env("PATH", Some(&directory))
    }

    #[test]
    fn only_the_last_link_of_a_path_is_kept() {
        let project = Project::new().with_file("src/a", "1").with_git_repository();
        symlink("src", project.get_path("link")).unwrap();
        assert_statuses(&project, &[("link", "untracked"), ("link/a", "clean")]);
    }

    #[test]
    fn one_git_process_serves_an_event() {
        let project = create_status_rule();
        for index in 0..2000 {
            project.write_file(&format!("many/{}/{index}", index % 40), "1");
        }
        project.commit_all_files();
        let project = replace_git(project, "printf x >> \"$HOME/../calls\"; exec git \"$@\"");
        for (command, expected_calls) in [
            ("rm nosuch; git checkout main; ls", ""),
            ("rm many/*/*", "x"),
            ("git checkout src/a; rm -r src", "x"),
        ] {
            project.write_file("../calls", "");
            project.send_event(command).assert_outcome(Pass);
            assert_eq!(
                fs::read_to_string(project.get_path("../calls")).unwrap(),
                expected_calls,
                "{command}"
            );
        }
        project.write_file("many/7/1007", "2");
        project.send_event("rm many/*/*").assert_outcome(Block);
    }

    #[test]
    fn missing_failing_or_hanging_git_asks() {
        let projects = [
            (
                create_status_rule().with_env("PATH", Some("/nonexistent")),
                "git could not be run",
            ),
            (replace_git(create_status_rule(), "exit 128"), "git failed"),
            (
                replace_git(create_status_rule(), "exec sleep 30"),
                "timeout",
            ),
        ];
        for (project, cause) in projects {
            for command in ["rm src/a", "git reset --hard"] {
                project
                    .send_event(command)
                    .assert_outcome(Ask)
                    .assert_user_text_contains(cause);
            }
        }
    }
}
