//! `[[layer]]`: the bodies, groups, figures and cameras of approved takes join the shot.

use std::collections::HashMap;
use std::sync::Arc;

use manyworlds_formats::{Original, composed, same_name};
use manyworlds_physics::{Body, CollisionFilter, Playback, Role};

use super::ShotReader;
use crate::document::{Result, Table, Value};
use crate::draft::{Draft, Mover};
use crate::names::BodyNames;
use crate::preset::Preset;
use crate::{
    BodyGroup, Camera, Diagnostic, LayerStart, PlayedBody, PlayedTake, Ragdoll, ShotBody, ShotLayer, Time,
    cache, limits, trace,
};

/// Two layers have the same body if it has one name, and is this near to one place on every keyframe, in metres and
/// radians. That is so when both were built on a third.
const SAME: f64 = 1e-7;

impl ShotReader<'_> {
    /// Adds the bodies and groups of each layer to the shot's own.
    pub fn layers(
        &mut self,
        top: &Table,
        tables: &[Table],
        drafts: &mut Vec<Draft>,
        groups: &mut Vec<BodyGroup>,
    ) -> Result<Vec<ShotLayer>> {
        let mut layers = Vec::<ShotLayer>::new();
        for table in top.sections("layer")? {
            let file = table.need("take")?;
            let take =
                self.take(&file, table.read("start", start)?.unwrap_or(LayerStart::At(Time::Seconds(0.0))))?;
            let first = drafts.len();
            let places = join(&table, &take, &layers, drafts)?;
            if drafts.len() > limits::TABLES {
                return Err(
                    table.error(format!("takes the shot past its limit of {} bodies", limits::TABLES))
                );
            }
            let layer = ShotLayer { file: file.text()?.into(), take, bodies: first..drafts.len(), places };
            self.warn_of_timing(&file, &layer);
            join_groups(&layer, groups);
            layers.push(layer);
        }
        // Only a rider reads a draft's keyframes, and a heap has very many.
        if tables.iter().any(|table| table.has("ride")) {
            for draft in drafts.iter_mut().filter(|draft| draft.played.is_some()) {
                if let Role::Animated { keyframes, .. } = &draft.body.role {
                    draft.keyframes = trace::to_screen(keyframes, &self.clock);
                }
            }
        }
        Ok(layers)
    }

    fn take(&mut self, file: &Value, start: LayerStart) -> Result<Arc<PlayedTake>> {
        let loaded = self.assets.take(file.text()?, start, self.take_reader);
        let with_help = |error: Diagnostic| match error.message.split_once("\nhelp: ") {
            Some((message, help)) => Diagnostic { message: message.into(), ..error.clone() }.help(help),
            None => error,
        };
        let take = self.opened(loaded, file).map_err(with_help)?.content.clone();
        self.warnings.extend(take.doubts.iter().map(|doubt| file.error(doubt)));
        Ok(take)
    }

    fn warn_of_timing(&mut self, file: &Value, layer: &ShotLayer) {
        let (take, own) = (&layer.take, &layer.take.shot);
        let end = own.end_time() - take.start;
        let mut moving =
            (0..own.bodies.len()).filter(|&it| take.bodies[it].is_cut_short && layer.places[it].is_some());
        if let Some(body) = moving.next().filter(|_| self.duration > end + 1e-9) {
            let (name, when) = (&own.bodies[body].name, self.clock.describe(end.max(0.0)));
            let cause = match moving.count() {
                0 => format!("ends at {when}, where {name:?} is still moving and will stop dead"),
                more => format!(
                    "ends at {when}, where {name:?} and {more} more are still moving and will stop dead"
                ),
            };
            self.warnings.push(file.error(cause).help("make the take longer, or the shot shorter"));
        }
        let lag = |time: f64| {
            own.clock().screen(take.start + time) - own.clock().screen(take.start) - self.clock.screen(time)
        };
        if [0.5, 1.0].iter().any(|share| lag(share * end.clamp(0.0, self.duration)).abs() > 1e-6) {
            let cause = "was made at another `speed`, and plays at this shot's";
            self.warnings
                .push(file.error(cause).help("to keep its timing, give the shot the take's `speed`"));
        }
    }
}

fn start(value: &Value) -> Result<LayerStart> {
    if value.is_word("end") { Ok(LayerStart::End) } else { value.moment().map(LayerStart::At) }
}

/// Adds the take's bodies to the drafts, and returns the place of each among them.
fn join(
    table: &Table,
    take: &Arc<PlayedTake>,
    earlier: &[ShotLayer],
    drafts: &mut Vec<Draft>,
) -> Result<Vec<Option<usize>>> {
    let mut is_wanted = Vec::from_iter(take.bodies.iter().map(|body| body.born.is_finite()));
    if let Some(names) = table.get("without").filter(|it| it.list(0..=0).is_err()) {
        BodyNames::of(&take.shot).set(&names)?.into_iter().for_each(|body| is_wanted[body] = false);
    }
    let taken: HashMap<String, usize> =
        drafts.iter().map(|draft| composed(&draft.body.name)).zip(0..).collect();
    let mut place = |body: usize| {
        let name = &take.shot.bodies[body].name;
        let Some(&other) = taken.get(&composed(name)) else {
            drafts.push(draft(take, body, earlier.len(), table.offset));
            return Ok(drafts.len() - 1);
        };
        let namesake = &drafts[other];
        if namesake.played.as_ref().is_some_and(|(shown, _)| is_same(namesake, shown, take, body)) {
            return Ok(other);
        }
        let (owner, way_out) = match namesake.played {
            Some(_) => ("an earlier layer", String::new()),
            None => ("the shot", format!("remove or rename the shot's {name:?}, or ")),
        };
        let error = table.error(format!("has a body {name:?}, and {owner} has another of that name"));
        Err(error.help(format!("{way_out}leave this one out: `without = [{name:?}]`")))
    };
    (0..is_wanted.len()).map(|body| is_wanted[body].then(|| place(body)).transpose()).collect()
}

fn is_same(known: &Draft, shown: &ShotBody, take: &PlayedTake, body: usize) -> bool {
    let (played, own) = (&take.bodies[body], &take.shot.bodies[body]);
    let is_near = |a: nalgebra::Isometry3<f64>, b| {
        let change = a.inv_mul(&b);
        change.translation.vector.norm().max(2.0 * change.rotation.imag().norm()) <= SAME
    };
    let moves_alike = match (&known.body.role, &played.motion) {
        (Role::Fixed, None) => is_near(known.body.pose, played.pose),
        (Role::Animated { keyframes, .. }, Some((playback, _))) => keyframes.iter().all(|key| {
            let there = playback.segments().leading_to(key.time.next_up()).map(|it| it.at(key.time).pose());
            there.is_some_and(|there| {
                is_near(there, nalgebra::Isometry3::from_parts(key.position.into(), key.rotation))
            })
        }),
        _ => false,
    };
    moves_alike
        && known.body.mass.inertia == take.shot.scene.blueprint().bodies[body].mass.inertia
        && shown.visuals.len() == own.visuals.len()
}

/// It keeps its shape, its look and its material, and nothing of what moved it.
fn draft(take: &PlayedTake, body: usize, layer: usize, offset: usize) -> Draft {
    let (old, PlayedBody { pose, born, motion, paint, .. }) =
        (&take.shot.scene.blueprint().bodies[body], &take.bodies[body]);
    let (role, mover) = match motion {
        Some((_, keyframes)) => (
            Role::Animated { keyframes: keyframes.clone(), release: None },
            Mover::Keyframes { release: None },
        ),
        None => (Role::Fixed, Mover::Nothing),
    };
    // The groups of an imported scene's filters mean nothing beside another scene's.
    let filter = if old.filter == CollisionFilter::NONE { old.filter } else { CollisionFilter::DEFAULT };
    let fresh = Body::new(&old.name, old.parts.clone(), old.mass);
    let shown = ShotBody { table: None, layer: Some(layer), paint: *paint, ..take.shot.bodies[body].clone() };
    let mut draft = Draft {
        body: Body {
            id: old.id.clone(),
            role,
            pose: *pose,
            born: *born,
            material: old.material,
            filter,
            ..fresh
        },
        mover,
        played: Some((shown, cache::hash((take.shot.motion_key, body)))),
        ..Draft::new(&old.name, offset)
    };
    draft.variation.preset = Some(Preset::None);
    draft
}

/// A group that the shot has too holds the bodies of both.
fn join_groups(layer: &ShotLayer, groups: &mut Vec<BodyGroup>) {
    for group in &layer.take.shot.groups {
        let bodies = group.bodies.iter().filter_map(|&body| layer.places[body]);
        let bodies = Vec::from_iter(bodies.filter(|body| layer.bodies.contains(body)));
        match groups.iter_mut().find(|it| same_name(&it.name, &group.name)) {
            Some(known) => known.bodies.extend(bodies),
            None if bodies.is_empty() => {}
            None => groups.push(BodyGroup { name: group.name.clone(), bodies, scatter: None }),
        }
    }
}

/// Each moving body of the layers, with its exact motion.
pub fn playbacks(layers: &[ShotLayer]) -> impl Iterator<Item = (usize, Arc<Playback>)> {
    layers.iter().flat_map(|layer| {
        layer.places.iter().zip(&layer.take.bodies).filter_map(|(place, played)| {
            Some((place.filter(|body| layer.bodies.contains(body))?, played.motion.as_ref()?.0.clone()))
        })
    })
}

/// The ragdolls that are whole, so that they are still exported as skeletons.
pub fn ragdolls(layer: &ShotLayer) -> impl Iterator<Item = Ragdoll> {
    layer.take.shot.ragdolls.iter().filter_map(|ragdoll| {
        let mut ragdoll =
            ragdoll.renumbered(&layer.places).filter(|it| layer.bodies.contains(&it.bodies.start))?;
        ragdoll.clip.start += layer.take.start.min(ragdoll.release[0]);
        ragdoll.release = ragdoll.release.map(|time| (time - layer.take.start).max(0.0));
        Some(ragdoll)
    })
}

/// Adds those whose names are still free.
pub fn cameras(layer: &ShotLayer, cameras: &mut Vec<Arc<Camera>>) {
    for camera in &layer.take.shot.cameras {
        if !cameras.iter().any(|known| same_name(&known.name, &camera.name)) {
            cameras.push(Arc::new(camera.starting_at(layer.take.start)));
        }
    }
}

/// A shot is written onto one imported scene: its own, or else that of the first layer which plays all of one. The
/// bodies of any other scene become plain meshes.
pub fn original(layers: &[ShotLayer], own: Option<Original>, bodies: &mut [ShotBody]) -> Option<Original> {
    let mut original = own;
    for ShotLayer { take, bodies: range, places, .. } in layers {
        let mut bound =
            take.shot.bodies.iter().zip(places).filter(|(body, _)| body.uncut().binding.is_some());
        let is_whole = bound.all(|(_, place)| place.is_some_and(|body| range.contains(&body)));
        match take.shot.import.clone().filter(|_| is_whole && original.is_none()) {
            Some(it) => {
                original = Some(Original { start: it.start + take.shot.clock().screen(take.start), ..it })
            }
            None => bodies[range.clone()].iter_mut().for_each(|body| body.binding = None),
        }
    }
    original
}
