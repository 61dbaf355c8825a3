#![allow(unused_variables)]
use crate::{Animation, Impact, Result, Space, Timeline, Warning};
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AnimationFormat {
    Csv,
    Glb,
    Gltf,
    Usda,
}

pub fn write_animation(
    path: &Path,
    animation: &Animation,
    space: Space,
    warnings: &mut Vec<Warning>,
) -> Result<()> {
    todo!()
}

pub fn write_impacts(path: &Path, impacts: &[Impact], timeline: &Timeline, space: Space) -> Result<()> {
    todo!()
}
