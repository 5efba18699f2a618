//! Finds the commands of the typed line that may be skipped while the line continues.

use std::ops::Range;

use crate::shell::analysis::{Invocation, ShellAnalysis};
use crate::shell::syntax::ast::{CommandId, CommandKind, ListOperator, Pipeline, Script};

/// The programs that are run to test a condition. Any other is assumed to succeed before `&&`.
const TEST_PROGRAMS: &str = "test [ false grep";

/// A part of the typed line that runs only under a condition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct ConditionalScope {
    /// The commands that run together.
    pub span: Range<usize>,
    /// The `if` command, if this is the body of one of its clauses.
    pub if_command: Option<CommandId>,
    /// Whether this is the body of `else`.
    pub is_else: bool,
}

/// The innermost conditional scope of each command of the typed line.
pub(super) struct ConditionalScopes(Vec<Option<ConditionalScope>>);

impl ConditionalScopes {
    pub fn new(analysis: &ShellAnalysis) -> Self {
        let tree = &analysis.scripts[0].tree;
        let mut scopes = Self(vec![None; tree.commands.len()]);
        scopes.assign_list(tree, &tree.body, None);
        for (index, command) in tree.commands.iter().enumerate() {
            let outer = scopes.0[index].clone();
            if let CommandKind::If(clauses) = &command.kind {
                for clause in clauses {
                    let scope = create_scope(tree, &clause.body).map(|scope| ConditionalScope {
                        if_command: Some(CommandId(index)),
                        is_else: clause.condition.is_empty(),
                        ..scope
                    });
                    scopes.assign_list(tree, &clause.condition, outer.clone());
                    scopes.assign_list(tree, &clause.body, scope);
                }
                continue;
            }
            for list in command.iter_lists() {
                let scope = match command.kind {
                    CommandKind::Case { .. } | CommandKind::While(_) => create_scope(tree, list),
                    _ => outer.clone(),
                };
                scopes.assign_list(tree, list, scope);
            }
        }
        scopes
    }

    fn assign_list(&mut self, tree: &Script, list: &[Pipeline], outer: Option<ConditionalScope>) {
        for chain in list.chunk_by(|_, next| next.operator == ListOperator::And) {
            let mut scope = outer.clone();
            for (index, pipeline) in chain.iter().enumerate() {
                let is_alternative = pipeline.operator == ListOperator::Or;
                for stage in &pipeline.stages {
                    self.0[stage.0] = if is_alternative {
                        create_scope(tree, &chain[..1])
                    } else {
                        scope.clone()
                    };
                }
                if is_test_pipeline(tree, pipeline) {
                    scope = create_scope(tree, &chain[index + 1..]);
                }
            }
        }
    }

    /// Returns the scope of `invocation`, or of the typed command that starts its script.
    pub fn get_scope(
        &self,
        analysis: &ShellAnalysis,
        invocation: &Invocation,
    ) -> Option<&ConditionalScope> {
        let mut reference = invocation.command;
        while let Some(parent) = analysis.scripts[reference.script.0].parent {
            reference = parent;
        }
        self.0[reference.command.0].as_ref()
    }
}

fn create_scope(tree: &Script, list: &[Pipeline]) -> Option<ConditionalScope> {
    let start = tree[*list.first()?.stages.first()?].span.start;
    let end = tree[*list.last()?.stages.last()?].span.end;
    Some(ConditionalScope {
        span: start..end,
        if_command: None,
        is_else: false,
    })
}

fn is_test_pipeline(tree: &Script, pipeline: &Pipeline) -> bool {
    pipeline.stages.last().is_some_and(|stage| {
        let command = &tree[*stage];
        let program = command
            .get_simple_words()
            .first()
            .map(|word| tree.get_text(&word.span));
        matches!(command.kind, CommandKind::Test(_))
            || TEST_PROGRAMS.split(' ').any(|name| Some(name) == program)
    })
}
