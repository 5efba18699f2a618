//! Random regexes and haystacks, and the tokens of each language that hookify parses.

use fastrand::Rng;

use crate::shell::generators::{choose_text, concatenate_tokens};

/// Returns a short haystack for the regexes of [`generate_regex`].
pub fn generate_text(random: &mut Rng) -> String {
    const TOKENS: &[&str] = &[
        "a", "b", "ab", "A", "B", "k", "s", " ", " ", "-", "_", "1", "\n", ".", "é", "É", "ſ",
        "\u{212a}", "名", "{", "<", "[",
    ];
    concatenate_tokens(random, TOKENS, 8)
}

/// Returns a regex with up to `depth` levels of groups. Python accepts most of them.
pub fn generate_regex(random: &mut Rng, depth: usize) -> String {
    const ATOMS: &[&str] = &[
        "a", "b", "ab", "B", "k", "s", " ", "-", "é", "名", "1", ".", r"\.", r"\n", r"\s", r"\S",
        r"\w", r"\W", r"\d", r"\<", "{", r"\x61", "[ab]", "[^a]", "[a-k]", r"[^\s-]", r"[\w.]",
        "[[]", "[]a]", "[a&&b]", "[é-ë]",
    ];
    const ASSERTIONS: &[&str] = &[
        "^",
        "$",
        r"\b",
        r"\b",
        r"\A",
        r"\Z",
        "(?<=a)",
        "(?<!b )",
        r"(?<![\w-])",
    ];
    const GROUP_OPENINGS: &[&str] = &["(", "(?:", "(?:", "(?s:", "(?m:", "(?-i:", "(?i:"];
    const QUANTIFIERS: &[&str] = &[
        "", "", "", "", "", "*", "+", "?", "*?", "+?", "{2}", "{1,2}", "{,2}",
    ];
    let generate_term = |random: &mut Rng| match random.usize(..12) {
        0 | 1 => choose_text(random, ASSERTIONS).into(),
        2 | 3 if depth > 0 => format!(
            "{}{}){}",
            choose_text(random, GROUP_OPENINGS),
            generate_regex(random, depth - 1),
            choose_text(random, QUANTIFIERS)
        ),
        4 if depth > 0 => format!(
            "{}{})",
            choose_text(random, &["(?=", "(?!"]),
            generate_regex(random, depth - 1)
        ),
        _ => [choose_text(random, ATOMS), choose_text(random, QUANTIFIERS)].concat(),
    };
    let generate_branch = |random: &mut Rng| {
        (0..random.usize(1..4))
            .map(|_| generate_term(random))
            .collect::<String>()
    };
    let branches: Vec<_> = (0..=random.usize(..3) / 2)
        .map(|_| generate_branch(random))
        .collect();
    match random.usize(..12) {
        0 if depth == 2 => format!(r"({}){}\1", choose_text(random, ATOMS), branches.concat()),
        _ => branches.join("|"),
    }
}

/// Returns the words of `text`, followed by `other_tokens`, which may contain whitespace.
fn list_tokens(text: &'static str, other_tokens: &[&'static str]) -> Vec<&'static str> {
    let words = text.split_ascii_whitespace();
    words.chain(other_tokens.iter().copied()).collect()
}

/// Returns fragments of POSIX shell syntax, and the words of programs that hookify knows.
pub fn get_shell_tokens() -> Vec<&'static str> {
    let words = r#"
        rm git push -f sudo env ssh eval echo cat tee cd find -exec -delete cp xargs export pushd popd
        A= EOF x é 名 ~ / - -C * ** .env gen $A $@ $1 :- :? f()
        ' " \ ` $ $( $(( ${ $' ( ) { } [[ ]] < > << <<- <<< >& | & && || ; ;; # ! = ,
        if then fi for in do done case esac function
    "#;
    let commands = [
        "rm -rf x",
        "sh -c",
        "git commit -m",
        "sed -i",
        "npm run ship",
        "make clean",
    ];
    [
        list_tokens(words, &commands),
        vec![" "; 24],
        vec!["\n", "\t", "\0"],
    ]
    .concat()
}

/// Returns fragments of PowerShell syntax.
pub fn get_powershell_tokens() -> Vec<&'static str> {
    let words = r#"
        Remove-Item ri gc Set-Content cd git push -Path -Rec -Force -WhatIf -f : .env gen\a.ts C:\prod\ é
        ' " ` $ $a $env:HOME = $( @( @{ ( ) { } [ ] , ; | & && > 2> # <# #> --% if foreach in
    "#;
    let strings = [
        "@'\n", "\n'@", "@\"\n", "\n\"@", "pwsh -c ", "cmd /c ", "\n", "\r\n",
    ];
    [list_tokens(words, &strings), vec![" "; 16]].concat()
}

/// Returns fragments of Python, JavaScript, Ruby, Perl and awk.
pub fn get_inline_program_tokens() -> Vec<&'static str> {
    let words = r#"
        open( Path( .write_text( os.system( subprocess.run( shutil.rmtree( fs.readFileSync( execSync(
        File.write( system unlink print getline '.env' "gen/a.ts" 'w' a $a é
        ' " ` ''' f" r' %q( qq{ ${ #{ \ \x \u ( ) [ ] { } , ; = + . / < > | # // /* */
    "#;
    list_tokens(words, &["'rm -rf x'", " ", " ", " ", "\n"])
}

/// Returns fragments of frontmatter.
pub fn get_frontmatter_tokens() -> Vec<&'static str> {
    let words = r#"--- : # ' " \ [ ] { } | >- *a ! é x true bash command name fires:"#;
    let whitespace = [
        "\n", "\n", "\n  ", "\n  - ", "\n    ", "\r", "\t", " ", "\u{a0}", "\u{85}", "\u{2028}",
    ];
    let syntax = [
        "\n---\n",
        ": ",
        ", ",
        "- ",
        " #",
        "&a ",
        "\u{e000}0",
        "field: ",
        "operator: ",
        "pattern: ",
    ];
    let scalar_keys = [
        "\nenabled: ",
        "\nevent: ",
        "\npattern: ",
        "\nruns: ",
        "\npaths: ",
    ];
    let other_keys = ["\ntool_matcher: ", "\nconditions:", "\nany:", "\nexamples:"];
    list_tokens(
        words,
        &[&whitespace[..], &syntax, &scalar_keys, &other_keys].concat(),
    )
}
