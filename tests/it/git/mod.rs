//! Fields and file operations that depend on the state of a git repository.

mod branches;
mod commits;
#[cfg(unix)]
mod discards;
mod statuses;

use crate::support::{Project, format_condition};

/// Returns a project whose only rule blocks `git commit` on one condition.
fn create_commit_rule(field: &str, operator: &str, pattern: &str) -> Project {
    let condition = format_condition("conditions", field, operator, pattern);
    Project::new().with_rule(&format!("runs: git commit\naction: block\n{condition}"))
}

/// Runs `git` with the space-separated `arguments` in `project`.
#[track_caller]
fn run_git_line(project: &Project, arguments: &str) -> String {
    project.run_git(&arguments.split(' ').collect::<Vec<_>>())
}

/// Adds and commits the submodule `path`, which has the file `a.txt`.
fn add_submodule(project: &Project, path: &str) {
    project.write_file("../origin/a.txt", "a");
    for arguments in ["init", "add .", "commit -m Add"] {
        run_git_line(project, &format!("-C ../origin {arguments}"));
    }
    project.run_git(&[
        "submodule",
        "add",
        &project.get_path_text("../origin"),
        path,
    ]);
    project.commit_all_files();
}
