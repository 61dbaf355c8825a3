//! How long one search goes on.

use crate::search::Search;
use crate::tuning::schedule::*;

/// The [effort](crate::problem::budget::Budget::effort) that a search may take to meet its goals. With a take, and if
/// it polishes, it then gets as much again as it took, to come closer to that.
pub(crate) struct Allowance {
    most: u64,
    polishes: bool,
    is_polishing: bool,
}

impl Allowance {
    pub fn new(most: u64, polishes: bool) -> Self {
        Self { most, polishes, is_polishing: false }
    }

    /// Whether a search that has spent so much gets another round.
    pub fn allows(&mut self, search: &Search, spent: u64) -> bool {
        if let Some(best) = search.best().filter(|best| best.met) {
            if !self.polishes || search.problem.is_faithful(best) {
                return false;
            }
            if !std::mem::replace(&mut self.is_polishing, true) {
                self.most = spent + spent.max(POLISH);
            }
        }
        !search.is_barren() && spent < self.most
    }
}
