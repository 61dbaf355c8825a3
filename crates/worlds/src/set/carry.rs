//! The same worlds in a shot that has been made longer or shorter, or whose bodies are listed in another order.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use manyworlds_shot::{Setup, Shot};

use super::Worlds;
use crate::{Error, Layer, Plan, Progress, Recipe, Sampler, Scope};

impl Worlds {
    /// Whether an edit of the shot still has these worlds: as they are, or once they are [`Self::remade`].
    pub fn outlasts(&self, edited: &Shot) -> bool {
        edited.motion_key == self.shot.motion_key
            || self.replays() && self.shot.setup.agrees_with(&edited.setup)
    }

    /// Samples the same numbers in such an edit, as [`Sampler::grow`] does.
    pub fn remade(
        &self,
        edited: Arc<Shot>,
        threads: usize,
        cancel: &AtomicBool,
        grown: &mut dyn FnMut(&Self, Progress),
    ) -> Result<Self, Error> {
        let (from, to) = (&self.shot.setup, &edited.setup);
        let mut plan = self.plan().clone();
        match &mut plan {
            Plan::Sampled { .. } => {}
            Plan::Refined { parent, scope, .. } => {
                parent.renumber(from, to);
                scope.renumber(from, to);
            }
            Plan::Takes(recipes) => recipes.iter_mut().for_each(|recipe| recipe.renumber(from, to)),
        }
        let sampler = Sampler::filtered(edited, plan, self.filter().clone(), threads)?;
        let mut worlds = sampler.empty();
        for numbers in self.ranges() {
            sampler.grow(&mut worlds, numbers, cancel, grown)?;
        }
        Ok(worlds)
    }
}

impl Recipe {
    /// Gives the bodies that it refines the indices that they have in an edit of its shot.
    pub fn renumber(&mut self, from: &Setup, to: &Setup) {
        for layer in &mut self.layers {
            if let Layer::Refined(scope, _) = layer {
                scope.renumber(from, to);
            }
        }
    }
}

impl Scope {
    fn renumber(&mut self, from: &Setup, to: &Setup) {
        self.bodies.iter_mut().for_each(|body| *body = from.index_in(to, *body).unwrap_or(*body));
    }
}
