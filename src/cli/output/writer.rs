//! The buffer that a subcommand writes its report to.

use std::fmt::Write as _;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::ops::Range;

use anstyle::Style;
use anyhow::{Context, Result};
use serde::Serialize;
use textwrap::WordSplitter;

use super::style::PLAIN;
use super::text::{Excerpt, get_width, truncate_text};
use crate::base::{escape_control_characters, is_control_character};

/// The width at which a line is truncated if the output is not a terminal.
const PIPE_WIDTH: usize = 160;
/// The width of a terminal that reports none.
const DEFAULT_TERMINAL_WIDTH: usize = 80;
/// The narrowest terminal that the output adapts to.
const MIN_TERMINAL_WIDTH: usize = 40;
/// The number of spaces between the columns of a table.
const COLUMN_GAP: usize = 2;

/// Collects styled text. Every method but [`Self::write_verbatim`] escapes control characters.
pub struct OutputWriter {
    /// Whether `--json` was given.
    pub is_json: bool,
    /// `None` if the output is not a terminal.
    terminal_width: Option<usize>,
    /// The width of the current line.
    column: usize,
    buffer: String,
}

impl OutputWriter {
    /// Returns an empty writer for standard output.
    pub fn new(is_json: bool) -> Self {
        let terminal_width = match terminal_size::terminal_size_of(io::stdout()) {
            _ if !io::stdout().is_terminal() => None,
            Some((width, _)) => Some(usize::from(width.0).max(MIN_TERMINAL_WIDTH)),
            None => Some(DEFAULT_TERMINAL_WIDTH),
        };
        Self {
            is_json,
            terminal_width,
            column: 0,
            buffer: String::new(),
        }
    }

    /// Returns the width at which lines are truncated.
    pub fn get_max_width(&self) -> usize {
        self.terminal_width.unwrap_or(PIPE_WIDTH)
    }

    /// Appends `text` to the current line.
    pub fn write(&mut self, style: Style, text: impl AsRef<str>) -> &mut Self {
        let text = escape_control_characters(text.as_ref());
        self.column += get_width(&text);
        let _ = write!(self.buffer, "{style}{text}{style:#}");
        self
    }

    /// Appends `count` spaces.
    pub fn write_spaces(&mut self, count: usize) -> &mut Self {
        self.write(PLAIN, " ".repeat(count))
    }

    /// Appends `text`, padded to a table column of `width` and the gap after it.
    pub fn write_cell(&mut self, style: Style, text: &str, width: usize) -> &mut Self {
        self.write(style, text)
            .write_spaces(width.saturating_sub(get_width(text)) + COLUMN_GAP)
    }

    /// Ends the current line.
    pub fn end_line(&mut self) -> &mut Self {
        self.buffer.push('\n');
        self.column = 0;
        self
    }

    /// Ends the current line with as much of `text` as fits.
    pub fn write_truncated(&mut self, style: Style, text: &str) -> &mut Self {
        let text = truncate_text(text, self.get_max_width().saturating_sub(self.column));
        self.write(style, text).end_line()
    }

    /// Ends the current line with `text`. On a terminal it is wrapped, with a hanging indent.
    pub fn write_wrapped(&mut self, style: Style, text: &str) -> &mut Self {
        let Some(terminal_width) = self.terminal_width else {
            return self.write(style, text).end_line();
        };
        let indent = self.column;
        let width = terminal_width
            .saturating_sub(indent)
            .max(MIN_TERMINAL_WIDTH / 2);
        let options = textwrap::Options::new(width)
            .break_words(false)
            .word_splitter(WordSplitter::NoHyphenation);
        for line in textwrap::wrap(&escape_control_characters(text), options) {
            self.write_spaces(indent - self.column)
                .write(style, line)
                .end_line();
        }
        self
    }

    /// Writes each line of `text` after `indent` spaces, and wraps it on a terminal.
    pub fn write_paragraph(&mut self, indent: usize, style: Style, text: &str) -> &mut Self {
        for line in text.lines() {
            if !line.is_empty() {
                self.write_spaces(indent);
            }
            self.write_wrapped(style, line);
        }
        self
    }

    /// Writes `label` in `style` after `indent` spaces, and then `text`, wrapped on a terminal.
    pub fn write_labelled(
        &mut self,
        indent: usize,
        style: Style,
        label: &str,
        text: &str,
    ) -> &mut Self {
        self.write_spaces(indent)
            .write(style, label)
            .write_spaces(1)
            .write_wrapped(PLAIN, text)
    }

    /// Writes the line of `text` in which `span` starts, and carets under the span.
    pub fn write_excerpt(&mut self, indent: usize, style: Style, text: &str, span: Range<usize>) {
        let excerpt = Excerpt::new(text, span, self.get_max_width().saturating_sub(indent));
        self.write_spaces(indent).write(PLAIN, &excerpt.prefix);
        self.write(style, &excerpt.matched)
            .write(PLAIN, &excerpt.suffix)
            .end_line();
        let carets = "^".repeat(get_width(&excerpt.matched).max(1));
        self.write_spaces(indent + get_width(&excerpt.prefix))
            .write(style, carets)
            .end_line();
    }

    /// Appends `text` unescaped. It must be hookify's own, or already escaped.
    pub fn write_verbatim(&mut self, text: &str) -> &mut Self {
        self.buffer.push_str(text);
        self
    }

    /// Writes `report` as indented JSON, with the characters that a terminal interprets escaped.
    pub fn write_json(&mut self, report: &impl Serialize) -> Result<()> {
        for character in serde_json::to_string_pretty(report)?.chars() {
            if is_control_character(character) && character != '\n' {
                write!(self.buffer, "\\u{:04x}", u32::from(character))?;
            } else {
                self.buffer.push(character);
            }
        }
        self.end_line();
        Ok(())
    }

    /// Writes the buffer to standard output, without styles unless that accepts them.
    pub fn flush(&mut self) -> Result<()> {
        let mut text = std::mem::take(&mut self.buffer);
        let mut stdout = anstream::stdout().lock();
        if stdout.current_choice() == anstream::ColorChoice::Never {
            // The stream would strip the styles too, but with one write for each line.
            text = anstream::adapter::strip_str(&text).to_string();
        }
        ignore_broken_pipe(
            stdout
                .write_all(text.as_bytes())
                .and_then(|()| stdout.flush()),
        )
    }
}

/// Returns the `result` of a write to standard output, of which a closed pipe is no error.
pub fn ignore_broken_pipe(result: io::Result<()>) -> Result<()> {
    match result {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_terminal_gets_a_hanging_indent_and_unbroken_words() {
        let mut output = OutputWriter::new(false);
        output.terminal_width = Some(40);
        let text = "remove the key from .claude/some-long-directory/settings.local.json and retry";
        output.write_labelled(2, PLAIN, "fix:", text);
        let expected = "  fix: remove the key from\n       .claude/some-long-directory/settings.local.json\n       and retry\n";
        assert_eq!(output.buffer, expected);
    }
}
