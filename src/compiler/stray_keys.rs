//! Finds rule keys and actions where the parser does not read them: in the body, in a file without
//! frontmatter, or under a key such as `severity`.

use super::frontmatter::{Frontmatter, Line, is_merge_marker, split_lines};
use super::keywords::{BOOLEANS, EVENTS, Key, RULE_KEYS};
use crate::rule::{ACTIONS, Action, Diagnostic, DiagnosticCode, Rule, SourceSpan, quote_value};

/// Returns the key and the first word of the value, if `line` assigns a rule key in YAML, JSON,
/// TOML or markdown. Prose such as `Action: ask a reviewer` and `- Runs: daily` does not.
fn parse_key_line(line: Line<'_>) -> Option<(Key, &str)> {
    let is_word_character = |character: char| character.is_alphanumeric() || character == '_';
    let undecorated = line
        .text
        .trim_start_matches(|character| !is_word_character(character));
    let (name, rest) =
        undecorated.split_at(undecorated.find(|character| !is_word_character(character))?);
    let key = RULE_KEYS.get(name)?;
    let value = rest.trim_start_matches(|character: char| {
        character.is_whitespace() || "\"'`*".contains(character)
    });
    let value = value.strip_prefix([':', '=', '：'])?;
    let value = value.split(" #").next().unwrap_or_default();
    let mut words = value
        .split(|character| !is_word_character(character))
        .filter(|word| !word.is_empty());
    let first_word = words.next().unwrap_or_default();
    let is_lower_case = !name.contains(char::is_uppercase);
    let is_rule_key = match key {
        Key::Action => is_lower_case || ACTIONS.get(first_word).is_some() && words.next().is_none(),
        Key::Event => is_lower_case || EVENTS.get(first_word).is_some() && words.next().is_none(),
        _ => is_lower_case && !key.is_descriptive(),
    };
    is_rule_key.then_some((key, first_word))
}

/// Returns the span of the first line of `text` that assigns a key which is not descriptive.
pub fn find_rule_key(text: &str) -> Option<SourceSpan> {
    let (line, _) = split_lines(text).find(|&(line, _)| parse_key_line(line).is_some())?;
    Some(line.get_span())
}

/// Returns the strongest action that a line of `text` declares, also with a misspelling.
pub fn find_declared_action(text: &str) -> Action {
    let mut strongest = Action::Warn;
    for (line, _) in split_lines(text) {
        if let Some((Key::Action, word)) = parse_key_line(line) {
            let word = word.to_lowercase();
            let keyword = if word.starts_with("block") {
                Some("block")
            } else {
                ACTIONS.suggest_keyword(&word)
            };
            strongest = strongest.max(
                keyword
                    .and_then(|keyword| ACTIONS.get(keyword))
                    .unwrap_or(Action::Warn),
            );
        }
    }
    strongest
}

/// Returns the diagnostic for a file whose `text` has no readable frontmatter.
pub fn diagnose_missing_frontmatter(text: &str) -> Diagnostic {
    let code = DiagnosticCode::MissingFrontmatter;
    if text.trim().is_empty() {
        return Diagnostic::new(
            code,
            SourceSpan::FIRST_LINE,
            "the file is empty",
            "write the rule, or delete the file",
        );
    }
    if text.contains('\0') {
        let message = "the file contains NUL bytes, as UTF-16 without a byte order mark does";
        return Diagnostic::new(code, SourceSpan::FIRST_LINE, message, "save it as UTF-8");
    }
    if let Some((line, _)) =
        split_lines(text).find(|&(line, _)| line.text.starts_with('<') && is_merge_marker(line))
    {
        return Frontmatter::create_conflict_error(line);
    }
    let help = "start it with a line of ---, the rule's keys, and another ---";
    match find_rule_key(text) {
        Some(span) => Diagnostic::new(
            code,
            span,
            "the file has rule keys, but does not start with frontmatter",
            help,
        ),
        None => Diagnostic::new(
            code,
            SourceSpan::FIRST_LINE,
            "the file has no frontmatter",
            help,
        ),
    }
}

/// Reports a second frontmatter block or an `action` at the start of the body of `text`.
pub fn check_body(frontmatter: &Frontmatter, text: &str, rule: &mut Rule) {
    let mut follows_delimiter = false;
    for (mut line, _) in split_lines(&text[frontmatter.body_offset..]) {
        line.number += frontmatter.line_count;
        if line.text.is_empty() || line.text == "---" {
            follows_delimiter |= !line.text.is_empty();
            continue;
        }
        let Some((name, _)) = line.parse_entry() else {
            return;
        };
        let Some((key, word)) = parse_key_line(line) else {
            continue;
        };
        let help = "move it into the frontmatter, above the closing ---";
        if follows_delimiter {
            let message = "a second frontmatter block starts the message, and its keys are ignored";
            rule.diagnostics.push(Diagnostic::new(
                DiagnosticCode::SecondFrontmatter,
                line.get_span(),
                message,
                help,
            ));
            return;
        }
        // A message may open with a label such as `ACTION: BLOCK` that repeats the real action.
        if key == Key::Action && (name.text == "action" || ACTIONS.get(word) != Some(rule.action)) {
            let message = format!(
                "{} is part of the message, and is ignored",
                quote_value(line.text)
            );
            rule.diagnostics.push(Diagnostic::new(
                DiagnosticCode::MisplacedAction,
                line.get_span(),
                message,
                help,
            ));
            return;
        }
    }
}

/// Reports an unknown key, such as `severity: block` or `block: true`, that names an action which
/// is stronger than that of `rule`. The diagnostic replaces the one for the unknown key.
pub fn check_action_synonyms(frontmatter: &Frontmatter, rule: &mut Rule) {
    let is_unknown_key =
        |diagnostic: &&mut Diagnostic| diagnostic.code == DiagnosticCode::UnknownKey;
    for diagnostic in rule.diagnostics.iter_mut().filter(is_unknown_key) {
        let entries = &frontmatter.entries;
        let Ok(index) =
            entries.binary_search_by_key(&diagnostic.span.line, |entry| entry.key.span.line)
        else {
            continue;
        };
        let name = entries[index].key.text.as_str();
        let value = entries[index].value.as_text().unwrap_or_default();
        let action_word = if BOOLEANS.get(value) == Some(true) {
            name
        } else {
            value
        };
        if let Some(action) = ACTIONS.get(action_word)
            && action > rule.action
        {
            let entry = quote_value(&format!("{name}: {value}"));
            let message = format!(
                "{entry} is ignored, so the action is `{}`",
                rule.action.get_name()
            );
            let help = format!("write `action: {}`", action.get_name());
            *diagnostic = Diagnostic::new(
                DiagnosticCode::MisplacedAction,
                diagnostic.span,
                message,
                help,
            );
        }
    }
}
