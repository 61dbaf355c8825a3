//! Steering the world in view by a key.

use std::sync::Arc;
use std::time::Duration;

use manyworlds_director::{Drag, DragTarget, SolveOptions};
use manyworlds_shot::{Goal, GoalKind};
use manyworlds_worlds::Recipe;

use super::director::{DirectorEvent, SEARCH};
use super::unfinished::HeadStart;
use super::{KeyPlace, Moment, SearchProgress, Session};
use crate::Error;
use crate::document::ChosenWorld;
use crate::worker::JobContext;

/// One update of a drag: less than a frame at 60 a second.
const UPDATE: Duration = Duration::from_millis(12);
/// How long the pointer must rest on a target that is out of reach before a search, which may jump, begins.
const PATIENCE: Duration = Duration::from_millis(200);
/// Updates for one target, after which it counts as stuck even if it still creeps closer.
const UPDATES: usize = 60;

impl Session {
    /// Says whether the world in view can be steered, and if not, tells the artist why.
    pub fn begin_steering(&mut self, place: KeyPlace) -> bool {
        self.director.abandon();
        let unlocked = match self.motion_locks().cover(place.body, place.time) {
            true => Err(Error::Refused(format!(
                "the motion of “{}” is locked on this frame\nhelp: to steer it, unlock it at the viewport's top left",
                self.shot().bodies[place.body].name
            ))),
            false => Ok(()),
        };
        match unlocked.and(self.replayable()) {
            Ok(_) => (self.director.grab, self.director.is_held) = (Some((place, Arc::default())), true),
            Err(error) => self.jobs.report(error),
        }
        self.director.is_steering()
    }

    /// Sends the grabbed key's body after a target. Every other goal that the world meets stays met.
    pub fn steer(&mut self, mut target: DragTarget) {
        let Some((place, drag)) = self.director.grab.clone() else { return };
        let (shot, recipe, locks) = (self.shot().clone(), self.choice().recipe, self.motion_locks());
        // A drag knows only times. To be as low at the same time is nearly to bounce there.
        if let Moment::Bounce(_) = place.moment {
            target.position[1].get_or_insert(self.pose(place.body, place.time).translation.y);
            self.director.pursued = Some((GoalKind::Key, place.index));
        }
        self.director.worker.stop();
        self.director.worker.follow(move |job| {
            let mut slot = drag.lock();
            let drag = match &mut *slot {
                Some(drag) => drag,
                None => {
                    let pins: Vec<_> =
                        shot.goals.iter().filter_map(|goal| pin(goal, place, &target)).collect();
                    slot.insert(
                        Drag::begin(shot, &recipe, place.body, place.time, &pins)?.with_locks(&locks)?,
                    )
                }
            };
            drag.set_target(target);
            chase(drag, job);
            Ok(())
        });
    }

    /// Sends the world in view after a key that has just been changed.
    pub fn steer_to_key(&mut self, index: usize) {
        let is_simple =
            |key: &&Goal| key.is_plain() && key.bodies.len() == 1 && super::spot_of(key).is_none();
        let place =
            self.keys().filter(is_simple).find(|key| key.index == index).map(|key| self.place_of(key));
        match place.zip(Some(self.key_target(index)).filter(|target| *target != DragTarget::default())) {
            Some((place, target)) if self.begin_steering(place) => self.steer(target),
            Some(_) => {}
            None => self.pursue(GoalKind::Key, index),
        }
    }

    pub fn pursue(&mut self, kind: GoalKind, index: usize) {
        self.director.abandon();
        self.director.pursued = Some((kind, index));
    }

    /// Shows a steered world, as part of the undo step that moved the key.
    pub(super) fn show_steered(&mut self, recipe: Recipe) {
        let title = format!("{}, steered", self.title().trim_end_matches(", steered"));
        let choice = ChosenWorld::new(title, recipe, self.shot());
        self.document.amend(|now| now.choice = Some(choice));
    }

    pub(super) fn poll_director(&mut self) {
        for report in self.director.worker.results() {
            match report {
                DirectorEvent::Dragged { recipe, simulation, gap, searching } => {
                    let limits = || SolveOptions { time_limit: Some(SEARCH), ..SolveOptions::default() };
                    let begin = || SearchProgress::new("Out of easy reach, searching further", &limits());
                    let progress = self.director.searching.take();
                    self.director.searching = searching.then(|| progress.unwrap_or_else(begin));
                    self.director
                        .searching
                        .iter_mut()
                        .for_each(|it| it.note(gap.simulations, gap.distance, 0));
                    self.director.gap = Some(gap);
                    self.show_steered(recipe.clone());
                    let (motion_key, simulation) = (self.shot().motion_key, *simulation);
                    self.playback.head_start = Some(Arc::new(HeadStart { motion_key, recipe, simulation }));
                }
                DirectorEvent::Solving(progress) => {
                    if let Some(solving) = &mut self.director.solving {
                        solving.note(progress.simulations, progress.miss, progress.found);
                        solving.placed = progress.placed;
                    }
                    progress.best.into_iter().for_each(|best| self.show_solution("Closest so far", best));
                }
                DirectorEvent::Solved(search, outcome, several) => {
                    self.finish_solving(search, &outcome, several)
                }
                DirectorEvent::Aimed(name, start) => self.take_throw(&name, &start),
            }
        }
        if !self.director.worker.is_busy() {
            (self.director.searching, self.director.solving) = (None, None);
        }
    }
}

/// What a drag must keep of a goal. Of the dragged key, that is whatever the drag does not set, such as its face up.
fn pin(goal: &Goal, place: KeyPlace, target: &DragTarget) -> Option<Goal> {
    let mut goal = goal.clone();
    if (goal.kind, goal.index) == (GoalKind::Key, place.index) {
        goal.conditions.retain(|condition| {
            let pose = condition.pose();
            let is_placed = pose.position.is_some() || pose.spot.is_some() && target.position != [None; 3];
            let is_turned = pose.rotation.is_some() || pose.up.is_some() && target.rotation.is_some();
            !is_placed && !is_turned
        });
    }
    (!goal.conditions.is_empty() || !goal.is_plain()).then_some(goal)
}

fn chase(drag: &mut Drag, job: &JobContext<DirectorEvent>) {
    let report = |drag: &Drag, searching| {
        let (recipe, simulation) = (drag.recipe(), Box::new(drag.simulation()));
        job.send(DirectorEvent::Dragged { recipe, simulation, gap: drag.gap(), searching })
    };
    for _ in 0..UPDATES {
        let gap = drag.update(UPDATE);
        report(drag, false);
        if gap.met || job.is_cancelled() {
            return;
        } else if gap.stuck {
            break;
        }
    }
    for _ in 0..20 {
        if job.is_cancelled() {
            return;
        }
        std::thread::sleep(PATIENCE / 20);
    }
    report(drag, true);
    drag.search(SEARCH, &job.cancel, &mut |drag| report(drag, true));
    report(drag, false);
}
