//! Composition: following a prim's inherits, variants, references, payloads and specializes, in that order of strength.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::layer::{ListItem, MOST_LEVELS, Name, UsdLayer};
use super::site::{ArcKind, CompositionArc, DEEPEST_ARC, PrimSite, SiteBranch, within};
use super::stack::{LayerLibrary, LayerStack, Retime};
use crate::error::{Faulty, within_limit};
use crate::read::text::quoted;

/// Of the arcs of one prim.
const MOST_ARCS: usize = 4096;

const ARCS: [(&str, ArcKind); 4] = [
    ("inheritPaths", ArcKind::Inherit),
    ("references", ArcKind::Reference),
    ("payload", ArcKind::Payload),
    ("specializes", ArcKind::Specialize),
];

/// A stack, by its address, and a path in it.
type SiteKey = (usize, Rc<str>);

fn key(stack: &LayerStack, path: &Rc<str>) -> SiteKey {
    (Rc::as_ptr(stack).addr(), path.clone())
}

/// The variant that a site's set has been given.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ChosenVariant {
    site: SiteKey,
    pub set: Name,
    pub variant: Name,
}

pub struct PrimIndex {
    pub site: PrimSite,
    /// At this prim and above it. A reference from inside a variant to a prim beside it must see the same variant.
    pub chosen: Vec<ChosenVariant>,
}

pub struct Composer<'a, 'b> {
    pub library: LayerLibrary<'a, 'b>,
    /// The parents of prims that are referred to. One that is still being composed is `None`.
    parents: FxHashMap<(SiteKey, Vec<ChosenVariant>), Option<Rc<PrimIndex>>>,
    /// How deeply arcs are being followed, and how many have been for this prim.
    depth: usize,
    arcs: usize,
}

/// The composing of one prim.
struct Composing {
    /// The sites from the top of the tree to the one in hand.
    trail: Vec<SiteKey>,
    chosen: Vec<ChosenVariant>,
    /// Whether it is only the parent of a prim that is referred to, and so keeps the variants that are `chosen`.
    is_parent: bool,
    /// Each set that has a variant at this prim, with that variant.
    settled: Vec<(Name, Name)>,
}

impl<'a, 'b> Composer<'a, 'b> {
    pub fn new(library: LayerLibrary<'a, 'b>) -> Self {
        Self { library, parents: FxHashMap::default(), depth: 0, arcs: 0 }
    }

    /// Follows the arcs of a tree that [`PrimSite::child`] gave. `settled` are variants that override the layers' own.
    pub fn compose(
        &mut self,
        mut site: PrimSite,
        above: &[ChosenVariant],
        settled: Vec<(Name, Name)>,
    ) -> Faulty<PrimIndex> {
        if self.depth == 0 {
            self.arcs = 0;
        }
        let mut work =
            Composing { trail: Vec::new(), chosen: above.to_vec(), is_parent: self.depth > 0, settled };
        self.expand(&mut site, &mut work)?;
        // Variants come last, since any site may choose them, and one may bring in the choice of the next.
        loop {
            self.library.budget.spend_sites(site.size() + work.chosen.len())?;
            self.imply(&mut site, false, &mut work)?;
            if !site.any(&|it| !it.open_sets.is_empty()) {
                break;
            }
            let mut wanted = work.settled.clone();
            for opinion in site.opinions() {
                let words = opinion.layer.field(&opinion.spec().fields, "variantSelection")?;
                let pairs = words.iter().flat_map(|it| it.words().as_chunks::<2>().0);
                wanted.extend(pairs.map(|[set, variant]| (set.clone(), variant.clone())));
            }
            if !self.choose(&mut site, &wanted, &mut work)? {
                break;
            }
        }
        Ok(PrimIndex { site, chosen: work.chosen })
    }

    fn expand(&mut self, site: &mut PrimSite, work: &mut Composing) -> Faulty<()> {
        work.trail.push(key(&site.stack, &site.path));
        self.depth += 1;
        if self.depth > DEEPEST_ARC {
            bail!(
                "its references go more than {DEEPEST_ARC} deep, or are circular, at {}",
                site.stack[0].0.place
            );
        }
        site.branches.iter_mut().try_for_each(|it| self.expand(&mut it.site, work))?;
        for (field, kind) in ARCS {
            for (item, (layer, retime)) in site.list(field)? {
                self.follow(site, kind, &item, (&layer, retime), work)?;
            }
        }
        site.open_sets =
            site.list("variantSetNames")?.into_iter().map(|(item, _)| item.word).enumerate().collect();
        self.depth -= 1;
        work.trail.pop();
        Ok(())
    }

    fn follow(
        &mut self,
        site: &mut PrimSite,
        kind: ArcKind,
        item: &ListItem,
        (layer, retime): (&UsdLayer, Retime),
        work: &mut Composing,
    ) -> Faulty<()> {
        if item.word.ends_with(".mtlx") {
            self.library.cx.note("MaterialX files were ignored");
            return Ok(());
        }
        // An empty payload is how old files said that there is none.
        if kind == ArcKind::Payload && item.word.is_empty() && item.path.is_empty() {
            return Ok(());
        }
        let is_internal = item.word.is_empty();
        let stack =
            if is_internal { site.stack.clone() } else { self.library.referred(layer, &item.word)? };
        let file = stack[0].0.clone();
        let path: Rc<str> = match (&*item.path, file.word("defaultPrim")?) {
            ("", Some(name)) => format!("/{}", name.trim_start_matches('/')).into(),
            ("", None) => {
                return Err(
                    layer.blame(malformed!("it refers to {}, which has no `defaultPrim`", file.place))
                );
            }
            _ => item.path.clone(),
        };
        let fault =
            |what: &str| layer.blame(malformed!("it refers to {} in {}, {what}", quoted(&path), file.place));
        let circular = || fault("which is circular");
        if is_nested(&work.trail, &key(&stack, &path)) {
            return Err(circular());
        }
        let (parent, name) = path.rsplit_once('/').unwrap_or(("", &path));
        within_limit(parent.matches('/').count(), MOST_LEVELS, "levels of prims")?;
        let parent = self
            .parent(&stack, parent, if is_internal { &work.chosen } else { &[] })?
            .ok_or_else(circular)?;
        let target = parent.site.child(name, parent.site.is_instance()?, 0)?;
        if !kind.is_class() && !target.has_specs() {
            return Err(fault("which has no such prim"));
        }
        let retime = retime.after(Retime::stated(item.retime, layer));
        let arc = CompositionArc {
            kind,
            rank: 0,
            source: path.to_string(),
            target: site.path.to_string(),
            is_internal,
            retime,
        };
        self.graft(site, arc, target, work)
    }

    fn graft(
        &mut self,
        site: &mut PrimSite,
        arc: CompositionArc,
        mut target: PrimSite,
        work: &mut Composing,
    ) -> Faulty<()> {
        self.arcs += 1;
        within_limit(self.arcs, MOST_ARCS, "references, variants and classes for one prim")?;
        self.library.budget.spend_sites(target.size())?;
        self.expand(&mut target, work)?;
        site.add(arc, target);
        Ok(())
    }

    /// A prim that is referred to has whatever the prims above it refer to. `None` if that leads back to itself.
    fn parent(
        &mut self,
        stack: &LayerStack,
        path: &str,
        chosen: &[ChosenVariant],
    ) -> Faulty<Option<Rc<PrimIndex>>> {
        let mut index = Rc::new(PrimIndex { site: PrimSite::root(stack.clone()), chosen: Vec::new() });
        for name in path.split('/').filter(|name| !name.is_empty()) {
            let memo = (key(stack, &format!("{}/{name}", index.site.path).into()), chosen.to_vec());
            self.library.budget.spend_sites(1 + chosen.len())?;
            if !self.parents.contains_key(&memo) {
                self.parents.insert(memo.clone(), None);
                let above = [chosen, &index.chosen[chosen.len().min(index.chosen.len())..]].concat();
                let composed =
                    self.compose(index.site.child(name, index.site.is_instance()?, 0)?, &above, Vec::new())?;
                self.parents.insert(memo.clone(), Some(Rc::new(composed)));
            }
            let Some(next) = &self.parents[&memo] else { return Ok(None) };
            index = next.clone();
        }
        Ok(Some(index))
    }

    /// A class that a referenced prim inherits can be overridden by each stack on the way to it. This adds those sites,
    /// and returns the classes that the sites further up may override. The site `is_new` if an arc of this
    /// prim led to it; the classes of the others were seen to above.
    fn imply(
        &mut self,
        site: &mut PrimSite,
        is_new: bool,
        work: &mut Composing,
    ) -> Faulty<Vec<(ArcKind, String)>> {
        let (mut classes, mut implied) = (Vec::new(), Vec::new());
        work.trail.push(key(&site.stack, &site.path));
        for branch in &mut site.branches {
            let is_new = is_new || branch.age == 0;
            if branch.arc.kind.is_class() && is_new {
                classes.push((branch.arc.kind, branch.site.path.to_string()));
            }
            for (kind, path) in self.imply(&mut branch.site, is_new, work)? {
                let own = branch.arc.map(&path).unwrap_or_else(|| path.clone());
                let is_other = own != path || !Rc::ptr_eq(&site.stack, &branch.site.stack);
                implied.extend(is_other.then(|| (kind, own.clone())));
                classes.push((kind, own));
            }
        }
        self.library.budget.spend_sites(classes.len() + implied.len() * site.size() / 16)?;
        for (kind, source) in implied {
            let descend = |it: PrimSite, name: &str| it.below(name, format!("{}/{name}", it.path).into());
            let class = source.split('/').skip(1).fold(PrimSite::root(site.stack.clone()), descend);
            let is_class = |it: &SiteBranch| {
                it.arc.kind == kind && key(&it.site.stack, &it.site.path) == key(&class.stack, &class.path)
            };
            let is_there = site.any(&|it| it.branches.iter().any(is_class));
            if !is_there
                && !class.specs.is_empty()
                && !is_nested(&work.trail, &key(&class.stack, &class.path))
            {
                let target = site.path.to_string();
                let arc =
                    CompositionArc { kind, rank: 0, source, target, is_internal: true, retime: Retime::NONE };
                self.graft(site, arc, class, work)?;
            }
        }
        work.trail.pop();
        Ok(classes)
    }

    /// Gives a variant to the strongest open set for which one is `wanted`. Returns whether there was such a set.
    fn choose(&mut self, site: &mut PrimSite, wanted: &[(Name, Name)], work: &mut Composing) -> Faulty<bool> {
        let here = key(&site.stack, &site.path);
        let variant_of = |set: &Name| {
            let earlier = work
                .chosen
                .iter()
                .find(|it| it.site == here && it.set == *set)
                .filter(|_| work.is_parent)
                .map(|it| &it.variant);
            earlier.or_else(|| wanted.iter().find(|it| it.0 == *set).map(|it| &it.1)).cloned()
        };
        self.library.budget.spend_values(site.open_sets.len() * (wanted.len() + work.chosen.len()))?;
        let found =
            site.open_sets.iter().enumerate().find_map(|(place, set)| Some((place, variant_of(&set.1)?)));
        work.trail.push(here.clone());
        let mut is_done = found.is_some();
        if let Some((place, variant)) = found {
            let ((rank, set), path) = (site.open_sets.remove(place), site.path.to_string());
            let target = site.below(&format!("{{{set}={variant}}}"), site.path.clone());
            work.settled.push((set.clone(), variant.clone()));
            work.chosen.push(ChosenVariant { site: here, set, variant });
            let (kind, source) = (ArcKind::Variant, path.clone());
            let arc =
                CompositionArc { kind, rank, source, target: path, is_internal: true, retime: Retime::NONE };
            self.graft(site, arc, target, work)?;
        }
        within_limit(work.trail.len(), DEEPEST_ARC, "levels of references and variants")?;
        for branch in &mut site.branches {
            is_done = is_done || self.choose(&mut branch.site, wanted, work)?;
        }
        work.trail.pop();
        Ok(is_done)
    }
}

/// Whether a site is at, above or below one of some others, so that it would come to hold itself.
fn is_nested(trail: &[SiteKey], (stack, path): &SiteKey) -> bool {
    trail.iter().any(|it| it.0 == *stack && within(path, &it.1).or(within(&it.1, path)).is_some())
}
