//! Goals as smooth distances. The judge says whether a goal is met and where it comes closest; this says
//! which way the body would have to be moved there.

mod assess;
mod breakage;
mod event;
mod motion;
mod relation;
mod settle;

use manyworlds_physics::{BodyState, Scene};
use manyworlds_shot::offset::turn;
use manyworlds_shot::{Condition, Goal, GoalKind, Group, Shot};
use manyworlds_worlds::Judge;
use nalgebra::Vector3;

use crate::problem::residual::{Measure, Residual, Term, error, size};

/// One goal, as the search pursues it.
#[derive(Clone, Debug)]
pub(crate) struct Objective {
    pub judge: Judge,
    /// From when the goal may be met, until a world can be judged.
    pub window: [f64; 2],
    /// Whether it is held while another is pursued.
    pub is_pin: bool,
}

/// How a world stands to an objective.
#[derive(Clone, Debug, Default)]
pub(crate) struct Assessment {
    pub met: bool,
    /// Hits that are missing or unwanted: what no distance measures.
    pub lacking: u32,
    /// The moment at which the goal comes closest.
    pub time: f64,
    /// Whether that moment may move: the goal is then met wherever on the path it falls.
    pub slides: bool,
    /// Whether the body lies still the wrong way up, which no small change will mend.
    pub is_toppled: bool,
    pub residuals: Vec<Residual>,
    /// A miss that has no derivative, in metres.
    pub rough: f64,
}

impl Objective {
    pub fn new(shot: &Shot, goal: &Goal) -> Self {
        let judge = Judge::new(shot, goal);
        Self { window: [judge.window()[0], judge.horizon()], judge, is_pin: false }
    }

    /// The objectives of those goals that are enabled. A goal that each of several bodies must meet gives one for each
    /// body, so that all of them count toward the miss, and can be worked on apart. Goals for one body at one moment
    /// give one together. A formation gives none, until its bodies have been given their places as keys.
    pub fn of_goals(shot: &Shot, goals: &[Goal]) -> Vec<Self> {
        let split = |goal: &Goal| {
            let each = (goal.group == Group::All) != (goal.kind == GoalKind::Avoid)
                && goal.events.breakage.is_empty();
            if each && !goal.members.is_empty() {
                let (kind, index, label) = (goal.kind, goal.index, &goal.label);
                let own = |member: &Goal| Goal { kind, index, label: label.clone(), ..member.clone() };
                return goal.members.iter().map(own).collect();
            }
            let lists = goal.bodies.chunks(if each { 1 } else { goal.bodies.len() });
            lists.map(|bodies| Goal { bodies: bodies.to_vec(), ..goal.clone() }).collect::<Vec<_>>()
        };
        let moment = |goal: &Goal| {
            let [from, to] = goal.when.window(shot.duration);
            let is_plain = goal.kind != GoalKind::Avoid && goal.is_plain() && goal.bodies.len() == 1;
            (is_plain && from == to).then(|| (goal.bodies[0], to))
        };
        let mut joined: Vec<Goal> = Vec::new();
        for goal in goals.iter().filter(|goal| goal.enabled && goal.formation.is_none()).flat_map(split) {
            match joined.iter_mut().find(|it| moment(it).is_some() && moment(it) == moment(&goal)) {
                Some(same) => same.conditions.extend(goal.conditions),
                None => joined.push(goal),
            }
        }
        joined.iter().map(|goal| Self::new(shot, goal)).collect()
    }

    pub fn goal(&self) -> &Goal {
        self.judge.goal()
    }

    pub fn is_avoid(&self) -> bool {
        self.goal().kind == GoalKind::Avoid
    }

    /// Every body that it names.
    pub fn bodies(&self) -> impl Iterator<Item = usize> {
        let goal = self.goal();
        goal.bodies.iter().copied().chain(goal.others())
    }

    /// Whether it names one value to aim at, so that it must be held even while it is met.
    fn has_target(&self) -> bool {
        let related = self.goal().relations.iter().filter_map(|relation| relation.condition());
        self.goal().conditions.iter().chain(related).any(Condition::has_target)
    }

    /// Whether it is met at one point of a path, wherever in its window that falls.
    fn slides(&self) -> bool {
        let goal = self.goal();
        let is_pointed = self.has_target() || goal.hits.is_some();
        !self.is_avoid() && (goal.events.bounce.is_some() || is_pointed && !self.has_one_pose())
    }

    /// Whether the pose that it judges is that of a fixed time, or the one that the body comes to rest in.
    pub fn has_one_pose(&self) -> bool {
        let ([from, to], events) = (self.judge.window(), self.goal().events);
        from == to && events.bounce.is_none() || events.settles
    }

    /// After this, nothing can mend a miss.
    pub fn deadline(&self, missed: &Assessment) -> f64 {
        let events = self.goal().events;
        let is_decided =
            if events.is_empty() { self.is_avoid() } else { events.bounce.is_some() && missed.lacking == 0 };
        if is_decided { missed.time } else { self.window[1] }
    }

    /// The nearest point to `from` at which the goal wants its body, if it names a place.
    pub fn mark(&self, from: &Vector3<f64>, time: f64) -> Option<Vector3<f64>> {
        self.goal().conditions.iter().find_map(|it| it.nearest_point(from, time)).filter(|_| !self.is_avoid())
    }

    pub fn has_mark(&self) -> bool {
        self.mark(&Vector3::zeros(), 0.0).is_some()
    }

    /// A point that a body has to come near, from `from`. Not every goal has one.
    pub fn place(&self, scene: &Scene, from: &Vector3<f64>) -> Option<Vector3<f64>> {
        let other = self.goal().others().next().filter(|_| !self.is_avoid());
        let other = other.map(|other| scene.blueprint().bodies[other].pose.translation.vector);
        self.mark(from, self.window[1]).or(other)
    }
}

impl Term for Objective {
    fn ends_at(&self, time: f64) -> bool {
        self.window.contains(&time)
    }

    fn measure(
        &self,
        scene: &Scene,
        residual: &Residual,
        time: f64,
        state: &dyn Fn(usize) -> BodyState,
    ) -> Vector3<f64> {
        let goal = self.goal().of_body(residual.body);
        let (own, conditions) = (state(residual.body), &goal.conditions);
        let value = match residual.measure {
            Measure::Error(index) => error(&conditions[index], &own, time),
            Measure::Margin(index) => Vector3::x() * conditions[index].margin(&own, time),
            Measure::Intrusion(_) => Vector3::zeros(),
            Measure::Related { index, other } => {
                relation::measure(&goal.relations[index], &own, &state(other), self.is_avoid())
            }
            Measure::Velocity => own.velocity,
            Measure::Spin => own.spin,
            Measure::Shift { target, along } => {
                let offset = own.position - target;
                offset - along * along.dot(&offset)
            }
            Measure::Turn(target) => turn(&target, &own.rotation),
            Measure::UntilHit { other, rate } => {
                let reach = size(scene, residual.body);
                Vector3::x() * scene.clearance((residual.body, &own), (other, &state(other)), reach) / rate
            }
            Measure::UntilRest { rate } => Vector3::x() * event::unrest(scene, residual.body, &own) / rate,
            Measure::Clearance(other) => {
                let reach = 2.0 * residual.excess.x + size(scene, residual.body);
                Vector3::x() * scene.clearance((residual.body, &own), (other, &state(other)), reach)
            }
        };
        value * residual.weight
    }
}

impl Assessment {
    /// The square of the whole miss, in m².
    pub fn squared_miss(&self) -> f64 {
        self.residuals.iter().map(|residual| residual.excess.norm_squared()).sum::<f64>()
            + self.rough * self.rough
    }
}
