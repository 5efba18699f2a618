//! The texts that a pattern is tried on: the line, each pipeline with and without its wrappers, and
//! each followed script.

use crate::base::Dialect;
use crate::pattern::Haystack;
use crate::shell::analysis::{
    AnalyzedScript, Argument, CommandReference, CommandVariant, Invocation, MappedHaystack,
    ScriptId, ScriptKind, ShellAnalysis,
};
use crate::shell::programs::{Traits, strip_system_directory};
use crate::shell::syntax::MappedString;
use crate::shell::syntax::ast::{Command, CommandId, Pipeline, RedirectKind, Script, Span};

/// How many wrappers are removed one by one, before all others are removed at once.
const MAX_SINGLY_REMOVED_WRAPPER_COUNT: usize = 4;

/// Which wrappers a variant omits.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Unwrapping {
    /// None: the pipeline is as typed.
    AsTyped,
    /// The first stage starts at its invocation with this index.
    FirstStage(usize),
    /// All wrappers of all stages, and the options that precede git's subcommand.
    Complete,
}

impl ShellAnalysis {
    /// Returns the line without the line continuations that the shell removes.
    pub fn get_typed_text(&self) -> &MappedHaystack {
        self.cache
            .typed_text
            .get_or_init(|| copy_whole_script(&self.scripts[0]).into())
    }

    /// Returns the other texts that a pattern is tried on, so that `^` means the start of any
    /// command. They contain no value from the environment.
    ///
    /// The pipelines of a script in a container, or of the text that `ssh` sends, have none: many
    /// rules ask for a command to be run there.
    pub fn get_variants(&self) -> &[CommandVariant] {
        self.cache.variants.get_or_init(|| {
            let mut variants = Vec::new();
            for (index, script) in self.scripts.iter().enumerate() {
                if script.kind == ScriptKind::Followed {
                    let haystack = copy_whole_script(script).into();
                    variants.push(CommandVariant {
                        haystack,
                        script: script.followed_name.clone(),
                        is_whole_script: true,
                    });
                }
                if !script.is_in_container {
                    VariantBuilder {
                        analysis: self,
                        script,
                        script_id: ScriptId(index),
                    }
                    .add_script(&mut variants);
                }
            }
            variants
        })
    }

    /// Returns a text that contains the typed text, every variant, and every word that `runs` sees.
    pub fn get_prefilter_haystack(&self) -> &Haystack {
        self.cache.prefilter_haystack.get_or_init(|| {
            let typed_text = &self.get_typed_text().text;
            let mut other_texts = String::new();
            let mut add_text = |text: &str| other_texts.extend(["\n", text]);
            if self.get_source().len() != typed_text.len() {
                add_text(self.get_source());
            }
            for variant in self.get_variants() {
                add_text(&variant.haystack.text);
            }
            for argument in self
                .invocations
                .iter()
                .flat_map(|invocation| &invocation.arguments)
            {
                let start = argument.value.get_origin(0);
                if self.get_source().get(start..start + argument.value.len())
                    == Some(argument.as_str())
                {
                    continue;
                }
                add_text(argument.as_str());
                let unexpanded_text = argument.get_unexpanded_text();
                if unexpanded_text != argument.as_str() {
                    add_text(&unexpanded_text);
                }
            }
            if other_texts.is_empty() {
                return typed_text.clone();
            }
            other_texts.insert_str(0, typed_text);
            other_texts.into()
        })
    }
}

fn copy_whole_script(script: &AnalyzedScript) -> MappedString {
    let mut text = MappedString::default();
    append_span(&mut text, script, 0..script.tree.source.len());
    text
}

/// Appends `span` of `script`, without its line continuations.
fn append_span(text: &mut MappedString, script: &AnalyzedScript, span: Span) {
    let Script {
        source,
        continuations,
        ..
    } = &*script.tree;
    let mut start = span.start;
    // In PowerShell, a backslash at the end of a line ends a path.
    if script.dialect == Dialect::Posix {
        let first_index = continuations.partition_point(|&offset| offset < span.start);
        for &offset in continuations[first_index..]
            .iter()
            .take_while(|&&offset| offset < span.end)
        {
            text.append_unexpanded(source, start..offset);
            start = offset + "\\\n".len();
        }
    }
    text.append_unexpanded(source, start..span.end);
}

struct VariantBuilder<'a> {
    analysis: &'a ShellAnalysis,
    script: &'a AnalyzedScript,
    script_id: ScriptId,
}

impl<'a> VariantBuilder<'a> {
    fn add_script(&self, variants: &mut Vec<CommandVariant>) {
        let tree = &self.script.tree;
        if self.script.kind != ScriptKind::Login {
            self.add_list(&tree.body, variants);
        }
        for command in &tree.commands {
            for list in command.iter_lists() {
                self.add_list(list, variants);
            }
            for word in command.iter_words() {
                word.visit_parts(&mut |part| {
                    if let Some(body) = part.get_substitution_body() {
                        self.add_list(body, variants);
                    }
                });
            }
        }
    }

    fn add_list(&self, list: &[Pipeline], variants: &mut Vec<CommandVariant>) {
        for pipeline in list {
            let invocation_count = self.iter_direct_invocations(pipeline.stages[0]).count();
            let first_stage = (0..invocation_count.min(MAX_SINGLY_REMOVED_WRAPPER_COUNT))
                .map(Unwrapping::FirstStage);
            let mut previous_text = self.analysis.get_typed_text().text.clone();
            for unwrapping in [Unwrapping::AsTyped]
                .into_iter()
                .chain(first_stage)
                .chain([Unwrapping::Complete])
            {
                let text = self.build_variant(pipeline, unwrapping);
                if !text.is_empty() && text.as_str() != &*previous_text {
                    let haystack = MappedHaystack::from(text);
                    previous_text = haystack.text.clone();
                    variants.push(CommandVariant {
                        haystack,
                        script: self.script.followed_name.clone(),
                        is_whole_script: false,
                    });
                }
            }
        }
    }

    /// Iterates over the invocations of the first run of `command` that are behind nothing but
    /// plain wrappers such as `sudo`.
    fn iter_direct_invocations(&self, command: CommandId) -> impl Iterator<Item = &'a Invocation> {
        let analysis = self.analysis;
        let ids = analysis.get_command_invocations(CommandReference {
            script: self.script_id,
            command,
        });
        let wrapped_count = ids
            .array_windows()
            .take_while(|&&[wrapper, wrapped]| {
                analysis[wrapper].call.is_direct_wrapper()
                    && analysis[wrapped].parent == Some(wrapper)
            })
            .count();
        let invocations = ids.iter().take(wrapped_count + 1).map(|&id| &analysis[id]);
        invocations.filter(|invocation| !invocation.arguments.is_empty())
    }

    /// Returns the text of `pipeline`, followed by the bodies of its heredocs as it is in the line.
    fn build_variant(&self, pipeline: &Pipeline, unwrapping: Unwrapping) -> MappedString {
        let tree = &self.script.tree;
        let mut text = MappedString::default();
        let mut end = tree[pipeline.stages[0]].span.start;
        for (stage_index, &stage) in pipeline.stages.iter().enumerate() {
            let command = &tree[stage];
            append_span(&mut text, self.script, end..command.span.start);
            let invocation = match unwrapping {
                Unwrapping::FirstStage(index) if stage_index == 0 => {
                    self.iter_direct_invocations(stage).nth(index)
                }
                Unwrapping::Complete => self.iter_direct_invocations(stage).last(),
                _ => None,
            };
            match invocation {
                Some(invocation) => {
                    self.append_invocation(&mut text, command, invocation, unwrapping)
                }
                None => append_span(&mut text, self.script, command.span.clone()),
            }
            end = command.span.end;
        }
        for redirect in pipeline
            .stages
            .iter()
            .flat_map(|&stage| &tree[stage].redirects)
        {
            if let RedirectKind::Heredoc { span: body, .. } = &redirect.kind
                && body.start > end
            {
                text.push_separator("\n");
                append_span(&mut text, self.script, body.clone());
            }
        }
        text
    }

    /// Appends `command` from the program of `invocation` on. The program's word is expanded and has
    /// no system directory, and the other words are as typed with single spaces between them.
    fn append_invocation(
        &self,
        text: &mut MappedString,
        command: &Command,
        invocation: &Invocation,
        unwrapping: Unwrapping,
    ) {
        let words = command.get_simple_words();
        let program = &invocation.arguments[0];
        let Some(program_index) = program.word_index.filter(|&index| index < words.len()) else {
            return append_span(text, self.script, command.span.clone());
        };
        let name_length = strip_system_directory(program.as_str()).len();
        text.append_unexpanded(
            &program.value,
            program.value.len() - name_length..program.value.len(),
        );
        let is_from_program_word = |argument: &&Argument| argument.word_index == program.word_index;
        for argument in invocation.arguments[1..]
            .iter()
            .take_while(is_from_program_word)
        {
            text.push_separator(" ");
            text.append_unexpanded(&argument.value, 0..argument.value.len());
        }
        let mut first_index = program_index + 1;
        let mut end = words[program_index].span.end;
        if unwrapping == Unwrapping::Complete
            && let Some(subcommand_index) = find_pinned_subcommand(invocation)
            && (first_index..words.len()).contains(&subcommand_index)
        {
            first_index = subcommand_index;
            end = words[first_index].span.start;
            text.push_separator(" ");
        }
        for word in &words[first_index..] {
            let gap = self.script.tree.get_text(&(end..word.span.start));
            if gap.len() > 1 && gap.trim_matches([' ', '\t', '\\', '\n']).is_empty() {
                text.push_separator(" ");
                end = word.span.start;
            }
            append_span(text, self.script, end..word.span.end);
            end = word.span.end;
        }
        append_span(text, self.script, end..command.span.end);
    }
}

/// Returns the index of the word with the subcommand of a program such as git.
fn find_pinned_subcommand(invocation: &Invocation) -> Option<usize> {
    let subcommand = invocation
        .call
        .subcommands
        .first()
        .filter(|_| invocation.call.has_trait(Traits::PINNED_SUBCOMMAND))?;
    invocation.arguments[subcommand.word.word_index].word_index
}
