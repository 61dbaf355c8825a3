//! A goal that asks something different of each body is judged by a judge for each.

use manyworlds_physics::Touch;
use manyworlds_shot::Group;

use super::{Judge, Verdict};
use crate::motion_source::MotionSource;

impl Judge {
    /// The judge of what the goal asks of one of its bodies.
    pub fn of_body(&self, body: usize) -> &Self {
        self.members.iter().find(|member| member.goal.bodies == [body]).unwrap_or(self)
    }

    pub(super) fn happens_to_members(&self, motion: &impl MotionSource, touches: &mut Vec<Touch>) -> bool {
        let sought = self.goal.group == Group::Any;
        self.members.iter().any(|member| member.reaches(motion, member.window, 0.0, touches) == sought)
            == sought
    }

    /// That of the member which decides it, if there are members.
    pub(super) fn weigh_members(
        &self,
        motion: &impl MotionSource,
        until: f64,
        reach: f64,
    ) -> Option<Verdict> {
        let verdicts = self.members.iter().map(|member| member.weigh_own(motion, until, reach));
        let needs_each = (self.goal.group == Group::All) != self.is_avoid();
        verdicts.reduce(|best, next| if (next.margin < best.margin) == needs_each { next } else { best })
    }
}
