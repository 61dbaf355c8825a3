//! Laying a body's copies out in a pattern, and changing the pattern.

use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use manyworlds_shot::{Arrangement, ArrangementKind as Kind};
use nalgebra::{Isometry3, Point3, UnitQuaternion, Vector3};
use toml_edit::{Array, InlineTable, Value};

use super::author::{fresh_name, round, to_step};
use super::{Item, Session};
use crate::command::Tool;
use crate::document::edit::{self, Edit, number, numbers, table};
use crate::view::{Bounds, Ray};

/// What would place the copies otherwise, or set them moving.
const REPLACED: [&str; 7] = ["count", "scatter", "copies", "born", "velocity", "spin", "rest"];
/// The kinds of table that act on one body, and so on the first of its copies.
const OF_ONE_BODY: [(&str, &str); 4] =
    [("joint", "bodies"), ("spring", "bodies"), ("push", "body"), ("torque", "body")];

/// One copy, as it stands in a pattern.
struct Stood {
    /// The middle of the pattern's base, and its heading.
    frame: Isometry3<f64>,
    turn: UnitQuaternion<f64>,
    /// Along the frame's axes.
    size: Vector3<f64>,
}

impl Session {
    /// The pattern that is selected, or that the selected body is a copy in.
    pub fn selected_arrangement(&self) -> Option<&Arc<Arrangement>> {
        self.shot().arrangement_of(*self.selected_family()?.bodies.first()?)
    }

    /// The body that a pattern would be made of. Without one, it is made of something new.
    pub fn arrangeable(&self) -> Option<usize> {
        let body = *self.bodies_of(&self.selected).first()?;
        let prop = self.stage.uncut_prop(body);
        let is_limb = self.stage.family(body).is_some_and(|family| family.ragdoll.is_some());
        (prop.bounds.is_some() && (prop.is_loose || !prop.moves) && !is_limb).then_some(body)
    }

    /// What a body's table is called.
    pub fn table_name(&self, body: usize) -> &str {
        self.stage.family(body).map_or(&self.shot().bodies[body].name, |family| &family.name)
    }

    pub fn arrange(&mut self, kind: Kind) {
        self.document.seal();
        // One piece of scenery is what is to be covered, and not what covers.
        let is_ground = |&body: &usize| {
            kind == Kind::Surface && !self.stage.props[body].moves && self.stage.family(body).is_none()
        };
        match self.arrangeable() {
            Some(body) if !is_ground(&body) => self.arrange_body(body, kind),
            ground => self.arrange_new(kind, ground),
        }
        self.tool = if kind == Kind::Curve { Tool::Curve } else { Tool::Move };
        self.seek(0.0);
    }

    fn arrange_body(&mut self, body: usize, kind: Kind) {
        let name = self.table_name(body).to_owned();
        let mut stood = self.shot().arrangement_of(body).map_or_else(
            || self.stood_up(body),
            |it| Stood { frame: it.frame, turn: it.turn, size: it.bounds.size() },
        );
        stood.face(kind);
        let mut others = self.selected_bodies();
        others.retain(|&other| self.table_name(other) != name);
        if others.is_empty() {
            others.extend(self.beneath(body).map(|it| it.0));
        }
        let pattern = self.pattern(kind, &stood, &others);
        let path = self.table_of(&self.selected).unwrap_or_default();
        // Limits in numbers would shake the copies off each other, which a preset does not.
        let shakes =
            !path.is_empty() && self.document.get(&edit::join(&path, "vary")).is_some_and(|it| !it.is_str());
        let references = self.respelled(&name, &format!("{name}.1"));
        self.edit_body("arrange", &name, |path| {
            let mut edits = Vec::from_iter(REPLACED.map(|key| Edit::remove(path, key)));
            edits.extend(shakes.then(|| Edit::set(path, "vary", "natural")));
            edits.extend(pose_edits(path, &stood.frame));
            edits.push(Edit::set(path, "arrange", pattern));
            edits.into_iter().chain(references).collect()
        });
        self.selected = Item::Body(name);
    }

    /// Of bricks, dominoes or the like, behind all that is there, or else on `ground`.
    fn arrange_new(&mut self, kind: Kind, ground: Option<usize>) {
        let (name, size, color, friction) = match kind {
            Kind::Row | Kind::Curve => ("domino", [0.016, 0.1, 0.05], "#e8e2d4", 0.3),
            Kind::Wall | Kind::Ring | Kind::Pyramid => ("brick", [0.24, 0.08, 0.12], "#b5533c", 0.7),
            Kind::Tower => ("block", [0.3, 0.06, 0.098], "#d2a565", 0.5),
            Kind::Grid | Kind::Surface => ("crate", [0.2, 0.15, 0.16], "#b98a52", 0.5),
        };
        let bounds = ground.and_then(|body| self.stage.props[body].bounds);
        let size = Vector3::from(size) * bounds.map_or(1.0, |it| round(it.radius() / 2.0));
        let mut place = Vector3::zeros();
        if self.stage.props.iter().any(|prop| prop.bounds.is_some()) {
            let behind = self.stage.bounds.min.z - 5.0 * size.max();
            place = Vector3::new(self.stage.bounds.centre().x, 0.0, behind).map(|it| to_step(it, 0.1));
        }
        let floor = (0..self.stage.props.len()).find(|&body| self.stage.props[body].bounds.is_none());
        let stood = Stood { frame: place.into(), turn: UnitQuaternion::identity(), size };
        let mut body = table([
            ("name", fresh_name(name, |name| self.shot().is_taken(name)).into()),
            ("box", numbers(&size)),
            ("position", numbers(&place)),
            ("arrange", self.pattern(kind, &stood, ground.or(floor).as_slice()).into()),
            ("friction", number(friction)),
            ("bounce", number(0.1)),
            ("color", color.into()),
            ("mottle", number(0.15)),
        ]);
        if !self.document.get("vary").is_some_and(|vary| vary.is_str() || vary.get("preset").is_some()) {
            body.insert("vary", "natural".into());
        }
        self.append("body", body);
    }

    /// With nothing to cover, a surface is a grid.
    fn pattern(&self, kind: Kind, Stood { size, turn, .. }: &Stood, on: &[usize]) -> InlineTable {
        let kind = if kind == Kind::Surface && on.is_empty() { Kind::Grid } else { kind };
        let mut pattern = table([("kind", kind.word().into())]);
        let counts: &[(&str, i64)] = match kind {
            Kind::Row => &[("count", 12)],
            Kind::Grid => &[("across", 4), ("high", 3), ("deep", 4)],
            Kind::Wall => &[("across", 10), ("high", 8)],
            Kind::Ring => &[("across", 12), ("high", 10)],
            Kind::Pyramid => &[("high", 6)],
            // As many as make a layer square.
            Kind::Tower => &[("across", (size.xz().max() / size.xz().min()).min(9.0) as i64), ("high", 10)],
            Kind::Curve => &[],
            Kind::Surface => &[("count", 15)],
        };
        pattern.extend(counts.iter().copied());
        if kind == Kind::Curve {
            let step = round(8.0 * (size.x + size.y / 2.0));
            let bend = [[-1.5, 0.0], [-0.5, -0.4], [0.5, 0.4], [1.5, 0.0]];
            let points = bend.map(|[x, z]| numbers(&[x * step, 0.0, z * step]));
            pattern.insert("points", Value::from_iter(points));
        }
        if kind == Kind::Surface {
            pattern.insert("on", Value::from_iter(self.names_of(on)));
            if on.iter().any(|&body| self.stage.props[body].bounds.is_none()) {
                pattern.insert("area", numbers(&[round(10.0 * size.xz().max()); 2]));
            }
        }
        if turn.angle() > 1e-6 {
            pattern.insert("turn", numbers(&edit::degrees(turn)));
        }
        pattern
    }

    /// A body on the side that it is nearest to lying on. A loose one is set down on what is beneath it.
    fn stood_up(&self, body: usize) -> Stood {
        let prop = self.stage.uncut_prop(body);
        let up = prop.start.rotation.inverse() * Vector3::y();
        let side = Vector3::ith(up.iamax(), up[up.iamax()].signum());
        let turn = UnitQuaternion::rotation_between(&side, &Vector3::y())
            .unwrap_or_else(|| UnitQuaternion::new(Vector3::x() * 2.0 * FRAC_PI_2));
        let ahead = prop.start.rotation * turn.inverse() * Vector3::x();
        let heading = Vector3::y() * (-ahead.z).atan2(ahead.x);
        let bounds = |pose: &Isometry3<f64>| Bounds::of(prop.corners(pose)).unwrap_or(self.stage.bounds);
        let (now, turned) = (bounds(&prop.start), bounds(&Isometry3::from_parts(Default::default(), turn)));
        let base = self.beneath(body).filter(|_| prop.moves).map_or(now.min.y, |it| it.1);
        let frame = Isometry3::new(Vector3::new(now.centre().x, base, now.centre().z), heading);
        Stood { frame, turn, size: 2.0 * turned.half_size() }
    }

    /// The nearest body of another table that is straight below a body's start, and the height of its surface there.
    pub fn beneath(&self, body: usize) -> Option<(usize, f64)> {
        let (props, name) = (&self.stage.props, self.table_name(body));
        let own = self.stage.uncut_prop(body);
        let origin = Bounds::of(own.corners(&own.start))?.centre();
        let ray = Ray { origin, direction: -Vector3::y() };
        let others = (0..props.len()).filter(|&other| self.table_name(other) != name);
        let hits = others.filter_map(|other| Some((other, props[other].hit(&props[other].start, &ray)?)));
        hits.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(other, way)| (other, origin.y - way))
    }

    /// What makes joints and forces on one body act on another.
    fn respelled(&self, old: &str, new: &str) -> Vec<Edit> {
        let mut edits = Vec::new();
        for (kind, key) in OF_ONE_BODY {
            for table in (0..self.document.count(kind)).map(|index| format!("{kind}.{index}")) {
                let places = [key.into(), format!("{key}.0"), format!("{key}.1")];
                let is_old =
                    |place: &&String| self.document.value(&table, place).and_then(Value::as_str) == Some(old);
                edits.extend(places.iter().filter(is_old).map(|place| Edit::set(&table, place, new)));
            }
        }
        edits
    }

    /// An edit of a body's `arrange.on`, and what must go with it: copies with nothing left to cover become a row.
    pub(super) fn with_less_ground(&self, table: &str, edit: Edit) -> Vec<Edit> {
        let kind = self.document.value(table, "arrange.kind").and_then(Value::as_str).unwrap_or_default();
        if !matches!(edit, Edit::Remove(_)) || !kind.trim().eq_ignore_ascii_case(Kind::Surface.word()) {
            return vec![edit];
        }
        let idle = ["arrange.area", "arrange.slope", "arrange.seed"].map(|key| Edit::remove(table, key));
        idle.into_iter().chain([edit, Edit::set(table, "arrange.kind", Kind::Row.word())]).collect()
    }

    /// Goes back to one body, which stands in the middle of where the pattern was.
    pub fn unarrange(&mut self) {
        let Some((arrangement, family)) = self.selected_arrangement().zip(self.selected_family()) else {
            return;
        };
        let (path, name) = (format!("body.{}", arrangement.table), family.name.clone());
        let mut edits = pose_edits(&path, &arrangement.pose_at(&Isometry3::identity()));
        edits.extend(["arrange", "born", "mottle"].map(|key| Edit::remove(&path, key)));
        edits.extend(
            self.stage
                .one_of_each_whole(&family.bodies)
                .into_iter()
                .flat_map(|body| self.respelled(&self.shot().bodies[body].uncut().name, &name)),
        );
        self.document.commit("keep one copy", edits);
        self.selected = Item::Body(name);
    }

    /// Lists each copy with a place of its own, so that each can be moved alone.
    pub fn list_copies(&mut self) {
        let Some((arrangement, family)) = self.selected_arrangement().zip(self.selected_family()) else {
            return;
        };
        let (path, mut copies) = (format!("body.{}", arrangement.table), Array::new());
        for body in self.stage.one_of_each_whole(&family.bodies) {
            let physical = self.stage.uncut_body(body);
            let mut copy = table([("position", numbers(&physical.pose.translation.vector))]);
            let angles = edit::degrees(&physical.pose.rotation);
            copy.extend((angles != Vector3::zeros()).then(|| ("rotation", numbers(&angles))));
            copy.extend(self.shot().own_box(body).map(|size| ("box", numbers(&size))));
            copy.extend((physical.born > 0.0).then(|| ("born", self.time_value(physical.born))));
            copies.push_formatted(Value::from(copy).decorated("\n  ", ""));
        }
        copies.set_trailing("\n");
        copies.set_trailing_comma(true);
        let replaced = ["arrange", "position", "rotation", "born"].map(|key| Edit::remove(&path, key));
        self.document.commit(
            "place copies one by one",
            replaced.into_iter().chain([Edit::set(&path, "copies", copies)]),
        );
    }

    /// Adds a push that tips the first copy of a row or a curve toward the second.
    pub fn topple(&mut self) {
        let Some((arrangement, family)) = self.selected_arrangement().zip(self.selected_family()) else {
            return;
        };
        let (first, size) = (self.stage.uncut_body(family.bodies[0]), arrangement.bounds.size());
        let ahead = first.pose * arrangement.turn.inverse() * Vector3::x();
        let top = arrangement.bounds.center() + Vector3::y() * 0.45 * size.y;
        // A push at the top tips a body once it is over its weight times half its slenderness. This is 2.5 times that,
        // for as long as the body would take to fall its own height.
        let force = 1.25 * first.mass.mass * 9.81 * size.x / size.y;
        let start = self.frames_after(0.0, 3);
        let end = self.on_frame(start + (2.0 * size.y / 9.81).sqrt()).max(self.frames_after(start, 1));
        let push = table([
            ("name", fresh_name("tap", |name| self.document.named("push", name).is_some()).into()),
            ("body", first.name.as_str().into()),
            ("force", numbers(&(ahead * force))),
            ("point", numbers(&(arrangement.turn.inverse() * top))),
            ("during", self.window_value([start, end])),
            ("vary", numbers(&(ahead.abs() * 0.1 * force))),
        ]);
        // The front of a run of dominoes moves at about 0.7 √(g × height).
        let needed = arrangement.count as f64 * (size.x + arrangement.gap) / (0.7 * (9.81 * size.y).sqrt());
        if needed > self.shot().duration {
            let seconds = needed.ceil();
            self.news.push(format!(
                "They need about {seconds} s to fall\nRaise Duration in Shot settings to see them all"
            ));
        }
        self.document.commit("add a push", [Edit::Append("push".into(), push)]);
        self.playback.restart();
    }

    /// Puts the selected curve through these points of the world, and sets its copies down on `on`, if there are any.
    pub fn draw_curve(&mut self, points: &[Point3<f64>], on: &[usize]) {
        let (Some(arrangement), Some(bounds)) =
            (self.selected_arrangement(), Bounds::of(points.iter().copied()))
        else {
            return;
        };
        let path = format!("body.{}", arrangement.table);
        let origin = Point3::new(bounds.centre().x, bounds.min.y, bounds.centre().z);
        let mut edits = pose_edits(&path, &origin.coords.into());
        let rounded =
            |offset: Vector3<f64>| Vector3::new(to_step(offset.x, 1e-4), offset.y, to_step(offset.z, 1e-4));
        let points = Value::from_iter(points.iter().map(|point| numbers(&rounded(point - origin))));
        edits.push(Edit::set(&path, "arrange.points", points));
        // A count that suited the old curve would crowd the copies on the new one, or spread them out.
        edits.extend(["arrange.count", "arrange.closed", "arrange.on"].map(|key| Edit::remove(&path, key)));
        if !on.is_empty() {
            edits.push(Edit::set(&path, "arrange.on", Value::from_iter(self.names_of(on))));
        }
        self.document.commit("draw a curve", edits);
    }
}

impl Stood {
    /// What stands as a domino does is turned to fall along a line, and bricks lie along their course.
    fn face(&mut self, kind: Kind) {
        let is_crosswise = match kind {
            Kind::Row | Kind::Curve if self.size.y > self.size.xz().min() => self.size.x > self.size.z,
            Kind::Curve | Kind::Wall | Kind::Ring | Kind::Pyramid => self.size.x < self.size.z,
            _ => false,
        };
        if is_crosswise && (self.size.x - self.size.z).abs() > 1e-9 {
            self.turn = UnitQuaternion::new(Vector3::y() * FRAC_PI_2) * self.turn;
            self.size = self.size.zyx();
        }
    }
}

fn pose_edits(path: &str, pose: &Isometry3<f64>) -> Vec<Edit> {
    let angles = edit::degrees(&pose.rotation);
    let rotation = match angles == Vector3::zeros() {
        true => Edit::remove(path, "rotation"),
        false => Edit::set(path, "rotation", numbers(&angles)),
    };
    vec![Edit::set(path, "position", numbers(&pose.translation.vector)), rotation]
}
