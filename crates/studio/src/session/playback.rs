//! The motion in view, and the playhead.

use std::sync::Arc;

use manyworlds_shot::GoalKind;
use manyworlds_worlds::{Judge, Motion, Recipe, Usage};
use nalgebra::{Isometry3, Point3};

use super::Session;
use crate::Error;
use crate::command::Switch;
use crate::document::{Choice, Take};
use crate::render::{Lines, Segment};
use crate::stage::{Stage, Trace, path_segments};
use crate::worker::{Crew, Worker};

/// Worlds that show the spread of a throw.
const SPREAD: u64 = 24;

/// One world, ready to play.
pub struct Playing {
    pub choice: Choice,
    /// That of the shot that the motion belongs to.
    pub stage: Arc<Stage>,
    /// Whether that is a take's own shot, which moves otherwise than the document's.
    pub is_foreign: bool,
    pub motion: Motion,
    pub usage: Usage,
    /// White.
    pub paths: Lines,
    pub extent: Vec<Point3<f64>>,
    /// One for each of the shot's goals.
    standings: Vec<Standing>,
}

pub struct Standing {
    kind: GoalKind,
    index: usize,
    pub met: bool,
    pub description: String,
}

impl Playing {
    fn new(stage: &Arc<Stage>, choice: Choice, earlier: Option<&Self>) -> Result<Self, Error> {
        let is_same = |it: &&Self| {
            it.choice == choice && !it.is_foreign && it.stage.shot.end_time() == stage.shot.end_time()
        };
        let (shot, motion) = match earlier.filter(is_same) {
            Some(earlier) => (stage.shot.clone(), earlier.motion.clone()),
            None => choice.motion(&stage.shot)?,
        };
        let is_foreign = !Arc::ptr_eq(&shot, &stage.shot);
        let goals = if is_foreign { &[] } else { &shot.goals[..] };
        let standings = goals.iter().map(|goal| {
            let judge = Judge::new(&shot, goal);
            let verdict = judge.verdict_of(&motion);
            Standing {
                kind: goal.kind,
                index: goal.index,
                met: verdict.met,
                description: judge.describe(&verdict),
            }
        });
        let standings = standings.collect();
        let stage = if is_foreign { Arc::new(Stage::new(shot, Some(stage))) } else { stage.clone() };
        let paths = stage.path_lines(&motion, &Vec::from_iter(stage.moving()), 2.0, [u8::MAX; 4]);
        let extent = stage.extent(&motion);
        Ok(Self { choice, is_foreign, usage: motion.usage(), paths, extent, standings, stage, motion })
    }

    pub fn standing(&self, kind: GoalKind, index: usize) -> Option<&Standing> {
        self.standings.iter().find(|it| (it.kind, it.index) == (kind, index))
    }
}

pub struct Playback {
    /// In seconds. It is on a frame except while playing.
    pub time: f64,
    pub running: bool,
    /// The take that is shown beside the world in view.
    pub compared: Option<Arc<Playing>>,
    /// A few sampled paths, in white.
    pub spread: Arc<[Segment]>,
    playing: Option<Arc<Playing>>,
    asked: Option<(Arc<Stage>, Choice)>,
    spread_asked: Option<(u64, usize)>,
    player: Worker<Playing>,
    comparer: Worker<Playing>,
    spreader: Worker<Arc<[Segment]>>,
}

impl Playback {
    pub fn new(crew: &Crew) -> Self {
        Self {
            time: 0.0,
            running: false,
            compared: None,
            spread: Arc::default(),
            playing: None,
            asked: None,
            spread_asked: None,
            player: crew.worker(),
            comparer: crew.worker(),
            spreader: crew.worker(),
        }
    }

    /// Says whether another world has come into view.
    pub(super) fn update(&mut self, stage: &Arc<Stage>, choice: Choice) -> bool {
        self.compared = self.comparer.latest().map(Arc::new).or(self.compared.take());
        self.spread = self.spreader.latest().unwrap_or_else(|| self.spread.clone());
        let arrived = self.player.latest().map(Arc::new);
        let is_new = arrived
            .as_ref()
            .is_some_and(|new| self.playing.as_ref().is_none_or(|old| old.choice != new.choice));
        self.playing = arrived.or(self.playing.take());
        if !self.asked.as_ref().is_some_and(|asked| Arc::ptr_eq(&asked.0, stage) && asked.1 == choice) {
            self.asked = Some((stage.clone(), choice.clone()));
            let (stage, earlier) = (stage.clone(), self.playing.clone());
            self.player
                .follow(move |link| Playing::new(&stage, choice, earlier.as_deref()).map(|it| link.send(it)));
        }
        is_new
    }

    pub fn is_busy(&self) -> bool {
        self.player.is_busy() || self.comparer.is_busy() || self.spreader.is_busy()
    }

    pub fn restart(&mut self) {
        (self.time, self.running) = (0.0, true);
    }
}

impl Session {
    /// It may be a moment behind the document, but its bodies are those of [`Self::scene`].
    pub fn playing(&self) -> Option<&Arc<Playing>> {
        self.playback
            .playing
            .as_ref()
            .filter(|it| it.is_foreign || it.stage.props.len() == self.stage.props.len())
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

    /// Of one of the document's bodies. An edit of a start pose shows before the new motion has been simulated.
    pub fn pose(&self, body: usize, time: f64) -> Isometry3<f64> {
        let prop = &self.stage.props[body];
        let is_current = self.playing().is_some_and(|it| it.choice.motion_key == self.shot().motion_key);
        self.motion()
            .filter(|_| prop.moves && (time > 0.0 || is_current))
            .map_or(prop.start, |motion| motion.pose(body, time))
    }

    /// Of one of the bodies of [`Self::scene`], at the playhead.
    pub fn drawn_pose(&self, body: usize) -> Isometry3<f64> {
        let (foreign, time) = (self.playing().filter(|it| it.is_foreign), self.playback.time);
        foreign.map_or_else(|| self.pose(body, time), |playing| playing.motion.pose(body, time))
    }

    pub fn last_time(&self) -> f64 {
        self.shot().fps.time_of(self.shot().last_frame())
    }

    /// In the artist's own numbering.
    pub fn frame_number(&self, time: f64) -> i64 {
        self.shot().fps.frame_at(time) as i64 + i64::from(self.shot().start_frame)
    }

    /// The time of the nearest frame of the shot.
    pub fn on_frame(&self, time: f64) -> f64 {
        let fps = self.shot().fps;
        fps.time_of(fps.frame_at(time.max(0.0)).min(self.shot().last_frame()))
    }

    pub fn seek(&mut self, time: f64) {
        (self.playback.time, self.playback.running) = (self.on_frame(time), false);
    }

    pub fn play_or_pause(&mut self) {
        match self.playback.running {
            true => self.seek(self.playback.time),
            false if self.playback.time >= self.last_time() => self.playback.restart(),
            false => self.playback.running = true,
        }
    }

    pub fn advance(&mut self, seconds: f64) {
        if !self.playback.running {
            return;
        }
        self.playback.time += seconds;
        if self.playback.time >= self.last_time() {
            if self.is_on(Switch::Loop) { self.playback.restart() } else { self.seek(self.playback.time) }
        }
    }

    pub fn compare(&mut self, take: Option<&Take>) {
        self.playback.comparer.discard();
        self.playback.compared = None;
        if let Some(take) = take.cloned() {
            let stage = self.stage.clone();
            self.playback.comparer.start(move |link| {
                link.send(Playing::new(&stage, Choice::of_take(&take, &stage.shot)?, None)?);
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
        self.playback.spreader.stop();
        self.playback.spreader.follow(move |link| {
            let mut segments = Vec::new();
            for number in 0..SPREAD {
                if let Ok(motion) = Motion::simulate(&shot, &Recipe::sampled(0, number)) {
                    segments.extend(path_segments(&motion.path(body), [u8::MAX; 4]));
                }
                if link.is_cancelled() {
                    break;
                }
            }
            link.send(segments.into());
            Ok(())
        });
    }
}
