//! Snapshots of the analysis, and its behavior at the limits.

use std::fmt::Write;

use super::analyze_command;
use crate::base::{AbsolutePath, Dialect};
use crate::shell::analysis::{
    AnalysisEnvironment, Argument, Invocation, InvocationKind, RedirectMode, ShellAnalysis,
};
use crate::shell::programs::UNKNOWN_VALUE;
use crate::system::MemoryFileSystem;

const FILES: [(&str, &str); 7] = [
    ("/app/.git/HEAD", "ref: refs/heads/main\n"),
    ("/app/api/a.txt", ""),
    ("/app/web/a.txt", ""),
    ("/app/web/b.txt", ""),
    (
        "/app/package.json",
        r#"{"scripts": {"preship": "tsc", "ship": "./ship.sh prod", "loop": "npm run loop"}}"#,
    ),
    (
        "/app/ship.sh",
        "#!/bin/sh\ncd \"$(dirname \"$0\")/web\"\ndeploy \"$1\" $UNSET/x\n",
    ),
    ("/app/env.sh", "TARGET=prod\ncd api\n"),
];

fn analyze_line(line: &str, follow_scripts: bool) -> ShellAnalysis {
    let mut file_system = MemoryFileSystem::default();
    for (path, text) in FILES {
        file_system.add_file(&AbsolutePath::from_text(path), text);
    }
    file_system.set_variable("STAGE", "live");
    let (project, home) = (
        AbsolutePath::from_text("/app"),
        AbsolutePath::from_text("/home"),
    );
    let environment = AnalysisEnvironment {
        file_system: &file_system,
        cwd: &project,
        home: Some(&home),
        project_directory: &project,
        follow_scripts,
        is_history: false,
    };
    analyze_command(line, Dialect::Posix, &environment)
}

fn format_argument(argument: &Argument) -> String {
    let mut text = argument.as_str().replace('\n', "\\n");
    if text.is_empty() || text.contains(' ') {
        text = format!("'{text}'");
    }
    if let Some(pattern) = &argument.wildcard {
        text = format!("glob({pattern})");
    }
    if let Some(find) = argument.found_by {
        text = format!("found({}, {text})", find.0);
    }
    if let Some(fallback) = argument.remove_unset_variables() {
        text = format!("unset({text}, '{}')", fallback.as_str());
    }
    text
}

fn format_invocation(invocation: &Invocation) -> String {
    let mut words: Vec<_> = invocation
        .assignments
        .iter()
        .chain(&invocation.arguments)
        .map(format_argument)
        .collect();
    for redirect in &invocation.redirects {
        let target = format_argument(&redirect.target);
        words.push(match &redirect.mode {
            RedirectMode::Read => format!("< {target}"),
            RedirectMode::Write { is_append, content } => {
                let operator = if *is_append { ">>" } else { ">" };
                let kind = if content.is_edit() { "edit" } else { "output" };
                let text = content
                    .get_text()
                    .map(|text| format!(" {:?}", text.as_str().replace(UNKNOWN_VALUE, "?")));
                format!("{operator} {target} [{kind}{}]", text.unwrap_or_default())
            }
        });
    }
    for operation in &invocation.inline_operations {
        words.push(format!("[{:?} {}]", operation.access, operation.path));
    }
    if invocation.directory.as_str() != "/app" {
        words.push(format!("[in {}]", invocation.directory));
    }
    if invocation.kind != InvocationKind::Direct {
        words.push(format!("[{:?}]", invocation.kind));
    }
    words.extend(
        invocation
            .script
            .iter()
            .map(|script| format!("[from {script}]")),
    );
    words.join(" ").replace(UNKNOWN_VALUE, "?")
}

/// Lists each of `lines` with the rows that `format_rows` gives for it.
fn format_lines(
    lines: &[&str],
    follow_scripts: bool,
    format_rows: fn(&ShellAnalysis) -> Vec<String>,
) -> String {
    let mut report = String::new();
    for line in lines {
        let analysis = analyze_line(line, follow_scripts);
        assert_eq!(analysis.get_error(), None, "{line}");
        writeln!(report, "$ {}", line.replace('\n', "\\n")).unwrap();
        for row in format_rows(&analysis) {
            writeln!(report, "    {row}").unwrap();
        }
    }
    report
}

fn format_invocations(analysis: &ShellAnalysis) -> Vec<String> {
    analysis
        .get_invocations()
        .iter()
        .map(format_invocation)
        .collect()
}

#[test]
fn words_are_expanded() {
    let lines = [
        r#"run a\ b 'c d'"e" $'f\tg' "" \~ ~ ~/x a=~/y x~"#,
        r#"v='a  b'; run $v "$v" x${v}y"#,
        r#"run "$STAGE" $HOME/x "$PWD" $TMPDIR "$CLAUDE_PROJECT_DIR" $RANDOM $((1 + 2)) $"#,
        r#"run ${A:-x y} "${A:-x y}" ${STAGE:-x} ${STAGE:+set} ${A:+set} ${B:=b} $B ${#STAGE}"#,
        r#"f=src/a.test.ts; run ${f%.ts} ${f%%.*} ${f#*/} ${f##*.} ${f/a/b} ${f//s/z} ${f^^}"#,
        r#"list=(a 'b c'); list+=(d); run "${list[@]}" "${list[*]}" ${list[1]} $list"#,
        r#"run a{b,c{d,e}}f {1..3} {08..10} {c..a} {} {a} "{a,b}" {a,b x{,.bak}"#,
        r#"run *.txt '*'.txt "a*"/?.md [ab] [ x"#,
        r#"pattern='*.txt'; run $pattern "$pattern""#,
        r#"IFS=,; v=a,b; run $v"#,
        r#"run "$(echo a b)" `echo c d` $(unknown) "$(pwd)/x" "$(mktemp -d)""#,
        r#"cd web; run "$(git rev-parse --show-toplevel)" $(dirname a/b/c) $(basename a/b.c .c)"#,
        "run \"$(cat <<EOF\n$STAGE\n\\$x\nEOF\n)\" \"$(cat <<'EOF'\n$STAGE\nEOF\n)\"",
        r#"run "$OUT/"* "${OUT:?}/"* "$OUT/"*"#,
        r#"d="$OUT/x"; run "$d"; read OUT; run "$OUT/x""#,
        r#"set -u; run "$OUT/x""#,
        r#"source ./env.sh; run "$OUT/x""#,
    ];
    insta::assert_snapshot!(format_lines(&lines, false, format_invocations));
}

#[test]
fn state_follows_the_control_flow() {
    let lines = [
        "f=a; if test -e x; then f=b; elif test -e y; then f=c; fi; run $f $f",
        "f=a; if test -e x; then f=b; else f=c; fi; run $f",
        "f=a; if test -e x; then f=b; exit; fi; run $f",
        "f=a; make && f=b && make && f=c; run $f",
        "f=a; case $1 in x) f=b ;; *) f=c ;; esac; run $f",
        "f=a; (f=b); f=c | true; f=d & run $f",
        "test -d web && cd web; run",
        "mkdir -p out && cd out; run",
        "test -d web && cd web || exit 1; run",
        "cd web && make && cd ..; cd api; run",
        "pushd web; cd /; popd; cd api; cd -; cd $(unknown); run; cd; run",
        "for f in a {b,c} web/*.txt none/*; do run ${f%.txt}; done",
        "for d in */; do (cd $d; run); done",
        "f=a; go() { local f=$1; shift; cd web; run $f \"$@\"; }; go b c d; run $f",
        "again() { run; again; }; again",
        "unused() { cd web; run $1; }; run",
        "eval 'cd web; f=a'; run $f",
        "a=1; export b=2; c=3 sh -c 'run $a $b $c $0 $1; cd web' name first; run $c",
        "export b=2; ssh host 'run $b ~'",
        "set -- a b; for p; do run $p; done",
        "printf -v f %s.txt a; unset STAGE; run $f x$STAGE",
    ];
    insta::assert_snapshot!(format_lines(&lines, false, format_invocations));
}

#[test]
fn nested_commands_are_invocations() {
    let lines = [
        "A=1 sudo env -C web B=2 timeout 5 run x > out",
        "git -C web -C .. status",
        "docker exec app sh -c 'run x' > out",
        "echo 'run x' | sudo bash",
        "bash -s a <<'EOF'\nrun $1\nEOF",
        "cat > x.sh <<'EOF'\nrun $1\n./x.sh\nEOF\necho 'run b' >> x.sh; ./x.sh a",
        "echo 'open(\"a\", \"w\")' > x.py; python3 x.py",
        "python3 -c 'import os; os.system(\"run x\"); os.remove(\"~/a\")'",
        r"find . -name '*.log' -exec cp {} {}.bak \; -exec sh -c 'run {} $1' _ {} \;",
        "find web -type f | sort | xargs run",
        "find web | while read -r f; do run \"$f\"; done",
        "echo a '*' *.txt | xargs run -v",
        "printf '%s\\n' a 'b c' | xargs -I% run x/%",
        "unknown | xargs -I{} run {}",
        "parallel run {}.gz ::: a b",
        "trap 'run \"$tmp\"/*' EXIT",
        "[[ -n $(run a) ]] && (( $(run b) )) && diff <(run c) d",
    ];
    insta::assert_snapshot!(format_lines(&lines, false, format_invocations));
}

#[test]
fn redirections_carry_their_content() {
    let lines = [
        "echo -e 'a\\tb' > out 2> log",
        "printf '%s=%d\\n' a 1 b 2 >> out",
        "cat <<EOF | cat > out\n$STAGE $(unknown)\nEOF",
        "{ echo a; cd web; cat b; } > out",
        "{ echo a; generate; } > out",
        "generate | cat > out; generate | jq . > out; pwd > out",
        "> out; : > out; echo a >&2",
        "echo a > one; cat one > two; cat < two > three",
        "while read line; do run; done < in",
    ];
    insta::assert_snapshot!(format_lines(&lines, false, format_invocations));
}

#[test]
fn followed_scripts_are_invocations() {
    let lines = [
        "npm run ship",
        "npm run loop",
        ". ./env.sh; run $TARGET",
        "ssh host ./ship.sh",
    ];
    insta::assert_snapshot!(format_lines(&lines, true, format_invocations));
    assert!(analyze_line("npm run ship", false).starts_scripts());
    assert!(!analyze_line("/usr/bin/git status", false).starts_scripts());
}

#[test]
fn exit_statuses_are_traced() {
    let lines = [
        "a && b | c && d",
        "a; b",
        "a && b || c && d",
        "a & b",
        "! a && b",
        "a || exit 1; b",
        "a; exit $?",
        "set -eo pipefail; a | b; c && d; e",
        "a && (b; c) && sh -c 'd && e'",
        "if a; then b; else c; fi",
        "x=$(a) && b $(c)",
    ];
    let format_statuses = |analysis: &ShellAnalysis| {
        let format_status = |invocation: &Invocation| {
            let mut row = invocation.call.program.clone();
            let mut next = invocation.runs_after;
            while let Some(id) = next {
                let prerequisite = &analysis.get_prerequisites()[id.0];
                let invocations =
                    analysis.get_invocations()[prerequisite.invocations.clone()].iter();
                let programs: Vec<_> = invocations
                    .map(|invocation| invocation.call.program.as_str())
                    .collect();
                write!(row, " [after {}]", programs.join(", ")).unwrap();
                next = prerequisite.previous;
            }
            row + if invocation.is_status_hidden {
                " [hidden]"
            } else {
                ""
            }
        };
        analysis
            .get_invocations()
            .iter()
            .map(format_status)
            .collect()
    };
    insta::assert_snapshot!(format_lines(&lines, false, format_statuses));
}

#[test]
fn variants_omit_wrappers_and_environment_values() {
    let lines = [
        "cd web && A=1 sudo /usr/bin/git  -C x push \\\n -f | nice tee log",
        "cat <<EOF && run\ntext\nEOF",
        "uv run pytest; docker exec app sh -c 'npm ci'; ssh host 'npm ci'",
        "sh -c \"run $STAGE $UNSET ~\"",
        "step='git push'; $step -f",
        "./ship.sh",
    ];
    let format_variants = |analysis: &ShellAnalysis| {
        analysis
            .get_variants()
            .iter()
            .map(|variant| format!("{:?}", &*variant.haystack.text))
            .collect()
    };
    insta::assert_snapshot!(format_lines(&lines, true, format_variants));
}

#[test]
fn position_belongs_to_the_innermost_command() {
    let line = "one && sudo sh -c 'two; three $(four)' <<EOF # five\nsix\nEOF";
    let analysis = analyze_line(line, false);
    let find_programs = |word: &str| {
        let ids = analysis.find_invocations(analysis.get_typed_text(), line.find(word).unwrap());
        ids.iter()
            .map(|&id| analysis[id].call.program.as_str())
            .collect::<Vec<_>>()
            .join(" ")
    };
    let programs = ["one", "&&", "-c", "three", "four", "five", "six"].map(find_programs);
    assert_eq!(
        programs,
        ["one", "", "sudo sh", "three", "four", "", "sudo sh"]
    );
}

#[test]
fn each_limit_is_an_error_and_later_commands_are_found() {
    let assign_conditionally = |name: &str, count: usize| -> String {
        (0..count)
            .map(|value| format!("test x && {name}={value}; "))
            .collect()
    };
    let cases = [
        (format!("{}run", "sudo ".repeat(100)), "nesting"),
        (format!("run {}", "{a,b}".repeat(100)), "brace expansion"),
        (format!("run {}", format!("{} ", "{a,b}".repeat(10)).repeat(1000)), "brace expansion"),
        ("for a in {1..999}; do for b in 1 2 3 4 5 6 7 8 9; do for c in 1 2 3 4 5 6 7 8 9; do :; done; done; done".into(), "repetition"),
        (format!("a=xx; {}", "a=$a$a; ".repeat(100)), "expanded text"),
        (format!("{}run $a", assign_conditionally("a", 40)), "possible values"),
        (format!("{}{}run $a $b", assign_conditionally("a", 20), assign_conditionally("b", 20)), "combinations"),
        ("cd name; ".repeat(500), "working directory"),
    ];
    for (line, expected_subject) in cases {
        let analysis = analyze_line(&format!("{line}\nlast"), false);
        let error = analysis
            .get_error()
            .map(ToString::to_string)
            .unwrap_or_default();
        assert!(
            error.contains(expected_subject),
            "{expected_subject}: {error:?}"
        );
        assert_eq!(
            analysis.get_invocations().last().unwrap().call.program,
            "last"
        );
    }
    for opener in ["(", "{ ", "$(", "\"${a:-", "if ", "f() ", "eval "] {
        assert!(
            analyze_line(&format!("{}x}}\"", opener.repeat(10_000)), false)
                .get_error()
                .is_some(),
            "{opener}"
        );
    }
}

#[test]
fn long_ordinary_lines_are_within_the_limits() {
    let variables: String = (0..3000)
        .map(|index| format!("test x && v{index}=a; (run $v{index}); "))
        .collect();
    let cases = [
        ("lint && ".repeat(50_000) + "run", 50_001),
        ("echo row >> log; ".repeat(5000), 5000),
        (variables, 9000),
        (
            "for n in {1..100}; do test x && failed=\"$failed $n\"; done; echo $failed".into(),
            133,
        ),
        (
            "cd web && make && cd ..; cd api && make && cd ..; ".repeat(100),
            799,
        ),
    ];
    for (line, expected_count) in cases {
        let analysis = analyze_line(&line, false);
        assert_eq!(analysis.get_error(), None);
        assert_eq!(analysis.get_invocations().len(), expected_count);
    }
}
