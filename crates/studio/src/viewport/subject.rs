//! What a gizmo acts on, and the edits that its changes come to.

use manyworlds_director::DragTarget;
use manyworlds_shot::{GoalKind, Region};
use nalgebra::{Isometry3, Vector3};
use toml_edit::InlineTable;

use super::edits::{changed_region, offset, place, stretched, written_pose};
use super::formations::FormationTarget;
use super::gizmo::{Gizmo, GizmoDelta, Mode};
use super::rigs::RigTarget;
use crate::command::Tool;
use crate::document::edit::{self, Edit, numbers};
use crate::session::{Item, KeyPlace, Moment, Session};
use crate::stage::{Family, Marker};

/// What a gizmo acts on, as it was when the drag began.
#[derive(Clone)]
pub enum GizmoTarget {
    /// The start pose of a body or a camera, or if it is animated, its keyframe at the playhead.
    Placed {
        item: Item,
        pose: Isometry3<f64>,
    },
    /// A body that another pose places: a copy's own, a rider's offset, or a whole figure's. That is the product
    /// of these three, of which the second is the body's.
    Offset {
        table: String,
        poses: [Isometry3<f64>; 3],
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
        target: DragTarget,
    },
    Formation(FormationTarget),
    /// `path` is that of the region's own table.
    Region {
        path: String,
        region: Region,
    },
    Rig(RigTarget),
}

impl GizmoTarget {
    /// The target and gizmo for the selection and the tool, if they have one.
    pub fn of(session: &Session) -> Option<(Self, Gizmo)> {
        let mode = match session.tool {
            Tool::Move | Tool::Throw => Mode::Move,
            Tool::Rotate => Mode::Rotate,
            Tool::Scale => Mode::Scale,
            _ => return None,
        };
        if session.is_foreign() || session.problem.is_some() || session.layer_of(&session.selected).is_some()
        {
            return None;
        }
        if let Some(body) = session.active_body() {
            return Self::of_body(session, body, mode);
        }
        let table = session.table_of(&session.selected)?;
        if let Some(family) = session.selected_family() {
            return Self::of_scatter(family, &table, mode)
                .or_else(|| Self::of_pattern(session, &table, mode));
        }
        let (subject, centre) = match (&session.selected, session.selected_goal()) {
            (_, Some(key)) if key.kind == GoalKind::Key && key.is_placed_alone() && mode != Mode::Scale => {
                return Some(Self::steered(session, session.place_of(key), session.key_pose(key), mode));
            }
            (_, Some(goal)) if goal.kind == GoalKind::Formation => {
                let (target, gizmo) = FormationTarget::of(session, goal, table, mode)?;
                return Some((Self::Formation(target), gizmo));
            }
            (_, Some(_)) if mode != Mode::Rotate => {
                let is_selected = |it: &&Marker| Item::of(&session.shot().goals[it.goal]) == session.selected;
                let marker = session.stage.markers.iter().find(is_selected)?;
                let path = edit::join(&table, marker.word);
                (Self::Region { path, region: marker.region.clone() }, marker.centre.coords)
            }
            (Item::Table("joint" | "spring", _), _) => return Self::of_rig(session, mode),
            (Item::Table("camera", _), _) if mode != Mode::Scale => {
                let pose = session.selected_camera()?.pose(session.playback.time);
                (Self::Placed { item: session.selected.clone(), pose }, pose.translation.vector)
            }
            _ => return None,
        };
        Some((subject, Gizmo::new(mode, centre)))
    }

    pub fn steered(session: &Session, place: KeyPlace, pose: Isometry3<f64>, mode: Mode) -> (Self, Gizmo) {
        let target = session.key_target(place.index);
        (Self::Steered { place, pose, target }, Gizmo::new(mode, pose.translation.vector))
    }

    fn of_body(session: &Session, body: usize, mode: Mode) -> Option<(Self, Gizmo)> {
        let (stage, time, shown) =
            (&session.stage, session.playback.time, session.shot().bodies[body].uncut());
        let (prop, name, pose) =
            (stage.uncut_prop(body), shown.name.clone(), stage.uncut_pose(body, session.pose(body, time)));
        // The pieces of one body are placed by that body's own keys.
        let family = stage.family(body).filter(|family| stage.whole_named(&family.name).is_none());
        let path = session.table_of(&session.selected);
        let table = path.as_ref().and_then(|path| session.document.get(path));
        let is_limb = family.is_some_and(|family| family.ragdoll.is_some());
        let gizmo = Gizmo::new(mode, pose.translation.vector);
        if mode == Mode::Scale {
            let is_sized = prop.bounds.is_some() && shown.binding.is_none() && !is_limb;
            let table = table.filter(|_| is_sized)?.clone().into_value().ok()?.as_inline_table()?.clone();
            return Some((Self::Shape { name, table }, Gizmo { axes: pose.rotation, ..gizmo }));
        }
        let is_loose = prop.is_loose;
        if session.tool == Tool::Throw {
            let velocity = stage.uncut_body(body).velocity;
            let seconds = 0.12 * session.view.distance.sqrt();
            let centre = (prop.start.translation.vector + velocity * seconds).into();
            let tip = Gizmo { level: false, centre, ..gizmo };
            return is_loose.then_some((Self::Throw { name, velocity, seconds }, tip));
        }
        if session.is_under_way(body) {
            let (steered, centre) = match session.intact_whole(body, time) {
                Some(whole) if session.selected_whole().is_some() => (whole.middle, Some(gizmo.centre)),
                // Once it has broken, only a piece of it can be dragged.
                _ => (session.selected_body()?, None),
            };
            let (target, gizmo) =
                Self::steered(session, session.key_place(steered, time), session.pose(steered, time), mode);
            return Some((target, Gizmo { centre: centre.unwrap_or(gizmo.centre), ..gizmo }));
        }
        if let Some(path) =
            path.filter(|_| family.is_some() || table.is_some_and(|it| it.get("ride").is_some()))
        {
            return Self::of_dependent(session, body, &path, mode);
        }
        // Imported keyframes belong to their own file. A chosen world's own offset is not part of the start.
        let is_keyed = table.is_some_and(|table| table.get("animation").is_some());
        let pose = if is_keyed { pose } else { prop.start };
        (is_loose || !prop.moves || is_keyed).then(|| {
            (Self::Placed { item: session.selected.clone(), pose }, Gizmo::new(mode, pose.translation.vector))
        })
    }

    fn of_rig(session: &Session, mode: Mode) -> Option<(Self, Gizmo)> {
        RigTarget::of(session, mode).map(|(target, gizmo)| (Self::Rig(target), gizmo))
    }

    /// The whole of the selected arrangement.
    fn of_pattern(session: &Session, table: &str, mode: Mode) -> Option<(Self, Gizmo)> {
        let (frame, same) = (session.selected_arrangement()?.frame, Isometry3::identity());
        if mode == Mode::Scale {
            return Self::of_rig(session, mode);
        }
        let target = Self::Offset { table: table.into(), poses: [same, frame, same] };
        Some((target, Gizmo::new(mode, frame.translation.vector)))
    }

    fn of_scatter(family: &Family, table: &str, mode: Mode) -> Option<(Self, Gizmo)> {
        let region = family.scatter.as_ref().filter(|_| mode != Mode::Rotate)?.0.clone();
        let centre = match region {
            Region::Box { min, max } => (min + max) / 2.0,
            Region::Sphere { center, .. } => center,
            Region::Frustum { .. } => return None,
        };
        Some((Self::Region { path: edit::join(table, "scatter"), region }, Gizmo::new(mode, centre)))
    }

    /// The target of a copy, a limb or a rider, before physics takes it over.
    fn of_dependent(session: &Session, body: usize, table: &str, mode: Mode) -> Option<(Self, Gizmo)> {
        let stage = &session.stage;
        let (start, pose) =
            (stage.uncut_prop(body).start, stage.uncut_pose(body, session.pose(body, session.playback.time)));
        let (same, ride) = (Isometry3::identity(), edit::join(table, "ride"));
        let is_offset = |key| session.document.value(&ride, key).is_some();
        let (table, poses) = match stage.family(body).filter(|it| stage.whole_named(&it.name).is_none()) {
            Some(family) if family.scatter.is_some() => return Self::of_scatter(family, table, mode),
            Some(_) if session.shot().arrangement_of(body).is_some() => {
                return Self::of_pattern(session, table, mode);
            }
            Some(family) if family.ragdoll.is_some() => {
                (table.into(), [same, pose, pose.inv_mul(&written_pose(session, table))])
            }
            Some(family) => (
                format!(
                    "{table}.copies.{}",
                    stage
                        .one_of_each_whole(&family.bodies)
                        .partition_point(|&it| it <= body)
                        .checked_sub(1)?
                ),
                [same, start, same],
            ),
            None if is_offset("position") || is_offset("rotation") => {
                let before = written_pose(session, &ride) * pose.inverse();
                (ride, [before, pose, same])
            }
            None => (table.into(), [start * pose.inverse(), pose, same]),
        };
        Some((Self::Offset { table, poses }, Gizmo::new(mode, poses[1].translation.vector)))
    }

    /// Starts a drag, and returns whether it may go ahead.
    pub fn begin(&self, session: &mut Session) -> bool {
        session.document.seal();
        let born = session.active_body().and_then(|body| session.stage.props[body].released).unwrap_or(0.0);
        session.seek(if matches!(self, Self::Throw { .. }) { born } else { session.playback.time });
        match self {
            Self::Steered { place, .. } => session.begin_steering(*place),
            _ => {
                session.director.end_drag();
                true
            }
        }
    }

    pub fn apply(&self, session: &mut Session, change: GizmoDelta) {
        match (self, change) {
            (Self::Placed { item, pose }, _) => place(session, item, pose, change),
            (Self::Offset { table, poses }, _) => {
                session.document.edit("place", offset(table, poses, change))
            }
            (Self::Shape { name, table }, GizmoDelta::Stretch(factors)) => {
                session.edit_body("scale", name, |path| stretched(path, table, &factors));
            }
            (Self::Throw { name, velocity, seconds }, GizmoDelta::Shift(shift)) => {
                let velocity = (velocity + shift / *seconds).map(|it| (it * 1e3).round() / 1e3);
                session.edit_body("aim", name, |path| vec![Edit::set(path, "velocity", numbers(&velocity))]);
            }
            (Self::Steered { place, pose, target }, _) => {
                let target = aimed(*target, pose, place.moment.is_grounded(), change);
                session.document.edit("drag", session.key_edits(*place, &target));
                if let Moment::Bounce(_) = place.moment {
                    session.selected = Item::Table("key", place.index);
                }
                session.steer(target);
            }
            (Self::Formation(target), _) => target.apply(session, change),
            (Self::Region { path, region }, _) => {
                let edits = changed_region(session, path, region, change);
                session.document.edit("change a region", edits);
            }
            (Self::Rig(target), _) => target.apply(session, change),
            _ => {}
        }
    }
}

/// A body at rest, or in a bounce, finds its own height, unless it is lifted on purpose.
fn aimed(mut target: DragTarget, pose: &Isometry3<f64>, is_grounded: bool, change: GizmoDelta) -> DragTarget {
    match change {
        GizmoDelta::Shift(shift) => {
            let is_height_free = is_grounded && (shift.x != 0.0 || shift.z != 0.0 || shift.y == 0.0);
            target.position = (pose.translation.vector + shift).map(Some).into();
            target.position[1] = target.position[1].filter(|_| !is_height_free);
        }
        GizmoDelta::Turn(turn) => target.rotation = Some(turn * pose.rotation),
        GizmoDelta::Stretch(_) => {}
    }
    target
}
