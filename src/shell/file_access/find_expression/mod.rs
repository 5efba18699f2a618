//! The expression of a `find` command, and its evaluation for one directory entry.

mod cmdlet;
mod fd;
mod regex;

use std::borrow::Cow;
use std::iter::Peekable;

use glob::{MatchOptions, Pattern};

use self::regex::convert_regex_to_wildcard;
use super::walker::compile_pattern;
use crate::base::{EvaluationError, MAX_NESTING_DEPTH};
use crate::shell::programs::{ArgumentValue, OptionRole, ParsedOption, ProgramCall, Traits};
use crate::system::FileType;

/// The options that neither select files nor act on them.
const NEUTRAL_OPTIONS: [&str; 15] = [
    "H",
    "L",
    "P",
    "E",
    "d",
    "x",
    "depth",
    "xdev",
    "mount",
    "follow",
    "noleaf",
    "daystart",
    "regextype",
    "true",
    "quit",
];
/// The actions that pass the current file on, besides `-delete` and those that run a command.
const PRINT_ACTIONS: [&str; 3] = ["print", "print0", "printf"];

/// The pattern of `-name` or `-path`.
pub(super) struct NameTest<'a> {
    pub text: Cow<'a, str>,
    /// Whether it is matched against the whole path.
    pub is_path: bool,
    /// `None` if `text` is a literal.
    pattern: Option<Pattern>,
    ignores_case: bool,
}

impl<'a> NameTest<'a> {
    fn new(text: impl Into<Cow<'a, str>>, is_path: bool, ignores_case: bool) -> Self {
        let text = text.into();
        Self {
            pattern: compile_pattern(&text),
            text,
            is_path,
            ignores_case,
        }
    }

    pub fn is_literal(&self) -> bool {
        self.pattern.is_none()
    }

    fn is_match(&self, entry: &Entry) -> bool {
        let text = if self.is_path { entry.path } else { entry.name };
        let options = MatchOptions {
            case_sensitive: !self.ignores_case,
            ..MatchOptions::new()
        };
        match &self.pattern {
            Some(pattern) => pattern.matches_with(text, options),
            None if self.ignores_case => self.text.eq_ignore_ascii_case(text),
            None => self.text == text,
        }
    }
}

enum Node<'a> {
    And(Vec<Self>),
    Or(Vec<Self>),
    Not(Box<Self>),
    Name(NameTest<'a>),
    Type(FileType),
    /// A test that the analysis does not evaluate, such as `-mtime`.
    UnknownTest,
    True,
    Prune,
    Action,
}

/// One file that `find` visits.
pub(super) struct Entry<'a> {
    pub name: &'a str,
    /// The path as `find` prints it.
    path: &'a str,
    file_type: FileType,
}

impl<'a> Entry<'a> {
    pub fn new(word: &'a str, file_type: FileType) -> Self {
        let path = word.trim_end_matches('/');
        let name = path.rsplit('/').next().unwrap_or(path);
        Self {
            name,
            path,
            file_type,
        }
    }
}

/// What the expression does with one entry.
#[derive(Default)]
pub(super) struct Outcome {
    /// An action may be applied to it.
    pub is_selected: bool,
    /// It is certainly not entered.
    pub is_pruned: bool,
    /// The number of nodes that were evaluated.
    pub step_count: usize,
}

/// A parsed `find` command.
pub(super) struct FindExpression<'a> {
    pub start_points: Vec<&'a ArgumentValue>,
    pub min_depth: usize,
    pub max_depth: usize,
    pub has_name_test: bool,
    /// It selects by a property other than the name, the depth, and being a file or a directory.
    pub has_unknown_test: bool,
    has_action: bool,
    root: Node<'a>,
}

#[derive(Clone, Copy)]
enum Token<'a> {
    Option(&'a ParsedOption),
    Operand(&'a ArgumentValue),
}

impl Token<'_> {
    fn get_word_index(&self) -> usize {
        match self {
            Self::Option(option) => option.word_index,
            Self::Operand(operand) => operand.word_index,
        }
    }

    fn is_operator(&self, symbol: &str, option_name: &str) -> bool {
        match self {
            Self::Option(option) => option.get_name() == option_name,
            Self::Operand(operand) => operand.text == symbol,
        }
    }
}

type Tokens<'a> = Peekable<std::vec::IntoIter<Token<'a>>>;

impl<'a> FindExpression<'a> {
    /// Builds the expression from the options and operands of `call`.
    pub fn new(call: &'a ProgramCall) -> Result<Self, EvaluationError> {
        if call.has_trait(Traits::POWERSHELL) {
            return Ok(Self::from_cmdlet(call));
        }
        if !call.has_trait(Traits::SINGLE_DASH) {
            return Ok(Self::from_fd(call));
        }
        let options = call.options.iter().map(Token::Option);
        let mut tokens: Vec<_> = options
            .chain(call.operands.iter().map(Token::Operand))
            .collect();
        tokens.sort_by_key(Token::get_word_index);
        let mut tokens = tokens.into_iter().peekable();
        let mut expression = Self::from_root(Node::True);
        let is_leading = |token: &Token| match token {
            Token::Option(option) => NEUTRAL_OPTIONS.contains(&option.get_name()),
            Token::Operand(operand) => !matches!(operand.text.as_str(), "(" | "!"),
        };
        while let Some(token) = tokens.next_if(is_leading) {
            if let Token::Operand(operand) = token {
                expression.start_points.push(operand);
            }
        }
        expression.root = expression.parse_group(&mut tokens, 0)?;
        Ok(expression)
    }

    /// Returns the expression `-path PATTERN`.
    pub fn from_path_pattern(pattern: &'a str) -> Self {
        Self {
            has_name_test: true,
            ..Self::from_root(Node::Name(NameTest::new(pattern, true, false)))
        }
    }

    fn from_root(root: Node<'a>) -> Self {
        Self {
            start_points: Vec::new(),
            min_depth: 0,
            max_depth: usize::MAX,
            has_name_test: false,
            has_unknown_test: false,
            has_action: false,
            root,
        }
    }

    /// Parses alternatives up to the `)` that closes the group, or to the end.
    fn parse_group(
        &mut self,
        tokens: &mut Tokens<'a>,
        depth: usize,
    ) -> Result<Node<'a>, EvaluationError> {
        if depth > MAX_NESTING_DEPTH {
            return Err(EvaluationError::LimitExceeded {
                subject: "the nesting of the `find` expression",
                limit: MAX_NESTING_DEPTH,
                unit: "levels",
            });
        }
        let mut alternatives = Vec::new();
        let mut terms = Vec::new();
        let mut is_negated = false;
        while let Some(token) = tokens.next() {
            let term = match token {
                _ if token.is_operator("!", "not") => {
                    is_negated = !is_negated;
                    continue;
                }
                _ if token.is_operator(",", "or") => {
                    alternatives.push(Node::And(std::mem::take(&mut terms)));
                    continue;
                }
                Token::Operand(operand) if operand.text == ")" && depth > 0 => break,
                Token::Operand(operand) if operand.text == "(" => {
                    self.parse_group(tokens, depth + 1)?
                }
                Token::Option(option) if option.get_name() != "and" => self.parse_primary(option),
                _ => continue,
            };
            terms.push(if is_negated {
                Node::Not(Box::new(term))
            } else {
                term
            });
            is_negated = false;
        }
        alternatives.push(Node::And(terms));
        Ok(Node::Or(alternatives))
    }

    fn parse_primary(&mut self, option: &'a ParsedOption) -> Node<'a> {
        let name = option.get_name();
        let text = option.get_text().unwrap_or_default();
        match (name, text) {
            ("name" | "iname" | "path" | "ipath", _) => {
                self.has_name_test = true;
                Node::Name(NameTest::new(
                    text,
                    name.ends_with("path"),
                    name.starts_with('i'),
                ))
            }
            ("regex" | "iregex", _)
                if let Some(wildcard) = convert_regex_to_wildcard(text, true) =>
            {
                self.has_name_test = true;
                Node::Name(NameTest::new(wildcard, true, name.starts_with('i')))
            }
            ("type", "f") => Node::Type(FileType::File),
            ("type", "d") => Node::Type(FileType::Directory),
            ("mindepth", _) => {
                self.min_depth = text.parse().unwrap_or(0);
                Node::True
            }
            ("maxdepth", _) => {
                self.max_depth = text.parse().unwrap_or(usize::MAX);
                Node::True
            }
            ("prune", _) => Node::Prune,
            _ if NEUTRAL_OPTIONS.contains(&name) || option.role == Some(OptionRole::Output) => {
                Node::True
            }
            _ if PRINT_ACTIONS.contains(&name)
                || matches!(
                    option.role,
                    Some(OptionRole::Exec | OptionRole::DeleteSources)
                ) =>
            {
                self.has_action = true;
                Node::Action
            }
            _ => {
                self.has_unknown_test = true;
                Node::UnknownTest
            }
        }
    }

    /// Returns the name tests that select files, as opposed to those that exclude or prune them.
    pub fn get_name_filters(&self) -> Vec<&NameTest<'a>> {
        let mut filters = Vec::new();
        collect_name_filters(&self.root, false, &mut filters);
        filters
    }

    /// Evaluates the expression for `entry`. A test with an unknown result may have either.
    pub fn evaluate(&self, entry: &Entry) -> Outcome {
        let mut outcome = Outcome::default();
        let result = evaluate_node(&self.root, entry, true, &mut outcome);
        outcome.is_selected |= !self.has_action && result != Some(false);
        outcome
    }
}

fn collect_name_filters<'n, 'a>(
    node: &'n Node<'a>,
    is_negated: bool,
    filters: &mut Vec<&'n NameTest<'a>>,
) {
    match node {
        Node::Name(test) if !is_negated => filters.push(test),
        Node::Not(inner) => collect_name_filters(inner, !is_negated, filters),
        Node::And(children) | Node::Or(children) => {
            let only_prunes = |child: &&Node| matches!(child, Node::And(terms) if matches!(terms.last(), Some(Node::Prune)));
            for child in children
                .iter()
                .filter(|child| children.len() == 1 || !only_prunes(child))
            {
                collect_name_filters(child, is_negated, filters);
            }
        }
        _ => {}
    }
}

/// Returns the value of `node`, or `None` if it is unknown. `is_reached` says whether `find`
/// certainly evaluates it.
fn evaluate_node(
    node: &Node,
    entry: &Entry,
    is_reached: bool,
    outcome: &mut Outcome,
) -> Option<bool> {
    outcome.step_count += 1;
    match node {
        Node::And(children) | Node::Or(children) => {
            let deciding_value = matches!(node, Node::Or(_));
            let mut result = Some(!deciding_value);
            for child in children {
                match evaluate_node(child, entry, is_reached && result.is_some(), outcome) {
                    Some(value) if value == deciding_value => return Some(value),
                    Some(_) => {}
                    None => result = None,
                }
            }
            result
        }
        Node::Not(inner) => Some(!evaluate_node(inner, entry, is_reached, outcome)?),
        Node::Name(test) => Some(test.is_match(entry)),
        Node::Type(file_type) => Some(*file_type == entry.file_type),
        Node::UnknownTest => None,
        Node::True => Some(true),
        Node::Prune => {
            outcome.is_pruned |= is_reached;
            Some(true)
        }
        Node::Action => {
            outcome.is_selected = true;
            Some(true)
        }
    }
}
