//! The subcommands, and the behavior that they share.

mod add;
mod check;
mod doctor;
mod enable_disable;
mod list;
mod replay;
mod snapshots;
mod test;

use std::process::Stdio;

use crate::support::*;

const SUBCOMMANDS: [&[&str]; 8] = [
    &["list"],
    &["check"],
    &["test", "make"],
    &["replay"],
    &["add"],
    &["log"],
    &["doctor"],
    &["enable", "r1"],
];

#[test]
fn every_subcommand_has_json_and_help_examples_and_writes_no_state() {
    let project = Project::new().with_rule("runs: make\nonce: true");
    for arguments in SUBCOMMANDS {
        assert!(
            !project
                .run_cli(&[arguments, &["--json"]].concat())
                .assert_exit_code(0)
                .parse_json()
                .is_null()
        );
        project
            .run_cli(&[arguments[0], "--help"])
            .assert_exit_code(0)
            .assert_stdout_contains("Example")
            .assert_stdout_contains(&format!("  hookify {}", arguments[0]));
    }
    assert_eq!(project.list_state_files(), Vec::<std::path::PathBuf>::new());
}

#[test]
fn finds_project_from_subdirectory() {
    let project = Project::new()
        .with_rule("runs: make")
        .with_file("src/deep/a", "");
    let mut command = project.create_command(&["list", "--json"]);
    let output = CliOutput::from(run_process(
        command
            .env_remove("CLAUDE_PROJECT_DIR")
            .current_dir(project.get_path("src/deep")),
        "",
    ));
    assert_eq!(output.parse_json()[0]["name"], "r1");
}

#[test]
fn escapes_control_characters_in_output() {
    let control_text = "\u{1b}]0;x\u{7}\u{9b}2J\u{202e}";
    let project = Project::new()
        .with_rule_and_message(
            &format!("name: a{control_text}\nruns: make\nodd{control_text}: 1"),
            control_text,
        )
        .with_rule(&format!("pattern: ({control_text}"));
    project
        .append_tool_call(format!("make {control_text}"))
        .send_event("make");
    for arguments in SUBCOMMANDS.iter().copied().chain([
        &["test", &format!("make {control_text}")][..],
        &["enable", control_text],
    ]) {
        for format_arguments in [&[][..], &["--json"]] {
            let output = project.run_cli(&[arguments, format_arguments].concat());
            assert!(
                !(output.stdout + &output.stderr)
                    .contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}']),
                "{arguments:?}"
            );
        }
    }
}

#[test]
fn color_follows_environment_variables() {
    let project = Project::new()
        .with_rule("runs: make")
        .with_env("CLICOLOR_FORCE", Some("1"));
    project.run_cli(&["list"]).assert_stdout_contains("\u{1b}[");
    project
        .with_env("NO_COLOR", Some("1"))
        .run_cli(&["list"])
        .assert_omits("\u{1b}");
}

#[test]
fn closed_pipe_is_not_an_error() {
    let project = Project::new().with_rule("runs: make");
    for arguments in SUBCOMMANDS
        .iter()
        .copied()
        .chain([&["--help"][..], &["completions", "bash"]])
    {
        let (_, writer) = std::io::pipe().unwrap();
        let output = CliOutput::from(
            project
                .create_command(arguments)
                .stdin(Stdio::null())
                .stdout(writer)
                .output()
                .unwrap(),
        );
        assert_eq!(output.assert_exit_code(0).stderr, "");
    }
}

#[test]
fn completions_list_subcommands() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        Project::new()
            .run_cli(&["completions", shell])
            .assert_exit_code(0)
            .assert_stdout_contains("replay");
    }
}
