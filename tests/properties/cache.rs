//! The cache never changes a response, for any kind of event.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::create_seeded_generators;
use crate::fixture::{PROJECT_DIRECTORY, create_command_payload, create_tool_payload};
use crate::invariants::{RULE_FRONTMATTERS, check_cached_response};
use crate::shell::generators::{choose_text, concatenate_tokens, nest_command};

/// Commands that match a rule, mostly without containing that rule's literals as typed.
const POSIX_COMMANDS: &[&str] = &[
    "ls",
    "git push",
    "rm -rf x",
    "r''m --recursive --force x",
    "RM -Rf x",
    "rm \\\n -rf gen",
    "git push -f",
    "git -C src push -uf --dry-run",
    "git pu\\sh --forc",
    "git reset --har",
    "git reset --hard",
    "$TOOL push -f",
    "a=r b=m; $a$b -rf x",
    "for o in --so{ft,x} --h{ard,x}; do git reset $o; done",
    "f() { git \"$@\"; }; f push -f",
    "${UNSET:-dd} if=x",
    "$(echo d)d if=x",
    "sh -c 'git $1 -f' sh push",
    "mise exec -- git push -f",
    "sudo env A=1 ls",
    "python manage.py flush",
    "python3 -c \"import os; os.system('git pu\\x73h -f')\"",
    "node -e \"require('fs').readFileSync('.env')\"",
    "npm run ship",
    "npm run loop",
    "make clean",
    "just show",
    "sh deploy.sh destroy",
    "cat .e*",
    "f=.env; cat $f",
    "git show HEAD:.env",
    "tail ~/.ssh/id",
    "echo KEY=1 > gen/b.ts",
    "cd src && sed -i s/a/b/ ../g*/*.ts",
    "find gen -name '*.ts' -delete",
    "git checkout -- gen",
    "rm -r \"$UNSET/\"*",
    "rm -r .claude",
    "echo prod",
];
const POWERSHELL_COMMANDS: &[&str] = &[
    "Get-ChildItem",
    "Remove-Item -Rec -Force gen",
    "ri C:\\prod\\\nls",
    "git.exe push `\n -f",
    "$f = '.env'; gc $f",
    "'KEY=1' | Set-Content gen\\b.ts",
    "& 'git' reset --hard",
];
const PATHS: &[&str] = &[
    ".env",
    "gen/a.ts",
    "src/a.ts",
    "prod/a",
    "../.ssh/id",
    ".claude/hookify.rule.md",
];
const TEXT_TOKENS: &[&str] = &[
    "ship", "prod", "KEY=1", "@.env", "rm -rf x", "é", " ", " ", "\n",
];

fn generate_payload(random: &mut Rng) -> Value {
    let text = concatenate_tokens(random, TEXT_TOKENS, 4);
    let path = format!("{PROJECT_DIRECTORY}/{}", choose_text(random, PATHS));
    let command = choose_text(random, POSIX_COMMANDS);
    let (tool_name, tool_input) = match random.usize(..20) {
        0 => return json!({"hook_event_name": "UserPromptSubmit", "prompt": text}),
        1 => return json!({"hook_event_name": "Stop", "last_assistant_message": text}),
        2 => {
            let mut payload = create_command_payload("Bash", command);
            payload["hook_event_name"] = "PostToolUse".into();
            payload["tool_response"] = json!({"stdout": text});
            return payload;
        }
        3 => ("Write", json!({"file_path": path, "content": text})),
        4 => (
            "Edit",
            json!({"file_path": path, "old_string": "x", "new_string": text}),
        ),
        5 => (
            "NotebookEdit",
            json!({"notebook_path": path, "new_source": text}),
        ),
        6 => ("Read", json!({"file_path": path})),
        7 => (
            "Grep",
            json!({"pattern": text, "glob": choose_text(random, PATHS)}),
        ),
        8 => {
            let tool_names = ["mcp__db__query", "mcp__web__get", "WebFetch", "TodoWrite"];
            (choose_text(random, &tool_names), json!({"query": [text]}))
        }
        9 => ("Monitor", json!({"command": command})),
        10 | 11 => (
            "PowerShell",
            json!({"command": choose_text(random, POWERSHELL_COMMANDS)}),
        ),
        _ => {
            let depth = random.usize(..3);
            (
                "Bash",
                json!({"command": nest_command(random, command, depth, true)}),
            )
        }
    };
    create_tool_payload(tool_name, tool_input)
}

#[test]
fn cached_response_equals_uncached_response() {
    let mut unmatched_indexes = BTreeSet::from_iter(0..RULE_FRONTMATTERS.len());
    let mut event_count = 0;
    let mut decoded_rule_count = 0;
    for mut random in create_seeded_generators(1500) {
        let Some((result, rule_count)) = check_cached_response(&generate_payload(&mut random))
        else {
            continue;
        };
        event_count += 1;
        decoded_rule_count += rule_count;
        for name in result.matched_names {
            unmatched_indexes.remove(&name.parse().unwrap());
        }
    }
    // The comparison is meaningful only if every rule can match and the cache omits most of them.
    assert_eq!(unmatched_indexes, BTreeSet::new());
    assert!(decoded_rule_count < event_count * RULE_FRONTMATTERS.len() / 2);
}
