//! git. A subcommand that accepts abbreviations lists all its long options, because an unlisted
//! one would be read as the abbreviation of a longer one.

use crate::shell::programs::spec::InvocationKind::{Direct, Launched};
use crate::shell::programs::spec::{FileOperands, ProgramSpec, Traits, define};

const fn define_complete(names: &'static str, options: &'static str) -> ProgramSpec {
    define(names, options).with_traits(&[Traits::ABBREVIATIONS])
}

const PATHSPEC_OPTIONS: &str = "pathspec-from-file= pathspec-file-nul";
const CHECKOUT_OPTIONS: &str = "\
    quiet|q recurse-submodules=? progress merge|m conflict= detach|d track|t=? no-track orphan= \
    guess no-guess overwrite-ignore ignore-other-worktrees";
const DIFF_OPTIONS: &str = "\
    grep=@message S=@message G=@message author=@message committer=@message patch|p|u@content \
    unified|U=?@content patch-with-stat@content word-diff=?@content no-patch|s@no-content \
    stat=?@no-content numstat@no-content shortstat@no-content name-only@no-content \
    name-status@no-content quiet@no-content raw@no-content summary@no-content cached|staged \
    max-count|n= skip= since|after= until|before= pretty=? format=? date= diff-filter= \
    output=@output L= O= I= find-renames|M=? find-copies|C=? break-rewrites|B=? \
    ignore-all-space|w ignore-space-change|b regexp-ignore-case|i extended-regexp|E \
    fixed-strings|F walk-reflogs|g";
const STASH_PUSH_OPTIONS: &str = "\
    message|m=@message include-untracked|u all|a keep-index|k no-keep-index patch|p staged|S \
    quiet|q pathspec-from-file= pathspec-file-nul";
const MERGE_OPTIONS: &str = "\
    strategy|s= strategy-option|X= gpg-sign|S=? no-gpg-sign verify no-verify quiet|q verbose|v \
    stat no-stat|n signoff autostash no-autostash ff no-ff rerere-autoupdate";
const FETCH_OPTIONS: &str = "\
    all append|a force|f prune|p tags|t no-tags dry-run@dry-run depth= deepen= unshallow jobs|j= \
    upload-pack= keep|k set-upstream recurse-submodules=? quiet|q verbose|v progress";

const SUBCOMMANDS: &[ProgramSpec] = &[
    define_complete(
        "add stage",
        "dry-run|n@dry-run verbose|v interactive|i patch|p edit|e force|f update|u \
         renormalize intent-to-add|N all|A|no-ignore-removal no-all|ignore-removal \
         refresh ignore-errors ignore-missing sparse chmod=",
    )
    .with_shared_options(PATHSPEC_OPTIONS),
    define_complete(
        "commit",
        "message|m=@message file|F=@message-file trailer=@message all|a amend \
         no-verify|n verify quiet|q verbose|v author= date= reedit-message|c= \
         reuse-message|C= fixup= squash= reset-author signoff|s no-signoff template|t= \
         edit|e no-edit cleanup= status no-status gpg-sign|S=? no-gpg-sign include|i \
         interactive patch|p only|o dry-run@dry-run short@dry-run porcelain@dry-run \
         long@dry-run branch ahead-behind null|z no-post-rewrite untracked-files|u=? \
         allow-empty allow-empty-message",
    )
    .with_shared_options(PATHSPEC_OPTIONS),
    define_complete(
        "push",
        "force|f force-with-lease=? force-if-includes dry-run|n@dry-run delete|d \
         set-upstream|u all|branches mirror tags follow-tags prune no-verify verify \
         verbose|v quiet|q repo= porcelain recurse-submodules= thin receive-pack|exec= \
         progress signed=? atomic push-option|o= ipv4|4 ipv6|6",
    ),
    define_complete(
        "status",
        "short|s branch|b verbose|v porcelain=? long null|z untracked-files|u=? \
         ignored=? ignore-submodules=? show-stash ahead-behind column=? renames \
         no-renames find-renames|M=?",
    ),
    define("diff", DIFF_OPTIONS).with_files(FileOperands::Revisions),
    define("show", DIFF_OPTIONS).with_files(FileOperands::Revisions),
    define("log whatchanged", DIFF_OPTIONS).with_files(FileOperands::History),
    define_complete(
        "checkout",
        "b= B= l force|f patch|p ours|2 theirs|3 overlay no-overlay \
         ignore-skip-worktree-bits pathspec-from-file= pathspec-file-nul",
    )
    .with_shared_options(CHECKOUT_OPTIONS),
    define_complete(
        "switch",
        "create|c= force-create|C= force|f|discard-changes",
    )
    .with_shared_options(CHECKOUT_OPTIONS),
    define_complete(
        "restore",
        "source|s= staged|S worktree|W no-staged no-worktree ignore-unmerged overlay \
         no-overlay quiet|q recurse-submodules=? progress merge|m conflict= ours|2 \
         theirs|3 patch|p ignore-skip-worktree-bits",
    )
    .with_shared_options(PATHSPEC_OPTIONS),
    define_complete(
        "reset",
        "hard soft mixed merge keep quiet|q refresh no-refresh patch|p intent-to-add|N \
         recurse-submodules=?",
    )
    .with_shared_options(PATHSPEC_OPTIONS),
    define_complete(
        "clean",
        "force|f dry-run|n@dry-run interactive|i quiet|q exclude|e= d x X",
    ),
    define_complete(
        "branch",
        "delete|d D force|f move|m M copy|c C list|l all|a remotes|r verbose|v quiet|q \
         track|t=? no-track set-upstream-to|u= unset-upstream show-current \
         create-reflog edit-description contains no-contains merged no-merged \
         points-at= sort= format= color=? no-color column=? abbrev=? ignore-case|i \
         omit-empty recurse-submodules",
    ),
    define_complete("stash", STASH_PUSH_OPTIONS)
        .with_traits(&[Traits::OPTIONAL_SUBCOMMAND])
        .with_subcommands(&[
            define_complete("push", STASH_PUSH_OPTIONS),
            define_complete("save", STASH_PUSH_OPTIONS),
            define_complete("pop", "index quiet|q"),
            define_complete("apply", "index quiet|q"),
            define_complete("drop", "quiet|q"),
            define_complete("store", "message|m=@message quiet|q"),
            define("show", "include-untracked|u").with_shared_options(DIFF_OPTIONS),
            define("list", DIFF_OPTIONS),
            define("branch", ""),
            define("clear", ""),
            define("create", ""),
        ]),
    define("worktree", "").with_subcommands(&[
        define_complete(
            "add",
            "b= B= force|f detach|d orphan checkout no-checkout lock reason= quiet|q track \
             no-track guess-remote relative-paths",
        ),
        define_complete("remove", "force|f"),
        define_complete("move", "force|f"),
        define_complete("prune", "dry-run|n@dry-run verbose|v expire="),
        define_complete("lock", "reason="),
    ]),
    define_complete(
        "rm",
        "force|f dry-run|n@dry-run cached@no-content r quiet|q ignore-unmatch sparse",
    )
    .with_shared_options(PATHSPEC_OPTIONS)
    .with_traits(&[Traits::PATHSPECS])
    .with_files(FileOperands::Delete),
    define_complete("mv", "force|f dry-run|n@dry-run verbose|v k sparse")
        .with_files(FileOperands::Move),
    define_complete(
        "tag",
        "message|m=@message file|F=@message-file trailer=@message annotate|a sign|s \
         no-sign local-user|u= force|f delete|d list|l n=? verify|v edit|e cleanup= \
         create-reflog column=? contains no-contains merged no-merged points-at= sort= \
         format= color=? ignore-case|i omit-empty",
    ),
    define_complete(
        "rebase",
        "exec|x=@script onto= keep-base interactive|i continue skip abort quit \
         edit-todo show-current-patch apply merge|m force-rebase|f root autosquash \
         no-autosquash update-refs rebase-merges|r=? fork-point empty= keep-empty|k \
         reapply-cherry-picks reschedule-failed-exec committer-date-is-author-date \
         reset-author-date ignore-whitespace whitespace= C=",
    )
    .with_shared_options(MERGE_OPTIONS),
    define_complete(
        "merge",
        "message|m=@message file|F=@message-file abort continue quit squash commit \
         no-commit edit|e no-edit ff-only log=? cleanup= into-name= \
         allow-unrelated-histories verify-signatures progress overwrite-ignore summary",
    )
    .with_shared_options(MERGE_OPTIONS),
    define(
        "pull",
        "rebase|r=? no-rebase ff-only no-verify strategy|s= strategy-option|X= \
         gpg-sign|S=?",
    )
    .with_shared_options(FETCH_OPTIONS),
    define("fetch", "prune-tags|P multiple|m refmap= filter=").with_shared_options(FETCH_OPTIONS),
    define(
        "cherry-pick",
        "no-commit|n edit|e mainline|m= signoff|s strategy= strategy-option|X= \
         gpg-sign|S=? x",
    ),
    define(
        "revert",
        "no-commit|n edit|e mainline|m= signoff|s strategy= strategy-option|X= \
         gpg-sign|S=?",
    ),
    define(
        "am",
        "no-verify|n 3way|3 signoff|s interactive|i keep|k quiet|q gpg-sign|S=? p= C= \
         directory=",
    ),
    define(
        "apply",
        "reverse|R 3way|3 verbose|v p= C= directory= exclude= include=",
    ),
    define(
        "clone",
        "branch|b= origin|o= config|c= depth= jobs|j= upload-pack|u= reference= filter= \
         no-checkout|n quiet|q verbose|v recurse-submodules|recursive=?",
    ),
    define("init", "initial-branch|b= template= quiet|q"),
    define(
        "config",
        "global system local worktree file|f= blob= type|t= default= comment= list|l \
         edit|e null|z",
    ),
    define("remote", "verbose|v"),
    define("reflog", "dry-run@dry-run expire= expire-unreachable=")
        .with_shared_options(DIFF_OPTIONS),
    define("rev-list", DIFF_OPTIONS),
    define("shortlog", "numbered|n summary|s email|e").with_shared_options(DIFF_OPTIONS),
    define(
        "blame annotate",
        "L= S= contents= ignore-rev= ignore-revs-file= date= since= M=? C=? porcelain|p \
         show-email|e",
    )
    .with_files(FileOperands::Revisions),
    define("cat-file", "e@no-content t@no-content s@no-content p")
        .with_files(FileOperands::Revisions),
    define(
        "grep",
        "e=@pattern f=@pattern-file after-context|A= before-context|B= context|C= \
         max-count|m= max-depth= quiet|q@no-content count|c@no-content \
         files-with-matches|name-only|l@no-content files-without-match|L@no-content \
         ignore-case|i line-number|n word-regexp|w invert-match|v extended-regexp|E \
         fixed-strings|F perl-regexp|P",
    )
    .with_traits(&[Traits::SEARCHER])
    .with_files(FileOperands::Filter),
    define(
        "notes",
        "message|m=@message file|F=@message-file force|f ref=",
    ),
    define("commit-tree", "m=@message F=@message-file p= gpg-sign|S=?"),
    define_complete(
        "gc",
        "prune=? no-prune aggressive auto force quiet|q cruft detach keep-largest-pack",
    ),
    define("prune", "dry-run|n@dry-run verbose|v expire="),
    define("update-ref", "d m= no-deref stdin"),
    define(
        "filter-branch",
        "force|f tree-filter=@script index-filter=@script env-filter= msg-filter= \
         commit-filter= tag-name-filter= subdirectory-filter= d=",
    ),
    define("submodule", "quiet|q").with_subcommands(&[
        define("foreach", "recursive quiet|q").wrap_script(Direct, 0),
        define("update", "force|f init recursive remote jobs|j= depth="),
        define("deinit", "force|f all"),
    ]),
    define("bisect", "").with_subcommands(&[define("run", "")
        .wrap_command(Launched, 0)
        .with_traits(&[Traits::RECOMMENDABLE])]),
];

/// Each subcommand's option that is short for another option with `--force`, and that other option.
pub(super) const FORCED_OPTIONS: [(&str, &str, &str); 3] = [
    ("branch", "D", "delete"),
    ("branch", "M", "move"),
    ("branch", "C", "copy"),
];

pub(super) const PROGRAMS: &[ProgramSpec] = &[define(
    "git",
    "C=@directory c=@config git-dir= work-tree= namespace= config-env= attr-source= \
     exec-path=? paginate|p no-pager|P",
)
.with_traits(&[Traits::PINNED_SUBCOMMAND])
.with_subcommands(SUBCOMMANDS)];
