//! Recipes: the few numbers from which a world's whole vector u follows.

mod rotation;

use std::collections::BTreeMap;

use manyworlds_physics::{
    Draw, Impact, Parameter, Parameters, Recording, Relabelling, Scene, fraction_of, mix,
};
use manyworlds_shot::MotionSignature;
use serde::{Deserialize, Serialize};

/// How to make one world again, on the engine that made it.
///
/// An entry of u comes from the last layer that covers it, or else from the sample. The default is the shot
/// as written.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    /// Without one, every entry that no layer covers is 0.
    pub sample: Option<Sample>,
    pub layers: Vec<Layer>,
}

/// One random vector u. Each entry is a hash of the seed, the number and the entry's own key, so no entry
/// depends on which others were asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sample {
    pub seed: u64,
    pub number: u64,
}

/// A change to some entries of u.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Layer {
    /// The entries in the scope are drawn again.
    Refined(Scope, Sample),
    /// These entries have these shares of their limits.
    Steered(#[serde(with = "entries")] BTreeMap<Parameter, f64>),
    /// The bodies with these keys are shown under the [`Relabelling`]s with these numbers.
    Relabelled(BTreeMap<u64, u8>),
}

/// The entries of u that a refinement draws again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    /// Those that first have an effect at or after this time, in seconds,
    pub after: f64,
    /// and that act on one of these bodies. An empty list stands for all bodies, with gravity and the wind.
    pub bodies: Vec<usize>,
}

impl Scope {
    pub(crate) fn renumber(&mut self, from: &MotionSignature, to: &MotionSignature) {
        self.bodies.iter_mut().for_each(|body| *body = from.index_in(to, *body).unwrap_or(*body));
    }

    pub fn covers(&self, draw: &Draw) -> bool {
        let named = |body: &usize| self.bodies.contains(body);
        draw.time >= self.after && (self.bodies.is_empty() || draw.bodies.iter().flatten().any(named))
    }
}

impl Sample {
    /// From −1 to 1. `depth` keeps the layers of one recipe apart when they share a seed and a number.
    fn share(self, depth: usize, draw: &Draw) -> f64 {
        let Parameter { owner, quantity, component } = draw.parameter;
        let random = |attempt: u64, component: u8| {
            let entry = attempt << 48 | (depth as u64) << 16 | (quantity as u64) << 8 | u64::from(component);
            2.0 * fraction_of([self.seed, self.number, owner, entry].into_iter().fold(0, mix)) - 1.0
        };
        if draw.rotation_limits == [0.0; 3] {
            random(0, component)
        } else {
            rotation::even_shares(draw.rotation_limits, random)[usize::from(component)]
        }
    }
}

impl Recipe {
    /// u = 0.
    pub fn as_written() -> Self {
        Self::default()
    }

    /// The world that `sample` makes with this seed and gives this number.
    pub fn sampled(seed: u64, number: u64) -> Self {
        Self { sample: Some(Sample { seed, number }), layers: Vec::new() }
    }

    /// This world, with the entries in `scope` drawn again, steered ones included.
    pub fn refined(&self, scope: Scope, sample: Sample) -> Self {
        let mut refined = self.clone();
        refined.layers.push(Layer::Refined(scope, sample));
        refined
    }

    /// Gives the bodies that it refines the indices that they have in an edit of its shot.
    pub fn renumber(&mut self, from: &MotionSignature, to: &MotionSignature) {
        for layer in &mut self.layers {
            if let Layer::Refined(scope, _) = layer {
                scope.renumber(from, to);
            }
        }
    }

    /// Sets entries, each to a share of its limit. Shares beyond ±1 are held to it.
    pub fn steer(&mut self, entries: impl IntoIterator<Item = (Parameter, f64)>) {
        let entries = entries.into_iter().map(|(parameter, share)| (parameter, share.clamp(-1.0, 1.0)));
        match self.layers.last_mut() {
            Some(Layer::Steered(steered)) => steered.extend(entries),
            _ => self.layers.push(Layer::Steered(entries.collect())),
        }
    }

    /// Sets which face is which, for the body that has this key.
    pub fn relabel(&mut self, body: u64, relabelling: Relabelling) {
        let chosen = self.layers.iter_mut().find_map(|layer| match layer {
            Layer::Relabelled(chosen) => Some(chosen),
            Layer::Refined(..) | Layer::Steered(_) => None,
        });
        match chosen {
            Some(chosen) => drop(chosen.insert(body, relabelling.number())),
            None => self.layers.push(Layer::Relabelled(BTreeMap::from([(body, relabelling.number())]))),
        }
    }
}

impl Parameters for Recipe {
    fn share(&self, draw: &Draw) -> f64 {
        let layered = self.layers.iter().enumerate().rev().find_map(|(index, layer)| match layer {
            Layer::Refined(scope, sample) => scope.covers(draw).then(|| sample.share(index + 1, draw)),
            Layer::Steered(steered) => steered.get(&draw.parameter).copied(),
            Layer::Relabelled(_) => None,
        });
        layered.unwrap_or_else(|| self.sample.map_or(0.0, |sample| sample.share(0, draw)))
    }

    fn relabelling(&self, body: u64) -> Relabelling {
        let number = self.layers.iter().find_map(|layer| match layer {
            Layer::Relabelled(chosen) => chosen.get(&body),
            Layer::Refined(..) | Layer::Steered(_) => None,
        });
        number.and_then(|&it| Relabelling::from_number(it)).unwrap_or_default()
    }
}

/// Every entry of u that has a limit and a part in this recording: the scene's own, then each impact's.
pub fn draws<'a>(scene: &'a Scene, recording: &'a Recording) -> impl Iterator<Item = Draw> + 'a {
    draws_of(scene, recording.impacts())
}

/// The scene's own entries, then those of some impacts.
pub fn draws_of<'a>(scene: &'a Scene, impacts: &'a [Impact]) -> impl Iterator<Item = Draw> + 'a {
    use manyworlds_physics::Quantity::{ImpactBounce, ImpactTilt};
    let limits = scene.blueprint().impact;
    let entries =
        [(ImpactTilt, 0, limits.tilt), (ImpactTilt, 1, limits.tilt), (ImpactBounce, 0, limits.bounce)];
    let of_impacts = impacts.iter().flat_map(move |impact| {
        entries.into_iter().filter(|entry| entry.2 > 0.0).map(|(quantity, component, _)| Draw {
            parameter: Parameter { owner: impact.key, quantity, component },
            time: impact.time,
            bodies: impact.bodies.map(Some),
            rotation_limits: [0.0; 3],
        })
    });
    scene.varied().iter().copied().chain(of_impacts)
}

/// How much of its limits a world uses, as shares from 0 (the shot as written) to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Usage {
    /// The root mean square of the entries. That of a sampled world is about 0.58.
    pub typical: f64,
    /// The largest entry.
    pub most: f64,
}

impl Usage {
    pub fn of(scene: &Scene, recording: &Recording, u: &impl Parameters) -> Self {
        Self::with_impacts(scene, recording.impacts(), u)
    }

    pub(crate) fn with_impacts(scene: &Scene, impacts: &[Impact], u: &impl Parameters) -> Self {
        let (mut count, mut squares, mut most) = (0.0, 0.0, 0.0_f64);
        for draw in draws_of(scene, impacts) {
            let share = u.share(&draw);
            (count, squares, most) = (count + 1.0, squares + share * share, most.max(share.abs()));
        }
        Self { typical: (squares / f64::max(count, 1.0)).sqrt(), most }
    }
}

/// What the worlds of a set are, by number.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Plan {
    /// World k is `Recipe::sampled(seed, k)`.
    Sampled { seed: u64 },
    /// World k is `parent.refined(scope, Sample { seed, number: k })`.
    Refined { parent: Recipe, scope: Scope, seed: u64 },
    /// World k is the k-th of these, and holds its motion at full precision.
    Takes(Vec<Recipe>),
}

impl Plan {
    /// `None` beyond the end of a list of takes.
    pub fn recipe(&self, number: u64) -> Option<Recipe> {
        match *self {
            Self::Sampled { seed } => Some(Recipe::sampled(seed, number)),
            Self::Refined { ref parent, ref scope, seed } => {
                Some(parent.refined(scope.clone(), Sample { seed, number }))
            }
            Self::Takes(ref recipes) => recipes.get(usize::try_from(number).ok()?).cloned(),
        }
    }

    /// Turns the recipe of one of its worlds into that of another, with no allocation unless they are takes.
    pub(crate) fn renumber(&self, recipe: &mut Recipe, number: u64) {
        match (self, &mut recipe.sample, recipe.layers.last_mut()) {
            (Self::Sampled { .. }, Some(sample), _)
            | (Self::Refined { .. }, _, Some(Layer::Refined(_, sample))) => {
                sample.number = number;
            }
            _ => *recipe = self.recipe(number).unwrap_or_default(),
        }
    }
}

/// Steered entries as they are stored: each parameter's owner, quantity and component, and its share.
mod entries {
    use std::collections::BTreeMap;

    use manyworlds_physics::{Parameter, Quantity};
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(entries: &BTreeMap<Parameter, f64>, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(entries.iter().map(|(it, share)| (it.owner, it.quantity as u8, it.component, share)))
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(input: D) -> Result<BTreeMap<Parameter, f64>, D::Error> {
        let entry = |(owner, quantity, component, share): (u64, u8, u8, f64)| {
            let quantity = Quantity::ALL.get(usize::from(quantity)).filter(|_| share.abs() <= 1.0);
            let quantity = *quantity.ok_or_else(|| D::Error::custom("a steered entry is out of range"))?;
            Ok((Parameter { owner, quantity, component }, share))
        };
        Vec::deserialize(input)?.into_iter().map(entry).collect()
    }
}
