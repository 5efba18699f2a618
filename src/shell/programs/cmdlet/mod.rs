//! Binds the arguments of a PowerShell cmdlet to its parameters.

mod table;

use super::call::{ArgumentValue, ParsedOption, ProgramCall};
use super::name::NameSet;
use super::options::{Arity, OptionRole, OptionSpec};
use super::spec::{FileOperands, ProgramSpec};
use super::table::find_program_spec;
use crate::shell::syntax::{ARRAY_SEPARATOR, resolve_cmdlet_name};
use table::{CMDLETS, FILTERED_REMOVAL, UNKNOWN_CMDLET};

/// The parameters whose values are the operands, in this order: the paths, and then their target.
const OPERAND_PARAMETERS: [NameSet; 2] = [
    NameSet("path literalpath filepath"),
    NameSet("destination newname name"),
];

/// Parses an argument vector of PowerShell if its first word names a cmdlet. Each value of a
/// parameter becomes an option, and the paths of files become the operands too.
pub fn parse_cmdlet_call(words: &[impl AsRef<str>]) -> Option<ProgramCall> {
    let typed_name = words.first()?.as_ref();
    let program = resolve_cmdlet_name(typed_name)?;
    let known = CMDLETS
        .iter()
        .find(|cmdlet| cmdlet.program.names.contains(&program));
    let cmdlet = known.unwrap_or(&UNKNOWN_CMDLET);
    let mut spec = &cmdlet.program;
    let (mut options, positional_arguments) = bind_named_parameters(spec, words);
    // Outside Windows, `rm` is the program, as an option such as `-rf` shows.
    if options.iter().any(|option| !option.is_known()) && find_program_spec(typed_name).is_some() {
        return None;
    }
    let mut surplus_values = bind_positional_parameters(
        spec,
        cmdlet.positional_parameters,
        positional_arguments,
        &mut options,
    );
    if program == "remove-item"
        && options
            .iter()
            .any(|option| NameSet("filter include exclude").contains(option.get_name()))
    {
        spec = &FILTERED_REMOVAL;
    }
    add_implied_roles(&program, &mut options);
    let mut operands = Vec::new();
    for parameters in OPERAND_PARAMETERS {
        let bound = options
            .iter()
            .filter(|option| parameters.contains(option.get_name()));
        operands.extend(bound.filter_map(|option| option.value.clone()));
        // An array variable expands to words without separators, and `rm a b` is meant to work.
        if matches!(
            spec.file_operands,
            FileOperands::Delete | FileOperands::Read | FileOperands::None
        ) {
            operands.append(&mut surplus_values);
        }
    }
    if spec.file_operands != FileOperands::None {
        operands.retain(|operand| !has_provider_drive(&operand.text));
    }
    Some(ProgramCall {
        options,
        operands,
        ..ProgramCall::new(program, Some(spec), spec)
    })
}

/// Returns the named parameters, and the elements of each other argument.
fn bind_named_parameters(
    spec: &ProgramSpec,
    words: &[impl AsRef<str>],
) -> (Vec<ParsedOption>, Vec<Vec<ArgumentValue>>) {
    let to_value = |(word_index, word): (usize, &str)| ArgumentValue {
        text: word.into(),
        word_index,
        offset: 0,
    };
    let mut values = words
        .iter()
        .map(AsRef::as_ref)
        .enumerate()
        .skip(1)
        .map(to_value)
        .peekable();
    let mut arguments = Vec::new();
    while let Some(first) = values.next() {
        let mut elements = vec![first];
        while values
            .next_if(|value| value.text == ARRAY_SEPARATOR)
            .is_some()
        {
            elements.extend(values.next());
        }
        arguments.push(elements);
    }
    let mut options = Vec::new();
    let mut positional_arguments = Vec::new();
    let mut arguments = arguments.into_iter().peekable();
    while let Some(argument) = arguments.next() {
        let ArgumentValue {
            text, word_index, ..
        } = &argument[0];
        if text == "--" {
            positional_arguments.extend(arguments.by_ref());
            break;
        }
        let Some(name) = get_parameter_name(text) else {
            positional_arguments.push(argument);
            continue;
        };
        let parameter = spec.find_option(name, true);
        let option = create_option(name, parameter, *word_index);
        let has_colon = text.ends_with(':');
        let takes_value = parameter.is_some_and(|parameter| parameter.arity == Arity::One);
        match arguments
            .next_if(|next| has_colon || takes_value && get_parameter_name(&next[0].text).is_none())
        {
            Some(elements) if takes_value => add_values(&mut options, &option, elements),
            Some(elements) if elements[0].text.eq_ignore_ascii_case("false") => {}
            _ => options.push(option),
        }
    }
    (options, positional_arguments)
}

/// Binds `arguments` to those of `parameter_names` that `options` lacks, and returns the rest.
fn bind_positional_parameters(
    spec: &ProgramSpec,
    parameter_names: &str,
    arguments: Vec<Vec<ArgumentValue>>,
    options: &mut Vec<ParsedOption>,
) -> Vec<ArgumentValue> {
    let mut arguments = arguments.into_iter();
    for name in parameter_names.split_whitespace() {
        let is_path = |name: &str| OPERAND_PARAMETERS[0].contains(name);
        let is_bound = options
            .iter()
            .any(|option| option.get_name() == name || is_path(name) && is_path(option.get_name()));
        if !is_bound && let Some(elements) = arguments.next() {
            let option = create_option(name, spec.find_option(name, false), elements[0].word_index);
            add_values(options, &option, elements);
        }
    }
    arguments.flatten().collect()
}

/// Assigns the roles that follow from the cmdlet or from a value, rather than from a parameter.
fn add_implied_roles(program: &str, options: &mut [ParsedOption]) {
    for option in options {
        let is_file_type = option
            .get_text()
            .is_some_and(|text| text.starts_with(['f', 'F']));
        option.role = match (program, option.get_name()) {
            ("add-content", "path" | "literalpath") => Some(OptionRole::Append),
            ("remove-item", "filter" | "include" | "exclude") => Some(OptionRole::DeleteSources),
            ("new-item", "itemtype") if !is_file_type => Some(OptionRole::NoContent),
            _ => option.role,
        };
    }
}

fn get_parameter_name(word: &str) -> Option<&str> {
    let name = word.strip_prefix('-')?.trim_end_matches(':');
    let is_name = name.starts_with(char::is_alphabetic) && name.chars().all(char::is_alphanumeric)
        || word.starts_with("--") && word != "--";
    is_name.then_some(name)
}

fn create_option(
    typed_name: &str,
    parameter: Option<OptionSpec>,
    word_index: usize,
) -> ParsedOption {
    ParsedOption {
        typed_name: typed_name.into(),
        spellings: parameter.map_or("", |parameter| parameter.spellings),
        role: parameter.and_then(|parameter| parameter.role),
        value: None,
        word_index,
    }
}

fn add_values(options: &mut Vec<ParsedOption>, option: &ParsedOption, values: Vec<ArgumentValue>) {
    for value in values {
        options.push(ParsedOption {
            value: Some(value),
            ..option.clone()
        });
    }
}

/// Returns whether `path` is on a drive that holds no files, such as `Env:` or `HKLM:`.
fn has_provider_drive(path: &str) -> bool {
    path.split_once(':')
        .is_some_and(|(drive, _)| drive.len() > 1 && drive.chars().all(char::is_alphabetic))
}
