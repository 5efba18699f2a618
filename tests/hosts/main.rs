//! The same rules in the real clients of all hosts, each with a scripted model.
#![allow(clippy::unwrap_used)]

mod clients;
#[path = "../harness/mod.rs"]
mod harness;
mod scenarios;

use std::fs;

use clients::{Client, approve_codex_hooks, create_codex_source_sandbox, list_codex_hooks};
use harness::sandbox::Sandbox;
use scenarios::{Expectation, MESSAGE, PROJECT_FILES, RULE_PATH, SCENARIOS, Scenario};
use serde_json::Value;

/// Runs `scenario`, and describes the expectations that it fails, if any.
fn run_scenario(client: Client, sandbox: &Sandbox, scenario: &Scenario) -> Option<String> {
    for (path, text) in PROJECT_FILES {
        sandbox.write_file(path, text);
    }
    let frontmatter = scenario.frontmatter;
    sandbox.write_file(RULE_PATH, format!("---\n{frontmatter}\n---\n{MESSAGE}\n"));
    let output = client.submit_prompt(sandbox, scenario.prompt, scenario.actions);
    let requests = sandbox.model.take_requests();
    let find_request = |text| requests.iter().position(|request| request.contains(text));
    let is_met = |expectation: &Expectation| match *expectation {
        Expectation::Exists(path) => sandbox.get_path(path).exists(),
        Expectation::Missing(path) => !sandbox.get_path(path).exists(),
        Expectation::FileContains(path, text) => {
            fs::read_to_string(sandbox.get_path(path)).is_ok_and(|actual| actual.contains(text))
        }
        Expectation::ModelSees(text, reply_count) => find_request(text) == Some(reply_count),
        Expectation::ModelNeverSees(text) => find_request(text).is_none(),
        // The other clients display the messages of hooks only in their interactive mode.
        Expectation::UserSees(text) => {
            !matches!(client, Client::Claude | Client::Gemini) || output.contains(text)
        }
        Expectation::RequestCount(count) => requests.len() == count,
    };
    let failures = Vec::from_iter(
        scenario
            .expectations
            .iter()
            .filter(|expectation| !is_met(expectation)),
    );
    if failures.is_empty() {
        return None;
    }
    let (name, request_count) = (scenario.name, requests.len());
    Some(format!(
        "{name}: {failures:?} after {request_count} requests, with the output\n{output}"
    ))
}

/// Runs all scenarios, then checks that `doctor` and `replay` understand the client's own files.
fn assert_scenarios_pass(client: Client, doctor_topic: &str) {
    let sandbox = client.create_sandbox();
    let run = |scenario| run_scenario(client, &sandbox, scenario);
    let failures = Vec::from_iter(SCENARIOS.iter().filter_map(run));
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));

    let report: Value =
        serde_json::from_str(&sandbox.run_checked(&["hookify", "doctor", "--json"])).unwrap();
    let mut findings = report["findings"].as_array().unwrap().iter();
    assert!(
        findings.any(|finding| finding["topic"] == doctor_topic && finding["level"] == "ok"),
        "{report}"
    );

    sandbox.write_file(
        RULE_PATH,
        "---\nevent: file\npaths: feature.js\n---\nA feature.\n",
    );
    let report: Value =
        serde_json::from_str(&sandbox.run_checked(&["hookify", "replay", "--json"])).unwrap();
    assert_eq!(report["rules"][0]["fired"], 1, "{report}");
    assert!(
        report["stops"].as_u64().unwrap() >= SCENARIOS.len() as u64 - 1,
        "{report}"
    );
}

#[test]
fn claude_enforces_the_rules() {
    assert_scenarios_pass(Client::Claude, "hooks");
}

#[test]
fn codex_enforces_the_rules() {
    assert_scenarios_pass(Client::Codex, "codex");
}

#[test]
fn copilot_enforces_the_rules() {
    assert_scenarios_pass(Client::Copilot, "copilot");
}

#[test]
fn copilot_enforces_the_rules_on_patches() {
    assert_scenarios_pass(Client::CopilotWithPatches, "copilot");
}

#[test]
fn gemini_enforces_the_rules() {
    assert_scenarios_pass(Client::Gemini, "gemini");
}

#[test]
fn codex_builds_from_source_with_one_approval() {
    let sandbox = create_codex_source_sandbox();
    let report = sandbox.run_command(&["hookify", "doctor", "--json"]);
    assert!(report.contains("hooks that are not trusted"), "{report}");

    approve_codex_hooks(&sandbox);
    // The first session builds the binary, and the second must still trust the plugin.
    for scenario in &SCENARIOS[..2] {
        assert_eq!(run_scenario(Client::Codex, &sandbox, scenario), None);
    }
    let hooks = list_codex_hooks(&sandbox);
    assert!(
        hooks.iter().all(|hook| hook["trustStatus"] == "trusted"),
        "{hooks:?}"
    );
    let report = sandbox.run_checked(&["hookify", "doctor", "--json"]);
    assert!(report.contains("its hooks are trusted"), "{report}");
}
