//! Variables. Their names ignore letter case, so every reference gets the span of one spelling.

use super::{Parser, create_pipeline, is_name_byte};
use crate::shell::syntax::ast::{CommandKind, Parameter, ParameterOperator, Span, WordPart};

/// The variables that PowerShell itself sets, to values that the analysis does not know.
const AUTOMATIC_VARIABLES: &str = "_ ? $ ^ psitem args input matches error lastexitcode pid profile \
    psscriptroot pscommandpath pshome myinvocation";

/// A variable that the script assigns.
pub(super) struct Variable {
    /// The name in its first assignment.
    name: Span,
    /// Whether its last assignment is an array.
    is_array: bool,
}

/// `$NAME`, `$SCOPE:NAME` or the same in braces.
pub(super) struct VariableReference {
    pub span: Span,
    name: Span,
    is_environment: bool,
}

impl Parser<'_> {
    /// Parses a reference. It consumes nothing if none is next.
    pub(super) fn parse_variable_reference(&mut self) -> Option<VariableReference> {
        let start = self.offset;
        let mut name = match self.get_rest().as_bytes() {
            [b'$', b'{', ..] => {
                self.offset += 2;
                self.consume_until("}")
            }
            [b'$', b'?' | b'$' | b'^', ..] => {
                self.offset += 2;
                start + 1..self.offset
            }
            [b'$', first, ..] if is_name_byte(*first) => {
                self.offset += 1;
                self.consume_while(is_name_byte);
                if matches!(self.get_rest().as_bytes(), [b':', next, ..] if is_name_byte(*next)) {
                    self.offset += 1;
                    self.consume_while(is_name_byte);
                }
                start + 1..self.offset
            }
            _ => return None,
        };
        let mut is_environment = false;
        if let Some((scope, _)) = self.get_text(&name).split_once(':') {
            is_environment = scope.eq_ignore_ascii_case("env");
            name.start += scope.len() + 1;
        }
        Some(VariableReference {
            span: start..self.offset,
            name,
            is_environment,
        })
    }

    fn get_variable_key(&self, reference: &VariableReference) -> String {
        let scope = if reference.is_environment { "env:" } else { "" };
        format!("{scope}{}", self.get_text(&reference.name).to_lowercase())
    }

    /// Records an assignment, and returns the span of the variable's name.
    pub(super) fn define_variable(
        &mut self,
        reference: &VariableReference,
        is_array: bool,
    ) -> Span {
        let key = self.get_variable_key(reference);
        let name = reference.name.clone();
        let variable = self
            .variables
            .entry(key)
            .or_insert(Variable { name, is_array });
        variable.is_array = is_array;
        variable.name.clone()
    }

    pub(super) fn is_array_variable(&self, reference: &VariableReference) -> bool {
        let variable = self.variables.get(&self.get_variable_key(reference));
        variable.is_some_and(|variable| variable.is_array)
    }

    /// Returns the part that expands to the value of `reference`, which is never split at blanks.
    pub(super) fn create_variable_part(&mut self, reference: &VariableReference) -> WordPart {
        let span = reference.span.clone();
        let key = self.get_variable_key(reference);
        let mut parameter = Parameter {
            span: span.clone(),
            name: reference.name.clone(),
            subscript: None,
            operator: ParameterOperator::Identity,
            operand: Vec::new(),
        };
        match (key.as_str(), self.variables.get(&key)) {
            ("null", _) => return self.create_generated_part("", span),
            ("true", _) => return self.create_generated_part("True", span),
            ("false", _) => return self.create_generated_part("False", span),
            (_, Some(variable)) => {
                parameter.name = variable.name.clone();
                parameter.subscript = variable.is_array.then_some(span.end..span.end);
            }
            ("home" | "env:home" | "env:userprofile", None) => return WordPart::Tilde(span),
            ("pwd", None) => {
                let words = vec![self.create_generated_word("Get-Location", span.start)];
                let command = self.add_command(|_, _| CommandKind::Simple {
                    assignments: Vec::new(),
                    words,
                });
                self.script.commands[command.0].span = span.clone();
                return self.create_substitution(vec![create_pipeline(command)], span);
            }
            ("env:temp" | "env:tmp", None) => {
                // The default is not `/tmp` itself, which may contain the project.
                parameter.operator = ParameterOperator::UseDefault;
                parameter.operand = vec![self.create_generated_part("/tmp/TEMP", span.clone())];
            }
            _ if AUTOMATIC_VARIABLES.split(' ').any(|name| name == key) => {
                return WordPart::Expression(span, Vec::new());
            }
            _ => {}
        }
        WordPart::DoubleQuoted(span, vec![WordPart::Parameter(Box::new(parameter))])
    }
}
