//! Cancels a running `fancy-regex` search, which may otherwise take exponential time.
//!
//! The library has no interface for that, but it reads its input through a trait at each step.

use std::ops::Range;
use std::panic;
use std::sync::atomic::{AtomicBool, Ordering};

use fancy_regex::Input;

/// A haystack that unwinds the searching thread, without calling the panic hook, when it is read
/// after `is_cancelled` has been set.
pub struct CancellableInput<'a> {
    pub text: &'a str,
    pub is_cancelled: &'a AtomicBool,
}

impl CancellableInput<'_> {
    fn get_text(&self) -> &str {
        if self.is_cancelled.load(Ordering::Relaxed) {
            panic::resume_unwind(Box::new(()));
        }
        self.text
    }
}

impl Input for CancellableInput<'_> {
    type Match<'t>
        = Range<usize>
    where
        Self: 't;

    fn len(&self) -> usize {
        self.get_text().len()
    }

    fn as_bytes(&self) -> &[u8] {
        self.get_text().as_bytes()
    }

    fn is_char_boundary(&self, offset: usize) -> bool {
        self.text.is_char_boundary(offset)
    }

    fn is_ascii(&self) -> bool {
        self.text.is_ascii()
    }

    fn prev_codepoint_ix(&self, offset: usize) -> usize {
        self.text.prev_codepoint_ix(offset)
    }

    fn make_match(&self, start: usize, end: usize) -> Range<usize> {
        start..end
    }

    fn advance_position(&self, offset: usize) -> usize {
        self.text.advance_position(offset)
    }
}
