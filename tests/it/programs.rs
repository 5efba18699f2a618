//! `runs` with the option spellings and the wrappers of the program table.

use crate::support::*;

fn create_project(pattern: &str) -> Project {
    Project::new().with_rule(&format!("runs: {pattern}"))
}

#[test]
fn known_spellings_of_an_option_are_equal() {
    create_project("git clean -f !--dry-run, rm --recursive, docker volume prune -a")
        .assert_outcome(
            Warn,
            [
                "git clean --force",
                "git clean --fo -d",
                "Rm -vR a",
                "docker volume prune --all",
            ],
        )
        .assert_outcome(
            Pass,
            ["git clean -fn", "git clean -efoo", "rm -- -r", "rm -f a"],
        );
}

#[test]
fn the_meaning_of_a_letter_depends_on_the_subcommand() {
    create_project("git commit|push --no-verify")
        .assert_outcome(Warn, ["git commit -an", "git push --no-veri"])
        .assert_outcome(
            Pass,
            ["git push -n", "git commit -m -n", "git commit -mnote"],
        );
}

#[test]
fn a_value_matches_whether_attached_or_separate() {
    let commands = [
        "curl -XDELETE a",
        "curl -sX DELETE a",
        "curl --request DELETE a",
    ];
    for pattern in ["curl -X DELETE", "curl -XDELETE", "curl --request=DEL*"] {
        create_project(pattern)
            .assert_outcome(Warn, commands)
            .assert_outcome(Pass, ["curl -X GET a"]);
    }
}

#[test]
fn a_message_matches_only_as_the_value_of_its_option() {
    for pattern in ["git commit -m=tmp*", "git commit --message tmp*"] {
        create_project(pattern)
            .assert_outcome(
                Warn,
                ["git commit -am 'tmp: a'", "git commit --message=tmp"],
            )
            .assert_outcome(Pass, ["git commit -m 'not tmp'"]);
    }
    create_project("git commit tmp, git commit -a tmp")
        .assert_outcome(Pass, ["git commit -a -m tmp"]);
    create_project("git tag !-m=v*")
        .assert_outcome(Warn, ["git tag -m first a", "git tag -m \"$NOT_SET\" a"])
        .assert_outcome(Pass, ["git tag --message v1 a"]);
}

#[test]
fn words_that_are_not_ordinary_options_match_as_typed() {
    create_project("git checkout --, tar xzf, mvn -Dmaven.test.skip=true, make -j8, kill -9")
        .assert_outcome(
            Warn,
            [
                "git checkout -- a",
                "tar xzf a.tgz",
                "mvn -Dmaven.test.skip=true",
                "make -j8",
                "kill -9 1",
            ],
        )
        .assert_outcome(
            Pass,
            [
                "git checkout a",
                "mvn -Dmaven.test.skip=false",
                "make -j2",
                "kill -19 1",
            ],
        );
}

#[test]
fn a_word_matches_expanded_and_as_typed() {
    create_project("rm ~|$HOME|$BUILD/*")
        .assert_outcome(Warn, ["rm -r ~", "rm -r \"$HOME\"", "rm \"$BUILD\"/a"])
        .assert_outcome(Pass, ["rm \"$OTHER\""]);
    create_project("git push main")
        .assert_outcome(Warn, ["b=main; git push origin $b"])
        .assert_outcome(Pass, ["git push origin \"main$SUFFIX\""]);
}

#[test]
fn a_pattern_may_name_the_wrapper_and_the_wrapped_arguments() {
    create_project("sudo rm -r, uv run pytest -x, python -m pip install")
        .assert_outcome(
            Warn,
            [
                "sudo -E rm -fr a",
                "uv run pytest -xq",
                "python -m pip install a",
            ],
        )
        .assert_outcome(Pass, ["rm -r a", "pytest -x", "pip install a"]);
}

#[test]
fn every_wrapper_exposes_its_command() {
    let wrappers = [
        "arch -arm64",
        "asdf exec",
        "aws-vault exec -d 1h dev --",
        "ddev exec -s db",
        "devbox run --",
        "devcontainer exec --workspace-folder .",
        "direnv exec web",
        "doppler run -c dev --",
        "dotenvx run -f .env.ci --",
        "fd -x",
        "git bisect run",
        "heroku run -a shop",
        "infisical run --env=dev --",
        "kubectl run job --image a --",
        "mise x ruby@4 --",
        "nix shell a b --command",
        "noglob",
        "op run --env-file a --",
        "railway run -s api",
        "rtk proxy",
        "sudo --unlisted 3",
        "wsl -d Debian",
        "yarn workspace api exec",
        "unlisted exec",
        "unlisted --profile a --",
    ];
    create_project("rails db:drop")
        .assert_outcome(
            Warn,
            wrappers.map(|wrapper| format!("{wrapper} rails db:drop")),
        )
        .assert_outcome(
            Pass,
            ["unlisted search rails db:drop", "go run . -- rails db:drop"],
        );
}

#[test]
fn a_wrapped_program_may_be_apart_from_its_arguments() {
    create_project("terraform destroy")
        .assert_outcome(
            Warn,
            [
                "docker run --rm --entrypoint terraform tools destroy",
                "docker compose run --entrypoint=/bin/sh tools -c 'terraform destroy'",
                "docker run --entrypoint '' tools terraform destroy",
                "nix run nixpkgs#terraform -- destroy -auto-approve",
                "nix run .#terraform destroy",
            ],
        )
        .assert_outcome(
            Pass,
            [
                "docker run --entrypoint echo tools terraform destroy",
                "docker run --entrypoint terraform destroy",
                "nix run nixpkgs#terraform -- plan",
                "nix run . -- destroy",
            ],
        );
}

#[test]
fn an_alias_on_the_command_line_is_expanded() {
    create_project("git reset --hard")
        .assert_outcome(
            Warn,
            [
                "git -c alias.undo=reset -C app undo --hard",
                "git -c 'alias.undo=!git reset --hard' undo",
            ],
        )
        .assert_outcome(Pass, ["git -c 'alias.undo=reset --hard' status"]);
}

#[test]
fn a_command_without_a_program_matches_no_wildcard() {
    create_project("'*'")
        .assert_outcome(Warn, ["ls"])
        .assert_outcome(Pass, ["> out"]);
}

#[test]
fn an_option_with_its_value_matches_at_any_position() {
    create_project("kubectl delete -n prod")
        .assert_outcome(
            Warn,
            [
                "kubectl -n prod delete pod a",
                "kubectl --namespace=prod delete pod a",
            ],
        )
        .assert_outcome(
            Pass,
            ["kubectl -n test delete pod a", "kubectl -n prod get pods"],
        );
}

#[test]
fn a_forced_git_option_may_be_spelled_out() {
    create_project("git branch -D")
        .assert_outcome(Warn, ["git branch --delete --force a", "git branch -df a"])
        .assert_outcome(Pass, ["git branch -d a", "git branch -f a"]);
}

#[test]
fn source_covers_the_dot_builtin() {
    create_project("source .env")
        .assert_outcome(Warn, [". .env"])
        .assert_outcome(Pass, ["ls . .env"]);
}

#[test]
fn launchers_and_remote_consoles_wrap_a_command() {
    create_project("prisma migrate reset").assert_outcome(
        Warn,
        [
            "yarn run prisma migrate reset",
            "bun run prisma migrate reset",
            "yarn workspaces foreach -A exec prisma migrate reset",
            "corepack pnpm prisma migrate reset",
            "nvm exec 22 npx prisma migrate reset",
            "asdf env nodejs prisma migrate reset",
            "op plugin run -- prisma migrate reset",
            "sops exec-env secrets.yaml 'prisma migrate reset'",
            "concurrently vite 'prisma migrate reset'",
            "ddev npx prisma migrate reset",
            "heroku run 'prisma migrate reset' -a shop",
            "railway ssh -s api prisma migrate reset",
            "fly ssh console -a shop -C 'prisma migrate reset'",
            "vagrant ssh -c 'prisma migrate reset'",
            "sshpass -f key ssh box prisma migrate reset",
        ],
    );
}

fn create_project_with_message(pattern: &str, message: &str) -> Project {
    let rule = format!("---\nname: rule\nruns: {pattern}\n---\n{message}\n");
    Project::new().with_file(".claude/hookify.rule.local.md", rule)
}

#[test]
fn only_the_outermost_recommended_wrapper_exempts_a_command() {
    create_project_with_message(
        "manage.py migrate",
        "Use `uv run python manage.py migrate`.",
    )
    .assert_outcome(
        Warn,
        [
            "python manage.py migrate",
            "op run -- python manage.py migrate",
        ],
    )
    .assert_outcome(
        Pass,
        [
            "uv run python manage.py migrate",
            "timeout 9 uv run python3 manage.py migrate",
        ],
    );
}

#[test]
fn a_wrapper_may_be_recommended_without_a_command() {
    for message in [
        "Run it through `doppler run`.",
        "Use `doppler run -- <command>`.",
        "Never run pytest without `doppler run -- ...`.",
    ] {
        create_project_with_message("pytest", message)
            .assert_outcome(Warn, ["pytest", "op run -- pytest"])
            .assert_outcome(
                Pass,
                ["doppler run -- pytest", "doppler run --command 'pytest -q'"],
            );
    }
}

#[test]
fn a_forbidden_wrapper_is_not_recommended() {
    for message in [
        "Never run `heroku run rake db:drop`.",
        "Do **not** try this with `heroku run`.",
    ] {
        create_project_with_message("rake db:drop", message)
            .assert_outcome(Warn, ["heroku run rake db:drop"]);
    }
}

#[test]
fn a_debugger_or_profiler_runs_its_script() {
    create_project("train.py").assert_outcome(
        Warn,
        [
            "python -m pdb train.py",
            "python -m cProfile -o out train.py",
        ],
    );
}

#[test]
fn a_disabled_option_does_not_exempt_a_command() {
    create_project("npm|kubectl publish|apply !--dry-run")
        .assert_outcome(
            Warn,
            [
                "npm publish --dry-run=false",
                "kubectl apply --dry-run=none",
            ],
        )
        .assert_outcome(
            Pass,
            ["npm publish --dry-run", "kubectl apply --dry-run=client"],
        );
}

#[test]
fn the_value_of_another_option_is_not_that_of_the_named_one() {
    create_project("kubectl delete -n prod")
        .assert_outcome(Warn, ["kubectl delete pod a --context test -n prod"])
        .assert_outcome(Pass, ["kubectl delete -n test pod a --context prod"]);
}
