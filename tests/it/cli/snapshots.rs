//! Snapshots of the text that the subcommands print.

use crate::support::*;

/// Returns the transcript of running hookify with each of `argument_lists`, without the temporary
/// directory's path.
fn record_session(project: &Project, argument_lists: &[&[&str]]) -> String {
    let mut transcript = String::new();
    for arguments in argument_lists {
        let CliOutput {
            exit_code,
            stdout,
            stderr,
        } = project.run_cli(arguments);
        let exit_code = exit_code.unwrap();
        transcript += &format!(
            "$ hookify {}\n{stdout}{stderr}[exit {exit_code}]\n\n",
            arguments.join(" ")
        );
    }
    let root = project.directory.parent().unwrap().display().to_string();
    transcript.replace(&root.replace('\\', "/"), "[root]")
}

fn create_project() -> Project {
    let on_main = format_condition("conditions", "branch", "equals", "main");
    Project::new()
        .with_rule_and_message(
            "name: force-push\nruns: git push --force\naction: block\nfollow_scripts: true",
            "Push a new commit.\nSecond line.",
        )
        .with_rule(&format!(
            "name: main-commit\nruns: git commit\naction: ask\n{on_main}"
        ))
        .with_rule("name: secrets\nevent: read\npaths: .env\naction: block")
        .with_rule("name: old\nevent: bash\npattern: rm\\s+-rf\nenabled: false")
        .with_file(
            "web/package.json",
            r#"{"scripts": {"ship": "git push -f"}}"#,
        )
}

#[test]
fn prints_help_and_usage_errors() {
    let argument_lists: [&[&str]; 6] = [
        &["--help"],
        &["test", "--help"],
        &["add", "--help"],
        &["chek"],
        &["add", "--team"],
        &["Stop", "now"],
    ];
    insta::assert_snapshot!(record_session(&Project::new(), &argument_lists));
}

#[test]
fn prints_rule_list() {
    let project = create_project()
        .with_rule("name: invalid\npattern: (")
        .with_file(
            "~/.claude/hookify.old.md",
            "---\nevent: file, read\npattern: x\n---\nMine.",
        );
    project.send_event("git push -f");
    let argument_lists: [&[&str]; 3] = [&["list"], &["enable", "old"], &["disable", "secret"]];
    insta::assert_snapshot!(record_session(&project, &argument_lists));
}

#[test]
fn prints_diagnostics() {
    let project = Project::new()
        .with_rule("event: bash\npattern: größe (a|b")
        .with_rule("runs: make\npriority: high\nexamples:\n  fires: [make, cmake]")
        .with_file("docs/notes.md", "# Notes");
    let argument_lists: [&[&str]; 3] = [
        &["check"],
        &["check", "docs"],
        &["check", "--json", ".claude/hookify.r1.local.md"],
    ];
    insta::assert_snapshot!(record_session(&project, &argument_lists));
}

#[test]
fn prints_traces() {
    let argument_lists: [&[&str]; 6] = [
        &["test", "cd web && npm run ship"],
        &["test", "git switch -c topic && git commit -m a"],
        &["test", "cat .env > copy.txt; rm -rf out"],
        &["test", "--delete", "web"],
        &["test", "--json", "--rule", "main-commit", "git commit"],
        &["test", "--stop"],
    ];
    insta::assert_snapshot!(record_session(&create_project(), &argument_lists));
}

#[test]
fn prints_replay_statistics() {
    let project = create_project();
    for command in [
        "git push -f",
        "git push -f",
        "git push --force origin",
        "ls",
    ] {
        project.append_tool_call(command);
    }
    project.append_tool_call(create_read_call(".env"));
    let argument_lists: [&[&str]; 2] = [
        &["replay", "--samples", "1"],
        &["replay", "--json", "--rule", "secrets"],
    ];
    insta::assert_snapshot!(record_session(&project, &argument_lists));
}

#[test]
fn prints_rule_files_as_json() {
    let project = Project::new()
        .with_rule("name: shared\nevent: prompt\npattern: ship")
        .with_file("~/.claude/hookify.shared.md", "---\nruns: make\n---\nMine.");
    let argument_lists: [&[&str]; 4] = [
        &["list", "--json"],
        &["check", "--upgrade", "--json", ".claude"],
        &["disable", "shared", "--json"],
        &["add", "sudo", "--json"],
    ];
    insta::assert_snapshot!(record_session(&project, &argument_lists));
}
