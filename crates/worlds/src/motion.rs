//! One world's motion, as export and playback see it.

use std::ops::ControlFlow;
use std::sync::Arc;

use manyworlds_physics::{BodyState, Impact, Scene, Simulation, Touch};
use manyworlds_shot::{Bounce, Shot};

use crate::course::{Course, Visitor};
use crate::geometry::Span;
use crate::layout::OVERRUN;
use crate::run::Run;
use crate::take::Take;
use crate::{Error, Recipe, Usage, World, polyline};

/// One world's motion. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Motion {
    form: Arc<Form>,
    scene: Arc<Scene>,
    /// The shot's `end_time`, in seconds.
    end: f64,
    usage: Usage,
}

#[derive(Debug)]
enum Form {
    Simulated(Box<Simulation>),
    Take(Take),
    Compressed(World, Vec<Touch>),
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

/// How far a world is simulated for export, in seconds.
pub(crate) fn horizon(shot: &Shot) -> f64 {
    shot.end_time().max(shot.duration + OVERRUN)
}

impl Motion {
    /// Simulates a recipe to `shot.end_time()`, and at least 50 ms past the shot's duration.
    pub fn simulate(shot: &Shot, recipe: &Recipe) -> Result<Self, Error> {
        Self::continued(shot, Simulation::new(&shot.scene), recipe)
    }

    /// The same, from where a simulation of that recipe with all of its bodies stands.
    pub fn continued(shot: &Shot, mut simulation: Simulation, recipe: &Recipe) -> Result<Self, Error> {
        shot.may_simulate()?;
        simulation.run_until(horizon(shot), recipe).map_err(|failure| Error::failed(shot, failure))?;
        let usage = Usage::of(&shot.scene, simulation.recording(), recipe);
        Ok(Self::new(shot, Form::Simulated(Box::new(simulation)), usage))
    }

    pub(crate) fn of_take(shot: &Shot, take: Take, usage: Usage) -> Self {
        Self::new(shot, Form::Take(take), usage)
    }

    pub(crate) fn compressed(shot: &Shot, world: World) -> Self {
        let (mut touches, usage) = (Vec::new(), world.usage());
        world.record().touches(&mut touches);
        Self::new(shot, Form::Compressed(world, touches), usage)
    }

    fn new(shot: &Shot, form: Form, usage: Usage) -> Self {
        Self { form: Arc::new(form), scene: Arc::clone(&shot.scene), end: shot.end_time(), usage }
    }

    /// Of any body, fixed ones too. Times are held to the span that was simulated.
    pub fn state(&self, body: usize, time: f64) -> BodyState {
        match &*self.form {
            Form::Simulated(simulation) => {
                simulation.recording().state(body, time.min(simulation.time()).max(0.0))
            }
            Form::Take(take) => take.state(body, time),
            Form::Compressed(world, _) => world.state(body, time),
        }
    }

    /// Those within the shot, in order of time. Compressed paths keep none.
    pub fn impacts(&self) -> Option<&[Impact]> {
        let impacts = match &*self.form {
            Form::Simulated(simulation) => simulation.recording().impacts(),
            Form::Take(take) => &take.impacts,
            Form::Compressed(..) => return None,
        };
        Some(&impacts[..impacts.partition_point(|impact| impact.time <= self.end)])
    }

    /// Those that start within the shot, in order of their starts.
    pub fn touches(&self) -> &[Touch] {
        let touches = match &*self.form {
            Form::Simulated(simulation) => simulation.recording().touches(),
            Form::Take(take) => &take.touches,
            Form::Compressed(_, touches) => touches,
        };
        &touches[..touches.partition_point(|touch| touch.start <= self.end)]
    }

    /// A body's bounces, as goals count them.
    pub fn bounces(&self, body: usize) -> Vec<Bounce> {
        Bounce::all_of(&self.scene, body, self.touches(), self.end)
    }

    /// From when a body rests for good, if it does within the shot.
    pub fn settles(&self, body: usize) -> Option<f64> {
        Some(self.rest(body, self.end)).filter(|time| time.is_finite())
    }

    pub fn fidelity(&self) -> Fidelity {
        match *self.form {
            Form::Simulated(_) => Fidelity::Simulated,
            Form::Take(_) => Fidelity::Take,
            Form::Compressed(..) => Fidelity::Compressed,
        }
    }

    pub fn usage(&self) -> Usage {
        self.usage
    }

    /// Replaces `points` with the path of a body's origin, as x, y, z and time.
    pub fn polyline(&self, body: usize, points: &mut Vec<[f32; 4]>) {
        polyline::trace(self, body, self.end, (self.scene.radius(body) / 200.0).min(1e-3), points);
    }
}

impl Course for Motion {
    fn state(&self, body: usize, time: f64) -> BodyState {
        self.state(body, time)
    }

    fn touches<'a>(&'a self, _: &'a mut Vec<Touch>) -> &'a [Touch] {
        self.touches()
    }

    fn blur(&self, body: usize) -> f64 {
        match &*self.form {
            Form::Compressed(world, _) => world.record().blur(body),
            Form::Simulated(_) | Form::Take(_) => 0.0,
        }
    }

    fn rest(&self, body: usize, end: f64) -> f64 {
        match &*self.form {
            Form::Simulated(simulation) => Run::new(&self.scene, simulation.recording()).rest(body, end),
            Form::Take(take) => take.rest(body, end),
            Form::Compressed(world, _) => world.record().rest(body, end),
        }
    }

    fn scan(&self, body: usize, window: Span, visitor: &mut impl Visitor) -> ControlFlow<()> {
        match &*self.form {
            Form::Simulated(simulation) => {
                Run::new(&self.scene, simulation.recording()).scan(body, window, visitor)
            }
            Form::Take(take) => take.scan(body, window, visitor),
            Form::Compressed(world, _) => world.record().scan(body, window, visitor),
        }
    }
}
