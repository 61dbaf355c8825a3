//! A take, made ready to play as a layer of another shot.

mod keyframes;

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use manyworlds_physics::{BodyState, Impact, Playback, Role};
use manyworlds_shot::{
    Diagnostic, LayerStart, Observable, PlayedBody, PlayedTake, Shot, Source, StateBounds, rests,
};
use rayon::prelude::*;

use crate::geometry::TimeSpan;
use crate::layout::horizon;
use crate::motion_source::{MotionSource, SpanVisitor};
use crate::sieve::Sieve;
use crate::store::StoreFile;
use crate::{Error, Fidelity, Motion, Playable, Worlds};

/// The most that a body turns in one span of a playback, in radians. A take's own spans are within it.
const WIDEST_TURN: f64 = 0.1;
/// Spans of fewer seconds are left to the one before, since their rates would be all rounding.
const SHORTEST: f64 = 1e-12;

/// Reads a `.toml` shot with its layers, or a glTF scene that carries physics.
pub fn load_shot(path: &Path) -> Result<Shot, Diagnostic> {
    Shot::load_with(path, read_take)
}

/// Builds a shot with its layers. A file that `source` lacks is read from `folder`, if there is one.
pub fn build_shot(source: &Source, folder: Option<&Path>) -> Result<Shot, Diagnostic> {
    Shot::build_with(source, folder, read_take)
}

/// The motion is that which an export of the store would write.
pub(crate) fn read_take(name: &str, bytes: Arc<[u8]>, start: LayerStart) -> Result<PlayedTake, String> {
    let open = || {
        let worlds = Worlds::read(StoreFile::in_memory(Path::new(name), bytes))?;
        if worlds.count() == 0 && worlds.damage().is_some() {
            return Err(Error::Damaged { store: name.into(), what: "its world cannot be read".into() });
        }
        let take = worlds.take(worlds.only()?)?;
        Ok((take.motion(0)?, Arc::clone(take.shot())))
    };
    let (motion, shot) = open().map_err(|error| match error {
        Error::NotOne { count, .. } => {
            format!("it holds {count} worlds, and a layer plays one\nhelp: `manyworlds export {name} --world N -o take.worlds` keeps one as a take")
        }
        Error::NotAStore { .. } => "it is not a take\nhelp: `-o NAME.worlds` writes one, in `simulate`, `solve` and `export`".into(),
        error => error.to_string(),
    })?;
    let start = match start {
        LayerStart::At(time) => shot.clock().resolve(time),
        LayerStart::End => shot.duration,
    };
    if start < 0.0 {
        return Err(format!("the layer's `start` is before its first frame, {}", shot.start_frame));
    }
    let paint = motion.paint(&shot);
    let play = |body: usize| PlayedBody { paint: paint[body], ..play(&shot, &motion, body, start) };
    let mut impacts = shot.with_layer_impacts(motion.impacts().unwrap_or_default());
    impacts.retain(|impact| impact.time >= start);
    let doubt = "was made by another version of the engine, so its compressed paths are played";
    Ok(PlayedTake {
        bodies: (0..shot.bodies.len()).into_par_iter().map(play).collect(),
        impacts: impacts.into_iter().map(|it| Impact { time: it.time - start, ..it }).collect(),
        doubts: Vec::from_iter((motion.fidelity() == Fidelity::Compressed).then(|| doubt.into())),
        start,
        shot,
    })
}

fn play(shot: &Shot, motion: &Motion, body: usize, start: f64) -> PlayedBody {
    let (written, end) = (&shot.scene.blueprint().bodies[body], horizon(shot));
    let moving = (!matches!(written.role, Role::Fixed)).then(|| {
        let everything = StateBounds::reading([Observable::State]);
        let sieve = Sieve::new(&everything, f64::NEG_INFINITY);
        let mut copier = Copier { playback: Playback::new(written.mass.center), start, sieve };
        if start < end {
            let _ = motion.scan(body, [start, end], &mut copier);
        }
        copier.playback.hold((end - start).max(0.0), &motion.state(body, end));
        let keyframes =
            keyframes::of(copier.playback.segments(), &written.mass.center, shot.scene.radius(body));
        (Arc::new(copier.playback), keyframes)
    });
    let first = moving.as_ref().and_then(|(playback, _)| playback.segments().get(0)).map(|it| it.at(0.0));
    PlayedBody {
        pose: first.unwrap_or_else(|| motion.state(body, 0.0)).pose(),
        born: Some(motion.birth(body))
            .filter(|&birth| birth <= end)
            .map_or(f64::INFINITY, |birth| (birth - start).max(0.0)),
        motion: moving,
        is_cut_short: !rests(&motion.state(body, end)),
        paint: None,
    }
}

/// Copies each smooth stretch of a motion into a playback, whose time 0 is `start`.
struct Copier<'a> {
    playback: Playback,
    start: f64,
    sieve: Sieve<'a>,
}

impl SpanVisitor for Copier<'_> {
    fn sieve(&self) -> &Sieve<'_> {
        &self.sieve
    }

    fn visit(
        &mut self,
        [from, to]: TimeSpan,
        _: Option<f64>,
        at: &impl Fn(f64) -> BodyState,
    ) -> ControlFlow<()> {
        /// A damaged take could claim any spin.
        const MOST_PARTS: f64 = 1e4;
        let between =
            |[from, to]: TimeSpan, share: f64| if share == 1.0 { to } else { from + (to - from) * share };
        let parts = (at(from).spin.norm() * (to - from) / WIDEST_TURN).clamp(0.0, MOST_PARTS).floor() + 1.0;
        for part in (0..parts as u32).filter(|_| to - from >= SHORTEST).map(f64::from) {
            let span = [part, part + 1.0].map(|part| between([from, to], part / parts));
            self.playback.push(span.map(|time| time - self.start), &|share| at(between(span, share)));
        }
        ControlFlow::Continue(())
    }
}
