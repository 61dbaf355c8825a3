//! A stage: its settings, and its prims, composed as they are asked for.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::compose::{Composer, PrimIndex};
use super::layer::{MOST_LEVELS, Name, UsdLayer};
use super::prim::Prim;
use super::site::PrimSite;
use super::stack::LayerLibrary;
use crate::error::{Faulty, Locate, within_limit};
use crate::read::ReadContext;
use crate::read::text::quoted;
use crate::scene::choice::fits;
use crate::{FilePlace, SceneFrames, UpAxis, VariantChoice};

/// Materials are looked up many times in a row, and then never again.
const MOST_KEPT: usize = 4096;

pub struct StageSettings {
    /// In one unit of length.
    pub metres: f64,
    /// In one unit of mass.
    pub kilograms: f64,
    pub up: UpAxis,
    pub frames: SceneFrames,
    pub default_prim: Option<Name>,
}

impl StageSettings {
    /// The defaults are USD's.
    fn of(layer: &UsdLayer) -> Faulty<Self> {
        let positive = |name: &str, default: f64| {
            let value = layer.number(name)?.unwrap_or(default);
            ensure!((1e-12..=1e12).contains(&value), "its `{name}` is {value}, and must be above zero");
            Ok(value)
        };
        let up = layer.word("upAxis")?.map_or(Ok(UpAxis::Y), |it| it.parse());
        let stated = layer.number("framesPerSecond")?.is_some() || layer.rate > 240.0;
        let fps = if stated { positive("framesPerSecond", 24.0)? } else { layer.rate };
        let frame = |name: &str| {
            layer.number(name).map(|it| it.filter(|it| it.is_finite()).unwrap_or(0.0) * (fps / layer.rate))
        };
        Ok(Self {
            metres: positive("metersPerUnit", 0.01)?,
            kilograms: positive("kilogramsPerUnit", 1.0)?,
            up: up.map_err(|cause| malformed!("{cause}"))?,
            frames: SceneFrames { fps, first: frame("startTimeCode")?, last: frame("endTimeCode")? },
            default_prim: layer.word("defaultPrim")?,
        })
    }

    /// In seconds.
    pub fn start(&self) -> f64 {
        self.frames.first / self.frames.fps
    }
}

pub struct UsdStage<'a, 'b> {
    pub composer: Composer<'a, 'b>,
    pub settings: StageSettings,
    pub root: Rc<Prim>,
    /// What the user asks for, in place of the stage's own.
    pub variants: &'a [VariantChoice],
    kept: FxHashMap<String, Rc<Prim>>,
}

impl<'a, 'b> UsdStage<'a, 'b> {
    pub fn open(cx: &'a mut ReadContext<'b>, variants: &'a [VariantChoice]) -> Faulty<Self> {
        let mut library = LayerLibrary::new(cx);
        let stack = library.root()?;
        let settings = StageSettings::of(&stack[0].0)?;
        if stack[0].0.number("metersPerUnit")?.is_none() {
            library
                .cx
                .note("it states no `metersPerUnit`, so its unit is the centimetre, as everywhere in USD");
        }
        let root = Rc::new(Prim::new(
            PrimIndex { site: PrimSite::root(stack), chosen: Vec::new() },
            settings.start(),
        )?);
        Ok(Self { composer: Composer::new(library), settings, root, variants, kept: FxHashMap::default() })
    }

    pub fn note(&mut self, message: impl Into<String>) {
        self.composer.library.cx.note(message);
    }

    /// A child as its parent's files have it, without opening any that it refers to itself.
    pub fn glance(&self, parent: &Prim, name: &str) -> Faulty<Prim> {
        let site = parent.index.site.child(name, parent.is_instance, 0)?;
        self.composer.library.budget.spend_sites(site.size())?;
        Prim::new(PrimIndex { site, chosen: Vec::new() }, self.settings.start())
    }

    /// Completes what [`Self::glance`] gave.
    pub fn compose(&mut self, parent: &Prim, glanced: Prim) -> Faulty<Rc<Prim>> {
        let path = glanced.index.site.path.clone();
        let wanted =
            self.wanted(&path).map(|(_, it)| (Name::from(&*it.set), Name::from(&*it.variant))).collect();
        let index = self.composer.compose(glanced.index.site, &parent.index.chosen, wanted);
        let prim = index.and_then(|index| Prim::new(index, self.settings.start()));
        prim.map(Rc::new).at(|| FilePlace::Item(format!("prim {path}")))
    }

    /// The user's choices that fit a path, the strongest first, each with its place among all.
    fn wanted(&self, path: &str) -> impl Iterator<Item = (usize, &'a VariantChoice)> {
        let names = Vec::from_iter(path.split('/').skip(1));
        self.variants.iter().enumerate().rev().filter(move |(_, choice)| fits(&choice.prims, &names))
    }

    /// The places of those choices for which a prim has a set. It must then have the variant too.
    pub fn choices_made(&self, prim: &Prim) -> Faulty<Vec<usize>> {
        let mut made = Vec::new();
        for (place, VariantChoice { set, variant, .. }) in self.wanted(prim.path()) {
            match &prim.variants(set)[..] {
                [] => {}
                names if names.contains(&variant.as_str()) => made.push(place),
                names => {
                    bail!("its {} has no variant {}: use {}", quoted(set), quoted(variant), names.join(", "))
                }
            }
        }
        Ok(made)
    }

    /// Any prim, whether or not it is shown. Where there is none, it has no type and no properties.
    pub fn prim(&mut self, path: &str) -> Faulty<Rc<Prim>> {
        within_limit(path.matches('/').count(), MOST_LEVELS, "levels of prims")?;
        let Some((parent, name)) = path.rsplit_once('/') else { return Ok(self.root.clone()) };
        if let Some(prim) = self.kept.get(path) {
            return Ok(prim.clone());
        }
        let parent = self.prim(parent)?;
        let prim = self.compose(&parent, self.glance(&parent, name)?)?;
        if self.kept.len() >= MOST_KEPT {
            self.kept.clear();
        }
        self.kept.insert(path.into(), prim.clone());
        Ok(prim)
    }
}
