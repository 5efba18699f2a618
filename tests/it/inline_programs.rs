//! File operations and invocations in Python, JavaScript, Ruby, Perl and awk text.

use crate::support::{Ask, Block, Pass, Project, Warn};

#[test]
fn commands_of_each_language_are_invocations() {
    let project = Project::new().with_rule("runs: git push --force\naction: block");
    project.assert_outcome(Block, [
        r#"python3 -c "import subprocess; subprocess.run(['git', 'push', '-f'])""#,
        "python - <<'END'\nimport os\ncommand = 'cd web && git push -f'\nos.system(command)\nEND",
        r#"node -p "require('child_process').spawnSync('git', ['push', '--force'])""#,
        r#"ruby -e 'system "git", "push", "-f"'"#,
        r#"perl -e 'my $out = `git push -f`'"#,
        r#"awk '{ system("git push -f " $1) }' remotes.txt"#,
    ]);
    project.assert_outcome(
        Pass,
        [
            r#"node -e "console.log('git push -f')""#,
            r#"awk '/git push -f/ { print }' log.txt"#,
        ],
    );
}

#[test]
fn file_operations_have_their_event() {
    let read = r#"python3 -c "print((Path.home() / '.aws/credentials').read_text())""#;
    let write = r#"cd gen && node -e "require('fs').appendFileSync('a.ts', 'x')""#;
    let delete = r#"ruby -e 'FileUtils.rm_rf "gen/a.ts"'"#;
    for (event, matching, others) in [
        ("read", read, [write, delete]),
        ("file", write, [read, delete]),
        ("delete", delete, [read, write]),
    ] {
        Project::new()
            .with_file("gen/a.ts", "")
            .with_rule(&format!(
                "event: {event}\npaths: gen/**, ~/.aws/**\naction: block"
            ))
            .assert_outcome(Block, [matching])
            .assert_outcome(Pass, others);
    }
}

#[test]
fn program_past_a_limit_asks() {
    let project = Project::new().with_rule("paths: gen/**\naction: block");
    let command = format!("python3 -c \"{}open('gen/a', 'w')\"", "(".repeat(100));
    project
        .send_event(command.as_str())
        .assert_outcome(Ask)
        .assert_user_text_contains("nesting of an inline program");
}

#[test]
fn path_may_have_a_type_annotation_or_an_unknown_end() {
    Project::new()
        .with_rule("paths: gen/**")
        .assert_outcome(
            Warn,
            [
                "python3 - <<'END'\npath: str = 'gen/a.ts'\nopen(path, 'w')\nEND",
                "tsx -e 'const path: string = \"gen/a.ts\"; fs.writeFileSync(path, text)'",
                "python3 -c \"open(f'gen/{name}.ts', 'w')\"",
            ],
        )
        .assert_outcome(Pass, ["python3 -c \"open(f'{root}/../gen/a.ts', 'w')\""]);
}

#[test]
fn python_may_come_from_uv_and_assign_several_names() {
    Project::new()
        .with_rule("paths: gen/**")
        .assert_outcome(Warn, [
            "uv run --with rich - <<'END'\nopen('gen/a.ts', 'w')\nEND",
            "python3 - <<'END'\nsource, target = 'a.ts', 'gen/a.ts'\nopen(target, 'w')\nEND",
            "python3 - <<'END'\npath: pathlib.Path | None = Path('gen/a')\npath.write_text('')\nEND",
        ])
        .assert_outcome(Pass, [
            "python3 - <<'END'\nsource, target = 'gen/a.ts', 'a.ts'\nopen(target, 'w')\nEND",
            "python3 - <<'END'\ntarget = 'gen/a.ts'\ntarget, _ = split()\nopen(target, 'w')\nEND",
        ]);
}
