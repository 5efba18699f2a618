//! The payloads, responses, transcripts and settings of each supported host.

mod claude_code;
mod codex;
mod copilot;
mod gemini;
mod session;
