//! The scripts that each file format yields.

use super::{ScriptLoader, ScriptRequest};
use crate::base::AbsolutePath;
use crate::shell::unknown_value::UNKNOWN_VALUE;
use crate::system::MemoryFileSystem;

/// Returns `NAME in DIRECTORY: TEXT` for each script that `request` runs in `/app/web`, or the error.
fn describe_scripts(files: &[(&str, &str)], request: ScriptRequest) -> Vec<String> {
    let directory = AbsolutePath::from_text("/app/web");
    let mut file_system = MemoryFileSystem::default();
    for (path, text) in files {
        file_system.add_file(&directory.join(path), text);
    }
    match ScriptLoader::default().load_scripts(&file_system, &directory, request) {
        Ok(scripts) => Vec::from_iter(scripts.iter().map(|script| {
            let text = script.text.trim().replace(UNKNOWN_VALUE, "?");
            format!("{} in {}: {text}", script.name, script.directory)
        })),
        Err(error) => vec![error.to_string()],
    }
}

fn list_commands(files: &[(&str, &str)], request: ScriptRequest) -> String {
    let descriptions = describe_scripts(files, request);
    let commands = descriptions
        .iter()
        .map(|line| line.split_once(": ").map_or(&**line, |parts| parts.1));
    commands.collect::<Vec<_>>().join(" | ")
}

fn run_make(text: &str, operands: &[&str]) -> String {
    let files = [
        ("Makefile", text),
        ("common.mk", "include common.mk\nTOOL = cc\n"),
    ];
    list_commands(
        &files,
        ScriptRequest::Make {
            file: None,
            operands,
        },
    )
}

fn run_just(text: &str, operands: &[&str]) -> String {
    list_commands(
        &[("../justfile", text)],
        ScriptRequest::Just {
            file: None,
            operands,
        },
    )
}

#[test]
fn package_script_has_hooks_and_arguments() {
    let text = r#"{"scripts": {"posta": "three", "a": "two", "prea": "one", "b": 1}}"#;
    let request = ScriptRequest::PackageScript {
        name: "a",
        arguments: &["-f", "it's"],
        workspaces: &[],
    };
    let expected = [
        "package.json (prea) in /app: one",
        r"package.json (a) in /app: two -f 'it'\''s'",
        "package.json (posta) in /app: three",
    ];
    assert_eq!(
        describe_scripts(&[("../package.json", text)], request),
        expected
    );
    for nearest in [
        "{",
        "[]",
        r#"{"scripts": null}"#,
        r#"{"scripts": {"prea": "x"}}"#,
    ] {
        let files = [("../package.json", text), ("package.json", nearest)];
        assert_eq!(list_commands(&files, request), "");
    }
}

#[test]
fn only_shell_scripts_are_followed_as_executables() {
    let large_text = "x".repeat(2 << 20);
    for (name, text, is_followed) in [
        ("a", "#!/usr/bin/env bash\r\nls\r\n", true),
        ("a", "ls", true),
        ("a.py", "ls", false),
        ("a", "#!/usr/bin/python3\nls", false),
        ("a", "\u{7f}ELF\0", false),
        ("a", &large_text, false),
    ] {
        let scripts = describe_scripts(&[(name, text)], ScriptRequest::Executable(name));
        assert_eq!(
            scripts.len(),
            usize::from(is_followed),
            "{name}: {text:.30}"
        );
    }
    assert_eq!(
        list_commands(&[("a.sh", &large_text)], ScriptRequest::Executable("a.sh")),
        "a script file that the command starts exceeds the limit of 1 MiB"
    );
}

#[test]
fn make_runs_prerequisites_once_and_in_order() {
    let text = ".PHONY: all\nall: a b ; done $^\na: c\n\t@one $@ \\\n\t$<\n\n# note\n\t-two\n\
        b: X = 1\nb: c all\nifdef CI\n\tthree\nendif\nc:\n\tzero\n";
    assert_eq!(
        run_make(text, &[]),
        "zero | one a  c | two | three | done a b"
    );
    assert_eq!(
        run_make(&format!(".DEFAULT_GOAL := c\n{text}"), &[]),
        "zero"
    );
    assert_eq!(run_make(text, &["nosuch"]), "");
}

#[test]
fn make_expands_variables() {
    let text = "-include common.mk\nA = $(B)\nB := x\nB += y\nB ?= z\nexport C = $(C)\n\
        define STEPS\none\n@two\nendef\n\
        a:\n\t$(Q)$(TOOL) ${A} $(C) $$HOME $(shell pwd) $(wildcard *.c)\n\t$(call STEPS,1)\n\t$(MAKE) b\n";
    assert_eq!(
        run_make(text, &["a"]),
        "cc x y ? $HOME $(pwd) ? | one | two | make b"
    );
    assert!(run_make(text, &["B=w"]).starts_with("cc w ?"));
}

#[test]
fn exponential_and_deep_makefiles_are_errors() {
    let doubling: String = (0..40)
        .map(|n| format!("V{n} = $(V{0})$(V{0})\n", n + 1))
        .collect();
    assert!(run_make(&format!("{doubling}a:\n\t$(V0)"), &[]).ends_with("limit of 8 MiB"));
    let chain: String = (0..100).map(|n| format!("t{n}: t{}\n", n + 1)).collect();
    assert!(run_make(&chain, &[]).ends_with("limit of 64 levels"));
    assert!(run_make(&format!("a:\n{}", "\tls\n".repeat(5000)), &[]).contains("limit of 4096"));
}

#[test]
fn just_binds_parameters_and_runs_dependencies() {
    let text = "set shell := ['bash', '-c']\nout := 'build' / \"x\"\nalias s := ship\n\n\
        # note\nlist:\n  @ls {{ out }} {{arch()}}\n\
        [private]\n@ship target=\"a:b\" *flags: list (tag target) && ship\n  -push {{target}} \\\n    {{flags}}\n\
        tag name:\n  #!/bin/sh\n  mark {{name}}\n\
        report:\n  #!/usr/bin/env python3\n  print(1)\n";
    assert_eq!(run_just(text, &[]), "ls build/x ?");
    assert_eq!(run_just(text, &["out=y", "report", "list"]), "ls y ?");
    assert_eq!(
        run_just(text, &["ship"]),
        "ls build/x ? | #!/bin/sh\nmark a:b | push a:b"
    );
    assert!(run_just(text, &["s", "c", "-f", "-q"]).contains("mark c | push c -f -q"));
}

#[test]
fn just_recipe_runs_beside_its_file_unless_an_attribute_says_otherwise() {
    let text = "a:\n  ls\n[no-cd]\nb:\n  ls\n[working-directory: 'api']\nc:\n  ls\n";
    let request = ScriptRequest::Just {
        file: None,
        operands: &["a", "b", "c"],
    };
    assert_eq!(
        describe_scripts(&[("../justfile", text)], request),
        [
            "justfile (a) in /app: ls",
            "justfile (b) in /app/web: ls",
            "justfile (c) in /app/api: ls"
        ]
    );
}
