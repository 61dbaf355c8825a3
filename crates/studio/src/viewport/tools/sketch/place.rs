//! Where in the scene a stroke on the screen lies.

use eframe::egui::Pos2;
use nalgebra::{Point3, Vector3};

use crate::session::Session;
use crate::view::{Ray, Screen};

/// Looking down more steeply than this sine, a path is drawn on the level.
const STEEP: f64 = 0.8;
/// Below this sine, the ground or an upright plane is seen too nearly edge on to draw on.
const GLANCING: f64 = 0.25;
/// In points: a stroke that falls this far is coming down, and if it then rises as far, it has bounced.
const DIP: f32 = 10.0;

/// Where physics takes a body over.
pub fn start_of(session: &Session, body: usize) -> Point3<f64> {
    session.position(body, session.stage.props[body].released.unwrap_or(0.0))
}

/// The normal of the plane to draw in. It is upright and runs `along` a direction, unless that cannot be seen well.
pub fn plane(screen: &Screen, along: Option<Vector3<f64>>) -> Vector3<f64> {
    let forward = screen.view.forward();
    if forward.y.abs() > STEEP {
        return Vector3::y();
    }
    let facing = Vector3::new(forward.x, 0.0, forward.z).normalize();
    let normal = along.and_then(|along| along.cross(&Vector3::y()).try_normalize(1e-6));
    normal.filter(|normal| normal.dot(&facing).abs() > GLANCING).unwrap_or(facing)
}

/// Where the body is when a stroke first comes down on something fixed. A stroke has no depth but this.
pub fn landing(session: &Session, screen: &Screen, body: usize, stroke: &[Pos2]) -> Option<Point3<f64>> {
    let (mut top, mut lowest) = (f32::INFINITY, None::<Pos2>);
    for &at in stroke {
        top = top.min(at.y);
        match lowest {
            Some(low) if at.y < low.y - DIP => break,
            _ if at.y > lowest.map_or(top + DIP, |low| low.y) => lowest = Some(at),
            _ => {}
        }
    }
    let ray = Some(screen.ray(lowest?)).filter(|ray| ray.direction.y < -GLANCING)?;
    let ground = ray.at(fixed_hit(session, &ray)?);
    ray.on_plane(&(ground + Vector3::y() * clearance(session, body)), &Vector3::y())
}

/// Raises each point to where the body could lie on what is fixed below it. A hand draws a bounce down to the floor
/// or through it, while the body's origin stays above.
pub fn lift(session: &Session, body: usize, points: &mut [Point3<f64>]) {
    let mut above = start_of(session, body).y;
    for point in points {
        let down =
            Ray { origin: Point3::new(point.x, above.max(point.y), point.z), direction: -Vector3::y() };
        if let Some(drop) = fixed_hit(session, &down) {
            point.y = point.y.max(down.origin.y - drop + clearance(session, body));
        }
        above = point.y;
    }
}

/// How far along a ray the first fixed body is.
fn fixed_hit(session: &Session, ray: &Ray) -> Option<f64> {
    let fixed = session.stage.props.iter().filter(|prop| !prop.moves);
    fixed.filter_map(|prop| prop.hit(&prop.start, ray)).reduce(f64::min)
}

/// The least height of a body's origin over the ground.
fn clearance(session: &Session, body: usize) -> f64 {
    session.stage.props[body].bounds.map_or(0.0, |own| (-own.min.coords).inf(&own.max.coords).min().max(0.0))
}
