//! Times whole processes against an empty static Rust program, in one interleaved run per group.
//! `cargo bench --bench speed -- --help` lists the options.

mod fixture;
mod groups;
mod inputs;
mod options;
mod timing;
mod transcript;

use anyhow::{Context, Result};
use clap::Parser;

fn main() -> Result<()> {
    let options = options::Options::parse();
    if !options.peak.is_empty() {
        return timing::print_peak_memory(&options.peak);
    }
    let temporary_directory = tempfile::tempdir()?;
    let bench = fixture::Bench::new(
        options
            .keep
            .as_deref()
            .unwrap_or(temporary_directory.path()),
        options.binary.as_deref(),
    )?;
    for (title, build_rows) in groups::GROUPS {
        if !title.contains(&options.only) {
            continue;
        }
        let rows =
            build_rows(&bench, &options).with_context(|| format!("cannot set up `{title}`"))?;
        if options.under.is_empty() {
            timing::print_report(title, &bench.get_floor_job(), &rows)?;
            continue;
        }
        for job in rows.iter().flat_map(timing::Row::get_profiled_jobs) {
            job.run_under(&options.under)?;
        }
    }
    Ok(())
}
