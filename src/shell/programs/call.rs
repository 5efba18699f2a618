//! The result of parsing one argument vector. Every word index counts the program as word 0.

use std::borrow::Cow;
use std::ops::Range;

use super::name::{NameSet, is_assignment};
use super::options::OptionRole;
use super::spec::{Execution, FileOperands, InvocationKind, ProgramSpec, TaskRunner, Traits};
use crate::base::Dialect;
use crate::shell::inline::InlineLanguage;

/// The options whose value is prose in any program.
const PROSE_OPTIONS: NameSet = NameSet("m message title body description");

/// An operand, or the value of an option.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ArgumentValue {
    /// The text, without an option name that precedes it in its word.
    pub text: String,
    /// The word that contains it.
    pub word_index: usize,
    /// The byte offset of `text` in that word.
    pub offset: usize,
}

/// One option. Each letter of a bundle such as `-rf` is an option of its own.
#[derive(Clone, Debug)]
pub struct ParsedOption {
    /// The name as typed, without dashes.
    pub typed_name: String,
    /// All its names joined by `|`, or empty if the specification does not list it.
    pub(super) spellings: &'static str,
    /// Its meaning to the analysis.
    pub role: Option<OptionRole>,
    /// Its value. An unknown option has one only after `=`. Of two values, this is the second.
    pub value: Option<ArgumentValue>,
    /// The word that contains its name.
    pub word_index: usize,
}

impl ParsedOption {
    /// Returns the canonical name without dashes: the long name of a known option (`force` for
    /// `-f`), and otherwise the name as typed.
    pub fn get_name(&self) -> &str {
        self.get_spellings().next().unwrap_or_default()
    }

    /// Iterates over all known names, and then the name as typed.
    pub fn get_spellings(&self) -> impl Iterator<Item = &str> {
        let known = self.spellings.split('|').filter(|name| !name.is_empty());
        known.chain([self.typed_name.as_str()])
    }

    /// Returns whether `name`, without dashes, is any spelling of this option.
    pub fn has_name(&self, name: &str) -> bool {
        self.get_spellings().any(|spelling| spelling == name)
    }

    /// Returns whether the specification lists this option.
    pub fn is_known(&self) -> bool {
        !self.spellings.is_empty()
    }

    /// Returns whether it has an attached value that disables it, as `--dry-run=false` has.
    pub fn is_disabled(&self) -> bool {
        let attached_value = self.value.as_ref().filter(|value| value.offset > 0);
        attached_value.is_some_and(|value| matches!(value.text.as_str(), "false" | "none"))
    }

    /// Returns the text of its value.
    pub fn get_text(&self) -> Option<&str> {
        self.value.as_ref().map(|value| value.text.as_str())
    }
}

/// One level of subcommand.
#[derive(Clone, Debug)]
pub struct Subcommand {
    /// The canonical name, or the word as typed if the specification does not list it.
    pub name: Cow<'static, str>,
    /// The word as typed.
    pub word: ArgumentValue,
    /// The number of options that precede it, and so belong to the program or an outer subcommand.
    pub preceding_option_count: usize,
}

/// Something that a call executes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NestedCommand {
    /// Where its text is.
    pub target: NestedTarget,
    /// Where it runs. A script that a local shell is given is [`InvocationKind::Direct`].
    pub kind: InvocationKind,
    /// `runs` skips it if the rule's message recommends this wrapper.
    pub is_recommendable: bool,
}

/// The source of a [`NestedCommand`]. No range is empty, except `parameters`, `arguments`, and the
/// `words` after a `program`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NestedTarget {
    /// An argument vector.
    Arguments {
        /// The program, if it is apart from its arguments, as in `docker run --entrypoint`.
        program: Option<ArgumentValue>,
        /// The words, which start with the program unless `program` has it.
        words: Range<usize>,
    },
    /// A shell script.
    Script {
        /// The words, which are joined with spaces.
        words: Range<usize>,
        /// The number of bytes of the first word that precede the script.
        offset: usize,
        /// The words that become `$0`, `$1` and so on.
        parameters: Range<usize>,
        /// The language of the script.
        dialect: Dialect,
    },
    /// A shell script on standard input.
    StandardInputScript {
        /// The words that become `$1`, `$2` and so on.
        parameters: Range<usize>,
        /// The language of the script.
        dialect: Dialect,
    },
    /// A file that is given to a shell or an interpreter. It is an invocation too, unless the call
    /// has [`Traits::CURRENT_SHELL`].
    ScriptFile {
        /// The file and its arguments.
        words: Range<usize>,
        /// The language of the file if a shell runs it, and `None` for another interpreter.
        dialect: Option<Dialect>,
    },
    /// Program text in the arguments.
    InlineProgram {
        /// The language of the text.
        language: InlineLanguage,
        /// The parts, which are joined with newlines.
        parts: Vec<ArgumentValue>,
    },
    /// Program text on standard input.
    StandardInputProgram {
        /// The language of the text.
        language: InlineLanguage,
    },
    /// Tasks that a file in the call's directory defines.
    Task {
        /// The kind of that file.
        runner: TaskRunner,
        /// The one package script, or the operands of `make` or `just`.
        operands: Vec<String>,
        /// The words that are appended to a package script.
        arguments: Range<usize>,
        /// The file, if an option names it.
        file: Option<String>,
        /// The names or paths of the workspace packages that the call selects. `*` is all.
        workspaces: Vec<String>,
    },
}

/// An argument vector, parsed by its program's specification.
#[derive(Clone, Debug)]
pub struct ProgramCall {
    /// The program's name, as [`normalize_program_name`](super::normalize_program_name) returns it.
    pub program: String,
    /// The program's specification, if it has one.
    pub spec: Option<&'static ProgramSpec>,
    /// The subcommands, outermost first. An alias that `git -c alias.NAME=…` defines is expanded.
    pub subcommands: Vec<Subcommand>,
    /// The program's own options, in order, from before and after its subcommands.
    pub options: Vec<ParsedOption>,
    /// The program's own operands, in order, without its subcommands.
    pub operands: Vec<ArgumentValue>,
    /// The index of the `--` that ends the options.
    pub separator_index: Option<usize>,
    /// The options among the words that are passed on to a command or a script.
    pub forwarded_options: Vec<ParsedOption>,
    /// The other words that are passed on, the command's name included.
    pub forwarded_operands: Vec<ArgumentValue>,
    /// What the call executes. After an unknown option, this lists each candidate.
    pub nested_commands: Vec<NestedCommand>,
    /// The specification of the innermost subcommand, or of the program.
    pub(super) active_spec: &'static ProgramSpec,
    /// The traits of the program and of its subcommands.
    pub(super) traits: Traits,
}

impl ProgramCall {
    /// Returns a call without arguments. `root_spec` is `spec`, or what stands in for it.
    pub(super) fn new(
        program: String,
        spec: Option<&'static ProgramSpec>,
        root_spec: &'static ProgramSpec,
    ) -> Self {
        Self {
            program,
            spec,
            subcommands: Vec::new(),
            options: Vec::new(),
            operands: Vec::new(),
            separator_index: None,
            forwarded_options: Vec::new(),
            forwarded_operands: Vec::new(),
            nested_commands: Vec::new(),
            active_spec: root_spec,
            traits: root_spec.traits,
        }
    }

    /// Returns the canonical name of the outermost subcommand.
    pub fn get_subcommand(&self) -> Option<&str> {
        self.subcommands.first().map(|subcommand| &*subcommand.name)
    }

    /// Returns whether the canonical names of the subcommands start with `path`.
    pub fn has_subcommands(&self, path: &[&str]) -> bool {
        let names = self.subcommands.iter().map(|subcommand| &*subcommand.name);
        names.take(path.len()).eq(path.iter().copied())
    }

    /// Returns whether the program or one of its subcommands has any of `traits`.
    pub fn has_trait(&self, traits: Traits) -> bool {
        self.traits.intersects(traits)
    }

    /// Iterates over the options of which `name`, without dashes, is any spelling.
    pub fn find_options(&self, name: &str) -> impl Iterator<Item = &ParsedOption> {
        let options = self.options.iter();
        options.filter(move |option| option.has_name(name))
    }

    /// Returns whether the call has the option of which `name`, without dashes, is any spelling.
    pub fn has_option(&self, name: &str) -> bool {
        self.find_options(name).next().is_some()
    }

    /// Returns the last value of the option `name`.
    pub fn get_option_value(&self, name: &str) -> Option<&str> {
        let options = self.options.iter().rev();
        let mut named = options.filter(|option| option.has_name(name));
        named.find_map(ParsedOption::get_text)
    }

    /// Returns whether the call has an option with `role`.
    pub fn has_role(&self, role: OptionRole) -> bool {
        self.options.iter().any(|option| option.role == Some(role))
    }

    /// Iterates over the values of the options with `role`, in order.
    pub fn get_role_values(&self, role: OptionRole) -> impl Iterator<Item = &ArgumentValue> {
        let options = self.options.iter();
        let with_role = options.filter(move |option| option.role == Some(role));
        with_role.filter_map(|option| option.value.as_ref())
    }

    /// Iterates over the directories that the program changes to, each relative to the previous.
    pub fn get_directories(&self) -> impl Iterator<Item = &ArgumentValue> {
        self.get_role_values(OptionRole::Directory)
    }

    /// Iterates over the messages, titles, bodies and search texts that nothing executes.
    pub fn get_message_values(&self) -> impl Iterator<Item = &ArgumentValue> {
        self.get_role_values(OptionRole::Message)
    }

    /// Returns whether standard input is such a message, as in `git commit -F -`.
    pub fn reads_message_from_input(&self) -> bool {
        let mut files = self.get_role_values(OptionRole::MessageFile);
        files.any(|file| matches!(file.text.as_str(), "-" | "/dev/stdin"))
    }

    /// Iterates over the indexes of the words that hold the value of an unknown `-m`, `--message`,
    /// `--title`, `--body` or `--description`. Such a value is prose.
    pub fn get_prose_word_indexes(&self) -> impl Iterator<Item = usize> {
        let options = self.options.iter().chain(&self.forwarded_options);
        options
            .filter(|option| !option.is_known() && PROSE_OPTIONS.contains(&option.typed_name))
            .map(|option| option.word_index + usize::from(option.value.is_none()))
    }

    /// Iterates over the `NAME=value` operands that a wrapper such as `env` sets for its command.
    pub fn get_assignments(&self) -> impl Iterator<Item = &ArgumentValue> {
        let is_wrapper = matches!(self.active_spec.execution, Execution::Wrapper(_));
        let operands = self.operands.iter();
        operands.filter(move |operand| is_wrapper && is_assignment(&operand.text))
    }

    /// Returns whether `word_index` is after the `--` that ends the options.
    pub fn is_after_separator(&self, word_index: usize) -> bool {
        self.separator_index.is_some_and(|index| index < word_index)
    }

    /// Returns whether the program only reports what it would do.
    pub fn is_dry_run(&self) -> bool {
        self.has_role(OptionRole::DryRun)
    }

    /// Returns whether the call executes text. An awk program does only if it has `system` or `|`.
    pub fn is_runner(&self) -> bool {
        if self.active_spec.execution != Execution::ProgramOperand(InlineLanguage::Awk) {
            return self.has_trait(Traits::RUNNER | Traits::CURRENT_SHELL);
        }
        let options = self.get_role_values(OptionRole::Program);
        let mut texts = self.operands.iter().chain(options);
        texts.any(|value| value.text.contains("system") || value.text.contains('|'))
    }

    /// Returns whether all that the call executes is a script file, which gets its arguments.
    pub fn runs_only_script_file(&self) -> bool {
        matches!(self.nested_commands.as_slice(),
            [nested] if matches!(nested.target, NestedTarget::ScriptFile { .. }))
    }

    /// Returns whether the call runs a script of the workspace packages that it selects.
    pub fn selects_workspace(&self) -> bool {
        self.nested_commands
            .iter()
            .any(|nested| match &nested.target {
                NestedTarget::Task { workspaces, .. } => !workspaces.is_empty(),
                _ => false,
            })
    }

    /// Returns whether the program is a POSIX shell or a similar one.
    pub fn is_shell(&self) -> bool {
        self.active_spec.execution == Execution::Shell
    }

    /// Returns whether the program is a wrapper that `^` looks through, such as `sudo` or `env`.
    pub fn is_direct_wrapper(&self) -> bool {
        matches!(self.active_spec.execution,
            Execution::Wrapper(wrapper) if wrapper.kind == InvocationKind::Direct)
    }

    /// Returns what the call does to the files among its operands.
    pub fn get_file_operands(&self) -> FileOperands {
        self.active_spec.file_operands
    }
}
