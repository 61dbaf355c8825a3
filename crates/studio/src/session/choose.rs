//! Choosing the world in view, keeping it as a take, and sampling more.

use std::collections::BTreeSet;
use std::sync::Arc;

use manyworlds_worlds::{Plan, Recipe, Scope};

use super::Session;
use crate::Error;
use crate::command::Tool;
use crate::document::{ChosenWorld, SavedTake, TakeStore, project};

impl Session {
    /// Gives up a take's stored motion for what its recipe does in the shot as it is now.
    pub fn simulate_again(&mut self) {
        let choice = self.choice();
        let title = format!("{}, simulated again", self.title());
        self.choose(Some(ChosenWorld::new(title, choice.recipe, self.shot())));
    }

    pub fn choice(&self) -> ChosenWorld {
        self.document.now().choice(self.shot()).unwrap_or_else(|| ChosenWorld::as_written(self.shot()))
    }

    pub fn choose(&mut self, choice: Option<ChosenWorld>) {
        self.director.abandon();
        self.document.seal();
        self.document.change("choose a world", |now| now.choice = choice);
    }

    /// Chooses one of the browser's worlds, and plays it.
    pub fn choose_world(&mut self, id: u64) {
        let Some(worlds) = &self.browser.worlds else { return };
        let chosen = || -> Result<ChosenWorld, Error> {
            let kept = if worlds.replays() { None } else { Some(TakeStore(Arc::new(worlds.take(id)?))) };
            Ok(ChosenWorld { kept, ..ChosenWorld::new(self.title_of(id), worlds.recipe(id)?, self.shot()) })
        };
        self.play(chosen());
    }

    pub fn title_of(&self, id: u64) -> String {
        match self.browser.worlds.as_ref().map(|worlds| worlds.plan()) {
            Some(Plan::Refined { .. }) => format!("Variation {id}"),
            Some(Plan::Takes(_)) => format!("Solution {id}"),
            _ => format!("World {id}"),
        }
    }

    pub fn choose_take(&mut self, take: &SavedTake) {
        self.play(ChosenWorld::of_take(take, self.shot()));
    }

    fn play(&mut self, choice: Result<ChosenWorld, Error>) {
        match choice {
            Ok(choice) => {
                self.choose(Some(choice));
                self.playback.restart();
            }
            Err(error) => self.jobs.report(error),
        }
    }

    /// The take that is the world in view, if it has been starred.
    pub fn starred(&self) -> Option<&SavedTake> {
        self.take_of(&self.choice())
    }

    /// The take that is some world, of this shot or of an earlier edit.
    pub fn take_of(&self, choice: &ChosenWorld) -> Option<&SavedTake> {
        let takes = &self.document.now().takes;
        let is_replay = |take: &&SavedTake| {
            let (own, Ok(mut recipe)) = (&take.world.0.shot().setup, take.world.0.recipe(0)) else {
                return false;
            };
            recipe.renumber(own, &choice.setup);
            recipe == choice.recipe && choice.frozen().is_none() && own.agrees_with(&choice.setup)
        };
        let is_stored = |take: &&SavedTake| Some(&take.world) == choice.kept.as_ref();
        // The world that was in view when the shot was saved is read back from a file of its own.
        let is_copy = |take: &&SavedTake| {
            choice.frozen().is_some() && choice.kept.as_ref().is_some_and(|it| it.is_like(&take.world))
        };
        takes.iter().find(is_stored).or_else(|| takes.iter().find(|it| is_replay(it) || is_copy(it)))
    }

    /// What a world is called everywhere. Once it is a take, that is the take's name, however it was found.
    pub fn name_of(&self, choice: &ChosenWorld) -> String {
        self.take_of(choice).map_or(&choice.title, |take| &take.name).clone()
    }

    /// The name of the world in view.
    pub fn title(&self) -> String {
        self.name_of(&self.choice())
    }

    pub fn star(&mut self) {
        if let Some(take) = self.starred() {
            return self.news.push(format!("This world is already kept as “{}”", take.name));
        }
        let takes = &self.document.now().takes;
        // A take that could not be read, or that another program has added, has only its file.
        let folder = self.location.file.as_deref().map(project::takes_folder);
        let is_on_disk = |name: &str| folder.iter().any(|it| it.join(project::file_name(name)).exists());
        let is_free =
            |name: &String| !is_on_disk(name) && !takes.iter().any(|it| it.name.eq_ignore_ascii_case(name));
        let name = (1..).map(|number| format!("Take {number}")).find(is_free);
        let (name, choice, shot) = (name.unwrap_or_default(), self.choice(), self.shot().clone());
        if !self.take_worker.is_busy() {
            self.take_worker
                .enqueue(move |job| choice.keep(&shot).map(|world| job.send(SavedTake { name, world })));
        }
    }

    /// The recipe of the world in view, unless simulating it would not give the motion that is shown.
    pub(super) fn replayable(&self) -> Result<Recipe, Error> {
        let choice = self.choice();
        match choice.frozen() {
            None => Ok(choice.recipe),
            Some(_) => Err(Error::Refused(format!(
                "“{}” is stored motion, which simulating would change\nhelp: to work on from it, press “Simulate again” in the viewport",
                self.title()
            ))),
        }
    }

    pub fn sample(&mut self) {
        match self.shot().nothing_varies() {
            Some(_) => self.jobs.report(Error::Refused(
                "nothing in this shot may vary, so every world would be the same\n\
                 help: select a moving body, and pick a preset under “May vary”"
                    .into(),
            )),
            None => self.browser.sample(&self.stage.shot),
        }
        // Throw shows its own few paths in place of the cloud.
        if self.tool == Tool::Throw {
            self.tool = Tool::Move;
        }
    }

    /// Varies the selected body, or else all, from the current frame on. Once nothing is left to happen there,
    /// it goes back to the middle of the world's impacts.
    pub fn refine(&mut self) {
        let parent = match self.replayable() {
            Ok(recipe) => recipe,
            Err(error) => return self.jobs.report(error),
        };
        let mut bodies = self.stage.with_limbs(&self.selected_bodies());
        bodies.retain(|&body| self.stage.props[body].moves);
        let impacts = self.motion().and_then(|it| it.impacts()).unwrap_or_default().iter();
        let varied = BTreeSet::from_iter(&bodies);
        let own =
            impacts.filter(|impact| bodies.is_empty() || impact.bodies.iter().any(|it| varied.contains(it)));
        let times: Vec<f64> = own.map(|impact| impact.time).collect();
        let mut after = self.playback.time;
        if after == 0.0 || times.last().is_none_or(|&last| last < after) {
            let middle = times.get(times.len() / 4).copied().unwrap_or(0.0);
            after = self.frames_after(middle, -i64::from(self.on_frame(middle) > middle));
        }
        let frame = self.frame_number(after);
        self.news.push(format!(
            "Varying all from frame {frame} on. To keep more or less, scrub to another frame first"
        ));
        let plan = Plan::Refined { parent, scope: Scope { after, bodies }, seed: self.browser.epoch };
        self.browser.refine(&self.stage.shot, plan);
    }
}
