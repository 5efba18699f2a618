//! The rules of the library, installed by pack in a real repository.

use std::fs;

use hookify::compiler::library::{LIBRARY, PACKS};

use crate::support::*;

const PACKAGE_JSON: &str = r#"{"scripts": {
    "build": "rm -rf dist && tsc",
    "verify": "vitest run",
    "db:fresh": "prisma migrate reset --force",
    "ship": "npm run build && git push --force"
}}"#;

/// Returns a committed repository on the branch `topic`, with the rules of `pack_names`.
fn create_library_project(pack_names: &[&str]) -> Project {
    let project = Project::new()
        .with_file(".gitignore", ".claude\n.env\ndist\nnode_modules\n")
        .with_file("package.json", PACKAGE_JSON)
        .with_file("src/cart.ts", "export {};\n")
        .with_file("src/price.ts", "export {};\n")
        .with_git_repository();
    project.run_git(&["switch", "--create", "topic"]);
    for pack_name in pack_names {
        let arguments = ["add", "--pack", pack_name];
        project.run_cli(&arguments).assert_exit_code(0);
    }
    project.append_pending_call();
    project
}

fn get_pack_names() -> Vec<&'static str> {
    PACKS.iter().map(|pack| pack.name).collect()
}

fn get_message(rule_text: &str) -> &str {
    rule_text.rsplit("---\n").next().unwrap().trim()
}

#[test]
#[cfg_attr(wine, ignore = "Wine has no git")]
fn every_rule_is_embedded_and_has_passing_examples() {
    let files = fs::read_dir(format!("{REPOSITORY}/library")).unwrap();
    assert_eq!(files.count(), LIBRARY.len());
    for rule in LIBRARY {
        let has_examples = rule.text.contains("  fires:\n") && rule.text.contains("  passes:\n");
        assert!(has_examples, "{}", rule.name);
    }
    create_library_project(&get_pack_names())
        .run_cli(&["check", "--strict"])
        .assert_exit_code(0)
        .assert_stdout_contains(&format!("Checked {} rules", LIBRARY.len()));
}

#[test]
fn every_rule_is_documented_and_has_a_plain_single_line_message() {
    let page = fs::read_to_string(format!("{REPOSITORY}/docs/library.md")).unwrap();
    for rule in LIBRARY {
        let name = rule.name;
        assert!(page.contains(&format!("| `{name}` |")), "{name}");
        assert!(!get_message(rule.text).contains(['\n', '*']), "{name}");
    }
}

#[test]
#[cfg_attr(wine, ignore = "Wine has no git")]
fn no_rule_matches_ordinary_events() {
    let project = create_library_project(&["safety", "workflow", "code", "operations"]);
    project
        .run_cli(&["add", "use-pnpm", "use-uv"])
        .assert_exit_code(0);
    let commands = include_str!("ordinary-commands.txt").lines();
    let paths = ["README.md", "src/environment.ts", ".env.example"];
    project
        .assert_outcome(Pass, commands.map(|line| line.replace("\\n", "\n")))
        .assert_outcome(Pass, paths.map(create_read_call))
        .assert_outcome(
            Pass,
            [
                create_prompt_event("Rotate the API key, and drop the password column."),
                create_stop_event("Here is the answer."),
                create_write_call("src/a.ts", "log.info(items.skip(1), process.env.TOKEN);"),
                create_write_call("a.md", "console.log(x)"),
            ],
        );
}

#[test]
#[cfg_attr(wine, ignore = "Wine has no git")]
fn no_rule_matches_recommended_commands() {
    let project = create_library_project(&get_pack_names());
    project.write_file("src/cart.ts", "export const total = 0;\n");
    project.write_file(".env", "PORT=3000\n");
    let code_spans: Vec<_> = LIBRARY
        .iter()
        .flat_map(|rule| get_message(rule.text).split('`').skip(1).step_by(2))
        .collect();
    assert!(code_spans.contains(&"git push --force-with-lease"));
    project.assert_outcome(Pass, code_spans);
}

#[test]
#[cfg_attr(wine, ignore = "Wine has no git")]
fn safety_pack_asks_only_if_work_would_be_lost() {
    let project = create_library_project(&["safety"]);
    let discards = [
        "git reset --hard",
        "git checkout -- src",
        "git clean -fd",
        "git rm -f src/cart.ts",
        "rm src/cart.ts",
        "rm -r src",
        "rm -rf drafts",
    ];
    project.assert_outcome(Pass, discards);
    project.write_file("src/cart.ts", "export const total = 0;\n");
    project.write_file("drafts/plan.md", "Plan\n");
    project.write_file("dist/.env", "PORT=3000\n");
    project.assert_outcome(Ask, discards).assert_outcome(
        Pass,
        [
            "rm drafts/plan.md",
            "rm -rf dist",
            "git restore src/price.ts",
            "git stash && git reset --hard",
            "mv src lib",
            "sort src/cart.ts > sorted && mv sorted src/cart.ts",
        ],
    );
}

#[test]
#[cfg_attr(wine, ignore = "Wine has no git")]
fn safety_pack_blocks_deleting_the_project() {
    create_library_project(&["safety"])
        .assert_outcome(Block, ["rm -rf .", "cd src && rm -rf ..", "find . -delete"])
        .assert_outcome(Ask, ["rm -rf ~/Documents"])
        .assert_outcome(Pass, ["find . -name '*.orig' -delete"]);
}

#[test]
#[cfg_attr(wine, ignore = "Wine has no git")]
fn destructive_rules_follow_scripts() {
    create_library_project(&["safety"])
        .assert_outcome(Block, ["npm run ship"])
        .assert_outcome(Ask, ["pnpm db:fresh"])
        .assert_outcome(Pass, ["npm run build"]);
}

#[test]
#[cfg_attr(wine, ignore = "Wine has no git")]
fn tests_before_stop_follows_scripts_and_ignores_documentation_edits() {
    let project = create_library_project(&["workflow"]);
    project
        .append_tool_call(create_write_call("src/cart.ts", ""))
        .append_tool_call("npm run verify")
        .append_tool_call(create_write_call("README.md", ""))
        .assert_outcome(Pass, [create_stop_event("Done.")])
        .append_tool_call(create_write_call("src/price.ts", ""))
        .send_event(create_stop_event("Done."))
        .assert_outcome(Block);
}
