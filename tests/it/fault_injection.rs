//! A valid `block` rule still blocks despite invalid files, unwritable directories, concurrent
//! calls and killed processes.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use crate::support::*;

const INVALID_RULE_PATH: &str = ".claude/hookify.invalid.local.md";
const UNPRIVILEGED_USER_ID: u32 = 65534;

fn create_enforcing_project() -> Project {
    Project::new()
        .with_rule("runs: rm -rf\naction: block")
        .with_rule("runs: rm\nonce: true")
}

fn create_fifo(project: &Project, path: &str) {
    assert!(
        Command::new("mkfifo")
            .arg(project.get_path(path))
            .status()
            .unwrap()
            .success()
    );
}

/// Sends `call` as a user other than root, who would bypass file permissions.
fn send_event_unprivileged(project: &Project, call: &HookEvent) -> HookResponse {
    let (root, binary) = (project.get_path(".."), project.get_path("../hookify"));
    assert!(
        Command::new("cp")
            .args([&project.binary_path, &binary])
            .status()
            .unwrap()
            .success()
    );
    fs::set_permissions(root, Permissions::from_mode(0o755)).unwrap();
    let mut command = project.create_program_command(binary);
    // SAFETY: `geteuid` has no preconditions.
    if unsafe { libc::geteuid() } == 0 {
        command.uid(UNPRIVILEGED_USER_ID).gid(UNPRIVILEGED_USER_ID);
    }
    HookResponse::parse(
        call.get_name(),
        &run_process(command.arg(call.get_name()), project.build_payload(call)),
    )
}

/// Limits each file that `command` writes to `max_size` bytes, to simulate a full disk.
fn limit_file_size(mut command: Command, max_size: u64) -> Command {
    // SAFETY: `setrlimit` is safe to call between `fork` and `exec`.
    unsafe {
        command.pre_exec(move || {
            libc::setrlimit(
                libc::RLIMIT_FSIZE,
                &libc::rlimit {
                    rlim_cur: max_size,
                    rlim_max: max_size,
                },
            );
            Ok(())
        });
    }
    command
}

#[test]
fn reports_rule_file_that_is_not_a_regular_file() {
    let file_creators: [fn(&Project); 5] = [
        |project| create_fifo(project, INVALID_RULE_PATH),
        |project| symlink("/dev/zero", project.get_path(INVALID_RULE_PATH)).unwrap(),
        |project| symlink("nowhere", project.get_path(INVALID_RULE_PATH)).unwrap(),
        |project| {
            symlink(
                project.get_path(INVALID_RULE_PATH),
                project.get_path(INVALID_RULE_PATH),
            )
            .unwrap()
        },
        |project| fs::create_dir(project.get_path(INVALID_RULE_PATH)).unwrap(),
    ];
    for create_file in file_creators {
        let project = create_enforcing_project();
        create_file(&project);
        project
            .send_event("rm -rf x")
            .assert_outcome(Block)
            .assert_user_text_contains("hookify.invalid.local.md:1: the file cannot be read");
        project
            .run_cli(&["check"])
            .assert_exit_code(1)
            .assert_stdout_contains("cannot be read");
    }
}

#[test]
fn reports_unreadable_rule_file() {
    let project = create_enforcing_project().with_file(INVALID_RULE_PATH, "---\nruns: ls\n---\n");
    fs::set_permissions(
        project.get_path(INVALID_RULE_PATH),
        Permissions::from_mode(0o000),
    )
    .unwrap();
    send_event_unprivileged(&project, &create_bash_call("rm -rf x"))
        .assert_outcome(Block)
        .assert_user_text_contains("make it readable");
}

#[test]
fn reports_deeply_nested_yaml_and_exponential_aliases() {
    let format_alias_level = |level: usize| {
        format!(
            "&a{level} [{}]",
            vec![format!("*a{}", level - 1); 9].join(", ")
        )
    };
    let exponential_aliases = format!(
        "event: [&a0 bash, {}]",
        (1..12)
            .map(format_alias_level)
            .collect::<Vec<_>>()
            .join(", ")
    );
    let nested_lists: String = (0..1000)
        .map(|depth| format!("\n{}- ", " ".repeat(depth)))
        .collect();
    let nested_documents = [
        format!("event: {}", "[".repeat(400_000)),
        format!("event:\n  {}x", "- ".repeat(400_000)),
        format!("event:{nested_lists}x"),
    ];
    for yaml in nested_documents.into_iter().chain([exponential_aliases]) {
        let project = create_enforcing_project()
            .with_file(INVALID_RULE_PATH, format!("---\nruns: ls\n{yaml}\n---\n"));
        project
            .send_event("rm -rf x")
            .assert_outcome(Block)
            .assert_user_text_contains("invalid YAML");
    }
}

#[test]
fn file_text_and_transcript_do_not_block_on_fifo_or_device() {
    let project = create_blocking_project("file", "file_text", "not_contains", "x").with_rule(
        &format_condition("conditions", "transcript", "contains", "x"),
    );
    create_fifo(&project, "pipe");
    for path in ["pipe", "/dev/zero"] {
        project
            .send_event(
                create_write_call(path, "")
                    .with_field("transcript_path", project.get_path_text(path))
                    .with_field("tool_use_id", ()),
            )
            .assert_outcome(Block);
    }
}

#[test]
fn rule_blocks_or_is_reported_during_concurrent_rewrite() {
    let (project, is_done) = (create_enforcing_project(), AtomicBool::new(false));
    let text = fs::read(project.get_path(".claude/hookify.r1.local.md")).unwrap();
    let responses = thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Ordering::Relaxed) {
                project.write_file(".claude/hookify.r1.local.md", &text);
                thread::sleep(Duration::from_micros(300));
            }
        });
        let send_call = |index: usize| {
            project.send_event(
                create_bash_call("rm -rf x").with_field("session_id", index.to_string()),
            )
        };
        let responses = scope
            .spawn(move || (0..150).map(send_call).collect::<Vec<_>>())
            .join();
        is_done.store(true, Ordering::Relaxed);
        responses.unwrap()
    });
    assert!(responses.iter().all(|response| response.outcome == Block || response.user_text.contains("r1.local.md")));
    project.assert_outcome(Block, ["rm -rf x"]);
}

#[test]
fn read_only_full_or_unset_home_does_not_change_response() {
    let (project, call) = (create_enforcing_project(), create_bash_call("rm -rf x"));
    fs::set_permissions(&project.home_directory, Permissions::from_mode(0o555)).unwrap();
    send_event_unprivileged(&project, &call).assert_outcome(Block);
    fs::set_permissions(&project.home_directory, Permissions::from_mode(0o755)).unwrap();
    let output = run_process(
        &mut limit_file_size(project.create_command(&["PreToolUse"]), 0),
        project.build_payload(&call),
    );
    HookResponse::parse("PreToolUse", &output).assert_outcome(Block);
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "no variable moves ~/Library")]
fn blocks_without_home_variable() {
    // Without HOME, hookify uses the account's real home directory, which a test must not modify.
    let mut project = create_enforcing_project();
    for name in ["XDG_CACHE_HOME", "XDG_STATE_HOME", "CLAUDE_CONFIG_DIR"] {
        project = project.with_env(name, Some("/dev/null/none"));
    }
    project
        .with_env("HOME", None)
        .send_event("rm -rf x")
        .assert_outcome(Block);
}

#[test]
fn concurrent_calls_all_block_and_warn_once() {
    let project = create_enforcing_project();
    thread::sleep(Duration::from_millis(30));
    let mut children: Vec<_> = (0..200)
        .map(|_| project.create_command(&["PreToolUse"]).spawn().unwrap())
        .collect();
    for child in &mut children {
        std::io::Write::write_all(
            child.stdin.as_mut().unwrap(),
            project
                .build_payload(&create_bash_call("rm -rf x"))
                .as_bytes(),
        )
        .unwrap();
    }
    let responses = children.into_iter().map(|child| {
        HookResponse::parse("PreToolUse", &child.wait_with_output().unwrap()).assert_outcome(Block)
    });
    assert_eq!(
        responses
            .filter(|response| response.agent_text.contains("[r2]"))
            .count(),
        1
    );
    assert_eq!(
        project.run_cli(&["list", "--json"]).parse_json()[0]["fired"],
        200
    );
}

#[test]
fn truncated_write_leaves_state_consistent() {
    for max_file_size in (0..400).step_by(13) {
        let project = create_enforcing_project();
        let rule = fs::read(project.get_path(".claude/hookify.r1.local.md")).unwrap();
        run_process(
            &mut limit_file_size(project.create_command(&["PreToolUse"]), max_file_size),
            project.build_payload(&create_bash_call("rm -rf x")),
        );
        project.send_event("rm -rf x").assert_outcome(Block);
        assert!(project.run_cli(&["list", "--json"]).parse_json()[0]["fired"].as_u64() >= Some(1));
        if max_file_size < rule.len() as u64 {
            CliOutput::from(run_process(
                &mut limit_file_size(project.create_command(&["disable", "r1"]), max_file_size),
                "",
            ))
            .assert_error_contains("was not changed");
            CliOutput::from(run_process(
                &mut limit_file_size(project.create_command(&["add", "sudo"]), max_file_size),
                "",
            ))
            .assert_error_contains("cannot be written");
            assert_eq!(
                fs::read(project.get_path(".claude/hookify.r1.local.md")).unwrap(),
                rule
            );
            assert_eq!(
                fs::read_dir(project.get_path(".claude")).unwrap().count(),
                2
            );
        }
    }
}

#[test]
fn killed_process_leaves_state_consistent() {
    let (project, mut random) = (create_enforcing_project(), fastrand::Rng::with_seed(1));
    for iteration in 0..150 {
        for file in project.list_state_files() {
            fs::remove_file(file).unwrap();
        }
        let toggle_arguments = [["enable", "disable"][iteration % 2], "r2"];
        for arguments in [&["PreToolUse"][..], &toggle_arguments] {
            let mut child = project.create_command(arguments).spawn().unwrap();
            let _ = std::io::Write::write_all(
                child.stdin.as_mut().unwrap(),
                project
                    .build_payload(&create_bash_call("rm -rf x"))
                    .as_bytes(),
            );
            thread::sleep(Duration::from_micros(random.u64(..2500)));
            child.kill().unwrap();
            child.wait().unwrap();
        }
        project
            .send_event("rm -rf x")
            .assert_outcome(Block)
            .assert_omits("[hookify]");
    }
}

#[test]
fn corrupt_session_state_and_snapshots_change_no_decision() {
    let project = Project::new()
        .with_rule("runs: rm -rf\naction: block")
        .with_warm_cache();
    for content in [&b""[..], b"\x01", &[0xff; 4096]] {
        for path in project.list_state_files() {
            fs::write(path, content).unwrap();
        }
        project.send_event("rm -rf x").assert_outcome(Block);
        project.send_event("ls").assert_outcome(Pass);
    }
}
