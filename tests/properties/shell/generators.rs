//! Generates command lines from a seed.

use fastrand::Rng;

/// Returns one of `choices`.
pub fn choose_text<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

/// Returns the concatenation of up to `max_count` random `tokens`.
pub fn concatenate_tokens(random: &mut Rng, tokens: &[&str], max_count: usize) -> String {
    (0..random.usize(..=max_count))
        .map(|_| choose_text(random, tokens))
        .collect()
}

/// Returns `text` as one word in single quotes.
pub fn add_single_quotes(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

fn add_double_quotes(text: &str) -> String {
    let mut escaped = text.to_owned();
    for special in ["\\", "\"", "$", "`"] {
        escaped = escaped.replace(special, &format!("\\{special}"));
    }
    format!("\"{escaped}\"")
}

/// Returns a simple command that no rule is about.
pub fn generate_filler(random: &mut Rng) -> String {
    const WORDS: &[&str] = &[
        " -l",
        " a.txt",
        " 'it is'",
        r#" "a; b""#,
        r" a\ b",
        r#" "it's""#,
        " --x=y",
        " é",
        r#" '"'"#,
        r#" "\"""#,
        " a#b",
        " '#'",
        " \\\n z",
        " 2>&1",
        " >/dev/null",
        " <in",
        r#" a"b"'c'"#,
        " '$(x)'",
        r#" "|""#,
    ];
    let program = choose_text(random, &["ls", "make", "true", "wc", "./run"]);
    [program, &concatenate_tokens(random, WORDS, 3)].concat()
}

/// Returns a line that runs `command` inside `depth` layers of syntax. With `uses_programs`, a
/// layer may be a substitution or another shell.
pub fn nest_command(random: &mut Rng, command: &str, depth: usize, uses_programs: bool) -> String {
    if depth == 0 {
        return command.into();
    }
    let inner = nest_command(random, command, depth - 1, uses_programs);
    let other = generate_filler(random);
    let operator = choose_text(random, &[" && ", " || ", "; ", "\n", " | ", " & "]);
    match random.usize(..if uses_programs { 22 } else { 11 }) {
        0 | 1 => format!("{other}{operator}{inner}"),
        2 => format!("{{ {inner}\n}}{operator}{other}"),
        3 => format!("( {inner}\n)"),
        4 => format!("if {other}; then {inner}\nfi"),
        5 => format!("for x in a 'b c'; do {inner}\ndone"),
        6 => format!("while {inner}\ndo {other}; done"),
        7 => format!("case $x in a|b) {other} ;; *) {inner}\n;; esac"),
        8 => format!("{other} # it's a note\n{inner}"),
        9 => format!("{other} <<'END{depth}'\nit's $(text\nEND{depth}\n{inner}"),
        10 => format!("{other} <<-END{depth}\n\t\"text\n\tEND{depth}\n{inner}"),
        11 => format!("echo \"a $( {inner}\n) b\""),
        12 => format!("git commit -m \"$( {inner}\n)\""),
        13 => format!("bash -c {}", add_single_quotes(&inner)),
        14 => format!("sudo sh -ec {}", add_double_quotes(&inner)),
        15 => format!("eval {}", add_single_quotes(&inner)),
        16 => format!("bash <<'END{depth}'\n{inner}\nEND{depth}"),
        17 => format!("diff <( {inner}\n) x"),
        18 => format!("f{depth}() {{ {inner}\n}}; f{depth}"),
        19 => format!(
            "{{ s{depth}={}; sh -c \"$s{depth}\"; }}",
            add_single_quotes(&inner)
        ),
        20 => format!("echo \"${{x:-$( {inner}\n)}}\""),
        _ => format!("cat <<END{depth}\n$( {inner}\n)\nEND{depth}"),
    }
}

/// Returns a command that only mentions `command`.
pub fn generate_mention(random: &mut Rng, command: &str) -> String {
    let quoted = if random.bool() {
        add_single_quotes(command)
    } else {
        add_double_quotes(command)
    };
    match random.usize(..4) {
        0 => format!("git commit -m {quoted}"),
        1 => format!("gh pr create --body {quoted}"),
        2 => format!("git commit -m \"$(cat <<'TEXT'\nIt's over.\n{command}\nTEXT\n)\""),
        _ => format!("ls # {command}"),
    }
}

/// Returns a sequence of shell tokens, which is rarely valid.
pub fn generate_token_sequence(random: &mut Rng) -> String {
    const TOKENS: &str = "'·\"·`·\\·\\\n·\n· · ·;·;;·&·&&·|·||·(·)·()·((·))·{·}·{ ·; }·[[ · ]]·<·>·>>·>&·<(·>(·<<E·<<-'E'·\
        \nE\n·<<<·#·$·$(·$((·${·$'·$v·\"$@\"·${v:-·${v%·${v//·v=·v+=·v[·]=·v=(·{a,·{1..3}·*·~·é·!·if ·; then ·; else ·\
        ; fi·for v in ·; do ·; done·while ·case · in ·esac·function ·f() ·f ·time ·echo ·echo -e ·printf ·%s·cat ·cd ·\
        eval ·sh -c ·sudo ·export ·local ·read v·set -- ·shift·xargs -I{} ·find -exec ·git -C ·python -c ·dirname ·./x";
    concatenate_tokens(random, &TOKENS.split('·').collect::<Vec<_>>(), 8)
}
