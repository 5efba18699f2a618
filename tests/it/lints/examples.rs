//! The events that a rule's `examples` can describe.

use crate::support::*;

/// Asserts that `check` accepts the two examples, and rejects both when they are swapped.
#[track_caller]
fn assert_examples(frontmatter: &str, matching: &str, passing: &str) {
    for (fires, passes, expected_errors) in [(matching, passing, 0), (passing, matching, 2)] {
        let examples = format!("examples:\n  fires:\n    - {fires}\n  passes:\n    - {passes}");
        let project = Project::new().with_rule(&format!("{frontmatter}\n{examples}"));
        let report = project.run_cli(&["check", "--json"]).parse_json();
        assert_eq!(
            report["errors"], expected_errors,
            "{frontmatter}\n{report:#}"
        );
        assert_eq!(report["examples"], 2);
    }
}

#[test]
fn examples_set_each_field() {
    let cases = [
        (
            "runs: make",
            "cwd",
            "web$",
            "{command: make, cwd: web}",
            "make",
        ),
        (
            "runs: make",
            "branch",
            "main",
            "{command: make, branch: main}",
            "{command: make, branch: fix}",
        ),
        (
            "runs: make",
            "agent_type",
            "^main$",
            "make",
            "{command: make, agent_type: Explore}",
        ),
        (
            "runs: make",
            "permission_mode",
            "plan",
            "{command: make, permission_mode: plan}",
            "make",
        ),
        (
            "runs: make",
            "tool_output",
            "Error",
            "{command: make, tool_output: Error 2}",
            "make",
        ),
        (
            "runs: git commit",
            "commit_message",
            "WIP",
            "commit_message: WIP",
            "git commit -m Fix",
        ),
        (
            "runs: git commit",
            "staged_files",
            "key$",
            "staged_files: [a.key, b.txt]",
            "staged_files: b.txt",
        ),
        (
            "event: file",
            "removed_text",
            "assert",
            "removed_text: assert x",
            "added_text: assert x",
        ),
        (
            "event: file",
            "file_text",
            "generated",
            "file_text: generated",
            "file_path: a.txt",
        ),
        (
            "event: delete",
            "file_status",
            "modified",
            "{command: rm a, file_status: modified}",
            "{file_path: a, file_status: clean}",
        ),
        (
            "event: delete",
            "location",
            "outside",
            "{file_path: a, location: outside}",
            "rm a",
        ),
        (
            "event: subagent_stop",
            "last_message",
            "should work",
            "It should work.",
            "It works.",
        ),
        (
            "event: stop",
            "transcript",
            "deploy",
            "transcript: I will deploy.",
            "commands_run: ls",
        ),
        (
            "event: stop",
            "commands_since_edit",
            "make",
            "commands_since_edit: make",
            "{commands_run: make, edited_files: a.c}",
        ),
        (
            "tool_matcher: mcp__db__*",
            "query.table",
            "users",
            "query: {table: users}",
            "query: {table: carts}",
        ),
    ];
    for (keys, field, pattern, matching, passing) in cases {
        let condition = format_condition("conditions", field, "regex_match", pattern);
        assert_examples(&format!("{keys}\n{condition}"), matching, passing);
    }
}

#[test]
fn bare_delete_example_is_a_command_if_it_has_a_space() {
    let frontmatter = "event: delete\npaths: \"*.db\"";
    assert_examples(frontmatter, "data/app.db", "data/app.log");
    assert_examples(frontmatter, "cd data && rm app.db", "cat data/app.db");
}

#[test]
fn examples_do_not_read_the_disk() {
    let condition = format_condition("conditions", "file_text", "contains", "generated");
    Project::new()
        .with_file("a.txt", "generated")
        .with_rule(&format!(
            "event: file\n{condition}examples:\n  passes: [a.txt]"
        ))
        .run_cli(&["check"])
        .assert_exit_code(0);
}
