//! One clip as an animation stack, with a straight curve for each number that is keyed.

use nalgebra::{UnitQuaternion, Vector3};

use super::camera;
use super::document::{FbxDocument, ObjectId, span, ticks};
use super::model::{ROTATION, SCALING, TRANSLATION, VISIBILITY};
use super::property::{keyable, number, properties, time};
use crate::write::rig::{RigNode, scale_changes};
use crate::{Lens, Timeline, Transform, angles_near};

/// Programs blend Euler angles one by one. Where that strays further than this from an even turn, in radians, a
/// key is put between two, so that motion blur follows the true arc.
const WIDEST_STRAY: f64 = 0.02;

/// How often the time between two keys is halved for that. At gimbal lock no number would be enough.
const MOST_HALVINGS: u32 = 4;

// A key's flags: how its curve leaves it.
const STEPPED: i32 = 0x2;
const STRAIGHT: i32 = 0x104;

/// A key's slopes, then its two weights of a third each, packed into the bits of one number, and its velocities.
const TANGENTS: [f32; 4] = [0.0, 0.0, f32::from_bits(0x0d05_0d05), 0.0];

/// A time in ticks, and a value for each channel.
type Key<const N: usize> = (i64, [f64; N]);

pub struct StackWriter<'a> {
    file: &'a mut FbxDocument,
    layer: ObjectId,
    timeline: &'a Timeline,
}

impl<'a> StackWriter<'a> {
    pub fn new(file: &'a mut FbxDocument, name: &str, timeline: &'a Timeline) -> Self {
        let [start, stop] = span(timeline);
        let times =
            [("LocalStart", start), ("LocalStop", stop), ("ReferenceStart", start), ("ReferenceStop", stop)];
        let own = properties(times.map(|(name, ticks)| time(name, ticks)));
        let stack = file.add(["AnimationStack", "AnimStack", ""], name, [own]);
        // Autodesk's reader passes over a layer whose record has nothing in it.
        let layer = file.add(
            ["AnimationLayer", "AnimLayer", ""],
            "BaseLayer",
            [properties([number("Weight", 100.0)])],
        );
        file.connect(layer, stack);
        Self { file, layer, timeline }
    }

    /// `transforms` has one for each of the timeline's keys, of which `keys` are written.
    pub fn motion(&mut self, model: ObjectId, transforms: &[Transform], keys: &[usize], may_scale: bool) {
        let timed = Vec::from_iter(keys.iter().map(|&key| (ticks(self.timeline, key), &transforms[key])));
        self.vector(
            model,
            TRANSLATION,
            &Vec::from_iter(timed.iter().map(|(at, it)| (*at, it.translation.into()))),
        );
        self.vector(model, ROTATION, &euler_keys(timed.iter().map(|(at, it)| (*at, it.rotation))));
        if may_scale && scale_changes(transforms) {
            self.vector(model, SCALING, &Vec::from_iter(timed.iter().map(|(at, it)| (*at, it.scale.into()))));
        }
    }

    /// Hides a node while it is not shown. Maya heeds its visibility, but Blender and Unreal only a scale of nothing.
    /// The change comes half a key early, so that no rounding of a time can make it a frame late.
    pub fn appearance(&mut self, model: ObjectId, node: &RigNode) {
        let at = |key: usize| ticks(self.timeline, key);
        let shown = |key: usize| f64::from(node.is_shown(key));
        let scale = |key: usize| (node.keys[key.min(node.keys.len() - 1)].scale * shown(key)).into();
        let (mut visibility, mut scales) = (vec![(at(0), [shown(0)])], vec![(at(0), scale(0))]);
        for key in 1..self.timeline.keys() {
            if node.is_shown(key) != node.is_shown(key - 1) {
                let (change, gap) = (at(key - 1).midpoint(at(key)), at(key) - at(key - 1));
                visibility.push((change, [shown(key)]));
                // Blender plays a stepped curve as a straight one, so this is a steep one.
                scales.extend([(change - (gap / 100).max(1), scale(key - 1)), (change, scale(key))]);
            }
            scales.extend(node.is_shown(key).then(|| (at(key), scale(key))));
        }
        self.vector(model, SCALING, &scales);
        self.curves(model, VISIBILITY, [VISIBILITY], STEPPED, &visibility);
    }

    /// `lenses` has one for each key.
    pub fn zoom(&mut self, camera: ObjectId, lenses: &[Lens]) {
        let (property, _) = camera::zoom(&lenses[0]);
        let key = |(key, lens): (usize, &Lens)| (ticks(self.timeline, key), [camera::zoom(lens).1]);
        self.curves(
            camera,
            property,
            [property],
            STRAIGHT,
            &Vec::from_iter(lenses.iter().enumerate().map(key)),
        );
    }

    fn vector(&mut self, model: ObjectId, property: &str, keys: &[Key<3>]) {
        self.curves(model, property, ["X", "Y", "Z"], STRAIGHT, keys);
    }

    fn curves<const N: usize>(
        &mut self,
        owner: ObjectId,
        property: &str,
        channels: [&str; N],
        flags: i32,
        keys: &[Key<N>],
    ) {
        let channels = channels.map(|channel| format!("d|{channel}"));
        let defaults =
            channels.iter().zip(keys[0].1).map(|(channel, value)| keyable(channel, "Number", &[value]));
        // `T`, `R` and `S` are what the curves of a transform are always called.
        let name = property.strip_prefix("Lcl ").map_or(property, |it| &it[..1]);
        let node = self.file.add(["AnimationCurveNode", "AnimCurveNode", ""], name, [properties(defaults)]);
        self.file.connect(node, self.layer);
        self.file.feed(node, owner, property);
        for (axis, channel) in channels.iter().enumerate() {
            let value = |key: usize| keys[key].1[axis] as f32;
            // A body at rest needs only the first key of that and the last.
            let is_idle = |key: usize| {
                key > 0
                    && key + 1 < keys.len()
                    && value(key - 1) == value(key)
                    && value(key) == value(key + 1)
            };
            let kept = (0..keys.len()).filter(|&key| !is_idle(key));
            let (times, values): (Vec<i64>, Vec<f32>) = kept.map(|key| (keys[key].0, value(key))).unzip();
            let count = times.len() as i32;
            let children = [
                record!("Default", keys[0].1[axis]),
                record!("KeyVer", 4008),
                record!("KeyTime", times),
                record!("KeyValueFloat", values),
                record!("KeyAttrFlags", vec![flags]),
                record!("KeyAttrDataFloat", &TANGENTS[..]),
                record!("KeyAttrRefCount", vec![count]),
            ];
            let curve = self.file.add(["AnimationCurve", "AnimCurve", ""], "", children);
            self.file.feed(curve, node, channel);
        }
    }
}

/// Angles in degrees that run on from key to key, and never jump.
fn euler_keys(rotations: impl Iterator<Item = (i64, UnitQuaternion<f64>)>) -> Vec<Key<3>> {
    let (mut keys, mut last) = (Vec::new(), None);
    for next in rotations {
        match last.replace(next) {
            Some(last) => add_span(&mut keys, [last, next], MOST_HALVINGS),
            None => keys.push((next.0, angles_near(&next.1, Vector3::zeros()))),
        }
    }
    keys.into_iter().map(|(at, angles)| (at, angles.map(f64::to_degrees).into())).collect()
}

/// Adds the key that ends a span, and those that it needs within it. The last of `keys` is the one that starts it.
fn add_span(keys: &mut Vec<(i64, Vector3<f64>)>, [from, to]: [(i64, UnitQuaternion<f64>); 2], halvings: u32) {
    let before = keys[keys.len() - 1].1;
    let after = if to.1 == from.1 { before } else { angles_near(&to.1, before) };
    // Angles stray by about the square of their change, so most spans need no look.
    if halvings > 0 && to.0 - from.0 > 1 && (after - before).norm_squared() > WIDEST_STRAY {
        let (middle, blend) =
            (from.1.try_slerp(&to.1, 0.5, 1e-9).unwrap_or(from.1), before.lerp(&after, 0.5));
        if UnitQuaternion::from_euler_angles(blend.x, blend.y, blend.z).angle_to(&middle) > WIDEST_STRAY {
            let middle = (from.0.midpoint(to.0), middle);
            add_span(keys, [from, middle], halvings - 1);
            return add_span(keys, [middle, to], halvings - 1);
        }
    }
    keys.push((to.0, after));
}
