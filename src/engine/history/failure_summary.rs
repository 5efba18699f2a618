//! Recognizes the summary that a test runner, linter or compiler prints when it fails.

/// Each tool's failure lines. A template describes the start of a line, without its indentation and
/// colors. In it, `#` is a number other than 0, `*` is any text, a space is any run of blanks, and
/// `$` is the end of the line.
const FAILURE_TEMPLATES: &[(&str, &[&str])] = &[
    (
        "pytest",
        &[
            "=* # failed",
            "=* # error* in *s*",
            "# failed, # ",
            "# failed in *s",
            "# passed, *# failed",
            "# error in *s",
            "# errors in *s",
            "# passed, *# error* in *s",
            "FAILED *.py::",
            "*.py::* FAILED [",
            "*.py::* FAILED$",
            "=* FAILURES =",
            "=* ERRORS =",
            "ERROR *.py - ",
            "ERROR *.py::",
            "ERROR *.py$",
            "ERROR: file or directory not found: ",
            "ERROR: usage: ",
            "ImportError while loading conftest ",
            "!*Interrupted: # error",
        ],
    ),
    ("unittest", &["FAILED (*=#"]),
    ("pyright", &["# error*, * warning*, * information"]),
    ("ruff and black", &["# file* would be reformatted"]),
    ("jest", &["Tests: # failed", "Test Suites: # failed"]),
    (
        "vitest",
        &["Tests # failed", "Test Files # failed", "Errors # error"],
    ),
    ("mocha", &["# failing$"]),
    ("node", &["ℹ fail #$", "\\# fail #$", "✖ failing tests:$"]),
    ("bun", &["# fail$", "(fail) "]),
    ("deno", &["FAILED | * passed* | # failed"]),
    ("playwright", &["# failed$"]),
    ("go", &["FAIL$", "FAIL ", "--- FAIL: ", "*.go:#:#: "]),
    ("flake8", &["*.py:#:#: E#", "*.py:#:#: F#", "*.py:#:#: W#"]),
    (
        "pylint",
        &[
            "\\*\\*\\** Module ",
            "*.py:#:*: C0*)$",
            "*.py:#:*: R0*)$",
            "*.py:#:*: R1*)$",
            "*.py:#:*: W0*)$",
            "*.py:#:*: E0*)$",
            "*.py:#:*: E1*)$",
            "Your code has been rated at * below fail-under threshold",
        ],
    ),
    ("tox", &["evaluation failed :("]),
    ("pre-commit", &["*...Failed$", "- exit code: #$"]),
    ("prettier", &["Code style issues found in "]),
    ("jasmine", &["# spec*, # failure"]),
    ("vite", &["error during build:$", "✗ Build failed in "]),
    ("webpack", &["webpack* compiled with # error"]),
    ("next", &["Failed to compile.$", "> Build error occurred$"]),
    ("ninja", &["ninja: build stopped: "]),
    (
        "xcodebuild",
        &["\\*\\* TEST FAILED ", "\\*\\* BUILD FAILED "],
    ),
    ("golangci-lint", &["# issues:$"]),
    (
        "cargo",
        &[
            "test result: FAILED.",
            "error: could not compile `",
            "error[E*]: ",
            "error: aborting due to ",
            "test * ... FAILED$",
            "error: test failed",
            "error: # target* failed:$",
            "error: test run failed",
            "Summary [*] * run: * passed*, # failed",
        ],
    ),
    (
        "rspec",
        &[
            "# example*, # failure",
            "* examples, * failures, # error* occurred outside of examples",
            "Failed examples:$",
        ],
    ),
    (
        "rubocop",
        &[
            "* inspected, # offense* detected$",
            "* inspected, # offense* detected, * autocorrectable$",
        ],
    ),
    ("exunit", &["*# test, # failure", "*# tests, # failure"]),
    ("xctest", &["Executed # test*, with *# failure"]),
    ("ctest", &["*% tests passed, # tests failed"]),
    ("googletest", &["[ FAILED ] "]),
    ("dart", &["*Some tests failed.$"]),
    ("phpstan", &["[ERROR] Found # error"]),
    ("oxlint", &["Found * warning* and # error"]),
    (
        "gcc, clang and mypy",
        &[
            "*.*:#: error: ",
            "*.*:#: fatal error: ",
            "# error* generated.$",
        ],
    ),
    (
        "minitest",
        &[
            "# runs, * assertions, # failures",
            "# runs, * assertions, * failures, # errors",
        ],
    ),
    (
        "phpunit",
        &[
            "FAILURES!$",
            "ERRORS!$",
            "Tests: #, Assertions: *, Failures: #",
            "Tests: #, Assertions: *, Errors: #",
        ],
    ),
    (
        "dotnet",
        &[
            "Build FAILED.$",
            "Build failed with # error",
            "# Error(s)$",
            "Failed! - Failed: #",
            "Test Run Failed.$",
            "Test summary: total: *, failed: #",
        ],
    ),
    (
        "maven",
        &[
            "BUILD FAILURE$",
            "Tests run: #, Failures: #",
            "Tests run: #, Failures: 0, Errors: #",
            "[ERROR] Tests run: ",
            "[ERROR] Failed to execute goal ",
            "[ERROR] [Help 1] ",
            "[ERROR] Re-run Maven ",
        ],
    ),
    (
        "gradle",
        &[
            "BUILD FAILED",
            "FAILURE: Build ",
            "> Task * FAILED$",
            "# test* completed, # failed",
        ],
    ),
    (
        "eslint",
        &[
            "✖ # problem* (# error",
            "#:# error ",
            "ESLint found too many warnings",
        ],
    ),
    ("tsc", &["*: error TS#: ", "* - error TS#: ", "error TS#: "]),
    (
        "ruff, mypy and tsc",
        &[
            "Found # error.$",
            "Found # errors.$",
            "Found # error* in ",
            "Found # error* (* fixed, # remaining)",
        ],
    ),
    (
        "task runners",
        &[
            "make*: \\*\\*\\* *Error #",
            "make*: \\*\\*\\* *Stop.$",
            "npm error ",
            "npm ERR! ",
            "ELIFECYCLE ",
            "error Command failed with exit code #",
            "error: script \"*\" exited with code #",
            "error: Recipe `*` failed",
            "task: Failed to run task ",
            "*ERROR task failed$",
            "ERROR run failed: ",
            "ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL ",
        ],
    ),
    (
        "the shell",
        &[
            "*: command not found$",
            "*: command not found: ",
            "sh: #: *: not found$",
            "*cd: *: No such file or directory$",
            "*cd:*no such file or directory: ",
            "*: line #: *activate: No such file or directory$",
            "*source:*no such file or directory: ",
            "*python*: No module named ",
            "Command timed out",
            "[Request interrupted by user",
            "Exit code 124$",
            "Exit code 137$",
            "Exit code 143$",
        ],
    ),
];
/// Summaries are short. The limit keeps the cost of a line with many `*` candidates constant.
const MAX_LINE_LENGTH: usize = 400;

/// Returns whether a line of `output` is the failure summary of a common tool. A task runner's
/// prefix is skipped.
pub fn has_failure_summary(output: &str) -> bool {
    let output = anstream::adapter::strip_str(output).to_string();
    let templates = select_templates(&output);
    let is_failure_line = |line: &str| {
        templates
            .iter()
            .any(|template| matches_template(template.as_bytes(), line.as_bytes(), false))
    };
    output.lines().any(|line| {
        let line = line[..line.floor_char_boundary(MAX_LINE_LENGTH)].trim();
        is_failure_line(line)
            || strip_task_prefix(line).is_some_and(|rest| is_failure_line(rest.trim_start()))
    })
}

/// Returns `line` without its `[task] `, `package:task: ` or `path/package task: ` prefix.
fn strip_task_prefix(line: &str) -> Option<&str> {
    let (first_word, rest) = line.split_once(' ')?;
    if first_word.starts_with('[') && first_word.ends_with(']')
        || first_word.ends_with(':') && first_word.matches(':').count() > 1
    {
        return Some(rest);
    }
    let (second_word, rest) = rest.split_once(' ')?;
    (first_word.contains('/') && second_word.ends_with(':')).then_some(rest)
}

/// Returns the templates whose longest literal occurs in `output`. Most outputs leave few or none.
fn select_templates(output: &str) -> Vec<&'static str> {
    let mut templates: Vec<&str> = FAILURE_TEMPLATES
        .iter()
        .flat_map(|(_, templates)| *templates)
        .copied()
        .collect();
    templates.retain(|template| {
        let literals = template.split(['$', '*', '#', ' ', '\\']);
        literals
            .max_by_key(|literal| literal.len())
            .is_none_or(|literal| output.contains(literal))
    });
    templates
}

/// `follows_digit` tells whether the byte before `text` is a digit.
fn matches_template(template: &[u8], text: &[u8], follows_digit: bool) -> bool {
    let count_prefix =
        |is_member: fn(&u8) -> bool| text.iter().take_while(|byte| is_member(byte)).count();
    match template {
        [] => true,
        [b'$'] => text.is_empty(),
        [b'*', literal, ..] if !b"$*# \\".contains(literal) => memchr::memchr_iter(*literal, text)
            .any(|offset| matches_template(&template[1..], &text[offset..], false)),
        [b'*', rest @ ..] => (0..=text.len()).any(|offset| {
            let follows_digit = text[..offset]
                .last()
                .map_or(follows_digit, u8::is_ascii_digit);
            matches_template(rest, &text[offset..], follows_digit)
        }),
        [b'#', rest @ ..] => {
            !follows_digit
                && matches!(text.first(), Some(b'1'..=b'9'))
                && matches_template(rest, &text[count_prefix(u8::is_ascii_digit)..], true)
        }
        [b' ', rest @ ..] => {
            let blank_count = count_prefix(u8::is_ascii_whitespace);
            blank_count > 0 && matches_template(rest, &text[blank_count..], false)
        }
        [b'\\', literal, rest @ ..] | [literal, rest @ ..] => {
            text.first() == Some(literal)
                && matches_template(rest, &text[1..], literal.is_ascii_digit())
        }
    }
}
