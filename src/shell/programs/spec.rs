//! The specification of a program or of one of its subcommands, and its `const` builder.

use bitflags::bitflags;

use super::name::NameSet;
use super::options::{OptionSpec, find_options};
use crate::shell::inline::InlineLanguage;

/// How an invocation is reached from the command that contains it. The order is that of increasing
/// distance, so the kind of a chain of wrappers is its maximum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum InvocationKind {
    /// Typed as a command, or behind a wrapper that `^` looks through, such as `sudo` or `env`.
    #[default]
    Direct,
    /// Started on this machine by another program, such as `xargs`, `npx` or `mise exec`.
    Launched,
    /// Started in a container.
    Container,
    /// Started on another machine.
    Remote,
}

impl InvocationKind {
    /// Returns whether the invocation acts on the files of this machine.
    pub fn is_local(self) -> bool {
        self <= Self::Launched
    }
}

/// The kind of file that defines a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskRunner {
    /// The `scripts` of `package.json`.
    PackageJson,
    /// A Makefile.
    Make,
    /// A justfile.
    Just,
}

bitflags! {
    /// A program's class and the syntax of its arguments.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Traits: u32 {
        /// It outputs its arguments or its input unchanged: `echo`, `printf`, `cat`, `tee`.
        const PRINTER = 1;
        /// Its arguments are queries, prompts or samples: `grep`, `jq`, `git grep`.
        const SEARCHER = 1 << 1;
        /// It executes text: a shell, `eval`, `ssh`, an interpreter, a database client.
        const RUNNER = 1 << 2;
        /// Its redirected output counts as a manual edit: `sed`, `awk`, `jq`, `sort`.
        const TEXT_FILTER = 1 << 3;
        /// It passes the items of its standard input to the command that it wraps.
        const INPUT_ARGUMENTS = 1 << 4;
        /// The script that it runs shares the state of the calling shell: `eval`, `source`.
        const CURRENT_SHELL = 1 << 5;
        /// Its scripts are PowerShell.
        const POWERSHELL = 1 << 6;
        /// A rule's message may recommend it, and `runs` then skips the command that it wraps.
        const RECOMMENDABLE = 1 << 7;
        /// Its long options have one dash, so `-name` is not `-n -a -m -e`.
        const SINGLE_DASH = 1 << 8;
        /// It accepts an unambiguous prefix of a long option.
        const ABBREVIATIONS = 1 << 9;
        /// The names of its options ignore letter case.
        const IGNORE_CASE = 1 << 10;
        /// Its known options may start with `/`.
        const SLASH_OPTIONS = 1 << 11;
        /// Its first word is a bundle of options even without a dash, as in `tar czf`.
        const LEADING_BUNDLE = 1 << 12;
        /// Its options are also valid after its subcommands.
        const GLOBAL_OPTIONS = 1 << 13;
        /// A first operand that is no known subcommand is an ordinary operand.
        const OPTIONAL_SUBCOMMAND = 1 << 14;
        /// The first plain word of a `runs` pattern must be its subcommand.
        const PINNED_SUBCOMMAND = 1 << 15;
        /// A version may follow its name, as in `python3.14`.
        const VERSIONED = 1 << 16;
        /// Its `run` subcommand accepts a program as well as a package script.
        const RUNS_PACKAGE_PROGRAMS = 1 << 17;
        /// Its only operand is a file, and not a pattern, if such a file exists: `yq`.
        const OPTIONAL_PATTERN = 1 << 18;
        /// It deletes a directory only with an option that has the role `recursive`: `rm`.
        const KEEPS_DIRECTORIES = 1 << 19;
        /// It deletes only empty directories, unless an option has the role `recursive`: `rmdir`.
        const KEEPS_FILES = 1 << 20;
        /// In its scripts, a backslash separates directories: `cmd`.
        const BACKSLASH_PATHS = 1 << 21;
        /// Its file operands are git's pathspecs.
        const PATHSPECS = 1 << 22;
        /// As a wrapper, it runs the Python program on standard input if its command is `-`.
        const PYTHON_INPUT = 1 << 23;
    }
}

/// What a program does to the files among its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileOperands {
    /// Nothing is known.
    None,
    /// It reads each.
    Read,
    /// It reads the first.
    ReadFirst,
    /// The first is a pattern or a script, unless an option gave that. It reads the others, and
    /// edits them if it has an in-place option.
    Filter,
    /// Like [`Self::Filter`] if it has an in-place option. Otherwise nothing is known.
    InPlaceFilter,
    /// Like [`Self::Filter`], but without a file operand it searches the working directory.
    Search,
    /// The first two are a pattern and its replacement, and it edits the others.
    Replace,
    /// It writes its standard input to each.
    Tee,
    /// It edits each.
    Edit,
    /// It deletes each.
    Delete,
    /// It copies the others to the last.
    Copy,
    /// Like [`Self::Copy`], but `HOST:PATH` is remote, and `DIRECTORY/` means its content.
    Synchronize,
    /// It moves the others to the last.
    Move,
    /// It creates links to the others at the last.
    Link,
    /// It prints the paths that it finds, or passes them to a command: `find`, `fd`.
    Find,
    /// It reads each into the archive that an option names.
    Tar,
    /// It reads the others into the first.
    Zip,
    /// The operands are `if=FILE` and `of=FILE`.
    BlockCopy,
    /// It outputs the content of each, which may be `REVISION:PATH`.
    Revisions,
    /// Like [`Self::Revisions`], but only with an option that asks for content.
    History,
}

/// Where a wrapper's command starts, and how it is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Wrapper {
    pub kind: InvocationKind,
    /// The number of operands before the command, or [`UNTIL_SEPARATOR`].
    pub skipped_operand_count: usize,
    /// It joins the words with spaces, and passes them to a shell.
    pub joins_arguments: bool,
}

/// As a count of skipped operands: all those before `--`.
pub(super) const UNTIL_SEPARATOR: usize = usize::MAX;

/// What a program executes, apart from the values of its options.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Execution {
    None,
    /// The rest of its arguments.
    Wrapper(Wrapper),
    /// A script from its first operand, from a file or from standard input.
    Shell,
    /// A shell script in the file that its first operand names.
    SourceFile,
    /// A shell script in its first operand.
    ScriptOperand,
    /// A shell script, or with a prefix such as `npm:` a package script, in each operand.
    ScriptOperands,
    /// The package scripts that its operands name.
    PackageScripts,
    /// A program from an option, from a file or from standard input.
    Interpreter(Option<InlineLanguage>),
    /// A program in its first operand, unless an option gave one.
    ProgramOperand(InlineLanguage),
    /// The tasks that its operands name.
    Task(TaskRunner),
    /// The package script that has the name of this subcommand.
    NamedTask,
    /// The space-separated package scripts that it runs for the current package, if it has no operand.
    Lifecycle(&'static str),
    /// The package script, or else the program, that its first operand names.
    TaskOrCommand,
    /// One operand selects a package, and another subcommand of the program follows.
    Workspace,
    /// Another subcommand of the program follows, and applies to all packages.
    AllWorkspaces,
    /// The program that its operand `FLAKE#PROGRAM` names, with the words after `--`.
    FlakeProgram,
    /// A command template, with arguments after `:::`.
    Parallel,
}

/// The options, subcommands, file operands and nested commands of a program or a subcommand.
#[derive(Clone, Copy, Debug)]
pub struct ProgramSpec {
    /// In lower case. The first name of a subcommand is canonical.
    pub(super) names: NameSet,
    /// Its own options, and a table that it shares with other specifications.
    pub(super) options: [&'static str; 2],
    pub(super) subcommands: &'static [ProgramSpec],
    pub(super) traits: Traits,
    pub(super) execution: Execution,
    pub(super) file_operands: FileOperands,
}

/// Starts the specification of `names`, with `options` in the notation of [`super::options`].
pub(super) const fn define(names: &'static str, options: &'static str) -> ProgramSpec {
    ProgramSpec {
        names: NameSet(names),
        options: [options, ""],
        subcommands: &[],
        traits: Traits::empty(),
        execution: Execution::None,
        file_operands: FileOperands::None,
    }
}

impl ProgramSpec {
    /// Returns whether it has any of `traits`.
    pub fn has_trait(&self, traits: Traits) -> bool {
        self.traits.intersects(traits)
    }

    pub(super) const fn with_traits(mut self, traits: &[Traits]) -> Self {
        let mut index = 0;
        while index < traits.len() {
            self.traits = self.traits.union(traits[index]);
            index += 1;
        }
        self
    }

    pub(super) const fn with_shared_options(mut self, options: &'static str) -> Self {
        self.options[1] = options;
        self
    }

    pub(super) const fn with_subcommands(mut self, subcommands: &'static [Self]) -> Self {
        self.subcommands = subcommands;
        self
    }

    pub(super) const fn with_files(mut self, file_operands: FileOperands) -> Self {
        self.file_operands = file_operands;
        self
    }

    pub(super) const fn with_execution(mut self, execution: Execution) -> Self {
        self.execution = execution;
        self
    }

    /// It runs the words after `skipped_operand_count` operands as an argument vector.
    pub(super) const fn wrap_command(
        self,
        kind: InvocationKind,
        skipped_operand_count: usize,
    ) -> Self {
        self.with_execution(Execution::Wrapper(Wrapper {
            kind,
            skipped_operand_count,
            joins_arguments: false,
        }))
    }

    /// It runs the words after `skipped_operand_count` operands as a shell script.
    pub(super) const fn wrap_script(
        self,
        kind: InvocationKind,
        skipped_operand_count: usize,
    ) -> Self {
        self.with_execution(Execution::Wrapper(Wrapper {
            kind,
            skipped_operand_count,
            joins_arguments: true,
        }))
    }

    /// Returns the option that `name` spells, or abbreviates if `is_long` and that is allowed.
    pub(super) fn find_option(&self, name: &str, is_long: bool) -> Option<OptionSpec> {
        let ignores_case = self.has_trait(Traits::IGNORE_CASE);
        let name = name.as_bytes();
        let is_equal = |spelling: &[u8]| {
            spelling == name || ignores_case && spelling.eq_ignore_ascii_case(name)
        };
        let exact = find_options(self.options, is_equal).next();
        if exact.is_some() || !is_long || !self.has_trait(Traits::ABBREVIATIONS) {
            return exact;
        }
        let is_abbreviated = |spelling: &[u8]| spelling.get(..name.len()).is_some_and(is_equal);
        let mut candidates = find_options(self.options, is_abbreviated);
        candidates.next().filter(|_| candidates.next().is_none())
    }
}
