//! Looks variables up, in the line's assignments and then in the environment, and applies the
//! operators of `${…}`.

use super::expansion::{WordContext, join_arguments};
use super::fields::{DEFAULT_SEPARATORS, Fields};
use super::state::{POSITIONAL_PARAMETERS, ShellOptions, Value};
use super::{Frame, Interpreter, create_unknown_string};
use crate::pattern::matches_wildcard;
use crate::shell::analysis::Argument;
use crate::shell::programs::UNKNOWN_VALUE;
use crate::shell::syntax::ast::{Parameter, ParameterOperator, Span};
use crate::shell::syntax::{ExpansionStatus, MappedString};

/// The variables that the shell sets by itself. `BASH_*` and `ZSH_*` are such variables too.
const SHELL_VARIABLES: [&str; 14] = [
    "RANDOM",
    "SRANDOM",
    "SECONDS",
    "EPOCHSECONDS",
    "LINENO",
    "PPID",
    "BASHPID",
    "UID",
    "EUID",
    "HOSTNAME",
    "OSTYPE",
    "REPLY",
    "OPTARG",
    "OLDPWD",
];
/// The directory that represents `$TMPDIR`. It is not `/tmp` itself, which may contain the project
/// or the home directory. It ends in a slash, as the variable does on macOS.
const USER_TEMPORARY_DIRECTORY: &str = "/tmp/TMPDIR/";
/// The longest value and pattern that `#`, `%` and `/` are applied to. Other results are unknown.
const MAX_EDITED_VALUE_LENGTH: usize = 1024;

/// What is known about a parameter.
enum Lookup {
    /// Its elements.
    Known(Value),
    /// Neither the line nor the environment sets it.
    Unset,
    /// It has a value that only the running shell knows.
    Unknown,
}

impl Interpreter<'_> {
    /// Returns the value that the line has assigned to `name`, if the current shell sees it.
    fn get_assigned_value(&self, name: &str) -> Option<&Value> {
        let (binding, context) = (self.state.get_binding(name)?, &self.state.context);
        let is_inherited = || {
            binding.shell_level >= context.machine_level
                && (binding.is_exported
                    || self.environment.file_system.get_variable(name).is_some())
        };
        if binding.shell_level == context.shell_level || is_inherited() {
            binding.values[0].as_ref()
        } else {
            None
        }
    }

    /// Returns the value that `name` has when the line starts, or that the shell maintains.
    fn get_external_value(&self, name: &str) -> Option<String> {
        let environment = self.environment;
        let context = &self.state.context;
        match name {
            "SHELL" | "BASH" => Some("sh".into()),
            _ if context.machine_level > 0 || !is_variable_name(name) => None,
            "PWD" => Some(self.state.get_directory().to_string()),
            "OLDPWD" => context
                .previous_directories
                .as_ref()
                .map(|directories| directories[0].to_string()),
            "HOME" => environment.home.map(ToString::to_string),
            "CLAUDE_PROJECT_DIR" => Some(environment.project_directory.to_string()),
            "TMPDIR" => Some(USER_TEMPORARY_DIRECTORY.into()),
            _ => environment.file_system.get_variable(name),
        }
    }

    /// Returns the value of `name`, if it has one. An external value gets `origin`.
    pub(super) fn get_variable(&self, name: &str, origin: usize) -> Option<Value> {
        match self.look_up_variable(name, &format!("${name}"), origin) {
            Lookup::Known(value) => Some(value),
            Lookup::Unknown => Some([create_unknown_string(origin).into()].into()),
            Lookup::Unset => None,
        }
    }

    fn look_up_variable(&self, name: &str, spelling: &str, origin: usize) -> Lookup {
        if let Some(value) = self.get_assigned_value(name) {
            return match &value[..] {
                [scalar] if is_wholly_unknown(scalar) => Lookup::Unknown,
                _ => Lookup::Known(value.clone()),
            };
        }
        if name == "_"
            && let Some(previous) = self.analysis.invocations.last()
            && let Some(argument) = previous.arguments.last()
        {
            return Lookup::Known([argument.clone()].into());
        }
        if let Some(text) = self.get_external_value(name) {
            let value =
                MappedString::new_expansion(&text, spelling, ExpansionStatus::External, origin);
            return Lookup::Known([value.into()].into());
        }
        let is_set_by_shell = !is_variable_name(name)
            || SHELL_VARIABLES.contains(&name)
            || name.starts_with("BASH_")
            || name.starts_with("ZSH_");
        if is_set_by_shell || self.state.context.machine_level > 0 {
            Lookup::Unknown
        } else {
            Lookup::Unset
        }
    }

    /// Returns `$1`, `$2` and so on, if they are known.
    pub(super) fn get_positional_parameters(&self) -> Option<Value> {
        let binding = self.state.get_binding(POSITIONAL_PARAMETERS)?;
        binding.values[0]
            .clone()
            .filter(|_| binding.shell_level == self.state.context.shell_level)
    }

    /// Sets `$1`, `$2` and so on, or makes them unknown.
    pub(super) fn set_positional_parameters(&mut self, parameters: Option<&[Argument]>) {
        self.state.assign_alternatives(
            POSITIONAL_PARAMETERS,
            [parameters.map(Value::from)].into(),
            false,
        );
    }

    /// Returns the characters at which unquoted expansions are split.
    pub(super) fn get_field_separators(&self) -> &str {
        match self.get_assigned_value("IFS").map(|value| &value[..]) {
            Some([separators]) if separators.is_known() => separators.as_str(),
            _ => DEFAULT_SEPARATORS,
        }
    }

    /// Returns the value of the `~` at `span`. It stays `~` if the home directory is unknown.
    pub(super) fn expand_tilde(&self, frame: &Frame, span: &Span) -> Argument {
        match self.look_up_variable("HOME", "~", frame.get_origin(span.start)) {
            Lookup::Known(value) => join_arguments(value.to_vec()),
            Lookup::Unknown if self.state.context.machine_level == 0 => {
                create_unknown_string(frame.get_origin(span.start)).into()
            }
            Lookup::Unknown | Lookup::Unset => frame.tree.source.slice(span.clone()).into(),
        }
    }

    /// Looks up the elements that `parameter` selects, before its operator applies.
    fn look_up_parameter(&self, frame: &Frame, parameter: &Parameter) -> Lookup {
        let name = frame.tree.get_text(&parameter.name);
        let subscript = parameter
            .subscript
            .as_ref()
            .map_or("0", |span| frame.tree.get_text(span));
        let (lookup, index) = match (name, name.parse::<usize>()) {
            ("@" | "*", _) => (
                self.get_positional_parameters()
                    .map_or(Lookup::Unknown, Lookup::Known),
                None,
            ),
            (_, Ok(position @ 1..)) => (
                self.get_positional_parameters()
                    .map_or(Lookup::Unknown, Lookup::Known),
                Some(position - 1),
            ),
            _ => {
                let name = get_binding_name(name);
                let spelling = frame.tree.get_text(&parameter.span);
                (
                    self.look_up_variable(name, spelling, frame.get_origin(parameter.span.start)),
                    subscript.parse().ok(),
                )
            }
        };
        match (lookup, index) {
            (Lookup::Known(value), Some(index)) if value.len() != 1 || index > 0 => {
                Lookup::Known([value.get(index).cloned().unwrap_or_default()].into())
            }
            (Lookup::Known(value), None) if name == "*" || subscript == "*" => {
                Lookup::Known([join_arguments(value.to_vec())].into())
            }
            (lookup, _) => lookup,
        }
    }

    /// Appends the value of `parameter` to `fields`.
    pub(super) fn expand_parameter(
        &mut self,
        context: WordContext,
        parameter: &Parameter,
        fields: &mut Fields,
    ) {
        let frame = context.frame;
        let name = frame.tree.get_text(&parameter.name);
        let lookup = if self.charge_bytes(0) {
            self.look_up_parameter(frame, parameter)
        } else {
            Lookup::Unknown
        };
        // The operand is expanded even where it is not used, so that its commands are found.
        let operand = self.expand_unsplit_parts(context, &parameter.operand);
        let has_value = matches!(&lookup, Lookup::Known(value) if value.iter().any(|element| !element.value.is_empty()));
        let result = match (parameter.operator, lookup) {
            (ParameterOperator::UseDefault, _) if !has_value => Lookup::Known([operand].into()),
            (ParameterOperator::AssignDefault, _) if !has_value => {
                let value: Value = [operand].into();
                self.state.assign_variable(name, value.clone(), false);
                Lookup::Known(value)
            }
            (ParameterOperator::RequireValue, _) if !has_value => {
                if is_variable_name(name) {
                    self.assign_unknown_value(name);
                }
                Lookup::Unknown
            }
            (ParameterOperator::UseAlternative, Lookup::Unknown) => Lookup::Known([operand].into()),
            (ParameterOperator::UseAlternative, _) => Lookup::Known(
                [if has_value {
                    operand
                } else {
                    Argument::default()
                }]
                .into(),
            ),
            (ParameterOperator::Other, _) => Lookup::Unknown,
            (operator, Lookup::Known(value)) if is_edit_operator(operator) => {
                let edited = value
                    .iter()
                    .map(|element| edit_value(element, operator, &operand.value));
                edited
                    .collect::<Option<Value>>()
                    .map_or(Lookup::Unknown, Lookup::Known)
            }
            (_, lookup) => lookup,
        };
        let is_guarded = self
            .state
            .has_option(ShellOptions::NO_UNSET | ShellOptions::HAS_UNKNOWN_VARIABLES);
        let status = match result {
            Lookup::Known(elements) => return self.append_elements(context, &elements, fields),
            Lookup::Unset if !is_guarded => ExpansionStatus::Unset,
            Lookup::Unset | Lookup::Unknown => ExpansionStatus::External,
        };
        let (spelling, origin) = (
            frame.tree.get_text(&parameter.span),
            frame.get_origin(parameter.span.start),
        );
        let unknown = MappedString::new_expansion(
            UNKNOWN_VALUE.encode_utf8(&mut [0; 4]),
            spelling,
            status,
            origin,
        );
        fields.append_value(&unknown.into());
    }

    /// Assumes that a variable which a test such as `[ -n "$OUT" ]` examines is not empty afterwards.
    pub(super) fn guard_tested_variables(&mut self, operands: &[Argument]) {
        for operand in operands {
            let is_unset = operand
                .remove_unset_variables()
                .is_some_and(|rest| rest.value.is_empty());
            if is_unset {
                let spelling = operand.get_unexpanded_text();
                self.assign_unknown_value(spelling.trim_matches(['$', '{', '}']));
            }
        }
    }

    /// Gives `name` a value that only the running shell knows.
    pub(super) fn assign_unknown_value(&mut self, name: &str) {
        self.state
            .assign_variable(name, [create_unknown_string(0).into()].into(), false);
    }

    /// Gives an unknown value to each variable that the arithmetic `expression` sets with `=`.
    pub(super) fn assign_arithmetic_targets(&mut self, expression: &str) {
        let is_name_character = |character: char| character.is_alphanumeric() || character == '_';
        for (offset, _) in expression.match_indices('=') {
            let target = expression[..offset].trim_end();
            let name = &target[target.trim_end_matches(is_name_character).len()..];
            if !name.is_empty() && !expression[offset..].starts_with("==") {
                self.assign_unknown_value(name);
            }
        }
    }
}

/// Returns the name under which the state stores the parameter `name`.
pub(super) fn get_binding_name(name: &str) -> &str {
    match name.as_bytes() {
        [b'*' | b'1'..=b'9', ..] => POSITIONAL_PARAMETERS,
        b"BASH_SOURCE" => "0",
        _ => name,
    }
}

fn is_variable_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic())
        || name.len() > 1 && name.starts_with('_')
}

/// Returns whether `value` is the unknown output of a command, and nothing else.
fn is_wholly_unknown(value: &Argument) -> bool {
    value.as_str().chars().eq([UNKNOWN_VALUE]) && value.value.iter_expansions().next().is_none()
}

fn is_edit_operator(operator: ParameterOperator) -> bool {
    use ParameterOperator::{AssignDefault, Identity, RequireValue, UseDefault};
    !matches!(
        operator,
        Identity | UseDefault | AssignDefault | RequireValue
    )
}

/// Applies a removal or a replacement to `value`. Returns `None` if the result is unknown.
fn edit_value(
    value: &Argument,
    operator: ParameterOperator,
    operand: &MappedString,
) -> Option<Argument> {
    let (text, pattern) = (value.as_str(), operand.as_str());
    if !value.is_known()
        || value.found_by.is_some()
        || text.len().max(pattern.len()) > MAX_EDITED_VALUE_LENGTH
        || pattern.contains([UNKNOWN_VALUE, '?', '['])
    {
        return None;
    }
    let mut boundaries = (0..=text.len()).filter(|&offset| text.is_char_boundary(offset));
    let ends_prefix = |&offset: &usize| matches_wildcard(pattern, &text[..offset]);
    let starts_suffix = |&offset: &usize| matches_wildcard(pattern, &text[offset..]);
    let range = match operator {
        ParameterOperator::RemoveShortestPrefix => {
            boundaries.find(ends_prefix).unwrap_or(0)..text.len()
        }
        ParameterOperator::RemoveLongestPrefix => {
            boundaries.rfind(ends_prefix).unwrap_or(0)..text.len()
        }
        ParameterOperator::RemoveShortestSuffix => {
            0..boundaries.rfind(starts_suffix).unwrap_or(text.len())
        }
        ParameterOperator::RemoveLongestSuffix => {
            0..boundaries.find(starts_suffix).unwrap_or(text.len())
        }
        ParameterOperator::ReplaceFirst => return replace_text(&value.value, operand, 1),
        _ => return replace_text(&value.value, operand, usize::MAX),
    };
    Some(value.value.slice(range).into())
}

/// Replaces the first `count` occurrences in `value`, given the `OLD/NEW` of `${NAME/OLD/NEW}`.
fn replace_text(value: &MappedString, operand: &MappedString, count: usize) -> Option<Argument> {
    let pattern = operand.as_str().split('/').next()?;
    if pattern.is_empty() || pattern.contains('*') || pattern.starts_with(['#', '%']) {
        return None;
    }
    let replacement = (pattern.len() + 1).min(operand.len())..operand.len();
    let mut result = MappedString::default();
    let mut start = 0;
    for (offset, _) in value.as_str().match_indices(pattern).take(count) {
        result.append_range(value, start..offset);
        result.append_range(operand, replacement.clone());
        start = offset + pattern.len();
    }
    result.append_range(value, start..value.len());
    Some(result.into())
}
