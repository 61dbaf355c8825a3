//! How one world differs from another.

use manyworlds_physics::{Draw, Parameter, Parameters, Relabelling};
use manyworlds_worlds::Recipe;

/// The entries of u, and the relabellings, that one world has and another has not.
#[derive(Clone, Default)]
pub(crate) struct Changes {
    entries: Vec<(Parameter, f64)>,
    relabellings: Vec<(u64, Relabelling)>,
}

impl Changes {
    /// Of these entries of `u`, and of the bodies with these keys.
    pub fn of(
        (draws, u): (impl Iterator<Item = Draw>, &dyn Parameters),
        relabellings: impl Iterator<Item = (u64, Relabelling)>,
        from: &dyn Parameters,
    ) -> Self {
        let entries =
            draws.map(|draw| (draw, u.share(&draw))).filter(|(draw, share)| *share != from.share(draw));
        Self {
            entries: entries.map(|(draw, share)| (draw.parameter, share)).collect(),
            relabellings: relabellings.filter(|&(body, it)| it != from.relabelling(body)).collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.relabellings.is_empty()
    }

    pub fn apply(&self, recipe: &mut Recipe) {
        self.relabellings.iter().for_each(|&(body, relabelling)| recipe.relabel(body, relabelling));
        if !self.entries.is_empty() {
            recipe.steer(self.entries.iter().copied());
        }
    }
}
