//! Calls in large repositories.

use anyhow::{Context, Result};

use crate::fixture::{Bench, find_program};
use crate::inputs::{format_condition, format_rule};
use crate::options::Options;
use crate::timing::Row;

/// Returns the rows for `file_status`, each with a bare `git status`, and for package rules.
pub fn build_rows(bench: &Bench, options: &Options) -> Result<Vec<Row>> {
    let condition = format_condition("file_status", "regex_match", "modified|untracked");
    let fixture = bench.create_fixture(&[format_rule(&format!(
        "event: delete\naction: ask\n{condition}"
    ))])?;
    let file_count = 50_000 * options.scale;
    for index in 0..file_count {
        fixture.write_file(
            &format!("src/module{}/file{index}.ts", index / 100),
            "export {};\n",
        )?;
    }
    // git rereads a file that is as new as the index.
    std::thread::sleep(std::time::Duration::from_secs(1));
    fixture.run_git(&["add", "--all"])?;
    fixture.run_git(&["commit", "--quiet", "--message=Start"])?;
    fixture.write_file("src/module7/file700.ts", "changed\n")?;
    let git = find_program("git")
        .context("git is not on the PATH")?
        .display()
        .to_string();
    let mut rows = Vec::new();
    for path in ["src", "src/module7"] {
        let jobs = fixture
            .create_bash_job(&format!("rm -rf {path}"))?
            .require_output("Use the alternative.")?;
        rows.push(Row::new(
            format!("{file_count} files, file_status of {path}"),
            None,
            jobs,
        ));
        let job = fixture.create_job(&[&git, "status", "--porcelain", "--", path]);
        rows.push(Row::new(
            format!("{file_count} files, git status of {path}"),
            None,
            [job],
        ));
    }
    for package_count in [2, 200 * options.scale] {
        let fixture = bench.create_fixture(&options.load_rules()?)?;
        for index in 0..package_count {
            let path = format!("packages/app{index}/.claude/hookify/install.md");
            fixture.write_file(&path, &format_rule("runs: yarn add\naction: block"))?;
        }
        let jobs = fixture
            .create_bash_job("cd packages/app1 && yarn add react")?
            .require_output("deny")?;
        rows.push(Row::new(
            format!("{package_count} packages, a package rule matches"),
            None,
            jobs,
        ));
    }
    Ok(rows)
}
