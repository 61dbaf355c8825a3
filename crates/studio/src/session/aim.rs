//! Adding goals to the shot.

use manyworlds_director::DragTarget;
use manyworlds_shot::{GoalKind, VisualShape};
use nalgebra::{Point3, Vector3};
use toml_edit::Value;

use super::author::{round, to_step};
use super::{Item, KeyPlace, Moment, Session};
use crate::command::Addition;
use crate::document::edit::{Edit, number, numbers, table};
use crate::view::Bounds;

impl Session {
    /// The body that a new goal about hitting names: the selected one, or else any with a size.
    pub fn other_than(&self, subject: usize) -> Option<usize> {
        let all = 0..self.stage.props.len();
        let sized = all.clone().filter(|&body| self.stage.props[body].bounds.is_some());
        self.selected_body().into_iter().chain(sized).chain(all).find(|&body| {
            body != subject && !self.stage.whole(subject).is_some_and(|it| it.pieces.contains(&body))
        })
    }

    /// A region around the selected fixed body, or else around where a body is at a time.
    pub fn region_near(&self, body: usize, time: f64) -> Bounds {
        let fixed = self.selected_body().filter(|&body| !self.stage.props[body].moves);
        fixed.and_then(|fixed| self.region_around(fixed)).unwrap_or_else(|| {
            let own = self.stage.uncut_prop(body).bounds.map_or(0.1, |own| 1.5 * own.radius());
            let half = round(own.max(0.04 * self.view.distance));
            let centre = self.position(body, time).map(|it| to_step(it, half / 10.0));
            Bounds::around(centre, Vector3::repeat(half))
        })
    }

    fn region_around(&self, fixed: usize) -> Option<Bounds> {
        let (prop, visuals) = (&self.stage.props[fixed], &self.shot().bodies[fixed].visuals);
        let bounds = Bounds::of(prop.corners(&prop.start))?;
        // The corners of the box around a bowl are outside the bowl.
        let is_square = visuals.iter().all(|it| matches!(it.geometry, VisualShape::Box { .. }));
        let share = if is_square { Vector3::repeat(1.0) } else { Vector3::new(0.7, 1.0, 0.7) };
        Some(Bounds::around(bounds.centre(), bounds.half_size().component_mul(&share)))
    }

    pub(super) fn add_goal(&mut self, addition: Addition, body: usize) {
        use Addition as A;
        let name_of = |body: usize| Value::from(&self.shot().bodies[body].uncut().name);
        let is_for_the_end = addition == A::WantBox || (addition == A::Key && self.playback.time == 0.0);
        let time = if is_for_the_end { self.shot().duration } else { self.playback.time };
        let bounds = self.region_near(body, time);
        let mut goal = table([("body", self.name_in_goals(body))]);
        match addition {
            A::Key => {
                let position = self.position(body, time).coords.map(Some).into();
                return self.add_key(body, self.playback.time, position);
            }
            A::Note(note) => return self.add_note(note, body),
            A::WantVisible => return self.keep_visible(body),
            A::WantBounces => goal.extend([("bounces", self.bounces(body).len() as i64)]),
            A::KeyBounce => return self.key_bounce(body),
            A::KeySettles => return self.key_settling(body),
            A::WantBox => goal.extend([("at", "end".into()), ("inside", box_value(&bounds))]),
            A::AvoidBox => goal.extend([("inside", box_value(&bounds))]),
            A::WantFace => {
                goal.extend([("at", Value::from("end")), ("up", "+y".into()), ("resting", true.into())])
            }
            A::WantHit | A::AvoidHit => {
                goal.extend([("hits", name_of(self.other_than(body).unwrap_or(body)))])
            }
            _ => goal.extend([("inside", sphere_value(&bounds.centre(), bounds.half_size().max()))]),
        }
        let avoids = matches!(addition, A::AvoidBox | A::AvoidSphere | A::AvoidHit);
        self.append(if avoids { "avoid" } else { "want" }, goal);
    }

    /// Keys a body's position, and steers it there. On the first frame, the key is for where it comes to rest.
    pub fn add_key(&mut self, body: usize, time: f64, mut position: [Option<f64>; 3]) {
        let place = self.goal_place(body, time);
        if place.moment == Moment::Rest {
            position[1] = None;
        }
        let target = self.write_key(place, position);
        if self.begin_steering(place) {
            self.steer(target);
        }
    }

    /// Pins the bounce that is nearest to the playhead where it is.
    fn key_bounce(&mut self, body: usize) {
        let apart = |time: f64| (time - self.playback.time).abs();
        let times = self.bounces(body).iter().map(|bounce| bounce.time).zip(1..);
        let Some((time, number)) = times.min_by(|a, b| apart(a.0).total_cmp(&apart(b.0))) else { return };
        let at = self.position(body, time);
        self.write_key(self.place_at(body, time, Moment::Bounce(number)), [Some(at.x), None, Some(at.z)]);
    }

    /// Gives a key this position, selects it, and returns all that it asks of the pose.
    fn write_key(&mut self, place: KeyPlace, position: [Option<f64>; 3]) -> DragTarget {
        let target = DragTarget { position, ..self.key_target(place.index) };
        self.document.commit("add a key", self.key_edits(place, &target));
        self.selected = Item::Table("key", place.index);
        target
    }

    /// Asks a body to come to rest on the playhead's frame, or from the first frame, when it does so now.
    fn key_settling(&mut self, body: usize) {
        let now = self.settles(body).unwrap_or(0.8 * self.shot().duration);
        self.document.seal();
        let time = if self.playback.time > 0.0 { self.playback.time } else { self.on_frame(now) };
        self.time_event(self.place_at(body, time, Moment::Rest), time);
    }

    /// Asks for a bounce, or for the coming to rest, on a frame. It selects the key, and sends the world after it.
    pub fn time_event(&mut self, place: KeyPlace, time: f64) {
        let (table, mut edits) =
            (format!("key.{}", place.index), self.key_edits(place, &DragTarget::default()));
        let (key, other) =
            if place.moment == Moment::Rest { ("settles", "time") } else { ("time", "settles") };
        edits.extend([other, "during"].map(|key| Edit::remove(&table, key)));
        edits.push(Edit::set(&table, key, self.time_value(time)));
        self.document.edit("time an event", edits);
        self.selected = Item::Table("key", place.index);
        self.pursue(GoalKind::Key, place.index);
    }

    /// A region that is a rectangle of the picture of the camera which is looked through, in shares of that.
    pub fn part_of_picture(&self, rect: [f64; 4]) -> Option<Value> {
        Some(table([("camera", Value::from(&self.looked_through()?.name)), ("rect", numbers(&rect))]).into())
    }

    /// Makes or changes the goal of a region that is being drawn.
    pub fn draw_region(&mut self, kind: GoalKind, index: usize, inside: Value) {
        let edit = if index < self.document.count(kind.word()) {
            Edit::set(&format!("{}.{index}", kind.word()), "inside", inside)
        } else {
            let mut bodies = self.watched_bodies();
            bodies.retain(|&body| self.stage.props[body].released.is_some());
            let body = self.names_value(&bodies);
            Edit::Append(kind.word().into(), table([("body", body), ("inside", inside)]))
        };
        self.document.edit("draw a region", [edit]);
    }
}

pub fn box_value(bounds: &Bounds) -> Value {
    table([("min", numbers(&bounds.min.coords)), ("max", numbers(&bounds.max.coords))]).into()
}

fn sphere_value(centre: &Point3<f64>, radius: f64) -> Value {
    table([("center", numbers(&centre.coords)), ("radius", number(radius))]).into()
}
