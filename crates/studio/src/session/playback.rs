//! The motion in view, and the playhead.

use std::sync::{Arc, OnceLock};

use manyworlds_formats::Color;
use manyworlds_physics::Simulation;
use manyworlds_shot::{Bounce, Goal, GoalKind, Shot, is_born};
use manyworlds_worlds::{Judge, Motion, Playable, Recipe, Usage};
use nalgebra::{Isometry3, Point3, Translation3};

use super::Session;
use super::batch::steps_of;
use super::frames::FramePoses;
use super::unfinished::{self, HeadStart, Unfinished};
use crate::Error;
use crate::document::{ChosenWorld, SavedTake};
use crate::render::{LineSegment, Lines, WHITE};
use crate::stage::{Stage, path_segments};
use crate::worker::{JobContext, JobSystem, Worker};

/// Worlds that show the spread of a throw.
const SPREAD: u64 = 24;
/// The most bounces of a body that are marked.
const MARKED: usize = 20;

/// One world, ready to play.
pub struct Playing {
    pub choice: ChosenWorld,
    /// The stage of the shot that the motion belongs to.
    pub stage: Arc<Stage>,
    /// Whether that is a take's own shot, which moves otherwise than the document's.
    pub is_foreign: bool,
    pub motion: Motion,
    pub usage: Usage,
    /// On each body.
    pub paint: Vec<Option<Color>>,
    /// White.
    pub paths: Lines,
    pub extent: Vec<Point3<f64>>,
    /// Of all its bodies, if it was simulated.
    pub(super) steps: Option<u64>,
    frames: Option<FramePoses>,
    /// For each body, once they are asked for: its bounces, and when it comes to rest.
    events: Vec<OnceLock<(Vec<Bounce>, Option<f64>)>>,
    /// One for each of the shot's goals.
    standings: Vec<GoalStatus>,
}

pub struct GoalStatus {
    kind: GoalKind,
    index: usize,
    pub met: bool,
    /// The one of the goal's bodies that meets it, or comes closest.
    pub body: usize,
    pub description: String,
    /// For each place of a formation.
    pub filled: Vec<bool>,
}

impl Playing {
    /// `simulate` is called unless the motion is stored, or is that of `earlier`.
    fn new(
        stage: &Arc<Stage>,
        choice: ChosenWorld,
        earlier: Option<&Self>,
        simulate: impl FnOnce(&ChosenWorld) -> Result<Motion, manyworlds_worlds::Error>,
    ) -> Result<Self, Error> {
        let is_same = |it: &&Self| {
            it.choice == choice && !it.is_foreign && it.stage.shot.end_time() == stage.shot.end_time()
        };
        let (shot, motion) = match earlier.filter(is_same) {
            Some(earlier) => (stage.shot.clone(), earlier.motion.clone()),
            None => choice.motion(&stage.shot, simulate)?,
        };
        let is_foreign = !Arc::ptr_eq(&shot, &stage.shot);
        let goals = if is_foreign { &[] } else { &shot.goals[..] };
        let standings = goals.iter().map(|goal| {
            let judge = Judge::new(&shot, goal);
            let verdict = judge.verdict_of(&motion);
            let (met, body, description) = (verdict.met, verdict.body, judge.describe(&verdict));
            let filled = judge.occupants_of(&motion).iter().map(|it| it.margin >= 0.0).collect();
            GoalStatus { kind: goal.kind, index: goal.index, met, body, description, filled }
        });
        let standings = standings.collect();
        let stage = if is_foreign { Arc::new(Stage::new(shot, Some(stage))) } else { stage.clone() };
        let paths = stage.path_lines(&motion, stage.leading(), 2.0, WHITE);
        let (extent, usage) = (stage.extent(&motion), motion.usage());
        let events = vec![OnceLock::new(); stage.props.len()];
        let frames = FramePoses::new(&stage.shot, &motion);
        let steps = steps_of(&motion, stage.props.len());
        let paint = motion.paint(&stage.shot);
        Ok(Self {
            choice,
            is_foreign,
            usage,
            paint,
            paths,
            extent,
            steps,
            frames,
            events,
            standings,
            stage,
            motion,
        })
    }

    fn events(&self, body: usize) -> &(Vec<Bounce>, Option<f64>) {
        self.events[body].get_or_init(|| (self.motion.bounces(body), self.motion.settles(body)))
    }

    pub fn misses_a_goal(&self) -> bool {
        self.standings.iter().any(|standing| !standing.met)
    }

    pub fn standing(&self, kind: GoalKind, index: usize) -> Option<&GoalStatus> {
        self.standings.iter().find(|it| (it.kind, it.index) == (kind, index))
    }
}

/// What the worker that plays the world in view sends.
enum Played {
    SoFar(Box<Unfinished>),
    Whole(Arc<Playing>),
}

pub struct Playback {
    /// The playhead, in physical seconds. It is on a frame except while playing.
    pub time: f64,
    pub running: bool,
    /// The first and the last time to play, each on a frame, unless the whole shot is played.
    pub range: Option<[f64; 2]>,
    /// Seconds on screen that are played in one real second.
    pub speed: f64,
    /// The seconds on screen between which the timeline shows the shot, if it does not show all.
    pub zoom: Option<[f64; 2]>,
    /// The take that is shown beside the world in view.
    pub compared: Option<Arc<Playing>>,
    /// The chosen world that was in view when an edit changed the motion.
    pub(super) left_behind: Option<Arc<Playing>>,
    /// A few sampled paths, in white.
    pub spread: Arc<[LineSegment]>,
    playing: Option<Arc<Playing>>,
    /// The frames so far of a world that is slow to simulate. They stand in for `playing`.
    unfinished: Option<Box<Unfinished>>,
    /// The world that a drag last came to, as far as the drag has run it.
    pub(super) head_start: Option<Arc<HeadStart>>,
    asked: Option<(Arc<Stage>, ChosenWorld)>,
    spread_asked: Option<(u64, usize)>,
    player: Worker<Played>,
    comparer: Worker<Playing>,
    spread_worker: Worker<Arc<[LineSegment]>>,
}

impl Playback {
    pub fn new(jobs: &JobSystem) -> Self {
        Self {
            time: 0.0,
            running: false,
            range: None,
            speed: 1.0,
            zoom: None,
            compared: None,
            left_behind: None,
            spread: Arc::default(),
            playing: None,
            unfinished: None,
            head_start: None,
            asked: None,
            spread_asked: None,
            player: jobs.worker(),
            comparer: jobs.worker(),
            spread_worker: jobs.worker(),
        }
    }

    /// Says whether another world has come into view.
    pub(super) fn update(&mut self, stage: &Arc<Stage>, choice: ChosenWorld) -> bool {
        self.compared = self.comparer.latest().map(Arc::new).or(self.compared.take());
        self.spread = self.spread_worker.latest().unwrap_or_else(|| self.spread.clone());
        let (arrived, so_far) = match self.player.latest() {
            Some(Played::Whole(playing)) => (Some(playing), None),
            Some(Played::SoFar(so_far)) => (None, Some(so_far)),
            None => (None, self.unfinished.take()),
        };
        let is_new = arrived
            .as_ref()
            .is_some_and(|new| self.playing.as_ref().is_none_or(|old| old.choice != new.choice));
        let is_outdated = |it: &Arc<Playing>| {
            !it.choice.setup.agrees_with(&stage.shot.setup)
                && it.choice != ChosenWorld::as_written(&it.stage.shot)
        };
        self.left_behind = self.playing.clone().filter(is_outdated).or(self.left_behind.take());
        self.playing = arrived.or(self.playing.take()).filter(|_| so_far.is_none());
        self.unfinished = so_far.filter(|it| it.is_of(&stage.shot, &choice));
        if !self.asked.as_ref().is_some_and(|asked| Arc::ptr_eq(&asked.0, stage) && asked.1 == choice) {
            self.asked = Some((stage.clone(), choice));
            self.simulate();
        }
        is_new
    }

    /// Works out the world that was last asked for, going on from the frames that it has.
    pub fn simulate(&mut self) {
        let Some((stage, choice)) = self.asked.clone() else { return };
        let (earlier, so_far) =
            (self.playing.clone(), self.unfinished.as_ref().map(|it| it.simulation.clone()));
        self.head_start.take_if(|it| (it.motion_key, &it.recipe) != (stage.shot.motion_key, &choice.recipe));
        let head_start = self.head_start.clone();
        self.player.stop();
        self.player.follow(move |job| {
            let simulate = |choice: &ChosenWorld| {
                let show = |so_far| job.send(Played::SoFar(Box::new(so_far)));
                unfinished::simulate(
                    &stage.shot,
                    choice,
                    so_far,
                    head_start.as_deref(),
                    &|| job.is_cancelled(),
                    show,
                )
            };
            job.send(Played::Whole(Arc::new(Playing::new(&stage, choice, earlier.as_deref(), simulate)?)));
            Ok(())
        });
    }

    /// Stops a simulation whose frames are being shown, and keeps them.
    pub fn stop(&self) {
        if self.unfinished.is_some() {
            self.player.stop();
        }
    }

    /// The time up to which the world in view has been simulated, if it is unfinished.
    pub fn reached(&self) -> Option<f64> {
        self.unfinished.as_ref().map(|it| it.simulation.time())
    }

    pub fn is_busy(&self) -> bool {
        self.player.is_busy() || self.comparer.is_busy() || self.spread_worker.is_busy()
    }

    pub fn is_simulating(&self) -> bool {
        self.player.is_busy()
    }

    pub fn restart(&mut self) {
        (self.time, self.running) = (self.range.map_or(0.0, |range| range[0]), true);
    }
}

impl Session {
    /// The world in view. It may lag the document, but its bodies are those of [`Self::scene`].
    pub fn playing(&self) -> Option<&Arc<Playing>> {
        let playing = self.playback.playing.as_ref();
        playing.filter(|it| it.is_foreign || it.stage.props.len() == self.stage.props.len())
    }

    /// The frames so far of the world in view, unless they are of the shot as it was before an edit.
    pub(super) fn unfinished(&self) -> Option<&Unfinished> {
        self.playback.unfinished.as_deref().filter(|it| it.motion_key == self.shot().motion_key)
    }

    /// What is drawn: the document's shot, unless the world in view is a take of another.
    pub fn scene(&self) -> &Arc<Stage> {
        self.playing().filter(|it| it.is_foreign).map_or(&self.stage, |it| &it.stage)
    }

    pub fn is_foreign(&self) -> bool {
        self.playing().is_some_and(|it| it.is_foreign)
    }

    /// The motion in view, unless it is that of another shot.
    pub fn motion(&self) -> Option<&Motion> {
        self.playing().filter(|it| !it.is_foreign).map(|it| &it.motion)
    }

    /// The pose of one of the document's bodies. An edit of a start pose shows before it has been simulated.
    pub fn pose(&self, body: usize, time: f64) -> Isometry3<f64> {
        let prop = &self.stage.props[body];
        if let Some(so_far) = self.unfinished() {
            return so_far.pose(body, time);
        }
        let is_current = self.playing().is_some_and(|it| it.stage.shot.motion_key == self.shot().motion_key);
        self.motion()
            .filter(|_| prop.moves && (time > 0.0 || is_current))
            .map_or(prop.start, |motion| motion.pose(body, time))
    }

    pub fn position(&self, body: usize, time: f64) -> Point3<f64> {
        self.pose(body, time).translation.vector.into()
    }

    /// How the world in view stands to a goal.
    pub fn status(&self, goal: &Goal) -> Option<&GoalStatus> {
        self.playing()?.standing(goal.kind, goal.index)
    }

    /// The pose of one of the bodies of [`Self::scene`], at the playhead.
    pub fn drawn_pose(&self, body: usize) -> Isometry3<f64> {
        if self.is_exploded() {
            let pose = self.pose(body, 0.0);
            return Translation3::from(self.stage.explosion(body, &pose, self.explosion)) * pose;
        }
        let (foreign, time) = (self.playing().filter(|it| it.is_foreign), self.playback.time);
        let frames = match self.unfinished() {
            Some(so_far) => so_far.frames.as_ref(),
            None => self.playing().and_then(|it| it.frames.as_ref()).filter(|_| time > 0.0),
        };
        if let Some(frames) = frames.filter(|_| self.scene().props[body].moves) {
            return frames.pose(body, time);
        }
        foreign.map_or_else(|| self.pose(body, time), |playing| playing.motion.pose(body, time))
    }

    /// Whether a body of what is drawn has appeared by the playhead, and is not hidden.
    pub fn is_drawn(&self, body: usize) -> bool {
        let birth = match self.unfinished() {
            Some(so_far) => so_far.simulation.recording().birth(body),
            None => self.playing().map_or_else(|| self.shot().scene.due(body), |it| it.motion.birth(body)),
        };
        is_born(birth, self.playback.time) && !self.is_hidden(body)
    }

    /// When physics takes one of the document's bodies over in the world in view. That is infinite if it finds no room.
    pub fn release(&self, body: usize) -> Option<f64> {
        Some(self.stage.props[body].released?.max(self.motion().map_or(0.0, |motion| motion.birth(body))))
    }

    /// Whether physics has taken a body over by the playhead. A drag then steers it, and only one can be steered.
    pub fn is_under_way(&self, body: usize) -> bool {
        let time = self.playback.time;
        let released = self.release(body).zip(self.stage.uncut_prop(body).released).map(|(a, b)| a.max(b));
        // Nothing holds a piece that has come away from a fixed or a keyframed body.
        released.is_some_and(|released| time > released)
            || self.stage.whole(body).is_some() && self.intact_whole(body, time).is_none()
    }

    pub fn is_selection_under_way(&self) -> bool {
        self.stage.one_of_each_whole(&self.selected_bodies()).into_iter().any(|body| self.is_under_way(body))
    }

    /// A body's bounces in the world in view.
    pub fn bounces(&self, body: usize) -> &[Bounce] {
        self.playing().filter(|it| !it.is_foreign).map_or(&[], |playing| &playing.events(body).0)
    }

    /// The first of them, with their numbers. A limb is knocked about too often for its own to mean anything.
    pub fn marked_bounces(&self, body: usize) -> impl Iterator<Item = (usize, &Bounce)> {
        let is_limb = self.stage.family(body).is_some_and(|family| family.ragdoll.is_some());
        let until = self.stands_until(body).unwrap_or(f64::INFINITY);
        (1..=if is_limb { 0 } else { MARKED }).zip(self.bounces(body)).take_while(move |it| it.1.time < until)
    }

    /// The time from which a body rests for good in the world in view.
    pub fn settles(&self, body: usize) -> Option<f64> {
        self.playing().filter(|it| !it.is_foreign)?.events(body).1
    }

    /// The one of a goal's bodies that meets it in the world in view, or comes closest.
    pub fn body_of(&self, goal: &Goal) -> usize {
        let standing = self.status(goal);
        standing.map(|it| it.body).filter(|body| goal.bodies.contains(body)).unwrap_or(goal.bodies[0])
    }

    /// The one body that the selection is about, if there is one. Its bounces are marked. A whole has those of its
    /// first piece.
    pub fn featured(&self) -> Option<usize> {
        let is_simulated = |&body: &usize| self.stage.props[body].released.is_some();
        let watched = self.watched_bodies();
        let whole = watched
            .first()
            .and_then(|&body| self.stage.whole(body))
            .filter(|it| it.pieces.clone().eq(watched.iter().copied()));
        let bodies = Vec::from_iter(watched.into_iter().filter(is_simulated).take(2));
        match (self.selected_goal(), &bodies[..]) {
            _ if self.is_foreign() => None,
            (_, &[only]) => Some(only),
            (Some(goal), _) if goal.has_choice() => Some(self.body_of(goal)),
            _ => whole.map(|whole| whole.pieces.start),
        }
    }

    pub fn compare(&mut self, take: Option<&SavedTake>) {
        self.playback.comparer.discard();
        self.playback.compared = None;
        if let Some(take) = take.cloned() {
            let stage = self.stage.clone();
            self.playback.comparer.follow(move |job| {
                let simulate = |choice: &ChosenWorld| simulate_for(job, &stage.shot, &choice.recipe);
                job.send(Playing::new(&stage, ChosenWorld::of_take(&take, &stage.shot)?, None, simulate)?);
                Ok(())
            });
        }
    }

    /// Keeps [`Playback::spread`] up to date for a body.
    pub fn want_spread(&mut self, body: usize) {
        let asked = Some((self.shot().motion_key, body));
        if std::mem::replace(&mut self.playback.spread_asked, asked) == asked {
            return;
        }
        let shot = self.shot().clone();
        self.playback.spread_worker.stop();
        self.playback.spread_worker.follow(move |job| {
            let mut segments = Vec::new();
            for number in 0..SPREAD {
                if let Ok(motion) = simulate_for(job, &shot, &Recipe::sampled(0, number)) {
                    segments.extend(path_segments(&motion.path(body), WHITE));
                }
                if job.is_cancelled() {
                    break;
                }
            }
            job.send(segments.into());
            Ok(())
        });
    }
}

/// Simulates a world, unless the job is cancelled first.
fn simulate_for<T>(
    job: &JobContext<T>,
    shot: &Shot,
    recipe: &Recipe,
) -> Result<Motion, manyworlds_worlds::Error> {
    Motion::watched(shot, Simulation::new(&shot.scene), recipe, 0, &mut |_| !job.is_cancelled())
}
