//! Rules about files, for file tools and for shell commands.

use serde_json::json;

use crate::support::*;

#[test]
fn file_event_covers_every_file_tool() {
    let edits = json!([{"old_string": "a", "new_string": "b"}, {"old_string": "keep", "new_string": "eval("}]);
    let multi_edit_call = create_tool_call("MultiEdit", json!({"file_path": "a", "edits": edits}));
    let notebook_call = create_tool_call(
        "NotebookEdit",
        json!({"notebook_path": "/a.ipynb", "new_source": "eval("}),
    );
    let update_call = create_tool_call("Update", json!({"file_path": "a", "new_string": "eval("}));
    let project = Project::new().with_rule("event: file\npattern: eval\\(");
    project.assert_outcome(
        Warn,
        [
            create_write_call("a", "eval("),
            create_edit_call("a", "x", "eval("),
            multi_edit_call.clone(),
            notebook_call,
            update_call,
        ],
    );
    project.assert_outcome(
        Pass,
        [
            create_edit_call("a", "eval(", "x"),
            create_read_call("eval("),
        ],
    );
    create_blocking_project("file", "old_text", "contains", "keep")
        .assert_outcome(Block, [multi_edit_call])
        .assert_outcome(Pass, [create_write_call("a", "keep")]);
}

#[test]
fn pattern_matches_path_only_if_end_anchored() {
    Project::new()
        .with_rule("event: file\npattern: \\.env$")
        .assert_outcome(Warn, [create_write_call(".env", "")])
        .assert_outcome(Pass, [create_write_call(".env.d/a", "")]);
    Project::new()
        .with_rule("event: file\npattern: debug")
        .assert_outcome(Pass, [create_write_call("debug", "")]);
}

#[test]
fn path_matches_as_absolute_and_as_relative() {
    let project = create_blocking_project("file", "file_path", "regex_match", "^src/");
    project
        .assert_outcome(
            Block,
            [
                create_write_call("src/a", ""),
                create_write_call("lib/../src/a", ""),
            ],
        )
        .assert_outcome(Pass, [create_write_call("lib/src/a", "")]);
    create_blocking_project("file", "file_path", "not_regex_match", "^src/")
        .assert_outcome(Pass, [create_write_call("src/a", "")])
        .assert_outcome(Block, [create_write_call("a", "")]);
    create_blocking_project("file", "file_path", "contains", "app/src/")
        .assert_outcome(Block, [create_write_call(r"C:\app\src\a.rs", "")]);
}

#[test]
fn globs_have_gitignore_semantics() {
    let project = Project::new().with_rule("paths: src/**/*.{ts,tsx}, Makefile, !*.test.ts");
    project.assert_outcome(
        Warn,
        ["src/a.ts", "src/b/c.TSX", "lib/Makefile"].map(|path| create_write_call(path, "")),
    );
    project.assert_outcome(
        Pass,
        ["lib/src/a.ts", "src/a.test.ts", "src/a.js"].map(|path| create_write_call(path, "")),
    );
}

#[test]
fn negated_glob_may_come_first() {
    Project::new()
        .with_rule("paths: '!*.md, src/**'")
        .assert_outcome(Warn, [create_write_call("src/a.rs", "")])
        .assert_outcome(Pass, [create_write_call("src/a.md", "")]);
}

#[test]
fn read_event_is_separate_unless_rule_name_contains_read() {
    let create_calls = || {
        [
            create_read_call("keys/a"),
            create_tool_call("Grep", json!({"pattern": "x", "path": "keys/a"})),
            create_bash_call("head -n 3 keys/a"),
        ]
    };
    Project::new()
        .with_rule("event: read\npattern: keys/")
        .assert_outcome(Warn, create_calls())
        .assert_outcome(Pass, [create_write_call("keys/a", "")]);
    Project::new()
        .with_rule("paths: keys/*")
        .assert_outcome(Pass, create_calls());
    Project::new()
        .with_rule("name: no-read-keys\npaths: keys/*")
        .assert_outcome(Warn, create_calls());
}

#[test]
fn added_text_excludes_existing_lines() {
    let project = create_blocking_project("file", "added_text", "contains", "log(")
        .with_file("a.js", "log(1)\r\nx\r\n");
    project.assert_outcome(
        Pass,
        [
            create_write_call("a.js", "y\nlog(1)\n"),
            create_edit_call("b.js", "log(1)\nx", "y\nlog(1)"),
        ],
    );
    project.assert_outcome(
        Block,
        [
            create_write_call("a.js", "log(1)\nlog(1)"),
            create_write_call("b.js", "log(1)"),
            create_bash_call("echo 'log(1)' >> a.js"),
        ],
    );
}

#[test]
fn file_text_is_content_on_disk() {
    let project = create_blocking_project("file", "file_text", "contains", "@generated")
        .with_file("a.go", "// @generated")
        .with_file("b.go", "");
    project.assert_outcome(
        Block,
        [
            create_edit_call("a.go", "x", "y"),
            create_bash_call("sed -i s/x/y/ *.go"),
        ],
    );
    project.assert_outcome(
        Pass,
        [
            create_write_call("b.go", "@generated"),
            create_write_call("new.go", ""),
        ],
    );
}

#[test]
fn shell_write_is_a_file_event() {
    let project = Project::new()
        .with_rule("paths: gen/**\naction: block")
        .with_file("gen/a", "");
    project.assert_outcome(
        Block,
        [
            "echo x > gen/a",
            "printf x | tee -a gen/a",
            "cat <<EOF >gen/b\nx\nEOF",
            "sed -i.bak s/a/b/ gen/a",
        ],
    );
    project.assert_outcome(
        Block,
        [
            "perl -pi -e s/a/b/ gen/a",
            "cp x gen/",
            "mv x gen/b",
            "cd gen && echo x >a",
            "sh -c 'echo >gen/a'",
        ],
    );
    project.assert_outcome(
        Pass,
        [
            "protoc x > gen/a",
            "sed s/a/b/ gen/a",
            "cp gen/a x",
            "echo 'x > gen/a'",
            "(cd gen); echo x >a",
        ],
    );
}

#[test]
fn shell_write_has_text_except_for_temporary_file() {
    let project = Project::new().with_rule("event: file\npattern: KEY=\\w+");
    project.assert_outcome(Warn, ["echo KEY=1 >> conf", "cat > ~/conf <<'E'\nKEY=1\nE"]);
    project.assert_outcome(
        Pass,
        [
            "echo KEY=1",
            "echo KEY=1 > /var/tmp/conf",
            "echo KEY=1 > /dev/null",
        ],
    );
}

#[test]
fn shell_read_is_a_read_event() {
    let project = Project::new()
        .with_rule("event: read\npaths: .env, ~/.ssh/**")
        .with_file(".env", "");
    project.assert_outcome(
        Warn,
        [
            "cat .env",
            "grep -n KEY .env",
            "source .env",
            "wc < .env",
            "cp .env x",
            "cat .en*",
        ],
    );
    project.assert_outcome(
        Warn,
        [
            "base64 ~/.ssh/id",
            "tail \"$HOME/.ssh/id\"",
            "cd ~ && cat .ssh/id",
        ],
    );
    project.assert_outcome(
        Pass,
        ["grep .env .gitignore", "ls .env", "echo cat .env", "cat *"],
    );
    Project::new()
        .with_rule("event: read\npaths: .env\ntool_matcher: Read")
        .assert_outcome(Pass, ["cat .env"]);
}

#[test]
fn tracks_previous_and_temporary_working_directory() {
    let project = Project::new().with_rule("paths: gen/**");
    project.assert_outcome(
        Warn,
        [
            "cd src && cd - && echo x >gen/a",
            "pushd src; popd; echo x >gen/a",
            "git -C gen mv a b; echo x >c",
        ],
    );
    project.assert_outcome(
        Pass,
        [
            "cd gen; cd -; echo x >a",
            "cd \"$(mktemp -d)\" && echo x >gen/a",
            "git -C gen rm a; echo x >b",
        ],
    );
}

#[test]
fn resolves_repository_root_from_subdirectory() {
    let project = Project::new()
        .with_rule("paths: gen/**")
        .with_file(".git/HEAD", "");
    let commands = [
        "cd \"$(git rev-parse --show-toplevel)\" && echo x >gen/a",
        "echo x >$(git rev-parse --show-toplevel)/gen/a",
        "echo x >\"$CLAUDE_PROJECT_DIR/gen/a\"",
    ];
    project.assert_outcome(Warn, commands.map(|command| format!("cd src; {command}")));
    project
        .with_file("vendor/lib/.git/HEAD", "")
        .assert_outcome(Pass, [format!("cd vendor/lib; {}", commands[0])]);
}

#[test]
fn background_cd_does_not_affect_later_commands() {
    Project::new()
        .with_rule("paths: gen/**")
        .assert_outcome(
            Warn,
            [
                "cd api && npm start & echo x >gen/a",
                "cd gen; sleep 1 & echo x >a",
                "cd gen && echo x >a &",
            ],
        )
        .assert_outcome(Pass, ["cd gen && make & echo x >a"]);
}

#[test]
fn grep_pattern_file_is_a_read() {
    Project::new()
        .with_rule("event: read\npaths: .env")
        .assert_outcome(Warn, ["grep -f .env log"])
        .assert_outcome(Pass, ["grep -e .env log"]);
}

#[test]
fn trailing_slash_glob_matches_only_directories() {
    Project::new()
        .with_rule("event: file, read\npaths: build/")
        .assert_outcome(
            Warn,
            [
                create_write_call("web/build/a", ""),
                create_tool_call("Grep", json!({"pattern": "x", "path": "build"})),
            ],
        )
        .assert_outcome(
            Pass,
            [
                create_write_call("scripts/build", ""),
                create_read_call("scripts/build"),
            ],
        );
}
