//! How a motion stands to a formation.

use manyworlds_physics::Recording;
use manyworlds_shot::Occupant;

use super::{Crux, Judge, Verdict};
use crate::Motion;
use crate::motion_source::MotionSource;
use crate::recorded::RecordedMotion;

impl Judge {
    /// For each place of the goal's formation, if it has one.
    pub fn occupants(&self, recording: &Recording) -> Vec<Occupant> {
        self.occupants_in(&RecordedMotion::new(&self.scene, recording))
    }

    pub fn occupants_of(&self, motion: &Motion) -> Vec<Occupant> {
        self.occupants_in(motion)
    }

    fn occupants_in(&self, motion: &impl MotionSource) -> Vec<Occupant> {
        let time = self.window[1];
        let state = |body| (motion.birth(&self.scene, body) <= time).then(|| motion.state(body, time));
        self.goal.formation.as_ref().map_or_else(Vec::new, |it| it.occupants(&self.goal, time, state))
    }

    /// The place that is filled worst decides it. There is none unless the goal has a formation.
    pub(super) fn weigh_formation(&self, motion: &impl MotionSource) -> Option<Verdict> {
        let occupants = self.occupants_in(motion);
        let Occupant { body, margin } = *occupants.iter().min_by(|a, b| a.margin.total_cmp(&b.margin))?;
        let crux = Crux::Filled(occupants.iter().filter(|it| it.margin >= 0.0).count());
        let (birth, time) = (motion.birth(&self.scene, body), self.window[1]);
        Some(Verdict { met: margin >= 0.0, margin, body, birth, time, crux })
    }
}
