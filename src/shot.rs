//! A shot, checked and ready to simulate.

use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use manyworlds_physics::Role;

use crate::{Diagnostic, Error, ErrorKind, Result, Time};

/// Bodies, joints, what may vary, and goals, checked and ready to simulate. A clone is cheap.
///
/// Load one from a file, or `parse` its text, in which case paths are relative to the current folder.
///
/// ```
/// use manyworlds::Shot;
///
/// let shot = Shot::load("examples/die.toml")?;
/// assert!(shot.bodies().contains(&"die"));
///
/// let error = "duraton = 1".parse::<Shot>().unwrap_err();
/// assert!(error.to_string().contains("did you mean `duration`?"));
/// # Ok::<(), manyworlds::Error>(())
/// ```
#[derive(Clone)]
pub struct Shot {
    pub(crate) inner: Arc<manyworlds_shot::Shot>,
    /// The file that it was read from, which may be a store.
    pub(crate) file: String,
}

impl Shot {
    /// Reads a `.toml` shot with the files that it names, or a glTF scene that carries physics.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let kind = if path.as_ref().exists() { ErrorKind::Shot } else { ErrorKind::File };
        manyworlds_worlds::load_shot(path.as_ref()).map(Self::new).map_err(Error::of_kind(kind))
    }

    pub(crate) fn new(shot: manyworlds_shot::Shot) -> Self {
        Self { file: shot.source.name.clone(), inner: Arc::new(shot) }
    }

    /// In seconds on screen.
    #[expect(
        clippy::misnamed_getters,
        reason = "users see screen time, and the inner shot keeps physical time"
    )]
    pub fn duration(&self) -> f64 {
        self.inner.screen_duration
    }

    /// Frames a second.
    pub fn fps(&self) -> f64 {
        self.inner.fps.per_second()
    }

    /// The name of each body, fixed ones too.
    pub fn bodies(&self) -> Vec<&str> {
        self.inner.bodies.iter().map(|body| body.name.as_str()).collect()
    }

    /// Where something in the shot was guessed or ignored.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.inner.warnings.iter().map(Diagnostic::of_shot).collect()
    }

    /// A warning, if every world would be the same.
    pub fn nothing_varies(&self) -> Option<Diagnostic> {
        self.inner.nothing_varies().as_ref().map(Diagnostic::of_shot)
    }

    /// A warning, if every body is fixed.
    pub fn nothing_moves(&self) -> Option<Diagnostic> {
        let is_still =
            self.inner.scene.blueprint().bodies.iter().all(|body| matches!(body.role, Role::Fixed));
        let text = format!("no body moves in {}: it has none that is not fixed", self.file);
        is_still.then(|| Diagnostic::about(&self.file, text))
    }

    pub(crate) fn body(&self, name: &str) -> Result<usize> {
        self.inner.body(name).map_err(Error::of_kind(ErrorKind::Request))
    }

    pub(crate) fn all_named(&self, names: &[String]) -> Result<Vec<usize>> {
        self.inner.all_named(names).map_err(Error::of_kind(ErrorKind::Request))
    }

    /// In physical seconds.
    pub(crate) fn time(&self, time: Time) -> Result<f64> {
        self.inner.time(time).map_err(Error::of_kind(ErrorKind::Request))
    }
}

impl FromStr for Shot {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::from_text(text, "")
    }
}

impl fmt::Debug for Shot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Shot").field(&self.inner.source.name).finish()
    }
}
