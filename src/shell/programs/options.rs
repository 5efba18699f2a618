//! The notation in which the table lists a program's options, and lookup in it.
//!
//! Entries are separated by spaces. Each has the form `SPELLINGS[ARITY][@ROLE]`:
//!
//! - `SPELLINGS` are names without dashes, joined by `|`. The first is the canonical name.
//! - `ARITY` is `=` for a value, `=?` for an optional value that must be attached, or `==` for two.
//! - `ROLE` is the name of an [`OptionRole`].
//!
//! For example: `force|f message|m=@message gpg-sign|S=?`.

/// What an option means to the analysis. The table's name for each role is in parentheses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OptionRole {
    /// (`message`) The value is prose or a search text, which nothing executes.
    Message,
    /// (`message-file`) The value is a file with such a text, or `-` for standard input.
    MessageFile,
    /// (`directory`) The program changes to this directory first.
    Directory,
    /// (`config`) The value is `KEY=VALUE`, and the key `alias.NAME` defines a subcommand.
    Config,
    /// (`script`) The value is a shell script.
    Script,
    /// (`script-start`) The value and all later words are a shell script.
    ScriptStart,
    /// (`command-start`) The value and all later words are a command.
    CommandStart,
    /// (`entrypoint`) The value is the wrapped program, and the wrapped words are its arguments.
    Entrypoint,
    /// (`exec`) The following words, up to `;` or `+`, are a command.
    Exec,
    /// (`program`) The value is program text in the interpreter's language.
    Program,
    /// (`stdin`) A shell reads its script from standard input even if it has operands.
    StandardInput,
    /// (`inline`) The first operand is the text of a script, not a file name.
    InlineScript,
    /// (`no-exec`) The program executes nothing.
    NoExec,
    /// (`task-file`) The value is the file that defines the tasks.
    TaskFile,
    /// (`package-script`) The value is the name of a script of `package.json`.
    PackageScript,
    /// (`workspace`) The value selects the package whose task runs. Without one, all are selected.
    Workspace,
    /// (`placeholder`) The value, or `{}` without one, is replaced by each input item.
    Placeholder,
    /// (`dry-run`) The program only reports what it would do.
    DryRun,
    /// (`no-content`) The program neither outputs nor changes the content of its file operands.
    NoContent,
    /// (`content`) The program outputs file content, which by default it does not.
    Content,
    /// (`pattern`) The value is the pattern or script, so the first operand is a file.
    Pattern,
    /// (`pattern-file`) Like [`Self::Pattern`], but the value is a file that is read.
    PatternFile,
    /// (`include`) The value is a name filter for the files to search.
    Include,
    /// (`exclude`) The later operands are files to leave out.
    Exclude,
    /// (`recursive`) Directories are entered. A search without a file operand is of the working
    /// directory.
    Recursive,
    /// (`input`) The value is a file that is read.
    Input,
    /// (`upload`) The value names a file to read after `@` or `<`.
    Upload,
    /// (`output`) The value is a file that receives the program's output.
    Output,
    /// (`archive`) The value is the archive.
    Archive,
    /// (`create`) The operands are added to the archive.
    Create,
    /// (`in-place`) The file operands are edited.
    InPlace,
    /// (`append`) The output is appended.
    Append,
    /// (`target`) The value is the directory for all operands.
    TargetDirectory,
    /// (`no-target`) The last operand is the target itself, even if it is a directory.
    NoTargetDirectory,
    /// (`keep`) An existing target is not lost.
    KeepTarget,
    /// (`delete`) Files of the target that the source lacks are deleted.
    DeleteExtraneous,
    /// (`move`) The sources, or the files that are found, are deleted.
    DeleteSources,
}

impl OptionRole {
    fn from_name(name: &str) -> Option<Self> {
        Some(match name {
            "message" => Self::Message,
            "message-file" => Self::MessageFile,
            "directory" => Self::Directory,
            "config" => Self::Config,
            "script" => Self::Script,
            "script-start" => Self::ScriptStart,
            "command-start" => Self::CommandStart,
            "entrypoint" => Self::Entrypoint,
            "exec" => Self::Exec,
            "program" => Self::Program,
            "stdin" => Self::StandardInput,
            "inline" => Self::InlineScript,
            "no-exec" => Self::NoExec,
            "task-file" => Self::TaskFile,
            "package-script" => Self::PackageScript,
            "workspace" => Self::Workspace,
            "placeholder" => Self::Placeholder,
            "dry-run" => Self::DryRun,
            "no-content" => Self::NoContent,
            "content" => Self::Content,
            "pattern" => Self::Pattern,
            "pattern-file" => Self::PatternFile,
            "include" => Self::Include,
            "exclude" => Self::Exclude,
            "recursive" => Self::Recursive,
            "input" => Self::Input,
            "upload" => Self::Upload,
            "output" => Self::Output,
            "archive" => Self::Archive,
            "create" => Self::Create,
            "in-place" => Self::InPlace,
            "append" => Self::Append,
            "target" => Self::TargetDirectory,
            "no-target" => Self::NoTargetDirectory,
            "keep" => Self::KeepTarget,
            "delete" => Self::DeleteExtraneous,
            "move" => Self::DeleteSources,
            _ => return None,
        })
    }
}

/// How many values an option takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Arity {
    Flag,
    /// A value only if it is in the same word.
    Attached,
    One,
    Two,
}

/// One entry of an option table.
#[derive(Clone, Copy, Debug)]
pub(super) struct OptionSpec {
    /// Names joined by `|`, the canonical one first.
    pub spellings: &'static str,
    pub arity: Arity,
    pub role: Option<OptionRole>,
}

impl OptionSpec {
    /// Parses one `entry` of the notation.
    pub fn parse(entry: &'static str) -> Self {
        let spellings = get_spellings(entry);
        let suffix = &entry[spellings.len()..];
        let (arity, role) = suffix.split_once('@').unwrap_or((suffix, ""));
        let arity = match arity {
            "=" => Arity::One,
            "=?" => Arity::Attached,
            "==" => Arity::Two,
            _ => Arity::Flag,
        };
        Self {
            spellings,
            arity,
            role: OptionRole::from_name(role),
        }
    }
}

fn get_spellings(entry: &str) -> &str {
    let end = entry.bytes().position(|byte| matches!(byte, b'=' | b'@'));
    &entry[..end.unwrap_or(entry.len())]
}

/// Returns the entries of `tables` that have a spelling for which `is_match` holds.
pub(super) fn find_options(
    tables: [&'static str; 2],
    is_match: impl Fn(&[u8]) -> bool,
) -> impl Iterator<Item = OptionSpec> {
    let has_match = move |entry: &&str| {
        let spellings = get_spellings(entry).as_bytes();
        spellings.split(|byte| *byte == b'|').any(&is_match)
    };
    tables
        .into_iter()
        .flat_map(str::split_ascii_whitespace)
        .filter(has_match)
        .map(OptionSpec::parse)
}
