//! The diagnostics that `check` reports. Each code has a fixture of its name, and a snapshot.

mod examples;
mod migration;

use std::fmt::Write;
use std::fs;

use hookify::rule::DiagnosticCode;
use serde_json::Value;

use crate::support::*;

/// The codes that depend on a file's location and not on its content.
const LOCATION_CODES: [DiagnosticCode; 4] = [
    DiagnosticCode::UnreadableFile,
    DiagnosticCode::DanglingDirectoryLink,
    DiagnosticCode::RuleInSubdirectory,
    DiagnosticCode::UnloadedFile,
];

/// Returns the `problems` of `check --json` on every rule of `project`.
fn list_problems(project: &Project) -> Vec<Value> {
    let report = project.run_cli(&["check", "--json"]).parse_json();
    report["problems"].as_array().unwrap().clone()
}

fn list_codes(frontmatter: &str, message: &str) -> Vec<String> {
    let problems = list_problems(&Project::new().with_rule_and_message(frontmatter, message));
    problems
        .iter()
        .map(|problem| problem["code"].as_str().unwrap().into())
        .collect()
}

#[test]
fn each_code_has_a_fixture_and_a_snapshot() {
    for code in DiagnosticCode::ALL
        .iter()
        .filter(|code| !LOCATION_CODES.contains(code))
    {
        let name = code.get_name();
        let fixture = fs::read(format!("{REPOSITORY}/tests/it/lints/fixtures/{name}.md")).unwrap();
        let problems = list_problems(&Project::new().with_file(".claude/hookify/rule.md", fixture));
        assert!(!problems.is_empty(), "{name}");
        let mut report = String::new();
        for problem in problems {
            assert_eq!(problem["code"], name, "{problem}");
            let [severity, cause, fix] =
                ["severity", "cause", "fix"].map(|key| problem[key].as_str().unwrap());
            writeln!(
                report,
                "{}: {severity}: {cause}\n  fix: {fix}",
                problem["line"]
            )
            .unwrap();
        }
        insta::assert_snapshot!(name, report);
    }
}

#[test]
fn accepts_patterns_that_only_resemble_mistakes() {
    let rules = [
        "event: bash\npattern: git\\s+branch\\s+-[dD]".into(),
        "event: bash\npattern: git\\s+branch\\s+-D\nignore_case: false".into(),
        "event: bash\npattern: git\\s+push[^;&|]*-f".into(),
        "event: bash\npattern: git\\s+push.*--force".into(),
        "event: bash\npattern: git stash.*git switch main".into(),
        "event: bash\npattern: curl.*\\|\\s*sh".into(),
        "event: bash\npattern: git\\s+commit.*--no-verify".into(),
        "event: bash\npattern: git\\s+commit[\\s\\S]*Signed-off-by".into(),
        "event: bash\npattern: git commit.*&&.*git push".into(),
        "event: file\npattern: “|”".into(),
        "event: file\npattern: \"“quoted”\"".into(),
        "event: file\npattern: \\s—\\s".into(),
        "event: file\npattern: \u{fffd}".into(),
        "event: subagent_stop\npattern: .*\naction: block".into(),
        "runs: make\nowner: \"@acme/build\"\nurl: https://example.com/rules#make".into(),
        "tool_matcher: send_message|hash|bash|mcp__a__raed".into(),
        format!(
            "tool_matcher: mcp__cms__*\n{}",
            format_condition("conditions", "contents", "contains", "a")
        ),
        format!(
            "tool_matcher: mcp__maps__*\n{}",
            format_condition("conditions", "location", "equals", "Oslo")
        ),
        format!(
            "event: read\n{}",
            format_condition("conditions", "path", "contains", "vendor")
        ),
    ];
    for frontmatter in rules {
        assert_eq!(list_codes(&frontmatter, MESSAGE), [""; 0], "{frontmatter}");
    }
}

#[test]
fn distinguishes_recommended_commands_from_forbidden_ones() {
    let frontmatter = "event: bash\naction: block\npattern: pip install";
    for message in [
        "Use `uv pip install`.",
        "```\nuv add NAME\n\n# Or use the pip interface\nuv pip install NAME\n```",
        "pip is slow here, so avoid it. Instead, run `uv pip install NAME`.",
        "**Use instead:**\n\n```bash\nuv pip install NAME\n```",
    ] {
        assert_eq!(
            list_codes(frontmatter, message),
            ["blocks-recommended-command"],
            "{message}"
        );
    }
    for message in [
        "Do not use `pip install`. Use `uv add`.",
        "Use `uv add` instead of `pip install`.",
        "`pip install` is blocked.",
        "```\n# Do not use this\npip install NAME\n```",
        "Ask the user to run `pip install`.",
        "Run `pip install` yourself, in a terminal.",
    ] {
        assert_eq!(list_codes(frontmatter, message), [""; 0], "{message}");
    }
}

#[test]
fn reports_blocking_every_call() {
    assert_eq!(
        list_codes("event: bash\npattern: .*\naction: block", MESSAGE),
        ["matches-everything"]
    );
}

#[test]
fn never_advises_warn_for_a_rule_about_secrets() {
    let project = Project::new().with_rule("event: prompt\npattern: password|token\naction: block");
    let problems = list_problems(&project);
    assert_eq!(problems[0]["code"], "blocks-ordinary-prompts");
    assert!(!problems[0]["fix"].as_str().unwrap().contains("warn"));
}

#[test]
fn disabled_rule_fails_only_on_examples() {
    for frontmatter in ["pattern: (", "runs: make\nonce: maybe"] {
        let project = Project::new().with_rule(&format!("enabled: false\n{frontmatter}"));
        project
            .run_cli(&["check"])
            .assert_exit_code(0)
            .assert_stdout_contains("1 warning");
    }
    let project = Project::new().with_rule("enabled: false\nruns: make\nexamples:\n  fires: [ls]");
    project.run_cli(&["check"]).assert_exit_code(1);
}

#[test]
fn reports_rule_whose_name_does_not_load() {
    for path in [
        ".claude/no-sudo.local.md",
        ".claude/hookify/no-sudo.txt",
        ".claude/rules/no-sudo.md",
        "hookify.no-sudo.local.md",
    ] {
        let problems = list_problems(
            &Project::new().with_file(path, "---\nevent: bash\npattern: sudo\n---\nNo."),
        );
        assert_eq!(problems.len(), 1, "{path}");
        assert_eq!(problems[0]["code"], "unloaded-file");
        assert_eq!(
            problems[0]["fix"],
            "move it to .claude/hookify.no-sudo.local.md"
        );
    }
    let project = Project::new()
        .with_file(
            ".claude/rules/style.md",
            "---\npaths: src/**\n---\nUse tabs.",
        )
        .with_file(
            ".claude/hookify.old.local.md.bak",
            "---\nruns: sudo\n---\nNo.",
        );
    assert_eq!(list_problems(&project), [Value::Null; 0]);
}

#[test]
fn named_file_in_a_subdirectory_fails_the_check() {
    let path = ".claude/hookify/git/push.md";
    let project = Project::new().with_file(path, "---\nruns: git push\n---\nNo.");
    for arguments in [&["check", "--json"][..], &["check", "--json", path]] {
        let report = project.run_cli(arguments).assert_exit_code(1).parse_json();
        assert_eq!(report["problems"].as_array().unwrap().len(), 1);
        assert_eq!(report["problems"][0]["code"], "rule-in-subdirectory");
    }
}

#[test]
fn hook_lints_a_rule_file_that_was_just_written() {
    for (path, frontmatter, expected_text) in [
        (
            ".claude/hookify/push.md",
            "event: bash\npattern: git branch -D",
            "git branch -d",
        ),
        (
            ".claude/hookify/PUSH.MD",
            "runs: make\nexamples:\n  fires: [ninja]",
            "`ninja` should fire",
        ),
        (".claude/hookify-push.md", "runs: git push", "move it to"),
    ] {
        let text = format!("---\n{frontmatter}\n---\nNo.");
        Project::new()
            .with_file(path, &text)
            .send_event(create_write_call(path, &text).with_output(""))
            .assert_agent_text_contains(expected_text);
    }
}
