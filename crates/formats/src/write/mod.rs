//! Writers of animation.

mod armature;
mod bvh;
mod csv;
mod euler;
mod fbx;
mod gltf;
mod rig;
mod usd;

use std::path::Path;

use nalgebra::UnitQuaternion;

pub use self::csv::{write_impacts, write_track};
pub use self::euler::angles_near;
pub use self::usd::{UsdOptions, write_usd};
use crate::error::{Fault, Faulty};
use crate::{
    Animation, Conversion, MAX_KEYS, Result, Space, Timeline, Unit, Warning, write_whole, write_whole_with,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AnimationFormat {
    Bvh,
    Csv,
    Fbx,
    Glb,
    Gltf,
    Usda,
    Usdc,
}

impl AnimationFormat {
    /// Tells the format by the extension, in any letter case.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "bvh" => Some(Self::Bvh),
            "csv" => Some(Self::Csv),
            "fbx" => Some(Self::Fbx),
            "glb" => Some(Self::Glb),
            "gltf" => Some(Self::Gltf),
            "usda" => Some(Self::Usda),
            "usd" | "usdc" => Some(Self::Usdc),
            _ => None,
        }
    }

    /// Whether [`write_clips`] can write it.
    pub fn holds_clips(self) -> bool {
        matches!(self, Self::Fbx | Self::Glb | Self::Gltf)
    }

    pub fn is_usd(self) -> bool {
        matches!(self, Self::Usda | Self::Usdc)
    }

    /// Into how many parts the time between two subframes can be split, and the keys still be told apart.
    pub fn finest_split(self, timeline: &Timeline) -> f64 {
        // A single-precision time has 24 bits. Two of them are to tell where between two keys it lies.
        let last_key = timeline.frame(timeline.keys() - 1) * timeline.subframes as f64;
        if matches!(self, Self::Glb | Self::Gltf) { f64::from(1 << 22) / last_key } else { f64::INFINITY }
    }

    /// Why this format cannot hold a timeline, if it cannot.
    pub fn refuses(self, timeline: &Timeline) -> Option<String> {
        let is_gltf = matches!(self, Self::Glb | Self::Gltf);
        if is_gltf && timeline.start_frame < 0 {
            Some("glTF has no frames before 0: choose another start frame, or write .usda".into())
        } else if self.finest_split(timeline) < 4.0 {
            Some("glTF's times are too coarse for keys this late: start earlier, use fewer keys, or write .usda".into())
        } else {
            None
        }
    }
}

/// Writes a file whole or not at all, with its numbers converted.
pub fn write_animation(
    path: &Path,
    format: AnimationFormat,
    animation: &Animation,
    conversion: impl Into<Conversion>,
    warnings: &mut Vec<Warning>,
) -> Result<()> {
    let conversion: Conversion = conversion.into();
    let space = conversion.space();
    let in_file = |fault: Fault| fault.in_file(path.display());
    if let Some(reason) = format.refuses(&animation.timeline) {
        return Err(in_file(Fault::unsupported(reason)));
    }
    if format == AnimationFormat::Csv {
        return write_whole_with(path, |out| csv::write_motion(out, animation, space));
    }
    if format.is_usd() {
        return write_usd(path, format, animation, conversion, &UsdOptions::default(), warnings);
    }
    check_joint_keys(animation).map_err(in_file)?;
    if format == AnimationFormat::Bvh {
        return write_bvh(path, animation, conversion, warnings);
    }
    write_clips(path, format, std::slice::from_ref(animation), conversion)
}

/// Writes several motions of the same bodies as the named animations of one glTF or FBX file.
pub fn write_clips(
    path: &Path,
    format: AnimationFormat,
    clips: &[Animation],
    conversion: impl Into<Conversion>,
) -> Result<()> {
    let conversion: Conversion = conversion.into();
    let refuse = |reason: String| Err(Fault::unsupported(reason).in_file(path.display()));
    let ([first, others @ ..], true) = (clips, format.holds_clips()) else {
        return refuse("clips are written as .fbx, .glb or .gltf, and there must be at least one".into());
    };
    if let Some(reason) = clips.iter().find_map(|clip| format.refuses(&clip.timeline)) {
        return refuse(reason);
    }
    if format == AnimationFormat::Fbx {
        // Maya and Unreal work in centimetres, and put a scale on what comes in any other unit.
        let space = Space { unit: conversion.unit.unwrap_or(Unit::Centimetres), ..conversion.space() };
        return write_whole(path, &fbx::build(clips, space).map_err(|fault| fault.in_file(path.display()))?);
    }
    let file =
        gltf::build(first, others, conversion.space()).map_err(|fault| fault.in_file(path.display()))?;
    write_whole_with(path, |out| {
        if format == AnimationFormat::Glb { file.write_glb(out) } else { file.write_json(out) }
    })
}

fn write_bvh(
    path: &Path,
    animation: &Animation,
    conversion: Conversion,
    warnings: &mut Vec<Warning>,
) -> Result<()> {
    let [figure] = animation.figures.as_slice() else {
        return Err(Fault::unsupported("a BVH file holds one ragdoll").in_file(path.display()));
    };
    let clip = bvh::BvhWriter::new(figure, &animation.timeline, conversion);
    write_whole_with(path, |out| clip.write(out))?;
    warnings.extend(clip.warning().map(|message| Warning::new(path.display(), message)));
    Ok(())
}

/// q and −q are one rotation, but a program that blends components goes the long way round between them.
fn keep_sign<'a>(rotations: impl IntoIterator<Item = &'a mut UnitQuaternion<f64>>) {
    let mut last: Option<UnitQuaternion<f64>> = None;
    for rotation in rotations {
        if last.is_some_and(|last| rotation.dot(&last) < 0.0) {
            *rotation = UnitQuaternion::new_unchecked(-rotation.into_inner());
        }
        last = Some(*rotation);
    }
}

fn check_joint_keys(animation: &Animation) -> Faulty<()> {
    let joints: usize = animation.figures.iter().map(|figure| figure.joints.len()).sum();
    check_keys(joints.saturating_mul(animation.timeline.keys()))
}

fn check_keys(keys: usize) -> Faulty<()> {
    crate::error::within_limit(keys, MAX_KEYS, "keys, of all moving nodes together")
}
