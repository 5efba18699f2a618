//! The argument parser: splits words into subcommands, options and operands by a specification.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::ops::Range;

use super::call::{ArgumentValue, ParsedOption, ProgramCall, Subcommand};
use super::name::{is_assignment, normalize_program_name};
use super::options::{Arity, OptionRole, OptionSpec};
use super::spec::{Execution, ProgramSpec, TaskRunner, Traits, UNTIL_SEPARATOR};
use super::table::{UNKNOWN_PROGRAM, UNKNOWN_SUBCOMMAND, find_program_spec};
use crate::shell::unknown_value::UNKNOWN_VALUE;

/// A call without its nested commands, and the positions from which they are derived.
pub(super) struct ParsedArguments {
    pub call: ProgramCall,
    /// The first word of the command, script or file that receives the remaining words.
    pub command_start: Option<usize>,
    /// The commands of the options with [`OptionRole::Exec`].
    pub exec_ranges: Vec<Range<usize>>,
    /// The script of an alias that starts with `!`.
    pub alias_script: Option<ArgumentValue>,
    /// The package that a subcommand such as `yarn workspace` selected.
    pub workspace: Option<String>,
    /// An operand that decides what is executed may be the value of an unknown option.
    pub has_ambiguous_operand: bool,
    /// How many such operands were parsed as values.
    pub assumed_value_count: usize,
}

/// Parses `words`. The first `max_assumed_values` ambiguous operands are taken as option values.
pub(super) fn parse_arguments(words: &[&str], max_assumed_values: usize) -> ParsedArguments {
    let program = normalize_program_name(words.first().copied().unwrap_or_default());
    let spec = find_program_spec(&program).or_else(|| infer_shell_spec(&program, words));
    let root_spec = spec.unwrap_or(&UNKNOWN_PROGRAM);
    let to_token = |(word_index, text)| Token {
        text,
        word_index,
        offset: 0,
    };
    let mut parser = Parser {
        words,
        tokens: words
            .iter()
            .copied()
            .enumerate()
            .skip(1)
            .map(to_token)
            .collect(),
        root_spec,
        parent_specs: Vec::new(),
        max_assumed_values,
        direct_operand_count: 0,
        is_forwarding: false,
        has_expanded_alias: false,
        parsed: ParsedArguments {
            call: ProgramCall::new(program, spec, root_spec),
            command_start: None,
            exec_ranges: Vec::new(),
            alias_script: None,
            workspace: None,
            has_ambiguous_operand: false,
            assumed_value_count: 0,
        },
    };
    while let Some(token) = parser.tokens.pop_front() {
        parser.parse_token(token);
    }
    parser.parsed
}

/// Returns whether `word` is a bundle of a shell's options that ends in `c`, such as `-lc`.
pub(super) fn is_inline_script_option(word: &str) -> bool {
    word.starts_with('-') && !word.starts_with("--") && word.ends_with('c')
}

/// An unknown value before `-c` is taken to be a shell, as in `$SHELL -c SCRIPT`.
fn infer_shell_spec(program: &str, words: &[&str]) -> Option<&'static ProgramSpec> {
    if program.chars().eq([UNKNOWN_VALUE]) && is_inline_script_option(words.get(1)?) {
        return find_program_spec("sh");
    }
    None
}

/// A word, or a part of one.
#[derive(Clone, Copy)]
struct Token<'a> {
    text: &'a str,
    word_index: usize,
    offset: usize,
}

impl Token<'_> {
    fn slice(self, range: Range<usize>) -> Self {
        Self {
            offset: self.offset + range.start,
            text: &self.text[range],
            ..self
        }
    }

    fn skip_bytes(self, count: usize) -> Self {
        self.slice(count..self.text.len())
    }

    fn to_value(self) -> ArgumentValue {
        ArgumentValue {
            text: self.text.to_owned(),
            word_index: self.word_index,
            offset: self.offset,
        }
    }
}

struct Parser<'a> {
    words: &'a [&'a str],
    tokens: VecDeque<Token<'a>>,
    root_spec: &'static ProgramSpec,
    /// The specifications that enclose the active one and have global options.
    parent_specs: Vec<&'static ProgramSpec>,
    max_assumed_values: usize,
    /// The number of operands since the last subcommand.
    direct_operand_count: usize,
    /// The current word belongs to a nested command, so no specification applies to it.
    is_forwarding: bool,
    has_expanded_alias: bool,
    parsed: ParsedArguments,
}

impl<'a> Parser<'a> {
    fn parse_token(&mut self, token: Token<'a>) {
        let call = &mut self.parsed.call;
        let spec = call.active_spec;
        if call.separator_index.is_some() {
            return self.add_operand(token);
        }
        if token.text == "--" {
            call.separator_index = Some(token.word_index);
            return;
        }
        let is_single_dash = call.has_trait(Traits::SINGLE_DASH);
        let starts_name = |text: &str| text.starts_with(char::is_alphanumeric);
        if let Some(name) = token.text.strip_prefix("--")
            && starts_name(name)
        {
            self.parse_long_option(token, 2);
        } else if let Some(name) = token.text.strip_prefix('-')
            && (starts_name(name) || name.len() == 1 && !name.starts_with(UNKNOWN_VALUE))
        {
            if is_single_dash || name.bytes().all(|byte| byte.is_ascii_digit()) {
                self.parse_long_option(token, 1);
            } else {
                self.parse_bundle(token.skip_bytes(1), true);
            }
        } else if self.is_forwarding {
            self.add_operand(token);
        } else if spec.execution == Execution::Shell && token.text.starts_with('+') {
            // `+x` turns an option off, so only the name after `+o` has to be skipped.
            if token.text.ends_with(['o', 'O']) {
                self.tokens.pop_front();
            }
        } else if spec.has_trait(Traits::SLASH_OPTIONS)
            && let Some(name) = token.text.strip_prefix('/')
            && spec.find_option(name, false).is_some()
        {
            self.parse_long_option(token, 1);
        } else if spec.has_trait(Traits::LEADING_BUNDLE) && token.word_index == 1 {
            self.parse_bundle(token, false);
        } else {
            self.add_operand(token);
        }
    }

    fn find_option(&self, name: &str, is_long: bool) -> Option<OptionSpec> {
        if self.is_forwarding {
            return None;
        }
        let parents = self.parent_specs.iter().rev().copied();
        let mut specs = std::iter::once(self.parsed.call.active_spec).chain(parents);
        specs.find_map(|spec| spec.find_option(name, is_long))
    }

    fn parse_long_option(&mut self, token: Token<'a>, dash_count: usize) {
        let mut name = token.skip_bytes(dash_count);
        let mut attached = None;
        if let Some(index) = name.text.find('=') {
            attached = Some(name.skip_bytes(index + 1));
            name = name.slice(0..index);
        }
        if name.text.contains(char::is_whitespace) {
            return self.add_operand(token);
        }
        let spec = self.find_option(name.text, true);
        self.add_option(name, spec, attached, true);
    }

    /// Parses the `letters` of a bundle. If `allows_attached`, the first option that takes a value
    /// consumes the rest of the word.
    fn parse_bundle(&mut self, letters: Token<'a>, allows_attached: bool) {
        let mut seen_flags = [false; 128];
        for (index, letter) in letters.text.char_indices() {
            if index > 0 && !letter.is_ascii_alphanumeric() {
                return;
            }
            if let Some(is_seen) = seen_flags.get_mut(letter as usize)
                && std::mem::replace(is_seen, true)
            {
                continue;
            }
            let name = letters.slice(index..index + letter.len_utf8());
            let rest = letters.skip_bytes(index + letter.len_utf8());
            let spec = self.find_option(name.text, false);
            let takes_value = spec.is_some_and(|spec| spec.arity != Arity::Flag);
            if rest.text.starts_with('=') {
                return self.add_option(name, spec, Some(rest.skip_bytes(1)), true);
            }
            if takes_value && allows_attached && !rest.text.is_empty() {
                return self.add_option(name, spec, Some(rest), true);
            }
            self.add_option(name, spec, None, rest.text.is_empty());
        }
    }

    fn add_option(
        &mut self,
        name: Token<'a>,
        spec: Option<OptionSpec>,
        attached: Option<Token<'a>>,
        ends_word: bool,
    ) {
        let role = spec.and_then(|spec| spec.role);
        let mut value = attached;
        match spec.map(|spec| spec.arity) {
            Some(Arity::One) if value.is_none() => value = self.tokens.pop_front(),
            Some(Arity::Two) => {
                self.tokens.pop_front();
                value = self.tokens.pop_front();
            }
            None if value.is_none() && ends_word => value = self.take_assumed_value(),
            _ => {}
        }
        let option = ParsedOption {
            typed_name: name.text.to_owned(),
            spellings: spec.map_or("", |spec| spec.spellings),
            role,
            value: value.map(Token::to_value),
            word_index: name.word_index,
        };
        if self.is_forwarding {
            return self.parsed.call.forwarded_options.push(option);
        }
        self.parsed.call.options.push(option);
        match (role, value) {
            (Some(OptionRole::CommandStart | OptionRole::ScriptStart), Some(value)) => {
                self.start_command(value.word_index);
            }
            (Some(OptionRole::Exec), _) => self.parse_exec_command(name.word_index + 1),
            _ => {}
        }
    }

    /// Consumes the word after an unknown option, if it is ambiguous and assumed to be a value.
    fn take_assumed_value(&mut self) -> Option<Token<'a>> {
        let spec = self.parsed.call.active_spec;
        let is_wrapper = matches!(
            spec.execution,
            Execution::Wrapper(_) | Execution::TaskOrCommand | Execution::Parallel
        );
        let expects_subcommand = self.direct_operand_count == 0
            && !spec.subcommands.is_empty()
            && !spec.has_trait(Traits::PINNED_SUBCOMMAND);
        if self.is_forwarding
            || !(is_wrapper || expects_subcommand)
            || self.tokens.front()?.text.starts_with('-')
        {
            return None;
        }
        self.parsed.has_ambiguous_operand = true;
        if self.parsed.assumed_value_count == self.max_assumed_values {
            return None;
        }
        self.parsed.assumed_value_count += 1;
        self.tokens.pop_front()
    }

    fn parse_exec_command(&mut self, start: usize) {
        let mut end = start;
        self.is_forwarding = true;
        while let Some(token) = self.tokens.pop_front()
            && !matches!(token.text, ";" | "+")
        {
            end = token.word_index + 1;
            self.parse_token(token);
        }
        self.is_forwarding = false;
        self.parsed.call.separator_index = None;
        if start < end {
            self.parsed.exec_ranges.push(start..end);
        }
    }

    fn start_command(&mut self, word_index: usize) {
        self.parsed.command_start = Some(word_index);
        self.is_forwarding = true;
    }

    fn add_operand(&mut self, token: Token<'a>) {
        if self.parsed.call.active_spec.execution == Execution::AllWorkspaces {
            self.select_workspace("*");
        }
        if !self.is_forwarding && self.direct_operand_count == 0 && self.parse_subcommand(token) {
            return;
        }
        if !self.is_forwarding && self.is_command_start(token) {
            self.start_command(token.word_index);
        }
        let call = &mut self.parsed.call;
        if self.is_forwarding {
            return call.forwarded_operands.push(token.to_value());
        }
        call.operands.push(token.to_value());
        self.direct_operand_count += 1;
        if call.active_spec.execution == Execution::Workspace {
            self.select_workspace(token.text);
        } else if call.has_role(OptionRole::Entrypoint) {
            // The operand is the image, and the entrypoint's arguments may start with an option.
            self.start_command(token.word_index + 1);
        }
    }

    /// Records `selector`, and parses the remaining words as arguments of the program itself.
    fn select_workspace(&mut self, selector: &str) {
        self.parsed.workspace = Some(selector.to_owned());
        self.parsed.call.active_spec = self.root_spec;
        self.parent_specs.clear();
        self.direct_operand_count = 0;
    }

    fn is_command_start(&self, operand: Token) -> bool {
        let call = &self.parsed.call;
        match call.active_spec.execution {
            Execution::Wrapper(wrapper) => {
                let is_setting = operand.text == "-" && !call.has_trait(Traits::PYTHON_INPUT)
                    || is_assignment(operand.text);
                let has_skipped_operands = match wrapper.skipped_operand_count {
                    UNTIL_SEPARATOR => call.separator_index.is_some(),
                    count => self.direct_operand_count >= count,
                };
                has_skipped_operands && (wrapper.joins_arguments || !is_setting)
            }
            Execution::Task(TaskRunner::Just) => !is_assignment(operand.text),
            Execution::Shell => operand.text != "-",
            Execution::SourceFile
            | Execution::Interpreter(_)
            | Execution::TaskOrCommand
            | Execution::Parallel => true,
            _ => false,
        }
    }

    /// Returns whether `token` was consumed as a subcommand or an alias.
    fn parse_subcommand(&mut self, token: Token<'a>) -> bool {
        let parent = self.parsed.call.active_spec;
        if parent.subcommands.is_empty() {
            return false;
        }
        let mut subcommands = parent.subcommands.iter();
        let known = subcommands.find(|spec| spec.names.contains(token.text));
        if known.is_none() {
            if parent.execution != Execution::None || parent.has_trait(Traits::OPTIONAL_SUBCOMMAND)
            {
                return false;
            }
            if self.expand_alias(token) {
                return true;
            }
        }
        if parent.has_trait(Traits::GLOBAL_OPTIONS) {
            self.parent_specs.push(parent);
        }
        let call = &mut self.parsed.call;
        call.active_spec = known.unwrap_or(&UNKNOWN_SUBCOMMAND);
        call.traits |= call.active_spec.traits;
        call.subcommands.push(Subcommand {
            name: match known {
                Some(spec) => Cow::Borrowed(spec.names.get_first()),
                None => Cow::Owned(token.text.to_owned()),
            },
            word: token.to_value(),
            preceding_option_count: call.options.len(),
        });
        true
    }

    /// Replaces `name` by the words of the alias that an earlier option defines, and returns
    /// whether it did. An alias is expanded once: it cannot refer to another.
    fn expand_alias(&mut self, name: Token<'a>) -> bool {
        if self.has_expanded_alias {
            return false;
        }
        let get_body = |value: &ArgumentValue| {
            let (key, _) = value.text.split_once('=')?;
            let is_named = key.strip_prefix("alias.")?.eq_ignore_ascii_case(name.text);
            let offset = value.offset + key.len() + 1;
            let body = Token {
                text: &self.words[value.word_index][offset..value.offset + value.text.len()],
                word_index: value.word_index,
                offset,
            };
            is_named.then_some(body)
        };
        let definitions = self.parsed.call.get_role_values(OptionRole::Config);
        let Some(body) = definitions.filter_map(get_body).last() else {
            return false;
        };
        if body.text.starts_with('!') {
            self.parsed.alias_script = Some(body.skip_bytes(1).to_value());
            return false;
        }
        let mut end = body.text.len();
        for word in body.text.rsplit(' ') {
            let start = end - word.len();
            if !word.is_empty() {
                self.tokens.push_front(body.slice(start..end));
            }
            end = start.saturating_sub(1);
        }
        self.has_expanded_alias = true;
        true
    }
}
