//! Follows where each quoted text goes, to find the regions that nothing runs.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::Dialect;
use crate::shell::analysis::{
    AnalyzedScript, CommandReference, Invocation, InvocationKind, MentionIndex, RedirectMode,
    ScriptId, ScriptKind, ShellAnalysis, TextRegion,
};
use crate::shell::programs::{FileOperands, Traits, is_runner_program, normalize_program_name};
use crate::shell::syntax::ast::{
    CommandId, CommandKind, Pipeline, RedirectKind, Span, Word, WordPart,
};

/// What receives the output of a command.
#[derive(Clone, Copy, Default)]
struct Destination {
    /// It becomes a commit message or the like.
    is_message: bool,
    /// A runner may execute it.
    is_run: bool,
}

/// What a program does with the text that it is given.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum ProgramClass {
    Printer,
    Searcher,
    #[default]
    Other,
}

/// The facts about a command that do not depend on its surroundings.
#[derive(Default)]
struct CommandFacts {
    class: ProgramClass,
    has_runner: bool,
    /// It has a runner other than one that passes its arguments on to a script file.
    may_run_arguments: bool,
    /// Its standard input is a commit message or the like.
    reads_message: bool,
    writes_file: bool,
    /// The indexes of the words that are such messages.
    message_words: BTreeSet<usize>,
    /// The indexes of the words that are the value of `--title` and the like, for an unknown program.
    prose_words: BTreeSet<usize>,
    /// The indexes of the words that name a program.
    program_words: BTreeSet<usize>,
}

/// Whether the quoted text of a word can be a mention.
#[derive(Clone, Copy, PartialEq, Eq)]
enum TextUse {
    Inert,
    InertIfProse,
    MayRun,
}

/// Returns the regions of `analysis` in which a match is a mention.
pub(super) fn build_mention_index(analysis: &ShellAnalysis) -> MentionIndex {
    let mut walker = Walker {
        analysis,
        script_id: ScriptId(0),
        facts: Vec::new(),
        may_run_output: false,
        destinations: BTreeMap::new(),
        index: MentionIndex::default(),
    };
    for script_index in 0..analysis.scripts.len() {
        let commands = (0..analysis.scripts[script_index].tree.commands.len()).map(CommandId);
        let references = commands.map(|command| CommandReference {
            script: ScriptId(script_index),
            command,
        });
        walker.facts.push(
            references
                .map(|command| collect_facts(analysis, command))
                .collect(),
        );
    }
    let mut is_inline = Vec::new();
    let runs_written_file = runs_written_file(analysis);
    let has_runner = |is_followed: bool| {
        let mut scripts = analysis.scripts.iter().zip(&walker.facts);
        scripts.any(|(script, facts)| {
            (is_followed || script.followed_name.is_none())
                && facts.iter().any(|facts| facts.has_runner)
        })
    };
    let (line_has_runner, any_script_has_runner) = (has_runner(false), has_runner(true));
    for (script_index, script) in analysis.scripts.iter().enumerate() {
        // The string literals of an inline program belong to its interpreter, which is a runner.
        is_inline.push(
            script.kind == ScriptKind::Inline
                || script
                    .parent
                    .is_some_and(|parent| is_inline[parent.script.0]),
        );
        if !is_inline[script_index] {
            walker.script_id = ScriptId(script_index);
            walker.may_run_output = runs_written_file
                || if script.followed_name.is_some() {
                    any_script_has_runner
                } else {
                    line_has_runner
                };
            walker.walk_script(script);
        }
    }
    let mut index = walker.index;
    index
        .regions
        .sort_unstable_by_key(|region| (region.script_index, region.origins.start));
    index
}

fn collect_facts(analysis: &ShellAnalysis, reference: CommandReference) -> CommandFacts {
    let tree = &analysis.scripts[reference.script.0].tree;
    let command = &tree[reference.command];
    let is_runner_word = |word: &Word| {
        let text = tree.get_text(&word.span);
        !word.is_quoted()
            && (!text.contains('/') || text.contains("bin/"))
            && is_runner_program(text)
    };
    let is_standard_output = |kind: &RedirectKind| {
        matches!(
            kind,
            RedirectKind::Output {
                is_standard_output: true,
                ..
            }
        )
    };
    let words = command.get_simple_words();
    let mut runner_words: BTreeSet<_> = (0..words.len())
        .filter(|&index| is_runner_word(&words[index]))
        .collect();
    let mut facts = CommandFacts {
        has_runner: !runner_words.is_empty(),
        writes_file: command
            .redirects
            .iter()
            .any(|redirect| is_standard_output(&redirect.kind)),
        ..CommandFacts::default()
    };
    for &id in analysis.get_command_invocations(reference) {
        let Invocation {
            call, arguments, ..
        } = &analysis[id];
        let get_word_index = |argument_index: usize| arguments.get(argument_index)?.word_index;
        let Some(program_index) = get_word_index(0) else {
            // An inline program starts it, so it says nothing about the command's own words.
            continue;
        };
        facts.has_runner |= call.is_runner();
        if call.runs_only_script_file() && !call.has_trait(Traits::CURRENT_SHELL) {
            runner_words.remove(&program_index);
        } else if call.is_runner() {
            runner_words.insert(program_index);
        }
        facts.writes_file |=
            call.get_file_operands() == FileOperands::Tee && !call.operands.is_empty();
        facts.program_words.insert(program_index);
        facts.message_words.extend(
            call.get_message_values()
                .filter_map(|value| get_word_index(value.word_index)),
        );
        facts
            .prose_words
            .extend(call.get_prose_word_indexes().filter_map(get_word_index));
        // The innermost invocation comes last, and decides.
        facts.reads_message = call.reads_message_from_input();
        facts.class = if call.has_trait(Traits::PRINTER) {
            ProgramClass::Printer
        } else if call.has_trait(Traits::SEARCHER) {
            ProgramClass::Searcher
        } else {
            ProgramClass::Other
        };
    }
    facts.may_run_arguments = !runner_words.is_empty();
    facts
}

/// Returns whether the line runs a file with the name of one that it writes.
fn runs_written_file(analysis: &ShellAnalysis) -> bool {
    let mut written_names = BTreeSet::new();
    for invocation in analysis.get_invocations() {
        let redirects = invocation
            .redirects
            .iter()
            .filter(|redirect| matches!(redirect.mode, RedirectMode::Write { .. }));
        written_names
            .extend(redirects.map(|redirect| normalize_program_name(redirect.target.as_str())));
        if invocation.call.get_file_operands() == FileOperands::Tee {
            written_names.extend(
                invocation
                    .call
                    .operands
                    .iter()
                    .map(|operand| normalize_program_name(&operand.text)),
            );
        }
    }
    analysis.get_invocations().iter().any(|invocation| {
        let is_file = invocation.kind == InvocationKind::Launched
            || invocation
                .arguments
                .first()
                .is_some_and(|program| program.as_str().contains('/'));
        is_file && written_names.contains(&invocation.call.program)
    })
}

struct Walker<'a> {
    analysis: &'a ShellAnalysis,
    /// The script that is being walked.
    script_id: ScriptId,
    /// By script and by command.
    facts: Vec<Vec<CommandFacts>>,
    /// Whether printed text may be run later: there is a runner, or a written file is run.
    may_run_output: bool,
    /// The destination of each command, and of the backticks at each offset in it.
    destinations: BTreeMap<(CommandReference, Option<usize>), Destination>,
    index: MentionIndex,
}

impl<'a> Walker<'a> {
    fn get_script(&self) -> &'a AnalyzedScript {
        &self.analysis.scripts[self.script_id.0]
    }

    fn get_facts(&self, command: CommandId) -> &CommandFacts {
        &self.facts[self.script_id.0][command.0]
    }

    fn get_reference(&self, command: CommandId) -> CommandReference {
        CommandReference {
            script: self.script_id,
            command,
        }
    }

    fn walk_script(&mut self, script: &AnalyzedScript) {
        let source = &script.tree.source;
        if matches!(script.kind, ScriptKind::Line | ScriptKind::Followed) {
            self.index.root_scripts.push(self.script_id.0);
        }
        if script.kind != ScriptKind::Line {
            // This script, and not the quoted text that it was read from, decides about its bytes.
            let script_indexes = &mut self.index.script_indexes;
            for origins in source.iter_origin_ranges(0..source.len()) {
                script_indexes.resize(script_indexes.len().max(origins.end), 0);
                script_indexes[origins].fill(self.script_id.0 as u32);
            }
        }
        for comment in &script.tree.comments {
            self.add_region(comment.clone(), TextUse::Inert);
        }
        let backticks_offset = if let ScriptKind::Backticks(offset) = script.kind {
            Some(offset)
        } else {
            None
        };
        let destination = script
            .parent
            .and_then(|parent| self.destinations.get(&(parent, backticks_offset)));
        self.walk_list(&script.tree.body, destination.copied().unwrap_or_default());
    }

    fn walk_list(&mut self, list: &[Pipeline], destination: Destination) {
        for pipeline in list {
            let mut next = destination;
            for &stage in pipeline.stages.iter().rev() {
                let facts = self.get_facts(stage);
                next.is_run |= self.is_redirected_to_runner(stage);
                let stage_destination = Destination {
                    is_message: next.is_message && !facts.writes_file,
                    ..next
                };
                next.is_message = facts.reads_message
                    || stage_destination.is_message && facts.class == ProgramClass::Printer;
                next.is_run |= facts.has_runner && facts.class != ProgramClass::Searcher
                    || self.has_runner_in_body(stage);
                self.walk_command(stage, stage_destination);
            }
        }
    }

    fn list_has_runner(&self, list: &[Pipeline]) -> bool {
        let mut stages = list.iter().flat_map(|pipeline| &pipeline.stages);
        stages.any(|&stage| self.get_facts(stage).has_runner || self.has_runner_in_body(stage))
    }

    fn has_runner_in_body(&self, command: CommandId) -> bool {
        self.get_script().tree[command]
            .iter_lists()
            .any(|list| self.list_has_runner(list))
    }

    /// Returns whether `command` has a redirection such as `> >(sh)`.
    fn is_redirected_to_runner(&self, command: CommandId) -> bool {
        let redirects = self.get_script().tree[command].redirects.iter();
        let outputs =
            redirects.filter(|redirect| matches!(redirect.kind, RedirectKind::Output { .. }));
        let mut bodies = outputs
            .flat_map(|redirect| &redirect.word.parts)
            .filter_map(WordPart::get_substitution_body);
        bodies.any(|body| self.list_has_runner(body))
    }

    fn walk_command(&mut self, id: CommandId, destination: Destination) {
        let command = &self.get_script().tree[id];
        if self.analysis.scripts.len() > 1 {
            self.destinations
                .insert((self.get_reference(id), None), destination);
        }
        for word in command.iter_header_words() {
            self.walk_word(id, word, None, false, destination);
        }
        for (index, word) in command.get_simple_words().iter().enumerate() {
            let is_message = self.get_facts(id).message_words.contains(&index);
            self.walk_word(id, word, Some(index), is_message, destination);
        }
        for redirect in &command.redirects {
            let is_text = matches!(
                redirect.kind,
                RedirectKind::HereString | RedirectKind::Heredoc { .. }
            );
            self.walk_word(
                id,
                &redirect.word,
                None,
                is_text && self.get_facts(id).reads_message,
                destination,
            );
        }
        for list in command.iter_lists() {
            self.walk_list(list, destination);
        }
        if let CommandKind::Function { body, .. } = command.kind {
            self.walk_command(body, Destination::default());
        }
    }

    /// Walks a word of `command`. `word_index` is given for the program and its arguments.
    fn walk_word(
        &mut self,
        command: CommandId,
        word: &Word,
        word_index: Option<usize>,
        is_message: bool,
        destination: Destination,
    ) {
        let facts = self.get_facts(command);
        let is_in =
            |indexes: &BTreeSet<usize>| word_index.is_some_and(|index| indexes.contains(&index));
        let may_run = if word_index.is_some() {
            facts.may_run_arguments
        } else {
            facts.has_runner
        };
        let text_use = match facts.class {
            _ if is_message => TextUse::Inert,
            ProgramClass::Printer if destination.is_message => TextUse::Inert,
            ProgramClass::Printer if !destination.is_run && !self.may_run_output => TextUse::Inert,
            ProgramClass::Searcher if !destination.is_run => TextUse::Inert,
            ProgramClass::Other if !may_run && is_in(&facts.prose_words) => TextUse::Inert,
            ProgramClass::Other if !may_run => TextUse::InertIfProse,
            _ => TextUse::MayRun,
        };
        let substitution_destination = Destination {
            is_message: is_message || !facts.has_runner && is_in(&facts.prose_words),
            is_run: is_in(&facts.program_words) || facts.has_runner || destination.is_run,
        };
        let mut spans = Vec::new();
        word.visit_parts(&mut |part| {
            part.collect_quoted_text(&mut spans);
            if let Some(body) = part.get_substitution_body() {
                self.walk_list(body, substitution_destination);
            } else if let WordPart::Backticks(span, _) = part {
                self.destinations.insert(
                    (self.get_reference(command), Some(span.start)),
                    substitution_destination,
                );
            }
        });
        for span in spans {
            self.add_region(span, text_use);
        }
    }

    fn add_region(&mut self, span: Span, text_use: TextUse) {
        let script = self.get_script();
        if text_use == TextUse::MayRun
            || script.tree.has_syntax_error
            || script.dialect == Dialect::PowerShell
        {
            return;
        }
        for origins in script.tree.source.iter_origin_ranges(span) {
            let requires_prose = text_use == TextUse::InertIfProse;
            self.index.regions.push(TextRegion {
                origins,
                script_index: self.script_id.0,
                requires_prose,
            });
        }
    }
}
