//! The recipes of a plain justfile: parameters, dependencies, aliases and string variables.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::reader::{ScriptReader, check_nesting_depth};
use super::request::Script;
use super::script_file::has_shell_shebang;
use crate::base::{AbsolutePath, EvaluationError};
use crate::shell::unknown_value::UNKNOWN_VALUE;

/// The files that just looks for in each directory.
const DEFAULT_FILE_NAMES: [&str; 3] = ["justfile", "Justfile", ".justfile"];

/// The values of variables or of parameters.
type Bindings<'a> = HashMap<&'a str, String>;

/// Loads the recipes among `operands` with their dependencies.
pub(super) fn load_recipes(
    reader: &mut ScriptReader,
    directory: &AbsolutePath,
    file: Option<&str>,
    operands: &[&str],
) -> Result<(), EvaluationError> {
    let found = match file {
        Some(file) => reader.read_first_file([directory.join(file)])?,
        None => {
            let list_candidates =
                |ancestor: AbsolutePath| DEFAULT_FILE_NAMES.map(|name| ancestor.join(name));
            reader.read_first_file(directory.ancestors().flat_map(list_candidates))?
        }
    };
    let Some((path, text)) = found else {
        return Ok(());
    };
    let mut justfile = Justfile {
        reader,
        directory,
        path,
        variables: Bindings::new(),
        aliases: HashMap::new(),
        recipes: HashMap::new(),
        default_recipe: "",
        visited_calls: HashSet::new(),
    };
    let overrides: Vec<_> = operands
        .iter()
        .map_while(|operand| operand.split_once('='))
        .collect();
    for (name, value) in &overrides {
        justfile.variables.insert(name, value.to_string());
    }
    justfile.parse_text(&text)?;
    let mut words = &operands[overrides.len()..];
    if words.is_empty() {
        justfile.load_recipe(justfile.default_recipe, &[], 0)?;
    }
    while let [name, rest @ ..] = words
        && let Some(recipe) = justfile.find_recipe(name)
    {
        let arguments;
        (arguments, words) = rest.split_at(recipe.get_max_argument_count().min(rest.len()));
        let arguments: Vec<_> = arguments.iter().map(|word| word.to_string()).collect();
        justfile.load_recipe(name, &arguments, 0)?;
    }
    Ok(())
}

struct Parameter<'a> {
    name: &'a str,
    default: Option<&'a str>,
    is_variadic: bool,
}

#[derive(Default)]
struct Recipe<'a> {
    name: &'a str,
    /// The tokens of the `[…]` lines above the recipe.
    attributes: Vec<&'a str>,
    parameters: Vec<Parameter<'a>>,
    /// The tokens after the colon.
    dependencies: Vec<&'a str>,
    body: String,
}

impl<'a> Recipe<'a> {
    /// Parses the tokens of `NAME PARAMETERS: DEPENDENCIES`.
    fn parse_header(tokens: &[&'a str]) -> Option<Self> {
        let colon_index = tokens.iter().position(|token| *token == ":")?;
        let signature = &tokens[..colon_index];
        let (name, mut rest) = signature
            .strip_prefix(&["@"])
            .unwrap_or(signature)
            .split_first()?;
        let mut parameters = Vec::new();
        let mut is_variadic = false;
        while let [name, tail @ ..] = rest {
            rest = tail;
            is_variadic |= matches!(*name, "*" | "+");
            if !name.starts_with(is_name_character) {
                continue;
            }
            let mut default = None;
            if let ["=", value, tail @ ..] = rest {
                (default, rest) = (Some(*value), tail);
            }
            parameters.push(Parameter {
                name,
                default,
                is_variadic,
            });
        }
        let dependencies = tokens[colon_index + 1..].to_vec();
        Some(Self {
            name,
            parameters,
            dependencies,
            ..Self::default()
        })
    }

    fn get_max_argument_count(&self) -> usize {
        match self.parameters.last() {
            Some(parameter) if parameter.is_variadic => usize::MAX,
            _ => self.parameters.len(),
        }
    }
}

struct Justfile<'a, 'r> {
    reader: &'a mut ScriptReader<'r>,
    /// The directory that just is started in.
    directory: &'a AbsolutePath,
    path: AbsolutePath,
    variables: Bindings<'a>,
    aliases: HashMap<&'a str, &'a str>,
    recipes: HashMap<&'a str, Rc<Recipe<'a>>>,
    default_recipe: &'a str,
    visited_calls: HashSet<(&'a str, Vec<String>)>,
}

impl<'a> Justfile<'a, '_> {
    fn parse_text(&mut self, text: &'a str) -> Result<(), EvaluationError> {
        let is_body_line = |line: &&str| line.is_empty() || line.starts_with([' ', '\t']);
        let mut lines = text.lines().peekable();
        let mut attributes = Vec::new();
        while let Some(line) = lines.next() {
            let mut body = String::new();
            while let Some(body_line) = lines.next_if(is_body_line) {
                body.extend([body_line.trim_start(), "\n"]);
            }
            match split_tokens(line).as_slice() {
                [] | ["set", _, ":=", ..] => {}
                ["[", tokens @ ..] => attributes.extend_from_slice(tokens),
                ["alias", alias, ":=", name] => _ = self.aliases.insert(alias, name),
                ["export", name, ":=", expression @ ..] | [name, ":=", expression @ ..] => {
                    let value = self.evaluate_expression(expression, &Bindings::new())?;
                    self.variables.entry(name).or_insert(value);
                }
                tokens => {
                    if let Some(recipe) = Recipe::parse_header(tokens) {
                        let attributes = std::mem::take(&mut attributes);
                        self.add_recipe(Recipe {
                            attributes,
                            body,
                            ..recipe
                        });
                    }
                }
            }
        }
        Ok(())
    }

    fn add_recipe(&mut self, recipe: Recipe<'a>) {
        if self.default_recipe.is_empty() || recipe.attributes.contains(&"default") {
            self.default_recipe = recipe.name;
        }
        // Of several definitions for different platforms, the one for this platform counts.
        let is_for_platform = recipe.attributes.contains(&std::env::consts::OS)
            || recipe.attributes.contains(&std::env::consts::FAMILY);
        if is_for_platform || !self.recipes.contains_key(recipe.name) {
            self.recipes.insert(recipe.name, Rc::new(recipe));
        }
    }

    fn find_recipe(&self, name: &str) -> Option<Rc<Recipe<'a>>> {
        self.recipes
            .get(self.aliases.get(name).unwrap_or(&name))
            .cloned()
    }

    /// Evaluates strings, backticks and names that are joined by `+` or `/`.
    fn evaluate_expression(
        &mut self,
        tokens: &[&str],
        parameters: &Bindings,
    ) -> Result<String, EvaluationError> {
        let mut value = String::new();
        for token in tokens {
            let previous_length = value.len();
            let content = token.trim_matches(['"', '\'', '`']);
            match parameters.get(token).or(self.variables.get(token)) {
                Some(bound) => value.push_str(bound),
                None if *token == "+" => {}
                None if *token == "/" => value.push('/'),
                None if token.starts_with('`') => value.extend(["$(", content, ")"]),
                None if token.starts_with(['"', '\'']) => value.push_str(content),
                None => return Ok(UNKNOWN_VALUE.into()),
            }
            self.reader.reserve_size(value.len() - previous_length)?;
        }
        Ok(value)
    }

    /// Replaces each `{{EXPRESSION}}` in `body`.
    fn interpolate_body(
        &mut self,
        body: &str,
        parameters: &Bindings,
    ) -> Result<String, EvaluationError> {
        self.reader.reserve_size(body.len())?;
        let mut text = String::new();
        let mut rest = body;
        while let Some((literal, after)) = rest.split_once("{{")
            && let Some((expression, tail)) = after.split_once("}}")
        {
            text.push_str(literal);
            text.push_str(&self.evaluate_expression(&split_tokens(expression), parameters)?);
            rest = tail;
        }
        Ok(text + rest)
    }

    fn load_recipe(
        &mut self,
        name: &str,
        arguments: &[String],
        depth: usize,
    ) -> Result<(), EvaluationError> {
        self.reader.reserve_size(name.len())?;
        let Some(recipe) = self.find_recipe(name) else {
            return Ok(());
        };
        if !self.visited_calls.insert((recipe.name, arguments.to_vec())) {
            return Ok(());
        }
        check_nesting_depth(depth)?;
        let mut parameters = Bindings::new();
        for (index, parameter) in recipe.parameters.iter().enumerate() {
            self.reader.reserve_size(parameter.name.len())?;
            let value = match arguments.get(index) {
                Some(_) if parameter.is_variadic => arguments[index..].join(" "),
                Some(argument) => argument.clone(),
                None => self.evaluate_expression(parameter.default.as_slice(), &parameters)?,
            };
            parameters.insert(parameter.name, value);
        }
        let mut groups = recipe.dependencies.splitn(2, |token| *token == "&&");
        self.load_dependencies(groups.next().unwrap_or_default(), &parameters, depth)?;
        self.load_body(&recipe, &parameters)?;
        self.load_dependencies(groups.next().unwrap_or_default(), &parameters, depth)
    }

    /// Loads each `NAME` and `(NAME ARGUMENTS)` in `tokens`.
    fn load_dependencies(
        &mut self,
        tokens: &[&str],
        parameters: &Bindings,
        depth: usize,
    ) -> Result<(), EvaluationError> {
        let mut tokens = tokens.iter().copied();
        while let Some(mut name) = tokens.next() {
            let mut arguments = Vec::new();
            if name == "(" {
                name = tokens.next().unwrap_or_default();
                for token in tokens.by_ref().take_while(|token| *token != ")") {
                    arguments.push(self.evaluate_expression(&[token], parameters)?);
                }
            }
            self.load_recipe(name, &arguments, depth + 1)?;
        }
        Ok(())
    }

    fn load_body(&mut self, recipe: &Recipe, parameters: &Bindings) -> Result<(), EvaluationError> {
        self.reader.reserve_size(recipe.attributes.len())?;
        let body = self
            .interpolate_body(&recipe.body, parameters)?
            .replace("\\\n", "");
        let texts = if !body.starts_with("#!") {
            body.lines()
                .map(|line| line.trim_start_matches(['@', '-']))
                .collect()
        } else if has_shell_shebang(&body) {
            vec![body.as_str()]
        } else {
            Vec::new()
        };
        let mut directory = self.path.join("..");
        for tokens in recipe.attributes.array_windows() {
            if let ["working-directory", _, value] = tokens {
                directory = directory.join(value.trim_matches(['"', '\'']));
            }
        }
        if recipe.attributes.contains(&"no-cd") {
            directory = self.directory.clone();
        }
        let name: Rc<str> = format!("{} ({})", self.path.file_name(), recipe.name).into();
        for text in texts {
            self.reader.add_script(Script {
                name: name.clone(),
                path: self.path.clone(),
                directory: directory.clone(),
                text: text.into(),
            })?;
        }
        Ok(())
    }
}

/// Splits `line` into names, quoted strings and operators, up to a comment.
fn split_tokens(line: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = line.trim_start();
    while let Some(first) = rest.chars().next()
        && first != '#'
    {
        let length = match first {
            '"' | '\'' | '`' => rest[1..].find(first).map_or(rest.len(), |index| index + 2),
            _ if is_name_character(first) => {
                rest.len() - rest.trim_start_matches(is_name_character).len()
            }
            _ if rest.starts_with(":=") || rest.starts_with("&&") => 2,
            _ => first.len_utf8(),
        };
        tokens.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    tokens
}

fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '-')
}
