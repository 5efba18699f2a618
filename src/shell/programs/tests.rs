//! The parser and the table, on words that are separated by spaces. `·` is a space inside a word.

use super::*;

fn split_words(line: &str) -> Vec<String> {
    line.split(' ').map(|word| word.replace('·', " ")).collect()
}

/// Returns `SUBCOMMANDS [OPTIONS] OPERANDS`, with canonical names.
fn describe_arguments(line: &str) -> String {
    let call = parse_call(&split_words(line));
    let format_option = |option: &ParsedOption| match option.get_text() {
        Some(value) => format!("{}={value}", option.get_name()),
        None => option.get_name().to_owned(),
    };
    let options: Vec<_> = call.options.iter().map(format_option).collect();
    let mut parts: Vec<_> = call
        .subcommands
        .iter()
        .map(|subcommand| subcommand.name.to_string())
        .collect();
    parts.push(format!("[{}]", options.join(" ")));
    parts.extend(call.operands.into_iter().map(|operand| operand.text));
    parts.join(" ")
}

fn describe_nested_commands(line: &str) -> String {
    let words = split_words(line);
    let describe = |command: &NestedCommand| match &command.target {
        NestedTarget::Arguments { words: range, .. } => {
            format!("{:?}: {}", command.kind, words[range.clone()].join(" "))
        }
        NestedTarget::Script {
            words: range,
            offset,
            ..
        } => format!("script: {}", &words[range.clone()].join(" ")[*offset..]),
        NestedTarget::ScriptFile { words: range, .. } => {
            format!("file: {}", words[range.clone()].join(" "))
        }
        NestedTarget::StandardInputScript { .. } => "script on input".into(),
        NestedTarget::InlineProgram { language, parts } => {
            format!("{language:?}: {}", parts[0].text)
        }
        NestedTarget::StandardInputProgram { language } => format!("{language:?} on input"),
        NestedTarget::Task {
            runner, operands, ..
        } => format!("{runner:?}: {}", operands.join(" ")),
    };
    let descriptions: Vec<_> = parse_call(&words)
        .nested_commands
        .iter()
        .map(describe)
        .collect();
    descriptions.join("; ")
}

#[track_caller]
fn assert_nested_commands(cases: &[(&str, &str)]) {
    for (line, expected) in cases {
        assert_eq!(describe_nested_commands(line), *expected, "{line}");
    }
}

#[test]
fn options_get_their_canonical_names_and_values() {
    for (line, expected) in [
        ("rm -Rf a -- -b", "[recursive force] a -b"),
        ("git -C app commit -amwip", "commit [C=app all message=wip]"),
        (
            "git commit -C HEAD -uno",
            "commit [reuse-message=HEAD untracked-files=no]",
        ),
        ("git reset --ha", "reset [hard]"),
        ("git push --forc", "push [forc]"),
        ("git stash -u src", "stash [include-untracked] src"),
        (
            "git -c alias.up=push·-f up origin",
            "push [c=alias.up=push -f force] origin",
        ),
        ("gh pr merge -R a/b -m 7", "pr merge [repo=a/b merge] 7"),
        (
            "docker compose -f a.yml logs -f web",
            "compose logs [file=a.yml follow] web",
        ),
        ("tar czf a.tgz src", "[create gzip file=a.tgz] src"),
        ("jq --arg a b . c", "[arg=b] . c"),
        ("find . -name -delete -print", "[name=-delete print] ."),
        ("kill -19 7", "[19] 7"),
    ] {
        assert_eq!(describe_arguments(line), expected, "{line}");
    }
}

#[test]
fn an_empty_argument_vector_has_no_program() {
    let call = parse_call(&[""; 0]);
    assert!(call.program.is_empty() && call.spec.is_none() && call.nested_commands.is_empty());
}

#[test]
fn program_names_are_normalized() {
    for word in ["Git", "/usr/bin/git", r"C:\bin\GIT.EXE", "git@2"] {
        assert_eq!(parse_call(&[word]).program, "git");
    }
    assert!(is_runner_program("python3.14") && !is_runner_program("."));
    assert!(!is_known_program("rm2"));
}

#[test]
fn wrappers_skip_their_own_arguments() {
    assert_nested_commands(&[
        ("sudo -Eu ci A=1 ls -l", "Direct: ls -l"),
        ("sudo -l ls", ""),
        ("timeout -s KILL 5 ls", "Direct: ls"),
        ("env -S ls·-l src", "script: ls -l src"),
        ("mise x node@26 python@3 -- ls", "Launched: ls"),
        ("flock lock -c ls", "script: ls"),
        ("kubectl -n a exec -it pod -- ls", "Container: ls"),
        ("docker container run --rm -v a:b image ls", "Container: ls"),
        ("ssh -p 22 box ls -l", "script: ls -l"),
        ("ssh box bash -s", "script on input"),
        ("devbox run ls·-l", "script: ls -l"),
        ("git bisect run make test", "Launched: make test"),
        ("git -c alias.x=!ls·-l x", "script: ls -l"),
        ("fd -e rs -x wc -l", "Launched: wc -l"),
        (
            "find . -exec ls {} ; -ok wc {} +",
            "Launched: ls {}; Launched: wc {}",
        ),
        ("parallel -j 2 wc -l ::: a b", "Launched: wc -l"),
        ("parallel ::: ls·a wc·b", "script: ls a; script: wc b"),
    ]);
}

#[test]
fn an_unknown_option_yields_each_candidate() {
    assert_nested_commands(&[
        ("nohup --level 3 ls", "Direct: 3 ls; Direct: ls"),
        ("nohup --level=3 ls", "Direct: ls"),
        ("npx --a 1 --b ls", "Launched: 1 --b ls; Launched: ls"),
        ("docker --a 1 exec box ls", "Container: ls"),
    ]);
}

#[test]
fn a_program_without_a_specification_may_be_a_wrapper() {
    assert_nested_commands(&[
        ("tool -x -- ls", "Launched: ls"),
        ("tool exec -- ls", "Launched: ls"),
        ("tool --stage a run ls", "Launched: ls"),
        ("tool a sh -c ls", "Launched: sh -c ls"),
        ("tool add run ls", ""),
        ("cargo run -- ls", ""),
    ]);
}

#[test]
fn shells_and_interpreters_take_text_files_or_input() {
    assert_nested_commands(&[
        ("bash +o posix -ec -- ls", "script: ls"),
        ("bash -n a.sh", ""),
        ("bash -s a", "script on input"),
        ("sh -x a.sh b", "file: a.sh b"),
        ("pwsh -NoProfile -Com ls -a", "script: ls -a"),
        ("cmd /C dir /s", "script: dir /s"),
        ("python3 -W ignore -uc pass", "Python: pass"),
        ("python -m pip list", "Launched: pip list"),
        ("python3 - a", "Python on input"),
        ("node -r a -p 1", "JavaScript: 1"),
        ("perl -lne print a", "Perl: print"),
        ("awk -F , {} a", "Awk: {}"),
        ("awk -f a.awk b", ""),
        ("php artisan up", "file: artisan up"),
    ]);
}

#[test]
fn task_runners_name_their_tasks() {
    assert_nested_commands(&[
        ("npm t", "PackageJson: test"),
        ("npm --prefix web run lint -- --fix", "PackageJson: lint"),
        (
            "pnpm -C web vitest run",
            "Launched: vitest run; PackageJson: vitest",
        ),
        ("yarn workspace api run lint", "PackageJson: lint"),
        ("yarn workspace api remove a", ""),
        ("bun run a.ts", "PackageJson: a.ts; file: a.ts"),
        ("make -j4 -C web all", "Make: all"),
        ("make -n all", ""),
        ("just", "Just: "),
        ("just -q a=1 upload -f", "Just: a=1 upload -f"),
    ]);
}
