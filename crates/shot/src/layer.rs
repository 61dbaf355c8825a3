//! Approved takes that play inside a shot.
//!
//! Only `worlds` can read a store, and that crate is built on this one. So it hands a [`TakeReader`] to the shot.

use std::ops::Range;
use std::sync::Arc;

use manyworlds_formats::Color;
use manyworlds_physics::{Impact, Keyframe, Playback};
use nalgebra::Isometry3;

use crate::{Shot, Time};

/// Reads a store of one world from its bytes. The error says why it cannot, and may end with a line of `help: `.
pub type TakeReader = fn(name: &str, bytes: Arc<[u8]>, start: LayerStart) -> Result<PlayedTake, String>;

/// The moment of a take at which the shot starts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LayerStart {
    /// By the take's own clock.
    At(Time),
    End,
}

/// A take, from the moment at which the shot starts. Its times are physical seconds from then.
#[derive(Debug)]
pub struct PlayedTake {
    /// The shot that it is a world of.
    pub shot: Arc<Shot>,
    /// That moment, in the physical seconds of the take's shot.
    pub start: f64,
    /// One for each body of the take's shot.
    pub bodies: Vec<PlayedBody>,
    /// In order of time, with those of its own layers.
    pub impacts: Vec<Impact>,
    /// What to warn of, each to follow the take's name.
    pub doubts: Vec<String>,
}

#[derive(Debug)]
pub struct PlayedBody {
    pub pose: Isometry3<f64>,
    /// Infinite if it never appears.
    pub born: f64,
    /// Its exact motion, and the keyframes that stand in for that where other bodies meet it. A fixed body has none.
    pub motion: Option<(Arc<Playback>, Vec<Keyframe>)>,
    /// Whether it is still moving when the take ends.
    pub is_cut_short: bool,
    pub paint: Option<Color>,
}

/// One `[[layer]]`.
#[derive(Clone, Debug)]
pub struct ShotLayer {
    /// The path of its take, as the shot gives it.
    pub file: String,
    pub take: Arc<PlayedTake>,
    /// The shot's bodies that come from it.
    pub bodies: Range<usize>,
    /// For each of the take's bodies, which of the shot's it is. One that an earlier layer has too is not in `bodies`.
    pub places: Vec<Option<usize>>,
}

impl Shot {
    /// A world's own impacts, and among them those that the bodies of each layer make with each other.
    pub fn with_layer_impacts(&self, own: &[Impact]) -> Vec<Impact> {
        let mut impacts = own.to_vec();
        for layer in &self.layers {
            impacts.extend(layer.take.impacts.iter().filter_map(|impact| {
                let [a, b] = impact.bodies.map(|body| layer.places[body]);
                let bodies = [a?, b?];
                let is_repeat = bodies.iter().all(|body| !layer.bodies.contains(body));
                (!is_repeat).then_some(Impact { bodies, ..*impact })
            }));
        }
        impacts.sort_by(|a, b| a.time.total_cmp(&b.time));
        impacts
    }
}

/// The reader for a program that has no stores.
pub(crate) fn no_takes(_: &str, _: Arc<[u8]>, _: LayerStart) -> Result<PlayedTake, String> {
    Err("the shot is being built with no reader of stores".into())
}
