//! Adding to the shot.

use std::path::Path;
use std::sync::Arc;

use manyworlds_director::Pose;
use manyworlds_shot::{Camera, Diagnostic, Geometry, GoalKind, Source};
use nalgebra::{Point3, Vector3};
use toml_edit::{DocumentMut, InlineTable, Value};

use super::{Item, Session};
use crate::Error;
use crate::command::{Addition, Tool};
use crate::document::edit::{self, Edit, number, numbers, table};
use crate::document::{project, references};
use crate::stage::Stage;
use crate::view::{Bounds, View};

/// What a mesh or scene file is to be in the shot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Prop,
    Set,
    Scene,
}

/// A file that has been read and found good.
pub struct Imported {
    edit: Edit,
    item: Item,
    /// What had to be guessed or ignored in it.
    warnings: Vec<String>,
}

/// Tries a file in the shot. It is slow for a large mesh, and leaves the document alone if it fails.
pub fn import(stage: &Stage, folder: Option<&Path>, file: &Path, role: Role) -> Result<Imported, Error> {
    let spelled = references::spelled_from(&std::path::absolute(file).map_err(Error::io(file))?, folder);
    let name = fresh_name(&project::stem(file), |name| stage.body_named(name).is_some());
    let mut body = table([("name", name.as_str().into()), ("mesh", spelled.as_str().into())]);
    if role == Role::Set {
        body.insert("fixed", true.into());
    }
    let edit = |body: &InlineTable| match role {
        Role::Scene => Edit::set("", "import", spelled.as_str()),
        Role::Prop | Role::Set => Edit::Append("body".into(), body.clone()),
    };
    let mut toml: DocumentMut = stage.shot.source.text.parse().unwrap_or_default();
    edit(&body).apply(&mut toml);
    let source = Source { text: toml.to_string(), ..stage.shot.source.clone() };
    // The place in the text would point at a line that the artist never wrote.
    let shot = super::build(&source, folder).map_err(|it| {
        Error::Refused(it.message + &it.help.map_or_else(String::new, |help| format!("\nhelp: {help}")))
    })?;
    let is_new = |warning: &&Diagnostic| stage.shot.warnings.iter().all(|old| old.message != warning.message);
    let warnings =
        shot.warnings.iter().filter(is_new).map(|warning| warning.message.clone()).take(3).collect();
    let tried = Stage::new(Arc::new(shot), Some(stage));
    if let (Role::Prop, Some(bounds)) =
        (role, tried.body_named(&name).and_then(|body| tried.props[body].bounds))
    {
        let_fall(&mut body, stage, &bounds);
    }
    Ok(Imported {
        warnings,
        edit: edit(&body),
        item: if role == Role::Scene { Item::Shot } else { Item::Body(name) },
    })
}

/// Places a new loose body above all else, with limits that make it worth sampling at once.
fn let_fall(body: &mut InlineTable, stage: &Stage, own: &Bounds) {
    let size = 2.0 * own.half_size().max();
    let is_empty = stage.props.iter().all(|prop| prop.bounds.is_none());
    let (centre, top) = (stage.bounds.centre(), if is_empty { 0.0 } else { stage.bounds.max.y.max(0.0) });
    let position = Point3::new(centre.x, top + 3.0 * size + own.half_size().y, centre.z) - own.centre();
    body.insert("position", numbers(&position.map(|it| to_step(it, round(size) / 10.0))));
    // About a fifth of the speed that it lands with.
    let speed = round(size.sqrt() * 1.5);
    body.insert(
        "vary",
        table([("velocity", number(speed)), ("spin", number(round(100.0 / size.sqrt())))]).into(),
    );
}

/// To one significant figure.
pub fn round(value: f64) -> f64 {
    to_step(value, 10_f64.powf(value.max(1e-6).log10().floor()))
}

fn to_step(value: f64, step: f64) -> f64 {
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
        let found = self.table_of(&Item::Body(name.into()));
        let new = found.is_none().then(|| Edit::Append("body".into(), table([("name", name.into())])));
        let path = found.unwrap_or_else(|| format!("body.{}", self.document.count("body")));
        self.document.edit(label, new.into_iter().chain(edits(&path)));
    }

    pub fn table_of(&self, item: &Item) -> Option<String> {
        match item {
            Item::Shot => Some(String::new()),
            Item::Body(name) => (0..self.document.count("body"))
                .map(|index| format!("body.{index}"))
                .find(|path| self.document.value(path, "name").and_then(Value::as_str) == Some(name)),
            Item::Table(kind, index) => {
                Some(format!("{kind}.{index}")).filter(|path| self.document.get(path).is_some())
            }
        }
    }

    pub(super) fn append(&mut self, kind: &'static str, table: InlineTable) {
        let name = table.get("name").and_then(Value::as_str).filter(|_| kind == "body");
        self.selected =
            name.map_or(Item::Table(kind, self.document.count(kind)), |name| Item::Body(name.into()));
        self.document.seal();
        self.document.edit(&format!("add a {kind}"), [Edit::Append(kind.into(), table)]);
    }

    pub fn accept(&mut self, imported: &Imported) {
        self.document.seal();
        self.document.edit("add a file", [imported.edit.clone()]);
        self.selected = imported.item.clone();
        if !imported.warnings.is_empty() {
            self.news.push(format!(
                "Added, with warnings. They stay under Shot settings\n{}",
                imported.warnings.join("\n")
            ));
        }
        self.seek(0.0);
    }

    /// The body that a new goal, joint or force is about.
    pub fn subject(&self) -> Option<usize> {
        self.watched_bodies().into_iter().find(|&body| self.stage.props[body].released.is_some())
    }

    /// The body that a new goal about hitting names: the selected one, or else any with a size.
    pub fn other_than(&self, subject: usize) -> Option<usize> {
        let sized = (0..self.stage.props.len()).filter(|&body| self.stage.props[body].bounds.is_some());
        self.selected_body()
            .into_iter()
            .chain(sized)
            .chain(0..self.stage.props.len())
            .find(|&body| body != subject)
    }

    /// Around the selected fixed body, or else around where a body is at a time.
    pub fn region_near(&self, body: usize, time: f64) -> Bounds {
        let around = |fixed: usize| {
            let prop = &self.stage.props[fixed];
            let bounds = Bounds::of(prop.corners(&prop.start))?;
            // The corners of the box around a bowl are outside the bowl.
            let is_square = self.shot().bodies[fixed]
                .visuals
                .iter()
                .all(|it| matches!(it.geometry, Geometry::Box { .. }));
            let share = if is_square { 1.0 } else { 0.7 };
            Some(Bounds::around(
                bounds.centre(),
                bounds.half_size().component_mul(&Vector3::new(share, 1.0, share)),
            ))
        };
        self.selected_body().filter(|&body| !self.stage.props[body].moves).and_then(around).unwrap_or_else(
            || {
                let half = round(
                    self.stage.props[body]
                        .bounds
                        .map_or(0.1, |own| 1.5 * own.radius())
                        .max(0.04 * self.view.distance),
                );
                let centre = self.pose(body, time).translation.vector.map(|it| to_step(it, half / 10.0));
                Bounds::around(centre.into(), Vector3::repeat(half))
            },
        )
    }

    pub fn add(&mut self, addition: Addition) {
        use Addition as A;
        if self.tool != Tool::Scale {
            self.tool = Tool::Move;
        }
        match addition {
            A::Die | A::Box | A::Sphere | A::Capsule | A::Cylinder | A::Plane => self.add_body(addition),
            A::Camera => {
                let name = fresh_name("camera", |name| self.shot().cameras.iter().any(|it| it.name == name));
                let mut camera = table([("name", name.into())]);
                camera.extend(camera_table(&self.view, Camera::USUAL_ASPECT));
                self.append("camera", camera);
            }
            A::Joint | A::Push | A::Torque | A::Spring => {
                self.subject().into_iter().for_each(|body| self.add_force(addition, body))
            }
            _ => self.subject().into_iter().for_each(|body| self.add_goal(addition, body)),
        }
    }

    fn add_body(&mut self, addition: Addition) {
        let fixed = self.stage.props.iter().filter(|prop| !prop.moves).filter_map(|prop| prop.bounds);
        let moving = self.stage.props.iter().filter(|prop| prop.moves).filter_map(|prop| prop.bounds);
        let sizes =
            moving.map(|it| 2.0 * it.half_size().max()).chain(fixed.map(|it| 0.2 * it.half_size().max()));
        let size = round(sizes.into_iter().next().unwrap_or(0.1));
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
        let name = fresh_name(name, |name| self.stage.body_named(name).is_some());
        let mut body = table([("name", name.into()), (key, shape)]);
        if addition == Addition::Die {
            body.extend([
                ("color", Value::from("#f4f1ea")),
                ("rotation", [20, 30, 40].into_iter().collect()),
            ]);
        }
        if addition != Addition::Plane {
            let_fall(&mut body, &self.stage, &Bounds::around(Point3::origin(), Vector3::repeat(size / 2.0)));
        }
        self.append("body", body);
        self.seek(0.0);
    }

    fn add_force(&mut self, addition: Addition, body: usize) {
        let (prop, name) = (&self.stage.props[body], self.shot().bodies[body].name.as_str());
        let (radius, at) = (prop.bounds.map_or(0.1, |it| it.radius()), prop.start.translation.vector);
        let above = at + Vector3::y() * round(3.0 * radius);
        let weight = self.shot().scene.blueprint().bodies[body].mass.mass * 9.81;
        let start = self.playback.time.min(0.9 * self.shot().duration);
        let during = ("during", numbers(&[start, (start + 0.25).min(self.shot().duration)]));
        let bodies = ("bodies", Value::from_iter([name]));
        let (kind, new) = match addition {
            Addition::Push => (
                "push",
                table([("body", name.into()), ("force", numbers(&[round(weight), 0.0, 0.0])), during]),
            ),
            Addition::Torque => (
                "torque",
                table([
                    ("body", name.into()),
                    ("torque", numbers(&[0.0, round(weight * radius), 0.0])),
                    during,
                ]),
            ),
            Addition::Spring => {
                let anchors = Value::from_iter([numbers(&at), numbers(&above)]);
                (
                    "spring",
                    table([bodies, ("anchors", anchors), ("stiffness", number(round(weight / radius)))]),
                )
            }
            _ => ("joint", table([("kind", "ball".into()), bodies, ("anchor", numbers(&above))])),
        };
        self.append(kind, new);
        self.seek(0.0);
    }

    fn add_goal(&mut self, addition: Addition, body: usize) {
        use Addition as A;
        let name_of = |body: usize| Value::from(&self.shot().bodies[body].name);
        let is_for_the_end = addition == A::WantBox || (addition == A::Key && self.playback.time == 0.0);
        let time = if is_for_the_end { self.shot().duration } else { self.playback.time };
        let bounds = self.region_near(body, time);
        let mut goal = table([("body", name_of(body))]);
        match addition {
            A::Key => {
                return self.add_key(
                    body,
                    self.playback.time,
                    self.pose(body, time).translation.vector.map(Some).into(),
                );
            }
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
        self.append(
            if matches!(addition, A::AvoidBox | A::AvoidSphere | A::AvoidHit) { "avoid" } else { "want" },
            goal,
        );
    }

    /// Keys a body's position, and steers it there. On the first frame, the key is for where it comes to rest.
    pub fn add_key(&mut self, body: usize, time: f64, mut position: [Option<f64>; 3]) {
        let mut place = self.key_place(body, if time > 0.0 { time } else { self.shot().duration });
        place.at_rest |= time == 0.0;
        if place.at_rest {
            position[1] = None;
        }
        let target = Pose { position, ..self.key_target(place.index) };
        self.document.seal();
        self.document.edit("add a key", self.key_edits(place, &target));
        self.selected = Item::Table("key", place.index);
        if self.begin_steering(place) {
            self.steer(target);
        }
    }

    /// Makes or changes the goal of a rectangle that is being drawn. `rect` is in shares of the view.
    pub fn draw_rectangle(&mut self, kind: GoalKind, index: usize, view: &View, aspect: f64, rect: [f64; 4]) {
        let inside =
            Value::from(table([("camera", camera_table(view, aspect).into()), ("rect", numbers(&rect))]));
        let edit = if index < self.document.count(kind.word()) {
            Edit::set(&format!("{}.{index}", kind.word()), "inside", inside)
        } else {
            let names: Vec<_> =
                self.watched_bodies().iter().map(|&body| &self.shot().bodies[body].name).collect();
            let body = if let [name] = names[..] { name.into() } else { Value::from_iter(names) };
            Edit::Append(kind.word().into(), table([("body", body), ("inside", inside)]))
        };
        self.document.edit("draw a rectangle", [edit]);
    }
}

pub fn box_value(bounds: &Bounds) -> Value {
    table([("min", numbers(&bounds.min.coords)), ("max", numbers(&bounds.max.coords))]).into()
}

pub fn sphere_value(centre: &Point3<f64>, radius: f64) -> Value {
    table([("center", numbers(&centre.coords)), ("radius", number(radius))]).into()
}

fn camera_table(view: &View, aspect: f64) -> InlineTable {
    let lens = match view.orthographic {
        true => ("height", number(2.0 * view.distance * (view.field_of_view / 2.0).tan())),
        false => ("fov", number(view.field_of_view.to_degrees())),
    };
    let rotation = numbers(&edit::degrees(&view.pose.rotation));
    table([
        ("position", numbers(&view.eye().coords)),
        ("rotation", rotation),
        lens,
        ("aspect", number(aspect)),
    ])
}
