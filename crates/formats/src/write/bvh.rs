//! A figure as a Biovision hierarchy, with the world's origin. One that was read from BVH keeps its offsets and
//! channels, but for a change of unit or up axis.

use std::io::{self, Write};

use nalgebra::{Isometry3, Matrix3, Vector3};

use super::euler;
use crate::names::UniqueNames;
use crate::skeleton::BvhChannel;
use crate::{Bone, Conversion, Figure, Skeleton, Space, Timeline};

/// A joint that strays less than this from its offset gets no channel for that, as a share of the skeleton's
/// size. It is some times the play of a simulated joint.
const PLAY: f64 = 0.005;

/// Less than this is rounding: in radians, or as a share of the skeleton's size.
const ROUNDING: f64 = 1e-4;

pub struct BvhWriter<'a> {
    skeleton: &'a Skeleton,
    timeline: &'a Timeline,
    joints: Vec<BvhJoint>,
    names: Vec<String>,
    /// The map from the skeleton's own axes and unit to the file's.
    to_file: Matrix3<f64>,
}

struct BvhJoint {
    offset: Vector3<f64>,
    /// Each with a value for each key.
    columns: Vec<(BvhChannel, Vec<f64>)>,
}

impl<'a> BvhWriter<'a> {
    pub fn new(figure: &'a Figure, timeline: &'a Timeline, conversion: Conversion) -> Self {
        let (skeleton, up) = (&*figure.skeleton, conversion.up.unwrap_or(figure.up));
        let [own_axes, axes] = [figure.up, up].map(|up| Space { up, ..Space::default() }.turn());
        let turn = axes / own_axes;
        let scale = conversion.unit.map_or(1.0, |unit| figure.placement.scaling() / unit.metres());
        let to_file = turn.to_rotation_matrix().into_inner() * scale;
        let mut placement = axes * figure.placement.isometry;
        placement.translation.vector /= figure.placement.scaling();
        // At rest, every joint of a BVH file has the world's axes.
        let aligned = |(pose, bone): (Isometry3<f64>, &Bone)| {
            let mut aligned = placement * pose * (turn * bone.rest.rotation).inverse();
            aligned.translation.vector *= scale;
            aligned
        };
        // Another up axis trades Y and Z, and a joint goes on turning about the same lines of the figure.
        let converted = |&channel: &BvhChannel| match channel {
            BvhChannel::Rotation(axis @ 1..) if up != figure.up => BvhChannel::Rotation(3 - axis),
            channel => channel,
        };
        let local = |key: usize| {
            skeleton
                .to_local(&Vec::from_iter(figure.pose(key).into_iter().zip(&skeleton.joints).map(aligned)))
        };
        let (keys, size) = (Vec::from_iter((0..timeline.keys()).map(local)), skeleton.size() * scale);
        let joint = |(index, bone): (usize, &Bone)| {
            let place = |bone: &Bone| bone.rest.translation.vector;
            let offset = match (&bone.channels, bone.parent) {
                (Some(_), _) => skeleton.scene.nodes[bone.node].transform.translation,
                (None, Some(parent)) => place(bone) - place(&skeleton.joints[parent]),
                (None, None) => Vector3::zeros(),
            };
            let play = size * if bone.parent.is_some() { PLAY } else { ROUNDING };
            let keys = Vec::from_iter(keys.iter().map(|key| key[index]));
            let channels = bone.channels.as_ref().map(|own| own.iter().map(converted).collect());
            let channels = channels.unwrap_or_else(|| new_channels(bone, &keys));
            BvhJoint::new(channels, to_file * offset, play, &keys)
        };
        let joints = skeleton.joints.iter().enumerate().map(joint).collect();
        Self { skeleton, timeline, joints, names: names(skeleton), to_file }
    }

    /// Says which joints move in a way that their own channels could not hold.
    pub fn warning(&self) -> Option<String> {
        let bones = self.skeleton.joints.iter().zip(&self.joints);
        let mut widened = bones.filter(|(bone, joint)| {
            bone.channels.as_ref().is_some_and(|own| own.len() < joint.columns.len())
        });
        let (first, others) = (&widened.next()?.0.name, widened.count());
        let others = if others > 0 { format!(" and {others} more") } else { String::new() };
        Some(format!(
            "the motion needs channels that the skeleton lacks, so they were added to \"{first}\"{others}"
        ))
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "HIERARCHY")?;
        self.write_joint(out, 0, 0)?;
        writeln!(out, "MOTION\nFrames: {}", self.timeline.keys())?;
        writeln!(out, "Frame Time: {}", number(self.timeline.time(1), 9))?;
        for key in 0..self.timeline.keys() {
            let columns = self.joints.iter().flat_map(|joint| &joint.columns);
            writeln!(out, "{}", Vec::from_iter(columns.map(|(_, values)| number(values[key], 6))).join(" "))?;
        }
        Ok(())
    }

    fn write_joint(&self, out: &mut dyn Write, index: usize, depth: usize) -> io::Result<()> {
        let (bone, joint, tabs) = (&self.skeleton.joints[index], &self.joints[index], "\t".repeat(depth));
        let offset = |v: Vector3<f64>| <[f64; 3]>::from(v).map(|value| number(value, 9)).join(" ");
        let name = &self.names[index];
        writeln!(out, "{tabs}{} {name}\n{tabs}{{", if depth == 0 { "ROOT" } else { "JOINT" })?;
        writeln!(out, "{tabs}\tOFFSET {}", offset(joint.offset))?;
        let names = String::from_iter(joint.columns.iter().flat_map(|(channel, _)| [" ", channel.name()]));
        writeln!(out, "{tabs}\tCHANNELS {}{names}", joint.columns.len())?;
        self.skeleton.children(index).try_for_each(|child| self.write_joint(out, child, depth + 1))?;
        if bone.end.is_some() || (bone.channels.is_none() && self.skeleton.children(index).next().is_none()) {
            let end = offset(self.to_file * (bone.rest.rotation * bone.end.unwrap_or_default()));
            writeln!(out, "{tabs}\tEnd Site\n{tabs}\t{{\n{tabs}\t\tOFFSET {end}\n{tabs}\t}}")?;
        }
        writeln!(out, "{tabs}}}")
    }
}

/// Many readers end a name at its first space, so only a name that came from BVH keeps one. A name that is fit as
/// it is stays with its joint, whatever the others turn into.
fn names(skeleton: &Skeleton) -> Vec<String> {
    let is_unfit = |c: char| c.is_whitespace() || c.is_control() || c == '{' || c == '}';
    let wanted = |bone: &Bone| match bone.channels.is_some() || !bone.name.contains(is_unfit) {
        true => (true, bone.name.clone()),
        false => (false, bone.name.replace(is_unfit, "_")),
    };
    UniqueNames::new('_').assign(skeleton.joints.iter().map(wanted))
}

/// Channels for a skeleton that has none of its own.
fn new_channels(bone: &Bone, keys: &[Isometry3<f64>]) -> Vec<BvhChannel> {
    let order = euler::calm_order(&Vec::from_iter(keys.iter().map(|key| key.rotation)));
    let positions = (0..3).filter(|_| bone.parent.is_none()).map(BvhChannel::Position);
    positions.chain(order.map(BvhChannel::Rotation)).collect()
}

impl BvhJoint {
    /// Where the motion needs a position or a rotation that `channels` lack, it gets all three of that kind.
    fn new(mut channels: Vec<BvhChannel>, offset: Vector3<f64>, play: f64, keys: &[Isometry3<f64>]) -> Self {
        let lacking = |kind: fn(usize) -> BvhChannel| {
            Vec::from_iter((0..3).filter(|&axis| !channels.contains(&kind(axis))))
        };
        let (shifts, turns) = (lacking(BvhChannel::Position), lacking(BvhChannel::Rotation));
        let listed = channels.iter().filter_map(|&it| (0..3).find(|&axis| it == BvhChannel::Rotation(axis)));
        let order = Vec::from_iter(listed.chain(turns.iter().copied()));
        let wanted = 3 - turns.len();
        let curves = |wanted| {
            euler::curves(keys.iter().map(|key| key.rotation), [order[0], order[1], order[2]], wanted)
        };
        let mut angles = curves(wanted);
        if angles.iter().flat_map(|angles| &angles[wanted..]).any(|angle| angle.abs() > ROUNDING) {
            angles = curves(3);
            channels.extend(turns.into_iter().map(BvhChannel::Rotation));
        }
        let strays =
            |&axis: &usize| keys.iter().any(|key| (key.translation.vector - offset)[axis].abs() > play);
        if shifts.iter().any(strays) {
            channels.splice(0..0, shifts.into_iter().map(BvhChannel::Position));
        }
        let values = |channel: BvhChannel| match channel {
            BvhChannel::Position(axis) => keys.iter().map(|key| key.translation.vector[axis]).collect(),
            BvhChannel::Rotation(axis) => {
                let place = order.iter().position(|&it| it == axis).unwrap_or(0);
                angles.iter().map(|angles| angles[place].to_degrees()).collect()
            }
        };
        Self { offset, columns: channels.into_iter().map(|channel| (channel, values(channel))).collect() }
    }
}

/// Formats a number with no exponent, which some readers do not take, and no zeros at the end.
fn number(value: f64, decimals: usize) -> String {
    match format!("{value:.decimals$}").trim_end_matches('0').trim_end_matches('.') {
        "-0" => "0".into(),
        text => text.into(),
    }
}
