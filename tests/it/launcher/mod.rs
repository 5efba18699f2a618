//! `bin/hookify` and the hook manifests, started as the hosts start them.

mod optimization;
mod plugin;

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::thread;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::support::*;
use plugin::{DATA_DIRECTORY, Plugin, SUCCESSFUL_BUILD, VERSION, read_json};

const BLOCKED_COMMAND: &str = "rm -rf x";

fn read_manifest(path: &str) -> Value {
    read_json(&Path::new(REPOSITORY).join(path))
}

fn create_built_plugin() -> Plugin {
    let plugin = Plugin::new();
    plugin.install_cargo(SUCCESSFUL_BUILD).send_prompt();
    plugin
}

#[test]
fn first_hook_builds_once_outside_the_plugin_and_the_project() {
    let plugin = Plugin::new();
    let original_files = plugin.list_files();
    plugin
        .install_cargo(SUCCESSFUL_BUILD)
        .send_prompt()
        .assert_user_text_contains("finished building");
    plugin
        .send_event(BLOCKED_COMMAND)
        .assert_outcome(Block)
        .assert_omits("building");
    plugin
        .run_cli("list")
        .assert_exit_code(0)
        .assert_stdout_contains("r1");
    let expected_build = format!(
        "/ build --profile bootstrap --locked --manifest-path {}/Cargo.toml",
        plugin.root.display()
    );
    assert_eq!(plugin.list_builds(), [expected_build]);
    assert_eq!(plugin.list_files(), original_files);
}

#[test]
fn installed_plugin_starts_the_bare_binary_and_needs_no_other_program() {
    let plugin = create_built_plugin();
    fs::remove_dir_all(plugin.project.get_path("~/tools")).unwrap();
    let event = create_prompt_event("Hello");
    let output = run_process(
        &mut plugin.create_hook_command(event.get_name()),
        plugin.project.build_payload(&event),
    );
    assert_eq!((output.stdout, output.stderr), (vec![], vec![]));
    assert!(
        fs::read(plugin.get_entry_path()).unwrap()
            == fs::read(&plugin.project.binary_path).unwrap()
    );
    plugin.run_cli("--version").assert_exit_code(0);
}

#[test]
fn hooks_reuse_a_build_from_the_terminal() {
    let plugin = Plugin::new();
    let output = plugin.install_cargo(SUCCESSFUL_BUILD).run_cli("--version");
    assert!(output.assert_exit_code(0).stderr.contains("building"));
    plugin.send_prompt();
    plugin.send_event(BLOCKED_COMMAND).assert_outcome(Block);
    assert_eq!(plugin.list_builds().len(), 1);
}

#[test]
fn concurrent_hooks_wait_for_one_build() {
    let plugin = Plugin::new();
    plugin.install_cargo(&format!("sleep 1; {SUCCESSFUL_BUILD}"));
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| plugin.send_prompt().assert_omits("No rule"));
        }
    });
    plugin.send_event(BLOCKED_COMMAND).assert_outcome(Block);
    assert_eq!(plugin.list_builds().len(), 1);
}

#[test]
fn missing_cargo_is_explained_once_a_turn_and_calls_ask() {
    let plugin = Plugin::new();
    plugin
        .send_event(create_session_start_event())
        .assert_outcome(Pass);
    let response = plugin.send_prompt().assert_outcome(Notice);
    response
        .assert_user_text_contains("rustup.rs")
        .assert_omits("**");
    for event_name in ["PreToolUse", "PreSkillShellCommand"] {
        let response =
            plugin.send_event(create_bash_call("ls").with_field("hook_event_name", event_name));
        response
            .assert_outcome(Ask)
            .assert_user_text_contains("cargo was not found")
            .assert_omits("rustup.rs");
    }
    plugin
        .send_event(create_bash_call("ls").with_output(""))
        .assert_outcome(Pass);
    plugin
        .send_event(create_stop_event("Done"))
        .assert_outcome(Pass);
    plugin.run_cli("list").assert_error_contains("rustup.rs");

    plugin
        .install_cargo(SUCCESSFUL_BUILD)
        .send_event(BLOCKED_COMMAND)
        .assert_outcome(Block);
    assert!(!plugin.get_entry_path().is_symlink());
}

#[test]
fn failed_build_is_reported_and_not_retried_for_each_call() {
    let plugin = Plugin::new();
    plugin.install_cargo(
        r#"printf 'error: rustc 1.80.0 is not supported by "hookify" \\ \033[0m\n' >&2; exit 101"#,
    );
    for _ in 0..3 {
        let response = plugin
            .send_prompt()
            .assert_user_text_contains("cargo 1.80.0");
        response
            .assert_user_text_contains("rustc 1.80.0 is not supported")
            .assert_user_text_contains("rustup update");
        plugin
            .send_event("ls")
            .assert_outcome(Ask)
            .assert_user_text_contains("the build failed");
    }
    plugin
        .run_cli("list")
        .assert_error_contains("rustup update");
    assert_eq!(plugin.list_builds().len(), 1);
    plugin
        .install_cargo(SUCCESSFUL_BUILD)
        .send_event(create_session_start_event());
    plugin.send_event(BLOCKED_COMMAND).assert_outcome(Block);
}

#[test]
fn next_call_resumes_a_killed_build() {
    let plugin = Plugin::new();
    let mut command = plugin
        .install_cargo("sleep 50")
        .create_hook_command("SessionStart");
    let mut child = command.process_group(0).spawn().unwrap();
    while plugin.list_builds().is_empty() {
        assert!(child.try_wait().unwrap().is_none());
        thread::sleep(Duration::from_millis(10));
    }
    // SAFETY: the process group was created above, and contains only the hook.
    unsafe { libc::killpg(child.id().cast_signed(), libc::SIGKILL) };
    child.wait().unwrap();
    let response = plugin.install_cargo("kill -9 $$").send_event("ls");
    response
        .assert_outcome(Ask)
        .assert_user_text_contains("interrupted");
    plugin
        .install_cargo(SUCCESSFUL_BUILD)
        .send_event(BLOCKED_COMMAND)
        .assert_outcome(Block);
}

#[test]
fn empty_binary_is_rebuilt_and_an_empty_build_fails() {
    let plugin = create_built_plugin();
    let built_path = plugin
        .project
        .get_path(&format!("{DATA_DIRECTORY}/build-{VERSION}/hookify"));
    for (path, expected_build_count) in [(plugin.get_entry_path(), 1), (built_path, 2)] {
        fs::write(path, "").unwrap();
        plugin.send_prompt();
        plugin.send_event(BLOCKED_COMMAND).assert_outcome(Block);
        assert_eq!(plugin.list_builds().len(), expected_build_count);
    }
    let plugin = Plugin::new();
    plugin.install_cargo(&format!(
        r#"{SUCCESSFUL_BUILD}; : >"$CARGO_TARGET_DIR/$3/hookify""#
    ));
    plugin
        .send_prompt()
        .assert_user_text_contains("missing or empty");
    plugin.send_event("ls").assert_outcome(Ask);
}

#[test]
fn reloaded_update_never_runs_the_old_binary() {
    let mut plugin = create_built_plugin();
    let old_entry_path = plugin.get_entry_path();
    plugin.install_version("~/updated plugin", "99.0.0");
    assert!(!plugin.get_entry_path().exists());
    plugin.install_cargo("exit 101").send_prompt();
    plugin.send_event(BLOCKED_COMMAND).assert_outcome(Ask);
    assert!(old_entry_path.exists(), "another session may still use it");

    fs::remove_dir_all(plugin.project.get_path("~/my plugin")).unwrap();
    plugin
        .install_cargo(SUCCESSFUL_BUILD)
        .send_event(create_session_start_event());
    assert_eq!(
        fs::read_dir(plugin.project.get_path(DATA_DIRECTORY))
            .unwrap()
            .count(),
        2
    );
}

#[test]
fn update_in_place_never_runs_the_old_binary_from_the_loaded_hooks() {
    let mut plugin = create_built_plugin();
    let hooks_path = plugin.root.join("hooks/hooks.json");
    let loaded_hooks = fs::read(&hooks_path).unwrap();
    plugin.install_version("~/my plugin", "99.0.0");
    fs::write(hooks_path, loaded_hooks).unwrap();
    plugin.install_cargo("exit 101").send_prompt();
    plugin.send_event(BLOCKED_COMMAND).assert_outcome(Ask);
}

#[test]
fn checkout_is_rebuilt_once_after_a_deep_source_gets_a_future_time() {
    let plugin = Plugin::new();
    let source_path = "~/my plugin/src/a/b/c/d/e.rs";
    plugin.project.write_file("~/my plugin/.git/HEAD", "");
    plugin.project.write_file(source_path, "");
    plugin.install_cargo(SUCCESSFUL_BUILD).send_prompt();
    let source = File::open(plugin.project.get_path(source_path)).unwrap();
    source
        .set_modified(SystemTime::now() + Duration::from_hours(1))
        .unwrap();
    for _ in 0..3 {
        plugin.send_prompt();
    }
    plugin.send_event(BLOCKED_COMMAND).assert_outcome(Block);
    assert_eq!(plugin.list_builds().len(), 2);
}

#[test]
fn unwritable_data_directory_is_reported() {
    let plugin = Plugin::new();
    plugin.project.write_file(DATA_DIRECTORY, "not a directory");
    plugin
        .install_cargo(SUCCESSFUL_BUILD)
        .send_prompt()
        .assert_user_text_contains("tool calls are denied");
    plugin.run_cli("list").assert_exit_code(0);
    assert_eq!(plugin.list_builds().len(), 1);
}

#[test]
fn prebuilt_plugin_selects_the_binary_of_its_platform() {
    let current_platform = match std::env::consts::OS {
        "macos" => "macos-universal".to_owned(),
        system => format!("{system}-{}", std::env::consts::ARCH),
    };
    for path in [format!("{current_platform}/hookify"), "hookify".to_owned()] {
        let plugin = Plugin::new();
        fs::remove_file(plugin.root.join("Cargo.toml")).unwrap();
        plugin.install_prebuilt_binary("linux-other/hookify");
        plugin
            .send_prompt()
            .assert_user_text_contains("no binary for this machine");
        plugin.install_prebuilt_binary(&path);
        plugin.send_prompt().assert_outcome(Pass);
        plugin.send_event(BLOCKED_COMMAND).assert_outcome(Block);
        plugin.run_cli("list").assert_exit_code(0);
    }
}

#[test]
fn every_installed_shell_can_build() {
    for shell in ["/bin/bash", "/bin/dash", "/bin/zsh"] {
        if !Path::new(shell).exists() {
            continue;
        }
        let plugin = Plugin {
            shell: shell.into(),
            ..Plugin::new()
        };
        plugin
            .install_cargo("exit 101")
            .send_prompt()
            .assert_user_text_contains("the build failed");
        plugin
            .install_cargo(SUCCESSFUL_BUILD)
            .send_event(create_session_start_event());
        plugin.send_event(BLOCKED_COMMAND).assert_outcome(Block);
    }
}

#[test]
fn other_hosts_get_the_explanation_in_their_decision_and_then_build() {
    let hosts = [
        (
            ".codex-plugin",
            "/hooks/PreToolUse/0/hooks/0/command",
            "PLUGIN_DATA",
            Block,
        ),
        (
            ".github/plugin",
            "/hooks/PreToolUse/0/bash",
            "COPILOT_HOOK_DIR",
            Ask,
        ),
    ];
    for (manifest_directory, pointer, variable, expected_outcome) in hosts {
        let plugin = Plugin::new();
        let manifest = read_manifest(&format!("{manifest_directory}/plugin.json"));
        let hooks = read_manifest(manifest["hooks"].as_str().unwrap());
        let script = hooks.pointer(pointer).and_then(Value::as_str).unwrap();
        let event = create_bash_call(BLOCKED_COMMAND);
        let response = plugin.send_event_to(
            plugin.create_shell_command(script).env(variable, "set"),
            &event,
        );
        assert!(
            response
                .assert_outcome(expected_outcome)
                .json
                .to_string()
                .contains("rustup.rs")
        );
        plugin.install_cargo(SUCCESSFUL_BUILD);
        plugin
            .send_event_to(&mut plugin.create_shell_command(script), &event)
            .assert_outcome(Block);
    }
}

#[test]
#[ignore = "needs pwsh"]
fn pwsh_explains_a_missing_binary_and_installs_a_prebuilt_one() {
    let plugin = Plugin::new();
    let manifest = read_manifest("hooks/hooks.json");
    let script = manifest["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"].as_str();
    let send_prompt = || {
        let mut command = plugin.project.create_program_command("pwsh");
        command
            .args(["-NoProfile", "-Command", script.unwrap()])
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("CLAUDE_PLUGIN_ROOT", &plugin.root);
        plugin.send_event_to(&mut command, &create_prompt_event("Hello"))
    };
    send_prompt().assert_user_text_contains("needs Git Bash");

    plugin.install_prebuilt_binary("windows-x86_64/hookify.exe");
    send_prompt().assert_outcome(Pass);
    let entry_path = plugin.get_entry_path().with_extension("exe");
    let mut command = plugin.project.create_program_command(entry_path);
    plugin
        .send_event_to(command.arg("PreToolUse"), &BLOCKED_COMMAND.into())
        .assert_outcome(Block);
}

#[test]
fn only_session_and_prompt_hooks_use_a_shell_and_only_calls_fail_closed() {
    let manifest = read_manifest("hooks/hooks.json");
    let events = manifest["hooks"].as_object().unwrap();
    assert_eq!(events.len(), 8);
    for (event_name, entries) in events {
        let hook = &entries[0]["hooks"][0];
        let uses_shell = ["SessionStart", "UserPromptSubmit"].contains(&event_name.as_str());
        let expected_arguments = if uses_shell {
            Value::Null
        } else {
            json!([event_name])
        };
        assert_eq!(hook["args"], expected_arguments);
        assert_eq!(
            hook["onFailure"] == "block",
            event_name.starts_with("Pre"),
            "{event_name}"
        );
        let command = hook["command"].as_str().unwrap();
        assert_eq!(
            command.matches("CLAUDE_PLUGIN_DATA").count(),
            command.matches(&format!("/{VERSION}/hookify")).count()
        );
    }
}

#[test]
fn manifests_and_binary_have_the_same_version() {
    for directory in [".claude-plugin", ".codex-plugin", ".github/plugin"] {
        assert_eq!(
            read_manifest(&format!("{directory}/plugin.json"))["version"],
            VERSION
        );
    }
    assert_eq!(
        read_manifest(".claude-plugin/marketplace.json")["plugins"][0]["version"],
        VERSION
    );
    Project::new()
        .run_cli(&["--version"])
        .assert_stdout_contains(&format!("hookify {VERSION}\n"));
}
