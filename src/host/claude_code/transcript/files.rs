//! Locates transcripts: those of a project's conversations, and those of their subagents.

use super::replay::ReplayParser;
use crate::base::AbsolutePath;
use crate::host::transcript::{ForwardFormat, list_directories, list_transcripts};

/// The length at which the client truncates the name of a project's directory.
const MAX_DIRECTORY_NAME_LENGTH: usize = 200;

/// The format for `replay`, which includes rewound turns because the hook saw them.
pub const FORMAT: ForwardFormat = ForwardFormat {
    create_parser: |_| Box::new(ReplayParser::new()),
    find_subagent_files,
    find_rewound_ranges: |_| Vec::new(),
};

/// Returns the directory with the transcripts of the subagents of the conversation in `transcript`.
pub(super) fn get_subagent_directory(transcript: &AbsolutePath) -> AbsolutePath {
    AbsolutePath::from_native(&transcript.as_path().with_extension("").join("subagents"))
}

/// Returns the transcripts of the conversation's subagents, including those of its workflows.
pub(super) fn find_subagent_files(transcript: &AbsolutePath) -> Vec<AbsolutePath> {
    let directory = get_subagent_directory(transcript);
    let mut files = list_transcripts(&directory);
    for workflow_directory in list_directories(&directory.join("workflows")) {
        let mut workflow_files = list_transcripts(&workflow_directory);
        workflow_files.retain(|file| file.file_name().starts_with("agent-"));
        files.append(&mut workflow_files);
    }
    files
}

/// Returns the conversations in `config_directory` that started at or below one of `directories`.
pub fn find_transcripts(
    config_directory: &AbsolutePath,
    directories: &[AbsolutePath],
) -> Vec<AbsolutePath> {
    let names: Vec<_> = directories.iter().map(encode_directory_name).collect();
    let mut transcripts = Vec::new();
    for candidate in list_directories(&config_directory.join("projects")) {
        let candidate_name = candidate.file_name();
        let is_prefix = |name: &String| {
            candidate_name.starts_with(&name[..name.len().min(MAX_DIRECTORY_NAME_LENGTH)])
        };
        if !names.iter().any(is_prefix) {
            continue;
        }
        // `app/web` and `app-web` have the same name, so a prefix alone proves nothing.
        let is_exact = names.iter().any(|name| name == candidate_name);
        for file in list_transcripts(&candidate) {
            if is_exact || FORMAT.is_started_in(&file, directories) {
                transcripts.push(file);
            }
        }
    }
    transcripts
}

fn encode_directory_name(directory: &AbsolutePath) -> String {
    let encode_unit = |unit| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii_alphanumeric() => char::from(byte),
        _ => '-',
    };
    directory.as_str().encode_utf16().map(encode_unit).collect()
}
