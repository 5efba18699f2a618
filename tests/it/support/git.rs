//! Real git repositories, built by the `git` on `PATH`.

use std::fs;

use super::process::run_process;
use super::project::Project;
use super::response::CliOutput;

const GIT_CONFIG: &str = "\
[user]
name = test
email = test@example.invalid
[init]
defaultBranch = main
[protocol \"file\"]
allow = always
[maintenance]
auto = false
";

impl Project {
    /// Replaces the minimal `.git` with a real repository on the branch `main`, and commits every
    /// file that the project has so far, including its rules.
    pub fn with_git_repository(self) -> Self {
        fs::remove_dir_all(self.get_path(".git")).unwrap();
        // The file is outside the home directory, where it would count as one of hookify's files.
        let config_path = self.get_path_text("../gitconfig");
        let project = self
            .with_file("../gitconfig", GIT_CONFIG)
            .with_env("GIT_CONFIG_GLOBAL", Some(&config_path));
        project.run_git(&["init"]);
        project.commit_all_files();
        project
    }

    /// Stages and commits every change in the project.
    #[track_caller]
    pub fn commit_all_files(&self) -> &Self {
        self.run_git(&["add", "--all"]);
        self.run_git(&["commit", "--allow-empty", "--message", "Add files"]);
        self
    }

    /// Runs `git` in the project, asserts that it succeeds, and returns its standard output. It has
    /// an identity for commits only after [`Project::with_git_repository`].
    #[track_caller]
    pub fn run_git(&self, arguments: &[&str]) -> String {
        let mut command = self.create_program_command("git");
        let output = CliOutput::from(run_process(command.args(arguments), ""));
        output.assert_exit_code(0).stdout
    }
}
