//! The regex dialect agrees with Python's `re`, and no optimization changes a match.

use std::io::BufWriter;
use std::ops::Range;
use std::process::{Command, Stdio};
use std::time::Duration;

use hookify::base::Deadline;
use hookify::pattern::Regex;

use crate::create_seeded_generators;
use crate::generators::{generate_regex, generate_text};
use crate::invariants::{check_regex, copy_through_serde};

/// Prints, for each case, the character index of the first match, -1 for no match, or null if the
/// pattern is invalid.
const PYTHON_SEARCH_SCRIPT: &str = "
import json, re, sys, warnings
warnings.simplefilter('ignore')
def find_start(pattern, ignore_case, text):
    try:
        match = re.search(pattern, text, re.I if ignore_case else 0)
    except re.error:
        return None
    return match.start() if match else -1
print(json.dumps([find_start(*case) for case in json.loads(sys.stdin.buffer.read())]))
";

/// A pattern, whether to ignore case, and a haystack.
type SearchCase = (String, bool, String);

fn find_starts_in_python(cases: &[SearchCase]) -> Vec<Option<i64>> {
    let mut python = Command::new("python3")
        .args(["-c", PYTHON_SEARCH_SCRIPT])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("this test needs python3");
    serde_json::to_writer(BufWriter::new(python.stdin.take().unwrap()), cases).unwrap();
    serde_json::from_slice(&python.wait_with_output().unwrap().stdout).unwrap()
}

fn find_match(regex: &Regex, text: &str) -> Option<Range<usize>> {
    let deadline = Deadline::after(Duration::from_secs(30));
    regex.find(&text.into(), deadline).unwrap()
}

#[test]
fn first_match_starts_where_it_does_in_python() {
    let mut cases = Vec::new();
    for mut random in create_seeded_generators(4000) {
        let pattern = generate_regex(&mut random, 2);
        let ignore_case = random.bool();
        for _ in 0..4 {
            cases.push((pattern.clone(), ignore_case, generate_text(&mut random)));
        }
    }
    let expected_starts = find_starts_in_python(&cases);
    let match_count = expected_starts
        .iter()
        .filter(|start| **start >= Some(0))
        .count();
    assert!(match_count > cases.len() / 10);
    for (case, expected_start) in cases.iter().zip(expected_starts) {
        let (pattern, ignore_case, text) = case;
        let Some(expected_start) = expected_start else {
            continue;
        };
        let regex = Regex::new(pattern, *ignore_case).expect(pattern);
        for regex in [copy_through_serde(&regex), regex] {
            let start = match find_match(&regex, text) {
                Some(range) => text[..range.start].chars().count() as i64,
                None => -1,
            };
            assert_eq!(start, expected_start, "{case:?}");
        }
    }
}

#[test]
fn optimizations_do_not_change_match_starts() {
    for mut random in create_seeded_generators(6000) {
        let pattern = generate_regex(&mut random, 2);
        check_regex(format!("{pattern}\0{}", generate_text(&mut random)).as_bytes());
    }
}

#[test]
fn cached_dfa_finds_same_range_as_engine() {
    for mut random in create_seeded_generators(3000) {
        let pattern = generate_regex(&mut random, 2);
        let Ok(regex) = Regex::new(&pattern, random.bool()) else {
            continue;
        };
        let cached_regex = copy_through_serde(&regex);
        for _ in 0..8 {
            let mut text = generate_text(&mut random) + &generate_text(&mut random);
            text.retain(|character| character.is_ascii());
            // A clone of an unused regex is pruned for each text, as in one hook call.
            let range = find_match(&cached_regex.clone(), &text);
            assert_eq!(
                range,
                find_match(&regex.clone(), &text),
                "{pattern:?} on {text:?}"
            );
        }
    }
}

#[test]
fn long_haystack_matches_like_short_one() {
    for mut random in create_seeded_generators(600) {
        let pattern = format!("@(?:{})", generate_regex(&mut random, 1));
        let text = generate_text(&mut random);
        let Ok(regex) = Regex::new(&pattern, true) else {
            continue;
        };
        let is_match = |padding_length| {
            find_match(&regex, &format!("{}@{text}", "=".repeat(padding_length))).is_some()
        };
        assert_eq!(is_match(1), is_match(10_000), "{pattern:?} on {text:?}");
    }
}
