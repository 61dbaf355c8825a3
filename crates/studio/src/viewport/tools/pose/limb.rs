//! A ragdoll's limb, posed by the turns in its `pose`.

use manyworlds_ik::{self as ik, Target};
use manyworlds_shot::Ragdoll;
use nalgebra::{Point3, UnitQuaternion};
use toml_edit::InlineTable;

use super::{IkRig, Posed, TOLERANCE};
use crate::document::edit::{self, Edit};
use crate::session::Session;

struct Limb {
    /// The path of its `pose`, and the entries there for other joints.
    path: String,
    others: InlineTable,
    /// Each joint that turns: its index, its name, and its rotation against its parent in the bare clip.
    joints: Vec<(usize, String, UnitQuaternion<f64>)>,
}

/// `point` is in the body's frame, and `time` is no later than the release.
pub(super) fn take(
    session: &Session,
    ragdoll: &Ragdoll,
    body: usize,
    point: Point3<f64>,
    time: f64,
) -> Result<(IkRig, Box<dyn Posed>), &'static str> {
    let Ragdoll { anatomy, clip, .. } = ragdoll;
    let (segments, skeleton, segment) = (&anatomy.segments, &*clip.skeleton, body - ragdoll.bodies.start);
    if segment == 0 {
        return Err("this is its root. Drag a limb, or place the whole figure with Move");
    }
    let (joint, world) = (segments[segment].joint, clip.world(time));
    let from = anatomy.limb_of(skeleton, joint);
    let in_limb = |it: usize| it >= from && skeleton.ancestry(joint).any(|above| above == it);
    let mut turning = Vec::from_iter(segments[1..].iter().map(|it| it.joint).filter(|&it| in_limb(it)));
    // A hand or a foot is carried by its wrist or ankle, which would otherwise flop after the pointer.
    let is_extremity = anatomy.is_human && turning.len() > 2;
    turning.truncate(turning.len() - usize::from(is_extremity));
    let point = if is_extremity { Point3::origin() } else { ragdoll.body_axes(segment) * point };

    let local = skeleton.to_local(&world);
    let (links, turns) = ik::hang(skeleton, &local, |joint, rotation| {
        anatomy.limits[joint].filter(|_| turning.contains(&joint)).map(|limit| limit.admitting(rotation))
    });
    let held = Target { link: joint, point, position: world[joint] * point, from, tolerance: TOLERANCE };

    let path = format!("ragdoll.{}.pose", ragdoll.table);
    let written =
        session.document.get(&path).and_then(|it| it.as_table_like()).into_iter().flat_map(|it| it.iter());
    let others = written.filter(|(name, _)| skeleton.find(name).is_none_or(|it| !turning.contains(&it)));
    let others = others.filter_map(|(name, item)| Some((name, item.as_value()?.clone()))).collect();
    let bare =
        |&it: &usize| (it, skeleton.joints[it].name.clone(), local[it].rotation * clip.turns[it].inverse());
    let limb = Limb { path, others, joints: turning.iter().map(bare).collect() };
    Ok((IkRig { links, turns, held, pins: Vec::new() }, Box::new(limb)))
}

impl Posed for Limb {
    /// The table is written whole, since it may spell a joint's name in another letter case.
    fn edits(&self, rig: &IkRig) -> Vec<Edit> {
        let mut pose = self.others.clone();
        for (joint, name, bare) in &self.joints {
            let turn = bare.inverse() * rig.links[*joint].limit.join(rig.turns[*joint]);
            pose.insert(name, edit::numbers(&edit::degrees(&turn)));
        }
        pose.fmt();
        vec![Edit::Set(self.path.clone(), pose.into())]
    }
}
