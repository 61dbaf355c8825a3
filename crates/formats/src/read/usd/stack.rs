//! A layer with its sublayers, each file read once.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::asset::{Archives, AssetPlace};
use super::budget::ReadBudget;
use super::layer::UsdLayer;
use crate::error::{Fault, Faulty, within_limit};
use crate::read::ReadContext;
use crate::scene::source::Bytes;
use crate::{ErrorKind, Result};

const MOST_SUBLAYERS: usize = 4096;
const DEEPEST_SUBLAYER: usize = 64;

/// A map from one time to another, in seconds.
#[derive(Clone, Copy)]
pub struct Retime {
    offset: f64,
    scale: f64,
}

impl Retime {
    pub const NONE: Self = Self { offset: 0.0, scale: 1.0 };

    /// From an offset and a scale as a layer states them. USD ignores those that would reverse time.
    pub fn stated(stated: Option<[f64; 2]>, layer: &UsdLayer) -> Self {
        let sound = stated.filter(|[offset, scale]| offset.is_finite() && scale.is_finite() && *scale > 0.0);
        sound.map_or(Self::NONE, |[offset, scale]| Self { offset: offset / layer.rate, scale })
    }

    pub fn apply(self, time: f64) -> f64 {
        self.offset + self.scale * time
    }

    /// The map that applies `inner` first.
    pub fn after(self, inner: Self) -> Self {
        Self { offset: self.apply(inner.offset), scale: self.scale * inner.scale }
    }
}

/// A layer, and the map from its own seconds to those of the first in its stack.
pub type TimedLayer = (Rc<UsdLayer>, Retime);

/// The strongest first.
pub type LayerStack = Rc<[TimedLayer]>;

pub struct LayerLibrary<'a, 'b> {
    pub cx: &'a mut ReadContext<'b>,
    pub budget: Rc<ReadBudget>,
    archives: Archives,
    layers: FxHashMap<AssetPlace, Rc<UsdLayer>>,
    stacks: FxHashMap<AssetPlace, LayerStack>,
}

impl<'a, 'b> LayerLibrary<'a, 'b> {
    pub fn new(cx: &'a mut ReadContext<'b>) -> Self {
        let (budget, archives, layers, stacks) = Default::default();
        Self { cx, budget, archives, layers, stacks }
    }

    pub fn open(&mut self, place: &AssetPlace, accept: fn(&[u8]) -> bool) -> Result<(AssetPlace, Bytes)> {
        self.archives.open(self.cx.files, place, accept)
    }

    /// That of the file that is being read.
    pub fn root(&mut self) -> Faulty<LayerStack> {
        let place = AssetPlace { file: self.cx.path.into(), entry: None };
        let (found, bytes) = self.open(&place, |_| true).map_err(|error| Fault::from(error.cause))?;
        let is_root = found == place;
        let layer = Rc::new(UsdLayer::read(found, bytes, is_root, self.budget.clone())?);
        self.layers.extend([&place, &layer.place].map(|it| (it.identity(), layer.clone())));
        self.stack_of(layer)
    }

    /// That of a file which the layer `from` refers to.
    pub fn referred(&mut self, from: &UsdLayer, asset: &str) -> Faulty<LayerStack> {
        let layer = self.layer(from, asset)?;
        self.stack_of(layer)
    }

    fn layer(&mut self, from: &UsdLayer, asset: &str) -> Faulty<Rc<UsdLayer>> {
        let place = from.place.resolve(asset).map_err(|error| from.blame(Fault::referred(error)))?;
        if let Some(layer) = self.layers.get(&place.identity()) {
            return Ok(layer.clone());
        }
        let (found, bytes) =
            self.open(&place, UsdLayer::is_usd).map_err(|error| from.blame(Fault::referred(error)))?;
        let layer = Rc::new(UsdLayer::read(found, bytes, false, self.budget.clone())?);
        self.layers.insert(place.identity(), layer.clone());
        Ok(layer)
    }

    fn stack_of(&mut self, layer: Rc<UsdLayer>) -> Faulty<LayerStack> {
        let key = layer.place.identity();
        if !self.stacks.contains_key(&key) {
            let mut layers = Vec::new();
            self.gather(layer, Retime::NONE, &mut Vec::new(), &mut layers)?;
            self.stacks.insert(key.clone(), layers.into());
        }
        Ok(self.stacks[&key].clone())
    }

    fn gather(
        &mut self,
        layer: Rc<UsdLayer>,
        retime: Retime,
        above: &mut Vec<AssetPlace>,
        layers: &mut Vec<TimedLayer>,
    ) -> Faulty<()> {
        layers.push((layer.clone(), retime));
        above.push(layer.place.identity());
        self.budget.spend_sites(1)?;
        within_limit(layers.len(), MOST_SUBLAYERS, "sublayers")?;
        within_limit(above.len(), DEEPEST_SUBLAYER, "levels of sublayers")?;
        if ["relocates", "layerRelocates"].iter().any(|it| layer.prims[0].fields.get(it).is_some()) {
            let cause = "it relocates prims, which is not read: flatten the stage, with `usdcat --flatten`";
            return Err(layer.blame(ErrorKind::Unsupported(cause.into()).into()));
        }
        let (assets, offsets) = (layer.setting("subLayers")?, layer.setting("subLayerOffsets")?);
        let mut offsets = offsets.iter().flat_map(|it| it.numbers().as_chunks::<2>().0);
        for asset in assets.iter().flat_map(|it| it.words()) {
            let sublayer = self.layer(&layer, asset)?;
            if above.contains(&sublayer.place.identity()) {
                let cause =
                    malformed!("its sublayer {} is circular: it has this file as a sublayer", sublayer.place);
                return Err(layer.blame(cause));
            }
            let own = Retime::stated(offsets.next().copied(), &layer);
            self.gather(sublayer, retime.after(own), above, layers)?;
        }
        above.pop();
        Ok(())
    }
}
