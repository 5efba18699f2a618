//! Claude Code's payloads and responses.

use serde_json::json;

use crate::support::*;

#[test]
fn inline_command_of_a_skill_is_a_bash_call() {
    let project = Project::new().with_rule("event: bash\npattern: .\naction: block");
    let create_call = |command, skill_name| {
        create_bash_call(command)
            .with_field("hook_event_name", "PreSkillShellCommand")
            .with_field("command_name", skill_name)
    };
    project.assert_outcome(
        Block,
        [
            create_call("ls", "demo"),
            create_call("ls", "hookify-plus:a"),
        ],
    );
    project.assert_outcome(Pass, [create_call("hookify list", "hookify:list")]);
}

#[test]
fn mention_of_an_existing_file_is_a_read() {
    let project = Project::new()
        .with_rule("event: read\npaths: '*.pem'\naction: block")
        .with_file("keys/my key.pem", "")
        .with_file("a.pem", "");
    let mentions = [
        "Explain @a.pem.",
        "@\"keys/my key.pem\"",
        "@a.pem#L1-2",
        "/hookify guard @a.pem",
    ];
    project.assert_outcome(Block, mentions.map(create_prompt_event));
    let others = [
        "@missing.pem",
        "me@a.pem",
        "a.pem",
        "<task-notification> @a.pem",
    ];
    project.assert_outcome(Pass, others.map(create_prompt_event));
}

#[test]
fn glob_of_the_grep_tool_is_a_name_filter() {
    let project = Project::new().with_rule("event: read\npaths: .env\naction: block");
    let create_search = |glob| create_tool_call("Grep", json!({"pattern": "KEY", "glob": glob}));
    project.assert_outcome(Block, [create_search(".env")]);
    project.assert_outcome(Pass, [create_search("*.go")]);
}

#[test]
fn blocked_prompt_is_not_echoed() {
    let project = Project::new().with_rule("event: prompt\npattern: token\naction: block");
    let response = project
        .send_event(create_prompt_event("my token"))
        .assert_outcome(Block);
    assert_eq!(
        response.json["hookSpecificOutput"]["suppressOriginalPrompt"],
        true
    );
}

#[test]
fn only_a_built_in_tool_names_a_persisted_output() {
    let project = create_blocking_project("all", "tool_output", "contains", "EADDRINUSE")
        .with_file("~/output.txt", "EADDRINUSE");
    let create_result = |tool_name| {
        let result = json!({"persistedOutputPath": project.get_path("~/output.txt")});
        let call = create_tool_call(tool_name, json!({"command": "serve"}));
        call.with_output("").with_field("tool_response", result)
    };
    project.assert_outcome(Warn, [create_result("Bash")]);
    project.assert_outcome(Pass, [create_result("mcp__a__b")]);
}

#[test]
fn stop_of_an_internal_agent_is_not_evaluated() {
    let project = Project::new().with_rule("event: subagent_stop\npattern: done\naction: block");
    let create_stop = |agent_type| {
        create_stop_event("done")
            .with_field("hook_event_name", "SubagentStop")
            .with_field("agent_id", "a1")
            .with_field("agent_type", agent_type)
    };
    project.assert_outcome(Block, [create_stop("Explore")]);
    project.assert_outcome(Pass, [create_stop("")]);
}

#[test]
fn removal_of_the_plugins_marketplace_asks() {
    let project = Project::new()
        .with_rule("runs: sudo\naction: block")
        .with_file(
            "~/.claude/settings.json",
            r#"{"enabledPlugins": {"hookify@acme": true}}"#,
        );
    project.assert_outcome(
        Ask,
        [
            "claude plugin marketplace remove acme",
            "codex plugin remove hookify@hookify",
            "copilot plugin disable hookify",
        ],
    );
    project.assert_outcome(Pass, ["claude plugin marketplace remove other"]);
}

#[cfg(unix)]
#[test]
fn doctor_ignores_a_settings_file_that_a_sandbox_masks() {
    let project = Project::new().with_rule("runs: sudo");
    std::os::unix::fs::symlink("/dev/null", project.get_path(".claude/settings.json")).unwrap();
    project
        .run_cli(&["doctor"])
        .assert_exit_code(0)
        .assert_omits("cannot be read");
}
