//! Interprets a command line without running it. It walks the syntax tree in execution order,
//! tracks the shell's state, and records an invocation for each program.
//!
//! Every command is interpreted at least once, whether or not its conditions can hold.

mod braces;
mod budget;
mod builtins;
mod command;
mod compound;
mod expansion;
mod fields;
mod inline_programs;
mod input_arguments;
mod lists;
mod nested;
mod output;
mod parameters;
mod powershell;
mod redirects;
mod script_files;
mod state;
mod static_output;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::rc::Rc;

use budget::Budget;
use output::OutputBuffer;
use state::{Binding, ShellState};

use super::analysis::{
    AnalysisEnvironment, AnalyzedScript, CommandReference, InvocationId, InvocationKind,
    PrerequisiteId, ScriptId, ScriptKind, ShellAnalysis, Stream,
};
use super::programs::UNKNOWN_VALUE;
use super::scripts::ScriptLoader;
use super::syntax::ast::{CommandId, Script};
use super::syntax::{MappedString, parse_script};
use crate::base::{AbsolutePath, Dialect, EvaluationError, MAX_NESTING_DEPTH};

const NESTING_ERROR: EvaluationError = EvaluationError::LimitExceeded {
    subject: "the command's nesting",
    limit: MAX_NESTING_DEPTH,
    unit: "levels",
};

/// Returns what `source` runs. It never fails: see [`ShellAnalysis::get_error`].
///
/// Time and memory are linear in `source`. The file system and the environment are only consulted
/// for what the line uses: a variable that it does not set, the wildcards of `for` and `cd`, a `cd`
/// from several possible directories, the repository's root, and followed scripts.
pub fn analyze_command(
    source: &str,
    dialect: Dialect,
    environment: &AnalysisEnvironment,
) -> ShellAnalysis {
    let mut interpreter = Interpreter {
        environment,
        analysis: ShellAnalysis::default(),
        state: ShellState::new(environment.cwd.clone()),
        budget: Budget::new(source.len()),
        output: None,
        functions: Vec::new(),
        shadowed_variables: Vec::new(),
        script_loader: ScriptLoader::default(),
        active_scripts: Vec::new(),
        written_paths: Default::default(),
        next_origin: source.len() + 1,
    };
    let tree = Rc::new(parse_script(MappedString::new(source, 0), dialect, 0));
    let frame = Frame {
        tree,
        script: ScriptId(0),
        dialect,
        depth: 0,
        kind: InvocationKind::Direct,
        is_in_container: false,
        parent: None,
        runs_after: None,
        is_status_hidden: false,
        is_background: false,
        input: Stream::Edited,
        found_by: None,
        followed: None,
    };
    interpreter.run_parsed_script(&frame, ScriptKind::Line, None);
    interpreter.run_uncalled_functions();
    interpreter.analysis
}

struct Interpreter<'a> {
    environment: &'a AnalysisEnvironment<'a>,
    analysis: ShellAnalysis,
    state: ShellState,
    budget: Budget,
    /// What has been written to standard output, if a pipe, a file or a substitution receives it.
    output: Option<OutputBuffer>,
    functions: Vec<Function>,
    /// For each running function, the bindings that its `local` variables hide.
    shadowed_variables: Vec<Vec<(Rc<str>, Option<Binding>)>>,
    script_loader: ScriptLoader,
    /// The path and the name of each script file that is running, to detect cycles.
    active_scripts: Vec<(AbsolutePath, Rc<str>)>,
    /// The path that the line last wrote, by file name.
    written_paths: std::collections::BTreeMap<String, AbsolutePath>,
    /// The first origin that neither the line nor a followed script has.
    next_origin: usize,
}

/// What a command inherits from the commands that contain or start it.
#[derive(Clone)]
struct Frame {
    tree: Rc<Script>,
    script: ScriptId,
    dialect: Dialect,
    depth: usize,
    kind: InvocationKind,
    is_in_container: bool,
    parent: Option<InvocationId>,
    runs_after: Option<PrerequisiteId>,
    is_status_hidden: bool,
    is_background: bool,
    input: Stream,
    /// The `find` whose results `{}` represents.
    found_by: Option<InvocationId>,
    /// The name of the followed script, and the span of the typed command that starts it.
    followed: Option<(Rc<str>, Range<usize>)>,
}

impl Frame {
    fn get_reference(&self, command: CommandId) -> CommandReference {
        CommandReference {
            script: self.script,
            command,
        }
    }

    fn get_origin(&self, offset: usize) -> usize {
        self.tree.source.get_origin(offset)
    }

    /// Returns a copy for commands one level deeper.
    fn descend(&self) -> Self {
        Self {
            depth: self.depth + 1,
            ..self.clone()
        }
    }

    /// Returns a copy for commands one level deeper whose exit status is lost.
    fn descend_hidden(&self) -> Self {
        Self {
            is_status_hidden: true,
            ..self.descend()
        }
    }

    fn join_path(&self, directory: &AbsolutePath, path: &str) -> AbsolutePath {
        directory.join_with_style(path, self.dialect.get_path_style())
    }
}

/// The definition of a shell function.
struct Function {
    frame: Frame,
    body: CommandId,
    directory: AbsolutePath,
    is_called: bool,
    is_running: bool,
}

/// How a command ends, as far as the commands after it depend on that.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    /// It is assumed to succeed, as `cd` and assignments are.
    Success,
    /// It may succeed or fail.
    Unknown,
    /// It ends the shell.
    Exit,
}

fn create_unknown_string(origin: usize) -> MappedString {
    MappedString::new_generated(UNKNOWN_VALUE.encode_utf8(&mut [0; 4]), origin)
}

impl Interpreter<'_> {
    fn record_error(&mut self, error: EvaluationError) {
        self.analysis.error.get_or_insert(error);
    }

    /// Accounts for `size` bytes of copied text. Returns whether the budget allows more work than
    /// interpreting each remaining command once.
    fn charge_bytes(&mut self, size: usize) -> bool {
        let result = self.budget.charge_bytes(size);
        result.map_err(|error| self.record_error(error)).is_ok()
    }

    /// Returns whether the limits allow a wrapped command, a script or a function to run in `frame`.
    fn can_enter(&mut self, frame: &Frame) -> bool {
        if frame.depth > MAX_NESTING_DEPTH {
            self.record_error(NESTING_ERROR);
            return false;
        }
        self.charge_bytes(0)
    }

    /// Parses and interprets the script `source` that `command` runs, in the current shell state.
    fn run_script(
        &mut self,
        frame: &Frame,
        command: CommandId,
        source: MappedString,
        kind: ScriptKind,
    ) -> Outcome {
        if !self.can_enter(frame) || !self.charge_bytes(source.get_allocation_size()) {
            return Outcome::Unknown;
        }
        let script_frame = Frame {
            tree: Rc::new(parse_script(source, frame.dialect, frame.depth)),
            script: ScriptId(self.analysis.scripts.len()),
            ..frame.clone()
        };
        self.run_parsed_script(&script_frame, kind, Some(frame.get_reference(command)))
    }

    fn run_parsed_script(
        &mut self,
        frame: &Frame,
        kind: ScriptKind,
        parent: Option<CommandReference>,
    ) -> Outcome {
        if frame.tree.is_too_deep {
            self.record_error(NESTING_ERROR);
        }
        self.analysis.scripts.push(AnalyzedScript {
            tree: frame.tree.clone(),
            dialect: frame.dialect,
            kind,
            parent,
            is_in_container: frame.is_in_container,
            followed_name: frame.followed.as_ref().map(|(name, _)| name.clone()),
        });
        self.run_list(frame, &frame.tree.body).outcome
    }

    /// Calls `run`, and then discards its changes to the shell's state.
    fn run_in_subshell(&mut self, run: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let checkpoint = self.state.create_checkpoint();
        let scope_lengths = self.shadowed_variables.last().map(Vec::len);
        let outcome = run(self);
        if let Some((scope, length)) = self.shadowed_variables.last_mut().zip(scope_lengths) {
            scope.truncate(length);
        }
        self.state.roll_back(checkpoint);
        if outcome == Outcome::Exit {
            Outcome::Unknown
        } else {
            outcome
        }
    }
}
