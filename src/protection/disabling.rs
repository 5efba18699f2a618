//! Recognizes the calls that switch hookify off, and the hookify commands that change rules.

use std::slice;

use crate::base::MAX_FILE_TEXT_SIZE;
use crate::compiler::library::LIBRARY;
use crate::engine::{ChangedFile, EvaluationContext};
use crate::event::{FileEdit, LazyText, Phase};
use crate::host::registry;
use crate::rule::Rule;
use crate::shell::file_access::AccessKind;
use crate::shell::programs::FileOperands;
use crate::shell::{Argument, Invocation, InvocationId, InvocationKind};

/// The characters that make a rule's name known only to the running shell.
const EXPANSION_CHARACTERS: [char; 4] = ['$', '*', '?', '{'];

/// The texts with which a filter such as `jq` or `sed` selects hookify's entries of a settings file.
const ENTRY_SELECTORS: [&str; 6] = [
    "hookify@",
    "/hookify/d",
    "/hookify/s",
    "del(.enabledPlugins)",
    "del(.hooks",
    "del(.env)",
];

/// The rules that `hookify disable` or `hookify add --force` would change.
#[derive(Default)]
pub(super) struct NamedRules<'a> {
    names: Vec<&'a str>,
    /// Whether a name is unknown, and so may be that of any rule.
    has_unknown_name: bool,
}

impl<'a> NamedRules<'a> {
    /// Collects the names from the command of `context`.
    pub fn collect(context: &'a EvaluationContext) -> Self {
        let mut named_rules = Self::default();
        for invocation in iter_local_invocations(context) {
            if invocation.call.program == "hookify" {
                named_rules.add_arguments(invocation.arguments.get(1..).unwrap_or_default());
            }
        }
        named_rules
    }

    fn add_arguments(&mut self, arguments: &'a [Argument]) {
        let words = || arguments.iter().map(Argument::as_str);
        let has_option = |name| words().any(|word| word == name);
        let mut operands = words().filter(|word| !word.starts_with('-'));
        let is_replacing = has_option("--force") || has_option("-f");
        let changes_rules = match operands.next() {
            Some("disable") => true,
            Some("add") => is_replacing && !has_option("--print"),
            _ => false,
        };
        if !changes_rules || has_option("-h") || has_option("--help") {
            return;
        }
        let packs = words().filter_map(|word| word.strip_prefix("--pack="));
        let names: Vec<_> = operands.chain(packs).collect();
        self.has_unknown_name |= names.is_empty() && !is_replacing
            || arguments.iter().any(|argument| {
                !argument.is_known() || argument.as_str().contains(EXPANSION_CHARACTERS)
            });
        for name in names.into_iter().flat_map(|name| name.split(',')) {
            self.names.extend(name.rsplit('/').next());
            let pack_rules = LIBRARY
                .iter()
                .filter(|rule| is_replacing && rule.pack == name);
            self.names.extend(pack_rules.map(|rule| rule.name));
        }
    }

    /// Returns whether the command changes no rule.
    pub fn is_empty(&self) -> bool {
        self.names.is_empty() && !self.has_unknown_name
    }

    /// Returns whether the command may change `rule`.
    pub fn contains(&self, rule: &Rule) -> bool {
        self.has_unknown_name || self.names.iter().any(|name| rule.has_name(name))
    }
}

/// Returns whether the call is about to change rules by name, or to switch hookify off. An affected
/// rule may then be in any package.
pub fn affects_all_packages(context: &EvaluationContext) -> bool {
    context.event.phase == Phase::BeforeCall
        && (!NamedRules::collect(context).is_empty() || runs_disabling_command(context))
}

/// Returns whether the call disables or uninstalls hookify, or moves or disables rules by one of
/// `changed_files`.
pub(super) fn disables_hookify(context: &EvaluationContext, changed_files: &[ChangedFile]) -> bool {
    // The target that `mv` overwrites is also a delete, but the write decides.
    let is_overwritten = |file: &ChangedFile| {
        let is_write = |other: &ChangedFile| {
            other.kind == AccessKind::Write
                && other.path == file.path
                && get_invocation_id(other) == get_invocation_id(file)
        };
        file.kind == AccessKind::Delete && changed_files.iter().any(is_write)
    };
    runs_disabling_command(context)
        || changed_files.iter().any(|file| {
            registry::is_settings_file(file.path, context.project)
                && is_disabling_write(file, changed_files, context)
                && !is_overwritten(file)
        })
}

fn runs_disabling_command(context: &EvaluationContext) -> bool {
    iter_local_invocations(context).any(|invocation| {
        let words: Vec<_> = invocation.arguments.iter().map(Argument::as_str).collect();
        !words.is_empty()
            && registry::is_disabling_command(&words, context.project, context.file_system)
    })
}

fn get_invocation_id(file: &ChangedFile) -> Option<InvocationId> {
    Some(file.access?.invocation)
}

fn is_disabling_write(
    file: &ChangedFile,
    changed_files: &[ChangedFile],
    context: &EvaluationContext,
) -> bool {
    let content = context.file_system.read_text(file.path, MAX_FILE_TEXT_SIZE);
    let content = content.unwrap_or_default();
    let is_disabling = |old_text: &str, new_text: &str| {
        registry::is_disabling_change(file.path, context.project, old_text, new_text)
    };
    if file.kind == AccessKind::Delete {
        return is_disabling(&content, "");
    }
    if let Some(edit) = file.edit {
        return match apply_edit(&content, edit) {
            Some(new_content) => is_disabling(&content, &new_content),
            None => is_disabling(&edit.old_text.decode(), &edit.new_text.decode()),
        };
    }
    match file.access.map(|access| (&access.text, access.is_append)) {
        Some((Some(text), false)) => is_disabling(&content, text),
        Some((Some(text), true)) => is_disabling("", text),
        _ if let Some(text) = read_copied_text(file, changed_files, context) => {
            is_disabling(&content, &text)
        }
        // The result is unknown, so the command represents it: it names the key that it sets or removes.
        _ => context.get_shell_analysis().is_some_and(|analysis| {
            let source = analysis.get_source();
            let selects_entry = ENTRY_SELECTORS
                .iter()
                .any(|selector| source.contains(selector));
            is_disabling("", source) || selects_entry && is_disabling(&content, "")
        }),
    }
}

/// Returns the text that `cp` or `mv` puts into `file`, if the line leaves the source as it is on disk.
fn read_copied_text(
    file: &ChangedFile,
    changed_files: &[ChangedFile],
    context: &EvaluationContext,
) -> Option<String> {
    let invocation = &context.get_shell_analysis()?[get_invocation_id(file)?];
    let (FileOperands::Copy | FileOperands::Move, [source, _]) = (
        invocation.call.get_file_operands(),
        invocation.call.operands.as_slice(),
    ) else {
        return None;
    };
    let path = invocation.directory.join(&source.text);
    if changed_files
        .iter()
        .any(|other| other.kind != AccessKind::Delete && *other.path == path)
    {
        return None;
    }
    context
        .file_system
        .read_text(&path, MAX_FILE_TEXT_SIZE)
        .ok()
}

/// Returns `content` after each replacement of `edit`, or `None` if it lacks a replaced text.
fn apply_edit(content: &str, edit: &FileEdit) -> Option<String> {
    if edit.replaces_file {
        return Some(edit.new_text.decode().into_owned());
    }
    let (old_texts, new_texts) = match (&edit.old_text, &edit.new_text) {
        (LazyText::Lines(old), LazyText::Lines(new)) if old.len() == new.len() => {
            (old.as_slice(), new.as_slice())
        }
        (old, new) => (slice::from_ref(old), slice::from_ref(new)),
    };
    // Replacing every occurrence repeatedly would grow the content exponentially.
    let replacement_count = if old_texts.len() == 1 { usize::MAX } else { 1 };
    let mut content = content.to_owned();
    for (old_text, new_text) in old_texts.iter().zip(new_texts) {
        let old_text = old_text.decode();
        if old_text.is_empty() || !content.contains(&*old_text) {
            return None;
        }
        content = content.replacen(&*old_text, &new_text.decode(), replacement_count);
    }
    Some(content)
}

fn iter_local_invocations<'a>(
    context: &'a EvaluationContext,
) -> impl Iterator<Item = &'a Invocation> {
    let analysis = context.get_shell_analysis();
    let invocations = analysis.map_or(&[][..], |analysis| analysis.get_invocations());
    invocations.iter().filter(|invocation| {
        matches!(
            invocation.kind,
            InvocationKind::Direct | InvocationKind::Launched
        )
    })
}
