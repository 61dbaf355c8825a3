//! What long commands share: threads, a progress bar, and Ctrl-C.

use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::console;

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

/// A bar on standard error, or with no `length`, a spinner. It shows only on a terminal, and is cleared when
/// it is dropped.
pub fn progress(length: Option<u64>) -> ProgressBar {
    let (bar, template) = match length {
        Some(length) => {
            (ProgressBar::new(length), "{bar:30} {human_pos}/{human_len}  {eta} left  {wide_msg}")
        }
        None => (ProgressBar::new_spinner(), "{spinner} {elapsed}  {wide_msg}"),
    };
    bar.set_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()));
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(100));
    }
    bar.with_finish(ProgressFinish::AndClear)
}

/// A flag that Ctrl-C sets from now on, so that the command can keep what it has. A second one ends the process.
pub fn interruption() -> &'static AtomicBool {
    /// What a shell reports for a process that Ctrl-C ended.
    const INTERRUPTED: i32 = 130;
    /// `timeout` and its like signal both the process and its group, which is one request and not two.
    const ECHO: Duration = Duration::from_millis(500);
    static FLAG: AtomicBool = AtomicBool::new(false);
    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| {
        let mut first = None;
        let handled = ctrlc::set_handler(move || {
            FLAG.store(true, Ordering::Relaxed);
            if first.get_or_insert_with(Instant::now).elapsed() > ECHO {
                std::process::exit(INTERRUPTED);
            }
        });
        if let Err(error) = handled {
            console::warn(format_args!("Ctrl-C will stop at once, without saving: {error}"));
        }
    });
    &FLAG
}
