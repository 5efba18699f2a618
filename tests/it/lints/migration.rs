//! What `check --upgrade` says about rules of the Python plugin.

use crate::support::*;

#[test]
fn names_each_difference() {
    let format_rule = |event, field, operator, pattern| {
        format!(
            "event: {event}\n{}",
            format_condition("conditions", field, operator, pattern)
        )
    };
    let cases = [
        (
            "event: prompt\npattern: ship".into(),
            "the prompt was never read",
        ),
        (
            "event: delete\npattern: ship".into(),
            "`event` was not understood",
        ),
        (
            "runs: make".into(),
            "a rule needed `pattern` or `conditions`",
        ),
        (
            "event: bash\npattern: \"a\\\\s\"".into(),
            "escapes in its quoted pattern",
        ),
        ("event: bash\npattern: a\nenabled: no".into(), "is now off"),
        (
            "event: bash\npattern: a\naction: deny".into(),
            "only warned",
        ),
        ("event: bash\npattern: (".into(), "reported as broken"),
        ("event: file\npattern: eval".into(), "now covers Write"),
        (
            format_rule("bash", "command", "not_regex_match", "a"),
            "no operator `not_regex_match`",
        ),
        (
            format_rule("bash", "branch", "equals", "main"),
            "no field `branch`",
        ),
        (
            format_rule("file", "file_path", "regex_match", "^src/"),
            "only matched as absolute",
        ),
        (
            format_rule("file", "file_path", "contains", "keys"),
            "no longer fires on Read",
        ),
    ];
    for (frontmatter, expected_note) in cases {
        let report = Project::new()
            .with_rule(&frontmatter)
            .run_cli(&["check", "--upgrade", "--json"])
            .parse_json();
        let notes = report["upgrade"][0]["changes"].to_string();
        assert!(notes.contains(expected_note), "{frontmatter}: {notes}");
    }
}

#[test]
fn omits_a_rule_that_behaves_the_same() {
    let project = Project::new().with_rule("event: bash\npattern: sudo\naction: block");
    let report = project
        .run_cli(&["check", "--upgrade", "--json"])
        .parse_json();
    assert_eq!(report["upgrade"], serde_json::json!([]));
}
