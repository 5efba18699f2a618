//! The installed plugin in the real Claude Code client, with a scripted model.
#![allow(clippy::unwrap_used)]

mod client;
mod commands;
mod enforcement;
#[path = "../harness/mod.rs"]
mod harness;
mod history;
mod installation;
