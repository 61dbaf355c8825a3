//! Sets of worlds, and the sampler that makes them.

use std::path::PathBuf;
use std::sync::Arc;

use manyworlds::{Diagnostic, ExportOptions, RefineOptions, Sampler, Worlds};
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use crate::convert::{OrRaise, report, warn};
use crate::keywords::Keywords;
use crate::shot::NativeShot;
use crate::take::NativeTake;
use crate::watch::{Caller, Watch};
use crate::{arrays, options};

#[pyclass(frozen, name = "Worlds", module = "manyworlds._native")]
pub struct NativeWorlds(pub Worlds);

#[pyclass(frozen, name = "Sampler", module = "manyworlds._native")]
pub struct NativeSampler(Arc<Sampler>);

impl NativeWorlds {
    /// Works on them, and then warns of any damage that came to light, even if the work failed.
    pub fn work<T: Send + 'static>(
        &self,
        py: Python<'_>,
        watch: &Watch,
        work: impl FnOnce(&Worlds, &Caller) -> manyworlds::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let worlds = self.0.clone();
        let result = watch.run(py, move |caller| work(&worlds, caller));
        warn(py, self.0.damage())?;
        result
    }
}

#[pymethods]
impl NativeWorlds {
    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf, watch: &Watch) -> PyResult<Self> {
        let worlds = watch.run(py, |_| Worlds::open(path))?;
        warn(py, worlds.damage())?;
        Ok(Self(worlds))
    }

    #[staticmethod]
    fn of_takes(py: Python<'_>, takes: Vec<PyRef<'_, NativeTake>>, watch: &Watch) -> PyResult<Self> {
        let takes = Vec::from_iter(takes.iter().map(|take| take.0.clone()));
        watch.run(py, move |_| Worlds::of_takes(&Vec::from_iter(&takes))).map(Self)
    }

    fn save(&self, py: Python<'_>, path: PathBuf, watch: &Watch) -> PyResult<()> {
        warn(py, self.work(py, watch, |worlds, _| worlds.save(path))?)
    }

    fn shot(&self) -> NativeShot {
        NativeShot(self.0.shot())
    }

    fn path(&self) -> Option<PathBuf> {
        self.0.path().map(PathBuf::from)
    }

    fn count(&self) -> u64 {
        self.0.count()
    }

    fn replays(&self) -> bool {
        self.0.replays()
    }

    fn only(&self, py: Python<'_>) -> PyResult<u64> {
        self.0.only().or_raise(py)
    }

    fn numbers<'py>(&self, py: Python<'py>, watch: &Watch) -> PyResult<Bound<'py, PyArray1<u64>>> {
        Ok(PyArray1::from_vec(py, self.work(py, watch, |worlds, _| worlds.numbers())?))
    }

    fn take(&self, py: Python<'_>, world: u64, watch: &Watch) -> PyResult<NativeTake> {
        self.work(py, watch, move |worlds, _| worlds.take(world)).map(NativeTake)
    }

    fn states<'py>(
        &self,
        body: String,
        times: Vec<Bound<'py, PyAny>>,
        numbers: PyReadonlyArray1<'py, u64>,
        shape: Vec<usize>,
        watch: &Watch,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let (py, times, numbers) = (numbers.py(), options::times(&times, &self.0.shot())?, numbers.to_vec()?);
        arrays::states(
            py,
            self.work(py, watch, move |worlds, _| worlds.states(&body, &times, &numbers))?,
            &shape,
        )
    }

    fn find<'py>(&self, given: &Bound<'py, PyDict>, watch: &Watch) -> PyResult<Bound<'py, PyArray1<u64>>> {
        let (py, query) = (given.py(), Keywords::read(given, Keywords::query)?);
        let has_own = query.criteria != Default::default();
        let chosen = self.work(py, watch, move |worlds, _| worlds.choose(&query))?;
        let ignored = "keys do not filter\nhelp: `rank=\"key\"` lists the worlds nearest to them first";
        warn(py, chosen.warnings)?;
        warn(py, (has_own && chosen.ignores_keys).then(|| Diagnostic::new(ignored)))?;
        Ok(PyArray1::from_vec(py, chosen.worlds))
    }

    fn explain(&self, given: &Bound<'_, PyDict>, watch: &Watch) -> PyResult<Py<PyAny>> {
        let (py, query) = (given.py(), Keywords::read(given, Keywords::query)?);
        let found = self.work(py, watch, move |worlds, _| worlds.explain(&query, usize::MAX))?;
        warn(py, &found.chosen.warnings)?;
        report(py, &found)
    }

    fn export_clips(
        &self,
        path: PathBuf,
        numbers: Vec<u64>,
        name: Option<String>,
        given: &Bound<'_, PyDict>,
        watch: &Watch,
    ) -> PyResult<Py<PyAny>> {
        let (py, options) = (given.py(), Keywords::read(given, Keywords::export)?);
        let exported = self.work(py, watch, move |worlds, caller| {
            let options = ExportOptions { monitor: caller.monitor.clone(), ..options };
            worlds.export_clips(path, &numbers, name.as_deref(), &options)
        })?;
        warn(py, &exported.warnings)?;
        report(py, &exported.clips)
    }
}

impl NativeSampler {
    fn of(py: Python<'_>, sampler: Sampler) -> PyResult<Self> {
        warn(py, &sampler.warnings)?;
        Ok(Self(Arc::new(sampler)))
    }
}

#[pymethods]
impl NativeSampler {
    #[staticmethod]
    fn of_shot(shot: &NativeShot, given: &Bound<'_, PyDict>, watch: &Watch) -> PyResult<Self> {
        let (py, shot, options) = (given.py(), shot.0.clone(), Keywords::read(given, Keywords::sampling)?);
        Self::of(py, watch.run(py, move |_| Sampler::new(&shot, &options))?)
    }

    #[staticmethod]
    fn refining(
        worlds: &NativeWorlds,
        world: u64,
        given: &Bound<'_, PyDict>,
        watch: &Watch,
    ) -> PyResult<Self> {
        let (refinement, options) = Keywords::read(given, |it| {
            let (bodies, after) = (it.names("bodies")?, it.time("after", &worlds.0.shot())?);
            let resimulate = it.flag("resimulate")?.unwrap_or(false);
            Ok((RefineOptions { bodies, after, resimulate }, it.sampling()?))
        })?;
        let refining =
            move |worlds: &Worlds, _: &Caller| Sampler::refining(worlds, world, &refinement, &options);
        Self::of(given.py(), worlds.work(given.py(), watch, refining)?)
    }

    #[staticmethod]
    fn extending(worlds: &NativeWorlds, given: &Bound<'_, PyDict>, watch: &Watch) -> PyResult<Self> {
        let (py, threads) = (given.py(), Keywords::read(given, Keywords::threads)?);
        Self::of(py, worlds.work(py, watch, move |worlds, _| Sampler::extending(worlds, threads))?)
    }

    fn run(
        &self,
        py: Python<'_>,
        numbers: (u64, u64),
        known: Option<PyRef<'_, NativeWorlds>>,
        watch: &Watch,
    ) -> PyResult<NativeWorlds> {
        let (sampler, known) = (Arc::clone(&self.0), known.map(|worlds| worlds.0.clone()));
        let worlds = watch.run(py, move |caller| match known {
            Some(known) => sampler.grow(&known, numbers.0..numbers.1, &caller.monitor),
            None => sampler.run(numbers.0..numbers.1, &caller.monitor),
        })?;
        warn(py, worlds.failures())?;
        Ok(NativeWorlds(worlds))
    }

    fn fill(
        &self,
        py: Python<'_>,
        store: PathBuf,
        numbers: (u64, u64),
        watch: &Watch,
    ) -> PyResult<NativeWorlds> {
        let sampler = Arc::clone(&self.0);
        let (filled, worlds) = watch.run(py, move |caller| {
            Ok((sampler.fill(&store, numbers.0..numbers.1, &caller.monitor)?, Worlds::open(&store)?))
        })?;
        warn(py, filled.warnings)?;
        Ok(NativeWorlds(worlds))
    }
}
