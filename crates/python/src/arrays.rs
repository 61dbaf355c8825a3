//! Columns of numbers as NumPy arrays, which take their memory over.

use manyworlds::StateColumns;
use numpy::{PyArray1, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

/// Position, rotation, velocity, spin and visibility, each with its rows in this shape.
pub fn states<'py>(py: Python<'py>, states: StateColumns, shape: &[usize]) -> PyResult<Bound<'py, PyTuple>> {
    let visible = PyArray1::from_vec(py, states.visible).reshape(shape)?.into_any();
    let (position, rotation) = (vectors(py, states.position, shape)?, vectors(py, states.rotation, shape)?);
    let (velocity, spin) = (vectors(py, states.velocity, shape)?, vectors(py, states.spin, shape)?);
    PyTuple::new(py, [position, rotation, velocity, spin, visible])
}

fn vectors<'py, const N: usize>(
    py: Python<'py>,
    rows: Vec<[f64; N]>,
    shape: &[usize],
) -> PyResult<Bound<'py, PyAny>> {
    Ok(PyArray1::from_vec(py, rows.into_flattened()).reshape([shape, &[N]].concat())?.into_any())
}
