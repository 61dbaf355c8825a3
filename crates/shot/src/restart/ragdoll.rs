//! Ragdolls at the start of the new shot: on with their clips, or posed as they lie.

use nalgebra::UnitQuaternion;
use toml_edit::{DocumentMut, Item, Table, TableLike, value};

use super::text::{numbers, tables};
use super::{RestartWriter, SAME_PLACE, hold_start, is_near};
use crate::document::Result;
use crate::{PlacedClip, Ragdoll, rests};

impl RestartWriter<'_> {
    pub(super) fn ragdolls(&self, document: &mut DocumentMut) -> Result<()> {
        if !document.contains_key("ragdoll") {
            return Ok(());
        }
        let tables = tables(document, "ragdoll").into_iter().flat_map(|tables| tables.iter_mut());
        for (table, ragdoll) in tables.zip(&self.shot.ragdolls) {
            self.check_ties(ragdoll)?;
            if self.is_free(ragdoll.bodies.start)? {
                self.lay_down(table, ragdoll)?;
            } else {
                let PlacedClip { start, skeleton, .. } = &ragdoll.clip;
                table.insert("start", value((start + self.time).min(skeleton.duration())));
            }
        }
        Ok(())
    }

    /// An anchor is written for the pose at the start, and a limb has no `rest` in which to keep that.
    fn check_ties(&self, ragdoll: &Ragdoll) -> Result<()> {
        let limbs = &ragdoll.bodies;
        let ties = self.ties().filter(|ends| ends.iter().flatten().any(|body| limbs.contains(body))).count();
        let has_moved = |limb: usize| {
            let start = self.shot.scene.blueprint().bodies[limb].pose;
            !is_near(&start, &self.states[limb].pose(), SAME_PLACE)
        };
        // Its own joints are one fewer than its limbs.
        if ties < limbs.len() || !limbs.clone().any(has_moved) {
            return Ok(());
        }
        Err(self
            .refusal(format!("ragdoll {:?} has moved, and a joint or a spring is tied to it", ragdoll.name)))
    }

    /// Starts it at the end of its clip, where it is still, with a `pose` that turns each joint to where it lies.
    fn lay_down(&self, table: &mut Table, ragdoll: &Ragdoll) -> Result<()> {
        if !ragdoll.bodies.clone().all(|limb| rests(&self.states[limb])) {
            let cause = "is falling, and its limbs cannot be given velocities: choose a frame where it rests";
            return Err(self.refusal(format!("ragdoll {:?} {cause}", ragdoll.name)));
        }
        let skeleton = &ragdoll.clip.skeleton;
        let lying =
            PlacedClip { start: skeleton.duration(), turns: self.turns(ragdoll), ..ragdoll.clip.clone() };
        let root = lying.world(0.0)[ragdoll.anatomy.segments[0].joint].translation.vector;
        let position =
            lying.placement.isometry.translation.vector + self.states[ragdoll.bodies.start].position - root;
        let turns = skeleton.joints.iter().zip(&lying.turns);
        let pose = turns.map(|(bone, turn)| (bone.name.as_str(), numbers(turn.coords.as_slice())));

        ["release", "velocity", "spin"].iter().for_each(|key| drop(table.remove(key)));
        table.insert("start", value(lying.start));
        table.insert("position", numbers(position.as_slice()));
        table.insert("pose", Item::Table(pose.collect()));
        hold_start(table);
        // A preset would throw it again.
        match table.get_mut("vary").and_then(Item::as_table_like_mut) {
            Some(vary) => _ = TableLike::remove(vary, "preset"),
            None => _ = table.insert("vary", value("none")),
        }
        Ok(())
    }

    /// For each joint, from the last frame of the clip to how it is now.
    fn turns(&self, ragdoll: &Ragdoll) -> Vec<UnitQuaternion<f64>> {
        let (clip, segments) = (&ragdoll.clip, &ragdoll.anatomy.segments);
        let last = clip.skeleton.to_local(&clip.skeleton.pose_at(clip.skeleton.duration()));
        let held = clip.local(ragdoll.release[0]);
        let (mut in_world, mut turns) = (Vec::<UnitQuaternion<f64>>::new(), Vec::new());
        for (joint, bone) in clip.skeleton.joints.iter().enumerate() {
            let parent = bone.parent.map_or(clip.placement.isometry.rotation, |parent| in_world[parent]);
            let own = match segments.iter().position(|segment| segment.joint == joint) {
                Some(at) => self.states[ragdoll.bodies.start + at].rotation * ragdoll.body_axes(at).inverse(),
                None => parent * held[joint].rotation,
            };
            turns.push((parent * last[joint].rotation).inverse() * own);
            in_world.push(own);
        }
        turns
    }
}
