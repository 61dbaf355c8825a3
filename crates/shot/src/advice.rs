//! What is allowed in a shot, but is unlikely to be what the artist means.

use std::collections::BTreeSet;

use manyworlds_formats::Unit;
use manyworlds_physics::{BodyState, Cause, Role, Scene};

use crate::box_tree::{BoxTree, around};
use crate::layout::{HARMLESS_OVERLAP, StartLayout, takeover};
use crate::{Diagnostic, Shot, is_born, length};

/// As `HARMLESS_OVERLAP`, for a birth in the midst of a motion, where a store's paths are less exact.
const HARMLESS_AT_BIRTH: f64 = 0.05;
/// The births of this many seconds share one look at where all bodies are.
const BIRTHS_TOGETHER: f64 = 0.04;
/// Further overlaps are only counted.
const OVERLAPS_LISTED: usize = 5;

impl Shot {
    /// If every world would be the same, a message that says so and what to add.
    pub fn nothing_varies(&self) -> Option<Diagnostic> {
        let blueprint = self.scene.blueprint();
        let say = |cause: &str, help: String| {
            Some(
                Diagnostic::new(&self.source.name, format!("{cause}, so every world would be the same"))
                    .help(help),
            )
        };
        let Some(body) = blueprint.bodies.iter().find(|body| body.role.is_simulated()) else {
            return say(
                "nothing varies and physics moves no body",
                "add a body that is not fixed, with a `vary`".into(),
            );
        };
        if blueprint.impact.tilt > 0.0 || blueprint.impact.bounce > 0.0 || !self.scene.varied().is_empty() {
            return None;
        }
        let vary = "`vary = { velocity = 0.3, spin = 90 }`";
        say(
            "nothing varies",
            format!(
                "add `vary = \"natural\"` at the top of the shot, or limits such as {vary} to body {:?}",
                body.name
            ),
        )
    }

    /// If a world has bodies born inside others that they do not wait for: what to say of the first.
    pub fn born_inside(
        &self,
        birth: impl Fn(usize) -> f64,
        state: impl Fn(usize, f64) -> BodyState,
    ) -> Option<String> {
        let (layout, scene) = (StartLayout::of(&self.scene), &self.scene);
        let is_late = |&body: &usize| {
            birth(body) > 0.0 && birth(body) <= self.duration && scene.release(body).is_some()
        };
        let mut late = Vec::from_iter((0..layout.bodies.len()).filter(is_late));
        late.sort_by(|&a, &b| birth(a).total_cmp(&birth(b)));
        let at = |body: usize, time: f64| layout.place(body, state(body, time.next_up()).pose());
        let is_loose = |body: usize| matches!(layout.bodies[body].role, Role::Loose);
        let describe = |(body, other): (usize, usize)| {
            let born = birth(body);
            if birth(other) > born || is_loose(other) && scene.waits_for_room(body) {
                return None;
            }
            let gap = layout.gap_under(&at(body, born), &at(other, born), -HARMLESS_AT_BIRTH, born)?;
            let [name, host] = [body, other].map(|it| &layout.bodies[it].name);
            let (depth, time) = (length(-gap), self.clock().describe(born));
            let help = "start it further away, or at another time";
            (!are_joined(scene, body, other, born)).then(|| {
                format!("{name:?} is born {depth} inside {host:?} at {time}, and is pushed out: {help}")
            })
        };
        let turn = |body: usize| (birth(body) / BIRTHS_TOGETHER).floor();
        late.chunk_by(|&a, &b| turn(a) == turn(b)).find_map(|newborn| {
            let span = [newborn[0], newborn[newborn.len() - 1]].map(&birth);
            let tree =
                BoxTree::from_iter(newborn.iter().map(|&it| at(it, birth(it)).corners(0.0)).enumerate());
            let (all_wait, mut pairs) = (newborn.iter().all(|&body| scene.waits_for_room(body)), Vec::new());
            for other in (0..layout.bodies.len()).filter(|&other| !(all_wait && is_loose(other))) {
                let states = span.map(|time| state(other, time.next_up()));
                let [first, last] = states.map(|state| layout.place(other, state.pose()));
                let way = states[0].velocity.norm().max(states[1].velocity.norm()) * (span[1] - span[0]);
                let reach = first.radius + way.max((last.center - first.center).norm());
                let near = tree.overlapping(around(&first.center.lerp(&last.center, 0.5), reach));
                pairs.extend(near.into_iter().map(|place| (place, other)));
            }
            pairs.sort_unstable();
            pairs.into_iter().map(|(place, other)| (newborn[place], other)).find_map(describe)
        })
    }

    /// If a world ends while bodies still wait for room to be born: what to say of them.
    pub fn never_born(&self, birth: impl Fn(usize) -> f64) -> Option<String> {
        let end = self.end_time();
        let waits = |&body: &usize| is_born(self.scene.due(body), end) && !is_born(birth(body), end);
        let mut waiting = (0..self.bodies.len()).filter(waits);
        let name = &self.bodies[waiting.next()?].name;
        let what = match waiting.count() {
            0 => format!("{name:?} never appears, since its place is"),
            more => format!("{name:?} and {more} more never appear, since their places are"),
        };
        Some(format!("{what} taken until the shot ends: give the births more room or more time"))
    }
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
    let pairs = match overlapping_pairs(scene) {
        Ok(pairs) => pairs,
        Err(body) => {
            let message = format!("body {:?} {}", bodies[body].name, Cause::Overlaps.describe(bodies.len()));
            return vec![at(body, message).help(Cause::Overlaps.help()).refusal()];
        }
    };
    let describe = |&(a, b, depth): &(usize, usize, f64)| {
        let cause = format!("starts {} inside {:?}", length(depth), bodies[a].name);
        let warning = at(b, format!("body {:?} {cause}", bodies[b].name)).about([&bodies[b].name]);
        warning.worded(format!("it {cause}")).help("they will be eased apart; move one to choose how")
    };
    let mut warnings: Vec<_> = pairs.iter().take(OVERLAPS_LISTED).map(describe).collect();
    if let Some(&(_, body, _)) = pairs.get(OVERLAPS_LISTED) {
        let rest = &pairs[OVERLAPS_LISTED..];
        let names =
            BTreeSet::from_iter(rest.iter().map(|pair| pair.1)).into_iter().map(|it| &bodies[it].name);
        warnings.push(at(body, format!("{} more pairs overlap at the start", rest.len())).about(names));
    }
    warnings
}

/// Two bodies that can touch at the start, the later one second, and their depth.
fn overlapping_pairs(scene: &Scene) -> Result<Vec<(usize, usize, f64)>, usize> {
    let joints = scene.blueprint().joints.iter().filter(|it| !it.collide && it.holds_at(0.0));
    let joined: BTreeSet<_> =
        joints.filter_map(|it| Some((it.body.min(it.base?), it.body.max(it.base?)))).collect();
    let pairs = StartLayout::of(scene).near_pairs(-HARMLESS_OVERLAP)?.into_iter();
    Ok(pairs.filter(|&(a, b, _)| !joined.contains(&(a, b))).map(|(a, b, gap)| (a, b, -gap)).collect())
}

/// If a body is let go inside one that physics does not move, as a prop is inside the hand that throws it: what to
/// say of it, and the way out.
pub fn released_inside(scene: &Scene, body: usize) -> Option<(String, String)> {
    let layout = StartLayout::of(scene);
    let time = takeover(&layout.bodies[body])?;
    let own = layout.at(body, time);
    let mut others = (0..layout.bodies.len()).filter(|&other| !layout.bodies[other].role.is_simulated());
    others.find_map(|other| {
        let gap = layout.gap_under(&own, &layout.at(other, time), -HARMLESS_OVERLAP, time)?;
        let name = &layout.bodies[other].name;
        let cause = format!("lets it go {} inside {name:?}, which will knock it", length(-gap));
        (!are_joined(scene, body, other, time))
            .then(|| (cause, format!("move it, or add `ignore = {name:?}`")))
    })
}

/// Whether a joint keeps two bodies from colliding at a time.
fn are_joined(scene: &Scene, a: usize, b: usize, time: f64) -> bool {
    let mut joints = scene.blueprint().joints.iter().filter(|it| !it.collide && it.holds_at(time));
    joints.any(|it| [(a, Some(b)), (b, Some(a))].contains(&(it.body, it.base)))
}
