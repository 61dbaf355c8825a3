//! What shows where a region is, from any side: its place on the ground, or the camera that it is seen from.

use eframe::egui::{Painter, Shape, Stroke};
use manyworlds_shot::Region;
use nalgebra::{Point3, Vector3};

use crate::session::Item;
use crate::stage::Marker;
use crate::ui::UiContext;
use crate::view::{Bounds, Ray, Screen};

pub fn paint(painter: &Painter, cx: &UiContext, screen: &Screen) {
    let session = &*cx.session;
    for marker in &session.stage.markers {
        let goal = &session.shot().goals[marker.goal];
        let color = if marker.wanted { cx.palette.want } else { cx.palette.avoid };
        let opacity = if session.is_selected(&Item::of(goal)) { 0.7 } else { 0.35 };
        let stroke = Stroke::new(1.0, color.gamma_multiply(opacity));
        let lines = match &marker.region {
            Region::Frustum { camera, .. } => {
                let eye = camera.pose(goal.when.window(session.shot().duration)[0]) * Point3::origin();
                let is_at_the_eye = (eye - screen.view.eye()).norm() < 0.05 * screen.view.distance;
                let near = marker.points.iter().skip(4).filter(|_| !is_at_the_eye);
                near.map(|&corner| [corner, corner.lerp(&eye, 0.9)]).collect()
            }
            Region::Box { .. } | Region::Sphere { .. } => footing(cx, marker).unwrap_or_default(),
        };
        for ends in lines {
            // Dots are made one by one, however far off the screen an end is.
            let near = |end| screen.project(&end).filter(|&at| screen.rect.expand(2000.0).contains(at));
            if let [Some(from), Some(to)] = ends.map(near) {
                painter.extend(Shape::dashed_line(&[from, to], stroke, 2.0, 3.0));
            }
        }
    }
}

/// For a region in the air: its outline on whatever of the set is under it, and lines down to that.
fn footing(cx: &UiContext, marker: &Marker) -> Option<Vec<[Point3<f64>; 2]>> {
    let bounds = Bounds::of(marker.points.iter().copied())?;
    let down = Ray { origin: marker.centre, direction: -Vector3::y() };
    let set = cx.session.stage.props.iter().filter(|prop| !prop.moves);
    let ground = down.at(set.filter_map(|prop| prop.hit(&prop.start, &down)).reduce(f64::min)?).y;
    if bounds.min.y - ground < 0.05 * bounds.radius() {
        return None;
    }
    let below = |point: Point3<f64>| Point3::new(point.x, ground, point.z);
    let base = [0, 1, 5, 4].map(|corner| bounds.corners()[corner]);
    Some(if let Region::Box { .. } = marker.region {
        let outline = (0..4).map(|side| [base[side], base[(side + 1) % 4]].map(below));
        outline.chain(base.map(|corner| [corner, below(corner)])).collect()
    } else {
        let lowest = Point3::new(marker.centre.x, bounds.min.y, marker.centre.z);
        vec![[lowest, below(lowest)], [base[0], base[2]].map(below), [base[1], base[3]].map(below)]
    })
}
