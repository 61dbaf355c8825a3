//! The cheapest freedom: which face of a symmetric body is which. A die that may start any way round, and that ends
//! on any face, is a die that ends on the wanted one.

use manyworlds_physics::{BodyState, Parameters, Scene, Simulation};
use manyworlds_shot::{Condition, Observable};

use crate::problem::objective::Objective;
use crate::tuning::score::*;

fn reads_rotation(condition: &Condition) -> bool {
    use Observable::*;
    !matches!(condition.observable(), Position | Picture(_) | Velocity | Spin | Activity)
}

/// The bodies whose faces are yet to be chosen in one world.
pub(crate) struct Unlabelled(Vec<bool>);

impl Unlabelled {
    /// All but those whose rotation an objective heeds at more than one moment.
    pub fn new(scene: &Scene, objectives: &[Objective]) -> Self {
        let mut bodies = vec![true; scene.blueprint().bodies.len()];
        for objective in objectives {
            let goal = objective.goal();
            let is_lasting = objective.is_avoid() || !objective.has_one_pose();
            if goal.motion.is_some() || is_lasting && goal.conditions.iter().any(reads_rotation) {
                objective.bodies().for_each(|body| bodies[body] = false);
            }
        }
        Self(bodies)
    }

    /// Labels the bodies of an objective as suits it best, in a world that has run to the end of its window.
    pub fn label(
        &mut self,
        scene: &Scene,
        objective: &Objective,
        world: &mut Simulation,
        u: &dyn Parameters,
    ) {
        let (goal, time) = (objective.goal(), objective.window[1]);
        let conditions = || goal.conditions.iter().filter(|it| reads_rotation(it));
        for &body in goal.bodies.iter().filter(|_| conditions().next().is_some()) {
            if !std::mem::take(&mut self.0[body]) || world.recording().birth(body) > time {
                continue;
            }
            let (state, present) = (world.recording().state(body, time), world.recording().relabelling(body));
            let bare = state.rotation * present.turn().inverse();
            let margin = |rotation| {
                let state = BodyState { rotation, ..state };
                conditions().map(|it| it.margin(&state, time)).fold(f64::INFINITY, f64::min)
            };
            let mut best = (present, margin(state.rotation));
            for relabelling in scene.relabellings(body, u) {
                let margin = margin(relabelling.of(bare));
                if margin > best.1 + RELABELLING_GAIN {
                    best = (relabelling, margin);
                }
            }
            world.relabel(body, best.0);
        }
    }
}
