//! Every parser keeps its invariants on arbitrary input.

use fastrand::Rng;
use hookify::json::{JsonObject, RawJson};
use serde_json::{Value, json};

use crate::create_seeded_generators;
use crate::generators::{
    generate_text, get_frontmatter_tokens, get_inline_program_tokens, get_powershell_tokens,
    get_shell_tokens,
};
use crate::invariants::{check_cache_file, check_command, check_regex, check_rule_file};
use crate::shell::generators::concatenate_tokens;

#[test]
fn parsers_accept_random_bytes() {
    for mut random in create_seeded_generators(500) {
        let bytes: Vec<_> = (0..random.usize(..40)).map(|_| random.u8(..)).collect();
        for check_invariants in [
            check_rule_file,
            check_regex,
            check_command,
            check_cache_file,
        ] {
            check_invariants(&bytes);
        }
    }
}

fn check_random_commands(tokens: &[&str], seed_count: u64) {
    for mut random in create_seeded_generators(seed_count) {
        check_command(concatenate_tokens(&mut random, tokens, 16).as_bytes());
    }
}

#[test]
fn analysis_accepts_random_shell_tokens() {
    check_random_commands(&get_shell_tokens(), 2000);
}

#[test]
fn analysis_accepts_random_powershell_tokens() {
    check_random_commands(&get_powershell_tokens(), 500);
}

#[test]
fn analysis_accepts_random_inline_program_tokens() {
    check_random_commands(&get_inline_program_tokens(), 500);
}

#[test]
fn compiler_accepts_random_frontmatter_tokens() {
    let tokens = get_frontmatter_tokens();
    for mut random in create_seeded_generators(10_000) {
        let frontmatter = concatenate_tokens(&mut random, &tokens, 14);
        check_rule_file(format!("---\n{frontmatter}\n---\n").as_bytes());
    }
}

#[test]
fn json_scanner_agrees_with_serde_json() {
    for mut random in create_seeded_generators(3000) {
        let document = json!({"key": generate_json_value(&mut random, 3)});
        let json = if random.bool() {
            format!("{document:#}")
        } else {
            document.to_string()
        };
        assert_json_equals(
            JsonObject::parse(&json).get("key").unwrap(),
            &document["key"],
        );
        let truncated_json = &json[..json.floor_char_boundary(random.usize(..json.len()))];
        assert!(JsonObject::parse(truncated_json).get("key").is_none());
    }
}

fn generate_json_string(random: &mut Rng) -> String {
    let tokens = ["\\", "\"", "{", "]", ",", ":", " ", "\n"];
    concatenate_tokens(random, &tokens, 4) + &generate_text(random)
}

fn generate_json_value(random: &mut Rng, depth: usize) -> Value {
    let members = 0..random.usize(..4);
    match random.usize(..if depth == 0 { 2 } else { 4 }) {
        0 => random
            .choice([json!(true), json!(-1.5e30), json!(0)])
            .unwrap(),
        1 => generate_json_string(random).into(),
        2 => members
            .map(|_| generate_json_value(random, depth - 1))
            .collect(),
        _ => members
            .map(|_| {
                (
                    generate_json_string(random),
                    generate_json_value(random, depth - 1),
                )
            })
            .collect(),
    }
}

fn assert_json_equals(actual: RawJson, expected: &Value) {
    assert_eq!(
        &serde_json::from_str::<Value>(actual.as_raw()).unwrap(),
        expected
    );
    assert_eq!(actual.to_str().as_deref(), expected.as_str());
    let items = actual.to_items();
    assert_eq!(items.len(), expected.as_array().map_or(0, Vec::len));
    for (index, item) in items.into_iter().enumerate() {
        assert_json_equals(item, &expected[index]);
    }
    for (key, expected_member) in expected.as_object().into_iter().flatten() {
        assert_json_equals(actual.to_object().get(key).unwrap(), expected_member);
    }
}
