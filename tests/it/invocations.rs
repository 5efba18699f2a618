//! Conditions apply to the invocation or the file operation that a rule matches.

use serde_json::json;

use crate::support::*;

fn create_project(keys: &str, group: &str, field: &str, operator: &str, pattern: &str) -> Project {
    let condition = format_condition(group, field, operator, pattern);
    Project::new().with_rule(&format!("action: block\n{keys}\n{condition}"))
}

#[test]
fn cwd_is_that_of_matched_invocation() {
    for keys in ["runs: tofu apply", "event: bash\npattern: tofu.*apply"] {
        let keys = keys.replace(
            "pattern: tofu.*apply",
            "any:\n  - field: command\n    pattern: tofu.*apply",
        );
        create_project(&keys, "conditions", "cwd", "glob", "live/**")
            .with_file("live/eu/main.tf", "")
            .assert_outcome(
                Block,
                [
                    "cd live/eu && tofu apply",
                    "tofu -chdir=live/eu apply",
                    "tofu plan; cd live; tofu apply",
                ],
            )
            .assert_outcome(
                Pass,
                ["tofu apply; cd live", "(cd live && tofu plan); tofu apply"],
            );
    }
}

#[test]
fn alternatives_apply_to_their_own_invocation() {
    let any = "any:\n  - field: command\n    operator: runs\n    pattern: make\n  - field: agent_type\n    pattern: reviewer";
    create_project(
        &format!("event: bash\n{any}"),
        "conditions",
        "cwd",
        "ends_with",
        "/firmware",
    )
    .assert_outcome(Block, ["cd firmware && make"])
    .assert_outcome(Pass, ["make && cd firmware && ls"]);
}

#[test]
fn unless_inside_matched_invocation_exempts_only_it() {
    create_project(
        "runs: helm upgrade",
        "unless",
        "command",
        "contains",
        "--dry-run",
    )
    .assert_outcome(
        Block,
        [
            "helm upgrade api --dry-run && helm upgrade api",
            "sh -c 'helm upgrade a; helm upgrade a --dry-run'",
        ],
    )
    .assert_outcome(
        Pass,
        [
            "helm upgrade api --dry-run",
            "sudo helm upgrade api --dry-run",
            "helm upgrade api && plan --dry-run",
        ],
    );
    create_project("runs: git commit", "unless", "command", "contains", "[WIP]")
        .assert_outcome(
            Block,
            ["git commit -m \"$(cat <<'E'\n[WIP]\nE\n)\" && git commit -m Done"],
        )
        .assert_outcome(Pass, ["git commit -m \"$(cat <<'E'\n[WIP]\nE\n)\""]);
    create_project(
        "runs: deploy",
        "unless",
        "command",
        "runs",
        "deploy staging",
    )
    .assert_outcome(Block, ["for stage in staging live; do deploy $stage; done"])
    .assert_outcome(Pass, ["for stage in staging; do deploy $stage; done"]);
}

#[test]
fn regex_that_starts_in_earlier_command_is_about_the_last() {
    create_project(
        "event: bash\npattern: git.*push",
        "unless",
        "command",
        "contains",
        "--dry-run",
    )
    .assert_outcome(Block, ["git push && git push --dry-run"])
    .assert_outcome(Pass, ["git add . && git push --dry-run"]);
}

#[test]
fn runs_on_file_operation_is_its_performer() {
    create_project(
        "event: delete\npaths: data/**",
        "conditions",
        "command",
        "runs",
        "shred",
    )
    .assert_outcome(Block, ["shred data/a", "sudo shred data/a"])
    .assert_outcome(Pass, ["shred b; rm data/a"]);
    create_project(
        "event: read\npaths: .env",
        "unless",
        "command",
        "runs",
        "source",
    )
    .assert_outcome(Block, ["source .env && cat .env"])
    .assert_outcome(Pass, ["source .env"]);
    create_project(
        "paths: gen/**",
        "unless",
        "command",
        "contains",
        "REGENERATE=1",
    )
    .assert_outcome(Block, ["REGENERATE=1 cp a gen/a; cp b gen/b"])
    .assert_outcome(
        Pass,
        ["REGENERATE=1 cp a gen/a", "export REGENERATE=1; cp b gen/b"],
    );
}

#[test]
fn recommended_form_does_not_match() {
    Project::new()
        .with_rule_and_message("runs: rspec\naction: block", "Use `direnv exec . rspec`.")
        .assert_outcome(
            Block,
            ["rspec", "op run -- rspec", "direnv exec . rspec; rspec"],
        )
        .assert_outcome(Pass, ["direnv exec . rspec spec/a_spec.rb"]);
    Project::new()
        .with_rule_and_message(
            "event: bash\npattern: ^pytest\naction: block",
            "Run `cd api && . .venv/bin/activate && pytest`.",
        )
        .assert_outcome(Block, ["ls && pytest"])
        .assert_outcome(Pass, ["source venv/bin/activate && pytest -q"]);
}

#[test]
fn location_classifies_resolved_path() {
    let assert_location = |location, commands: &[&str]| {
        let project = create_project(
            "event: delete",
            "conditions",
            "location",
            "equals",
            location,
        );
        project.assert_outcome(Block, commands.iter().copied());
        let project = create_project(
            "event: delete",
            "conditions",
            "location",
            "not_equals",
            location,
        );
        for command in commands {
            project.send_event(*command).assert_omits(MESSAGE);
        }
    };
    assert_location("project", &["rm a", "rm -rf src/..//web"]);
    assert_location(
        "temporary",
        &[
            "rm /tmp/a",
            "rm -r /var/tmp/a/b",
            "rm /private/var/folders/x/T/a",
        ],
    );
    assert_location(
        "outside",
        &[
            "rm -rf .",
            "rm -rf ..",
            "rm -rf ~",
            "rm ~/a",
            "rm -rf /tmp",
            "rm /srv/a",
        ],
    );
}

#[cfg(unix)]
#[test]
fn links_are_resolved_except_for_last_component_of_delete() {
    let project = Project::new()
        .with_rule("event: read, file, delete\npaths: vault/**\naction: block")
        .with_file("vault/key", "");
    for (target, link) in [
        ("vault", "shortcut"),
        ("vault/key", "key"),
        ("vault/new", "dangling"),
    ] {
        std::os::unix::fs::symlink(target, project.get_path(link)).unwrap();
    }
    project
        .assert_outcome(
            Block,
            [
                "cat key",
                "rm shortcut/key",
                "rm -r shortcut/",
                "echo x > shortcut/a/b",
                "echo x > dangling",
            ],
        )
        .assert_outcome(Pass, ["rm key", "rm shortcut"]);
}

#[test]
fn deleted_directory_matches_glob_whose_prefix_exists_in_it() {
    let project = Project::new().with_rule("event: delete\npaths: db/schema/*.sql\naction: block");
    project.assert_outcome(Pass, ["rm -rf db"]);
    project.write_file("db/schema/a.sql", "");
    project
        .assert_outcome(Block, ["rm -rf db", "rm -rf ."])
        .assert_outcome(Pass, ["rm -rf db/seeds"]);
}

#[test]
fn leading_negative_lookahead_holds_for_both_relative_spellings() {
    create_blocking_project(
        "file",
        "file_path",
        "regex_match",
        r"^(?!.*/archive/)(?!notes/).*\.md$",
    )
    .assert_outcome(Block, [create_write_call("docs/a.md", "")])
    .assert_outcome(
        Pass,
        [
            create_write_call("archive/a.md", ""),
            create_write_call("notes/a.md", ""),
        ],
    );
}

#[test]
fn removed_text_has_lines_that_write_drops() {
    create_blocking_project("file", "removed_text", "contains", "License")
        .with_file("a.c", "// License\nint a;\n")
        .assert_outcome(
            Block,
            [
                create_write_call("a.c", "int a;\n"),
                create_edit_call("a.c", "// License\n", ""),
                "echo > a.c".into(),
            ],
        )
        .assert_outcome(
            Pass,
            [
                create_write_call("a.c", "int b;\n// License\n"),
                "echo x >> a.c".into(),
            ],
        );
}

#[test]
fn agent_type_and_permission_mode_come_from_payload() {
    let create_call = |key, value| create_bash_call("ls").with_field(key, value);
    create_blocking_project("bash", "agent_type", "equals", "main")
        .assert_outcome(Block, ["ls"])
        .assert_outcome(
            Pass,
            [create_call("agent_id", "a1").with_field("agent_type", "Explore")],
        );
    create_blocking_project("bash", "permission_mode", "equals", "bypassPermissions")
        .assert_outcome(Block, [create_call("permission_mode", "bypassPermissions")])
        .assert_outcome(Pass, [create_call("permission_mode", "plan")]);
}

#[test]
fn name_filter_limit_of_search_tool_asks() {
    let call = create_tool_call(
        "Grep",
        json!({"pattern": "KEY", "glob": "{a,b}".repeat(12)}),
    );
    Project::new()
        .with_rule("event: read\npaths: .env\naction: block")
        .assert_outcome(Ask, [call]);
}

#[test]
fn other_tool_has_fields_of_its_path_and_command() {
    let call = create_tool_call(
        "mcp__box__run",
        json!({"file_path": "a.txt", "command": "echo 'hello'"}),
    );
    for field in ["file_text", "command_literal"] {
        create_project("tool_matcher: run", "conditions", field, "equals", "hello")
            .with_file("a.txt", "hello")
            .assert_outcome(Block, [call.clone()]);
    }
}
