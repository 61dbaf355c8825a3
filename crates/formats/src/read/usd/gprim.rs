//! The prims that have a shape: meshes and the simple solids.

use std::f64::consts::FRAC_1_SQRT_2;
use std::sync::Arc;

use nalgebra::{Isometry3, Quaternion, UnitQuaternion, Vector3};
use rustc_hash::FxHashMap;

use super::look::{MaterialBinding, PreviewLooks};
use super::mesh::{self, MeshCover};
use super::prim::Prim;
use super::stage::UsdStage;
use crate::error::{Faulty, within_limit};
use crate::{ColliderShape, Color, MAX_TRIANGLES, Mesh};

pub const TYPES: [&str; 9] =
    ["Capsule", "Capsule_1", "Cone", "Cube", "Cylinder", "Cylinder_1", "Mesh", "Plane", "Sphere"];

#[derive(Clone, Copy)]
pub struct Gprim {
    /// Its place among the scene's meshes.
    pub mesh: usize,
    pub primitive: Option<(ColliderShape, Isometry3<f64>)>,
}

/// The scene's meshes, each made once however many prims have it.
#[derive(Default)]
pub struct Gprims {
    pub meshes: Vec<Arc<Mesh>>,
    triangles: usize,
    places: FxHashMap<Vec<u64>, Option<usize>>,
    looks: PreviewLooks,
}

impl Gprims {
    /// `color` is its `displayColor`, or that of a prim above it. `None` if it has no triangles.
    pub fn read(
        &mut self,
        stage: &mut UsdStage,
        prim: &Prim,
        binding: &MaterialBinding,
        color: Option<Color>,
    ) -> Faulty<Option<Gprim>> {
        let look = self.looks.of(stage, binding)?;
        if &*prim.type_name != "Mesh" {
            let Some((shape, pose)) = primitive(prim)? else { return Ok(None) };
            let color = look.color.filter(|_| look.material.texture.is_none()).or(color);
            let identity = format!("{shape:?}{pose:?}{color:?}").bytes().map(u64::from).collect();
            let mesh = self.add(identity, || {
                let mut mesh = shape.mesh().unwrap_or_default().transformed(&pose.to_homogeneous());
                color.into_iter().for_each(|color| mesh.paint(color));
                Ok(mesh)
            });
            return Ok(mesh?.map(|mesh| Gprim { mesh, primitive: Some((shape, pose)) }));
        }
        let mut cover = MeshCover { look, subsets: Vec::new(), color };
        for name in prim.children() {
            let child = stage.glance(prim, &name)?;
            if &*child.type_name != "GeomSubset" || !child.is_present()? {
                continue;
            }
            let subset = stage.compose(prim, child)?;
            let own = binding.at(&subset, &MaterialBinding::OF_LOOKS)?;
            if own.path != binding.path && subset.word("elementType")?.is_none_or(|it| &*it == "face") {
                cover.subsets.push((subset, self.looks.of(stage, &own)?));
            }
        }
        if prim.attribute("points")?.is_some_and(|it| it.samples.len() > 1) {
            stage.note(
                "a mesh whose points are animated is read as it is on the first frame, since a body is rigid",
            );
        } else if prim.attribute("primvars:skel:jointIndices")?.is_some() {
            stage.note("a skinned mesh is read as it was modelled, without its skeleton");
        }
        let mesh = self.add(cover.identity(prim)?, || mesh::read(stage, prim, &cover))?;
        Ok(mesh.map(|mesh| Gprim { mesh, primitive: None }))
    }

    fn add(&mut self, identity: Vec<u64>, make: impl FnOnce() -> Faulty<Mesh>) -> Faulty<Option<usize>> {
        if let Some(&place) = self.places.get(&identity) {
            return Ok(place);
        }
        let mesh = make()?;
        self.triangles += mesh.triangles.len();
        within_limit(self.triangles, MAX_TRIANGLES, "triangles")?;
        let place = (!mesh.triangles.is_empty()).then_some(self.meshes.len());
        self.meshes.extend(place.map(|_| Arc::new(mesh)));
        self.places.insert(identity, place);
        Ok(place)
    }
}

/// 0, 1 or 2.
pub fn axis(prim: &Prim, name: &str, default: usize) -> Faulty<usize> {
    Ok(prim
        .word(name)?
        .and_then(|it| ["X", "Y", "Z"].iter().position(|axis| **axis == *it))
        .unwrap_or(default))
}

/// `None` if it has no size. The defaults are USD's.
fn primitive(prim: &Prim) -> Faulty<Option<(ColliderShape, Isometry3<f64>)>> {
    let size = |name: &str, default: f64| prim.number(name).map(|it| it.unwrap_or(default).abs());
    let radii = |default: f64| {
        let both = size("radius", default)?;
        Faulty::Ok([size("radiusBottom", both)?, size("radiusTop", both)?])
    };
    let along = axis(prim, "axis", 2)?;
    let shape = match &*prim.type_name {
        "Cube" => ColliderShape::Box { size: Vector3::repeat(size("size", 2.0)?) },
        "Sphere" => ColliderShape::Sphere { radius: size("radius", 1.0)? },
        "Cone" => {
            ColliderShape::Cylinder { radii: [size("radius", 1.0)?, 0.0], height: size("height", 2.0)? }
        }
        "Cylinder" | "Cylinder_1" => {
            ColliderShape::Cylinder { radii: radii(1.0)?, height: size("height", 2.0)? }
        }
        "Capsule" | "Capsule_1" => match (radii(0.5)?, size("height", 1.0)?) {
            ([bottom, top], 0.0) => ColliderShape::Sphere { radius: bottom.max(top) },
            (radii, height) => ColliderShape::Capsule { radii, height },
        },
        _ => {
            let (width, length) = (Some(size("width", 2.0)?), Some(size("length", 2.0)?));
            let (size_x, size_z) = if along == 0 { (length, width) } else { (width, length) };
            ColliderShape::Plane { size_x, size_z, double_sided: true }
        }
    };
    let (least, along) = match shape {
        ColliderShape::Box { size } => (size.x, 1),
        ColliderShape::Sphere { radius } => (radius, 1),
        ColliderShape::Capsule { radii: [a, b], height }
        | ColliderShape::Cylinder { radii: [a, b], height } => (a.max(b).min(height), along),
        _ => (1.0, along),
    };
    // The scene's shapes lie along Y.
    let half = FRAC_1_SQRT_2;
    let turns = [
        Quaternion::new(half, 0.0, 0.0, -half),
        Quaternion::identity(),
        Quaternion::new(half, half, 0.0, 0.0),
    ];
    let pose = Isometry3::from_parts(Default::default(), UnitQuaternion::new_unchecked(turns[along]));
    Ok((least > 0.0).then_some((shape, pose)))
}
