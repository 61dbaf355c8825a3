//! Going down a stage, and making a node of each prim that is chosen and has something to give.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::gprim::{self, Gprims};
use super::layer::{MOST_LEVELS, Name};
use super::look::MaterialBinding;
use super::node::{PhysicalPrim, PrimNode};
use super::prim::Prim;
use super::stage::UsdStage;
use super::{camera, instancer, xform};
use crate::error::{Faulty, within_limit};
use crate::scene::MAX_NODES;
use crate::scene::choice::{Chooser, Taken};
use crate::scene::stage::{NodeOrigin, StageSource};
use crate::{Color, Transform, color_from_linear};

/// Nothing in or below these has a place in the scene.
const UNPLACED: [&str; 7] =
    ["GeomSubset", "Material", "NodeGraph", "PhysicsMaterial", "Shader", "SkelAnimation", "Skeleton"];

/// Shapes that make no body.
const UNREAD: [&str; 6] = ["BasisCurves", "NurbsCurves", "NurbsPatch", "Points", "TetMesh", "Volume"];

/// What a prim has from those above it.
#[derive(Clone)]
struct Inherited {
    parent: Option<usize>,
    taken: Taken,
    depth: usize,
    is_invisible: bool,
    /// Its purpose is to guide, or to stand in for what is rendered.
    is_unrendered: bool,
    look: MaterialBinding,
    surface: MaterialBinding,
    color: Option<Color>,
    /// A group that is marked as a collider makes one of each shape in it.
    collider: Option<Rc<Prim>>,
    is_in_prototype: bool,
}

impl Inherited {
    fn at(&self, prim: &Rc<Prim>, taken: Taken) -> Faulty<Self> {
        let visibility = prim.attribute("visibility")?.map(|it| it.all()).transpose()?;
        let never_shows =
            visibility.is_some_and(|all| all.iter().all(|it| it.1.words() == ["invisible".into()]));
        let is_constant =
            prim.note_on("primvars:displayColor", "interpolation")?.is_none_or(|it| &*it == "constant");
        let colors =
            if is_constant && taken != Taken::Aside { prim.value("primvars:displayColor")? } else { None };
        Ok(Self {
            taken,
            depth: self.depth + 1,
            is_invisible: self.is_invisible || never_shows,
            is_unrendered: prim
                .word("purpose")?
                .map_or(self.is_unrendered, |it| ["guide", "proxy"].contains(&&*it)),
            look: self.look.at(prim, &MaterialBinding::OF_LOOKS)?,
            surface: self.surface.at(prim, &MaterialBinding::OF_PHYSICS)?,
            color: colors
                .and_then(|it| it.numbers().first_chunk().copied())
                .map(color_from_linear)
                .or(self.color),
            collider: match prim.has_schema("PhysicsCollisionAPI") {
                true => prim.flag("physics:collisionEnabled", true)?.then(|| prim.clone()),
                false => self.collider.clone(),
            },
            parent: self.parent,
            is_in_prototype: self.is_in_prototype,
        })
    }

    fn is_shown(&self) -> bool {
        self.taken == Taken::Yes && !self.is_invisible && !self.is_unrendered
    }
}

pub struct StageWalk<'a, 'b> {
    pub stage: UsdStage<'a, 'b>,
    pub chooser: Chooser<'a>,
    pub gprims: Gprims,
    /// Parents first.
    pub nodes: Vec<PrimNode>,
    /// The physics scenes, collision groups and joints.
    pub rules: Vec<Rc<Prim>>,
    pub source: StageSource,
    /// For each of the user's choices of variant, whether some prim has had its set.
    pub variants_used: Vec<bool>,
}

impl<'a, 'b> StageWalk<'a, 'b> {
    pub fn over(stage: UsdStage<'a, 'b>, chooser: Chooser<'a>) -> Faulty<Self> {
        let (root, variants_used) = (stage.root.clone(), vec![false; stage.variants.len()]);
        let (look, surface, gprims, nodes, rules, source) = Default::default();
        let top = Inherited {
            parent: None,
            taken: chooser.top(),
            depth: 0,
            is_invisible: false,
            is_unrendered: false,
            look,
            surface,
            color: None,
            collider: None,
            is_in_prototype: false,
        };
        let mut walk = Self { stage, chooser, gprims, nodes, rules, source, variants_used };
        walk.children(&root, &top).map(|()| walk)
    }

    fn children(&mut self, parent: &Prim, above: &Inherited) -> Faulty<()> {
        for name in parent.children() {
            let glanced = self.stage.glance(parent, &name)?;
            let path = Vec::from_iter(glanced.path().split('/').skip(1));
            let taken =
                if above.is_in_prototype { Taken::Yes } else { self.chooser.judge(&path, above.taken) };
            // Prims that are not chosen are still searched for gravity and joints, as far as that opens no file.
            let refers = ["references", "payload"].iter().any(|field| glanced.has_metadata(field));
            if taken == Taken::Never
                || taken == Taken::Aside && refers
                || UNPLACED.contains(&&*glanced.type_name)
                || !glanced.is_active()?
            {
                continue;
            }
            let prim = self.stage.compose(parent, glanced)?;
            self.note_variants(&prim).map_err(|fault| prim.blame(fault))?;
            if prim.is_present()? {
                self.visit(&prim, above, taken).map_err(|fault| prim.blame(fault))?;
            }
        }
        Ok(())
    }

    fn note_variants(&mut self, prim: &Prim) -> Faulty<()> {
        for place in self.stage.choices_made(prim)? {
            let choice = &self.stage.variants[place];
            let chosen = self.source.variants.entry(prim.path().into()).or_default();
            chosen.entry(choice.set.clone()).or_insert_with(|| choice.variant.clone());
            self.variants_used[place] = true;
        }
        Ok(())
    }

    fn visit(&mut self, prim: &Rc<Prim>, above: &Inherited, taken: Taken) -> Faulty<()> {
        within_limit(
            above.depth,
            MOST_LEVELS,
            "levels of prims, or a prototype holds its own PointInstancer",
        )?;
        let kind = &*prim.type_name;
        if UNPLACED.contains(&kind) {
            return Ok(());
        }
        if kind.starts_with("Physics") {
            self.rules.extend((!above.is_in_prototype).then(|| prim.clone()));
            return Ok(());
        }
        if prim.is_instance {
            self.source.instances.insert(prim.path().into());
        }
        let (mut here, start) = (above.at(prim, taken)?, self.nodes.len());
        let has_operations = self.add_node(prim, &mut here)?;
        let own = self.nodes.len() - 1;
        self.contents(prim, &here, own)?;
        if kind == "PointInstancer" {
            self.points(prim, &here, own)?;
        } else {
            self.children(prim, &here)?;
        }

        let (this, below) = (&self.nodes[own], &self.nodes[own + 1..]);
        let is_locator = kind == "Xform" && taken == Taken::Yes;
        if below.is_empty()
            && this.node.mesh.is_none()
            && this.node.camera.is_none()
            && this.physical.is_none()
        {
            self.nodes.truncate(if is_locator { own + 1 } else { start });
            return Ok(());
        }
        // Many programs write an object as a transform and a shape. A whole file is often marked as a component.
        let is_pair =
            has_operations && matches!(below, [shape] if shape.node.transform == Transform::default());
        let is_component = prim.metadata("kind")?.is_some_and(|it| it.words() == ["component".into()]);
        let is_rigid = below.iter().all(|it| !it.node.keyframes.change());
        let is_object = is_rigid && (prim.is_instance || above.depth > 0 && (is_pair || is_component));
        self.nodes[own].node.is_object = is_object && taken == Taken::Yes;
        Ok(())
    }

    fn push(&mut self, node: PrimNode) -> Faulty<usize> {
        self.nodes.push(node);
        within_limit(self.nodes.len(), MAX_NODES, "prims: choose some with `only`")
            .map(|()| self.nodes.len() - 1)
    }

    /// Makes the prim's node the last, and the parent of what follows. Returns whether the prim has a transform.
    fn add_node(&mut self, prim: &Prim, here: &mut Inherited) -> Faulty<bool> {
        let is_movable = !["", "Scope"].contains(&&*prim.type_name);
        let placed = if is_movable { xform::read(&mut self.stage, prim)? } else { Default::default() };
        let is_detached = placed.is_detached && !here.is_in_prototype;
        let origin = NodeOrigin::Prim { path: prim.path().into(), is_movable, is_detached };
        let mut node = PrimNode::new(prim.path().into(), here.parent.filter(|_| !is_detached), origin);
        (node.node.transform, node.node.keyframes) = (placed.transform, placed.keyframes);
        if let Some(rotation) = placed.first_turn {
            let outer =
                PrimNode { path: format!("{}_shear", node.path), origin: NodeOrigin::Part, ..node.clone() };
            node = PrimNode::new(node.path, Some(self.push(outer)?), node.origin);
            node.node.transform.rotation = rotation;
        }
        here.parent = Some(self.push(node)?);
        Ok(placed.has_operations)
    }

    fn contents(&mut self, prim: &Rc<Prim>, here: &Inherited, own: usize) -> Faulty<()> {
        let kind = &*prim.type_name;
        if kind == "Camera" {
            return camera::read(&self.stage, prim, &mut self.nodes[own].node);
        }
        if here.taken != Taken::Yes {
            return Ok(());
        }
        if here.is_shown() && UNREAD.contains(&kind) {
            self.stage.note(format!("a {kind} prim was left out: only meshes and simple solids make bodies"));
        }
        if prim.has_metadata("clips") {
            self.stage.note("value clips were ignored: flatten the stage, with `usdcat --flatten`");
        }
        if prim.has_property_in("material:binding:collection:") {
            self.stage.note("materials that are bound to a collection were ignored: bind them to the prims");
        }
        let mut shape = None;
        if gprim::TYPES.contains(&kind) && (here.is_shown() || here.collider.is_some()) {
            shape = self.gprims.read(&mut self.stage, prim, &here.look, here.color)?;
        }
        let (this, collides) = (&mut self.nodes[own], shape.zip(here.collider.clone()));
        if let Some(shape) = shape.filter(|_| here.is_shown()) {
            (this.node.mesh, this.node.primitive) = (Some(shape.mesh), shape.primitive);
        }
        if collides.is_some() || prim.schemas.iter().any(|it| it.starts_with("Physics")) {
            this.physical =
                Some(PhysicalPrim { prim: prim.clone(), collides, material: here.surface.path.clone() });
        }
        Ok(())
    }

    /// A node for each point that shows, with a copy of its prototype's nodes below it.
    fn points(&mut self, prim: &Prim, here: &Inherited, own: usize) -> Faulty<()> {
        if here.taken == Taken::Aside || here.is_invisible || here.is_unrendered {
            return Ok(());
        }
        let points = instancer::read(&mut self.stage, prim)?;
        let mut prototypes = FxHashMap::<Name, Vec<PrimNode>>::default();
        for (index, point) in points.iter().enumerate() {
            let path = format!("{}/{}_{index}", prim.path(), prim.name());
            let names = Vec::from_iter(path.split('/').skip(1));
            let is_taken = here.is_in_prototype || self.chooser.judge(&names, here.taken) == Taken::Yes;
            let Some(prototype) = point.prototype.as_ref().filter(|_| is_taken) else { continue };
            if !prototypes.contains_key(prototype) {
                prototypes.insert(prototype.clone(), self.prototype(prototype, here)?);
            }
            let mut node = PrimNode::new(path.clone(), Some(own), NodeOrigin::Point(index));
            (node.node.transform, node.node.keyframes) = (point.transform, point.keyframes.clone());
            node.node.is_object = true;
            let top = self.push(node)?;
            for part in &prototypes[prototype] {
                let mut part = PrimNode { path: format!("{path}{}", part.path), ..part.clone() };
                part.node.parent = Some(part.node.parent.map_or(top, |parent| top + 1 + parent));
                self.push(part)?;
            }
        }
        if !here.is_in_prototype && !prototypes.is_empty() {
            self.source
                .points
                .insert(own, points.into_iter().map(|it| (it.transform, it.keyframes)).collect());
        }
        Ok(())
    }

    /// Its nodes, with parents that count from the first of them, and paths that start at its own name.
    fn prototype(&mut self, path: &str, instancer: &Inherited) -> Faulty<Vec<PrimNode>> {
        let (prim, start) = (self.stage.prim(path)?, self.nodes.len());
        ensure!(prim.exists(), "its prototype {path} is missing");
        self.note_variants(&prim).map_err(|fault| prim.blame(fault))?;
        let above = Inherited { parent: None, is_in_prototype: true, ..instancer.clone() };
        if prim.is_active()? {
            self.visit(&prim, &above, Taken::Yes).map_err(|fault| prim.blame(fault))?;
        }
        let mut nodes = self.nodes.split_off(start);
        for it in &mut nodes {
            it.node.parent = it.node.parent.map(|parent| parent - start);
            (it.path, it.origin) = (it.path.split_off(path.rfind('/').unwrap_or(0)), NodeOrigin::Part);
        }
        Ok(nodes)
    }
}
