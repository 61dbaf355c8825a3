//! The breaks of the world in view, and the goals that direct them.

use manyworlds_physics::{Break, BreakCause};
use manyworlds_shot::{BreakOutcome, Goal, GoalKind};

use super::{Item, Session};
use crate::document::edit::{Edit, table};

impl Session {
    /// Those of what is drawn, in order of time.
    pub fn breaks(&self) -> &[Break] {
        match self.unfinished() {
            Some(so_far) => so_far.simulation.recording().breaks(),
            None => self.playing().map_or(&[], |playing| playing.motion.breaks()),
        }
    }

    /// The bodies whose breaking the selection is about, or else the first that can break. There may be none.
    pub fn breakable(&self) -> Vec<usize> {
        let (blueprint, stage) = (self.shot().scene.blueprint(), &self.stage);
        let joint = blueprint.joints.iter().find(|joint| joint.breaks_under.is_some());
        if blueprint.bonds.is_empty() && joint.is_none() {
            return Vec::new();
        }
        let with_all_pieces = |bodies: Vec<usize>| {
            let firsts = stage.one_of_each_whole(&bodies).into_iter();
            let all =
                firsts.flat_map(|body| stage.whole(body).map_or(body..body + 1, |it| it.pieces.clone()));
            let mut all = Vec::from_iter(all.filter(|&body| stage.props[body].released.is_some()));
            all.sort_unstable();
            all
        };
        let own = match (&self.selected, self.selected_goal()) {
            (_, Some(goal)) if !goal.events.breakage.is_empty() => return goal.bodies.clone(),
            (_, Some(goal)) => goal.bodies.clone(),
            (&Item::Table("joint", index), _) => Vec::from_iter(self.own_joint(index).map(|it| it.body)),
            (Item::Table("glue", _), _) => self.glued_bodies(),
            _ => self.selected_bodies(),
        };
        let own = with_all_pieces(own);
        if blueprint.can_break(&own) {
            return own;
        }
        with_all_pieces(match stage.fractured().first() {
            Some(whole) => vec![whole.pieces.start],
            None if blueprint.bonds.is_empty() => Vec::from_iter(joint.map(|joint| joint.body)),
            None => blueprint.bonds.iter().flat_map(|bond| bond.bodies).collect(),
        })
    }

    /// When some bodies first part, in the world in view.
    pub fn first_break(&self, bodies: &[usize]) -> Option<f64> {
        let playing = self.playing().filter(|it| !it.is_foreign && !bodies.is_empty())?;
        BreakOutcome::of(&playing.stage.shot.scene, bodies, playing.motion.breaks(), f64::INFINITY)
            .first_break
    }

    /// When the whole that a body stands for first loses a piece. Its own bounces and rest say nothing of that whole
    /// from then on. A piece that is selected stands only for itself.
    pub fn stands_until(&self, body: usize) -> Option<f64> {
        let is_own = self.selected_body() == Some(body)
            || self.selected_goal().is_some_and(|goal| goal.has_choice() || goal.bodies == [body]);
        let pieces = &self.stage.whole(body).filter(|_| !is_own)?.pieces;
        let is_loss = |it: &&Break| matches!(it.cause, BreakCause::Blow { .. }) && pieces.contains(&it.body);
        Some(self.breaks().iter().find(is_loss)?.time)
    }

    /// Asks that what is [`Self::breakable`] break, or stay whole.
    pub(super) fn want_broken(&mut self, is_broken: bool) {
        let body = self.names_value(&self.breakable());
        self.append("want", table([("body", body), ("broken", is_broken.into())]));
    }

    /// The goal that says when these bodies break, or the want that would.
    pub fn break_goal(&self, bodies: &[usize]) -> (GoalKind, usize) {
        let is_it = |goal: &&Goal| {
            goal.kind != GoalKind::Avoid && goal.events.breakage.during.is_some() && goal.bodies == bodies
        };
        let found = self.shot().goals.iter().find(is_it).map(|goal| (goal.kind, goal.index));
        found.unwrap_or((GoalKind::Want, self.document.count("want")))
    }

    /// Has that goal ask for the first break on a frame, and sends the world after it.
    pub fn time_break(&mut self, (kind, index): (GoalKind, usize), bodies: &[usize], time: f64) {
        let path = format!("{}.{index}", kind.word());
        let new = || Edit::Append(kind.word().into(), table([("body", self.names_value(bodies))]));
        let mut edits = Vec::from_iter(self.document.get(&path).is_none().then(new));
        edits.extend([Edit::set(&path, "breaks", self.time_value(time)), Edit::remove(&path, "enabled")]);
        self.document.edit("time a break", edits);
        self.pursue(kind, index);
    }
}
