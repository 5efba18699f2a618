//! A project on an in-memory file system. The fuzzers in `fuzz/` share this file.

use std::sync::LazyLock;

use hookify::base::{AbsolutePath, Dialect};
use hookify::compiler::RuleFile;
use hookify::engine::EvaluationContext;
use hookify::host::{EventName, registry};
use hookify::json::JsonObject;
use hookify::rule::{Rule, RuleOrigin, RuleScope, RuleStatus};
use hookify::shell::{AnalysisEnvironment, ShellAnalysis, analyze_command};
use hookify::system::{HostDirectories, MemoryFileSystem, Project};
use serde_json::{Value, json};

/// The absolute path of the project.
pub const PROJECT_DIRECTORY: &str = "/home/user/project";
const RULE_PATH: &str = ".claude/hookify.rule.md";
const FILES: [(&str, &str); 11] = [
    (".git/HEAD", "ref: refs/heads/main\n"),
    (RULE_PATH, ""),
    (".env", "KEY=1\n"),
    ("gen/a.ts", "// @generated\n"),
    ("src/a.ts", "export {};\n"),
    ("src/deep/b.ts", "export {};\n"),
    (
        "package.json",
        r#"{"scripts": {"preship": "make clean", "ship": "git push --force", "loop": "npm run loop"}}"#,
    ),
    (
        "Makefile",
        "clean: stamp\n\trm -rf gen\nstamp:\n\t@echo x > gen/stamp\n",
    ),
    ("justfile", "show:\n  cat .env\n"),
    ("deploy.sh", "#!/bin/sh\nterraform \"$1\"\ncat .env\n"),
    ("../.ssh/id", "key\n"),
];

static PROJECT_PATH: LazyLock<AbsolutePath> =
    LazyLock::new(|| AbsolutePath::from_text(PROJECT_DIRECTORY));
static HOME_PATH: LazyLock<AbsolutePath> = LazyLock::new(|| PROJECT_PATH.join(".."));
static FILE_SYSTEM: LazyLock<MemoryFileSystem> = LazyLock::new(|| {
    let mut file_system = MemoryFileSystem::default();
    for (path, text) in FILES {
        file_system.add_file(&PROJECT_PATH.join(path), text);
    }
    file_system.set_variable("HOME", HOME_PATH.as_str());
    file_system.set_variable("TOOL", "git");
    file_system
});

/// Parses `text` as a rule file of the project.
pub fn parse_rule_file(text: &str) -> RuleFile {
    let origin = RuleOrigin {
        path: PROJECT_PATH.join(RULE_PATH),
        scope: RuleScope::Project,
        base_directory: PROJECT_PATH.clone(),
        is_link: false,
    };
    RuleFile::parse(text.into(), origin)
}

/// Compiles a valid rule whose message recommends `nice rm x`.
pub fn compile_rule(frontmatter: &str) -> Rule {
    let rule = parse_rule_file(&format!("---\n{frontmatter}\n---\nUse `nice rm x`.")).into_rule();
    assert_eq!(rule.status, RuleStatus::Enabled, "{:?}", rule.diagnostics);
    rule
}

/// Returns the PreToolUse payload of a tool call.
pub fn create_tool_payload(tool_name: &str, tool_input: Value) -> Value {
    json!({"hook_event_name": "PreToolUse", "tool_name": tool_name, "tool_input": tool_input})
}

/// Returns the PreToolUse payload of a shell tool.
pub fn create_command_payload(tool_name: &str, command: &str) -> Value {
    create_tool_payload(tool_name, json!({"command": command}))
}

/// Returns the name of the event in `payload`.
pub fn get_event_name(payload: &Value) -> EventName {
    let text = payload["hook_event_name"].as_str();
    text.and_then(registry::parse_event_name)
        .expect("the payload names a known event")
}

/// Calls `evaluate` with a new context for Claude Code's `payload`, sent in the project.
pub fn with_context<T>(payload: &Value, evaluate: impl FnOnce(&EvaluationContext) -> T) -> T {
    let mut payload = payload.clone();
    payload["cwd"] = PROJECT_DIRECTORY.into();
    let json = payload.to_string();
    let event = registry::get_default_adapter()
        .parse_event(get_event_name(&payload), &JsonObject::parse(&json))
        .expect("the payload is valid");
    let host_directories = HostDirectories {
        home: Some(HOME_PATH.clone()),
        ..HostDirectories::default()
    };
    let project = Project::new(&*FILE_SYSTEM, PROJECT_PATH.clone(), host_directories);
    evaluate(&EvaluationContext::new(&event, &project, &*FILE_SYSTEM))
}

/// Returns the environment of a command that runs in the project, with `follow_scripts`.
pub fn create_analysis_environment() -> AnalysisEnvironment<'static> {
    AnalysisEnvironment {
        file_system: &*FILE_SYSTEM,
        cwd: &PROJECT_PATH,
        home: Some(&HOME_PATH),
        project_directory: &PROJECT_PATH,
        follow_scripts: true,
        is_history: false,
    }
}

/// Analyzes `command` in the environment of [`create_analysis_environment`].
pub fn analyze_in_memory(command: &str, dialect: Dialect) -> ShellAnalysis {
    analyze_command(command, dialect, &create_analysis_environment())
}
