//! Making worlds: of a shot, around one world, or more of those in a store.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use manyworlds_shot::{Goal, Source};
use manyworlds_worlds::{Plan, Scope, WorldFilter};
use serde::Serialize;

use crate::text::counted;
use crate::{Criteria, Diagnostic, Error, ErrorKind, Monitor, Result, Shot, Time, Worlds};

/// Which worlds a [`Sampler`] draws and keeps.
#[derive(Clone, Debug, Default)]
pub struct SampleOptions {
    /// Another seed gives other worlds.
    pub seed: u64,
    /// Keeps only the worlds that meet these criteria, and drops each of the others as soon as it cannot.
    pub only_matches: Option<Criteria>,
    /// 0 is one for each core.
    pub threads: usize,
}

/// What is drawn again when sampling around one world.
#[derive(Clone, Debug, Default)]
pub struct RefineOptions {
    /// The names of bodies or groups; none stands for all. The rest stay as they are until a changed body touches them.
    pub bodies: Vec<String>,
    /// All that happens before this time is kept.
    pub after: Option<Time>,
    /// Goes ahead even if another version of the engine made the world, so that it may not play as it did.
    pub resimulate: bool,
}

/// Makes worlds by their numbers, in memory or in a store. World k is the same on every machine.
///
/// ```
/// use manyworlds::{Monitor, RefineOptions, SampleOptions, Sampler, Shot, Time};
///
/// let worlds = Shot::load("examples/die.toml")?.sample(10, 0)?;
/// let later = RefineOptions { after: Some(Time::Seconds(0.2)), ..RefineOptions::default() };
/// let sampler = Sampler::refining(&worlds, 7, &later, &SampleOptions::default())?;
/// # let folder = tempfile::tempdir().unwrap();
/// # let store = folder.path().join("later.worlds");
/// assert_eq!(sampler.fill(&store, 0..20, &Monitor::default())?.worlds, 20);
/// # Ok::<(), manyworlds::Error>(())
/// ```
#[derive(Debug)]
pub struct Sampler {
    inner: manyworlds_worlds::Sampler,
    /// Says so, if every world would be the same.
    pub warnings: Vec<Diagnostic>,
}

/// What [`Sampler::fill`] did.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Filled {
    /// How many worlds the store holds now.
    pub worlds: u64,
    /// How many were to be tried: those asked for, less those already there.
    pub planned: u64,
    /// Fewer than were planned, if it was cancelled.
    pub tried: u64,
    /// How many of those were kept, if the store keeps only matches.
    pub kept: Option<u64>,
    /// How many could not be simulated to the end. They are always kept, and match nothing.
    pub failed: u64,
    /// How long it took.
    pub seconds: f64,
    /// Of failed worlds, and of damage to the store.
    #[serde(skip)]
    pub warnings: Vec<Diagnostic>,
}

impl Shot {
    /// Makes worlds 0 to `count − 1`, in memory and on every core. World k of a shot and seed is the same on
    /// every machine. It is an error if nothing in the shot varies. A [`Sampler`] has more choices.
    pub fn sample(&self, count: u64, seed: u64) -> Result<Worlds> {
        if let Some(advice) = self.inner.nothing_varies() {
            return Err(advice.into());
        }
        Sampler::new(self, &SampleOptions { seed, ..SampleOptions::default() })?
            .run(0..count, &Monitor::default())
    }
}

impl Sampler {
    /// Draws within a shot's limits.
    pub fn new(shot: &Shot, options: &SampleOptions) -> Result<Self> {
        let mut sampler = Self::of_plan(&shot.inner, Plan::Sampled { seed: options.seed }, options)?;
        sampler.warnings.extend(shot.nothing_varies());
        Ok(sampler)
    }

    /// Draws around one world.
    pub fn refining(
        worlds: &Worlds,
        world: u64,
        refinement: &RefineOptions,
        options: &SampleOptions,
    ) -> Result<Self> {
        let shot = worlds.shot();
        let after = refinement.after.map_or(Ok(0.0), |time| shot.time(time))?;
        let (bodies, parent) = (shot.all_named(&refinement.bodies)?, worlds.0.recipe(world)?);
        if !refinement.resimulate && worlds.0.replay(world)?.is_none() {
            let store = worlds.name();
            let text = format!(
                "another version of the engine made {store}, so the world may not play as it did, even before --after\n\
                 help: add --resimulate to refine it all the same; {store} stays as it is"
            );
            return Err(Error::new(ErrorKind::Mismatch, Diagnostic::about(store, text)));
        }
        let plan = Plan::Refined { parent, scope: Scope { after, bodies }, seed: options.seed };
        Self::of_plan(&shot.inner, plan, options)
    }

    /// Makes more of some worlds, with their own shot, seed, filter and refinement. 0 threads is one for each core.
    pub fn extending(worlds: &Worlds, threads: usize) -> Result<Self> {
        Ok(Self { inner: manyworlds_worlds::Sampler::extending(&worlds.0, threads)?, warnings: Vec::new() })
    }

    fn of_plan(shot: &Arc<manyworlds_shot::Shot>, plan: Plan, options: &SampleOptions) -> Result<Self> {
        let filter =
            options.only_matches.as_ref().map_or(Ok(WorldFilter::All), |criteria| filter(shot, criteria))?;
        let inner = manyworlds_worlds::Sampler::filtered(shot.clone(), plan, filter, options.threads)?;
        Ok(Self { warnings: Vec::from_iter(inner.nothing_varies().map(Diagnostic::new)), inner })
    }

    /// Makes worlds in memory. If it is cancelled, it returns those that it has.
    pub fn run(&self, numbers: Range<u64>, monitor: &Monitor) -> Result<Worlds> {
        self.grow(&Worlds(self.inner.empty()), numbers, monitor)
    }

    /// The same, together with some worlds that it has made before. Only those that they lack are made.
    pub fn grow(&self, worlds: &Worlds, numbers: Range<u64>, monitor: &Monitor) -> Result<Worlds> {
        let mut worlds = worlds.0.clone();
        self.inner
            .grow(&mut worlds, numbers, &monitor.cancelled, &mut |_, it| monitor.report_sampling(it))?;
        Ok(Worlds(worlds))
    }

    /// Adds those of the worlds that a store lacks, and makes the store if there is none. If it is cancelled, the
    /// store keeps what was made, and the same call goes on from there.
    pub fn fill(&self, store: impl AsRef<Path>, numbers: Range<u64>, monitor: &Monitor) -> Result<Filled> {
        let (store, began) = (store.as_ref(), Instant::now());
        let filled =
            self.inner.fill(store, &[numbers], &monitor.cancelled, &mut |it| monitor.report_sampling(it))?;
        let manyworlds_worlds::Progress { planned, tried, kept, failed } = filled.progress;
        let failures = (failed > 0).then(|| failures(failed, Worlds::open(store).ok().as_ref()));
        let warnings = failures.into_iter().chain(filled.damage);
        Ok(Filled {
            worlds: filled.worlds,
            planned,
            tried,
            kept: self.inner.filters().then_some(kept),
            failed,
            seconds: began.elapsed().as_secs_f64(),
            warnings: warnings.map(|text| Diagnostic::about(store.display(), text)).collect(),
        })
    }
}

impl Filled {
    /// An error if it was cancelled, so that the store is not taken for full.
    pub fn check_finished(&self) -> Result<()> {
        let left = counted(self.planned - self.tried, "world");
        let text = format!("interrupted with {left} to go\nhelp: sampling again goes on from there");
        if self.tried == self.planned {
            Ok(())
        } else {
            Err(Error::new(ErrorKind::Cancelled, Diagnostic::new(text)))
        }
    }
}

impl Worlds {
    /// A warning, if any of them could not be simulated to its end.
    pub fn failures(&self) -> Option<Diagnostic> {
        (self.0.failed() > 0).then(|| Diagnostic::new(failures(self.0.failed(), Some(self))))
    }
}

fn failures(count: u64, among: Option<&Worlds>) -> String {
    let first = among.and_then(|worlds| worlds.take(*worlds.0.failures().first()?).err());
    let why = first.map_or(String::new(), |failure| format!(". For one, {failure}"));
    format!("{} failed, and `find` lists them{why}", counted(count, "world"))
}

fn filter(shot: &manyworlds_shot::Shot, criteria: &Criteria) -> Result<WorldFilter> {
    let goals = criteria.goals(shot)?;
    let (filter, name) = match criteria {
        Criteria::Shot => (WorldFilter::Shot, shot.source.name.clone()),
        Criteria::Text(text) => (WorldFilter::Criteria(text.clone()), "the text".into()),
        Criteria::File(path) => {
            let Source { name, text, .. } = Source::open(path)?;
            // The store keeps this text, and no files but the shot's, of which one may only share a track's name.
            let follows_alike =
                |kept: Vec<Goal>| kept.iter().map(Goal::follow).eq(goals.iter().map(Goal::follow));
            if !shot.parse_goals(&name, &text).is_ok_and(follows_alike) {
                return Err(Error::request(format_args!(
                    "{name} names a track that the shot lacks, and a store cannot keep it\n\
                     help: move its [[follow]] into the shot, or sample all worlds and `find` with these criteria"
                )));
            }
            (WorldFilter::Criteria(text), name)
        }
    };
    match goals.iter().any(Goal::is_criterion) {
        true => Ok(filter),
        false => Err(Error::request(format!(
            "--only-matches needs a [[want]] or an [[avoid]], and {name} has none"
        ))),
    }
}
