//! Shell state: variables, functions, loops and the working directory.

use crate::support::*;

#[test]
fn variable_is_followed_into_a_path() {
    let project = Project::new()
        .with_rule("event: read\npaths: secret.key")
        .with_file("secret.key", "");
    project.assert_outcome(
        Warn,
        [
            "name=secret; cat $name.key",
            "files=(a secret.key); cat \"${files[@]}\"",
            "export FILE=secret.key; sh -c 'cat $FILE'",
            "for file in s*; do cat \"${file%.key}.key\"; done",
            "print() { cat \"$@\"; }; print a secret.key",
            "file=secret.key; make && file=a; cat $file",
            "find . -name '*.key' | while read -r file; do cat \"$file\"; done",
            "cat $(echo secret.key)",
        ],
    );
    project.assert_outcome(
        Pass,
        [
            "FILE=secret.key; sh -c 'cat $FILE'",
            "FILE=secret.key true; cat $FILE",
            "set_file() { local file=secret.key; }; set_file; cat $file",
            "file=secret.key | true; cat $file",
            "file=a; if test -e b; then file=secret.key; exit; fi; cat $file",
        ],
    );
}

#[test]
fn environment_variable_is_used_but_not_displayed() {
    let project = Project::new()
        .with_rule("runs: deploy production-7")
        .with_env("DEPLOY_TARGET", Some("production-7"));
    let command = "sh -c \"deploy $DEPLOY_TARGET\"";
    project.assert_outcome(Warn, [command]).assert_outcome(
        Pass,
        [
            "DEPLOY_TARGET=test; deploy $DEPLOY_TARGET",
            "ssh host 'deploy $DEPLOY_TARGET'",
        ],
    );
    project.send_event(command).assert_omits("production-7");
}

#[test]
fn runs_also_matches_an_expansion_as_typed() {
    Project::new()
        .with_rule("runs: rm -r ~|$HOME|$TARGET")
        .assert_outcome(
            Warn,
            [
                "rm -r ~",
                "rm -r \"$HOME\"",
                "TARGET=$(pick); rm -r $TARGET",
            ],
        )
        .assert_outcome(Pass, ["rm -r $OTHER", "rm -r ~/tmp"]);
}

#[test]
fn function_that_is_never_called_still_matches_but_changes_no_state() {
    Project::new()
        .with_rule("runs: git push --force")
        .with_rule("paths: web/**")
        .assert_outcome(Warn, ["ship() { git push -f; }"])
        .assert_outcome(Pass, ["enter() { cd web; }; echo x > a"]);
}

#[test]
fn each_possible_directory_is_tried() {
    let project = Project::new()
        .with_rule("paths: gen/**")
        .with_file("gen/a", "")
        .with_file("src/a", "");
    project.assert_outcome(
        Warn,
        [
            "test -d gen && cd gen; echo x > a",
            "test -d src && cd src; echo x > gen/a",
            "for directory in */; do (cd $directory && echo x > a); done",
            "cd gen; cd \"$(pick)\"; echo x > a",
            "cd gen; { cd ../src; echo x; } > a",
        ],
    );
    project.assert_outcome(
        Pass,
        [
            "mkdir -p out && cd out; echo x > gen/a",
            "test -d src && cd src || exit 1; echo x > gen/a",
            "cd gen & echo x > a",
            "cd gen && make && cd ..; cd src; echo x > a",
            "env -C gen echo x > a",
        ],
    );
}

#[test]
fn unset_variable_may_be_empty_in_a_delete() {
    let project = Project::new().with_rule("event: delete\npaths: /srv/**");
    project.assert_outcome(
        Warn,
        [
            "rm -r \"$NO_SUCH_ROOT/srv/app\"",
            "target=$NO_SUCH_ROOT/srv; rm -r $target/app",
            "test -d out && root=out; rm -r $root/srv/app",
        ],
    );
    project.assert_outcome(
        Pass,
        [
            ": \"${NO_SUCH_ROOT:?}\"; rm -r $NO_SUCH_ROOT/srv/app",
            "set -eu; rm -r $NO_SUCH_ROOT/srv/app",
            "read root; rm -r $root/srv/app",
            ". ./settings.sh; rm -r $NO_SUCH_ROOT/srv/app",
            "root=$(pick); rm -r $root/srv/app",
        ],
    );
}

#[test]
fn enforcing_rule_asks_past_a_limit_unless_it_matches() {
    let project = Project::new().with_rule("runs: git push --force\naction: block");
    let braces = "{a,b}".repeat(40);
    project
        .send_event(&*format!("git push {braces}"))
        .assert_outcome(Ask);
    project
        .send_event(&*format!("echo {braces}; git push -f"))
        .assert_outcome(Block);
}

#[test]
fn directory_from_the_environment_is_not_displayed() {
    let rule = "paths: '*.txt'\nconditions:\n  - field: cwd\n    pattern: tenant-\\d+";
    let project = Project::new()
        .with_rule(rule)
        .with_env("TENANT", Some("tenant-4711"));
    let command = "cd data/$TENANT && echo x > a.txt";
    project.assert_outcome(Warn, [command]);
    for arguments in [&["test", command][..], &["test", "--json", command]] {
        project
            .run_cli(arguments)
            .assert_stdout_contains("data/$TENANT/a.txt")
            .assert_omits("4711");
    }
}

#[test]
fn underscore_is_the_last_argument_of_the_previous_command() {
    Project::new()
        .with_rule("paths: gen/**")
        .assert_outcome(Warn, ["mkdir -p gen/api && cd $_ && echo x > a.ts"])
        .assert_outcome(Pass, ["mkdir -p gen src && cd \"$_\" && echo x > a.ts"]);
}

#[test]
fn tolerated_cd_to_a_missing_directory_may_fail() {
    Project::new()
        .with_rule("paths: gen/**")
        .with_file("src/a.ts", "")
        .assert_outcome(Warn, ["cd missing || true; echo x > gen/a.ts"])
        .assert_outcome(
            Pass,
            [
                "cd src || true; echo x > gen/a.ts",
                "cd missing || exit 0; echo x > gen/a.ts",
            ],
        );
}

fn create_outside_project(event: &str) -> Project {
    Project::new().with_rule(&format!(
        "event: {event}\nconditions:\n  - field: location\n    operator: equals\n    pattern: outside"
    ))
}

#[test]
fn tested_variable_is_not_empty_in_a_delete() {
    create_outside_project("delete")
        .assert_outcome(Warn, ["[ -n \"$OTHER\" ] && rm -r \"$OUT/etc\""])
        .assert_outcome(
            Pass,
            [
                "[ -n \"$OUT\" ] && rm -r \"$OUT/etc\"",
                "if [[ -d ${OUT} ]]; then rm -r \"$OUT/etc\"; fi",
            ],
        );
}

#[test]
fn tmpdir_contains_neither_the_project_nor_the_home_directory() {
    create_outside_project("delete").assert_outcome(
        Pass,
        [
            "rm -r \"$TMPDIR\"/*",
            "rm -r \"$TMPDIR\"",
            "pwsh -c 'ri $env:TEMP/*'",
        ],
    );
}

#[test]
fn search_of_the_project_root_is_inside_the_project() {
    create_outside_project("read")
        .assert_outcome(Warn, ["rg TODO ..", "rg TODO ~"])
        .assert_outcome(Pass, ["rg TODO", "grep -r TODO ."]);
    create_outside_project("delete").assert_outcome(Warn, ["rm -r \"$PWD\""]);
}
