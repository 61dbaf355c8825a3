//! Meshes, scenes, skeletons and animation, to and from files.
//!
//! Internal to manyworlds: nothing here is a stable interface.
//!
//! [`read_mesh`], [`read_scene`] and [`read_skeleton`] read through [`Files`], which keeps the bytes that it
//! served, so that a store can carry them. [`write_animation`] writes CSV, glTF, USD, FBX or BVH. Every file that
//! manyworlds writes goes through [`write_whole`].

#[macro_use]
mod error;

mod animation;
mod figure;
mod files;
mod mesh;
mod names;
mod raster;
mod read;
mod scene;
mod skeleton;
mod units;
mod usdc;
mod whole;
mod write;

pub use animation::{
    Animation, AnimationTrack, Binding, BodySample, BodySamples, CameraTrack, ImpactRow, MAX_KEYS, Original,
    Timeline, WIDEST_TURN, WholeTrack,
};
pub use error::{Error, ErrorKind, FilePlace, Result, Warning};
pub use figure::{Figure, JointMotion};
pub use files::{Files, MAX_FILE_BYTES, folder_of, numbered, numbers_on_disk, read_file, same_file};
pub use mesh::{
    Bounds, Color, MAX_TRIANGLES, Mapping, Measures, Mesh, MeshMaterial, Shell, Surface, Texture,
    TextureImage, Wrap, color_from_linear, color_to_hex, color_to_linear,
};
pub use names::{composed, find_name, fits_name, same_name};
pub use raster::{MAX_PIXELS, Raster, decode_raster};
pub use read::text::decode;
pub use read::track::{MAX_TRACK_ROWS, Measured, Reading, TrackOptions, read_track};
pub use read::{MeshFormat, read_chosen_scene, read_mesh, read_mesh_and_space, read_scene, read_skeleton};
pub use scene::{
    AxisDrive, AxisKind, AxisLimit, ColliderShape, CombineMode, Curve, Interpolation, Keyframes, Lens,
    NodeChoice, NodeCollider, NodeFilter, NodeJoint, NodeMotion, PhysicsMaterial, Projection, SceneFrames,
    SceneGraph, SceneNode, Transform, VariantChoice, split_rigid,
};
pub use skeleton::{Bone, MAX_JOINTS, Skeleton};
pub use units::{Conversion, Space, StatedSpace, Unit, UpAxis};
pub use whole::{check_output, sync_file, write_whole, write_whole_keeping, write_whole_with};

pub use write::{
    AnimationFormat, UsdOptions, angles_near, write_animation, write_clips, write_impacts, write_track,
    write_usd,
};
