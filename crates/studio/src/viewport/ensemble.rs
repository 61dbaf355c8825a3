//! One gizmo for all that is selected.

use std::collections::HashSet;

use eframe::egui::Pos2;
use indexmap::IndexSet;
use nalgebra::{Isometry3, Point3, UnitQuaternion, Vector3};

use super::gizmo::{Gizmo, GizmoDelta, Handle, Mode};
use super::picking::surface_among;
use super::subject::GizmoTarget;
use crate::command::{Switch, Tool};
use crate::session::{Item, Session};
use crate::view::{Bounds, Screen};

/// One of several things that are placed together, as it was at the start.
pub struct Member {
    item: Item,
    /// What moves and turns it, and the point that it turns about.
    place: Option<(GizmoTarget, Point3<f64>)>,
    /// What resizes it, and the axes of that.
    shape: Option<(GizmoTarget, UnitQuaternion<f64>)>,
    /// All that go with it, with their poses.
    pub bodies: Vec<(usize, Isometry3<f64>)>,
}

/// What a drag has hold of.
pub enum Grip {
    One(Box<GizmoTarget>),
    /// They turn and grow about the point.
    Many(Vec<Member>, Point3<f64>),
}

/// The gizmo for the selection and the tool, if they have one.
pub fn gizmo(session: &Session) -> Option<Gizmo> {
    shared_gizmo(session).or_else(|| Some(GizmoTarget::of(session)?.1))
}

/// It stands in the middle of the origins of the selected bodies.
fn shared_gizmo(session: &Session) -> Option<Gizmo> {
    let mode = match session.tool {
        _ if session.is_foreign() || session.problem.is_some() => return None,
        Tool::Move => Mode::Move,
        Tool::Rotate => Mode::Rotate,
        Tool::Scale => Mode::Scale,
        _ => return None,
    };
    let is_steering = mode != Mode::Scale && session.active_body().is_some_and(|it| session.is_under_way(it));
    if is_steering || !(session.has_many_selected() || lists_its_copies(session, &session.selected)) {
        return None;
    }
    let origins =
        session.selected_bodies().into_iter().map(|body| session.drawn_pose(body).translation.vector.into());
    let centre =
        Bounds::of(origins).map(|it| it.centre()).or_else(|| Some(GizmoTarget::of(session)?.1.centre))?;
    Some(Gizmo::new(mode, centre))
}

/// Whether an item is a group of copies each of which has a place of its own.
fn lists_its_copies(session: &Session, item: &Item) -> bool {
    let is_group = matches!(item, Item::Body(name) if session.stage.body_named(name).is_none());
    is_group
        && session
            .table_of(item)
            .is_some_and(|table| session.document.get(&format!("{table}.copies")).is_some())
}

/// The members of the selection, with the active one last. A figure, or copies that are laid out by a rule, are one.
pub fn members(session: &mut Session) -> Vec<Member> {
    let mut items = IndexSet::new();
    for item in session.selected_items() {
        let bodies = session.bodies_of(item);
        match bodies
            .first()
            .and_then(|&body| session.stage.family(body))
            .map(|it| Item::Body(it.name.clone()))
        {
            Some(whole) if lists_its_copies(session, &whole) => {
                items.extend(bodies.iter().map(|&it| session.uncut_item(it)))
            }
            whole => _ = items.insert(whole.unwrap_or(item.clone())),
        }
    }
    items.into_iter().map(|item| Member::of(session, item)).collect()
}

impl Member {
    fn of(session: &mut Session, item: Item) -> Self {
        let mut target = |item: &Item, tool| {
            let kept = std::mem::replace(&mut session.tool, tool);
            let found = session.with_only(item, |session| GizmoTarget::of(session));
            session.tool = kept;
            found.filter(|it| !matches!(it.0, GizmoTarget::Steered { .. }))
        };
        let place = target(&item, Tool::Move).map(|(target, gizmo)| (target, gizmo.centre));
        let shape = target(&item, Tool::Scale).filter(|it| matches!(it.0, GizmoTarget::Shape { .. }));
        let bodies = session.stage.with_limbs(&session.bodies_of(&item));
        let bodies = bodies.into_iter().map(|body| (body, session.set_up_pose(body))).collect();
        Self { item, place, shape: shape.map(|(target, gizmo)| (target, gizmo.axes)), bodies }
    }

    pub fn can_move(&self) -> bool {
        self.place.is_some()
    }

    /// Turns it about its own point, and moves that.
    pub fn place(&self, session: &mut Session, turn: Option<UnitQuaternion<f64>>, shift: Vector3<f64>) {
        let Some((target, _)) = &self.place else { return };
        session.with_only(&self.item, |session| match (turn, target.clone()) {
            (None, _) => target.apply(session, GizmoDelta::Shift(shift)),
            // These write a whole pose at once.
            (Some(turn), GizmoTarget::Offset { table, mut poses }) => {
                poses[1].translation.vector += shift;
                GizmoTarget::Offset { table, poses }.apply(session, GizmoDelta::Turn(turn));
            }
            (Some(turn), _) => {
                target.apply(session, GizmoDelta::Turn(turn));
                target.apply(session, GizmoDelta::Shift(shift));
            }
        });
    }

    fn apply(&self, session: &mut Session, pivot: &Point3<f64>, change: GizmoDelta) {
        let arm = self.place.as_ref().map_or(Vector3::zeros(), |(_, centre)| centre - pivot);
        match change {
            GizmoDelta::Shift(shift) => self.place(session, None, shift),
            GizmoDelta::Turn(turn) => self.place(session, Some(turn), turn * arm - arm),
            GizmoDelta::Stretch(factors) => {
                self.place(session, None, arm.component_mul(&factors) - arm);
                let Some((target, axes)) = &self.shape else { return };
                // A shape cannot be sheared, so each of its axes only grows as a line along it would.
                let own = |axis, _| (axes * Vector3::ith(axis, 1.0)).component_mul(&factors).norm();
                let own = Vector3::from_fn(own).map(|it: f64| (it * 1e9).round() / 1e9);
                session.with_only(&self.item, |session| target.apply(session, GizmoDelta::Stretch(own)));
            }
        }
    }
}

impl Grip {
    /// Starts a drag of the selection, if it can be dragged.
    pub fn take(session: &mut Session) -> Option<(Self, Gizmo)> {
        let Some(gizmo) = shared_gizmo(session) else {
            let (target, gizmo) = GizmoTarget::of(session)?;
            let is_set_down = session.is_on(Switch::Surface)
                && session.tool == Tool::Move
                && !matches!(target, GizmoTarget::Steered { .. })
                && !session.selected_bodies().is_empty();
            return target.begin(session).then(|| match is_set_down {
                true => (Self::Many(members(session), gizmo.centre), gizmo),
                false => (Self::One(target.into()), gizmo),
            });
        };
        session.document.seal();
        session.director.end_drag();
        // They are placed as they start, so that is what must be seen.
        let has_started = session.is_selection_under_way();
        session.seek(if has_started { 0.0 } else { session.playback.time });
        let gizmo = shared_gizmo(session).unwrap_or(gizmo);
        Some((Self::Many(members(session), gizmo.centre), gizmo))
    }

    pub fn apply(&self, session: &mut Session, change: GizmoDelta) {
        let (members, pivot) = match self {
            Self::One(target) => return target.apply(session, change),
            Self::Many(members, pivot) => (members, pivot),
        };
        let label = match change {
            GizmoDelta::Shift(_) => "move",
            GizmoDelta::Turn(_) => "rotate",
            GizmoDelta::Stretch(_) => "scale",
        };
        session.together(label, |session| members.iter().for_each(|it| it.apply(session, pivot, change)));
    }

    /// Follows a drag of a handle, and returns whether it could.
    pub fn follow(
        &self,
        session: &mut Session,
        screen: &Screen,
        gizmo: &Gizmo,
        handle: Handle,
        [from, to]: [Pos2; 2],
        snap: bool,
    ) -> bool {
        if (gizmo.mode, handle) == (Mode::Move, Handle::Free)
            && session.is_on(Switch::Surface)
            && self.set_down(session, screen, to).is_some()
        {
            return true;
        }
        gizmo.change(handle, screen, [from, to], snap).map(|change| self.apply(session, change)).is_some()
    }

    /// Lays the members on the surface under the pointer. One body turns as little as puts a side of it flat on that.
    /// Several lean with it as they would on a floor.
    fn set_down(&self, session: &mut Session, screen: &Screen, at: Pos2) -> Option<()> {
        let Self::Many(members, pivot) = self else { return None };
        let bodies = Vec::from_iter(members.iter().flat_map(|member| &member.bodies));
        let (own, ray) = (HashSet::<usize>::from_iter(bodies.iter().map(|it| it.0)), screen.ray(at));
        let (under, way) = surface_among(session, screen, at, |body| !own.contains(&body))?;
        let pose = session.drawn_pose(under);
        let normal = pose * session.stage.props[under].side(&pose, &ray).unwrap_or(Vector3::y());
        let normal = -normal * normal.dot(&ray.direction).signum();
        let up = match bodies[..] {
            [(_, pose)] => {
                let sides = (0..3).flat_map(|axis| [1.0, -1.0].map(|sign| pose * Vector3::ith(axis, sign)));
                sides.max_by(|a, b| a.dot(&normal).total_cmp(&b.dot(&normal)))?
            }
            _ => Vector3::y(),
        };
        let turn = UnitQuaternion::rotation_between(&up, &normal).unwrap_or_default();
        let lowest =
            bodies.iter().filter_map(|(body, pose)| session.reach(*body, pose, &-(turn.inverse() * normal)));
        let height = lowest.reduce(f64::max)? + pivot.coords.dot(&(turn.inverse() * normal));
        let shift = ray.at(way) + normal * height - pivot;
        session.together("move", |session| {
            for member in members {
                let arm = member.place.as_ref().map_or(Vector3::zeros(), |(_, centre)| centre - pivot);
                member.place(session, Some(turn), shift + turn * arm - arm);
            }
        });
        Some(())
    }
}
