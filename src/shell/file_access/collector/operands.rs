//! The accesses that follow from a program's operands and options, as its specification says.

use super::{AccessCollector, AccessDetails, ResolvedPath};
use crate::shell::file_access::access::AccessKind;
use crate::shell::file_access::name_filter::expand_name_filters;
use crate::shell::programs::{ArgumentValue, FileOperands, OptionRole, ProgramCall, Traits};
use crate::system::{FileType, Repository};

/// Returns the `length` bytes of `value` from `start` on.
fn slice_value(value: &ArgumentValue, start: usize, length: usize) -> ArgumentValue {
    ArgumentValue {
        text: value.text[start..start + length].to_owned(),
        word_index: value.word_index,
        offset: value.offset + start,
    }
}

/// Returns the file of `@FILE`, `NAME=@FILE;type=…` or `NAME=<FILE`.
fn find_uploaded_file(value: &ArgumentValue) -> Option<ArgumentValue> {
    let (name, file) = value.text.split_once(['@', '<'])?;
    let has_field_name = name.ends_with('=') && name.matches('=').count() == 1;
    if !name.is_empty() && !has_field_name {
        return None;
    }
    Some(slice_value(
        value,
        name.len() + 1,
        file.find(';').unwrap_or(file.len()),
    ))
}

/// Returns the file of the operand `PREFIXFILE`, such as `if=FILE`.
fn strip_value_prefix(value: &ArgumentValue, prefix: &str) -> Option<ArgumentValue> {
    let file = value.text.strip_prefix(prefix)?;
    Some(slice_value(value, prefix.len(), file.len()))
}

/// Returns whether `word` ends like `app.yml` or `.env`, and not like `v1.2` or `main..topic`.
fn has_extension(word: &str) -> bool {
    word.rsplit_once('.').is_some_and(|(stem, extension)| {
        !stem.ends_with('.') && extension.starts_with(char::is_alphabetic)
    })
}

/// Returns the operands of a filter that are files: all but its pattern or script.
fn get_filtered_files(call: &ProgramCall) -> impl Iterator<Item = &ArgumentValue> {
    let pattern_roles = [
        OptionRole::Pattern,
        OptionRole::PatternFile,
        OptionRole::Program,
    ];
    let has_pattern_option = pattern_roles.into_iter().any(|role| call.has_role(role));
    // In `sed -i '' SCRIPT FILE`, the empty word is the backup suffix that BSD requires.
    let is_in_place = call.has_role(OptionRole::InPlace);
    let operands = call.operands.iter().chain(&call.forwarded_operands);
    operands
        .filter(move |operand| !is_in_place || !operand.text.is_empty())
        .skip(usize::from(!has_pattern_option))
}

impl<'a> AccessCollector<'a> {
    pub(super) fn add_argument_accesses(&mut self) {
        let call = &self.get_invocation().call;
        if call.spec.is_none() || call.is_dry_run() {
            return;
        }
        self.add_option_accesses(call);
        if call.has_role(OptionRole::NoContent) && !call.has_role(OptionRole::Content) {
            return;
        }
        let operands = &call.operands;
        match call.get_file_operands() {
            FileOperands::None => {}
            FileOperands::Read => self.add_values(AccessKind::Read, operands),
            FileOperands::ReadFirst => {
                let first = operands.first().or(call.forwarded_operands.first());
                self.add_values(AccessKind::Read, first);
            }
            FileOperands::InPlaceFilter if !call.has_role(OptionRole::InPlace) => {}
            FileOperands::Filter | FileOperands::InPlaceFilter | FileOperands::Search => {
                self.add_filter_accesses(call)
            }
            FileOperands::Replace => self.add_values(AccessKind::Write, operands.iter().skip(2)),
            FileOperands::Edit => self.add_values(AccessKind::Write, operands),
            FileOperands::Tee => {
                let is_append = call.has_role(OptionRole::Append);
                if let Some(details) = self.describe_output(&self.get_invocation().input, is_append)
                {
                    self.add_detailed_values(operands, &details);
                }
            }
            FileOperands::Delete => self.add_deletes(call),
            FileOperands::Copy
            | FileOperands::Synchronize
            | FileOperands::Move
            | FileOperands::Link => {
                self.add_transfer_accesses(call);
            }
            FileOperands::Find => self.add_find_deletes(call),
            FileOperands::Tar => self.add_tar_accesses(call),
            FileOperands::Zip => self.add_zip_accesses(call),
            FileOperands::BlockCopy => {
                for operand in operands {
                    self.add_values(AccessKind::Read, &strip_value_prefix(operand, "if="));
                    self.add_values(AccessKind::Write, &strip_value_prefix(operand, "of="));
                }
            }
            FileOperands::History if !call.has_role(OptionRole::Content) => {}
            FileOperands::Revisions | FileOperands::History => self.add_revision_reads(call),
        }
    }

    /// Adds an access of `kind` for each of `values`, if that is the kind being collected.
    pub(super) fn add_values<'v>(
        &mut self,
        kind: AccessKind,
        values: impl IntoIterator<Item = &'v ArgumentValue>,
    ) {
        if kind == self.kind {
            let is_append = self.get_invocation().call.has_role(OptionRole::Append);
            self.add_detailed_values(
                values,
                &AccessDetails {
                    is_append,
                    ..AccessDetails::default()
                },
            );
        }
    }

    pub(super) fn add_detailed_values<'v>(
        &mut self,
        values: impl IntoIterator<Item = &'v ArgumentValue>,
        details: &AccessDetails,
    ) {
        for value in values {
            let paths = match self.kind {
                AccessKind::Delete => self.resolve_delete_target(value),
                _ => self.resolve_value(value, &self.get_invocation().directory),
            };
            self.add_paths(paths, details);
        }
    }

    fn add_option_accesses(&mut self, call: &ProgramCall) {
        self.add_values(AccessKind::Read, call.get_role_values(OptionRole::Input));
        self.add_values(
            AccessKind::Read,
            call.get_role_values(OptionRole::PatternFile),
        );
        let uploads = call.get_role_values(OptionRole::Upload);
        let uploaded_files: Vec<_> = uploads.filter_map(find_uploaded_file).collect();
        self.add_values(AccessKind::Read, &uploaded_files);
        let output_kind = if call.has_trait(Traits::TEXT_FILTER) {
            AccessKind::Write
        } else {
            AccessKind::Overwrite
        };
        self.add_values(output_kind, call.get_role_values(OptionRole::Output));
    }

    fn add_filter_accesses(&mut self, call: &ProgramCall) {
        if call.has_role(OptionRole::InPlace) {
            self.add_values(AccessKind::Write, get_filtered_files(call));
        }
        if self.kind != AccessKind::Read {
            return;
        }
        let directory = &self.get_invocation().directory;
        let mut paths = Vec::new();
        for file in get_filtered_files(call) {
            paths.extend(self.resolve_value(file, directory));
        }
        if let [operand] = call.operands.as_slice()
            && paths.is_empty()
            && call.has_trait(Traits::OPTIONAL_PATTERN)
        {
            paths = self.resolve_value(operand, directory);
            let file_system = self.environment.file_system;
            paths.retain(|file| {
                file_system.get_file_type(&file.path).is_some()
                    && !file_system.is_directory(&file.path)
            });
        }
        let is_recursive = call.get_file_operands() == FileOperands::Search
            || call.has_role(OptionRole::Recursive);
        if is_recursive && get_filtered_files(call).next().is_none() {
            paths.push(ResolvedPath {
                path: directory.clone(),
                unexpanded_word: None,
            });
        }
        self.add_paths(paths.iter().cloned(), &AccessDetails::default());
        self.add_name_filter_reads(call, paths);
    }

    fn add_name_filter_reads(&mut self, call: &ProgramCall, mut directories: Vec<ResolvedPath>) {
        if !call.has_role(OptionRole::Include) {
            return;
        }
        let file_system = self.environment.file_system;
        directories
            .retain(|searched| file_system.get_file_type(&searched.path) != Some(FileType::File));
        for filter in call.get_role_values(OptionRole::Include) {
            let names = match expand_name_filters(&filter.text) {
                Ok(names) => names,
                Err(error) => {
                    self.walker.error.get_or_insert(error);
                    return;
                }
            };
            for name in &names {
                for directory in &directories {
                    if !self.walker.count_entry() {
                        return;
                    }
                    self.add_paths([directory.join(name)], &AccessDetails::default());
                }
            }
        }
    }

    /// Each `-C` applies to the operands after it.
    fn add_tar_accesses(&mut self, call: &'a ProgramCall) {
        let archives = call.get_role_values(OptionRole::Archive);
        if !call.has_role(OptionRole::Create) {
            return self.add_values(AccessKind::Read, archives);
        }
        self.add_values(AccessKind::Overwrite, archives);
        let Some(details) = self.describe_source_access(call) else {
            return;
        };
        let mut directory = self.get_invocation().directory.clone();
        let mut changes = call.get_role_values(OptionRole::TargetDirectory).peekable();
        for operand in &call.operands {
            while let Some(change) =
                changes.next_if(|change| change.word_index < operand.word_index)
            {
                directory = directory.join(&change.text);
            }
            let paths = self.resolve_value(operand, &directory);
            self.add_paths(paths, &details);
        }
    }

    fn add_zip_accesses(&mut self, call: &ProgramCall) {
        self.add_values(AccessKind::Overwrite, call.operands.first());
        if let Some(details) = self.describe_source_access(call) {
            let exclusion = call
                .options
                .iter()
                .find(|option| option.role == Some(OptionRole::Exclude));
            let end_index = exclusion.map_or(usize::MAX, |option| option.word_index);
            let files = call.operands.iter().skip(1);
            self.add_detailed_values(files.filter(|file| file.word_index < end_index), &details);
        }
    }

    /// Returns the details of the access to a source of a copy or an archive, or `None` if it has
    /// no access of the kind being collected.
    pub(super) fn describe_source_access(&self, call: &ProgramCall) -> Option<AccessDetails> {
        let is_move = call.get_file_operands() == FileOperands::Move;
        let has_access = match self.kind {
            AccessKind::Read => !is_move && call.get_file_operands() != FileOperands::Link,
            AccessKind::Delete => is_move || call.has_role(OptionRole::DeleteSources),
            AccessKind::Write | AccessKind::Overwrite => false,
        };
        if !has_access {
            return None;
        }
        Some(AccessDetails {
            is_lossless: self.kind == AccessKind::Delete,
            ..AccessDetails::default()
        })
    }

    /// An operand is `REVISION:PATH`, or a path if it follows `--`, has an extension or exists.
    fn add_revision_reads(&mut self, call: &ProgramCall) {
        if self.kind != AccessKind::Read {
            return;
        }
        let file_system = self.environment.file_system;
        let directory = &self.get_invocation().directory;
        let mut root = None;
        for operand in &call.operands {
            let is_pathspec = call.is_after_separator(operand.word_index);
            // `:!PATH`, `:^PATH` and `:(exclude)PATH` leave files out.
            if [":!", ":^", ":("]
                .iter()
                .any(|magic| operand.text.starts_with(magic))
            {
                continue;
            }
            let split_operand = match operand.text.strip_prefix(":/") {
                Some(path) if is_pathspec => Some((":", path)),
                _ => operand.text.rsplit_once(':').filter(|_| !is_pathspec),
            };
            let paths = if let Some((revision, path)) = split_operand {
                let base = if path.starts_with("./") || path.starts_with("../") {
                    directory
                } else {
                    root.get_or_insert_with(|| {
                        let repository = Repository::discover(file_system, directory);
                        repository.map_or_else(|| directory.clone(), |repository| repository.root)
                    })
                };
                self.resolve_value(&slice_value(operand, revision.len() + 1, path.len()), base)
            } else {
                let mut paths = self.resolve_value(operand, directory);
                paths.extend(self.expand_quoted_wildcard(operand));
                let could_be_revision = !is_pathspec && !has_extension(&operand.text);
                paths.retain(|file| {
                    !could_be_revision || file_system.get_file_type(&file.path).is_some()
                });
                paths
            };
            self.add_paths(paths, &AccessDetails::default());
        }
    }
}
