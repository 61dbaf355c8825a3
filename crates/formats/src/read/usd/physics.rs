//! UsdPhysics: gravity, rigid bodies, colliders, masses and materials. The defaults are the schemas'.

use std::rc::Rc;

use nalgebra::{Isometry3, Matrix3, Vector3};

use super::gprim::Gprim;
use super::node::{PhysicalPrim, PrimNode};
use super::prim::Prim;
use super::stage::UsdStage;
use crate::error::Faulty;
use crate::{
    ColliderShape, CombineMode, NodeCollider, NodeMotion, PhysicsMaterial, SceneGraph, UpAxis, split_rigid,
};

/// What a stage has when it states no magnitude, in m/s².
const EARTH: f64 = 9.81;

/// That of the first scene, if it is not simply the Earth's.
pub fn gravity(stage: &mut UsdStage, rules: &[Rc<Prim>]) -> Faulty<Option<Vector3<f64>>> {
    let mut scenes = rules.iter().filter(|prim| &*prim.type_name == "PhysicsScene");
    let Some(scene) = scenes.next() else { return Ok(None) };
    if scenes.next().is_some() {
        stage.note(format!("of its physics scenes, only {} is used, for all bodies", scene.path()));
    }
    let direction = scene.vector("physics:gravityDirection")?.and_then(|it| it.try_normalize(1e-12));
    let magnitude = scene.number("physics:gravityMagnitude")?.filter(|&it| it >= 0.0);
    let down = if stage.settings.up == UpAxis::Z { -Vector3::z() } else { -Vector3::y() };
    let gravity = direction.unwrap_or(down) * magnitude.unwrap_or(EARTH / stage.settings.metres);
    Ok((direction.is_some() || magnitude.is_some()).then_some(gravity))
}

/// What a body, or one of its colliders, says of mass. In kilograms, and kilograms for each cubic unit.
#[derive(Clone, Copy, Default, PartialEq)]
struct StatedMass {
    mass: Option<f64>,
    density: Option<f64>,
}

impl StatedMass {
    /// Zero is no statement.
    fn of(prim: &Prim, kilograms: f64) -> Faulty<Self> {
        let stated =
            |name: &str| prim.number(name).map(|it| it.filter(|&it| it > 0.0).map(|it| it * kilograms));
        Ok(Self { mass: stated("physics:mass")?, density: stated("physics:density")? })
    }
}

/// Gives the scene's nodes their motions and colliders. `nodes` are in the same order.
pub fn read(stage: &mut UsdStage, nodes: &[PrimNode], scene: &mut SceneGraph) -> Faulty<()> {
    let physical = || nodes.iter().enumerate().filter_map(|(index, it)| Some((index, it.physical.as_ref()?)));
    let mut parts = vec![Vec::new(); nodes.len()];
    for (index, it) in physical() {
        read_node(stage, index, it, scene, &mut parts).map_err(|fault| it.prim.blame(fault))?;
    }
    for (node, parts) in scene.nodes.iter_mut().zip(parts) {
        let (Some(motion), Some(first)) = (&mut node.motion, parts.first()) else { continue };
        if motion.mass.is_none() {
            motion.mass = parts.iter().map(|part| part.mass).sum();
            motion.density = first.density;
        }
        if parts.iter().any(|part| part.density != first.density || part.mass.is_some() && parts.len() > 1) {
            stage.note(
                "a body's colliders state masses or densities of their own, and a body is of one density",
            );
        }
    }
    Ok(())
}

/// `parts` gathers, for each body, the masses of its colliders.
fn read_node(
    stage: &mut UsdStage,
    index: usize,
    PhysicalPrim { prim, collides, material }: &PhysicalPrim,
    scene: &mut SceneGraph,
    parts: &mut [Vec<StatedMass>],
) -> Faulty<()> {
    let kilograms = stage.settings.kilograms;
    if prim.has_schema("PhysicsRigidBodyAPI") && prim.flag("physics:rigidBodyEnabled", true)? {
        scene.nodes[index].motion = Some(motion(prim, scene, index, kilograms)?);
    }
    let Some((shape, marked)) = collides else { return Ok(()) };
    let material = material.as_ref().map(|path| stage.prim(path)).transpose()?;
    let material = material.filter(|it| it.has_schema("PhysicsMaterialAPI"));
    let (geometry, pose) = geometry(shape, marked, scene)?;
    let surface = material.as_deref().map(surface).transpose()?;
    scene.nodes[index].collider =
        Some(NodeCollider { geometry, pose, material: surface, filter: Default::default(), fault: None });

    let body =
        scene.ancestry(index).find_map(|node| Some((node, scene.nodes[node].motion.as_ref()?.density)));
    if let Some((body, of_body)) = body {
        let own = StatedMass::of(prim, kilograms)?;
        let of_material = material.map(|it| StatedMass::of(&it, kilograms)).transpose()?.unwrap_or_default();
        parts[body].push(StatedMass { density: own.density.or(of_body).or(of_material.density), ..own });
    }
    Ok(())
}

fn motion(prim: &Prim, scene: &SceneGraph, node: usize, kilograms: f64) -> Faulty<NodeMotion> {
    // Velocities are in the space that the prim's transform is in, which is its parent's.
    let frame = |node: usize| {
        let (pose, stretch) = split_rigid(&scene.world_matrix(node, None));
        pose.rotation.to_rotation_matrix().matrix()
            * Matrix3::from_diagonal(&stretch.diagonal().map(f64::signum))
    };
    let to_own = frame(node).transpose() * scene.nodes[node].parent.map_or_else(Matrix3::identity, frame);
    let [velocity, spin] = [prim.vector("physics:velocity")?, prim.vector("physics:angularVelocity")?];
    let StatedMass { mass, density } = StatedMass::of(prim, kilograms)?;
    let moments = prim.vector("physics:diagonalInertia")?.filter(|it| it.min() > 0.0);
    Ok(NodeMotion {
        kinematic: prim.flag("physics:kinematicEnabled", false)?,
        mass,
        density,
        center_of_mass: prim.vector("physics:centerOfMass")?,
        inertia_diagonal: moments.map(|it| it * kilograms),
        inertia_orientation: prim.rotation("physics:principalAxes")?,
        velocity: to_own * velocity.unwrap_or_default(),
        spin: to_own * spin.unwrap_or_default().map(f64::to_radians) * to_own.determinant(),
        gravity_factor: if prim.flag("physxRigidBody:disableGravity", false)? { 0.0 } else { 1.0 },
        starts_asleep: prim.flag("physics:startsAsleep", false)?,
    })
}

/// Any approximation that keeps a mesh's hollows is the mesh itself, since the engine can take that.
fn geometry(shape: &Gprim, marked: &Prim, scene: &SceneGraph) -> Faulty<(ColliderShape, Isometry3<f64>)> {
    let mesh = &scene.meshes[shape.mesh];
    let bounds = || mesh.bounds().map_or_else(Default::default, |it| (it.center(), it.size()));
    Ok(match (shape.primitive, marked.word("physics:approximation")?.as_deref()) {
        (Some((ColliderShape::Plane { .. }, pose)), _) => {
            (ColliderShape::Plane { size_x: None, size_z: None, double_sided: false }, pose)
        }
        (Some(primitive), _) => primitive,
        (_, Some("boundingCube")) if bounds().1.min() > 0.0 => {
            let (center, size) = bounds();
            (ColliderShape::Box { size }, center.into())
        }
        (_, Some("boundingSphere")) if bounds().1.max() > 0.0 => {
            let center = bounds().0;
            let radius = mesh.vertices.iter().map(|vertex| (vertex - center).norm()).fold(0.0, f64::max);
            (ColliderShape::Sphere { radius }, center.into())
        }
        (_, word) => (
            ColliderShape::Mesh { mesh: shape.mesh, convex_hull: word == Some("convexHull") },
            Isometry3::identity(),
        ),
    })
}

/// UsdPhysics averages a pair's coefficients. PhysX's schema can name another rule.
fn surface(material: &Prim) -> Faulty<PhysicsMaterial> {
    let coefficient = |name: &str| material.number(name).map(|it| it.unwrap_or(0.0).max(0.0));
    let rule = |name: &str| {
        material.word(name).map(|word| match word.as_deref() {
            Some("min") => CombineMode::Minimum,
            Some("max") => CombineMode::Maximum,
            Some("multiply") => CombineMode::Multiply,
            _ => CombineMode::Average,
        })
    };
    Ok(PhysicsMaterial {
        static_friction: coefficient("physics:staticFriction")?,
        dynamic_friction: coefficient("physics:dynamicFriction")?,
        restitution: coefficient("physics:restitution")?,
        friction_combine: Some(rule("physxMaterial:frictionCombineMode")?),
        restitution_combine: Some(rule("physxMaterial:restitutionCombineMode")?),
    })
}
