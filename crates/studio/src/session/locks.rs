//! Motion that drags and searches must leave exactly as the world in view has it.

use std::collections::BTreeSet;

use manyworlds_director::Locks;

use super::Session;
use crate::command::LockScope;

/// They say how to work on a shot, and are no part of it.
#[derive(Default)]
pub struct MotionLocks {
    /// The ids of bodies, which outlast a new name and a new order.
    pub bodies: BTreeSet<String>,
    /// The last frame on which every body is locked, counted from 0. None is locked if it is 0.
    pub frames: usize,
}

impl Session {
    /// For the shot as it is now.
    pub fn motion_locks(&self) -> Locks {
        let ids = &self.director.locks.bodies;
        let all = if ids.is_empty() { &[] } else { &self.shot().scene.blueprint().bodies[..] };
        let is_locked =
            |&body: &usize| self.stage.props[body].released.is_some() && ids.contains(&all[body].id);
        Locks { bodies: (0..all.len()).filter(is_locked).collect(), before: self.locked_until() }
    }

    /// The time up to which every body is locked, or else 0.
    pub fn locked_until(&self) -> f64 {
        self.clock().time_of(self.director.locks.frames.min(self.shot().last_frame()))
    }

    /// The selected bodies that physics moves. A figure is locked whole.
    fn lockable(&self) -> BTreeSet<usize> {
        let whole = |body: usize| match self.stage.family(body).filter(|it| it.ragdoll.is_some()) {
            Some(figure) => figure.bodies.clone(),
            None => vec![body],
        };
        let selected = self.selected_bodies().into_iter();
        // A drag leaves its key selected.
        let bodies = selected.chain(self.selected_goal().map(|goal| self.body_of(goal))).flat_map(whole);
        bodies.filter(|&body| self.stage.props[body].released.is_some()).collect()
    }

    /// Or else why not.
    pub fn may_lock_motion(&self, scope: LockScope) -> Result<(), &'static str> {
        let simulated = || self.stage.props.iter().filter(|prop| prop.released.is_some()).count();
        match scope {
            LockScope::Selection | LockScope::Others if self.lockable().is_empty() => {
                Err("Select a body that moves first")
            }
            LockScope::Others if self.lockable().len() == simulated() => Err("No other body moves"),
            LockScope::UpToNow if self.playback.time == 0.0 => Err("Scrub to the last frame to keep first"),
            LockScope::Nothing if self.motion_locks().is_empty() => Err("No motion is locked"),
            _ => Ok(()),
        }
    }

    /// A drag or a search that is under way ends, since it knows nothing of the new locks.
    pub fn lock_motion(&mut self, scope: LockScope) {
        self.director.abandon();
        let (stage, selected, frame) =
            (self.stage.clone(), self.lockable(), self.clock().frame_at(self.playback.time));
        let id = |body: usize| stage.shot.scene.blueprint().bodies[body].id.clone();
        let locks = &mut self.director.locks;
        match scope {
            LockScope::Selection => locks.bodies.extend(selected.into_iter().map(id)),
            LockScope::Others => {
                locks.bodies = stage.moving().filter(|body| !selected.contains(body)).map(id).collect()
            }
            LockScope::UpToNow => locks.frames = frame,
            LockScope::Nothing => *locks = MotionLocks::default(),
        }
    }
}
