//! The directories that rules load from, and precedence between rules of the same name.

use crate::support::*;

fn format_rule(name: &str, extra_frontmatter: &str) -> String {
    format!("---\nruns: {name}\n{extra_frontmatter}\n---\nAbout {name}.")
}

#[test]
fn loads_only_documented_rule_locations() {
    let loaded_paths = [
        ".claude/hookify.a.local.md",
        ".claude/hookify.b.md",
        ".claude/hookify/c.md",
        "~/.claude/hookify.d.local.md",
        "~/.claude/hookify/e.md",
        "~/.claude/steerhook/f.md",
    ];
    let ignored_paths = [
        ".claude/g.md",
        ".claude/hookify.h.md.bak",
        "hookify.i.local.md",
        "../.claude/hookify.j.local.md",
    ];
    let project = Project::new().with_file(".claude/hookify/README.md", "# Our rules");
    for (path, name) in loaded_paths.iter().chain(&ignored_paths).zip('a'..) {
        project.write_file(path, format_rule(&name.to_string(), ""));
    }
    project
        .assert_outcome(Warn, ["a", "b", "c", "d", "e", "f"])
        .assert_outcome(Pass, ["g", "h", "i", "j"]);
    project.send_event("c").assert_agent_text_contains("[c]");
}

#[test]
fn environment_variables_override_rule_directories() {
    let project = Project::new()
        .with_rule("runs: a")
        .with_file("~/steer/b.md", format_rule("b", ""))
        .with_file("~/cfg/hookify.c.md", format_rule("c", ""));
    let project = project
        .with_env("STEERHOOK_RULES_DIR", Some("~/steer"))
        .with_env("CLAUDE_CONFIG_DIR", Some("~/cfg"));
    project.assert_outcome(Warn, ["a", "b", "c"]);
    project
        .with_env("HOOKIFY_PROJECT_RULES", Some("0"))
        .assert_outcome(Pass, ["a"])
        .assert_outcome(Warn, ["b"]);
}

#[test]
fn subdirectory_inherits_repository_rules() {
    let project = Project::new()
        .with_rule("paths: web/gen/**")
        .with_file("web/.claude/hookify.b.md", format_rule("b", ""));
    project.assert_outcome(Pass, ["b"]);
    let subdirectory = project.get_path_text("web");
    project
        .with_env("CLAUDE_PROJECT_DIR", Some(&subdirectory))
        .assert_outcome(
            Warn,
            [create_bash_call("b"), create_write_call("web/gen/a.ts", "")],
        );
}

#[test]
fn worktree_inherits_missing_rule_files() {
    let project = Project::new()
        .with_rule("paths: gen/**")
        .with_rule("runs: old")
        .with_file(".git/worktrees/w/commondir", "../..\n")
        .with_file("../tree/.git", "gitdir: ../project/.git/worktrees/w\n")
        .with_file(
            "../tree/.claude/hookify.r2.local.md",
            format_rule("new", ""),
        );
    let worktree_directory = project.get_path_text("../tree");
    let project = project.with_env("CLAUDE_PROJECT_DIR", Some(&worktree_directory));
    project
        .assert_outcome(
            Warn,
            [
                create_bash_call("new"),
                create_write_call("../tree/gen/a", ""),
            ],
        )
        .assert_outcome(Pass, ["old"]);
}

#[test]
fn project_overrides_user_warning_but_not_enforcing_rule() {
    let project = Project::new();
    for (name, directory, action) in [
        ("a", "hookify", "warn"),
        ("b", "hookify", "block"),
        ("c", "steerhook", "warn"),
    ] {
        project.write_file(
            &format!("~/.claude/{directory}/{name}.md"),
            format_rule(name, &format!("action: {action}")),
        );
        project.write_file(
            &format!(".claude/hookify.{name}.local.md"),
            "---\nenabled: false\n---\n",
        );
    }
    project
        .assert_outcome(Pass, ["a"])
        .assert_outcome(Block, ["b"])
        .assert_outcome(Warn, ["c"]);
}

#[test]
fn loads_file_reachable_by_two_paths_once() {
    let project = Project::new().with_file("~/.claude/hookify.a.md", format_rule("a", ""));
    let home_directory = project.get_path_text("~/");
    let project = project.with_env("CLAUDE_PROJECT_DIR", Some(&home_directory));
    assert_eq!(project.send_event("a").agent_text, "[a]\nAbout a.");
    assert_eq!(
        project
            .run_cli(&["log", "--json"])
            .parse_json()
            .as_array()
            .unwrap()
            .len(),
        1
    );
}

#[test]
fn reports_local_file_without_frontmatter() {
    Project::new()
        .with_file(".claude/hookify.a.local.md", "pattern: x")
        .send_event("ls")
        .assert_outcome(Notice)
        .assert_user_text_contains("does not start with frontmatter");
}

#[test]
fn extension_ignores_letter_case() {
    Project::new()
        .with_file(".claude/hookify.a.local.MD", format_rule("a", ""))
        .with_file(".claude/hookify/b.Md", format_rule("b", ""))
        .with_file("~/.claude/steerhook/c.MD", format_rule("c", ""))
        .assert_outcome(Warn, ["a", "b", "c"]);
}

#[test]
fn reports_rule_in_subdirectory() {
    for directory in [
        ".claude/hookify/git",
        "~/.claude/hookify/a/b",
        "~/.claude/steerhook/a",
    ] {
        let project = Project::new()
            .with_file(&format!("{directory}/README.md"), "# Our rules")
            .with_file(&format!("{directory}/notes.md"), "# Notes")
            .with_file(
                &format!("{directory}/old.md"),
                format_rule("a", "enabled: false"),
            );
        project.assert_outcome(Pass, ["a"]);
        project.write_file(&format!("{directory}/push.md"), format_rule("a", ""));
        project.assert_outcome(Notice, ["a"]);
        project
            .send_event("ls")
            .assert_user_text_contains("push.md");
    }
}

#[cfg(unix)]
#[test]
fn reports_dangling_link_as_rule_directory() {
    for path in [".claude", "~/.claude/hookify", "~/.claude/steerhook"] {
        let project = Project::new();
        std::os::unix::fs::symlink("missing", project.get_path(path)).unwrap();
        project.assert_outcome(Notice, ["ls"]);
        project
            .send_event("ls")
            .assert_user_text_contains(path)
            .assert_user_text_contains("target does not exist");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn loads_paths_with_backslash_or_invalid_unicode() {
    use std::os::unix::ffi::OsStrExt;

    for name in [&b"a\\b"[..], b"caf\xe9"] {
        let project = Project::new();
        let name = std::ffi::OsStr::from_bytes(name);
        let directory = project.directory.with_file_name(name);
        let rules_directory = directory.join(".claude/hookify");
        std::fs::create_dir_all(&rules_directory).unwrap();
        let rule_path = rules_directory.join(name).with_extension("md");
        std::fs::write(&rule_path, format_rule("make", "action: block")).unwrap();
        std::thread::sleep(std::time::Duration::from_millis(30));
        // The first call reads the file, and the later ones the cache.
        for (line, expected_outcome) in [("make", Block), ("make", Block), ("rm -r .claude", Ask)] {
            let call = create_bash_call(line).with_field("cwd", directory.to_string_lossy());
            let mut command = project.create_command(&["PreToolUse"]);
            command
                .env("CLAUDE_PROJECT_DIR", &directory)
                .current_dir(&directory);
            let output = run_process(&mut command, project.build_payload(&call));
            HookResponse::parse("PreToolUse", &output).assert_outcome(expected_outcome);
        }
    }
}
