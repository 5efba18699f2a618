//! Programs that read, edit, copy or delete the files among their operands.

use crate::shell::programs::spec::{FileOperands, ProgramSpec, Traits, define};

const fn define_reader(names: &'static str, options: &'static str) -> ProgramSpec {
    define(names, options).with_files(FileOperands::Read)
}

const TRANSFER_OPTIONS: &str = "\
    target-directory|t=@target no-target-directory|T@no-target suffix|S= backup|b@keep force|f \
    interactive|i verbose|v";
const SEARCH_OPTIONS: &str = "\
    regexp|e=@pattern file|f=@pattern-file after-context|A= before-context|B= context|C= \
    max-count|m= count|c@no-content files-with-matches|l@no-content ignore-case|i invert-match|v \
    line-number|n word-regexp|w line-regexp|x only-matching|o fixed-strings|F with-filename|H \
    text|a";
const YQ_OPTIONS: &str = "\
    inplace|in-place|i@in-place from-file|f=@pattern-file expression=@pattern output-format|o= \
    input-format|p= indent|I= arg== argjson== null-input|n exit-status|e prettyPrint|P";

pub(super) const PROGRAMS: &[ProgramSpec] = &[
    define_reader(
        "cat",
        "number|n number-nonblank|b show-all|A squeeze-blank|s",
    )
    .with_traits(&[Traits::PRINTER]),
    define_reader("tac nl less more strings xxd od hexdump zcat rev comm", ""),
    define_reader("fold fmt expand unexpand", "width|w= tabs|t="),
    define_reader("iconv", "from-code|f= to-code|t= output|o=@output"),
    define_reader("bat batcat", "language|l= line-range|r= style= plain|p"),
    define_reader("head", "lines|n= bytes|c= quiet|q"),
    define_reader(
        "tail",
        "lines|n= bytes|c= follow|f quiet|q sleep-interval|s= pid=",
    ),
    define_reader(
        "diff sdiff",
        "U= C= ignore-matching-lines|I= exclude|x= label= width|W= recursive|r brief|q \
         unified|u side-by-side|y new-file|N",
    ),
    define_reader("cut", "delimiter|d= fields|f= characters|c= bytes|b="),
    define_reader("paste", "delimiters|d= serial|s"),
    define_reader("column", "separator|s= output-separator|o= table|t"),
    define_reader("base64 base32", "wrap|w= output|o=@output decode|d|D"),
    define_reader(
        "sort",
        "field-separator|t= key|k= output|o=@output buffer-size|S= \
         temporary-directory|T= unique|u reverse|r numeric-sort|n",
    )
    .with_traits(&[Traits::TEXT_FILTER]),
    define(
        "uniq",
        "skip-fields|f= skip-chars|s= check-chars|w= count|c",
    )
    .with_files(FileOperands::ReadFirst),
    define(
        "grep egrep fgrep ggrep",
        "recursive|r|R|dereference-recursive@recursive include=@include exclude= \
         exclude-dir= exclude-from= directories|d= devices|D= label= binary-files= \
         color|colour=? quiet|silent|q@no-content files-without-match|L@no-content \
         extended-regexp|E perl-regexp|P no-filename|h",
    )
    .with_shared_options(SEARCH_OPTIONS)
    .with_traits(&[Traits::SEARCHER])
    .with_files(FileOperands::Filter),
    define(
        "rg",
        "glob|g=@include iglob=@include type|t= type-not|T= type-add= replace|r= \
         max-columns|M= threads|j= encoding|E= max-depth|d= max-filesize= sort= sortr= \
         color= colors= ignore-file= engine= pre= pre-glob= quiet|q@no-content \
         files@no-content files-without-match@no-content count-matches@no-content \
         type-list@no-content follow|L hidden|. smart-case|S unrestricted|u multiline|U \
         pcre2|P",
    )
    .with_shared_options(SEARCH_OPTIONS)
    .with_traits(&[Traits::SEARCHER])
    .with_files(FileOperands::Search),
    define(
        "ag ack",
        "after|A= before|B= context|C= max-count|m= file-search-regex|G= ignore= ignore-dir= \
         type|t= g=@no-content count|c@no-content files-with-matches|l@no-content \
         files-without-matches|L@no-content",
    )
    .with_traits(&[Traits::SEARCHER])
    .with_files(FileOperands::Search),
    define(
        "sed gsed",
        "expression|e=@pattern file|f=@pattern-file in-place|i|I=?@in-place \
         line-length|l= quiet|silent|n regexp-extended|E|r null-data|z separate|s",
    )
    .with_traits(&[Traits::TEXT_FILTER])
    .with_files(FileOperands::Filter),
    define(
        "jq",
        "from-file|f=@pattern-file arg== argjson== slurpfile==@input rawfile==@input \
         indent= L= raw-output|r compact-output|c null-input|n slurp|s exit-status|e \
         sort-keys|S raw-input|R",
    )
    .with_traits(&[Traits::SEARCHER, Traits::TEXT_FILTER])
    .with_files(FileOperands::Filter),
    define("yq", YQ_OPTIONS)
        .with_traits(&[
            Traits::TEXT_FILTER,
            Traits::OPTIONAL_SUBCOMMAND,
            Traits::OPTIONAL_PATTERN,
        ])
        .with_files(FileOperands::Filter)
        .with_subcommands(&[
            define("eval e", YQ_OPTIONS).with_files(FileOperands::Filter),
            define("eval-all ea", YQ_OPTIONS).with_files(FileOperands::Filter),
        ]),
    define(
        "sd",
        "preview|p@dry-run fixed-strings|F|s flags|f= max-replacements|n=",
    )
    .with_files(FileOperands::Replace),
    define("tee", "append|a@append ignore-interrupts|i")
        .with_traits(&[Traits::PRINTER])
        .with_files(FileOperands::Tee),
    define("sponge", "a@append").with_files(FileOperands::Edit),
    define("truncate", "size|s= reference|r= no-create|c").with_files(FileOperands::Edit),
    define(
        "cp",
        "recursive|r|R archive|a no-clobber|n@keep update|u link|l symbolic-link|s \
         dereference|L no-dereference|P",
    )
    .with_shared_options(TRANSFER_OPTIONS)
    .with_files(FileOperands::Copy),
    define(
        "install",
        "mode|m= owner|o= group|g= directory|d@no-content strip|s compare|C \
         preserve-timestamps|p D",
    )
    .with_shared_options(TRANSFER_OPTIONS)
    .with_files(FileOperands::Copy),
    define("mv", "no-clobber|n@keep update|u")
        .with_shared_options(TRANSFER_OPTIONS)
        .with_files(FileOperands::Move),
    define("ln", "symbolic|s no-dereference|n relative|r")
        .with_shared_options(TRANSFER_OPTIONS)
        .with_files(FileOperands::Link),
    define(
        "rm",
        "recursive|r|R@recursive force|f dir|d verbose|v interactive|i I one-file-system \
         preserve-root no-preserve-root help@no-content version@no-content",
    )
    .with_traits(&[Traits::ABBREVIATIONS, Traits::KEEPS_DIRECTORIES])
    .with_files(FileOperands::Delete),
    // The options with a slash are those of cmd.exe.
    define("rmdir rd", "parents|p verbose|v s@recursive q")
        .with_traits(&[
            Traits::SLASH_OPTIONS,
            Traits::IGNORE_CASE,
            Traits::KEEPS_FILES,
        ])
        .with_files(FileOperands::Delete),
    define("del erase", "p s q f")
        .with_traits(&[Traits::SLASH_OPTIONS, Traits::IGNORE_CASE])
        .with_files(FileOperands::Delete),
    define("unlink trash trash-put", "").with_files(FileOperands::Delete),
    define(
        "rimraf del-cli",
        "dry-run@dry-run impl= tmp= max-retries= cwd=@directory",
    )
    .with_files(FileOperands::Delete),
    define(
        "shred",
        "iterations|n= size|s= random-source= remove|u force|f zero|z verbose|v",
    )
    .with_files(FileOperands::Delete),
    define("dd", "").with_files(FileOperands::BlockCopy),
    define(
        "tar gtar bsdtar",
        "create|c@create append|r@create update|u@create extract|get|x list|t \
         file|f=@archive directory|C=@target files-from|T= exclude= exclude-from|X= \
         use-compress-program|I= transform= strip-components= owner= group= mtime= \
         format|H= blocking-factor|b= remove-files@move gzip|z bzip2|j xz|J verbose|v \
         preserve-permissions|p absolute-names|P dereference|h to-stdout|O",
    )
    .with_traits(&[Traits::LEADING_BUNDLE])
    .with_files(FileOperands::Tar),
    define(
        "zip",
        "exclude|x@exclude password|P= temp-path|b= suffixes|n= recurse-paths|r quiet|q \
         junk-paths|j move|m@move delete|d@no-content",
    )
    .with_files(FileOperands::Zip),
    define(
        "find gfind",
        "name= iname= path|wholename= ipath|iwholename= regex= iregex= lname= ilname= \
         type= xtype= maxdepth= mindepth= mtime= mmin= atime= amin= ctime= cmin= newer= \
         anewer= cnewer= newermt= newerat= newerct= size= perm= user= group= uid= gid= \
         inum= links= samefile= fstype= used= regextype= printf= fprint=@output \
         fprint0=@output fls=@output fprintf== exec@exec execdir@exec ok@exec \
         okdir@exec delete@move prune empty not or|o and|a print print0",
    )
    .with_traits(&[Traits::SINGLE_DASH])
    .with_files(FileOperands::Find),
    define(
        "fd fdfind",
        "exec|x@exec exec-batch|X@exec extension|e= type|t= exclude|E= max-depth|d= \
         size|S= changed-within= changed-before= owner|o= threads|j= color|c= \
         base-directory=@directory hidden|H no-ignore|I unrestricted|u glob|g full-path|p",
    )
    .with_files(FileOperands::Find)
    .with_traits(&[Traits::RECOMMENDABLE]),
];
