//! The paths that shell commands read, write and delete, on a file system in memory.

use hookify::base::{AbsolutePath, Dialect, EvaluationError};
use hookify::shell::file_access::AccessKind::{self, Delete, Overwrite, Read, Write};
use hookify::shell::file_access::{FileAccessList, MAX_DIRECTORY_ENTRY_COUNT, find_file_accesses};
use hookify::shell::{AnalysisEnvironment, analyze_command};
use hookify::system::MemoryFileSystem;

const FILES: [&str; 8] = [
    ".env",
    "a.md",
    "src/a.ts",
    "src/b.ts",
    "src/api/c.ts",
    "src/api/c.log",
    "gen/a.ts",
    "node_modules/x/d.ts",
];

fn create_file_system() -> MemoryFileSystem {
    let mut file_system = MemoryFileSystem::default();
    for path in FILES {
        file_system.add_file(&AbsolutePath::from_text("/project").join(path), "");
    }
    file_system
}

fn find_accesses(
    file_system: &MemoryFileSystem,
    kind: AccessKind,
    command: &str,
) -> FileAccessList {
    let project = AbsolutePath::from_text("/project");
    let environment = AnalysisEnvironment {
        file_system,
        cwd: &project,
        home: Some(&AbsolutePath::from_text("/home")),
        project_directory: &project,
        follow_scripts: false,
        is_history: false,
    };
    let analysis = analyze_command(command, Dialect::Posix, &environment);
    find_file_accesses(&analysis, kind, &environment)
}

/// Each case is a command and its sorted paths, relative to the project. `?` is an unknown value.
#[track_caller]
fn assert_paths(kind: AccessKind, cases: &[(&str, &str)]) {
    let file_system = create_file_system();
    let mut failures = Vec::new();
    for (command, expected) in cases {
        let list = find_accesses(&file_system, kind, command);
        assert_eq!(list.error, None, "{command}");
        let paths = list.accesses.iter().map(|access| access.path.as_str());
        let mut paths: Vec<_> = paths
            .map(|path| path.trim_start_matches("/project/"))
            .collect();
        paths.sort_unstable();
        let actual = paths.join(" ").replace(char::is_control, "?");
        if actual != *expected {
            failures.push(format!(
                "{command}: expected `{expected}`, found `{actual}`"
            ));
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn function_has_file_operations_only_if_the_line_can_call_it() {
    assert_paths(
        Delete,
        &[
            ("clean() { rm a.md; }; clean", "a.md"),
            ("clean() { rm a.md; }; trap clean EXIT", "a.md"),
            ("clean() { rm a.md; }; $(cat action)", "a.md"),
            ("clean() { rm a.md; }; export -f clean; ./run", "a.md"),
            ("clean() { rm a.md; }; rm .env", ".env"),
            ("clean() { rm a.md; }; clean() { rm .env; }; clean", ".env"),
        ],
    );
}

#[test]
fn printf_format_that_is_spelled_like_an_option_has_unknown_output() {
    assert_paths(
        Delete,
        &[
            ("find gen $(printf -delete)", ""),
            ("find gen $(printf -- -delete)", "gen"),
        ],
    );
}

#[test]
fn third_party_programs_have_file_operands() {
    assert_paths(Delete, &[("npx rimraf gen a.md", "a.md gen")]);
    assert_paths(
        Read,
        &[
            ("ag -C 2 KEY .env", ".env"),
            ("ack -l KEY .env", ""),
            ("iconv -f latin1 -t utf8 a.md", "a.md"),
        ],
    );
}

#[test]
fn readers_read_their_file_operands() {
    assert_paths(
        Read,
        &[
            ("head -n 3 a.md - < .env", ".env a.md"),
            ("cat src/*.ts *.none", "*.none src/a.ts src/b.ts"),
            ("cat \"$UNSET\" $(dirname x)/.env", ".env"),
            ("sed -n -f edit.sed a.md", "a.md edit.sed"),
            ("jq --rawfile key .env . in.json", ".env in.json"),
            ("yq eval .a in.yml", "in.yml"),
            ("perl -ne print a.md", "a.md"),
            (". ./.env argument", ".env"),
            ("dd if=~/key of=copy", "/home/key"),
            ("cp a.md \"$UNSET\"", "a.md"),
            ("mv a.md b.md; ln -s .env link; ls .env", ""),
            ("ssh box cat .env; docker exec box sh -c 'cat < .env'", ""),
        ],
    );
}

#[test]
fn searches_read_their_directories_and_name_filters() {
    assert_paths(
        Read,
        &[
            ("grep '' a.md", "a.md"),
            ("grep -e x -f list a.md", "a.md list"),
            (
                "grep -rl x .env; grep -c x .env; rg --files src; ps | grep x",
                "",
            ),
            ("cd src && rg x", "src"),
            (
                "grep -r --include='*.{pem,key}' x src a.md",
                "a.md src src/*.key src/*.pem",
            ),
            ("rg -g '!.env' -g '**/id' x src", "src src/id"),
        ],
    );
}

#[test]
fn git_reads_paths_but_not_revisions() {
    assert_paths(
        Read,
        &[
            ("git show main:src/old.ts", "src/old.ts"),
            ("git -C src cat-file -p HEAD:./a.ts", "src/a.ts"),
            (
                "git diff v1.2 main..x fix/secrets gone.yml src",
                "gone.yml src",
            ),
            ("git diff main -- gone ':!.env'", "gone"),
            ("git blame -L 1,2 a.md", "a.md"),
            ("git log -p a.md", "a.md"),
            ("git log a.md; git diff --stat .env; git add .env", ""),
        ],
    );
}

#[test]
fn archives_and_uploads_read_their_sources() {
    assert_paths(
        Read,
        &[
            (
                "tar -cf out.tar --exclude .env a.md -C ~ .ssh",
                "/home/.ssh a.md",
            ),
            ("tar xf in.tar member", "in.tar"),
            ("zip -r out.zip src -x .env", "src"),
            ("scp -i key .env box:app/ && rsync box:.env copy", ".env"),
            (
                "curl -F 'file=@a.md;type=text/plain' -T b -d to=a@b --data-raw @c localhost",
                "a.md b",
            ),
        ],
    );
}

#[test]
fn edits_and_copies_are_writes() {
    assert_paths(
        Write,
        &[
            ("sed -i '' s/a/b/ a.md; sed s/a/b/ src/a.ts", "a.md"),
            (
                "sort a.md > b; sort -o c a.md; tool > d; echo x > /dev/null",
                "b c",
            ),
            (
                "sd a b c; sd -p a b d; tool | sponge e; truncate -s 0 f",
                "c e f",
            ),
            ("dd if=a of=b; install -m 644 a c; install -d d", "b c"),
            (
                "cp a.md gen; cp -t out a b; mv a.md{,.bak}",
                "a.md.bak gen/a.md out/a out/b",
            ),
            ("cp \"$UNSET\" gen/; cp -rT src gen", "gen gen/?"),
            (
                "rsync -a src/api/ out; rsync -a missing/ gen",
                "gen/* out/c.log out/c.ts",
            ),
            (
                "rsync -n a.md gen/; rsync a.md box:gen/; scp box:x/b.ts gen",
                "gen/b.ts",
            ),
            ("git -C src mv a.ts api", "src/api/a.ts"),
        ],
    );
}

#[test]
fn other_output_is_an_overwrite() {
    assert_paths(
        Overwrite,
        &[
            ("tool > a 2> b; tool | tee c; echo x > d", "a b c"),
            ("ln -sf a b; curl -o c localhost; tar cf d src", "b c d"),
        ],
    );
}

#[test]
fn deletes_cover_moves_and_synchronization() {
    assert_paths(
        Delete,
        &[
            (
                "rm -r src/**; rmdir a; unlink b; shred -n 1 c",
                "a b c src/a.ts src/api src/b.ts",
            ),
            ("git rm -n a; git rm --cached b; git -C src rm c", "src/c"),
            ("mv src/a.ts gen", "gen/a.ts src/a.ts"),
            ("mv -n src/a.ts gen; mv src/b.ts gen", "src/a.ts src/b.ts"),
            (
                "rsync -a --delete src/ out; rsync -a --del src ~/backup",
                "/home/backup/src out",
            ),
            ("rsync -an --delete src/ out; rsync -a src/ out", ""),
        ],
    );
    let list = find_accesses(&create_file_system(), Delete, "mv src/a.ts gen");
    let flags: Vec<_> = list
        .accesses
        .iter()
        .map(|access| access.is_lossless)
        .collect();
    assert_eq!(flags, [true, false]);
}

#[test]
fn an_unset_variable_in_a_delete_may_be_empty() {
    assert_paths(
        Delete,
        &[
            ("rm -rf \"$UNSET/build\"", "?/build /build"),
            ("rm -rf \"${UNSET:?}/build\" \"$OTHER\"", "?/build"),
            ("find \"$UNSET/\" -delete", "? /"),
        ],
    );
}

#[test]
fn find_stands_for_the_files_that_fit_its_filters() {
    assert_paths(
        Delete,
        &[
            ("find src -type f -delete", "src"),
            ("find -name '*.log' -delete", "src/api/c.log"),
            ("find . -name '*.pyc' -delete", "*.pyc"),
            (
                "find src -iname C.TS -exec rm {} +",
                "src/C.TS src/api/c.ts",
            ),
            ("find src -maxdepth 1 -type f -delete", "src/a.ts src/b.ts"),
            ("find src ! -name '*.ts' -delete", "src/api/c.log"),
            (
                "find src -path src/api -prune -o -name '*.ts' -print | xargs rm",
                "src/a.ts src/b.ts",
            ),
            (
                "find . -name 'a*' -type d -prune -exec rm -r {} +",
                "src/api",
            ),
            (
                "find src \\( -name '*.log' -o -name 'b.*' \\) -mtime +1 -delete",
                "src/api/c.log src/b.ts",
            ),
            ("find . -type d -empty -delete", "*"),
            ("find src -name -delete; find src -exec echo {} +", ""),
        ],
    );
    assert_paths(
        Read,
        &[
            ("find . -type f -exec cat {} +", "/project"),
            (
                "find . -name '[cd].ts' -print0 | xargs -0 grep x",
                "node_modules/x/d.ts src/api/c.ts",
            ),
        ],
    );
    assert_paths(
        Write,
        &[
            ("find gen -type f -exec sed -i s/a/b/ {} +", "gen/a.ts"),
            (
                "find gen -name '*.ts' -exec cp {} {}.bak \\;",
                "gen/a.ts.bak",
            ),
        ],
    );
}

#[test]
fn a_large_dependency_directory_is_assumed_to_have_each_name() {
    let mut file_system = create_file_system();
    for index in 0..3000 {
        file_system.add_file(
            &AbsolutePath::from_text(&format!("/project/node_modules/p{index}/a.js")),
            "",
        );
    }
    for (exclusion, expected) in [
        (
            "",
            &["/project/src/api/c.log", "/project/node_modules/*.log"][..],
        ),
        ("-not -path '*/node_modules/*'", &["/project/src/api/c.log"]),
    ] {
        let command = format!("find . -name '*.log' {exclusion} -delete");
        let list = find_accesses(&file_system, Delete, &command);
        let paths: Vec<_> = list
            .accesses
            .iter()
            .map(|access| access.path.as_str())
            .collect();
        assert_eq!(paths, expected);
    }
}

#[test]
fn xargs_and_parallel_pass_on_their_items() {
    assert_paths(
        Delete,
        &[
            ("echo a src/*.ts | xargs rm", "a src/a.ts src/b.ts"),
            ("echo a | xargs -I% rm gen/%", "gen/a"),
            ("parallel rm -r {} ::: a b", "a b"),
            ("tool | xargs -I{} rm {}", ""),
        ],
    );
}

#[test]
fn inline_programs_access_files() {
    let command = r#"python3 -c "open('a', 'a').write(open('b').read()); os.remove('c')""#;
    for (kind, expected) in [(Write, "a"), (Read, "b"), (Delete, "c")] {
        assert_paths(kind, &[(command, expected)]);
    }
}

#[test]
fn written_text_is_shared_and_has_no_environment_value() {
    let mut file_system = create_file_system();
    file_system.set_variable("TOKEN", "private");
    let list = find_accesses(
        &file_system,
        Write,
        "echo key=$TOKEN | tee -a a b > $TOKEN.txt",
    );
    let texts: Vec<_> = list
        .accesses
        .iter()
        .map(|access| access.text.as_deref().unwrap())
        .collect();
    assert_eq!(texts, ["key=$TOKEN\n"; 3]);
    assert_eq!(texts[1].as_ptr(), texts[2].as_ptr());
    assert!(list.accesses[1].is_append);
    assert_eq!(
        list.accesses[0].unexpanded_word.as_deref(),
        Some("$TOKEN.txt")
    );
}

#[test]
fn many_start_points_and_names_yield_linearly_many_paths() {
    let directories: String = (0..3000).map(|index| format!("d{index} ")).collect();
    let names: String = (0..3000)
        .map(|index| format!("-o -name n{index} "))
        .collect();
    let command = format!("find {directories} \\( -name first {names} \\) -delete");
    let list = find_accesses(&create_file_system(), Delete, &command);
    assert_eq!((list.accesses.len(), list.error), (3001, None));
}

#[test]
fn the_entry_limit_is_an_error_only_for_the_kind_that_exceeds_it() {
    let command = format!("cat {}", "*/*/* ".repeat(MAX_DIRECTORY_ENTRY_COUNT / 10));
    let file_system = create_file_system();
    let error = find_accesses(&file_system, Read, &command).error;
    assert!(matches!(error, Some(EvaluationError::LimitExceeded { .. })));
    assert_eq!(find_accesses(&file_system, Delete, &command).error, None);
}

#[test]
fn found_paths_pass_through_head_and_tail() {
    assert_paths(
        Read,
        &[(
            "find src -name '*.log' | head -5 | xargs cat",
            "src/api/c.log",
        )],
    );
}

#[test]
fn quiet_search_does_not_read_its_redirected_input() {
    assert_paths(
        Read,
        &[("grep -q KEY < .env", ""), ("grep KEY < .env", ".env")],
    );
}

#[test]
fn options_of_cmd_are_not_deleted_paths() {
    assert_paths(
        Delete,
        &[
            ("cmd /c rmdir /s /Q gen", "gen"),
            ("cmd /c del /f a.md", "a.md"),
        ],
    );
}

#[test]
fn mktemp_creates_its_file_in_the_given_directory() {
    assert_paths(Write, &[("echo x > \"$(mktemp -p gen)\"", "gen/tmp.0")]);
}

#[test]
fn fd_and_simple_regexes_select_files() {
    assert_paths(
        Delete,
        &[
            ("fd -e ts . src -x rm", "src/a.ts src/api/c.ts src/b.ts"),
            ("fd -e ts -E api -d 2 -X rm", "gen/a.ts src/a.ts src/b.ts"),
            (r"fd '\.log$' | xargs rm", "src/api/c.log"),
            ("fd -g 'a.*' -t f -x rm", "a.md gen/a.ts src/a.ts"),
            ("fd env -x rm", "*env*"),
            ("fd -H env -x rm", ".env"),
            (r"fd '\d+' src -x rm", "src/*"),
            (r"find . -regex '.*/api/.*\.ts' -delete", "src/api/c.ts"),
        ],
    );
}

#[test]
fn git_expands_its_own_wildcards() {
    assert_paths(
        Delete,
        &[
            ("git rm '*.log'", "*.log src/api/c.log"),
            (
                "git rm 'src/*.ts'",
                "src/*.ts src/a.ts src/api/c.ts src/b.ts",
            ),
            ("git rm src/*.ts", "src/a.ts src/b.ts"),
        ],
    );
    assert_paths(Read, &[("git diff -- 'gen/*.ts'", "gen/*.ts gen/a.ts")]);
}

#[test]
fn delete_without_recursion_leaves_expanded_directories() {
    assert_paths(
        Delete,
        &[
            ("rm -f src/*", "src/a.ts src/b.ts"),
            ("rm -r src/*", "src/a.ts src/api src/b.ts"),
            ("find src -type f -exec rm {} +", "src"),
            ("rmdir src/*", ""),
            ("find . -type d -exec rmdir {} +", ""),
            ("rmdir src", "src"),
            (r"cmd /c 'rd /s /q src\api'", "src/api"),
        ],
    );
}

#[test]
fn variable_that_arithmetic_sets_is_not_empty() {
    assert_paths(
        Delete,
        &[
            ("for ((i = 0; i < 3; i++)); do rm -r $i/a; done", "?/a"),
            ("let n=1; rm -r $n/a", "?/a"),
            ("((n == 1)); rm -r $n/out", "?/out /out"),
        ],
    );
}

#[test]
fn filters_may_omit_their_expression_or_edit_in_place() {
    assert_paths(
        Read,
        &[
            ("yq -P a.md", "a.md"),
            ("yq .name", ""),
            ("yq .", ""),
            ("ruby a.rb a.md", ""),
        ],
    );
    assert_paths(Write, &[("ruby -pi -e 'sub(/a/, \"b\")' a.md", "a.md")]);
}
