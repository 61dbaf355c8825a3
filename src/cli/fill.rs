//! What the commands that write worlds share: which worlds to make, where to put them, and how to report it.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use indicatif::{HumanCount, ProgressBar};
use manyworlds_shot::{Goal, Shot, Source};
use manyworlds_worlds::{Plan, Progress, Sampler, WorldFilter};

use super::values::{count, range, store_path};
use super::work::{Threads, interruption, progress};
use super::{Result, Status, console};

/// Which worlds to make, and on how many threads.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("amount").required(true))]
pub struct Numbers {
    /// Fill the store up to this many worlds, numbered from 0
    #[arg(short = 'n', long, value_name = "N", value_parser = count, group = "amount")]
    count: Option<u64>,
    /// Make only worlds A to B - 1, as a part for `merge`
    #[arg(long, value_name = "A..B", value_parser = range, group = "amount")]
    range: Option<Range<u64>>,
    /// Make no worlds yet: the store is then all that another machine needs to `extend` it
    #[arg(long, group = "amount")]
    empty: bool,
    #[command(flatten)]
    threads: Threads,
}

#[derive(clap::Args)]
pub struct Fill {
    #[command(flatten)]
    numbers: Numbers,
    /// Another seed gives other worlds
    #[arg(long, value_name = "S", default_value_t = 0)]
    pub seed: u64,
    /// Keep only the worlds that meet the criteria, and drop each of the others as soon as it cannot
    #[arg(long)]
    only_matches: bool,
    /// The criteria for --only-matches, in place of the shot's own
    #[arg(long, value_name = "FILE", requires = "only_matches")]
    criteria: Option<PathBuf>,
    /// The .worlds file to make, or to go on with
    #[arg(short, long, value_name = "STORE", value_parser = store_path)]
    output: PathBuf,
}

impl Numbers {
    pub fn threads(&self) -> usize {
        self.threads.count()
    }

    /// Adds them to a store, and reports on it.
    pub fn fill(&self, sampler: &Sampler, store: &Path) -> Result<Status> {
        let began = Instant::now();
        let numbers = self.range.clone().unwrap_or(0..self.count.unwrap_or_default());
        let bar = progress(Some(numbers.end - numbers.start));
        let filled = sampler.fill(store, &[numbers], interruption(), &mut |done| show(&bar, done))?;
        drop(bar);

        let failure = (filled.progress.failed > 0).then(|| first_failure(store)).flatten();
        let why = failure.map_or(String::new(), |failure| format!(". For one, {failure}"));
        let (store, Progress { tried, kept, failed, .. }) = (store.display(), filled.progress);
        let kept = if sampler.filters() { format!(" and kept {}", HumanCount(kept)) } else { String::new() };
        let (seconds, held) = (began.elapsed().as_secs_f64(), worlds(filled.worlds));
        console::note(format_args!(
            "sampled {}{kept} in {seconds:.2} s; {store} holds {held}",
            worlds(tried)
        ));
        if failed > 0 {
            console::warn(format_args!("{} failed, and `find` lists them{why}", worlds(failed)));
        }
        filled.damage.iter().for_each(console::warn);
        finished(filled.progress)?;
        Ok(if filled.worlds == 0 && !self.empty { Status::Unmet } else { Status::Done })
    }
}

impl Fill {
    pub fn run(&self, shot: Arc<Shot>, plan: Plan) -> Result<Status> {
        let filter = self.filter(&shot)?;
        let sampler = Sampler::filtered(shot, plan, filter, self.numbers.threads())?;
        sampler.nothing_varies().into_iter().for_each(console::warn);
        self.numbers.fill(&sampler, &self.output)
    }

    fn filter(&self, shot: &Shot) -> Result<WorldFilter> {
        let (filter, goals, name) = match &self.criteria {
            _ if !self.only_matches => return Ok(WorldFilter::All),
            None => (WorldFilter::Shot, shot.goals.clone(), shot.source.name.clone()),
            Some(path) => {
                let (goals, name) = (shot.load_goals(path)?, path.display().to_string());
                let text = Source::open(path)?.text;
                // The store keeps this text, and no files but the shot's, of which one may only share a track's name.
                let follows_alike =
                    |kept: Vec<Goal>| kept.iter().map(Goal::follow).eq(goals.iter().map(Goal::follow));
                if !shot.parse_goals(&name, &text).is_ok_and(follows_alike) {
                    return Err(format!(
                        "{name} names a track that the shot lacks, and a store cannot keep it\n\
                         help: move its [[follow]] into the shot, or sample all worlds and `find` with these criteria"
                    ).into());
                }
                (WorldFilter::Criteria(text), goals, name)
            }
        };
        match goals.iter().any(Goal::is_criterion) {
            true => Ok(filter),
            false => {
                Err(format!("--only-matches needs a [[want]] or an [[avoid]], and {name} has none").into())
            }
        }
    }
}

fn first_failure(store: &Path) -> Option<manyworlds_worlds::Error> {
    let worlds = manyworlds_worlds::Worlds::open(store).ok()?;
    worlds.motion(*worlds.failures().first()?).err()
}

pub fn show(bar: &ProgressBar, progress: Progress) {
    bar.set_length(progress.planned);
    bar.set_position(progress.tried);
    if progress.kept < progress.tried {
        bar.set_message(format!("{} kept", HumanCount(progress.kept)));
    }
}

/// An error if Ctrl-C cut the run short, so that a script does not take the store for full.
pub fn finished(progress: Progress) -> Result<()> {
    match progress.planned - progress.tried {
        0 => Ok(()),
        left => {
            Err(format!("interrupted with {} to go\nhelp: sampling again goes on from there", worlds(left))
                .into())
        }
    }
}

/// `1 world`, `12,480 worlds`.
pub fn worlds(count: u64) -> String {
    format!("{} world{}", HumanCount(count), if count == 1 { "" } else { "s" })
}
