//! Finds the invocations that a position in a searched text, or a command of a script, belongs to.

use std::cmp::Reverse;

use crate::shell::analysis::{
    CommandReference, InvocationId, InvocationRegion, MappedHaystack, ShellAnalysis,
};
use crate::shell::syntax::ast::RedirectKind;

impl ShellAnalysis {
    /// Returns the invocations of the innermost command that contains the byte at `offset` of
    /// `haystack`: its wrappers and its program, for each time that it runs. A command contains its
    /// heredocs. The result is empty for a separator, a comment or a keyword.
    pub fn find_invocations(&self, haystack: &MappedHaystack, offset: usize) -> Vec<InvocationId> {
        let innermost = self
            .iter_enclosing_regions(haystack.get_origin(offset))
            .next();
        innermost.map_or_else(Vec::new, |region| region.invocations.clone())
    }

    fn iter_enclosing_regions(&self, origin: usize) -> impl Iterator<Item = &InvocationRegion> {
        let regions = self
            .cache
            .invocation_regions
            .get_or_init(|| self.build_invocation_regions());
        let last_index = regions
            .partition_point(|region| region.origins.start <= origin)
            .checked_sub(1);
        std::iter::successors(last_index, |&index| regions[index].parent_index)
            .map(|index| &regions[index])
            .filter(move |region| region.origins.contains(&origin))
    }

    fn build_invocation_regions(&self) -> Vec<InvocationRegion> {
        let mut entries = Vec::new();
        for (id, invocation) in self.iter_invocations() {
            let tree = &self.scripts[invocation.command.script.0].tree;
            let command = &tree[invocation.command.command];
            // The redirections of a compound command do not make it the owner of its keywords.
            if command.iter_lists().next().is_none() {
                entries.push((invocation.origin_span.clone(), id));
            }
            for redirect in &command.redirects {
                if let RedirectKind::Heredoc { span, .. } = &redirect.kind {
                    entries.extend(
                        tree.source
                            .iter_origin_ranges(span.clone())
                            .map(|origins| (origins, id)),
                    );
                }
            }
        }
        entries.sort_by_key(|(origins, _)| (origins.start, Reverse(origins.end)));
        let mut regions: Vec<InvocationRegion> = Vec::new();
        for group in entries.chunk_by(|(first, _), (second, _)| first == second) {
            let origins = group[0].0.clone();
            let mut parent_index = regions.len().checked_sub(1);
            while let Some(candidate) = parent_index.map(|index| &regions[index])
                && candidate.origins.end <= origins.start
            {
                parent_index = candidate.parent_index;
            }
            let invocations = group.iter().map(|&(_, id)| id).collect();
            regions.push(InvocationRegion {
                origins,
                invocations,
                parent_index,
            });
        }
        regions
    }

    /// Returns the invocations of `command`, in execution order.
    pub(super) fn get_command_invocations(&self, command: CommandReference) -> &[InvocationId] {
        let sorted_ids = self.cache.invocations_by_command.get_or_init(|| {
            let mut ids: Vec<_> = (0..self.invocations.len()).map(InvocationId).collect();
            if !ids.is_sorted_by_key(|&id| self[id].command) {
                ids.sort_unstable_by_key(|&id| (self[id].command, id));
            }
            ids
        });
        let later_ids = &sorted_ids[sorted_ids.partition_point(|&id| self[id].command < command)..];
        &later_ids[..later_ids.partition_point(|&id| self[id].command == command)]
    }
}
