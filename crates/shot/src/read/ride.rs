//! `ride`: a body that keeps its offset from an animated body, an imported node or a bone.

use manyworlds_formats::{find_name, split_rigid};
use manyworlds_physics::pose_at;
use nalgebra::Isometry3;

use super::{ShotReader, animation, shape};
use crate::document::{Result, Table, Value, suggest};
use crate::draft::{Draft, Mover};
use crate::import::Importer;
use crate::trace::{self, Precision};
use crate::{advice, limits};

/// What is ridden on, in screen time.
struct Carrier<'a> {
    /// Those of its keys, rising.
    times: Vec<f64>,
    pose: Box<dyn Fn(f64) -> Isometry3<f64> + 'a>,
}

/// A body's table, and its `ride`.
struct Ride<'a> {
    body: &'a Table<'a>,
    on: Value<'a>,
    table: Table<'a>,
}

impl<'a> Ride<'a> {
    fn of(body: &'a Table<'a>) -> Result<Option<Self>> {
        let Some(table) = body.read("ride", Value::table)? else { return Ok(None) };
        Ok(Some(Self { body, on: table.need("on")?, table }))
    }

    /// Against the carrier, which is at `then` when the ride begins.
    fn offset(&self, draft: &Draft, then: &Isometry3<f64>) -> Result<Isometry3<f64>> {
        let is_placed = |table: &Table| table.has_any(&["position", "rotation"]);
        let mut offset = Isometry3::identity();
        if is_placed(&self.table) {
            self.body.forbid(&["position", "rotation"], "cannot go with an offset in `ride`")?;
            animation::place(&self.table, &mut offset)?;
        } else if is_placed(self.body) || draft.binding.is_some() {
            offset = then.inv_mul(&draft.body.pose);
        }
        Ok(offset)
    }
}

impl ShotReader<'_> {
    /// Gives each rider its keyframes. One that rides on another comes after it.
    pub fn rides<'a>(
        &mut self,
        tables: &'a [Table<'a>],
        drafts: &mut [Draft],
        importer: Option<&Importer>,
        duration: f64,
    ) -> Result<()> {
        let ride_of = |draft: &Draft| draft.table.map_or(Ok(None), |table| Ride::of(&tables[table]));
        let mut rides: Vec<Option<Ride>> = drafts.iter().map(ride_of).collect::<Result<_>>()?;
        let mut keyframes = 0;
        for first in 0..drafts.len() {
            // Down to the first carrier that rides on nothing, or whose own keyframes are done.
            let (mut chain, mut next) = (Vec::<(usize, Ride, Option<usize>)>::new(), Some(first));
            while let Some((rider, ride)) = next.and_then(|body| Some((body, rides[body].take()?))) {
                next = find_name(drafts.iter().map(|it| &it.body.name), ride.on.text()?)
                    .filter(|_| ride.table.get("skeleton").is_none());
                if next == Some(rider) || chain.iter().any(|link| Some(link.0) == next) {
                    return Err(ride.on.error("goes in a circle: the body would ride on itself"));
                }
                chain.push((rider, ride, next));
            }
            for (rider, ride, body) in chain.into_iter().rev() {
                let (draft, clock) = (&drafts[rider], &self.clock.clone());
                let release = draft.mover.release();
                let until = release.map_or(duration, |time| (time + draft.body.vary.release).min(duration));
                let carrier = match (ride.table.get("skeleton"), body) {
                    (Some(skeleton), _) => self.bone(&ride.on, &skeleton, until)?,
                    (None, Some(body)) => of_body(&ride.on, &drafts[body], until)?,
                    (None, None) => of_node(&ride.on, importer, drafts)?,
                };
                let from = ride.table.read("from", |it| it.screen_time_from_start(clock))?.unwrap_or(0.0);
                let offset = ride.offset(draft, &(carrier.pose)(from))?;
                let times = trace::between(&carrier.times, [from, until + trace::MARGIN], release);
                let traced = trace::trace(&times, Precision::IMPORTED, |time| (carrier.pose)(time) * offset);
                drop(carrier);
                keyframes += traced.len();
                if keyframes >= limits::KEYFRAMES {
                    let limit = limits::KEYFRAMES;
                    return Err(ride
                        .on
                        .error(format!("takes the rides past their limit of {limit} keyframes")));
                }
                drafts[rider].keyframes = traced;
            }
        }
        Ok(())
    }

    /// A clip plays in physical time, so slow motion slows a captured throw along with the flight.
    fn bone(&mut self, name: &Value, value: &Value, until: f64) -> Result<Carrier<'static>> {
        let (table, mut place) = (value.table()?, Isometry3::identity());
        let (file, clip) = (table.need("file")?, table.read("clip", Value::text)?);
        animation::place(&table, &mut place)?;
        let (skeleton, text, clock) = (self.skeleton(&file, clip)?, name.text()?, self.clock.clone());
        let to_metres = shape::stated_to_metres(&table, skeleton.stated())?;
        let joint = skeleton.find(text).ok_or_else(|| {
            let help = suggest(text, skeleton.joints.iter().map(|bone| bone.name.as_str()));
            name.error(format!("names no joint of the skeleton: {text:?}")).help(help)
        })?;
        let start = super::skeleton::start(table.get("start"), &skeleton)?;
        let is_sized = shape::is_sized(&table) || skeleton.stated().metres.is_some();
        if let Some((doubt, help)) = advice::doubtful_size(skeleton.size(), true).filter(|_| !is_sized) {
            self.warnings.push(file.error(doubt).help(format!("in `skeleton = {{ file, units }}`, {help}")));
        }
        if start + clock.physical(until) > skeleton.duration() + 1e-6 {
            let end = clock.describe((skeleton.duration() - start).max(0.0));
            self.warnings.push(file.error(format!("ends at {end}, and the bone is still from then on")));
        }
        let times =
            (0..skeleton.frames).map(|frame| clock.screen(frame as f64 * skeleton.frame_time - start));
        let (times, to_world) = (times.collect(), place.to_homogeneous() * to_metres.to_homogeneous());
        let matrix = move |time: f64| to_world * skeleton.matrix_at(joint, start + clock.physical(time));
        Ok(Carrier { times, pose: Box::new(move |time| split_rigid(&matrix(time)).0) })
    }
}

fn of_body<'a>(name: &Value, carrier: &'a Draft, until: f64) -> Result<Carrier<'a>> {
    let (text, help) = (&carrier.body.name, "to hang one simulated body on another, use a fixed [[joint]]");
    match carrier.mover {
        Mover::Keyframes { release: Some(time) } if time - carrier.body.vary.release < until => {
            Err(name.error(format!("names {text:?}, which is released before its rider is")).help(help))
        }
        Mover::Keyframes { .. } => Ok(Carrier {
            times: carrier.keyframes.iter().map(|key| key.time).collect(),
            pose: Box::new(|time| pose_at(&carrier.keyframes, time)),
        }),
        _ => Err(name.error(format!("names {text:?}, which is not animated")).help(help)),
    }
}

fn of_node<'a>(name: &Value, importer: Option<&'a Importer>, drafts: &[Draft]) -> Result<Carrier<'a>> {
    let text = name.text()?;
    let nodes = importer.map_or(&[][..], |it| &it.original.scene.nodes);
    let Some((importer, node)) = importer.zip(find_name(nodes.iter().map(|node| &node.name), text)) else {
        let known = drafts.iter().map(|it| &it.body.name).chain(nodes.iter().map(|node| &node.name));
        let help = suggest(text, known.map(String::as_str));
        return Err(name
            .error(format!("names no body or imported node, and has no `skeleton`: {text:?}"))
            .help(help));
    };
    if !importer.original.scene.is_animated(node) {
        return Err(name.error(format!("names {text:?}, which is not animated")));
    }
    Ok(Carrier { times: importer.key_times(node), pose: Box::new(move |time| importer.pose(node, time)) })
}
