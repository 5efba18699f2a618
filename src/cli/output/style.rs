//! The colours and weights of the output.

use anstyle::{AnsiColor, Style};

use crate::rule::Action;

/// Ordinary text.
pub const PLAIN: Style = Style::new();
/// Names and headings.
pub const BOLD: Style = PLAIN.bold();
/// Paths and hints.
pub const DIM: Style = PLAIN.dimmed();
/// Errors and blocks.
pub const RED: Style = AnsiColor::Red.on_default().bold();
/// States that need attention.
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
/// Success.
pub const GREEN: Style = AnsiColor::Green.on_default().bold();
/// Labels and warnings.
pub const CYAN: Style = AnsiColor::Cyan.on_default().bold();

/// Returns the style of the name of `action`.
pub fn get_action_style(action: Action) -> Style {
    match action {
        Action::Block => RED,
        Action::Ask => YELLOW,
        Action::Warn => CYAN,
    }
}
