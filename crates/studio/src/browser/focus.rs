//! What differs between worlds, which is what their thumbnails frame.
//!
//! A view of all that happens would hold the whole flight of a ball, and show the wall that it strikes as a speck.

use manyworlds_shot::Shot;
use manyworlds_worlds::{Playable, StoredWorld, Worlds};
use nalgebra::{Point3, Vector3};

use super::statistic::span;
use crate::stage::{CROWD, traced};
use crate::view::{Bounds, Viewpoint};

/// The moments at which worlds are compared. The last is the end.
const MOMENTS: u32 = 6;
/// A body differs if its places at one moment are this many of its radii apart.
const DIFFERENT: f64 = 0.5;
/// A body is left out if it strays this many times as far from the others as most do.
const STRAY: f64 = 3.0;
/// The share of the places that may be out of frame on each side.
const TRIM: f64 = 0.06;
/// From where a wall that runs along Z is seen, in radians. The usual view would see it edge-on.
const BEARING_ON_Z: f64 = -1.1;
const ELEVATION: f64 = 0.5;

#[derive(Default)]
pub struct SheetFocus {
    /// What every thumbnail shows. It is empty if no body is seen to differ.
    corners: Vec<Point3<f64>>,
    /// The bodies that differ, if they are so few that none may be out of frame.
    bodies: Vec<usize>,
    /// Whether they start in a wall or a row that runs along Z.
    runs_along_z: bool,
}

/// Where one body is in each world, at the moments when that differs.
struct BodyPlaces {
    body: usize,
    places: Vec<Point3<f64>>,
}

impl SheetFocus {
    /// Judges by these worlds.
    pub fn of(worlds: &Worlds, ids: &[u64]) -> Self {
        let shot = worlds.shot();
        let worlds = Vec::from_iter(ids.iter().filter_map(|&id| worlds.world(id).ok()));
        let simulated = (0..shot.bodies.len()).filter(|&body| shot.scene.release(body).is_some());
        let differs = |&body: &usize| !places(shot, &worlds, body, shot.duration).is_empty();
        let differing = Vec::from_iter(simulated.filter(differs));
        let scatter = |body| {
            let times = (1..=MOMENTS).map(|step| shot.duration * f64::from(step) / f64::from(MOMENTS));
            BodyPlaces { body, places: times.flat_map(|time| places(shot, &worlds, body, time)).collect() }
        };
        let scatters = without_strays(traced(&differing).map(scatter).collect());
        let Some(bounds) = trimmed(scatters.iter().flat_map(|it| &it.places), TRIM) else {
            return Self::default();
        };
        let bodies = Vec::from_iter(scatters.iter().map(|it| it.body));
        let radii = Vec::from_iter(bodies.iter().map(|&body| shot.scene.radius(body)));
        let half_size = bounds.half_size().add_scalar(median(&radii));
        let corners = Bounds::around(bounds.centre(), half_size).corners().into();
        let starts = bodies.iter().map(|&body| shot.scene.blueprint().bodies[body].pose * Point3::origin());
        let runs_along_z = Bounds::of(starts).is_some_and(|it| it.half_size().z > 2.0 * it.half_size().x);
        Self { corners, runs_along_z, bodies: if bodies.len() <= CROWD / 2 { bodies } else { Vec::new() } }
    }

    /// The same for all worlds, so that they can be compared, unless one ends outside it.
    pub fn view(&self, shot: &Shot, world: &StoredWorld, aspect: f64) -> Option<Viewpoint> {
        let born = self.bodies.iter().filter(|&&body| world.is_born(&shot.scene, body, shot.duration));
        let ends = born.flat_map(|&body| {
            let end = world.pose(body, shot.duration).translation.vector;
            Bounds::around(end.into(), Vector3::repeat(0.6 * shot.scene.radius(body))).corners()
        });
        let points = Vec::from_iter(self.corners.iter().copied().chain(ends));
        let mut view = Viewpoint::default();
        if self.runs_along_z {
            view.look_from(BEARING_ON_Z, ELEVATION);
        }
        view.frame(&points, aspect);
        (!points.is_empty()).then_some(view)
    }

    /// It changes whenever the views do.
    pub fn key(&self) -> u64 {
        let bits = self.corners.iter().flat_map(|corner| corner.iter()).map(|it| it.to_bits());
        eframe::egui::util::hash((Vec::from_iter(bits), &self.bodies, self.runs_along_z))
    }
}

/// A body's place in each world at a time, if those differ.
fn places(shot: &Shot, worlds: &[StoredWorld], body: usize, time: f64) -> Vec<Point3<f64>> {
    let born = worlds.iter().filter(|world| world.is_born(&shot.scene, body, time));
    let places = Vec::from_iter(born.map(|world| Point3::from(world.pose(body, time).translation.vector)));
    let spread = Bounds::of(places.iter().copied()).map_or(0.0, |bounds| 2.0 * bounds.radius());
    if spread > DIFFERENT * shot.scene.radius(body) { places } else { Vec::new() }
}

/// Leaves out a ball that rolls on far beyond what it has scattered.
fn without_strays(mut scatters: Vec<BodyPlaces>) -> Vec<BodyPlaces> {
    let Some(middle) = trimmed(scatters.iter().flat_map(|it| &it.places), 0.4) else { return scatters };
    let reach = |scatter: &BodyPlaces| {
        median(&Vec::from_iter(scatter.places.iter().map(|place| (place - middle.centre()).norm())))
    };
    let usual = median(&Vec::from_iter(scatters.iter().map(reach)));
    scatters.retain(|scatter| reach(scatter) <= STRAY * usual);
    scatters
}

fn median(values: &[f64]) -> f64 {
    span(values, 0.499).map_or(0.0, |[low, high]| (low + high) / 2.0)
}

fn trimmed<'a>(points: impl Iterator<Item = &'a Point3<f64>> + Clone, trim: f64) -> Option<Bounds> {
    let along = |axis: usize| span(&Vec::from_iter(points.clone().map(|point| point[axis])), trim);
    let [x, y, z] = [along(0)?, along(1)?, along(2)?];
    Some(Bounds { min: Point3::new(x[0], y[0], z[0]), max: Point3::new(x[1], y[1], z[1]) })
}
