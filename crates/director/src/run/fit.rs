//! What a run does for a shot with paths to follow: a fit before the search, and a closer one after it.

use std::sync::Arc;

use super::Run;
use crate::chance::Chance;
use crate::follow;
use crate::task::Trial;

impl Run<'_> {
    /// A take is to be kept as far as it can be, so its paths are then only goals like any other.
    fn fits(&self) -> bool {
        let has_path = self.whole.aims.iter().any(|aim| aim.goal().follow.is_some());
        has_path && self.options.like.is_none() && self.options.methods.derivatives
    }

    /// The world near `origin` that follows the paths best, if there are any.
    pub(super) fn fitted(&self, origin: &Trial, chance: &mut Chance) -> Option<Trial> {
        let (task, effort) = (self.whole, &self.effort);
        let can_fit = self.fits() && !task.draws(origin, None).is_empty();
        can_fit.then(|| self.on_threads(|| follow::fit(task, origin, chance, effort)))?
    }

    /// A world that meets the goals as this one does, and follows the paths as closely as they allow.
    pub fn closer(&self, trial: Arc<Trial>, chance: &mut Chance) -> Arc<Trial> {
        let (task, effort) = (self.whole, &self.effort);
        let closer = || self.on_threads(|| follow::closer(task, &trial, chance, effort));
        (trial.met && self.fits()).then(closer).flatten().map_or(trial, Arc::new)
    }
}
