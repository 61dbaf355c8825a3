//! `[[ragdoll]]`.

use std::collections::HashSet;

use manyworlds_anatomy::{ADULT, Anatomy, Capsule};
use manyworlds_formats::Color;
use manyworlds_physics::{Joint, JointKind, Keyframe};

use super::skeleton::{LIMIT, limit, named};
use super::{ShotReader, material, plain, vary};
use crate::document::{Result, Table, Value};
use crate::draft::{Draft, Mover, Weight};
use crate::preset::{Preset, PresetChoice};
use crate::ragdoll::RagdollRig;
use crate::{BodyGroup, PlacedClip, Ragdoll, limits};

/// A pose may be this far beyond a limit that the shot sets with no warning, in degrees.
const HARMLESS_EXCESS: f64 = 2.0;

/// What is set for each segment.
struct Tuning<'a> {
    masses: Vec<f64>,
    stiffness: Vec<f64>,
    /// The table that sets its limits.
    limited: Vec<Option<Value<'a>>>,
}

impl ShotReader<'_> {
    /// Adds their bodies and joints to the shot's, and for each a group of its bodies.
    pub fn ragdolls(
        &mut self,
        tables: &[Table],
        drafts: &mut Vec<Draft>,
        groups: &mut Vec<BodyGroup>,
        joints: &mut Vec<Joint>,
    ) -> Result<Vec<Ragdoll>> {
        let names = drafts.iter().map(|it| &it.body.name).chain(groups.iter().map(|it| &it.name));
        let (mut taken, mut ragdolls) = (HashSet::<String>::from_iter(names.cloned()), Vec::new());
        for (number, table) in tables.iter().enumerate() {
            let ragdoll = self.ragdoll((number, table), drafts, joints)?;
            let group = format!("{}.*", ragdoll.name);
            let mut names = drafts[ragdoll.bodies.clone()].iter().map(|it| &it.body.name).chain([&group]);
            if let Some(name) = names.find(|&name| !taken.insert(name.clone())) {
                let error = table.need("name")?.error(format!("makes the name {name:?}, which is taken"));
                return Err(error.help("give each body and ragdoll a name of its own"));
            }
            if drafts.len() > limits::TABLES {
                return Err(
                    table.error(format!("takes the shot past its limit of {} bodies", limits::TABLES))
                );
            }
            groups.push(BodyGroup {
                name: group.clone(),
                bodies: ragdoll.bodies.clone().collect(),
                scatter: None,
            });
            ragdolls.push(ragdoll);
        }
        Ok(ragdolls)
    }

    fn ragdoll(
        &mut self,
        (number, table): (usize, &Table),
        drafts: &mut Vec<Draft>,
        joints: &mut Vec<Joint>,
    ) -> Result<Ragdoll> {
        let name = table.need("name")?.text()?;
        let skeleton = self.skeleton(&table.need("skeleton")?, table.read("clip", Value::text)?)?;
        let mut anatomy = Anatomy::new(&skeleton);
        if anatomy.segments.len() > limits::SEGMENTS {
            let (count, most) = (anatomy.segments.len(), limits::SEGMENTS);
            return Err(table.error(format!("has {count} bones that can turn, and the limit is {most}")));
        }
        let clip = self.clip(table, skeleton, &mut anatomy)?;
        let tuning = tune(table, &clip, &mut anatomy)?;
        let model = self.model(table, name)?;
        let written = model.mover.release().unwrap_or(0.0);
        let (release, leeway) =
            (self.clock.physical(written), self.clock.leeway(written, model.body.vary.release));
        let ragdoll = Ragdoll {
            name: name.into(),
            table: number,
            bodies: drafts.len()..drafts.len() + anatomy.segments.len(),
            release: [(release - leeway).max(0.0), release + leeway],
            clip,
            anatomy,
        };
        if ragdoll.clip.skeleton.frames > 1 && ragdoll.release[1] > ragdoll.clip.end() + 1e-9 {
            let cause = format!(
                "is still at its release: its clip ends at {}",
                self.clock.describe(ragdoll.clip.end())
            );
            self.warnings.push(table.error(cause).help("release it sooner, or give it an earlier `start`"));
        }

        let mut rig = RagdollRig::new(&ragdoll, &tuning.stiffness);
        for (excess, value) in
            rig.admit_release(self.duration).into_iter().map(f64::to_degrees).zip(&tuning.limited)
        {
            let cause = format!("is released {excess:.0}° beyond its limits, so they are widened");
            self.warnings
                .extend(value.as_ref().filter(|_| excess > HARMLESS_EXCESS).map(|it| it.error(cause)));
        }
        joints.extend(rig.joints(&tuning.masses));
        let color = table.read("color", Value::color)?;
        let centers = rig.centers(release);
        for (center, mut limb) in
            centers.iter().zip(self.limbs(&ragdoll, &rig, &model, &tuning.masses, color))
        {
            // A body's velocity is that of its centre of mass, and the figure spins about that of its first.
            limb.body.velocity += limb.body.spin.cross(&(center - centers[0]));
            drafts.push(limb);
        }
        Ok(ragdoll)
    }

    /// What all of its bodies have in common.
    fn model(&mut self, table: &Table, name: &str) -> Result<Draft> {
        let mut model = Draft::new(name, table.offset);
        table.set("id", &mut model.body.id, |it| it.text().map(String::from))?;
        (model.body.material.friction, model.body.material.bounce) =
            (table.amount("friction")?, table.amount("bounce")?);
        material::of_body(table, &mut model)?;
        plain::read(table, &mut model.body)?;
        let release = table.read("release", |it| it.screen_time_from_start(&self.clock))?.unwrap_or(0.0);
        model.mover = Mover::Keyframes { release: Some(release) };
        vary::of_body(table, &mut model, &self.clock)?;
        self.check_release(table, &model)?;
        Ok(model)
    }

    fn limbs(
        &self,
        ragdoll: &Ragdoll,
        rig: &RagdollRig,
        model: &Draft,
        masses: &[f64],
        color: Option<Color>,
    ) -> Vec<Draft> {
        let whole: f64 = masses.iter().sum();
        let limb = |(segment, keyframes): (usize, Vec<Keyframe>)| {
            let mut draft = model.clone();
            let (body, share) = (&mut draft.body, masses[segment] / whole);
            (body.name, body.ignores) = (ragdoll.body_name(segment), rig.ignores(segment));
            body.id += &body.name[ragdoll.name.len()..];
            (body.material.drag, body.vary.drag) = (body.material.drag * share, body.vary.drag * share);
            body.vary.mass *= share;
            if segment > 0 {
                body.leader = Some(ragdoll.bodies.start);
                draft.variation = PresetChoice { preset: Some(Preset::None), ..model.variation };
            }
            draft.shown = rig.pieces(segment);
            draft.shown.iter_mut().for_each(|piece| piece.color = color);
            (draft.weight, draft.inertia) =
                (Weight::Mass(masses[segment]), Some((rig.gyration(segment), Some(1.0))));
            let on_screen = |key: Keyframe| Keyframe { time: self.clock.screen(key.time), ..key };
            draft.keyframes = keyframes.into_iter().map(on_screen).collect();
            draft
        };
        rig.keyframes(self.duration).into_iter().enumerate().map(limb).collect()
    }
}

/// Reads `mass`, `stiffness` and `joints`.
fn tune<'a>(table: &Table<'a>, clip: &PlacedClip, anatomy: &mut Anatomy) -> Result<Tuning<'a>> {
    let (skeleton, scale, count) = (&clip.skeleton, clip.placement.scaling(), anatomy.segments.len());
    let cube = |length: f64| length * length * length;
    let volume: f64 = anatomy.segments.iter().flat_map(|it| &it.capsules).map(Capsule::volume).sum();
    let usual =
        if anatomy.is_human { ADULT.mass * cube(anatomy.height / ADULT.height) } else { 1000.0 * volume };
    let mass = table.read("mass", Value::amount)?.unwrap_or(usual * cube(scale));
    let mut tuning = Tuning {
        masses: anatomy.segments.iter().map(|segment| segment.share * mass).collect(),
        stiffness: vec![table.amount("stiffness")?; count],
        limited: vec![None; count],
    };
    for (name, value) in table.read("joints", Value::entries)?.unwrap_or_default() {
        let (joint, table) = (named(skeleton, name, &value)?, value.table()?);
        let Some(segment) = anatomy.segments.iter().position(|segment| segment.joint == joint) else {
            let carriers =
                Vec::from_iter(anatomy.segments.iter().map(|it| skeleton.joints[it.joint].name.as_str()));
            return Err(value
                .error("carries no body")
                .help(format!("those that do are {}", carriers.join(", "))));
        };
        table.set("mass", &mut tuning.masses[segment], Value::amount)?;
        if let Some(radius) = table.read("radius", Value::amount)? {
            anatomy.segments[segment].capsules.iter_mut().for_each(|it| it.radius = radius / scale);
        }
        if segment == 0 {
            table.forbid(
                &[LIMIT, &["stiffness"]].concat(),
                "does not apply to the root, which hangs from nothing",
            )?;
        }
        table.set("stiffness", &mut tuning.stiffness[segment], Value::amount)?;
        if limit(&table, skeleton, anatomy, joint)? == JointKind::Fixed {
            tuning.stiffness[segment] = 1.0;
        }
        tuning.limited[segment] = table.has_any(&["twist", "swing"]).then_some(value);
    }
    Ok(tuning)
}
