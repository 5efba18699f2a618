//! Interprets redirections: the files that they open, and the data that flows through them.

use std::rc::Rc;

use super::command::CallRequest;
use super::{Frame, Interpreter, Outcome};
use crate::base::AbsolutePath;
use crate::shell::analysis::{
    Argument, FileRedirect, FileWrite, InvocationId, RedirectMode, Stream,
};
use crate::shell::syntax::MappedString;
use crate::shell::syntax::ast::{CommandId, Redirect, RedirectKind, WordPart};

/// The most writes that a file may consist of for `cat` and `<` to yield its text.
const MAX_REPLAYED_WRITE_COUNT: usize = 16;

/// The expanded redirections of one command.
#[derive(Default)]
struct Redirections {
    /// Each file, and whether it receives standard output.
    files: Vec<(FileRedirect, bool)>,
    /// The data that replaces standard input.
    input: Option<Stream>,
}

impl Interpreter<'_> {
    /// Calls `run` with the redirections of `command` in effect. `run` returns the outermost
    /// invocation that it recorded for the command, if it is a simple command with a program.
    pub(super) fn run_redirected(
        &mut self,
        frame: &Frame,
        command: CommandId,
        run: impl FnOnce(&mut Self, &Frame) -> (Outcome, Option<InvocationId>),
    ) -> Outcome {
        let redirects = &frame.tree[command].redirects;
        if redirects.is_empty() {
            return run(self, frame).0;
        }
        let mut redirections = Redirections::default();
        self.run_alternatives(
            frame,
            redirects.iter().map(|redirect| &redirect.word),
            |interpreter| {
                for redirect in redirects
                    .iter()
                    .filter(|redirect| !is_output_to_process(redirect))
                {
                    interpreter.expand_redirect(frame, command, redirect, &mut redirections);
                }
                Outcome::Unknown
            },
        );
        let input = redirections.input.unwrap_or_else(|| frame.input.clone());
        let body_frame = Frame {
            input,
            ..frame.clone()
        };
        let (mut outcome, mut invocation) = (Outcome::Unknown, None);
        let mut output = Stream::Unknown;
        let is_sent_to_standard_error = |redirect: &Redirect| {
            redirect.kind == RedirectKind::Duplicate
                && frame.tree.get_text(&redirect.word.span) == "2"
        };
        if redirects
            .iter()
            .any(|redirect| is_standard_output(redirect) || is_sent_to_standard_error(redirect))
        {
            output = self.capture_output(|interpreter| {
                (outcome, invocation) = run(interpreter, &body_frame)
            });
        } else {
            (outcome, invocation) = run(self, &body_frame);
        }
        for redirect in redirects
            .iter()
            .filter(|redirect| is_output_to_process(redirect))
        {
            let input = if is_standard_output(redirect) {
                output.clone()
            } else {
                Stream::Unknown
            };
            self.expand_unsplit_word(
                &Frame {
                    input,
                    ..frame.clone()
                },
                command,
                &redirect.word,
            );
        }
        if !redirections.files.is_empty() {
            let owner = match invocation {
                Some(outermost) => self.find_innermost_local_invocation(outermost),
                None => self.record_invocation(frame, CallRequest::new(command, Vec::new())),
            };
            self.attach_redirects(frame, owner, redirections.files, &output);
        }
        outcome
    }

    fn expand_redirect(
        &mut self,
        frame: &Frame,
        command: CommandId,
        redirect: &Redirect,
        result: &mut Redirections,
    ) {
        let mode = match redirect.kind {
            RedirectKind::Input => RedirectMode::Read,
            RedirectKind::Output { is_append, .. } => RedirectMode::Write {
                is_append,
                content: Stream::Unknown,
            },
            RedirectKind::HereString | RedirectKind::Heredoc { .. } => {
                let mut text = self
                    .expand_unsplit_word(&frame.descend_hidden(), command, &redirect.word)
                    .value;
                match redirect.kind {
                    RedirectKind::HereString => text.push_separator("\n"),
                    RedirectKind::Heredoc {
                        strips_tabs: true, ..
                    } => text = text.strip_leading_tabs(),
                    _ => {}
                }
                result.input = Some(Stream::Text(Rc::new(text)));
                return;
            }
            RedirectKind::Duplicate => return,
        };
        if let [WordPart::InputSubstitution(_, body)] = &redirect.word.parts[..] {
            result.input = Some(self.run_substitution(&frame.descend_hidden(), body));
            return;
        }
        let targets = self.expand_words(frame, command, std::slice::from_ref(&redirect.word));
        self.check_truncation(frame, &targets);
        for target in targets {
            if redirect.kind == RedirectKind::Input {
                result.input = Some(self.read_file(frame, &target));
            }
            let directory = self.state.get_directory().clone();
            let file = FileRedirect {
                target,
                directory,
                mode: mode.clone(),
            };
            result.files.push((file, is_standard_output(redirect)));
        }
    }

    /// Returns the last local invocation of the chain of wrappers that starts at `outermost`.
    fn find_innermost_local_invocation(&self, outermost: InvocationId) -> InvocationId {
        let mut innermost = outermost;
        while let Some(next) = self.analysis.invocations.get(innermost.0 + 1)
            && next.parent == Some(innermost)
            && next.command == self.analysis[outermost].command
            && next.kind.is_local()
        {
            innermost.0 += 1;
        }
        innermost
    }

    fn attach_redirects(
        &mut self,
        frame: &Frame,
        owner: InvocationId,
        files: Vec<(FileRedirect, bool)>,
        output: &Stream,
    ) {
        for (mut file, is_standard_output) in files {
            if is_standard_output && let RedirectMode::Write { is_append, content } = &mut file.mode
            {
                content.clone_from(output);
                let write = FileWrite {
                    invocation: owner,
                    is_append: *is_append,
                    content: output.clone(),
                };
                self.record_write(frame, &file.directory, &file.target, write);
            }
            self.analysis.invocations[owner.0].redirects.push(file);
        }
    }

    /// Remembers `write`, for the commands that later read or run the file `target`.
    pub(super) fn record_write(
        &mut self,
        frame: &Frame,
        directory: &AbsolutePath,
        target: &Argument,
        write: FileWrite,
    ) {
        if target.as_str().starts_with("/dev/") {
            return;
        }
        let path = frame.join_path(directory, target.as_str());
        self.written_paths
            .insert(path.file_name().into(), path.clone());
        self.analysis
            .file_writes
            .entry(path)
            .or_default()
            .push(write);
    }

    /// Returns the text that the line has written to `path` so far.
    pub(super) fn get_written_text(&mut self, path: &AbsolutePath) -> Option<MappedString> {
        let write_count = self.analysis.file_writes.get(path)?.len();
        if !self.charge_bytes(write_count) {
            return None;
        }
        let text = self
            .analysis
            .get_written_text(path, InvocationId(self.analysis.invocations.len()))?;
        Some(text).filter(|text| self.charge_bytes(text.get_allocation_size()))
    }

    /// Returns the content of `file`, which is known if the line has written all of it.
    pub(super) fn read_file(&mut self, frame: &Frame, file: &Argument) -> Stream {
        let create_file_stream = || Stream::File(Rc::new(file.clone()));
        if self.analysis.file_writes.is_empty() {
            return create_file_stream();
        }
        let path = frame.join_path(self.state.get_directory(), file.as_str());
        let writes = self
            .analysis
            .file_writes
            .get(&path)
            .map_or(&[][..], Vec::as_slice);
        if writes.len() > MAX_REPLAYED_WRITE_COUNT || writes.iter().all(|write| write.is_append) {
            return create_file_stream();
        }
        self.get_written_text(&path)
            .map_or(Stream::Edited, |text| Stream::Text(Rc::new(text)))
    }
}

fn is_standard_output(redirect: &Redirect) -> bool {
    matches!(
        redirect.kind,
        RedirectKind::Output {
            is_standard_output: true,
            ..
        }
    )
}

/// Returns whether `redirect` is `> >(…)`.
fn is_output_to_process(redirect: &Redirect) -> bool {
    matches!(redirect.word.parts[..], [WordPart::OutputSubstitution(..)])
}
