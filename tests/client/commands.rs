//! The plugin's slash commands, skill and agent, with only the tools that they allow themselves.

use serde_json::json;

use crate::client::{Client, create_bash_call};
use crate::harness::model::SUBAGENT_PROMPT;
use crate::harness::protocols::Reply::{Call, Text};

#[test]
fn commands_send_the_rule_list_even_if_a_rule_blocks_every_command() {
    let client = Client::with_plugin();
    client.write_rule(
        "all",
        "event: bash\npattern: .\naction: block",
        "Run nothing.",
    );
    for (command, expected_text) in [
        ("/hookify:list", "1 rule: 1 on"),
        ("/hookify:configure", "1 rule: 1 on"),
        ("/hookify:help", "hookify doctor"),
    ] {
        client
            .submit_prompt_with_options(command, &[], &[])
            .assert_model_receives(expected_text, 0);
    }
}

#[test]
fn command_without_a_request_can_launch_the_analyzer() {
    let client = Client::with_plugin();
    let input = json!({
        "description": "Analyze", "prompt": SUBAGENT_PROMPT,
        "subagent_type": "hookify:conversation-analyzer", "run_in_background": false,
    });
    let report = "Nothing was corrected.";
    client.sandbox.model.set_subagent_replies([Text(report)]);
    client
        .submit_prompt_with_options("/hookify", &[], &[Call("Agent", input)])
        .assert_model_never_receives("CLAUDE_SESSION_ID")
        .assert_model_receives(report, 1);
}

#[test]
fn command_with_a_request_can_check_and_replay_a_draft() {
    let client = Client::with_plugin();
    let draft = "<<'EOF'\n---\nruns: touch\nexamples:\n  fires:\n    - touch x\n---\nDo not.\nEOF";
    let replies = [
        Call("Skill", json!({"skill": "hookify:writing-hookify-rules"})),
        create_bash_call(&format!("hookify check - {draft}")),
        create_bash_call(&format!("hookify replay --rule - {draft}")),
    ];
    for command in ["/hookify", "/hookify:hookify", "/hookify:add"] {
        client
            .submit_prompt_with_options(&format!("{command} stop $(touch)"), &[], &replies)
            .assert_model_receives("<request>stop $(touch)</request>", 0)
            .assert_model_receives("Base directory for this skill", 1)
            .assert_model_receives("1 example: no problems", 2)
            .assert_model_receives("Never fired: draft", 3);
    }
}
