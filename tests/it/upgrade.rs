//! The files that release 0.1.0 wrote or documented are still read.

use std::fs;

use serde_json::Value;

use crate::support::*;

fn get_fixture_path(name: &str) -> String {
    format!("{REPOSITORY}/tests/fixtures/release-0.1.0/{name}")
}

#[test]
fn released_rules_pass_their_examples() {
    let report = Project::new()
        .run_cli(&["check", "--json", &get_fixture_path("rules")])
        .parse_json();
    assert_eq!(report["errors"], 0, "{report}");
    assert_eq!(report["rules"], 40);
}

#[test]
fn released_log_is_read_and_appended_to() {
    let project = Project::new().with_rule("runs: make");
    project.send_event("make").assert_outcome(Warn);
    let mut state_files = project.list_state_files().into_iter();
    let log_path = state_files
        .find(|path| path.ends_with("log.jsonl"))
        .unwrap();
    let released_log = fs::read_to_string(get_fixture_path("log.jsonl")).unwrap();
    fs::write(&log_path, &released_log).unwrap();
    project.send_event("make").assert_outcome(Warn);

    let entries = project.run_cli(&["log", "--json"]).parse_json();
    let entries = entries.as_array().unwrap();
    let mut released_entry: Value = serde_json::from_str(&released_log).unwrap();
    released_entry["time"] = "2027-01-07T16:53:31Z".into();
    assert_eq!(entries.len(), 2);
    assert_eq!(entries[0], released_entry);
}
