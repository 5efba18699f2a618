//! The record of what a call does, independent of any rule's conditions, which `test` prints.

use std::rc::Rc;

use super::command::AnalyzedCommand;
use super::context::EvaluationContext;
use super::subject::{Performer, Subject};
use super::trace::InvocationTrace;
use crate::base::{AbsolutePath, Deadline, RULE_TIMEOUT};
use crate::event::{EventKind, EventKindSet};
use crate::shell::{Argument, InvocationId, git};

/// The invocations and the file operations that rules are evaluated on.
#[derive(Default)]
pub struct CallTrace {
    /// The invocations of a shell tool's command, indexed by [`InvocationId`].
    pub invocations: Vec<InvocationTrace>,
    /// The file operations of the tool and of those invocations, including git's discards.
    pub file_operations: Vec<FileOperationTrace>,
}

/// One read, write or delete.
pub struct FileOperationTrace {
    /// The kind of the operation.
    pub kind: EventKind,
    /// The file or directory.
    pub path: AbsolutePath,
    /// The word to display instead of `path`, if that has a value from the environment.
    pub unexpanded_word: Option<Rc<str>>,
    /// The invocation that performs it, or `None` if the tool does.
    pub invocation: Option<InvocationId>,
}

/// Returns what the event of `context` does, as a rule with this value of `follow_scripts` sees it.
pub fn trace_call(context: &EvaluationContext, follow_scripts: bool) -> CallTrace {
    let mut trace = CallTrace::default();
    for subject in context.get_subjects() {
        trace.add_file_operation(subject);
    }
    let Some(command) = context.get_command(follow_scripts) else {
        return trace;
    };
    for kind in EventKindSet::FILE_OPERATIONS.iter_kinds() {
        for subject in command.get_subjects(kind, &context.resolver) {
            trace.add_file_operation(subject);
        }
    }
    for (id, invocation) in command.analysis.iter_invocations() {
        trace
            .invocations
            .push(trace_invocation(context, command, id, None));
        if git::may_discard_files(invocation) {
            for (path, _) in context
                .find_discarded_files(command, id, Deadline::after(RULE_TIMEOUT))
                .unwrap_or_default()
            {
                trace.add_file_operation(&Subject::new(
                    EventKind::Delete,
                    Some(path),
                    Performer::Invocation(id),
                ));
            }
        }
    }
    trace
}

/// Describes the invocation `id`. The branches are those of the repository of `path`, if it is given.
pub(super) fn trace_invocation(
    context: &EvaluationContext,
    command: &AnalyzedCommand,
    id: InvocationId,
    path: Option<&AbsolutePath>,
) -> InvocationTrace {
    let invocation = &command.analysis[id];
    let words: Vec<_> = invocation
        .arguments
        .iter()
        .map(Argument::get_unexpanded_text)
        .collect();
    InvocationTrace {
        text: words.join(" "),
        span: invocation.span.clone(),
        directory: invocation.directory.clone(),
        branches: context
            .get_branches(Some((command, id)), path)
            .unwrap_or_default(),
        script: invocation.script.clone(),
    }
}

impl CallTrace {
    fn add_file_operation(&mut self, subject: &Subject) {
        if let Some(path) = &subject.path
            && EventKindSet::FILE_OPERATIONS.has_kind(subject.kind)
        {
            self.file_operations.push(FileOperationTrace {
                kind: subject.kind,
                path: path.clone(),
                unexpanded_word: subject.unexpanded_word.clone(),
                invocation: subject.get_invocation(),
            });
        }
    }
}
