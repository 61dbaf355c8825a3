//! Solving for all of the goals.

use std::sync::Arc;

use manyworlds_director::{Ending, SolveOptions, SolveOutcome, SolveProgress, Stray, Take, solve};
use manyworlds_shot::Goal;
use manyworlds_worlds::{Motion, Recipe, Worlds};

use super::director::{Carried, DirectorEvent, SEARCH, SKETCH_LABEL, SKETCH_SIMULATIONS, SolveMode};
use super::{Playing, SearchProgress, Session};
use crate::Error;
use crate::browser::{background_threads, grouped};
use crate::document::ChosenWorld;

/// The title of a search's best world, if that misses a goal.
const CLOSEST: &str = "Closest found";

impl Session {
    /// The world that could be carried onto the shot: stored motion in view, or what was in view until an edit.
    pub fn carriable(&self) -> Option<&Arc<Playing>> {
        let (chosen, stored) = (self.document.now().choice.as_ref()?, self.playing()?);
        let is_chosen = |it: &&Arc<Playing>| it.choice == chosen.under(&it.choice.setup);
        match chosen.setup.agrees_with(&self.shot().setup) {
            true => Some(stored).filter(|it| is_chosen(it) && it.choice.frozen().is_some()),
            false => self.playback.left_behind.as_ref().filter(is_chosen),
        }
    }

    /// Finishes what a drag has left of a goal.
    pub(super) fn finish_pursuit(&mut self) {
        let is_still = self.is_built() && !self.playback.is_busy() && !self.director.worker.is_busy();
        let is_current = self.playing().is_some_and(|it| it.choice == self.choice());
        let Some((kind, index)) = self.director.pursued.take_if(|_| is_still) else { return };
        let standing = self.playing().and_then(|playing| playing.standing(kind, index));
        if is_current && standing.is_some_and(|it| !it.met) {
            match self.replayable() {
                Ok(_) => self.solve(SolveMode::Finish),
                Err(error) => self.jobs.report(error),
            }
        }
    }

    pub fn solve(&mut self, search: SolveMode) {
        let (shot, choice) = (self.shot().clone(), self.choice());
        let playing = self.playing().filter(|it| it.choice == choice);
        let is_met = |goal: &Goal| self.status(goal).is_some_and(|it| it.met);
        let misses = shot.goals.iter().any(|goal| goal.enabled && !is_met(goal));
        let near = match &search {
            SolveMode::Near => playing.filter(|_| choice.recipe != Recipe::as_written() && misses),
            SolveMode::Finish => playing,
            SolveMode::Carry(old) => Some(old),
            SolveMode::Afresh | SolveMode::Several | SolveMode::Sketched => None,
        };
        let like = near.map(|it| Take {
            shot: it.stage.shot.clone(),
            recipe: it.choice.recipe.clone(),
            motion: it.motion.clone(),
        });
        // Locks are on the world in view, so every search must then start from that.
        let locks = self.motion_locks();
        // A search that was stopped goes on from its best world, even if that has not been played yet.
        let goes_on = matches!(search, SolveMode::Near) && playing.is_none() && choice.title == CLOSEST;
        let is_bound =
            (goes_on || !locks.is_empty()) && like.is_none() && choice != ChosenWorld::as_written(&shot);
        let count = match search {
            SolveMode::Several => 8,
            // The first solution of a search from a world that meets the goals is that world.
            SolveMode::Afresh if is_bound && !misses => 2,
            _ => 1,
        };
        let mut options = SolveOptions {
            seed: self.director.seed,
            threads: background_threads(),
            time_limit: matches!(search, SolveMode::Finish).then_some(SEARCH),
            count,
            like,
            locks,
            ..SolveOptions::default()
        };
        let is_quiet = matches!(search, SolveMode::Finish | SolveMode::Carry(_));
        self.director.answers_sketch = matches!(search, SolveMode::Sketched);
        if self.director.answers_sketch {
            options.simulation_limit = Some(SKETCH_SIMULATIONS);
        }
        self.director.abandon();
        self.director.seed += 1;
        self.director.solving = Some(SearchProgress::new(search.task(), &options));
        self.document.seal();
        self.director.worker.start(move |job| {
            if is_bound {
                let (shot, motion) = choice.motion(&shot, |it| Motion::simulate(&shot, &it.recipe))?;
                options.like = Some(Take { shot, recipe: choice.recipe, motion });
            }
            let mut outcome = solve(&shot, &options, &job.cancel, &mut |progress| {
                let best = progress.best.clone().filter(|_| !is_quiet);
                job.send(DirectorEvent::Solving(SolveProgress { best, ..progress.clone() }))
            })?;
            if matches!(search, SolveMode::Afresh) {
                outcome.solutions.sort_by_key(|solution| solution.strays.is_empty());
                outcome.solutions.truncate(1);
            }
            let recipes: Vec<_> = outcome.solutions.iter().map(|it| it.recipe.clone()).collect();
            let several = (recipes.len() > 1).then(|| Worlds::takes(shot, recipes)).transpose()?;
            job.send(DirectorEvent::Solved(search, outcome, several));
            Ok(())
        });
    }

    /// A whole search is one step to undo.
    pub(super) fn show_solution(&mut self, title: &str, recipe: Recipe) {
        const LABEL: &str = "solve";
        let is_under_way =
            self.document.undo_label() == Some(LABEL) && self.choice().title == "Closest so far";
        let choice = Some(ChosenWorld::new(title, recipe, self.shot()));
        if is_under_way || self.director.answers_sketch && self.document.undo_label() == Some(SKETCH_LABEL) {
            self.document.amend(|now| now.choice = choice);
        } else {
            self.document.change(LABEL, |now| now.choice = choice);
        }
    }

    /// Shows a world that was carried over, beside the one that it came from.
    fn show_carried(&mut self, old: &Arc<Playing>, recipe: &Recipe, mut strays: Vec<Stray>) {
        let from = self.name_of(&old.choice);
        self.show_solution(&format!("{}, carried", from.trim_end_matches(", carried")), recipe.clone());
        strays.sort_by(|a, b| b.distance.total_cmp(&a.distance));
        self.director.carried = Some(Carried { choice: self.choice(), from, strays });
        self.compare(None);
        self.playback.compared = Some(old.clone());
    }

    pub(super) fn finish_solving(
        &mut self,
        search: SolveMode,
        outcome: &SolveOutcome,
        several: Option<Worlds>,
    ) {
        let Some(best) = outcome.solutions.first() else { return };
        match &search {
            SolveMode::Finish => self.show_steered(best.recipe.clone()),
            SolveMode::Carry(old) => self.show_carried(old, &best.recipe, best.strays.clone()),
            _ => self.show_solution(if best.met { "Solved" } else { CLOSEST }, best.recipe.clone()),
        }
        if !matches!(search, SolveMode::Finish) {
            self.playback.restart();
        }
        if several.is_some() {
            self.browser.branch(several);
        }
        let (simulations, seconds) = (grouped(outcome.simulations), outcome.elapsed.as_secs_f64());
        let effort = format!("{simulations} simulations, {seconds:.1} s");
        if best.met {
            let name = |body: usize| &self.stage.shot.bodies[body].name;
            let chosen = best.goals.iter().filter(|goal| goal.has_choice).take(4);
            let who: String =
                chosen.map(|it| format!("\n{} meets “{}”", name(it.verdict.body), it.label)).collect();
            let is_news = !matches!(search, SolveMode::Finish | SolveMode::Carry(_));
            return self.news.extend(is_news.then(|| format!("Every goal is met ({effort}){who}")));
        }
        let missed = best.goals.iter().filter(|goal| !goal.verdict.met).take(4);
        let missed: String = missed.map(|goal| format!("\n{}: {}", goal.label, goal.description)).collect();
        if outcome.ending == Ending::Cancelled {
            return self.news.push(format!("Stopped ({effort}). This is the closest world so far{missed}"));
        }
        let limits: Vec<_> =
            best.pressed.iter().take(4).map(|it| format!("{} ({})", it.name, it.limit)).collect();
        let help = match outcome.ending {
            _ if self.director.answers_sketch && limits.is_empty() => {
                "let the body's bounce or friction vary, bend the path, or raise its tolerance".into()
            }
            _ if !self.motion_locks().is_empty() => "lock less of the motion, or loosen a goal".into(),
            Ending::OutOfReach => {
                "a place is out of reach: move the formation under its bodies, or raise their Velocity ±"
                    .into()
            }
            Ending::NothingVaries => "select a moving body, and pick a preset under “May vary”".into(),
            _ if limits.is_empty() => "loosen a goal, or let more vary".into(),
            _ => format!("it is pressed against these limits: {}", limits.join(", ")),
        };
        self.jobs.report(Error::Refused(format!(
            "no world was found that meets every goal ({effort}){missed}\nhelp: {help}"
        )));
    }
}
