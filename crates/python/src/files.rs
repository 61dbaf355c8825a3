//! What goes from files to files, and the command itself.

use std::ffi::OsString;
use std::path::PathBuf;

use manyworlds::{Example, MergeOptions, PoseOptions, TrackOptions};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::convert::{OrRaise, report, warn};
use crate::keywords::Keywords;
use crate::watch::Watch;

pub fn add_to(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(run_command, module)?)?;
    module.add_function(wrap_pyfunction!(examples, module)?)?;
    module.add_function(wrap_pyfunction!(schema, module)?)?;
    module.add_function(wrap_pyfunction!(inspect, module)?)?;
    module.add_function(wrap_pyfunction!(merge, module)?)?;
    module.add_function(wrap_pyfunction!(repair, module)?)?;
    module.add_function(wrap_pyfunction!(pose, module)?)?;
    module.add_function(wrap_pyfunction!(clean_track, module)?)
}

#[pyfunction]
fn run_command(py: Python<'_>, words: Vec<OsString>) -> u8 {
    py.detach(|| manyworlds::run_command(words))
}

#[pyfunction]
fn examples() -> Vec<(String, String)> {
    Example::all().into_iter().map(|example| (example.name, example.summary)).collect()
}

#[pyfunction]
fn schema() -> String {
    manyworlds::json_schema()
}

#[pyfunction]
fn inspect(py: Python<'_>, path: PathBuf, watch: &Watch) -> PyResult<Py<PyAny>> {
    let found = watch.run(py, |_| manyworlds::inspect(path))?;
    warn(py, found.warnings)?;
    report(py, &found.facts)
}

#[pyfunction]
fn merge(
    parts: Vec<PathBuf>,
    output: PathBuf,
    given: &Bound<'_, PyDict>,
    watch: &Watch,
) -> PyResult<Py<PyAny>> {
    let read = |it: &Keywords| Ok((it.whole("count", 1..=u64::MAX)?, it.flag("append")?.unwrap_or(false)));
    let (py, (count, append)) = (given.py(), Keywords::read(given, read)?);
    let merged = watch.run(py, move |caller| {
        manyworlds::merge(&parts, output, &MergeOptions { count, append, monitor: caller.monitor.clone() })
    })?;
    warn(py, &merged.warnings)?;
    if count.is_some() {
        merged.check_complete().or_raise(py)?;
    }
    report(py, &merged)
}

#[pyfunction]
fn repair(store: PathBuf, given: &Bound<'_, PyDict>, watch: &Watch) -> PyResult<Py<PyAny>> {
    let (py, threads) = (given.py(), Keywords::read(given, Keywords::threads)?);
    let repaired = watch.run(py, move |caller| manyworlds::repair(store, threads, &caller.monitor))?;
    warn(py, &repaired.warnings)?;
    report(py, &repaired)
}

#[pyfunction]
fn pose(
    skeleton: PathBuf,
    targets: PathBuf,
    output: PathBuf,
    given: &Bound<'_, PyDict>,
    watch: &Watch,
) -> PyResult<Py<PyAny>> {
    let read = |it: &Keywords| Ok((it.parsed("method")?.unwrap_or_default(), it.text("clip")?));
    let (py, (method, clip)) = (given.py(), Keywords::read(given, read)?);
    let posed = watch.run(py, move |caller| {
        manyworlds::pose(
            skeleton,
            targets,
            output,
            &PoseOptions { method, clip, monitor: caller.monitor.clone() },
        )
    })?;
    warn(py, &posed.warnings)?;
    report(py, &posed)
}

#[pyfunction]
fn clean_track(
    track: PathBuf,
    output: PathBuf,
    given: &Bound<'_, PyDict>,
    watch: &Watch,
) -> PyResult<Py<PyAny>> {
    let options = Keywords::read(given, |it| {
        let (units, up) = (it.parsed("units")?.unwrap_or_default(), it.parsed("up")?.unwrap_or_default());
        Ok(TrackOptions { units, up, fps: it.fps()?, body: it.text("body")?, ..Default::default() })
    })?;
    let cleaned = watch.run(given.py(), move |caller| {
        manyworlds::clean_track(track, output, &TrackOptions { monitor: caller.monitor.clone(), ..options })
    })?;
    warn(given.py(), &cleaned.warnings)?;
    report(given.py(), &cleaned)
}
