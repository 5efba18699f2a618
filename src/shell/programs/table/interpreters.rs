//! Shells, language interpreters and database clients: the programs that execute text.

use crate::shell::inline::InlineLanguage::{Awk, JavaScript, Perl, Python, Ruby};
use crate::shell::programs::spec::InvocationKind::Direct;
use crate::shell::programs::spec::{Execution, FileOperands, ProgramSpec, Traits, define};

const fn define_runner(names: &'static str, options: &'static str) -> ProgramSpec {
    define(names, options).with_traits(&[Traits::RUNNER, Traits::VERSIONED])
}

const NODE_OPTIONS: &str = "\
    eval|e=@program print|p@inline check|c@no-exec require|r= import= \
    loader|experimental-loader= conditions|C= env-file= env-file-if-exists= input-type= title= \
    run=@package-script test-name-pattern= test-reporter= test-reporter-destination= \
    watch-path= disable-warning= version|v@no-exec help|h@no-exec";
const DENO_OPTIONS: &str = "\
    config|c= import-map= lock= cert= location= seed= ext= log-level|L= allow-all|A quiet|q";

pub(super) const PROGRAMS: &[ProgramSpec] = &[
    define(
        "sh bash dash zsh ksh mksh ash csh tcsh",
        "c@inline s@stdin n@no-exec o= O= rcfile|init-file= login|l",
    )
    .with_execution(Execution::Shell)
    .with_traits(&[Traits::RUNNER]),
    define(
        "fish",
        "command|c@inline no-execute|n@no-exec init-command|C= login|l",
    )
    .with_execution(Execution::Shell)
    .with_traits(&[Traits::RUNNER]),
    define_runner("eval", "")
        .wrap_script(Direct, 0)
        .with_traits(&[Traits::CURRENT_SHELL]),
    define_runner("source", "")
        .with_execution(Execution::SourceFile)
        .with_traits(&[Traits::CURRENT_SHELL])
        .with_files(FileOperands::ReadFirst),
    // As an argument, `.` is a directory, so its name alone is not that of a runner.
    define(".", "")
        .with_execution(Execution::SourceFile)
        .with_traits(&[Traits::CURRENT_SHELL])
        .with_files(FileOperands::ReadFirst),
    define("trap", "l@no-exec p@no-exec").with_execution(Execution::ScriptOperand),
    define_runner(
        "su",
        "command|c=@script shell|s= group|g= login|l preserve-environment|m|p",
    ),
    define(
        "script",
        "command|c=@script quiet|q return|e append|a flush|f",
    ),
    define_runner("at batch crontab", ""),
    define_runner(
        "pwsh powershell",
        "command|c=@script-start file|f=@command-start executionpolicy|ep|ex= \
         workingdirectory|wd=@directory encodedcommand|e|ec= noprofile|nop \
         noninteractive nologo noexit",
    )
    .with_traits(&[
        Traits::POWERSHELL,
        Traits::SINGLE_DASH,
        Traits::IGNORE_CASE,
        Traits::ABBREVIATIONS,
    ]),
    define_runner("cmd", "c=@script-start k=@script-start d q s").with_traits(&[
        Traits::SLASH_OPTIONS,
        Traits::IGNORE_CASE,
        Traits::BACKSLASH_PATHS,
    ]),
    define_runner(
        "python py pypy ipython",
        "c=@program m=@command-start W= X= check-hash-based-pycs= version|V@no-exec \
         help|h@no-exec",
    )
    .with_execution(Execution::Interpreter(Some(Python))),
    // `python -m pdb FILE` and `python -m cProfile FILE` run the file.
    define("pdb cprofile", "m=@command-start c= o= s=")
        .with_execution(Execution::Interpreter(None)),
    define_runner("node nodejs", NODE_OPTIONS)
        .with_execution(Execution::Interpreter(Some(JavaScript))),
    define_runner(
        "tsx ts-node",
        "tsconfig= project|P= compiler-options|O= transpile-only|T",
    )
    .with_shared_options(NODE_OPTIONS)
    .with_execution(Execution::Interpreter(Some(JavaScript)))
    .with_traits(&[Traits::GLOBAL_OPTIONS])
    .with_subcommands(&[
        define("watch", "").with_execution(Execution::Interpreter(Some(JavaScript)))
    ]),
    define_runner("deno", DENO_OPTIONS)
        .with_traits(&[Traits::GLOBAL_OPTIONS])
        .with_subcommands(&[
            define("run", "").with_execution(Execution::Interpreter(Some(JavaScript))),
            define("eval", "print|p").with_execution(Execution::ProgramOperand(JavaScript)),
        ]),
    define_runner(
        "ruby irb",
        "e=@program r= I= C=@directory encoding|E= F=? i=?@in-place W=? x=? c@no-exec",
    )
    .with_execution(Execution::Interpreter(Some(Ruby)))
    .with_files(FileOperands::InPlaceFilter),
    define_runner(
        "perl",
        "e=@program E=@program I= M= m= F=? C=? x=? d=? D=? V=? i=?@in-place c@no-exec",
    )
    .with_execution(Execution::Interpreter(Some(Perl)))
    .with_traits(&[Traits::TEXT_FILTER])
    .with_files(FileOperands::Filter),
    define(
        "awk gawk mawk nawk",
        "file|f=@pattern-file source|e=@program field-separator|F= assign|v= \
         include|i=@in-place load|l=",
    )
    .with_execution(Execution::ProgramOperand(Awk))
    .with_traits(&[Traits::TEXT_FILTER])
    .with_files(FileOperands::Filter),
    define_runner(
        "php",
        "run|r=@program file|f=@command-start define|d= php-ini|c= server|S=@no-exec \
         docroot|t= syntax-check|l@no-exec",
    )
    .with_execution(Execution::Interpreter(None)),
    define_runner("lua luajit osascript rscript", "e=@program l=")
        .with_execution(Execution::Interpreter(None)),
    define_runner(
        "julia",
        "eval|e=@program print|E=@program threads|t= procs|p= load|L=",
    )
    .with_execution(Execution::Interpreter(None)),
    define_runner("tclsh expect", "c=@program f=@command-start")
        .with_execution(Execution::Interpreter(None)),
    define_runner(
        "psql pgcli",
        "command|c= dbname|d= file|f= host|h= port|p= username|U= output|o= \
         set|variable|v= pset|P= field-separator|F= log-file|L= list|l \
         single-transaction|1 no-align|A tuples-only|t quiet|q expanded|x no-psqlrc|X \
         no-password|w password|W echo-all|a",
    ),
    define_runner(
        "mysql mariadb",
        "execute|e= database|D= host|h= port|P= user|u= password|p=? socket|S= \
         one-database|o batch|B force|f skip-column-names|N silent|s verbose|v",
    ),
    define_runner(
        "mongo mongosh",
        "eval= file|f= host= port= username|u= password|p= authenticationDatabase=",
    ),
    define_runner(
        "redis-cli valkey-cli",
        "h= p= a|pass= n= u= s= r= i= user= eval=",
    ),
    define_runner(
        "sqlcmd",
        "query|Q= initial-query|q= server|S= database-name|d= user-name|U= password|P= \
         input-file|i= output-file|o=",
    ),
    define_runner(
        "clickhouse-client",
        "query|q= host|h= port= user|u= database|d= multiquery|n",
    ),
    define_runner(
        "cqlsh",
        "execute|e= file|f= keyspace|k= username|u= password|p=",
    ),
    define_runner("sqlite duckdb sqlplus", "").with_traits(&[Traits::SINGLE_DASH]),
];
