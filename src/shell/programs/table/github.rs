//! The GitHub command line.

use crate::shell::programs::spec::{FileOperands, ProgramSpec, Traits, define};

const GLOBAL_OPTIONS: &str = "\
    repo|R= title|t=@message body|b=@message body-file|F=@message-file notes=@message \
    notes-file=@message-file subject=@message search|S=@message comment=@message \
    description|desc=@message message=@message json= jq|q= limit|L= web|w yes|y";

const ITEM_SUBCOMMANDS: &[ProgramSpec] = &[
    define(
        "create new",
        "base|B= head|H= draft|d fill|f assignee|a= label|l= milestone|m= project|p= \
         reviewer|r= template|T= editor|e dry-run@dry-run",
    ),
    define(
        "edit",
        "base|B= milestone|m= add-label= remove-label= add-assignee= add-reviewer=",
    ),
    define(
        "merge",
        "merge|m squash|s rebase|r delete-branch|d subject|t=@message author-email|A= \
         admin auto",
    ),
    define("review", "approve|a request-changes|r comment|c"),
    define("close", "comment|c=@message delete-branch|d reason|r="),
    define("reopen", "comment|c=@message"),
    define("checkout co", "branch|b= force|f detach"),
    define(
        "list ls",
        "state|s= author|A= assignee|a= label|l= base|B= head|H= draft|d \
         template|t=@message",
    ),
    define("view", "comments|c template|t=@message"),
];

const SUBCOMMANDS: &[ProgramSpec] = &[
    define("pr", "").with_subcommands(ITEM_SUBCOMMANDS),
    define("issue", "").with_subcommands(ITEM_SUBCOMMANDS),
    define(
        "api",
        "method|X= raw-field|f=@message field|F=@message input=@message-file header|H= \
         template|t=@message preview|p= hostname= cache= include|i paginate",
    ),
    define(
        "release",
        "notes|n=@message notes-file|F=@message-file draft|d prerelease|p target=",
    ),
    define("label", "description|d=@message color|c= name|n= force|f"),
    define(
        "repo",
        "description|d=@message homepage|h= source|s= remote|r= visibility=",
    ),
    define("gist", "desc|d=@message filename|f= public|p")
        .with_traits(&[Traits::GLOBAL_OPTIONS])
        .with_subcommands(&[define("create new", "").with_files(FileOperands::Read)]),
    define("workflow", "ref|r= raw-field|f= field|F="),
    define("run", "workflow|w= branch|b= job|j= status|s= user|u="),
    define("search", "").with_traits(&[Traits::SEARCHER]),
];

pub(super) const PROGRAMS: &[ProgramSpec] = &[define("gh", GLOBAL_OPTIONS)
    .with_traits(&[Traits::GLOBAL_OPTIONS])
    .with_subcommands(SUBCOMMANDS)];
