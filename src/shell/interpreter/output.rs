//! Collects what the commands of a pipe, a redirection or a substitution write to standard output.

use std::rc::Rc;

use super::{Interpreter, create_unknown_string};
use crate::shell::analysis::Stream;
use crate::shell::syntax::MappedString;

/// The output of each command so far.
pub(super) type OutputBuffer = Vec<Stream>;

impl Interpreter<'_> {
    /// Calls `run`, and returns what it writes to standard output.
    pub(super) fn capture_output(&mut self, run: impl FnOnce(&mut Self)) -> Stream {
        let outer_buffer = self.output.replace(OutputBuffer::new());
        run(self);
        let mut streams = std::mem::replace(&mut self.output, outer_buffer).unwrap_or_default();
        if streams.len() == 1 {
            return streams.swap_remove(0);
        }
        self.concatenate_streams(&streams)
    }

    /// Calls `run`, and drops what it writes to standard output.
    pub(super) fn discard_output(&mut self, run: impl FnOnce(&mut Self)) {
        let outer_buffer = self.output.take();
        run(self);
        self.output = outer_buffer;
    }

    /// Appends `stream` to standard output.
    pub(super) fn write_output(&mut self, stream: Stream) {
        if let Some(buffer) = &mut self.output {
            buffer.push(stream);
        }
    }

    /// Returns the data of `streams` in sequence, with a line of unknown text for each that has none.
    pub(super) fn concatenate_streams(&mut self, streams: &[Stream]) -> Stream {
        let is_edit = streams.iter().all(Stream::is_edit);
        let texts = streams.iter().filter_map(Stream::get_text);
        let size: usize = texts.clone().map(MappedString::get_allocation_size).sum();
        if !streams.is_empty() && (texts.count() == 0 || !self.charge_bytes(size)) {
            return if is_edit {
                Stream::Edited
            } else {
                Stream::Unknown
            };
        }
        let mut text = MappedString::default();
        for stream in streams {
            if let Some(known_text) = stream.get_text() {
                text.append(known_text);
            } else {
                text.append(&create_unknown_string(text.get_origin(text.len())));
                text.push_separator("\n");
            }
        }
        if is_edit {
            Stream::Text(Rc::new(text))
        } else {
            Stream::Generated(Rc::new(text))
        }
    }
}
