//! Runs jobs in shuffled rounds, and prints each row's median as a multiple of the floor's.

use std::fs::File;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

const MAX_ROUND_COUNT: usize = 400;
const MIN_ROUND_COUNT: usize = 5;
const GROUP_DURATION: Duration = Duration::from_secs(12);

/// One process.
#[derive(Clone)]
pub struct Job {
    /// The program and its arguments.
    pub arguments: Vec<String>,
    /// The whole environment.
    pub environment: Vec<(String, String)>,
    /// The working directory.
    pub directory: PathBuf,
    /// The file that is standard input.
    pub stdin: Option<PathBuf>,
}

/// One row of a report: the same work on several inputs.
pub struct Row {
    /// Describes the work.
    pub label: String,
    /// The highest acceptable median, as a multiple of the floor.
    pub goal: Option<f64>,
    /// One job for each input.
    pub jobs: Vec<Job>,
}

impl Row {
    /// Returns a row with the given fields.
    pub fn new(
        label: impl Into<String>,
        goal: impl Into<Option<f64>>,
        jobs: impl Into<Vec<Job>>,
    ) -> Self {
        Self {
            label: label.into(),
            goal: goal.into(),
            jobs: jobs.into(),
        }
    }

    /// Returns a sample of the jobs to profile. It omits other programs and uncached calls.
    pub fn get_profiled_jobs(&self) -> impl Iterator<Item = &Job> {
        let jobs = self.jobs.iter().take(self.jobs.len().isqrt());
        jobs.filter(|job| {
            job.arguments[0].ends_with("/hookify")
                && job
                    .environment
                    .iter()
                    .all(|(name, _)| name != "HOOKIFY_NO_CACHE")
        })
    }
}

impl Job {
    fn create_command(&self, arguments: &[String]) -> Result<Command> {
        let mut command = Command::new(&arguments[0]);
        command
            .args(&arguments[1..])
            .env_clear()
            .envs(self.environment.iter().cloned())
            .current_dir(&self.directory);
        match &self.stdin {
            Some(path) => command.stdin(File::open(path)?),
            None => command.stdin(Stdio::null()),
        };
        Ok(command)
    }

    /// Runs the job, and returns its standard output. Any text on standard error is an error.
    pub fn capture_output(&self) -> Result<String> {
        let output = self.create_command(&self.arguments)?.output()?;
        ensure!(
            output.stderr.is_empty(),
            "{:?}: {}",
            self.arguments,
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(String::from_utf8(output.stdout)?)
    }

    /// Returns the job if its output contains `expected`, so that a wrong result is never timed.
    pub fn require_output(self, expected: &str) -> Result<[Self; 1]> {
        let output = self.capture_output()?;
        ensure!(
            output.contains(expected),
            "expected {expected:?} in {output:?}"
        );
        Ok([self])
    }

    /// Returns the job if every rule is evaluated, so that a timeout is never timed.
    pub fn require_complete_evaluation(self) -> Result<[Self; 1]> {
        let output = self.capture_output()?;
        ensure!(!output.contains("[hookify]"), "{output}");
        Ok([self])
    }

    /// Runs the job once, as the arguments of `profiler`.
    pub fn run_under(&self, profiler: &[String]) -> Result<()> {
        let mut command = self.create_command(&[profiler, &self.arguments].concat())?;
        ensure!(
            command.stdout(Stdio::null()).status()?.success(),
            "{profiler:?} failed"
        );
        Ok(())
    }

    fn measure_milliseconds(&self) -> Result<f64> {
        let mut command = self.create_command(&self.arguments)?;
        let start = Instant::now();
        command
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .status()?;
        Ok(start.elapsed().as_secs_f64() * 1000.0)
    }

    /// A child's peak includes its parent's, so a new, small parent starts it.
    fn measure_peak_memory(&self) -> Result<String> {
        let parent = [
            std::env::current_exe()?.display().to_string(),
            "--peak".into(),
        ];
        let mut command = self.create_command(&[&parent, &self.arguments[..]].concat())?;
        Ok(String::from_utf8(command.output()?.stdout)?)
    }
}

/// Runs `arguments`, and prints the process's peak resident memory in MiB.
pub fn print_peak_memory(arguments: &[String]) -> Result<()> {
    Command::new(&arguments[0])
        .args(&arguments[1..])
        .stdout(Stdio::null())
        .status()?;
    #[cfg(target_os = "linux")]
    {
        // SAFETY: all zeros are a valid `rusage`, and `getrusage` only writes to it.
        let kibibytes = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            libc::getrusage(libc::RUSAGE_CHILDREN, &raw mut usage);
            usage.ru_maxrss
        };
        print!("{}", kibibytes.cast_unsigned().div_ceil(1024));
    }
    Ok(())
}

/// Times `rows` and `floor` in one interleaved run, and prints a table.
pub fn print_report(title: &str, floor: &Job, rows: &[Row]) -> Result<()> {
    let mut jobs: Vec<_> = rows.iter().flat_map(|row| &row.jobs).collect();
    let row_job_count = jobs.len();
    jobs.extend(std::iter::repeat_n(floor, 4 + row_job_count / 10));
    let mut durations = vec![Vec::new(); jobs.len()];
    let mut order = Vec::from_iter(0..jobs.len());
    let (mut random, start, mut round_count) = (fastrand::Rng::with_seed(1), Instant::now(), 0);
    while round_count < MIN_ROUND_COUNT
        || round_count < MAX_ROUND_COUNT && start.elapsed() < GROUP_DURATION
    {
        random.shuffle(&mut order);
        for &index in &order {
            durations[index].push(jobs[index].measure_milliseconds()?);
        }
        round_count += 1;
    }
    let floor = compute_percentile(&mut durations.split_off(row_job_count).concat(), 50);
    println!("\n{title}: floor {floor:.3} ms, {round_count} rounds");
    println!(
        "{:<60}{:>7}{:>9}{:>9}{:>8}{:>6}{:>6}",
        "", "inputs", "ms", "x floor", "p99", "goal", "MiB"
    );
    let mut durations = durations.iter_mut();
    for Row { label, goal, jobs } in rows.iter().filter(|row| !row.jobs.is_empty()) {
        let job_durations = durations.by_ref().take(jobs.len());
        let mut medians: Vec<_> = job_durations
            .map(|values| compute_percentile(values, 50))
            .collect();
        let median = compute_percentile(&mut medians, 50);
        let ratio = median / floor;
        let tail_ratio = compute_percentile(&mut medians, 99) / floor;
        let verdict = if goal.is_some_and(|goal| ratio > goal) {
            "  missed"
        } else {
            ""
        };
        let goal = goal.map(|goal| goal.to_string()).unwrap_or_default();
        let (count, memory) = (jobs.len(), jobs[0].measure_peak_memory()?);
        println!(
            "{label:<60}{count:>7}{median:>9.2}{ratio:>9.2}{tail_ratio:>8.2}{goal:>6}{memory:>6}{verdict}"
        );
    }
    Ok(())
}

fn compute_percentile(values: &mut [f64], percent: usize) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() * percent / 100]
}
