//! The sampled worlds, and all that is worked out from them. Nothing here waits for a result.

mod cloud;
mod focus;
mod statistic;
mod summary;
mod tally;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use manyworlds_shot::{Goal, Shot};
use manyworlds_worlds::{Count, Motion, Plan, Progress, Sampler, WorldFilter, Worlds};

pub use cloud::{Cloud, Paths, Style};
pub use statistic::{Brush, Statistic, grouped, span};
pub use summary::{MatchSummary, SheetOrder, SummaryOptions, Tab};
use tally::MatchTally;

use crate::Error;
use crate::palette::Palette;
use crate::worker::{JobContext, JobSystem, Worker};
use statistic::Measurer;

/// How often the contact sheet and the charts are made again while worlds stream in.
const SUMMARY_INTERVAL: Duration = Duration::from_millis(800);

/// What the answers depend on, beside the worlds and the browser's own settings.
#[derive(Clone)]
pub struct BrowserInput {
    pub shot: Arc<Shot>,
    pub bodies: Vec<usize>,
    pub motion: Option<Motion>,
}

pub struct Browser {
    /// A clone of a set costs as much as it has chunks, which is too much for each frame.
    pub worlds: Option<Arc<Worlds>>,
    /// The set that "more like this" began from.
    pub parent: Option<Arc<Worlds>>,
    /// Changes whenever an id comes to mean another world.
    pub epoch: u64,
    /// How many worlds one request to sample adds. With 0, it adds as many as suit the shot.
    pub batch: u64,
    pub suited_batch: u64,
    pub progress: Option<Progress>,
    pub brushes: Vec<Brush>,
    pub style: Style,
    pub request: SummaryOptions,
    pub tally: Option<Arc<MatchTally>>,
    pub cloud: Option<Arc<Cloud>>,
    pub summary: Option<Arc<MatchSummary>>,
    /// Whether the pointer is on the contact sheet, which must not change under it as worlds stream in.
    pub is_pointed_at: bool,
    /// Whether the store that was opened may hold more than was last read from it.
    pub store_has_changed: bool,
    /// The worlds from before the motion was edited, for if the edit is undone.
    shelf: Option<Arc<Worlds>>,
    /// The set that is being made again, since the shot's length or order has been edited.
    outdated: Option<Arc<Worlds>>,
    /// Whether an edit has put the worlds out of date, so that they are sampled again when it is over.
    owes_sample: bool,
    /// What each answer was last asked with. `None` asks again.
    tallied: Option<(Vec<Brush>, Vec<usize>)>,
    clouded: Option<Style>,
    summarised: Option<(SummaryOptions, &'static Palette)>,
    summarised_at: Option<Instant>,
    sampler: Worker<(Worlds, Progress)>,
    reader: Worker<Worlds>,
    counter: Worker<MatchTally>,
    /// It makes the next count of the same criteria quicker, as when a region is dragged.
    indexer: Worker<()>,
    cloud_worker: Worker<Cloud>,
    summary_worker: Worker<MatchSummary>,
}

/// One core is left for the window.
pub fn background_threads() -> usize {
    std::thread::available_parallelism().map_or(1, |cores| (cores.get() - 1).max(1))
}

impl Browser {
    pub fn new(jobs: &JobSystem, worlds: Option<Worlds>) -> Self {
        let axes = [Statistic::Spin, Statistic::Height];
        Self {
            worlds: worlds.map(Arc::new),
            parent: None,
            epoch: 0,
            batch: 0,
            suited_batch: 5_000,
            progress: None,
            brushes: Vec::new(),
            style: Style { color_by: Statistic::Spin, palette: &Palette::DARK, budget: 0 },
            request: SummaryOptions { tab: Tab::Sheet, order: None, axes, heat: false },
            tally: None,
            cloud: None,
            summary: None,
            is_pointed_at: false,
            // It may have grown while it was being opened.
            store_has_changed: true,
            shelf: None,
            outdated: None,
            owes_sample: false,
            tallied: None,
            clouded: None,
            summarised: None,
            summarised_at: None,
            sampler: jobs.worker(),
            reader: jobs.worker(),
            counter: jobs.worker(),
            indexer: jobs.worker(),
            cloud_worker: jobs.worker(),
            summary_worker: jobs.worker(),
        }
    }

    fn next_batch(&self) -> u64 {
        if self.batch == 0 { self.suited_batch } else { self.batch }
    }

    /// Adds a batch to the worlds that there are, or begins a new set if these cannot grow.
    pub fn sample(&mut self, shot: &Arc<Shot>) {
        let growing = self.worlds.clone().filter(|it| it.replays() && !matches!(it.plan(), Plan::Takes(_)));
        if growing.is_none() {
            self.show(None);
        }
        let plan = growing.as_ref().map_or(Plan::Sampled { seed: 0 }, |worlds| worlds.plan().clone());
        self.grow(shot, plan, growing, self.next_batch());
    }

    pub fn refine(&mut self, shot: &Arc<Shot>, plan: Plan) {
        self.branch(None);
        self.grow(shot, plan, None, self.next_batch().min(1_000));
    }

    /// Shows another set, keeping the sampled one to go back to.
    pub fn branch(&mut self, worlds: Option<Worlds>) {
        let parent = self.parent.take().or(self.worlds.take());
        self.show(worlds.map(Arc::new));
        self.parent = parent;
    }

    pub fn back(&mut self) {
        let parent = self.parent.take();
        self.show(parent);
    }

    pub fn clear(&mut self) {
        self.shelf = None;
        self.show(None);
    }

    fn show(&mut self, worlds: Option<Arc<Worlds>>) {
        self.sampler.discard();
        self.cancel_reading();
        self.counter.discard();
        self.indexer.discard();
        self.cloud_worker.discard();
        self.summary_worker.discard();
        self.brushes.clear();
        self.outdated = None;
        (self.worlds, self.parent, self.progress, self.owes_sample) = (worlds, None, None, false);
        (self.tally, self.cloud, self.summary, self.tallied, self.summarised_at) =
            (None, None, None, None, None);
        self.epoch += 1;
    }

    fn grow(&mut self, shot: &Arc<Shot>, plan: Plan, worlds: Option<Arc<Worlds>>, count: u64) {
        let shot = shot.clone();
        self.cancel_reading();
        self.progress = Some(Progress { planned: count, ..Progress::default() });
        self.sampler.start(move |job| sample(shot, plan, worlds, count, job));
    }

    /// The set that was sampled, even while variations or solutions are shown in its place.
    pub fn sampled(&self) -> Option<&Arc<Worlds>> {
        self.parent.as_ref().or(self.outdated.as_ref()).or(self.worlds.as_ref())
    }

    /// Brings back so many worlds from a store. If they are not there, or the shot or the engine has changed since,
    /// it samples as many.
    pub fn reopen(&mut self, shot: &Arc<Shot>, store: PathBuf, count: u64) {
        let shot = shot.clone();
        (self.progress, self.store_has_changed) =
            (Some(Progress { planned: count, ..Progress::default() }), false);
        self.sampler.start(move |job| {
            match Worlds::open(&store)
                .ok()
                .filter(|it| it.count() == count && it.replays() && it.outlasts(&shot))
            {
                Some(worlds) => job.send((worlds, Progress::default())),
                None if shot.nothing_varies().is_some() => {}
                None => sample(shot, Plan::Sampled { seed: 0 }, None, count, job)?,
            }
            Ok(())
        });
    }

    pub fn stop(&mut self) {
        self.sampler.stop();
    }

    /// Call when the shot has been built again.
    pub fn follow(&mut self, old: &Shot, new: &Arc<Shot>) {
        self.ask_again();
        if old.motion_key == new.motion_key {
            return;
        }
        let was_sampled = self.owes_sample || self.worlds.is_some() || self.progress.is_some();
        let (worlds, parent) = (self.outdated.take().or(self.worlds.take()), self.parent.take());
        if worlds.is_some() && worlds.iter().chain(&parent).all(|it| it.outlasts(new)) {
            self.show(worlds);
            self.parent = parent;
            return;
        }
        let restored = self.shelf.clone().filter(|shelf| shelf.outlasts(new));
        self.shelf = parent.or(worlds).or(self.shelf.take());
        let owes_sample = was_sampled && restored.is_none();
        self.show(restored);
        self.owes_sample = owes_sample;
    }

    /// Makes the worlds in view again, if their paths are of another length or order than the shot now has.
    fn catch_up(&mut self, shot: &Arc<Shot>) {
        let Some(old) = self.worlds.take_if(|it| it.shot().motion_key != shot.motion_key) else { return };
        let shot = shot.clone();
        (self.outdated, self.progress) = (Some(old.clone()), Some(Progress::default()));
        self.sampler.start(move |job| {
            let mut grown = |worlds: &Worlds, progress| job.send((worlds.clone(), progress));
            old.remade(shot, background_threads(), &job.cancel, &mut grown)?;
            Ok(())
        });
    }

    /// How many worlds a want or an avoid leaves, once that is known.
    pub fn count_of(&self, goal: &Goal) -> Option<Count> {
        let counts = &self.tally.as_ref()?.counts;
        counts.iter().find(|it| (it.0, it.1) == (goal.kind, goal.index)).map(|it| it.2)
    }

    pub fn ask_again(&mut self) {
        self.tallied = None;
    }

    /// Whether an answer depends on the world in view.
    pub fn measures_likeness(&self) -> bool {
        let used = [self.style.color_by, self.request.axes[0], self.request.axes[1]];
        used.contains(&Statistic::Like) || self.request.order == Some(SheetOrder::Best(Statistic::Like))
    }

    /// Takes in what has been worked out, and asks for what is out of date. `settled` is false during a drag.
    pub fn update(&mut self, input: BrowserInput, settled: bool) {
        if self.owes_sample && settled {
            self.owes_sample = false;
            if input.shot.nothing_varies().is_none() {
                self.sample(&input.shot);
            }
        }
        if let Some((worlds, progress)) = self.sampler.latest() {
            (self.worlds, self.progress) = (Some(Arc::new(worlds)), Some(progress));
            self.ask_again();
        }
        self.progress = self.progress.filter(|_| self.sampler.is_busy());
        self.outdated.take_if(|_| self.progress.is_none());
        self.catch_up(&input.shot);
        self.read_store();
        self.count(input);
        self.cloud = self.cloud_worker.latest().map(Arc::new).or(self.cloud.take());
        self.summary = self.summary_worker.latest().map(Arc::new).or(self.summary.take());
        let Some(tally) = self.tally.clone() else { return };

        if self.clouded.replace(self.style) != Some(self.style) {
            let (tally, style, earlier) = (tally.clone(), self.style, self.cloud.clone());
            self.cloud_worker.compute(move || Cloud::new(&tally, style, earlier.as_deref()));
        }
        let asked = (self.request, self.style.palette);
        let is_due = self.progress.is_none()
            || self.summarised_at.is_none_or(|at| at.elapsed() > SUMMARY_INTERVAL && !self.is_pointed_at);
        if self.summarised != Some(asked) && is_due && (settled || self.request.tab != Tab::Sheet) {
            (self.summarised, self.summarised_at) = (Some(asked), Some(Instant::now()));
            self.summary_worker.compute(move || Ok(MatchSummary::new(&tally, &asked.0, asked.1)));
        }
    }

    /// Takes in the worlds that another process has added to the store.
    fn read_store(&mut self) {
        if let Some(worlds) = self.reader.latest() {
            self.worlds = Some(Arc::new(worlds));
            self.ask_again();
        }
        let is_due = self.store_has_changed && self.progress.is_none() && !self.reader.is_busy();
        let Some(worlds) = self.worlds.clone().filter(|worlds| is_due && worlds.path().is_some()) else {
            return;
        };
        self.store_has_changed = false;
        self.reader.start(move |job| {
            let replaced =
                "other worlds have been written in this store's place\nhelp: to see them, open it again";
            let grown = worlds.refreshed()?.ok_or_else(|| Error::Refused(replaced.into()))?;
            if (grown.count(), grown.damage()) != (worlds.count(), worlds.damage()) {
                job.send(grown);
            }
            Ok(())
        });
    }

    /// A reading under way would be of a set that is no longer the one in view.
    fn cancel_reading(&mut self) {
        self.store_has_changed |= self.reader.is_busy();
        self.reader.discard();
    }

    fn count(&mut self, BrowserInput { shot, bodies, motion }: BrowserInput) {
        if let Some(tally) = self.counter.latest() {
            let (worlds, mut goals) = (tally.measurer.worlds.clone(), tally.measurer.goals.clone());
            goals.retain(Goal::is_criterion);
            self.indexer.follow(move |job| {
                worlds.index(&goals, &|| job.is_cancelled());
                Ok(())
            });
            (self.tally, self.clouded, self.summarised) = (Some(Arc::new(tally)), None, None);
        }
        let asked = Some((self.brushes.clone(), bodies.clone()));
        if let Some(worlds) = self.worlds.clone().filter(|_| self.tallied != asked) {
            self.tallied = asked;
            let brushes = self.brushes.clone();
            self.counter.compute(move || {
                let goals = shot.goals.iter().filter(|goal| goal.enabled).cloned().collect();
                let worlds = worlds.with_shot(shot).unwrap_or_else(|| Arc::unwrap_or_clone(worlds));
                Ok(MatchTally::new(Measurer { worlds, bodies, goals, motion }, &brushes))
            });
        }
    }

    pub fn is_busy(&self) -> bool {
        let is_owed = self.owes_sample
            || (self.worlds.is_some() && (self.tallied.is_none() || self.summarised.is_none()));
        is_owed
            || self.sampler.is_busy()
            || self.reader.is_busy()
            || self.counter.is_busy()
            || self.indexer.is_busy()
            || self.cloud_worker.is_busy()
            || self.summary_worker.is_busy()
    }
}

/// Adds so many to some worlds, or else begins a set, and sends it as it grows.
fn sample(
    shot: Arc<Shot>,
    plan: Plan,
    worlds: Option<Arc<Worlds>>,
    count: u64,
    job: &JobContext<(Worlds, Progress)>,
) -> Result<(), Error> {
    let sampler =
        Sampler::unless(shot, plan, WorldFilter::All, background_threads(), &|| job.is_cancelled())?;
    if let Some(message) = sampler.nothing_varies() {
        return Err(Error::Refused(message));
    }
    let mut worlds = worlds.map_or_else(|| sampler.empty(), Arc::unwrap_or_clone);
    let first = worlds.ranges().last().map_or(0, |range| range.end);
    let mut grown = |worlds: &Worlds, progress| job.send((worlds.clone(), progress));
    let progress = sampler.grow(&mut worlds, first..first.saturating_add(count), &job.cancel, &mut grown)?;
    job.send((worlds, progress));
    Ok(())
}
