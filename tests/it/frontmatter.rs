//! The encodings and syntax variants of rule files.

use crate::support::*;

const RULE: &str =
    "---\nevent: bash\npattern: café\\s+x\naction: block\n---\nLine one.\nLine two.\n";

#[test]
fn accepts_each_encoding_and_line_ending() {
    let encode_utf16 = |encode_unit: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{RULE}")
            .encode_utf16()
            .flat_map(encode_unit)
            .collect()
    };
    let encoded_files: [Vec<u8>; 8] = [
        RULE.replace('\n', "\r\n").into(),
        RULE.replace('\n', "\r").into(),
        format!("\u{feff}{RULE}").into(),
        format!("\n\n{RULE}").into(),
        RULE.replace('\n', " \t\n").into(),
        RULE.replace(": ", ":\u{a0}").into(),
        encode_utf16(u16::to_le_bytes),
        encode_utf16(u16::to_be_bytes),
    ];
    for bytes in encoded_files {
        let response = Project::new()
            .with_file(".claude/hookify.a.md", bytes)
            .send_event("café x")
            .assert_outcome(Block);
        assert_eq!(response.agent_text, "[a]\nLine one.\nLine two.");
    }
}

#[test]
fn pattern_is_literal_text_to_end_of_line() {
    let patterns = [
        ("[Rr]m -rf", "rm -rf x"),
        ("chmod 777", "chmod 777 x"),
        ("777", "chmod 777 x"),
        ("true", "true"),
        ("a: b", "echo a: b"),
        ("x #y", "x #y"),
        ("a---b", "a---b"),
        ("{a}", "echo {a}"),
        (r#""rm\\s+-rf""#, "rm  -rf x"),
        (r#""rm\s+-rf""#, "rm  -rf x"),
        (r#""say \"hi\"""#, "say \"hi\""),
        ("'it''s'", "it's"),
        ("\"sudo\"  # why", "sudo ls"),
        (">-\n  git\n  push", "git push"),
        ("|\n  git push", "git push"),
    ];
    for (pattern, command) in patterns {
        Project::new()
            .with_rule(&format!("event: bash\npattern: {pattern}"))
            .assert_outcome(Warn, [command])
            .assert_outcome(Pass, ["ls"]);
    }
}

#[test]
fn other_keys_are_case_insensitive_yaml() {
    let variants = [
        "Action: BLOCK  # why",
        "action: \"block\"",
        "action: deny\nenabled: yes",
        "action:\n  block",
        "  action: block",
    ];
    for variant in variants {
        Project::new()
            .with_rule(&format!("event: [bash, read]\npattern: sudo\n{variant}"))
            .assert_outcome(Block, ["sudo ls"]);
    }
    for false_value in ["false", "no", "False # for now", "'false'", "off"] {
        Project::new()
            .with_rule(&format!("enabled: {false_value}\npattern: ("))
            .assert_outcome(Pass, ["("]);
    }
}

#[test]
fn accepts_each_condition_layout() {
    let variants = [
        "\n- field: command\n  operator: contains\n  pattern: a, b",
        "\n  - field: command, operator: contains, pattern: a, b",
        "\n  - {field: command, operator: contains, value: 'a, b'}",
        "\n  - pattern: a{1,2}, b\n    field: command  # which",
        "\n  -\n    field: command\n\n    # why\n    pattern: \"a, b\"",
        "\n\t- field: command\n\t  pattern: a, b",
        " [{field: command, pattern: 'a, b'}]",
    ];
    for variant in variants {
        Project::new()
            .with_rule(&format!("conditions:{variant}\naction: block"))
            .assert_outcome(Block, ["x a, b"])
            .assert_outcome(Pass, ["x a"]);
    }
}

#[test]
fn accepts_block_flow_and_comma_separated_lists() {
    for list in [
        "\n  - '*.a'\n  - *.{b,c}",
        "\n- *.a\n- *.{b,c}",
        " [*.a, \"*.{b,c}\"]",
        " *.a, *.{b,c}",
        " '*.a', '*.{b,c}'",
        " |\n  *.a\n  *.{b,c}",
    ] {
        let project = Project::new().with_rule(&format!("paths:{list}"));
        project
            .assert_outcome(
                Warn,
                ["x.a", "d/x.c"].map(|path| create_write_call(path, "")),
            )
            .assert_outcome(Pass, [create_write_call("x.d", "")]);
    }
}

#[test]
fn reports_each_error_with_line_and_help() {
    let invalid_rules = [
        (
            "pattern: x\nevent: bahs",
            ":3: invalid value `bahs`",
            "write `bash`",
        ),
        (
            "pattern: x\naction: approve",
            ":3: invalid value `approve`",
            "warn, ask, block",
        ),
        (
            "event: bash\npattern: \"\"",
            ":3: the pattern is empty",
            ".*",
        ),
        (
            "event: bash",
            ":1: the rule has nothing to match on",
            "`pattern",
        ),
        (
            "tool_matcher: Bash\npatern: x\naction: block",
            ":3:",
            "write `pattern`",
        ),
        (
            "conditions:\n  - pattern: x",
            ":3: this condition has no `field`",
            "field: command",
        ),
        (
            "conditions:\n  - field: command",
            ":3: this condition has no `pattern`",
            "pattern:",
        ),
        (
            "conditions:\n  - field: command\n    operator: contain\n    pattern: x",
            ":4: invalid value `contain`",
            "`contains`",
        ),
        ("conditions:\n  - sudo", ":3: invalid YAML", "field:"),
        ("pattern: x\nevent: [bash", ":3: invalid YAML", "brackets"),
        (
            "tool_matcher: Bash\nconditions:\n  # none yet",
            ":1: the rule has nothing to match on",
            "`pattern",
        ),
        (
            "tool_matcher: Bash(git push:*)",
            ":2: `Bash(git push:*)` is a permission rule",
            "`runs`",
        ),
        ("runs: A=1 npm start", ":2: invalid pattern", "assignment"),
        (
            "runs: psql \"DROP TABLE\" -c",
            ":2: invalid pattern",
            "`pattern`",
        ),
        ("runs: ^git\\s+push", ":2: invalid pattern", "`pattern`"),
    ];
    for (frontmatter, expected_message, expected_help) in invalid_rules {
        Project::new()
            .with_rule(frontmatter)
            .send_event("x")
            .assert_outcome(Notice)
            .assert_agent_text_contains(expected_message)
            .assert_user_text_contains(expected_help)
            .assert_user_text_contains("left out");
    }
}

#[test]
fn reports_misspelled_key_and_keeps_rule_active() {
    Project::new()
        .with_rule("runs: x\nacton: block")
        .send_event("x")
        .assert_outcome(Warn)
        .assert_agent_text_contains("write `action`");
    Project::new()
        .with_rule("runs: x\nauthor: me\nexamples: [")
        .send_event("x")
        .assert_outcome(Warn)
        .assert_omits("[hookify]");
}
