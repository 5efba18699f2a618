//! The `add` subcommand.

use crate::support::*;

#[test]
fn added_rule_applies_to_next_call() {
    let project = Project::new();
    project
        .run_cli(&["add"])
        .assert_exit_code(0)
        .assert_stdout_contains("force-push ");
    project
        .run_cli(&["add", "force-push"])
        .assert_exit_code(0)
        .assert_stdout_contains(".claude/hookify.force-push.local.md");
    project
        .run_cli(&["add", "--user", "sudo"])
        .assert_exit_code(0)
        .assert_stdout_contains("~/.claude/hookify.sudo.local.md");
    project
        .assert_outcome(Block, ["git push -f"])
        .assert_outcome(Ask, ["sudo ls"]);
    project
        .run_cli(&["add", "force-push"])
        .assert_exit_code(0)
        .assert_stdout_contains("Already there");
}

#[test]
fn does_not_overwrite_existing_rule() {
    for path in [".claude/hookify.sudo.local.md", ".claude/hookify/sudo.md"] {
        let project = Project::new().with_file(path, "---\nruns: mine\n---\nMine.");
        project
            .run_cli(&["add", "sudo"])
            .assert_error_contains(path);
        project
            .assert_outcome(Warn, ["mine"])
            .assert_outcome(Pass, ["sudo ls"]);
    }
}

#[test]
fn print_option_and_unknown_name_write_nothing() {
    let project = Project::new();
    project
        .run_cli(&["add", "--print", "sudo"])
        .assert_exit_code(0)
        .assert_stdout_contains("---\nname: sudo\n");
    project
        .run_cli(&["add", "sudo", "force-psh"])
        .assert_error_contains("`force-push`");
    assert!(!project.get_path(".claude").exists());
}

#[test]
fn pack_is_added_whole_and_listed_under_its_name() {
    let project = Project::new();
    let library = project.run_cli(&["add", "--json"]).parse_json();
    let rules = library.as_array().unwrap();
    let pack_size = rules.iter().filter(|rule| rule["pack"] == "safety").count();
    let arguments = ["add", "--json", "--team", "--pack", "safety", "force-push"];
    let report = project.run_cli(&arguments).assert_exit_code(0).parse_json();
    assert_eq!(report.as_array().unwrap().len(), pack_size);
    assert!(project.get_path(".claude/hookify/force-push.md").is_file());
    project.assert_outcome(Block, ["git push -f"]);
    project.run_cli(&["add"]).assert_stdout_contains("safety: ");
    project
        .run_cli(&["add", "safety"])
        .assert_error_contains("--pack safety");
    project
        .run_cli(&["add", "--pack", "safe"])
        .assert_error_contains("`safety`");
}

#[test]
fn force_replaces_the_existing_copy_at_its_path() {
    let path = ".claude/hookify/old-name.md";
    let project = Project::new().with_file(path, "---\nname: sudo\nruns: mine\n---\nMine.");
    project
        .run_cli(&["add", "sudo"])
        .assert_error_contains("--force");
    project
        .run_cli(&["add", "--force", "sudo"])
        .assert_exit_code(0)
        .assert_stdout_contains("Replaced sudo");
    let library_text = project.run_cli(&["add", "--print", "sudo"]).stdout;
    assert_eq!(
        std::fs::read_to_string(project.get_path(path)).unwrap(),
        library_text
    );
    project
        .run_cli(&["list"])
        .assert_stdout_contains("1 rule: 1 on");
}

#[test]
fn team_copy_is_written_beside_a_personal_one() {
    let project = Project::new();
    project.run_cli(&["add", "sudo"]).assert_exit_code(0);
    project
        .run_cli(&["add", "--team", "sudo"])
        .assert_stdout_contains("Added sudo  .claude/hookify/sudo.md")
        .assert_stdout_contains("hookify.sudo.local.md has the same name");
}
