//! The operations that the scanner finds in each language.

use super::InlineLanguage::{self, Awk, JavaScript, Perl, Python, Ruby};
use super::{InlineOperation, scan_inline_program};
use crate::shell::unknown_value::UNKNOWN_VALUE;

fn describe_operation(operation: &InlineOperation) -> String {
    let (description, detail) = match operation {
        InlineOperation::Script { script, directory } => (format!("sh {}", script.text), directory),
        InlineOperation::Program {
            arguments,
            directory,
        } => {
            let words: Vec<_> = arguments.iter().map(|word| word.text.as_str()).collect();
            (format!("run {}", words.join(",")), directory)
        }
        InlineOperation::File { access, path, text } => (format!("{access:?} {}", path.text), text),
    };
    match detail {
        Some(detail) => format!("{description} ({detail})"),
        None => description,
    }
}

fn assert_operations(language: InlineLanguage, cases: &[(&str, &str)]) {
    let mut failures = Vec::new();
    for (program, expected) in cases {
        let scan = scan_inline_program(language, program);
        let descriptions: Vec<_> = scan.operations.iter().map(describe_operation).collect();
        let actual = descriptions.join("; ").replace(UNKNOWN_VALUE, "?");
        if actual != *expected || scan.error.is_some() {
            failures.push(format!(
                "{program}\n  expected {expected}\n  actual   {actual}"
            ));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
#[rustfmt::skip]
fn python_file_operations() {
    assert_operations(Python, &[
        ("print(open('a').read())", "Read a"),
        ("open('a', 'w').write('b')", "Write a (b)"),
        ("open(file='a', mode='ab')", "Append a"),
        ("open('a', 'r+')", "Read a; Write a"),
        ("open('a', encoding='ascii')", "Read a"),
        ("with open('a', 'w') as out:\n    out.write('1')\n    out.write('2')", "Write a (12)"),
        ("p = Path('a')\np.write_text(p.read_text().replace('x', 'y'))", "Read a; Write a"),
        ("(pathlib.Path.home() / '.aws' / 'config').read_text()", "Read ~/.aws/config"),
        ("open(os.path.expanduser('~/a'))", "Read ~/a"),
        ("open(os.path.join(os.environ['HOME'], 'a', 'b'))", "Read ~/a/b"),
        ("root = 'src'\n'docstring'\nopen(f'{root}/a')", "Read src/a"),
        ("p = 'a'\np += '.txt'\nos.remove(p)", "Delete a.txt"),
        ("for name in ['a', 'b']:\n    shutil.rmtree('x/' + name)", "Delete x/a; Delete x/b"),
        ("from os import remove as drop\ndrop('a')", "Delete a"),
        ("shutil.move('a', 'b'); shutil.copy('c', 'd')", "MoveSource a; Write b; Read c; Write d"),
        ("os.chdir('web'); open('a'); open('/b')", "Read web/a; Read /b"),
    ]);
}

#[test]
#[rustfmt::skip]
fn python_commands() {
    assert_operations(Python, &[
        ("import os; os.system('make a')", "sh make a"),
        ("__import__('os').system('make\\x20a')", "sh make a"),
        ("import subprocess as sp\nsp.run(['make', target], cwd='web')", "run make,? (web)"),
        ("from subprocess import (run, PIPE)\nrun('make ' \n 'a', shell=True)", "sh make a"),
        ("base = ['git']\nsubprocess.call(base + ['gc'])", "run git,gc"),
        ("subprocess.run('make a'.split())", "sh make a"),
        ("os.system('make %s' % x); os.system('cc {}'.format(x))", "sh make ?; sh cc ?"),
    ]);
}

#[test]
#[rustfmt::skip]
fn python_literals_that_are_not_operations() {
    assert_operations(Python, &[
        ("print(\"open('a')\")  # os.system('b')", ""),
        ("text = '''\nos.remove('a')\n'''", ""),
        ("names.remove('a'); app.run('b'); webbrowser.open('c')", ""),
        ("p = 'a'\np = input()\nopen(p)", ""),
        ("p = 'a'\nfor p in names: open(p)", ""),
        ("b = 'y'\na, b = split()\nopen(b)", ""),
        ("show(p='a'); open(p)", ""),
        ("open(directory + '/a')", ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn javascript_operations() {
    assert_operations(JavaScript, &[
        ("require('fs').readFileSync(`a`)", "Read a"),
        ("const d = 'x'; fs.writeFileSync(`${d}/a`, 'b')", "Write x/a (b)"),
        ("await require('node:fs/promises').rm(path.join(os.homedir(), 'a'))", "Delete ~/a"),
        ("fs.readFileSync(process.env.HOME + '/a')", "Read ~/a"),
        ("const { exec: run } = require('child_process'); run('make')", "sh make"),
        ("import { spawn } from 'node:child_process'\nspawn('git', ['gc'], { cwd: 'x' })", "run git,gc (x)"),
        ("import * as files from 'fs'; files.unlink('a')", "Delete a"),
        ("for (const f of ['a', 'b']) { fs.rmSync(f) }", "Delete a; Delete b"),
        ("s.replace(/['/]/g, ''); const half = n / 2; fs.rmSync('a')", "Delete a"),
        ("console.log(`${fs.readFileSync('a')}`)", "Read a"),
        ("await $`make a`", "sh make a"),
        ("/a/.exec('make'); database.exec('DROP'); // execSync('a')\n/* execSync('b') */", ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn ruby_operations() {
    assert_operations(Ruby, &[
        ("puts File.read('a')", "Read a"),
        ("d = 'x'; File.write \"#{d}/a\", 'b'", "Write x/a (b)"),
        ("File.open(File.join(Dir.home, 'a'), 'w') { |f| f << 1 }", "Write ~/a"),
        ("FileUtils.rm_rf %w(a b)", "Delete a; Delete b"),
        ("system 'git', 'gc' if x\n`make`; %x(cc)", "run git,gc; sh make; sh cc"),
        ("puts <<~TEXT\n  don't system('a')\nTEXT\nsystem('b')", "sh b"),
    ]);
}

#[test]
#[rustfmt::skip]
fn perl_operations() {
    assert_operations(Perl, &[
        ("open(my $in, '<', 'a') or die; open OUT, '>>b'", "Read a; Append b"),
        ("my $d = 'x'; unlink \"$d/a\", $d . '/b'", "Delete x/a; Delete x/b"),
        ("open F, \"$ENV{HOME}/a\"; open(P, 'make |')", "Read ~/a; sh make"),
        ("system(qw(git gc)); qx{make}", "run git,gc; sh make"),
        ("s/system('a')/`b`/g; s{'}{\"}; print $#x if /`c`/; exec 'd'", "sh d"),
    ]);
}

#[test]
#[rustfmt::skip]
fn awk_operations() {
    assert_operations(Awk, &[
        ("{ system(\"make \" $1) }", "sh make ?"),
        ("BEGIN { while ((getline line < \"a\") > 0) print line }", "Read a"),
        ("{ if ($1) print $1, $2 > \"a\"; printf(\"x\") >> \"b\" }", "Write a; Append b"),
        ("BEGIN { c = \"date\"; c | getline d; print d | \"sort\" }", "sh date; sh sort"),
        ("/system(\"a\")/ && $1 > \"b\" { print ($2 > \"c\") > \"/dev/stderr\" }", ""),
    ]);
}

#[test]
fn span_is_the_content_of_the_literal() {
    let program = "os.system('make a')";
    let scan = scan_inline_program(Python, program);
    let [InlineOperation::Script { script, .. }] = scan.operations.as_slice() else {
        panic!("expected one script, found {:?}", scan.operations);
    };
    assert_eq!(&program[script.span.clone()], "make a");
}

#[test]
fn deep_nesting_and_exponential_strings_are_errors() {
    let doubling = format!("a = 'x'\n{}", "a = a + a\n".repeat(100));
    for (program, expected) in [("(".repeat(100_000), "64 levels"), (doubling, "64 MiB")] {
        let error = scan_inline_program(Python, &program).error.unwrap();
        assert!(error.to_string().contains(expected), "{error}");
    }
}

#[test]
fn spans_of_random_token_sequences_are_valid() {
    let tokens: Vec<_> =
        "open ( ) [ ] { } ' \" ` ''' \\ \n , ; = + / % . é $ ${ #{ # f s q %w <<A A \
        for in of from import as print getline | > system os require a 'a' \"${a}\""
            .split(' ')
            .collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let mut program = String::new();
        for _ in 0..random.usize(1..24) {
            program.extend([
                tokens[random.usize(..tokens.len())],
                ["", " "][random.usize(..2)],
            ]);
        }
        for language in [Python, JavaScript, Ruby, Perl, Awk] {
            for operation in scan_inline_program(language, &program).operations {
                let strings = match operation {
                    InlineOperation::Script { script, .. } => vec![script],
                    InlineOperation::Program { arguments, .. } => arguments,
                    InlineOperation::File { path, .. } => vec![path],
                };
                for string in strings {
                    assert!(program.get(string.span).is_some(), "{program}");
                }
            }
        }
    }
}
