//! The recipes of a plain Makefile: explicit rules, variables and includes. Both branches of a
//! conditional count, every target counts as out of date, and pattern rules are ignored.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::reader::{ScriptReader, check_nesting_depth};
use super::request::Script;
use crate::base::{AbsolutePath, EvaluationError};
use crate::shell::unknown_value::UNKNOWN_VALUE;

/// The files that make reads by default, in order of preference.
const DEFAULT_FILE_NAMES: [&str; 3] = ["GNUmakefile", "Makefile", "makefile"];
/// The variables that make defines itself.
const BUILTIN_VARIABLES: [(&str, &str); 4] = [
    ("MAKE", "make"),
    ("RM", "rm -f"),
    ("CC", "cc"),
    ("CXX", "g++"),
];

/// Loads the recipes of the targets among `operands`, each after those of its prerequisites.
pub(super) fn load_targets(
    reader: &mut ScriptReader,
    directory: &AbsolutePath,
    file: Option<&str>,
    operands: &[&str],
) -> Result<(), EvaluationError> {
    let names = if file.is_some() {
        file.as_slice()
    } else {
        &DEFAULT_FILE_NAMES
    };
    let candidates = names.iter().map(|name| directory.join(name));
    let Some((path, text)) = reader.read_first_file(candidates)? else {
        return Ok(());
    };
    let mut makefile = Makefile {
        reader,
        directory,
        visited_files: HashSet::from([path.clone()]),
        path,
        variables: HashMap::new(),
        overrides: HashMap::new(),
        active_variables: Vec::new(),
        rules: HashMap::new(),
        default_target: None,
        visited_targets: HashSet::new(),
    };
    for (name, value) in BUILTIN_VARIABLES
        .into_iter()
        .chain([("CURDIR", directory.as_str())])
    {
        makefile.variables.insert(name.into(), value.into());
    }
    let mut targets = Vec::new();
    for operand in operands {
        match operand.split_once('=') {
            Some((name, value)) => _ = makefile.overrides.insert(name.into(), value.into()),
            None => targets.push(operand.to_string()),
        }
    }
    makefile.parse_text(&text, 0)?;
    if targets.is_empty() && makefile.variables.contains_key(".DEFAULT_GOAL") {
        targets.push(makefile.expand_text("$(.DEFAULT_GOAL)")?);
    } else if targets.is_empty() {
        targets.extend(makefile.default_target.take());
    }
    for target in targets {
        makefile.load_target(&target, 0)?;
    }
    Ok(())
}

/// One `TARGETS: PREREQUISITES` line with its unexpanded recipe.
#[derive(Default)]
struct MakeRule {
    targets: Vec<String>,
    prerequisites: String,
    recipe: Vec<String>,
}

struct Makefile<'a, 'r> {
    reader: &'a mut ScriptReader<'r>,
    directory: &'a AbsolutePath,
    path: AbsolutePath,
    visited_files: HashSet<AbsolutePath>,
    /// Unexpanded values.
    variables: HashMap<String, String>,
    /// The variables of the command line and the automatic ones, which take precedence.
    overrides: HashMap<String, String>,
    /// The references that are being expanded.
    active_variables: Vec<String>,
    rules: HashMap<String, Vec<Rc<MakeRule>>>,
    default_target: Option<String>,
    visited_targets: HashSet<String>,
}

impl Makefile<'_, '_> {
    fn parse_text(&mut self, text: &str, depth: usize) -> Result<(), EvaluationError> {
        check_nesting_depth(depth)?;
        let text = text.replace("\\\n\t", " ").replace("\\\n", " ");
        let mut lines = text.lines();
        let mut rule = MakeRule::default();
        while let Some(line) = lines.next() {
            if !rule.targets.is_empty()
                && let Some(command) = line.strip_prefix('\t')
            {
                rule.recipe.push(command.into());
                continue;
            }
            let statement = line.split('#').next().unwrap_or_default().trim();
            let (keyword, rest) = statement.split_once([' ', '\t']).unwrap_or((statement, ""));
            if matches!(
                keyword,
                "" | "ifeq" | "ifneq" | "ifdef" | "ifndef" | "else" | "endif"
            ) {
                continue;
            }
            self.add_rule(std::mem::take(&mut rule));
            match keyword {
                "define" => {
                    let body: Vec<_> = lines
                        .by_ref()
                        .take_while(|line| line.trim() != "endef")
                        .collect();
                    let name = rest.trim_matches([' ', ':', '=']);
                    self.variables.insert(name.into(), body.join("\n"));
                }
                "include" | "-include" | "sinclude" => self.include_files(rest, depth)?,
                "export" | "override" => _ = self.parse_statement(rest)?,
                _ => rule = self.parse_statement(statement)?,
            }
        }
        self.add_rule(rule);
        Ok(())
    }

    fn include_files(&mut self, names: &str, depth: usize) -> Result<(), EvaluationError> {
        for name in self.expand_text(names)?.split_whitespace() {
            let path = self.directory.join(name);
            if self.visited_files.insert(path.clone())
                && let Some(text) = self.reader.read_file(&path)?
            {
                self.parse_text(&text, depth + 1)?;
            }
        }
        Ok(())
    }

    /// Applies an assignment, or returns the rule that `statement` starts.
    fn parse_statement(&mut self, statement: &str) -> Result<MakeRule, EvaluationError> {
        let mut rule = MakeRule::default();
        let Some(index) = find_outside_references(statement, b":=") else {
            return Ok(rule);
        };
        let (left, right) = statement.split_at(index);
        let rest = right.trim_start_matches(':');
        if let Some(value) = rest.strip_prefix('=') {
            self.assign_variable(left, value.trim_start(), right.starts_with(':'))?;
            return Ok(rule);
        }
        let (prerequisites, command) = rest.split_once(';').unwrap_or((rest, ""));
        // A target-specific variable is not a rule.
        if find_outside_references(prerequisites, b"=").is_none() {
            rule.targets = self
                .expand_text(left)?
                .split_whitespace()
                .map(String::from)
                .collect();
            rule.prerequisites = self.expand_text(prerequisites)?;
            rule.recipe.push(command.into());
        }
        Ok(rule)
    }

    /// Assigns `value` to `left`, which is a name followed by the operator without its `=`.
    fn assign_variable(
        &mut self,
        left: &str,
        value: &str,
        is_immediate: bool,
    ) -> Result<(), EvaluationError> {
        let value = if is_immediate {
            self.expand_text(value)?.replace('$', "$$")
        } else {
            value.into()
        };
        let name = left.trim_end_matches(['?', '+', '!']).trim();
        let variable = self.variables.entry(name.into());
        match left.chars().last() {
            Some('?') => _ = variable.or_insert(value),
            Some('+') => variable.or_default().extend([" ", &value]),
            Some('!') => _ = variable.insert_entry(format!("$(shell {value})")),
            _ => _ = variable.insert_entry(value),
        }
        Ok(())
    }

    fn add_rule(&mut self, rule: MakeRule) {
        let rule = Rc::new(rule);
        for target in &rule.targets {
            if self.default_target.is_none() && !target.starts_with('.') && !target.contains('%') {
                self.default_target = Some(target.clone());
            }
            self.rules
                .entry(target.clone())
                .or_default()
                .push(rule.clone());
        }
    }

    fn expand_text(&mut self, text: &str) -> Result<String, EvaluationError> {
        self.reader.reserve_size(text.len())?;
        let mut expanded = String::new();
        let mut rest = text;
        while let Some((literal, after)) = rest.split_once('$') {
            expanded.push_str(literal);
            let reference;
            if let Some(inner) = after.strip_prefix(['(', '{']) {
                let end = find_outside_references(inner, b")}").unwrap_or(inner.len());
                (reference, rest) = (&inner[..end], inner.get(end + 1..).unwrap_or_default());
            } else {
                (reference, rest) = after.split_at(after.ceil_char_boundary(1));
            }
            expanded.push_str(&self.expand_reference(reference)?);
        }
        expanded.push_str(rest);
        Ok(expanded)
    }

    /// Expands the text between the brackets of `$(…)`.
    fn expand_reference(&mut self, reference: &str) -> Result<String, EvaluationError> {
        if reference == "$" {
            return Ok("$".into());
        }
        let value = self
            .overrides
            .get(reference)
            .or(self.variables.get(reference));
        let text = match (value, reference.split_once(' ')) {
            _ if self.active_variables.iter().any(|name| name == reference) => UNKNOWN_VALUE.into(),
            (Some(value), _) => value.clone(),
            (None, Some(("shell", command))) => format!("$$({command})"),
            (None, Some(("call", arguments))) => {
                format!(
                    "$({})",
                    arguments.split(',').next().unwrap_or_default().trim()
                )
            }
            (None, _) => UNKNOWN_VALUE.into(),
        };
        check_nesting_depth(self.active_variables.len())?;
        self.active_variables.push(reference.into());
        let expanded = self.expand_text(&text);
        self.active_variables.pop();
        expanded
    }

    fn load_target(&mut self, target: &str, depth: usize) -> Result<(), EvaluationError> {
        self.reader.reserve_size(target.len())?;
        if !self.visited_targets.insert(target.into()) {
            return Ok(());
        }
        check_nesting_depth(depth)?;
        let rules = self.rules.get(target).cloned().unwrap_or_default();
        let words = rules
            .iter()
            .flat_map(|rule| rule.prerequisites.split_whitespace());
        let prerequisites: Vec<_> = words.filter(|word| *word != "|").collect();
        for prerequisite in &prerequisites {
            self.load_target(prerequisite, depth + 1)?;
        }
        let first_prerequisite = prerequisites.first().copied().unwrap_or_default();
        for (name, value) in [
            ("@", target),
            ("<", first_prerequisite),
            ("^", &prerequisites.join(" ")),
        ] {
            self.overrides.insert(name.into(), value.into());
        }
        let mut commands = Vec::new();
        for line in rules.iter().flat_map(|rule| &rule.recipe) {
            for command in self.expand_text(line)?.lines() {
                commands.push(strip_command_prefix(command).to_owned());
            }
        }
        if self.rules.contains_key(".ONESHELL") {
            commands = vec![commands.join("\n")];
        }
        let name: Rc<str> = format!("{} ({target})", self.path.file_name()).into();
        for text in commands {
            self.reader.add_script(Script {
                name: name.clone(),
                path: self.path.clone(),
                directory: self.directory.clone(),
                text,
            })?;
        }
        Ok(())
    }
}

/// Removes `@`, `-` and `+`, and an unknown variable in their position, as in `$(QUIET)rm`.
fn strip_command_prefix(command: &str) -> &str {
    let command = command.trim_start_matches(['@', '-', '+', ' ', '\t']);
    match command.strip_prefix(UNKNOWN_VALUE) {
        Some(rest) if rest.starts_with(char::is_alphabetic) => rest,
        _ => command,
    }
}

/// Returns the index of the first of `delimiters` that is not inside brackets.
fn find_outside_references(text: &str, delimiters: &[u8]) -> Option<usize> {
    let mut depth = 0_usize;
    for (index, byte) in text.bytes().enumerate() {
        match byte {
            _ if depth == 0 && delimiters.contains(&byte) => return Some(index),
            b'(' | b'{' => depth += 1,
            b')' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}
