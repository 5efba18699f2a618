//! What the tests with real clients share: a temporary machine and a scripted model.
#![allow(dead_code, reason = "each test binary uses a subset")]

pub mod model;
pub mod protocols;
pub mod sandbox;
