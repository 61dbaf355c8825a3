//! The tree of places that have a say in one prim. USD calls it the prim's index.

use std::rc::Rc;

use super::layer::{ListItem, Name, PrimSpec, UsdLayer, UsdValue};
use super::stack::{LayerStack, Retime, TimedLayer};
use crate::error::{Faulty, within_limit};

/// Of references within references. Every walk of the tree recurs once for each.
pub const DEEPEST_ARC: usize = 64;

/// From the strongest to the weakest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ArcKind {
    Inherit,
    Variant,
    Reference,
    Payload,
    Specialize,
}

impl ArcKind {
    pub fn is_class(self) -> bool {
        matches!(self, Self::Inherit | Self::Specialize)
    }
}

/// How a site's paths and times become those of the site above it.
#[derive(Clone)]
pub struct CompositionArc {
    pub kind: ArcKind,
    /// A variant's set's place among those of its site, since they may be chosen in any order.
    pub rank: usize,
    pub source: String,
    pub target: String,
    /// Whether it stays within one stack, so that paths outside its source keep their meaning.
    pub is_internal: bool,
    pub retime: Retime,
}

impl CompositionArc {
    pub fn map(&self, path: &str) -> Option<String> {
        match within(path, &self.source) {
            Some(rest) => Some(format!("{}{rest}", self.target)),
            None => self.is_internal.then(|| path.into()),
        }
    }
}

/// The rest of a path that is at or below `top`.
pub fn within<'a>(path: &'a str, top: &str) -> Option<&'a str> {
    path.strip_prefix(top).filter(|rest| rest.is_empty() || rest.starts_with(['/', '.']))
}

/// A path in a stack of layers.
pub struct PrimSite {
    pub stack: LayerStack,
    /// Empty for the root.
    pub path: Rc<str>,
    /// The layers of the stack that have a prim at that path, with its place in each.
    pub specs: Vec<(usize, usize)>,
    /// Its variant sets for which nothing has been chosen yet, each with its place among all.
    pub open_sets: Vec<(usize, Name)>,
    /// The strongest first.
    pub branches: Vec<SiteBranch>,
}

pub struct SiteBranch {
    pub arc: Rc<CompositionArc>,
    /// How many prims above this one the arc was written.
    pub age: usize,
    pub site: PrimSite,
}

impl PrimSite {
    pub fn root(stack: LayerStack) -> Self {
        let specs = (0..stack.len()).map(|layer| (layer, 0)).collect();
        Self { stack, path: Rc::default(), specs, open_sets: Vec::new(), branches: Vec::new() }
    }

    pub fn specs(&self) -> impl DoubleEndedIterator<Item = (&Rc<UsdLayer>, Retime, &PrimSpec)> {
        self.specs.iter().map(|&(layer, prim)| {
            let (layer, retime) = &self.stack[layer];
            (layer, *retime, &layer.prims[prim])
        })
    }

    /// Its own specs of a child or of a variant, with no branches.
    pub fn below(&self, key: &str, path: Rc<str>) -> Self {
        let find =
            |&(layer, prim): &(usize, usize)| Some((layer, *self.stack[layer].0.prims[prim].below.get(key)?));
        let specs = self.specs.iter().filter_map(find).collect();
        Self { stack: self.stack.clone(), path, specs, open_sets: Vec::new(), branches: Vec::new() }
    }

    /// The tree of a child, before the child's own arcs are followed. Below an instance, only what the instance's own
    /// arcs lead to has a say.
    pub fn child(&self, name: &str, is_instance: bool, depth: usize) -> Faulty<Self> {
        within_limit(depth, DEEPEST_ARC, "levels of references")?;
        let mut child = self.below(name, format!("{}/{name}", self.path).into());
        if is_instance {
            child.specs.clear();
        }
        for SiteBranch { arc, age, site } in &self.branches {
            let site = site.child(name, is_instance && *age > 0, depth + 1)?;
            // A class stays even where it is empty, since a stack that refers to this prim may fill it.
            if !site.specs.is_empty() || !site.branches.is_empty() || arc.kind.is_class() {
                child.branches.push(SiteBranch { arc: arc.clone(), age: age + 1, site });
            }
        }
        Ok(child)
    }

    /// Of two arcs of one kind, that which is written nearer to the prim is stronger, and then that which came first.
    pub fn add(&mut self, arc: CompositionArc, site: Self) {
        let place =
            self.branches.partition_point(|it| (it.arc.kind, it.age, it.arc.rank) <= (arc.kind, 0, arc.rank));
        self.branches.insert(place, SiteBranch { arc: Rc::new(arc), age: 0, site });
    }

    pub fn any(&self, holds: &impl Fn(&Self) -> bool) -> bool {
        holds(self) || self.branches.iter().any(|it| it.site.any(holds))
    }

    pub fn has_specs(&self) -> bool {
        self.any(&|it| !it.specs.is_empty())
    }

    /// Whether its prim shares what is below it with others, so that no layer can change that for it alone.
    pub fn is_instance(&self) -> Faulty<bool> {
        if !self.any(&|site| site.branches.iter().any(|it| it.age == 0 && it.site.has_specs())) {
            return Ok(false);
        }
        let flag = |it: &Opinion| Some(it.layer.value(it.spec().fields.get("instanceable")?));
        Ok(self.opinions().iter().find_map(flag).transpose()?.is_some_and(|it| it.numbers() == [1.0]))
    }

    /// The work of visiting it all.
    pub fn size(&self) -> usize {
        let own = 1 + self.specs.len() / 2 + self.path.len() / 256;
        self.branches.iter().fold(own, |sum, it| sum + it.site.size())
    }

    /// A list that its layers edit in turn, with the layer that gave each item.
    pub fn list(&self, field: &str) -> Faulty<Vec<(ListItem, TimedLayer)>> {
        let mut list = Vec::new();
        for (layer, retime, spec) in self.specs().rev() {
            if let Some(UsdValue::Edits(edits)) = layer.field(&spec.fields, field)?.as_deref() {
                edits.apply(&mut list, |item| Some((item.clone(), (layer.clone(), retime))));
            }
        }
        Ok(list)
    }

    /// The strongest first. What a prim specializes is weaker than all else, however near it is.
    pub fn opinions(&self) -> Vec<Opinion> {
        let (mut opinions, mut weakest) = (Vec::new(), vec![((0, 0), self, Retime::NONE, None)]);
        while let Some(next) = (0..weakest.len()).min_by_key(|&index| weakest[index].0) {
            let mut stack = vec![weakest.remove(next)];
            while let Some(((_, depth), site, retime, arcs)) = stack.pop() {
                opinions.extend(site.specs.iter().map(|&(layer, prim)| {
                    let (layer, own) = &site.stack[layer];
                    Opinion { layer: layer.clone(), prim, retime: retime.after(*own), arcs: arcs.clone() }
                }));
                let height = stack.len();
                for SiteBranch { arc, age, site } in &site.branches {
                    let arcs = Some(Rc::new(ArcChain { arc: arc.clone(), above: arcs.clone() }));
                    let next = ((*age, depth + 1), site, retime.after(arc.retime), arcs);
                    if arc.kind == ArcKind::Specialize { weakest.push(next) } else { stack.push(next) }
                }
                stack[height..].reverse();
            }
        }
        opinions
    }
}

struct ArcChain {
    arc: Rc<CompositionArc>,
    above: Option<Rc<ArcChain>>,
}

/// What one layer says of a prim.
pub struct Opinion {
    pub layer: Rc<UsdLayer>,
    prim: usize,
    /// From the layer's seconds to the stage's.
    pub retime: Retime,
    arcs: Option<Rc<ArcChain>>,
}

impl Opinion {
    pub fn spec(&self) -> &PrimSpec {
        &self.layer.prims[self.prim]
    }

    fn arcs(&self) -> impl Iterator<Item = &CompositionArc> {
        std::iter::successors(self.arcs.as_deref(), |chain| chain.above.as_deref()).map(|chain| &*chain.arc)
    }

    pub fn is_inherited(&self) -> bool {
        self.arcs().any(|arc| arc.kind == ArcKind::Inherit)
    }

    /// A path of the layer as the stage knows it. `None` if it leads out of what was referred to.
    pub fn in_stage(&self, path: &str) -> Option<String> {
        self.arcs().try_fold(path.to_owned(), |path, arc| arc.map(&path))
    }
}
