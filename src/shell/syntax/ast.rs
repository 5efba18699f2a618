//! The syntax tree of one script. Every dialect is parsed into it, and it never changes afterwards.

use std::ops::{Index, Range};

use super::source_map::MappedString;

/// A range of bytes in [`Script::source`].
pub type Span = Range<usize>;

/// The pipelines of a list, in the order in which they are written.
pub type CommandList = Vec<Pipeline>;

/// A parsed command line, or a text that it passes to a shell.
#[derive(Debug, Default)]
pub struct Script {
    /// The text that all spans refer to.
    pub source: MappedString,
    /// The top-level list.
    pub body: CommandList,
    /// All commands, each before those that it contains.
    pub commands: Vec<Command>,
    /// The comments, with their `#`.
    pub comments: Vec<Span>,
    /// The offset of each backslash that the shell removes together with the following newline.
    pub continuations: Vec<usize>,
    /// Whether the parser recovered from an error, so that quotes may be paired wrongly.
    pub has_syntax_error: bool,
    /// Whether the rest of the text was skipped at the nesting limit.
    pub is_too_deep: bool,
}

/// An index into [`Script::commands`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CommandId(pub usize);

/// Commands that are connected by `|`.
#[derive(Debug, Default)]
pub struct Pipeline {
    /// The list operator that precedes this pipeline.
    pub operator: ListOperator,
    /// Whether `!` precedes it.
    pub is_negated: bool,
    /// Whether `&` follows it, which applies to the whole `&&`/`||` list that it ends.
    pub is_background: bool,
    /// The commands. There is at least one.
    pub stages: Vec<CommandId>,
}

/// The condition under which a pipeline runs after the previous one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ListOperator {
    /// Always: the start of a list, `;`, `&` or a newline.
    #[default]
    Sequence,
    /// `&&`.
    And,
    /// `||`.
    Or,
}

/// A simple or compound command.
#[derive(Debug, Default)]
pub struct Command {
    /// From the first word to the last word or redirection, without the bodies of heredocs.
    pub span: Span,
    /// The command's structure.
    pub kind: CommandKind,
    /// The redirections, in the order in which they are written.
    pub redirects: Vec<Redirect>,
}

/// The structure of a command.
#[derive(Debug)]
pub enum CommandKind {
    /// `NAME=VALUE… PROGRAM ARGUMENT…`. Either list may be empty.
    Simple {
        /// The assignments before the program.
        assignments: Vec<Assignment>,
        /// The program and its arguments.
        words: Vec<Word>,
    },
    /// `{ LIST; }`.
    Group(CommandList),
    /// `( LIST )`.
    Subshell(CommandList),
    /// `if`, with one clause for each `if`, `elif` and `else`. The condition of `else` is empty.
    If(Vec<Clause>),
    /// `while` or `until`.
    While(Clause),
    /// `for` or `select`.
    For {
        /// The name of the loop variable. It is empty for `for ((…))`.
        variable: Span,
        /// The words after `in`, or `None` for the positional parameters.
        words: Option<Vec<Word>>,
        /// The loop's body.
        body: CommandList,
    },
    /// `case`.
    Case {
        /// The subject and all patterns.
        words: Vec<Word>,
        /// The list of each pattern.
        arms: Vec<CommandList>,
    },
    /// The definition of a function.
    Function {
        /// The function's name.
        name: Span,
        /// The command that a call runs.
        body: CommandId,
    },
    /// `[[ … ]]` or `(( … ))`, whose words are expanded but name no program.
    Test(Vec<Word>),
}

impl Default for CommandKind {
    fn default() -> Self {
        Self::Simple {
            assignments: Vec::new(),
            words: Vec::new(),
        }
    }
}

/// A condition, and the list that it guards.
#[derive(Debug, Default)]
pub struct Clause {
    /// The list whose exit status decides.
    pub condition: CommandList,
    /// The list that may run.
    pub body: CommandList,
}

/// `NAME=VALUE`.
#[derive(Debug)]
pub struct Assignment {
    /// The variable's name, without a subscript.
    pub name: Span,
    /// Whether the value is added to the old one, by `+=` or by a subscript.
    pub is_append: bool,
    /// The text after `=`.
    pub value: Word,
}

/// A redirection.
#[derive(Debug)]
pub struct Redirect {
    /// The operator's meaning.
    pub kind: RedirectKind,
    /// The file, the descriptor, or the text of a heredoc or a here-string.
    pub word: Word,
}

/// The meaning of a redirection operator.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RedirectKind {
    /// `<` or `<>`.
    Input,
    /// `>`, `>>`, `&>` and the like.
    Output {
        /// Whether the file keeps its content.
        is_append: bool,
        /// Whether standard output is among the redirected descriptors.
        is_standard_output: bool,
    },
    /// `<<<`.
    HereString,
    /// `<<` or `<<-`.
    Heredoc {
        /// The body and the closing line.
        span: Span,
        /// Whether the operator is `<<-`.
        strips_tabs: bool,
    },
    /// `>&2`, `<&-` and the like.
    Duplicate,
}

/// A word before expansion.
#[derive(Debug, Default)]
pub struct Word {
    /// The word as it is written.
    pub span: Span,
    /// The parts, whose values are concatenated.
    pub parts: Vec<WordPart>,
}

/// A part of a word.
#[derive(Debug)]
pub enum WordPart {
    /// Plain text. Outside double quotes, its braces and wildcards are special.
    Literal(Span),
    /// Text without special characters, such as the character after a backslash.
    Escaped(Span),
    /// The content of `'…'`, or the body of a heredoc with a quoted delimiter.
    SingleQuoted(Span),
    /// The content of `$'…'`, and its value.
    Decoded(Span, Box<MappedString>),
    /// The content of `"…"`, or the body of a heredoc with an unquoted delimiter, and its parts.
    DoubleQuoted(Span, Vec<WordPart>),
    /// The `~` that represents the home directory.
    Tilde(Span),
    /// `$NAME` or `${…}`.
    Parameter(Box<Parameter>),
    /// `$(…)`.
    CommandSubstitution(Span, CommandList),
    /// `` `…` ``, and its script without the backslashes that the shell removes.
    Backticks(Span, Box<MappedString>),
    /// `<(…)`.
    InputSubstitution(Span, CommandList),
    /// `>(…)`.
    OutputSubstitution(Span, CommandList),
    /// An expression with an unknown value, such as `$((…))`, and the parts that it expands.
    Expression(Span, Vec<WordPart>),
    /// The `(…)` of an array assignment.
    Array(Vec<Word>),
}

/// A parameter expansion.
#[derive(Debug)]
pub struct Parameter {
    /// From `$` to the end.
    pub span: Span,
    /// The name of a variable, a number, or a special character such as `@`.
    pub name: Span,
    /// The text between `[` and `]`.
    pub subscript: Option<Span>,
    /// The operator after the name.
    pub operator: ParameterOperator,
    /// The parts after the operator.
    pub operand: Vec<WordPart>,
}

/// The operator of a parameter expansion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterOperator {
    /// There is none.
    Identity,
    /// `:-` or `-`.
    UseDefault,
    /// `:=` or `=`.
    AssignDefault,
    /// `:?` or `?`.
    RequireValue,
    /// `:+` or `+`.
    UseAlternative,
    /// `#`.
    RemoveShortestPrefix,
    /// `##`.
    RemoveLongestPrefix,
    /// `%`.
    RemoveShortestSuffix,
    /// `%%`.
    RemoveLongestSuffix,
    /// `/`.
    ReplaceFirst,
    /// `//`.
    ReplaceAll,
    /// Any other. The result is unknown.
    Other,
}

impl Script {
    /// Returns the text of `span`.
    pub fn get_text(&self, span: &Span) -> &str {
        &self.source.as_str()[span.clone()]
    }
}

impl Index<CommandId> for Script {
    type Output = Command;

    fn index(&self, id: CommandId) -> &Command {
        &self.commands[id.0]
    }
}

impl Command {
    /// Returns the program and the arguments of a simple command, and nothing for a compound one.
    pub fn get_simple_words(&self) -> &[Word] {
        match &self.kind {
            CommandKind::Simple { words, .. } => words,
            _ => &[],
        }
    }

    /// Iterates over the words that are neither a program, an argument nor a redirection: the
    /// values of assignments, and the words of a compound command's header.
    pub fn iter_header_words(&self) -> impl Iterator<Item = &Word> {
        let (assignments, words): (&[Assignment], &[Word]) = match &self.kind {
            CommandKind::Simple { assignments, .. } => (assignments, &[]),
            CommandKind::For {
                words: Some(words), ..
            }
            | CommandKind::Case { words, .. }
            | CommandKind::Test(words) => (&[], words),
            _ => (&[], &[]),
        };
        assignments
            .iter()
            .map(|assignment| &assignment.value)
            .chain(words)
    }

    /// Iterates over all words of this command, but not of the commands that it contains.
    pub fn iter_words(&self) -> impl Iterator<Item = &Word> {
        self.iter_header_words()
            .chain(self.get_simple_words())
            .chain(self.redirects.iter().map(|redirect| &redirect.word))
    }

    /// Iterates over the lists that a compound command consists of.
    pub fn iter_lists(&self) -> impl Iterator<Item = &CommandList> {
        let (clauses, lists): (&[Clause], &[CommandList]) = match &self.kind {
            CommandKind::Group(body)
            | CommandKind::Subshell(body)
            | CommandKind::For { body, .. } => (&[], std::slice::from_ref(body)),
            CommandKind::If(clauses) => (clauses, &[]),
            CommandKind::While(clause) => (std::slice::from_ref(clause), &[]),
            CommandKind::Case { arms, .. } => (&[], arms),
            CommandKind::Simple { .. } | CommandKind::Function { .. } | CommandKind::Test(_) => {
                (&[], &[])
            }
        };
        clauses
            .iter()
            .flat_map(|clause| [&clause.condition, &clause.body])
            .chain(lists)
    }
}

impl Word {
    /// Calls `visit` for each part, before the parts nested in it. It does not enter substitutions.
    pub fn visit_parts<'a>(&'a self, visit: &mut impl FnMut(&'a WordPart)) {
        visit_parts(&self.parts, visit);
    }

    /// Returns whether the word has quotes or a backslash.
    pub fn is_quoted(&self) -> bool {
        self.parts.iter().any(|part| {
            matches!(
                part,
                WordPart::Escaped(_)
                    | WordPart::SingleQuoted(_)
                    | WordPart::Decoded(..)
                    | WordPart::DoubleQuoted(..)
            )
        })
    }
}

fn visit_parts<'a>(parts: &'a [WordPart], visit: &mut impl FnMut(&'a WordPart)) {
    for part in parts {
        visit(part);
        match part {
            WordPart::DoubleQuoted(_, nested) | WordPart::Expression(_, nested) => {
                visit_parts(nested, visit)
            }
            WordPart::Parameter(parameter) => visit_parts(&parameter.operand, visit),
            WordPart::Array(words) => {
                for word in words {
                    visit_parts(&word.parts, visit);
                }
            }
            _ => {}
        }
    }
}

impl WordPart {
    /// Returns the commands of `$(…)`, `<(…)` or `>(…)`.
    pub fn get_substitution_body(&self) -> Option<&CommandList> {
        match self {
            Self::CommandSubstitution(_, body)
            | Self::InputSubstitution(_, body)
            | Self::OutputSubstitution(_, body) => Some(body),
            _ => None,
        }
    }

    /// If this part is a quoted string, adds the spans of its text to `spans`. A substitution cuts a
    /// double-quoted string in two, and so does a parameter expansion that contains one.
    pub fn collect_quoted_text(&self, spans: &mut Vec<Span>) {
        match self {
            Self::SingleQuoted(span) | Self::Decoded(span, _) => spans.push(span.clone()),
            Self::DoubleQuoted(span, parts) => {
                let mut start = span.start;
                for code in parts.iter().filter_map(Self::get_code_span) {
                    spans.push(start..code.start);
                    start = code.end;
                }
                spans.push(start..span.end);
            }
            _ => {}
        }
    }

    /// Returns the span of a part that is or contains a substitution, or nested quotes.
    fn get_code_span(&self) -> Option<&Span> {
        match self {
            Self::CommandSubstitution(span, _)
            | Self::Backticks(span, _)
            | Self::Expression(span, _) => Some(span),
            Self::Parameter(parameter) => {
                let is_text = |part: &Self| matches!(part, Self::Literal(_) | Self::Escaped(_));
                if parameter.operand.iter().all(is_text) {
                    None
                } else {
                    Some(&parameter.span)
                }
            }
            _ => None,
        }
    }
}
