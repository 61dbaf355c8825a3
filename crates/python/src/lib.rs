//! The compiled half of the Python package, `manyworlds._native`.
//!
//! It only carries values between Python and the root library. The signatures, the types and the docstrings that users
//! see are in `python/manyworlds`, where `_native.pyi` describes this module.

mod arrays;
mod convert;
mod files;
mod fork;
mod keywords;
mod options;
#[cfg(feature = "studio")]
mod preview;
mod shot;
mod take;
mod watch;
mod worlds;

use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("HAS_STUDIO", cfg!(feature = "studio"))?;
    module.add_class::<shot::NativeShot>()?;
    module.add_class::<take::NativeTake>()?;
    module.add_class::<watch::Watch>()?;
    module.add_class::<worlds::NativeSampler>()?;
    module.add_class::<worlds::NativeWorlds>()?;
    #[cfg(feature = "studio")]
    preview::add_to(module)?;
    files::add_to(module)
}
