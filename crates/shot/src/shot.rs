//! A loaded, checked shot.

use std::path::Path;
use std::sync::Arc;

use manyworlds_physics::Scene;
use nalgebra::{Isometry3, Similarity3};

use crate::{Camera, Diagnostic, FrameRate, Goal, Source, Visual};

/// What the artist has set up, checked and compiled. Bodies have the same indices here and in the scene.
#[derive(Clone, Debug)]
pub struct Shot {
    /// With exactly the files that the shot uses.
    pub source: Source,
    /// In seconds.
    pub duration: f64,
    pub fps: FrameRate,
    /// The number that time 0 has in the artist's own program.
    pub start_frame: i32,
    pub bodies: Vec<Body>,
    pub cameras: Vec<Arc<Camera>>,
    /// In the file's order, with those that are switched off.
    pub goals: Vec<Goal>,
    pub import: Option<Import>,
    /// Its blueprint has each body's role, start, material and limits, and the joints and forces.
    pub scene: Arc<Scene>,
    /// Where something was guessed or ignored.
    pub warnings: Vec<Diagnostic>,
    /// A hash of all that decides the motion, the duration included. Goals, cameras, colours, the frame rate,
    /// comments and spelling leave it alone. Compare it between shots; never store it.
    pub motion_key: u64,
}

/// How a body looks, and where it came from.
#[derive(Clone, Debug)]
pub struct Body {
    pub name: String,
    pub visuals: Vec<Visual>,
    /// Its place among the file's `[[body]]` tables. An imported body has one only if a table adjusts it.
    pub table: Option<usize>,
    pub node: Option<Node>,
}

/// The glTF scene that a shot imports.
#[derive(Clone, Debug)]
pub struct Import {
    /// Its key in [`Source::files`].
    pub file: String,
    /// From the file's units and axes to the shot's.
    pub to_shot: Similarity3<f64>,
}

/// The imported node that a body stands for. With the body at `pose`, the node's world transform in the file is
/// `to_shot⁻¹ · pose · rest⁻¹ · to_shot ·` its world transform as the file has it, without animation.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub index: usize,
    pub rest: Isometry3<f64>,
}

impl Shot {
    /// Reads a `.toml` shot, or a glTF scene that carries physics.
    pub fn load(_path: &Path) -> Result<Self, Diagnostic> {
        todo!()
    }

    /// A file that `source` lacks is read from `folder`, if there is one. Meshes are prepared once for each
    /// content, so building again from an earlier shot's `source` with edited text is quick.
    pub fn build(_source: &Source, _folder: Option<&Path>) -> Result<Self, Diagnostic> {
        todo!()
    }

    /// Reads the goals of a criteria file, which holds `[[want]]`, `[[avoid]]` and `[[key]]` tables.
    pub fn load_goals(&self, _path: &Path) -> Result<Vec<Goal>, Diagnostic> {
        todo!()
    }

    /// The same from text, which messages call `name`.
    pub fn parse_goals(&self, _name: &str, _text: &str) -> Result<Vec<Goal>, Diagnostic> {
        todo!()
    }

    /// The index of a body, or an error that suggests the nearest name.
    pub fn body(&self, _name: &str) -> Result<usize, Diagnostic> {
        todo!()
    }

    /// If every world would be the same, a message that says so and what to add.
    pub fn nothing_varies(&self) -> Option<Diagnostic> {
        todo!()
    }

    /// Frames run from 0 to this one, which may fall up to half a frame either side of the duration.
    pub fn last_frame(&self) -> usize {
        self.fps.frame_at(self.duration)
    }

    /// How far to simulate, so that both the duration and the last frame are reached.
    pub fn end_time(&self) -> f64 {
        self.duration.max(self.fps.time_of(self.last_frame()))
    }
}
