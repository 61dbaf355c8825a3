//! Steering the world in view: dragging it by a key, and solving for all of its goals.

use std::sync::Arc;
use std::time::Duration;

use eframe::egui::mutex::Mutex;
use manyworlds_director::{Drag, Ending, Gap, Options, Outcome, Pose, Take, solve};
use manyworlds_shot::{Condition, Goal, GoalKind, When};
use manyworlds_worlds::{Recipe, Worlds};
use nalgebra::{Isometry3, UnitQuaternion, Vector3};
use toml_edit::Value;

use super::Session;
use crate::Error;
use crate::browser::background_threads;
use crate::document::Choice;
use crate::document::edit::{self, Edit};
use crate::worker::{Crew, Link, Worker};

/// One update of a drag: less than a frame at 60 a second.
const UPDATE: Duration = Duration::from_millis(12);
/// How long the pointer must rest on a target that is out of reach before a search, which may jump, begins.
const PATIENCE: Duration = Duration::from_millis(200);
const SEARCH: Duration = Duration::from_secs(15);
/// Updates for one target, after which it counts as stuck even if it still creeps closer.
const UPDATES: usize = 60;

/// How hard to look for a world that meets the goals.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Search {
    /// Close to the world in view, if that is one that the artist chose.
    Near,
    Afresh,
    Several,
}

enum Report {
    Dragged { recipe: Recipe, gap: Gap, searching: bool },
    Solving(manyworlds_director::Progress),
    Solved(Outcome, Option<Worlds>),
}

/// A key, whether or not its table has been written yet.
#[derive(Clone, Copy, PartialEq)]
pub struct KeyPlace {
    pub index: usize,
    pub body: usize,
    pub time: f64,
    /// Whether it is at `"end"`.
    pub at_rest: bool,
}

pub struct Director {
    /// The key that was last dragged, and its drag. Only one job at a time takes the lock.
    grab: Option<(KeyPlace, Arc<Mutex<Option<Drag>>>)>,
    /// Whether the pointer that began the drag is still down.
    pub is_held: bool,
    pub gap: Option<Gap>,
    pub searching: bool,
    /// While solving: how many simulations so far, and the best world's miss in metres.
    pub solving: Option<(u64, f64)>,
    seed: u64,
    worker: Worker<Report>,
}

impl Director {
    pub fn new(crew: &Crew) -> Self {
        Self {
            grab: None,
            is_held: false,
            gap: None,
            searching: false,
            solving: None,
            seed: 0,
            worker: crew.worker(),
        }
    }

    pub fn is_busy(&self) -> bool {
        self.worker.is_busy()
    }

    fn is_steering(&self) -> bool {
        self.grab.is_some()
    }

    pub fn dragged_key(&self) -> Option<usize> {
        self.grab.as_ref().map(|grab| grab.0.index)
    }

    /// Keeps the best world so far.
    pub fn stop(&self) {
        self.worker.stop();
    }

    /// Ends a drag and its search, keeping the world that it has reached. A solve goes on.
    pub fn let_go(&mut self) {
        if self.is_steering() {
            self.abandon();
        }
    }

    /// Drops all that is under way, as when another world is chosen.
    pub fn abandon(&mut self) {
        self.worker.discard();
        (self.grab, self.gap, self.searching, self.solving) = (None, None, false, None);
    }
}

impl Session {
    /// Where a grab of a body at this time leaves its key. Once the body has come to rest, that is the end.
    pub fn key_place(&self, body: usize, time: f64) -> KeyPlace {
        let duration = self.shot().duration;
        let resting = |time| {
            self.motion().is_some_and(|it| Condition::Resting(true).margin(&it.state(body, time), time) > 0.0)
        };
        let stays = (self.pose(body, time).translation.vector - self.pose(body, duration).translation.vector)
            .norm()
            < 1e-4;
        let at_rest = resting(time) && resting(duration) && stays;
        let time = if at_rest { duration } else { time.min(duration) };
        let is_here = |key: &&Goal| key.bodies == [body] && (self.key_time(key) - time).abs() < 1e-4;
        let new = KeyPlace { index: self.document.count("key"), body, time, at_rest };
        self.keys().find(is_here).map_or(new, |key| self.place_of(key))
    }

    pub fn place_of(&self, key: &Goal) -> KeyPlace {
        KeyPlace {
            index: key.index,
            body: key.bodies[0],
            time: self.key_time(key),
            at_rest: key.when == When::End,
        }
    }

    fn key_time(&self, key: &Goal) -> f64 {
        let [from, to] = key.when.window(self.shot().duration);
        (from + to) / 2.0
    }

    /// What a key asks of the pose, if its table exists.
    pub fn key_target(&self, index: usize) -> Pose {
        let mut pose = Pose::default();
        for condition in self.keys().filter(|key| key.index == index).flat_map(|key| &key.conditions) {
            match condition {
                Condition::Position { target, .. } => pose.position = *target,
                Condition::Rotation { target, .. } => pose.rotation = Some(*target),
                _ => {}
            }
        }
        pose
    }

    /// Where a key's ghost stands. What the key leaves free is as the world in view has it.
    pub fn key_pose(&self, key: &Goal) -> Isometry3<f64> {
        let (now, target) = (self.pose(key.bodies[0], self.key_time(key)), self.key_target(key.index));
        let upright = key.conditions.iter().find_map(|condition| {
            let Condition::Up { axis, .. } = condition else { return None };
            let flip = UnitQuaternion::from_scaled_axis(Vector3::x() * std::f64::consts::PI);
            Some(
                UnitQuaternion::rotation_between(&(now.rotation * axis), &Vector3::y()).unwrap_or(flip)
                    * now.rotation,
            )
        });
        let position =
            Vector3::from_fn(|axis, _| target.position[axis].unwrap_or(now.translation.vector[axis]));
        Isometry3::from_parts(position.into(), target.rotation.or(upright).unwrap_or(now.rotation))
    }

    /// The edits that give a key this target, making its table if need be.
    pub fn key_edits(&self, place: KeyPlace, target: &Pose) -> Vec<Edit> {
        let table = format!("key.{}", place.index);
        let mut edits = Vec::new();
        if self.document.get(&table).is_none() {
            let time = if place.at_rest { Value::from("end") } else { edit::number(place.time) };
            let body = self.shot().bodies[place.body].name.as_str().into();
            edits.push(Edit::Append("key".into(), edit::table([("body", body), ("time", time)])));
        }
        if target.position != [None; 3] {
            edits.push(Edit::set(&table, "position", edit::axes(target.position)));
        }
        if let Some(rotation) = target.rotation {
            edits.extend([
                Edit::set(&table, "rotation", edit::numbers(&edit::degrees(&rotation))),
                Edit::remove(&table, "up"),
            ]);
        }
        edits.push(Edit::remove(&table, "enabled"));
        edits
    }

    /// Says whether the world in view can be steered, and if not, tells the artist why.
    pub fn begin_steering(&mut self, place: KeyPlace) -> bool {
        self.director.abandon();
        match self.replayable() {
            Ok(_) => (self.director.grab, self.director.is_held) = (Some((place, Arc::default())), true),
            Err(error) => self.crew.report(error),
        }
        self.director.is_steering()
    }

    /// Sends the grabbed key's body after a target. Every other goal that the world meets stays met.
    pub fn steer(&mut self, target: Pose) {
        let Some((place, drag)) = self.director.grab.clone() else { return };
        let (shot, recipe) = (self.shot().clone(), self.choice().recipe);
        self.director.worker.stop();
        self.director.worker.follow(move |link| {
            let mut slot = drag.lock();
            let drag = match &mut *slot {
                Some(drag) => drag,
                None => {
                    let pins: Vec<_> =
                        shot.goals.iter().filter_map(|goal| pin(goal, place, &target)).collect();
                    slot.insert(Drag::begin(shot, &recipe, place.body, place.time, &pins)?)
                }
            };
            drag.set_target(target);
            chase(drag, link);
            Ok(())
        });
    }

    pub fn steer_to_key(&mut self, index: usize) {
        let (place, target) = (
            self.keys().find(|key| key.index == index).map(|key| self.place_of(key)),
            self.key_target(index),
        );
        if target != Pose::default() && place.is_some_and(|place| self.begin_steering(place)) {
            self.steer(target);
        }
    }

    pub fn solve(&mut self, search: Search) {
        let (shot, choice) = (self.shot().clone(), self.choice());
        let playing = self.playing().filter(|it| it.choice == choice);
        let misses = |it: &super::Playing| {
            shot.goals
                .iter()
                .any(|goal| goal.enabled && !it.standing(goal.kind, goal.index).is_some_and(|it| it.met))
        };
        let near = playing
            .filter(|it| search == Search::Near && choice.recipe != Recipe::as_written() && misses(it));
        let like = near.map(|it| Take {
            shot: it.stage.shot.clone(),
            recipe: choice.recipe,
            motion: it.motion.clone(),
        });
        let count = if search == Search::Several { 8 } else { 1 };
        let options = Options {
            seed: self.director.seed,
            threads: background_threads(),
            count,
            like,
            ..Options::default()
        };
        self.director.abandon();
        self.director.seed += 1;
        self.director.solving = Some((0, f64::INFINITY));
        self.document.seal();
        self.director.worker.start(move |link| {
            let outcome = solve(&shot, &options, &link.cancel, &mut |progress| {
                link.send(Report::Solving(progress.clone()))
            })?;
            let recipes: Vec<_> = outcome.solutions.iter().map(|it| it.recipe.clone()).collect();
            let several = (recipes.len() > 1).then(|| Worlds::takes(shot, recipes)).transpose()?;
            link.send(Report::Solved(outcome, several));
            Ok(())
        });
    }

    pub(super) fn take_in_direction(&mut self) {
        for report in self.director.worker.results() {
            match report {
                Report::Dragged { recipe, gap, searching } => {
                    (self.director.gap, self.director.searching) = (Some(gap), searching);
                    let title = format!("{}, steered", self.choice().title.trim_end_matches(", steered"));
                    let choice = Choice::new(title, recipe, self.shot());
                    self.document.amend(|now| now.choice = Some(choice));
                }
                Report::Solving(progress) => {
                    self.director.solving = Some((progress.simulations, progress.miss));
                    progress.best.into_iter().for_each(|best| self.show_solution("Closest so far", best));
                }
                Report::Solved(outcome, several) => self.finish_solving(&outcome, several),
            }
        }
        if !self.director.is_busy() {
            (self.director.searching, self.director.solving) = (false, None);
        }
    }

    /// A whole search is one step to undo.
    fn show_solution(&mut self, title: &str, recipe: Recipe) {
        const LABEL: &str = "solve";
        let is_under_way =
            self.document.undo_label() == Some(LABEL) && self.choice().title == "Closest so far";
        let choice = Some(Choice::new(title, recipe, self.shot()));
        if is_under_way {
            self.document.amend(|now| now.choice = choice);
        } else {
            self.document.change(LABEL, |now| now.choice = choice);
        }
    }

    fn finish_solving(&mut self, outcome: &Outcome, several: Option<Worlds>) {
        let Some(best) = outcome.solutions.first() else { return };
        self.show_solution(if best.met { "Solved" } else { "Closest found" }, best.recipe.clone());
        self.playback.restart();
        if several.is_some() {
            self.browser.branch(several);
        }
        let effort = format!(
            "{} simulations, {:.1} s",
            crate::ui::grouped(outcome.simulations),
            outcome.elapsed.as_secs_f64()
        );
        if best.met {
            return self.news.push(format!("Every goal is met ({effort})"));
        }
        let missed = best
            .goals
            .iter()
            .filter(|goal| !goal.verdict.met)
            .map(|goal| format!("\n{}: {}", goal.label, goal.description));
        let missed: String = missed.take(4).collect();
        if outcome.ending == Ending::Cancelled {
            return self.news.push(format!("Stopped ({effort}). This is the closest world so far{missed}"));
        }
        let limits: Vec<_> =
            best.pressed.iter().take(4).map(|it| format!("{} ({})", it.name, it.limit)).collect();
        let help = match outcome.ending {
            Ending::NothingVaries => "select a moving body, and give it limits under “May vary”".into(),
            _ if limits.is_empty() => "loosen a goal, or let more vary".into(),
            _ => format!("it is pressed against these limits: {}", limits.join(", ")),
        };
        self.crew.report(Error::Refused(format!(
            "no world was found that meets every goal ({effort}){missed}\nhelp: {help}"
        )));
    }
}

/// Of the dragged key itself, what the drag does not set is held: its face up, say.
fn pin(goal: &Goal, place: KeyPlace, target: &Pose) -> Option<Goal> {
    let mut goal = goal.clone();
    if (goal.kind, goal.index) == (GoalKind::Key, place.index) {
        goal.conditions.retain(|condition| match condition {
            Condition::Position { .. } | Condition::Rotation { .. } => false,
            Condition::Up { .. } => target.rotation.is_none(),
            _ => true,
        });
    }
    (!goal.conditions.is_empty() || goal.hits.is_some()).then_some(goal)
}

fn chase(drag: &mut Drag, link: &Link<Report>) {
    let report = |drag: &Drag, searching| {
        link.send(Report::Dragged { recipe: drag.recipe(), gap: drag.gap(), searching })
    };
    for _ in 0..UPDATES {
        let gap = drag.update(UPDATE);
        report(drag, false);
        if gap.met || link.is_cancelled() {
            return;
        } else if gap.stuck {
            break;
        }
    }
    for _ in 0..20 {
        if link.is_cancelled() {
            return;
        }
        std::thread::sleep(PATIENCE / 20);
    }
    report(drag, true);
    drag.search(SEARCH, &link.cancel, &mut |drag| report(drag, true));
    report(drag, false);
}
