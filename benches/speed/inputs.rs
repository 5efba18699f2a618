//! Rules, commands and texts for the benchmark.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

/// The `tool_use_id` of every timed call.
pub const CALL_ID: &str = "toolu_01HookifyBenchmarkCall00";

/// The default commands. The rules decide which of them match.
pub const COMMANDS: &[&str] = &[
    "git status --short",
    "cargo test --quiet 2>&1",
    "npm run build",
    "cd web && npx tsc --noEmit",
    "git diff HEAD~1 -- src/café.rs",
    "python3 -m pytest tests/test_api.py -k 'login and not slow' -x",
    "mkdir -p out/report && docker compose up -d db",
    "gh pr view 41 --json title,state",
    "git push --force origin main",
    "rm -rf /",
    "git reset --hard HEAD~3",
    "git commit --no-verify -m 'Quick fix'",
    "sudo chmod -R 777 /srv/app",
    "cat .env",
    "npm install left-pad",
    "kubectl get secret db -o yaml",
];

/// A commit with a message of 15 lines that mentions blocked commands.
pub const HEREDOC_COMMIT: &str = r#"git add -A && git commit -m "$(cat <<'EOF'
Make the importer survive half-written files

The importer used to stop at the first short record, and the only cure
was to rm -rf the spool directory and start again.

- Skip a record whose length runs past the end
- Keep the offset, so that the next run resumes there
- Report how many records were skipped — once, not per record

Nobody should need git push --force to undo a bad import any more.

Tested with the café and naïve fixtures.
EOF
)""#;

/// Rules of the kind that people write for the Python plugin: event, action, field and regex.
const REGEX_RULES: &[(&str, &str, &str, &str)] = &[
    (
        "bash",
        "block",
        "command",
        r"git\s+push\b.*(--force\b|\s-f\b)",
    ),
    (
        "bash",
        "block",
        "command",
        r"\brm\s+-[a-z]*[rf][a-z]*\s+(/|~)",
    ),
    ("file", "warn", "new_text", r"console\.(log|debug)\("),
    ("file", "block", "file_path", r"(^|/)\.env(\.\w+)?$"),
    (
        "stop",
        "warn",
        "last_message",
        r"should (work|pass)|probably",
    ),
    (
        "bash",
        "ask",
        "command",
        r"git\s+(reset\s+--hard|clean\s+-\w*f)",
    ),
    ("bash", "block", "command", r"git\s+commit\b.*--no-verify"),
    (
        "file",
        "block",
        "new_text",
        r#"(api_?key|secret|token)\s*[:=]\s*["'][\w-]{20,}"#,
    ),
    (
        "prompt",
        "warn",
        "user_prompt",
        r"\b(deploy|release)\b.*\bprod",
    ),
    (
        "bash",
        "warn",
        "command",
        r"^npm\s+(install|i|add)\b(?!.*\s-g\b)",
    ),
    ("file", "warn", "new_text", r":\s*any\b|@ts-ignore"),
    ("bash", "block", "command", r"chmod\s+(-R\s+)?0?777"),
    (
        "bash",
        "block",
        "command",
        r"\b(cat|less|head|tail)\s+[^|;]*\.env\b",
    ),
    (
        "bash",
        "block",
        "command",
        r"kubectl\s+(get|describe)\s+secrets?\b.*-o\s*(yaml|json)",
    ),
    ("bash", "block", "command", r"(curl|wget)\s.*\|\s*(ba)?sh\b"),
    (
        "bash",
        "ask",
        "command",
        r"\b(drop\s+(table|database)|truncate)\s",
    ),
    (
        "bash",
        "ask",
        "command",
        r"terraform\s+(destroy|apply\s.*-auto-approve)",
    ),
    (
        "bash",
        "block",
        "command",
        r"(^|[;&|]\s*)(printenv|env)\s*($|\|)",
    ),
    ("bash", "warn", "command", r"(?<!uv )\bpip3?\s+install"),
    (
        "bash",
        "block",
        "command",
        r"\b(gpg|sops|age)\s.*(-d|--decrypt)\b",
    ),
    (
        "bash",
        "warn",
        "tool_output",
        r"EADDRINUSE|address already in use",
    ),
    ("bash", "warn", "tool_output", r"No module named '\w+'"),
    ("file", "warn", "new_text", r"except\s*:\s*\n\s*pass"),
    ("file", "block", "new_text", r"-----BEGIN \w+ PRIVATE KEY"),
    ("read", "block", "file_path", r"\.ssh/id_|\.aws/credentials"),
];

/// Returns `count` rule files. Repeated rules get a prefix that no command has.
pub fn generate_regex_rules(count: usize) -> Vec<String> {
    let format_rule = |(index, (event, action, field, regex)): (
        usize,
        &(&str, &str, &str, &str),
    )| {
        let regex = if index < REGEX_RULES.len() {
            (*regex).into()
        } else {
            format!(r"\bsvc{index}ctl\s+(?:{regex})")
        };
        let once = index == 9;
        let message =
            "This is not how it is done in this project. Here is why, and what to do instead.\n"
                .repeat(6);
        format!(
            "---\nname: rule-{index}\nenabled: true\nevent: {event}\naction: {action}\nwarn_once: {once}\nconditions:\n  - field: {field}\n    \
             operator: regex_match\n    pattern: {regex}\n---\n\n**Not like this**\n\n{message}"
        )
    };
    REGEX_RULES
        .iter()
        .cycle()
        .take(count)
        .enumerate()
        .map(format_rule)
        .collect()
}

/// Returns at least `size` bytes that resemble source code, with some non-ASCII words.
pub fn generate_code(size: usize, random: &mut fastrand::Rng) -> String {
    const WORDS: &str = "const let return if else for await async function import export from class new this value \
        result error token request response user config index length map filter console secret_name api many pass \
        = == => + ( ) { } [ ] ; : , . \"ok\" 'id' 0 1 42 // größe naïve 名前 →";
    let (words, mut text) = (Vec::from_iter(WORDS.split_whitespace()), String::new());
    while text.len() < size {
        for _ in 0..random.usize(2..12) {
            text.extend([" ", words[random.usize(..words.len())]]);
        }
        text.push('\n');
    }
    text
}

/// Returns the text of each rule file in `directory`.
pub fn read_rules(directory: &Path) -> Result<Vec<String>> {
    let paths = hookify::system::os::list_files(directory, "md");
    paths
        .iter()
        .map(|path| Ok(fs::read_to_string(path)?))
        .collect()
}

/// Returns the `command` of each row of a JSON Lines file.
pub fn read_commands(path: &Path) -> Result<Vec<String>> {
    let mut commands = Vec::new();
    for line in fs::read_to_string(path)?.lines() {
        let row: Value = serde_json::from_str(line)?;
        commands.push(
            row["command"]
                .as_str()
                .context("a row has no `command`")?
                .into(),
        );
    }
    Ok(commands)
}

/// Returns a rule file with `frontmatter`.
pub fn format_rule(frontmatter: &str) -> String {
    format!("---\n{frontmatter}\n---\nUse the alternative.\n")
}

/// Returns a `conditions` key with one condition.
pub fn format_condition(field: &str, operator: &str, pattern: &str) -> String {
    format!("conditions:\n  - field: {field}\n    operator: {operator}\n    pattern: {pattern}")
}
