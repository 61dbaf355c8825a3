//! Errors, warnings and reports, as Python values.

use std::borrow::Borrow;

use manyworlds::{Diagnostic, Error};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use serde::Serialize;

/// What `--json` would print of it, as dicts and lists.
pub fn report(py: Python<'_>, value: &impl Serialize) -> PyResult<Py<PyAny>> {
    let text = serde_json::to_string(value).map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
    Ok(py.import("json")?.call_method1("loads", (text,))?.unbind())
}

/// A `manyworlds.Error`.
pub fn exception(py: Python<'_>, error: &Error) -> PyErr {
    let made = || py.import("manyworlds._errors")?.call_method1("error_of", (report(py, error)?,));
    made().map_or_else(|failure| failure, PyErr::from_value)
}

/// One of the kind `request`.
pub fn refusal(py: Python<'_>, text: impl std::fmt::Display) -> PyErr {
    exception(py, &Error::request(text))
}

/// Issues each as a `manyworlds.ShotWarning`. It fails if the program has asked for warnings to be errors.
pub fn warn(py: Python<'_>, warnings: impl IntoIterator<Item = impl Borrow<Diagnostic>>) -> PyResult<()> {
    for warning in warnings {
        py.import("manyworlds._errors")?.call_method1("warn_of", (report(py, warning.borrow())?,))?;
    }
    Ok(())
}

pub trait OrRaise<T> {
    fn or_raise(self, py: Python<'_>) -> PyResult<T>;
}

impl<T> OrRaise<T> for manyworlds::Result<T> {
    fn or_raise(self, py: Python<'_>) -> PyResult<T> {
        self.map_err(|error| exception(py, &error))
    }
}
