//! What the areas share: the examples, the command line, and printing.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use cpu_time::ProcessTime;
use manyworlds_director::{SolveOptions, SolveOutcome};
use manyworlds_physics::{AsWritten, Simulation};
use manyworlds_shot::Shot;

use crate::Result;

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub fn example_path(name: &str) -> PathBuf {
    root().join("examples").join(name).with_extension("toml")
}

pub fn example(name: &str) -> Result<Shot> {
    Ok(manyworlds_worlds::load_shot(&example_path(name))?)
}

/// The command line: the one that `MANYWORLDS` names, or else a release build without the window.
pub fn binary() -> Result<PathBuf> {
    if let Some(path) = std::env::var_os("MANYWORLDS") {
        return Ok(path.into());
    }
    let mut build = Command::new(env!("CARGO"));
    build.args(["build", "--release", "--no-default-features", "--message-format=json-render-diagnostics"]);
    let output = build.current_dir(root()).stderr(Stdio::inherit()).output()?;
    let messages =
        serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>().flatten();
    let built = messages.filter_map(|message| message["executable"].as_str().map(PathBuf::from)).last();
    built.filter(|_| output.status.success()).ok_or_else(|| "manyworlds did not build".into())
}

/// Runs a command to its end, and returns what it printed.
pub fn run(command: &mut Command) -> Result<String> {
    let output = command.output().map_err(|error| format!("{command:?}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{command:?} failed: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

/// The result of some work, and the seconds that it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let began = Instant::now();
    (work(), began.elapsed().as_secs_f64())
}

/// The result of some work, and the processor's seconds on all threads, to which other programs add little.
pub fn worked<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let began = ProcessTime::now();
    (work(), began.elapsed().as_secs_f64())
}

/// Does some work in a pool of that many threads.
pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(work)
}

/// Plays a shot as written, and returns the seconds that it took.
pub fn play(shot: &Shot) -> Result<f64> {
    let mut simulation = Simulation::new(&shot.scene);
    let (done, seconds) = timed(|| simulation.run_until(shot.duration, &AsWritten));
    done?;
    Ok(seconds)
}

/// The value that a share of the others are below.
pub fn quantile(values: &mut [f64], share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(((values.len() as f64 - 1.0) * share).round() as usize).copied().unwrap_or(f64::NAN)
}

/// Begins a Markdown table, whose rows the caller prints.
pub fn table(columns: &[&str]) {
    println!("\n| {} |\n|{}", columns.join(" | "), " --- |".repeat(columns.len()));
}

/// Solves a shot, with no progress and no way to cancel.
pub fn solve(shot: &Arc<Shot>, options: &SolveOptions) -> Result<SolveOutcome> {
    Ok(manyworlds_director::solve(shot, options, &AtomicBool::new(false), &mut |_| {})?)
}

/// The command that samples worlds of an example into a store.
pub fn sampling(binary: &Path, example: &str, count: u64, store: &Path) -> Command {
    let mut command = Command::new(binary);
    command.arg("sample").arg(example_path(example)).args(["-n", &count.to_string(), "-o"]).arg(store);
    command
}
