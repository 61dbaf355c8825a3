//! Rigid motion, sampled and ready to write. It is in metres, seconds and radians, with Y up.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use nalgebra::{Isometry3, Matrix4, Rotation3, Similarity3, Vector3};

use crate::{Color, Conversion, Figure, JointMotion, Lens, Mesh, SceneGraph, Skeleton, Space, UpAxis};

#[derive(Clone, Debug)]
pub struct Animation {
    /// The name of the clip.
    pub name: String,
    pub timeline: Timeline,
    pub tracks: Vec<AnimationTrack>,
    /// What some of the tracks are the pieces of. A CSV file has only the pieces.
    pub wholes: Vec<WholeTrack>,
    pub figures: Vec<Figure>,
    /// Cameras beside those of the original.
    pub views: Vec<CameraTrack>,
    /// The scene that some of the tracks came from, and that the motion is written onto.
    pub original: Option<Original>,
}

/// The frames a second of a pose with no clip.
const USUAL_RATE: f64 = 24.0;

/// The most keys that are written, counting those of each moving body, camera and node.
pub const MAX_KEYS: usize = 10_000_000;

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
pub struct AnimationTrack {
    pub name: String,
    /// A fixed body has one state, and no rows in a CSV file. Any other has a state for each key.
    pub fixed: bool,
    pub states: BodySamples,
    /// The body is hidden before this key, which may come after the last.
    pub first_key: usize,
    /// The mesh is in the body's own frame. It is unused if the body is bound to a node.
    pub mesh: Arc<Mesh>,
    pub binding: Option<Binding>,
    /// One colour for all of it, in place of its mesh's or its node's own.
    pub paint: Option<Color>,
}

impl AnimationTrack {
    pub(crate) fn pose(&self, key: usize) -> Isometry3<f64> {
        self.states.at(if self.fixed { 0 } else { key }).pose
    }
}

/// A fractured body as it is with no cracks. It is shown in place of its pieces until it breaks.
#[derive(Clone, Debug)]
pub struct WholeTrack {
    pub track: AnimationTrack,
    /// Their places among the tracks.
    pub pieces: Range<usize>,
    /// The first key at which it has broken, which may come after the last.
    pub broken_key: usize,
}

/// A body's state at each key. They are read as they are written, so that those of all bodies are never held at once.
#[derive(Clone)]
pub struct BodySamples(Arc<dyn Fn(usize) -> BodySample + Send + Sync>);

impl BodySamples {
    pub fn new(at_key: impl Fn(usize) -> BodySample + Send + Sync + 'static) -> Self {
        Self(Arc::new(at_key))
    }

    pub fn at(&self, key: usize) -> BodySample {
        (self.0)(key)
    }
}

impl FromIterator<BodySample> for BodySamples {
    fn from_iter<I: IntoIterator<Item = BodySample>>(states: I) -> Self {
        let states = Vec::from_iter(states);
        Self::new(move |key| states[key])
    }
}

impl fmt::Debug for BodySamples {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BodySamples").finish_non_exhaustive()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodySample {
    pub pose: Isometry3<f64>,
    /// The velocity of the centre of mass.
    pub velocity: Vector3<f64>,
    /// About the world's axes.
    pub spin: Vector3<f64>,
}

/// A camera, with one pose, or one for each key.
#[derive(Clone, Debug)]
pub struct CameraTrack {
    pub name: String,
    /// One for each key if it zooms, else one.
    pub lenses: Vec<Lens>,
    pub poses: Vec<Isometry3<f64>>,
}

#[derive(Clone, Debug)]
pub struct Original {
    pub scene: Arc<SceneGraph>,
    /// The map from the file's coordinates to the world's: a turn and an even scale.
    pub to_world: Matrix4<f64>,
    /// The time of the file's own keyframes that falls at the start of the animation.
    pub start: f64,
}

/// Ties a body to a node of the original.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Binding {
    pub node: usize,
    /// The map from the node's own coordinates to the body's own frame: all the scale that its mesh was given.
    pub to_body: Matrix4<f64>,
}

/// Two bodies striking each other.
#[derive(Clone, Debug, PartialEq)]
pub struct ImpactRow {
    /// Seconds from the start.
    pub time: f64,
    pub bodies: [String; 2],
    pub point: Vector3<f64>,
    /// It points from the second body to the first.
    pub normal: Vector3<f64>,
    /// The speed of approach, along the normal.
    pub speed: f64,
    /// In N·s.
    pub impulse: f64,
    /// How many bodies it breaks away.
    pub breaks: usize,
}

impl Animation {
    /// A skeleton alone, in its own units and axes and at its clip's rate. `poses` has at least one frame, of each
    /// joint against its parent. In a CSV file each joint is a body.
    pub fn of_skeleton(name: &str, skeleton: Arc<Skeleton>, poses: &[Vec<Isometry3<f64>>]) -> Self {
        let fps = if skeleton.frame_time > 0.0 { skeleton.frame_time.recip() } else { USUAL_RATE };
        let world = Vec::from_iter(poses.iter().map(|pose| skeleton.to_world(pose)));
        let state = |joint: usize, frame: usize| {
            let [before, after] = [frame.saturating_sub(1), (frame + 1).min(world.len() - 1)];
            let (from, to, rate) =
                (world[before][joint], world[after][joint], fps / (after - before).max(1) as f64);
            let (shift, turn) =
                (to.translation.vector - from.translation.vector, to.rotation / from.rotation);
            BodySample { pose: world[frame][joint], velocity: shift * rate, spin: turn.scaled_axis() * rate }
        };
        let track = |joint: usize| AnimationTrack {
            name: skeleton.joints[joint].name.clone(),
            fixed: false,
            states: (0..world.len()).map(|frame| state(joint, frame)).collect(),
            first_key: 0,
            mesh: Arc::default(),
            binding: None,
            paint: None,
        };
        let joints = 0..skeleton.joints.len();
        let local = |joint: usize| JointMotion::Local(poses.iter().map(|pose| pose[joint]).collect());
        let figure = Figure {
            name: name.into(),
            skeleton: skeleton.clone(),
            placement: Similarity3::identity(),
            up: UpAxis::Y,
            joints: joints.clone().map(local).collect(),
            shapes: Vec::new(),
            tracks: joints.clone().collect(),
        };
        Self {
            name: name.into(),
            timeline: Timeline { fps, start_frame: 0, frames: poses.len(), subframes: 1, places: Vec::new() },
            tracks: joints.map(track).collect(),
            wholes: Vec::new(),
            figures: vec![figure],
            views: Vec::new(),
            original: None,
        }
    }

    /// Places the figures of [`Self::of_skeleton`] by what their files state of their units and axes. Returns the
    /// conversion that keeps their size, or where nothing is stated, their numbers.
    pub fn follow_stated_space(&mut self) -> Conversion {
        let mut conversion = Conversion::from(Space::default());
        for figure in &mut self.figures {
            let stated = figure.skeleton.stated();
            if let Some(metres) = stated.metres {
                let turn = Rotation3::from_matrix_unchecked(stated.to_standard() / metres);
                figure.placement = Similarity3::from_parts(Default::default(), turn.into(), metres);
                conversion = Conversion::default();
            }
        }
        conversion
    }
}
