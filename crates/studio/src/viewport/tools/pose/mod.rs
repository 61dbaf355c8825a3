//! The Pose tool: drag a hand, a foot or a link of a chain, and the joints above it follow.

mod chain;
mod limb;

use eframe::egui::{Align2, FontId, Painter, Pos2, Shape, Stroke, Vec2, vec2};
use manyworlds_anatomy::SwingTwist;
use manyworlds_ik::{self as ik, Link, Method, Target};
use nalgebra::Point3;

use super::Gesture;
use crate::document::edit::Edit;
use crate::session::{Item, Session};
use crate::ui::UiContext;
use crate::view::Screen;
use crate::viewport::picking::draggable;

/// In metres.
const TOLERANCE: f64 = 1e-4;

/// What is held may lag the pointer by this many points before it is out of reach.
const LAG: f32 = 4.0;

/// A chain that cannot keep the depth at which it was taken, as one on hinges cannot, tries this many depths.
const DEPTHS: usize = 4;

/// Links that hang from something still, and the point of them that is held.
struct IkRig {
    links: Vec<Link>,
    turns: Vec<SwingTwist>,
    /// The point that is dragged. Its position is where the drag began.
    held: Target,
    /// Where the chain is fastened elsewhere.
    pins: Vec<Target>,
}

/// The part of the shot that a rig stands for.
trait Posed {
    fn edits(&self, rig: &IkRig) -> Vec<Edit>;
}

struct Posing {
    rig: IkRig,
    posed: Box<dyn Posed>,
    /// The offset from the pointer to the held point.
    offset: Vec2,
    pointer: Pos2,
}

pub fn begin(session: &mut Session, screen: &Screen, at: Pos2) -> Option<Box<dyn Gesture>> {
    let Item::Body(name) = draggable(session, screen, at)? else { return None };
    let (body, ray) = (session.stage.body_named(&name)?, screen.ray(at));
    let pose = session.drawn_pose(body);
    // A thin link can be taken from just beside it.
    let beside = || ray.on_plane(&pose.translation.vector.into(), &screen.view.forward());
    let taken = session.stage.props[body].hit(&pose, &ray).map(|distance| ray.at(distance)).or_else(beside);
    let point = pose.inverse_transform_point(&taken?);
    let shot = session.shot().clone();
    let (taken, time) = match shot.ragdolls.iter().find(|ragdoll| ragdoll.bodies.contains(&body)) {
        Some(ragdoll) => {
            let time = session.playback.time.min(ragdoll.release[0]);
            (limb::take(session, ragdoll, body, point, time), time)
        }
        None => (chain::take(session, body, point), 0.0),
    };
    let refused = |cause| session.news.push(format!("\"{name}\" cannot be posed: {cause}"));
    let (rig, posed) = taken.map_err(refused).ok()?;
    session.selected = Item::Body(name);
    session.seek(time);
    Some(Box::new(Posing { offset: screen.project(&rig.held.position)? - at, rig, posed, pointer: at }))
}

impl IkRig {
    fn held_point(&self) -> Point3<f64> {
        ik::place(&self.links, &self.turns)[self.held.link] * self.held.point
    }

    /// Returns whether the held point gets there. Pins hold whether it does or not.
    fn pull(&mut self, position: Point3<f64>) -> bool {
        let targets = [&[Target { position, ..self.held }], self.pins.as_slice()].concat();
        let mut reached = ik::solve(&self.links, &self.turns, &targets, Method::Gradient);
        let arrives = reached.met;
        if !arrives && !self.pins.is_empty() {
            reached = ik::nudge(&self.links, &reached.turns, &self.pins, Method::Gradient);
        }
        if reached.met || self.pins.is_empty() {
            self.turns = reached.turns;
        }
        arrives
    }
}

impl Gesture for Posing {
    fn follow(&mut self, session: &mut Session, screen: &Screen, pointer: Pos2, _: bool) {
        if std::mem::replace(&mut self.pointer, pointer) == pointer {
            return;
        }
        let (ray, mut level) = (screen.ray(pointer + self.offset), self.rig.held.position);
        for _ in 0..DEPTHS {
            if ray.on_plane(&level, &screen.view.forward()).is_none_or(|wanted| self.rig.pull(wanted)) {
                break;
            }
            level = self.rig.held_point();
        }
        session.document.edit("pose", self.posed.edits(&self.rig));
    }

    fn paint(&self, painter: &Painter, cx: &UiContext, screen: &Screen) {
        let IkRig { links, turns, held, .. } = &self.rig;
        let (placed, colour) = (ik::place(links, turns), cx.palette.accent);
        let above = |&link: &usize| links[link].parent.filter(|_| link != held.from);
        let joints =
            std::iter::successors(Some(held.link), above).map(|link| placed[link] * Point3::origin());
        let points = [self.rig.held_point()].into_iter().chain(joints);
        let line = Vec::from_iter(points.map_while(|point| screen.project(&point)));
        painter.line(line.clone(), Stroke::new(2.0, colour));
        line.iter().for_each(|&joint| _ = painter.circle_filled(joint, 3.5, colour));
        let wanted = self.pointer + self.offset;
        if let Some(&end) = line.first().filter(|end| end.distance(wanted) > LAG) {
            let (colour, font) = (cx.palette.key, FontId::proportional(12.0));
            painter.extend(Shape::dashed_line(&[end, wanted], Stroke::new(1.5, colour), 4.0, 4.0));
            painter.text(wanted + vec2(12.0, -8.0), Align2::LEFT_BOTTOM, "Out of reach", font, colour);
        }
    }
}
