//! One stored world.

use std::borrow::Cow;
use std::sync::Arc;

use manyworlds_physics::{BodyState, Break, Diverged, Scene};
use nalgebra::Isometry3;

use crate::Usage;
use crate::block::Block;
use crate::layout::RecordLayout;
use crate::motion_source::MotionSource;
use crate::polyline::{Playable, Polyline, trace};
use crate::record::Record;

/// Lines that are drawn may stray from a path by this many of its tolerances.
const DRAWN: f64 = 2.0;

/// One world as it is stored, to look at without simulating. Cheap to make and to clone.
#[derive(Clone, Debug)]
pub struct StoredWorld {
    pub(crate) layout: Arc<RecordLayout>,
    pub(crate) block: Arc<Block>,
    pub(crate) row: usize,
}

impl StoredWorld {
    pub(crate) fn record(&self) -> Record<'_> {
        self.block.record(self.row, &self.layout)
    }

    /// A failed world has no motion: it has no paths, and its simulated bodies are at the origin.
    pub fn failure(&self) -> Option<Diverged> {
        self.record().failure()
    }

    /// From its compressed path.
    pub fn state(&self, body: usize, time: f64) -> BodyState {
        self.record().state(body, time)
    }

    pub fn usage(&self) -> Usage {
        self.record().usage()
    }
}

impl Playable for StoredWorld {
    fn pose(&self, body: usize, time: f64) -> Isometry3<f64> {
        self.state(body, time).pose()
    }

    fn birth(&self, scene: &Scene, body: usize) -> f64 {
        self.record().birth(scene, body)
    }

    fn path(&self, body: usize) -> Polyline {
        if self.failure().is_some() {
            return Polyline::new();
        }
        let tolerance = DRAWN * self.layout.bodies[body].tolerance.distance;
        trace(&self.record(), body, self.layout.duration, tolerance)
    }

    fn breaks(&self) -> Cow<'_, [Break]> {
        if self.failure().is_some() { Cow::default() } else { self.record().breaks().into_owned().into() }
    }
}
