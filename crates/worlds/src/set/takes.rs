//! A chosen world's motion at full precision, and sets that hold such takes.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use manyworlds_shot::Shot;

use super::{World, Worlds};
use crate::block::Builder;
use crate::store::Header;
use crate::take::Take;
use crate::{Error, Filter, Motion, Plan, Recipe, Sampler};

impl Worlds {
    /// Simulates each recipe and keeps its motion at full precision. A take is such a set of one.
    pub fn takes(shot: Arc<Shot>, recipes: Vec<Recipe>) -> Result<Self, Error> {
        let sampler = Sampler::new(shot, Plan::Takes(recipes), 0)?;
        let mut takes = sampler.empty();
        sampler.grow(&mut takes, 0..u64::MAX, &AtomicBool::new(false), &mut |_, _| {})?;
        Ok(takes)
    }

    /// One world of this set as a set of one, numbered 0, with the motion that `motion` gives.
    pub fn take(&self, id: u64) -> Result<Self, Error> {
        let (world, recipes) = (self.sound_world(id)?, vec![self.recipe(id)?]);
        if !matches!(self.plan(), Plan::Takes(_)) && self.replay(id)?.is_some() {
            return Self::takes(Arc::clone(&self.shot), recipes);
        }
        let (engine, layout) = (self.header.engine, self.layout().clone());
        let header = Header { engine, plan: Plan::Takes(recipes), filter: Filter::All, first: 0, layout };
        let (mut take, mut block) =
            (Self::new(Arc::clone(&self.shot), Arc::new(header)), Builder::starting_at(0));
        block.copy(0, world.record());
        take.insert(block.finish());
        Ok(take)
    }

    /// A take's own motion; else replayed if the engine is the same; else the compressed paths.
    pub fn motion(&self, id: u64) -> Result<Motion, Error> {
        let world = self.sound_world(id)?;
        match world.record().take() {
            Some(bytes @ [_, ..]) => {
                let damaged =
                    || Error::Damaged { store: self.name(), what: format!("take {id} cannot be read") };
                Ok(Motion::of_take(
                    &self.shot,
                    Take::read(bytes, self.layout()).ok_or_else(damaged)?,
                    world.usage(),
                ))
            }
            _ => Ok(self.replay(id)?.unwrap_or_else(|| Motion::compressed(&self.shot, world))),
        }
    }

    /// Simulates a world again, if that gives the motion that was stored. The fingerprint is not trusted alone,
    /// since a change in how a mesh is weighed would escape it: the bodies must also end where they did.
    pub fn replay(&self, id: u64) -> Result<Option<Motion>, Error> {
        let (world, recipe) = (self.sound_world(id)?, self.recipe(id)?);
        let motion = self.replays().then(|| Motion::simulate(&self.shot, &recipe).ok()).flatten();
        Ok(motion.filter(|motion| world.ends_as(motion)))
    }

    fn sound_world(&self, id: u64) -> Result<World, Error> {
        let world = self.world(id)?;
        world.failure().map_or(Ok(world), |failure| Err(Error::failed(&self.shot, failure)))
    }
}
