//! Meshes, scenes and animation, to and from files.
//!
//! Internal to manyworlds: nothing here is a stable interface.
//!
//! [`read_mesh`] and [`read_scene`] read through [`Files`], which keeps the bytes that it served, so that a
//! store can carry them. [`write_animation`] writes CSV, glTF or USD. Every file that manyworlds writes goes
//! through [`write_whole`].

mod animation;
mod error;
mod files;
mod mesh;
mod names;
mod read;
mod scene;
mod units;
mod whole;
mod write;

pub use animation::{Animation, Binding, Impact, Original, State, Timeline, Track, View};
pub use error::{Cause, Error, Place, Result, Warning};
pub use files::{Files, MAX_FILE_BYTES, read_file, same_file};
pub use mesh::{
    Bounds, Color, MAX_TRIANGLES, Measures, Mesh, Shell, Surface, color_from_linear, color_to_linear,
};
pub use read::{MeshFormat, read_mesh, read_scene};
pub use scene::{
    Camera, Collider, Curve, Drive, Freedom, Geometry, Interpolation, Joint, Keyframes, Limit, Material,
    Motion, Node, Projection, Scene, Transform, split_rigid,
};
pub use units::{Space, Unit, UpAxis};
pub use whole::{check_writable, write_whole, write_whole_with};
pub use write::{AnimationFormat, MAX_KEYS, write_animation, write_impacts};
