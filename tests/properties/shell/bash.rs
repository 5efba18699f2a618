//! Runs generated lines in bash, and checks that each file that they write was predicted.
//!
//! The lines only create small files. Every path is relative and has no `..`, every variable is
//! set, and every `cd` stays in the temporary directory.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use fastrand::Rng;
use hookify::base::{AbsolutePath, Dialect};
use hookify::shell::{AccessKind, AnalysisEnvironment, analyze_command, find_file_accesses};
use hookify::system::OsFileSystem;

use super::generators::{add_single_quotes, choose_text};
use crate::create_seeded_generators;

const DIRECTORIES: [&str; 3] = ["", "one", "two"];
const INPUT_FILES: [&str; 2] = ["p.in", "q.in"];
const PRELUDE: &str = "export u=u0 v=v0.x; set -- first second\n";

fn generate_name(random: &mut Rng) -> &'static str {
    const NAMES: &[&str] = &[
        "a",
        "'b c'",
        r"d\ e",
        r#""$u""#,
        r#""$v".txt"#,
        r#"x"${u}"y"#,
        r#""${v%.*}"_"#,
        r#""${UNSET_NAME:-f}""#,
        r#""$(echo g)""#,
        r#""`echo "$u"`""#,
        r"$'h\x41'",
        r#""$1"_"#,
        r#""$(pwd)/i""#,
        r#""$PWD"/j"#,
        "~/k",
        r#""$(basename "$v" .x)"_"#,
        r#""${u/u/w}""#,
    ];
    choose_text(random, NAMES)
}

fn generate_simple_command(random: &mut Rng) -> String {
    let name = generate_name(random);
    let value = choose_text(
        random,
        &["m", "n.x", "'o p'", r#""$u"1"#, r#""$(echo "$v")""#],
    );
    let directory = format!("~/{}", choose_text(random, &DIRECTORIES));
    match random.usize(..16) {
        0 | 1 => format!("echo x > {name}"),
        2 => format!("printf x >> {name}"),
        3 => format!("echo x | tee {name} t{{1,2}} > /dev/null"),
        4 => format!("cp p.in {name}"),
        5 => format!("true 2> {name}"),
        6 => format!("{{ echo x; }} > {name}"),
        7 => "echo r s | xargs -n 1 cp p.in".into(),
        8 => r"find . -maxdepth 1 -name '*.in' -exec cp {} {}.bak \;".into(),
        9 => format!("u={value}"),
        10 => format!("export v={value}"),
        11 | 12 => format!("cd {directory}"),
        13 => format!("pushd {directory} > /dev/null"),
        14 => "popd > /dev/null".into(),
        _ => "shift".into(),
    }
}

fn generate_command(random: &mut Rng, depth: usize) -> String {
    if depth == 0 {
        return generate_simple_command(random);
    }
    let [first, second] = [(); 2].map(|()| {
        let inner_depth = random.usize(..depth);
        generate_command(random, inner_depth)
    });
    let condition = choose_text(random, &["test -e p.in", "test -e none", "[ -d one ]"]);
    let both = format!("{first}; {second}");
    match random.usize(..15) {
        0 | 1 => format!("{{ {both}; }}"),
        2 => format!("( {both} )"),
        3 => format!("{{ {condition} && {{ {first}; }} || {{ {second}; }}; }}"),
        4 => format!("if {condition}; then {first}; else {second}; fi"),
        5 => format!("if {condition}; then {both}; fi"),
        6 => format!("for u in y {{z,zz}}; do {both}; done"),
        7 => format!("for f in *.in; do u=${{f%.in}}; {both}; done"),
        8 => format!("case $u in m) {first} ;; *) {second} ;; esac"),
        9 => format!("{{ f{depth}() {{ local v=l.x; {first}; }}; {second}; f{depth} argument; }}"),
        10 => format!("eval {}", add_single_quotes(&both)),
        11 => format!("bash -c {} name parameter", add_single_quotes(&both)),
        12 => format!("echo {} | bash", add_single_quotes(&both)),
        13 => format!("{{ {{ {first}; }} | cat; {second}; }}"),
        _ => format!(": \"$( {both} )\""),
    }
}

fn predict_written_files(line: &str, root: &AbsolutePath) -> BTreeSet<AbsolutePath> {
    let file_system = OsFileSystem;
    let environment = AnalysisEnvironment {
        file_system: &file_system,
        cwd: root,
        home: Some(root),
        project_directory: root,
        follow_scripts: false,
        is_history: false,
    };
    let analysis = analyze_command(line, Dialect::Posix, &environment);
    assert_eq!(analysis.get_error(), None, "{line}");
    let lists = [AccessKind::Write, AccessKind::Overwrite]
        .map(|kind| find_file_accesses(&analysis, kind, &environment));
    lists
        .into_iter()
        .flat_map(|list| list.accesses)
        .map(|access| access.path)
        .collect()
}

fn list_files(root: &Path) -> BTreeSet<AbsolutePath> {
    let entries = DIRECTORIES
        .iter()
        .flat_map(|directory| fs::read_dir(root.join(directory)).unwrap());
    entries
        .map(|entry| AbsolutePath::from_native(&entry.unwrap().path()))
        .collect()
}

#[test]
fn each_file_that_bash_writes_is_predicted() {
    let mut written_count = 0;
    for mut random in create_seeded_generators(300) {
        let temporary_directory = tempfile::tempdir().unwrap();
        let root = temporary_directory.path().canonicalize().unwrap();
        for directory in DIRECTORIES {
            fs::create_dir_all(root.join(directory)).unwrap();
            for file in INPUT_FILES {
                fs::write(root.join(directory).join(file), "").unwrap();
            }
        }
        let commands = [(); 4].map(|()| {
            let depth = random.usize(..4);
            generate_command(&mut random, depth)
        });
        let line = format!("{PRELUDE}{}", commands.join("\n"));
        let predicted_files = predict_written_files(&line, &AbsolutePath::from_native(&root));
        let initial_files = list_files(&root);
        Command::new("bash")
            .args(["-c", &line])
            .current_dir(&root)
            .env_clear()
            .env("PATH", "/usr/bin:/bin")
            .env("HOME", &root)
            .stdin(Stdio::null())
            .output()
            .unwrap();
        for file in list_files(&root).difference(&initial_files) {
            assert!(
                predicted_files.contains(file),
                "{file} is not in {predicted_files:?}:\n{line}"
            );
            written_count += 1;
        }
    }
    assert!(written_count > 300, "bash wrote only {written_count} files");
}
