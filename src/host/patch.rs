//! Parses the `*** Begin Patch` format, with which Codex and Copilot CLI edit files.

use anyhow::{Result, bail, ensure};

use super::payload::resolve_tool_path;
use crate::base::AbsolutePath;
use crate::event::{FileEdit, Operation, ToolCall};
use crate::json::JsonObject;

/// What a patch does to one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ChangeKind {
    Add,
    Update,
    Delete,
}

/// The lines that start the section of a file.
const FILE_HEADERS: [(&str, ChangeKind); 3] = [
    ("*** Add File:", ChangeKind::Add),
    ("*** Update File:", ChangeKind::Update),
    ("*** Delete File:", ChangeKind::Delete),
];
const MOVE_HEADER: &str = "*** Move to:";
/// The other directives, which name no file.
const IGNORED_DIRECTIVES: [&str; 4] = [
    "*** Begin Patch",
    "*** End Patch",
    "*** End of File",
    "*** Environment ID:",
];

/// The section of a patch for one file.
pub(super) struct FileChange {
    pub kind: ChangeKind,
    pub path: AbsolutePath,
    pub move_target: Option<AbsolutePath>,
    /// The added lines, each with its newline.
    pub added_text: String,
    removed_text: String,
}

impl FileChange {
    /// Returns a change of `path` that has no lines yet.
    pub fn new(kind: ChangeKind, path: AbsolutePath) -> Self {
        Self {
            kind,
            path,
            move_target: None,
            added_text: String::new(),
            removed_text: String::new(),
        }
    }

    /// Records `line` if it is an added or a removed line of a diff. Context is not written text.
    pub fn add_diff_line(&mut self, line: &str) {
        let (text, content) = match line.split_at_checked(1) {
            Some(("+", content)) => (&mut self.added_text, content),
            Some(("-", content)) => (&mut self.removed_text, content),
            _ => return,
        };
        text.push_str(content);
        text.push('\n');
    }

    /// Appends the change to `operations`. A move deletes its source and writes its target.
    pub fn append_operations(mut self, operations: &mut Vec<Operation>) {
        if self.kind == ChangeKind::Delete || self.move_target.is_some() {
            operations.push(Operation::DeleteFile {
                path: self.path.clone(),
                is_move_source: self.move_target.is_some(),
            });
        }
        if self.kind == ChangeKind::Update {
            self.added_text.pop();
            self.removed_text.pop();
        }
        if self.kind != ChangeKind::Delete {
            operations.push(Operation::WriteFile(FileEdit {
                path: Some(self.move_target.unwrap_or(self.path)),
                new_text: self.added_text.into(),
                old_text: self.removed_text.into(),
                replaces_file: self.kind == ChangeKind::Add,
                previous_content: None,
            }));
        }
    }
}

/// Returns the operations of `patch`, whose paths are relative to `cwd`. A patch without a file,
/// or with an unknown directive, is an error.
pub(super) fn parse_patch(patch: &str, cwd: &AbsolutePath) -> Result<Vec<Operation<'static>>> {
    let mut changes: Vec<FileChange> = Vec::new();
    for (line_index, line) in patch.lines().enumerate() {
        let is_in_update = changes
            .last()
            .is_some_and(|change| change.kind == ChangeKind::Update);
        // Indentation is tolerated, except where it marks a line as context.
        let directive = if is_in_update { line } else { line.trim() };
        let resolve_path = |path: &str| resolve_tool_path(cwd, path.trim());
        if !directive.starts_with("*** ") {
            if let Some(change) = changes.last_mut() {
                change.add_diff_line(line);
            }
        } else if let Some((kind, path)) = parse_file_header(directive) {
            changes.push(FileChange::new(kind, resolve_path(path)));
        } else if let Some(path) = directive.strip_prefix(MOVE_HEADER)
            && let Some(change) = changes.last_mut()
        {
            change.move_target = Some(resolve_path(path));
        } else if !IGNORED_DIRECTIVES
            .iter()
            .any(|known| directive.starts_with(known))
        {
            bail!(
                "line {} of the patch is an unknown directive",
                line_index + 1
            );
        }
    }
    ensure!(!changes.is_empty(), "the patch names no file");
    let mut operations = Vec::new();
    for change in changes {
        change.append_operations(&mut operations);
    }
    Ok(operations)
}

fn parse_file_header(line: &str) -> Option<(ChangeKind, &str)> {
    FILE_HEADERS
        .iter()
        .find_map(|&(header, kind)| Some((kind, line.strip_prefix(header)?)))
}

/// Names `tool`, a patch with `operations`, after the Claude Code tools that would do the same.
pub(super) fn set_patch_tool_name(tool: &mut ToolCall, operations: &[Operation]) {
    let is_write = |operation: &Operation| match operation {
        Operation::WriteFile(edit) => edit.replaces_file,
        _ => false,
    };
    tool.native_name = Some("apply_patch".into());
    // Codex passes the patch as `command`, but it is no command line.
    tool.input = JsonObject::default();
    if operations.iter().all(is_write) {
        tool.name = "Write".into();
        return;
    }
    tool.name = "Edit".into();
    if operations.iter().any(is_write) {
        tool.aliases = &["Write"];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn describe_patch(patch: &str) -> Vec<String> {
        let operations = parse_patch(patch, &AbsolutePath::from_text("/project")).unwrap();
        let describe = |operation: &Operation| match operation {
            Operation::WriteFile(edit) => {
                let (old, new) = (edit.old_text.decode(), edit.new_text.decode());
                format!("write {} {old:?} {new:?}", edit.path.as_ref().unwrap())
            }
            Operation::DeleteFile {
                path,
                is_move_source,
            } => format!("delete {path} {is_move_source}"),
            other => panic!("unexpected operation {other:?}"),
        };
        operations.iter().map(describe).collect()
    }

    #[test]
    fn parses_adds_updates_moves_and_deletes() {
        let patch = "*** Begin Patch\r\n*** Add File: new file.txt\r\n+*** Delete File: text\r\n\
            *** Update File: a.txt\n*** Move to: ../c.txt\n@@ fn main\n *** Delete File: context\n\
            -one\n+uno\n@@\n+dos\n*** End of File\n*** Delete File: /old.txt\n*** End Patch\n";
        let expected = [
            r#"write /project/new file.txt "" "*** Delete File: text\n""#,
            "delete /project/a.txt true",
            r#"write /c.txt "one" "uno\ndos""#,
            "delete /old.txt false",
        ];
        assert_eq!(describe_patch(patch), expected);
    }

    #[test]
    fn tolerates_heredoc_and_indented_header() {
        let patch = "<<'EOF'\n*** Begin Patch\n  *** Delete File: a \n*** End Patch\nEOF";
        assert_eq!(describe_patch(patch), ["delete /project/a false"]);
    }

    #[test]
    fn rejects_unknown_formats() {
        let unknown_directive = "*** Add File: a\n+x\n*** Link File: b";
        for patch in ["", "--- a/x\n+++ b/x\n+text", unknown_directive] {
            assert!(parse_patch(patch, &AbsolutePath::from_text("/project")).is_err());
        }
    }
}
