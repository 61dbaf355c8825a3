//! One stored world.

use std::sync::Arc;

use manyworlds_physics::{BodyState, Diverged};

use crate::block::Block;
use crate::course::Course;
use crate::record::Record;
use crate::store::Header;
use crate::{Motion, Usage, polyline};

/// Lines that are drawn may stray from a path by this many of its tolerances.
const DRAWN: f64 = 2.0;

/// One world as it is stored, to look at without simulating. Cheap to make and to clone.
#[derive(Clone, Debug)]
pub struct World {
    pub(super) header: Arc<Header>,
    pub(super) block: Arc<Block>,
    pub(super) row: usize,
}

impl World {
    pub(crate) fn record(&self) -> Record<'_> {
        self.block.record(self.row, &self.header.layout)
    }

    /// Whether its bodies end where a motion's do, as closely as their last poses are stored.
    pub(super) fn ends_as(&self, motion: &Motion) -> bool {
        /// In radians.
        const ROUNDING: f64 = 2e-4;
        let layout = &self.header.layout;
        layout.simulated().all(|body| {
            let (a, b) = (self.state(body, layout.duration), motion.state(body, layout.duration));
            let lever = layout.bodies[body].center().norm();
            let distance = 1e-6 * (b.position.norm() + 1.0) + ROUNDING * lever;
            (a.position - b.position).norm() <= distance
                && 2.0 * (a.rotation.inverse() * b.rotation).imag().norm() <= ROUNDING
        })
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

    /// Replaces `points` with the path of a body's origin, as x, y, z and time.
    pub fn polyline(&self, body: usize, points: &mut Vec<[f32; 4]>) {
        let layout = &self.header.layout;
        match self.failure() {
            Some(_) => points.clear(),
            None => polyline::trace(
                &self.record(),
                body,
                layout.duration,
                DRAWN * layout.bodies[body].tolerance.distance,
                points,
            ),
        }
    }
}
