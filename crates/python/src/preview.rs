//! Pictures, in a build that has the studio.

use std::path::PathBuf;

use manyworlds::PreviewOptions;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::convert::{refusal, report};
use crate::keywords::Keywords;
use crate::take::NativeTake;
use crate::watch::Watch;
use crate::worlds::NativeWorlds;

pub fn add_to(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(preview, module)?)?;
    module.add_function(wrap_pyfunction!(contact_sheet, module)?)
}

fn look(given: &Keywords) -> PyResult<PreviewOptions> {
    let usual = PreviewOptions::default();
    Ok(PreviewOptions {
        size: given.get("size", "a width and a height, in pixels")?,
        camera: given.text("camera")?,
        paths: given.flag("paths")?.unwrap_or(usual.paths),
        light: given.flag("light")?.unwrap_or(usual.light),
        grid: given.flag("grid")?.unwrap_or(usual.grid),
        numbers: given.flag("numbers")?.unwrap_or(usual.numbers),
        plate: given.flag("plate")?.unwrap_or(usual.plate),
        from: given.get("first", "the number of a frame")?,
        to: given.get("last", "the number of a frame")?,
        hold: given.get("hold", "a number of seconds")?.unwrap_or(usual.hold),
    })
}

#[pyfunction]
fn preview(take: &NativeTake, path: PathBuf, given: &Bound<'_, PyDict>, watch: &Watch) -> PyResult<()> {
    let (options, frame, strip) = Keywords::read(given, |it| {
        Ok((look(it)?, it.get("frame", "the number of a frame")?, it.whole("strip", 2..=1024)?))
    })?;
    if frame.is_some() && (strip.is_some() || options.from.is_some() || options.to.is_some()) {
        return Err(refusal(given.py(), "`frame` cannot go with `strip`, `first` or `last`"));
    }
    let take = take.0.clone();
    watch.run(given.py(), move |caller| match strip {
        Some(count) => take.filmstrip(path, count, &options, &caller.monitor),
        None => take.preview(path, frame, &options, &caller.monitor),
    })
}

#[pyfunction]
fn contact_sheet(
    worlds: &NativeWorlds,
    path: PathBuf,
    given: &Bound<'_, PyDict>,
    watch: &Watch,
) -> PyResult<Py<PyAny>> {
    let (options, count) = Keywords::read(given, |it| Ok((look(it)?, it.whole("count", 1..=1024)?)))?;
    let (py, count) = (given.py(), count.unwrap_or(16));
    report(py, &worlds.work(py, watch, move |worlds, _| worlds.contact_sheet(path, count, &options))?)
}
