//! The PowerShell tool: its invocations and file operations, also compared with the real `pwsh`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use hookify::base::{AbsolutePath, Dialect};
use hookify::shell::file_access::{AccessKind, find_file_accesses};
use hookify::shell::{AnalysisEnvironment, analyze_command};
use hookify::system::{FileSystem, MemoryFileSystem, OsFileSystem};

use crate::support::{
    Ask, Block, HookEvent, Pass, Project, create_blocking_project, create_powershell_call,
};

fn create_powershell_calls<const N: usize>(commands: [&str; N]) -> [HookEvent; N] {
    commands.map(create_powershell_call)
}

#[test]
fn commands_are_found_in_every_construct() {
    let project = Project::new().with_rule("runs: git push --force\naction: block");
    project.assert_outcome(
        Block,
        create_powershell_calls([
            "cd web; GIT.exe push `\r\n  -f",
            "$flag = '-f'; git push $FLAG",
            "$words = 'push', '-f'; git $words",
            "$result = git push -f 2>&1 | Out-String",
            "if (Test-Path a) { ls } elseif ($x -eq 1) { git push -f } else { ls }",
            "try { ls } catch [System.Exception] { git push -f }",
            "foreach ($r in 'a', 'b') { git push -f $r }",
            "1..3 | % { git push -f }",
            "function Send-All($remote) { git push -f $remote }\nSend-All a",
            "switch ($x) { 'a' { git push -f } default { ls } }",
            "Write-Host \"done: $(git push -f)\"",
            "$h = @{ a = 1; b = git push -f }",
            "& { git push -f }",
            "iex 'git push -f'",
            "Start-Process git -ArgumentList 'push', '-f' -Wait",
            "bash -c 'git push -f'",
            "<# note #> git push -f # note",
            "echo (git push -f",
        ]),
    );
    project.assert_outcome(
        Pass,
        create_powershell_calls([
            "'git push -f'",
            "$text = @'\ngit push -f\n'@",
            "echo 'it''s; git push -f'",
            "echo \"a `\"; git push -f\"",
            "ls # ; git push -f",
            "<#\ngit push -f\n#>",
            "git push; ls -f",
        ]),
    );
    project.assert_outcome(
        Block,
        ["pwsh -NoProfile -Command '$f = \"-f\"; git push $f'"],
    );
}

#[test]
fn aliases_and_abbreviations_equal_their_cmdlet() {
    let project = Project::new().with_rule("runs: Remove-Item -Recurse !-WhatIf\naction: block");
    project.assert_outcome(
        Block,
        create_powershell_calls([
            "DEL a -rec",
            "rd -Path:a -Recurse:$true",
            "rm -r a -WhatIf:$false",
        ]),
    );
    project.assert_outcome(
        Pass,
        create_powershell_calls(["ri a -Recurse:$false", "ri a -r -wi"]),
    );
    let project = Project::new().with_rule("runs: rm -r, npm install\naction: block");
    project.assert_outcome(
        Block,
        create_powershell_calls(["rm -Recurse a", "rm -rf a", "npm.cmd install"]),
    );
}

#[test]
fn reads_are_file_operations() {
    let project = Project::new()
        .with_file("web/.env", "A=1")
        .with_rule("event: read\npaths: \"**/.env, ~/.ssh/**\"\naction: block");
    project.assert_outcome(
        Block,
        create_powershell_calls([
            r"gc -Tail 3 web\.env",
            r"(Get-Content 'web\.e*' -Raw).Length",
            r"sls KEY a.txt, web\.env",
            r"cat $env:USERPROFILE\.ssh\key",
            r"Get-Content '~\.ssh\key'",
            r"[IO.File]::ReadAllText((Join-Path $PWD web .env))",
            "gci -Recurse -Force -Filter .env | gc",
        ]),
    );
    project.assert_outcome(
        Pass,
        create_powershell_calls([
            "Select-String .env .gitignore",
            "'.env' | sls env",
            "Get-ChildItem web",
        ]),
    );
}

#[test]
fn written_text_is_known() {
    let project = create_blocking_project("file", "new_text", "contains", "secret");
    project.assert_outcome(
        Block,
        create_powershell_calls([
            "Set-Content a.txt 'a secret'",
            "@\"\nsecret\n\"@ | Out-File a.txt",
            "'sec' + 'ret' >> a.txt",
        ]),
    );
    project.assert_outcome(
        Pass,
        create_powershell_calls(["Set-Content secret.txt a", "echo secret > $null"]),
    );
}

#[test]
fn deletes_have_a_location() {
    let project = create_blocking_project("delete", "location", "equals", "outside");
    project.assert_outcome(
        Block,
        create_powershell_calls([
            r"ri $HOME\Documents -r",
            r"ri -Path dist,\srv",
            r#"ri "$unset\srv""#,
            r"ri D:\data",
        ]),
    );
    project.assert_outcome(
        Pass,
        create_powershell_calls([
            r"ri $env:TEMP\scratch -r",
            r"Remove-Item Env:\DEBUG",
            r#"function Clear-All { param($root) ri "$root\srv" }; Clear-All dist"#,
            r#"ls | % { ri "$_\srv" }"#,
        ]),
    );
}

#[test]
fn deep_nesting_asks() {
    let project = Project::new().with_rule("runs: git push\naction: block");
    let commands = ["(", "$a = ", "@{a=", "\"$(", "if (1) {"]
        .map(|opener| format!("{} git push", opener.repeat(10_000)));
    project.assert_outcome(
        Ask,
        create_powershell_calls(commands.each_ref().map(String::as_str)),
    );
}

#[test]
fn spans_of_random_token_sequences_are_valid() {
    let tokens: Vec<_> = "( ) { } [ ] @( @{ $( ${ ' \" @' @\" '@ \"@ ` \n ; | & && , = += + . :: - > 2>&1 # <# #> é * ~ \\ \
        $a $env:a $PWD $ if else foreach in function param switch do catch return ri gci gc ni ren cd iex start echo \
        Set-Content Join-Path [IO.File]::Copy -Path -Path: -Name -Filter a"
        .split(' ')
        .collect();
    let directory = AbsolutePath::from_text("/project");
    let file_system = MemoryFileSystem::default();
    let environment = create_environment(&file_system, &directory);
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let mut line = String::new();
        for _ in 0..random.usize(1..16) {
            line.extend([
                tokens[random.usize(..tokens.len())],
                ["", " "][random.usize(..2)],
            ]);
        }
        let analysis = analyze_command(&line, Dialect::PowerShell, &environment);
        let invocation_count = analysis.get_invocations().len();
        for invocation in analysis.get_invocations() {
            assert!(line.get(invocation.span.clone()).is_some(), "{line}");
        }
        for variant in analysis.get_variants() {
            assert!(variant.haystack.get_origin(0) <= line.len(), "{line}");
        }
        for kind in [AccessKind::Read, AccessKind::Write, AccessKind::Delete] {
            let accesses = find_file_accesses(&analysis, kind, &environment).accesses;
            assert!(
                accesses
                    .iter()
                    .all(|access| access.invocation.0 < invocation_count),
                "{line}"
            );
        }
    }
}

fn create_environment<'a>(
    file_system: &'a dyn FileSystem,
    directory: &'a AbsolutePath,
) -> AnalysisEnvironment<'a> {
    AnalysisEnvironment {
        file_system,
        cwd: directory,
        home: Some(directory),
        project_directory: directory,
        follow_scripts: false,
        is_history: false,
    }
}

/// The files of the directory that each line runs in.
const FILES: [&str; 7] = [
    "a.txt",
    "b.log",
    "c d.txt",
    "sub/e.txt",
    "sub/f.log",
    "sub/deep/g.log",
    "out/h.txt",
];

/// The spellings of a path, which replace `PATH` in [`PATH_TEMPLATES`].
const PATHS: [&str; 8] = [
    "a.txt",
    r".\sub\e.txt",
    "'c d.txt'",
    "c` d.txt",
    r#""$Directory\e.txt""#,
    r"$directory/f.log",
    "(Join-Path $directory 'e.txt')",
    "('a' + '.txt')",
];

const PATH_TEMPLATES: [&str; 14] = [
    "Remove-Item PATH",
    "del -fo -LiteralPath:PATH",
    "ri -Path b.log, PATH -ea Stop",
    "Remove-Item PATH -WhatIf",
    "$p = echo PATH; if ($true) { erase $P }",
    "Set-Content PATH b.log",
    "Set-Content -Val b.log, x -Path PATH",
    "'x' | Add-Content PATH",
    "'x' | Out-File -Encoding utf8 PATH",
    "echo x >> PATH",
    "Clear-Content PATH",
    "Copy-Item -Destination out PATH",
    "move PATH new.txt",
    "Rename-Item PATH new.txt",
];

const OTHER_LINES: [&str; 26] = [
    "Remove-Item sub -Recurse",
    r"Remove-Item 'sub\*.log'",
    "Remove-Item * -Include *.log",
    r"Remove-Item sub -Recurse -Filter *.log -ea Ignore",
    r"Remove-Item sub\* -Exclude *.txt, deep",
    "Get-ChildItem *.txt | Remove-Item",
    "gci -Recurse -Include *.log, h.* | ri",
    "gci sub -File | ri",
    "gci sub *.log -r |\n ri",
    "Get-Item a.txt | Move-Item -Destination out",
    "'a.txt', 'b.log' | Remove-Item",
    "$files = @('a.txt'); $files += 'b.log'; ri $files",
    "foreach ($f in 'e.txt', 'f.log') { ri \"sub/$f\" }",
    "foreach ($f in Get-ChildItem sub -Filter *.log) { ri $f.FullName }",
    "Push-Location sub; ri e.txt; Pop-Location; ri a.txt",
    "sl -Path sub && cd deep && ri ..\\e.txt",
    "$env:NAME = 'a'; ri \"${env:NAME}.txt\"",
    "ri \"$($PWD.Path)/a.txt\"",
    "New-Item -Path sub -Name new.txt -Value x",
    "New-Item new -ItemType Directory",
    "(gc a.txt) -replace 'o', 'x' | Set-Content a.txt",
    "Get-Date | Tee-Object new.txt > $null",
    "[System.IO.File]::WriteAllText(\"$PWD/new.txt\", 'x')",
    "Write-Output 'ri a.txt' # ; ri b.log",
    "$text = @\"\nri a.txt\n\"@",
    "Invoke-Expression 'ri a.txt'",
];

/// Returns the content of each file below `directory`, by its relative path.
fn read_files(directory: &AbsolutePath) -> BTreeMap<String, Vec<u8>> {
    let mut files = BTreeMap::new();
    for path in glob::glob(&format!("{directory}/**/*")).unwrap().flatten() {
        if let Ok(content) = fs::read(&path) {
            let path = AbsolutePath::from_native(&path);
            files.insert(
                path.strip_directory_prefix(directory).unwrap().into(),
                content,
            );
        }
    }
    files
}

/// Returns `write PATH` and `delete PATH` for each file that hookify expects `line` to change.
fn predict_changes(directory: &AbsolutePath, line: &str) -> BTreeSet<String> {
    let environment = create_environment(&OsFileSystem, directory);
    let analysis = analyze_command(line, Dialect::PowerShell, &environment);
    let mut changes = BTreeSet::new();
    for kind in [AccessKind::Write, AccessKind::Overwrite, AccessKind::Delete] {
        for access in find_file_accesses(&analysis, kind, &environment).accesses {
            if kind == AccessKind::Delete {
                let deleted_files = FILES
                    .iter()
                    .filter(|file| directory.join(file).starts_with(&access.path));
                changes.extend(deleted_files.map(|file| format!("delete {file}")));
            } else {
                let path = access.path.strip_directory_prefix(directory);
                changes.insert(format!("write {}", path.unwrap_or(access.path.as_str())));
            }
        }
    }
    changes
}

#[test]
#[ignore = "needs pwsh"]
fn predicted_changes_match_pwsh() {
    let mut lines = OTHER_LINES.map(String::from).to_vec();
    for template in PATH_TEMPLATES {
        lines.extend(
            PATHS.map(|path| format!("$directory = 'sub'; {}", template.replace("PATH", path))),
        );
    }
    let project = Project::new();
    let get_directory =
        |index: usize| AbsolutePath::from_native(&project.get_path(&index.to_string()));
    let mut script = String::new();
    let mut predictions = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        for file in FILES {
            project.write_file(&format!("{index}/{file}"), "old");
        }
        predictions.push(predict_changes(&get_directory(index), line));
        script.push_str(&format!(
            "Set-Location '{}'\n& {{\n{line}\n}}\n",
            get_directory(index)
        ));
    }
    project.write_file("lines.ps1", script);
    let mut command = std::process::Command::new("pwsh");
    command
        .args(["-NoProfile", "-NonInteractive", "-File", "lines.ps1"])
        .current_dir(&project.directory);
    let output = command
        .env("HOME", &project.home_directory)
        .env("POWERSHELL_TELEMETRY_OPTOUT", "1")
        .output()
        .unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    let mut failures = Vec::new();
    for (index, (line, predicted)) in lines.iter().zip(predictions).enumerate() {
        let files = read_files(&get_directory(index));
        let deleted_files = FILES.iter().filter(|file| !files.contains_key(**file));
        let mut actual: BTreeSet<_> = deleted_files.map(|file| format!("delete {file}")).collect();
        for (file, content) in &files {
            if content != b"old" || !FILES.contains(&file.as_str()) {
                actual.insert(format!("write {file}"));
            }
        }
        if predicted != actual {
            failures.push(format!(
                "{line}\n  predicted {predicted:?}\n  actual    {actual:?}"
            ));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn paths_pass_through_sorting_and_filtering_stages() {
    create_blocking_project("delete", "file_path", "glob", "gen/**")
        .with_file("gen/a.ts", "")
        .assert_outcome(
            Block,
            create_powershell_calls([
                "Get-ChildItem gen | Sort-Object Length | select -First 1 | Remove-Item",
                "Get-ChildItem gen | Where-Object Length -eq 0 | Remove-Item",
                "gci -Recurse -Filter *.ts | ? { $_.Length -eq 0 } | ri",
            ]),
        )
        .assert_outcome(
            Pass,
            create_powershell_calls([
                "Get-ChildItem | Where-Object Extension -eq .log | Remove-Item",
                "Get-ChildItem gen | Sort-Object Length",
            ]),
        );
}
