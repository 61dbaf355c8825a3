//! What a store says of all its worlds, and whether two stores' worlds belong together.

use std::path::Path;

use manyworlds_shot::{GoalKind, Shot, Source};

use super::{decode, encode};
use crate::layout::{Layout, Slot};
use crate::{Error, Judge, Plan};

/// Which worlds are kept.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Filter {
    #[default]
    All,
    /// Those that meet the shot's wants and avoids.
    Shot,
    /// Those that meet the wants and avoids of a criteria file with this text.
    Criteria(String),
}

impl Filter {
    pub(crate) fn judges(&self, shot: &Shot) -> Result<Vec<Judge>, Error> {
        let goals = match self {
            Self::All => Vec::new(),
            Self::Shot => shot.goals.clone(),
            Self::Criteria(text) => shot.parse_goals("the store's criteria", text)?,
        };
        let criteria = goals.iter().filter(|goal| goal.enabled && goal.kind != GoalKind::Key);
        Ok(criteria.map(|goal| Judge::new(shot, goal)).collect())
    }

    /// The same for filters that keep the same worlds.
    fn keys(&self, shot: &Shot) -> Result<Vec<(u64, bool)>, Error> {
        let mut keys: Vec<_> =
            self.judges(shot)?.iter().map(|judge| (judge.key(), judge.is_avoid())).collect();
        keys.sort_unstable();
        Ok(keys)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Header {
    /// The fingerprint of the engine that made the worlds.
    pub engine: u64,
    pub plan: Plan,
    pub filter: Filter,
    /// The first number that the store was asked for: the start of what is lost if its first chunk is.
    pub first: u64,
    pub layout: Layout,
}

/// The filter is `None` to keep all, `Some(None)` for the shot's criteria, or their text.
type StoredHeader<'a, P, L> = (u64, P, Option<Option<&'a str>>, u64, L);
/// The name, the text, and each file's name and bytes; those of an unchanged file are not repeated.
type StoredSource<'a> = (&'a str, &'a str, Vec<(&'a str, Option<&'a [u8]>)>);

impl Header {
    /// Of worlds that this engine is to make.
    pub fn new(shot: &Shot, plan: Plan) -> Result<Self, Error> {
        Ok(Self {
            engine: shot.scene.fingerprint(),
            plan,
            filter: Filter::All,
            first: 0,
            layout: Layout::of(shot)?,
        })
    }

    pub(super) fn encode(&self) -> Result<Vec<u8>, Error> {
        let filter = match &self.filter {
            Filter::All => None,
            Filter::Shot => Some(None),
            Filter::Criteria(text) => Some(Some(text.as_str())),
        };
        let stored: StoredHeader<_, _> = (self.engine, &self.plan, filter, self.first, &self.layout);
        encode(&stored, "the header")
    }

    pub(super) fn decode(bytes: &[u8]) -> Option<Self> {
        let (engine, plan, filter, first, layout): StoredHeader<Plan, Layout> = decode(bytes)?;
        let filter = filter
            .map_or(Filter::All, |text| text.map_or(Filter::Shot, |text| Filter::Criteria(text.into())));
        let own = layout
            .bodies
            .iter()
            .filter_map(|body| if let Slot::Own(path) = body.slot { Some(path) } else { None });
        (layout.paths <= layout.bodies.len() && own.eq(0..layout.paths)).then_some(Self {
            engine,
            plan,
            filter,
            first,
            layout,
        })
    }

    /// Whether it can describe worlds of this shot.
    pub(super) fn suits(&self, shot: &Shot) -> bool {
        let (layout, bodies) = (&self.layout, shot.bodies.len());
        let scope_is_sound = match &self.plan {
            Plan::Refined { scope, .. } => scope.bodies.iter().all(|&body| body < bodies),
            Plan::Sampled { .. } | Plan::Takes(_) => true,
        };
        let overrun = layout.end - layout.duration;
        scope_is_sound
            && layout.bodies.len() == bodies
            && layout.duration == shot.duration
            && (0.0..1.0).contains(&overrun)
    }

    /// Refuses to put this store's worlds together with others, unless all could have come from one run.
    pub fn check_same(
        (this, shot): (&Self, &Shot),
        (other, other_shot): (&Self, &Shot),
        store: &str,
        help: &'static str,
    ) -> Result<(), Error> {
        let difference = match (&this.plan, &other.plan) {
            _ if shot.motion_key != other_shot.motion_key => {
                "of another shot, or of this one before an edit".into()
            }
            _ if this.engine != other.engine || this.layout != other.layout => {
                "of another version of the engine".into()
            }
            (Plan::Sampled { seed }, Plan::Sampled { seed: other })
            | (Plan::Refined { seed, .. }, Plan::Refined { seed: other, .. })
                if seed != other =>
            {
                format!("of seed {seed}, not {other}")
            }
            (Plan::Sampled { .. }, _) if this.plan != other.plan => {
                "that were sampled from the whole shot".into()
            }
            (Plan::Refined { .. }, _) if this.plan != other.plan => "of another refinement".into(),
            (Plan::Takes(_), _) if this.plan != other.plan => "that were chosen as takes".into(),
            _ if this.filter.keys(shot)? != other.filter.keys(other_shot)? => match this.filter {
                Filter::All => "that were kept whatever the criteria".into(),
                _ => "that were kept by other criteria".into(),
            },
            _ => return Ok(()),
        };
        Err(Error::Mismatch { store: store.into(), difference, help })
    }
}

/// The shot's folder is left out of its name, since a store is meant to be sent to others.
pub(super) fn encode_source(source: &Source, earlier: &Source) -> Result<Vec<u8>, Error> {
    let name = Path::new(&source.name).file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let files = source
        .files
        .iter()
        .map(|(name, bytes)| (name.as_str(), (earlier.files.get(name) != Some(bytes)).then_some(&**bytes)));
    let stored: StoredSource = (name, &source.text, files.collect());
    encode(&stored, "the shot and its meshes")
}

pub(super) fn decode_source(bytes: &[u8], earlier: &Source) -> Option<Source> {
    let (name, text, files): StoredSource = decode(bytes)?;
    let file = |(name, bytes): (&str, Option<&[u8]>)| {
        Some((name.to_owned(), bytes.map(Into::into).or_else(|| earlier.files.get(name).cloned())?))
    };
    Some(Source { files: files.into_iter().map(file).collect::<Option<_>>()?, ..Source::new(name, text) })
}
