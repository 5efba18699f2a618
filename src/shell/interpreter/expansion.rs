//! Expands words to arguments, and interprets the substitutions in them.

use super::braces::{BraceWord, Piece};
use super::fields::Fields;
use super::state::Value;
use super::{Frame, Interpreter, create_unknown_string};
use crate::base::Dialect;
use crate::shell::analysis::{
    Argument, FOUND_PATH_PLACEHOLDER, FileRedirect, InvocationId, RedirectMode, ScriptKind, Stream,
};
use crate::shell::syntax::ast::{Assignment, CommandId, CommandKind, Pipeline, Word, WordPart};
use crate::shell::syntax::{MappedString, parse_assignment_prefix};

/// The builtins whose `NAME=VALUE` arguments are expanded as assignments are.
pub(super) const DECLARATION_BUILTINS: [&str; 5] =
    ["export", "local", "declare", "typeset", "readonly"];

/// Where the parts of a word are expanded.
#[derive(Clone, Copy)]
pub(super) struct WordContext<'a> {
    /// The frame of the command.
    pub frame: &'a Frame,
    /// The command that contains the word.
    pub command: CommandId,
    /// Whether splitting and wildcards are off, as in double quotes and in assignments.
    pub is_quoted: bool,
    /// Whether the status of a substitution is that of the command, as in an assignment.
    pub keeps_status: bool,
}

impl WordContext<'_> {
    fn get_substitution_frame(self) -> Frame {
        if self.keeps_status {
            self.frame.descend()
        } else {
            self.frame.descend_hidden()
        }
    }
}

/// Returns the argument that represents each path that the invocation `find` reports.
pub(super) fn create_found_path(find: InvocationId, origin: usize) -> Argument {
    let value = MappedString::new_generated(FOUND_PATH_PLACEHOLDER, origin);
    Argument {
        found_by: Some(find),
        ..value.into()
    }
}

impl Interpreter<'_> {
    /// Expands the program and the arguments of a simple command.
    pub(super) fn expand_command_words(
        &mut self,
        frame: &Frame,
        command: CommandId,
        words: &[Word],
    ) -> Vec<Argument> {
        let program = words
            .first()
            .map_or("", |word| frame.tree.get_text(&word.span));
        self.expand_word_list(
            frame,
            command,
            words,
            DECLARATION_BUILTINS.contains(&program),
        )
    }

    /// Expands `words`, with brace expansion and word splitting.
    pub(super) fn expand_words(
        &mut self,
        frame: &Frame,
        command: CommandId,
        words: &[Word],
    ) -> Vec<Argument> {
        self.expand_word_list(frame, command, words, false)
    }

    fn expand_word_list(
        &mut self,
        frame: &Frame,
        command: CommandId,
        words: &[Word],
        is_declaration: bool,
    ) -> Vec<Argument> {
        let mut fields = Fields::with_capacity(words.len());
        for (word_index, word) in words.iter().enumerate() {
            self.charge_bytes(word.span.len());
            let first_index = fields.get_arguments().len();
            let is_assignment = is_declaration
                && parse_assignment_prefix(frame.tree.get_text(&word.span)).is_some();
            let context = WordContext {
                frame,
                command,
                is_quoted: is_assignment,
                keeps_status: false,
            };
            if is_assignment || !self.expand_braces(context, word, &mut fields) {
                self.expand_parts(context, &word.parts, &mut fields);
            }
            for argument in &mut fields.get_arguments()[first_index..] {
                self.budget.charge_words(1);
                argument.word_index = Some(word_index);
                if frame.found_by.is_some() && argument.as_str().contains(FOUND_PATH_PLACEHOLDER) {
                    argument.found_by = argument.found_by.or(frame.found_by);
                }
            }
        }
        std::mem::take(fields.get_arguments())
    }

    /// Expands a word that has brace expressions. Returns whether it did.
    fn expand_braces(&mut self, context: WordContext, word: &Word, fields: &mut Fields) -> bool {
        let frame = context.frame;
        let Some(brace_word) =
            BraceWord::parse(&frame.tree, word).filter(|_| frame.dialect == Dialect::Posix)
        else {
            return false;
        };
        let result_count = brace_word.count_results();
        if let Err(error) = self.budget.charge_brace_words(result_count) {
            self.record_error(error);
            return false;
        }
        if !self.charge_bytes(result_count.saturating_mul(word.span.len())) {
            return false;
        }
        for index in 0..result_count {
            for piece in brace_word.get_result(index) {
                match piece {
                    Piece::Part(part) => self.expand_part(context, part, fields),
                    Piece::Literal(span) => fields.append_text(&frame.tree.source, span, false),
                    Piece::Element(text, offset) => {
                        fields.append_value(
                            &MappedString::new_generated(&text, frame.get_origin(offset)).into(),
                        );
                    }
                }
            }
            fields.finish_field();
        }
        true
    }

    /// Expands `word` to one argument, as the body of a heredoc is.
    pub(super) fn expand_unsplit_word(
        &mut self,
        frame: &Frame,
        command: CommandId,
        word: &Word,
    ) -> Argument {
        let context = WordContext {
            frame,
            command,
            is_quoted: true,
            keeps_status: false,
        };
        self.charge_bytes(word.span.len());
        self.expand_unsplit_parts(context, &word.parts)
    }

    /// Expands `parts` to one argument, in which the elements of an array are joined by spaces.
    pub(super) fn expand_unsplit_parts(
        &mut self,
        context: WordContext,
        parts: &[WordPart],
    ) -> Argument {
        let mut fields = Fields::default();
        self.expand_parts(
            WordContext {
                is_quoted: true,
                ..context
            },
            parts,
            &mut fields,
        );
        join_arguments(std::mem::take(fields.get_arguments()))
    }

    /// Performs `assignment`, and returns the variable's new value.
    pub(super) fn run_assignment(
        &mut self,
        frame: &Frame,
        command: CommandId,
        assignment: &Assignment,
        is_exported: bool,
    ) -> Value {
        let context = WordContext {
            frame,
            command,
            is_quoted: true,
            keeps_status: true,
        };
        let name = frame.tree.get_text(&assignment.name);
        let previous = if assignment.is_append && self.charge_bytes(0) {
            self.get_variable(name, 0)
        } else {
            None
        };
        let mut elements = previous.map_or_else(Vec::new, |value| value.to_vec());
        if let [WordPart::Array(words)] = &assignment.value.parts[..] {
            elements.extend(self.expand_words(frame, command, words));
        } else {
            self.charge_bytes(assignment.value.span.len());
            let value = self.expand_unsplit_parts(context, &assignment.value.parts);
            match &mut elements[..] {
                [scalar] => scalar.value.append(&value.value),
                _ => elements.push(value),
            }
        }
        if let [scalar] = &mut elements[..] {
            scalar.value.limit_run_count();
        }
        let value: Value = elements.into();
        if self.charge_value(&value) {
            self.state.assign_variable(name, value.clone(), is_exported);
        }
        value
    }

    /// Accounts for a copy of `elements`. See [`Self::charge_bytes`].
    pub(super) fn charge_value(&mut self, elements: &[Argument]) -> bool {
        self.budget.charge_words(elements.len());
        self.charge_bytes(
            elements
                .iter()
                .map(|element| element.value.get_allocation_size())
                .sum(),
        )
    }

    /// Appends the values of `parts` to `fields`.
    pub(super) fn expand_parts(
        &mut self,
        context: WordContext,
        parts: &[WordPart],
        fields: &mut Fields,
    ) {
        for part in parts {
            self.expand_part(context, part, fields);
        }
    }

    fn expand_part(&mut self, context: WordContext, part: &WordPart, fields: &mut Fields) {
        let frame = context.frame;
        let source = &frame.tree.source;
        match part {
            WordPart::Literal(span) => fields.append_text(source, span.clone(), context.is_quoted),
            WordPart::Escaped(span) | WordPart::SingleQuoted(span) => {
                fields.append_text(source, span.clone(), true)
            }
            WordPart::Decoded(_, text) => fields.append_text(text, 0..text.len(), true),
            WordPart::DoubleQuoted(_, parts) => {
                // A lone parameter decides for itself, since `"$@"` may yield no argument.
                if !matches!(parts[..], [WordPart::Parameter(_)]) {
                    fields.start_field();
                }
                self.expand_parts(
                    WordContext {
                        is_quoted: true,
                        ..context
                    },
                    parts,
                    fields,
                );
            }
            WordPart::Tilde(span) if self.charge_bytes(0) => {
                let home = self.expand_tilde(frame, span);
                self.append_elements(
                    WordContext {
                        is_quoted: true,
                        ..context
                    },
                    &[home],
                    fields,
                );
            }
            WordPart::Tilde(span) => fields.append_text(source, span.clone(), true),
            WordPart::Parameter(parameter) => self.expand_parameter(context, parameter, fields),
            WordPart::CommandSubstitution(span, body) => {
                let output = self.run_substitution(&context.get_substitution_frame(), body);
                self.append_output(context, &output, span.start, fields);
            }
            WordPart::Backticks(span, script) => {
                let (script_frame, kind) = (
                    context.get_substitution_frame(),
                    ScriptKind::Backticks(span.start),
                );
                let output = self.capture_output(|interpreter| {
                    interpreter.run_in_subshell(|interpreter| {
                        interpreter.run_script(
                            &script_frame,
                            context.command,
                            (**script).clone(),
                            kind,
                        )
                    });
                });
                self.append_output(context, &output, span.start, fields);
            }
            WordPart::InputSubstitution(span, body) | WordPart::OutputSubstitution(span, body) => {
                self.run_substitution(&frame.descend_hidden(), body);
                self.append_output(context, &Stream::Unknown, span.start, fields);
            }
            WordPart::Expression(span, parts) => {
                self.expand_unsplit_parts(context, parts);
                if frame.dialect == Dialect::Posix {
                    self.assign_arithmetic_targets(frame.tree.get_text(span));
                }
                self.append_output(context, &Stream::Unknown, span.start, fields);
            }
            WordPart::Array(words) => {
                let elements = self.expand_words(frame, context.command, words);
                self.append_elements(
                    WordContext {
                        is_quoted: true,
                        ..context
                    },
                    &elements,
                    fields,
                );
            }
        }
    }

    /// Interprets `body` in a subshell, and returns its output.
    pub(super) fn run_substitution(&mut self, frame: &Frame, body: &[Pipeline]) -> Stream {
        let output = self.capture_output(|interpreter| {
            interpreter.run_in_subshell(|interpreter| interpreter.run_list(frame, body).outcome);
        });
        // `$(< FILE)` has no program, but yields the file's content.
        if let [pipeline] = body
            && let [stage] = pipeline.stages[..]
            && matches!(&frame.tree[stage].kind, CommandKind::Simple { words, .. } if words.is_empty())
            && let Some(last) = self.analysis.invocations.last()
            && last.command == frame.get_reference(stage)
            && let [
                FileRedirect {
                    target,
                    mode: RedirectMode::Read,
                    ..
                },
            ] = last.redirects.as_slice()
        {
            return self.read_file(frame, &target.clone());
        }
        output
    }

    /// Appends the `output` of the substitution at `offset`.
    fn append_output(
        &mut self,
        context: WordContext,
        output: &Stream,
        offset: usize,
        fields: &mut Fields,
    ) {
        let origin = context.frame.get_origin(offset);
        let value = match (output, output.get_text()) {
            (Stream::FoundPaths(find), _) => create_found_path(*find, origin),
            (Stream::Words(_, words), _) if !context.is_quoted || words.len() == 1 => {
                return self.append_elements(context, words, fields);
            }
            (_, Some(text)) => text
                .slice(0..text.as_str().trim_end_matches('\n').len())
                .into(),
            (_, None) => create_unknown_string(origin).into(),
        };
        self.append_elements(context, &[value], fields);
    }

    /// Appends the result of an expansion. Each element after the first starts a new argument.
    pub(super) fn append_elements(
        &mut self,
        context: WordContext,
        elements: &[Argument],
        fields: &mut Fields,
    ) {
        if !self.charge_value(elements) {
            return fields.append_value(&create_unknown_string(0).into());
        }
        for (index, element) in elements.iter().enumerate() {
            if index > 0 {
                fields.finish_field();
            }
            if context.is_quoted || context.frame.dialect == Dialect::PowerShell {
                fields.append_value(element);
            } else {
                fields.append_split_value(element, self.get_field_separators());
            }
        }
    }
}

/// Joins `arguments` with spaces. A single argument is returned unchanged.
pub(super) fn join_arguments(mut arguments: Vec<Argument>) -> Argument {
    if arguments.len() == 1 {
        return arguments.swap_remove(0);
    }
    let found_by = arguments.iter().find_map(|argument| argument.found_by);
    Argument {
        found_by,
        ..MappedString::join(arguments.iter().map(|argument| &argument.value)).into()
    }
}
