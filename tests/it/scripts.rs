//! `follow_scripts`: package scripts, shell scripts and recipes.

use crate::support::{Ask, Block, Pass, Project};

fn create_following_project() -> Project {
    Project::new().with_rule("runs: git push --force\naction: block\nfollow_scripts: true")
}

#[test]
fn scripts_start_each_other_across_formats() {
    let project = create_following_project()
        .with_file("package.json", r#"{"scripts": {"prerelease": "make -C ops ship", "release": "true", "push": "git push"}}"#)
        .with_file("ops/Makefile", "MODE = -f\nship:\n\t@just upload $(MODE)\n")
        .with_file("ops/justfile", "upload mode:\n  ./upload.sh {{mode}}\n")
        .with_file("ops/upload.sh", "#!/bin/sh\ngit push \"$@\"\n");
    project.assert_outcome(
        Block,
        [
            "npm run release",
            "cd ops && yarn release",
            "npm run push -- --force",
            "sh ops/upload.sh -f",
            "bash -s -- -f < ops/upload.sh",
            "cat ops/upload.sh | sh -s -- -f",
        ],
    );
    project.assert_outcome(
        Pass,
        [
            "npm run push",
            "make -C ops ship MODE=-q",
            "make -n -C ops ship",
            "ops/upload.sh",
            "bash < ops/upload.sh",
            "cat ops/upload.sh | grep -e -f",
        ],
    );
}

#[test]
fn scripts_of_build_tools_and_version_managers_are_not_followed() {
    let script = "#!/bin/sh\ngit push -f\n";
    create_following_project()
        .with_file("gradlew", script)
        .with_file("nvm.sh", script)
        .with_file("release", script)
        .assert_outcome(Pass, ["./gradlew build", ". ./nvm.sh"])
        .assert_outcome(Block, ["./release"]);
}

#[test]
fn response_names_the_script() {
    let project =
        create_following_project().with_file("Makefile", "all: ship\nship:\n\tgit push -f\n");
    project
        .send_event("make")
        .assert_outcome(Block)
        .assert_agent_text_contains("Makefile (ship)");
}

#[test]
fn cyclic_malformed_and_binary_files_pass() {
    let project = create_following_project()
        .with_file("package.json", "{\"scripts\": ")
        .with_file("Makefile", "a: b\n\t$(MAKE) a\nb: a\n\t./again.sh\n")
        .with_file("again.sh", "make a; . ./again.sh")
        .with_file("tool", b"\x7fELF\0\xff git push -f");
    project.assert_outcome(
        Pass,
        ["npm test", "make a", "./tool", "sh tool", "./nosuch.sh"],
    );
}

#[test]
fn oversized_file_asks_only_a_rule_that_follows_scripts() {
    let makefile = "# comment\n".repeat(200_000);
    let project = create_following_project().with_file("Makefile", &makefile);
    project
        .send_event("make")
        .assert_outcome(Ask)
        .assert_user_text_contains("1 MiB");
    let project = Project::new()
        .with_rule("runs: git push\naction: block")
        .with_file("Makefile", &makefile);
    project.assert_outcome(Pass, ["make"]);
}

fn create_workspace(root_file: &str, root_text: &str) -> Project {
    create_following_project()
        .with_file(root_file, root_text)
        .with_file(
            "apps/server/package.json",
            r#"{"name": "@shop/api", "scripts": {"ship": "git push -f"}}"#,
        )
        .with_file(
            "apps/web/package.json",
            r#"{"name": "web", "scripts": {"ship": "vite build"}}"#,
        )
        .with_file(
            "apps/web/node_modules/x/package.json",
            r#"{"name": "x", "scripts": {"ship": "git push -f"}}"#,
        )
}

#[test]
fn workspace_package_is_selected_by_name_or_path() {
    create_workspace("package.json", r#"{"workspaces": ["apps/*"]}"#)
        .assert_outcome(
            Block,
            [
                "npm -w @shop/api run ship",
                "npm run ship -w apps/server -w web",
                "npm run ship --workspaces",
                "cd apps/web && yarn workspace @shop/api ship",
                "yarn workspaces foreach -A run ship",
                "bun --filter '*' ship",
            ],
        )
        .assert_outcome(
            Pass,
            [
                "npm run ship",
                "npm -w web run ship",
                "yarn workspace web ship",
                "yarn workspace nosuch ship",
            ],
        );
}

#[test]
fn pnpm_filter_has_wildcards_and_exclusions() {
    create_workspace("pnpm-workspace.yaml", "packages:\n  - 'apps/**'\n")
        .assert_outcome(
            Block,
            [
                "pnpm --filter api ship",
                "pnpm -F '@shop/*' run ship",
                "pnpm --filter './apps/*' ship",
                "pnpm --filter '!web' ship",
                "pnpm --filter web... ship",
                "pnpm -r ship",
            ],
        )
        .assert_outcome(
            Pass,
            [
                "pnpm -r --filter web ship",
                "pnpm --filter '!api' ship",
                "pnpm --filter x ship",
            ],
        );
}

#[test]
fn script_runners_start_package_scripts() {
    let manifest = r#"{"scripts": {"ship:git": "git push -f", "lint": "eslint ."}}"#;
    create_following_project()
        .with_file("package.json", manifest)
        .assert_outcome(
            Block,
            [
                "run-s lint ship:git",
                "npx npm-run-all -p 'ship:*'",
                "concurrently npm:lint npm:ship:git",
                "node --run ship:git",
            ],
        )
        .assert_outcome(Pass, ["run-p 'lint*'", "node --run lint"]);
}

#[test]
fn sourced_script_gets_its_arguments() {
    create_following_project()
        .with_file("push.sh", "git push \"$@\"\n")
        .assert_outcome(Block, [". ./push.sh -f", "set -- -f; source push.sh"])
        .assert_outcome(Pass, ["set -- -f; source push.sh -q"]);
}

#[test]
fn many_possible_values_in_a_script_do_not_ask() {
    let conditionals: String = (0..12)
        .map(|index| format!("if test -e f{index}; then all=\"$all -{index}\"; v{index}=a; fi\n"))
        .collect();
    let command = "cc $all $v0 $v1 $v2 $v3 $v4 $v5 $v6 $v7 $v8 $v9";
    let push = "if test -e f; then mode=-f; fi; git push $v0 $v1 $v2 $v3 $v4 $v5 $mode";
    let line = format!("{conditionals}{command}; git push $all");
    create_following_project()
        .with_file("build.sh", &line)
        .with_file("push.sh", format!("{conditionals}{push}"))
        .assert_outcome(Pass, ["sh build.sh"])
        .assert_outcome(Block, ["sh push.sh"])
        .assert_outcome(Ask, [line.as_str()]);
}

#[test]
fn installing_and_publishing_run_lifecycle_scripts() {
    create_following_project()
        .with_file(
            "package.json",
            r#"{"scripts": {"postinstall": "git push -f"}}"#,
        )
        .with_file(
            "lib/package.json",
            r#"{"scripts": {"prepublishOnly": "git push -f"}}"#,
        )
        .assert_outcome(
            Block,
            ["npm ci", "npm i", "pnpm install", "cd lib && npm publish"],
        )
        .assert_outcome(
            Pass,
            [
                "npm install left-pad",
                "npm ci --ignore-scripts",
                "npm publish",
            ],
        );
}
