//! A loaded, checked shot.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use manyworlds_formats::Original;
use manyworlds_physics::Scene;
use nalgebra::Vector3;

use crate::names::{BodyNames, NameIndex};
use crate::{
    Arrangement, BodyGroup, Camera, Clock, Diagnostic, FrameRate, Goal, MotionSignature, Ragdoll, ShotBody,
    ShotLayer, ShotPaint, Source, Speed, TakeReader, Time, Visual, VisualShape,
};

/// What the artist has set up, checked and compiled. Bodies have the same indices here and in the scene.
#[derive(Clone, Debug)]
pub struct Shot {
    /// With exactly the files that the shot uses.
    pub source: Source,
    /// In physical seconds, as every time inside the program is: [`Self::clock`] converts.
    pub duration: f64,
    /// The same on screen, as it is written.
    pub screen_duration: f64,
    pub speed: Speed,
    pub fps: FrameRate,
    /// The number that time 0 has in the artist's own program.
    pub start_frame: i32,
    pub bodies: Vec<ShotBody>,
    /// Names that stand for several bodies.
    pub groups: Vec<BodyGroup>,
    /// Of the tables that have `arrange`.
    pub arrangements: Vec<Arc<Arrangement>>,
    pub names: Arc<NameIndex>,
    pub ragdolls: Vec<Ragdoll>,
    pub cameras: Vec<Arc<Camera>>,
    /// In the file's order, with those that are switched off.
    pub goals: Vec<Goal>,
    pub layers: Vec<ShotLayer>,
    pub paints: Vec<ShotPaint>,
    /// What read its layers, and can read those of an edit.
    pub take_reader: TakeReader,
    pub import: Option<Original>,
    /// The files on disk that it was read from, which no output may overwrite.
    pub inputs: Vec<PathBuf>,
    /// Its blueprint has each body's role, start, material and limits, and the joints and forces.
    pub scene: Arc<Scene>,
    /// Where something was guessed or ignored.
    pub warnings: Vec<Diagnostic>,
    /// A hash of all that decides the motion, the duration included. Names, goals, cameras, colours, the frame
    /// rate, comments and spelling leave it alone. Compare it between shots; never store it.
    pub motion_key: u64,
    /// For a looser comparison, in which the duration and the order of the bodies may differ too.
    pub setup: Arc<MotionSignature>,
}

impl Shot {
    /// Why no new world of a stored shot may be simulated.
    pub fn refusal(&self) -> Option<&Diagnostic> {
        self.warnings.iter().find(|warning| warning.is_refusal)
    }

    /// The same as an error.
    pub fn may_simulate(&self) -> Result<(), Diagnostic> {
        self.refusal().cloned().map_or(Ok(()), Err)
    }

    /// The index of a body, or an error that suggests the nearest name.
    pub fn body(&self, name: &str) -> Result<usize, Diagnostic> {
        let names = BodyNames::of(self);
        names.find(name).ok_or_else(|| self.unknown(name, &names))
    }

    /// The bodies of a group, or else the one body, that has this name.
    pub fn bodies_named(&self, name: &str) -> Result<Vec<usize>, Diagnostic> {
        let names = BodyNames::of(self);
        names.find_all(name).ok_or_else(|| self.unknown(name, &names))
    }

    /// Those of several bodies and groups, rising and without repeats.
    pub fn all_named(&self, names: &[String]) -> Result<Vec<usize>, Diagnostic> {
        let named: Vec<_> = names.iter().map(|name| self.bodies_named(name)).collect::<Result<_, _>>()?;
        Ok(BTreeSet::from_iter(named.concat()).into_iter().collect())
    }

    /// Whether a new body cannot have this name, which is also its id.
    pub fn is_taken(&self, name: &str) -> bool {
        let mut ids = self.scene.blueprint().bodies.iter().map(|body| body.id.strip_prefix(name));
        self.bodies_named(name).is_ok() || ids.any(|rest| matches!(rest, Some("" | ".1")))
    }

    /// The index of another shot's body: that which has its id, or else its name.
    pub fn counterpart(&self, other: &Self, body: usize) -> Option<usize> {
        let namesake = || self.names.body(&other.bodies[body].name);
        other.setup.index_in(&self.setup, body).or_else(namesake)
    }

    fn unknown(&self, name: &str, names: &BodyNames) -> Diagnostic {
        Diagnostic::new(&self.source.name, format!("no body is named {name:?}")).help(names.help(name))
    }

    /// The pattern that a body is a copy in.
    pub fn arrangement_of(&self, body: usize) -> Option<&Arc<Arrangement>> {
        let place = self.arrangements.binary_search_by_key(&self.bodies[body].table?, |it| it.table);
        Some(&self.arrangements[place.ok()?])
    }

    /// The sizes of a brick that its pattern has cut short.
    pub fn own_box(&self, body: usize) -> Option<Vector3<f64>> {
        let whole = self.arrangement_of(body)?.brick?;
        match self.bodies[body].uncut().visuals[..] {
            [Visual { geometry: VisualShape::Box { size }, .. }] if size != whole => Some(size),
            _ => None,
        }
    }

    pub fn clock(&self) -> Clock {
        Clock { fps: self.fps, start_frame: self.start_frame, speed: self.speed.clone() }
    }

    /// The physical time that the artist means, or an error if it is outside the shot.
    pub fn time(&self, time: Time) -> Result<f64, Diagnostic> {
        let clock = self.clock();
        clock.within(time, self.end_time()).ok_or_else(|| {
            let cause = format!("{time} is outside the shot: times run from {}", clock.extent(self.duration));
            Diagnostic::new(&self.source.name, cause)
        })
    }

    /// Frames run from 0 to this one, which may fall up to half a frame either side of the duration.
    pub fn last_frame(&self) -> usize {
        self.fps.frame_at(self.screen_duration)
    }

    /// How far to simulate, so that both the duration and the last frame are reached.
    pub fn end_time(&self) -> f64 {
        self.duration.max(self.clock().time_of(self.last_frame()))
    }
}
