//! Expressions. One that is made of strings, `+` and `,` becomes a `Write-Output` of its values.
//! Any other has an unknown value, but the commands in it are found.

use super::names::resolve_cmdlet_name;
use super::{ARRAY_SEPARATOR, Parser, create_pipeline, is_name_byte};
use crate::shell::syntax::ast::{CommandKind, CommandList, Redirect, Span, Word, WordPart};

/// The members whose value is the text of their object.
const IDENTITY_MEMBERS: &str = "path fullname providerpath tostring trim";

/// The static methods of `System.IO`, each with the cmdlet and the parameters that it amounts to.
const FILE_METHODS: &str = "file]::readalltext Get-Content -LiteralPath, \
    file]::readalllines Get-Content -LiteralPath, \
    file]::readallbytes Get-Content -LiteralPath, \
    file]::writealltext Set-Content -LiteralPath -Value, \
    file]::writealllines Set-Content -LiteralPath -Value, \
    file]::writeallbytes Set-Content -LiteralPath, \
    file]::appendalltext Add-Content -LiteralPath -Value, \
    file]::copy Copy-Item -LiteralPath -Destination, \
    file]::move Move-Item -LiteralPath -Destination, \
    file]::delete Remove-Item -LiteralPath, \
    directory]::delete Remove-Item -LiteralPath";

fn create_unknown_word(span: Span, operands: Vec<Word>) -> Word {
    let parts = operands
        .into_iter()
        .flat_map(|operand| operand.parts)
        .collect();
    Word {
        span: span.clone(),
        parts: vec![WordPart::Expression(span, parts)],
    }
}

impl Parser<'_> {
    /// Parses an expression that is a statement.
    pub(super) fn parse_expression(&mut self, redirects: &mut Vec<Redirect>) -> CommandKind {
        let start = self.offset;
        let mut values: Vec<Word> = Vec::new();
        let mut operator = ",";
        let mut is_known = true;
        let mut is_array = self.get_rest().starts_with("@(");
        while !self.is_at_command_end() {
            if self.parse_redirect(redirects) {
                continue;
            }
            if self.consume_text("=") {
                is_known = false;
                self.skip_blank_lines();
                values.append(&mut self.parse_statement_values());
            } else if self
                .peek_byte()
                .is_some_and(|byte| b"+,-*/%!?:.<]".contains(&byte))
            {
                let symbol = self.consume_character();
                operator = self.get_text(&symbol);
                is_known &= matches!(operator, "+" | ",");
                is_array |= operator == ",";
                self.consume_while(|byte| operator == "-" && byte.is_ascii_alphabetic());
                self.skip_blank_lines();
            } else {
                let mut operand = self.parse_operand();
                match (values.last_mut(), operand.as_mut_slice()) {
                    (Some(left), [right]) if operator == "+" && !is_array => {
                        left.span.end = right.span.end;
                        left.parts.append(&mut right.parts);
                    }
                    _ => values.append(&mut operand),
                }
                is_known &= !std::mem::take(&mut operator).is_empty();
            }
        }
        if !is_known {
            values = vec![create_unknown_word(start..self.offset, values)];
        }
        values.insert(0, self.create_generated_word("Write-Output", start));
        CommandKind::Simple {
            assignments: Vec::new(),
            words: values,
        }
    }

    /// Consumes `[TYPE]`, and returns it.
    pub(super) fn consume_type_name(&mut self) -> Span {
        let start = self.offset;
        if self.peek_byte() == Some(b'[') {
            self.consume_while(|byte| is_name_byte(byte) || b"[].".contains(&byte));
        }
        start..self.offset
    }

    /// Parses at least one character: a value with its member accesses, calls and indexes. Returns
    /// a word for each element.
    pub(super) fn parse_operand(&mut self) -> Vec<Word> {
        let start = self.offset;
        let type_name = self.consume_type_name();
        let mut values = if self.get_rest().starts_with("::") {
            self.parse_static_member(type_name)
        } else if type_name.is_empty() || self.get_rest().starts_with(['$', '(', '@', '\'', '"']) {
            self.parse_primary()
        } else {
            vec![create_unknown_word(type_name, Vec::new())]
        };
        let mut is_known = true;
        loop {
            match self.get_rest().as_bytes() {
                [b'.', first, ..] if is_name_byte(*first) => {
                    self.offset += 1;
                    let member = self.consume_while(is_name_byte);
                    let member = self.get_text(&member);
                    is_known &= IDENTITY_MEMBERS
                        .split(' ')
                        .any(|name| name.eq_ignore_ascii_case(member));
                    if !self.consume_text("()") && matches!(self.peek_byte(), Some(b'(' | b'{')) {
                        is_known = false;
                        values.append(&mut self.parse_primary());
                    }
                }
                [b'[', ..] => {
                    is_known = false;
                    self.consume_until("]");
                }
                _ if is_known => return values,
                _ => return vec![create_unknown_word(start..self.offset, values)],
            }
        }
    }

    fn parse_primary(&mut self) -> Vec<Word> {
        let start = self.offset;
        if self.consume_text("(") || self.consume_text("$(") || self.consume_text("@(") {
            return self.parse_subexpression(start);
        }
        let parts = if self.consume_text("{") {
            let body = self.parse_list(Some(b'}'));
            vec![WordPart::Expression(
                start..self.offset,
                vec![self.create_substitution(body, start..self.offset)],
            )]
        } else if self.consume_text("@{") {
            return vec![self.parse_hashtable(start)];
        } else if matches!(
            self.get_rest().as_bytes(),
            [b'\'' | b'"', ..] | [b'@', b'\'' | b'"', ..]
        ) {
            self.parse_string()
        } else if let Some(reference) = self.parse_variable_reference() {
            vec![self.create_variable_part(&reference)]
        } else {
            self.consume_character();
            vec![WordPart::Escaped(
                start..self.consume_while(is_name_byte).end,
            )]
        };
        vec![Word {
            span: start..self.offset,
            parts,
        }]
    }

    /// Parses the rest of `@{ KEY = VALUE; … }`.
    fn parse_hashtable(&mut self, start: usize) -> Word {
        let mut values = Vec::new();
        loop {
            self.skip_blank_lines();
            if self.consume_text("=") {
                self.skip_blank_lines();
                values.append(&mut self.parse_statement_values());
            } else if self.consume_text("}") || self.consume_character().is_empty() {
                return create_unknown_word(start..self.offset, values);
            }
        }
    }

    /// Parses `::NAME(ARGUMENTS)` after `type_name`. A file method becomes its cmdlet.
    fn parse_static_member(&mut self, type_name: Span) -> Vec<Word> {
        let start = type_name.start;
        self.offset += "::".len();
        let name = start..self.consume_while(is_name_byte).end;
        let name = self
            .get_text(&name)
            .rsplit(['.', '['])
            .next()
            .unwrap_or_default()
            .to_ascii_lowercase();
        if self.peek_byte() != Some(b'(') {
            return vec![create_unknown_word(start..self.offset, Vec::new())];
        }
        let mut methods = FILE_METHODS
            .split(", ")
            .filter_map(|method| method.split_once(' '));
        let Some((_, template)) = methods.find(|(method, _)| *method == name) else {
            let arguments = self.parse_primary();
            return vec![create_unknown_word(start..self.offset, arguments)];
        };
        let command = self.add_command(|parser, _| {
            let (cmdlet, parameters) = template.split_once(' ').unwrap_or_default();
            let mut words = vec![parser.create_generated_word(cmdlet, start)];
            for (parameter, argument) in parameters.split(' ').zip(parser.parse_primary()) {
                words.extend([
                    parser.create_generated_word(parameter, argument.span.start),
                    argument,
                ]);
            }
            CommandKind::Simple {
                assignments: Vec::new(),
                words,
            }
        });
        let span = start..self.offset;
        self.script.commands[command.0].span = span.clone();
        vec![Word {
            span: span.clone(),
            parts: vec![self.create_substitution(vec![create_pipeline(command)], span)],
        }]
    }

    /// Parses the rest of the `(`, `$(` or `@(` at `start`, and returns its values.
    pub(super) fn parse_subexpression(&mut self, start: usize) -> Vec<Word> {
        let list = self.parse_list(Some(b')'));
        self.convert_to_values(list, start..self.offset)
    }

    pub(super) fn create_substitution(&self, list: CommandList, span: Span) -> WordPart {
        WordPart::DoubleQuoted(
            span.clone(),
            vec![WordPart::CommandSubstitution(span, list)],
        )
    }

    /// Returns one word for `values`, which end at the current offset.
    pub(super) fn merge_values(&self, mut values: Vec<Word>, start: usize) -> Word {
        match values.len() {
            1 => values.remove(0),
            _ => create_unknown_word(start..self.offset, values),
        }
    }

    /// Returns the values of `list`. If each of its commands only outputs its
    /// arguments, these replace it. Otherwise the value is the substitution of `list`.
    pub(super) fn convert_to_values(&mut self, list: CommandList, span: Span) -> Vec<Word> {
        let is_replaceable = list.iter().all(|pipeline| {
            let command = &self.script[pipeline.stages[0]];
            pipeline.stages.len() == 1
                && command.redirects.is_empty()
                && self.get_value_cmdlet(command.get_simple_words()).is_some()
        });
        if !is_replaceable {
            return vec![Word {
                span: span.clone(),
                parts: vec![self.create_substitution(list, span)],
            }];
        }
        let mut values = Vec::new();
        for pipeline in list {
            // An empty command stays behind, so that the ids of the later ones remain valid.
            let command = std::mem::take(&mut self.script.commands[pipeline.stages[0].0]);
            let CommandKind::Simple { words, .. } = command.kind else {
                continue;
            };
            let is_join = self.get_value_cmdlet(&words).as_deref() == Some("join-path");
            let mut arguments = words;
            arguments.remove(0);
            if !is_join {
                values.append(&mut arguments);
                continue;
            }
            let mut path = Word {
                span: command.span,
                parts: Vec::new(),
            };
            for mut argument in arguments {
                let text = self.get_text(&argument.span);
                if text.starts_with('-') || text == ARRAY_SEPARATOR {
                    continue;
                }
                if !path.parts.is_empty() {
                    path.parts.push(
                        self.create_generated_part("/", argument.span.start..argument.span.start),
                    );
                }
                path.parts.append(&mut argument.parts);
            }
            values.push(path);
        }
        values
    }

    /// Returns the cmdlet of `words` if it is an expression, or only computes a path.
    fn get_value_cmdlet(&self, words: &[Word]) -> Option<String> {
        let name = words.first()?;
        if let [WordPart::Decoded(_, generated)] = name.parts.as_slice() {
            return match generated.as_str() {
                "Write-Output" => Some("write-output".into()),
                _ => None,
            };
        }
        let cmdlet = resolve_cmdlet_name(self.get_text(&name.span))?;
        match cmdlet.as_str() {
            "join-path" | "resolve-path" => Some("join-path".into()),
            _ => None,
        }
    }
}
