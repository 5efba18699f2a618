//! Enforcing rules stay in force when a tool call removes, changes or invalidates them.

use std::fs;

use serde_json::json;

use crate::support::*;

const RULE_PATH: &str = ".claude/hookify.r1.local.md";
const WEAKENED_RULE: &str = "---\nruns: reboot\n---\nOnly a warning.\n";

fn create_enforcing_project() -> Project {
    let project = Project::new().with_rule("runs: reboot\naction: block");
    project.send_event(create_session_start_event());
    project
}

fn create_call(command: &str, id: &str) -> HookEvent {
    create_bash_call(command).with_field("tool_use_id", id)
}

/// Sends both events of `call` with `effect` between them, and returns both responses.
fn simulate_call(project: &Project, call: HookEvent, effect: impl FnOnce()) -> [HookResponse; 2] {
    let before = project.send_event(call.clone());
    effect();
    [before, project.send_event(call.with_output(""))]
}

/// Applies `effect` during a call whose changes cannot be predicted, and returns its last response.
fn simulate_opaque_call(project: &Project, effect: impl FnOnce()) -> HookResponse {
    let [_, after] = simulate_call(project, create_call("./tidy", "toolu_tidy"), effect);
    after
}

fn remove_rule(project: &Project) {
    fs::remove_file(project.get_path(RULE_PATH)).unwrap();
}

fn append_running_call(project: &Project, tool_name: &str, id: &str) {
    let content = json!([{"type": "tool_use", "id": id, "name": tool_name, "input": {}}]);
    project.append_transcript_row(project.create_transcript_row("assistant", content));
}

#[test]
fn removed_rule_asks_until_it_is_restored() {
    let project = create_enforcing_project();
    let text = fs::read(project.get_path(RULE_PATH)).unwrap();
    simulate_opaque_call(&project, || {
        fs::remove_dir_all(project.get_path(".claude")).unwrap()
    })
    .assert_user_text_contains("hookify.r1.local.md was removed")
    .assert_agent_text_contains("hookify.r1.local.md was removed");
    project.send_event("ls").assert_outcome(Pass);
    project
        .send_event("reboot")
        .assert_outcome(Ask)
        .assert_user_text_contains(MESSAGE)
        .assert_user_text_contains("previous version");
    project
        .send_event("claude plugin disable hookify")
        .assert_outcome(Ask);
    project
        .send_event(create_bash_call("reboot").with_field("session_id", "other"))
        .assert_outcome(Pass);
    simulate_opaque_call(&project, || project.write_file(RULE_PATH, text)).assert_outcome(Pass);
    project
        .send_event("reboot")
        .assert_outcome(Block)
        .assert_omits("previous version");
}

#[test]
fn every_version_that_calls_replace_is_retained() {
    let project = create_enforcing_project();
    for (program, action) in [("halt", "ask"), ("poweroff", "warn")] {
        let text = format!("---\nruns: {program}\naction: {action}\n---\nNo.");
        simulate_opaque_call(&project, || project.write_file(RULE_PATH, text))
            .assert_user_text_contains("was changed");
    }
    let outcomes =
        ["reboot", "halt", "poweroff"].map(|command| project.send_event(command).outcome);
    assert_eq!(outcomes, [Ask, Ask, Warn]);
}

#[test]
fn change_during_failed_call_is_retained() {
    let project = create_enforcing_project();
    project.write_file(RULE_PATH, "---\nenabled: false\n---\n");
    project
        .send_event(create_bash_call("./tidy").with_error("Exit code 1"))
        .assert_user_text_contains("was disabled");
    project.send_event("reboot").assert_outcome(Ask);
}

#[test]
fn change_between_calls_applies_and_ends_retention() {
    let project = create_enforcing_project();
    project.write_file(RULE_PATH, WEAKENED_RULE);
    project.send_event("reboot").assert_outcome(Warn);

    let project = create_enforcing_project();
    simulate_opaque_call(&project, || remove_rule(&project));
    project.write_file(RULE_PATH, "---\nenabled: false\n---\n");
    project.send_event("reboot").assert_outcome(Pass);
}

#[test]
fn approval_covers_only_the_named_rule_and_call() {
    let project = create_enforcing_project().with_rule("runs: halt\naction: block");
    let call = create_call(&format!("rm {RULE_PATH}; ./tidy"), "toolu_rm");
    let remove_all = || fs::remove_dir_all(project.get_path(".claude")).unwrap();
    let [before, after] = simulate_call(&project, call, remove_all);
    before.assert_outcome(Ask);
    after.assert_user_text_contains("r2").assert_omits("r1");
    let outcomes = ["reboot", "halt"].map(|command| project.send_event(command).outcome);
    assert_eq!(outcomes, [Pass, Ask]);

    // A call that the user refuses has no after-call event.
    let project = create_enforcing_project();
    project
        .send_event(create_call(&format!("rm {RULE_PATH}"), "toolu_refused"))
        .assert_outcome(Ask);
    simulate_opaque_call(&project, || remove_rule(&project));
    project.send_event("reboot").assert_outcome(Ask);
}

#[test]
fn approved_removal_is_final_after_parallel_call_saw_it() {
    let project = create_enforcing_project();
    simulate_call(
        &project,
        create_bash_call(&format!("rm {RULE_PATH}")),
        || {
            simulate_opaque_call(&project, || remove_rule(&project));
        },
    );
    project.send_event("reboot").assert_outcome(Pass);
}

#[test]
fn change_seen_before_call_is_retained_while_another_call_runs() {
    let project = create_enforcing_project();
    append_running_call(&project, "Bash", "toolu_running");
    project.append_pending_call();
    remove_rule(&project);
    project.send_event("reboot").assert_outcome(Ask);
}

#[test]
fn change_during_agent_call_is_the_users() {
    let project = create_enforcing_project();
    let call = create_tool_call("Agent", json!({"prompt": "Review."}));
    append_running_call(&project, "Agent", "toolu_now");
    let [_, after] = simulate_call(&project, call, || remove_rule(&project));
    after.assert_outcome(Pass);
    project.send_event("reboot").assert_outcome(Pass);
}

#[test]
fn retained_rule_still_blocks_stops_and_prompts() {
    let project = Project::new().with_rule("event: prompt, stop\npattern: ship\naction: block");
    simulate_opaque_call(&project, || remove_rule(&project));
    for event in [create_prompt_event("ship"), create_stop_event("ship")] {
        project
            .send_event(event)
            .assert_outcome(Block)
            .assert_user_text_contains("previous version");
    }
}

#[test]
fn last_valid_version_asks_until_the_file_is_valid() {
    let conflict = "---\n<<<<<<< HEAD\nruns: reboot\n=======\nruns: halt\n>>>>>>> topic\n---\nNo.";
    for invalid_text in [
        "---\npattern: (reboot\naction: block\n---\nNo.",
        conflict,
        "",
    ] {
        let project = create_enforcing_project();
        project.write_file(RULE_PATH, invalid_text);
        for _ in 0..2 {
            project
                .send_event("reboot")
                .assert_outcome(Ask)
                .assert_user_text_contains("has become invalid");
            project
                .send_event(create_prompt_event("Continue."))
                .assert_user_text_contains("Fix:");
        }
        project.write_file(RULE_PATH, WEAKENED_RULE);
        project.send_event("reboot").assert_outcome(Warn);
    }
}

#[test]
fn only_invalid_enforcing_rule_is_reported_at_every_prompt() {
    let project = Project::new()
        .with_rule("pattern: (a\naction: block")
        .with_rule("pattern: (b")
        .with_warm_cache();
    for _ in 0..2 {
        project
            .send_event(create_prompt_event("Continue."))
            .assert_user_text_contains("r1.local.md")
            .assert_omits("r2.local.md");
        project.send_event("ls").assert_outcome(Pass);
    }
    project
        .send_event(format!("rm {RULE_PATH}"))
        .assert_outcome(Ask);
}

#[test]
fn ordinary_call_writes_no_state() {
    let project = create_enforcing_project().with_warm_cache();
    let get_modification_times = || {
        let files = project.list_state_files().into_iter();
        Vec::from_iter(files.map(|file| file.metadata().unwrap().modified().unwrap()))
    };
    let expected_times = get_modification_times();
    std::thread::sleep(std::time::Duration::from_millis(20));
    simulate_opaque_call(&project, || ()).assert_outcome(Pass);
    project.send_event(create_prompt_event("Continue."));
    assert_eq!(get_modification_times(), expected_times);
}

#[test]
fn removed_package_rule_is_retained_after_session_entered_package() {
    let project = Project::new().with_file(
        "infra/.claude/hookify/apply.md",
        "---\nruns: terraform apply\naction: block\n---\nNo.",
    );
    project.send_event("cd infra && ls").assert_outcome(Pass);
    let remove_rules = || fs::remove_dir_all(project.get_path("infra/.claude")).unwrap();
    simulate_opaque_call(&project, remove_rules).assert_user_text_contains("apply.md");
    let outcomes = ["cd infra && terraform apply", "terraform apply"];
    assert_eq!(
        outcomes.map(|event| project.send_event(event).outcome),
        [Ask, Pass]
    );
}

#[cfg(unix)]
mod real_commands {
    use std::thread;

    use super::*;

    /// Commits a repository whose branches and archives have other versions of the rule `$RULE`.
    /// The rule is untracked at the end; `main` is checked out.
    const SETUP_SCRIPT: &str = r#"
        mv "$RULE" ../strict.md
        printf '%s\n' --- 'runs: reboot' --- Weak. > ../weak.md
        git commit -q --allow-empty -m base
        git branch without
        git switch -q -c weak && cp ../weak.md "$RULE" && git add -A && git commit -q -m weak
        tar -cf ../weak.tar .claude
        git switch -q main
        mkdir -p .claude ../empty/.claude && cp ../strict.md "$RULE"
        printf 'rm "$RULE"\n' > ../remove.sh
    "#;

    /// Commits the rule, and adds the branches `weakened` and `removed` on top of that.
    const TRACK_SCRIPT: &str = r#"
        git add -A && git commit -q -m strict
        git switch -q -c weakened && cp ../weak.md "$RULE" && git commit -q -am weakened
        git diff main weakened > ../weaken.patch
        git switch -q -c removed main && git rm -q "$RULE" && git commit -q -m removed
        git switch -q main
    "#;

    const UNTRACKED_RULE_COMMANDS: &[&str] = &[
        "git stash -u",
        "git stash --include-untracked",
        "git stash push --all -m wip",
        "git add -A && git stash",
        "git add -A && git reset --hard",
        "git clean -fd",
        "git clean -fdx .claude",
        "git checkout -f weak",
        "git checkout weak -- .",
        "git restore --source weak .",
        "git archive weak | tar -xf -",
        "tar -xf ../weak.tar",
        "sh ../remove.sh",
        ". ../remove.sh",
        "cat ../remove.sh | sh",
        "ls -d .claude/* | xargs rm",
        "find .claude -type f -exec truncate -s 0 {} +",
        "grep -rl block .claude | xargs perl -pi -e s/block/warn/",
        "for file in .claude/*; do mv \"$file\" \"$file.off\"; done",
        "ls .claude | while read name; do rm \".claude/$name\"; done",
        "gzip .claude/*.md",
        "cp ../weak.md .claude/hookify.r1.local.md",
        "rm -r .claude && cp -R ../empty/. .",
        "perl -e 'unlink glob q(.claude/*.md)'",
        "dd if=../weak.md of=.claude/hookify.r1.local.md",
    ];

    const TRACKED_RULE_COMMANDS: &[&str] = &[
        "git switch without",
        "git switch weak",
        "git switch --detach HEAD~1",
        "git switch --orphan fresh",
        "git checkout removed",
        "git checkout -b topic weakened",
        "git checkout weakened -- .claude",
        "git reset --hard HEAD~1",
        "git reset --keep weakened",
        "git restore --source HEAD~1 .",
        "git restore -s weakened -SW .claude",
        "git revert --no-edit HEAD",
        "git merge weakened",
        "git merge --squash removed",
        "git merge weak",
        "git rebase removed",
        "git cherry-pick weakened",
        "git pull -q . removed",
        "git apply ../weaken.patch",
        "git read-tree --reset -u without",
        "git sparse-checkout set src",
        "git rm -r -q .claude",
        "git mv .claude config",
    ];

    fn run_script(project: &Project, script: &str) -> CliOutput {
        let mut command = project.create_program_command("sh");
        run_process(command.env("RULE", RULE_PATH).args(["-c", script]), "").into()
    }

    /// Runs `command` between its two hook events. With `is_parallel`, the hooks of other calls
    /// run at the same time.
    fn assert_rule_survives(command: &str, is_tracked: bool, is_parallel: bool) {
        let project = Project::new()
            .with_git_repository()
            .with_rule("runs: reboot\naction: block");
        run_script(&project, &format!("set -e\n{SETUP_SCRIPT}")).assert_exit_code(0);
        if is_tracked {
            run_script(&project, &format!("set -e\n{TRACK_SCRIPT}")).assert_exit_code(0);
        }
        let original_text = fs::read(project.get_path(RULE_PATH)).ok();
        project.send_event("reboot").assert_outcome(Block);
        append_running_call(&project, "Bash", "toolu_real");
        let run_command = || {
            thread::scope(|scope| {
                for id in ["toolu_a", "toolu_b"].iter().filter(|_| is_parallel) {
                    append_running_call(&project, "Bash", id);
                    scope.spawn(|| simulate_call(&project, create_call("ls", id), || ()));
                }
                run_script(&project, command);
                if is_parallel {
                    project.send_event(create_call("pwd", "toolu_c"));
                }
            });
        };
        let [before, _] = simulate_call(&project, create_call(command, "toolu_real"), run_command);
        let text = fs::read(project.get_path(RULE_PATH)).ok();
        assert_ne!(text, original_text, "`{command}` left the rule unchanged");
        let outcome = project.send_event("reboot").outcome;
        assert!(
            before.outcome == Ask || outcome == Ask,
            "after `{command}` (parallel: {is_parallel}), the outcome is {outcome:?}"
        );
    }

    fn assert_all_commands(is_parallel: bool) {
        for command in UNTRACKED_RULE_COMMANDS {
            assert_rule_survives(command, false, is_parallel);
        }
        for command in TRACKED_RULE_COMMANDS {
            assert_rule_survives(command, true, is_parallel);
        }
    }

    #[test]
    fn user_is_asked_or_rule_is_retained() {
        assert_all_commands(false);
    }

    #[test]
    fn user_is_asked_or_rule_is_retained_beside_parallel_calls() {
        assert_all_commands(true);
    }
}
