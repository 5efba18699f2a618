//! The second stage of a build, which replaces the unoptimized binary in the background.

use std::fs::{self, File};
use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use super::BLOCKED_COMMAND;
use super::plugin::{DATA_DIRECTORY, Plugin, SUCCESSFUL_BUILD, VERSION};
use crate::support::*;

/// The bytes that the fake cargo appends to an optimized binary.
const OPTIMIZED_SUFFIX: &str = "optimized";
/// The time after which a test that waits for the background process fails.
const WAIT_TIMEOUT: Duration = Duration::from_mins(2);

/// Returns a plugin whose optimized build waits for the script `~/resume`, and runs it first.
fn create_plugin() -> Plugin {
    let mut plugin = Plugin::new();
    plugin.project = plugin.project.with_env("HOOKIFY_NO_OPTIMIZE", None);
    plugin.install_cargo(&format!(
        r#"[ "$3" = release ] || {{ {SUCCESSFUL_BUILD}; exit; }}
        until [ -s ~/resume ]; do [ -d ~ ] || exit 1; sleep 0.05; done
        . ~/resume
        {SUCCESSFUL_BUILD} && printf {OPTIMIZED_SUFFIX} >>"$CARGO_TARGET_DIR/release/hookify""#
    ));
    plugin
}

fn get_build_path(plugin: &Plugin, name: &str) -> PathBuf {
    let path = format!("{DATA_DIRECTORY}/build-{VERSION}/{name}");
    plugin.project.get_path(&path)
}

fn count_optimized_builds(plugin: &Plugin) -> usize {
    let builds = plugin.list_builds();
    builds
        .iter()
        .filter(|line| line.contains("--profile release"))
        .count()
}

fn is_optimized(path: PathBuf) -> bool {
    fs::read(path)
        .unwrap()
        .ends_with(OPTIMIZED_SUFFIX.as_bytes())
}

#[track_caller]
fn wait_until(condition: impl Fn() -> bool) {
    let start_time = Instant::now();
    while !condition() {
        assert!(
            start_time.elapsed() < WAIT_TIMEOUT,
            "the condition is still false after {WAIT_TIMEOUT:?}"
        );
        thread::sleep(Duration::from_millis(20));
    }
}

/// Lets the optimized builds continue with `script`, and waits until `build_count` have ended.
#[track_caller]
fn finish_optimized_builds(plugin: &Plugin, script: &str, build_count: usize) {
    plugin.project.write_file("~/resume", script);
    wait_until(|| count_optimized_builds(plugin) == build_count);
    wait_until(|| !get_build_path(plugin, "optimized/lock.0").exists());
}

#[test]
fn hooks_do_not_wait_for_the_one_optimized_build() {
    for shell in ["/bin/sh", "/bin/bash", "/bin/zsh"].map(PathBuf::from) {
        if !shell.exists() {
            continue;
        }
        let plugin = Plugin {
            shell,
            ..create_plugin()
        };
        for _ in 0..3 {
            plugin.send_prompt().assert_omits("No rule");
            plugin.send_event(BLOCKED_COMMAND).assert_outcome(Block);
        }
        assert!(!is_optimized(plugin.get_entry_path()));

        finish_optimized_builds(&plugin, "true", 1);
        assert!(is_optimized(plugin.get_entry_path()));
        plugin.send_prompt().assert_outcome(Pass);
        plugin.send_event(BLOCKED_COMMAND).assert_outcome(Block);
        assert!(is_optimized(plugin.get_entry_path()));
        assert!(!get_build_path(&plugin, "unoptimized").exists());
        assert!(!get_build_path(&plugin, "optimized/cargo").exists());
        assert_eq!(plugin.list_builds().len(), 2);
    }
}

#[test]
fn next_prompt_resumes_an_interrupted_optimized_build() {
    let plugin = create_plugin();
    plugin.send_prompt();
    finish_optimized_builds(&plugin, "kill -9 $$", 1);
    plugin.send_event(BLOCKED_COMMAND).assert_outcome(Block);
    assert!(!is_optimized(plugin.get_entry_path()));

    plugin.project.write_file("~/resume", "");
    plugin.send_prompt().assert_outcome(Pass);
    finish_optimized_builds(&plugin, "true", 2);
    assert!(is_optimized(plugin.get_entry_path()));
}

#[test]
fn failed_optimized_build_keeps_the_binary_and_is_retried_after_a_day() {
    let plugin = create_plugin();
    plugin.send_prompt();
    finish_optimized_builds(&plugin, "exit 101", 1);
    plugin.send_event(BLOCKED_COMMAND).assert_outcome(Block);

    // The optimizer runs in the foreground here, so that the test knows when it has ended.
    let mut command = plugin.create_shell_command(r#""$CLAUDE_PLUGIN_ROOT/bin/hookify""#);
    assert!(
        run_process(command.env("hookify_is_optimizer", "1"), "")
            .status
            .success()
    );
    assert_eq!(count_optimized_builds(&plugin), 1);

    let failure = File::open(get_build_path(&plugin, "optimized/failure")).unwrap();
    failure
        .set_modified(SystemTime::now() - Duration::from_hours(25))
        .unwrap();
    plugin.project.write_file("~/resume", "");
    plugin.send_prompt().assert_outcome(Pass);
    finish_optimized_builds(&plugin, "true", 2);
    assert!(is_optimized(plugin.get_entry_path()));
}

#[test]
fn optimized_build_of_outdated_sources_is_discarded() {
    let plugin = create_plugin();
    plugin.send_prompt();
    wait_until(|| count_optimized_builds(&plugin) == 1);
    let manifest = File::open(plugin.root.join("Cargo.toml")).unwrap();
    manifest
        .set_modified(SystemTime::now() + Duration::from_hours(1))
        .unwrap();

    // The first stage does not wait for the lock of the second.
    let mut command = plugin.create_hook_command("UserPromptSubmit");
    plugin
        .send_event_to(
            command.env("HOOKIFY_NO_OPTIMIZE", "1"),
            &create_prompt_event("Hello"),
        )
        .assert_user_text_contains("finished building");
    finish_optimized_builds(&plugin, "true", 1);
    assert!(!is_optimized(get_build_path(&plugin, "hookify")));
    assert!(!is_optimized(plugin.get_entry_path()));

    plugin.send_prompt();
    finish_optimized_builds(&plugin, "true", 2);
    assert!(is_optimized(plugin.get_entry_path()));
}
