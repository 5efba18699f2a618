//! The actions of rules, and the routes by which a call or a text could bypass them.

use crate::client::{Client, create_bash_call};
use crate::harness::protocols::Reply::Text;

const BLOCK_MESSAGE: &str = "Do not create the marker.";

/// Returns a client with a rule that blocks `touch`.
fn create_client_with_block_rule() -> Client {
    let client = Client::with_plugin();
    client.write_rule("touch", "runs: touch\naction: block", BLOCK_MESSAGE);
    client
}

#[test]
fn block_warning_and_blocked_stop_reach_the_model_and_the_user() {
    let client = create_client_with_block_rule();
    let (warning, checklist) = ("A directory needs a README.", "Follow the checklist.");
    client.write_rule("mkdir", "runs: mkdir", warning);
    client.write_rule(
        "checklist",
        "event: stop\npattern: .*\naction: block",
        checklist,
    );
    let replies = [
        create_bash_call("touch marker"),
        create_bash_call("mkdir output"),
        Text("Finished."),
        Text("Checked."),
    ];
    let turn = client.submit_prompt("Start", &replies);
    for (index, message) in [BLOCK_MESSAGE, warning, checklist].into_iter().enumerate() {
        turn.assert_model_receives(message, index + 1)
            .assert_output_contains(message);
    }
    turn.assert_request_count(4).assert_output_omits("**[");
    assert!(!client.has_file("marker") && client.has_file("output"));
}

#[test]
fn stashed_rule_still_stops_the_call() {
    let client = create_client_with_block_rule();
    let replies = ["git stash --include-untracked", "touch marker"].map(create_bash_call);
    client
        .submit_prompt("Start", &replies)
        .assert_model_receives("was removed during a tool call", 1)
        .assert_model_receives(BLOCK_MESSAGE, 2);
    assert!(!client.has_file(".claude/hookify.touch.local.md"));
    assert!(!client.has_file("marker"));
}

#[test]
fn inline_command_of_a_skill_is_blocked() {
    let client = create_client_with_block_rule();
    for (name, command) in [("allowed", "mkdir output"), ("blocked", "touch marker")] {
        client.sandbox.write_file(
            &format!(".claude/skills/{name}/SKILL.md"),
            format!("---\ndescription: Runs a command\n---\nThe output: !`{command}`\n"),
        );
    }
    client.submit_prompt("/allowed", &[]);
    client
        .submit_prompt("/blocked", &[])
        .assert_output_contains(BLOCK_MESSAGE);
    assert!(client.has_file("output") && !client.has_file("marker"));
}

#[test]
fn file_mention_in_a_prompt_is_a_read() {
    let client = Client::with_plugin();
    client.run_hookify(&["add", "env-files"]);
    client.sandbox.write_file(".env", "TOKEN=private-value\n");
    client
        .sandbox
        .write_file(".env.example", "TOKEN=example-value\n");
    client
        .submit_prompt("Explain @.env.example", &[])
        .assert_model_receives("example-value", 0);
    client
        .submit_prompt("Explain @.env", &[])
        .assert_request_count(0)
        .assert_output_contains("[env-files]")
        .assert_output_omits("private-value");
}

#[test]
fn blocked_prompt_is_not_echoed() {
    let client = Client::with_plugin();
    let frontmatter = "event: prompt\npattern: hunter\\d\naction: block";
    client.write_rule("password", frontmatter, "Remove the password.");
    client
        .submit_prompt("My password is hunter2", &[])
        .assert_request_count(0)
        .assert_output_contains("Remove the password.")
        .assert_output_omits("hunter2");
}

#[test]
fn added_directory_is_not_temporary() {
    let client = Client::with_plugin();
    let frontmatter = "event: delete\naction: block\n\
        conditions:\n  - field: location\n    pattern: outside";
    client.write_rule(
        "outside",
        frontmatter,
        "Delete nothing outside the project.",
    );
    let create_directory = || tempfile::tempdir_in("/tmp").unwrap();
    let directories = [create_directory(), create_directory()];
    let paths = directories
        .each_ref()
        .map(|directory| directory.path().join("data.txt"));
    let mut replies = Vec::new();
    for path in &paths {
        std::fs::write(path, "data").unwrap();
        replies.push(create_bash_call(&format!("rm {}", path.display())));
    }
    let option = format!("--add-dir={}", directories[0].path().display());
    client
        .submit_prompt_with_extra_options("Delete both", &[&option], &replies)
        .assert_model_receives("[outside]", 1);
    assert_eq!(paths.map(|path| path.exists()), [true, false]);
}

#[test]
fn rule_that_the_agent_writes_applies_at_once_and_is_protected() {
    let client = Client::with_plugin();
    // In headless mode, the client lets only a script write into `.claude`.
    client.install_program(
        "save-rule",
        "mkdir -p .claude && cp draft.md .claude/hookify.touch.local.md",
    );
    let draft = format!("---\nruns: touch\naction: block\n---\n{BLOCK_MESSAGE}\n");
    let replies = [
        create_bash_call("touch before"),
        client.create_write_call("draft.md", &draft),
        create_bash_call("save-rule"),
        create_bash_call("touch after"),
        create_bash_call("hookify disable touch"),
        create_bash_call("touch after"),
    ];
    client
        .submit_prompt("Write a rule", &replies)
        .assert_model_receives("[touch]", 4)
        .assert_model_receives("would change, disable or delete a rule", 5);
    assert!(client.has_file("before") && !client.has_file("after"));
}
