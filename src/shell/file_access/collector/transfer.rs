//! The accesses of programs that copy, move or link their operands to a target.

use super::{AccessCollector, AccessDetails, ResolvedPath};
use crate::shell::file_access::access::AccessKind;
use crate::shell::file_access::found_paths::ANY_NAME;
use crate::shell::file_access::walker::SpelledPath;
use crate::shell::programs::{ArgumentValue, FileOperands, OptionRole, ProgramCall, UNKNOWN_VALUE};
use crate::system::FileType;

/// The operands of one transfer.
struct Transfer<'a> {
    call: &'a ProgramCall,
    sources: &'a [ArgumentValue],
    target: &'a ArgumentValue,
}

impl<'a> Transfer<'a> {
    fn new(call: &'a ProgramCall) -> Option<Self> {
        let (target, sources) = match call.get_role_values(OptionRole::TargetDirectory).last() {
            Some(target) => (target, call.operands.as_slice()),
            None => call.operands.split_last()?,
        };
        Some(Self {
            call,
            sources,
            target,
        })
    }

    fn is_synchronization(&self) -> bool {
        self.call.get_file_operands() == FileOperands::Synchronize
    }

    /// Returns the path of an operand `HOST:PATH`. A single letter is a drive, not a host.
    fn get_remote_path(&self, operand: &'a ArgumentValue) -> Option<&'a str> {
        let (host, path) = operand.text.split_once(':')?;
        let is_drive = matches!(host.as_bytes(), [letter] if letter.is_ascii_alphabetic());
        let is_remote = self.is_synchronization() && !is_drive && !host.contains('/');
        is_remote.then_some(path)
    }

    /// Returns whether `source` represents the entries of a directory.
    fn transfers_content(&self, source: &ArgumentValue) -> bool {
        let text = source.text.as_str();
        text == "." || text.ends_with("/.") || self.is_synchronization() && text.ends_with('/')
    }
}

impl<'a> AccessCollector<'a> {
    pub(super) fn add_transfer_accesses(&mut self, call: &'a ProgramCall) {
        let Some(transfer) = Transfer::new(call) else {
            return;
        };
        if let Some(details) = self.describe_source_access(call) {
            let sources = transfer.sources.iter();
            let local_sources = sources.filter(|source| transfer.get_remote_path(source).is_none());
            self.add_detailed_values(local_sources, &details);
        }
        if transfer.get_remote_path(transfer.target).is_some() {
            return;
        }
        let operation = call.get_file_operands();
        let paths = match self.kind {
            AccessKind::Write if operation != FileOperands::Link => {
                self.find_destinations(&transfer)
            }
            AccessKind::Overwrite if operation == FileOperands::Link => {
                self.find_destinations(&transfer)
            }
            AccessKind::Delete if call.has_role(OptionRole::DeleteExtraneous) => {
                if transfer
                    .sources
                    .iter()
                    .any(|source| transfer.transfers_content(source))
                {
                    self.resolve_delete_target(transfer.target)
                } else {
                    self.find_destinations(&transfer)
                }
            }
            AccessKind::Delete
                if operation == FileOperands::Move && !call.has_role(OptionRole::KeepTarget) =>
            {
                let file_system = self.environment.file_system;
                let mut overwritten = self.find_destinations(&transfer);
                overwritten.retain(|target| {
                    matches!(
                        file_system.get_file_type(&target.path),
                        Some(FileType::File | FileType::Link)
                    )
                });
                overwritten
            }
            _ => return,
        };
        self.add_paths(paths, &AccessDetails::default());
    }

    /// Returns the paths that the sources have after the transfer.
    fn find_destinations(&mut self, transfer: &Transfer) -> Vec<ResolvedPath> {
        let invocation = self.get_invocation();
        let mut targets = self.resolve_value(transfer.target, &invocation.directory);
        let has_many_targets = invocation.arguments[transfer.target.word_index]
            .found_by
            .is_some();
        if has_many_targets || transfer.call.has_role(OptionRole::NoTargetDirectory) {
            return targets;
        }
        let Some(target) = targets.pop() else {
            return Vec::new();
        };
        // If the last operand is a wildcard, its other matches are sources.
        let mut names: Vec<_> = targets
            .iter()
            .map(|source| source.path.file_name().to_owned())
            .collect();
        for source in transfer.sources {
            names.extend(self.get_source_names(transfer, source));
        }
        let is_directory = names.len() > 1
            || transfer.call.has_role(OptionRole::TargetDirectory)
            || transfer.call.has_role(OptionRole::DeleteExtraneous)
            || transfer.target.text.ends_with('/')
            || transfer
                .sources
                .iter()
                .any(|source| transfer.transfers_content(source))
            || self.environment.file_system.is_directory(&target.path);
        if is_directory || names.is_empty() {
            return names.iter().map(|name| target.join(name)).collect();
        }
        vec![target]
    }

    /// Returns the names of the files that `source` represents, and at least one.
    fn get_source_names(&mut self, transfer: &Transfer, source: &ArgumentValue) -> Vec<String> {
        let transfers_content = transfer.transfers_content(source);
        let mut names = Vec::new();
        if let Some(path) = transfer.get_remote_path(source) {
            let name = path
                .rsplit('/')
                .next()
                .filter(|name| !matches!(*name, "" | "."));
            names.extend(name.map(str::to_owned));
        } else {
            for resolved in self.resolve_value(source, &self.get_invocation().directory) {
                if transfers_content {
                    let directory = SpelledPath::new(&resolved.path, "");
                    let entries = self.walker.list_entries(&directory, |_, _| true);
                    names.extend(entries.into_iter().map(|(entry, _)| entry.word));
                } else {
                    names.push(resolved.path.file_name().to_owned());
                }
            }
        }
        if names.is_empty() {
            names.push(if transfers_content {
                ANY_NAME.into()
            } else {
                UNKNOWN_VALUE.into()
            });
        }
        names
    }
}
