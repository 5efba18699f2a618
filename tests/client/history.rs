//! Rules on the conversation's history, against the transcripts that the client really writes.

use serde_json::json;

use crate::client::{Client, Turn, create_agent_call, create_bash_call, find_request};
use crate::harness::model::SUBAGENT_PROMPT;
use crate::harness::protocols::Reply::{self, Call, Text};

/// The header of the message of the library's `commands_since_edit` rule.
const STOP_RULE_HEADER: &str = "[tests-before-stop]";
const PASSING_TESTS: &str = "echo '===== 2 passed in 0.01s ====='";
const FAILING_TESTS: &str = "echo '===== 1 failed, 1 passed in 0.01s ====='; exit 1";

/// Returns a client with the rule `tests-before-stop`, whose `pytest` runs `test_script`.
fn create_client(test_script: &str) -> Client {
    let client = Client::with_plugin();
    client.run_hookify(&["add", "tests-before-stop"]);
    client.install_program("pytest", test_script);
    client
}

fn create_source_edit(client: &Client) -> Reply {
    client.create_write_call("app.py", "pass\n")
}

/// Edits a file, runs the tests in the background, and stops after they have ended.
fn run_tests_in_background(test_script: &str) -> Turn {
    let client = create_client(&format!(
        "until [ -e started ]; do sleep 0.1; done; {test_script}"
    ));
    client.install_program(
        "wait-for-completion",
        "touch started
        until grep -qrs 'queue-operation.*<status>' ~/.claude/projects; do sleep 0.1; done",
    );
    let replies = [
        create_source_edit(&client),
        Call(
            "Bash",
            json!({"command": "pytest", "run_in_background": true}),
        ),
        create_bash_call("wait-for-completion"),
        Text("Finished."),
    ];
    client.submit_prompt("Change it", &replies)
}

/// Edits a file, runs the tests behind a pipe, and stops.
fn run_tests_in_pipeline(test_script: &str) -> Turn {
    let client = create_client(test_script);
    let replies = [
        create_source_edit(&client),
        create_bash_call("pytest 2>&1 | tail -n 5"),
        Text("Finished."),
    ];
    client.submit_prompt("Change it", &replies)
}

#[test]
fn passing_background_run_allows_the_stop() {
    run_tests_in_background(PASSING_TESTS)
        .assert_model_receives("completed (exit code 0)", 3)
        .assert_request_count(4);
}

#[test]
fn failing_background_run_blocks_the_stop() {
    run_tests_in_background(FAILING_TESTS).assert_model_receives(STOP_RULE_HEADER, 4);
}

#[test]
fn passing_piped_run_allows_the_stop() {
    run_tests_in_pipeline(PASSING_TESTS).assert_request_count(3);
}

#[test]
fn failing_piped_run_blocks_one_stop() {
    run_tests_in_pipeline(FAILING_TESTS)
        .assert_model_receives(STOP_RULE_HEADER, 3)
        .assert_request_count(4)
        .assert_output_contains("still matches");
}

#[test]
fn edit_by_a_subagent_invalidates_a_test_run() {
    let client = create_client(PASSING_TESTS);
    client
        .sandbox
        .model
        .set_subagent_replies([create_source_edit(&client)]);
    let replies = [
        create_bash_call("pytest"),
        create_agent_call(false),
        Text("Finished."),
        create_bash_call("pytest"),
        Text("Tested."),
    ];
    client
        .submit_prompt("Change it", &replies)
        .assert_model_receives(STOP_RULE_HEADER, 3)
        .assert_request_count(5);
    let report = client.run_hookify(&["replay"]);
    assert!(
        report.contains("1 conversation: 4 calls, 1 prompt"),
        "{report}"
    );
}

/// Runs `launch`, which starts a background agent that edits a file, and asserts that only the stop
/// after the agent has ended is blocked.
#[track_caller]
fn assert_stop_rule_waits_for_agent(launch: Reply) {
    let client = create_client(PASSING_TESTS);
    // The agent edits before the main agent's first stop, and ends after it.
    let hook = json!({"type": "command", "command": "touch stopped"});
    let settings = json!({"hooks": {"Stop": [{"hooks": [hook]}]}});
    client.sandbox.write_file(".claude/settings.json", settings);
    client.install_program("wait-for-file", "until [ -e \"$1\" ]; do sleep 0.1; done");
    client.sandbox.model.set_subagent_replies([
        create_source_edit(&client),
        create_bash_call("touch edited && wait-for-file stopped"),
    ]);
    let replies = [
        launch,
        create_bash_call("wait-for-file edited"),
        Text("Waiting for the agent."),
        Text("The agent has finished."),
        create_bash_call("pytest"),
        Text("Tested."),
    ];
    client
        .submit_prompt("Use a workflow or an agent", &replies)
        .assert_model_receives("<status>completed</status>", 3)
        .assert_model_receives(STOP_RULE_HEADER, 4)
        .assert_request_count(6)
        .assert_output_omits("still matches");
}

#[test]
fn stop_rule_waits_for_a_background_agent() {
    assert_stop_rule_waits_for_agent(create_agent_call(true));
}

#[test]
fn stop_rule_waits_for_a_workflow_and_sees_the_edit_of_its_subagent() {
    let script = format!(
        "export const meta = {{name: 'edit', description: 'Edits a file'}}\n\
        return await agent('{SUBAGENT_PROMPT}')"
    );
    assert_stop_rule_waits_for_agent(Call("Workflow", json!({"script": script})));
}

#[test]
fn rewound_test_run_does_not_count() {
    let client = Client::with_plugin();
    client.install_program("pytest", PASSING_TESTS);
    let edit_turn = client.submit_prompt("Change it", &[create_source_edit(&client)]);
    client.run_hookify(&["add", "tests-before-stop"]);
    client
        .submit_prompt_with_extra_options("Test it", &["--continue"], &[create_bash_call("pytest")])
        .assert_request_count(2);

    let last_reply = edit_turn
        .events
        .iter()
        .rfind(|row| row["type"] == "assistant");
    let [session_id, uuid] =
        ["session_id", "uuid"].map(|key| last_reply.unwrap()[key].as_str().unwrap());
    let options = ["--resume", session_id, "--resume-session-at", uuid];
    client
        .submit_prompt_with_extra_options("Is it finished?", &options, &[Text("Yes.")])
        .assert_model_never_receives("2 passed")
        .assert_model_receives(STOP_RULE_HEADER, 1);
}

#[test]
fn compaction_resets_once_and_keeps_the_history() {
    let client = Client::with_plugin();
    let warning = "A directory needs a README.";
    client.write_rule("mkdir", "runs: mkdir\nonce: true", warning);
    let replies = [create_bash_call("mkdir -p output")];
    client
        .submit_prompt("First", &[create_source_edit(&client), replies[0].clone()])
        .assert_output_contains(warning);
    client
        .submit_prompt_with_extra_options("Second", &["--continue"], &replies)
        .assert_output_omits(warning);
    client
        .submit_prompt_with_extra_options("/compact", &["--continue"], &[Text("A summary.")])
        .assert_output_contains("compact_boundary");

    client.run_hookify(&["add", "tests-before-stop"]);
    client
        .submit_prompt_with_extra_options("Third", &["--continue"], &replies)
        .assert_model_receives(warning, 1)
        .assert_model_receives(STOP_RULE_HEADER, 2);
}

#[test]
fn subagent_stop_rule_reads_only_the_history_of_the_subagent() {
    let client = Client::with_plugin();
    client.install_program("pytest", PASSING_TESTS);
    let frontmatter = "event: subagent_stop\naction: block\nconditions:\n  \
        - field: commands_run\n    operator: not_runs\n    pattern: pytest";
    client.write_rule("subagent-tests", frontmatter, "Run pytest first.");
    let model = &client.sandbox.model;
    model.set_subagent_replies([
        Text("Finished."),
        create_bash_call("pytest"),
        Text("Tested."),
    ]);
    client
        .submit_prompt(
            "Delegate it",
            &[create_bash_call("pytest"), create_agent_call(false)],
        )
        .assert_model_receives("Tested.", 2)
        .assert_request_count(3);
    let requests = model.take_subagent_requests();
    assert_eq!(find_request(&requests, "[subagent-tests]"), Some(1));
    assert_eq!(requests.len(), 3);
}

#[test]
fn commit_is_allowed_directly_after_a_lint_run() {
    let client = Client::with_plugin();
    client.run_hookify(&["add", "lint-before-commit"]);
    client.install_program("eslint", "true");
    let create_commit =
        |subject| create_bash_call(&format!("git commit -q --allow-empty -m {subject}"));
    let subagent_edit = client.create_write_call("b.ts", "export {};\n");
    client.sandbox.model.set_subagent_replies([subagent_edit]);
    let replies = [
        client.create_write_call("a.ts", "export {};\n"),
        create_commit("unlinted"),
        create_bash_call("eslint ."),
        create_commit("linted"),
        create_agent_call(false),
        create_commit("delegated"),
        create_bash_call("eslint . && git commit -q --allow-empty -m chained"),
    ];
    let output = client.submit_prompt("Commit it", &replies).get_output();
    let subjects = client.run_script("git log --format=%s");
    assert_eq!(subjects, "chained\nlinted\ninitial\n", "{output}");
}
