//! What a gizmo acts on, and the edits that its changes come to.

use manyworlds_director::Pose;
use manyworlds_physics::Joint;
use manyworlds_shot::{GoalKind, Region};
use nalgebra::{Isometry3, UnitQuaternion, Vector3};
use toml_edit::{InlineTable, Value};

use super::gizmo::{Change, Gizmo, Mode};
use crate::command::Tool;
use crate::document::edit::{self, Edit, as_number, as_numbers, number, numbers};
use crate::session::{Item, KeyPlace, Session, box_value, sphere_value};
use crate::stage::Marker;
use crate::view::Bounds;

/// As it was when the drag began.
pub enum Subject {
    /// The start pose of a body or a camera, or if it is animated, its keyframe at the playhead.
    Placed {
        item: Item,
        pose: Isometry3<f64>,
    },
    /// A body's table, whose shape is stretched.
    Shape {
        name: String,
        table: InlineTable,
    },
    /// The arrow is as long as the body goes in so many seconds.
    Throw {
        name: String,
        velocity: Vector3<f64>,
        seconds: f64,
    },
    /// A body in mid-motion, or a key's ghost.
    Steered {
        place: KeyPlace,
        pose: Isometry3<f64>,
        target: Pose,
    },
    /// `path` is that of the region's own table.
    Region {
        path: String,
        region: Region,
    },
    Joint {
        table: String,
        joint: Joint,
    },
}

impl Subject {
    /// That of the selection and the tool, if they have one.
    pub fn of(session: &Session) -> Option<(Self, Gizmo)> {
        let mode = match session.tool {
            Tool::Move | Tool::Throw => Mode::Move,
            Tool::Rotate => Mode::Rotate,
            Tool::Scale => Mode::Scale,
            Tool::Want | Tool::Avoid | Tool::Key => return None,
        };
        if session.is_foreign() || session.problem.is_some() {
            return None;
        }
        if let Some(body) = session.selected_body() {
            return Self::of_body(session, body, mode);
        }
        let table = session.table_of(&session.selected)?;
        let (subject, centre) = match (&session.selected, session.selected_goal()) {
            (_, Some(key)) if key.kind == GoalKind::Key && mode != Mode::Scale => {
                let (place, pose) = (session.place_of(key), session.key_pose(key));
                (
                    Self::Steered { place, pose, target: session.key_target(key.index) },
                    pose.translation.vector,
                )
            }
            (_, Some(_)) if mode != Mode::Rotate => {
                let is_selected = |it: &&Marker| Item::of(&session.shot().goals[it.goal]) == session.selected;
                let marker = session.stage.markers.iter().find(is_selected)?;
                (
                    Self::Region { path: edit::join(&table, marker.word), region: marker.region.clone() },
                    marker.centre.coords,
                )
            }
            (Item::Table("joint", index), _) if mode != Mode::Scale => {
                let joint = session.own_joint(*index)?;
                (Self::Joint { table, joint: joint.clone() }, joint.anchor)
            }
            (Item::Table("camera", _), _) if mode != Mode::Scale => {
                let pose = session.selected_camera()?.pose(session.playback.time);
                (Self::Placed { item: session.selected.clone(), pose }, pose.translation.vector)
            }
            _ => return None,
        };
        Some((subject, Gizmo::new(mode, centre)))
    }

    fn of_body(session: &Session, body: usize, mode: Mode) -> Option<(Self, Gizmo)> {
        let (prop, time) = (&session.stage.props[body], session.playback.time);
        let (name, pose) = (session.shot().bodies[body].name.clone(), session.pose(body, time));
        let table = session.table_of(&session.selected).and_then(|path| session.document.get(&path));
        let gizmo = Gizmo::new(mode, pose.translation.vector);
        if mode == Mode::Scale {
            let is_sized = prop.bounds.is_some() && session.shot().bodies[body].binding.is_none();
            let table = table.filter(|_| is_sized)?.clone().into_value().ok()?.as_inline_table()?.clone();
            return Some((Self::Shape { name, table }, Gizmo { axes: pose.rotation, ..gizmo }));
        }
        let is_loose = prop.released == Some(0.0);
        if session.tool == Tool::Throw {
            let (velocity, seconds) =
                (session.shot().scene.blueprint().bodies[body].velocity, 0.12 * session.view.distance.sqrt());
            let tip = Gizmo {
                level: false,
                ..Gizmo::new(mode, prop.start.translation.vector + velocity * seconds)
            };
            return is_loose.then_some((Self::Throw { name, velocity, seconds }, tip));
        }
        if prop.released.is_some_and(|released| time > released) {
            let place = session.key_place(body, time);
            return Some((Self::Steered { place, pose, target: session.key_target(place.index) }, gizmo));
        }
        // Imported keyframes belong to their own file. A chosen world's own offset is not part of the start.
        let is_keyed = table.is_some_and(|table| table.get("animation").is_some());
        let pose = if is_keyed { pose } else { prop.start };
        (is_loose || !prop.moves || is_keyed).then(|| {
            (Self::Placed { item: session.selected.clone(), pose }, Gizmo::new(mode, pose.translation.vector))
        })
    }

    /// Says whether the drag may go ahead.
    pub fn begin(&self, session: &mut Session) -> bool {
        session.document.seal();
        session.seek(if matches!(self, Self::Throw { .. }) { 0.0 } else { session.playback.time });
        match self {
            Self::Steered { place, .. } => session.begin_steering(*place),
            _ => {
                session.director.let_go();
                true
            }
        }
    }

    pub fn apply(&self, session: &mut Session, change: Change) {
        match (self, change) {
            (Self::Placed { item, pose }, _) => place(session, item, pose, change),
            (Self::Shape { name, table }, Change::Stretch(factors)) => {
                session.edit_body("scale", name, |path| stretched(path, table, &factors));
            }
            (Self::Throw { name, velocity, seconds }, Change::Shift(shift)) => {
                let velocity = (velocity + shift / *seconds).map(|it| (it * 1e3).round() / 1e3);
                session.edit_body("aim", name, |path| vec![Edit::set(path, "velocity", numbers(&velocity))]);
            }
            (Self::Steered { place, pose, target }, _) => {
                let target = aimed(*target, pose, place.at_rest, change);
                session.document.edit("drag", session.key_edits(*place, &target));
                session.steer(target);
            }
            (Self::Region { path, region }, _) => {
                let edits = changed_region(session, path, region, change);
                session.document.edit("change a region", edits);
            }
            (Self::Joint { table, joint }, Change::Shift(shift)) => {
                session.document.edit("move", [Edit::set(table, "anchor", numbers(&(joint.anchor + shift)))]);
            }
            (Self::Joint { table, joint }, Change::Turn(turn)) => {
                let side = session
                    .document
                    .value(table, "side")
                    .map(|_| Edit::set(table, "side", numbers(&(turn * joint.side))));
                session.document.edit(
                    "rotate",
                    side.into_iter().chain([Edit::set(table, "axis", numbers(&(turn * joint.axis)))]),
                );
            }
            _ => {}
        }
    }
}

/// A body at rest finds its own height, unless it is lifted on purpose.
fn aimed(mut target: Pose, pose: &Isometry3<f64>, at_rest: bool, change: Change) -> Pose {
    match change {
        Change::Shift(shift) => {
            let is_height_free = at_rest && (shift.x != 0.0 || shift.z != 0.0 || shift.y == 0.0);
            target.position = (pose.translation.vector + shift).map(Some).into();
            target.position[1] = target.position[1].filter(|_| !is_height_free);
        }
        Change::Turn(turn) => target.rotation = Some(turn * pose.rotation),
        Change::Stretch(_) => {}
    }
    target
}

fn place(session: &mut Session, item: &Item, pose: &Isometry3<f64>, change: Change) {
    let (label, key, shift, turn) = match change {
        Change::Shift(shift) => ("move", "position", shift, UnitQuaternion::identity()),
        Change::Turn(turn) => ("rotate", "rotation", Vector3::zeros(), turn),
        Change::Stretch(_) => return,
    };
    let (position, rotation) =
        (numbers(&(pose.translation.vector + shift)), numbers(&edit::degrees(&(turn * pose.rotation))));
    let value = if key == "position" { position.clone() } else { rotation.clone() };
    let (table, time) = (session.table_of(item), session.playback.time);
    let animation = table
        .as_ref()
        .map(|table| edit::join(table, "animation"))
        .filter(|path| session.document.get(path).is_some());
    let mut edits = Vec::from_iter(
        table.iter().filter(|_| key == "rotation").map(|table| Edit::remove(table, "look_at")),
    );
    if let Some(path) = animation {
        let time_of =
            |index: usize| session.document.value(&format!("{path}.{index}"), "time").and_then(as_number);
        let index = (0..).take_while(|&index| time_of(index).is_some_and(|it| it < time - 1e-4)).count();
        edits.push(match time_of(index) {
            Some(it) if it < time + 1e-4 => Edit::set(&format!("{path}.{index}"), key, value),
            _ => Edit::Insert(
                path,
                index,
                edit::table([("time", number(time)), ("position", position), ("rotation", rotation)]),
            ),
        });
        session.document.edit(label, edits);
    } else if let Item::Body(name) = item {
        session.edit_body(label, name, |path| vec![Edit::set(path, key, value)]);
    } else if let Some(table) = table {
        session.document.edit(label, edits.into_iter().chain([Edit::set(&table, key, value)]));
    }
}

/// The one factor that a handle has changed, for a shape that can only grow evenly.
fn pulled(factors: &[f64]) -> f64 {
    factors.iter().copied().find(|&factor| factor != 1.0).unwrap_or(1.0)
}

/// A round shape keeps its roundness, and a body of parts is scaled evenly.
fn stretched(path: &str, table: &InlineTable, factors: &Vector3<f64>) -> Vec<Edit> {
    let (even, across) = (pulled(factors.as_slice()), pulled(&[factors.x, factors.z]));
    let times = |value: Option<&Value>, factor: f64| Some(number(as_number(value?)? * factor));
    let each = |value: &Value, factors: &Vector3<f64>| {
        Some(numbers(&Vector3::from_vec(as_numbers(value, 3)?).component_mul(factors)))
    };
    let mut changes = vec![("sphere".to_owned(), times(table.get("sphere"), even))];
    changes.push(("box".into(), table.get("box").and_then(|size| each(size, factors))));
    for key in ["capsule", "cylinder"] {
        let Some(round) = table.get(key).and_then(Value::as_inline_table) else { continue };
        changes.push((format!("{key}.radius"), times(round.get("radius"), across)));
        changes.push((format!("{key}.height"), times(round.get("height"), factors.y)));
    }
    if table.contains_key("mesh") {
        let scale = table.get("scale").cloned().unwrap_or(Value::from(1.0));
        let is_even = factors.min() == factors.max() && !scale.is_array();
        changes
            .push(("scale".into(), if is_even { times(Some(&scale), even) } else { each(&scale, factors) }));
    }
    let mut edits = Vec::new();
    let parts = table.get("parts").and_then(Value::as_array).into_iter().flatten().enumerate();
    let inner = parts
        .map(|(index, part)| (format!("parts.{index}"), part))
        .chain(table.get("collider").map(|it| ("collider".into(), it)));
    let inner_factors = if table.contains_key("parts") { Vector3::repeat(even) } else { *factors };
    for (key, part) in inner.filter_map(|(key, part)| Some((key, part.as_inline_table()?))) {
        changes
            .push((format!("{key}.position"), part.get("position").and_then(|it| each(it, &inner_factors))));
        edits.extend(stretched(&edit::join(path, &key), part, &inner_factors));
    }
    edits.extend(changes.into_iter().filter_map(|(key, value)| Some(Edit::set(path, &key, value?))));
    edits
}

fn changed_region(session: &Session, path: &str, region: &Region, change: Change) -> Vec<Edit> {
    let (shift, factors) = match change {
        Change::Shift(shift) => (shift, Vector3::repeat(1.0)),
        Change::Stretch(factors) => (Vector3::zeros(), factors),
        Change::Turn(_) => return Vec::new(),
    };
    let even = pulled(factors.as_slice());
    match region {
        Region::Box { min, max } => {
            let bounds =
                Bounds::around(((min + max) / 2.0 + shift).into(), (max - min).component_mul(&factors) / 2.0);
            vec![Edit::Set(path.into(), box_value(&bounds))]
        }
        Region::Sphere { center, radius } => {
            vec![Edit::Set(path.into(), sphere_value(&(center + shift).into(), radius * even))]
        }
        // A drawn rectangle is moved with the camera that it was drawn from. One of the shot's cameras stays.
        Region::Frustum { camera, rect: [left, top, right, bottom] } => {
            let side = |from: f64, to: f64, sign: f64| (from + to + sign * (to - from) * even) / 2.0;
            let rect = [
                side(*left, *right, -1.0),
                side(*top, *bottom, -1.0),
                side(*left, *right, 1.0),
                side(*top, *bottom, 1.0),
            ];
            let position = session
                .document
                .value(path, "camera.position")
                .map(|_| camera.pose(0.0).translation.vector + shift);
            let moved = position.map(|it| Edit::set(path, "camera.position", numbers(&it)));
            moved.into_iter().chain([Edit::set(path, "rect", numbers(&rect))]).collect()
        }
    }
}
