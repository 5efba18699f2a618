//! Fuzzes `invariants::check_regex`.
#![no_main]

#[allow(dead_code)]
#[path = "../../tests/properties/fixture.rs"]
mod fixture;
#[allow(dead_code)]
#[path = "../../tests/properties/invariants.rs"]
mod invariants;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| invariants::check_regex(bytes));
