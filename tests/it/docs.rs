//! The examples in the documentation, the commands and the skill are correct.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use hookify::rule::{FIELD_SPECS, OPERATORS};

use crate::support::*;

fn read_pages() -> Vec<(PathBuf, String)> {
    let patterns = [
        "*.md",
        "docs/*.md",
        "commands/*.md",
        "skills/*/*.md",
        "agents/*.md",
    ];
    let paths = patterns.iter().flat_map(|pattern| {
        glob::glob(&format!("{REPOSITORY}/{pattern}"))
            .unwrap()
            .flatten()
    });
    paths
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect()
}

fn extract_code_blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split(&format!("```{language}\n"))
        .skip(1)
        .map(|rest| rest.split("```\n").next().unwrap())
        .collect()
}

#[test]
fn every_documented_rule_has_passing_examples() {
    let project = Project::new();
    let mut rule_count = 0;
    let mut failures = Vec::new();
    for (path, page) in read_pages() {
        for rule in extract_code_blocks(&page, "markdown") {
            let report = project
                .run_cli_with_stdin(&["check", "--json", "-"], rule)
                .parse_json();
            if report["problems"] != serde_json::json!([]) || report["examples"] == 0 {
                failures.push(format!("{}:\n{rule}{report}", path.display()));
            }
            rule_count += 1;
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
    assert!(rule_count >= 15, "{rule_count}");
}

#[test]
fn reference_names_every_field_and_operator() {
    let page = fs::read_to_string(format!("{REPOSITORY}/docs/rules.md")).unwrap();
    let field_names = FIELD_SPECS.iter().flat_map(|spec| spec.names).copied();
    for name in field_names.chain(OPERATORS.list_names()) {
        assert!(page.contains(&format!("`{name}`")), "{name}");
    }
}

#[test]
fn readme_shows_actual_command_output() {
    let readme = fs::read_to_string(format!("{REPOSITORY}/README.md")).unwrap();
    let project = Project::new().with_file(
        ".claude/hookify.no-force-push.local.md",
        extract_code_blocks(&readme, "markdown")[0],
    );
    let documented_output = extract_code_blocks(&readme, "console").concat();
    let output = project.run_cli(&["test", "cd app && git -C . push -uf"]);
    for line in output.stdout.lines() {
        assert!(documented_output.contains(line), "{line}");
    }
    project.write_file(
        ".claude/hookify.no-sudo.local.md",
        "---\nevent: bash\npattern: sudo (apt|dnf\n---\nAsk the user.",
    );
    assert!(documented_output.contains(&project.run_cli(&["check"]).stdout));
}

#[test]
fn manual_settings_name_every_hook_event() {
    let page = fs::read_to_string(format!("{REPOSITORY}/docs/install.md")).unwrap();
    let settings: serde_json::Value =
        serde_json::from_str(extract_code_blocks(&page, "json")[0]).unwrap();
    let project = Project::new().with_rule("pattern: x");
    for (event, entries) in settings["hooks"].as_object().unwrap() {
        let hook = &entries[0]["hooks"][0];
        assert_eq!(hook["command"], "hookify");
        assert_eq!(hook["args"], serde_json::json!([event]));
        project
            .run_cli_with_stdin(&[event], "{}")
            .assert_exit_code(0);
    }
    let plugin_hooks = fs::read_to_string(format!("{REPOSITORY}/hooks/hooks.json")).unwrap();
    let plugin_hooks: serde_json::Value = serde_json::from_str(&plugin_hooks).unwrap();
    let [documented_events, plugin_events] = [&settings, &plugin_hooks].map(|file| {
        file["hooks"]
            .as_object()
            .unwrap()
            .keys()
            .collect::<BTreeSet<_>>()
    });
    assert_eq!(documented_events, plugin_events);
}

#[test]
fn every_relative_link_resolves() {
    for (path, page) in read_pages() {
        for target in page
            .split("](")
            .skip(1)
            .map(|rest| rest.split([')', '#']).next().unwrap())
        {
            assert!(
                target.contains("://") || path.with_file_name(target).exists() || target.is_empty(),
                "{path:?}: {target}"
            );
        }
    }
}
