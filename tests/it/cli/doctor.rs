//! The `doctor` subcommand.

use crate::support::*;

const USER_SETTINGS_PATH: &str = "~/.claude/settings.json";

fn create_installed_project() -> Project {
    Project::new().with_rule("runs: make").with_file(
        USER_SETTINGS_PATH,
        r#"{"enabledPlugins": {"hookify@hookify": true, "steerhook@a": false}}"#,
    )
}

#[test]
fn describes_valid_installation() {
    let output = create_installed_project()
        .run_cli(&["doctor"])
        .assert_exit_code(0)
        .assert_stdout_contains(env!("CARGO_PKG_VERSION"))
        .assert_stdout_contains("project/.claude: 1 rule");
    output
        .assert_stdout_contains("ok    cache")
        .assert_stdout_contains("enables hookify@hookify")
        .assert_stdout_contains("No problems");
}

#[test]
fn reports_each_problem_with_help() {
    let local_settings_path = ".claude/settings.local.json";
    let problems = [
        (
            local_settings_path,
            r#"{"enabledPlugins": {"hookify@claude-plugins-official": true}}"#,
            "/plugin disable hookify@claude-plugins-official",
        ),
        (
            local_settings_path,
            r#"{"enabledPlugins": {"steerhook@a": true}}"#,
            "/plugin disable steerhook@a",
        ),
        (
            local_settings_path,
            r#"{"enabledPlugins": {"hookify@hookify": false}}"#,
            "/plugin enable hookify@hookify",
        ),
        (
            local_settings_path,
            r#"{"disableAllHooks": true}"#,
            "remove `disableAllHooks`",
        ),
        (
            local_settings_path,
            r#"{"hooks": {"Stop": [{"hooks": [{"command": "hookify Stop"}]}]}}"#,
            "beside the plugin",
        ),
        (
            local_settings_path,
            "{",
            "settings.local.json cannot be read",
        ),
        (
            ".claude/hookify.a.md",
            "---\nevent: bahs\npattern: x\n---\n",
            "`bash`",
        ),
        (
            if cfg!(target_os = "linux") {
                "~/.cache"
            } else {
                local_settings_path
            },
            "not a directory",
            "cannot be",
        ),
    ];
    for (path, content, expected_help) in problems {
        create_installed_project()
            .with_file(path, content)
            .run_cli(&["doctor"])
            .assert_exit_code(1)
            .assert_stdout_contains(expected_help)
            .assert_stdout_contains("1 problem");
    }
}

#[test]
fn without_rules_it_suggests_the_safety_pack() {
    Project::new()
        .run_cli(&["doctor"])
        .assert_exit_code(0)
        .assert_stdout_contains("hookify add --pack safety");
}
