//! `commit_message` and `staged_files`.

use super::{create_commit_rule, run_git_line};
use crate::support::{Block, Pass};

#[test]
fn commit_message_has_several_sources() {
    let project = create_commit_rule("commit_message", "regex_match", r"\AOne\n\nTwo\z")
        .with_file("web/message.txt", "One\n\nTwo\n")
        .with_file("subject.txt", "One\n\n");
    project.assert_outcome(
        Block,
        [
            "git commit -m One --message=Two",
            "git commit -amOne --trailer Two",
            "git commit -m \"$(cat <<'END'\nOne\n\nTwo\nEND\n)\"",
            "git commit -F - <<END\nOne\n\nTwo\nEND",
            r"printf 'One\n\nTwo\n' | git commit --file=-",
            "git commit -F - < web/message.txt",
            "git -C web commit -F message.txt",
            "cat web/message.txt | git commit -F -",
            "git commit -F - <<-END\n\tOne\n\n\tTwo\n\tEND",
            r"printf 'One\n\nTwo' > new.txt && git commit -F new.txt",
            r#"printf 'One\n\nTwo' > new.txt && git commit -m "$(< new.txt)""#,
            "echo Two >> subject.txt && git commit -F subject.txt",
        ],
    );
    project.assert_outcome(
        Pass,
        [
            "git commit -m One && echo Two",
            "date > web/message.txt; git commit -F web/message.txt",
            "cp subject.txt web/message.txt; git commit -F web/message.txt",
        ],
    );
}

#[test]
fn unknown_commit_message_is_absent() {
    let project = create_commit_rule("commit_message", "not_contains", "fix");
    project.assert_outcome(
        Pass,
        [
            "git commit",
            "git commit -C HEAD",
            "git commit -F nosuch",
            "git commit -m \"$(< nosuch)\"",
            "git commit -m \"$(describe)\"",
        ],
    );
    project.assert_outcome(Block, ["git commit -m \"Release $(date)\""]);
}

#[test]
#[cfg_attr(wine, ignore = "Wine has no git")]
fn staged_files_follow_the_line() {
    let project = create_commit_rule("staged_files", "glob", "\"*.key\"")
        .with_file(".gitignore", "ignored.key\n")
        .with_file("web/tracked.key", "1")
        .with_file("api/clean.key", "1")
        .with_file("a.txt", "1")
        .with_git_repository()
        .with_file("web/tracked.key", "2")
        .with_file("keys/new.key", "1")
        .with_file("api/ignored.key", "1")
        .with_file("a.txt", "2");
    project.assert_outcome(
        Block,
        [
            "git commit -a",
            "git commit web",
            "git add -u; git commit",
            "git add '*.key' && git commit",
            "cd keys && git add . && git commit",
            "git add -f api && git commit",
            "git add -A && git reset web && git commit",
            "echo 2 > api/clean.key && git add api && git commit",
            "echo 1 > api/next.key && git add api && git commit",
        ],
    );
    project.assert_outcome(
        Pass,
        [
            "git commit",
            "git commit a.txt && git add .",
            "git add -n . && git commit",
            "git add api *.txt && git commit",
            "git add . ':!*.key' && git commit",
            "git add . && git commit a.txt",
            "git add -u && git restore --staged web && git commit",
            "git add -A && git reset HEAD -- web keys && git commit",
            "echo 1 > ignored.key && git add ignored.key && git commit",
        ],
    );
    run_git_line(&project, "add keys");
    project.assert_outcome(Block, ["git commit", "git commit -i a.txt"]);
    project.assert_outcome(
        Pass,
        [
            "git reset && git commit",
            "git rm -r --cached keys api && git commit",
        ],
    );
}

#[test]
fn values_from_the_environment_are_not_displayed() {
    create_commit_rule("commit_message", "contains", "Add")
        .with_env("TOPIC", Some("private"))
        .run_cli(&[
            "test",
            "git switch -c fix/$TOPIC && git commit -m \"Add $TOPIC\"",
        ])
        .assert_stdout_contains("branch fix/$TOPIC")
        .assert_omits("private");
}

#[test]
#[cfg_attr(wine, ignore = "Wine has no git")]
fn staged_files_follow_changes_to_the_working_tree() {
    let project = create_commit_rule("staged_files", "glob", "\"*.key\"")
        .with_file("a.txt", "1")
        .with_file("tracked.key", "1")
        .with_git_repository()
        .with_file(".tls/new.key", "1");
    project.assert_outcome(
        Block,
        [
            "echo '*.log' >> .gitignore && git add -A && git commit",
            "git add -A && rm -r .tls && git commit",
            "git mv a.txt a.key && git commit",
            "keygen && git add next.key && git commit",
            "git ls-files -o | xargs git add && git commit",
        ],
    );
    project.assert_outcome(
        Pass,
        [
            "echo '*.key' >> .gitignore && git add -A && git commit",
            "echo .tls/ >> .git/info/exclude && git add -A && git commit",
            "rm -r .tls && git add -A && git commit",
            "mv .tls/new.key ~/ && git add -A && git commit",
            "git add * && git commit",
            "git add tracked.key && git commit",
            "echo 2 > tracked.key && git checkout -- tracked.key && git commit -a",
        ],
    );
    project.commit_all_files();
    project
        .assert_outcome(
            Block,
            [
                "git reset --soft HEAD~1 && git commit",
                "git reset HEAD^ && git add -A && git commit",
            ],
        )
        .assert_outcome(
            Pass,
            [
                "git reset HEAD^ && git commit",
                "git reset --soft nosuch; git commit",
            ],
        );
}
