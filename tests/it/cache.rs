//! The rule cache never changes a response.

use std::fs::{self, File};

use crate::support::*;

fn create_cached_project() -> Project {
    Project::new()
        .with_rule("runs: aa\naction: block")
        .with_rule("runs: other")
        .with_warm_cache()
}

fn find_cache_file(project: &Project) -> std::path::PathBuf {
    project
        .list_state_files()
        .into_iter()
        .find(|file| {
            file.parent().unwrap().ends_with("rules") && file.file_name().unwrap().len() == 16
        })
        .unwrap()
}

#[test]
fn detects_change_with_same_size_and_modification_time() {
    let (project, name) = (create_cached_project(), ".claude/hookify.r1.local.md");
    let (path, mut previous_value) = (project.get_path(name), "aa");
    for new_value in ["bb", "cc", "dd"] {
        let modification_time = path.metadata().unwrap().modified().unwrap();
        project.write_file(
            name,
            fs::read_to_string(&path)
                .unwrap()
                .replace(previous_value, new_value),
        );
        File::options()
            .write(true)
            .open(&path)
            .unwrap()
            .set_modified(modification_time)
            .unwrap();
        assert_eq!(
            [new_value, previous_value].map(|command| project.send_event(command).outcome),
            [Block, Pass]
        );
        previous_value = new_value;
    }
    fs::rename(&path, project.get_path(".claude/hookify.moved.md")).unwrap();
    project
        .send_event("dd")
        .assert_agent_text_contains("[moved]");
    fs::remove_file(project.get_path(".claude/hookify.moved.md")).unwrap();
    project.send_event("dd").assert_outcome(Pass);
}

#[test]
fn reuses_valid_cache_without_rewriting_it() {
    let project = create_cached_project();
    let get_modification_time = || {
        find_cache_file(&project)
            .metadata()
            .unwrap()
            .modified()
            .unwrap()
    };
    let previous_value = get_modification_time();
    std::thread::sleep(std::time::Duration::from_millis(20));
    project.send_event("aa").assert_outcome(Block);
    assert_eq!(get_modification_time(), previous_value);
}

#[test]
fn ignores_truncated_or_corrupted_cache() {
    let project = create_cached_project();
    let file = find_cache_file(&project);
    let valid_bytes = fs::read(&file).unwrap();
    for offset in (0..valid_bytes.len()).filter(|offset| *offset < 64 || offset % 5 == 0) {
        let mut corrupted_bytes = valid_bytes.clone();
        corrupted_bytes[offset] ^= 1;
        for invalid_bytes in [&valid_bytes[..offset], &corrupted_bytes] {
            fs::write(&file, invalid_bytes).unwrap();
            project
                .send_event("aa")
                .assert_outcome(Block)
                .assert_agent_text_contains(MESSAGE);
        }
    }
}

#[test]
fn ignores_cache_of_another_project() {
    let (project, other_project) = (
        create_cached_project(),
        Project::new().with_rule("runs: zz").with_warm_cache(),
    );
    fs::copy(find_cache_file(&other_project), find_cache_file(&project)).unwrap();
    project.send_event("aa").assert_outcome(Block);
    project.send_event("zz").assert_outcome(Pass);
}

#[test]
fn environment_variable_disables_cache() {
    let project = Project::new()
        .with_rule("runs: aa")
        .with_env("HOOKIFY_NO_CACHE", Some("1"))
        .with_warm_cache();
    assert!(project.list_state_files().is_empty());
    project.send_event("aa").assert_outcome(Warn);
}

#[test]
fn powershell_decision_is_the_same_from_cache() {
    let command = "Remove-Item C:\\prod\\\nGet-Date";
    let call = create_tool_call("PowerShell", serde_json::json!({"command": command}));
    create_blocking_project("bash", "command", "contains", "C:\\prod\\")
        .assert_outcome(Block, [call]);
}
