//! The `check` subcommand.

use crate::support::*;

#[test]
fn accepts_files_directories_and_standard_input() {
    let rule = "---\nruns: make\n---\nNo.";
    let project = Project::new()
        .with_rule("pattern: (")
        .with_file("drafts/a.md", rule)
        .with_file(".claude/hookify/README.md", "# Rules");
    for arguments in [
        &["check", "drafts/a.md", ".claude/hookify/README.md"][..],
        &["check", "drafts"],
        &["check", "-"],
    ] {
        project
            .run_cli_with_stdin(arguments, rule)
            .assert_exit_code(0)
            .assert_stdout_contains("Checked 1 rule ");
    }
    project
        .run_cli(&["check", "missing.md"])
        .assert_exit_code(1)
        .assert_stdout_contains("error[unreadable-file]");
}

#[test]
fn failing_examples_fail_the_check() {
    let examples =
        "examples:\n  fires:\n    - make a: b # c\n    - cmake\n  passes:\n    - sudo make";
    let project = Project::new().with_rule(&format!("runs: make\n{examples}"));
    let report = project
        .run_cli(&["check", "--json"])
        .assert_exit_code(1)
        .parse_json();
    assert_eq!([&report["examples"], &report["errors"]], [3, 2]);
    assert_eq!(
        [
            &report["problems"][0]["line"],
            &report["problems"][1]["line"]
        ],
        [6, 8]
    );
}

#[test]
fn warning_fails_only_with_strict_and_a_defect_always() {
    let project = Project::new().with_rule("runs: make\npriority: high");
    project
        .run_cli(&["check"])
        .assert_exit_code(0)
        .assert_stdout_contains("1 warning");
    project.run_cli(&["check", "--strict"]).assert_exit_code(1);
    let project = create_blocking_project("bash", "comand", "contains", "make");
    project
        .run_cli(&["check"])
        .assert_exit_code(1)
        .assert_stdout_contains("error[misspelt-field]");
}

#[test]
fn each_given_path_must_contain_a_rule() {
    let project = Project::new()
        .with_rule("runs: make")
        .with_file("docs/notes.md", "# Notes")
        .with_file(".claude/hookify/README.md", "# Rules");
    for path in [
        "docs",
        "docs/notes.md",
        ".claude/hookify",
        ".claude/hookify/README.md",
    ] {
        project
            .run_cli(&["check", path])
            .assert_exit_code(1)
            .assert_omits("no problems");
    }
    project
        .run_cli(&["check", ".claude", "docs"])
        .assert_exit_code(1)
        .assert_stdout_contains("error[no-rule]");
}

#[test]
#[cfg_attr(wine, ignore = "Wine has no git")]
fn directory_includes_the_packages_below_it_once() {
    let project = Project::new()
        .with_rule("runs: make")
        .with_file("README.md", "# Project")
        .with_file("web/.claude/hookify/a.md", "---\nruns: npm\n---\nNo.")
        .with_git_repository();
    let cases: [(&[&str], u64); 4] = [(&[], 2), (&["."], 2), (&["web"], 1), (&[".", ".claude"], 2)];
    for (paths, expected_count) in cases {
        let output = project.run_cli(&[&["check", "--strict", "--json"], paths].concat());
        assert_eq!(
            output.assert_exit_code(0).parse_json()["rules"],
            expected_count,
            "{paths:?}"
        );
    }
    project
        .run_cli(&["list"])
        .assert_stdout_contains("package  0");
    project
        .run_cli(&["doctor"])
        .assert_stdout_contains("web/.claude: 1 rule");
}

#[test]
fn file_that_does_not_load_is_reported_by_check_list_and_doctor() {
    for path in [".claude/no-sudo.local.md", "hookify.no-sudo.local.md"] {
        let project = Project::new().with_file(path, "---\nevent: bash\npattern: sudo\n---\nNo.");
        project
            .run_cli(&["check"])
            .assert_exit_code(0)
            .assert_stdout_contains(".claude/hookify.no-sudo.local.md");
        project
            .run_cli(&["list"])
            .assert_stdout_contains(&format!("Not loaded: {path}"));
        project
            .run_cli(&["doctor"])
            .assert_exit_code(1)
            .assert_stdout_contains(path);
    }
}

#[test]
fn upgrade_lists_only_the_rules_that_changed() {
    let project = Project::new()
        .with_rule("event: prompt\npattern: ship")
        .with_rule("event: bash\npattern: sudo");
    project
        .run_cli(&["check", "--upgrade"])
        .assert_exit_code(0)
        .assert_stdout_contains("1 of 2 rules changed");
    let report = project
        .run_cli(&["check", "--upgrade", "--json"])
        .parse_json();
    assert_eq!(report["upgrade"][0]["rule"], "r1");
}
