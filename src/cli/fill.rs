//! What the commands that write worlds share: which worlds to make, where to put them, and how to report it.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use indicatif::{HumanCount, ProgressBar};
use manyworlds_shot::{Goal, GoalKind, Shot};
use manyworlds_worlds::{Filter, Plan, Progress, Sampler};

use super::work::{Threads, interruption, progress};
use super::{Result, Status, console};

/// Numbers stay below this, which is where JSON readers start to round them.
const MOST_WORLDS: u64 = 1 << 53;

#[derive(clap::Args)]
pub struct Fill {
    /// Fill the store up to this many worlds, numbered from 0
    #[arg(short = 'n', long, value_name = "N", value_parser = count, required_unless_present = "range")]
    count: Option<u64>,
    /// Make only worlds A to B - 1, as a part for `merge`
    #[arg(long, value_name = "A..B", value_parser = range, conflicts_with = "count")]
    range: Option<Range<u64>>,
    /// Another seed gives other worlds
    #[arg(long, value_name = "S", default_value_t = 0)]
    pub seed: u64,
    /// Keep only the worlds that meet the criteria, and drop each of the others as soon as it cannot
    #[arg(long)]
    only_matches: bool,
    /// The criteria for --only-matches, in place of the shot's own
    #[arg(long, value_name = "FILE", requires = "only_matches")]
    criteria: Option<PathBuf>,
    #[command(flatten)]
    threads: Threads,
    /// The .worlds file to make, or to go on with
    #[arg(short, long, value_name = "STORE", value_parser = store_path)]
    output: PathBuf,
}

impl Fill {
    pub fn run(&self, shot: Arc<Shot>, plan: Plan) -> Result<Status> {
        let (filter, began) = (self.filter(&shot)?, Instant::now());
        let sampler = Sampler::filtered(shot, plan, filter, self.threads.count())?;
        sampler.nothing_varies().into_iter().for_each(console::warn);
        let numbers = self.range.clone().unwrap_or(0..self.count.unwrap_or_default());
        let bar = progress(Some(numbers.end - numbers.start));
        let filled = sampler.fill(&self.output, &[numbers], interruption(), &mut |done| show(&bar, done))?;
        drop(bar);

        let (store, Progress { tried, kept, failed, .. }) = (self.output.display(), filled.progress);
        let kept = if self.only_matches { format!(" and kept {}", HumanCount(kept)) } else { String::new() };
        let (seconds, held) = (began.elapsed().as_secs_f64(), worlds(filled.worlds));
        console::note(format_args!(
            "sampled {}{kept} in {seconds:.2} s; {store} holds {held}",
            worlds(tried)
        ));
        if failed > 0 {
            console::warn(format_args!(
                "{} failed, with motion that is not finite: `find` lists them",
                worlds(failed)
            ));
        }
        filled.damage.iter().for_each(console::warn);
        finished(filled.progress)?;
        Ok(if filled.worlds == 0 { Status::Unmet } else { Status::Done })
    }

    fn filter(&self, shot: &Shot) -> Result<Filter> {
        let (filter, goals, name) = match &self.criteria {
            _ if !self.only_matches => return Ok(Filter::All),
            None => (Filter::Shot, shot.goals.clone(), shot.source.name.clone()),
            Some(path) => {
                let goals = shot.load_goals(path)?;
                (
                    Filter::Criteria(manyworlds_shot::Source::open(path)?.text),
                    goals,
                    path.display().to_string(),
                )
            }
        };
        match goals.iter().any(is_criterion) {
            true => Ok(filter),
            false => {
                Err(format!("--only-matches needs a [[want]] or an [[avoid]], and {name} has none").into())
            }
        }
    }
}

/// Keys are for `solve`: sampling all but never meets one.
pub fn is_criterion(goal: &Goal) -> bool {
    goal.enabled && goal.kind != GoalKind::Key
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

pub fn store_path(text: &str) -> std::result::Result<PathBuf, String> {
    let is_store =
        Path::new(text).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("worlds"));
    is_store
        .then(|| text.into())
        .ok_or_else(|| "a store's name ends in .worlds; `export` writes other formats".into())
}

/// A whole number, perhaps with its thousands marked, as the messages here print them.
fn number(text: &str) -> std::result::Result<u64, String> {
    let mut groups = text.trim().split([',', '_']);
    let digits =
        groups.next().into_iter().chain(groups.map(|group| if group.len() == 3 { group } else { "?" }));
    let number = digits.collect::<String>().parse().map_err(|_| format!("`{text}` is not a whole number"))?;
    (number <= MOST_WORLDS)
        .then_some(number)
        .ok_or_else(|| format!("the most is {}", HumanCount(MOST_WORLDS)))
}

fn count(text: &str) -> std::result::Result<u64, String> {
    Some(number(text)?).filter(|&count| count > 0).ok_or_else(|| "the least is 1".into())
}

fn range(text: &str) -> std::result::Result<Range<u64>, String> {
    let (first, end) = text.split_once("..").ok_or("write it as A..B, such as 1000..2000")?;
    let range = number(first)?..number(end)?;
    if range.is_empty() { Err("it is empty: B is one more than the last world".into()) } else { Ok(range) }
}
