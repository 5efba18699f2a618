//! The coding agents that run hookify: what each sends, accepts, records and is configured by.

mod adapter;
pub mod claude_code;
mod codex;
mod copilot;
mod finding;
mod gemini;
mod message;
mod output;
mod patch;
mod payload;
mod payload_reader;
pub mod registry;
mod settings;
mod tool_mapping;
mod transcript;

pub use adapter::{EventName, HostAdapter};
pub use finding::{Finding, FindingLevel};
pub use message::format_messages;
pub use payload::add_prompt;
pub use payload_reader::{PayloadBuffer, parse_payload, read_payload};
pub use transcript::ReplayVisitor;
