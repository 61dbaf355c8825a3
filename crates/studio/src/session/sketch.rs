//! Sketched paths. Drawing one first aims the body's throw along it, and then solves the shot as it stands.

use std::sync::Arc;

use manyworlds_director::{SolveOptions, SolveProgress, solve};
use manyworlds_physics::{BodyState, Role, Scene};
use manyworlds_shot::{Goal, GoalKind, Shot};
use nalgebra::{Point3, Vector3};
use toml_edit::{Array, Value};

use super::director::{DirectorEvent, SKETCH_LABEL, SKETCH_SIMULATIONS, Sketching};
use super::{Item, SearchProgress, Session, SolveMode, round};
use crate::browser::background_threads;
use crate::document::edit::{Edit, number, numbers, table};
use crate::view::Bounds;

/// The tolerance of a new sketch, as a part of its size. No hand draws a parabola more exactly.
const TOLERANCE: f64 = 0.03;
/// A throw is sought within this many times the speed that falls across the path, and this spin, in radians a second.
const REACH: (f64, f64) = (3.0, 12.0);

impl Session {
    /// The goals whose paths can be redrawn: those that list plain points.
    pub fn sketches(&self) -> impl Iterator<Item = &Goal> {
        self.shot().goals.iter().filter(|goal| {
            let first = || self.document.get(&format!("follow.{}.path.0", goal.index));
            goal.kind == GoalKind::Follow && first().is_some_and(|point| point.is_array())
        })
    }

    /// Gives a body this path, in place of any that was sketched for it, and gives the index of its table.
    pub fn draw_path(&mut self, body: usize, points: &[Point3<f64>]) -> usize {
        let size = Bounds::of(points.iter().copied()).map_or(0.0, |bounds| 2.0 * bounds.radius());
        let known = self.sketches().find(|goal| goal.bodies == [body]).map(|goal| goal.index);
        let index = known.unwrap_or(self.document.count("follow"));
        let (name, path) = (Value::from(&self.shot().bodies[body].name), format!("follow.{index}"));
        let new = known.is_none().then(|| Edit::Append("follow".into(), table([("body", name)])));
        let tolerance = Edit::set(&path, "tolerance", number(round((TOLERANCE * size).max(1e-4))));
        self.document.edit(SKETCH_LABEL, new.into_iter().chain([tolerance, Edit::remove(&path, "enabled")]));
        self.move_path(index, points);
        index
    }

    pub fn move_path(&mut self, index: usize, points: &[Point3<f64>]) {
        let point = |point: &Point3<f64>| {
            numbers(&point.coords.map(|it| (it * 1e4).round() / 1e4)).decorated("\n  ", "")
        };
        let mut path = Array::new();
        points.iter().for_each(|it| path.push_formatted(point(it)));
        path.set_trailing_comma(true);
        path.set_trailing("\n");
        self.document.edit(SKETCH_LABEL, [Edit::set(&format!("follow.{index}"), "path", path)]);
        self.selected = Item::Table("follow", index);
    }

    /// Takes the next step for a sketch. Any other edit, or an undo, calls it off.
    pub(super) fn go_on_sketching(&mut self) {
        let is_built = self.is_built();
        let step = self.director.sketching.take_if(|_| is_built);
        match step.filter(|_| self.problem.is_none() && self.document.undo_label() == Some(SKETCH_LABEL)) {
            Some(Sketching::Aim(index)) if self.aim_throw(index).is_some() => {}
            Some(_) => self.solve(SolveMode::Sketched),
            None => {}
        }
    }

    /// Starts to fit the velocity and spin of a body to a path, whatever their limits, if its table can hold them.
    fn aim_throw(&mut self, index: usize) -> Option<()> {
        let goal = self.sketches().find(|goal| goal.index == index)?.clone();
        let (shot, body) = (self.shot().clone(), goal.bodies[0]);
        let name = shot.bodies[body].name.clone();
        let has_table = self.family_named(&name).is_none();
        let mut blueprint = shot.scene.blueprint().clone();
        let bounds = Bounds::of(goal.follow()?.marks.iter().map(|mark| mark.position.into()))?;
        let speed = (4.0 * bounds.radius() * blueprint.gravity.norm().max(1.0)).sqrt();
        let thrown =
            Some(&mut blueprint.bodies[body]).filter(|it| has_table && matches!(it.role, Role::Loose))?;
        thrown.vary.velocity = Vector3::repeat(thrown.velocity.norm() + REACH.0 * speed);
        thrown.vary.spin = Vector3::repeat(REACH.1);

        self.director.abandon();
        let simulation_limit = Some(SKETCH_SIMULATIONS);
        let options =
            SolveOptions { threads: background_threads(), simulation_limit, ..SolveOptions::default() };
        self.director.solving = Some(SearchProgress::new("Aiming along the sketch", &options));
        self.director.worker.start(move |job| {
            let free =
                Shot { scene: Arc::new(Scene::new(blueprint)), goals: vec![goal], ..Shot::clone(&shot) };
            // Its worlds are those of another shot, and cannot be shown.
            let mut report =
                |it: &SolveProgress| job.send(DirectorEvent::Solving(SolveProgress { best: None, ..*it }));
            let outcome = solve(&Arc::new(free), &options, &job.cancel, &mut report)?;
            if let Some(best) = outcome.solutions.first().filter(|it| it.motion.birth(body).is_finite()) {
                job.send(DirectorEvent::Aimed(name, best.motion.state(body, best.motion.birth(body) + 1e-9)));
            }
            Ok(())
        });
        Some(())
    }

    /// Writes the throw that was found into the step that drew its path.
    pub(super) fn take_throw(&mut self, name: &str, start: &BodyState) {
        self.director.solving = None;
        if self.document.reopen(SKETCH_LABEL) {
            let velocity = numbers(&start.velocity.map(|it| (it * 1e4).round() / 1e4));
            let spin = numbers(&start.spin.map(|it| (it.to_degrees() * 1e2).round() / 1e2));
            self.edit_body(SKETCH_LABEL, name, |table| {
                vec![Edit::set(table, "velocity", velocity), Edit::set(table, "spin", spin)]
            });
            self.director.sketching = Some(Sketching::Solve);
        }
    }
}
