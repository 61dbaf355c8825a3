//! The places of formations, and moving them.

use eframe::egui::{Painter, Rect, Stroke};
use manyworlds_shot::Goal;
use nalgebra::{UnitQuaternion, Vector3};

use super::gizmo::{Gizmo, GizmoDelta, Mode};
use super::scene_label::{LabelLink, SceneLabel};
use crate::document::edit::{self, Edit, as_number, as_numbers, as_rotation, axes, numbers};
use crate::session::{Item, Session};
use crate::ui::UiContext;
use crate::ui::titles::goal_title;
use crate::view::{Bounds, Screen};

type Place = [Option<f64>; 3];

/// Paints a dot for each place that the world in view fills and a ring for each other, and gives the labels.
pub fn paint(painter: &Painter, cx: &UiContext, screen: &Screen) -> Vec<SceneLabel> {
    let session = &*cx.session;
    let label = |goal: &Goal| {
        let (places, (icon, color)) = (session.places_of(goal), cx.goal_look(goal.kind));
        let half_width = session.width_of(&goal.bodies) / 2.0 / screen.metres_a_point(places.first()?);
        let radius = (half_width as f32).clamp(1.5, 12.0);
        let opacity = if session.is_selected(&Item::of(goal)) { 1.0 } else { 0.6 };
        let filled = session.status(goal).map_or(&[][..], |status| &status.filled);
        let mut outline = Rect::NOTHING;
        for (index, place) in places.iter().enumerate() {
            let Some(at) = screen.project(place).filter(|&at| screen.rect.contains(at)) else { continue };
            outline.extend_with(at);
            if filled.get(index) == Some(&true) {
                painter.circle_filled(at, (0.4 * radius).max(1.5), cx.palette.want.gamma_multiply(opacity));
            } else {
                painter.circle_stroke(at, radius, Stroke::new(1.2, color.gamma_multiply(opacity)));
            }
        }
        let count = filled.iter().filter(|&&it| it).count();
        let text =
            format!("{icon} {}  {count} of {}", goal.name.as_deref().unwrap_or("formation"), places.len());
        let name = format!("Select {}", goal_title(session, goal));
        let link = Some(LabelLink { item: Item::of(goal), name, tip: goal.label.clone() });
        outline.is_finite().then(|| SceneLabel { at: outline.expand(radius).center_top(), text, color, link })
    };
    session.shot().goals.iter().filter(|goal| goal.enabled).filter_map(label).collect()
}

/// A formation as it was when a drag began.
#[derive(Clone)]
pub struct FormationTarget {
    table: String,
    /// Its `places` if it lists them, or else its `center` alone.
    anchors: Vec<Place>,
    is_listed: bool,
    turn: UnitQuaternion<f64>,
    /// That at which places with a free height are shown.
    height: f64,
}

impl FormationTarget {
    pub fn of(session: &Session, goal: &Goal, table: String, mode: Mode) -> Option<(Self, Gizmo)> {
        let (places, value) = (&goal.formation.as_ref()?.places, |key| session.document.value(&table, key));
        let middle = Bounds::of(session.places_of(goal))?.centre();
        let is_listed = value("places").is_some();
        if mode == Mode::Scale || (is_listed && mode == Mode::Rotate) {
            return None;
        }
        let whole = value("center").and_then(|it| as_numbers(it, 3));
        let center = [0, 1, 2].map(|axis: usize| {
            let own = || value(["center.x", "center.y", "center.z"][axis]).and_then(as_number);
            whole.as_ref().map(|it| it[axis]).or_else(own).or(places[0][axis].map(|_| 0.0))
        });
        let anchors = if is_listed { places.clone() } else { vec![center] };
        let turn = value("turn").and_then(as_rotation).unwrap_or_default();
        Some((Self { table, anchors, is_listed, turn, height: middle.y }, Gizmo::new(mode, middle.coords)))
    }

    pub fn apply(&self, session: &mut Session, change: GizmoDelta) {
        let edit = match change {
            GizmoDelta::Shift(shift) => {
                let mut moved = self.anchors.iter().map(|&anchor| axes(self.shifted(anchor, shift)));
                match self.is_listed {
                    true => Some(Edit::set(&self.table, "places", toml_edit::Value::from_iter(moved))),
                    false => moved.next().map(|center| Edit::set(&self.table, "center", center)),
                }
            }
            GizmoDelta::Turn(turn) => {
                Some(Edit::set(&self.table, "turn", numbers(&edit::degrees(&(turn * self.turn)))))
            }
            GizmoDelta::Stretch(_) => None,
        };
        session.document.edit("move a formation", edit);
    }

    /// A free height stays free, unless it is lifted on purpose.
    fn shifted(&self, mut place: Place, shift: Vector3<f64>) -> Place {
        if shift.x == 0.0 && shift.z == 0.0 && shift.y != 0.0 {
            place[1].get_or_insert(self.height);
        }
        [0, 1, 2].map(|axis: usize| place[axis].map(|it| it + shift[axis]))
    }
}
