//! Rules in the `.claude` directory of a package inside a repository.

use crate::support::*;

const DEPLOY_RULE: &str = "---\nruns: deploy\naction: block\n---\nNo.";
const WRITE_RULE: &str = "---\npaths: gen/**\naction: block\n---\nNo.";
const STOP_RULE: &str = "---\nevent: stop\npattern: .*\naction: block\n---\nCheck the web app.";

fn create_monorepo() -> Project {
    Project::new()
        .with_file("apps/web/.claude/hookify/deploy.md", DEPLOY_RULE)
        .with_file("apps/web/.claude/hookify.gen.local.md", WRITE_RULE)
        .with_file("apps/web/src/a.ts", "")
        .with_file("apps/admin/a.ts", "")
}

fn add_worktree(project: Project, path: &str) -> Project {
    let git_directory = project.get_path_text(".git/worktrees/w");
    project
        .with_file(".git/worktrees/w/commondir", "../..\n")
        .with_file(
            &format!("{path}/.git"),
            format!("gitdir: {git_directory}\n"),
        )
}

#[test]
fn rules_apply_only_below_the_package() {
    let project = create_monorepo();
    let in_package = project.get_path_text("apps/web/src");
    project
        .assert_outcome(Block, ["cd apps/web && deploy", "echo a > apps/web/gen/a"])
        .assert_outcome(
            Block,
            [
                create_bash_call("deploy").with_field("cwd", in_package),
                create_write_call("apps/web/gen/a.ts", ""),
            ],
        )
        .assert_outcome(Pass, [create_write_call("gen/a.ts", "")])
        .assert_outcome(
            Pass,
            [
                "deploy",
                "cd apps/admin && deploy",
                "(cd apps/web && ls); deploy",
                "cat apps/web/src/a.ts && deploy",
            ],
        );
}

#[test]
fn rules_apply_from_sibling_start_directory() {
    let project = create_monorepo();
    let start_directory = project.get_path_text("apps/admin");
    project
        .with_env("CLAUDE_PROJECT_DIR", Some(&start_directory))
        .assert_outcome(Block, ["cd apps/web && deploy"])
        .assert_outcome(Pass, ["deploy"]);
}

#[test]
fn dependencies_and_other_repositories_are_not_packages() {
    let project = Project::new().with_file("nested/.git/HEAD", "");
    let directories = [
        "node_modules/a",
        "lib/vendor/a",
        "nested",
        "nested/a",
        "../outside",
    ];
    for directory in directories {
        project.write_file(&format!("{directory}/.claude/hookify/a.md"), DEPLOY_RULE);
    }
    project.assert_outcome(
        Pass,
        directories.map(|directory| format!("cd {directory} && deploy")),
    );
    assert_eq!(
        project
            .run_cli(&["list", "--json"])
            .parse_json()
            .as_array()
            .unwrap()
            .len(),
        0
    );
}

#[test]
fn project_rules_variable_turns_packages_off() {
    create_monorepo()
        .with_env("HOOKIFY_PROJECT_RULES", Some("0"))
        .assert_outcome(Pass, ["cd apps/web && deploy"]);
}

#[test]
fn package_overrides_warning_only_inside_itself() {
    let disabled_rule = "---\nenabled: false\n---\n";
    create_monorepo()
        .with_rule("runs: make")
        .with_rule("runs: halt\naction: block")
        .with_file("apps/web/.claude/hookify/r1.md", disabled_rule)
        .with_file("apps/web/.claude/hookify/r2.md", disabled_rule)
        .assert_outcome(Pass, ["cd apps/web && make"])
        .assert_outcome(Warn, ["make", "make && cd apps/web && make"])
        .assert_outcome(Block, ["cd apps/web && halt"]);
}

#[test]
fn package_rules_are_protected() {
    create_monorepo().assert_outcome(
        Ask,
        ["rm apps/web/.claude/hookify/deploy.md", "rm -r apps/web"],
    );
}

#[test]
fn stop_rule_applies_after_edit_in_package() {
    let project = create_monorepo().with_file("apps/web/.claude/hookify/stop.md", STOP_RULE);
    let send_stop = |turn_id: &str| {
        let stop = create_stop_event("Done.").with_field("prompt_id", turn_id);
        project.send_event(stop).outcome
    };
    project.send_event("cd apps/web && ls");
    project.append_tool_call(create_edit_call("apps/admin/a.ts", "a", "b"));
    assert_eq!(send_stop("first"), Pass);
    project.append_tool_call("echo a >> apps/web/src/a.ts");
    assert_eq!(send_stop("second"), Block);
    project.append_tool_call("ls");
    assert_eq!(send_stop("third"), Block);
}

#[test]
fn worktree_has_own_and_main_package_rules() {
    for worktree in ["../tree", ".claude/worktrees/w"] {
        add_worktree(create_monorepo(), worktree)
            .with_file(
                &format!("{worktree}/apps/web/.claude/hookify/deploy.md"),
                DEPLOY_RULE.replace("deploy", "release"),
            )
            .assert_outcome(
                Block,
                [
                    create_bash_call(&format!("cd {worktree}/apps/web && release")),
                    create_write_call(&format!("{worktree}/apps/web/gen/a"), ""),
                ],
            )
            .assert_outcome(Pass, [format!("cd {worktree}/apps/web && deploy")]);
    }
}

#[test]
fn rules_of_session_root_are_added() {
    let project = Project::new()
        .with_rule("runs: halt\naction: block")
        .with_file("../other/.claude/hookify/deploy.md", DEPLOY_RULE);
    let root = project.get_path_text("../other");
    let move_session = |command| {
        create_bash_call(command)
            .with_field("cwd", root.as_str())
            .with_field("session_root_dir", root.as_str())
    };
    project
        .assert_outcome(Block, ["deploy", "halt"].map(move_session))
        .assert_outcome(Pass, ["deploy"]);
}

#[test]
fn list_and_check_find_every_package() {
    let project = create_monorepo().with_file("a/b/.claude/hookify/c.md", "---\npattern: (\n---\n");
    assert_eq!(
        project
            .run_cli(&["list", "--json"])
            .parse_json()
            .as_array()
            .unwrap()
            .len(),
        3
    );
    project
        .run_cli(&["check"])
        .assert_exit_code(1)
        .assert_stdout_contains("a/b/.claude/hookify/c.md");
}

#[test]
fn disabling_a_rule_by_name_asks_outside_its_package() {
    create_monorepo()
        .assert_outcome(
            Ask,
            ["hookify disable deploy", "claude plugin disable hookify"],
        )
        .assert_outcome(Pass, ["hookify disable other", "hookify list", "deploy"]);
}

#[test]
fn rule_follows_a_script_that_the_workspace_root_starts() {
    create_monorepo()
        .with_file(
            "apps/web/.claude/hookify/deploy.md",
            DEPLOY_RULE.replace("action", "follow_scripts: true\naction"),
        )
        .with_file("package.json", r#"{"workspaces": ["apps/*"]}"#)
        .with_file(
            "apps/web/package.json",
            r#"{"name": "web", "scripts": {"ship": "deploy"}}"#,
        )
        .with_file(
            "apps/admin/package.json",
            r#"{"name": "admin", "scripts": {"ship": "deploy"}}"#,
        )
        .assert_outcome(Block, ["npm run ship -w web", "yarn workspace web ship"])
        .assert_outcome(Pass, ["npm run ship -w admin"]);
}

#[test]
fn invalid_enforcing_rule_is_reported_at_each_prompt() {
    let project = create_monorepo().with_file(
        "apps/admin/.claude/hookify/a.md",
        "---\npattern: (\naction: block\n---\nNo.",
    );
    for event in [
        create_bash_call("cd apps/admin && ls"),
        create_prompt_event("a"),
        create_prompt_event("b"),
    ] {
        project
            .send_event(event)
            .assert_user_text_contains("apps/admin/.claude/hookify/a.md");
    }
}
