//! Programs that run the rest of their arguments on this machine. A wrapper lists its flags too,
//! because the operand after an unknown option is ambiguous.

use crate::shell::programs::spec::InvocationKind::{Direct, Launched, Remote};
use crate::shell::programs::spec::{
    Execution, FileOperands, ProgramSpec, Traits, UNTIL_SEPARATOR, define,
};

/// A wrapper that sets up an environment, so that a rule's message may recommend it.
const fn define_launcher(
    names: &'static str,
    options: &'static str,
    skipped_operand_count: usize,
) -> ProgramSpec {
    define(names, options)
        .wrap_command(Launched, skipped_operand_count)
        .with_traits(&[Traits::RECOMMENDABLE])
}

pub(super) const PROGRAMS: &[ProgramSpec] = &[
    define(
        "sudo",
        "user|u= group|g= host|h= prompt|p= close-from|C= chdir|D=@directory chroot|R= \
         command-timeout|T= other-user|U= role|r= type|t= list|l@no-exec edit|e@no-exec \
         preserve-env E askpass|A background|b bell|B set-home|H login|i \
         reset-timestamp|k non-interactive|n preserve-groups|P stdin|S shell|s",
    )
    .wrap_command(Direct, 0),
    define("doas", "u= C= a= n s L").wrap_command(Direct, 0),
    define(
        "env",
        "unset|u= chdir|C=@directory split-string|S=@script-start argv0|a= P= \
         ignore-environment|i null|0 debug|v",
    )
    .wrap_command(Direct, 0),
    define(
        "timeout gtimeout",
        "kill-after|k= signal|s= foreground|f preserve-status|p verbose|v",
    )
    .wrap_command(Direct, 1),
    define("nice", "adjustment|n=").wrap_command(Direct, 0),
    define("ionice", "class|c= classdata|n= ignore|t pid|p=@no-exec").wrap_command(Direct, 0),
    define("nohup builtin busybox", "").wrap_command(Direct, 0),
    define("setsid", "ctty|c fork|f wait|w").wrap_command(Direct, 0),
    define("caffeinate", "t= w= d i m s u").wrap_command(Direct, 0),
    define(
        "time",
        "format|f= output|o= append|a portability|p verbose|v quiet|q l h",
    )
    .wrap_command(Direct, 0),
    define("stdbuf", "input|i= output|o= error|e=").wrap_command(Direct, 0),
    define("command", "v@no-exec V@no-exec p").wrap_command(Direct, 0),
    define("exec", "a= c l").wrap_command(Direct, 0),
    define(
        "watch",
        "interval|n= equexit|q= differences|d=? beep|b color|c errexit|e chgexit|g \
         precise|p no-title|t no-wrap|w exec|x",
    )
    .wrap_script(Launched, 0),
    define(
        "xargs",
        "arg-file|a=@input delimiter|d= E= eof|e=? I=@placeholder J=@placeholder \
         replace|i=?@placeholder L= max-lines|l=? max-args|n= max-procs|P= max-chars|s= \
         R= S= process-slot-var= null|0 no-run-if-empty|r verbose|t interactive|p \
         open-tty|o exit|x",
    )
    .wrap_command(Launched, 0)
    .with_traits(&[Traits::INPUT_ARGUMENTS]),
    define(
        "parallel",
        "arg-file|a=@input delimiter|d= E= I=@placeholder jobs|j|P|max-procs= L= \
         max-args|n= max-replace-args|N= max-chars|s= colsep|C= sshlogin|S= joblog= \
         results= timeout= delay= halt= retries= nice= header= tagstring= tmpdir= env= \
         block= workdir|wd=@directory dry-run@no-exec null|0 keep-order|k quote|q \
         verbose|t ungroup|u no-run-if-empty|r m X bar eta progress tag pipe \
         line-buffer|lb will-cite",
    )
    .with_execution(Execution::Parallel)
    .with_traits(&[Traits::INPUT_ARGUMENTS, Traits::RUNNER]),
    define(
        "flock",
        "command|c=@script timeout|wait|w= conflict-exit-code|E= shared|s exclusive|x|e \
         unlock|u nonblock|nb|n close|o no-fork|F verbose",
    )
    .wrap_command(Launched, 1),
    define("chroot", "userspec= groups= skip-chdir").wrap_command(Launched, 1),
    define("taskset", "cpu-list|c all-tasks|a pid|p@no-exec").wrap_command(Launched, 1),
    define(
        "strace",
        "output|o= e= string-limit|s= attach|p= trace-path|P= user|u= env|E= \
         follow-forks|f summary-only|c t T r v q x y",
    )
    .wrap_command(Launched, 0),
    define(
        "xvfb-run",
        "error-file|e= server-args|s= server-num|n= auth-file|f= xauth-protocol|p= \
         wait|w= auto-servernum|a auto-display|d listen-tcp|l",
    )
    .wrap_command(Launched, 0),
    define("arch", "arch= e= d= arm64 arm64e x86_64 i386 32 64 c")
        .wrap_command(Launched, 0)
        .with_traits(&[Traits::SINGLE_DASH]),
    define("cross-env", "").wrap_command(Launched, 0),
    define("dotenv", "e= v= c= file|f= override|o no-expand debug")
        .wrap_command(Launched, 0)
        .with_subcommands(&[define_launcher("run", "override no-override", 0)]),
    define_launcher(
        "noglob nocorrect unbuffer chronic winpty corepack valgrind ltrace pkexec unshare \
         systemd-run proxychains proxychains4",
        "",
        0,
    ),
    define_launcher("gosu su-exec chrt", "", 1),
    define_launcher("sshpass", "p= f= d= P= e v", 0),
    define_launcher("env-cmd", "file|f= environments|e= rc-file|r=", 0),
    define(
        "hyperfine",
        "warmup|w= runs|r= min-runs|m= max-runs|M= prepare|p= setup|s= cleanup|c= \
         command-name|n= shell|S= export-json= export-markdown=",
    )
    .with_execution(Execution::ScriptOperands)
    .with_traits(&[Traits::RECOMMENDABLE]),
    define("nvm", "").with_subcommands(&[define_launcher("exec", "silent", 1)]),
    define("rustup", "").with_subcommands(&[define_launcher("run", "install", 1)]),
    define("sops", "").with_subcommands(&[define_launcher("exec-env", "pristine", 1)]),
    define_launcher(
        "runuser",
        "user|u= group|g= supp-group|G= shell|s= login|l command|c=@script \
         preserve-environment|m|p",
        0,
    ),
    define_launcher(
        "wsl",
        "distribution|d= user|u= cd= shell-type= exec|e system list|l@no-exec \
         install@no-exec terminate|t=@no-exec unregister=@no-exec",
        0,
    ),
    define_launcher("rtk", "verbose|v ultra-compact|u skip-env", 0).with_subcommands(&[
        define_launcher("proxy err test summary", "", 0),
        define("read", "level|l= max-lines|m=").with_files(FileOperands::Read),
        define("init", ""),
        define("gain", ""),
    ]),
    define(
        "mise rtx",
        "cd|C=@directory env|E= jobs|j= quiet|q verbose|v yes|y raw",
    )
    .with_traits(&[Traits::GLOBAL_OPTIONS])
    .with_subcommands(&[define_launcher(
        "exec x",
        "command|c=@script",
        UNTIL_SEPARATOR,
    )]),
    define("direnv", "").with_subcommands(&[define_launcher("exec", "", 1)]),
    define("asdf", "").with_subcommands(&[
        define_launcher("exec", "", 0),
        define_launcher("env", "", 1),
    ]),
    define(
        "nix",
        "extra-experimental-features= experimental-features= option==",
    )
    .with_traits(&[Traits::GLOBAL_OPTIONS, Traits::RECOMMENDABLE])
    .with_subcommands(&[
        define("develop", "command|c=@command-start"),
        define("shell", "command|c=@command-start"),
        define("run", "").with_execution(Execution::FlakeProgram),
    ]),
    define(
        "nix-shell",
        "run=@script command=@script packages|p attr|A= I= pure",
    ),
    define("devbox", "").with_subcommands(&[define_launcher(
        "run",
        "config|c= env|e= env-file= environment= pure quiet|q",
        0,
    )]),
    define("op", "account= config= session=")
        .with_traits(&[Traits::GLOBAL_OPTIONS])
        .with_subcommands(&[
            define_launcher("run", "env-file= no-masking", 0),
            define("plugin", "").with_subcommands(&[define_launcher("run", "", 0)]),
        ]),
    define("doppler", "project|p= config|c= token|t= scope= silent")
        .with_traits(&[Traits::GLOBAL_OPTIONS])
        .with_subcommands(&[define_launcher(
            "run",
            "command=@script fallback= mount= name-transformer= only-secrets= preserve-env \
             watch forward-signals",
            0,
        )]),
    define("infisical", "domain= silent")
        .with_traits(&[Traits::GLOBAL_OPTIONS])
        .with_subcommands(&[define_launcher(
            "run",
            "command|c=@script env|e= path= projectId= token= tags|t= project-config-dir= \
             watch recursive expand",
            0,
        )]),
    define("aws-vault", "backend= prompt= keychain= debug")
        .with_traits(&[Traits::GLOBAL_OPTIONS])
        .with_subcommands(&[define_launcher(
            "exec",
            "duration|d= region= mfa-token|t= no-session|n server|s ec2-server ecs-server \
             json|j lazy",
            1,
        )]),
    define("dotenvx", "log-level|l= quiet|q verbose|v debug|d")
        .with_traits(&[Traits::GLOBAL_OPTIONS])
        .with_subcommands(&[define_launcher(
            "run",
            "env|e= env-file|f= convention= overload|o strict",
            0,
        )]),
    define("railway", "service|s= environment|e= project|p=")
        .with_traits(&[Traits::GLOBAL_OPTIONS])
        .with_subcommands(&[
            define_launcher("run local", "no-local", 0),
            define("ssh", "deployment-instance|d=")
                .wrap_script(Remote, 0)
                .with_traits(&[Traits::RECOMMENDABLE]),
        ]),
];
