//! The message of a `git commit`.

use super::invocation::{get_unexpanded_text, is_commit};
use crate::base::{AbsolutePath, MAX_FILE_TEXT_SIZE};
use crate::shell::analysis::{InvocationId, ShellAnalysis, Stream};
use crate::shell::file_access::{AccessKind, AccessLookup, FileAccess};
use crate::shell::programs::ArgumentValue;
use crate::shell::syntax::MappedString;
use crate::shell::unknown_value::UNKNOWN_VALUE;
use crate::system::FileSystem;

/// Returns the message of the invocation `id` if it is a `git commit`: its `-m` values joined by a
/// blank line, or the text of `-F`, and then its trailers. It is `None` if the start is unknown.
/// A value from the environment is spelled as it was typed.
pub fn get_commit_message(
    analysis: &ShellAnalysis,
    id: InvocationId,
    file_system: &dyn FileSystem,
    get_accesses: AccessLookup,
) -> Option<String> {
    let invocation = &analysis[id];
    let call = &invocation.call;
    if !is_commit(invocation) {
        return None;
    }
    let get_values = |name: &str| -> Vec<MappedString> {
        let values = call
            .find_options(name)
            .filter_map(|option| option.value.as_ref());
        let slice_word = |value: &ArgumentValue| {
            let range = value.offset..value.offset + value.text.trim_end().len();
            invocation.arguments[value.word_index].value.slice(range)
        };
        values.map(slice_word).collect()
    };
    let paragraphs = match call.get_option_value("file") {
        Some(_) if call.reads_message_from_input() => {
            vec![read_standard_input(
                analysis,
                id,
                file_system,
                get_accesses,
            )?]
        }
        Some(file) => vec![read_message_file(
            analysis,
            id,
            &invocation.directory.join(file),
            file_system,
            get_accesses,
        )?],
        None => get_values("message"),
    };
    if paragraphs
        .first()?
        .as_str()
        .trim_start()
        .starts_with(UNKNOWN_VALUE)
    {
        return None;
    }
    let join_texts = |texts: &[MappedString], separator: &str| {
        texts
            .iter()
            .map(get_unexpanded_text)
            .collect::<Vec<_>>()
            .join(separator)
    };
    let text = join_texts(&paragraphs, "\n\n");
    let text = text.trim_start_matches(['\r', '\n']).trim_end();
    let trailers = join_texts(&get_values("trailer"), "\n");
    Some(format!("{text}\n\n{trailers}").trim_end().into())
}

fn read_standard_input(
    analysis: &ShellAnalysis,
    id: InvocationId,
    file_system: &dyn FileSystem,
    get_accesses: AccessLookup,
) -> Option<MappedString> {
    let invocation = &analysis[id];
    if let Some(text) = invocation.input.get_text() {
        return Some(text.clone());
    }
    let Stream::File(file) = &invocation.input else {
        return None;
    };
    read_message_file(
        analysis,
        id,
        &invocation.start_directory.join(file.as_str()),
        file_system,
        get_accesses,
    )
}

/// Returns the text that `path` has when the invocation `id` reads it.
fn read_message_file(
    analysis: &ShellAnalysis,
    id: InvocationId,
    path: &AbsolutePath,
    file_system: &dyn FileSystem,
    get_accesses: AccessLookup,
) -> Option<MappedString> {
    if !analysis[id].kind.is_local() {
        return None;
    }
    let writes = analysis
        .file_writes
        .get(path)
        .map_or(&[][..], Vec::as_slice);
    let writes = &writes[..writes.partition_point(|write| write.invocation < id)];
    // `writes` has only redirections and `tee`. Any other edit, as by `cp`, has an unknown result.
    let is_unknown_edit = |edit: &FileAccess| {
        edit.invocation < id
            && edit.path == *path
            && writes
                .last()
                .is_none_or(|last| last.invocation < edit.invocation)
    };
    let edits = &get_accesses(AccessKind::Write).accesses;
    if edits.iter().any(is_unknown_edit) {
        return None;
    }
    let last_overwrite = writes.iter().rposition(|write| !write.is_append);
    let mut text = None;
    if last_overwrite.is_none() {
        let content = file_system.read_text(path, MAX_FILE_TEXT_SIZE).ok();
        text = content.map(|content| MappedString::new(content, 0));
    }
    for write in &writes[last_overwrite.unwrap_or(0)..] {
        match write.content.get_text() {
            Some(content) => text.get_or_insert_default().append(content),
            None => text
                .get_or_insert_default()
                .push_separator(&UNKNOWN_VALUE.to_string()),
        }
    }
    text
}
