//! glTF animations, which all play together.

use std::collections::BTreeMap;
use std::sync::Arc;

use nalgebra::SVector;
use serde_json::{Value, json};

use super::Gltf;
use super::schema::{self, item};
use crate::error::{Fault, Faulty, Locate};
use crate::read::{ReadContext, Wanted, check_coordinates, text};
use crate::scene::source::{OtherChannel, pointer, zoom_pointer};
use crate::{Curve, Interpolation, SceneNode};

/// A pointer to a node's transform or weights is another way to write an ordinary channel, and is made one.
pub fn resolve_pointers(root: &mut schema::Root) {
    let nodes = root.nodes.len();
    let ordinary = |target: &Value| {
        let (node, path) = pointer(target)?.strip_prefix("/nodes/")?.split_once('/')?;
        let node = node.parse().ok().filter(|&node: &usize| node < nodes)?;
        ["translation", "rotation", "scale", "weights"]
            .contains(&path)
            .then(|| json!({ "node": node, "path": path }))
    };
    for channel in root.animations.iter_mut().flat_map(|animation| &mut animation.channels) {
        channel.target = ordinary(&channel.target).unwrap_or_else(|| channel.target.take());
    }
}

/// Gives the nodes their keyframes, and returns the channels that animate anything else.
pub fn read(gltf: &Gltf, nodes: &mut [SceneNode], cx: &mut ReadContext) -> Faulty<Vec<OtherChannel>> {
    let (mut zooms, mut others) = (BTreeMap::new(), BTreeMap::new());
    for (index, animation) in gltf.root.animations.iter().enumerate() {
        for channel in &animation.channels {
            let is_new = read_channel(gltf, animation, channel, nodes, &mut zooms, &mut others);
            if !is_new.in_item("animation", index)? {
                cx.note(format!(
                    "animation {index} moves what an earlier one does, and that channel was ignored"
                ));
            }
        }
    }
    for (node, written) in nodes.iter_mut().zip(&gltf.root.nodes) {
        let Some((index, camera)) = written.camera.zip(node.camera) else { continue };
        node.zoom = zooms.get(&zoom_pointer(index, camera.projection)).cloned();
    }
    let is_scene = cx.wanted == Wanted::Scene;
    for OtherChannel { target, .. } in others.values().filter(|_| is_scene) {
        let path = pointer(target).or(target["path"].as_str()).unwrap_or_default();
        if path.contains("/KHR_physics_rigid_bodies/") || path.contains("/KHR_implicit_shapes/") {
            cx.refuse(Fault::unsupported(format!(
                "it has keyframes on the physics setting {}, which cannot be played: take them out",
                text::quoted(path.rsplit('/').next().unwrap_or(path))
            )));
        } else if path.contains("weights") {
            cx.note(
                "morph targets are keyed, but a body is rigid: it keeps the shape of their default weights",
            );
        }
    }
    Ok(others.into_values().collect())
}

/// Returns false if its target has a channel already.
fn read_channel(
    gltf: &Gltf,
    animation: &schema::GltfAnimation,
    channel: &schema::GltfChannel,
    nodes: &mut [SceneNode],
    zooms: &mut BTreeMap<String, Arc<Curve<1>>>,
    others: &mut BTreeMap<String, OtherChannel>,
) -> Faulty<bool> {
    fn fill<const N: usize>(
        slot: &mut Option<Arc<Curve<N>>>,
        gltf: &Gltf,
        sampler: &schema::GltfSampler,
    ) -> Faulty<bool> {
        let is_new = slot.is_none();
        if is_new {
            *slot = Some(Arc::new(curve(gltf, sampler)?));
        }
        Ok(is_new)
    }
    let sampler = item(&animation.samplers, "sampler", channel.sampler)?;
    let is_zoom =
        |path: &&str| path.starts_with("/cameras/") && (path.ends_with("/yfov") || path.ends_with("/ymag"));
    if let Some(path) = pointer(&channel.target).filter(is_zoom) {
        let is_new = !zooms.contains_key(path);
        if is_new {
            zooms.insert(path.into(), Arc::new(zoom(curve(gltf, sampler)?, path.ends_with("/yfov"))?));
        }
        return Ok(is_new);
    }
    let node =
        channel.target["node"].as_u64().map(|node| item(nodes, "node", node as usize).map(|_| node as usize));
    match (node.transpose()?.map(|node| &mut nodes[node].keyframes), channel.target["path"].as_str()) {
        (Some(keyframes), Some("translation")) => fill(&mut keyframes.translation, gltf, sampler),
        (Some(keyframes), Some("rotation")) => fill(&mut keyframes.rotation, gltf, sampler),
        (Some(keyframes), Some("scale")) => fill(&mut keyframes.scale, gltf, sampler),
        _ if others.contains_key(&channel.target.to_string()) => Ok(false),
        _ => {
            let (target, interpolation) = (channel.target.clone(), sampler.interpolation.clone());
            let (times, output) = (times(gltf, sampler)?, sampler.output);
            let other = OtherChannel { target, times, output, interpolation };
            Ok(others.insert(channel.target.to_string(), other).is_none())
        }
    }
}

/// Makes a zoom from a curve of `yfov`, or of `ymag`, which is half the height.
fn zoom(curve: Curve<1>, is_angle: bool) -> Faulty<Curve<1>> {
    let (scale, most) =
        if is_angle { (1.0, std::f64::consts::PI) } else { (2.0 * curve.key(0).x.signum(), f64::INFINITY) };
    let curve = curve.scaled(scale);
    let is_sound = (0..curve.times.len()).map(|key| curve.key(key).x).all(|it| it > 0.0 && it < most);
    ensure!(is_sound, "a zoom needs each `yfov` between 0 and π, or a `ymag` that never reaches 0");
    Ok(curve)
}

fn times(gltf: &Gltf, sampler: &schema::GltfSampler) -> Faulty<Vec<f64>> {
    let input = gltf.accessor(sampler.input, &["SCALAR"])?;
    gltf.spend(input.count)?;
    let times: Vec<f64> = (0..input.count).map(|key| input.get::<1>(key)[0]).collect();
    let rises = !times.is_empty() && times.is_sorted() && times.iter().all(|time| time.is_finite());
    ensure!(rises, "the times of a sampler must be numbers that rise");
    Ok(times)
}

fn curve<const N: usize>(gltf: &Gltf, sampler: &schema::GltfSampler) -> Faulty<Curve<N>> {
    let (interpolation, values_a_key) = match sampler.interpolation.as_deref().unwrap_or("LINEAR") {
        "STEP" => (Interpolation::Step, 1),
        "LINEAR" => (Interpolation::Linear, 1),
        "CUBICSPLINE" => (Interpolation::Cubic, 3),
        other => bail!("{} is not an interpolation", text::quoted(other)),
    };
    let times = times(gltf, sampler)?;
    let output =
        gltf.accessor(sampler.output, &[&if N == 1 { "SCALAR".into() } else { format!("VEC{N}") }])?;
    let (keys, count) = (times.len(), output.count);
    ensure!(count == keys * values_a_key, "a sampler has {keys} times for {count} values");
    gltf.spend(output.count)?;
    let values: Vec<SVector<f64, N>> = (0..output.count).map(|key| output.get::<N>(key).into()).collect();
    check_coordinates(values.iter().flatten())?;
    Ok(Curve { interpolation, times, values })
}
