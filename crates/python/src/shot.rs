//! A shot, and what is done with it alone.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use manyworlds::{Example, Shot, SimulateOptions, Take};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyDict};

use crate::convert::{OrRaise, report, warn};
use crate::keywords::Keywords;
use crate::options;
use crate::take::NativeTake;
use crate::watch::{Caller, Watch};

#[pyclass(frozen, name = "Shot", module = "manyworlds._native")]
pub struct NativeShot(pub Shot);

/// A solution's take, whether it is met, what it misses, and its score.
type SolutionParts = (NativeTake, bool, Vec<String>, Option<f64>);

impl NativeShot {
    fn built(
        py: Python<'_>,
        watch: &Watch,
        build: impl FnOnce() -> manyworlds::Result<Shot> + Send + 'static,
    ) -> PyResult<Self> {
        let shot = watch.run(py, |_| build())?;
        warn(py, shot.warnings())?;
        Ok(Self(shot))
    }
}

#[pymethods]
impl NativeShot {
    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf, watch: &Watch) -> PyResult<Self> {
        Self::built(py, watch, || Shot::load(path))
    }

    #[staticmethod]
    fn from_text(
        py: Python<'_>,
        text: String,
        files: BTreeMap<String, PyBackedBytes>,
        folder: PathBuf,
        watch: &Watch,
    ) -> PyResult<Self> {
        let files = Vec::from_iter(files.into_iter().map(|(name, bytes)| (name, Arc::from(&*bytes))));
        Self::built(py, watch, move || Shot::from_files(&text, files, folder))
    }

    #[staticmethod]
    fn example(py: Python<'_>, name: String, watch: &Watch) -> PyResult<Self> {
        Self::built(py, watch, move || Example::named(&name)?.shot())
    }

    fn edited(&self, py: Python<'_>, text: String, watch: &Watch) -> PyResult<Self> {
        let shot = self.0.clone();
        Self::built(py, watch, move || shot.edited(&text))
    }

    fn save(&self, py: Python<'_>, path: PathBuf, replaces: bool) -> PyResult<()> {
        py.detach(|| self.0.save(path, replaces)).or_raise(py)
    }

    fn text(&self) -> &str {
        self.0.text()
    }

    fn files<'py>(&self, py: Python<'py>) -> BTreeMap<&str, Bound<'py, PyBytes>> {
        self.0.files().map(|(name, bytes)| (name, PyBytes::new(py, bytes))).collect()
    }

    fn folder(&self) -> PathBuf {
        self.0.folder().into()
    }

    fn duration(&self) -> f64 {
        self.0.duration()
    }

    fn fps(&self) -> f64 {
        self.0.fps()
    }

    fn start_frame(&self) -> i32 {
        self.0.start_frame()
    }

    fn frame_times<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        PyArray1::from_vec(py, self.0.frame_times())
    }

    fn bodies(&self) -> Vec<&str> {
        self.0.bodies()
    }

    fn facts(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        report(py, &self.0.facts())
    }

    fn check_export(&self, py: Python<'_>, path: PathBuf, given: &Bound<'_, PyDict>) -> PyResult<()> {
        Keywords::read(given, Keywords::export)?.check(path, &self.0, 1).or_raise(py)
    }

    fn simulate(&self, py: Python<'_>, given: &Bound<'_, PyDict>, watch: &Watch) -> PyResult<NativeTake> {
        let (threads, stats) = Keywords::read(given, |it| Ok((it.threads()?, it.flag("stats")?)))?;
        let (shot, times_stages) = (self.0.clone(), stats.unwrap_or(false));
        warn(py, shot.nothing_moves())?;
        let simulate = move |caller: &Caller| {
            shot.simulate_with(&SimulateOptions { threads, times_stages, monitor: caller.monitor.clone() })
        };
        watch.run(py, simulate).map(NativeTake)
    }

    fn jacobian(&self, body: String, when: &Bound<'_, PyAny>, watch: &Watch) -> PyResult<Py<PyAny>> {
        let (py, shot, time) = (when.py(), self.0.clone(), options::time(when, &self.0)?);
        report(py, &watch.run(py, move |caller| shot.jacobian_with(&body, time, &caller.monitor))?)
    }

    /// What `solve --json` prints, any advice, and the solutions.
    fn solve(
        &self,
        like: Option<PyRef<'_, NativeTake>>,
        score: Option<Py<PyAny>>,
        given: &Bound<'_, PyDict>,
        watch: &Watch,
    ) -> PyResult<(Py<PyAny>, Option<&'static str>, Vec<SolutionParts>)> {
        let (py, shot, like) = (given.py(), self.0.clone(), like.map(|take| take.0.clone()));
        let (options, enough) =
            Keywords::read(given, |it| Ok((it.solving(&shot, like)?, it.get("enough", "a number")?)))?;
        let solved = watch.run(py, move |caller| match score.map(Arc::new) {
            Some(score) => {
                let ask = |take: &Take| Ok(score_of(caller, &score, take));
                shot.solve_scored(&options, enough.unwrap_or(0.0), &caller.monitor, ask)
            }
            None => shot.solve_with(&options, &caller.monitor),
        })?;
        warn(py, &solved.warnings)?;
        let (fields, advice) = (report(py, &solved)?, solved.advice());
        let parts = solved.worlds.into_iter().map(|it| (NativeTake(it.take), it.met, it.misses, it.score));
        Ok((fields, advice, parts.collect()))
    }
}

/// Once the work is cancelled it gives the worst of scores, so that the search ends with what it has.
fn score_of(caller: &Caller, score: &Arc<Py<PyAny>>, take: &Take) -> f64 {
    let (score, take) = (Arc::clone(score), NativeTake(take.clone()));
    caller.ask(move |py| score.bind(py).call1((take,))?.extract()).unwrap_or(f64::NAN)
}
