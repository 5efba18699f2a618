//! Each limit, at its value and above it. A valid `block` rule still blocks, or the user is asked
//! and given the cause.

use serde_json::json;

use crate::support::*;

const BLOCKING_RULE: &str = "runs: rm -rf\naction: block";

#[test]
fn limits_rule_file_to_one_mebibyte() {
    let create_with_size = |size: usize| {
        let prefix = "---\nruns: dd\naction: block\n---\n";
        Project::new().with_rule(BLOCKING_RULE).with_file(
            ".claude/hookify.big.md",
            prefix.to_owned() + &"x".repeat(size - prefix.len()),
        )
    };
    create_with_size(1 << 20).assert_outcome(Block, ["dd"]);
    let oversized_project = create_with_size((1 << 20) + 1);
    oversized_project
        .send_event("dd")
        .assert_outcome(Notice)
        .assert_user_text_contains("larger than 1 MiB");
    oversized_project
        .send_event("rm -rf x")
        .assert_outcome(Block);
}

#[test]
fn limits_payload_to_256_mebibytes() {
    let mut project = Project::new().with_rule(BLOCKING_RULE);
    project.max_memory_mib = 700;
    let create_with_size = |size: usize| {
        let prefix = r#"{"tool_name": "Bash", "tool_input": {"command": "rm -rf x"}, "more": ""#;
        format!("{prefix}{}\"}}", "x".repeat(size - prefix.len() - 2))
    };
    project
        .run_cli_with_stdin(&["PreToolUse"], create_with_size(256 << 20))
        .assert_exit_code(0)
        .assert_stdout_contains("deny");
    project
        .run_cli_with_stdin(&["PreToolUse"], create_with_size((256 << 20) + 1))
        .assert_error_contains("larger than 256 MiB");
}

#[test]
fn limits_command_nesting_to_64_levels() {
    let nest_command =
        |depth, command| format!("{}{command}{}", "echo $(".repeat(depth), ")".repeat(depth));
    let project = Project::new().with_rule(BLOCKING_RULE);
    project
        .assert_outcome(Block, [nest_command(64, "rm -rf x")])
        .assert_outcome(Pass, [nest_command(64, "ls")]);
    project
        .send_event(nest_command(65, "ls"))
        .assert_outcome(Ask)
        .assert_user_text_contains("limit of 64 levels");
    project.assert_outcome(
        Ask,
        [
            nest_command(65, "r''m -rf x"),
            nest_command(50_000, "rm -rf x"),
            "$(".repeat(50_000),
        ],
    );
    Project::new()
        .with_rule("event: bash\npattern: rm -rf\naction: block")
        .assert_outcome(Block, [nest_command(50_000, "rm -rf x")]);
}

#[test]
fn analyzes_long_command_to_its_end() {
    let project = Project::new()
        .with_rule(BLOCKING_RULE)
        .with_rule("event: bash\npattern: ^dd if\naction: ask");
    for part in [
        "true && ",
        "echo 'dd if' ; ",
        "true | ",
        "cat <<E\nx\nE\n",
        "x=$(true); ",
    ] {
        project
            .send_event(part.repeat(50_000) + "rm -rf x")
            .assert_outcome(Block);
    }
}

#[test]
#[cfg_attr(wine, ignore = "the unoptimized build exceeds the rule timeout")]
fn limits_wildcard_expansion_to_100_000_entries() {
    let project = Project::new()
        .with_rule("event: read\npaths: .env\naction: block")
        .with_file(".env", "");
    for index in 0..999 {
        project.write_file(&format!("many/{index}"), "");
    }
    let format_command = |count, last_command| "cat many/*.txt; ".repeat(count) + last_command;
    project
        .assert_outcome(
            Block,
            [
                format_command(99, "cat .en?"),
                format_command(101, "cat .env"),
            ],
        )
        .assert_outcome(Pass, [format_command(100, "ls")]);
    project
        .send_event(format_command(100, "cat .en?"))
        .assert_outcome(Ask)
        .assert_user_text_contains("limit of 100000");
}

#[test]
#[cfg_attr(wine, ignore = "the unoptimized build exceeds the rule timeout")]
fn evaluates_command_condition_once_for_all_files() {
    let project = Project::new().with_rule(&format!(
        "action: block\n{}",
        format_condition("conditions", "command", "runs", "cat -v")
    ));
    project
        .send_event("cat a; ".repeat(20_000))
        .assert_outcome(Pass);
}

#[test]
fn timed_out_rule_asks_and_other_rules_apply() {
    let format_slow_rule = |action| format!("event: bash\npattern: ^(a+)+\\1b$\naction: {action}");
    let (short_command, long_command) = ("a".repeat(10) + "cb", "a".repeat(60) + "cb");
    let project = Project::new()
        .with_rule(&format_slow_rule("block"))
        .with_rule(BLOCKING_RULE);
    project.send_event(short_command).assert_outcome(Pass);
    project
        .send_event(long_command.as_str())
        .assert_outcome(Ask)
        .assert_user_text_contains("r1")
        .assert_user_text_contains("rule timeout");
    project
        .send_event(format!("{long_command}; rm -rf x"))
        .assert_outcome(Block);
    Project::new()
        .with_rule(&format_slow_rule("warn"))
        .send_event(long_command)
        .assert_outcome(Notice)
        .assert_agent_text_contains("rule timeout");
}

#[test]
fn slow_rules_end_at_event_timeout_and_other_rules_apply() {
    let slow_rule = "event: bash\npattern: ^(a+)+\\1b$\naction: block";
    let mut project = Project::new();
    for _ in 0..150 {
        project = project.with_rule(slow_rule);
    }
    project.write_file(
        ".claude/hookify.z.md",
        "---\nruns: rm -rf\naction: block\n---\nLast.",
    );
    project.max_memory_mib = 1024;
    // At 500 ms each, the rules would exceed the 60 s limit on a test's child process.
    project
        .send_event(format!("{}cb; rm -rf x", "a".repeat(60)))
        .assert_outcome(Block)
        .assert_agent_text_contains("Last.");
}

#[test]
#[cfg_attr(wine, ignore = "the unoptimized build exceeds the rule timeout")]
fn lookaround_finds_match_at_end_of_ten_megabytes() {
    let project =
        Project::new().with_rule("event: file\npattern: (?<!safe_)eval\\((?!\\))\naction: block");
    let text = "let größe = safe_eval(input) + eval();\n".repeat(250_000);
    let outcome = project
        .send_event(create_write_call("a.js", &(text + "eval(x)")))
        .outcome;
    assert!([Block, Ask].contains(&outcome), "{outcome:?}");
    project
        .send_event(create_write_call(
            "a.js",
            &("let größe = evaluate(input);\n".repeat(350_000) + "eval(x)"),
        ))
        .assert_outcome(Block);
}

#[test]
fn reads_large_transcript_in_constant_memory() {
    let mut project = create_blocking_project("stop", "transcript", "contains", "the needle");
    let rows = format!(
        "{}\n",
        project.create_transcript_row(
            "assistant",
            json!([{"type": "text", "text": "hay ".repeat(250)}])
        )
    )
    .repeat(1000);
    for _ in 0..50 {
        project.append_text(&project.get_transcript_path(), &rows);
    }
    project.append_transcript_row(project.create_transcript_row("user", json!("the needle")));
    project.max_memory_mib = 16;
    project
        .send_event(create_stop_event("Done."))
        .assert_outcome(Block);
    project
        .run_cli(&["replay"])
        .assert_exit_code(0)
        .assert_stdout_contains("1 conversation");
}

#[test]
fn evaluates_payload_with_surrogates_deep_nesting_or_invalid_utf8() {
    let project = Project::new().with_rule(BLOCKING_RULE);
    let nested_arrays = "[".repeat(100_000) + &"]".repeat(100_000);
    for (command, extra_value) in [
        (r"rm -rf \ud83d x", "1"),
        (r"\u0072m -rf \u0000", r#""\udc00""#),
        ("rm -rf x", &nested_arrays),
    ] {
        let payload = format!(
            r#"{{"more": {extra_value}, "tool_name": "Bash", "tool_input": {{"command": "{command}"}}}}"#
        );
        project
            .run_cli_with_stdin(&["PreToolUse"], payload)
            .assert_exit_code(0)
            .assert_stdout_contains("deny");
    }
    let invalid_utf8_payload = [
        &br#"{"tool_name": "Bash", "tool_input": {"command": "rm -rf "#[..],
        b"\xff\"}}",
    ]
    .concat();
    project
        .run_cli_with_stdin(&["PreToolUse"], invalid_utf8_payload)
        .assert_exit_code(0)
        .assert_stdout_contains("deny");
}
