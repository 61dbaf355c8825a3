//! What is allowed in a shot, but is unlikely to be what the artist means.

use std::collections::BTreeSet;

use manyworlds_formats::Unit;
use manyworlds_physics::{BodyState, Role, Scene};

use crate::draft::start_center;
use crate::{Diagnostic, Shot, length};

/// Bodies may start this far inside each other, as a share of the smaller one's radius, with no warning:
/// coordinates that were typed to three digits are that far off.
const HARMLESS_OVERLAP: f64 = 0.01;
/// Further overlaps are only counted.
const OVERLAPS_LISTED: usize = 5;

pub fn nothing_varies(shot: &Shot) -> Option<Diagnostic> {
    let blueprint = shot.scene.blueprint();
    let say = |cause: &str, help: String| {
        Some(
            Diagnostic::new(&shot.source.name, format!("{cause}, so every world would be the same"))
                .help(help),
        )
    };
    let Some(body) = blueprint.bodies.iter().find(|body| body.role.is_simulated()) else {
        return say(
            "nothing varies and physics moves no body",
            "add a body that is not fixed, with a `vary`".into(),
        );
    };
    if blueprint.impact.tilt > 0.0 || blueprint.impact.bounce > 0.0 || !shot.scene.varied().is_empty() {
        return None;
    }
    let vary = "`vary = { velocity = 0.3, spin = 90 }`";
    say(
        "nothing varies",
        format!("add {vary} to body {:?}, or `[impact]` with `normal = 5` and `bounce = 0.1`", body.name),
    )
}

/// If a size in metres suggests that its file is in another unit: the doubt, to follow a name, and the way out.
pub fn doubtful_size(extent: f64, is_prop: bool) -> Option<(String, String)> {
    let usual = if is_prop { 0.002..=8.0 } else { 0.002..=1000.0 };
    if usual.contains(&extent) {
        return None;
    }
    let fits = |unit: &Unit| extent > *usual.end() && extent * unit.metres() <= usual.end() / 8.0;
    let way_out = match [Unit::Centimetres, Unit::Millimetres].into_iter().find(fits) {
        Some(unit) => format!("`units = \"{unit}\"` makes it {}", length(extent * unit.metres())),
        None => "set `units` or `scale`".into(),
    };
    let doubt = format!("is {} across, which suggests that its file is not in metres", length(extent));
    Some((doubt, format!("{way_out}; `units = \"m\"` says that the size is right")))
}

/// Warnings of bodies that start inside each other. `at` places a message at a body.
pub fn overlaps(scene: &Scene, at: impl Fn(usize, String) -> Diagnostic) -> Vec<Diagnostic> {
    let bodies = &scene.blueprint().bodies;
    let pairs = overlapping_pairs(scene);
    let describe = |&(a, b, depth): &(usize, usize, f64)| {
        let message =
            format!("body {:?} starts {} inside {:?}", bodies[b].name, length(depth), bodies[a].name);
        at(b, message).help("they will be eased apart; move one to choose how")
    };
    let mut warnings: Vec<_> = pairs.iter().take(OVERLAPS_LISTED).map(describe).collect();
    if let Some(&(_, body, _)) = pairs.get(OVERLAPS_LISTED) {
        warnings.push(at(body, format!("{} more pairs overlap at the start", pairs.len() - OVERLAPS_LISTED)));
    }
    warnings
}

/// Two bodies, the later one second, and their depth.
fn overlapping_pairs(scene: &Scene) -> Vec<(usize, usize, f64)> {
    let blueprint = scene.blueprint();
    let bodies = &blueprint.bodies;
    let ordered = |a: usize, b: usize| (a.min(b), a.max(b));
    let joined: BTreeSet<_> =
        blueprint.joints.iter().filter_map(|it| Some(ordered(it.body, it.base?))).collect();
    let state = |body: usize| {
        let (pose, still) = (bodies[body].pose, Default::default());
        BodyState { position: pose.translation.vector, rotation: pose.rotation, velocity: still, spin: still }
    };
    // Bounding spheres, swept along X.
    let sphere = |body: usize| (body, start_center(&bodies[body]), scene.radius(body));
    let mut spheres: Vec<_> = (0..bodies.len()).map(sphere).collect();
    spheres.sort_by(|a, b| (a.1.x - a.2).total_cmp(&(b.1.x - b.2)));
    let mut pairs = Vec::new();
    for (index, &(a, center, radius)) in spheres.iter().enumerate() {
        let near = spheres[index + 1..].iter().take_while(|other| other.1.x - other.2 <= center.x + radius);
        for &(b, _, other_radius) in near.filter(|other| (other.1 - center).norm() <= other.2 + radius) {
            let (a, b) = ordered(a, b);
            if [a, b].iter().any(|&body| matches!(bodies[body].role, Role::Loose))
                && !joined.contains(&(a, b))
            {
                let harmless = HARMLESS_OVERLAP * radius.min(other_radius);
                let depth = -scene.clearance((a, &state(a)), (b, &state(b)), harmless);
                pairs.extend((depth > harmless).then_some((a, b, depth)));
            }
        }
    }
    pairs.sort_by_key(|&(a, b, _)| (b, a));
    pairs
}
