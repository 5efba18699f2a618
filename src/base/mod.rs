//! Types that every layer uses: paths, deadlines, evaluation errors and escaping.

mod dialect;
mod error;
mod escape;
mod limits;
mod path;

pub use dialect::Dialect;
pub use error::EvaluationError;
pub use escape::{escape_control_characters, escape_multiline_text, is_control_character};
pub use limits::{
    Deadline, EVENT_TIMEOUT, MAX_FILE_TEXT_SIZE, MAX_NESTING_DEPTH, MAX_PAYLOAD_SIZE,
    MAX_RULE_FILE_SIZE, MIN_RULE_TIMEOUT, RULE_TIMEOUT,
};
pub use path::{AbsolutePath, PathStyle, iter_relative_ancestors, strip_directory_prefix};
