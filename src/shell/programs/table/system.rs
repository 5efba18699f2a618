//! Shell builtins and other common commands that run no program and touch no file's content.

use crate::shell::programs::spec::{ProgramSpec, Traits, define};

pub(super) const PROGRAMS: &[ProgramSpec] = &[
    define("echo printf", "").with_traits(&[Traits::PRINTER]),
    define("claude hookify", "").with_traits(&[Traits::SEARCHER]),
    define(
        "chmod chown chgrp",
        "recursive|R verbose|v changes|c silent|quiet|f reference=",
    ),
    define("mkdir", "parents|p mode|m= verbose|v"),
    define("mktemp", "tmpdir=? p= directory|d"),
    define(
        "ls",
        "all|a almost-all|A recursive|R reverse|r directory|d human-readable|h",
    ),
    define("pkill pgrep", "full|f exact|x newest|n oldest|o signal="),
    define("systemctl", "force|f quiet|q all|a"),
    define("openssl ffmpeg", "").with_traits(&[Traits::SINGLE_DASH]),
    define(
        "cd pushd popd pwd export unset declare typeset readonly alias test [ [[ : true \
         false sleep man tldr which whereis touch stat wc du df tr basename dirname \
         realpath readlink seq ps kill killall lsof printenv uname whoami gzip \
         gunzip unzip",
        "",
    ),
];
