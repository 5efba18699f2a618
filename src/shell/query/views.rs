//! The parts of a line by how they are quoted, for rules about how a command is written.

use serde::{Deserialize, Serialize};

use crate::shell::analysis::ShellAnalysis;
use crate::shell::syntax::ast::{Span, WordPart};

/// A part of a command line, selected by how it is quoted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum View {
    /// The command as it was received.
    Raw,
    /// The command without the contents of quotes and heredocs.
    Code,
    /// The contents of single quotes and quoted heredocs.
    Literal,
    /// The contents of double quotes and unquoted heredocs.
    Expanded,
}

impl ShellAnalysis {
    /// Returns the text of `view`. Separate contents are joined by newlines.
    pub fn get_view(&self, view: View) -> String {
        let source = self.get_source();
        match view {
            View::Raw => source.into(),
            View::Code => remove_spans(
                source,
                0..source.len(),
                &self.collect_spans(WordPart::collect_quoted_text),
            ),
            View::Literal => {
                let spans = self.collect_spans(collect_literal_span);
                spans
                    .into_iter()
                    .map(|span| &source[span])
                    .collect::<Vec<_>>()
                    .join("\n")
            }
            View::Expanded => {
                let literal_spans = self.collect_spans(collect_literal_span);
                let mut spans = self.collect_spans(collect_expanded_span);
                spans.dedup_by(|inner, outer| inner.start < outer.end);
                let contents = spans
                    .into_iter()
                    .map(|span| remove_spans(source, span, &literal_spans));
                contents.collect::<Vec<_>>().join("\n")
            }
        }
    }

    /// Returns the non-empty spans that `collect` yields for the word parts of the typed line, sorted.
    fn collect_spans(&self, collect: fn(&WordPart, &mut Vec<Span>)) -> Vec<Span> {
        let mut spans = Vec::new();
        for word in self.scripts[0]
            .tree
            .commands
            .iter()
            .flat_map(|command| command.iter_words())
        {
            word.visit_parts(&mut |part| collect(part, &mut spans));
        }
        spans.retain(|span| !span.is_empty());
        spans.sort_by_key(|span| span.start);
        spans
    }
}

fn collect_literal_span(part: &WordPart, spans: &mut Vec<Span>) {
    if let WordPart::SingleQuoted(span) | WordPart::Decoded(span, _) = part {
        spans.push(span.clone());
    }
}

fn collect_expanded_span(part: &WordPart, spans: &mut Vec<Span>) {
    if let WordPart::DoubleQuoted(span, _) = part {
        spans.push(span.clone());
    }
}

/// Returns `span` of `source` without those of the sorted `removed_spans` that are inside it.
fn remove_spans(source: &str, span: Span, removed_spans: &[Span]) -> String {
    let first_index = removed_spans.partition_point(|removed| removed.start < span.start);
    let mut text = String::new();
    let mut start = span.start;
    for removed in removed_spans[first_index..]
        .iter()
        .take_while(|removed| removed.end <= span.end)
    {
        text.push_str(&source[start..removed.start.max(start)]);
        start = start.max(removed.end);
    }
    text + &source[start..span.end]
}
