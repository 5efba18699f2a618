//! When a stop rule blocks, and when it does not block again.

use serde_json::json;

use crate::support::*;

const CHECKLIST_RULE: &str = "event: stop\npattern: .*\naction: block";

fn create_test_rule_project() -> Project {
    let project = Project::new().with_rule(
        "event: stop\naction: block\nconditions:\n  - field: edited_files\n    operator: glob\n    pattern: '*.py'\n  - field: commands_since_edit\n    operator: not_runs\n    pattern: pytest",
    );
    append_edit(&project, "a.py");
    project
}

fn append_edit(project: &Project, path: &str) {
    project.append_tool_call(create_edit_call(path, "a", "b"));
}

fn create_stop(turn_id: &str) -> HookEvent {
    create_stop_event("Done.").with_field("prompt_id", turn_id)
}

fn create_repeated_stop(turn_id: &str) -> HookEvent {
    create_stop(turn_id).with_field("stop_hook_active", true)
}

fn create_subagent_stop(agent_id: &str) -> HookEvent {
    create_stop("turn")
        .with_field("hook_event_name", "SubagentStop")
        .with_field("agent_id", agent_id)
        .with_field("agent_type", "general-purpose")
}

fn start_turn(project: &Project, prompt: &str, turn_id: &str) {
    project.send_event(create_prompt_event(prompt).with_field("prompt_id", turn_id));
}

#[test]
fn rule_without_conditions_blocks_once_per_turn() {
    let project = Project::new().with_rule(CHECKLIST_RULE);
    project
        .send_event(create_stop("first"))
        .assert_outcome(Block)
        .assert_agent_text_contains(MESSAGE)
        .assert_omits("systemMessage");
    project
        .send_event(create_repeated_stop("first"))
        .assert_outcome(Notice)
        .assert_user_text_contains("r1 still matches")
        .assert_omits(MESSAGE);
    start_turn(&project, "<task-notification>", "generated");
    project
        .send_event(create_stop("generated"))
        .assert_outcome(Notice);
    start_turn(&project, "Continue.", "second");
    project
        .send_event(create_stop("second"))
        .assert_outcome(Block);
}

#[test]
fn rule_on_last_message_blocks_three_times() {
    let project = create_blocking_project("stop", "last_message", "contains", "Done");
    let outcomes = [(); 5].map(|()| project.send_event(create_stop("first")).outcome);
    assert_eq!(outcomes, [Block, Block, Block, Notice, Notice]);
}

#[test]
fn rule_with_conditions_blocks_again_only_after_tool_call() {
    let project = create_test_rule_project();
    let mut outcomes = Vec::new();
    for _ in 0..4 {
        for _ in 0..2 {
            outcomes.push(project.send_event(create_stop("first")).outcome);
        }
        project.append_tool_call("ls");
    }
    let expected = [Block, Notice, Block, Notice, Block, Notice, Notice, Notice];
    assert_eq!(outcomes, expected);
}

#[test]
fn later_turn_blocks_only_after_edit_in_scope() {
    let project = create_test_rule_project();
    project
        .send_event(create_stop("first"))
        .assert_outcome(Block);
    start_turn(&project, "Take notes.", "second");
    append_edit(&project, "NOTES.md");
    project
        .send_event(create_stop("second"))
        .assert_outcome(Pass);
    start_turn(&project, "Rename it.", "third");
    append_edit(&project, "b.py");
    project
        .send_event(create_stop("third"))
        .assert_outcome(Block);
}

#[test]
fn background_agent_defers_stop_rules_only() {
    let project =
        Project::new().with_rule("event: stop, subagent_stop\npattern: .*\naction: block");
    let add_task = |event: HookEvent, kind: &str| {
        let tasks = json!([{"id": "1", "type": kind, "status": "running"}]);
        event.with_field("background_tasks", tasks)
    };
    let deferred_stops = ["subagent", "workflow"].map(|kind| add_task(create_stop("turn"), kind));
    project.assert_outcome(Pass, deferred_stops).assert_outcome(
        Block,
        [
            add_task(create_stop("turn"), "shell"),
            add_task(create_subagent_stop("a1"), "subagent"),
        ],
    );
}

#[test]
fn each_agent_has_its_own_block_count() {
    let project =
        Project::new().with_rule("event: stop, subagent_stop\npattern: .*\naction: block");
    let events = [
        create_subagent_stop("a1"),
        create_subagent_stop("a2"),
        create_stop("turn"),
    ];
    for expected_outcome in [Block, Notice] {
        for event in events.clone() {
            project.send_event(event).assert_outcome(expected_outcome);
        }
    }
    Project::new()
        .with_rule(CHECKLIST_RULE)
        .assert_outcome(Pass, [create_subagent_stop("a1")]);
}

#[test]
fn history_rule_without_transcript_is_reported_once() {
    let project = create_blocking_project("stop", "commands_run", "not_runs", "pytest");
    project
        .send_event(create_stop("first"))
        .assert_outcome(Notice)
        .assert_user_text_contains("was not checked");
    project
        .send_event(create_stop("second"))
        .assert_outcome(Pass);
}

#[test]
fn prompt_does_not_restart_count_without_turn_id() {
    let project = Project::new().with_rule(CHECKLIST_RULE);
    let send = |event: HookEvent| {
        project
            .send_event(event.with_field("prompt_id", ()))
            .outcome
    };
    assert_eq!(send(create_stop("")), Block);
    send(create_prompt_event(MESSAGE));
    assert_eq!(send(create_repeated_stop("")), Notice);
    assert_eq!(send(create_stop("")), Block);
}

#[test]
fn only_first_stop_blocks_without_session_id() {
    let project = Project::new().with_rule(CHECKLIST_RULE);
    let events = [create_stop("turn"), create_repeated_stop("turn")];
    let outcomes = events.map(|event| {
        project
            .send_event(event.with_field("session_id", ""))
            .outcome
    });
    assert_eq!(outcomes, [Block, Notice]);
}
