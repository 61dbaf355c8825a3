//! What long commands share: threads, a progress bar, and Ctrl-C.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use manyworlds::{Diagnostic, Monitor, Progress};

use super::console;

/// How often a log, or a program that runs this one, gets a line of progress.
const PACE: Duration = Duration::from_secs(1);

#[derive(clap::Args, Clone, Copy)]
pub struct Threads {
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "T", value_parser = clap::value_parser!(u16).range(0..=1024))]
    threads: Option<u16>,
}

impl Threads {
    /// 0 is one for each core.
    pub fn count(self) -> usize {
        self.threads.map_or(0, usize::from)
    }
}

/// Shows a monitor's progress until it is dropped: on a terminal as a bar, or with no `length` as a spinner.
/// Elsewhere a search gets a line now and then, and under `--json` all work does.
pub fn watch(monitor: Monitor, length: Option<u64>) -> Monitor {
    let (bar, logged) = (bar(length), Mutex::new(Instant::now()));
    monitor.on_progress(move |progress| {
        let mut is_last = false;
        if let Progress::Sampling { done, total, .. }
        | Progress::Simulating { done, total }
        | Progress::Drawing { done, total } = progress
        {
            bar.set_length(total);
            bar.set_position(done);
            is_last = done == total;
        }
        match progress {
            Progress::Sampling { done, kept, .. } if kept < done => {
                bar.set_message(format!("{} kept", HumanCount(kept)))
            }
            Progress::Solving { .. } | Progress::Placing { .. } => bar.set_message(progress.to_string()),
            _ => {}
        }
        if (console::is_json() || bar.is_hidden() && length.is_none())
            && let Ok(mut logged) = logged.lock()
            && (is_last || logged.elapsed() >= PACE)
        {
            *logged = Instant::now();
            console::progress(progress);
        }
    })
}

fn bar(length: Option<u64>) -> ProgressBar {
    let (bar, template) = match length {
        Some(length) => {
            (ProgressBar::new(length), "{bar:30} {human_pos}/{human_len}  {eta} left  {wide_msg}")
        }
        None => (ProgressBar::new_spinner(), "{spinner} {elapsed}  {wide_msg}"),
    };
    bar.set_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()));
    if console::is_json() {
        bar.set_draw_target(ProgressDrawTarget::hidden());
    } else if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(100));
    }
    bar.with_finish(ProgressFinish::AndClear)
}

/// A monitor that Ctrl-C cancels from now on, so that the command can keep what it has. A second one ends the process.
pub fn interruption() -> Monitor {
    /// What a shell reports for a process that Ctrl-C ended.
    const INTERRUPTED: i32 = 130;
    /// `timeout` and its like signal both the process and its group, which is one request and not two.
    const ECHO: Duration = Duration::from_millis(500);
    let (monitor, mut first) = (Monitor::default(), None);
    let handled = ctrlc::set_handler({
        let monitor = monitor.clone();
        move || {
            monitor.cancel();
            if first.get_or_insert_with(Instant::now).elapsed() > ECHO {
                std::process::exit(INTERRUPTED);
            }
        }
    });
    console::warn(
        handled
            .err()
            .map(|error| Diagnostic::new(format!("Ctrl-C will stop at once, without saving: {error}"))),
    );
    monitor
}
