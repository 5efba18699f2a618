//! The distinction between commands that a line runs and text that it only mentions.

use serde_json::json;

use crate::support::*;

fn create_pattern_project(regex: &str) -> Project {
    Project::new().with_rule(&format!("event: bash\npattern: {regex}"))
}

#[test]
fn mention_does_not_match() {
    create_pattern_project(r"rm\s+-rf").assert_outcome(
        Pass,
        [
            "git commit -m 'rm -rf is gone'",
            "git commit -m \"$(cat <<'EOF'\nTidy up\n\nrm -rf is gone\nEOF\n)\"",
            "git commit -F - <<EOF\nrm -rf is gone\nEOF",
            "gh pr create --title x --body 'rm -rf x'",
            "ls # then rm -rf x",
            "grep -rn 'rm -rf' scripts",
            "echo \"rm -rf x\"",
            "cat > notes.md <<EOF\nrm -rf x\nEOF",
            "notify 'please never rm -rf x'",
            "hookify test 'rm -rf x'",
        ],
    );
}

#[test]
fn executed_text_matches() {
    create_pattern_project(r"rm\s+-rf").assert_outcome(
        Warn,
        [
            "bash -c 'rm -rf x'",
            "ssh host \"rm -rf x\"",
            "echo 'rm -rf x' | sh",
            "echo \"$(rm -rf x)\"",
            "git commit -m \"`rm -rf x`\"",
            "bash <<EOF\nrm -rf x\nEOF",
            "echo 'rm -rf x' > a.sh && ./a.sh",
            "python3 -c 'import os; os.system(\"rm -rf x\")'",
            "tmux send-keys 'rm -rf x' Enter",
            "python3 -c 'os.system(\"rm -rf x\"); subprocess.run([\"grep\", \"a\"])'",
            "git commit -m 'rm -rf is gone' && rm -rf x",
            "rm \\\n -rf x",
            "echo 'rm -rf x",
        ],
    );
}

#[test]
fn text_rules_match_inside_quotes() {
    create_pattern_project("Co-Authored-By")
        .assert_outcome(Warn, ["git commit -m 'x\n\nCo-Authored-By: y'"]);
    create_pattern_project(r"drop\s+table")
        .assert_outcome(Warn, ["psql -c 'drop table x'", "echo 'DROP TABLE x'"]);
    create_pattern_project(r#"password\s*=\s*"\w+""#)
        .assert_outcome(Warn, [r#"echo 'password = "x"' > conf"#]);
    create_pattern_project("--no-verify")
        .assert_outcome(Pass, ["git commit -m 'drop --no-verify'"])
        .assert_outcome(Warn, ["git commit --no-verify"]);
}

#[test]
fn one_executed_match_allows_other_conditions_to_be_mentions() {
    let conditions = format_condition("conditions", "command", "contains", "git commit")
        + "  - field: command\n    pattern: made with";
    Project::new()
        .with_rule(&conditions)
        .assert_outcome(Warn, ["git commit -m 'made with x'"])
        .assert_outcome(Pass, ["echo 'git commit made with x'"]);
}

#[test]
fn caret_matches_at_start_of_any_command() {
    let project = create_pattern_project(r"^git\s+push");
    project.assert_outcome(
        Warn,
        [
            "cd a && git push",
            "(git push)",
            "for a in b; do git push; done",
            "x=$(git push)",
            "eval 'git push'",
        ],
    );
    project.assert_outcome(
        Warn,
        [
            "sudo -u a git push",
            "A=1 timeout 5 git push",
            "/usr/bin/git push",
            "git -C a -c b=c push",
        ],
    );
    project.assert_outcome(Pass, ["echo git push", "git commit -m 'a; git push'"]);
    create_pattern_project("^grep").assert_outcome(Pass, ["ps | grep x"]);
    create_pattern_project("^python").assert_outcome(Pass, ["uv run python", ".venv/bin/python"]);
}

#[test]
fn rule_does_not_match_its_recommended_command() {
    let project = Project::new()
        .with_rule_and_message("event: bash\npattern: ^npm test", "Use `CI=true npm test`.");
    project
        .assert_outcome(Pass, ["CI=true npm test", "cd a && CI=true npm test"])
        .assert_outcome(Warn, ["npm test", "A=1 npm test"]);
    create_pattern_project("(?<!nice )make")
        .assert_outcome(Pass, ["nice make"])
        .assert_outcome(Warn, ["make"]);
}

#[test]
fn each_view_contains_only_its_regions() {
    let command = "code 'single' \"double\" <<'A' <<B\nliteral\nA\nexpanded\nB";
    let words = ["code", "single", "double", "literal", "expanded"];
    for (view, expected_words) in [
        ("raw", &words[..]),
        ("code", &["code"]),
        ("literal", &["single", "literal"]),
        ("expanded", &["double", "expanded"]),
    ] {
        for word in words {
            let expected_outcome = if expected_words.contains(&word) {
                Block
            } else {
                Pass
            };
            create_blocking_project("bash", &format!("command_{view}"), "contains", word)
                .send_event(command)
                .assert_outcome(expected_outcome);
        }
    }
}

#[test]
fn runs_accepts_flags_in_any_order_and_spelling() {
    let project = Project::new().with_rule("runs: rm -r|-R|--recursive -f|--force");
    project.assert_outcome(
        Warn,
        [
            "rm -rf x",
            "rm -f -R x",
            "rm x --force --recursive",
            "/bin/rm.exe -fr x",
            "r''m -rf x",
            "\\rm -vrf x",
        ],
    );
    project.assert_outcome(
        Warn,
        [
            "ls | xargs -n 1 rm -rf",
            "find . -exec rm -rf {} +",
            "ssh host rm -rf x",
            "sudo sh -c 'rm -rf x'",
        ],
    );
    project.assert_outcome(
        Pass,
        [
            "rm -r x",
            "rm -- -rf",
            "echo rm -rf x",
            "rm -r x; cp -f a b",
            "git commit -m 'rm -rf x'",
        ],
    );
}

#[test]
fn runs_supports_subcommands_wildcards_and_negated_words() {
    let project = Project::new()
        .with_rule("runs:\n  - git push --force|-f !--dry-run\n  - terraform apply -auto-approve\n  - pip* install");
    project.assert_outcome(
        Warn,
        [
            "git -C . push -uf",
            "git push --force=yes",
            "terraform apply --auto-approve",
            "python -m pip install a",
        ],
    );
    project.assert_outcome(
        Pass,
        [
            "git stash push -f",
            "git push -f --dry-run",
            "git push --force-with-lease",
            "terraform apply -a",
        ],
    );
    create_blocking_project("bash", "command", "not_runs", "make")
        .assert_outcome(Block, ["echo make"])
        .assert_outcome(Pass, ["ls && make"]);
}

#[test]
fn powershell_pattern_matches_raw_text() {
    let create_powershell_call =
        |command| create_tool_call("PowerShell", json!({"command": command}));
    create_pattern_project("rm -rf")
        .assert_outcome(Warn, [create_powershell_call("echo 'rm -rf x'")]);
    Project::new().with_rule("runs: git push").assert_outcome(
        Warn,
        [
            create_powershell_call("cd a; git.exe push"),
            create_tool_call("Monitor", json!({"command": "git push"})),
        ],
    );
}

#[test]
fn runs_matches_behind_project_runners_and_shells() {
    let project = Project::new().with_rule("runs: vitest, pytest, deploy.sh prod, rm -r");
    project.assert_outcome(
        Warn,
        [
            "pnpm vitest run",
            "yarn --cwd a vitest",
            "uv run --only-group a pytest",
            "python -mpytest",
            "bash ./deploy.sh prod",
        ],
    );
    project.assert_outcome(
        Pass,
        [
            "pnpm add vitest",
            "pnpm rm -r left-pad",
            "bash other.sh deploy.sh prod",
        ],
    );
}

#[test]
fn attached_option_value_is_not_a_flag_bundle() {
    let project = Project::new().with_rule("runs: git commit|push -n|-f, curl -k");
    project
        .assert_outcome(Pass, ["git commit -uno", "curl -sH'Cookie: a' b"])
        .assert_outcome(Warn, ["git commit -an", "git push -uf", "curl -sk b"]);
}

#[test]
fn output_destination_determines_mention() {
    let project = create_pattern_project(r"rm\s+-rf");
    project.assert_outcome(
        Pass,
        [
            "grep -r 'rm -rf' . | grep -v node",
            "grep 'rm -rf' a | awk '{print $1}'",
            "gh label create a -d 'rm -rf'",
        ],
    );
    project.assert_outcome(Pass, ["notify 'never rm -rf' | python3 -m json.tool"]);
    project.assert_outcome(
        Warn,
        [
            "grep 'rm -rf' a > >(sh)",
            "grep 'rm -rf' a | awk '{system($0)}'",
            "cat >a.py <<E\nrun('rm -rf a')\nE\nuv run a.py",
        ],
    );
}

#[test]
fn text_for_an_unknown_program_is_a_mention_only_if_it_is_prose() {
    let project = create_pattern_project(r"--no-verify|wipe\s+--all");
    project.assert_outcome(
        Pass,
        [
            "tracker add 'Forbid wipe --all'",
            "tracker add 'Make wipe --all safer'",
            "tracker add 'someone ran wipe --all on the server'",
            "tracker add 'docs(cli): explain wipe --all'",
            "tracker add --title 'wipe --all hangs'",
            "tracker add --body=\"$(cat <<'EOF'\nwipe --all hangs\nEOF\n)\"",
        ],
    );
    project.assert_outcome(
        Warn,
        [
            "tmux send-keys 'git commit --no-verify' Enter",
            "tmux send-keys 'git commit -m \"Fix the cart\" --no-verify' Enter",
            "schedule 'admin wipe --all \"for the demo\"'",
            "schedule 'Wait for the night; admin wipe --all'",
            "schedule 'if true; then wipe --all in prod; fi'",
            "options='commit --no-verify'",
        ],
    );
}

#[test]
fn text_that_reaches_a_shell_through_a_variable_matches() {
    create_pattern_project(r"rm\s+-rf")
        .assert_outcome(Warn, ["step='Sleep 1 rm -rf x'; eval \"$step\""])
        .assert_outcome(
            Pass,
            ["step='git commit -m \"rm -rf is gone\"'; sh -c \"$step\""],
        );
}

#[test]
fn anchor_is_not_tried_in_a_container() {
    create_pattern_project(r"^npm\s")
        .assert_outcome(Warn, ["sh -c 'npm ci'", "manager=npm; $manager ci"])
        .assert_outcome(
            Pass,
            [
                "docker exec web sh -c 'cd app && npm ci'",
                "ssh host 'npm ci'",
            ],
        );
}

#[test]
fn pattern_sees_followed_scripts_but_not_their_mentions() {
    let create_project = |keys: &str| {
        Project::new()
            .with_rule(&format!("event: bash\npattern: ^git push -f\n{keys}"))
            .with_file("ship.sh", "#!/bin/sh\nmake && git push -f\n")
            .with_file("help.sh", "cat <<'EOF'\ngit push -f\nEOF\n# git push -f\n")
    };
    create_project("follow_scripts: true")
        .assert_outcome(Warn, ["./ship.sh"])
        .assert_outcome(Pass, ["./help.sh"]);
    create_project("").assert_outcome(Pass, ["./ship.sh"]);
}

#[test]
fn prose_for_the_script_of_an_interpreter_is_a_mention() {
    create_pattern_project(r"rm\s+-rf")
        .assert_outcome(
            Pass,
            [
                "python3 notify.py --message 'rm -rf is gone'",
                "bash notify.sh 'the build does not use rm -rf'",
            ],
        )
        .assert_outcome(
            Warn,
            [
                "python3 remote.py 'rm -rf build'",
                "python3 remote.py bash 'Avoid rm -rf'",
                "node -e 'run()' 'Avoid rm -rf'",
                "echo 'rm -rf build' | python3 remote.py",
                "python3 remote.py <<END\nAvoid rm -rf\nEND",
            ],
        );
}
