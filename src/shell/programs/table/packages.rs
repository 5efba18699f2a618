//! Package managers, task runners and build tools.

use crate::shell::programs::spec::InvocationKind::Launched;
use crate::shell::programs::spec::{Execution, ProgramSpec, TaskRunner, Traits, define};

const RUN_SCRIPT: ProgramSpec =
    define("run run-script", "if-present").with_execution(Execution::Task(TaskRunner::PackageJson));

const INSTALL_SCRIPTS: Execution = Execution::Lifecycle("preinstall install postinstall prepare");
const PUBLISH_SCRIPTS: Execution =
    Execution::Lifecycle("prepublishOnly prepack prepare postpack publish postpublish");

const fn define_task(names: &'static str) -> ProgramSpec {
    define(names, "").with_execution(Execution::NamedTask)
}

const fn define_wrapper(names: &'static str, options: &'static str) -> ProgramSpec {
    define(names, options).wrap_command(Launched, 0)
}

const NPM_OPTIONS: &str = "\
    prefix|C=@directory workspace|w=@workspace workspaces|ws@workspace registry= cache= \
    loglevel= userconfig= tag= access= otp= omit= include= global|g force|f yes|y no silent|s quiet|q \
    dry-run@dry-run save-dev|D save-exact|E save-optional|O save-prod|P save|S no-install \
    offline prefer-offline ignore-scripts";
const NPX_OPTIONS: &str = "package|p= call|c=@script";

/// The subcommands of pnpm, Yarn and Bun. Any other first operand is a script or a program.
const NODE_SUBCOMMANDS: &[ProgramSpec] = &[
    RUN_SCRIPT,
    define_wrapper("exec", "shell-mode|c parallel"),
    define_wrapper("dlx x", "package|p= shell-mode|c quiet|q"),
    define("workspace", "")
        .with_execution(Execution::Workspace)
        .with_traits(&[Traits::RECOMMENDABLE]),
    define("workspaces", "").with_subcommands(&[
        define(
            "foreach",
            "include=@workspace from=@workspace exclude= jobs|j= since=? all|A recursive|R \
             worktree|W parallel|p interlaced|i topological|t topological-dev verbose|v",
        )
        .with_execution(Execution::AllWorkspaces)
        .with_traits(&[Traits::RECOMMENDABLE]),
        define("run", "").with_execution(Execution::AllWorkspaces),
    ]),
    define_task("test t"),
    define_task("build"),
    define_task("deploy"),
    define(
        "add",
        "global|g save-dev|dev|D|d save-exact|exact|E save-optional|optional|O",
    ),
    define(
        "install i",
        "global|g save-dev|dev|D prod|production|P force|f",
    )
    .with_execution(INSTALL_SCRIPTS),
    define("remove rm uninstall", "global|g"),
    define("update up upgrade", "global|g latest|L interactive|i"),
    define("list ls", "global|g"),
    define("publish", "dry-run@dry-run tag= access=").with_execution(PUBLISH_SCRIPTS),
    define("audit", ""),
    define("cache", ""),
    define("config", ""),
    define("create", ""),
    define("env", ""),
    define("find", ""),
    define("init", ""),
    define("link", ""),
    define("patch", ""),
    define("set", ""),
    define("unlink", ""),
    define("version", ""),
    define("view", ""),
    define("why", ""),
];

const fn define_node_manager(names: &'static str, options: &'static str) -> ProgramSpec {
    define(names, options)
        .with_execution(Execution::TaskOrCommand)
        .with_traits(&[Traits::GLOBAL_OPTIONS])
        .with_subcommands(NODE_SUBCOMMANDS)
}

const UV_OPTIONS: &str = "\
    directory=@directory project= with|w= with-requirements= with-editable= python|p= package= \
    extra= no-extra= group= only-group= no-group= env-file= from= index= index-url|i= \
    default-index= extra-index-url= find-links|f= cache-dir= config-file= color= quiet|q \
    verbose|v no-cache|n upgrade|U frozen locked offline isolated active no-sync no-project \
    no-dev dev all-extras all-groups all-packages refresh";
const RUN_COMMAND: &[ProgramSpec] = &[define_wrapper("run", "")];

/// A manager of environments with a `run` subcommand.
const fn define_environment_manager(names: &'static str, options: &'static str) -> ProgramSpec {
    define(names, options)
        .with_traits(&[Traits::GLOBAL_OPTIONS])
        .with_subcommands(RUN_COMMAND)
}

pub(super) const PROGRAMS: &[ProgramSpec] = &[
    define("npm", NPM_OPTIONS)
        .with_traits(&[Traits::GLOBAL_OPTIONS])
        .with_subcommands(&[
            RUN_SCRIPT,
            define_wrapper("exec x", NPX_OPTIONS),
            define_task("test t tst"),
            define("install i", "").with_execution(INSTALL_SCRIPTS),
            define("ci", "").with_execution(INSTALL_SCRIPTS),
            define("publish", "").with_execution(PUBLISH_SCRIPTS),
            define_task("start"),
            define_task("stop"),
            define_task("restart"),
            define("version", "message|m=@message"),
        ]),
    define_wrapper("npx pnpx bunx", NPX_OPTIONS).with_shared_options(NPM_OPTIONS),
    define_node_manager(
        "pnpm",
        "dir|C|prefix=@directory filter|F=@workspace recursive|r@workspace \
         workspace-root|w silent|s reporter= loglevel= registry= workspace-concurrency= \
         parallel stream if-present",
    ),
    define_node_manager(
        "yarn",
        "cwd=@directory registry= silent|s verbose offline frozen-lockfile",
    )
    .with_traits(&[Traits::RUNS_PACKAGE_PROGRAMS]),
    define_node_manager(
        "bun",
        "cwd=@directory filter|F=@workspace eval|e=@program print|p=@program preload|r= \
         env-file= config|c=? bun|b silent watch hot smol workspaces@workspace",
    )
    .with_traits(&[Traits::RUNNER, Traits::RUNS_PACKAGE_PROGRAMS]),
    define("npm-run-all run-s run-p", "max-parallel= npm-path=")
        .with_execution(Execution::PackageScripts),
    define(
        "concurrently",
        "names|n= prefix|p= prefix-colors|c= max-processes|m= success|s= restart-tries=",
    )
    .with_execution(Execution::ScriptOperands)
    .with_traits(&[Traits::RECOMMENDABLE]),
    define("uv", UV_OPTIONS)
        .with_traits(&[Traits::GLOBAL_OPTIONS])
        .with_subcommands(&[
            define_wrapper("run", "module|m script|s").with_traits(&[Traits::PYTHON_INPUT]),
            define("tool", "").with_subcommands(RUN_COMMAND),
            define(
                "pip",
                "requirement|requirements|r= editable|e= constraint|constraints|c=",
            ),
        ]),
    define_wrapper("uvx", UV_OPTIONS),
    define_environment_manager(
        "poetry",
        "directory|C=@directory project|P= quiet|q verbose|v no-interaction|n",
    ),
    define_environment_manager("pipenv rye", "python= pyproject= quiet|q verbose|v"),
    define_environment_manager(
        "pipx",
        "spec= python= pip-args= index-url|i= no-cache quiet|q verbose|v",
    ),
    define_environment_manager("pdm", "project|p= venv= global|g quiet|q verbose|v"),
    define_environment_manager(
        "hatch pixi",
        "environment|env|e= project|p= manifest-path= frozen locked quiet|q verbose|v",
    ),
    define_environment_manager(
        "conda mamba micromamba",
        "name|n= prefix|p= root-prefix|r= channel|c= cwd=@directory yes|y quiet|q \
         no-capture-output live-stream",
    ),
    define("bundle bundler", "")
        .with_subcommands(&[define_wrapper("exec", "gemfile= keep-file-descriptors")]),
    define(
        "pip",
        "requirement|r= editable|e= constraint|c= index-url|i= extra-index-url= \
         find-links|f= target|t= upgrade|U force-reinstall ignore-installed|I yes|y \
         quiet|q verbose|v dry-run@dry-run",
    )
    .with_traits(&[Traits::VERSIONED]),
    define(
        "cargo",
        "C=@directory package|p= features|F= jobs|j= manifest-path= target= profile= \
         config= Z= release|r quiet|q verbose|v force|f dry-run|n@dry-run",
    ),
    define("go", "C=@directory").with_traits(&[Traits::SINGLE_DASH]),
    define(
        "composer",
        "working-dir|d=@directory no-interaction|n quiet|q verbose|v",
    ),
    define("gem", "version|v= force|f"),
    define("brew", "force|f verbose|v quiet|q dry-run|n@dry-run"),
    define(
        "apt apt-get",
        "yes|assume-yes|y quiet|q fix-broken|f option|o= target-release|t= \
         simulate|dry-run|s@dry-run",
    ),
    define("dnf yum", "assumeyes|y quiet|q"),
    define(
        "make gmake",
        "directory|C=@directory file|makefile|f=@task-file include-dir|I= jobs|j=? \
         load-average|l=? old-file|o= what-if|W= dry-run|just-print|recon|n@no-exec \
         question|q@no-exec version|v@no-exec help|h@no-exec always-make|B keep-going|k \
         ignore-errors|i silent|quiet|s",
    )
    .with_execution(Execution::Task(TaskRunner::Make)),
    define(
        "just",
        "justfile|f=@task-file working-directory|d=@directory set== shell= \
         dotenv-path|E= color= dry-run|n@no-exec list|l@no-exec show|s@no-exec \
         summary@no-exec dump@no-exec evaluate@no-exec fmt@no-exec version|V@no-exec \
         help|h@no-exec quiet|q verbose|v",
    )
    .with_execution(Execution::Task(TaskRunner::Just)),
    define("ninja", "C=@directory f= j= k= t="),
    define(
        "gradle gradlew",
        "project-dir|p=@directory exclude-task|x= project-prop|P= system-prop|D= \
         quiet|q",
    ),
    define("java javac xcodebuild gcc clang", "").with_traits(&[Traits::SINGLE_DASH]),
    // Their `run` and `--` are followed by a task or by arguments, not by a program.
    define(
        "mvn dotnet swift flutter dart rake tox nox turbo nx vitest jest pytest cypress \
         playwright pre-commit golangci-lint eslint prettier tsc ruff rustc cmake",
        "",
    ),
];
