//! Keeps a rule from matching the form of a command that its own message recommends.

use super::command::CommandLine;
use super::command_matching::{SearchExtent, TextSearch, find_invocations};
use super::exemption::get_ancestors;
use super::path_resolution::PathResolver;
use super::result::MatchStatus;
use crate::base::{Deadline, Dialect};
use crate::pattern::Matcher;
use crate::rule::Rule;
use crate::shell::programs::Traits;
use crate::shell::{CommandPattern, Invocation, InvocationId, InvocationKind, ShellAnalysis};

/// The characters that end a clause of a message.
const CLAUSE_SEPARATORS: [char; 10] = ['.', ',', ';', ':', '!', '?', '\n', '(', '—', '–'];
/// The words that make a clause a prohibition.
const NEGATIONS: [&str; 4] = ["never", "not", "don't", "avoid"];
/// The words after which such a clause names what is allowed.
const CONTRASTS: [&str; 9] = [
    "without", "unless", "except", "outside", "but", "than", "instead", "directly", "-",
];

fn analyze_recommendations(rule: &Rule, resolver: &PathResolver) -> Vec<ShellAnalysis> {
    let cwd = &resolver.project.directory;
    let commands = rule.recommended_commands.iter();
    commands
        .map(|command| {
            CommandLine::new(command, Dialect::Posix, cwd, resolver, true)
                .typed
                .analysis
        })
        .collect()
}

/// Returns whether `analysis` has what a recommended command adds to one that `matchers` match: a
/// word, as `CI=true` before `npm test`, or a preceding program, as `. nvm.sh && pnpm test`.
pub(super) fn follows_recommendation(
    rule: &Rule,
    matchers: &[Matcher],
    analysis: &ShellAnalysis,
    resolver: &PathResolver,
    deadline: Deadline,
) -> bool {
    for recommendation in analyze_recommendations(rule, resolver) {
        let search = |accepts_variants: bool| {
            TextSearch::new(&recommendation, SearchExtent::First, deadline)
                .run(matchers, || accepts_variants)
                .unwrap_or_default()
        };
        if search(false).status == MatchStatus::Match {
            continue;
        }
        let result = search(true);
        let Some(found) = result.command_matches.first() else {
            continue;
        };
        let is_added =
            |word: &&str| !split_words(&found.evidence.haystack).any(|kept| kept == *word);
        if let Some(added_word) = split_words(recommendation.get_source()).find(is_added)
            && split_words(&analysis.get_typed_text().text).any(|word| word == added_word)
        {
            return true;
        }
        let first_index = found.invocations.first().map_or(0, |id| id.0);
        if let Some(preceding) = recommendation.get_invocations()[..first_index].last()
            && analysis
                .get_invocations()
                .iter()
                .any(|other| get_program(other) == get_program(preceding))
        {
            return true;
        }
    }
    false
}

/// Returns the wrappers that the rule's message recommends, either alone or as the outermost
/// wrapper of a command that `patterns` match.
pub(super) fn find_recommended_wrappers(
    rule: &Rule,
    patterns: &[CommandPattern],
    resolver: &PathResolver,
) -> Vec<String> {
    let mut wrappers = Vec::new();
    for recommendation in analyze_recommendations(rule, resolver) {
        if is_forbidden(&rule.message, recommendation.get_source()) {
            continue;
        }
        if let Some(wrapper) = find_bare_wrapper(&recommendation) {
            wrappers.push(get_program(wrapper).to_owned());
        }
        let result = find_invocations(patterns, &recommendation, SearchExtent::All, |_| true);
        for id in result.get_invocations() {
            wrappers.extend(
                list_recommendable_wrappers(&recommendation, id)
                    .pop()
                    .map(String::from),
            );
        }
    }
    wrappers
}

/// Returns the wrapper of a recommendation that names no command, such as `mise exec -- …`.
fn find_bare_wrapper(recommendation: &ShellAnalysis) -> Option<&Invocation> {
    let (wrapper, wrapped) = recommendation.get_invocations().split_first()?;
    let is_placeholder = |other: &Invocation| matches!(&*other.call.program, "" | "..." | "…");
    let is_bare =
        wrapper.call.has_trait(Traits::RECOMMENDABLE) && wrapped.iter().all(is_placeholder);
    is_bare.then_some(wrapper)
}

/// Returns whether the clause before the first code span of `command` in `message` is a prohibition.
fn is_forbidden(message: &str, command: &str) -> bool {
    let Some((introduction, _)) = message.split_once(&format!("`{command}`")) else {
        return false;
    };
    let clause = introduction
        .rsplit(CLAUSE_SEPARATORS)
        .next()
        .unwrap_or_default();
    let clause = clause.to_lowercase().replace('’', "'");
    let mut words = clause
        .split_whitespace()
        .map(|word| word.trim_matches(['*', '_']));
    words
        .rfind(|word| NEGATIONS.contains(word) || CONTRASTS.contains(word))
        .is_some_and(|word| NEGATIONS.contains(&word))
}

/// Returns the programs that launch the invocation `id`, innermost first and without `sudo`,
/// `sh -c` and the like. It returns none unless a message can recommend one of them.
pub(super) fn list_recommendable_wrappers(analysis: &ShellAnalysis, id: InvocationId) -> Vec<&str> {
    let wrappers: Vec<_> = get_ancestors(analysis, id)
        .filter(|&inner| analysis[inner].kind != InvocationKind::Direct)
        .filter_map(|inner| Some(&analysis[analysis[inner].parent?]))
        .collect();
    let mut commands = wrappers
        .iter()
        .flat_map(|wrapper| &wrapper.call.nested_commands);
    if !commands.any(|command| command.is_recommendable) {
        return Vec::new();
    }
    wrappers.into_iter().map(get_program).collect()
}

fn get_program(invocation: &Invocation) -> &str {
    match &*invocation.call.program {
        "." => "source",
        "python3" => "python",
        program => program,
    }
}

fn split_words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|character: char| character.is_whitespace() || ";&|()'\"".contains(character))
        .filter(|word| !word.is_empty())
}
