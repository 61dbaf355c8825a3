//! Rigid motion, sampled and ready to write. It is in metres, seconds and radians, with Y up.

use std::sync::Arc;

use nalgebra::{Isometry3, Matrix4, Vector3};

use crate::{Camera, Figure, Mesh, Scene};

#[derive(Clone, Debug)]
pub struct Animation {
    /// Of the clip.
    pub name: String,
    pub timeline: Timeline,
    pub tracks: Vec<Track>,
    pub figures: Vec<Figure>,
    /// Cameras beside those of the original.
    pub views: Vec<View>,
    /// The scene that some of the tracks came from, and that the motion is written onto.
    pub original: Option<Original>,
}

/// The most that anything should turn from one key to the next, in radians. Players take the shorter way between
/// two keys, and those that blend a quaternion's components are within a degree of an even turn up to this.
pub const WIDEST_TURN: f64 = std::f64::consts::FRAC_PI_2;

/// The moments that get a key.
#[derive(Clone, Debug, PartialEq)]
pub struct Timeline {
    pub fps: f64,
    /// The number of the frame at time 0.
    pub start_frame: i32,
    /// How many frames, the first and last included. At least 1.
    pub frames: usize,
    /// Keys for each frame. At least 1.
    pub subframes: usize,
    /// Empty, unless keys were added between those. Then it has the place of every key, counted in subframes.
    /// CSV and BVH have no added keys.
    pub places: Vec<f64>,
}

impl Timeline {
    pub fn keys(&self) -> usize {
        self.places.len().max((self.frames - 1) * self.subframes + 1)
    }

    /// Seconds from the start.
    pub fn time(&self, key: usize) -> f64 {
        self.time_at(self.place(key))
    }

    /// The same for a place that is counted in subframes.
    pub fn time_at(&self, place: f64) -> f64 {
        place / self.subframes as f64 / self.fps
    }

    /// The frame's number, which has a fraction between frames.
    pub fn frame(&self, key: usize) -> f64 {
        f64::from(self.start_frame) + self.place(key) / self.subframes as f64
    }

    pub(crate) fn is_added(&self, key: usize) -> bool {
        self.place(key).fract() != 0.0
    }

    fn place(&self, key: usize) -> f64 {
        self.places.get(key).copied().unwrap_or(key as f64)
    }
}

/// One body.
#[derive(Clone, Debug)]
pub struct Track {
    pub name: String,
    /// A fixed body has one state, and no rows in a CSV file. Any other has a state for each key.
    pub fixed: bool,
    pub states: Vec<State>,
    /// The body is hidden before this key, which may come after the last.
    pub first_key: usize,
    /// In the body's own frame. Unused if the body is bound to a node.
    pub mesh: Arc<Mesh>,
    pub binding: Option<Binding>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct State {
    pub pose: Isometry3<f64>,
    /// Of the centre of mass.
    pub velocity: Vector3<f64>,
    /// About the world's axes.
    pub spin: Vector3<f64>,
}

/// A camera, with one pose, or one for each key.
#[derive(Clone, Debug)]
pub struct View {
    pub name: String,
    /// One for each key if it zooms, else one.
    pub lenses: Vec<Camera>,
    pub poses: Vec<Isometry3<f64>>,
}

#[derive(Clone, Debug)]
pub struct Original {
    pub scene: Arc<Scene>,
    /// From the file's coordinates to the world's: a turn and an even scale.
    pub to_world: Matrix4<f64>,
    /// The time of the file's own keyframes that falls at the start of the animation.
    pub start: f64,
}

/// Ties a body to a node of the original.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Binding {
    pub node: usize,
    /// From the node's own coordinates to the body's own frame: all the scale that its mesh was given.
    pub to_body: Matrix4<f64>,
}

/// Two bodies striking each other.
#[derive(Clone, Debug, PartialEq)]
pub struct Impact {
    /// From the start.
    pub time: f64,
    pub bodies: [String; 2],
    pub point: Vector3<f64>,
    /// From the second body to the first.
    pub normal: Vector3<f64>,
    /// Of approach, along the normal.
    pub speed: f64,
    /// In N·s.
    pub impulse: f64,
}
