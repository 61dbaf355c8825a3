//! A call's keyword arguments, read one by one. A wrong value gets an error that names it.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;

use pyo3::conversion::FromPyObjectOwned;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use crate::convert::refusal;

/// Those that have not been read yet. One that is `None` counts as not given.
pub struct Keywords<'py>(Bound<'py, PyDict>);

impl<'py> Keywords<'py> {
    /// Reads them all with `read`, and refuses any that it leaves, as Python would.
    pub fn read<T>(given: &Bound<'py, PyDict>, read: impl FnOnce(&Self) -> PyResult<T>) -> PyResult<T> {
        let keywords = Self(given.copy()?);
        let value = read(&keywords)?;
        match keywords.0.keys().iter().next() {
            Some(name) => Err(PyTypeError::new_err(format!("unexpected keyword argument '{name}'"))),
            None => Ok(value),
        }
    }

    pub fn py(&self) -> Python<'py> {
        self.0.py()
    }

    fn take(&self, name: &str) -> PyResult<Option<Bound<'py, PyAny>>> {
        Ok(Some(self.0.call_method1("pop", (name, self.py().None()))?).filter(|it| !it.is_none()))
    }

    /// `expected` follows "must be".
    pub fn checked<T: FromPyObjectOwned<'py>, U>(
        &self,
        name: &str,
        expected: impl Display,
        check: impl FnOnce(T) -> Option<U>,
    ) -> PyResult<Option<U>> {
        let Some(value) = self.take(name)? else { return Ok(None) };
        match value.extract().ok().and_then(check) {
            None => Err(refusal(self.py(), format!("`{name}` is {}, and must be {expected}", value.repr()?))),
            value => Ok(value),
        }
    }

    pub fn get<T: FromPyObjectOwned<'py>>(&self, name: &str, expected: &str) -> PyResult<Option<T>> {
        self.checked(name, expected, Some)
    }

    pub fn whole<T>(&self, name: &str, range: RangeInclusive<T>) -> PyResult<Option<T>>
    where
        T: FromPyObjectOwned<'py> + PartialOrd + Display,
    {
        let expected = format!("a whole number from {} to {}", range.start(), range.end());
        self.checked(name, expected, |number| range.contains(&number).then_some(number))
    }

    pub fn flag(&self, name: &str) -> PyResult<Option<bool>> {
        self.get(name, "True or False")
    }

    pub fn text(&self, name: &str) -> PyResult<Option<String>> {
        self.get(name, "text")
    }

    pub fn path(&self, name: &str) -> PyResult<Option<PathBuf>> {
        self.get(name, "the path of a file")
    }

    /// One name, or several.
    pub fn names(&self, name: &str) -> PyResult<Vec<String>> {
        let names = |it: Bound<'py, PyAny>| match it.is_instance_of::<PyString>() {
            true => it.extract().ok().map(|name| vec![name]),
            false => it.try_iter().ok()?.map(|name| name.ok()?.extract().ok()).collect(),
        };
        Ok(self.checked(name, "a name, or a list of names", names)?.unwrap_or_default())
    }

    /// As the command reads its flag, from the value's text.
    pub fn parsed<T: FromStr<Err = String>>(&self, name: &str) -> PyResult<Option<T>> {
        let Some(value) = self.take(name)? else { return Ok(None) };
        let parsed = value.to_string().parse();
        parsed.map(Some).map_err(|cause| refusal(self.py(), format!("cannot use `{name}`: {cause}")))
    }

    pub fn seed(&self) -> PyResult<u64> {
        Ok(self.whole("seed", 0..=u64::MAX)?.unwrap_or(0))
    }

    /// 0 is one for each core.
    pub fn threads(&self) -> PyResult<usize> {
        Ok(self.whole("threads", 0..=1024)?.unwrap_or(0))
    }
}
