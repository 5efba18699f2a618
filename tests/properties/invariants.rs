//! Assertions that hold for arbitrary bytes. The fuzzers in `fuzz/` share this file.

use std::io::Cursor;
use std::ops::ControlFlow;
use std::sync::LazyLock;

use hookify::base::{Deadline, Dialect, EvaluationError, RULE_TIMEOUT};
use hookify::compiler::set_enabled;
use hookify::engine::{EvaluationContext, evaluate_event};
use hookify::host::{EventName, registry};
use hookify::loader::RuleHeader;
use hookify::loader::cache::{CacheReader, encode_rules};
use hookify::pattern::{Haystack, Prefilter, Regex};
use hookify::policy::{PolicyInput, build_response};
use hookify::protection::ThreatDetector;
use hookify::rule::{Rule, RuleStatus};
use hookify::shell::{AccessKind, View, find_file_accesses};
use hookify::state::SessionState;
use serde_json::Value;

use crate::fixture::{
    analyze_in_memory, compile_rule, create_analysis_environment, create_command_payload,
    get_event_name, parse_rule_file, with_context,
};

const FINGERPRINT: u64 = 1;

/// The frontmatter of the rules for [`check_cached_response`]. A rule's name is its index.
pub const RULE_FRONTMATTERS: [&str; 27] = [
    "event: bash\npattern: ^rm\\s",
    "event: bash\npattern: git push|rm -",
    "event: bash\npattern: (^|\\s)cat\\s+(?!-)\\S+$",
    "conditions:\n- field: command, operator: equals, pattern: git push",
    "conditions:\n- field: command, operator: contains, pattern: rm -rf",
    "conditions:\n- field: command, operator: contains, pattern: C:\\prod\\",
    "any:\n- field: command, operator: ends_with, pattern: --hard\n- field: command, operator: runs, pattern: dd",
    "runs: rm -rf, find -delete\naction: block",
    "runs: git push --force !--dry-run\naction: ask",
    "runs: git reset --hard",
    "runs: manage.py flush",
    "runs: sudo|env|ssh *",
    "runs: git\nunless:\n- field: command, operator: contains, pattern: --dry-run",
    "runs: git push\nconditions:\n- field: branch, operator: equals, pattern: main",
    "runs: terraform destroy\nfollow_scripts: true\naction: block",
    "event: bash\npattern: ^git push --force\nfollow_scripts: true",
    "event: read\npaths: .env, ~/.ssh/**\nfollow_scripts: true",
    "event: read\npaths: .env\naction: block",
    "event: file\npaths: gen/**",
    "event: file\npattern: KEY=\\w|\\.env$",
    "event: delete\npaths: gen/**\naction: ask",
    "event: delete\nconditions:\n- field: location, operator: equals, pattern: outside",
    "event: all\npattern: prod",
    "tool_matcher: mcp__db__*\naction: ask",
    "event: bash\nconditions:\n- field: tool_output, operator: contains, pattern: prod",
    "event: prompt\npattern: \\bship\\b\naction: block",
    "event: stop\nconditions:\n- field: last_message, operator: contains, pattern: ship\naction: block",
];

static CACHE_FILE: LazyLock<Vec<u8>> =
    LazyLock::new(|| encode_rules(FINGERPRINT, &compile_rules()).expect("rules are serializable"));

thread_local! {
    static UNCACHED_RULES: Vec<Rule> = compile_rules();
}

fn compile_rules() -> Vec<Rule> {
    let compile = |(index, text)| compile_rule(&format!("name: {index}\n{text}"));
    RULE_FRONTMATTERS.iter().enumerate().map(compile).collect()
}

fn decode_rules(cache_file: &[u8], is_needed: &dyn Fn(&RuleHeader) -> bool) -> Option<Vec<Rule>> {
    CacheReader::open(Cursor::new(cache_file), FINGERPRINT)?.read_rules(is_needed)
}

/// Asserts that a rule file is valid or has a diagnostic, that each diagnostic is on one of its
/// lines, and that disabling it adds little text.
pub fn check_rule_file(bytes: &[u8]) {
    let file = parse_rule_file(&String::from_utf8_lossy(bytes));
    let rule = &file.rule;
    assert!(rule.status != RuleStatus::Invalid || !rule.diagnostics.is_empty());
    let line_numbers = 1..=file.text.split(['\n', '\r']).count();
    let example_diagnostic = file.parse_examples().err();
    for diagnostic in rule.diagnostics.iter().chain(&example_diagnostic) {
        assert!(
            line_numbers.contains(&diagnostic.span.line),
            "{diagnostic:?} in {:?}",
            file.text
        );
    }
    if let Some(disabled_bytes) = set_enabled(bytes, &rule.origin, false) {
        assert!(disabled_bytes.len() < 2 * bytes.len() + 40);
    }
}

/// Asserts that the prefilter, pruning and the cached DFA do not change where a regex matches.
/// `bytes` is the pattern, a NUL and the haystack.
pub fn check_regex(bytes: &[u8]) {
    let input = String::from_utf8_lossy(bytes);
    let (pattern, text) = input.split_once('\0').unwrap_or((&input, "a b"));
    let haystack = Haystack::from(text);
    for ignore_case in [false, true] {
        let Ok(regex) = Regex::new(pattern, ignore_case) else {
            return;
        };
        let Ok(expected_starts) = find_starts(&regex.clone().disable_optimizations(), &haystack)
        else {
            return;
        };
        let context = format!("{pattern:?} on {text:?}, ignore_case: {ignore_case}");
        let packed = Prefilter::pack(std::slice::from_ref(regex.get_prefilter()));
        let passes_prefilter = Prefilter::may_match_packed(&packed, &haystack);
        assert!(passes_prefilter || expected_starts.is_empty(), "{context}");
        for regex in [copy_through_serde(&regex), regex] {
            if let Ok(starts) = find_starts(&regex, &haystack) {
                assert_eq!(starts, expected_starts, "{context}");
            }
        }
    }
}

/// Returns `regex` as a cached rule has it, with its DFA.
pub fn copy_through_serde(regex: &Regex) -> Regex {
    let json = serde_json::to_vec(regex).expect("a regex is serializable");
    serde_json::from_slice(&json).expect("the JSON is that of a regex")
}

/// Returns the start of every match. The ends are not compared, because a final `$` may consume a
/// newline.
fn find_starts(regex: &Regex, haystack: &Haystack) -> Result<Vec<usize>, EvaluationError> {
    let mut starts = Vec::new();
    regex.find_each(haystack, Deadline::after(RULE_TIMEOUT), &mut |range| {
        starts.push(range.start);
        ControlFlow::Continue(range.start + 1)
    })?;
    Ok(starts)
}

/// Asserts that the analysis of a command is consistent and that the cache does not change the
/// response to it: as a POSIX command, as a PowerShell command and as each kind of inline program.
pub fn check_command(bytes: &[u8]) {
    let command = String::from_utf8_lossy(bytes);
    for (tool_name, dialect) in [
        ("Bash", Dialect::Posix),
        ("PowerShell", Dialect::PowerShell),
    ] {
        check_analysis(&command, dialect);
        check_cached_response(&create_command_payload(tool_name, &command));
    }
    let quoted_program = command.replace('\'', r"'\''");
    for interpreter in ["python3 -c", "node -e", "ruby -e", "perl -e", "awk"] {
        check_analysis(&format!("{interpreter} '{quoted_program}'"), Dialect::Posix);
    }
}

/// Asserts that every span and identifier in the analysis of `command` is valid.
fn check_analysis(command: &str, dialect: Dialect) {
    let analysis = analyze_in_memory(command, dialect);
    let invocation_count = analysis.get_invocations().len();
    for (id, invocation) in analysis.iter_invocations() {
        let span = invocation.span.clone();
        assert!(
            command.get(span.clone()).is_some(),
            "{span:?} in {command:?}"
        );
        assert!(
            invocation.parent.is_none_or(|parent| parent.0 < id.0),
            "{command:?}"
        );
    }
    for prerequisite in analysis.get_prerequisites() {
        assert!(
            prerequisite.invocations.end <= invocation_count,
            "{command:?}"
        );
    }
    let variants = analysis
        .get_variants()
        .iter()
        .map(|variant| &variant.haystack);
    for haystack in variants.chain([analysis.get_typed_text()]) {
        let offset = haystack.text.floor_char_boundary(haystack.text.len() / 2);
        let ids = analysis.find_invocations(haystack, offset);
        assert!(ids.iter().all(|id| id.0 < invocation_count), "{command:?}");
    }
    for view in [View::Code, View::Literal, View::Expanded] {
        let text = analysis.get_view(view);
        assert!(!command.is_empty() || text.is_empty());
    }
    let environment = create_analysis_environment();
    for kind in [
        AccessKind::Read,
        AccessKind::Write,
        AccessKind::Overwrite,
        AccessKind::Delete,
    ] {
        for access in find_file_accesses(&analysis, kind, &environment).accesses {
            assert!(access.invocation.0 < invocation_count, "{command:?}");
        }
    }
}

/// The result of evaluating one event.
#[derive(Debug, PartialEq)]
pub struct HookResult {
    /// The names of the rules that matched.
    pub matched_names: Vec<String>,
    /// The hook's standard output.
    pub output: Option<String>,
}

/// Asserts that the rules that the cache selects and decodes give the same result for `payload` as
/// all rules do without the cache. Returns that result and the number of decoded rules, or `None`
/// if a rule timed out.
pub fn check_cached_response(payload: &Value) -> Option<(HookResult, usize)> {
    let name = get_event_name(payload);
    let expected_result = with_context(payload, |context| {
        UNCACHED_RULES.with(|rules| compute_hook_result(name, rules, context))
    })?;
    with_context(payload, |context| {
        let detector = ThreatDetector::new(context);
        let is_needed = |header: &RuleHeader| {
            detector.needs_rule(header.flags) || context.may_match(&header.summary)
        };
        let rules = decode_rules(&CACHE_FILE, &is_needed).expect("the cache file is valid");
        let result = compute_hook_result(name, &rules, context)?;
        assert_eq!(result, expected_result, "{payload}");
        Some((result, rules.len()))
    })
}

fn compute_hook_result(
    name: EventName,
    rules: &[Rule],
    context: &EvaluationContext,
) -> Option<HookResult> {
    let evaluation = evaluate_event(&Vec::from_iter(rules), context);
    let mut errors = evaluation.errors.iter();
    if errors.any(|(_, error)| *error == EvaluationError::Timeout) {
        return None;
    }
    let adapter = registry::get_default_adapter();
    let input = PolicyInput {
        threats: ThreatDetector::new(context).find_threats(rules, false),
        ..PolicyInput::new(context, &evaluation, adapter.get_capabilities(name.phase))
    };
    let response = build_response(&input, &mut SessionState::in_memory()).response;
    let matches = evaluation.matched_rules.iter();
    Some(HookResult {
        matched_names: matches.map(|found| found.rule.name.clone()).collect(),
        output: adapter.serialize_response(name, &response),
    })
}

/// Asserts that `bytes` is not accepted as a cache file, and that a valid file is rejected after
/// any change that `bytes` encodes as triples of a 16-bit offset and an XOR mask.
pub fn check_cache_file(bytes: &[u8]) {
    let mut corrupted_file = CACHE_FILE.clone();
    for &[low_byte, high_byte, mask] in bytes.as_chunks().0 {
        let offset = usize::from(u16::from_le_bytes([low_byte, high_byte]));
        corrupted_file[offset % CACHE_FILE.len()] ^= mask;
    }
    let is_accepted = decode_rules(&corrupted_file, &|_| true).is_some();
    assert_eq!(is_accepted, corrupted_file == *CACHE_FILE);
    assert!(decode_rules(bytes, &|_| true).is_none());
}
