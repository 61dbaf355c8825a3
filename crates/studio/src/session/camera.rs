//! Looking through a camera, and goals that are asked in its picture.

use std::sync::Arc;

use manyworlds_shot::{Camera, Goal, GoalKind, When};
use nalgebra::Vector3;
use toml_edit::Value;

use super::{Item, Moment, Session};
use crate::command::Switch;
use crate::document::edit::{Edit, numbers, table};

/// A side within this many degrees of one of a body's axes goes by that axis.
const NEAR_AXIS: f64 = 30.0;

impl Session {
    pub fn selected_camera(&self) -> Option<&Arc<Camera>> {
        let Item::Table("camera", index) = self.selected else { return None };
        let name = self.document.value(&format!("camera.{index}"), "name")?.as_str()?;
        self.shot().cameras.iter().find(|camera| camera.name == name)
    }

    /// The one that was last selected or picked, or else the shot's first.
    pub fn camera(&self) -> Option<&Arc<Camera>> {
        let cameras = &self.scene().shot.cameras;
        cameras.iter().find(|camera| camera.name == self.camera_name).or(cameras.first())
    }

    pub fn looked_through(&self) -> Option<&Arc<Camera>> {
        self.camera().filter(|_| self.is_on(Switch::Camera))
    }

    pub fn look_through(&mut self) {
        if !self.is_on(Switch::Camera) {
            self.toggle(Switch::Camera);
        }
    }

    /// Another camera that is selected would take its place again.
    pub fn use_camera(&mut self, name: String) {
        self.camera_name = name;
        if self.selected_camera().is_some() {
            self.selected = Item::Shot;
        }
    }

    /// Asks that a body be at a place in the picture, and sends it there.
    pub fn place_on_screen(&mut self, body: usize, at: [f64; 2]) {
        let Some(camera) = self.camera() else { return };
        let spot = table([("camera", camera.name.as_str().into()), ("at", numbers(&at))]);
        self.ask(GoalKind::Key, body, "screen", spot.into());
    }

    /// `side` is a direction in the body's own frame.
    pub fn face_the_camera(&mut self, body: usize, side: &Vector3<f64>) {
        let Some(camera) = self.camera() else { return };
        let nearest = side.iamax();
        let sign = if side[nearest] > 0.0 { '+' } else { '-' };
        let axis = match side[nearest].abs() >= NEAR_AXIS.to_radians().cos() {
            true => format!("{sign}{}", ["x", "y", "z"][nearest]).into(),
            false => numbers(&side.map(|it| (it * 1e3).round() / 1e3)),
        };
        let facing = table([("axis", axis), ("toward", camera.name.as_str().into())]);
        self.ask(GoalKind::Want, body, "facing", facing.into());
    }

    pub(super) fn keep_visible(&mut self, body: usize) {
        let Some(camera) = self.camera() else { return };
        self.ask(GoalKind::Want, body, "visible", camera.name.as_str().into());
    }

    /// The selected goal, if it is about this body at the playhead. On the first frame, any goal is.
    pub fn active_goal(&self, body: usize) -> Option<&Goal> {
        let (goal, time) = (self.selected_goal()?, self.playback.time);
        let is_now = match (Moment::of(goal), goal.when) {
            (Moment::Rest, _) => {
                time >= self.last_time() || self.key_place(body, time).moment == Moment::Rest
            }
            (Moment::Bounce(_), _) => self.on_frame(self.place_of(goal).time) == time,
            (Moment::Frame, When::At(at)) => self.on_frame(at) == time,
            (Moment::Frame, when) => {
                let [from, to] = when.window(self.shot().duration);
                (from..=to).contains(&time)
            }
        };
        (!matches!(goal.kind, GoalKind::Avoid | GoalKind::Formation)
            && goal.bodies.contains(&body)
            && (is_now || time == 0.0))
            .then_some(goal)
    }

    /// Adds a condition to the active goal, so that one body of a group must meet all of them, or else makes a
    /// goal of it: for the playhead's frame, or on the first frame, for the body at rest.
    fn ask(&mut self, kind: GoalKind, body: usize, key: &str, value: Value) {
        let time = self.playback.time;
        let place = self.goal_place(body, time);
        let (kind, index) = match self.active_goal(body) {
            Some(goal) => (goal.kind, goal.index),
            None if kind == GoalKind::Key => (kind, place.index),
            None => (kind, self.document.count(kind.word())),
        };
        let (path, mut edits) = (format!("{}.{index}", kind.word()), Vec::new());
        if self.document.get(&path).is_none() {
            let is_at_rest = place.moment == Moment::Rest;
            let when = if is_at_rest { "end".into() } else { self.time_value(time) };
            let moment = if kind == GoalKind::Key { "time" } else { "at" };
            let mut goal = table([("body", self.name_in_goals(body)), (moment, when)]);
            goal.extend((is_at_rest && kind == GoalKind::Want).then_some(("resting", true)));
            edits.push(Edit::Append(kind.word().into(), goal));
        }
        let rivals: &[&str] = match key {
            "screen" => &["position", "tolerance"],
            "visible" => &["hidden"],
            _ => &[],
        };
        edits.extend(rivals.iter().map(|rival| Edit::remove(&path, rival)));
        edits.push(Edit::set(&path, key, value));
        self.document.commit("ask through the camera", edits);
        self.selected = Item::Table(kind.word(), index);
        if kind == GoalKind::Key {
            self.pursue(GoalKind::Key, index);
        }
    }
}
