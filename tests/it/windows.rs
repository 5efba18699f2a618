//! Windows' path syntax, profile directories and stack size.

use serde_json::json;

use crate::support::*;

const PATH_RULE: &str = "event: read\npaths: config/secrets.yml\naction: block";

/// Returns the absolute form of `path` with backslashes.
fn get_native_path(project: &Project, path: &str) -> String {
    project.get_path_text(path).replace('/', "\\")
}

/// Returns the absolute form of `path` as Git Bash writes it: `/c/…`.
fn get_git_bash_path(project: &Project, path: &str) -> String {
    let text = project.get_path_text(path);
    format!("/{}{}", text[..1].to_lowercase(), &text[2..])
}

/// Returns each spelling of the absolute form of `path`.
fn list_spellings(project: &Project, path: &str) -> [String; 5] {
    let native_path = get_native_path(project, path);
    [
        project.get_path_text(path),
        get_git_bash_path(project, path),
        native_path.to_lowercase(),
        format!(r"\\?\{native_path}"),
        native_path,
    ]
}

#[test]
fn state_is_written_below_profile_variables() {
    let project = Project::new().with_rule("runs: make");
    let default_project = Project::new()
        .with_rule("runs: make")
        .with_env("LOCALAPPDATA", None);
    for project in [project, default_project] {
        project.send_event("make").assert_outcome(Warn);
        let state_directory = project.get_path("~/AppData/Local/hookify");
        let files = project.list_state_files();
        assert!(files.iter().any(|path| path.ends_with("log.jsonl")));
        assert!(files.iter().all(|path| path.starts_with(&state_directory)));
    }
}

#[test]
fn every_spelling_of_project_and_file_matches() {
    let mut project = Project::new().with_rule(PATH_RULE);
    let secret_paths = list_spellings(&project, "config/secrets.yml");
    for directory in list_spellings(&project, "") {
        project = project.with_env("CLAUDE_PROJECT_DIR", Some(&directory));
        // `create_read_call` would rewrite a path that has no drive.
        for path in secret_paths.iter().filter(|path| path.contains(':')) {
            project
                .send_event(create_read_call(path).with_field("cwd", directory.as_str()))
                .assert_outcome(Block);
        }
        project
            .send_event(create_read_call("web/config/secrets.yml"))
            .assert_outcome(Pass);
    }
}

#[test]
#[cfg_attr(not(wine), ignore = "needs the share that check-platforms.sh creates")]
fn project_on_unc_path_loads_rules() {
    let project = Project::new().with_rule(PATH_RULE);
    let directory = get_native_path(&project, "").replace("C:", r"\\hookify-test\c");
    let project = project.with_env("CLAUDE_PROJECT_DIR", Some(&directory));
    for (path, expected_outcome) in [(r"config\secrets.yml", Block), ("README.md", Pass)] {
        let command = format!("Get-Content {directory}{path}");
        project
            .send_event(create_powershell_call(&command).with_field("cwd", directory.as_str()))
            .assert_outcome(expected_outcome);
    }
}

#[test]
fn temp_variable_and_git_bash_tmp_are_temporary() {
    let project = create_blocking_project("delete", "location", "equals", "temporary")
        .with_file("~/AppData/Local/Temp/a.txt", "");
    let temporary_directory = get_native_path(&project, "~/AppData/Local/Temp");
    let project = project.with_env("TEMP", Some(&temporary_directory));
    project
        .assert_outcome(
            Block,
            [
                create_bash_call(&format!(r"rm '{temporary_directory}\a.txt'")),
                create_bash_call("rm /tmp/a.txt"),
                create_powershell_call(r"Remove-Item $env:TEMP\a.txt"),
            ],
        )
        .assert_outcome(Pass, ["rm ~/AppData/Local/a.txt", "rm a.txt"]);
}

#[test]
fn wildcards_expand_after_every_root() {
    let project = Project::new()
        .with_rule(PATH_RULE)
        .with_file("config/secrets.yml", "");
    let native_directory = get_native_path(&project, "config");
    let git_bash_directory = get_git_bash_path(&project, "config");
    project
        .assert_outcome(
            Block,
            [
                create_bash_call(&format!("cat {git_bash_directory}/*.yml")),
                create_bash_call(&format!("cd {git_bash_directory} && cat s*")),
                create_bash_call(&format!("cat {}/*", project.get_path_text("config"))),
                create_bash_call(&format!(r"cat '{native_directory}'/*.yml")),
                create_powershell_call(&format!(r"Get-Content {native_directory}\*.yml")),
                create_powershell_call(&format!(r"type {}\*.yml", &native_directory[2..])),
                create_powershell_call(r"cd .\config; gc ..\c*\s*"),
            ],
        )
        .assert_outcome(Pass, [format!("cat {git_bash_directory}/*.md")]);
}

#[test]
fn powershell_wildcards_ignore_case_and_match_leading_dot() {
    Project::new()
        .with_rule("event: read\npaths: .env\naction: block")
        .with_file(".env", "")
        .assert_outcome(Block, ["gc .EN?", "gc *"].map(create_powershell_call))
        .assert_outcome(Pass, ["cat .EN?", "cat *"]);
}

#[test]
fn enforcing_rule_is_protected_in_any_letter_case() {
    Project::new()
        .with_rule("runs: make\naction: block")
        .assert_outcome(
            Ask,
            [
                create_bash_call("rm .claude/HOOKIFY.R1.local.md"),
                create_powershell_call(r"Remove-Item -Recurse .CLAUDE"),
                create_write_call(".Claude/Hookify.r1.local.MD", ""),
            ],
        );
}

#[test]
fn replay_shortens_native_paths() {
    let project = Project::new().with_rule("event: file\npattern: KEY=");
    project.append_transcript_row(project.create_transcript_row("user", json!("Configure")));
    for path in ["src/a.conf", "~/b.conf"] {
        project.append_tool_call(create_write_call(path, "KEY=1"));
    }
    project
        .run_cli(&["replay"])
        .assert_stdout_contains("Write: src/a.conf")
        .assert_stdout_contains("Write: ~/b.conf");
}

#[test]
fn deepest_nesting_fits_in_stack() {
    let nest_text = |open: &str, text: &str, close: &str, depth: usize| {
        [&open.repeat(depth), text, &close.repeat(depth)].concat()
    };
    for depth in [60, 5000] {
        let project = Project::new()
            .with_rule("runs: rm -rf\naction: ask")
            .with_rule(&format!(
                "event: bash\npattern: {}",
                nest_text("(?=a|", "rm", ")", depth)
            ))
            .with_rule(&format!(
                "event: bash\npattern: {}",
                nest_text("(", "rm", ")+", depth)
            ))
            .with_rule(&format!(
                "runs: dd\nextra: {}",
                nest_text("[", "a", "]", depth)
            ));
        for event in [
            create_bash_call(&nest_text("echo \"$(", "rm -rf x", ")\"", depth)),
            create_bash_call(&nest_text("if a; then ", "rm -rf x", "; fi", depth)),
            create_powershell_call(&nest_text("echo $(", "rm -rf x", ")", depth)),
        ] {
            project.send_event(event).assert_outcome(Ask);
        }
    }
}
