//! What a store says of all its worlds, and whether two stores' worlds belong together.

use std::sync::Arc;

use manyworlds_shot::Shot;

use crate::encoding::{decode, encode};
use crate::layout::{RecordLayout, Slot};
use crate::{Error, Plan, WorldFilter};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct StoreHeader {
    /// The fingerprint of the engine that made the worlds.
    pub engine: u64,
    pub plan: Plan,
    pub filter: WorldFilter,
    /// The first number that the store was asked for: the start of what is lost if its first chunk is.
    pub first: u64,
    pub layout: Arc<RecordLayout>,
}

/// The filter is `None` to keep all, `Some(None)` for the shot's criteria, or their text.
type StoredHeader<'a, P, L> = (u64, P, Option<Option<&'a str>>, u64, L);

impl StoreHeader {
    pub(super) fn encode(&self) -> Result<Vec<u8>, Error> {
        let filter = match &self.filter {
            WorldFilter::All => None,
            WorldFilter::Shot => Some(None),
            WorldFilter::Criteria(text) => Some(Some(text.as_str())),
        };
        let stored: StoredHeader<_, _> = (self.engine, &self.plan, filter, self.first, &*self.layout);
        encode(&stored, "the header")
    }

    pub(super) fn decode(bytes: &[u8]) -> Option<Self> {
        let (engine, plan, filter, first, layout): StoredHeader<Plan, RecordLayout> = decode(bytes)?;
        let filter = filter.map_or(WorldFilter::All, |text| {
            text.map_or(WorldFilter::Shot, |text| WorldFilter::Criteria(text.into()))
        });
        let own = layout
            .bodies
            .iter()
            .filter_map(|body| if let Slot::Own(path) = body.slot { Some(path) } else { None });
        let is_sound = layout.paths <= layout.bodies.len() && own.eq(0..layout.paths);
        is_sound.then(|| Self { engine, plan, filter, first, layout: Arc::new(layout) })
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
            _ if shot.motion_key != other_shot.motion_key && shot.setup.agrees_with(&other_shot.setup) => {
                "of this shot at another length, or with its bodies in another order".into()
            }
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
            _ if !this.filter.keeps_same(shot, &other.filter, other_shot)? => match this.filter {
                WorldFilter::All => "that were kept whatever the criteria".into(),
                _ => "that were kept by other criteria".into(),
            },
            _ => return Ok(()),
        };
        Err(Error::Mismatch { store: store.into(), difference, help })
    }
}
