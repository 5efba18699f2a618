//! The `list` and `log` subcommands.

use crate::support::*;

#[test]
fn list_shows_status_and_match_count_of_each_rule() {
    let project = Project::new()
        .with_rule_and_message("runs: make\naction: block", "First line.\nSecond line.")
        .with_rule("pattern: (")
        .with_rule("name: mine\nenabled: false")
        .with_file(
            "~/.claude/hookify.mine.md",
            "---\nevent: file, read\npattern: x\n---\nMine.",
        );
    for _ in 0..2 {
        project.send_event("make");
    }
    let output = project
        .run_cli(&["list"])
        .assert_exit_code(0)
        .assert_omits("Second line.")
        .assert_stdout_contains("r2.local.md:2: ");
    let output =
        output.assert_stdout_contains("r1    on        bash       block   project  2\n  First line.\n  .claude/hookify.r1.local.md\n");
    let output = output
        .assert_stdout_contains("mine  silenced  file,read  warn    user     0")
        .assert_stdout_contains("silenced by .claude/hookify.r3.local.md");
    output.assert_stdout_contains("4 rules: 1 on, 1 off, 1 silenced, 1 broken");
}

#[test]
fn empty_list_suggests_add() {
    Project::new()
        .run_cli(&["list"])
        .assert_exit_code(0)
        .assert_stdout_contains("hookify add --pack safety");
}

#[test]
fn log_has_one_line_per_match() {
    let project = Project::new()
        .with_rule("runs: make\naction: ask")
        .with_rule("event: prompt\npattern: hello");
    for call in [
        create_bash_call("make hunter2"),
        create_bash_call("ls"),
        create_prompt_event("hello"),
    ] {
        project.send_event(call);
    }
    let output = project
        .run_cli(&["log"])
        .assert_stdout_contains("r1  ask    Bash    ")
        .assert_stdout_contains("r2  warn   prompt  ")
        .assert_omits("hunter2");
    assert_eq!(output.stdout.lines().count(), 2);
    assert_eq!(
        project.run_cli(&["log", "-n", "1", "--json"]).parse_json()[0]["rule"],
        "r2"
    );
}

#[test]
fn log_size_is_bounded() {
    let rule = format!("name: {}\nruns: make", "n".repeat(200));
    let mut project = Project::new();
    for _ in 0..100 {
        project = project.with_rule(&rule);
    }
    for _ in 0..40 {
        project.send_event("make");
    }
    let log_files = project.list_state_files().into_iter().filter(|file| {
        file.extension()
            .is_some_and(|extension| extension == "jsonl")
    });
    let total_size: u64 = log_files.map(|file| file.metadata().unwrap().len()).sum();
    assert!((200_000..700_000).contains(&total_size), "{total_size}");
}

#[test]
#[cfg_attr(wine, ignore = "Wine has no git")]
fn list_and_project_log_include_worktrees_even_removed_ones() {
    let project = Project::new()
        .with_rule("runs: make")
        .with_file("~/.claude/hookify.other.md", "---\nruns: ls\n---\nNo.")
        .with_file("../unrelated/a", "")
        .with_git_repository();
    project.run_git(&["worktree", "add", "../sibling"]);
    project.run_git(&["worktree", "add", ".claude/worktrees/task"]);
    for directory in [".", "../sibling", ".claude/worktrees/task", "../unrelated"] {
        let directory = project.get_path_text(directory);
        let event = create_bash_call("make; ls").with_field("cwd", directory.as_str());
        let mut command = project.create_command(&[event.get_name()]);
        run_process(
            command.env("CLAUDE_PROJECT_DIR", &directory),
            project.build_payload(&event),
        );
    }
    project.run_git(&["worktree", "remove", ".claude/worktrees/task"]);
    let rules = project.run_cli(&["list", "--json"]).parse_json();
    assert_eq!([&rules[0]["fired"], &rules[1]["fired"]], [4, 3]);
    let cases: [(&[&str], usize); 4] = [
        (&[], 7),
        (&["--project"], 6),
        (&["--rule", "other"], 4),
        (&["--project", "--rule", "other"], 3),
    ];
    for (flags, expected_count) in cases {
        let output = project.run_cli(&[&["log"], flags].concat());
        assert_eq!(output.stdout.lines().count(), expected_count, "{flags:?}");
    }
    project
        .run_cli(&["log", "--rule", "none"])
        .assert_stdout_contains("No entry");
}
