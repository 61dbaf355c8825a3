//! Adding bodies, forces and cameras to the shot.

use manyworlds_formats::{Lens, Projection};
use manyworlds_shot::Camera;
use nalgebra::{Point3, Vector3};
use toml_edit::{InlineTable, Value};

use super::resting::overlap;
use super::{Item, Mark, Session};
use crate::command::{Addition, Tool};
use crate::document::edit::{self, Edit, number, numbers, table};
use crate::view::{Bounds, Ray, Viewpoint};

/// The least and the most of the view's height that a new body takes up.
const SHARE_OF_VIEW: [f64; 2] = [0.02, 0.2];

/// To one significant figure.
pub fn round(value: f64) -> f64 {
    to_step(value, 10_f64.powf(value.max(1e-6).log10().floor()))
}

pub(super) fn to_step(value: f64, step: f64) -> f64 {
    (value / step).round() * step
}

pub fn fresh_name(base: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let stem = base.trim_end_matches(|it: char| it.is_ascii_digit());
    let names = std::iter::once(base.to_owned()).chain((2..).map(|number| format!("{stem}{number}")));
    names.into_iter().find(|name| !is_taken(name)).unwrap_or_default()
}

impl Session {
    /// Edits a body's table, which an imported body gets only now. `edits` is given the table's path.
    pub fn edit_body(&mut self, label: &str, name: &str, edits: impl FnOnce(&str) -> Vec<Edit>) {
        if self.layer_of(&Item::Body(name.into())).is_some() {
            return;
        }
        let found = self.table_of(&Item::Body(name.into()));
        let new = found.is_none().then(|| Edit::Append("body".into(), table([("name", name.into())])));
        let path = found.unwrap_or_else(|| format!("body.{}", self.document.count("body")));
        self.document.edit(label, new.into_iter().chain(edits(&path)));
    }

    pub fn append(&mut self, kind: &'static str, table: InlineTable) {
        let name = table.get("name").and_then(Value::as_str).filter(|_| ["body", "ragdoll"].contains(&kind));
        self.selected =
            name.map_or(Item::Table(kind, self.document.count(kind)), |name| Item::Body(name.into()));
        self.document.commit(&format!("add a {kind}"), [Edit::Append(kind.into(), table)]);
    }

    pub fn add(&mut self, addition: Addition) {
        use Addition as A;
        if self.tool != Tool::Scale {
            self.tool = Tool::Move;
        }
        match addition {
            A::Die | A::Box | A::Sphere | A::Capsule | A::Cylinder | A::Plane => self.add_body(addition),
            A::Formation => self.add_formation(),
            A::Camera => {
                let name = fresh_name("camera", |name| self.shot().cameras.iter().any(|it| it.name == name));
                let mut camera = table([("name", name.into())]);
                camera.extend(camera_table(&self.view, Camera::USUAL_ASPECT));
                if camera.remove("fov").is_some() {
                    let sensor = Lens::usual_sensor_width(Camera::USUAL_ASPECT) / Camera::USUAL_ASPECT;
                    let length =
                        Projection::Perspective { fov: self.view.field_of_view }.focal_length(sensor);
                    camera.insert("focal_length", number(length.round().max(1.0)));
                }
                self.append("camera", camera);
            }
            A::Pair => {
                if let Some(bodies) = self.subject().and_then(|body| Some([body, self.other_than(body)?])) {
                    let names = Value::from_iter(bodies.map(|body| self.name_in_goals(body)));
                    self.append("pair", table([("bodies", names), ("friction", number(0.5))]));
                }
            }
            A::Joint => self.join("ball"),
            A::Hinge => self.join("hinge"),
            A::Slider => self.join("slider"),
            A::Weld => self.join("fixed"),
            A::Rope => self.join("rope"),
            A::Push | A::Torque | A::Spring | A::Field => {
                self.subject().into_iter().for_each(|body| self.add_force(addition, body))
            }
            _ => self.subject().into_iter().for_each(|body| self.add_goal(addition, body)),
        }
    }

    /// The place at the middle of the view: on whatever is there, or else at the focus.
    fn workplace(&self) -> Point3<f64> {
        let (view, props) = (&self.view, &self.stage.props);
        let ray = Ray { origin: view.eye(), direction: view.forward() };
        let shown = (0..props.len()).filter(|&body| !self.is_marked(Mark::Hidden, body));
        let hit = shown.filter_map(|body| props[body].hit(&props[body].start, &ray)).reduce(f64::min);
        let mut place = ray.at(hit.filter(|&way| way < 2.0 * view.distance).unwrap_or(view.distance));
        if props.iter().any(|prop| prop.bounds.is_none()) {
            place.y = place.y.max(0.0);
        }
        place
    }

    /// Places a new loose body a little above where the artist is looking, with the shot's preset or else one of its
    /// own. A preset follows the body wherever it is put, so one that is set down lies still, which limits in numbers
    /// would not let it.
    pub(super) fn let_fall(&self, own: &Bounds) -> InlineTable {
        let (half, size) = (own.half_size(), 2.0 * own.half_size().max());
        let (step, fall) = (round(size) / 10.0, (3.0 * size).min(0.2 * self.view_height()));
        let ground = self.workplace().map(|it| to_step(it, 10.0 * step));
        let is_in_view = |centre: &Point3<f64>| {
            let own = self.view.pose.inverse_transform_point(centre);
            let depth = if self.view.orthographic { self.view.distance } else { -own.z };
            own.y + half.max() < depth * (self.view.field_of_view / 2.0).tan()
        };
        // It falls less far, if that keeps all of it under the top of the view.
        let starts = [1.0, 0.5, 0.2].map(|share| ground + Vector3::y() * (share * fall + half.y));
        let mut centre = starts.into_iter().find(is_in_view).unwrap_or(starts[0]);
        let mut others = self.obstacles(size);
        others.sort_by(|a, b| a.min.y.total_cmp(&b.min.y));
        for other in others {
            if overlap(&Bounds::around(centre, half.add_scalar(step)), &other) {
                centre.y = other.max.y + half.y + 3.0 * step;
            }
        }
        let mut keys = table([("position", numbers(&(centre - own.centre()).map(|it| to_step(it, step))))]);
        if !self.document.get("vary").is_some_and(|vary| vary.is_str() || vary.get("preset").is_some()) {
            keys.insert("vary", "natural".into());
        }
        keys
    }

    /// In metres, at its focus.
    fn view_height(&self) -> f64 {
        2.0 * self.view.distance * (self.view.field_of_view / 2.0).tan()
    }

    /// That of the selected body, or of the last that moves, as far as it can be seen well.
    fn fitting_size(&self) -> f64 {
        let props = &self.stage.props;
        let models = self.active_body().into_iter().chain((0..props.len()).rev());
        let model =
            models.map(|body| self.stage.uncut_prop(body)).filter(|it| it.moves).find_map(|it| it.bounds);
        let size = model.map_or(0.1, |bounds| 2.0 * bounds.half_size().mean());
        let [least, most] = SHARE_OF_VIEW.map(|share| share * self.view_height());
        round(size.clamp(least, most))
    }

    fn add_body(&mut self, addition: Addition) {
        let size = self.fitting_size();
        let round_shape = |radius: f64, height: f64| {
            Value::from(table([("radius", number(radius)), ("height", number(height))]))
        };
        let (name, key, shape) = match addition {
            Addition::Die => ("die", "box", numbers(&[size; 3])),
            Addition::Sphere => ("ball", "sphere", number(size / 2.0)),
            Addition::Capsule => ("capsule", "capsule", round_shape(size / 4.0, size)),
            Addition::Cylinder => ("cylinder", "cylinder", round_shape(size / 2.0, size)),
            Addition::Plane => ("plane", "plane", true.into()),
            _ => ("box", "box", numbers(&[1.5 * size, 0.75 * size, size])),
        };
        let name = fresh_name(name, |name| self.shot().is_taken(name));
        let mut body = table([("name", name.into()), (key, shape)]);
        if addition == Addition::Die {
            body.insert("color", "#f4f1ea".into());
            body.insert("rotation", [20, 30, 40].into_iter().collect());
        }
        if addition != Addition::Plane {
            // Half of a box's length, or of a capsule's.
            let reach = if matches!(addition, Addition::Sphere | Addition::Cylinder) { 0.5 } else { 0.75 };
            body.extend(self.let_fall(&Bounds::around(Point3::origin(), Vector3::repeat(reach * size))));
        }
        self.append("body", body);
        self.seek(0.0);
    }

    fn add_force(&mut self, addition: Addition, body: usize) {
        let (prop, name) = (self.stage.uncut_prop(body), self.shot().bodies[body].uncut().name.as_str());
        let (radius, at) = (prop.bounds.map_or(0.1, |it| it.radius()), prop.start.translation.vector);
        let above = at + Vector3::y() * round(3.0 * radius);
        let weight = self.stage.uncut_body(body).mass.mass * 9.81;
        let start = self.on_frame(self.playback.time.min(0.9 * self.shot().duration));
        let during = ("during", self.window_value([start, self.frames_after(start, 6)]));
        let bodies = ("bodies", Value::from_iter([name]));
        let (own, strength) = (("body", Value::from(name)), round(weight));
        let (kind, new) = match addition {
            Addition::Push => ("push", table([own, ("force", numbers(&[strength, 0.0, 0.0])), during])),
            Addition::Torque => {
                let torque = numbers(&[0.0, round(weight * radius), 0.0]);
                ("torque", table([own, ("torque", torque), during]))
            }
            Addition::Field => {
                let center = numbers(&(at - Vector3::x() * round(3.0 * radius)));
                ("field", table([("center", center), ("strength", number(strength)), during]))
            }
            _ => {
                let anchors = Value::from_iter([numbers(&at), numbers(&above)]);
                let stiffness = number(round(weight / radius));
                ("spring", table([bodies, ("anchors", anchors), ("stiffness", stiffness)]))
            }
        };
        self.append(kind, new);
        self.seek(0.0);
    }
}

pub(super) fn camera_table(view: &Viewpoint, aspect: f64) -> InlineTable {
    let lens = match view.orthographic {
        true => ("height", number(2.0 * view.distance * (view.field_of_view / 2.0).tan())),
        false => ("fov", number(view.field_of_view.to_degrees())),
    };
    let rotation = numbers(&edit::degrees(&view.pose.rotation));
    let position = numbers(&view.eye().coords);
    table([("position", position), ("rotation", rotation), lens, ("aspect", number(aspect))])
}
