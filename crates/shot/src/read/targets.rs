//! A file of `[[reach]]` and `[[limit]]` tables.

use std::f64::consts::PI;

use manyworlds_anatomy::{Anatomy, bone};
use manyworlds_formats::Skeleton;
use manyworlds_ik::{Reach, Rule, Targets};
use manyworlds_physics::JointKind;
use nalgebra::{Point3, Vector3};

use super::skeleton::{LIMIT, limit, start};
use crate::document::{Result, Table, TomlText, Value, suggest};
use crate::{Time, keys};

/// Each is solved together with all the others.
const MOST_REACHES: usize = 256;

/// In seconds.
const FADE: f64 = 0.25;

/// As a share of the chain's length.
const TOLERANCE: f64 = 1e-3;

/// Reads a file of targets for a skeleton.
pub fn load_targets(path: &std::path::Path, skeleton: &Skeleton) -> Result<Targets> {
    parse_targets(&path.display().to_string(), &crate::source::read_text(path)?, skeleton)
}

/// The same from text, which messages call `name`.
pub fn parse_targets(name: &str, text: &str, skeleton: &Skeleton) -> Result<Targets> {
    let document = TomlText::new(name, text);
    let raw = document.parse()?;
    let top = Table::top(document, &raw, keys::TARGETS)?;
    let mut anatomy = Anatomy::new(skeleton);
    let tables = top.sections("reach")?;
    top.read("reach", |it| it.list(0..=MOST_REACHES))?;
    if tables.is_empty() {
        let help = "add a [[reach]] table with a `joint` and a `position`";
        return Err(document.at(0, "the file has no targets").help(help));
    }
    let reaches = tables.iter().map(|table| reach(table, skeleton, &anatomy)).collect::<Result<_>>()?;

    let has_limits = top.flag("anatomy")? && anatomy.is_human;
    let free =
        |joint: usize| Rule::Free(skeleton.joints[joint].rest.rotation.inverse() * bone(skeleton, joint));
    let usual =
        |joint: usize| anatomy.limits[joint].filter(|_| has_limits).map_or_else(|| free(joint), Rule::Usual);
    let mut rules = Vec::from_iter((0..skeleton.joints.len()).map(usual));
    let mut is_set = vec![false; rules.len()];
    for table in top.sections("limit")? {
        let name = table.need("joint")?;
        let joint = joint(&name, skeleton)?;
        if std::mem::replace(&mut is_set[joint], true) {
            return Err(name.error("has a limit already").help("keep one of the two"));
        }
        rules[joint] = if table.read("free", Value::flag)? == Some(true) {
            table.forbid(LIMIT, "cannot go with `free`")?;
            free(joint)
        } else {
            rule(&table, skeleton, &mut anatomy, joint, matches!(rules[joint], Rule::Free(_)))?
        };
    }
    Ok(Targets { reaches, rules })
}

/// What the table leaves out stays as it was.
fn rule(
    table: &Table,
    skeleton: &Skeleton,
    anatomy: &mut Anatomy,
    joint: usize,
    was_free: bool,
) -> Result<Rule> {
    if was_free {
        let along = skeleton.joints[joint].rest.rotation.inverse() * bone(skeleton, joint);
        let rest = skeleton.to_local(&skeleton.rest())[joint].rotation;
        anatomy.limits[joint] = Some(manyworlds_anatomy::Limit::free(&rest, along));
    }
    let kind = limit(table, skeleton, anatomy, joint)?;
    let mut limit = anatomy.limits[joint].filter(|_| kind != JointKind::Fixed);
    if let Some(limit) = limit.as_mut().filter(|_| was_free && !table.has("twist")) {
        limit.twist = [-PI, PI];
    }
    Ok(limit.map_or(Rule::Fixed, Rule::Set))
}

fn joint(value: &Value, skeleton: &Skeleton) -> Result<usize> {
    let (name, known) = (value.text()?, skeleton.joints.iter().map(|bone| bone.name.as_str()));
    let unknown = || value.expected("a joint of the skeleton").help(suggest(name, known));
    skeleton.find(name).or(skeleton.find(name.trim())).ok_or_else(unknown)
}

fn reach(table: &Table, skeleton: &Skeleton, anatomy: &Anatomy) -> Result<Reach> {
    let own = joint(&table.need("joint")?, skeleton)?;
    let end = |it: &Value| {
        skeleton.joints[own].end.ok_or_else(|| it.error("cannot be \"end\": the joint has none"))
    };
    let offset = table.read("offset", |it| if it.is_word("end") { end(it) } else { it.vector() })?;
    let above = |value: &Value| {
        let (from, chain) = (joint(value, skeleton)?, skeleton.ancestry(own));
        let names = Vec::from_iter(
            skeleton.ancestry(own).skip(1).take(32).map(|it| skeleton.joints[it].name.as_str()),
        );
        let elsewhere =
            || value.expected("a joint above `joint`").help(format!("those are {}", names.join(", ")));
        chain.into_iter().find(|&joint| joint == from).ok_or_else(elsewhere)
    };
    let time = |it: &Value| {
        if it.is_word("end") { Ok(skeleton.duration()) } else { start(Some(it.clone()), skeleton) }
    };
    let in_frames = |time: f64| if skeleton.frames > 1 { time / skeleton.frame_time } else { 0.0 };
    let during = table.read("during", |it| it.interval(time))?.unwrap_or([0.0, skeleton.duration()]);
    let [first, last] = during.map(|time| in_frames(time).round() as usize);
    let fade = |it: &Value| match it.moment()? {
        Time::Seconds(length) | Time::Frame(length) if length < 0.0 => Err(it.expected("at least 0")),
        Time::Seconds(seconds) => Ok(in_frames(seconds)),
        Time::Frame(frames) => Ok(frames),
    };
    let mut reach = Reach {
        joint: own,
        point: offset.unwrap_or_else(Vector3::zeros).into(),
        position: Point3::from(table.need("position")?.vector()?),
        from: table.read("from", above)?.unwrap_or_else(|| anatomy.limb_of(skeleton, own)),
        tolerance: 0.0,
        frames: first..=last,
        fade: table.read("fade", fade)?.unwrap_or(in_frames(FADE)),
    };
    let places =
        Vec::from_iter(reach.chain(skeleton).map(|joint| skeleton.joints[joint].rest.translation.vector));
    let length =
        reach.point.coords.norm() + places.windows(2).map(|pair| (pair[1] - pair[0]).norm()).sum::<f64>();
    if length == 0.0 {
        let help = "name a joint higher up as `from`, or give an `offset`";
        return Err(table.error("has no bone between `from` and `joint` to turn").help(help));
    }
    reach.tolerance = table.read("tolerance", Value::amount)?.unwrap_or(TOLERANCE * length);
    Ok(reach)
}
