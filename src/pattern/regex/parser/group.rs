//! Parses the constructs that start with `(`.

use super::{ParseResult, Parser};
use crate::pattern::error::SyntaxError;
use crate::pattern::regex::ast::{Ast, LookaroundKind};

/// The deepest nesting of groups in a regex.
const MAX_GROUP_DEPTH: usize = 30;

impl Parser<'_> {
    /// Parses the rest of the group whose `(` is at `start`. Returns `None` if it only sets flags,
    /// which then apply up to the end of the enclosing group.
    pub(super) fn parse_group(&mut self, start: usize) -> ParseResult<Option<Ast>> {
        let outer_flags = self.flags;
        let node = if !self.consume_prefix("?") {
            self.group_names.push("");
            Ast::Capture(self.parse_group_body(start)?)
        } else if let Some(kind) = self.parse_lookaround_kind() {
            Ast::Lookaround(self.parse_group_body(start)?, kind)
        } else if self.consume_prefix("P<") || self.consume_prefix("<") {
            self.parse_group_name(start)?;
            Ast::Capture(self.parse_group_body(start)?)
        } else if self.consume_prefix("P=") {
            let group_number = self.parse_group_reference(start)?;
            Ast::Backreference(group_number, self.flags.get_case_folding())
        } else if self.consume_prefix(">") {
            Ast::Atomic(self.parse_group_body(start)?)
        } else if self.consume_prefix("(") {
            self.parse_conditional(start)?
        } else {
            self.parse_flags(start)?;
            if self.consume_prefix(")") {
                return Ok(None);
            }
            self.consume_prefix(":");
            *self.parse_group_body(start)?
        };
        self.flags = outer_flags;
        Ok(Some(node))
    }

    fn parse_lookaround_kind(&mut self) -> Option<LookaroundKind> {
        let text = self.get_remaining_text();
        let mut kinds = LookaroundKind::ALL.into_iter();
        let kind = kinds.find(|kind| text.starts_with(kind.get_syntax()))?;
        self.offset += kind.get_syntax().len();
        Some(kind)
    }

    fn parse_group_name(&mut self, start: usize) -> ParseResult<()> {
        let message = match self.consume_until('>') {
            None | Some("") => "missing group name".into(),
            Some(name) if self.group_names.contains(&name) => {
                format!("duplicate group name `{name}`")
            }
            Some(name) => {
                self.group_names.push(name);
                return Ok(());
            }
        };
        let help = "write `(?P<name>…)` with a unique name";
        Err(SyntaxError::new(start, message, help))
    }

    fn parse_group_body(&mut self, start: usize) -> ParseResult<Box<Ast>> {
        self.enter_group(start)?;
        let body = self.parse_alternation()?;
        self.exit_group(start)?;
        Ok(Box::new(body))
    }

    fn parse_conditional(&mut self, start: usize) -> ParseResult<Ast> {
        let group_number = self.parse_group_reference(start)?;
        self.enter_group(start)?;
        let mut branches = [self.parse_concat()?, Ast::EMPTY];
        if self.consume_prefix("|") {
            branches[1] = self.parse_concat()?;
        }
        self.exit_group(start)?;
        Ok(Ast::Conditional(group_number, Box::new(branches)))
    }

    fn enter_group(&mut self, start: usize) -> ParseResult<()> {
        if self.depth == MAX_GROUP_DEPTH {
            let message = format!("group nesting exceeds the limit of {MAX_GROUP_DEPTH} levels");
            let help = "flatten the regex, or split it into several conditions";
            return Err(SyntaxError::new(start, message, help));
        }
        self.depth += 1;
        Ok(())
    }

    fn exit_group(&mut self, start: usize) -> ParseResult<()> {
        self.depth -= 1;
        if !self.consume_prefix(")") {
            let help = r"add `)`, or write `\(` for a literal parenthesis";
            return Err(SyntaxError::new(start, "unclosed `(`", help));
        }
        Ok(())
    }

    /// Applies the flags of `(?i)` or `(?-i:`, and stops before the `)` or `:`.
    fn parse_flags(&mut self, start: usize) -> ParseResult<()> {
        let flags_start = self.offset;
        let mut is_enabled = true;
        loop {
            match self.peek_byte() {
                Some(b':') => return Ok(()),
                Some(b')') if self.offset > flags_start => return Ok(()),
                _ => {}
            }
            match self.consume_character() {
                Some('i') => self.flags.ignore_case = is_enabled,
                Some('m') => self.flags.is_multiline = is_enabled,
                Some('s') => self.flags.is_dot_all = is_enabled,
                Some('x') => self.flags.is_verbose = is_enabled,
                Some('a') => self.flags.is_ascii = is_enabled,
                Some('u') => self.flags.is_ascii = !is_enabled,
                Some('-') if is_enabled => is_enabled = false,
                _ => {
                    let message = format!("unknown group syntax `{}`", self.get_text_since(start));
                    let help = r"write `(?:…)`, or `\(` for a literal parenthesis";
                    return Err(SyntaxError::new(start, message, help));
                }
            }
        }
    }

    /// Parses a group's name or number and the following `)`, and returns the group's number.
    fn parse_group_reference(&mut self, start: usize) -> ParseResult<usize> {
        let reference = self.consume_until(')').unwrap_or_default();
        self.resolve_group_reference(start, reference)
    }

    /// Returns the number of the preceding group whose name or number is `reference`.
    pub(super) fn resolve_group_reference(
        &self,
        start: usize,
        reference: &str,
    ) -> ParseResult<usize> {
        let has_name = |name: &&str| !name.is_empty() && *name == reference;
        if let Some(index) = self.group_names.iter().position(has_name) {
            return Ok(index + 1);
        }
        match reference.parse() {
            Ok(number) if (1..=self.group_names.len()).contains(&number) => Ok(number),
            _ => Err(SyntaxError::new(
                start,
                format!("reference to undefined group `{reference}`"),
                "define the group before the reference; groups are numbered from 1",
            )),
        }
    }
}
