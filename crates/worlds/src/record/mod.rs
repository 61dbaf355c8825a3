//! The bytes of one world.
//!
//! Two `u16` give its usage of the limits. A `u32` for each path and one for the touches give where each ends,
//! counted from the end of that table. Then come the paths, the touches with any breaks and late births, and in a
//! take its full motion.
//! A failed world is [`FAILED`], the body as a `u32`, the time as an `f64`, and a byte for the cause. Without
//! that byte, the motion was not finite.

mod touches;
mod trailers;

use std::borrow::Cow;
use std::ops::ControlFlow;

use manyworlds_physics::{AsWritten, BodyState, Break, Cause, Diverged, Scene, Simulation, Touch};
use manyworlds_shot::Shot;
use nalgebra::{Quaternion, UnitQuaternion, Vector3};

use crate::geometry::TimeSpan;
use crate::layout::{RecordLayout, Slot};
use crate::motion_source::{MotionSource, SpanVisitor};
use crate::path::{Compressor, PackedPath};
use crate::recorded::RecordedMotion;
use crate::sieve::Sieve;
use crate::{Error, Usage};

const FAILED: [u8; 4] = [0xff; 4];
/// What a share of 1 is stored as.
const WHOLE: f64 = (u16::MAX - 1) as f64;

/// Writes records. It keeps its working memory from one to the next.
#[derive(Default)]
pub(crate) struct Recorder {
    compressor: Compressor,
    /// For each body.
    impacts: Vec<u16>,
}

impl Recorder {
    /// Appends a record. The paths that the run inherits are copied from `parent`.
    pub fn write(
        &mut self,
        run: &RecordedMotion,
        layout: &RecordLayout,
        usage: Usage,
        parent: Option<Record>,
        out: &mut Vec<u8>,
    ) {
        self.impacts.clear();
        self.impacts.resize(layout.bodies.len(), 0);
        for body in run.impacts.iter().filter(|it| it.time <= layout.duration).flat_map(|it| it.bodies) {
            self.impacts[body] = self.impacts[body].saturating_add(1);
        }
        for share in [usage.typical, usage.most] {
            out.extend_from_slice(&((share.min(1.0) * WHOLE + 0.5) as u16).to_le_bytes());
        }
        let (table, start) = (out.len(), out.len() + 4 * (layout.paths + 1));
        out.resize(start, 0);
        let close = |section: usize, out: &mut Vec<u8>| {
            let end = (out.len() - start) as u32;
            out[table + 4 * section..][..4].copy_from_slice(&end.to_le_bytes());
        };
        for (section, body) in layout.simulated().enumerate() {
            match parent.filter(|_| run.is_inherited(body)).and_then(|parent| parent.section(section)) {
                Some(path) => out.extend_from_slice(path),
                None => self.compressor.write(run, layout, body, self.impacts[body], out),
            }
            close(section, out);
        }
        touches::pack(run.touches, out);
        trailers::pack_breaks(run.breaks, out);
        let births = layout.simulated().map(|body| (body, run.birth(run.scene, body)));
        trailers::pack_births(births.filter(|&(body, birth)| birth > run.scene.due(body)), out);
        close(layout.paths, out);
    }
}

/// The layout of a shot's worlds, with the paths of the bodies that keyframes move alike in all of them.
pub(crate) fn layout_of(shot: &Shot) -> Result<RecordLayout, Error> {
    let mut layout = RecordLayout::of(shot);
    let is_shared = |&body: &usize| matches!(layout.bodies[body].slot, Slot::Shared(_));
    let shared: Vec<usize> = (0..layout.bodies.len()).filter(is_shared).collect();
    if shared.is_empty() {
        return Ok(layout);
    }
    let mut simulation = Simulation::new(&shot.scene);
    simulation.isolate(&|_| false);
    simulation.run_until(layout.end, &AsWritten).map_err(|failure| Error::failed(shot, failure))?;
    let (run, mut compressor) =
        (RecordedMotion::new(&shot.scene, simulation.recording()), Compressor::default());
    for body in shared {
        let mut path = Vec::new();
        compressor.write(&run, &layout, body, 0, &mut path);
        layout.bodies[body].slot = Slot::Shared(path);
    }
    Ok(layout)
}

pub(crate) fn write_failure(failure: Diverged, out: &mut Vec<u8>) {
    out.extend_from_slice(&FAILED);
    out.extend_from_slice(&(failure.body as u32).to_le_bytes());
    out.extend_from_slice(&failure.time.to_le_bytes());
    out.push(failure.cause as u8);
}

/// A view of one world's bytes. Whatever they hold, nothing here panics.
#[derive(Clone, Copy)]
pub(crate) struct Record<'a> {
    pub bytes: &'a [u8],
    pub layout: &'a RecordLayout,
}

impl<'a> Record<'a> {
    pub fn failure(&self) -> Option<Diverged> {
        let (body, rest) = self.bytes.strip_prefix(&FAILED)?.split_first_chunk()?;
        let (time, cause) = rest.split_first_chunk()?;
        let cause = cause.first().and_then(|&number| Cause::ALL.get(usize::from(number)));
        Some(Diverged {
            body: u32::from_le_bytes(*body) as usize,
            time: f64::from_le_bytes(*time),
            cause: cause.copied().unwrap_or(Cause::NotFinite),
        })
    }

    /// Whether it has every part that it should.
    pub fn is_whole(&self) -> bool {
        match self.failure() {
            Some(failure) => failure.body < self.layout.bodies.len(),
            None => self.layout.simulated().all(|body| self.path(body).is_some()) && self.baked().is_some(),
        }
    }

    pub fn usage(&self) -> Usage {
        let [a, b, c, d] = self.bytes.first_chunk().copied().unwrap_or_default();
        let [typical, most] = [[a, b], [c, d]].map(|bytes| f64::from(u16::from_le_bytes(bytes)) / WHOLE);
        Usage { typical, most }
    }

    /// The end of each section, and the bytes that they count through.
    #[inline]
    fn table(&self) -> Option<(&'a [[u8; 4]], &'a [u8])> {
        let (table, rest) = self.bytes.get(4..)?.split_at_checked(4 * (self.layout.paths + 1))?;
        Some((table.as_chunks().0, rest))
    }

    #[inline]
    fn section(&self, index: usize) -> Option<&'a [u8]> {
        let (ends, rest) = self.table()?;
        let end = u32::from_le_bytes(*ends.get(index)?) as usize;
        rest.get(index.checked_sub(1).map_or(0, |before| u32::from_le_bytes(ends[before]) as usize)..end)
    }

    /// The full motion, which is empty unless the world is a take.
    pub fn baked(&self) -> Option<&'a [u8]> {
        let (ends, rest) = self.table()?;
        rest.get(u32::from_le_bytes(*ends.last()?) as usize..)
    }

    /// When a body appears, if it had to wait.
    pub fn late_birth(&self, body: usize) -> Option<f64> {
        trailers::birth(self.section(self.layout.paths)?, body)
    }

    /// A fixed body has none.
    #[inline]
    pub fn path(&self, body: usize) -> Option<PackedPath<'a>> {
        let shape = &self.layout.bodies[body];
        let bytes = match &shape.slot {
            Slot::Fixed(..) => return None,
            Slot::Shared(bytes) => bytes,
            Slot::Own(index) => self.section(*index)?,
        };
        PackedPath::new(bytes, self.layout, shape)
    }

    /// Of a body with no path.
    #[cold]
    fn fixed_state(&self, body: usize) -> BodyState {
        let (position, rotation) = match self.layout.bodies[body].slot {
            Slot::Fixed(position, rotation) => {
                (position.into(), UnitQuaternion::new_unchecked(Quaternion::from(rotation)))
            }
            _ => Default::default(),
        };
        BodyState { position, rotation, velocity: Vector3::zeros(), spin: Vector3::zeros() }
    }
}

impl MotionSource for Record<'_> {
    const PRECISION: f64 = 1e-5;

    #[inline]
    fn state(&self, body: usize, time: f64) -> BodyState {
        self.path(body).map_or_else(|| self.fixed_state(body), |path| path.state(time, None))
    }

    #[inline]
    fn glance(&self, body: usize, time: f64, sieve: &Sieve) -> BodyState {
        self.path(body).map_or_else(|| self.fixed_state(body), |path| path.state(time, Some(sieve)))
    }

    fn touches<'b>(&'b self, buffer: &'b mut Vec<Touch>) -> &'b [Touch] {
        touches::unpack(
            self.section(self.layout.paths).unwrap_or_default(),
            self.layout.bodies.len(),
            buffer,
        );
        buffer
    }

    fn breaks(&self) -> Cow<'_, [Break]> {
        trailers::breaks(self.section(self.layout.paths).unwrap_or_default(), self.layout.bodies.len()).into()
    }

    #[inline]
    fn birth(&self, scene: &Scene, body: usize) -> f64 {
        match scene.due(body) {
            0.0 => 0.0,
            due => self.late_birth(body).map_or(due, |birth| birth.max(due)),
        }
    }

    fn blur(&self, body: usize) -> f64 {
        self.path(body).map_or(0.0, |path| 0.5 * (path.tick() + touches::TICK))
    }

    fn rest(&self, body: usize, _end: f64) -> f64 {
        self.path(body).map_or(0.0, |path| path.rest())
    }

    #[inline]
    fn scan(&self, body: usize, window: TimeSpan, visitor: &mut impl SpanVisitor) -> ControlFlow<()> {
        match self.path(body) {
            Some(path) => path.scan(window, visitor),
            None => visitor.visit(window, None, &|_| self.fixed_state(body)),
        }
    }
}
