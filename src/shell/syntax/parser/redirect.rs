//! Parses redirections and the bodies of heredocs.

use super::{Parser, PendingHeredoc};
use crate::shell::syntax::ast::{CommandId, Redirect, RedirectKind, Span, Word, WordPart};

/// Each operator precedes the operators that are its prefixes.
const OPERATORS: [&str; 12] = [
    "<<<", "<<-", "<<", "<&", "<>", "<", "&>>", "&>", ">>", ">|", ">&", ">",
];
const MAX_DESCRIPTOR_LENGTH: usize = 3;

impl Parser<'_> {
    /// Adds the redirection that starts here to `command`. Returns whether there is one.
    pub(super) fn parse_redirect(&mut self, command: CommandId) -> bool {
        let rest = self.get_rest();
        let digits = rest
            .bytes()
            .take(MAX_DESCRIPTOR_LENGTH)
            .take_while(u8::is_ascii_digit);
        let (descriptor, rest) = rest.split_at(digits.count());
        if !rest.starts_with(['<', '>', '&']) || rest.starts_with("<(") || rest.starts_with(">(") {
            return false;
        }
        let Some(operator) = OPERATORS
            .into_iter()
            .find(|operator| rest.starts_with(operator))
        else {
            return false;
        };
        self.offset += descriptor.len() + operator.len();
        self.skip_blanks();
        let mut word = self.parse_word();
        let text = &self.source.as_str()[word.span.clone()];
        let kind = match operator {
            _ if text.is_empty() => {
                self.record_syntax_error();
                RedirectKind::Duplicate
            }
            "<<<" => RedirectKind::HereString,
            "<<" | "<<-" => {
                self.pending_heredocs.push(PendingHeredoc {
                    command,
                    redirect_index: self.script[command].redirects.len(),
                    strips_tabs: operator == "<<-",
                });
                // Only the span of the delimiter is needed, until the body replaces it.
                word.parts.clear();
                RedirectKind::Heredoc {
                    span: Span::default(),
                    strips_tabs: false,
                }
            }
            "<&" | ">&"
                if text
                    .bytes()
                    .all(|byte| byte.is_ascii_digit() || byte == b'-') =>
            {
                RedirectKind::Duplicate
            }
            "<" | "<>" | "<&" => RedirectKind::Input,
            _ => RedirectKind::Output {
                is_append: operator.ends_with(">>"),
                is_standard_output: matches!(descriptor, "" | "1"),
            },
        };
        self.script.commands[command.0]
            .redirects
            .push(Redirect { kind, word });
        true
    }

    /// Parses the bodies of the pending heredocs, which start here.
    pub(super) fn parse_heredoc_bodies(&mut self) {
        for heredoc in std::mem::take(&mut self.pending_heredocs) {
            let redirect = &self.script[heredoc.command].redirects[heredoc.redirect_index];
            let spelling = &self.source.as_str()[redirect.word.span.clone()];
            let delimiter = spelling.replace(['\'', '"', '\\'], "");
            let closing_line = self.find_closing_line(&delimiter, heredoc.strips_tabs);
            if closing_line.is_none() {
                self.record_syntax_error();
            }
            let closing_line = closing_line.unwrap_or(self.end..self.end);
            let body = self.offset..closing_line.start;
            let part = if delimiter == spelling {
                let outer_end = std::mem::replace(&mut self.end, body.end);
                let parts = self.parse_nested(|parser| parser.parse_expanded_text(None));
                self.end = outer_end;
                WordPart::DoubleQuoted(body.clone(), parts)
            } else {
                WordPart::SingleQuoted(body.clone())
            };
            self.offset = closing_line.end;
            self.consume_text("\n");
            self.script.commands[heredoc.command.0].redirects[heredoc.redirect_index] = Redirect {
                kind: RedirectKind::Heredoc {
                    span: body.start..closing_line.end,
                    strips_tabs: heredoc.strips_tabs,
                },
                word: Word {
                    span: body,
                    parts: vec![part],
                },
            };
        }
    }

    /// Finds the line that ends a heredoc. Inside a substitution, bash also accepts `EOF)`.
    fn find_closing_line(&self, delimiter: &str, strips_tabs: bool) -> Option<Span> {
        let mut start = self.offset;
        for line in self.get_rest().split('\n') {
            let content = if strips_tabs {
                line.trim_start_matches('\t')
            } else {
                line
            };
            if let Some(rest) = content.strip_prefix(delimiter)
                && (matches!(rest, "" | "\r") || self.depth > 0 && rest.starts_with(')'))
            {
                return Some(start..start + line.len() - rest.len());
            }
            start += line.len() + 1;
        }
        None
    }
}
