//! One world's motion.

use std::collections::BTreeMap;
use std::path::PathBuf;

use manyworlds::{ExportOptions, Take};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use crate::convert::{OrRaise, report, warn};
use crate::keywords::Keywords;
use crate::watch::Watch;
use crate::{arrays, options};

#[pyclass(frozen, name = "Take", module = "manyworlds._native")]
pub struct NativeTake(pub Take);

#[pymethods]
impl NativeTake {
    fn motion<'py>(&self, py: Python<'py>, body: &str) -> PyResult<Bound<'py, PyTuple>> {
        let states = self.0.motion(body).or_raise(py)?;
        let rows = states.visible.len();
        arrays::states(py, states, &[rows])
    }

    fn states<'py>(
        &self,
        py: Python<'py>,
        body: &str,
        times: Vec<Bound<'py, PyAny>>,
        shape: Vec<usize>,
    ) -> PyResult<Bound<'py, PyTuple>> {
        arrays::states(py, self.0.states(body, &options::times(&times, self.0.shot())?).or_raise(py)?, &shape)
    }

    fn impacts(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        report(py, &self.0.impacts().or_raise(py)?)
    }

    fn paint(&self) -> BTreeMap<&str, (u8, u8, u8)> {
        self.0.paint().into_iter().map(|(body, color)| (body, color.into())).collect()
    }

    fn stats(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        let fields = self.0.stats().map(|stats| {
            let seconds = stats.times().map(|(stage, time)| (stage, time.as_secs_f64()));
            serde_json::json!({
                "counts": BTreeMap::from_iter(stats.counts()),
                "seconds": BTreeMap::from_iter(seconds),
            })
        });
        report(py, &fields)
    }

    fn export(&self, path: PathBuf, given: &Bound<'_, PyDict>, watch: &Watch) -> PyResult<()> {
        let (py, take, options) = (given.py(), self.0.clone(), Keywords::read(given, Keywords::export)?);
        let warnings = watch.run(py, move |caller| {
            take.export_with(path, &ExportOptions { monitor: caller.monitor.clone(), ..options })
        })?;
        warn(py, warnings)
    }

    fn restart(&self, path: PathBuf, given: &Bound<'_, PyDict>) -> PyResult<Py<PyAny>> {
        let (py, at) = (given.py(), Keywords::read(given, |it| it.time("at", self.0.shot()))?);
        report(py, &py.detach(|| self.0.restart(at, path)).or_raise(py)?)
    }
}
