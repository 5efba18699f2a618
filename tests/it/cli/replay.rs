//! The `replay` subcommand.

use serde_json::json;

use crate::support::*;

fn append_turn(project: &Project, prompt: &str, calls: &[HookEvent]) {
    project.append_transcript_row(project.create_transcript_row("user", json!(prompt)));
    for call in calls {
        project.append_tool_call(call.clone());
    }
    project.append_transcript_row(
        project.create_transcript_row("assistant", json!([{"type": "text", "text": "Done."}])),
    );
}

#[test]
fn counts_matches_of_each_rule() {
    let project = Project::new()
        .with_rule("runs: git push -f\naction: block")
        .with_rule("event: file\npattern: KEY=")
        .with_rule("runs: dd");
    append_turn(
        &project,
        "Ship it",
        &[
            create_bash_call("git push -f"),
            create_bash_call("echo git push -f"),
            create_bash_call("git push -f"),
            create_write_call("conf", "KEY=hunter2"),
        ],
    );
    let output = project
        .run_cli(&["replay"])
        .assert_exit_code(0)
        .assert_stdout_contains("r1 would block 2 times\n  2× Bash: git push -f\n");
    output
        .assert_stdout_contains("1× Write: conf")
        .assert_omits("hunter2")
        .assert_stdout_contains("Never fired: r3")
        .assert_stdout_contains("1 conversation: 4 calls, 1 prompt, 1 stop");
}

#[test]
fn evaluates_each_stop_with_preceding_history() {
    let project = create_blocking_project("stop", "commands_since_edit", "not_runs", "make");
    append_turn(&project, "Explain", &[]);
    append_turn(&project, "Edit", &[create_write_call("a.c", "")]);
    append_turn(&project, "Test", &[create_bash_call("make")]);
    project.append_transcript_row(project.create_transcript_row("user", json!("Delegate")));
    project.append_tool_call_to(
        &project
            .get_transcript_path()
            .with_extension("")
            .join("subagents/agent-a.jsonl"),
        create_write_call("a.c", ""),
    );
    project.append_transcript_row(
        project.create_transcript_row("assistant", json!([{"type": "text", "text": "Delegated."}])),
    );
    append_turn(&project, "Test", &[create_bash_call("make")]);
    let report = project.run_cli(&["replay", "--json"]).parse_json();
    assert_eq!(
        (&report["stops"], &report["rules"][0]["fired"]),
        (&json!(5), &json!(2))
    );
}

#[test]
fn added_text_of_past_write_ignores_current_file() {
    let project = create_blocking_project("file", "added_text", "contains", "dbg!")
        .with_file("a.rs", "dbg!(x)");
    project
        .append_tool_call(create_write_call("a.rs", "dbg!(x)"))
        .run_cli(&["replay"])
        .assert_stdout_contains("r1 would block 1 time");
}

#[test]
fn accepts_draft_rule_and_transcript_paths() {
    let project = Project::new().with_rule("runs: ls");
    project
        .run_cli(&["replay"])
        .assert_exit_code(0)
        .assert_stdout_contains("no conversations");
    project.append_tool_call_to(&project.get_path("old/a.jsonl"), "make && ls");
    for path in ["old/a.jsonl", "old"] {
        project
            .run_cli_with_stdin(
                &["replay", "--rule", "-", path],
                "---\nruns: make\n---\nNo.",
            )
            .assert_stdout_contains("draft would warn 1 time")
            .assert_omits("r1");
    }
    project
        .run_cli(&["replay", ".git/HEAD"])
        .assert_error_contains("JSON Lines");
    project
        .run_cli(&["replay", "none.jsonl"])
        .assert_error_contains("none.jsonl cannot be read");
}

#[test]
fn includes_subdirectory_sessions_but_not_sibling_projects() {
    let project = Project::new().with_rule("runs: ls");
    for (suffix, cwd) in [("-web", "web"), ("-old", "../project-old")] {
        let mut row = project.create_transcript_row(
            "assistant",
            json!([{"type": "tool_use", "name": "Bash", "input": {"command": "ls"}}]),
        );
        row["cwd"] = project.get_path_text(cwd).into();
        let file = format!(
            "{}{suffix}/a.jsonl",
            project.get_transcript_path().parent().unwrap().display()
        );
        project.append_text(file.as_ref(), &row.to_string());
    }
    project
        .run_cli(&["replay"])
        .assert_stdout_contains("1 conversation: 1 call");
}

#[test]
fn reports_the_action_that_was_taken() {
    let project = Project::new()
        .with_rule("event: prompt\npattern: ship\naction: ask")
        .with_rule("pattern: prod\naction: block");
    append_turn(&project, "ship to prod", &[create_bash_call("deploy prod")]);
    project
        .run_cli(&["replay"])
        .assert_stdout_contains("r1 would warn 1 time\n")
        .assert_stdout_contains("r2 would block 1 time and warn 1 time\n");
}

#[test]
fn once_warning_counts_again_after_a_compaction() {
    let project = Project::new().with_rule("runs: make\nonce: true");
    let calls = [create_bash_call("make"), create_bash_call("make")];
    append_turn(&project, "Build", &calls);
    project.append_transcript_row(json!({"type": "system", "subtype": "compact_boundary"}));
    append_turn(&project, "Build", &calls);
    project
        .run_cli(&["replay"])
        .assert_stdout_contains("r1 would warn 2 times");
}

#[test]
fn stop_rule_does_not_count_again_without_a_new_edit() {
    let project = create_blocking_project("stop", "commands_since_edit", "not_runs", "make");
    append_turn(&project, "Edit", &[create_write_call("a.c", "")]);
    append_turn(&project, "Explain", &[]);
    append_turn(&project, "Explain", &[]);
    append_turn(&project, "Edit", &[create_write_call("a.c", "")]);
    project
        .run_cli(&["replay"])
        .assert_stdout_contains("r1 would block 2 times");
}

#[test]
fn subagent_stop_reads_only_that_subagents_history() {
    let project =
        create_blocking_project("subagent_stop", "commands_since_edit", "not_runs", "make");
    append_turn(&project, "Edit", &[create_write_call("main.c", "")]);
    let directory = project
        .get_transcript_path()
        .with_extension("")
        .join("subagents");
    project.append_tool_call_to(
        &directory.join("agent-a.jsonl"),
        create_write_call("a.c", ""),
    );
    project.append_tool_call_to(&directory.join("agent-b.jsonl"), "ls");
    project
        .run_cli(&["replay"])
        .assert_stdout_contains("r1 would block 1 time");
}

#[test]
#[cfg_attr(wine, ignore = "Wine has no git")]
fn worktree_sessions_count_with_paths_relative_to_their_worktree() {
    let edited_source = format_condition("conditions", "edited_files", "glob", "web/src/**");
    let project = Project::new()
        .with_rule(&format!("event: stop\naction: block\n{edited_source}"))
        .with_file(
            "web/.claude/hookify/source.md",
            "---\nevent: file\npaths: src/**\n---\nNo.",
        )
        .with_git_repository();
    project.run_git(&["worktree", "add", "../sibling"]);
    let parent_directory = project.directory.parent().unwrap();
    for root in ["sibling", "project/.claude/worktrees/removed"] {
        let root = parent_directory.join(root).display().to_string();
        let input = json!({"file_path": format!("{root}/web/src/a.ts"), "content": ""});
        let call = json!([{"type": "tool_use", "id": "a", "name": "Write", "input": input}]);
        let result = json!([{"type": "tool_result", "tool_use_id": "a", "content": "ok"}]);
        let directory_name =
            root.replace(|character: char| !character.is_ascii_alphanumeric(), "-");
        let path = project.get_path(&format!("~/.claude/projects/{directory_name}/a.jsonl"));
        for (role, content) in [("assistant", call), ("user", result)] {
            let mut row = project.create_transcript_row(role, content);
            row["cwd"] = root.as_str().into();
            project.append_text(&path, &format!("{row}\n"));
        }
    }
    project
        .run_cli(&["replay"])
        .assert_stdout_contains("source would warn 2 times\n  2× Write: web/src/a.ts\n")
        .assert_stdout_contains("r1 would block 2 times");
}

#[test]
fn rule_on_git_status_is_not_reported_as_never_firing() {
    let project = create_blocking_project("delete", "file_status", "equals", "modified");
    project.append_tool_call("rm a.txt");
    project
        .run_cli(&["replay"])
        .assert_stdout_contains("git's status: r1")
        .assert_omits("Never fired");
}
