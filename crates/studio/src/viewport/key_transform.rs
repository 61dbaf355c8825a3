//! Moving, turning and scaling by keys, as in Blender: G, R or S, then an axis, then an amount or a move of the pointer.

use eframe::egui::util::hash;
use eframe::egui::{
    Align2, Event, FontId, Key, Modifiers, PointerButton, Pos2, Response, Stroke, StrokeKind, Ui, vec2,
};
use nalgebra::{UnitQuaternion, Vector3};

use super::Viewport;
use super::ensemble::Grip;
use super::gizmo::{Gizmo, GizmoDelta, Handle, Mode};
use crate::amount::amount;
use crate::command::{Switch, Tool};
use crate::palette::AXES;
use crate::session::Session;
use crate::ui::UiContext;
use crate::view::Screen;

/// How far the pointer must move, in points, for the selection to follow it. A hand that rests on a mouse moves it less.
const SLACK: f32 = 4.0;

pub struct KeyTransform {
    mode: Mode,
    /// The axis, and whether it is the body's own.
    axis: Option<(usize, bool)>,
    typed: String,
    /// What it has hold of, from the first change on, and the document's undo depth then.
    held: Option<(Option<(Grip, Gizmo)>, usize)>,
    /// Where the pointer was when the selection began to follow it.
    anchor: Option<Pos2>,
    /// Whether the pointer has been looked for yet.
    has_looked: bool,
    has_moved: bool,
    /// Duplicates are put aside, and their move is measured from the originals.
    aside: Vector3<f64>,
    /// A hash of what was last applied, so that an idle window does not apply it again.
    applied: Option<u64>,
    /// Once it has been asked to end, whether its outcome is kept.
    outcome: Option<bool>,
}

impl KeyTransform {
    fn new(mode: Mode, aside: Vector3<f64>) -> Self {
        let (axis, held, anchor, applied, outcome) = (None, None, None, None, None);
        Self {
            mode,
            axis,
            typed: String::new(),
            held,
            anchor,
            has_looked: false,
            has_moved: false,
            aside,
            applied,
            outcome,
        }
    }

    /// Until then, the key has only picked a tool, and any other key or a click does what it always does.
    fn has_begun(&self) -> bool {
        self.has_moved || self.axis.is_some() || !self.typed.is_empty() || self.held.is_some()
    }

    fn unit(&self) -> &'static str {
        match self.mode {
            Mode::Move => "m",
            Mode::Rotate => "°",
            Mode::Scale => "×",
        }
    }

    /// A minus at the end changes the sign, as it does in Blender.
    fn amount(&self) -> Result<f64, String> {
        let (text, sign) = self.typed.strip_suffix('-').map_or((&*self.typed, 1.0), |text| (text, -1.0));
        let value = sign * amount(text, self.unit())?;
        let is_sound =
            if self.mode == Mode::Scale { value > 0.0 && value <= 1e6 } else { value.abs() <= 1e6 };
        is_sound.then_some(value).ok_or_else(|| format!("{value} is out of range"))
    }

    fn take_key(&mut self, key: Key) {
        match (key, [Key::X, Key::Y, Key::Z].iter().position(|it| *it == key)) {
            (_, Some(axis)) => {
                self.axis = match self.axis {
                    Some((old, false)) if old == axis && self.mode != Mode::Scale => Some((axis, true)),
                    Some((old, _)) if old == axis => None,
                    _ => Some((axis, false)),
                }
            }
            (Key::Backspace, _) => _ = self.typed.pop(),
            (Key::Enter, _) => self.outcome = Some(true),
            (Key::Escape, _) => self.outcome = Some(false),
            _ => {}
        }
    }

    /// The held gizmo has the body's own axes, which a shape always grows along.
    fn aimed(&self, gizmo: &Gizmo) -> Gizmo {
        let is_own = self.mode == Mode::Scale || self.axis.is_some_and(|it| it.1);
        let axes = if is_own { gizmo.axes } else { UnitQuaternion::identity() };
        Gizmo { centre: gizmo.centre - self.aside, axes, ..*gizmo }
    }

    fn apply(&mut self, session: &mut Session, screen: &Screen, pointer: Option<Pos2>, snap: bool) {
        let place = pointer.filter(|_| self.typed.is_empty()).map(|at| [at.x, at.y].map(f32::to_bits));
        let now = hash((self.axis, &self.typed, place, snap));
        if self.applied.replace(now) == Some(now) {
            return;
        }
        let Some((Some((grip, gizmo)), _)) = &self.held else { return };
        let (gizmo, axis) = (self.aimed(gizmo), self.axis.map(|it| it.0));
        let by = |value: f64| match self.mode {
            Mode::Move => GizmoDelta::Shift(gizmo.axis(axis.unwrap_or(0)) * value),
            Mode::Rotate => GizmoDelta::Turn(UnitQuaternion::from_scaled_axis(
                gizmo.axis(axis.unwrap_or(1)) * value.to_radians(),
            )),
            Mode::Scale => GizmoDelta::Stretch(Vector3::from_fn(|it, _| {
                if axis.is_none_or(|axis| axis == it) { value } else { 1.0 }
            })),
        };
        let change = match self.anchor.zip(pointer).filter(|_| self.has_moved) {
            _ if !self.typed.is_empty() => self.amount().ok().map(by),
            Some((from, to)) if axis.is_none() && session.is_on(Switch::Surface) => {
                grip.follow(session, screen, &gizmo, Handle::Free, [from, to], snap);
                return;
            }
            // The pointer may start anywhere, even at the centre, where a ratio of distances would jump.
            Some((from, to)) if self.mode == Mode::Scale => {
                match gizmo.change(Handle::Free, screen, [from, to], snap) {
                    Some(GizmoDelta::Stretch(factors)) => Some(by(factors.x)),
                    _ => None,
                }
            }
            Some((from, to)) => {
                gizmo.change(axis.map_or(Handle::Free, Handle::Axis), screen, [from, to], snap)
            }
            None => None,
        };
        match (change, &self.held) {
            (Some(GizmoDelta::Shift(shift)), _) => grip.apply(session, GizmoDelta::Shift(shift - self.aside)),
            (Some(change), _) => grip.apply(session, change),
            (None, Some((_, depth))) if !self.has_moved => session.document.revert_to(*depth),
            _ => {}
        }
    }

    fn give_up(&self, session: &mut Session) {
        if let Some((_, depth)) = self.held {
            session.director.abandon();
            session.document.revert_to(depth);
        }
    }

    pub fn paint(&self, ui: &Ui, cx: &UiContext, screen: &Screen) {
        let (painter, palette) = (ui.painter(), cx.palette);
        if let (Some((axis, _)), Some((Some((_, gizmo)), _))) = (self.axis, &self.held) {
            let gizmo = self.aimed(gizmo);
            let step = gizmo.axis(axis) * 40.0 * screen.metres_a_point(&gizmo.centre);
            let line = (-40..=40).filter_map(|at| screen.project(&(gizmo.centre + step * f64::from(at))));
            painter.line(line.collect(), Stroke::new(1.2, AXES[axis]));
        }
        let (verb, word) = match self.mode {
            Mode::Move => ("Move", "along"),
            Mode::Rotate => ("Turn", "about"),
            Mode::Scale => ("Scale", "along"),
        };
        let axis = self.axis.map_or(String::new(), |(axis, is_own)| {
            format!(" {word} {}{}", if is_own { "its own " } else { "" }, ["X", "Y", "Z"][axis])
        });
        let has_unit = self.typed.contains(char::is_alphabetic);
        let text = match &self.held {
            Some((None, _)) => "This tool does nothing to what is selected. Press Escape".into(),
            _ if !self.has_begun() => format!("{verb}: press X, Y or Z, or type an amount"),
            _ if self.typed.is_empty() => {
                format!("{verb}{axis}: click to finish, or type an amount. Escape cancels")
            }
            _ => format!(
                "{verb}{axis} by {} {}   Enter finishes",
                self.typed,
                if has_unit { "" } else { self.unit() }
            ),
        };
        let galley = painter.layout_no_wrap(text, FontId::proportional(12.5), palette.strong);
        let rect =
            Align2::CENTER_BOTTOM.anchor_size(screen.rect.center_bottom() - vec2(0.0, 54.0), galley.size());
        let edge = Stroke::new(1.0, palette.outline);
        painter.rect(rect.expand2(vec2(10.0, 5.0)), 8.0, palette.panel, edge, StrokeKind::Inside);
        painter.galley(rect.min, galley, palette.strong);
    }
}

fn duplicates(event: &Event) -> bool {
    matches!(event, Event::Key { key: Key::D, pressed: true, modifiers, .. } if modifiers.matches_exact(Modifiers::SHIFT))
}

fn starts_a_number(key: Key) -> bool {
    (Key::Num0..=Key::Num9).contains(&key) || [Key::Minus, Key::Period, Key::Plus].contains(&key)
}

impl Viewport {
    /// Whether the keys, or the pointer with no button down, are moving the selection.
    pub fn is_transforming(&self) -> bool {
        self.transform.as_ref().is_some_and(KeyTransform::has_begun)
    }

    /// Whether a key must wait for what came before it. If the G of a second move were lost, its X would delete.
    pub fn must_wait(&self, session: &Session, event: &Event) -> bool {
        self.transform.as_ref().is_some_and(|it| it.outcome.is_some())
            || (duplicates(event) && !session.is_built())
    }

    /// Returns whether the event was for a move by keys, and so is for nothing else.
    pub fn hear(&mut self, session: &mut Session, event: &Event) -> bool {
        let (key, modifiers) = match (event, &mut self.transform) {
            (Event::Key { key, pressed: true, modifiers, .. }, _) => (*key, *modifiers),
            (Event::Text(text), Some(transform)) => {
                for letter in text.chars().filter(|it| !"xyzXYZ".contains(*it)) {
                    let fits =
                        !transform.typed.is_empty() || letter.is_ascii_digit() || "-+.(".contains(letter);
                    transform.typed.extend(fits.then_some(letter));
                }
                return true;
            }
            (Event::Cut | Event::Paste(_), Some(transform)) => return transform.has_begun(),
            _ => return false,
        };
        let tools = [
            (Key::G, Tool::Move, Mode::Move),
            (Key::R, Tool::Rotate, Mode::Rotate),
            (Key::S, Tool::Scale, Mode::Scale),
        ];
        let has_selection = session.selected_items().next().is_some();
        let is_free = self.transform.as_ref().is_none_or(|it| it.typed.is_empty());
        let tool =
            tools.into_iter().find(|it| it.0 == key && modifiers.is_none() && has_selection && is_free);
        if let Some((_, tool, mode)) = tool {
            self.transform.iter().for_each(|old| old.give_up(session));
            session.select_tool(tool);
            self.transform = Some(KeyTransform::new(mode, Vector3::zeros()));
            return true;
        }
        let is_its_own =
            !modifiers.command && (starts_a_number(key) || [Key::X, Key::Y, Key::Z].contains(&key));
        let is_modifier = (Key::ShiftLeft..=Key::SuperRight).contains(&key);
        match &mut self.transform {
            Some(_) if is_modifier => return false,
            Some(transform) if transform.has_begun() || is_its_own => {
                transform.take_key(key);
                return true;
            }
            _ => self.transform = None,
        }
        // If it cannot be duplicated, the shortcut goes on to say why.
        let Some(aside) = duplicates(event).then(|| session.duplicate().ok()).flatten() else { return false };
        session.select_tool(Tool::Move);
        self.transform = Some(KeyTransform::new(Mode::Move, aside));
        true
    }

    /// Carries on a move by keys, and returns whether that has the pointer.
    pub(super) fn follow_transform(
        &mut self,
        ui: &Ui,
        session: &mut Session,
        screen: &Screen,
        response: &Response,
    ) -> bool {
        let Some(mut transform) = self.transform.take() else { return false };
        let (pointer, keys, is_pressed, [confirms, cancels]) = ui.input(|it| {
            let released = [PointerButton::Primary, PointerButton::Secondary]
                .map(|button| it.pointer.button_released(button));
            (it.pointer.latest_pos(), it.modifiers, it.pointer.any_pressed(), released)
        });
        // A key that was pressed over a panel only picks its tool, until an axis says that more is meant.
        if !std::mem::replace(&mut transform.has_looked, true) || transform.axis.is_some() {
            transform.anchor = transform.anchor.or(pointer.filter(|_| response.contains_pointer()));
        }
        if !transform.has_begun() && (is_pressed || transform.outcome.is_some()) {
            return false;
        }
        transform.has_moved |=
            transform.anchor.zip(pointer).is_some_and(|(from, to)| from.distance(to) > SLACK);
        transform.outcome = transform.outcome.or((confirms || cancels).then_some(!cancels));
        if transform.held.is_none() && transform.has_begun() && session.is_built() {
            let mut held = Grip::take(session);
            if let (Some((_, gizmo)), Some(body)) = (&mut held, session.active_body()) {
                let own = session.drawn_pose(body).rotation;
                gizmo.axes = if transform.mode == Mode::Scale { gizmo.axes } else { own };
            }
            transform.held = Some((held, session.document.depth()));
        }
        if transform.held.is_some() {
            transform.apply(session, screen, pointer, session.is_on(Switch::Snap) != keys.command);
        }
        let has_pointer = transform.has_begun();
        match transform.outcome {
            Some(false) => transform.give_up(session),
            Some(true) if transform.held.is_some() => {
                if let Some(why) = transform.amount().err().filter(|_| !transform.typed.is_empty()) {
                    transform.give_up(session);
                    session.news.push(why);
                }
            }
            _ => self.transform = Some(transform),
        }
        if self.transform.is_none() {
            session.document.seal();
            ui.ctx().request_repaint();
        }
        has_pointer
    }
}
