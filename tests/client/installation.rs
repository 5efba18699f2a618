//! Each way to install the plugin, and the launcher as the client starts it.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use crate::client::{Client, create_bash_call, get_plugin_directory};
use crate::harness::protocols::Reply::Text;
use crate::harness::sandbox::{REPOSITORY, get_required_variable};

const BLOCK_MESSAGE: &str = "Do not create the marker.";

/// Asserts that a session with `options` blocks its first call, and finds `hookify` on the PATH.
#[track_caller]
fn assert_first_call_is_blocked(client: &Client, options: &[&str]) {
    client.write_rule("touch", "runs: touch\naction: block", BLOCK_MESSAGE);
    let replies = ["touch marker", "hookify list"].map(create_bash_call);
    client
        .submit_prompt_with_extra_options("Start", options, &replies)
        .assert_model_receives(BLOCK_MESSAGE, 1)
        .assert_model_receives("1 rule: 1 on", 2);
    assert!(!client.has_file("marker"));
}

/// Returns the path from which the client starts the hooks of tool calls.
fn get_entry_path(client: &Client) -> PathBuf {
    client.sandbox.get_path(&format!(
        "../user home/.claude/plugins/data/hookify-hookify/{}/hookify",
        env!("CARGO_PKG_VERSION")
    ))
}

/// Commits the working tree's sources to the branch `main` of the repository `../origin`.
fn create_source_repository(client: &Client) {
    client.run_script(&format!(
        "git init --quiet --initial-branch main ../origin &&
        (cd '{REPOSITORY}' &&
            git -c safe.directory='*' ls-files -z --cached --others --exclude-standard |
            tar --create --ignore-failed-read --null --files-from -) | tar --extract --directory ../origin &&
        cd ../origin && git add --all && git commit --quiet --message Sources"
    ));
}

#[test]
fn prebuilt_plugin_is_valid() {
    let (client, directory) = (Client::new(), get_plugin_directory());
    for path in [format!("{directory}/.claude-plugin/plugin.json"), directory] {
        let output = client.run_claude(&["plugin", "validate", "--strict", &path]);
        assert!(output.contains("Validation passed"), "{output}");
    }
}

#[test]
fn zip_blocks_the_first_call_without_cargo() {
    let dist_directory = get_required_variable("HOOKIFY_TEST_DIST");
    let version = env!("CARGO_PKG_VERSION");
    let option = format!("--plugin-dir={dist_directory}/hookify-{version}.zip");
    assert_first_call_is_blocked(&Client::new(), &[&option]);
}

#[test]
fn release_branch_blocks_the_first_call_without_cargo() {
    let client = Client::new();
    create_source_repository(&client);
    client.run_script(&format!(
        "cd ../origin && mkdir dist && cp -R '{}' dist && scripts/commit-release.sh",
        get_plugin_directory()
    ));
    client.install_from_git("release");
    assert_first_call_is_blocked(&client, &[]);
}

#[test]
fn source_plugin_builds_once_and_is_optimized_after_the_session() {
    let mut client = Client::new();
    let sandbox = &mut client.sandbox;
    for name in ["CARGO_HOME", "RUSTUP_HOME"] {
        sandbox.set_variable(name, get_required_variable(name));
    }
    sandbox.set_variable("CARGO_NET_OFFLINE", "true");
    sandbox.write_file("rust-toolchain.toml", "[toolchain]\nchannel = \"1.0.0\"\n");
    sandbox.write_file(".cargo/config.toml", "[build]\ntarget = \"invalid\"\n");
    // The first stage is real. The second waits for `~/resume`, and copies the prebuilt binary.
    let system_path = get_required_variable("PATH");
    let optimized_binary = format!("'{}'/libexec/*/hookify", get_plugin_directory());
    let cargo_script = format!(
        r#"echo "$3" >>~/profiles
        [ "$3" = release ] || PATH='{system_path}' exec cargo "$@"
        until [ -e ~/resume ]; do [ -d ~ ] || exit 1; sleep 0.1; done
        mkdir -p "$CARGO_TARGET_DIR/release" && cp {optimized_binary} "$CARGO_TARGET_DIR/release""#
    );
    client.install_program("cargo", &cargo_script);
    create_source_repository(&client);
    client.install_from_git("main");
    assert_first_call_is_blocked(&client, &[]);

    let entry_path = get_entry_path(&client);
    client.run_script(&format!(
        "touch ~/resume && until cmp -s {optimized_binary} '{}'; do sleep 0.1; done",
        entry_path.display()
    ));
    assert_first_call_is_blocked(&client, &[]);
    assert_eq!(client.run_script("cat ~/profiles"), "bootstrap\nrelease\n");
}

#[test]
fn missing_cargo_is_explained_once_a_turn_and_no_call_runs() {
    let client = Client::new();
    create_source_repository(&client);
    client.install_from_git("main");
    let replies = [
        create_bash_call("touch first"),
        create_bash_call("touch second"),
        Text("Both were denied."),
    ];
    let turn = client.submit_prompt("Start", &replies);
    turn.assert_model_receives("cargo was not found", 1);
    let output = turn.get_output();
    assert_eq!(output.matches("rustup.rs").count(), 1, "{output}");
    assert!(!client.has_file("first") && !client.has_file("second"));
}

#[test]
fn empty_entry_point_is_replaced() {
    let client = Client::with_plugin();
    assert_first_call_is_blocked(&client, &[]);
    let entry_path = get_entry_path(&client);
    assert!(entry_path.is_file());
    fs::write(entry_path, "").unwrap();
    assert_first_call_is_blocked(&client, &[]);
}

#[test]
fn hookify_runs_in_the_bash_tool_with_each_shell() {
    for shell in ["/bin/bash", "/bin/zsh"] {
        let mut client = Client::with_plugin();
        client.sandbox.set_variable("SHELL", shell);
        client.write_rule("touch", "runs: touch\naction: block", BLOCK_MESSAGE);
        let replies = [
            create_bash_call("touch marker"),
            create_bash_call("mkdir nested && cd nested && echo \"shell=$0\" && hookify log"),
        ];
        client
            .submit_prompt("Start", &replies)
            .assert_model_receives(&format!("shell={shell}"), 2)
            .assert_model_receives("block  Bash", 2);
    }
}

#[test]
fn doctor_passes_inside_the_bash_sandbox() {
    let client = Client::with_plugin();
    client.run_hookify(&["add", "world-writable"]);
    let sandbox_settings = json!({"enabled": true, "allowUnsandboxedCommands": false});
    let option = format!("--settings={}", json!({"sandbox": sandbox_settings}));
    let replies = [
        create_bash_call("touch ~/outside"),
        create_bash_call("hookify doctor; echo \"doctor exited with $?\""),
    ];
    client
        .submit_prompt_with_extra_options("Check the installation", &[&option], &replies)
        .assert_model_receives("Read-only file system", 1)
        .assert_model_receives("doctor exited with 0", 2);
}
