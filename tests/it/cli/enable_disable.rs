//! The `enable` and `disable` subcommands.

use std::fs;

use crate::support::*;

const RULE_PATH: &str = ".claude/hookify.a.local.md";

#[test]
fn changes_only_the_value() {
    let encodings: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| text.chars().map(|character| character as u8).collect(),
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_be_bytes)
                .collect()
        },
    ];
    for encode_text in encodings {
        for line in ["enabled: VALUE", "Enabled:   \"VALUE\"  # true: größe"] {
            let encode_rule = |value| {
                encode_text(&format!(
                    "\n---\n# größe é\nruns: make\n{}\n---\nenabled: true",
                    line.replace("VALUE", value)
                ))
            };
            let project = Project::new().with_file(RULE_PATH, encode_rule("true"));
            for (command, value, expected_outcome) in
                [("disable", "false", Pass), ("enable", "true", Warn)]
            {
                project
                    .run_cli(&[command, "a"])
                    .assert_exit_code(0)
                    .assert_stdout_contains("a is now");
                assert_eq!(
                    fs::read(project.get_path(RULE_PATH)).unwrap(),
                    encode_rule(value)
                );
                project.send_event("make").assert_outcome(expected_outcome);
            }
        }
    }
}

#[test]
fn adds_missing_key_with_existing_indentation_and_line_ending() {
    let project = Project::new().with_file(RULE_PATH, "---\r\n  runs: make\r\n---\r\nNo.");
    project
        .run_cli(&["enable", "a"])
        .assert_stdout_contains("already on");
    project.run_cli(&["disable", "a"]).assert_exit_code(0);
    assert_eq!(
        fs::read_to_string(project.get_path(RULE_PATH)).unwrap(),
        "---\r\n  enabled: false # added by hookify disable\r\n  runs: make\r\n---\r\nNo."
    );
}

#[cfg(unix)]
#[test]
fn preserves_symbolic_link_and_file_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let project = Project::new()
        .with_rule("runs: ls")
        .with_file("shared.md", "---\nruns: make\n---\nNo.");
    fs::set_permissions(
        project.get_path("shared.md"),
        fs::Permissions::from_mode(0o440),
    )
    .unwrap();
    symlink("../shared.md", project.get_path(RULE_PATH)).unwrap();
    project.run_cli(&["disable", "a"]).assert_exit_code(0);
    assert!(project.get_path(RULE_PATH).is_symlink());
    assert_eq!(
        project
            .get_path("shared.md")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o440
    );
    project.send_event("make").assert_outcome(Pass);
}

#[test]
fn unknown_name_suggests_closest_and_changes_nothing() {
    let project = Project::new()
        .with_rule("name: no-make\nruns: make")
        .with_rule("name: no-sudo\nruns: sudo");
    project
        .run_cli(&["disable", "no-make", "no-sduo"])
        .assert_error_contains("The nearest is `no-sudo`");
    project.send_event("make").assert_outcome(Warn);
}

#[test]
fn path_disambiguates_duplicate_names() {
    let project = Project::new()
        .with_rule("name: duplicate\nruns: a")
        .with_rule("name: duplicate\nruns: b");
    project
        .run_cli(&["disable", "duplicate"])
        .assert_error_contains("hookify.r1.local.md or .claude/hookify.r2.local.md");
    project
        .run_cli(&["disable", ".claude/hookify.r2.local.md"])
        .assert_exit_code(0);
    project
        .assert_outcome(Warn, ["a"])
        .assert_outcome(Pass, ["b"]);
}
