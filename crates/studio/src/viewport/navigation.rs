//! Moving the view, in the ways of Blender, of Maya and of a trackpad.

use std::f64::consts::{FRAC_PI_2, PI};

use eframe::egui::{
    Event, InputState, MouseWheelSource, MouseWheelUnit, PointerButton, Pos2, Response, Vec2,
};
use manyworlds_shot::{Goal, Region};
use nalgebra::Point3;

use crate::command::ViewSide;
use crate::session::{Item, Session};
use crate::view::{Bounds, Screen, Viewpoint};

#[derive(Default)]
pub struct Navigator {
    /// The button that drags the view, and where the pointer last was. Sums of a slow frame's moves would
    /// take in some from before the press, and miss some from before the release.
    held: Option<(PointerButton, Pos2)>,
}

impl Navigator {
    /// Moves the view by this frame's input. `orbits` says that the left button drags the background.
    pub fn navigate(&mut self, view: &mut Viewpoint, screen: &Screen, response: &Response, orbits: bool) {
        use PointerButton::{Middle, Primary, Secondary};
        let (keys, origin, pointer) =
            response.ctx.input(|it| (it.modifiers, it.pointer.press_origin(), it.pointer.interact_pos()));
        if let Some(button) =
            [Middle, Secondary, Primary].into_iter().find(|&button| response.drag_started_by(button))
        {
            self.held = origin.map(|origin| (button, origin)).filter(|_| button != Primary || orbits);
        }
        if let Some(((button, last), pointer)) =
            self.held.as_mut().zip(pointer).filter(|(held, pointer)| held.1 != *pointer)
        {
            let drag = pointer - std::mem::replace(last, pointer);
            match *button {
                Middle if keys.command => dolly(view, drag),
                Secondary if keys.alt => dolly(view, drag),
                button if button == Secondary || keys.shift || (button == Middle && keys.alt) => {
                    view.pan(drag, screen.rect.height())
                }
                _ => view.orbit(drag),
            }
        }
        self.held = self.held.filter(|_| response.dragged());
        if response.contains_pointer() {
            response.ctx.input(|input| scroll(view, screen, input));
        }
    }
}

fn dolly(view: &mut Viewpoint, drag: Vec2) {
    view.zoom(f64::from((drag.x - drag.y) * 0.006).exp(), view.focus());
}

fn scroll(view: &mut Viewpoint, screen: &Screen, input: &InputState) {
    let Some(pointer) = input.pointer.hover_pos() else { return };
    let about = screen.ray(pointer).on_plane(&view.focus(), &view.forward()).unwrap_or(view.focus());
    for event in &input.events {
        match *event {
            Event::Zoom(factor) => view.zoom(factor.into(), about),
            Event::MouseWheel { unit, delta, source, modifiers, .. } => {
                let points = if unit == MouseWheelUnit::Point { delta } else { delta * 40.0 };
                let is_trackpad = matches!(source, MouseWheelSource::Trackpad | MouseWheelSource::Momentum);
                if modifiers.shift {
                    view.pan(points, screen.rect.height());
                } else if is_trackpad && !modifiers.command && !modifiers.ctrl {
                    view.orbit(points);
                } else {
                    view.zoom(f64::from(points.y * 0.004).exp(), about);
                }
            }
            _ => {}
        }
    }
}

pub fn look_from(view: &mut Viewpoint, side: ViewSide) {
    let (bearing, elevation) = match side {
        ViewSide::Front => (0.0, 0.0),
        ViewSide::Back => (PI, 0.0),
        ViewSide::Right => (FRAC_PI_2, 0.0),
        ViewSide::Left => (-FRAC_PI_2, 0.0),
        ViewSide::Top => (0.0, FRAC_PI_2),
        ViewSide::Bottom => (0.0, -FRAC_PI_2),
    };
    view.look_from(bearing, elevation);
    view.orthographic = true;
}

/// The bodies, their paths, and the places that goals name. Scenery is a fixed body much larger than all that happens, as
/// the floor of a set is.
pub fn shot(session: &Session, has_scenery: bool) -> Vec<Point3<f64>> {
    const LARGER: f64 = 1.5;
    /// In metres. Furniture is always framed, since a shot that is being set up may have little motion yet.
    const FURNITURE: f64 = 3.0;
    let mut points = action(session);
    let action = Bounds::of(points.iter().copied()).filter(|_| !has_scenery);
    let largest = action.map_or(f64::INFINITY, |it| FURNITURE.max(LARGER * it.radius()));
    let fixed = session.scene().props.iter().filter(|prop| !prop.moves);
    let fixed = fixed.filter(|prop| prop.bounds.is_some_and(|it| it.radius() <= largest));
    points.extend(fixed.flat_map(|prop| prop.corners(&prop.start)));
    points
}

fn action(session: &Session) -> Vec<Point3<f64>> {
    let stage = session.scene();
    let moving = stage.props.iter().filter(|prop| prop.moves);
    let mut points = Vec::from_iter(moving.flat_map(|prop| prop.corners(&prop.start)));
    points.extend(session.playing().iter().flat_map(|playing| &playing.extent));
    let apart = stage.fractured().iter().filter(|_| session.is_exploded()).flat_map(|it| it.pieces.clone());
    points.extend(apart.flat_map(|piece| stage.props[piece].corners(&session.drawn_pose(piece))));
    if !session.is_foreign() {
        points.extend(
            session.keys().flat_map(|key| stage.props[session.body_of(key)].corners(&session.key_pose(key))),
        );
        points.extend(session.shot().goals.iter().flat_map(path_of));
        points.extend(session.pivots().map(|it| it.1));
        // A rectangle's region is drawn to suit the view, and not the other way round.
        let regions = stage.markers.iter().filter(|marker| !matches!(marker.region, Region::Frustum { .. }));
        points.extend(regions.flat_map(|marker| &marker.points));
        points.extend(session.shot().goals.iter().flat_map(|goal| session.places_of(goal)));
        points.extend(session.browser.cloud.iter().flat_map(|cloud| cloud.extent()));
    }
    points
}

fn path_of(goal: &Goal) -> impl Iterator<Item = Point3<f64>> {
    goal.follow().into_iter().flat_map(|follow| &follow.marks).map(|mark| mark.position.into())
}

/// Points around the selection, with some room to spare. There are none if the selection has no place.
pub fn selection(session: &Session) -> Vec<Point3<f64>> {
    let stage = &session.stage;
    let markers =
        stage.markers.iter().filter(|marker| Item::of(&stage.shot.goals[marker.goal]) == session.selected);
    let mut points: Vec<_> = markers.flat_map(|marker| marker.points.clone()).collect();
    for body in stage.with_limbs(&session.selected_bodies()).into_iter().filter(|_| !session.is_foreign()) {
        points.extend(stage.props[body].corners(&session.drawn_pose(body)));
    }
    for key in session.keys().filter(|key| Item::of(key) == session.selected && !session.is_foreign()) {
        points.extend(stage.props[session.body_of(key)].corners(&session.key_pose(key)));
    }
    points.extend(session.pivots().filter(|it| session.is_selected(&it.0)).map(|it| it.1));
    points.extend(session.selected_goal().into_iter().flat_map(path_of));
    points.extend(session.selected_goal().into_iter().flat_map(|goal| session.places_of(goal)));
    let centre = Bounds::of(points.iter().copied()).map(|bounds| bounds.centre()).unwrap_or_default();
    points.iter().map(|point| centre + (point - centre) * 1.5).collect()
}
