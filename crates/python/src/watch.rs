//! Long work, on a thread of its own.
//!
//! The caller's thread waits without the interpreter's lock. It alone runs Python: it heeds signals, tells the listener
//! of progress, and does the errands that the work sends it. So a callback may use a host program that allows only its
//! main thread.

use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use manyworlds::{Diagnostic, Error, ErrorKind, Monitor, Progress};
use pyo3::exceptions::PyBaseException;
use pyo3::prelude::*;

use crate::convert::{OrRaise, report};

/// How often signals are heeded, and progress is told.
const PACE: Duration = Duration::from_millis(50);
/// That of a program's main thread on Linux, for which the readers' limits on nesting were chosen.
const STACK_BYTES: usize = 8 << 20;

type Errand = Box<dyn FnOnce(Python<'_>) -> PyResult<()> + Send>;

/// Watches one call. An exception on the caller's thread cancels the work, and is kept for the Python side to raise
/// once it has what the work returned. A second one is raised at once, and leaves the work to end by itself.
#[pyclass(frozen, module = "manyworlds._native")]
pub struct Watch {
    /// It is called at every pace, with the latest progress and its text, or with `None` twice if there is no news.
    listener: Py<PyAny>,
    interruption: Mutex<Option<Py<PyBaseException>>>,
}

/// The work's way to the caller's thread.
pub struct Caller {
    pub monitor: Monitor,
    errands: Sender<Errand>,
}

impl Caller {
    /// Runs Python there, and waits for it. There is no answer if it raises, or if the work has been cancelled.
    pub fn ask<T: Send + 'static>(
        &self,
        question: impl FnOnce(Python<'_>) -> PyResult<T> + Send + 'static,
    ) -> Option<T> {
        let (answer, answered) = channel();
        self.errands.send(Box::new(move |py| question(py).map(|value| drop(answer.send(value))))).ok()?;
        answered.recv().ok()
    }
}

#[pymethods]
impl Watch {
    #[new]
    fn new(listener: Py<PyAny>) -> Self {
        Self { listener, interruption: Mutex::default() }
    }

    /// The exception that cancelled the work, once.
    fn take_interruption(&self) -> Option<Py<PyBaseException>> {
        self.interruption.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

impl Watch {
    pub fn run<T: Send + 'static>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Caller) -> manyworlds::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        crate::fork::check_threads().or_raise(py)?;
        let (news, (errands, mut inbox)) = (Arc::new(Mutex::new(None)), channel::<Errand>());
        let (monitor, latest) = (Monitor::default(), Arc::clone(&news));
        let note = move |progress| *latest.lock().unwrap_or_else(PoisonError::into_inner) = Some(progress);
        let caller = Caller { monitor: monitor.clone().on_progress(note), errands };
        let thread = std::thread::Builder::new().name("manyworlds".into()).stack_size(STACK_BYTES);
        let worker = thread.spawn(move || work(&caller)).map_err(|cause| {
            Error::new(ErrorKind::System, Diagnostic::new(format_args!("cannot start a thread: {cause}")))
        });
        let (worker, mut told) = (worker.or_raise(py)?, Instant::now());
        loop {
            let waiting = &mut inbox;
            let received = py.detach(move || waiting.recv_timeout(PACE));
            let is_done = matches!(received, Err(RecvTimeoutError::Disconnected));
            let attend = || {
                py.check_signals()?;
                if monitor.is_cancelled() {
                    return Ok(());
                }
                if is_done || told.elapsed() >= PACE {
                    told = Instant::now();
                    let progress = news.lock().unwrap_or_else(PoisonError::into_inner).take();
                    self.tell(py, progress)?;
                }
                received.map_or(Ok(()), |errand| errand(py))
            };
            match attend() {
                Err(second) if monitor.is_cancelled() => return Err(second),
                Err(first) => {
                    monitor.cancel();
                    let first = Some(first.into_value(py));
                    *self.interruption.lock().unwrap_or_else(PoisonError::into_inner) = first;
                }
                Ok(()) => {}
            }
            if is_done {
                return py.detach(|| worker.join().unwrap_or_else(|panic| Err(fault(&*panic)))).or_raise(py);
            }
        }
    }

    fn tell(&self, py: Python<'_>, progress: Option<Progress>) -> PyResult<()> {
        let fields = progress.as_ref().map(|progress| report(py, progress)).transpose()?;
        self.listener.call1(py, (fields, progress.map(|progress| progress.to_string()))).map(drop)
    }
}

/// A panic must not take the host program down with it.
fn fault(panic: &(dyn std::any::Any + Send)) -> Error {
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    let text = format!("manyworlds has a fault: {}", text.unwrap_or("it gives no reason"));
    Error::new(ErrorKind::Internal, Diagnostic::new(text))
}
