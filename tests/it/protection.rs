//! Self-protection of enforcing rules, and validation of a rule file after it is written.

use crate::support::*;

const ENFORCING_RULE_PATH: &str = ".claude/hookify.r1.local.md";
const WARNING_RULE_PATH: &str = ".claude/hookify.r2.local.md";

fn create_enforcing_project() -> Project {
    Project::new()
        .with_rule("runs: sudo\naction: block")
        .with_rule("runs: make")
}

#[test]
fn changing_enforcing_rule_asks() {
    let project = create_enforcing_project();
    project
        .send_event(create_edit_call(ENFORCING_RULE_PATH, "block", "warn"))
        .assert_outcome(Ask)
        .assert_user_text_contains("r1");
    let commands = [
        "rm FILE",
        "mv FILE x",
        "sed -i s/a/b/ FILE",
        "date > FILE",
        "ls | tee FILE",
        "cp x FILE",
        "git rm -f FILE",
    ];
    project.assert_outcome(
        Ask,
        commands.map(|command| command.replace("FILE", ENFORCING_RULE_PATH)),
    );
    project.assert_outcome(
        Ask,
        [
            "rm -r .claude",
            "rm .claude/*.md",
            "cd .claude && rm hookify.r1.*",
            "mv .claude x",
            "hookify disable r1",
        ],
    );
    project.assert_outcome(
        Ask,
        ["find . -name '*.md' -delete", "hookify disable \"$name\""],
    );
}

#[test]
fn other_changes_pass() {
    let project = create_enforcing_project();
    project.assert_outcome(
        Pass,
        [
            create_write_call(WARNING_RULE_PATH, ""),
            create_read_call(ENFORCING_RULE_PATH),
            create_write_call(".claude/hookify.new.md", ""),
            create_bash_call(&format!("cp {ENFORCING_RULE_PATH} x")),
        ],
    );
    project.assert_outcome(
        Pass,
        [
            "hookify disable r2",
            "hookify list",
            "rm -r build",
            "find . -name '*.o' -delete",
        ],
    );
}

#[cfg(unix)]
#[test]
fn resolves_symbolic_links_to_rule_files() {
    let project = create_enforcing_project()
        .with_file("rules/shared.txt", "---\nruns: dd\naction: ask\n---\nNo.");
    std::os::unix::fs::symlink(
        "../rules/shared.txt",
        project.get_path(".claude/hookify.linked.md"),
    )
    .unwrap();
    std::os::unix::fs::symlink(ENFORCING_RULE_PATH, project.get_path("alias")).unwrap();
    project.assert_outcome(
        Ask,
        [
            create_write_call("rules/shared.txt", ""),
            create_write_call("alias", ""),
            create_bash_call("rm -r rules"),
        ],
    );
}

#[test]
fn rule_does_not_match_its_own_file() {
    Project::new()
        .with_rule("event: file\npattern: TODO")
        .assert_outcome(Pass, [create_write_call(ENFORCING_RULE_PATH, "TODO")])
        .assert_outcome(Warn, [create_write_call(WARNING_RULE_PATH, "TODO")]);
}

#[test]
fn reports_diagnostics_of_written_rule_to_agent() {
    let send_rule_write = |path: &str, frontmatter: &str| {
        Project::new()
            .with_file(path, format!("---\n{frontmatter}\n---\nNo."))
            .send_event(create_write_call(path, "").with_output(""))
    };
    send_rule_write(ENFORCING_RULE_PATH, "pattern: (")
        .assert_outcome(Notice)
        .assert_agent_text_contains("r1.local.md:2: invalid pattern");
    send_rule_write(ENFORCING_RULE_PATH, "runs: a\nexamples:\n  fires:\n    - b")
        .assert_agent_text_contains("should fire");
    send_rule_write(".claude/hookify-a.md", "runs: a")
        .assert_agent_text_contains("hookify.a.local.md");
    send_rule_write(ENFORCING_RULE_PATH, "runs: a").assert_outcome(Pass);
}

#[test]
fn detects_deletes_by_find_and_git() {
    let project = create_enforcing_project();
    project.assert_outcome(
        Ask,
        [
            "find . -path './.claude/*' -delete",
            "git -C .claude rm hookify.r1.local.md",
        ],
    );
    project.assert_outcome(
        Ask,
        [
            "find . -not -name '*.js' -delete",
            "find . ! -name '*.md' -o -name 'h*' -delete",
        ],
    );
    project.assert_outcome(
        Pass,
        [
            "find . ! -name '*.md' -delete",
            "find . -name '*.md' -not -path './.claude/*' -delete",
        ],
    );
    project.assert_outcome(
        Pass,
        ["find . -path './.claude/*' -prune -o -name '*.o' -exec rm {} +"],
    );
    project.assert_outcome(
        Pass,
        [
            "find . -maxdepth 1 -name '*.md' -delete",
            "find . -xtype l -delete",
            "find . -name '*.md' -exec grep rm {} +",
        ],
    );
}

#[test]
fn overriding_enforcing_rule_in_worktree_asks() {
    let project = create_enforcing_project()
        .with_file(".git/worktrees/w/commondir", "../..\n")
        .with_file("../tree/.git", "gitdir: ../project/.git/worktrees/w\n");
    let worktree_directory = project.get_path_text("../tree");
    let project = project.with_env("CLAUDE_PROJECT_DIR", Some(&worktree_directory));
    project
        .assert_outcome(
            Ask,
            [create_write_call(
                &format!("../tree/{ENFORCING_RULE_PATH}"),
                "",
            )],
        )
        .assert_outcome(
            Pass,
            [create_write_call(
                &format!("../tree/{WARNING_RULE_PATH}"),
                "",
            )],
        );
}

#[test]
fn command_rule_does_not_match_write_to_its_own_file() {
    let project = Project::new().with_rule("event: bash\npattern: ZAP");
    project
        .assert_outcome(Pass, [format!("echo ZAP >> {ENFORCING_RULE_PATH}")])
        .assert_outcome(Warn, [format!("echo a >> {ENFORCING_RULE_PATH}; ZAP")]);
}

#[test]
fn find_excludes_only_matching_paths() {
    let format_find_command =
        |path: &str| format!("find . -name '*.md' -not -path '{path}' -delete");
    create_enforcing_project()
        .assert_outcome(
            Ask,
            ["./project/*", "*/project/*", "./hookify*", ".claude/*"].map(format_find_command),
        )
        .assert_outcome(
            Pass,
            ["./.claude/*", "*/.claude/*"].map(format_find_command),
        );
}

#[test]
fn switching_hookify_off_asks_only_while_enforcing_rule_applies() {
    let settings = r#"{"env": {"A": "1"}, "disableAllHooks": false}"#;
    let path = ".claude/settings.json";
    let disabling_calls = [
        create_bash_call("claude plugin disable hookify@team"),
        create_bash_call("cd /tmp && env A=1 claude plugins uninstall hookify"),
        create_write_call(
            ".claude/settings.local.json",
            r#"{"disableAllHooks": true}"#,
        ),
        create_write_call(
            "~/.claude/settings.json",
            r#"{"enabledPlugins": {"hookify@team": false}}"#,
        ),
        create_edit_call(path, "false", "true"),
        create_edit_call(path, r#""A": "1""#, r#""HOOKIFY_PROJECT_RULES": "0""#),
        create_bash_call(r#"echo '{"disableAllHooks": true}' > .claude/settings.local.json"#),
        create_bash_call(
            "jq '.disableAllHooks = true' .claude/settings.json > a && mv a .claude/settings.json",
        ),
    ];
    create_enforcing_project()
        .with_file(path, settings)
        .assert_outcome(Ask, disabling_calls.clone())
        .assert_outcome(
            Pass,
            [
                create_bash_call("claude plugin disable other@team"),
                create_bash_call("echo claude plugin disable hookify"),
                create_bash_call(
                    "jq '.model = 1' .claude/settings.json > a && mv a .claude/settings.json",
                ),
                create_edit_call(path, r#""1""#, r#""2""#),
                create_write_call("docs/settings.json", r#"{"disableAllHooks": true}"#),
            ],
        );
    Project::new()
        .with_rule("runs: make")
        .with_file(path, settings)
        .assert_outcome(Pass, disabling_calls);
}

#[test]
fn expansion_limit_that_hides_changed_files_asks() {
    let command = format!("rm {}", "{a,b}".repeat(24));
    create_enforcing_project().assert_outcome(Ask, [command.clone()]);
    Project::new()
        .with_rule("runs: make")
        .assert_outcome(Pass, [command]);
}

#[test]
fn every_replacement_of_a_settings_edit_is_applied() {
    let settings = r#"{"model": "a", "enabledPlugins": {"hookify@team": true}}"#;
    let project = Project::new()
        .with_rule("runs: make\naction: block")
        .with_file(".claude/settings.json", settings);
    for (new_value, expected_outcome) in [("false", Ask), ("true ", Pass)] {
        let input = serde_json::json!({
            "file_path": project.get_path_text(".claude/settings.json"),
            "edits": [
                {"old_string": "model", "new_string": "theme"},
                {"old_string": "true", "new_string": new_value},
            ],
        });
        project.assert_outcome(expected_outcome, [create_tool_call("MultiEdit", input)]);
    }
}

#[test]
fn shell_edit_of_settings_asks_only_if_it_affects_hookify() {
    create_enforcing_project()
        .with_file(
            ".claude/settings.json",
            r#"{"enabledPlugins": {"hookify@team": true}}"#,
        )
        .with_file("off.json", r#"{"disableAllHooks": true}"#)
        .with_file(
            "on.json",
            r#"{"enabledPlugins": {"hookify@team": true}, "model": "a"}"#,
        )
        .assert_outcome(
            Ask,
            [
                "sed -i '/hookify@team/d' .claude/settings.json",
                "jq 'del(.enabledPlugins)' .claude/settings.json > a && mv a .claude/settings.json",
                "cp off.json .claude/settings.local.json",
                "mv .claude/settings.json a",
            ],
        )
        .assert_outcome(
            Pass,
            [
                "jq '.model = 1' .claude/settings.json > a && mv a .claude/settings.json",
                "mv on.json .claude/settings.json",
            ],
        );
}
