//! The limits that keep the analysis linear in the length of the line, although loops, functions,
//! braces and variables can multiply it.

use crate::base::EvaluationError;

/// The most commands that are interpreted beyond those that the line has room for.
const MAX_REPEATED_COMMAND_COUNT: usize = 50_000;
/// The most bytes that expansions copy, beyond [`COPIES_PER_BYTE`] copies of the line.
const MAX_EXPANSION_SIZE: usize = 16 << 20;
/// The most words that expansions and wrappers produce, beyond one for each byte of the line.
const MAX_WORD_COUNT: usize = 250_000;
/// How often each byte of the line may be copied, as it passes through wrappers, pipes and scripts.
const COPIES_PER_BYTE: usize = 16;
/// The most words that the brace expansions of one line produce.
const MAX_BRACE_WORD_COUNT: usize = 20_000;
/// The most wildcards of `for` and `cd` that are expanded. Later ones stay unexpanded.
const MAX_LISTING_COUNT: usize = 64;

/// The work that the analysis of one line may still do.
pub(super) struct Budget {
    command_count: usize,
    byte_count: usize,
    word_count: usize,
    brace_word_count: usize,
    listing_count: usize,
}

impl Budget {
    /// Returns the budget for a line of `line_length` bytes.
    pub fn new(line_length: usize) -> Self {
        Self {
            command_count: MAX_REPEATED_COMMAND_COUNT + line_length / 2,
            byte_count: MAX_EXPANSION_SIZE + line_length.saturating_mul(COPIES_PER_BYTE),
            word_count: MAX_WORD_COUNT + line_length,
            brace_word_count: MAX_BRACE_WORD_COUNT,
            listing_count: MAX_LISTING_COUNT,
        }
    }

    /// Accounts for the expansion of one wildcard, and returns whether it is within the limit.
    pub fn try_charge_listing(&mut self) -> bool {
        let is_allowed = self.listing_count > 0;
        self.listing_count = self.listing_count.saturating_sub(1);
        is_allowed
    }

    /// Accounts for one command. The next [`Self::charge_bytes`] reports an exceeded limit.
    pub fn charge_command(&mut self) {
        self.command_count = self.command_count.saturating_sub(1);
    }

    /// Accounts for `count` words. The next [`Self::charge_bytes`] reports an exceeded limit.
    pub fn charge_words(&mut self, count: usize) {
        self.word_count = self.word_count.saturating_sub(count);
    }

    /// Accounts for `size` copied bytes. Fails if the limit on bytes, words or commands is reached.
    pub fn charge_bytes(&mut self, size: usize) -> Result<(), EvaluationError> {
        self.byte_count = self.byte_count.saturating_sub(size);
        if self.byte_count == 0 {
            return Err(EvaluationError::LimitExceeded {
                subject: "the command's expanded text",
                limit: MAX_EXPANSION_SIZE >> 20,
                unit: "MiB",
            });
        }
        if self.word_count == 0 {
            return Err(EvaluationError::LimitExceeded {
                subject: "the command's expanded text",
                limit: MAX_WORD_COUNT,
                unit: "words",
            });
        }
        if self.command_count == 0 {
            return Err(EvaluationError::LimitExceeded {
                subject: "the repetition in the command's loops and functions",
                limit: MAX_REPEATED_COMMAND_COUNT,
                unit: "commands",
            });
        }
        Ok(())
    }

    /// Accounts for a brace expansion of `word_count` words, or fails without accounting for it.
    pub fn charge_brace_words(&mut self, word_count: usize) -> Result<(), EvaluationError> {
        let remaining_count = self.brace_word_count.checked_sub(word_count);
        self.brace_word_count = remaining_count.ok_or(EvaluationError::LimitExceeded {
            subject: "the command's brace expansion",
            limit: MAX_BRACE_WORD_COUNT,
            unit: "words",
        })?;
        Ok(())
    }
}
