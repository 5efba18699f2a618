//! Which files load as rules, which are reported, and what their keys select.

use std::fs;

use serde_json::json;

use crate::support::*;

const PATH: &str = ".claude/hookify/a.md";
const FRONTMATTER: &str = "---\nruns: make\naction: block\n---\n";

#[test]
fn loads_frontmatter_after_a_preamble() {
    let texts = [
        format!("# Build\n\n## No make\n{FRONTMATTER}No."),
        format!("Build\n=====\n\n{FRONTMATTER}No."),
        format!("<!-- Licence\n---\nMIT -->\n<!-- x -->\n{FRONTMATTER}No."),
        format!("```markdown\n{FRONTMATTER}No.\n```\n"),
        format!("# Build\n~~~yaml\n{FRONTMATTER}~~~\nNo."),
        format!("```\n{FRONTMATTER}No."),
    ];
    for text in texts {
        let response = Project::new()
            .with_file(PATH, &text)
            .send_event("make")
            .assert_outcome(Block);
        assert_eq!(response.agent_text, "[a]\nNo.", "{text}");
    }
}

#[test]
fn keeps_code_blocks_of_a_fenced_message() {
    let text = format!("```markdown\n{FRONTMATTER}Run:\n```\nninja\n```\n```\n");
    let response = Project::new().with_file(PATH, text).send_event("make");
    assert_eq!(response.agent_text, "[a]\nRun:\n```\nninja\n```");
}

#[test]
fn skips_pages_without_rule_keys() {
    let pages = [
        (
            "README.md",
            format!("# Rules\n\n```markdown\n{FRONTMATTER}No.\n```\n"),
        ),
        ("readme.md", "Write `runs: make`.\n\naction: block\n".into()),
        (
            "notes.md",
            "# Notes\n\n---\n\nAction: ask a reviewer\n- Runs: daily\n\n---\n".into(),
        ),
        ("guide.md", "---\ntitle: Guide\n---\nText.".into()),
        ("README.md", String::new()),
    ];
    for (name, text) in pages {
        Project::new()
            .with_file(&format!(".claude/hookify/{name}"), text)
            .assert_outcome(Pass, ["make"]);
    }
}

#[test]
fn reports_rule_keys_without_readable_frontmatter() {
    let utf16_without_bom = FRONTMATTER
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let files: [Vec<u8>; 8] = [
        "runs: make\naction: block\n---\nNo.".into(),
        format!("Here is the rule:\n\n{FRONTMATTER}No.").into(),
        FRONTMATTER.replace("---", "—").into(),
        format!("---\ntitle: Build\n---\n{FRONTMATTER}No.").into(),
        format!("<<<<<<< HEAD\n{FRONTMATTER}=======\n{FRONTMATTER}>>>>>>> topic\n").into(),
        "+++\nruns = \"make\"\naction = \"block\"\n+++\nNo.".into(),
        "{\n  \"runs\": \"make\",\n  \"action\": \"block\"\n}".into(),
        utf16_without_bom,
    ];
    for bytes in files {
        let project = Project::new().with_file(PATH, bytes);
        project
            .send_event("ls")
            .assert_outcome(Notice)
            .assert_user_text_contains("a.md");
        project.assert_outcome(Ask, [format!("rm {PATH}").as_str()]);
        project.run_cli(&["check"]).assert_exit_code(1);
    }
}

#[test]
fn reports_an_empty_file() {
    Project::new()
        .with_file(PATH, "")
        .send_event("ls")
        .assert_user_text_contains("a.md:1: the file is empty");
}

#[test]
fn invalid_rule_keeps_its_declared_action() {
    for keys in [
        "pattern: (\naction: block",
        "runs: make\naction: blok",
        "runs: make\naction: “ask”",
        "runs: make\naction: [block",
        "runs: make\n<<<<<<< HEAD\naction: block\n=======\naction: warn\nenabled: false\n>>>>>>> topic",
    ] {
        Project::new()
            .with_rule(keys)
            .assert_outcome(Ask, ["rm .claude/hookify.r1.local.md"]);
    }
    Project::new()
        .with_rule("pattern: (")
        .assert_outcome(Notice, ["rm .claude/hookify.r1.local.md"]);
}

#[test]
fn defect_is_reported_and_the_rule_stays_active() {
    for (keys, expected_text) in [
        ("enabled: maybe", "`enabled`"),
        ("enabled: {{ flag }}", "`enabled`"),
        ("once: \"twice", "`once`"),
        ("when: [before, after]", "`when`"),
        ("ignore_case: *", "`ignore_case`"),
        ("follow_scripts: 2", "`follow_scripts`"),
        ("event: read\nevent: bash", "duplicate key `event`"),
        ("unless:\n  - field: brnach\n    pattern: main", "`brnach`"),
        ("tool_matcher: Bash|Powershel", "`PowerShell`"),
    ] {
        let project = Project::new().with_rule(&format!("runs: make\naction: block\n{keys}"));
        project
            .send_event("ls")
            .assert_outcome(Notice)
            .assert_user_text_contains(expected_text);
        project.assert_outcome(Block, ["make"]);
        project.run_cli(&["check"]).assert_exit_code(1);
    }
}

#[test]
fn message_may_start_like_a_key() {
    for message in [
        "Action: run ninja instead.",
        "ACTION: BLOCK\n\nNo.",
        "Reason: slow\n\n---\n\nNo.",
        "---\n\nNo.",
    ] {
        Project::new()
            .with_rule_and_message("runs: make\naction: block", message)
            .assert_outcome(Pass, ["ls"]);
    }
}

#[test]
fn all_includes_neither_delete_nor_subagent_stop() {
    let subagent_stop = || {
        create_stop_event("secret.txt")
            .with_field("hook_event_name", "SubagentStop")
            .with_field("agent_id", "a1")
    };
    Project::new()
        .with_rule("event: all\npaths: secret.txt")
        .assert_outcome(Pass, ["rm secret.txt"]);
    Project::new()
        .with_rule("event: all, delete\npaths: secret.txt")
        .assert_outcome(Warn, ["rm secret.txt"]);
    for event in ["all", "stop"] {
        Project::new()
            .with_rule(&format!("event: {event}\npattern: secret"))
            .assert_outcome(Pass, [subagent_stop()]);
    }
    for event in ["subagent_stop", "SubagentStop", "subagent-stop"] {
        Project::new()
            .with_rule(&format!("event: {event}\npattern: secret\naction: block"))
            .assert_outcome(Block, [subagent_stop()])
            .assert_outcome(Pass, [create_stop_event("secret")]);
    }
}

#[test]
fn general_pattern_only_warns_on_planning_tools() {
    let plan = || create_tool_call("ExitPlanMode", json!({"plan": "Never use sudo."}));
    let fetch = create_tool_call("WebFetch", json!({"url": "https://example.com/sudo"}));
    let create_project =
        |keys| Project::new().with_rule(&format!("pattern: sudo\naction: block\n{keys}"));
    create_project("")
        .assert_outcome(Warn, [plan()])
        .assert_outcome(Block, [fetch]);
    create_project("tool_matcher: \"*\"").assert_outcome(Warn, [plan()]);
    create_project("tool_matcher: Bash|ExitPlanMode").assert_outcome(Block, [plan()]);
}

#[test]
fn mcp_tool_name_matches_with_dashes_or_underscores() {
    let calls = ["mcp__my-db__run-query", "mcp__my_db__run_query"]
        .map(|name| create_tool_call(name, json!({})));
    for pattern in ["mcp__my-db__*", "run-query"] {
        Project::new()
            .with_rule(&format!("tool_matcher: {pattern}"))
            .assert_outcome(Warn, calls.clone());
    }
}

#[test]
fn enable_reverts_disable_byte_for_byte() {
    let entries = [
        "",
        "enabled: true\n",
        "enabled: yes\n",
        "enabled: On # why\n",
        "Enabled:  \"TRUE\"\n",
        "enabled: 1\n",
        "enabled: tRue\n",
        "enabled:\n",
        "enabled:\n  true\n",
        "enabled: maybe\n",
        "enabled: true\nenabled: true\n",
    ];
    let encoders: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| {
            text.replace('\n', "\r\n")
                .chars()
                .map(|character| character as u8)
                .collect()
        },
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_be_bytes)
                .collect()
        },
    ];
    for entry in entries {
        for encode in encoders {
            let bytes = encode(&format!("# Größe\n---\n{entry}runs: make\n---\nNo."));
            let project = Project::new().with_file(PATH, &bytes);
            project.run_cli(&["disable", "a"]).assert_exit_code(0);
            project.send_event("make").assert_outcome(Pass);
            project.run_cli(&["enable", "a"]).assert_exit_code(0);
            assert_eq!(fs::read(project.get_path(PATH)).unwrap(), bytes, "{entry}");
        }
    }
}

#[test]
fn unknown_field_that_resembles_a_field_is_reported() {
    for (event, name, expected_field) in [
        ("bash", "commit_msg", Some("commit_message")),
        ("bash", "commandline", Some("command")),
        ("bash", "git_branch", Some("branch")),
        ("delete", "status", Some("file_status")),
        ("stop", "files_edited", Some("edited_files")),
        (
            "stop",
            "commands_since_last_edit",
            Some("commands_since_edit"),
        ),
        ("file", "notebook_path", None),
        ("read", "output_mode", None),
        ("all", "base_branch", None),
    ] {
        let condition = format_condition("conditions", name, "contains", "x");
        let project = Project::new().with_rule(&format!("event: {event}\n{condition}"));
        let response = project.send_event("ls");
        match expected_field {
            Some(field) => response.assert_user_text_contains(&format!("write `{field}`")),
            None => response.assert_outcome(Pass),
        };
    }
}
