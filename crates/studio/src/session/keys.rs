//! Keys: where each stands in the world in view, and the edits that move one.

use manyworlds_director::DragTarget;
use manyworlds_formats::Projection;
use manyworlds_shot::{Camera, Condition, Goal, Spot, When};
use nalgebra::{Isometry3, Point3, UnitQuaternion, Vector3};
use toml_edit::Value;

use super::Session;

use crate::document::edit::{self, Edit};
use crate::view::Ray;

/// A key, whether or not its table has been written yet.
#[derive(Clone, Copy, PartialEq)]
pub struct KeyPlace {
    pub index: usize,
    pub body: usize,
    /// When the world in view has the body there.
    pub time: f64,
    pub moment: Moment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    Frame,
    /// Counted from 1.
    Bounce(usize),
    Rest,
}

impl Moment {
    pub fn of(goal: &Goal) -> Self {
        match goal.events.bounce {
            Some(number) => Self::Bounce(number),
            None if goal.events.settles || goal.when == When::End => Self::Rest,
            None => Self::Frame,
        }
    }

    /// Whether the body is on a surface then, so that it finds its own height.
    pub fn is_grounded(self) -> bool {
        self != Self::Frame
    }
}

impl Session {
    /// Where a grab of a body at this time leaves its key. Once the body has come to rest, that is the end.
    pub fn key_place(&self, body: usize, time: f64) -> KeyPlace {
        let duration = self.shot().duration;
        let resting = |time| {
            self.motion().is_some_and(|it| Condition::Resting(true).margin(&it.state(body, time), time) > 0.0)
        };
        let shift = self.pose(body, time).translation.vector - self.pose(body, duration).translation.vector;
        match resting(time) && resting(duration) && shift.norm() < 1e-4 {
            true => self.place_at(body, duration, Moment::Rest),
            false => self.place_at(body, time.min(duration), Moment::Frame),
        }
    }

    /// Where a goal that is asked for at this time goes. On the first frame, it is for the body at rest.
    pub(super) fn goal_place(&self, body: usize, time: f64) -> KeyPlace {
        if time > 0.0 {
            self.key_place(body, time)
        } else {
            self.place_at(body, self.shot().duration, Moment::Rest)
        }
    }

    /// The body's key for a moment, or a new key if it has none.
    pub fn place_at(&self, body: usize, time: f64, moment: Moment) -> KeyPlace {
        let own = self
            .keys()
            .filter(|key| key.bodies == [body] && key.is_placed_alone())
            .map(|key| self.place_of(key));
        own.into_iter()
            .find(|it| it.moment == moment && (moment.is_grounded() || self.is_same_time(it.time, time)))
            .unwrap_or(KeyPlace { index: self.document.count("key"), body, time, moment })
    }

    pub fn place_of(&self, key: &Goal) -> KeyPlace {
        let (body, moment) = (self.body_of(key), Moment::of(key));
        let [from, to] = key.when.window(self.shot().duration);
        let time = match moment {
            Moment::Frame => (from + to) / 2.0,
            Moment::Bounce(number) => self.bounces(body).get(number - 1).map_or(to, |bounce| bounce.time),
            Moment::Rest => self.shot().duration,
        };
        KeyPlace { index: key.index, body, time, moment }
    }

    fn key(&self, index: usize) -> Option<&Goal> {
        self.keys().find(|key| key.index == index)
    }

    /// What a key asks of the pose, if its table exists.
    pub fn key_target(&self, index: usize) -> DragTarget {
        let pose = self.key(index).map(Goal::pose).unwrap_or_default();
        DragTarget { position: pose.position.unwrap_or_default(), rotation: pose.rotation }
    }

    /// Where a key's ghost stands. What the key leaves free is as the world in view has it.
    pub fn key_pose(&self, key: &Goal) -> Isometry3<f64> {
        let place = self.place_of(key);
        let (now, target) = (self.pose(place.body, place.time), self.key_target(key.index));
        let upright = key.pose().up.map(|axis| {
            let flip = UnitQuaternion::from_scaled_axis(Vector3::x() * std::f64::consts::PI);
            let turn = UnitQuaternion::rotation_between(&(now.rotation * axis), &Vector3::y());
            turn.unwrap_or(flip) * now.rotation
        });
        let free = now.translation.vector;
        let missed = spot_of(key).filter(|spot| spot.margin(&free, place.time) < 0.0);
        let free = missed.map_or(free, |spot| behind(spot, free, place));
        let position = Vector3::from_fn(|axis, _| target.position[axis].unwrap_or(free[axis]));
        Isometry3::from_parts(position.into(), target.rotation.or(upright).unwrap_or(now.rotation))
    }

    /// The edits that give a key this target, making its table if need be. One on screen stays on screen.
    pub fn key_edits(&self, place: KeyPlace, target: &DragTarget) -> Vec<Edit> {
        let table = format!("key.{}", place.index);
        let mut edits = Vec::new();
        if self.document.get(&table).is_none() {
            let moment = match place.moment {
                Moment::Frame => ("time", self.time_value(place.time)),
                Moment::Bounce(number) => ("bounce", Value::from(number as i64)),
                Moment::Rest => ("time", "end".into()),
            };
            let body = self.shot().bodies[place.body].name.as_str().into();
            edits.push(Edit::Append("key".into(), edit::table([("body", body), moment])));
        }
        let spot = self.key(place.index).and_then(spot_of);
        match spot.filter(|_| self.document.value(&table, "position").is_none()) {
            _ if target.position == [None; 3] => {}
            None => edits.push(Edit::set(&table, "position", edit::axes(target.position))),
            Some(spot) => {
                let now = self.pose(place.body, place.time).translation.vector;
                let point = Vector3::from_fn(|axis, _| target.position[axis].unwrap_or(now[axis]));
                if let Some(share) = share_of_picture(&spot.camera, &point.into(), place.time) {
                    let at = [0, 1].map(|axis| spot.at[axis].and(Some(share[axis])));
                    edits.push(Edit::set(&table, "screen.at", edit::axes(at)));
                }
            }
        }
        if let Some(rotation) = target.rotation {
            edits.push(Edit::set(&table, "rotation", edit::numbers(&edit::degrees(&rotation))));
            edits.push(Edit::remove(&table, "up"));
        }
        edits.push(Edit::remove(&table, "enabled"));
        edits
    }
}

pub fn spot_of(goal: &Goal) -> Option<&Spot> {
    goal.pose().spot
}

/// The point near a body that a camera sees at a spot: at the body's height if it is grounded, else at its depth.
fn behind(spot: &Spot, body: Vector3<f64>, place: KeyPlace) -> Vector3<f64> {
    let (camera, (offset, _)) = (spot.camera.pose(place.time), spot.offset(&body, place.time));
    let across = body - camera * Vector3::new(offset.x, offset.y, 0.0);
    let origin = camera * Point3::origin();
    let direction = match spot.camera.projection(place.time) {
        Projection::Perspective { .. } => (across - origin.coords).normalize(),
        Projection::Orthographic { .. } => camera * -Vector3::z(),
    };
    let ray =
        Ray { origin: (across - direction * (across - origin.coords).dot(&direction)).into(), direction };
    let level = ray.on_plane(&body.into(), &Vector3::y()).filter(|_| place.moment.is_grounded());
    level.map_or(across, |point| point.coords)
}

/// Where a point is in a camera's picture, from 0 at the left and top to 1. `None` behind the camera.
fn share_of_picture(camera: &Camera, point: &Point3<f64>, time: f64) -> Option<[f64; 2]> {
    let (local, height) = camera.view_of(point, time);
    let share = [0.5 + local.x / (camera.aspect * height), 0.5 - local.y / height];
    (height > 0.0).then(|| share.map(|it| (it.clamp(-10.0, 10.0) * 1e4).round() / 1e4))
}
