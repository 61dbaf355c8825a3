//! One world's motion, as export and playback see it.

use std::borrow::Cow;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use manyworlds_physics::{BodyState, Break, Impact, Scene, Simulation, Touch};
use manyworlds_shot::{Bounce, Shot};
use nalgebra::Isometry3;
use rayon::ThreadPoolBuilder;

use crate::baked::BakedMotion;
use crate::geometry::TimeSpan;
use crate::layout::horizon;
use crate::motion_source::{MotionSource, SpanVisitor};
use crate::polyline::{Playable, Polyline, trace};
use crate::recorded::RecordedMotion;
use crate::{Error, Recipe, StoredWorld, Usage};

/// How often a watched simulation is shown to its watcher.
const WATCH_EVERY: Duration = Duration::from_millis(50);

/// A world of fewer bodies has too little work in a step to share among threads.
const SHARED_BODIES: usize = 200;

/// One world's motion. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Motion {
    form: Arc<MotionData>,
    scene: Arc<Scene>,
    /// The shot's `end_time`, in seconds.
    end: f64,
    usage: Usage,
}

#[derive(Debug)]
enum MotionData {
    Simulated(Box<Simulation>),
    Baked(BakedMotion),
    Compressed(StoredWorld, Vec<Touch>, Vec<Break>),
}

/// Where a [`Motion`] comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fidelity {
    /// This engine has just simulated it.
    Simulated,
    /// A take's stored motion: exact at the shot's frames, and interpolated closely between them.
    Take,
    /// Compressed paths, since another engine made the world. Tell the user.
    Compressed,
}

impl Motion {
    /// Simulates a recipe to `shot.end_time()`, and at least 50 ms past the shot's duration.
    pub fn simulate(shot: &Shot, recipe: &Recipe) -> Result<Self, Error> {
        Self::continued(shot, Simulation::new(&shot.scene), recipe)
    }

    /// The same, from where a simulation of that recipe with all of its bodies stands.
    pub fn continued(shot: &Shot, simulation: Simulation, recipe: &Recipe) -> Result<Self, Error> {
        // A pool's own thread is at work on one of many worlds.
        let threads = usize::from(rayon::current_thread_index().is_some());
        Self::watched(shot, simulation, recipe, threads, &mut |_| true)
    }

    /// The same, while `watch` is shown the simulation about twenty times a second. If it says false, the run ends
    /// with [`Error::Cancelled`]. A large heap uses some threads, of which 0 is one for each core.
    pub fn watched(
        shot: &Shot,
        mut simulation: Simulation,
        recipe: &Recipe,
        threads: usize,
        watch: &mut dyn FnMut(&Simulation) -> bool,
    ) -> Result<Self, Error> {
        shot.may_simulate()?;
        let is_shared = threads != 1 && shot.bodies.len() >= SHARED_BODIES;
        let pool = is_shared.then(|| ThreadPoolBuilder::new().num_threads(threads).build()).transpose()?;
        simulation.use_threads(is_shared);
        loop {
            let due = Instant::now() + WATCH_EVERY;
            let mut run = || simulation.run_unless(horizon(shot), recipe, &|| Instant::now() >= due);
            match if let Some(pool) = &pool { pool.install(run) } else { run() } {
                Ok(true) => {
                    let usage = Usage::of(&shot.scene, simulation.recording(), recipe);
                    return Ok(Self::new(shot, MotionData::Simulated(Box::new(simulation)), usage));
                }
                Ok(false) if watch(&simulation) => {}
                Ok(false) => return Err(Error::Cancelled),
                Err(failure) => return Err(Error::failed(shot, failure)),
            }
        }
    }

    /// The simulation that left it, unless it was read from a store.
    pub fn simulation(&self) -> Option<&Simulation> {
        if let MotionData::Simulated(simulation) = &*self.form { Some(simulation) } else { None }
    }

    pub(crate) fn baked(shot: &Shot, take: BakedMotion, usage: Usage) -> Self {
        Self::new(shot, MotionData::Baked(take), usage)
    }

    pub(crate) fn compressed(shot: &Shot, world: StoredWorld) -> Self {
        let (mut touches, usage) = (Vec::new(), world.usage());
        world.record().touches(&mut touches);
        let breaks = world.record().breaks().into_owned();
        Self::new(shot, MotionData::Compressed(world, touches, breaks), usage)
    }

    fn new(shot: &Shot, form: MotionData, usage: Usage) -> Self {
        Self { form: Arc::new(form), scene: Arc::clone(&shot.scene), end: shot.end_time(), usage }
    }

    /// Of any body, fixed ones too. Times are held to the span that was simulated.
    pub fn state(&self, body: usize, time: f64) -> BodyState {
        match &*self.form {
            MotionData::Simulated(simulation) => {
                simulation.recording().state(body, time.min(simulation.time()).max(0.0))
            }
            MotionData::Baked(take) => take.state(body, time),
            MotionData::Compressed(world, ..) => world.state(body, time),
        }
    }

    /// When a body appears: when it is due, or later if its place is taken. It is infinite if it never finds room.
    pub fn birth(&self, body: usize) -> f64 {
        match &*self.form {
            MotionData::Simulated(simulation) => simulation.recording().birth(body),
            MotionData::Baked(take) => take.birth(&self.scene, body),
            MotionData::Compressed(world, ..) => world.record().birth(&self.scene, body),
        }
    }

    /// Those within the shot, in order of time. Compressed paths keep none.
    pub fn impacts(&self) -> Option<&[Impact]> {
        let impacts = match &*self.form {
            MotionData::Simulated(simulation) => simulation.recording().impacts(),
            MotionData::Baked(take) => &take.impacts,
            MotionData::Compressed(..) => return None,
        };
        Some(&impacts[..impacts.partition_point(|impact| impact.time <= self.end)])
    }

    /// Those that start within the shot, in order of their starts.
    pub fn touches(&self) -> &[Touch] {
        let touches = match &*self.form {
            MotionData::Simulated(simulation) => simulation.recording().touches(),
            MotionData::Baked(take) => &take.touches,
            MotionData::Compressed(_, touches, _) => touches,
        };
        &touches[..touches.partition_point(|touch| touch.start <= self.end)]
    }

    /// Those within the shot, in order of time.
    pub fn breaks(&self) -> &[Break] {
        let breaks = match &*self.form {
            MotionData::Simulated(simulation) => simulation.recording().breaks(),
            MotionData::Baked(take) => &take.breaks,
            MotionData::Compressed(.., breaks) => breaks,
        };
        &breaks[..breaks.partition_point(|it| it.time <= self.end)]
    }

    /// A body's bounces, as goals count them.
    pub fn bounces(&self, body: usize) -> Vec<Bounce> {
        Bounce::all_of(&self.scene, body, self.touches(), [self.birth(body), self.end])
    }

    /// From when a body rests for good, if it does within the shot.
    pub fn settles(&self, body: usize) -> Option<f64> {
        Some(self.rest(body, self.end)).filter(|time| time.is_finite())
    }

    pub fn fidelity(&self) -> Fidelity {
        match *self.form {
            MotionData::Simulated(_) => Fidelity::Simulated,
            MotionData::Baked(_) => Fidelity::Take,
            MotionData::Compressed(..) => Fidelity::Compressed,
        }
    }

    pub fn usage(&self) -> Usage {
        self.usage
    }
}

impl Playable for Motion {
    fn pose(&self, body: usize, time: f64) -> Isometry3<f64> {
        self.state(body, time).pose()
    }

    fn birth(&self, _: &Scene, body: usize) -> f64 {
        self.birth(body)
    }

    fn path(&self, body: usize) -> Polyline {
        trace(self, body, self.end, (self.scene.radius(body) / 200.0).min(1e-3))
    }

    fn breaks(&self) -> Cow<'_, [Break]> {
        self.breaks().into()
    }
}

impl MotionSource for Motion {
    fn state(&self, body: usize, time: f64) -> BodyState {
        self.state(body, time)
    }

    fn touches<'a>(&'a self, _: &'a mut Vec<Touch>) -> &'a [Touch] {
        self.touches()
    }

    fn birth(&self, _: &Scene, body: usize) -> f64 {
        self.birth(body)
    }

    fn breaks(&self) -> Cow<'_, [Break]> {
        self.breaks().into()
    }

    fn blur(&self, body: usize) -> f64 {
        match &*self.form {
            MotionData::Compressed(world, ..) => world.record().blur(body),
            MotionData::Simulated(_) | MotionData::Baked(_) => 0.0,
        }
    }

    fn rest(&self, body: usize, end: f64) -> f64 {
        match &*self.form {
            MotionData::Simulated(simulation) => {
                RecordedMotion::new(&self.scene, simulation.recording()).rest(body, end)
            }
            MotionData::Baked(take) => take.rest(body, end),
            MotionData::Compressed(world, ..) => world.record().rest(body, end),
        }
    }

    fn scan(&self, body: usize, window: TimeSpan, visitor: &mut impl SpanVisitor) -> ControlFlow<()> {
        match &*self.form {
            MotionData::Simulated(simulation) => {
                RecordedMotion::new(&self.scene, simulation.recording()).scan(body, window, visitor)
            }
            MotionData::Baked(take) => take.scan(body, window, visitor),
            MotionData::Compressed(world, ..) => world.record().scan(body, window, visitor),
        }
    }
}
