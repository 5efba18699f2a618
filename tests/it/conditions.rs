//! Operators, fields and event kinds.

use serde_json::json;

use crate::support::*;

#[test]
fn evaluates_each_operator() {
    let operators = [
        ("regex_match", r"b\w+", "A BIG c", "a b c"),
        ("not_regex_match", "b+", "a c", "a B"),
        ("contains", "b.c", "a b.c", "a bxc B.C"),
        ("not_contains", "b", "a B", "a b"),
        ("equals", "a b", "a b", "a b c"),
        ("not_equals", "a b", "a b c", "a b"),
        ("starts_with", "a b", "a b c", "c a b"),
        ("ends_with", "b c", "a b c", "b c a"),
    ];
    for (operator, pattern, matching_text, other_text) in operators {
        create_blocking_project("prompt", "user_prompt", operator, pattern)
            .assert_outcome(Block, [create_prompt_event(matching_text)])
            .assert_outcome(Pass, [create_prompt_event(other_text)]);
    }
}

#[test]
fn regexes_have_python_semantics() {
    let regexes = [
        (r"push(?!.*--dry)", "push -f", "push --dry-run"),
        (r"(?<!uv )pip", "pip", "uv pip"),
        (r"(\w+) \1\b", "so so", "so soon"),
        (r"end$", "end\n", "end\n\n"),
        (r"end\Z", "end", "end\n"),
        (r"\<a\>", "<a>", "a"),
        (r"a{b", "a{b", "ab"),
        (r"[[]x", "[x", "x"),
        (r"a[;&&|]b", "a&b", "a b"),
        (r"a[[:space:]]b", "a b", "a:b"),
        (r"(?-i:A)(?i)b", "AB", "ab"),
        (r"\bstraße\b", "STRAßE", "straßen"),
        (r"^\w+$", "名前", "名 前"),
        (r"kiss", "\u{212a}ıſs", "kis"),
    ];
    for (regex, matching_text, other_text) in regexes {
        create_blocking_project("prompt", "prompt", "regex", regex)
            .assert_outcome(Block, [create_prompt_event(matching_text)])
            .assert_outcome(Pass, [create_prompt_event(other_text)]);
    }
}

#[test]
fn ignore_case_applies_to_rule_or_condition() {
    Project::new()
        .with_rule("pattern: TODO\nignore_case: false")
        .assert_outcome(Warn, ["TODO"])
        .assert_outcome(Pass, ["todo"]);
    let condition =
        format_condition("conditions", "command", "contains", "a.b") + "    ignore_case: true";
    Project::new()
        .with_rule(&condition)
        .assert_outcome(Warn, ["A.B"])
        .assert_outcome(Pass, ["AxB"]);
}

#[test]
fn combines_any_and_unless_with_conditions() {
    let any =
        format_condition("any", "command", "runs", "a") + "  - field: command\n    pattern: ^b\n";
    let project = Project::new()
        .with_rule(&(any + &format_condition("unless", "command", "contains", "--dry")));
    project
        .assert_outcome(Warn, ["a", "b"])
        .assert_outcome(Pass, ["c", "a --dry"]);
}

#[test]
fn missing_field_is_false_even_when_negated() {
    create_blocking_project("all", "file_path", "not_contains", "src")
        .assert_outcome(Block, [create_read_call("a")])
        .assert_outcome(Pass, [create_bash_call("ls"), create_prompt_event("a")]);
}

#[test]
fn event_all_matches_main_text_and_blocks_only_tool_calls() {
    let project = Project::new().with_rule("pattern: prod\naction: block");
    project.assert_outcome(
        Block,
        [
            create_bash_call("x prod"),
            create_write_call("a", "prod"),
            create_read_call("prod/a"),
            create_tool_call("mcp__a__b", json!({"a": ["prod"]})),
        ],
    );
    project
        .assert_outcome(
            Warn,
            [create_prompt_event("prod"), create_stop_event("prod")],
        )
        .assert_outcome(Pass, [create_tool_call("mcp__a__b", json!({"prod": 1}))]);
}

#[test]
fn tool_matcher_alone_matches_every_call_of_tool() {
    let project =
        Project::new().with_rule("tool_matcher: WebFetch|mcp__github__*|drop_table\naction: block");
    let create_call = |name| create_tool_call(name, json!({}));
    project.assert_outcome(
        Block,
        ["WebFetch", "mcp__github__merge", "mcp__db__drop_table"].map(create_call),
    );
    project.assert_outcome(
        Pass,
        [
            create_call("WebSearch"),
            create_call("mcp__gitlab__merge"),
            create_prompt_event("WebFetch"),
        ],
    );
    Project::new()
        .with_rule("tool_matcher: \"WebFetch\"|\"WebSearch\"")
        .assert_outcome(Warn, ["WebFetch", "WebSearch"].map(create_call));
}

#[test]
fn any_tool_input_key_is_a_field() {
    let create_call = |input| create_tool_call("mcp__cloud__deploy", input);
    let project = create_blocking_project("all", "target.env", "equals", "prod");
    project
        .assert_outcome(Block, [create_call(json!({"target": {"env": "prod"}}))])
        .assert_outcome(Pass, [create_call(json!({"env": "prod"}))]);
    create_blocking_project("all", "force", "equals", "true")
        .assert_outcome(Block, [create_call(json!({"force": true}))]);
    create_blocking_project("all", "tool_name", "ends_with", "deploy")
        .assert_outcome(Block, [create_call(json!({}))])
        .assert_outcome(Pass, ["deploy"]);
}

#[test]
fn branch_is_that_of_working_directory_or_absent() {
    let project = create_blocking_project("bash", "branch", "not_equals", "main")
        .with_file("module/.git", "gitdir: ../.git/modules/m\n")
        .with_file(".git/modules/m/HEAD", "ref: refs/heads/fix/a\n");
    project.assert_outcome(Pass, ["ls"]).assert_outcome(
        Block,
        [create_bash_call("ls").with_field("cwd", project.get_path_text("module"))],
    );
    project.write_file(".git/HEAD", "3f786850e387550fdab836ed7e6dc881de23001b\n");
    project.assert_outcome(Pass, ["ls"]);
}

#[test]
fn tool_input_does_not_shadow_agent_type() {
    let condition = format_condition("conditions", "agent_type", "equals", "main")
        + "  - field: tool_input.agent_type\n    pattern: coder";
    Project::new()
        .with_rule(&format!("tool_matcher: mcp__*\n{condition}"))
        .assert_outcome(
            Warn,
            [create_tool_call(
                "mcp__team__spawn",
                json!({"agent_type": "coder"}),
            )],
        );
}

#[test]
fn misspelt_tool_name_in_a_condition_is_reported() {
    create_blocking_project("file", "tool_name", "equals", "Wirte")
        .send_event("ls")
        .assert_user_text_contains("unknown tool `Wirte`");
}
